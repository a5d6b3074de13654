"""Builds typed core expressions out of parts that are checked already.

These are smart constructors: each works out its node's type, refuses parts of the wrong type, and
folds constants. Given the pool `2d6`, `plain` builds `total(2d6)`; given 2 and 3, `chain` builds
the constant 5. Nothing here looks at the surface tree.
"""

from collections.abc import Callable, Sequence
from functools import reduce

from rollin.core import nodes
from rollin.core.builtins import BUILTINS
from rollin.core.nodes import Apply, Const, Expr
from rollin.core.symbols import Symbol
from rollin.core.tables import with_keys
from rollin.core.types import (
    FRACTION,
    POOL,
    TEXT,
    TRUTH,
    WHOLE,
    ListType,
    LookupType,
    TableType,
    TallyType,
    Type,
    comparable,
    describe,
    is_numeric,
    join,
    kinds_by_key,
    may_be,
    mismatch,
    outline_of,
    size_of,
    type_of,
)
from rollin.errors import Place, SourceError
from rollin.limits import Limits
from rollin.passes.columns import mapped
from rollin.passes.conversions import total
from rollin.passes.fold import fold, held_as
from rollin.values import List, Value

_LARGEST_TUPLE = 5_000  # Tuples of tuples could otherwise double at each line.
MIXED_TABLE = (
    'this table\'s values differ in kind, so write its keys out, as in t["hp"]; to use a key '
    "that varies, put the values of one kind in a table of their own"
)


class NoTypeYetError(SourceError):
    """A line needs a type that only a later line gives; the next round will know it."""


class Builder:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits

    def plain(self, typed: Expr) -> Expr:
        """The value with a pool as its total. A tally or a table is refused."""
        if isinstance(typed.type, TallyType):
            raise SourceError("a tally is not a value", typed.place, "read a counter: counts[6]")
        if isinstance(typed.type, TableType):
            raise SourceError("a table is not a value", typed.place, "read an entry: table[key]")
        return total(typed) if may_be(typed.type, POOL) else typed

    def numeric(self, typed: Expr) -> Expr:
        """The expression unchanged, if it is a number or a truth. Anything else is refused."""
        if not is_numeric(typed.type):
            hint = 'to join text, write "{a}{b}"' if may_be(typed.type, TEXT) else None
            hint = "add it up with sum(...)" if isinstance(typed.type, ListType) else hint
            if is_any_entry(typed):
                hint = MIXED_TABLE
            message = f"a number is needed here, but this is {describe(typed.type)}"
            raise SourceError(message, typed.place, hint)
        return typed

    def as_whole(self, typed: Expr) -> Expr:
        return typed if typed.type == WHOLE else self.apply(typed.place, "whole", [typed])

    def apply(self, place: Place, op: str, args: Sequence[Expr], kind: Type | None = None) -> Expr:
        """A call of the built-in `op`. Its type is `kind`, or else comes from its record."""
        kind = kind or result_type(op, [arg.type for arg in args])
        return fold(Apply(place, op, tuple(args), type=kind), self.limits)

    def convert(self, typed: Expr, target: Type) -> Expr:
        """The expression as the wider type `target`: a pool is totalled, and a truth is 1 or 0."""
        if typed.type == target or may_be(target, POOL):
            return typed
        typed = total(typed) if may_be(typed.type, POOL) else typed
        if outline_of(target):
            return (
                self._rearranged(typed, target) if _is_held_otherwise(typed.type, target) else typed
            )
        marks = _becomes_number(typed.type, target)
        if not _any_marked(marks):
            return typed
        return self.apply(typed.place, "widen", [typed, Const(typed.place, marks)], target)

    def _rearranged(self, typed: Expr, target: Type) -> Expr:
        """Converts what holds tables, whose keys may be in another order in `target`."""
        place, given = typed.place, typed.type
        if isinstance(typed, Const):
            value = held_as(with_keys(typed.value, outline_of(given)), target)
            return Const(place, value, type=target)
        if isinstance(target, ListType):
            assert target.item and isinstance(given, ListType)
            item, kind = target.item, ListType(target.item, given.length)
            if isinstance(typed, Apply) and typed.op == "list":
                return typed.but(args=tuple(self.convert(e, item) for e in typed.args), type=kind)
            return mapped(typed, lambda each: self.convert(each, item), kind)
        assert isinstance(given, LookupType | tuple) and isinstance(target, LookupType | tuple)
        kinds = list(kinds_by_key(target).values() if isinstance(target, TableType) else target)
        order = list(range(len(kinds)))
        if isinstance(given, TableType) and isinstance(target, TableType):
            order = [given.keys.position(key.first) for key in target.keys]

        def made(parts: Sequence[Expr]) -> Expr:
            items = [self.convert(parts[at], kind) for at, kind in zip(order, kinds, strict=True)]
            return self.apply(
                place, "tuple" if isinstance(target, tuple) else "list", items, target
            )

        if isinstance(typed, Apply) and typed.op in ("tuple", "list"):
            is_in_order = order == sorted(order) or sum(each.rolls for each in typed.args) < 2
            return made(typed.args) if is_in_order else _once(typed.args, made)

        def from_whole(whole: Sequence[Expr]) -> Expr:
            return made([self.item(whole[0].but(), at) for at in range(len(order))])

        return _once([typed], from_whole) if typed.rolls else from_whole([typed])

    def shown(self, typed: Expr) -> Expr:
        """The value, or its text if it holds tables, since only its type has their keys."""
        if not (outline := outline_of(typed.type)):
            return typed
        return self.apply(typed.place, "shown", [typed, Const(typed.place, outline)])

    def common(self, values: Sequence[Expr]) -> Type:
        """The join of the values' types. It is an error if no type holds them all."""

        def both(so_far: Type, value: Expr) -> Type:
            joined = join(so_far, value.type)
            if joined is None:
                message = mismatch(value.type, so_far)
                sizes = {len(each) for each in (so_far, value.type) if type(each) is tuple}
                hint = "lists may differ in length: write them in square brackets"
                raise SourceError(message, value.place, hint if len(sizes) == 2 else None)
            return joined

        return reduce(both, values, values[0].type)

    def unify(self, values: Sequence[Expr]) -> tuple[tuple[Expr, ...], Type]:
        """The values converted to their common type, and that type."""
        common = self.common(values)
        return tuple(self.convert(value, common) for value in values), common

    def tuple_of(self, place: Place, items: Sequence[Expr]) -> Expr:
        kinds = tuple(item.type for item in items)
        if size_of(kinds) > _LARGEST_TUPLE:
            raise SourceError(f"a tuple holds at most {_LARGEST_TUPLE:,} values", place)
        return fold(Apply(place, "tuple", tuple(items), type=kinds), self.limits)

    def item(self, typed: Expr, at: int) -> Expr:
        assert isinstance(typed.type, tuple | LookupType)
        kind = typed.type[at] if isinstance(typed.type, tuple) else typed.type.item
        return self.apply(typed.place, "item", [typed, Const(typed.place, at)], kind)

    def chain(self, place: Place, operands: tuple[Expr, ...], ops: tuple[str, ...]) -> Expr:
        """Arithmetic from left to right, with one of `ops` between each two operands."""
        kind = operands[0].type
        for op, right in zip(ops, operands[1:], strict=True):
            may_divide = op == "**" and not (isinstance(right, Const) and right.value >= 0)
            kind = FRACTION if may_divide else result_type(op, [kind, right.type])
        return fold(nodes.Chain(place, operands, ops, type=kind), self.limits)


