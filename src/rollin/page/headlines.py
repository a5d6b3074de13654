"""The few large figures that an answer on the page leads with."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from rollin.render.layout import Table
from rollin.render.numbers import decimal, figure, is_short, percent, short
from rollin.render.odds import Detail, quantile_text
from rollin.render.sample import interval_text, mean_with_error
from rollin.results.bounds import Bounds, exactly
from rollin.results.distribution import QUANTILES, Distribution
from rollin.results.sample import Sample
from rollin.results.strategy import Figure, Summary
from rollin.results.sweep import Counted, is_true_or_false
from rollin.values import Value, show

_MOST_FIGURES, _LONGEST_FRACTION = 6, 24


class Headline(NamedTuple):
    label: str
    text: str
    detail: str = ""


def headlines(results: Sequence[Counted], detail: Detail) -> list[Headline]:
    """For one result, its centre and spread. For a few outputs, one figure each."""
    if results[1:]:
        named = [(each.about.title, _main(each, detail)) for each in results[:_MOST_FIGURES]]
        found = [main._replace(label=f"{name}: {main.label}") for name, main in named if main]
        return found * (len(results) <= _MOST_FIGURES)
    (result,), main = results, _main(results[0], detail)
    trials = [Headline("trials", f"{result.trials:,}")] if isinstance(result, Sample) else []
    if not main or not result.is_numeric or is_true_or_false(result):
        return [main, *trials] if main else trials
    low, middle, high = (quantile_text(result, Fraction(each, 100)) for each in (5, 50, 95))
    is_known = all(result.quantile(Fraction(each, 100)) is not None for each in (5, 95))
    spread = result.stdev_bounds
    return [
        main,
        Headline(_of("median", result), middle),
        Headline(
            _of("standard deviation", result), figure(spread, 4) if spread.is_finite else "unknown"
        ),
        *(trials or [Headline(_of("middle 90%", result), f"{low} to {high}")] * is_known),
    ]


def _of(label: str, result: Counted) -> str:
    """The chart below may follow another variable, so a figure says which one it is of."""
    return f"{label} of {name}" if (name := result.about.result_name) else label


def _main(result: Counted, detail: Detail) -> Headline | None:
    if not result.values:
        return None
    if is_true_or_false(result):
        return _chance(_of("chance", result), result, True, detail)
    if not result.is_numeric:
        top = max(result.weights)
        if result.weights.count(top) > 1:
            return None
        value = result.values[result.weights.index(top)]
        return _chance(f"likeliest is {short(value)}", result, value, detail)
    if isinstance(result, Sample):
        mean, _, error = mean_with_error(result).partition(" (")
        return Headline(_of("mean", result), mean, error.removesuffix(")"))
    if result.never_ends:
        return Headline(_of("mean", result), "none", "it may never end")
    return _figure(_of("mean", result), result.mean_bounds, False, detail)


def _chance(label: str, result: Counted, value: Value, detail: Detail) -> Headline:
    if isinstance(result, Distribution):
        return _figure(label, result.chance_bounds([value]), True, detail)
    count = result.counts.get(value, 0)
    share = percent(exactly(Fraction(count, result.trials)))
    return Headline(label, share, f"95% interval {interval_text(count, result.trials)}")


def _figure(label: str, bounds: Bounds, is_chance: bool, detail: Detail) -> Headline:
    """The decimal leads, with a short fraction under it. With Fractions on, they change places."""
    text, exact = percent(bounds) if is_chance else figure(bounds, 5), bounds.exact
    if exact is not None and is_chance and (exact * 100_000).denominator == 1:
        text = decimal(exact * 100) + "%"
    if exact is None or exact.denominator == 1 or not is_short(exact, _LONGEST_FRACTION):
        return Headline(label, text)
    if detail.fractions:
        return Headline(label, show(exact), text)
    return Headline(label, text, f"exactly {show(exact)}")


def game_headlines(summary: Summary, detail: Detail) -> list[Headline]:
    def headline(each: Figure, how: str) -> Headline:
        label = f"{each.words.removeprefix('the ')}, {how}"
        if not each.bounds.is_finite:
            return Headline(label, "unknown")
        return _figure(label, each.bounds, each.is_chance, detail)

    best = [headline(each, "with best play") for each in summary.best]
    ruled = [headline(each, "by your rule") for each in summary.ruled[:1]]
    return [best[0], *ruled, *best[1:]][:_MOST_FIGURES]


def quantile_table(result: Counted) -> Table:
    values = [quantile_text(result, Fraction(each, 100)) for each in QUANTILES]
    return Table(["quantile", *(f"{each}%" for each in QUANTILES)], [["result", *values]])
