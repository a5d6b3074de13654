"""A chart of real rolls beside what is expected of them."""

from rollin.render.charts.chances import charts_of
from rollin.render.charts.model import INK, Axis, Chart, Mark, Plot, Series
from rollin.render.odds import Detail
from rollin.results.real_rolls import FitResult


def fit_charts(found: FitResult) -> list[Chart]:
    """Bars are the counts. A dot is what is expected, with the range that chance alone covers."""
    charts = charts_of([("", found.seen), ("", found.odds)], Detail())
    if not isinstance(plot := charts[0], Plot) or len(plot.series) != 2:
        return [
            each._replace(note=name)
            for each, name in zip(charts, ("seen", "expected"), strict=True)
        ]
    exact, counted = plot.series
    seen = [
        Mark(m.x, (m.y or 0) * found.rolls, m.label, m.text.partition(";")[0] + ")")
        for m in counted.marks
    ]
    expected = [_expected(mark, found.rolls) for mark in exact.marks]
    series = [
        Series("seen", "bars", seen),
        Series("expected, give or take 2 standard deviations", "dots", expected, INK),
    ]
    return [plot._replace(y=Axis("rolls", "count"), series=series)]


def _expected(mark: Mark, rolls: int) -> Mark:
    count = (mark.y or 0) * rolls
    reach = 2 * (count * (1 - (mark.y or 0))) ** 0.5
    return Mark(mark.x, count, mark.label, mark.text, max(0, count - reach), count + reach)
