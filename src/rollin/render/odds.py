"""The report on exact odds, and on several side by side."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Literal, NamedTuple, TypeAlias

from rollin.render.folding import MOST_ROWS, Row, axes_of, labeller, rows_for
from rollin.render.layout import Aside, Report, Table, Unbroken, UnbrokenAside
from rollin.render.numbers import (
    decimal,
    figure,
    is_short,
    percent,
    settled,
    short,
    span,
    with_decimal,
)
from rollin.results.bounds import Bounds
from rollin.results.distribution import MEAN_DIGITS, QUANTILES, Distribution
from rollin.results.sweep import Counted, are_pairs, is_true_or_false
from rollin.values import is_number, show

LARGEST_GRID = 20
_LONG_FRACTION = 40
UNSEEN = Fraction(1, 10**8)  # A smaller chance is far below the last digit of a percentage.

View: TypeAlias = Literal["exactly", "at least", "at most"]
VIEWS: tuple[View, ...] = ("exactly", "at least", "at most")


class Detail(NamedTuple):
    fractions: bool = False
    every_row: bool = False
    view: View = "exactly"
    """What a table of several results gives the chance of."""
    most_rows: int = MOST_ROWS

    def rows_for(self, results: Sequence[Counted]) -> list[Row]:
        return rows_for(results, self.every_row, self.most_rows)

    def chance(self, chance: Bounds) -> str:
        if not self.fractions:
            return percent(chance)
        if (exact := chance.exact) is not None:
            return show(exact)
        return f"~{digits}" if (digits := settled(chance)) else span(chance, 3, "{}..{}")


def odds_report(odds: Distribution, detail: Detail) -> Report:
    if is_true_or_false(odds) and not detail.every_row:
        question = odds.about.heading.rstrip(".") if odds.about.is_question else "true"
        answer = in_full(odds.chance_bounds([True]), detail)
        notes = "".join(f"; {note}" for note in cut_offs(odds))
        line = f"{question}{'' if question.endswith('?') else ':'} {answer}{notes}"
        is_plain = all(isinstance(note, Aside) for note in cut_offs(odds))
        return [UnbrokenAside(line) if is_plain else Unbroken(line)]
    report: Report = [odds.about.heading]
    if fits_a_grid(odds) and not detail.every_row:
        firsts, seconds = axes_of(odds)
        down, across = labeller(firsts), labeller(seconds)
        rows = [
            [down(a), *(detail.chance(odds.chance_bounds([(a, b)])) for b in seconds)]
            for a in firsts
        ]
        report += ["The first value is down the side.", Table(["", *map(across, seconds)], rows)]
    elif odds.values:
        report.append(_table(odds, detail))
    if odds.is_numeric and (odds.values or odds.mean) and not is_true_or_false(odds):
        report.append(Aside(f"mean {mean_text(odds, detail)}"))
        report += [Aside(f"standard deviation {text}") for text in [stdev_text(odds)] if text]
        report += quantile_lines(odds)
    return [*report, *cut_offs(odds)]


def fits_a_grid(result: Counted) -> bool:
    return are_pairs(result) and max(map(len, axes_of(result))) <= LARGEST_GRID


def in_full(chance: Bounds, detail: Detail) -> str:
    exact = chance.exact
    if exact is None or not (detail.fractions or is_short(exact, _LONG_FRACTION)):
        return percent(chance, rounded="about {}", joined="from {} to {}")
    is_whole = (exact * 100_000).denominator == 1
    return f"{decimal(exact * 100) + '%' if is_whole else percent(chance)} ({show(exact)})"


def row_chance(odds: Distribution, row: Row, view: View = "exactly") -> Bounds:
    if view != "exactly" and odds.is_numeric:
        ends = (row.values[0], math.inf) if view == "at least" else (-math.inf, row.values[-1])
        return odds.range_bounds(*ends)
    if not odds.is_numeric or not is_number(row.values[-1]) or row.is_scattered:
        return odds.chance_bounds(row.values)
    low = -math.inf if row.is_low_tail else row.values[0]
    return odds.range_bounds(low, math.inf if row.is_high_tail else row.values[-1])


def _table(odds: Distribution, detail: Detail) -> Table:
    rows, bars = [], []
    for row in detail.rows_for([odds]):
        chances = [row_chance(odds, row, view) for view in VIEWS[: 3 if odds.is_numeric else 1]]
        rows.append([row.label, *map(detail.chance, chances)])
        bars.append(float(chances[0].low))
    header = [odds.about.result_heading, "chance", "at least", "at most"]
    return Table(header[: len(rows[0])], rows, bars)


def mean_text(odds: Distribution, detail: Detail) -> str:
    if odds.never_ends:
        return "not given: the game may never end"
    if (exact := odds.mean_bounds.exact) is not None:
        if detail.fractions or is_short(exact, _LONG_FRACTION):
            return with_decimal(exact)
        return f"about {decimal(exact, MEAN_DIGITS)} (--fractions shows it exactly)"
    if digits := settled(odds.mean_bounds, MEAN_DIGITS):
        return f"about {digits} (proven to its last digit)"
    return span(odds.mean_bounds) + ", and may be infinite" * (not odds.mean_bounds.is_finite)


def stdev_text(odds: Distribution) -> str | None:
    """None where no finite bound is known."""
    return None if odds.variance_bounds.high == math.inf else figure(odds.stdev_bounds)


def quantile_text(result: Counted, share: Fraction) -> str:
    if (value := result.quantile(share)) is not None:
        return short(value)
    if not isinstance(result, Distribution) or share > 1 - result.never_ends_bounds.high:
        return "unknown"
    return span(result.quantile_bounds(share), 15, "{}..{}")


def quantile_lines(result: Counted) -> list[str]:
    shown = {share: quantile_text(result, Fraction(share, 100)) for share in QUANTILES}
    listed = ", ".join(f"{share}%: {value}" for share, value in shown.items() if share != 50)
    return [Aside(f"median {shown[50]}"), Aside(f"quantiles {listed}")]


def cut_offs(odds: Distribution) -> Iterator[str]:
    """What the listed outcomes leave out."""
    if odds.passing:
        yield f"only runs that pass 'given' count: {in_full(odds.passing, Detail())} of all"
    if odds.never_ends:
        yield f"never ends: {in_full(odds.never_ends_bounds, Detail())}"
    if odds.is_rounded:
        yield Aside("the fractions grew too long to keep, but every digit that is shown is proven")
    elif odds.unlisted:
        note = f"unlisted: a chance of {decimal(odds.unlisted, 2)}"
        if (
            odds.values
            and odds.is_numeric
            and all(p.bounds.low > odds.values[-1] for p in odds.beyond)
        ):
            note += f", all in results above {short(odds.values[-1])}"
        yield Aside(note) if odds.unlisted < UNSEEN else note
        if odds.always_ends:
            yield Aside("every run ends, sooner or later")


def comparison_report(several: Sequence[Distribution], detail: Detail) -> Report:
    names = [chr(ord("A") + at) for at in range(len(several))]
    named = list(zip(names, several, strict=True))
    rows = [
        [row.label, *(detail.chance(row_chance(odds, row)) for odds in several)]
        for row in detail.rows_for(several)
    ]
    report: Report = [f"{name}: {odds.about.label}" for name, odds in named]
    report.append(Table(["result", *names], rows))
    for name, odds in named:
        if odds.is_numeric:
            spread = f", standard deviation {text}" if (text := stdev_text(odds)) else ""
            report.append(f"{name}: mean {mean_text(odds, detail)}{spread}")
        report += [f"{name}: {note}" for note in cut_offs(odds)]
    for (a, first), (b, second) in combinations(named, 2):
        if first.is_numeric and second.is_numeric:
            wins, ties, losses = (in_full(chance, detail) for chance in contest(first, second))
            report.append(f"{a} beats {b} {wins}, {b} beats {a} {losses}, a tie {ties}")
    return report


def contest(first: Distribution, second: Distribution) -> tuple[Bounds, Bounds, Bounds]:
    """The chances that the first is higher, that they tie, and that the second is higher."""
    return first.beats_bounds(second), first.ties_bounds(second), second.beats_bounds(first)
