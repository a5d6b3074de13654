"""A strategy as a grid, like a blackjack card. Any third variable gets a grid for each value."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from rollin.render.layout import Report, Table
from rollin.render.numbers import spoken
from rollin.render.rulebook.cases import ANY, LOST, Cases, span_text
from rollin.results.about import ODDS_OF
from rollin.values import AnyValue, ascending

Line: TypeAlias = list[str | None]
"""A row or column of a grid: a verdict for each cell, or None where no game reaches the cell."""

MOST_GRIDS = 12
_MOST_UNMERGED, _WIDEST, _LONGEST_LABEL = 13, 78, 24


class Grid(NamedTuple):
    when: str
    """The values of the other variables, such as "hand = soft"."""
    down: str
    across: str
    rows: list[AnyValue]
    columns: list[AnyValue]
    cells: list[Line]


def grids_of(cases: Cases, most_rows: int, most_columns: int) -> list[Grid]:
    """Lays a strategy out as grids, or gives an empty list if they would not fit.

    The variable with the most values goes down, and the next across. Each combination of the other
    variables gets a grid of its own.
    """
    names, table = cases.names, cases.verdicts
    values = [set(column) for column in zip(*table, strict=True)]
    if len(names) < 2 or any(name.startswith(ODDS_OF) for name in names):
        return []
    down, across, *others = sorted(range(len(names)), key=lambda at: -len(values[at]))
    if len(values[down]) > most_rows or len(values[across]) > most_columns:
        return []
    sections: dict[tuple[AnyValue, ...], dict[tuple[AnyValue, AnyValue], str]] = {}
    for position, verdict in table.items():
        section = sections.setdefault(tuple(position[at] for at in others), {})
        section[position[down], position[across]] = verdict
    is_long = any(len(spoken(each)) > _LONGEST_LABEL for each in values[across])
    if is_long or len(sections) > MOST_GRIDS:
        return []
    grids = []
    for key in ascending(sections, cases.texts):
        when = ", ".join(
            f"{names[at]} = {spoken(each)}" for at, each in zip(others, key, strict=True)
        )
        axes = zip(*sections[key], strict=True)
        rows, columns = (ascending(set(each), cases.texts) for each in axes)
        cells = [[sections[key].get((row, column)) for column in columns] for row in rows]
        grids.append(Grid(when, names[down], names[across], rows, columns, cells))
    return grids


def grid_report(grids: Sequence[Grid]) -> Report:
    """The grids as tables, with initials and a key if the full words would be too wide."""
    verdicts = {each for grid in grids for line in grid.cells for each in line if each}
    tables = [_table(grid, {each: each for each in verdicts}) for grid in grids]
    key: Report = []
    if max(map(_width, tables)) > _WIDEST:
        marks, legend = initials(verdicts)
        tables, key = [_table(grid, marks) for grid in grids], [f"Key: {legend}."] * bool(legend)
    report = key
    for grid, table in zip(grids, tables, strict=True):
        report += [f"When {grid.when}:", table] if grid.when else [table]
    return report


def initials(verdicts: Iterable[str]) -> tuple[dict[str, str], str]:
    """A short mark for each verdict, such as "H/S" for "hit or stand", and the key to them."""
    verdicts = sorted(verdicts)
    words = sorted({word for each in verdicts for word in each.split(" or ")})
    marks = {word: word for word in words} | {LOST: "-", ANY: "*"}
    spelt = [word for word in words if re.fullmatch(r"[^\W\d].+", word) and word not in (LOST, ANY)]
    for word in spelt:
        others = [each.lower() for each in words if each != word and each not in (LOST, ANY)]
        sizes = (
            n
            for n in range(1, len(word))
            if not any(o.startswith(word[:n].lower()) for o in others)
        )
        marks[word] = word[: next(sizes, len(word))].capitalize()
    legend = ", ".join(f"{marks[word]} = {word}" for word in words if marks[word] != word)
    between = " or " if any("/" in word for word in words) else "/"
    return {
        each: between.join(map(marks.__getitem__, each.split(" or "))) for each in verdicts
    }, legend


def _table(grid: Grid, marks: dict[str, str]) -> Table:
    rows, cells = _merged(grid.rows, grid.cells)
    columns = list(map(spoken, grid.columns))
    if len(columns) > _MOST_UNMERGED:
        columns, turned = _merged(grid.columns, list(map(list, zip(*cells, strict=True))))
        cells = list(map(list, zip(*turned, strict=True)))
    body = [
        [row, *(marks[each] if each else "" for each in line)]
        for row, line in zip(rows, cells, strict=True)
    ]
    return Table([f"{grid.down} \\ {grid.across}", *columns], body)


def _merged(values: Sequence[AnyValue], lines: Sequence[Line]) -> tuple[list[str], list[Line]]:
    """Merges the lines for neighbouring whole numbers, and gives labels such as "4..8" with them.

    Two lines are merged if they agree in every cell where both have a verdict.
    """
    spans: list[tuple[AnyValue, AnyValue, Line]] = []
    for value, line in zip(values, lines, strict=True):
        pairs = list(zip(spans[-1][2], line, strict=True)) if spans and type(value) is int else []
        if pairs and type(spans[-1][0]) is int and all(a == b or not (a and b) for a, b in pairs):
            spans[-1] = spans[-1][0], value, [a or b for a, b in pairs]
        else:
            spans.append((value, value, line))
    return [span_text(low, high) for low, high, _ in spans], [line for *_, line in spans]


def _width(table: Table) -> int:
    return sum(2 + max(map(len, column)) for column in zip(table.header, *table.rows, strict=True))
