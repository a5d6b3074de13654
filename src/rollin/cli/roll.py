"""`rollin roll`."""

import re
import sys
from collections.abc import Iterator, Mapping
from itertools import islice, tee
from pathlib import Path
from typing import Any

import click

from rollin.api.counting import tally
from rollin.api.experiment import Experiment
from rollin.api.rolling import ReadyRoll, Roll, seeded_generator
from rollin.api.typed import read_params, read_value
from rollin.cli import options
from rollin.cli.dialogue import Answers, Recorded, Streamed
from rollin.cli.terminal import coloured, notice, print_json, progress_bar
from rollin.core.nodes import Program
from rollin.errors import InputError
from rollin.frontend.settings import DiceText
from rollin.generators import ByHand, Generator
from rollin.limits import Deadline, Limits
from rollin.render.numbers import JSON_FORMAT
from rollin.render.roll import as_text, path_text
from rollin.values import AnyValue

_MOST_PATHS = 24


@click.command("roll", cls=options.Unquoted)
@options.experiment
@click.option("-n", "times", type=options.Count(), metavar="TIMES", help="Roll this many times.")
@options.rng
@click.option(
    "--seed",
    type=options.Seed("random", "stdin"),
    metavar="N|random|stdin",
    help="Repeat a run, override a lab's fixed seed, or read the seed as the first input.",
)
@click.option("--dice", metavar="3,2,6", help="Supply the faces by hand.")
@options.settings
@options.rules
@options.track
@click.option("--plot", metavar="FILE", type=Path, help="Draw the tracked variable.")
@options.dialect
@click.option("--explain", is_flag=True, help="Say in words how the experiment is read, first.")
@click.option("--markdown", is_flag=True, help="Show the roll in Markdown.")
@options.as_json
@options.limits
def command(
    words: tuple[str, ...],
    times: int | None,
    rng: str | None,
    seed: Any,
    dice: str | None,
    settings: dict[str, str],
    rules: dict[str, str],
    track: str | None,
    plot: Path | None,
    dialect: str | None,
    explain: bool,
    markdown: bool,
    as_json: bool,
    limits: Limits,
) -> None:
    """Run an experiment once, and show every die (the default verb).

    \b
      rollin 4d6kh3 -n 6
      rollin "2d6ro1 + 3 [slashing]" --explain
      rollin Rollin9 --rng glibc --seed 42
    """
    experiment = options.load(words, read_params(settings), limits, dialect, rules).tracking(track)
    if plot and not track:
        raise InputError("a roll is drawn by one variable over time", hint="add --track NAME")
    if plot:
        from rollin.cli.output import Delivery

        Delivery(False, False, False, None, plot).prepare(words)
    options.refuse_unused_dialect(dialect, [experiment])
    if markdown and as_json:
        raise InputError("choose one of --markdown and --json")
    if (times or 1) > (limits.outcomes if as_json else limits.trials):
        raise limits.error("outcomes" if as_json else "trials", "this is too many rolls")
    answers = Answers()
    generator = _generator(experiment, rng, seed, dice, answers)
    rolls = _rolls(ReadyRoll(experiment), generator, times or 1, answers, as_json or markdown)
    rolls, drawn = tee(rolls) if plot else (rolls, iter(()))
    try:
        if as_json:
            reading = {"reading": experiment.reading} if explain else {}
            print_json(
                (_together(list(rolls), generator) if times else next(rolls).to_dict()) | reading
            )
        else:
            if explain:
                click.echo(experiment.reading)
            for roll in rolls:
                if markdown or not roll.written.talks:
                    click.echo(roll.to_markdown() if markdown else as_text(roll, coloured))
                elif track:
                    click.echo(path_text(roll))
        if plot:
            Roll.plot(*islice(drawn, _MOST_PATHS)).save(plot)
    finally:
        is_fresh = seed == "random" or (seed is None and experiment.seed is None and not dice)
        if is_fresh and not as_json and sys.stderr.isatty():
            notice(coloured(f"(again: --seed {generator.seed})", "gone"))
    if isinstance(generator, ByHand) and (spare := len(generator.faces) - generator.used):
        notice(f"note: {spare} of the supplied faces went unused")


def _generator(
    experiment: Experiment, rng: str | None, seed: Any, dice: str | None, answers: Answers
) -> Generator:
    if dice is None:
        if seed == "stdin":
            seed = answers.answer("the seed", (), False, lambda: None)
        return seeded_generator(experiment, rng, seed)
    if rng or seed is not None:
        raise InputError("--dice supplies the faces, so --rng and --seed have nothing to do")
    words = re.findall(r"""\([^()]*\)|"[^"]*"|'[^']*'|[^\s,]+""", dice)
    faces = list(map(read_value, words))
    for face in faces:
        if isinstance(face, DiceText) or (
            isinstance(face, str) and face not in experiment.syntax.all_text
        ):
            raise InputError(f"'{face}' is not a face", hint="write --dice 3,2,6")
    return ByHand(faces)


def _rolls(
    ready: ReadyRoll, generator: Generator, times: int, answers: Answers, keep_output: bool
) -> Iterator[Roll]:
    deadline = Deadline(ready.limits)
    for _ in range(times):
        deadline.need()
        console = Recorded(answers, ready.limits) if keep_output else Streamed(answers)
        yield ready.roll(generator, generator.seed, console, _tally_with_progress)


def _tally_with_progress(
    program: Program, trials: int, generator: Generator, limits: Limits, deadline: Deadline
) -> Mapping[AnyValue, int]:
    with progress_bar("rolls") as advance:
        return tally(program, trials, generator, limits, deadline, advance)


def _together(rolls: list[Roll], generator: Generator) -> dict[str, Any]:
    shared = {"format": JSON_FORMAT, "rng": generator.name, "seed": generator.seed}
    each = [{k: v for k, v in roll.to_dict().items() if k not in shared} for roll in rolls]
    return shared | {"result": [roll["result"] for roll in each], "rolls": each}
