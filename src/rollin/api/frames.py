"""How a result becomes `pandas.DataFrame(result)`, although Rollin never imports pandas."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, make_dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from rollin.results.bounds import as_float

Cells: TypeAlias = dict[str, Any]
"""One row of a table, by the names of its columns."""


class Framed:
    """A result whose `rows()` are what `pandas.DataFrame(result)` holds.

    Fractions become floats there, except in a column whose name ends in "fraction". A class may
    iterate in a way of its own, as a mapping does, but pandas would not ask a `Sequence` or a
    `dict` for its rows.
    """

    __slots__ = ()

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
    record = make_dataclass("Row", [f"_{at}" for at in range(len(blank))], init=False)
    for field, name in zip(fields(record), blank, strict=True):
        field.name = name
    records = [record() for _ in rows]
    for each, row in zip(records, rows, strict=True):
        vars(each).update(blank | row)
    return numpy.array(records, dtype=object)
