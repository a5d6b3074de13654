"""Every operator and function, each as one record. All the engines answer to these."""

import math
import operator
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NoReturn, TypeAlias

from rollin.core.answers import allowed_answer
from rollin.core.arithmetic import fitted, nonzero, power, remainder, whole
from rollin.core.builtin import Builtin, Limited, Operation, Takes
from rollin.core.list_functions import LIST_FUNCTIONS, need_room
from rollin.core.modifiers import COMPARISONS
from rollin.core.pool_functions import POOL_FUNCTIONS
from rollin.core.types import FRACTION, TEXT, TRUTH, WHOLE
from rollin.errors import RunError
from rollin.limits import Limits
from rollin.values import AnyValue, List, Value, show

Operations: TypeAlias = Mapping[str, Operation]

RELATIONS = {
    "==": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}
_TWO = (Takes.NUMBER, Takes.NUMBER)


def _operator(name: str, meaning: Operation | Limited, words: str) -> Builtin:
    return Builtin(name, meaning, words, takes=_TWO, on_ranges=True)


def _division(name: str, meaning: Operation, words: str) -> Builtin:
    by_nonzero = fitted(lambda left, right: meaning(left, nonzero(right)))
    return _operator(name, by_nonzero, words)._replace(may_fail=True)


def _gentle(name: str, meaning: Operation, words: str, usage: str = "", code: str = "") -> Builtin:
    """A built-in whose result is at most 1 plus the sizes of its arguments: see `is_gentle`."""
    return Builtin(name, meaning, words, usage, on_ranges=True, is_gentle=True, code=code)


def _rounding(name: str, meaning: Operation, words: str, usage: str = "") -> Builtin:
    return _gentle(name, meaning, words, usage, code="{0}")._replace(gives=WHOLE)


def _extreme(pick: Operation, end: str) -> Builtin:
    name = pick.__name__
    builtin = _gentle(name, pick, f"take the {end} of {{}}", f"{name}(a, b)")
    return builtin._replace(takes=_TWO, takes_more=True)


def _widen(value: AnyValue, numeric: AnyValue) -> AnyValue:
    """The value with true and false as 1 and 0, in the places that `numeric` marks."""
    if type(numeric) is List:
        return List([_widen(item, numeric[0]) for item in value])
    if isinstance(numeric, tuple):
        return tuple(map(_widen, value, numeric))
    return int(value) if numeric and isinstance(value, bool) else value


def _text(limits: Limits) -> Operation:
    def text(*pieces: Value) -> str:
        words = [piece if type(piece) is str else show(piece) for piece in pieces]
        need_room("", sum(map(len, words)), limits)
        return "".join(words)

    return text


def _item_by_item(operation: Operation) -> Limited:
    def within(limits: Limits) -> Operation:
        each = fitted(operation).within(limits)
        return lambda left, right: tuple(map(each, left, right))

    return Limited(within)


def _item(items: AnyValue, place: int) -> AnyValue:
    """Reads an item by an index that is valid in every real run.

    An engine that works ahead may still try a case that never comes, so a bad index is a
    `RunError`.
    """
    try:
        return items[place]
    except IndexError:
        raise RunError("no run reads this item") from None


def _counter(counts: AnyValue, key: Value) -> AnyValue:
    """One count of a tally. The solver's states hold a tally as pairs, since they must hash it."""
    return (dict(counts) if isinstance(counts, tuple) else counts).get(key, 0)


def _place_among(options: AnyValue, value: AnyValue, are_pools: bool) -> int:
    """The index of the option that a rule of thumb gives, or -1 if it gives none of them."""
    if are_pools:
        options, value = list(map(Counter, options)), Counter(value)
    return options.index(value) if value in options else -1


def _no_return(name: str) -> NoReturn:
    hint = "add a last 'return' line for that case"
    raise RunError(f"{name} got to its end and returned nothing", hint=hint)


