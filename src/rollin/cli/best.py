"""`rollin best`."""

import re
from functools import partial
from pathlib import Path

import click

from rollin.api.describing import what_is_seen
from rollin.api.experiment import Experiment
from rollin.api.optimizing import Best, best
from rollin.api.studies import Study
from rollin.api.typed import read_value, split_values
from rollin.cli import options
from rollin.cli.output import Delivery, run_with_progress, screen
from rollin.cli.terminal import print_json, progress_bar
from rollin.errors import InputError
from rollin.limits import Limits
from rollin.methods import GAME_METHODS
from rollin.render import layout
from rollin.render import strategy as render
from rollin.render.files import write_whole
from rollin.results.about import ODDS_OF
from rollin.results.sweep import Wish
from rollin.values import Value


@click.command("best", cls=options.Unquoted)
@options.experiment
@click.option("--at", metavar='"NAME=VALUE, ..."', help="Show each option in one position.")
@options.settings
@options.rules
@options.wishes
@options.dialect
@click.option("--all", "every_rule", is_flag=True, help="List every rule.")
@options.as_json
@click.option(
    "--csv", is_flag=False, flag_value="-", metavar="[FILE]", help="List every position in CSV."
)
@click.option("--plot", metavar="FILE", type=Path, help="Draw a .png, .svg or .pdf.")
@options.method(GAME_METHODS)
@options.limits
def command(
    words: tuple[str, ...],
    at: str | None,
    settings: dict[str, str],
    rules: dict[str, str],
    wishes: tuple[Wish, ...],
    dialect: str | None,
    every_rule: bool,
    as_json: bool,
    csv: str | None,
    plot: Path | None,
    method: str | None,
    limits: Limits,
) -> None:
    """Find the best way to play a game, and what it is worth.

    \b
      rollin best examples/games/pig_alone.dice
      rollin best examples/games/pig_alone.dice --at "score=0, turn=21"
      rollin best examples/games/pig_alone.dice --rule "move=hold if turn >= 20 else roll"
      rollin best delve.dice --set torch=8..11 --set target=24..36:2 --want result=50%
    """
    output = Delivery(False, every_rule, as_json, csv, plot)
    study = Study.typed(
        [options.source_of(output.prepare(words), dialect)],
        settings,
        limits,
        dialect,
        rules,
        wishes,
    )
    if study.ranges:
        if at is not None or (every_rule and not wishes):
            raise InputError("--at and --all take one setting, not a range")
        run_with_progress(study, output, solved, partial(best, method=method))
        return output.deliver(study.sweep)
    position = None if at is None else _position(at)
    if position is not None and output.csv == "-":
        raise InputError("choose one of --at and --csv", hint="or give --csv a file")
    found = solved(study.experiments[0][0], method)
    advice = None if position is None else found.at(**position)
    if as_json:
        asked = {"at": list(map(render.advice_data, advice))} if advice else {}
        print_json(found.to_dict() | asked)
    elif output.csv == "-":
        click.echo(render.strategy_csv(found), nl=False)
    else:
        seen = what_is_seen(found.experiment)
        report = (
            render.advice_report(advice, found, found.goal.words, seen)
            if advice
            else found.report(every_rule)
        )
        click.echo(layout.as_text(report, screen()))
    if output.csv and output.csv != "-":
        write_whole(Path(output.csv), render.strategy_csv(found).encode())
    if plot:
        found.plot().save(plot)
    return None


def solved(experiment: Experiment, method: str | None = None) -> Best:
    with progress_bar("steps") as advance:
        return best(experiment, method=method, progress=lambda done: advance(done, None))


def _position(text: str) -> dict[str, Value]:
    """A position as the report words it. The odds of what is hidden come last, as text.

    In a game of bluff, a variable may have had several values, as in `bid = 2 then 5`.
    """
    if odds := re.search(rf"({ODDS_OF}[^=]+?) *= *(\S.*?)\s*\Z", text):
        return _position(text[: odds.start()]) | {odds[1]: odds[2]}
    before, *parts = re.split(r"\b((?:place of |next |last |earlier )*[^\W\d][\w.]*)\s*==?", text)
    values = [each.strip().rstrip(",;").strip() for each in parts[1::2]]
    if before.strip() or not all(values):
        raise InputError(f"'{text}' is not a position", hint='write --at "score=0, turn=21"')
    seen: dict[str, list[Value]] = {}
    for name, written in zip(parts[::2], values, strict=True):
        seen.setdefault(name, []).extend(map(_value, written.split(" then ")))
    return {name: tuple(each) if each[1:] else each[0] for name, each in seen.items()}


def _value(text: str) -> Value:
    """A pool or a deck may be given as the report says it: `3 green, 2 red`, or `none`."""
    runs = [
        re.fullmatch(r"(\d{1,4}) +(?:of +)?(\S+)", each) for each in map(str.strip, text.split(","))
    ]
    if all(runs):
        return tuple(read_value(run[2]) for run in runs if run for _ in range(int(run[1])))
    if text[0] + text[-1] == "()":
        return tuple(map(read_value, split_values(text[1:-1])))
    return () if text == "none" else read_value(text)
