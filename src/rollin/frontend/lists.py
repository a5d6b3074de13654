"""Lowers operations on lists, tables and pools to built-ins, given operands that are checked.

`[1, 2] + t` becomes `join([1, 2], t)`. A table is its values, with its keys in its type, so
`prices[k]` becomes `item(prices, position(keys, k))`, and `ogre["hp"]` becomes `item(ogre, 1)`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rollin.core import nodes
from rollin.core.nodes import Apply, Const, Expr, var
from rollin.core.symbols import Symbol
from rollin.core.tree import walk
from rollin.core.types import (
    POOL,
    TEXT,
    TRUTH,
    WHOLE,
    BlockType,
    Kind,
    ListType,
    LookupType,
    TableType,
    TallyType,
    Type,
    describe,
    die_of,
    holds_pools,
    is_numeric,
    join_all,
    length_of,
    may_be,
    mismatch,
    number_type,
)
from rollin.errors import Place, RunError, SourceError
from rollin.frontend.builder import (
    MIXED_TABLE,
    Builder,
    NoTypeYetError,
    is_any_entry,
    must_compare,
    must_suit_keys,
)
from rollin.passes.conversions import as_pool, dice_of, total
from rollin.passes.fold import const
from rollin.values import List

_LONGEST_LOOKED_THROUGH = 100


class ListBuilder:
    def __init__(self, build: Builder) -> None:
        self.build = build

    def list_of(self, place: Place, items: Sequence[Expr]) -> Expr:
        if not items:
            return Const(place, List(), type=ListType(None, 0))
        alike, kind = self.build.unify(items)
        return self.build.apply(place, "list", alike, ListType(kind, len(items)))

    def joined(self, place: Place, lists: Sequence[Expr]) -> Expr:
        """The concatenation of the lists."""
        if len(lists) < 2:
            return lists[0] if lists else self.list_of(place, [])
        alike, kind = self.build.unify(lists)
        assert isinstance(kind, ListType)
        lengths = [length_of(each.type) for each in lists]
        kind = ListType(kind.item, None if None in lengths else sum(filter(None, lengths)))
        written = [each.args for each in alike if isinstance(each, Apply) and each.op == "list"]
        if len(written) == len(alike):
            return self.build.apply(
                place, "list", [item for items in written for item in items], kind
            )
        return self.build.apply(place, "join", alike, kind)

    def as_list(self, typed: Expr) -> Expr:
        """The value as a list: a pool gives its dice, highest first, and a table its keys."""
        place, kind = typed.place, typed.type
        if isinstance(kind, ListType):
            return typed
        if may_be(kind, POOL):
            return dice_of(typed)
        if isinstance(kind, TableType):
            keys = (
                self.list_of(place, [const(place, first)])
                if last is None
                else self.build.apply(
                    place, "range", [const(place, first), const(place, last)], ListType(WHOLE)
                )
                for first, last in kind.keys
            )
            return self.joined(place, list(keys))
        if not isinstance(kind, tuple):
            hint = "write a range as 1..10, or a list as [1, 5, 10]"
            raise SourceError(f"a list is needed here, but this is {describe(kind)}", place, hint)
        if isinstance(typed, Apply) and typed.op == "tuple":
            return self.list_of(place, typed.args)
        item = self.build.common([Const(place, None, type=each) for each in kind])
        alike = self.build.convert(typed, (item,) * len(kind))
        return self.build.apply(place, "as list", [alike], ListType(item, len(kind)))

    def pooled(self, typed: Expr) -> Expr:
        """The value as a pool: a die for each item of a list or a tuple, or else one die."""
        if may_be(typed.type, POOL):
            return typed
        is_many = isinstance(typed.type, ListType) or type(typed.type) is tuple
        items = (
            self.as_list(typed) if is_many else self.list_of(typed.place, [self.build.plain(typed)])
        )
        item = item_of(items) or WHOLE
        if isinstance(item, TableType):
            hint = (
                'take one value of each, as in [m["hp"] for m in t], or pick one: t[d(len(t)) - 1]'
            )
            raise SourceError("a die or a card cannot be a table", typed.place, hint)
        if not isinstance(item, Kind | tuple) or holds_pools(item):
            message = f"a die shows a number, text or a tuple, not {describe(item)}"
            raise SourceError(message, typed.place, "take one value of each: [sum(x) for x in t]")
        if item == TRUTH and isinstance(items, Apply) and items.op == "list":
            items = self.list_of(
                items.place, [self.build.convert(each, WHOLE) for each in items.args]
            )
        return as_pool(
            self.build.convert(items, ListType(WHOLE)) if item_of(items) == TRUTH else items
        )

    def operated(self, place: Place, op: str, left: Expr, right: Expr) -> Expr:
        """`left op right`, for numbers or any other values that take the operator."""
        if is_numeric(left.type) and is_numeric(right.type):
            return self.build.chain(place, (left, right), (op,))
        return self._combined(place, op, left, right)

    def _combined(self, place: Place, op: str, left: Expr, right: Expr) -> Expr:
        """`left op right` for lists, text or tuples, as in `[0] * 5` and `(1, 2) + (3, 4)`."""
        kinds = left.type, right.type
        if op == "*" and is_numeric(left.type) and not (left.rolls and right.rolls):
            left, right = right, left
        match op, left.type, right.type:
            case "+", ListType(), ListType():
                return self.joined(place, [left, right])
            case "+", _, _ if kinds == (TEXT, TEXT):
                return self.build.apply(place, "join", [left, right], TEXT)
            case "*", ListType(item=item, length=length), _ if is_numeric(right.type):
                times = self.build.as_whole(right)
                length = (
                    length * max(0, times.value) if length and isinstance(times, Const) else None
                )
                return self.build.apply(place, "repeat", [left, times], ListType(item, length))
            case "*", _, _ if left.type == TEXT and is_numeric(right.type):
                return self.build.apply(place, "repeat", [left, self.build.as_whole(right)], TEXT)
            case "+" | "-", tuple(ours), tuple(theirs) if len(ours) == len(theirs) and all(
                map(is_numeric, ours + theirs)
            ):
                kind = tuple(map(number_type, zip(ours, theirs, strict=True)))
                return self.build.apply(place, f"{op} items", [left, right], kind)
        hint = (
            'to put a value in text, write "{a}{b}"'
            if any(may_be(each, TEXT) for each in kinds)
            else None
        )
        if any(isinstance(each, ListType) for each in kinds):
            hint = "to add an item to a list, write t + [x]; to add up its items, sum(t)"
        if is_any_entry(left) or is_any_entry(right):
            hint = MIXED_TABLE
        message = f"'{op}' cannot take {describe(kinds[0])} and {describe(kinds[1])}"
        raise SourceError(message, place, hint)

    def indexed(self, place: Place, holder: Expr, key: Expr) -> Expr:
        """`holder[key]`, for a list, a table, a tuple or a tally."""
        kind = self.not_a_pool(holder).type
        if isinstance(kind, TallyType):
            must_compare(key.type, kind.key, key.place)
            return Apply(place, "counter", (holder, key))
        if isinstance(kind, BlockType):
            if (fixed := self.fixed_place(holder, key)) is not None:
                return self.build.item(holder, fixed).but(place=place)
            holder = self.as_lookup(holder, key.place)
        elif isinstance(kind, tuple) and isinstance(key, Const):
            if key.value not in range(-len(kind), len(kind)):
                raise SourceError(f"this tuple's places are 0 to {len(kind) - 1}", key.place)
            return self.build.item(holder, int(key.value) % len(kind))
        at = self.position(holder, key)
        items = holder if isinstance(kind, TableType) else self.as_list(holder)
        is_sure = isinstance(kind, TableType) or (
            isinstance(at, Const) and at.value in range(length_of(items.type) or 0)
        )
        return self.build.apply(place, "item" if is_sure else "at", [items, at], known_item(items))

    def fixed_place(self, holder: Expr, key: Expr) -> int | None:
        """Which of a block's values a constant key stands for; None for any other key or holder."""
        if not (isinstance(block := holder.type, BlockType) and isinstance(key, Const)):
            return None
        must_suit_keys(key, block)
        try:
            return block.keys.position(key.value)
        except RunError as error:
            if (item := join_all(block)) and (item == TEXT or not may_be(item, TEXT)):
                return None  # As in any table of one kind, it is an error only if a run gets here.
            raise SourceError(error.message, key.place, error.hint) from None

    def as_lookup(self, table: Expr, place: Place) -> Expr:
        """A block as a table whose values share one type. Anything else stays as it is."""
        if not isinstance(block := table.type, BlockType):
            return table
        if (item := join_all(block)) is None:
            one, other = next(
                (block[0], each) for at, each in enumerate(block) if not join_all(block[: at + 1])
            )
            hint = MIXED_TABLE
            if isinstance(one, TableType) and isinstance(other, TableType):
                hint = f"the tables in this one must be alike, but {mismatch(other, one)}"
            raise SourceError("the kind of this entry depends on a key that varies", place, hint)
        return self.build.convert(table, LookupType(block.keys, item))

    def position(self, holder: Expr, key: Expr) -> Expr:
        """The index that a key stands for: the key itself in a list, or its position in a table."""
        if not isinstance(holder.type, TableType):
            return self.build.as_whole(self.build.numeric(key))
        must_suit_keys(key, holder.type)
        return self.build.apply(key.place, "position", [Const(key.place, holder.type.keys), key])

    def must_be_changeable(self, place: Place, holder: Expr) -> None:
        kind = self.not_a_pool(holder).type
        if not isinstance(kind, ListType | TableType):
            hint = "make it a list, with square brackets"
            raise SourceError(f"the items of {describe(kind)} cannot be set", place, hint)
        if isinstance(kind, TableType) and any(key.last is not None for key in kind.keys):
            hint = "give each key an entry of its own"
            raise SourceError("a table with a range among its keys cannot be changed", place, hint)

    def with_item(self, place: Place, holder: Expr, at: Expr, item: Expr) -> Expr:
        """The list or the table with one item changed."""
        if isinstance(block := holder.type, BlockType):
            assert isinstance(at, Const)
            parts = [self.build.item(holder.but(), each) for each in range(len(block))]
            parts[at.value] = self.build.unify([parts[at.value], item])[0][1]
            kinds = BlockType.of(block.keys, (each.type for each in parts))
            return self.build.apply(place, "tuple", parts, kinds)
        assert isinstance(holder.type, ListType | LookupType)
        both = self.build.common([Const(place, 0, type=known_item(holder)), item])
        kind = replace(holder.type, item=both)
        return self.build.apply(
            place,
            "with item",
            [self.build.convert(holder, kind), at, self.build.convert(item, both)],
            kind,
        )

    def not_a_pool(self, holder: Expr) -> Expr:
        if may_be(holder.type, POOL) or isinstance(holder.type, Kind):
            message = f"[ ] reads a list, a table or a tally, but this is {describe(holder.type)}"
            hint = "ranked(pool, k) or sorted(pool)[k] picks a die; put a space before a [label]"
            raise SourceError(message, holder.place, hint)
        return holder

    def unpacked(self, value: Expr, count: int) -> Expr:
        """The value as a tuple of `count` items, to be assigned to that many names."""
        if isinstance(value.type, ListType):
            kind = (known_item(value),) * count
            return self.build.apply(value.place, "unpack", [value, const(value.place, count)], kind)
        if type(value.type) is not tuple or len(value.type) != count:
            message = f"{count} names need {count} values, not {describe(value.type)}"
            raise SourceError(message, value.place, "as in a, b = d6, d6")
        return value

    def summed(self, items: Expr, worth: Callable[[Expr], Expr]) -> Expr:
        """The sum of `worth(item)` over a list, without building the list if possible."""
        place = items.place
        match items:
            case Apply(op="list" | "join"):
                terms = [
                    worth(each) if items.op == "list" else self.summed(each, worth)
                    for each in items.args
                ]
                return (
                    self.build.chain(place, tuple(terms), ("+",) * (len(terms) - 1))
                    if terms[1:]
                    else terms[0]
                )
            case nodes.Choice():
                (yes, no), kind = self.build.unify(
                    [self.summed(arm, worth) for arm in (items.yes, items.no)]
                )
                return nodes.Choice(place, items.test, yes, no, type=kind)
            case Const() if len(items.value) <= _LONGEST_LOOKED_THROUGH:
                each = (worth(Const(place, value, type=known_item(items))) for value in items.value)
                terms = [const(place, 0), const(place, 0), *each]
                return self.build.chain(place, tuple(terms), ("+",) * (len(terms) - 1))
            case nodes.Each():
                body = self.summed(items.per_item.body, worth)
                kind, source = number_type([body.type]), items.items
                if (
                    isinstance(source, nodes.Query)
                    and source.op == "highest first"
                    and _is_quick(body)
                ):
                    per_die = items.per_item.but(body=body)
                    return nodes.Query(place, "score", source.pool, items.args, per_die, type=kind)
                per_item = items.per_item.but(body=self.list_of(place, [body]))
                return total(as_pool(items.but(per_item=per_item, type=ListType(kind))))
        pool = self.pooled(items)
        die = var(place, Symbol("die", die_of(pool.type)))
        if (body := worth(die)) is die:
            return total(pool)
        per_die = nodes.PerDie(place, (die.symbol,), body)
        return nodes.Query(place, "score", pool, (), per_die, type=number_type([body.type]))


def item_of(items: Expr) -> Type | None:
    assert isinstance(items.type, ListType | LookupType)
    return items.type.item


def known_item(items: Expr) -> Type:
    """The type of the list's items. For `[]`, a later round of checking may know it."""
    if (item := item_of(items)) is None:
        raise NoTypeYetError("this list is always empty", items.place)
    return item


def _is_quick(body: Expr) -> bool:
    """Whether the expression can be a per-die score, whose cost must depend only on its size."""
    return all(
        len(each.value) <= _LONGEST_LOOKED_THROUGH
        if isinstance(each, Const) and isinstance(each.value, tuple)
        else isinstance(each, nodes.Typed)
        and not isinstance(each.type, ListType | TableType)
        and not (may_be(each.type, POOL) or isinstance(each, nodes.Invoke | nodes.Tally))
        for each in walk(body)
    )
