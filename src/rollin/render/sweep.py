"""The report on a sweep: a row for each setting, or a grid."""

from fractions import Fraction

from rollin.render.gauges import grids_of, range_text, table_of
from rollin.render.layout import Aside, Report, Table
from rollin.render.numbers import decimal, percent
from rollin.render.odds import UNSEEN, Detail, quantile_text
from rollin.render.sample import provenance
from rollin.render.tuning import tuning_report
from rollin.results.bounds import Bounds
from rollin.results.distribution import Distribution
from rollin.results.gauges import Gauge, gauges_of
from rollin.results.sample import Sample
from rollin.results.sweep import Sweep

_MOST_AFTER_A_RANKING = 100


def sweep_report(sweep: Sweep, detail: Detail) -> Report:
    about, (_, first, game) = sweep.about, sweep.points[0]
    is_one = len(first) == 1 and not sweep.outputs_of
    has_heading = is_one or (game and about.is_question) or (sweep.outputs_of and about.comment)
    report: Report = [about.heading] if has_heading else []
    report += [f"The rule is {game.rules}."] if game and game.rules else []
    report += [f"each: {provenance(each)}" for each in first[:1] if isinstance(each, Sample)]
    if not sweep.wishes:
        report += _figures(sweep, detail)
    elif (
        len(sweep.points) <= _MOST_AFTER_A_RANKING and not sweep.names[2:] and not detail.every_row
    ):
        report += [*tuning_report(sweep, detail), "Every setting:", *_figures(sweep, detail)]
    else:
        report += tuning_report(sweep, detail)
    exact = [result for result in sweep.results if isinstance(result, Distribution)]
    if unlisted := max((result.unlisted for result in exact), default=0):
        note = f"unlisted: a chance of up to {decimal(unlisted, 2)} in each"
        report.append(Aside(note) if unlisted < UNSEEN else note)
    if any(result.passing for result in exact):
        report.append("only runs that pass 'given' count")
    if any(result.never_ends for result in exact):
        never = Bounds(*map(max, zip(*(result.never_ends_bounds for result in exact), strict=True)))
        report.append(f"never ends: up to {percent(never)} of the time")
    return report


def _figures(sweep: Sweep, detail: Detail) -> Report:
    names, gauges, settings = sweep.names, gauges_of(sweep), [e.settings for e in sweep.points]
    is_a_game, is_one = bool(sweep.points[0].game), not gauges[0].title
    if len(names) == 2 or (len(names) == 1 and not is_one and not is_a_game):
        return list(grids_of(names, gauges, settings, detail))
    table = table_of(names, gauges, settings, detail)
    if is_one and len(gauges) == 1:
        return [_with_spread(table, sweep, gauges[0])]
    return [*["With best play:"] * is_a_game, table]


def _with_spread(table: Table, sweep: Sweep, gauge: Gauge) -> Table:
    """A lone figure has room for a bar, and a mean for the spread about it."""
    lows = (each.bounds.low if each.bounds else 0 for each in gauge.levels.values())
    sizes = [0 if isinstance(each, float) else each for each in lows]
    tallest = max(sizes) if min(sizes) >= 0 else 0
    table = table._replace(bars=[float(size / tallest) for size in sizes] if tallest else [])
    if gauge.is_chance:
        return table
    rows = [
        [
            *row,
            range_text(result.stdev_bounds, 4) if result.stdev_bounds.is_finite else "unknown",
            quantile_text(result, Fraction(1, 2)),
        ]
        for row, result in zip(table.rows, sweep.results, strict=True)
    ]
    return table._replace(header=[*table.header, "st. dev.", "median"], rows=rows)
