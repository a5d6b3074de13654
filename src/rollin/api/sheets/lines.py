"""Cuts a sheet's text into lines of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rollin.api.sheets.cells import BETWEEN_VALUES, CellReader, SheetCell
from rollin.errors import InputError

_SEPARATORS = ("\t", ";", ",", "|")
_DECORATION = re.compile(r"\s*(?:```\w*|sep=.|[-=|:+\s]{3,}|\x1a|)\s*", re.I)
# A spreadsheet's error, such as #N/A, is no comment. Nor is the # that heads a column.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?]| *[\t;,|])", re.I)
_NUMBERED = re.compile(r"\s*#\d")
# `Red:`, `1.`, `1)` or R's `[1]`. A colon between digits is part of a time, but not of `3:12`.
_LABEL = re.compile(
    r"\s*(\[\d+\](?=\s+\S)|\d+[.)](?=\s+\S)|\d+(?=:\d+\s*$)|.{1,80}?"
    r"(?=\s*(?:=>?|->|<-|(?<!\d):|:(?!\d))))\s*(?:=>?|->|<-|:)?\s*"
)
# A name may be joined to its first roll, as in `Ann(4, 2)` or `rolls <- c(4, 2)`.
_CALL = re.compile(r"^\s*([^\W\d][\w.]*)(?:\s*(?:<-|=)\s*[\w.]+)?(?=\(\[?\d+,)")
_ENUMERATOR = re.compile(r"\d+[.):]")
_SHORTEST_RUN, _MOST_LINES_IN_A_CELL = 4, 8


class SheetLine(NamedTuple):
    number: int
    cells: list[SheetCell]
    label: SheetCell | None = None
    """What stands before its first value with no separator of the table's, as `Red:` does."""
    is_comment: bool = False
    is_in_table: bool = False
    """Whether its cells were parted by more than spaces."""

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in filter(None, [self.label, *self.cells]) if cell.text]


def lines_of(text: str, reader: CellReader, has_counts: bool) -> list[SheetLine]:
    """Blank lines are left out."""
    text = text.replace("\ufeff", "").replace("\u200b", "").replace("\xa0", " ")
    filled = [
        (number, line)
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)
        if not _DECORATION.fullmatch(line) or reader.run_of(reader.cell(line)).values
    ]
    numbers_lines = 2 * sum(bool(_NUMBERED.match(line)) for _, line in filled) >= len(filled)
    comments = {
        number: SheetLine(number, [SheetCell(line.strip(), is_word=True)], is_comment=True)
        for number, line in filled
        if _COMMENT.match(line) and not (numbers_lines and _NUMBERED.match(line))
    }
    filled = [(at, _CALL.sub(r"\1: ", line)) for at, line in filled if at not in comments]
    if separator := _separator([line for _, line in filled]):
        lines = list(_table_lines(filled, separator, reader))
    else:
        lines = [_free_line(number, line, reader) for number, line in filled]
    lines = [line for line in lines if line.texts]
    lines = lines if has_counts else _with_runs(lines, reader)
    return sorted([*lines, *comments.values()], key=lambda line: line.number)


def _separator(lines: Sequence[str]) -> str | None:
    """The one that most lines have. A comma in a title does not make a table."""
    if all(re.match(r"\s*\|", line) for line in lines[-2:]) and lines:
        return "|"
    has_tally_marks = any("||" in line for line in lines)
    for each in _SEPARATORS[: len(_SEPARATORS) - has_tally_marks]:
        # A tab at the end of a line is stray, unless there are cells that it parts elsewhere.
        is_used = any(each in line.strip() for line in lines[-3:]) or each != "\t"
        if is_used and 2 * sum(each in line for line in lines) > len(lines):
            return each
    last = lines[-2:]
    return next((each for each in _SEPARATORS[:-1] if all(each in e.strip() for e in last)), None)


