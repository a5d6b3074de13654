"""The rows that each kind of result gives to pandas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import nan
from typing import TYPE_CHECKING

from rollin.api.frames import Cells, with_named
from rollin.errors import InputError, LimitError
from rollin.results.bounds import Bounds, outer_floats
from rollin.results.roll import MOST_RECORDED, RollRecord
from rollin.values import AnyValue, ascending

if TYPE_CHECKING:  # One roll starts at once, and does not wait for the other kinds of result.
    from rollin.results.distribution import Distribution
    from rollin.results.over_time import Running, TimeSeries
    from rollin.results.real_rolls import FitResult
    from rollin.results.sample import Sample
    from rollin.results.strategy import Advice, Decision

_MOST_POSITIONS = 1_000_000  # Each takes about a kilobyte while pandas reads it.


def _value(value: AnyValue, has_fractions: bool) -> Cells:
    """A frame holds fractions as floats, so the exact results stand beside them."""
    return {"value": value} | ({"value_fraction": value} if has_fractions else {})


def _has_fractions(values: Iterable[AnyValue]) -> bool:
    return any(isinstance(each, Fraction) for each in values)


def _figures(record: object, names: Iterable[str]) -> Cells:
    """A column of nothing but None would not be one of numbers."""
    return {name: nan if (each := getattr(record, name)) is None else each for name in names}


def roll_rows(roll: RollRecord) -> Iterator[Cells]:
    """A row for each die. `term` is the index in `terms` of the throw that it belongs to."""
    if roll.written.talks:
        message = "a program with say or ask keeps no record of its dice"
        raise InputError(message, hint="what it said is in .output")
    if roll.is_cut_short:
        message = f"this roll has too many dice terms for a frame: the limit is {MOST_RECORDED:,}"
        raise LimitError(message, hint="the first of them are in .terms")
    for at, term in enumerate(roll.terms):
        about = {"term": at, "text": term.text, "label": term.label, "sides": term.sides}
        yield from (about | die._asdict() for die in term.dice)


def odds_rows(odds: Distribution) -> Iterator[Cells]:
    """A chance of which too few digits are proven is missing, and `low` and `high` hold it."""
    has_fractions = _has_fractions(odds.values)
    for value, chance, fraction in odds:
        row = _value(value, has_fractions) | {"probability": chance, "fraction": fraction}
        if isinstance(chance, Bounds):
            low, high = outer_floats(chance)
            row |= {"probability": nan, "low": low, "high": high}
        yield row


def sample_rows(sample: Sample) -> Iterator[Cells]:
    has_fractions = _has_fractions(sample.values)
    return (_value(each.value, has_fractions) | each._asdict() for each in sample)


def track_rows(track: TimeSeries) -> Iterator[Cells]:
    for step, mean, running, quantiles in track.moments:
        spread = {f"{percent}%": each for percent, each in quantiles.items()}
        yield {"step": step, "mean": mean, "running": running} | spread


def running_rows(running: Running) -> Iterator[Cells]:
    return (_figures(each, each._fields) for each in running.means)


def fit_rows(found: FitResult) -> Iterator[Cells]:
    """A result that was seen, but that the odds do not list, has no expected count."""
    seen, odds = found.seen.counts, found.odds
    expected = {
        value: found.rolls * weight / odds.total
        for value, weight in zip(odds.values, odds.weights, strict=True)
    }
    values = [*expected, *(each for each in seen if each not in expected)]
    has_fractions = _has_fractions(values)
    for each in values:
        counts = {"seen": seen.get(each, 0), "expected": expected.get(each)}
        yield _value(each, has_fractions) | counts


def group_rows(groups: Sequence[FitResult]) -> Iterator[Cells]:
    names = (
        *("name", "rolls", "verdict", "mean", "expected_mean", "chi_square", "degrees_of_freedom"),
        *("p_value", "adjusted_p_value", "order_p_value", "adjusted_order_p_value"),
    )
    return (_figures(each, names) for each in groups)


def _choice(decision: Decision) -> Cells:
    return {"line": decision.place.line, "choice": decision.statement}


def strategy_rows(decisions: Sequence[Decision]) -> Iterator[Cells]:
    """A variable that does not matter at a choice is missing there.

    So is the best option of a position from which no play is sure to end.
    """
    from rollin.render.rulebook.mixes import mixed_rows

    if (count := sum(len(each.picks) for each in decisions)) > _MOST_POSITIONS:
        message = f"{count:,} positions are too many for a frame: the limit is {_MOST_POSITIONS:,}"
        raise LimitError(message, hint="ask about one position at a time, with .at()")
    blank = dict.fromkeys(name for each in decisions for name in each.variables)
    for decision in decisions:
        choice = _choice(decision)
        if decision.mixes is not None:
            for seen, option, chance in mixed_rows(decision):
                taken = {"option": option, "chance": chance, "chance_fraction": chance}
                yield with_named(choice, blank | seen, taken)
            continue
        ranked = {position: (options, best) for position, options, best in decision.rankings()}
        for position in ascending(ranked, decision.texts):
            options, best = ranked[position]
            first, *ties = [options[at] for at in best] or [None]
            variables = blank | dict(zip(decision.variables, position, strict=True))
            yield with_named(choice, variables, {"best_option": first, "ties_with": tuple(ties)})


def decision_rows(decision: Decision) -> Iterator[Cells]:
    return strategy_rows([decision])


def advice_rows(found: Sequence[Advice]) -> Iterator[Cells]:
    from rollin.render.strategy import as_value

    blank = dict.fromkeys(name for each in found for name in each.position)
    for each in found:
        for at, (value, worth, is_best) in enumerate(each.options):
            figures = {"worth": as_value(worth), "worth_fraction": worth.exact, "is_best": is_best}
            figures |= {"chance": each.chances[at]} if each.chances else {}
            variables = blank | each.position
            yield with_named(_choice(each.decision), variables, {"option": value} | figures)
