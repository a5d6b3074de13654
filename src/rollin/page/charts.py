"""The charts that go with an answer on the page, under each view that they have."""

from collections.abc import Sequence

from rollin.api.plotting import names_of
from rollin.page.protocol import Chart as PageChart
from rollin.page.protocol import Charts
from rollin.render.charts.chances import charts_of
from rollin.render.charts.model import INK, Card, Chart, Panels, Plot, Series
from rollin.render.charts.over_time import charts_over_time
from rollin.render.charts.strategies import strategy_charts
from rollin.render.charts.sweeps import overlaid, sweep_charts
from rollin.render.odds import VIEWS, Detail
from rollin.results.distribution import Distribution
from rollin.results.sample import Sample
from rollin.results.strategy import Strategy
from rollin.results.sweep import Sweep, is_true_or_false

_MOST_OVERLAID, _MOST_WITH_VIEWS = 12, 100


def charts_for(sweep: Sweep, detail: Detail, exact: Sequence[Distribution] = ()) -> Charts:
    """A simulation brings every view along, since its trials could take as long again."""
    results = [*sweep.results, *exact]
    is_overlaid = len(sweep.results) <= _MOST_OVERLAID or not sweep.names
    has_views = (len(sweep.results) <= _MOST_WITH_VIEWS or is_overlaid) and any(
        each.is_numeric and not is_true_or_false(each) for each in results
    )
    views = VIEWS if any(isinstance(each, Sample) for each in results[:1]) else [detail.view]
    charts: Charts = {}
    for view in views if has_views else [None]:
        own = detail._replace(view=view or "exactly")
        if sweep.names:
            is_wanted = view and (is_overlaid or view != "exactly")
            along, each_result = sweep_charts(sweep, own), overlaid(sweep, own) if is_wanted else []
            drawn = along + each_result if view == "exactly" else each_result + along
        else:
            drawn = charts_of(list(zip(names_of(results), results, strict=True)), own)
            drawn = charts_over_time(results) + list(map(_filling_up, drawn))
        charts[view or "any"] = drawable(drawn)
    return charts


def _filling_up(chart: Chart) -> Chart:
    """On the page the counts move, so they are the bars, and the exact odds are dots on them."""
    if isinstance(chart, Panels):
        return chart._replace(plots=list(map(_with_counts_as_bars, chart.plots)))
    return _with_counts_as_bars(chart) if isinstance(chart, Plot) else chart


def _with_counts_as_bars(chart: Plot) -> Plot:
    if [each.style for each in chart.series] != ["bars", "dots"]:
        return chart
    exact, counted = chart.series
    marks = [mark._replace(low=None, high=None) for mark in counted.marks]
    series = [Series("simulated", "bars", marks), Series("exact", "dots", exact.marks, INK)]
    return chart._replace(series=series)


def game_charts(game: Strategy, most_positions: int) -> Charts:
    return {"any": drawable(strategy_charts(game, most_positions))}


def drawable(charts: Sequence[Chart]) -> list[PageChart]:
    """A card of rules would only repeat the report."""
    return [each for each in charts if not isinstance(each, Card)]