def result_type(op: str, args: Sequence[Type]) -> Type:
    gives = BUILTINS[op].gives
    return gives(args) if callable(gives) else gives


def must_compare(left: Type, right: Type, place: Place) -> None:
    if not comparable(left, right):
        raise SourceError(f"cannot compare {describe(left)} with {describe(right)}", place)


def must_suit_keys(key: Expr, table: TableType) -> None:
    if not any(comparable(key.type, type_of(each.first)) for each in table.keys):
        raise SourceError(f"no key of this table is {describe(key.type)}", key.place)


def is_any_entry(typed: Expr) -> bool:
    """Whether it is read from a table of both text and numbers, with no knowing which."""
    is_entry = isinstance(typed, Apply) and typed.op in ("item", "at")
    is_mixed = may_be(typed.type, TEXT) and typed.type != TEXT
    return is_entry and is_mixed and isinstance(typed.parts[0].type, LookupType)  # type: ignore[attr-defined]


def _once(values: Sequence[Expr], body: Callable[[Sequence[Expr]], Expr]) -> Expr:
    """`body` of the values, which are worked out once and in order, as a call's arguments are."""
    place, function = values[0].place, nodes.Function("a table")
    params = tuple(Symbol("a value that is held", each.type) for each in values)
    function.formula = made = body([nodes.var(place, each) for each in params])
    function.program = nodes.Program(place, (nodes.Result(place, made),), params)
    return nodes.Invoke(place, function, tuple(values), type=made.type)


def _is_held_otherwise(given: Type | None, target: Type | None) -> bool:
    """Whether a value must change to be of the wider type."""
    if given is None or target is None:
        return False
    keys = [(type(each), each.keys) for each in (given, target) if isinstance(each, TableType)]
    if keys and keys[0] != keys[-1]:
        return True
    if isinstance(given, ListType | LookupType) and isinstance(target, ListType | LookupType):
        return _is_held_otherwise(given.item, target.item)
    if isinstance(given, tuple) and isinstance(target, tuple):
        return any(map(_is_held_otherwise, given, target))
    return may_be(given, TRUTH) and not may_be(target, TRUTH)


def _any_marked(marks: Value) -> bool:
    return any(map(_any_marked, marks)) if isinstance(marks, tuple) else bool(marks)


def _becomes_number(given: Type, target: Type) -> Value:
    """Marks, in the shape of the value, each truth that `target` needs as a number."""
    if isinstance(given, ListType) and isinstance(target, ListType):
        return List([_becomes_number(given.item or WHOLE, target.item or WHOLE)])
    if isinstance(given, tuple) and isinstance(target, tuple):
        return tuple(map(_becomes_number, given, target))
    return may_be(given, TRUTH) and not may_be(target, TRUTH)
