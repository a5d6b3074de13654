"""Whether some counts agree with the exact odds: a sample goes in, and a p-value comes out.

Each result is a *cell*, and no two are counted together, since that can cancel a bias. Pearson's
statistic tests all the cells at once, and `tails` looks for one count that the statistic would
miss. The p-value is the smaller of the two.

Counts of work alone decide how the statistic's chance is worked out, and its simulation has a
fixed seed. So the answer is the same on every machine.
"""

from typing import Literal, NamedTuple, TypeAlias

from rollin.errors import InputError
from rollin.results.distribution import Distribution
from rollin.results.fit.approximate import approximate_chance, chi_square_tail
from rollin.results.fit.bound import chance_at_most
from rollin.results.fit.exact import exact_chance
from rollin.results.fit.simulated import can_simulate, simulated_hits
from rollin.results.fit.statistic import FitCell, Statistic
from rollin.results.fit.tails import Outlier as Outlier
from rollin.results.fit.tails import furthest_outlier
from rollin.results.sample import Sample, interval
from rollin.values import Value

Method: TypeAlias = Literal["exact", "simulated", "approximate", "bound"]

_MOST_ROLLS = 10**18
_NOTABLE, _STRIKING = 0.05, 0.001
_BEYOND_REACH, _FEWEST_HITS = 1e-5, 5


class Fit(NamedTuple):
    chi_square: float
    degrees_of_freedom: int
    p_value: float | None
    """The smaller of the statistic's and the outlier's. None if there is only one cell."""
    chi_square_p_value: float | None = None
    method: Method = "exact"
    """How `chi_square_p_value` was found. With "bound", the true chance is smaller."""
    p_interval: tuple[float, float] | None = None
    """The 95% confidence interval of a simulated `chi_square_p_value`."""
    adjusted: bool = False
    """Whether a rare cell's term was divided by more than its expectation."""
    outlier: Outlier | None = None

    @property
    def p_method(self) -> Method:
        """How `p_value` was found."""
        return self.method if self.p_value == self.chi_square_p_value else "bound"


def goodness_of_fit(sample: Sample, exact: Distribution) -> Fit:
    """Results that are not listed, or whose chances are not known well enough, share one cell."""
    counts, rolls = dict(sample.counts), sample.trials
    if rolls > _MOST_ROLLS:
        hint = "a count is how many times a result came up"
        raise InputError("these are too many rolls to test: the most is 10^18", hint=hint)
    cells = [
        FitCell(value, counts.pop(value, 0), weight)
        for value, weight in zip(exact.values, exact.weights, strict=True)
        if weight and _is_settled(exact, value, weight, rolls)
    ]
    if rest := exact.total - sum(cell.weight for cell in cells):
        cells.append(FitCell(None, sum(counts.values()), rest))
    for value, seen in counts.items():
        if not rest or not any(part.may_be(value) for part in exact.beyond):
            impossible = Outlier("result", value, seen, 0.0, 0.0)
            return Fit(0.0, 0, 0.0, outlier=impossible)
    if len(cells) < 2 or not rolls:
        return Fit(0.0, 0, None)
    statistic = Statistic(cells)
    chance, method, ends = _chance_of(statistic)
    chance = rounded(chance)
    # An outlier is named if it decides the verdict, or if it is striking by itself.
    if outlier := furthest_outlier(cells, min(_NOTABLE, max(chance, _STRIKING))):
        outlier = outlier._replace(p_value=rounded(outlier.p_value))
    p_value = min(chance, outlier.p_value) if outlier else chance
    figures = statistic.value, len(cells) - 1, p_value, chance
    return Fit(*figures, method, ends, statistic.is_adjusted, outlier)


def _is_settled(exact: Distribution, value: Value, weight: int, rolls: int) -> bool:
    """Whether the count to expect is known to a hundredth, or to a hundredth of its deviation."""
    return all(
        (100 * rolls * part.chance) ** 2 < max(1, rolls * weight // exact.total)
        for part in exact.beyond
        if part.may_be(value)
    )


def rounded(chance: float) -> float:
    """The last digits of a logarithm depend on the machine's C library, so they are dropped."""
    return float(f"{chance:.11g}")


def _chance_of(statistic: Statistic) -> tuple[float, Method, tuple[float, float] | None]:
    """The chance that fair rolls give a statistic at least this large."""
    if not statistic.thin:
        return chi_square_tail(statistic.value, len(statistic.weights) - 1), "approximate", None
    if (chance := exact_chance(statistic)) is not None:
        return chance, "exact", None
    if not can_simulate(statistic):
        if (chance := approximate_chance(statistic)) >= _BEYOND_REACH:
            return chance, "approximate", None
        # The curve is too light so far out, but not by a factor of ten where it is last trusted.
        return min(chance_at_most(statistic), 10 * _BEYOND_REACH), "bound", None
    if (bound := chance_at_most(statistic)) < _BEYOND_REACH:
        return bound, "bound", None
    hits, samples = simulated_hits(statistic)
    if hits < _FEWEST_HITS:  # This is a little over the 99.9% upper limit of a Poisson mean.
        return min(bound, (2 * hits + 8) / samples), "bound", None
    return float(f"{hits / samples:.2g}"), "simulated", interval(hits, samples)
