"""The built-ins that make and read lists, tables, text and the faces of dice."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain

from rollin.core.builtin import Builtin, Limited, Operation
from rollin.core.tables import Keys, with_keys
from rollin.core.types import TEXT, TRUTH, WHOLE
from rollin.errors import RunError
from rollin.limits import Limits
from rollin.values import AnyValue, List, Number, Value, Weighted, ascending, show

_CHARACTERS_IN_AN_ITEM = 64
_MOST_SIDES_LISTED = 8_192


def items_in(value: Value) -> int:
    """The size of a value for the limit on items, counting what is inside nested lists."""
    if isinstance(value, str):
        return 1 + len(value) // _CHARACTERS_IN_AN_ITEM
    if not isinstance(value, tuple):
        return 1
    is_flat = not value or isinstance(value[0], int | Fraction)
    return max(1, len(value) if is_flat else sum(map(items_in, value)))


def need_room(like: object, size: int, limits: Limits) -> None:
    """Refuses a value of this size if it would pass its limit. `like` says whether it is text."""
    if isinstance(like, str) and size > limits.source:
        raise limits.error("source", "this text grows too long")
    if not isinstance(like, str) and size > limits.items:
        raise limits.error("items", "this list grows too long")


def _sized(make: Operation) -> Limited:
    """Wraps an operation that makes a list, to check the list's size once it is made.

    Checking afterwards is safe only if the result is no larger than the arguments together.
    """

    def within(limits: Limits) -> Operation:
        def made(*args: AnyValue) -> AnyValue:
            value = make(*args)
            need_room(value, items_in(value), limits)
            return List(value)

        return made

    return Limited(within)


def _join(limits: Limits) -> Operation:
    def joined(*parts: AnyValue) -> AnyValue:
        is_text = isinstance(parts[0], str)
        need_room(parts[0], sum(map(len if is_text else items_in, filter(None, parts))), limits)
        return "".join(parts) if is_text else List(chain.from_iterable(parts))

    return joined


def _repeat(limits: Limits) -> Operation:
    def repeated(part: AnyValue, times: int) -> AnyValue:
        if not part or times <= 0:
            return type(part)()
        need_room(part, times * (len(part) if isinstance(part, str) else items_in(part)), limits)
        return type(part)(part * times)

    return repeated


def _range(limits: Limits) -> Operation:
    def numbers(first: int, last: int) -> List:
        need_room((), last - first + 1, limits)
        return List(range(first, last + 1))

    return numbers


def checked_index(items: Sequence[Value], index: int) -> int:
    if not -len(items) <= index < len(items):
        hint = f"its places are 0 to {len(items) - 1}, and -1 is the last" if items else None
        raise RunError(f"a list of {len(items):,} has no place {show(index)}", hint=hint)
    return index


def _with_item(items: List, index: int, item: Value) -> list[Value]:
    changed = list(items)
    changed[checked_index(items, index)] = item
    return changed


def _unpacked(items: List, count: int) -> tuple[Value, ...]:
    if len(items) != count:
        raise RunError(f"{count} names need {count} values, but this list has {len(items):,}")
    return tuple(items)


def _faces(faces: List) -> tuple[Value, ...]:
    if not faces:
        raise RunError("a die needs at least one face")
    return tuple(faces)


def weighted_faces(faces: Sequence[Value], weights: Sequence[Number]) -> tuple[Value, ...]:
    """The smallest die that shows the faces in these proportions."""
    if min(weights, default=0) < 0 or not any(weights):
        raise RunError("a weight cannot be negative, and some face needs one above 0")
    scale = Fraction(math.lcm(*(each.denominator for each in weights)))
    scale /= math.gcd(*(int(each * scale) for each in weights))
    sides = Counter[Value]()
    for face, weight in zip(faces, weights, strict=True):
        sides[face] += int(weight * scale)
    return Weighted.of(+sides) if sides.total() > _MOST_SIDES_LISTED else tuple(sides.elements())


def _weighted(limits: Limits) -> Operation:
    def faces(keys: Keys, weights: List) -> tuple[Value, ...]:
        need_room((), sum(1 if last is None else last - first + 1 for first, last in keys), limits)
        pairs = [(face, w) for key, w in zip(keys, weights, strict=True) for face in key.values]
        return weighted_faces(*zip(*pairs, strict=True))

    return faces


def _format(value: Value, spec: str) -> str:
    """Formats a value as Python does. A fraction is its nearest double, unless only padded."""
    is_shortest = spec.endswith("float")  # Python prints a float so when it is given no format.
    is_decimal = spec.endswith(tuple("eEfFgG%")) or "." in spec or "," in spec or is_shortest
    if isinstance(value, Fraction) and not is_decimal:
        value, spec = show(value), spec if {"<", ">", "^"} & set(spec) else f">{spec}"
    elif isinstance(value, tuple) or (isinstance(value, bool) and not spec[-1:].isalpha()):
        value = show(value)
    try:
        is_float = isinstance(value, Fraction) or (type(value) is int and "." in spec)
        if is_shortest and not isinstance(value, str):
            is_float, spec = True, spec.removesuffix("float")
        return format(float(value) if is_float else value, spec)
    except (ValueError, OverflowError):
        hint = "numbers take formats such as .2f, >5, 03d, ',', .1% and float; text takes <9 and >9"
        raise RunError(f"the format '{spec}' does not suit {show(value)[:40]}", hint=hint) from None


LIST_FUNCTIONS = (
    Builtin("list", _sized(lambda *items: items), on_ranges=True),
    Builtin("join", Limited(_join), on_ranges=True),
    Builtin("repeat", Limited(_repeat)),
    Builtin("range", Limited(_range)),
    Builtin("as list", List, on_ranges=True),
    Builtin("in order", lambda items: List(ascending(items))),
    Builtin("pool of", tuple),
    Builtin("length", len, gives=WHOLE, on_ranges=True),
    Builtin("at", lambda items, index: items[checked_index(items, index)], may_fail=True),
    Builtin("with item", _sized(_with_item), may_fail=True),
    Builtin("slice", lambda items, start, stop: List(items[start:stop])),
    Builtin("unpack", _unpacked, may_fail=True, on_ranges=True),
    Builtin("position", Keys.position, gives=WHOLE, may_fail=True),
    Builtin("has key", lambda keys, value: keys.find(value) is not None, gives=TRUTH),
    Builtin("faces", _faces, may_fail=True),
    Builtin("weighted", Limited(_weighted), may_fail=True),
    Builtin("format", _format),
    Builtin("shown", lambda value, outline: show(with_keys(value, outline)), gives=TEXT),
)
