"""A sweep as data: JSON, and a table with a row for each setting."""

from collections.abc import Iterator
from typing import Any

from rollin.render.data import as_csv, comparison_data, csv_text, outputs_data
from rollin.render.numbers import JSON_FORMAT, json_value
from rollin.render.strategy import as_value, summary_data
from rollin.results.bounds import as_float
from rollin.results.gauges import gauges_of
from rollin.results.ranking import standings
from rollin.results.sweep import Point, Setting, Sweep
from rollin.values import Value


def sweep_data(sweep: Sweep) -> dict[str, Any]:
    def params(setting: Setting) -> dict[str, Any]:
        return dict(zip(sweep.names, map(json_value, setting), strict=True))

    points = [{"params": params(each.settings)} | _point_data(sweep, each) for each in sweep.points]
    data = {"format": JSON_FORMAT, "sweep": points}
    if not sweep.wishes:
        return data
    found = standings(sweep)
    return data | {
        "best_setting": next(map(params, found.order), None),
        "ranking": list(map(params, found.order)),
        "too_close": list(map(params, found.too_close)),
        "borderline": list(map(params, found.borderline)),
    }


def _point_data(sweep: Sweep, point: Point) -> dict[str, Any]:
    if point.game:
        return summary_data(point.game)
    if sweep.outputs_of:
        return outputs_data(sweep.outputs_of, point.results)
    return comparison_data(point.results)


def figure_rows(sweep: Sweep) -> Iterator[tuple[dict[str, Value], dict[str, float | None]]]:
    """Each setting's params and its figures. A figure has only the digits that are proven."""
    gauges = gauges_of(sweep)
    ranks = {at: n for n, at in enumerate(standings(sweep).order, 1)} if sweep.wishes else None
    for at in (point.settings for point in sweep.points):
        figures: dict[str, float | None] = {}
        for gauge in gauges:
            bounds, interval = gauge.levels.get(at) or (None, None)
            figures[gauge.name] = (
                as_float(as_value(bounds)) if bounds and bounds.is_finite else None
            )
            if interval:
                figures[f"{gauge.name}, low"], figures[f"{gauge.name}, high"] = interval
        ranked = {} if ranks is None else {"rank": ranks.get(at)}
        yield dict(zip(sweep.names, at, strict=True)), figures | ranked


def sweep_csv(sweep: Sweep) -> str:
    """A game or a ranking has a row for each setting. Any other has a row for each outcome."""
    if sweep.results and not sweep.wishes:
        return as_csv(sweep)
    rows = list(figure_rows(sweep))
    names = list(dict.fromkeys(name for _, figures in rows for name in figures))
    body = ([*params.values(), *map(figures.get, names)] for params, figures in rows)
    return csv_text([[*sweep.names, *names], *body])
