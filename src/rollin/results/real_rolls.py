"""What the tests say of some real rolls, and of each group among them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from rollin.errors import InputError
from rollin.results.distribution import Distribution
from rollin.results.fit import Fit, goodness_of_fit, rounded
from rollin.results.fit.luck import Luck, luck_of
from rollin.results.fit.order import Order, order_of
from rollin.results.sample import Sample
from rollin.values import Value, ascending

UNLIKELY, DOUBTFUL = 0.01, 0.05
_ENOUGH = 5


class RollBatch(NamedTuple):
    """Rolls that were made one after another."""

    group: str
    counts: Counter[Value]
    order: Sequence[Value] | None = None
    """None if only the counts are known."""


def rolls_needed(odds: Distribution) -> int:
    """With these, the likeliest result is expected five times, and so are the rest together."""
    likeliest = Fraction(max(odds.weights, default=0), odds.total)
    return math.ceil(_ENOUGH / least) if (least := min(likeliest, 1 - likeliest)) else 0


@dataclass(frozen=True)
class _Extras:
    """The tests that no verdict waits for. Each of `among` groups gets that share of the work."""

    counts: Counter[Value]
    sequences: Sequence[Sequence[Value]]
    odds: Distribution
    among: int

    @cached_property
    def luck(self) -> Luck | None:
        return luck_of(self.counts, self.odds, self.among)

    @cached_property
    def order(self) -> Order | None:
        return order_of(self.sequences)


@dataclass(frozen=True)
class FitResult:
    seen: Sample
    odds: Distribution
    test: Fit
    _extras: _Extras
    notes: tuple[str, ...] = ()
    """What was read from each sheet."""
    groups: tuple[Self, ...] = ()
    name: str = ""
    adjusted_p_value: float | None = None
    """A group's p-value once the other groups are allowed for. Its verdict follows this one."""
    adjusted_order_p_value: float | None = None

    @classmethod
    def of(cls, batches: Sequence[RollBatch], odds: Distribution, among: int = 1) -> Self:
        counts = Counter[Value]()
        for each in batches:
            counts.update(each.counts)
        if not (values := ascending(counts, odds.about.texts)):
            raise InputError("there are no rolls to test")
        seen = Sample(tuple(values), tuple(counts[v] for v in values), "", 0, about=odds.about)
        test = goodness_of_fit(seen, odds)
        if test.p_value is None and len(odds) > 1:
            raise InputError("the odds are not known closely enough to test so many rolls")
        sequences = [each.order for each in batches if each.order]
        return cls(seen, odds, test, _Extras(counts, sequences, odds, among))

    def with_groups(self, groups: Mapping[str, Sequence[RollBatch]]) -> Self:
        found = [self.of(batches, self.odds, len(groups)) for batches in groups.values()]
        fits, orders = _holm([e.p_value for e in found]), _holm([e.order_p_value for e in found])
        each = zip(found, groups, fits, orders, strict=True)
        changed: list[Any] = [
            replace(group, name=name, adjusted_p_value=fit, adjusted_order_p_value=order)
            for group, name, fit, order in each
        ]
        return replace(self, groups=tuple(changed))

    @property
    def rolls(self) -> int:
        return self.seen.trials

    @property
    def chi_square(self) -> float:
        return self.test.chi_square

    @property
    def degrees_of_freedom(self) -> int:
        return self.test.degrees_of_freedom

    @property
    def p_value(self) -> float | None:
        return self.test.p_value

    @property
    def luck(self) -> Luck | None:
        return self._extras.luck

    @property
    def order(self) -> Order | None:
        return self._extras.order

    @property
    def order_p_value(self) -> float | None:
        return self.order.p_value if self.order else None

    @property
    def mean(self) -> float | None:
        return self.seen.mean if self.odds.is_numeric else None

    @property
    def expected_mean(self) -> Fraction | float | None:
        return self.odds.mean if self.odds.is_numeric else None

    @property
    def rolls_needed(self) -> int:
        return rolls_needed(self.odds)

    @property
    def verdict(self) -> Literal["consistent", "doubtful", "inconsistent", "too few"]:
        """A few rolls can show that a die is loaded, but never that it is fair."""
        p = self.p_value if self.adjusted_p_value is None else self.adjusted_p_value
        if p is not None and p < UNLIKELY:
            return "inconsistent"
        if self.rolls < self.rolls_needed:
            return "too few"
        return "doubtful" if p is not None and p < DOUBTFUL else "consistent"


def _holm(chances: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down method, with Šidák's correction, since the groups are independent.

    If every group is fair, then the least of these is under 0.05 one time in twenty.
    """
    ranked = sorted((p, at) for at, p in enumerate(chances) if p is not None)
    adjusted, most = list(chances), 0.0
    for rank, (p, at) in enumerate(ranked):
        rivals = len(ranked) - rank
        most = max(most, -math.expm1(rivals * math.log1p(-p)) if p < 1 else 1.0)
        adjusted[at] = rounded(most)
    return adjusted
