"""Chooses the report that suits what was run."""

from collections.abc import Sequence
from itertools import zip_longest

from rollin.render.layout import Report, Unbroken
from rollin.render.odds import Detail, comparison_report
from rollin.render.outputs import full_report, outputs_report
from rollin.render.sweep import sweep_report
from rollin.results.about import params_text
from rollin.results.distribution import Distribution
from rollin.results.sweep import Point, Sweep


def report_on(sweep: Sweep, detail: Detail, exact: Sequence[Distribution] = ()) -> Report:
    """`exact` holds the odds to set beside a simulation's counts."""
    results = sweep.points[0].results
    if sweep.names and detail.every_row and results and not sweep.wishes:
        return [block for point in sweep.points for block in _in_full(sweep, point, detail)]
    if sweep.names:
        return sweep_report(sweep, detail) + how_played(sweep)
    if sweep.outputs_of and not exact:
        return outputs_report(sweep.outputs_of, results, detail)
    if exact or len(results) == 1:
        reports = (full_report(each, detail, odds) for each, odds in zip_longest(results, exact))
        blocks = [block for report in reports for block in (*report, Unbroken(""))]
        return blocks + (how_played(sweep) if sweep.outputs_of else [])
    compared = [each for each in results if isinstance(each, Distribution)]
    return comparison_report(compared, detail) + how_played(sweep)


def how_played(sweep: Sweep) -> Report:
    abouts = [sweep.about, *(each.about for each in sweep.results)]
    return list(dict.fromkeys(each.play for each in abouts if each.play))


def _in_full(sweep: Sweep, point: Point, detail: Detail) -> Report:
    heading = params_text(dict(zip(sweep.names, point.settings, strict=True)))
    alone = Sweep((), (point,), sweep.outputs_of)
    return [Unbroken(""), f"With {heading}:", *report_on(alone, detail)]
