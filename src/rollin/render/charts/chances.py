"""Charts of the chance of each result: bars for one roll, lines for several, a grid for pairs."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from statistics import NormalDist

from rollin.errors import InputError
from rollin.render.charts.model import INK, Axis, Cell, Chart, Heat, Mark, Plot, Series, mark_of
from rollin.render.charts.panels import MOST_PANELS, as_panels
from rollin.render.folding import Row, axes_of, bulk, labeller, rows_for, shares_of
from rollin.render.numbers import short
from rollin.render.odds import Detail, View
from rollin.render.outputs import chances_in
from rollin.render.sample import interval_text
from rollin.results.bounds import Bounds, as_float, exactly
from rollin.results.distribution import Distribution
from rollin.results.sample import Sample, interval
from rollin.results.sweep import Counted, are_pairs, is_true_or_false
from rollin.values import AnyValue, Number, simplest

MOST_SERIES = 24
_MOST_MARKS, _MOST_NAMED, _LARGEST_SIDE, _MOST_WITH_INTERVALS = 400, 30, 100, 60
_ALWAYS_WHOLE, _THIN_TAIL = 40, 1e-4

Named = Sequence[tuple[str, Counted]]
"""A simulation and the exact odds that have one name are drawn as a pair."""


def charts_of(named: Named, detail: Detail, normal: bool = False) -> list[Chart]:
    """Numbers, truths and everything else each get a chart of their own."""
    names = list(dict.fromkeys(name for name, _ in named))
    named = [(name, each) for name, each in named if each.values and name in names[:MOST_SERIES]]
    is_grid = all(are_pairs(r) and max(map(len, axes_of(r))) <= _LARGEST_SIDE for _, r in named)
    if len(names) == 1 and is_grid and not normal:
        return [_pairs(each, detail) for _, each in named]
    truths = [each for each in named if is_true_or_false(each[1]) and names[1:]]
    numbers = [each for each in named if each[1].is_numeric and not is_true_or_false(each[1])]
    others = [each for each in named if not any(each is one for one in (*truths, *numbers))]
    if normal and not numbers:
        raise InputError("a normal curve needs results that are numbers")
    charts = [
        *([_together_or_apart(numbers, detail, normal, len(names) > 1)] if numbers else []),
        *([_truths(truths, detail)] if truths else []),
        *([_by_name(others, detail, len(names) > 1)] if others else []),
    ]
    more = f"Only the first {MOST_SERIES} are drawn." * (len(names) > MOST_SERIES)
    return [each._replace(note=f"{each.note} {more}".strip()) for each in charts]


def _styled(
    named: Named, marks: Sequence[Sequence[Mark]], style: str, has_key: bool
) -> list[Series]:
    """Counts that come with their exact odds are dots on them."""
    names, series = list(dict.fromkeys(name for name, _ in named)), []
    has_both = len({isinstance(each, Sample) for _, each in named}) == 2 and len(names) < len(named)
    for (name, result), own in zip(named, marks, strict=True):
        colour = names.index(name)
        if has_both and isinstance(result, Sample):
            words = "simulated" + ", with 95% intervals" * (len(own) <= _MOST_WITH_INTERVALS)
            series.append(Series("" if has_key else words, "dots", own, colour if has_key else 1))
        else:
            shown = name if has_key else "exact" * has_both
            series.append(Series(shown, style, own, colour))  # type: ignore[arg-type]
    return sorted(series, key=lambda each: each.style == "dots")


def _mark(
    result: Counted, x: float, label: str, chance: Bounds, detail: Detail, scale: float = 1
) -> Mark:
    mark = mark_of(x, chance, label, detail.chance(chance), scale)
    if not isinstance(result, Sample):
        return mark._replace(y=mark.low) if mark.y is None else mark
    count = int(chance.low * result.trials)
    low, high = (end * scale for end in interval(count, result.trials))
    text = f"{mark.text} ({count:,}; 95% interval {interval_text(count, result.trials)})"
    return mark._replace(text=text, low=low, high=high)


def _measure(named: Named) -> str:
    return "share of trials" if all(isinstance(each, Sample) for _, each in named) else "chance"


def _subject(named: Named) -> str:
    headings = {each.about.result_heading for _, each in named}
    return headings.pop() if len(headings) == 1 else "result"


def _by_name(named: Named, detail: Detail, has_key: bool, is_ordered: bool = False) -> Plot:
    rows = rows_for([each for _, each in named], most=_MOST_NAMED)
    view = detail.view if is_ordered else "exactly"
    shown = [row for row in rows if not row.is_scattered]
    marks = [
        [
            _mark(each, at, row.label, chance, detail)
            for at, (row, chance) in enumerate(
                zip(shown, chances_in(each, rows, view), strict=False)
            )
        ]
        for _, each in named
    ]
    y = Axis(_measure(named) + f" of {view} this result" * (view != "exactly"), "percent")
    note = "Only the likeliest results are drawn." * (len(shown) < len(rows))
    x = Axis(_subject(named), labels=[row.label for row in shown])
    return Plot(x, y, _styled(named, marks, "bars", has_key), note, is_sideways=not is_ordered)


def _truths(named: Named, detail: Detail) -> Plot:
    names, true = list(dict.fromkeys(name for name, _ in named)), [Row("true", [True])]
    kinds = {isinstance(each, Sample): ("", each) for _, each in named}
    marks = [
        [
            _mark(r, names.index(n), n, chances_in(r, true)[0], detail)
            for n, r in named
            if isinstance(r, Sample) == kind
        ]
        for kind in kinds
    ]
    series = _styled(list(kinds.values()), marks, "bars", has_key=False)
    return Plot(
        Axis("", labels=names),
        Axis(f"{_measure(named)} of true", "percent"),
        series,
        is_sideways=True,
    )


def _pairs(result: Counted, detail: Detail) -> Heat:
    firsts, seconds = axes_of(result)
    rows, columns = ({value: at for at, value in enumerate(each)} for each in (firsts, seconds))
    chances = chances_in(result, [Row("", [pair]) for pair in result.values])
    cells = [
        Cell(rows[a], columns[b], as_float(chance.low), detail.chance(chance))
        for (a, b), chance in zip(result.values, chances, strict=True)
    ]
    names = [name for name in result.marginals if not name.startswith("item ")]
    down, across = (
        Axis(name, labels=list(map(labeller(values), values)))
        for name, values in zip(
            names if names[1:] else ["first value", "second value"], (firsts, seconds), strict=True
        )
    )
    return Heat(down, across, Axis(_measure([("", result)]), "percent"), cells)


def _together_or_apart(named: Named, detail: Detail, normal: bool, has_key: bool) -> Chart:
    """Whole numbers share a scale of chance. Averages do not, since their shapes are the point."""
    last = dict(named)
    spacings = {_step(each.values) for each in last.values()} - {0}
    if detail.view != "exactly" or len(spacings) < 2 or len(last) > MOST_PANELS:
        return _numbers(named, detail, normal, has_key)
    plots = {
        name: _numbers([each for each in named if each[0] == name], detail, normal, has_key=False)
        for name in last
    }
    return as_panels(plots, shares_heights=all(each.denominator == 1 for each in spacings))


def _numbers(named: Named, detail: Detail, normal: bool, has_key: bool) -> Plot:
    results = [each for _, each in named]
    shares = shares_of(results)
    is_endless = any(isinstance(each, Distribution) and each.unlisted for each in results)
    values: list[AnyValue] = list(shares)
    values = (
        values[bulk(shares, _THIN_TAIL)] if is_endless or len(values) > _ALWAYS_WHOLE else values
    )
    if not _fit_an_axis(values):
        return _by_name(named, detail, has_key, is_ordered=True)
    notes = ["Results too rare to see are left off."] * (len(values) < len(shares))
    # A simulation may have missed some results, so it has the grid of its exact odds.
    inside = {
        name: [v for v in each.values if values[0] <= v <= values[-1]] for name, each in named
    }
    steps = {name: _step(each) for name, each in inside.items()}
    finest = min(set(steps.values()) - {0}, default=1)
    marks, curves, measure = [], [], _measure(named)
    for name, result in named:
        step = steps[name] or finest
        if detail.view != "exactly":
            marks.append(_cumulative(result, values, detail))
        else:
            bins = _bins(inside[name] or values[:1], step)
            marks.append(_in_bins(result, bins, step, detail))
            notes += ["Each mark is the average of a group of results."] * any(
                a < b for a, b in bins
            )
        if (
            normal
            and result is dict(named)[name]
            and (curve := _normal(result, values, step, detail.view))
        ):
            colour = list(dict(named)).index(name) if has_key else INK
            curves.append(Series("" if has_key else "normal curve", "dashes", curve, colour))
    notes += ["Dashes are normal curves with the same mean and deviation."] * bool(
        curves and has_key
    )
    notes += ["There is no normal curve where the deviation is 0 or unknown."] * (
        normal and len(curves) < len(dict(named))
    )
    y = Axis(measure + f" of {detail.view} this result" * (detail.view != "exactly"), "percent")
    style = "steps" if detail.view != "exactly" else "line" if has_key else "bars"
    series = _styled(named, marks, style, has_key) + curves
    return Plot(Axis(_subject(named)), y, series, " ".join(dict.fromkeys(notes)))


def _fit_an_axis(values: Sequence[Number]) -> bool:
    """Whether floats can hold these numbers, and tell them apart."""
    low, high = as_float(values[0]), as_float(values[-1])
    if low is None or high is None or (size := max(abs(low), abs(high))) > 1e300:
        return False
    return high - low > max(1e-11 * size, 1e-200) or (len(values) == 1 and size < 1e11)


def _step(values: Sequence[Number]) -> Number:
    """The spacing of the coarsest even grid that has all these values. For one value it is 0."""
    gaps = [value - values[0] for value in values[1:]]
    unit = math.lcm(*(gap.denominator for gap in gaps[:2_000]))
    return simplest(Fraction(math.gcd(*(int(gap * unit) for gap in gaps[:2_000])), unit))


def _bins(values: Sequence[Number], step: Number) -> list[tuple[Number, Number]]:
    """The first and last place on the grid of each mark. What cannot happen has a mark too."""
    first, places = values[0], int((values[-1] - values[0]) / step) + 1
    is_scattered = places > 2 * len(values)
    if is_scattered and len(values) <= _MOST_MARKS and places > _MOST_MARKS:
        return [(value, value) for value in values]
    size = -(-places // _MOST_MARKS)
    return [
        (first + at * step, first + (min(at + size, places) - 1) * step)
        for at in range(0, places, size)
    ]


def _in_bins(
    result: Counted, bins: Sequence[tuple[Number, Number]], step: Number, detail: Detail
) -> list[Mark]:
    rows = []
    for low, high in bins:
        start, stop = (bisect_left(result.values, end) for end in (low, high + step))
        label = short(simplest(low)) + f"..{short(simplest(high))}" * (low < high)
        rows.append(Row(label, result.values[start:stop] or [low]))
    marks = []
    for (low, high), row, chance in zip(bins, rows, chances_in(result, rows), strict=True):
        width = high - low + step
        scale = float(step / width)
        marks.append(_mark(result, float((low + high) / 2), row.label, chance, detail, scale))
    return marks


def _cumulative(result: Counted, values: Sequence[Number], detail: Detail) -> list[Mark]:
    values = [*values[: -1 : len(values) // _MOST_MARKS + 1], values[-1]]
    is_upper = detail.view == "at least"
    if isinstance(result, Distribution):
        ends = ((value, math.inf) if is_upper else (-math.inf, value) for value in values)
        chances = [result.range_bounds(*each) for each in ends]
    else:
        below = [0, *accumulate(result.weights)]
        places = ((bisect_left if is_upper else bisect_right)(result.values, v) for v in values)
        counts = (result.trials - below[at] if is_upper else below[at] for at in places)
        chances = [exactly(Fraction(count, result.trials)) for count in counts]
    return [
        _mark(result, float(v), short(v), chance, detail)
        for v, chance in zip(values, chances, strict=True)
    ]


def _normal(result: Counted, values: Sequence[Number], step: Number, view: View) -> list[Mark]:
    """A result stands for half a step on each side of it, which is the continuity correction."""
    mean, deviation = (
        as_float(each.digits(8, 3)) for each in (result.mean_bounds, result.stdev_bounds)
    )
    mean = as_float(result.mean_bounds.places(8, 3)) if mean is None else mean
    if mean is None or not deviation:
        return []
    curve, half = NormalDist(mean, deviation), float(step) / 2
    low, high = (
        max(float(values[0]) - half, mean - 5 * deviation),
        min(float(values[-1]) + half, mean + 5 * deviation),
    )
    heights = {
        "exactly": lambda x: curve.pdf(x) * 2 * half,
        "at least": lambda x: 1 - curve.cdf(x - half),
        "at most": lambda x: curve.cdf(x + half),
    }
    return [Mark(x, heights[view](x)) for x in (low + (high - low) * at / 120 for at in range(121))]
