"""How seldom rolls would fall as a column does. Numbers that name groups or trials have patterns.

Each figure is a rough upper bound on a chance. It only decides whether to ask about a column.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import eq

from rollin.results.fit.tails import log_tail
from rollin.values import AnyValue

_LONGEST_CYCLE = 40


def counts_rows(values: Sequence[AnyValue]) -> bool:
    """Whether they go up one by one, and perhaps begin again."""
    if len(values) < 2 or not all(type(each) is int for each in values):
        return False
    again = values[0] if values[0] in (0, 1) else None
    ups = [b == a + 1 for a, b in pairwise(values) if b != again]
    return all(ups) and 2 * len(ups) >= len(values) - 1


def chance_of_numbering(values: Sequence[AnyValue], likeliest: float) -> float:
    """Numbering begins at 0 or 1, and each step stays, goes up by one or begins again."""
    if not all(type(each) is int for each in values) or values[0] not in (0, 1):
        return 1.0
    steps = {b - a if b >= a else (None if b == values[0] else 2) for a, b in pairwise(values)}
    if not {1} <= steps <= {0, 1, None}:
        return 1.0
    return likeliest * min(1.0, len(steps) * likeliest) ** (len(values) - 1)


def chance_of_pattern(values: Sequence[AnyValue], others: Counter[AnyValue]) -> float:
    """The least of the chances of so narrow a range, so sorted an order or so steady a cycle.

    The sheet's `others` stand for the die, so that a loaded die is no pattern.
    """
    size, seen, total = len(values), Counter(values), others.total() + 1
    if not all(type(each) is int for each in seen):
        return 1.0
    low, high = min(seen), max(seen)
    within = sum(n for each, n in others.items() if type(each) is int and low <= each <= high)
    logs = [size * math.log((within + 1) / total) + math.log(len(others) or 1)]
    if is_sorted(values):
        logs.append(sum(math.lgamma(n + 1) for n in seen.values()) - math.lgamma(size + 1))
    if counts_rows(values) and len(seen) == size:
        logs.append((1 - size) * math.log(len(others) or 1))
    lags = range(1, min(_LONGEST_CYCLE, size // 2) + 1)
    pairs = sum(n * n for n in seen.values())
    for lag in lags:
        matches, tries = sum(map(eq, values, values[lag:])), size - lag
        if matches * size**2 > tries * pairs:
            logs.append(log_tail(matches, tries, pairs, size**2) + math.log(len(lags)))
    return math.exp(min(0.0, *logs))


def is_sorted(values: Sequence[AnyValue]) -> bool:
    steps = {(a > b) - (a < b) for a, b in pairwise(values) if type(a) is type(b)}
    return not {1, -1} <= steps
