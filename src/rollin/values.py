"""The values that experiments give, and how they are written and read."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeAlias, TypeGuard, TypeVar, overload

from rollin.errors import InputError

Number: TypeAlias = int | Fraction

Value: TypeAlias = bool | int | Fraction | str | tuple["Value", ...]
"""A truth, a whole number, a fraction that is not whole, text, or a tuple or `List` of these.

A pool is the tuple of its dice in play.
"""

AnyValue: TypeAlias = Any
"""A value that mypy does not check. It is right in three places:

- An operand whose kind the front end's checker has proven, as in a built-in or in an interpreter's
  frame. To prove it again for mypy would take a cast, or a test at each step of a run.
- Where an engine's stand-in may take the place of a value, as the solver's tails do.
- A result that is handed to a caller, who knows its kind: `roll("d6").result + 1` must type-check.
"""

_StandIn = TypeVar("_StandIn")
_Sorted = TypeVar("_Sorted", bound=Value)

_WHOLE = r"(?:\d{1,3}(?:,\d{3})+|\d+(?:_\d+)*)"
_NUMBER = re.compile(rf"[-+]?(?:{_WHOLE}(?:\.\d+)?|\.\d+)(?:e[-+]?\d{{1,4}})?", re.I | re.ASCII)


class List(tuple[Value, ...]):
    """A list is a value, so nothing changes one. It differs from a tuple in how it is written."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(list(self))


class Keyed(tuple[Value, ...]):
    """A table's values with its keys as `names`, as it is given from outside or shown.

    In a run, the keys are in the table's type, and the values alone are equal to this.
    """

    names: tuple[Value, ...] = ()

    @classmethod
    def of(cls, names: Iterable[Value], values: Iterable[Value]) -> "Keyed":
        table = cls(values)
        table.names = tuple(names)
        return table

    def __eq__(self, other: object) -> bool:
        return getattr(other, "names", self.names) == self.names and super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()

    def __repr__(self) -> str:
        return repr(dict(zip(self.names, self, strict=False)))


class Weighted(tuple[AnyValue, ...]):
    """The faces of a die whose sides are too many to list. `weights[i]` sides show `self[i]`."""

    weights: tuple[int, ...]

    @classmethod
    def of(cls, weights: Mapping[Value, int]) -> "Weighted":
        die = cls(weights)
        die.weights = tuple(weights.values())
        return die

    @cached_property
    def last_sides(self) -> list[int]:
        """The number of the last side that shows each face."""
        return list(accumulate(self.weights))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Weighted) and (*self, self.weights) == (*other, other.weights)

    def __hash__(self) -> int:
        return hash(self.weights)


class Rejection(Enum):
    """What a run gives in place of a result when a `given` does not hold."""

    REJECTED = 0


REJECTED = Rejection.REJECTED


def total_of(dice: Sequence[AnyValue]) -> Value:
    """Numbers add up, and tuples add item by item. Text has no total, so it stays as it is."""
    if any(isinstance(die, str) for die in dice):
        return dice[0] if len(dice) == 1 else List(dice)
    if dice and isinstance(dice[0], tuple):
        return tuple(map(total_of, zip(*dice, strict=True)))
    return simplest(sum(dice))


@overload
def simplest(number: Number) -> Number: ...
@overload
def simplest(number: _StandIn) -> _StandIn: ...
def simplest(number: object) -> object:
    """A whole Fraction as an int, so that each number has one form. A stand-in is left as it is."""
    return number.numerator if type(number) is Fraction and number.denominator == 1 else number


def read_number(text: str) -> Number | None:
    """The exact number in `1000000`, `1,000,000`, `1_000_000`, `1e6`, `2.5` or `7/2`."""
    parts = [part.strip() for part in text.replace("−", "-").split("/")]
    if len(parts) > 2 or not all(_NUMBER.fullmatch(part) for part in parts):
        return None
    top, *bottom = (Fraction(Decimal(part.replace(",", ""))) for part in parts)
    if bottom == [0]:
        return None
    return simplest(top / bottom[0] if bottom else top)


def read_whole(text: str) -> int | None:
    """The whole number in the text, in any spelling of `read_number`."""
    number = read_number(text)
    return number if isinstance(number, int) else None


def from_python(value: object, name: str) -> Value:
    """A caller's value as one of the language's."""
    if isinstance(value, tuple | list):
        return tuple(from_python(each, name) for each in value)
    if type(value).__module__ == "numpy" and getattr(value, "ndim", 1) == 0:
        # A float stays as it is, since only NumPy can print a 32-bit one as it was typed.
        value = plain if isinstance(plain := value.item(), bool | str) else value  # type: ignore[attr-defined]
    if isinstance(value, bool | str):
        return value
    try:
        # Through str, so that the float 0.1 is the tenth that was typed.
        return simplest(Fraction(value if isinstance(value, int | Fraction) else str(value)))
    except ValueError:
        hint = "give a number, true or false, text or a tuple"
        raise InputError(f"{name} cannot be {value!r}", hint=hint) from None


def show(value: object) -> str:
    """A value as the language writes it. Anything else, such as a float, is as `str` gives it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        # Decimal prints past Python's 4,300-digit limit on str(int).
        return str(value) if value.bit_length() < 2_000 else f"{Decimal(value):f}"
    if isinstance(value, Fraction):
        top = show(value.numerator)
        return top if value.denominator == 1 else f"{top}/{show(value.denominator)}"
    if isinstance(value, Keyed):
        entries = (f"{show(k)}: {show(v)}" for k, v in zip(value.names, value, strict=False))
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, tuple):
        items = ", ".join(map(show, value))
        return f"[{items}]" if type(value) is List else f"({items})"
    return str(value)


def is_number(value: object) -> TypeGuard[Number]:
    """Whether arithmetic applies; true and false count as 1 and 0."""
    return isinstance(value, int | Fraction)


def order(value: Value, texts: Mapping[str, int] = {}) -> tuple[object, ...]:
    """A sort key for any mix of kinds: numbers, then text, then tuples. `texts` ranks some text."""
    if isinstance(value, tuple):
        return 2, tuple([order(item, texts) for item in value])
    return (1, texts.get(value, len(texts)), value) if isinstance(value, str) else (0, value)


def ascending(values: Collection[_Sorted], texts: Sequence[str] = ()) -> list[_Sorted]:
    """Sorted by `order`, whose keys are slow and are needed only where kinds are mixed."""
    if texts:
        ranks = {text: at for at, text in enumerate(texts)}
        return sorted(values, key=lambda value: order(value, ranks))
    try:
        if {Fraction} <= set(map(type, values)) <= {Fraction, int}:
            # Fractions compare slowly. These whole numbers are in the same order.
            numbers: Collection[AnyValue] = values
            bits = 2 * max(value.denominator for value in numbers).bit_length()
            return sorted(numbers, key=lambda value: (value.numerator << bits) // value.denominator)
        return sorted(values)
    except TypeError:
        return sorted(values, key=order)
