"""`rollin.best`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeGuard

from rollin.api.describing import about, rules_text, what_is_seen
from rollin.api.experiment import Experiment
from rollin.api.frames import Cells, Framed, framed
from rollin.api.games import Progress, Solving, solving
from rollin.api.parsing import Params, Rules, Source, parse
from rollin.api.rows import advice_rows, decision_rows, strategy_rows
from rollin.api.situations import situations_with
from rollin.api.sweepable import sweepable
from rollin.core.facts import type_of_results
from rollin.core.types import TRUTH
from rollin.errors import InputError, did_you_mean
from rollin.frontend.goals import goal_name
from rollin.limits import Limits
from rollin.methods import GAME_METHODS, method_named
from rollin.render import layout
from rollin.render import strategy as render
from rollin.results.about import params_text
from rollin.results.strategy import MOST_LISTED, Advice, Figure, Strategy, Summary, advice
from rollin.strategy.equilibrium import Equilibrium
from rollin.strategy.losses import rule_value
from rollin.values import AnyValue, from_python, show

if TYPE_CHECKING:
    from rollin.render.charts.picture import Picture

_MOST_MATCHES, _MOST_SEARCHED = 4, 20_000


@dataclass(frozen=True, repr=False, eq=False)
class Best(Strategy, Framed):
    """A solved game. `str()` is the report: its value, and the strategy as rules."""

    experiment: Experiment
    solving: Solving = field(repr=False)

    def __post_init__(self) -> None:
        decisions = tuple(framed(each, decision_rows) for each in self.decisions)
        object.__setattr__(self, "decisions", decisions)

    def rows(self) -> Iterator[Cells]:
        return strategy_rows(self.decisions)

    @property
    def value(self) -> AnyValue:
        """A `Fraction` if it is exact, and otherwise a float of its proven digits."""
        return render.as_value(self.bounds)

    @property
    def rule_value(self) -> AnyValue:
        """The same, when the rules of thumb are followed. None if there are none."""
        return self.by_rule and render.as_value(self.by_rule.bounds)

    @property
    def outputs(self) -> dict[str, AnyValue]:
        """The mean of each output that is a number or a truth, as `value` is given, or None."""
        return {each.name: render.as_value(each.bounds) for each in self.summary.best[1:]}

    @property
    def rule_outputs(self) -> dict[str, AnyValue] | None:
        """The same, when the rules of thumb are followed. None if there are none."""
        return self.by_rule and {e.name: render.as_value(e.bounds) for e in self.summary.ruled[1:]}

    @property
    def method(self) -> str:
        """The name of the method that solved it."""
        return self.solving.best().method

    @property
    def is_endless(self) -> bool:
        return bool(self.solving.best().stakes)

    @property
    def states(self) -> int:
        solved = self.solving.best()
        return solved.bluffing.situations if isinstance(solved, Equilibrium) else super().states

    @property
    def goal(self) -> Figure:
        kind = type_of_results(self.solving.best().game.flow.given)
        return Figure(goal_name(self.experiment.syntax.body), self.bounds, kind == TRUTH)

    @cached_property
    def summary(self) -> Summary:
        """Its value, and the mean of each output."""
        whole = about(self.experiment)._replace(play=what_is_seen(self.experiment))
        best = (self.goal, *self.solving.means(follows_rules=False))
        if not self.by_rule:
            return Summary(whole, best, method=self.method)
        ruled = (self.goal._replace(bounds=self.by_rule.bounds), *self.solving.means(True))
        return Summary(whole, best, ruled, rules_text(self.experiment), self.method)

    def report(self, every_rule: bool = False) -> layout.Report:
        return render.strategy_report(self, self.summary, every_rule)

    def __str__(self) -> str:
        return layout.as_text(self.report(), layout.Screen())

    def __repr__(self) -> str:
        return f"<Best play of {about(self.experiment).label}: {render.worth_text(self.bounds)}>"

    def _repr_html_(self) -> str:
        return layout.as_html(self.report())

    def to_dict(self) -> dict[str, Any]:
        """What `rollin best --json` prints."""
        return render.strategy_data(self, self.summary)

    def plot(self) -> "Picture":
        from rollin.render.charts import picture, strategies, titles

        if not (charts := strategies.strategy_charts(self, MOST_LISTED)):
            raise InputError("this game has no choice to draw", hint="or it has too many positions")
        return picture.draw(charts, titles.title_of([about(self.experiment)]))

    def at(self, /, **position: AnyValue) -> list[Advice]:
        """Each option with its worth, in each position that has these values."""
        wanted = {name: from_python(value, name) for name, value in position.items()}
        if isinstance(solved := self.solving.best(), Equilibrium):
            return framed(situations_with(solved, wanted), advice_rows)
        names = sorted({name for each in self.decisions for name in each.variables})
        for name in wanted.keys() - {*names, *(e.name for e in self.experiment.program.slots)}:
            hint = did_you_mean(name, names) or f"a position has {', '.join(names) or 'none'}"
            raise InputError(f"this game has no variable {name}", hint=hint)
        choices = [
            each for each in solved.choices.values() if not wanted or wanted.keys() & each.names
        ]
        if not choices and wanted:
            message = f"no choice depends on {' or '.join(wanted)}"
            raise InputError(message, hint=self._nearest(wanted))
        found = []
        # The choices that have all of these variables come before those that have only some.
        for shared in sorted({len(wanted.keys() & each.names) for each in choices}, reverse=True):
            alike = (each for each in choices if len(wanted.keys() & each.names) == shared)
            matches = (
                (each.decision, position) for each in alike for position in each.matching(wanted)
            )
            if found := list(islice(matches, _MOST_SEARCHED)):
                break
        # A list of words is usually a deck, which `without` leaves with its highest first.
        decks = {n: tuple(sorted(v, reverse=True)) for n, v in wanted.items() if _is_of_words(v)}
        if not found and wanted | decks != wanted:
            return self.at(**wanted | decks)
        if not found:
            given = ", ".join(f"{name} = {show(value)}" for name, value in wanted.items())
            message = f"no game comes to a choice with {given or 'nothing'}"
            raise InputError(message, hint=self._nearest(wanted))
        if len(found) > _MOST_MATCHES:
            example = render.position_text(advice(*found[0]).position)
            others = ", ".join(name for name in names if name not in wanted)
            hint = f"give more of {others}; one position is {example}"
            count = f"{len(found):,}{' or more' * (len(found) == _MOST_SEARCHED)}"
            raise InputError(f"{count} positions have those values", hint=hint)
        return framed([advice(*each) for each in found], advice_rows)

    def _nearest(self, wanted: Mapping[str, AnyValue]) -> str | None:
        def likeness(position: dict[str, AnyValue]) -> int:
            """In letters, so that a list in another order is very like."""
            pairs = ((wanted[name], position[name]) for name in wanted.keys() & position.keys())
            return sum(2 * (a == b) + (_letters(a) == _letters(b)) for a, b in pairs)

        positions = (
            dict(zip(decision.variables, each, strict=True))
            for decision in self.decisions
            for each in islice(decision.picks, _MOST_SEARCHED)
        )
        nearest = max(positions, key=likeness, default=None)
        return f"one position is {params_text(nearest)}" if nearest else None


def _is_of_words(value: object) -> TypeGuard[tuple[str, ...]]:
    return isinstance(value, tuple) and all(isinstance(each, str) for each in value)


def _letters(value: AnyValue) -> list[str]:
    return sorted(filter(str.isalnum, show(value)))


@sweepable
def best(
    experiment: Source,
    *,
    params: Params = None,
    rules: Rules = None,
    dialect: str | None = None,
    limits: Limits | None = None,
    method: str | None = None,
    progress: Progress = None,
) -> Best:
    """The value of a game with best play, and the strategy that gets it.

    With `rules`, also what those rules of thumb are worth, and where they lose the most.
    `method` forces one way of solving it.
    `progress` is called now and then with the steps taken so far.
    """
    parsed = parse(experiment, params=params, rules=rules, dialect=dialect, limits=limits)
    if not parsed.program.goal:
        hint = "end it with 'maximize score' or 'minimize turns', and put 'choose' where one picks"
        raise InputError("this experiment has no goal", hint=hint)
    game = solving(parsed, method_named(method, GAME_METHODS))
    solved = game.best(progress)
    by_rule = rule_value(solved, game.by_rules(progress)) if parsed.rules else None
    texts = about(parsed).texts
    decisions = tuple(each.decision._replace(texts=texts) for each in solved.choices.values())
    rewards = tuple(sorted({each.name for each in solved.game.rewards if each.is_named}))
    return Best(solved.value, decisions, rewards, by_rule, game.experiment, game)
