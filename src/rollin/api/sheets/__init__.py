"""Reads real rolls from a *sheet*: any text that people save them in, taken as a table.

There is one rule. A cell is counted only if it can be nothing but a roll, and it is left out only
if it is known to be something else. Whatever has two readings is asked about, with the options for
each. The *account* of a sheet says what was counted and what was left out.

`lines` cuts the text into cells, and `sheet` tells the lines of data from headings and totals.
`columns` says what each column holds. `rolls` and `tallies` take the rolls from them.
"""

from collections.abc import Iterator
from contextlib import suppress

from rollin.api.sheets.batches import Taken
from rollin.api.sheets.cells import CellReader
from rollin.api.sheets.layout import Layout, LayoutError, Offer
from rollin.api.sheets.lines import lines_of
from rollin.api.sheets.rolls import rolls_in
from rollin.api.sheets.sheet import RollSheet
from rollin.api.sheets.tallies import counts_in
from rollin.errors import InputError, LimitError
from rollin.results.distribution import Distribution

LONGEST_FILE = 5_000_000


def read_sheet(text: str, odds: Distribution, layout: Layout) -> Taken:
    """A `LayoutError` has the sheet, and only those offers with which it can be read."""
    if len(text) > LONGEST_FILE:
        message = f"this is too long: the limit is {LONGEST_FILE:,} characters"
        raise LimitError(message, hint="give counts")
    reader = CellReader(odds)
    try:
        return _taken(text, reader, layout)
    except LayoutError as error:
        raise error.offering(list(_workable(error.offers, text, reader, layout))) from None


def _taken(text: str, reader: CellReader, layout: Layout) -> Taken:
    sheet = RollSheet(lines_of(text, reader, layout.counts), reader, layout)
    try:
        sheet.refuse_doubts()
        return counts_in(sheet) if layout.counts else rolls_in(sheet)
    except LayoutError as error:
        error.sheet = sheet
        raise


def _workable(
    offers: list[Offer], text: str, reader: CellReader, layout: Layout
) -> Iterator[Offer]:
    """An offer that only leads to a further question is workable too."""
    for offer in offers:
        if (changed := layout._replace(**offer.changes)) == layout:
            continue
        with suppress(InputError):
            try:
                _taken(text, reader, changed)
            except LayoutError as error:
                if not error.is_question:
                    continue
            yield offer
