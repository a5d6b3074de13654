"""`rollin fit`."""

import os
import re
import sys
from itertools import chain, islice
from pathlib import Path

import click

from rollin.api.fitting import fit_sheets, one_result, texts_of
from rollin.api.sheets import LONGEST_FILE
from rollin.api.sheets.layout import Layout
from rollin.api.typed import read_params
from rollin.cli import options
from rollin.cli.odds import solved
from rollin.cli.output import Delivery, screen
from rollin.cli.terminal import print_json
from rollin.errors import InputError
from rollin.limits import Limits
from rollin.render import layout
from rollin.render.fit import fit_report
from rollin.syntax.decoding import decoded


@click.command("fit", cls=options.Unquoted)
@click.argument("words", metavar="EXPERIMENT FILE...", nargs=-1)
@click.option(
    "--column",
    "columns",
    metavar="NAME",
    multiple=True,
    help="The columns with the rolls: a header, a letter, a number, or several, as in B:M or A,C.",
)
@click.option("--counts", is_flag=True, help="The file has faces, each with how often it came up.")
@click.option(
    "--header/--no-header", default=None, help="Whether a doubtful line is a header or a note."
)
@click.option(
    "--by", metavar="NAME", help="Test each value of this column, or each `column` or `file`."
)
@options.settings
@options.dialect
@click.option("--all", "every_row", is_flag=True, help="List every result; fold nothing.")
@options.as_json
@click.option("--plot", metavar="FILE", type=Path, help="Draw a .png, .svg or .pdf.")
@options.limits
def command(
    words: tuple[str, ...],
    columns: tuple[str, ...],
    counts: bool,
    header: bool | None,
    by: str | None,
    settings: dict[str, str],
    dialect: str | None,
    every_row: bool,
    as_json: bool,
    plot: Path | None,
    limits: Limits,
) -> None:
    """Test whether real rolls are consistent with an experiment. A FILE of - is typed or piped in.

    \b
      rollin fit d6 rolls.txt
      rollin fit 2d6 class.csv --column total --plot class.png
      rollin fit d20 tally.csv --counts
      rollin fit d20 monday.csv friday.csv --by player
    """
    Delivery(False, every_row, as_json, None, plot).prepare(words)
    if len(words) < 2:
        raise InputError(
            "fit takes an experiment and a file of rolls", hint="rollin fit d6 rolls.csv"
        )
    start = len(words) - 1
    while start > 1 and _is_file(words[start - 1]):
        start -= 1
    solution = solved(options.load(words[:start], read_params(settings), limits, dialect))
    exact, texts = one_result(solution), texts_of([Path(e) for e in words[start:] if e != "-"])
    if "-" in words[start:]:
        piped = chain.from_iterable(decoded(sys.stdin.buffer, "replace"))  # type: ignore[arg-type]
        texts["standard input"] = "".join(islice(piped, LONGEST_FILE + 1))
    found = fit_sheets(exact, texts, Layout(columns, counts, header, by))
    if as_json:
        print_json(found.to_dict())
    else:
        click.echo(layout.as_text(fit_report(found, every_row), screen()))
    if plot:
        found.plot().save(plot)


def _is_file(word: str) -> bool:
    """An experiment may be several words too, as `d6 - 1` is. A missing file gets its message."""
    return os.access(word, os.F_OK) or bool(re.fullmatch(r".*\w\.(csv|tsv|txt|dat)", word, re.I))
