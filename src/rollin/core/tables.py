"""The keys of a table. They are fixed, so at run time a table is just its values."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rollin.errors import RunError
from rollin.values import AnyValue, Keyed, List, Value, show


class Key(NamedTuple):
    """One value; or with `last`, the whole numbers from `first` to it."""

    first: AnyValue
    last: int | None = None

    @property
    def values(self) -> Iterable[Value]:
        return [self.first] if self.last is None else range(self.first, self.last + 1)

    def __str__(self) -> str:
        return show(self.first) + ("" if self.last is None else f"..{show(self.last)}")


def with_keys(value: AnyValue, outline: AnyValue) -> AnyValue:
    """The value with each table in it as a `Keyed`, to be shown. See `types.outline_of`."""
    if not outline or value is None:
        return value
    if type(outline) is List:
        return List([with_keys(each, outline[0]) for each in value])
    items = map(with_keys, value, outline)
    return Keyed.of(outline.names, items) if isinstance(outline, Keyed) else tuple(items)


class Keys(tuple[Key, ...]):
    """A table's keys, in the order of its values. No value belongs to two keys."""

    @cached_property
    def _singles(self) -> dict[Value, int]:
        return {key.first: at for at, key in enumerate(self) if key.last is None}

    @cached_property
    def _ranges(self) -> list[tuple[int, int, int]]:
        ranges = ((key.first, key.last, at) for at, key in enumerate(self) if key.last is not None)
        return sorted(ranges)

    def find(self, value: Value) -> int | None:
        """The position of the key that holds the value, or None if no key does."""
        if value in self._singles or not isinstance(value, int):
            return self._singles.get(value)
        below = bisect_right(self._ranges, value, key=lambda each: each[0])
        return self._ranges[below - 1][2] if below and value <= self._ranges[below - 1][1] else None

    def position(self, value: Value) -> int:
        if (at := self.find(value)) is None:
            hint = "its keys are " + ", ".join(map(str, self[:12])) + ", ..." * (len(self) > 12)
            raise RunError(f"this table has no key {show(value)}", hint=hint)
        return at

    def repeated(self) -> int | None:
        """The position of a key that shares a value with another."""
        whole = sorted(
            (key.first, key.first if key.last is None else key.last, at)
            for at, key in enumerate(self)
            if isinstance(key.first, int)
        )
        overlaps = (max(a[2], b[2]) for a, b in pairwise(whole) if b[0] <= a[1])
        twins = (
            self._singles[k.first]
            for at, k in enumerate(self)
            if k.last is None and self._singles[k.first] != at
        )
        return next(overlaps, next(twins, None))
