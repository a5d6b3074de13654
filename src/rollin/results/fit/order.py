"""Whether the order of some rolls is one that shuffling them would give.

Four signs are looked for: rolls that repeat the one before, high rolls that follow high ones, a
drift over time, and any other pairs that are too common. Since the rolls are compared with
themselves, a loaded die shows none of them. Separate sequences are each shuffled by themselves.

The p-value is the chance that any of the signs is as striking as the most striking one here.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import eq, mul
from random import Random
from typing import Literal, NamedTuple, TypeAlias

from rollin.results.fit import Method, rounded
from rollin.results.fit.skewed import Deviation
from rollin.results.fit.statistic import TINY
from rollin.values import Value, ascending

Sign: TypeAlias = Literal[
    "many repeats", "few repeats", "streaks", "alternation", "rising", "falling", "pairs"
]

FEWEST_ROLLS = 6
_SIGNS: tuple[tuple[Sign, ...], ...] = (
    ("many repeats", "few repeats"),
    ("streaks", "alternation"),
    ("rising", "falling"),
    ("pairs",),
)
_MOST_SHUFFLED, _MOST_SAMPLES, _ENOUGH_HITS, _FEWEST_HITS, _BEYOND_REACH = 200, 6_000, 200, 5, 1e-5
_MOST_CLASSES, _EACH_PAIR = 20, 3


class Order(NamedTuple):
    p_value: float
    method: Method
    sign: Sign
    """The most striking sign, however slight it is."""
    repeats: int
    expected_repeats: float


class _Sequence:
    """A roll stands as twice its midrank, less the mean of those, so that every sum is whole."""

    def __init__(self, rolls: Sequence[Value]) -> None:
        seen, n = Counter(rolls), len(rolls)
        counts = [seen[value] for value in ascending(seen)]
        ranks = [2 * end - count - n for end, count in zip(accumulate(counts), counts, strict=True)]
        self.ranks = list(map(dict(zip(ascending(seen), ranks, strict=True)).__getitem__, rolls))
        self.size, self.times, self.kinds = n, range(1 - n, n, 2), len(counts)
        # Neighbouring results share a class, so that each pair of classes is expected a few times.
        most = min(_MOST_CLASSES, math.isqrt(n // _EACH_PAIR))
        is_own = len(counts) <= most and min(counts) ** 2 >= n
        self._class = {r: r if is_own else (r + n) * most // (2 * n) for r in ranks}
        self._sizes = Counter(map(self._class.__getitem__, self.ranks))
        self.freedom = (len(self._sizes) - 1) ** 2 * (
            len(self._sizes) > 2 and min(self._sizes.values()) ** 2 >= n
        )
        self.nulls = [_repeats(counts), _neighbours(counts, ranks), _drift(counts, ranks)]
        self.nulls.append(Deviation(-self.freedom, 2 * self.freedom, 8 * self.freedom))

    def measures(self, ranks: Sequence[int]) -> tuple[float, ...]:
        later, n = ranks[1:], self.size
        repeats, products = sum(map(eq, ranks, later)), sum(map(mul, ranks, later))
        return repeats, products / n**2, sum(map(mul, ranks, self.times)) / n**2, self._pairs(ranks)

    def _pairs(self, ranks: Sequence[int]) -> float:
        """Pearson's statistic for the table of each class against the next, around a circle."""
        if not self.freedom:
            return 0.0
        pairs = Counter(pairwise(map(self._class.__getitem__, [*ranks, ranks[0]])))
        terms = (k * k / (self._sizes[a] * self._sizes[b]) for (a, b), k in pairs.items())
        return (self.size - 1) * (math.fsum(terms) - 1)


# Each of these gives the deviation of a measure of 0. Its mean and variance over all shuffles are
# exact, and its third cumulant is that of independent rolls.


def _repeats(counts: Sequence[int]) -> Deviation:
    n, squares, cubes = (sum(count**power for count in counts) for power in (1, 2, 3))
    variance = (squares * (squares + n * (n + 1)) - 2 * n * cubes - n**3) / (n * n * (n - 1))
    halves = [(count / n, squares / n**2 / 2 - count / n) for count in counts]
    first, second, third = (math.fsum(p * w**power for p, w in halves) for power in (1, 2, 3))
    same = math.fsum(p * p * ((1 + 2 * w) ** 3 - (2 * w) ** 3) for p, w in halves)
    return Deviation(1 - squares / n, variance, n * (2 * third + 6 * second * first + same))


def _neighbours(counts: Sequence[int], ranks: Sequence[int]) -> Deviation:
    n = sum(counts)
    two, three, four = (sum(map(mul, counts, (r**power for r in ranks))) for power in (2, 3, 4))
    variance = ((two**2 - four) * (n - 1) + two**2 - 2 * four) * n - two**2 * (n - 1)
    return Deviation(two / n**3, variance / (n**6 * (n - 1)), three**2 / n**7)


def _drift(counts: Sequence[int], ranks: Sequence[int]) -> Deviation:
    n, two = sum(counts), sum(map(mul, counts, (r * r for r in ranks)))
    return Deviation(0.0, two * (n + 1) / (3 * n**3))


def order_of(sequences: Sequence[Sequence[Value]]) -> Order | None:
    """None if there are too few rolls, or if they are all alike."""
    parts = [_Sequence(each) for each in sequences if len(each) > 3 and len(set(each)) > 1]
    if (rolls := sum(each.size for each in parts)) < FEWEST_ROLLS:
        return None
    columns = zip(*(each.nulls for each in parts), strict=True)
    nulls = [Deviation(*map(math.fsum, zip(*column, strict=True))) for column in columns]
    if max(each.kinds for each in parts) == 2:  # With two results, streaks are only repeats.
        nulls[1] = Deviation(0, 0)

    def strongest(orders: Sequence[Sequence[int]]) -> tuple[float, Sign]:
        measures = zip(*map(_Sequence.measures, parts, orders), strict=True)
        chances = []
        for signs, null, measure in zip(_SIGNS, nulls, measures, strict=True):
            high = null._replace(excess=null.excess + math.fsum(measure))
            for sign, side in zip(signs, (high, -high), strict=False):
                chances.append((len(signs) * side.tail(signs is _SIGNS[0]), sign))
        return min(chances)

    least, sign = strongest([each.ranks for each in parts])
    looks = sum(null.variance > 0 for null in nulls)
    chance = 1.0 if least >= 1 else -math.expm1(looks * math.log1p(-least))  # Šidák's correction.
    found: tuple[float, Method] = max(TINY, float(f"{chance:.3g}")), "approximate"
    if rolls <= _MOST_SHUFFLED and chance > _BEYOND_REACH:
        # Only `Random.random` is drawn on, since Python promises that its numbers never change.
        random, hits, samples = Random(0).random, 0, 0
        while hits < _ENOUGH_HITS and samples < _MOST_SAMPLES:
            orders = [sorted(each.ranks, key=lambda _: random()) for each in parts]
            hits, samples = hits + (strongest(orders)[0] <= least * (1 + 1e-9)), samples + 1
        found = float(f"{hits / samples:.2g}"), "simulated"
        if hits < _FEWEST_HITS:
            found = rounded((2 * hits + 8) / samples), "bound"
    repeats = sum(sum(map(eq, each, each[1:])) for each in sequences)
    means = (sum(n * (n - 1) for n in Counter(each).values()) / len(each) for each in sequences)
    return Order(*found, sign, repeats, math.fsum(means))
