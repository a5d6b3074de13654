"""How often chance alone gives a mean as low, or as high, as that of some rolls."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from rollin.results.distribution import Distribution
from rollin.results.fit import Method, rounded
from rollin.results.fit.skewed import Deviation
from rollin.results.fit.statistic import TINY
from rollin.values import AnyValue

_MOST_BITS = 300_000_000
_MOST_UNLISTED, _MOST_LUMPINESS = 1e-6, 0.5


class Luck(NamedTuple):
    """The chances that as many fair rolls have a mean no higher, and no lower. A tie is in both."""

    at_most: float
    at_least: float
    method: Method


def luck_of(counts: Mapping[AnyValue, int], odds: Distribution, among: int = 1) -> Luck | None:
    """None if the results are not numbers, or if the chances cannot be worked out well."""
    rolls, listed = sum(counts.values()), sum(odds.weights)
    if not odds.is_numeric or len(odds) < 2 or not set(counts) <= set(odds.values):
        return None
    if rolls * Fraction(odds.total - listed, odds.total) > _MOST_UNLISTED:
        return None
    # The results become whole numbers from 0 up, with no common factor.
    gaps = [Fraction(value - odds.values[0]) for value in odds.values]
    unit = Fraction(
        math.gcd(*(e.numerator for e in gaps)), math.lcm(*(e.denominator for e in gaps))
    )
    steps = {value: int(gap / unit) for value, gap in zip(odds.values, gaps, strict=True)}
    total = sum(steps[value] * times for value, times in counts.items())
    weights = dict(zip(steps.values(), odds.weights, strict=True))
    bits = rolls * max(weights) * max(64, rolls * listed.bit_length())
    if not odds.beyond and bits * among < _MOST_BITS:
        return _exact(weights, rolls, total)
    return _approximate(weights, rolls, total)


def _exact(weights: Mapping[int, int], rolls: int, total: int) -> Luck:
    """The ways to make each sum are the coefficients of a power of the die's polynomial."""
    from flint import fmpz_poly

    ways = fmpz_poly([weights.get(step, 0) for step in range(max(weights) + 1)]) ** rolls
    whole, below = sum(weights.values()) ** rolls, int(sum(ways.coeffs()[:total]))
    chances = (below + int(ways[total])) / whole, (whole - below) / whole
    low, high = (max(TINY, rounded(each)) for each in chances)
    return Luck(low, high, "exact")


def _approximate(weights: Mapping[int, int], rolls: int, total: int) -> Luck | None:
    """None where a few rare results decide the sum, since no smooth curve holds there."""
    whole = sum(weights.values())
    mean = Fraction(sum(step * weight for step, weight in weights.items()), whole)
    scale = max(weights)
    gaps = [(float((step - mean) / scale), weight / whole) for step, weight in weights.items()]
    variance, third = (rolls * math.fsum(p * gap**n for gap, p in gaps) for n in (2, 3))
    if rolls * math.fsum(p * abs(gap) ** 3 for gap, p in gaps) >= _MOST_LUMPINESS * variance**1.5:
        return None
    found = Deviation(float((total - rolls * mean) / scale), variance, third)
    low, high = (max(TINY, rounded(each.tail(1 / scale))) for each in (-found, found))
    return Luck(low, high, "approximate")