def _table_lines(
    filled: Sequence[tuple[int, str]], separator: str, reader: CellReader
) -> Iterator[SheetLine]:
    edges = "| " * (separator == "|")  # Markdown has a bar at each end of a line.
    texts = (line.strip(edges) + " " for _, line in filled)
    rows, start = csv.reader(texts, delimiter=separator, skipinitialspace=True), 0
    try:
        for first, *others in rows:
            number = filled[start][0]
            # A quoted cell may go on over a few lines, but one that is never closed eats rolls.
            if rows.line_num - start > (
                _MOST_LINES_IN_A_CELL if rows.line_num < len(filled) else 1
            ):
                raise InputError(f"line {number} has a quotation mark that is not closed")
            label, rest = _labelled(first, reader)
            if label is None:
                rest = first
            elif not reader.cell(rest).values:
                rest, label = first if rest else label.text, None
            yield SheetLine(
                number, list(map(reader.cell, [rest, *others])), label, is_in_table=True
            )
            start = rows.line_num
    except csv.Error:
        raise InputError(f"line {filled[start][0]} cannot be read as rolls") from None


def _free_line(number: int, text: str, reader: CellReader) -> SheetLine:
    """Spaces part the cells. The words before a line's first value are its label."""
    label, rest = _labelled(text, reader)
    words = re.findall(r'"[^"]*"|\S+', rest)
    if not reader.cell(rest).is_word and len(reader.cell(rest).values) == 1:
        words = [rest]  # A result may be several words.
    cells = [cell for word in words for cell in _parts(word, reader) if cell.text]
    if label and label.values and label.text.isdigit():  # A list may go on in a second column.
        cells = [
            SheetCell(c.text, is_word=True) if _ENUMERATOR.fullmatch(c.text) else c for c in cells
        ]
    first = next((at for at, cell in enumerate(cells) if not cell.is_word), 0)
    if label is None and first:
        name = " ".join(cell.text for cell in cells[:first])
        label, cells = SheetCell(name, is_word=True), cells[first:]
    return SheetLine(number, cells, label)


def _parts(word: str, reader: CellReader) -> list[SheetCell]:
    if len((cell := reader.cell(word)).values) == 1 or word.startswith('"'):
        return [cell._replace(text=word.strip('"'))] if cell.text else []
    return list(map(reader.cell, BETWEEN_VALUES.split(word)))


def _labelled(text: str, reader: CellReader) -> tuple[SheetCell | None, str]:
    """Text that begins with several rolls has no label, whatever note follows them."""
    found, begins = _LABEL.match(text), text.split(None, 2)[:2]
    if not found or len(reader.cell(text).values) == 1:
        return None, text
    if found[1].split()[1:] and reader.cell(begins[0]).values:
        return None, text
    label, rest = reader.cell(found[1].rstrip(".")), text[found.end() :]
    is_a_roll = label.values and not any(
        reader.cell(e).values for e in rest.split()[:1] if e[-1] != "."
    )
    return (None, text.replace(":", " ")) if is_a_roll else (label, rest)


def _with_runs(lines: list[SheetLine], reader: CellReader) -> list[SheetLine]:
    """Rolls may be run together, as in 142536, if that is how most of them are written.

    Among rolls that stand apart, 12 is a slip or a total, and not a 1 and a 2.
    """
    cells = [cell for line in lines for cell in line.cells]
    runs = {cell: reader.run_of(cell) for cell in set(cells)}
    sizes = [len(runs[cell].values) for cell in cells if runs[cell] != cell]
    apart = sum(len(cell.values) for cell in cells if runs[cell] == cell)
    if sum(size for size in sizes if size >= _SHORTEST_RUN) <= apart + sum(sizes) / 2:
        return lines
    joined = []
    for line in lines:
        label = line.label and reader.run_of(line.label)
        is_run = label is not None and label != line.label and line.label and line.label.is_word
        first = [label] if label and is_run and len(label.values) >= _SHORTEST_RUN else []
        cells = [*first, *map(runs.__getitem__, line.cells)]
        joined.append(line._replace(cells=cells, label=None if first else line.label))
    return joined
