"""`rollin odds`."""

from fractions import Fraction
from functools import partial
from typing import Any

import click

from rollin.api.experiment import Experiment
from rollin.api.outputs import Outputs
from rollin.api.solving import TOLERANCE, Odds, odds
from rollin.api.studies import Study
from rollin.cli import options
from rollin.cli.hints import sim_command
from rollin.cli.output import Delivery, report_options, run_with_progress
from rollin.cli.terminal import notice, progress_bar
from rollin.errors import InputError
from rollin.limits import Limits
from rollin.methods import ODDS_METHODS
from rollin.results.sweep import Wish
from rollin.solver.budget import TooLargeError
from rollin.values import read_number

_MOST_COMPARED = 26


@click.command("odds", cls=options.Unquoted)
@options.experiment
@click.option("--vs", "rivals", metavar="EXPERIMENT", multiple=True, help="Compare with another.")
@click.option("--explain", is_flag=True, help="Say in words how a program is read, first.")
@click.option(
    "--tolerance", metavar="CHANCE", help="The most chance to leave unlisted.  [default: 1e-12]"
)
@options.method(ODDS_METHODS)
@report_options
def command(
    words: tuple[str, ...],
    rivals: tuple[str, ...],
    explain: bool,
    tolerance: str | None,
    method: str | None,
    settings: dict[str, str],
    rules: dict[str, str],
    wishes: tuple[Wish, ...],
    dialect: str | None,
    limits: Limits,
    **reporting: Any,
) -> None:
    """Work out the exact odds of each result.

    \b
      rollin odds 4d6kh3
      rollin odds 2d6 --vs 1d12
      rollin odds "1d20 + 5 >= ac" --set ac=10..20
      rollin odds Rollin9 --plot ruin.png
    """
    output = Delivery(**reporting)
    words = output.prepare(words)
    most = TOLERANCE if tolerance is None else read_number(tolerance)
    if most is None:
        raise InputError(f"'{tolerance}' is not a chance", hint="write --tolerance 1e-9")
    if len(rivals) >= _MOST_COMPARED:
        raise InputError(f"at most {_MOST_COMPARED} experiments can be compared")
    sources = [options.source_of(each, dialect) for each in (words, *([rival] for rival in rivals))]
    study = Study.typed(sources, settings, limits, dialect, rules, wishes)
    options.refuse_unused_dialect(dialect, (each for each, _ in study.experiments))
    for experiment, _ in study.experiments if explain else ():
        (notice if output.as_json or output.csv == "-" else click.echo)(experiment.reading)
    solving = partial(solved, tolerance=Fraction(most), method=method)
    run_with_progress(study, output, solving, partial(solving, is_quiet=True))
    output.deliver(study.sweep)


def solved(
    experiment: Experiment,
    tolerance: Fraction = TOLERANCE,
    method: str | None = None,
    is_quiet: bool = False,
) -> Odds | Outputs[Odds]:
    try:
        with progress_bar("steps") as advance:
            return odds(
                experiment,
                tolerance=tolerance,
                method=method,
                progress=None if is_quiet else lambda done: advance(done, None),
            )
    except TooLargeError as error:
        raise error.estimated_by(sim_command(experiment)) from None
