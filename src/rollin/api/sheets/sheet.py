"""A sheet as a table: its rows of data, the names of its columns, and how they are referred to."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count, groupby, zip_longest
from string import ascii_uppercase

from rollin.api.sheets import words
from rollin.api.sheets.cells import BETWEEN_VALUES, BLANK, CellReader, SheetCell
from rollin.api.sheets.layout import Layout, LayoutError
from rollin.api.sheets.lines import SheetLine
from rollin.api.sheets.outline import Outline
from rollin.errors import did_you_mean, printable
from rollin.values import is_number, show

_RANGE = re.compile(r"(.+?)\s*(?::|\.\.|-| to )\s*(.+)")
_SAFE_NAME = re.compile(r"\w[\w ]{0,30}")
_PAIR = re.compile(r"([^:=]+?)\s*[:=]\s*(.*)")
_TIME = re.compile(r"\d:\d\d")
_MOST_RUNS, _NARROW, _WIDEST = 4, 30, 1_000


class RollSheet:
    """A column is known by its place, from 0. A line's label stands in the first one."""

    def __init__(self, lines: Sequence[SheetLine], reader: CellReader, layout: Layout) -> None:
        self.reader, self.layout, self.lines = reader, layout, lines
        self.outline = outline = Outline(lines, reader, layout)
        self.has_labels = any(line.label is not None for line in outline.data)
        self.doubtful: set[int] = set()
        """The columns that were cut from the end of a label, as the 5 of `Red 5`."""
        self.rows = {line.number: self.cells_of(line) for line in outline.data}
        self.header_line = _header_among(outline.heading)
        self.header = self._header(self.header_line) if self.header_line and self.rows else []
        if not self.header:
            self._spread_out()
        self.width = self._width()

    def refuse_doubts(self) -> None:
        if not self.rows:
            example = [f"a roll is a result such as {show(v)}" for v in self.reader.odds.values[:1]]
            raise LayoutError("there are no rolls to test", [], "".join(example))
        if self.outline.doubt:
            raise self.outline.doubt

    def cells_of(self, line: SheetLine) -> list[SheetCell]:
        return [line.label or BLANK, *line.cells] if self.has_labels else line.cells

    def _width(self) -> int:
        def filled(cells: list[SheetCell]) -> int:
            return next((at for at in range(len(cells), 0, -1) if cells[at - 1].text), 0)

        return max(map(filled, self.rows.values()), default=0)

    def _header(self, line: SheetLine) -> list[str]:
        """The last line of the heading names the columns, unless it is of another shape."""
        names = [cell.text for cell in filter(None, [line.label, *line.cells])]
        width, rows = self._width(), self.rows.values()
        if line.label and not line.is_in_table and not self.outline.has_numbered_header:
            return []  # `Name: Ann` is a title.
        if width == 1:
            return [" ".join(line.texts)]
        # R writes no name over its row numbers, and nor does anyone over a line's label.
        is_first_unnamed = all(len(each) == len(names) + 1 and each[0].text for each in rows)
        if len(names) == width - 1 and is_first_unnamed and not words.LABELS.fullmatch(names[0]):
            names = ["", *names]
        has_numbers = any(is_number(value) for cell in line.cells for value in cell.values)
        is_title = (
            2 * len(names) <= width if line.is_in_table else (len(names) != width or has_numbers)
        )
        if (is_title or len(names) == 2 * has_numbers) and not self.outline.has_numbered_header:
            return []
        named, valued = sum(map(bool, names)), sum(bool(c.values) for c in next(iter(rows)))
        return names if named > 1 or named == valued < len(names) or names[:1] == [""] else []

    def _spread_out(self) -> None:
        """With no header to keep them under, each value gets a column of its own."""
        firsts = [re.split(r"\s+|(?<=[^\W\d])-", cells[0].text) for cells in self.rows.values()]
        ends = [self.reader.cell(parts[-1]) if parts[1:] else BLANK for parts in firsts]
        names = [" ".join(parts[:-1]) for parts in firsts]
        is_cut = (
            not self.has_labels
            and all(map(self.reader.holds_rolls, ends))
            and all(cells[0].is_word for cells in self.rows.values())
            and not all(words.LABELS.fullmatch(n) or words.FACES.fullmatch(n) for n in set(names))
            and not (names[1:] and all(map(words.ROLLS.fullmatch, set(names))))
        )
        for (number, cells), name, end in zip(self.rows.items(), names, ends, strict=True):
            cells = [SheetCell(name, is_word=True), end, *cells[1:]] if is_cut else cells
            self.rows[number] = [part for cell in cells for part in self._parts(cell)]
        # The rest of a very long line shares one cell, so that short lines need no padding.
        usual = sum(map(len, self.rows.values())) // max(1, len(self.rows))
        most = max(_NARROW, 2 * usual if self.layout.counts else min(_WIDEST, 2 * usual))
        for cells in self.rows.values():
            if (rest := cells[most:])[1:]:
                word = next((each for each in rest if each.is_word), None)
                cells[most:] = [word or SheetCell("…", tuple(v for e in rest for v in e.values))]
        self.doubtful = {1} if is_cut else set()

    def _parts(self, cell: SheetCell) -> Sequence[SheetCell]:
        if cell.is_word and (pair := _PAIR.fullmatch(cell.text)) and not _TIME.search(cell.text):
            name, rest = map(self.reader.cell, pair.groups())
            if not rest.is_word:
                return [name, *self._parts(rest)] if rest.text else [name]
        if len(cell.values) < 2 or not BETWEEN_VALUES.search(cell.text):
            return (cell,)
        parts = map(self.reader.cell, BETWEEN_VALUES.split(cell.text))
        return [self.reader.run_of(each) for each in parts if each.text]

    @cached_property
    def columns(self) -> list[tuple[SheetCell, ...]]:
        """The cells of each column, with one for each row."""
        return list(zip_longest(*self.rows.values(), fillvalue=BLANK))[: self.width]

    def title(self, at: int) -> str:
        """The column's header, or nothing."""
        return self.header[at] if at < len(self.header) else ""

    def name(self, at: int) -> str:
        """What a report calls the column."""
        title = self.title(at)
        is_clear = title and self.header.count(title) == 1
        return printable(title[:40]) if is_clear else letters(at)

    def named(self, columns: Sequence[int]) -> str:
        """Some columns in words, such as `columns A and C to F`."""
        return "column" + "s" * (len(columns) > 1) + " " + in_runs(columns, self.name)

    def spec(self, columns: Sequence[int]) -> tuple[str, ...]:
        """What `--column` would have to say to pick these. A header may look like a letter."""
        for name in (self.title, letters, lambda at: str(at + 1)):
            runs = [[run[0], run[-1]] if run[1:] else run for run in runs_of(columns)]
            spec = ",".join(":".join(map(name, run)) for run in runs)
            is_safe = all(_SAFE_NAME.fullmatch(name(at)) for run in runs for at in run)
            if is_safe and self._places(spec) == list(columns):
                return (spec,)
        return tuple(map(self.title, columns))

    def places(self, spec: str) -> list[int]:
        """The columns that a header, a letter, a number, a range or a list of these refers to."""
        if found := self._places(spec):
            return found
        offer = f"the columns are {', '.join(map(self.name, range(min(20, self.width))))}"
        raise LayoutError(
            f"there is no column '{spec}'", [], did_you_mean(spec, self.header) or offer
        )

    def _places(self, spec: str) -> list[int]:
        ways = (self._by_header, self._by_position)
        for way in ways:
            if (at := way(spec)) is not None:
                return [at]
        if "," in spec:
            parts = [self._places(each) for each in spec.split(",") if each.strip()]
            return [at for part in parts for at in part] if all(parts) else []
        if not (ends := _RANGE.fullmatch(spec.strip())):
            return []
        for way in ways:
            if (first := way(ends[1])) is not None and (last := way(ends[2])) is not None:
                return list(range(min(first, last), max(first, last) + 1))
        return []

    def _by_header(self, name: str) -> int | None:
        names = [" ".join(each.lower().split()) for each in self.header[: self.width]]
        wanted = " ".join(name.lower().split())
        return names.index(wanted) if wanted and names.count(wanted) == 1 else None

    def _by_position(self, name: str) -> int | None:
        name, number = name.strip().upper(), 0
        if re.fullmatch("[A-Z]{1,4}", name):
            for letter in name:
                number = 26 * number + 1 + ascii_uppercase.index(letter)
        elif re.fullmatch("[0-9]{1,7}", name):
            number = int(name)
        return number - 1 if 1 <= number <= self.width else None


