"""Builds the expression for one column of a block or of a list of blocks, and the reverse.

The column "hp" of `party + [{"name": "Ogre", "hp": d8}]` is `party.hp + [d8]`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from rollin.core import nodes
from rollin.core.facts import symbols_read
from rollin.core.nodes import Apply, Const, Expr, Var, var
from rollin.core.symbols import Symbol
from rollin.core.types import WHOLE, BlockType, ListType, LookupType, Type, block_in, length_of
from rollin.values import AnyValue, List

_OF_LISTS = ("list", "join", "at", "item", "slice", "repeat", "with item")
"""The built-ins that only move a list's items about, and so do the same to each column."""


def column_type(kind: Type, at: int) -> Type:
    if isinstance(kind, ListType | LookupType):
        return replace(kind, item=column_type(kind.item, at)) if kind.item else kind
    assert isinstance(kind, BlockType)
    return kind[at]


def column(value: Expr, at: int, parts: Mapping[Symbol, Sequence[Symbol]]) -> Expr:
    """`parts` has the columns of some variables. Other columns' dice may be dropped."""
    if not block_in(value.type):  # An empty list, or an index.
        return value
    place, kind = value.place, column_type(value.type, at)
    match value:
        case Var() if value.symbol in parts:
            return var(place, parts[value.symbol][at])
        case Const():
            return Const(place, _values_at(value.value, value.type, at), type=kind)
        case Apply(op="tuple"):
            return value.args[at]
        case Apply(op="item", args=[holder, Const(value=key)]) if isinstance(holder.type, tuple):
            inner = column(holder, key, parts) if block_in(holder.type) else value
            if not (isinstance(inner, Apply) and inner.args[:1] == (holder,)):
                return column(inner, at, parts)
        case Apply() if value.op in _OF_LISTS:
            args = tuple(column(each, at, parts) for each in value.args)
            is_gathered = isinstance(args[0], nodes.Each) and not isinstance(
                value.args[0], nodes.Each
            )
            if not (is_gathered and value.op in ("at", "item")):  # One item needs no whole column.
                return value.but(args=args, type=kind)
        case nodes.Choice():
            yes, no = (column(arm, at, parts) for arm in (value.yes, value.no))
            return value.but(yes=yes, no=no, type=kind)
        case nodes.Each():
            body = column(value.per_item.body, at, {})
            return value.but(per_item=value.per_item.but(body=body), type=kind)
    if isinstance(value.type, BlockType):
        return Apply(place, "item", (value, Const(place, at)), type=kind)
    return mapped(value, lambda item: column(item, at, {}), kind)


def _values_at(value: AnyValue, kind: Type | None, at: int) -> AnyValue:
    if isinstance(kind, ListType | LookupType):
        return List([_values_at(each, kind.item, at) for each in value])
    return value[at]


def is_copy(value: Expr, symbol: Symbol) -> bool:
    """Whether the value is the variable's own, as it is in the columns that a change leaves."""
    match value:
        case Apply(op="with item", args=[Var() as items, at, item]) if items.symbol is symbol:
            return _is_put_back(items, at, item)
    return isinstance(value, Var) and value.symbol is symbol


def _is_put_back(items: Expr, at: Expr, item: Expr) -> bool:
    old = Apply(items.place, "at", (items, at))
    match item:
        case Apply(op="with item", args=[inner, inner_at, inner_item]):
            return _are_same(inner, old) and _is_put_back(inner, inner_at, inner_item)
    return _are_same(item, old)


def _are_same(one: Expr, other: Expr) -> bool:
    match one, other:
        case Var(), Var():
            return one.symbol is other.symbol
        case Const(), Const():
            return bool(one.value == other.value)
        case Apply(op="at"), Apply(op="at"):
            return all(map(_are_same, one.args, other.args))
    return False


def mapped(items: Expr, change: Callable[[Expr], Expr], kind: Type) -> Expr:
    """`[change(x) for x in items]`, as a value of type `kind`."""
    assert isinstance(items.type, ListType | LookupType)
    one = Symbol("an item", items.type.item or WHOLE)
    return _each(items, one, change(var(items.place, one)), kind)


def _each(items: Expr, one: Symbol, item: Expr, kind: Type) -> Expr:
    place, captured = items.place, [each for each in symbols_read(item) if each is not one]
    body = Apply(place, "list", (item,), type=ListType(item.type, 1))
    args = tuple(var(place, each) for each in captured)
    return nodes.Each(place, items, args, nodes.PerDie(place, (one, *captured), body), type=kind)


def for_each_place(items: Expr) -> tuple[Expr, Symbol, Expr]:
    """The list of a list's places, a variable for one of them, and the item at that place."""
    place, at, length = items.place, Symbol("a place"), length_of(items.type)
    if length is None:
        size = Apply(place, "length", (items.but(),))
        last = nodes.Chain(place, (size, Const(place, 1)), ("-",))
        places: Expr = Apply(place, "range", (Const(place, 0), last), type=ListType(WHOLE))
    else:
        places = Const(place, List(range(length)), type=ListType(WHOLE, length))
    return places, at, _item(items, at)


def _item(items: Expr, at: Symbol) -> Expr:
    assert isinstance(items.type, ListType | LookupType)
    args = items.but(), var(items.place, at)
    return Apply(items.place, "item", args, type=items.type.item or WHOLE)


def zipped(columns: Sequence[Expr], kind: Type) -> Expr:
    """The block, or the list of blocks, that has these columns."""
    if not isinstance(kind, ListType | LookupType):
        return Apply(columns[0].place, "tuple", tuple(columns), type=kind)
    places, at, _ = for_each_place(columns[0])
    return _each(places, at, zipped([_item(e, at) for e in columns], kind.item or WHOLE), kind)
