"""What one cell holds, given what the experiment can give."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from rollin.results.distribution import Distribution
from rollin.values import AnyValue, Value, read_number

BETWEEN_VALUES = re.compile(r"[\s,;]+")
_AROUND_VALUES = "()[]{}'\"*` "
_MISSING = re.compile(r"n/?a|nan|unknown|missing|null|none|\?|[-–—]+|\.{1,3}|…", re.I)
_FUDGE = {"+": 1, "plus": 1, "-": -1, "−": -1, "–": -1, "minus": -1, "blank": 0}
_ADORNED = re.compile(r"(?:nat(?:ural)?\W*)?(\d+)[.!]*", re.I)
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_FACE = re.compile(r"(?:face|side)s? *#?(\d+)|(\d+)['’]?s", re.I)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLED = {word + s: str(n) for n, word in enumerate(_NUMBERS) for s in ("", "s", "es")}
_LONGEST_VALUE = 200


class SheetCell(NamedTuple):
    text: str
    values: tuple[AnyValue, ...] = ()
    """Its numbers, or its words that are results. A cell may hold several."""
    is_word: bool = False
    """Whether it is other text. A cell with neither is blank, or says that a roll is missing."""


BLANK = SheetCell("")


class CellReader:
    """Where results are tuples, a cell holds an *item*, and `size` items make a roll."""

    def __init__(self, odds: Distribution) -> None:
        self.odds, self.results = odds, {each: each for each in odds.values}
        self.size = len(first) if isinstance(first := next(iter(odds.values), 0), tuple) else 1
        self.items = {
            item for each in odds.values for item in (each if isinstance(each, tuple) else [each])
        }
        words: dict[str, Value] = {e.lower(): e for e in self.items if isinstance(e, str)}
        if any(type(each) is bool for each in odds.values):
            words |= {"true": True, "false": False, "yes": True, "no": False}
        # `H` will do for "heads" if no other word begins so.
        initials = Counter(word[:1] for word in words)
        self._words = {
            w[:1]: each for w, each in words.items() if w and initials[w[0]] == 1
        } | words
        self._words |= _FUDGE if self.items == {-1, 0, 1} else {}
        self._are_short = self.items == {-1, 0, 1} or all(
            isinstance(e, str) or e in range(10) for e in self.items
        )
        self.cell = cache(self._cell)

    def is_possible(self, item: Value) -> bool:
        return item in self.items or any(part.may_be(item) for part in self.odds.beyond)

    def holds_rolls(self, cell: SheetCell) -> bool:
        return bool(cell.values) and all(map(self.is_possible, cell.values))

    def face(self, cell: SheetCell) -> SheetCell:
        """The cell as the face of a tally, where `Face 3`, `3s` and `threes` are 3."""
        if not cell.is_word:
            return cell
        named = _FACE.fullmatch(cell.text)
        number = (named[1] or named[2]) if named else _SPELLED.get(cell.text.lower())
        return self.cell(number) if number else cell

    def run_of(self, cell: SheetCell) -> SheetCell:
        """The cell with each character as a roll, as in 142536 or HTTH, if it can be read so."""
        is_fraction = any(type(each) is not int for each in cell.values)
        if len(cell.text) < 2 or not self._are_short or is_fraction or self.holds_rolls(cell):
            return cell
        singles = [self.cell(each) for each in cell.text if each != " "]
        if not singles or not all(map(self.holds_rolls, singles)):
            return cell
        return SheetCell(cell.text, tuple(each.values[0] for each in singles))

    def _value(self, text: str) -> Value | None:
        if (word := self._words.get(text.lower())) is not None:
            return word
        return read_number(text) if len(text) < _LONGEST_VALUE else None

    def _cell(self, text: str) -> SheetCell:
        text = text.strip()
        if not (bare := text.strip(_AROUND_VALUES)) and text.lower() not in self._words:
            return BLANK
        whole = [self._value(text), self._value(bare)]
        if adorned := _ADORNED.fullmatch(bare):
            whole.append(self._value(adorned[1]))
        if _DECIMAL_COMMA.fullmatch(bare):
            whole.append(self._value(bare.replace(",", ".")))
        readings: list[tuple[AnyValue, ...]] = [(each,) for each in whole if each is not None]
        parts = (each.strip(_AROUND_VALUES) for each in BETWEEN_VALUES.split(bare))
        if None not in (several := tuple(map(self._value, filter(None, parts)))):
            readings.append(several)
        if readings:
            possible = (each for each in readings if all(map(self.is_possible, each)))
            return SheetCell(text, next(possible, readings[0]))
        return SheetCell(text, is_word=not _MISSING.fullmatch(bare))
