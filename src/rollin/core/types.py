"""The static types of values, and `join`, which gives the least type that holds two others.

The join of a whole number and a fraction is a fraction. A list and a number have no join.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from fractions import Fraction
from typing import TypeAlias

from rollin.core.tables import Key, Keys
from rollin.errors import InputError
from rollin.values import AnyValue, Keyed, List, Value


class Kind(Flag):
    """What a single value may be. POOL goes with the kind of its dice."""

    TRUTH = auto()
    WHOLE = auto()
    FRACTION = auto()
    TEXT = auto()
    POOL = auto()


@dataclass(frozen=True)
class TallyType:
    """The counters that `tally` gives."""

    key: "Type"


@dataclass(frozen=True)
class ListType:
    """`item` is None for `[]`. `length` is None unless it is the same in every run."""

    item: "Type | None"
    length: int | None = None


@dataclass(frozen=True)
class LookupType:
    """A table whose values share one type. It is held as a list, so any key can be looked up."""

    keys: Keys
    item: "Type"


class BlockType(tuple["Type", ...]):
    """A table in which each key keeps its own type. It is held as a tuple, as the engines see it.

    Its join with a `LookupType` is one too, so it becomes that where a key is not fixed.
    """

    keys: Keys

    @classmethod
    def of(cls, keys: Keys, kinds: Iterable["Type"]) -> "BlockType":
        block = cls(kinds)
        block.keys = keys
        return block

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BlockType) and self.keys == other.keys and super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()


TableType: TypeAlias = LookupType | BlockType


@dataclass(frozen=True)
class TuplePool:
    """A pool whose dice show tuples."""

    item: tuple["Type", ...]


Type: TypeAlias = Kind | TallyType | ListType | LookupType | TuplePool | tuple["Type", ...]

TRUTH, WHOLE, FRACTION, TEXT, POOL = Kind


def may_be(given: Type, kind: Kind) -> bool:
    if isinstance(given, Kind):
        return given._value_ & kind._value_ == kind._value_  # `in` is slow.
    return kind is POOL and type(given) is TuplePool


def is_numeric(given: Type | None) -> bool:
    """Whether it is a number, a truth, or a pool of numbers."""
    return isinstance(given, Kind) and not may_be(given, TEXT)


def pool_of(die: Type) -> Type:
    if isinstance(die, tuple):
        return TuplePool(die)
    assert isinstance(die, Kind)
    return POOL | (number_type([die]) if is_numeric(die) else die)


def die_of(pool: Type) -> Type:
    """The type of a pool's dice, and so of its total. Any other type is returned as it is."""
    if isinstance(pool, TuplePool):
        return pool.item
    return pool & ~POOL if isinstance(pool, Kind) and may_be(pool, POOL) else pool


def holds_pools(given: Type | None) -> bool:
    if isinstance(given, ListType | LookupType):
        return holds_pools(given.item)
    if isinstance(given, tuple):
        return any(map(holds_pools, given))
    return given is not None and may_be(given, POOL)


def block_in(given: Type | None) -> BlockType | None:
    """The type itself if it is a block's, or that of the blocks in a list, at any depth."""
    if isinstance(given, ListType | LookupType):
        return block_in(given.item)
    return given if isinstance(given, BlockType) else None


def kinds_by_key(table: TableType) -> dict[Key, Type]:
    if isinstance(table, LookupType):
        return dict.fromkeys(table.keys, table.item)
    return dict(zip(table.keys, table, strict=True))


def table_type(keys: Keys, kinds: Sequence[Type]) -> TableType | None:
    """A block if its keys are words or its values differ in kind, unless a key is a range."""
    are_words = all(isinstance(key.first, str) for key in keys)
    if are_words or (len(set(kinds)) > 1 and all(key.last is None for key in keys)):
        return BlockType.of(keys, kinds)
    item = join_all(kinds)
    return None if item is None else LookupType(keys, item)


def outline_of(given: Type | None) -> AnyValue:
    """The keys of the tables in a type, in the shape of its values; False if it has no tables."""
    if isinstance(given, TableType):
        names = (key.first if key.last is None else str(key) for key in given.keys)
        return Keyed.of(names, map(outline_of, kinds_by_key(given).values()))
    if isinstance(given, ListType):
        return (item := outline_of(given.item)) and List([item])
    items = tuple(map(outline_of, given)) if isinstance(given, tuple) else ()
    return any(items) and items


def length_of(given: Type) -> int | None:
    """How many items a list or a table has, if that is the same in every run."""
    if isinstance(given, LookupType):
        return len(given.keys)
    return given.length if isinstance(given, ListType) else None


def any_length(given: Type) -> Type:
    """The type with the lengths of its lists forgotten."""
    if isinstance(given, ListType):
        return ListType(given.item and any_length(given.item))
    if isinstance(given, BlockType):
        return BlockType.of(given.keys, map(any_length, given))
    return given


