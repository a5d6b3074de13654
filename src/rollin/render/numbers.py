"""Values and figures as they are printed. Each digit that is shown is right."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import TypeAlias

from rollin.results.bounds import Bounds, exactly, magnitude, outward, to_places
from rollin.values import Keyed, List, Number, Value, is_number, show

JSON_FORMAT = 1
_FEW_DICE = 6
_RARE = Fraction(1, 100_000)


Json: TypeAlias = bool | int | float | str | Sequence["Json"] | Mapping[str, "Json"] | None


def json_value(value: Value | None) -> Json:
    """A result as JSON holds it: a fraction is a string such as "7/2"."""
    if isinstance(value, Keyed):
        return dict(zip(map(show, value.names), map(json_value, value), strict=True))
    if isinstance(value, tuple):
        return [json_value(item) for item in value]
    return show(value) if isinstance(value, Fraction) else value


def spoken(value: Value | None) -> str:
    """A pool or a deck as people say it: `3 green, 2 red`, `4 of -1`, `(6, 6, 2)` or `none`."""
    if value is None or value == ():
        return "none"
    if not isinstance(value, tuple) or isinstance(value, Keyed):
        return show(value)
    runs = [(len(list(run)), item) for item, run in groupby(value)]
    is_of_words = all(isinstance(item, str) for item in value)
    if is_of_words and type(value) is List and len(set(value)) == len(value):
        return show(value)
    is_long = len(value) > _FEW_DICE and 2 * len(runs) <= len(value)
    if len(runs) == len(set(value)) and (is_of_words or is_long):
        return ", ".join(f"{n} {'of ' * _is_numeral(item)}{show(item)}" for n, item in runs)
    return show(value[0]) if len(value) == 1 and type(value) is tuple else show(value)


def _is_numeral(item: Value) -> bool:
    """Whether a count in digits would run into it, as in "2 1"."""
    return not isinstance(item, str) or bool(re.match(r"[-+]?\d", item))


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def _written(figure: Decimal, is_exact: bool) -> str:
    """Zeros at the end are dropped only if nothing follows them."""
    text = f"{figure:f}" if not figure or -5 <= figure.adjusted() < 15 else f"{figure:e}"
    return re.sub(r"(?:(\.\d*[1-9])|\.)0*(?=e|\Z)", r"\1", text) if is_exact else text


def settled(bounds: Bounds, digits: int = 6, least: int = 3) -> str | None:
    """Up to so many significant digits, if the range settles the `least` that will do."""
    if not isinstance(bounds.low, float) and 10**digits <= max(bounds.low, -bounds.low) < 10**15:
        digits = magnitude(bounds.low) + 1
    figure = bounds.digits(digits, min(digits, least))
    if figure is None:
        return None
    exact = bounds.exact
    return _written(figure, exact is not None and Fraction(figure) == exact)


def decimal(number: Number | float, digits: int = 6) -> str:
    """A number to so many significant digits, in plain notation unless it is extreme."""
    return settled(exactly(Fraction(number) if isinstance(number, float) else number), digits) or ""


def span(bounds: Bounds, digits: int = 6, joined: str = "from {} to {}") -> str:
    """A range, rounded outward."""
    low, high = (
        None if isinstance(end, float) else _written(outward(end, digits, side), True)
        for end, side in zip(bounds, (-1, 1), strict=True)
    )
    if low and high:
        return joined.format(low, high)
    return f"at least {low}" if low else f"at most {high}" if high else "unknown"


def figure(bounds: Bounds, digits: int = 6) -> str:
    """The digits that are proven, or else the range."""
    return settled(bounds, digits) or span(bounds, digits)


def with_decimal(value: Value) -> str:
    """A value, with a fraction's decimal beside it: 55/4 (13.75), 1/3 (about 0.333333)."""
    if not isinstance(value, Fraction) or value.denominator == 1:
        return show(value)
    about = "" if Fraction(to_places(value, 9 - magnitude(value))) == value else "about "
    return f"{show(value)} ({about}{decimal(value, 6 if about else 10)})"


def is_short(number: Number, characters: int) -> bool:
    return number.denominator.bit_length() < 4 * characters and len(show(number)) <= characters


def short(value: Value) -> str:
    """A value for a table or an axis; a very long number is rounded, and says so."""
    return f"~{decimal(value)}" if is_number(value) and not is_short(value, 30) else show(value)


def percent(chance: Bounds | Number | float, rounded: str = "{}", joined: str = "{}..{}") -> str:
    """A chance that is never rounded to 0% or to 100% unless it is that; or its range."""
    low, high = chance if isinstance(chance, Bounds) else exactly(Fraction(chance))
    assert not isinstance(low, float) and not isinstance(high, float)
    if low == high and low in (0, 1):
        return "100%" if low else "0%"
    if low > 1 - _RARE:
        return ">99.999%"
    hundreds = exactly(low * 100) if low == high else Bounds(low * 100, high * 100)
    if high < _RARE:
        rare = hundreds.digits(2, 2) or hundreds.digits(3, 3)
        return (
            rounded.format(f"{rare:.{len(rare.as_tuple().digits) - 1}e}%")
            if rare
            else f"<{outward(high * 100, 2, 1):.1e}%"
        )
    # A range around a tie, such as 1.5625%, settles four places although it does not settle three.
    if digits := hundreds.places(3, 3) or hundreds.places(4, 4):
        return rounded.format(f"{digits:f}%")
    ends = (_written(to_places(end * 100, 3, side), True) for end, side in ((low, -1), (high, 1)))
    return joined.format(*(f"{end}%" for end in ends))