_OPERATORS = (
    _operator("+", fitted(operator.add), "add {}"),
    _operator("-", fitted(operator.sub), "subtract {}"),
    _operator("*", fitted(operator.mul), "multiply by {}"),
    _division("/", lambda a, b: Fraction(1) * a / b, "divide by {}")._replace(gives=FRACTION),
    _division("//", operator.floordiv, "divide by {} and round down")._replace(gives=WHOLE),
    _division("%", operator.mod, "take the remainder by {}"),
    Builtin("remainder", remainder, "take the remainder by {}", takes=_TWO, may_fail=True),
    Builtin("**", Limited(power), "raise to the power {}", takes=_TWO, may_fail=True),
    *(
        _operator(op, COMPARISONS[op], f"check that it {relation} {{}}")._replace(gives=TRUTH)
        for op, relation in RELATIONS.items()
    ),
    _gentle("negate", operator.neg, "negate", code="subtract(trouble, 0, {0})"),
    _gentle("plus", operator.pos, "", code="{0}"),
    _gentle("not", operator.not_, "take the opposite", code="{0} == 0")._replace(gives=TRUTH),
    Builtin("in", lambda value, choices: value in choices),
    Builtin("between", lambda x, low, high: low <= x <= high, gives=TRUTH, on_ranges=True),
)
_FUNCTIONS = (
    _extreme(min, "lowest"),
    _extreme(max, "highest"),
    _gentle("abs", abs, "drop the sign", "abs(x)", "max({0}, subtract(trouble, 0, {0}))"),
    _rounding("floor", math.floor, "round down", "floor(x)"),
    _rounding("ceil", math.ceil, "round up", "ceil(x)"),
    _rounding("round", round, "round (a half goes to even)", "round(x)"),
    _rounding("round half up", lambda x: math.floor(x + Fraction(1, 2)), "round (a half goes up)"),
    _rounding("truncate", math.trunc, "drop any fraction"),
)
# What the checker writes for the language's own forms.
_INTERNAL = (
    Builtin("score", sum, is_gentle=True),  # Of what a `PerDie` gives for each die.
    Builtin("tuple", lambda *values: values, on_ranges=True),
    Builtin("item", _item, on_ranges=True),
    Builtin("counter", _counter),
    Builtin("text", Limited(_text), gives=TEXT),
    _gentle("widen", _widen, ""),
    Builtin("whole", whole, gives=WHOLE, may_fail=True, is_gentle=True, code="{0}"),
    Builtin("answer", allowed_answer, may_fail=True),
    Builtin("+ items", _item_by_item(operator.add), on_ranges=True),
    Builtin("- items", _item_by_item(operator.sub), on_ranges=True),
    Builtin("no return", _no_return, may_fail=True),
    Builtin("place among", _place_among, gives=WHOLE),
    Builtin("place by", lambda rule, *values: rule(*values), gives=WHOLE, may_fail=True),
    Builtin("refuse", lambda error, *values: error(*values), gives=WHOLE, may_fail=True),
    Builtin("decide", lambda strategy, *position: strategy(*position), may_fail=True),
    *LIST_FUNCTIONS,
)
BUILTINS = {each.name: each for each in (*_OPERATORS, *_FUNCTIONS, *POOL_FUNCTIONS, *_INTERNAL)}


_BY_CALL: dict[str, list[Builtin]] = {}
for _each in (*_FUNCTIONS, *POOL_FUNCTIONS):
    _BY_CALL.setdefault(_each.called or _each.name, []).append(_each)

# These are written like calls, but the checker gives them their meaning.
_FORMS = (
    *("count(pool >= 6)", "pool(2d6, d8)", "tally(1000, 2d6)", "draw(5, cards)"),
    *("highest(pool, 2)", "lowest(pool, 2)", "without(pool, dice)", "any(list)", "all(list)"),
)
USAGES = [*(each.usage for each in BUILTINS.values() if each.usage), *_FORMS]


def usage_of(name: str) -> str:
    """How a program calls the function of this name; empty if there is none."""
    return " or ".join(usage for usage in USAGES if usage.startswith(f"{name}("))


def called(name: str, arguments: int) -> Builtin | None:
    """The built-in for a call with this many arguments: `max(pool)` and `max(a, b)` differ."""
    for each in _BY_CALL.get(name, ()):
        if len(each.takes) == arguments or (each.takes_more and len(each.takes) < arguments):
            return each
    return None


@lru_cache(maxsize=16)
def operations(limits: Limits) -> Operations:
    """Each built-in's meaning, held to these limits."""
    return {
        name: each.meaning.within(limits) if isinstance(each.meaning, Limited) else each.meaning
        for name, each in BUILTINS.items()
    }
