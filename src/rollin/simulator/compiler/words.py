"""How values are held in 64-bit words.

A whole number, a truth or a text is one word. A fraction is two, in lowest terms. What may be a
text or a number is two as well, with a denominator of 0 for text. A tuple is its items' words.
A list is a pointer to its items' words, and their number. A list or a pool inside a list is its
size and then room for `LONGEST_INNER` items.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Self

from rollin.core.types import (
    FRACTION,
    POOL,
    TEXT,
    TRUTH,
    WHOLE,
    Kind,
    ListType,
    LookupType,
    Type,
    describe,
    length_of,
    may_be,
)
from rollin.errors import RULE_FOR, Place
from rollin.values import AnyValue, List

_LONGEST_RESULT = 16
LONGEST_INNER = 32


class NotCompilableError(Exception):
    """The program has something that only the roller can run. The message says what."""

    place: Place | None = None
    """The innermost expression or statement that could not be compiled."""

    def at(self, place: Place) -> Self:
        self.place = self.place or place
        return self

    @property
    def reason(self) -> str:
        """What it is, and on which line."""
        if not (place := self.place):
            return str(self)
        if place.file and place.file.startswith(RULE_FOR):
            return f"{self}, in {place.file}"
        return f"{self}, at {place.where}"


def width(kind: Type) -> int:
    """How many 64-bit integers hold a value of this type.

    A whole number takes 1, a fraction 2.
    """
    if isinstance(kind, tuple):
        return sum(map(width, kind))
    if not isinstance(kind, Kind) or POOL in kind:
        raise NotCompilableError(f"{describe(kind).partition(' (')[0]} inside another value")
    return 2 if FRACTION in kind or (TEXT in kind and kind != TEXT) else 1


def is_nested(kind: Type) -> bool:
    """Whether an item of this type is itself a list or a pool."""
    return isinstance(kind, ListType) or may_be(kind, POOL)


def slot(kind: Type) -> int:
    """How many words an item of this type takes in a list."""
    if not is_nested(kind):
        return width(kind)
    if (length_of(kind) or 0) > LONGEST_INNER:
        raise NotCompilableError("a list of very long lists")
    return 1 + LONGEST_INNER * (width(item_type(kind)) if isinstance(kind, ListType) else 1)


def item_type(kind: Type) -> Type:
    assert isinstance(kind, ListType | LookupType)
    return kind.item or WHOLE


def room_in_result(kind: ListType) -> int:
    """How many item slots to set aside for a list that is the result of a simulated trial.

    Results are stored at a fixed size, so a list whose length varies gets a standard allowance.
    """
    return _LONGEST_RESULT if kind.length is None else kind.length


def fits(numbers: Sequence[int]) -> bool:
    return all(abs(number) < 2**63 for number in numbers)


def checked(numbers: Sequence[int]) -> list[int]:
    """The numbers, if they all fit 64 bits. Otherwise the program cannot be compiled."""
    if not fits(numbers):
        raise NotCompilableError("a number past 64 bits")
    return list(numbers)


def encode(value: AnyValue, kind: Type, texts: dict[str, int]) -> list[int]:
    """A value as the integers that compiled code stores: the fraction 3/4 is [3, 4].

    A text is stored as its number in `texts`, to which it is added if it is new.
    """
    if isinstance(kind, tuple):
        return [word for pair in zip(value, kind, strict=True) for word in encode(*pair, texts)]
    size = width(kind)
    if isinstance(value, str):
        return [texts.setdefault(value, len(texts)), 0][:size]
    return [int(value.numerator), value.denominator][:size]


def decode(columns: Iterator[list[int]], kind: Type, texts: Sequence[str]) -> list[AnyValue]:
    """Turns the integers that compiled code stored back into Python values, many at once.

    Each column has one integer of every value: for fractions, [1, 3] and [2, 4] give 1/2 and 3/4. A
    text is stored as its index in `texts`.
    """
    if isinstance(kind, tuple):
        return list(zip(*[decode(columns, item, texts) for item in kind], strict=True))
    if isinstance(kind, ListType):
        sizes = next(columns)
        places = [
            decode(columns, item_type(kind), texts or [""]) for _ in range(room_in_result(kind))
        ]
        return [List([each[row] for each in places[:size]]) for row, size in enumerate(sizes)]
    assert isinstance(kind, Kind)
    tops, whole = next(columns), bool if TRUTH in kind else int
    if width(kind) == 1:
        return list(map(texts.__getitem__ if kind == TEXT else whole, tops))
    return [
        texts[top] if not bottom else whole(top) if bottom == 1 else Fraction(top, bottom)
        for top, bottom in zip(tops, next(columns), strict=True)
    ]


def split(words: Sequence[str], kinds: tuple[Type, ...]) -> Iterator[tuple[str, ...]]:
    """Groups the flat run of integers that holds a tuple by the item that each belongs to.

    With a whole number and a fraction as `kinds`, (a, b, c) gives (a,) and then (b, c).
    """
    at = 0
    for kind in kinds:
        yield tuple(words[at : at + width(kind)])
        at += width(kind)


def widened(words: Sequence[str], kind: Type, target: Type) -> tuple[str, ...]:
    """Converts the code for a value's integers from type `kind` to the wider type `target`.

    The whole number ("3",) becomes the fraction ("3", "1").
    """
    if isinstance(kind, tuple) and isinstance(target, tuple):
        items = zip(split(words, kind), kind, target, strict=True)
        return tuple(word for item in items for word in widened(*item))
    return (*words, "0" if kind == TEXT else "1")[: width(target)]
