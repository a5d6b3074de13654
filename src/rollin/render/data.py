"""Odds, simulations and sweeps as JSON and as CSV."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, combinations, zip_longest
from typing import Any

from rollin.errors import printable
from rollin.render.fit_figures import figures_data
from rollin.render.numbers import JSON_FORMAT, json_value
from rollin.render.odds import contest
from rollin.render.over_time import running_data, track_data
from rollin.results.about import About
from rollin.results.bounds import Bounds, as_float, outer_floats
from rollin.results.distribution import QUANTILES, Distribution, as_chance, as_figure
from rollin.results.fit import goodness_of_fit
from rollin.results.sample import Sample
from rollin.results.sweep import Counted, Sweep
from rollin.values import AnyValue, show

_FORMULA_STARTS = ("=", "+", "-", "@", "\N{FULLWIDTH EQUALS SIGN}")
_SUMMARIES = ("at_least", "mean", "at_least_low", "at_least_high", "mean_low", "mean_high")


def _fraction(figure: object) -> str | None:
    return show(figure) if isinstance(figure, Fraction) else None


def _ends(name: str, bounds: Bounds) -> dict[str, float | None]:
    """The proven range of a figure that is not exact."""
    if bounds.exact is not None:
        return {}
    return dict(zip((f"{name}low", f"{name}high"), outer_floats(bounds), strict=True))


def _chance(bounds: Bounds) -> float | None:
    chance = as_chance(bounds)
    return None if isinstance(chance, Bounds) else as_float(chance)


def _outcomes(result: Counted) -> list[dict[str, AnyValue]]:
    if isinstance(result, Sample):
        return [each._asdict() for each in result]
    chances = ((value, result.chance_bounds([value])) for value in result.values)
    return [
        {"value": value, "probability": _chance(chance), "fraction": _fraction(chance.exact)}
        | _ends("", chance)
        for value, chance in chances
    ]


def heading_data(about: About) -> dict[str, Any]:
    more = {"play": about.play, "notices": list(about.notices)}
    return {"format": JSON_FORMAT, "experiment": about.title} | {k: v for k, v in more.items() if v}


def as_data(result: Counted) -> dict[str, Any]:
    data: dict[str, Any] = heading_data(result.about)
    if isinstance(result, Sample):
        data |= {"trials": result.trials + (result.rejected or 0), "partial": result.partial}
        data |= {} if result.rejected is None else {"passed": result.trials}
        data |= {"rng": result.rng, "seed": result.seed}
        data |= {"mean": result.mean, "standard_error": result.standard_error}
        data |= track_data(result.track) if result.track else {}
        data |= running_data(result.running) if result.running else {}
    else:
        data |= {"unlisted": as_float(result.unlisted), "never_ends": as_float(result.never_ends)}
        data |= {"method": result.method} if result.method else {}
        if passing := result.passing:
            data |= {"passing": _chance(passing), "passing_fraction": _fraction(passing.exact)}
            data |= _ends("passing_", passing)
        mean = as_figure(result.mean_bounds)
        data |= {"mean": as_float(mean), "mean_fraction": _fraction(mean)}
        if result.is_numeric and result.variance_bounds.exact is None:
            data |= _ends("mean_", result.mean_bounds) | _ends("stdev_", result.stdev_bounds)
    shares = [Fraction(share, 100) for share in QUANTILES if result.is_numeric]
    return (
        data
        | {
            "stdev": result.stdev,
            "quantiles": {
                str(float(share)): json_value(result.quantile(share)) for share in shares
            },
            "outcomes": [each | {"value": json_value(each["value"])} for each in _outcomes(result)],
        }
        | ({"items": _named(list(result.marginals.values()))} if result.marginals else {})
    )


def _named(results: Sequence[Counted], exact: Sequence[Distribution] = ()) -> list[dict[str, Any]]:
    return [
        {"name": result.about.title}
        | (
            fit_data(result, odds)
            if odds is not None and isinstance(result, Sample)
            else as_data(result)
        )
        for result, odds in zip_longest(results, exact)
    ]


def outputs_data(
    about: About, outputs: Sequence[Counted], exact: Sequence[Distribution] = ()
) -> dict[str, Any]:
    named = _named(outputs, exact)
    track = {key: named[0].pop(key) for key in list(named[0]) if key.startswith("track")}
    methods = {each.get("method") for each in named}
    shared = {"method": methods.pop()} if len(methods) == 1 and None not in methods else {}
    return heading_data(about) | shared | {"outputs": named} | track


def fit_data(sample: Sample, exact: Distribution) -> dict[str, Any]:
    return as_data(sample) | {
        "exact": as_data(exact),
        "fit": figures_data(goodness_of_fit(sample, exact)),
    }


def comparison_data(results: Sequence[Counted]) -> dict[str, Any]:
    """The first result, with the others under "vs"; contests count the first as number 0."""
    if len(results) == 1:
        return as_data(results[0])
    numeric = [
        (at, r) for at, r in enumerate(results) if isinstance(r, Distribution) and r.is_numeric
    ]
    contests = []
    for (a, first), (b, second) in combinations(numeric, 2):
        entry: dict[str, Any] = {"first": a, "second": b}
        for name, chance in zip(("wins", "ties", "loses"), contest(first, second), strict=True):
            entry |= {name: _chance(chance), f"{name}_fraction": _fraction(chance.exact)}
            entry |= _ends(f"{name}_", chance)
        contests.append(entry)
    return as_data(results[0]) | {"vs": list(map(as_data, results[1:])), "contests": contests}


def _with_summaries(result: Counted) -> list[dict[str, AnyValue]]:
    """The outcomes, each with the figures of `_SUMMARIES` that it has."""
    outcomes = _outcomes(result)
    if not result.is_numeric or not outcomes:
        return outcomes
    if isinstance(result, Sample):
        counts = list(accumulate(each["count"] for each in reversed(outcomes)))[::-1]
        return [
            each | {"at_least": count / result.trials, "mean": result.mean}
            for each, count in zip(outcomes, counts, strict=True)
        ]
    mean: dict[str, AnyValue] = {"mean": None}
    if not result.never_ends:
        mean = {"mean": as_float(as_figure(result.mean_bounds))}
        mean |= _ends("mean_", result.mean_bounds)
    chances = (result.range_bounds(each["value"], math.inf) for each in outcomes)
    return [
        each | {"at_least": _chance(chance)} | _ends("at_least_", chance) | mean
        for each, chance in zip(outcomes, chances, strict=True)
    ]


def as_csv(sweep: Sweep, exact: Sequence[Distribution] = ()) -> str:
    """A row for each outcome, led by its settings and, if there are several, its name.

    Numbers also get the chance of at least each, and their mean.
    """
    several = bool(sweep.outputs_of) or len(sweep.points[0].results) > 1
    led = [
        ([*settings, *[printable(result.about.title)] * several], outcome, odds)
        for settings, results, _ in sweep.points
        for result, odds in zip_longest(results, exact)
        for outcome in _with_summaries(result)
    ]
    columns = ["value", "probability", "fraction"]
    if isinstance(sweep.results[0], Sample):
        columns = ["value", "count", "share", "low", "high", *["probability"] * bool(exact)]
    elif any("low" in outcome for _, outcome, _ in led):
        columns += ["low", "high"]
    columns += [name for name in _SUMMARIES if any(name in outcome for _, outcome, _ in led)]
    rows: list[list[object]] = [
        [*sweep.names, *["output" if sweep.outputs_of else "experiment"] * several, *columns]
    ]
    for lead, outcome, odds in led:
        if odds is not None:
            outcome["probability"] = _chance(odds.chance_bounds([outcome["value"]]))
        rows.append([*lead, *map(outcome.get, columns)])
    return csv_text(rows)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([map(_cell, row) for row in rows])
    return text.getvalue()


def _cell(value: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_STARTS) or value[:1] in ("\t", "\n")
    ):
        return f"'{value}"
    return "" if value is None else show(value)
