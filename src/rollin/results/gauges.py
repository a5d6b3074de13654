"""The figures that a sweep follows. A *gauge* is one of them, with its value at each setting."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from rollin.errors import InputError
from rollin.results.bounds import Bounds, exactly
from rollin.results.distribution import Distribution
from rollin.results.sample import Z_95, Sample, interval
from rollin.results.sweep import Counted, Setting, Sweep, is_true_or_false
from rollin.values import Value, ascending, show

RESULT, BEST_PLAY, BY_THE_RULE = "result", "with best play", "by the rule"

_MOST_OUTCOMES = 12


class Level(NamedTuple):
    """A gauge's value at one setting."""

    bounds: Bounds | None
    """None if there is no such figure, as there is no mean of runs that may never end."""
    interval: tuple[float, float] | None = None
    """A simulated figure's 95% confidence interval."""


class Gauge(NamedTuple):
    measure: str
    """"mean", "chance", or the chance of one outcome, as in "chance of hit"."""
    title: str
    """The output, the experiment or the goal that it measures. A lone result has none."""
    levels: dict[Setting, Level]
    play: str = ""
    """For a game that was solved: with best play, or by the rule."""

    @property
    def is_chance(self) -> bool:
        return self.measure != "mean"

    @property
    def words(self) -> str:
        joint = " of " if self.measure in ("mean", "chance") else " in "
        return self.measure + f"{joint}{self.title}" * bool(self.title)

    @property
    def name(self) -> str:
        return self.words + f" {self.play}" * (self.play == BY_THE_RULE)


def gauges_of(sweep: Sweep) -> list[Gauge]:
    """Each result's chance of true, or its mean, or the chance of each of its few outcomes."""
    games: dict[tuple[str, str], Gauge] = {}
    series: dict[str, dict[Setting, Counted]] = {}
    for point in sweep.points:
        plays = {BEST_PLAY: point.game.best, BY_THE_RULE: point.game.ruled} if point.game else {}
        for play, figures in plays.items():
            for each in figures:
                blank = Gauge("chance" if each.is_chance else "mean", each.name, {}, play)
                games.setdefault((play, each.name), blank).levels[point.settings] = Level(
                    each.bounds
                )
        titles = [each.about.title for each in point.results]
        is_alone = len(titles) == 1 and not sweep.outputs_of
        for at, result in enumerate(point.results):
            title = "" if is_alone else titles[at] + "'" * titles[:at].count(titles[at])
            series.setdefault(title, {})[point.settings] = result
    return [*games.values(), *(each for pair in series.items() for each in _measured(*pair))]


def _measured(title: str, results: dict[Setting, Counted]) -> Iterator[Gauge]:
    listing = [each for each in results.values() if each.values]
    if listing and all(map(is_true_or_false, listing)):
        yield Gauge("chance", title, {at: _chance(each, True) for at, each in results.items()})
    elif all(each.is_numeric for each in results.values()):
        yield Gauge("mean", title, {at: _mean(each) for at, each in results.items()})
    else:
        for outcome in _outcomes(listing):
            levels = {at: _chance(each, outcome) for at, each in results.items()}
            yield Gauge(f"chance of {show(outcome)}", title, levels)


def _outcomes(results: Sequence[Counted]) -> list[Value]:
    outcomes = {value for each in results for value in each.values}
    if len(outcomes) > _MOST_OUTCOMES:
        message = f"a sweep can show a number, true or false, or up to {_MOST_OUTCOMES} outcomes"
        hint = (
            'give each figure an output, as in output d6 named "roll"; '
            "if nothing is wanted, --all, --json, --csv and to_dict() give every outcome"
        )
        raise InputError(message, hint=hint)
    return ascending(outcomes, list(dict.fromkeys(t for each in results for t in each.about.texts)))


def _chance(result: Counted, outcome: Value) -> Level:
    if isinstance(result, Distribution):
        return Level(result.chance_bounds([outcome]))
    count = result.counts.get(outcome, 0)
    return Level(exactly(Fraction(count, result.trials)), interval(count, result.trials))


def _mean(result: Counted) -> Level:
    if not isinstance(result, Sample):
        return Level(None if result.never_ends else result.mean_bounds)
    mean, reach = result.mean or 0, Z_95 * (result.standard_error or 0)
    return Level(result.mean_bounds, (mean - reach, mean + reach))
