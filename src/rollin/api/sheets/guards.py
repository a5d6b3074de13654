"""Refuses a reading that would leave rolls out unseen, or that would count other dice's."""

import re
from collections.abc import Mapping, Sequence

from rollin.api.sheets import words
from rollin.api.sheets.columns import LABELS
from rollin.api.sheets.layout import LayoutError
from rollin.api.sheets.sheet import RollSheet
from rollin.errors import printable

_NUMBER = re.compile(r"(?:(?<![\w.])|(?<=\bx))\d{1,9}(?![\w.])")
_DATE_OR_TIME = re.compile(
    r"\d+([-/.])\d+\1\d+|\d:\d\d|\d{4}|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I
)
_NUMBERED_NAME = re.compile(r"(?!x\d)\D*\d+\W*")
_TALLY_MARKS = re.compile(r"[|/Ilx\s]+")
_KIND_OF_DIE = re.compile(r"\d*d\d+", re.I)
_ONE_DIE = re.compile(r"(?:die|dice)\W*\d", re.I)


def refuse_rolls_among_labels(sheet: RollSheet, known: Mapping[int, str]) -> None:
    """A label may be a date, or a name with one number. `14+5` and `|||` are no labels."""
    for at in (at for at, kind in known.items() if kind == LABELS and not sheet.title(at)):
        cells = dict(zip(sheet.columns[at], sheet.rows, strict=True))
        is_one_name = at == 0 or len({words.stem(each.text) for each in cells if each.text}) == 1
        are_marks = all(_TALLY_MARKS.fullmatch(each.text) for each in cells if each.text)
        for cell, line in cells.items():
            numbers = map(int, _NUMBER.findall(cell.text) if cell.is_word else ())
            has_rolls = any(sheet.layout.counts or sheet.reader.is_possible(n) for n in numbers)
            is_name = is_one_name and _NUMBERED_NAME.fullmatch(cell.text)
            if has_rolls and not is_name and not _DATE_OR_TIME.search(cell.text):
                advice = "put each roll apart from other text, or give its column a header"
            elif cell.text and at and are_marks and not sheet.layout.counts:
                advice = "for a tally, write each face with its count, as 1,5 is, and add --counts"
            else:
                continue
            message = f"line {line} has '{printable(cell.text[:40])}', which may stand for rolls"
            raise LayoutError(message, [], advice)


def refuse_other_dice(sheet: RollSheet, columns: Sequence[int]) -> None:
    named = [[sheet.title(at) for at in columns]]
    named += ([cell.text for cell in set(cells)] for cells in sheet.columns if cells[0].is_word)
    for names in named:
        if len(kinds := sorted({e.lower() for e in names if _KIND_OF_DIE.fullmatch(e)})) > 1:
            message = f"this sheet has rolls of both {kinds[0]} and {kinds[1]}"
            raise LayoutError(message, [], "test one kind of die at a time")
    odds = sheet.reader.odds
    if sheet.reader.items == {-1, 0, 1} and not sheet.header:
        for line, cells in sheet.rows.items():
            if not all(cell.text for cell in cells[columns[0] : -1]):
                message = f"line {line} has an empty cell, which could be a blank face"
                raise LayoutError(message, [], "write 0 for a blank face, or NA for no roll")
    is_a_total = sheet.reader.size == 1 and len(set(odds.weights)) > 2
    if is_a_total and not sheet.layout.column and all(map(_ONE_DIE.fullmatch, named[0])):
        message = f"{sheet.named(columns)} may be single dice, and not rolls of {odds.about.label}"
        raise LayoutError(message, [], "test one die, as with d6; or name the totals with --column")


def refuse_unaligned(sheet: RollSheet) -> None:
    """Where only spaces part the cells, a short line does not say which of them is missing."""
    for line in sheet.outline.data if sheet.header else ():
        if not line.is_in_table and len(sheet.rows[line.number]) < sheet.width:
            message = f"line {line.number} has fewer cells than the header"
            raise LayoutError(message, [], "write NA where a roll is missing")
