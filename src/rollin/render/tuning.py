"""What a report says first when something is wanted of a sweep: its best few settings."""

from collections.abc import Sequence

from rollin.render.gauges import setting_text, table_of
from rollin.render.layout import Report
from rollin.render.numbers import plural
from rollin.render.odds import Detail
from rollin.results.gauges import Gauge
from rollin.results.ranking import Standings, nearest, standings
from rollin.results.sweep import Setting, Sweep, Wish

_BEST_FEW, _MOST_NAMED = 5, 4


def tuning_report(sweep: Sweep, detail: Detail) -> Report:
    found = standings(sweep)
    wishes = list(zip(sweep.wishes, found.gauges, strict=True))
    ranges = " and ".join(_wanted(*each) for each in wishes if each[0].is_range)
    aims = ", and then ".join(_wanted(*each) for each in wishes if not each[0].is_range)
    gauges = list({each.name: each for each in found.gauges}.values())
    size, borderline = plural(len(sweep.points), "setting"), _borderline(sweep, found)
    if not found.order:
        known = f"has {ranges}" if ranges else "has a figure that is known"
        near = nearest(sweep, found.gauges)[:_BEST_FEW]
        closest: Report = ["The nearest:", table_of(sweep.names, gauges, near, detail)]
        return [f"None of the {size} {known}.", *closest * bool(near), *borderline]
    kept = f"Of {size}, {len(found.order):,} {'has' if len(found.order) == 1 else 'have'} {ranges}."
    lead = f"The best setting is {setting_text(sweep.names, found.order[0])}: it has {aims}."
    shown = found.order if detail.every_row else found.order[:_BEST_FEW]
    return [
        *[kept] * bool(ranges),
        *[lead] * bool(aims),
        table_of(sweep.names, gauges, shown, detail),
        *_too_close(sweep, found),
        *borderline,
    ]


def _wanted(wish: Wish, gauge: Gauge) -> str:
    if wish.text in ("max", "min"):
        return f"the {'highest' if wish.text == 'max' else 'lowest'} {gauge.name}"
    low, _, high = map(str.strip, wish.text.partition(".."))
    if not wish.is_range:
        return f"the {gauge.name} nearest to {low}"
    ends = (
        f"from {low} to {high}"
        if low and high
        else f"of at least {low}"
        if low
        else f"of at most {high}"
    )
    return f"a {gauge.name} {ends}"


def _too_close(sweep: Sweep, found: Standings) -> Report:
    if not found.too_close:
        return []
    others = _named(sweep, found.too_close)
    gauge = next(g for w, g in zip(sweep.wishes, found.gauges, strict=True) if not w.is_range)
    levels = [gauge.levels[at] for at in (found.order[0], *found.too_close)]
    if levels[0].interval:
        return [f"These trials cannot tell it apart from {others}. Run more trials to be sure."]
    if all(each.bounds and each.bounds.exact is not None for each in levels):
        return [f"It ties with {others}."]
    return [f"The digits that are proven cannot tell it apart from {others}."]


def _borderline(sweep: Sweep, found: Standings) -> Report:
    if not found.borderline:
        return []
    return [f"It is not sure whether these are as wanted: {_named(sweep, found.borderline)}."]


def _named(sweep: Sweep, settings: Sequence[Setting]) -> str:
    names = [setting_text(sweep.names, each) for each in settings[:_MOST_NAMED]]
    more = len(settings) - len(names)
    return "; ".join(names) + f"; and {more:,} more" * bool(more)
