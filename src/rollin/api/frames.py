"""How a result becomes `pandas.DataFrame(result)`, although Rollin never imports pandas."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, make_dataclass
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, TypeAlias, TypeVar, cast

from rollin.results.bounds import as_float

T = TypeVar("T")

Cells: TypeAlias = dict[str, Any]
"""One row of a table, by the names of its columns."""


class Framed:
    """A result whose `rows()` are what `pandas.DataFrame(result)` holds.

    Fractions become floats there, except in a column whose name ends in "fraction". A class may
    iterate in a way of its own, as a mapping does, but pandas would not ask a `Sequence` or a
    `dict` for its rows.
    """

    __slots__ = ()
    __array_ufunc__ = None  # So NumPy leaves `numpy.int64(2) * odds` to the result.

    def rows(self) -> Iterable[Cells]:
        """The result as a table, with a dict for each row."""
        raise NotImplementedError

    def __init_subclass__(cls) -> None:
        """Pandas takes only what iterates, and prefers its `__array__`, which is slower."""
        super().__init_subclass__()
        if getattr(cls, "__iter__", _each_row) is _each_row:
            cls.__iter__ = _each_row  # type: ignore[attr-defined]
        else:
            cls.__array__ = _as_array  # type: ignore[attr-defined]


def with_named(before: Cells, named: Mapping[str, object], after: Cells) -> Cells:
    """A row with the user's names, such as params or variables, between Rollin's own columns.

    Rollin's columns keep their names, so a variable `line` is under "line (2)".
    """
    row = dict(before)
    for name, value in named.items():
        column, times = name, 1
        while column in row or column in after:
            times += 1
            column = f"{name} ({times})"
        row[column] = value
    return row | after


def _each_row(result: Framed) -> Iterator[Cells]:
    for row in result.rows():
        yield {name: _cell(name, value) for name, value in row.items()}


def _cell(column: str, value: object) -> object:
    if type(value) is not Fraction or column.endswith("fraction"):
        return value
    rounded = as_float(value)
    return value if rounded is None else rounded


def _as_array(result: Framed, dtype: object = None, copy: bool | None = None) -> Any:
    """Pandas takes the names of columns from an array only if its items are dataclasses.

    NumPy alone calls this, so it is installed.
    """
    import numpy

    rows = list(_each_row(result))
    blank = dict.fromkeys(name for row in rows for name in row)
    # A column's name need not be one that Python allows, so the fields are renamed once made.
    names = [f"_{at}" for at in range(len(blank))]
    record = make_dataclass(
        "Row", names, bases=(SimpleNamespace,), init=False, repr=False, eq=False
    )
    for field, name in zip(fields(record), blank, strict=True):
        field.name = name
    return numpy.array([record(**blank | row) for row in rows], dtype=object)


class _View(Framed):
    """Acts as the record that it holds, but is no `Sequence`, so that pandas asks for its rows."""

    def __init__(self, record: Any, rows: Callable[[Any], Iterable[Cells]]) -> None:
        self._record, self._rows = record, rows

    def rows(self) -> Iterable[Cells]:
        return self._rows(self._record)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._record, name)

    def __iter__(self) -> Iterator[Any]:
        yield from self._record

    def __len__(self) -> int:
        return len(self._record)

    def __getitem__(self, at: Any) -> Any:
        item = self._record[at]
        is_part = isinstance(at, slice) and type(item) is type(self._record)
        return _View(item, self._rows) if is_part else item

    def __add__(self, other: Any) -> Any:
        return self._record + other

    def __radd__(self, other: Any) -> Any:
        return other + self._record

    def __eq__(self, other: object) -> bool:
        return bool(self._record == other)

    def __hash__(self) -> int:
        return hash(self._record)

    def __repr__(self) -> str:
        return repr(self._record)

    def __reduce__(self) -> tuple[Any, ...]:
        return _View, (self._record, self._rows)


def framed(record: T, rows: Callable[[T], Iterable[Cells]]) -> T:
    """Gives rows to a list or a tuple, which pandas would otherwise read item by item."""
    return record if isinstance(record, Framed) else cast(T, _View(record, rows))


def frame_fields(result: object, **rows: Callable[[Any], Iterable[Cells]]) -> None:
    """Makes these fields of a frozen dataclass `framed`, unless they are empty."""
    for name, each in rows.items():
        if record := getattr(result, name):
            object.__setattr__(result, name, framed(record, each))
