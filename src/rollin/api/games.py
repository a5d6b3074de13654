"""Solves a game once, for `best`, `odds`, `simulate`, `roll` and `play` to share."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from rollin.api.experiment import Experiment, stack_limited
from rollin.api.refusals import UnsolvedGameError
from rollin.core.facts import type_of_results
from rollin.core.nodes import Program
from rollin.core.tree import substitute
from rollin.core.types import TRUTH, is_numeric
from rollin.errors import LimitError, RollinError, RunError
from rollin.limits import DEFAULT_LIMITS, Limits
from rollin.passes.flow import FlowGraph
from rollin.passes.games import choices_in, has_secrets, is_bluffing, without_rules
from rollin.passes.outputs import sliced
from rollin.passes.pipelines import for_best_play
from rollin.passes.rules import python_rules_in, with_rules_worked_out
from rollin.passes.secret_marks import laid_open
from rollin.passes.silence import silent, without_tracking
from rollin.results.bounds import Bounds
from rollin.results.strategy import Figure
from rollin.solver.budget import Budget, TooLargeError
from rollin.solver.falls import falls_within
from rollin.solver.solve import solve
from rollin.states.exact import NeverEndsError
from rollin.states.heap import TooBigError
from rollin.states.space import Space
from rollin.states.writing.successors import Plan
from rollin.strategy.equilibrium import Equilibrium
from rollin.strategy.losses import refuse_rules_that_peek
from rollin.strategy.playing import callbacks, following_rules, played
from rollin.strategy.solve import Game
from rollin.strategy.tables import Solved
from rollin.values import AnyValue

if TYPE_CHECKING:
    from rollin.simulator.games import Playable

Progress: TypeAlias = Callable[[int], None] | None
_LIMITS_OF_A_RUN = ("dice", "digits", "steps", "work", "items", "depth", "source")
"""A simulation would pass these too, so it is no way round them."""
_WORK_FOR_A_MEAN = 12  # For each state that the limits allow.


class Solving:
    """One game's solutions, each worked out when it is first wanted."""

    def __init__(self, experiment: Experiment, method: str | None) -> None:
        self.experiment, self.limits, self.method = experiment, experiment.limits, method
        self._ruled = with_rules_worked_out(experiment.program)
        """The program to use wherever the rules of thumb are followed."""
        self._solved: dict[bool, Solved | Equilibrium] = {}
        self._played: Program | None = None
        self.seconds_spent = 0.0
        """How much of the time limit is used. One limit covers all that one call works out."""

    @contextmanager
    def _budget(self, progress: Progress) -> Iterator[Budget]:
        start = time.monotonic()
        try:
            with stack_limited():
                yield Budget(self.limits, progress, self.seconds_spent)
        finally:
            self.seconds_spent += time.monotonic() - start

    def best(self, progress: Progress = None) -> Solved | Equilibrium:
        """With no heed to any rule of thumb."""
        return self._solve(False, progress)

    def by_rules(self, progress: Progress = None) -> Solved | Equilibrium:
        """With the rules of thumb followed, and every other choice the best."""
        refuse_rules_that_peek(self.experiment.program, lambda: self.best(progress))
        return self._solve(bool(self.experiment.rules), progress)

    def _solve(self, follows_rules: bool, progress: Progress) -> Solved | Equilibrium:
        if follows_rules not in self._solved:
            given = self._ruled if follows_rules else self.experiment.program
            program = for_best_play(given, follows_rules)
            with self._budget(progress) as budget:
                try:
                    game = Game(program, falls_within(budget), budget, self.method)
                    solved = Equilibrium(game) if is_bluffing(program) else Solved(game)
                except LimitError as error:
                    if error.limit in _LIMITS_OF_A_RUN:
                        raise
                    hint = error.raising_it if isinstance(error, TooLargeError) else error.hint
                    raise UnsolvedGameError.of(self.experiment, error, hint) from None
                except NeverEndsError:
                    if not follows_rules:
                        raise
                    message = "with the rule followed, the game may go on for ever"
                    raise RunError(message, hint="give a rule that comes to an end") from None
            self._solved[follows_rules] = solved
        return self._solved[follows_rules]

    @property
    def _has_only_rules(self) -> bool:
        return all(each.pick for each in choices_in(self.experiment.program))

    def program(self, progress: Progress = None) -> Program:
        """The game with each choice made. If rules make them all, nothing needs to be solved."""
        program = self._with_choices(progress)
        sendable = {
            each: each.but(value=_Callback(self.experiment, number, each.value))
            for number, each in enumerate(callbacks(program))
        }
        return substitute(program, sendable)

    def _with_choices(self, progress: Progress = None) -> Program:
        program = self._ruled
        if self._played is None and self._has_only_rules:
            refuse_rules_that_peek(self.experiment.program, lambda: self.best(progress))
            program = following_rules(program)
            self._played = program.but(body=laid_open(program.body))
        self._played = self._played or played(program, self.by_rules(progress))
        return self._played

    def means(self, follows_rules: bool) -> Iterator[Figure]:
        """Of each output that is a number or a truth. One that is too much work is unknown."""
        program = self.experiment.program
        if not program.outputs:
            return
        best = None if follows_rules else played(without_rules(program), self.best())
        program = silent(best or self._with_choices())
        for number, name in list(enumerate(program.outputs))[1:]:
            if is_numeric(kind := type_of_results(output := sliced(program, number))):
                mean = Bounds()
                with self._budget(None) as budget, suppress(LimitError):
                    budget.allow_only(
                        _WORK_FOR_A_MEAN * min(self.limits.states, DEFAULT_LIMITS.states)
                    )
                    mean = solve(output, budget, Fraction(1, 10**12), ()).mean_bounds
                if budget.timeout:
                    raise LimitError(budget.timeout.message, hint=budget.timeout.raising_it)
                yield Figure(name, mean, kind == TRUTH)

    def playable(self) -> "Playable | None":
        """For compiled trials. Picks come from the solved game itself where they can."""
        from rollin.simulator.games import Playable

        program = self._ruled
        if python_rules_in(program):
            return None
        if not (self._has_only_rules or has_secrets(program) or is_bluffing(program)):
            solved = self.by_rules()
            assert isinstance(solved, Solved)
            policy = solved.first
            return Playable(silent(following_rules(program)), policy.space, policy)
        return without_choices(silent(self._with_choices()), self.limits)


