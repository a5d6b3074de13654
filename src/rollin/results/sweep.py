"""Results over a range of settings."""

from typing import NamedTuple, TypeAlias

from rollin.results.about import About
from rollin.results.bounds import End
from rollin.results.distribution import Distribution
from rollin.results.sample import Sample
from rollin.results.strategy import Summary
from rollin.values import Value

Counted: TypeAlias = Distribution | Sample


Setting: TypeAlias = tuple[Value, ...]
"""A value for each param that is swept."""


class Point(NamedTuple):
    """What was found at one setting."""

    settings: Setting
    results: tuple[Counted, ...]
    """One for each experiment that is being compared, or for each named output."""
    game: Summary | None = None
    """A game that was solved has its figures, in place of any results."""


class Wish(NamedTuple):
    """What is wanted of one figure: to be in a range, or else to be as near `low` as can be.

    The highest figure is the nearest to infinity.
    """

    name: str
    text: str
    low: End
    high: End
    is_range: bool = False


class Sweep(NamedTuple):
    """The results of an experiment at each combination of values of the params in `names`."""

    names: tuple[str, ...]
    points: tuple[Point, ...]
    outputs_of: About | None = None
    """Set if the results are named outputs."""
    wishes: tuple[Wish, ...] = ()

    @property
    def results(self) -> list[Counted]:
        return [result for point in self.points for result in point.results]

    @property
    def about(self) -> About:
        first = self.points[0]
        return self.outputs_of or (first.game or first.results[0]).about


def is_true_or_false(result: Counted) -> bool:
    return bool(result.values) and all(type(value) is bool for value in result.values)


def are_pairs(result: Counted) -> bool:
    return bool(result.values) and all(type(v) is tuple and len(v) == 2 for v in result.values)
