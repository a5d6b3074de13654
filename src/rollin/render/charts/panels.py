"""Results that are spaced differently, each drawn as bars in a panel of its own.

On one pair of axes, the more closely spaced results would lie lower only for being more numerous.
"""

from collections.abc import Mapping
from itertools import pairwise

from rollin.render.charts.model import Panels, Plot

MOST_PANELS = 12


def as_panels(plots: Mapping[str, Plot], shares_heights: bool) -> Panels:
    """They all span the same results, so that their centres and spreads can be compared."""
    ends = [end for each in plots.values() if not each.x.labels for end in _ends(each)]
    marks = [mark for each in plots.values() for series in each.series for mark in series.marks]
    top = max(max(mark.y or 0, mark.high or 0) for mark in marks)
    aligned = [
        each._replace(
            x=each.x._replace(span=None if each.x.labels else (min(ends), max(ends))),
            y=each.y._replace(span=(0, 1.06 * top) if shares_heights and top else None),
            note="",
        )
        for each in plots.values()
    ]
    notes = [each.note for each in plots.values()]
    notes += ["Each panel has its own scale of chance."] * (not shares_heights)
    return Panels(list(plots), aligned, " ".join(dict.fromkeys(filter(None, notes))))


def _ends(plot: Plot) -> tuple[float, float]:
    """Where its outermost bars end, with a little to spare."""
    places = [mark.x for mark in plot.series[0].marks]
    spare = 0.6 * min((b - a for a, b in pairwise(places)), default=1)
    return places[0] - spare, places[-1] + spare