def _header_among(heading: Sequence[SheetLine]) -> SheetLine | None:
    """It is the last line, unless that has units, which are bracketed, alike or partly blank."""
    if len(heading) < 2 or len(heading[-2].cells) != len(heading[-1].cells):
        return heading[-1] if heading else None
    above, last = heading[-2:]
    names = [{cell.text for cell in line.cells if cell.is_word} for line in (above, last)]
    is_bracketed = all(each[0] in "([" for each in names[1])
    is_full = len(names[0]) == len(above.cells) > 1 and not any(c.values for c in last.cells)
    return above if is_full and (is_bracketed or len(names[1]) < len(names[0])) else last


def letters(at: int) -> str:
    """A spreadsheet's name for a column."""
    return (letters(at // 26 - 1) if at >= 26 else "") + ascii_uppercase[at % 26]


def runs_of(numbers: Sequence[int]) -> Iterator[list[int]]:
    places = count()
    return (list(run) for _, run in groupby(numbers, lambda number: number - next(places)))


def in_runs(numbers: Sequence[int], name: Callable[[int], str] = str) -> str:
    """Numbers in words, such as `1, 2 and 5 to 9`."""
    runs = [part for run in runs_of(numbers) for part in ([run] if run[2:] else zip(run))]
    parts = [" to ".join(map(name, sorted({run[0], run[-1]}))) for run in runs[:_MOST_RUNS]]
    if more := sum(map(len, runs[_MOST_RUNS:])):
        parts.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