def without_choices(program: Program, limits: Limits) -> "Playable | None":
    """A program for the same compiled trials that games have. None if they cannot run it."""
    from rollin.simulator.games import Playable

    (budget := Budget(limits, None)).lift()
    try:
        space = Space(
            FlowGraph(without_tracking(program)), Plan(), falls_within(budget), budget, False
        )
    except (TooBigError, RollinError):
        return None
    return Playable(program, space)


class _Callback:
    """A function that a strategy calls. Sent to another machine, it solves the game again there."""

    def __init__(
        self, game: Experiment, number: int, function: Callable[..., AnyValue] | None = None
    ) -> None:
        self.game, self.number, self.function = game, number, function

    def __reduce__(self) -> tuple[Any, ...]:
        return _Callback, (self.game, self.number)

    def __call__(self, *values: AnyValue) -> AnyValue:
        if not self.function:
            self.function = list(callbacks(solving(self.game)._with_choices()))[self.number].value
        return self.function(*values)


def solving(experiment: Experiment, method: str | None = None) -> Solving:
    global _latest
    known = _latest
    if not known or (_identity(known.experiment), known.method) != (_identity(experiment), method):
        _latest = known = Solving(experiment, method)
    # What is still unsolved gets this call's time.
    known.limits, known.seconds_spent = experiment.limits, 0
    return known


_latest: Solving | None = None


def _identity(experiment: Experiment) -> object:
    limits = experiment.limits._replace(seconds=0)
    given = [(name, type(value), value) for name, value in experiment.params.items()]
    return (
        experiment.source,
        experiment.syntax.used,
        experiment.name,
        experiment.dialect,
        limits,
        given,
        experiment.rules,
        experiment.tracked,
    )
