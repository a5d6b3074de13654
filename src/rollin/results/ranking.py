"""Filters and ranks a sweep's settings by what is wanted of them."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from rollin.errors import InputError, did_you_mean
from rollin.results.bounds import Bounds, End
from rollin.results.gauges import BY_THE_RULE, RESULT, Gauge, Level, gauges_of
from rollin.results.sample import Z_95
from rollin.results.sweep import Setting, Sweep, Wish

_DOUBT = 0.05


class Standings(NamedTuple):
    gauges: list[Gauge]
    """The one that each wish is about."""
    order: list[Setting]
    """The settings that are within every range, with the best first."""
    too_close: list[Setting]
    """Those after the first that may be as good as it, or better."""
    borderline: list[Setting]
    """Those that may be on the other side of a range's end than they seem, or are unknown."""


def standings(sweep: Sweep) -> Standings:
    """Ranges filter. The first other wish ranks, and any later ones break its ties."""
    every = gauges_of(sweep)
    gauges = [_gauge_for(wish, every, sweep) for wish in sweep.wishes]
    pairs = list(zip(sweep.wishes, gauges, strict=True))
    aims = [(wish, gauge) for wish, gauge in pairs if not wish.is_range]
    order, borderline = [], []
    for at in (point.settings for point in sweep.points):
        sides = [_side(wish, gauge.levels.get(at)) for wish, gauge in pairs]
        order += [at] * all(seems for seems, _ in sides)
        if all(seems or not is_sure for seems, is_sure in sides) and not all(e for _, e in sides):
            borderline.append(at)

    def misses(at: Setting) -> list[Bounds]:
        return [_miss(wish, gauge.levels[at]) for wish, gauge in aims]

    order.sort(key=lambda at: [each.high for each in misses(at)])
    if not aims or not order[1:]:
        return Standings(gauges, order, [], borderline)
    # The leader was picked for looking best, so the doubt is shared among all its rivals.
    deviations = max(Z_95, NormalDist().inv_cdf(1 - _DOUBT / (len(order) - 1)))

    def may_match(at: Setting) -> bool:
        """A later wish decides only where the ones before it tie exactly."""
        for (_, gauge), own, leader in zip(aims, misses(at), misses(order[0]), strict=True):
            doubt = math.hypot(_error(gauge.levels[at]), _error(gauge.levels[order[0]]))
            if doubt or own.exact is None or own != leader:
                return own.low - leader.high <= deviations * doubt
        return True

    return Standings(gauges, order, list(filter(may_match, order[1:])), borderline)


def nearest(sweep: Sweep, gauges: Sequence[Gauge]) -> list[Setting]:
    """The settings whose figures are known, by how many ranges each misses and then by how far."""
    ranges = [pair for pair in zip(sweep.wishes, gauges, strict=True) if pair[0].is_range]
    gaps: dict[Setting, list[End]] = {}
    for at in (point.settings for point in sweep.points):
        known = [(w, e.bounds) for w, g in ranges if (e := g.levels.get(at)) and e.bounds]
        if len(known) == len(ranges) > 0 and all(each.is_finite for _, each in known):
            gaps[at] = [max(wish.low - low, high - wish.high, 0) for wish, (low, high) in known]
    return sorted(gaps, key=lambda at: (sum(map(bool, gaps[at])), gaps[at]))


def _side(wish: Wish, level: Level | None) -> tuple[bool, bool]:
    """Whether the figure seems to be one that the wish allows, and whether that is sure."""
    if level is None or level.bounds is None:
        return False, True
    low, high = level.bounds
    if not wish.is_range:
        return level.bounds.is_finite, level.bounds.is_finite
    least, most = level.interval or (low, high)
    is_sure = wish.low <= least <= most <= wish.high or most < wish.low or least > wish.high
    return wish.low <= low and high <= wish.high, is_sure


def _miss(wish: Wish, level: Level) -> Bounds:
    """How far a figure is from what is wanted, so that less is better."""
    assert level.bounds
    low, high = level.bounds
    if isinstance(wish.low, float):
        return Bounds(low, high) if wish.low < 0 else Bounds(-high, -low)
    gaps: list[End] = [max(end - wish.low, wish.low - end) for end in (low, high)]
    return Bounds(0 if low <= wish.low <= high else min(gaps), max(gaps))


def _error(level: Level) -> float:
    return (level.interval[1] - level.interval[0]) / 2 / Z_95 if level.interval else 0


def _gauge_for(wish: Wish, gauges: Sequence[Gauge], sweep: Sweep) -> Gauge:
    """With a rule of thumb, each name stands for the rule's figure."""
    gauges = [each for each in gauges if each.play == BY_THE_RULE] or gauges
    names = {each.words: each for each in gauges}
    names |= {each.title: each for each in gauges if each.measure in ("mean", "chance")}
    first = gauges[0]
    is_a_game = first.play or (sweep.outputs_of and sweep.outputs_of.play)
    has_one_result = is_a_game or not sweep.outputs_of or len(gauges) == 1
    if has_one_result and first.measure in ("mean", "chance"):
        names.setdefault(RESULT, first)
    by_spelling = {" ".join(name.casefold().split()): each for name, each in names.items()}
    if not (
        found := names.get(wish.name) or by_spelling.get(" ".join(wish.name.casefold().split()))
    ):
        own = [
            RESULT if e is names.get(RESULT) else e.title if e.title in names else e.words
            for e in gauges
        ]
        hint = did_you_mean(wish.name, own) or f"you can want {', '.join(own[:12])}"
        raise InputError(f"this has no figure called '{wish.name}'", hint=hint)
    ends = [each for each in (wish.low, wish.high) if not isinstance(each, float)]
    if found.is_chance and not all(0 <= each <= 1 for each in ends):
        message = f"{wish.name} is a chance, so it cannot be {wish.text}"
        raise InputError(message, hint="write a chance as 50% or 0.5")
    return found