def type_of(value: Value) -> Type:
    if type(value) is List:
        item = join_all(map(type_of, value))
        if value and item is None:
            raise InputError("the items of a list must be of one kind")
        return ListType(item, len(value))
    if isinstance(value, Keyed):
        table = table_type(Keys(map(Key, value.names)), list(map(type_of, value)))
        assert table
        return table
    if isinstance(value, tuple):
        return tuple(map(type_of, value))
    return {bool: TRUTH, int: WHOLE, Fraction: FRACTION, str: TEXT}[type(value)]


def join(first: Type, second: Type) -> Type | None:
    """The least type that holds both, or None. With a number, a pool or a truth is a number."""
    if first == second:
        return first
    if isinstance(first, Kind) and isinstance(second, Kind):
        both = first | second
        if POOL not in first & second:
            both &= ~POOL
        if both & (WHOLE | FRACTION):
            both &= ~TRUTH
        return both & ~WHOLE if FRACTION in both else both
    if isinstance(first, TableType) or isinstance(second, TableType):
        return _join_tables(first, second)
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        parts = tuple(part for pair in zip(first, second, strict=True) if (part := join(*pair)))
        return parts if len(parts) == len(first) else None
    if isinstance(first, ListType) and isinstance(second, ListType):
        length = first.length if first.length == second.length else None
        if first.item is None or second.item is None:
            return ListType(first.item or second.item, length)
        return (item := join(first.item, second.item)) and ListType(item, length)
    if isinstance(first, TuplePool) or isinstance(second, TuplePool):
        item = join(die_of(first), die_of(second))
        return item and (pool_of(item) if type(first) is type(second) else item)
    return None


def _join_tables(first: Type, second: Type) -> Type | None:
    """Tables with the same keys have a join, whose keys are in the order of the first's."""
    if not (isinstance(first, TableType) and isinstance(second, TableType)):
        return None
    ours, theirs = kinds_by_key(first), kinds_by_key(second)
    if ours.keys() != theirs.keys():
        return None
    if isinstance(first, LookupType) or isinstance(second, LookupType):
        item = join_all([*ours.values(), *theirs.values()])
        return item and LookupType(first.keys, item)
    parts = [part for key in ours if (part := join(ours[key], theirs[key]))]
    return BlockType.of(first.keys, parts) if len(parts) == len(ours) else None


def mismatch(this: Type, other: Type) -> str:
    """Why two types have no join, in words."""
    while isinstance(this, ListType) and isinstance(other, ListType) and outline_of(this):
        this, other = this.item or WHOLE, other.item or WHOLE
    if isinstance(this, TableType) and isinstance(other, TableType):
        ours, theirs = kinds_by_key(this), kinds_by_key(other)
        for key in theirs | ours:
            if key not in ours or key not in theirs:
                return f"only one of the two tables has the key {key}"
            if not join(ours[key], theirs[key]):
                return f"under the key {key}, {mismatch(ours[key], theirs[key])}"
    return f"this is {describe(this)}, but the other is {describe(other)}"


def join_all(kinds: Iterable[Type]) -> Type | None:
    """The join of all the types; None if there are none, or if no type holds them all."""
    both: Type | None = None
    for kind in dict.fromkeys(kinds):
        if (both := join(both or kind, kind)) is None:
            break
    return both


def comparable(first: Type, second: Type) -> bool:
    """Whether values of these types could ever be equal."""
    if isinstance(first, Kind) and isinstance(second, Kind):
        return TEXT in first & second or TEXT not in (first, second)
    if type(first) is tuple and type(second) is tuple:
        return len(first) == len(second) and all(map(comparable, first, second))
    if isinstance(first, ListType) and isinstance(second, ListType):
        if holds_pools(first) or holds_pools(second):
            return False
        return not (first.item and second.item) or comparable(first.item, second.item)
    return False


def shape(given: Type) -> str:
    """The brackets and commas of a type; types of one shape always have a join."""
    if isinstance(given, ListType):
        return f"[{shape(given.item or WHOLE)}]"
    if isinstance(given, TableType):
        return "{" + ",".join(sorted(map(str, given.keys))) + "}"
    return "(" + ",".join(map(shape, given)) + ")" if isinstance(given, tuple) else "_"


def size_of(given: Type) -> int:
    """How many single values a tuple of this type holds, at any depth; 1 for any other type."""
    return sum(map(size_of, given)) if isinstance(given, tuple) else 1


def number_type(kinds: Iterable[Type]) -> Kind:
    """The kind of a number that is made from these by adding or choosing."""
    return FRACTION if any(may_be(kind, FRACTION) for kind in kinds) else WHOLE


def describe(given: Type) -> str:
    if isinstance(given, TableType):
        return "a table"
    if isinstance(given, tuple):
        return f"a tuple of {len(given)}"
    if isinstance(given, ListType):
        return f"a list (each item is {describe(given.item)})" if given.item else "an empty list"
    if not isinstance(given, Kind):
        return "a tally" if isinstance(given, TallyType) else "a pool of tuples"
    if TEXT in given and POOL not in given:
        return "text" if given == TEXT else "sometimes text"
    return "a pool of dice" if POOL in given else "true or false" if given == TRUTH else "a number"
