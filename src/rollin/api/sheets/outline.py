"""Tells a sheet's lines of data from its title, its header and its totals."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise, takewhile

from rollin.api.sheets import words
from rollin.api.sheets.cells import BLANK, CellReader, SheetCell
from rollin.api.sheets.layout import COUNTS, TAKE_IT_OUT, Layout, LayoutError, Offer, question
from rollin.api.sheets.lines import SheetLine
from rollin.api.sheets.patterns import is_sorted
from rollin.errors import printable
from rollin.values import AnyValue, is_number

_LONGEST_TITLE, _WIDE = 12, 3


class Outline:
    """`heading` is the lines above the data, and `left_out` has a reason for each that is no data.

    `doubt` is the error to raise once the sheet can be shown, if a line has two readings.
    """

    def __init__(self, lines: Sequence[SheetLine], reader: CellReader, layout: Layout) -> None:
        self._reader, self._layout = reader, layout
        self.left_out = {line.number: "comment" for line in lines if line.is_comment}
        self._lines = lines = [line for line in lines if not line.is_comment]
        self.doubt: LayoutError | None = None
        valued = [line for line in lines if _values(line.cells)]
        self._is_labelled = 2 * sum(line.label is not None for line in valued) > len(valued)
        sizes = [len(_values(each.cells)) for each in valued]
        self._is_wide = 2 * sum(size for size in sizes if size >= _WIDE) > sum(sizes)
        self._first_words = Counter(line.texts[0] for line in lines)
        kinds = Counter(
            (at, cell.is_word)
            for line in valued[min(_LONGEST_TITLE, len(valued) // 2) :]  # These are no title.
            for at, cell in enumerate(line.cells)
            if cell.is_word or cell.values
        )
        self._valued = {at for at, _ in kinds if kinds[at, False] >= kinds[at, True]}
        self._worded = {at for at, _ in kinds} - self._valued
        size = self._size_of_heading()
        self.heading, self.data = lines[:size], lines[size:]
        self.lists_faces = False
        """Whether the header has faces, as it does over a line of counts for each person."""
        self._leave_out_totals()
        has_strays = not layout.counts and self._leave_out_strays()
        self.has_numbered_header = bool(self.data[1:]) and self._is_header(self.data[0], has_strays)
        if self.has_numbered_header:
            self.heading.append(self.data.pop(0))
            self.lists_faces = self._are_faces(_values(self.heading[-1].cells))
        self.left_out |= {line.number: "heading" for line in self.heading}
        self._leave_out_later_headings()
        if layout.counts and self.lists_faces:
            self._leave_out_what_is_not_counts()

    def _is_wordy(self, line: SheetLine) -> bool:
        """A line that is mostly values has a slip in it, and is no heading."""
        cells = [
            cell
            for at, cell in enumerate(line.cells)
            if at in self._valued
            or (at not in self._worded and (cell.values or not line.is_in_table))
        ]
        said, values = sum(cell.is_word for cell in cells), len(_values(cells))
        has_label = bool(line.label and line.label.is_word and (said or not self._is_labelled))
        said += has_label
        if self._is_setting(line):
            return True
        begins_with_a_word = has_label or (bool(cells) and not cells[0].values)
        is_missing = not said and any(cell.text for cell in cells)
        return (said > values or (said == values and begins_with_a_word)) and not is_missing

    def _is_setting(self, line: SheetLine) -> bool:
        """Whether it is like `Period 3`, where most lines do not begin with that word."""
        name, *others = line.texts
        return (
            len(others) == 1
            and bool(words.LABELS.fullmatch(name) or words.SETTINGS.fullmatch(name))
            and (self._is_wide or 2 * self._first_words[name] <= len(self._lines))
        )

    def _is_all_words(self, line: SheetLine) -> bool:
        cells = line.cells
        return (
            len(cells) > max(self._valued, default=0)
            and all(cells[at].is_word or not (at or cells[at].text) for at in self._valued)
            and len(line.texts) > 1
        )

    def _size_of_heading(self) -> int:
        """`Period,3` can be a title. But between `face,count` and the data, `l,5` is a slip."""
        lines = self._lines
        size = len(list(takewhile(lambda e: self._is_wordy(e) or not _values(e.cells), lines)))
        stems = [words.stem("".join(line.texts)) for line in lines[:size]]
        if alike := [at for at in range(size - 2) if len(set(stems[at : at + 3])) == 1]:
            return alike[0]  # Lines that differ only in their numbers are data, if unreadable.
        alone = (
            self._reader.face(e.cells[0]) if len(e.texts) == len(e.cells) == 1 else BLANK
            for e in lines[:size]
        )
        size = next((at for at, cell in enumerate(alone) if cell.values), size)  # `six` is a slip.
        if not any(map(self._is_all_words, lines[:size])):
            # Whatever short lines stand above the first header are a title.
            for at, line in enumerate(lines[: min(_LONGEST_TITLE, len(lines) // 2)]):
                if self._is_all_words(line) and not _values(line.cells):
                    return at + 1
                if at >= size and not (
                    len(line.texts) == 2 and (line.label or line.cells[0]).is_word
                ):
                    break
        if size < 2 or not self._is_all_words(lines[size - 2]):
            return size
        above, last = lines[size - 2], lines[size - 1]
        below = {text for line in lines[size:] if _values(line.cells) for text in line.texts}
        is_data = _values(last.cells) or not below.isdisjoint(last.texts)
        return size - bool(is_data and len(above.cells) == len(last.cells) > 1)

    def _are_faces(self, values: Sequence[AnyValue]) -> bool:
        """Whether they could head a tally: in order, once each, and more than a stray few."""
        results = self._reader.results
        if len(set(values)) < len(values) or not all(each in results for each in values):
            return False
        is_most = len(values) == len(results) or len(values) > max(2, min(5, len(results) / 2))
        return is_most and len(values) > 1 and (isinstance(values[0], str) or is_sorted(values))

    def _is_header(self, line: SheetLine, has_strays: bool) -> bool:
        """Whether the first line with values is a header all the same, as `Name 1 2 3` is."""
        if self._layout.header is not None and not has_strays:
            return self._layout.header
        values, name, below = _values(line.cells), line.label or line.cells[0], self.data[1:]
        is_named = bool(words.LABELS.fullmatch(name.text) or words.FACES.fullmatch(name.text))
        is_under_a_header = bool(self.heading) and self._is_all_words(self.heading[-1])
        if self._layout.counts:
            return bool(values) and not is_under_a_header and self._heads_counts(values, below)
        # Four rolls often fall in order, but seldom as the first of just two lines.
        are_faces = (
            not isinstance(next(iter(values), ""), str)
            and self._are_faces(values)
            and (len(values) > 4 or is_named or len(below) == 1)
        )
        if not name.text:
            is_named = all(each.cells[0].text for each in below)
        if not (_counts_up(values, _WIDE - is_named - (is_named and not name.text)) or are_faces):
            return False
        if is_named and all(e.texts[0] != name.text for e in below if e.texts != line.texts):
            is_sure = True
        elif is_under_a_header or all(_values(each.cells) == values for each in below[:2]):
            return False
        else:
            is_sure = not all(map(self._reader.is_possible, values))
        if not is_sure:
            self.doubt = question(
                f"line {line.number} could be rolls or a heading",
                Offer("it is a heading", {"header": True}),
                Offer("it is rolls", {"header": False}),
                *[COUNTS] * are_faces,
            )
        return is_sure

    def _heads_counts(self, values: Sequence[AnyValue], below: Sequence[SheetLine]) -> bool:
        """Faces may go across the first line, in place of down the first column."""
        down = [values[0], *(each for line in below for each in _values(line.cells)[:1])]
        if any(each.label and each.label.values for each in below):
            return False
        if self._are_faces(values):
            return len(values) > len(down) or not self._are_faces(down)
        is_listing = len(below) == 1 and len(set(values)) == len(values) >= _WIDE
        return is_listing and set(values) <= self._reader.items

    def _leave_out(self, lines: Iterable[SheetLine], reason: str) -> None:
        self.left_out |= {line.number: reason for line in lines}
        self.data = [line for line in self.data if line.number not in self.left_out]

    def _leave_out_strays(self) -> bool:
        """A stray is a name with one value, as `Level: 5` is among long or numbered lines.

        This gives whether one could be a roll, so that `header` had to say.
        """
        names = list(map(_name, self.data))
        stems = Counter(words.stem(name) for name in names if not name or name[-1].isdigit())
        usual, times = max(stems.items(), key=lambda each: each[1], default=("", 0))
        is_numbering = not usual or words.ROLLS.fullmatch(usual) or words.LABELS.fullmatch(usual)
        is_numbered = is_numbering and 2 * times > len(names)
        is_wide = self._is_wide and not any(map(self._is_all_words, self.heading[-1:]))
        titles = {words.stem("".join(line.texts)) for line in self.heading}
        strays = [
            line
            for line, name in zip(self.data, names, strict=True)
            if name and len(line.texts) == 2 and len(_values(line.cells)) == 1
            if (is_wide or (is_numbered and words.stem(name) != usual))
            if words.stem(name) not in titles
        ]
        doubtful = [e for e in strays if self._reader.is_possible(_values(e.cells)[0])]
        if doubtful and self._layout.header is None:
            self.doubt = question(
                f"line {doubtful[0].number} could be a roll or a note",
                Offer("such lines are notes", {"header": True}),
                Offer("they are rolls", {"header": False}),
            )
        is_kept = self._layout.header is False
        self._leave_out((e for e in strays if is_wide and not (is_kept and e in doubtful)), "note")
        if not is_kept and self._layout.header:
            self._leave_out(doubtful, "note")
        return bool(doubtful)

    def _leave_out_what_is_not_counts(self) -> None:
        """Under a line of faces, there may be lines of percentages, expectations or totals too."""
        names = list(map(_name, self.data))
        has_counts = any(map(words.COUNTS.fullmatch, names))
        others = [
            line
            for line, name in zip(self.data, names, strict=True)
            if (not words.COUNTS.fullmatch(name) if has_counts else words.DERIVED.fullmatch(name))
        ]
        self._leave_out(others, "line of other figures")
        *above, last = [_values(each.cells) for each in self.data] or [[]]
        if above[1:] and all(len(row) == len(last) and all(map(is_number, row)) for row in above):
            self._leave_out(
                self.data[-1:] * (list(map(sum, zip(*above, strict=True))) == last), "total"
            )

    def _leave_out_totals(self) -> None:
        names = list(map(_name, self.data))
        is_total = [bool(words.TOTALS.fullmatch(name)) for name in names]
        others = [at for at, name in enumerate(names) if words.TOTALS_OR_NAMES.fullmatch(name)]
        has_names = 2 * sum(map(bool, names)) > len(names)
        for at in (*others, *reversed(others)):
            is_total[at] = not has_names or any(is_total[max(0, at - 1) : at + 2])
        # A list of rolls, or the first line of a tally, may itself be called `Sums`.
        if not all(is_total):
            is_total[0] &= len(_values(self.data[0].cells)) < _WIDE
            self._leave_out(compress(self.data, is_total), "total")

    def _leave_out_later_headings(self) -> None:
        """Files that were joined repeat their heading, and a list may have one for each part."""
        repeats = [[text.lower() for text in line.texts] for line in self.heading]
        stems = {words.stem("".join(texts)) for texts in repeats}
        header = next(filter(self._is_all_words, reversed(self.heading)), None)
        headings = []
        for before, line in pairwise([*self.heading[-1:], *self.data]):
            is_repeat = [text.lower() for text in line.texts] in repeats
            if not is_repeat and not self._is_wordy(line):
                continue
            if not is_repeat and words.stem("".join(line.texts)) not in stems:
                is_other_header = self._is_all_words(line) and not re.search(
                    r"\d", "".join(line.texts)
                )
                if is_other_header and header and len(line.cells) == len(header.cells):
                    message = f"line {line.number} has other words than the header, and no rolls"
                    advice = "if it begins another table, save that as a file of its own"
                    self.doubt = self.doubt or LayoutError(message, [], advice)
                is_apart = self._is_wide or line.number > before.number + 1 or not line.cells
                is_apart &= not re.search(r"\d", "".join(each.text for each in line.cells))
                is_told = self._layout.header is False or self._is_wide
                if line.label and not self._is_labelled and _values(line.cells) and not is_told:
                    word = printable(line.texts[0][:40])
                    message = f"line {line.number} has '{word}', which is not a roll"
                    self.doubt = self.doubt or LayoutError(message, [], TAKE_IT_OUT)
                if _values(line.cells) or not is_apart:
                    continue
            headings.append(line)
        self._leave_out(headings, "heading")


def _name(line: SheetLine) -> str:
    """The words that a line begins with, if it begins with words."""
    first = next((cell for cell in (line.label, *line.cells) if cell and cell.text), None)
    return first.text if first and first.is_word else ""


def _values(cells: Iterable[SheetCell]) -> list[AnyValue]:
    return [value for cell in cells for value in cell.values]


def _counts_up(values: Sequence[object], least: int) -> bool:
    size = len(values)
    return size >= least and list(values) in (list(range(size)), list(range(1, size + 1)))
