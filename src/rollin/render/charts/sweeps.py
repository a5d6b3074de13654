"""Charts of a sweep: lines along one setting, or a shaded grid for two."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from rollin.render.charts.chances import MOST_SERIES, charts_of
from rollin.render.charts.model import Axis, Cell, Chart, Heat, Mark, Plot, Series, mark_of
from rollin.render.gauges import level_text, setting_text, value_text
from rollin.render.odds import Detail
from rollin.results.bounds import Bounds, as_float
from rollin.results.gauges import BEST_PLAY, Gauge, gauges_of
from rollin.results.ranking import standings
from rollin.results.sweep import Setting, Sweep, is_true_or_false
from rollin.values import Value, is_number

Line: TypeAlias = Mapping[tuple[Value, ...], Mark]
"""A figure at each setting. Its `x` and its label are not filled in yet."""

_MOST_GRIDS = 6


def sweep_charts(sweep: Sweep, detail: Detail) -> list[Chart]:
    """Like figures share a chart. Past two params, the others stay as in the best setting."""
    ranked = standings(sweep).order if sweep.wishes else []
    held = next(iter(ranked), sweep.points[0].settings)[2:]
    alike: dict[Axis, dict[str, Line]] = {}
    for gauge in gauges_of(sweep):
        line = {at[:2]: _mark(gauge, at, detail) for at in gauge.levels if at[2:] == held}
        title = gauge.words if gauge.play else "chance" if gauge.is_chance else "mean"
        title += ", with 95% intervals" * any(each.interval for each in gauge.levels.values())
        outcome = gauge.measure * gauge.measure.startswith("chance of")
        name = "best play" if gauge.play == BEST_PLAY else gauge.play
        name = name or ", ".join(filter(None, [gauge.title, outcome]))
        name = ", ".join(filter(None, [name, setting_text(sweep.names[2:], held)]))
        if line:
            alike.setdefault(Axis(title, "percent" if gauge.is_chance else "linear"), {})[name] = (
                line
            )
    return [
        chart for axis, lines in alike.items() for chart in _drawn(sweep.names[:2], lines, axis)
    ]


def overlaid(sweep: Sweep, detail: Detail, normal: bool = False) -> list[Chart]:
    """The chance of each result, with a line for each setting."""
    named = [
        (
            ", ".join([*settings, *[result.about.title] * bool(results[1:] or sweep.outputs_of)]),
            result,
        )
        for at, results, _ in sweep.points
        for settings in [[f"{n}={value_text(e)}" for n, e in zip(sweep.names, at, strict=True)]]
        for result in results
        if result.is_numeric and not is_true_or_false(result)
    ]
    return charts_of(named, detail, normal) if named else []


def _mark(gauge: Gauge, at: Setting, detail: Detail) -> Mark:
    bounds, interval = gauge.levels[at]
    mark = mark_of(0, bounds or Bounds(), "", level_text(gauge, at, detail))
    return mark._replace(low=interval[0], high=interval[1]) if interval else mark


def _drawn(names: Sequence[str], lines: Mapping[str, Line], y: Axis) -> list[Chart]:
    if names[1:]:
        return [_grid(names, line, y, name) for name, line in list(lines.items())[:_MOST_GRIDS]]
    settings = list(dict.fromkeys(setting for line in lines.values() for (setting,) in line))
    places = [
        as_float(each) if is_number(each) and type(each) is not bool else None for each in settings
    ]
    is_scale = None not in places and len(set(places)) == len(places)
    xs = {
        each: place if is_scale and place is not None else at
        for at, (each, place) in enumerate(zip(settings, places, strict=True))
    }
    drawn = [
        Series(
            name,
            "line" if is_scale else "dots",
            [m._replace(x=xs[at], label=value_text(at)) for (at,), m in line.items()],
            colour,
        )
        for colour, (name, line) in enumerate(list(lines.items())[:MOST_SERIES])
    ]
    marks = [mark for each in drawn for mark in each.marks]
    notes = {
        f"Only the first {MOST_SERIES} lines are drawn.": len(lines) > MOST_SERIES,
        "A bar is a proven range, and a triangle is 'at least'.": any(m.y is None for m in marks),
    }
    x = Axis(names[0], labels=[] if is_scale else list(map(value_text, settings)))
    return [Plot(x, y, drawn, " ".join(note for note, holds in notes.items() if holds))]


def _grid(names: Sequence[str], line: Line, measure: Axis, note: str) -> Heat:
    firsts, seconds = (
        {value: at for at, value in enumerate(dict.fromkeys(each))}
        for each in zip(*line, strict=True)
    )
    cells = [Cell(firsts[a], seconds[b], mark.y, mark.text) for (a, b), mark in line.items()]
    down, across = (
        Axis(name, labels=list(map(value_text, each)))
        for name, each in zip(names, (firsts, seconds), strict=True)
    )
    return Heat(down, across, measure, cells, note)
