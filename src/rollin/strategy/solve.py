"""Solves a game for best play, by the first of these methods that applies to it.

    bluffing    one side may know what the other does not, as in Liar's Dice, so both mix
    beliefs     it has hidden variables, as Monty Hall does, and becomes a belief MDP
    stakes      it has a stake, as a turn of Pig does, and is bounded from both sides
    turns       it is large and has turns that ignore their card, as Yahtzee does
    fractions   its graph is small enough for policy iteration in exact fractions
    bounds      any other: interval iteration on the whole graph

A program with choices goes in, and its `Policy` comes out; or for a game of bluff, its mixes.
"""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial

from rollin.core.nodes import Program
from rollin.errors import RunError
from rollin.methods import UnsuitedError, forcing
from rollin.passes.games import has_secrets
from rollin.passes.pipelines import game_graph
from rollin.passes.variables.rates import Payouts
from rollin.results.bounds import Bounds
from rollin.states import solving
from rollin.states.beliefs import BeliefGraph
from rollin.states.bluffing.solving import Bluffing
from rollin.states.bluffing.stretches import TrueGame
from rollin.states.bounded import bounded, is_narrow
from rollin.states.cards import Cards, NoGainError
from rollin.states.components import Components, Payoffs, Solution
from rollin.states.exact import Exact, never_ends
from rollin.states.graph import Graph
from rollin.states.policies import CardPolicy, GraphPolicy, Policy
from rollin.states.sizing import EndlessError, SizeWatch, how_to_cap
from rollin.states.solving import payoffs_of, solution_of, with_numbers_that_fit
from rollin.states.space import Meter, Space, StakeFellError
from rollin.states.turns import turns_in
from rollin.states.writing.successors import Plan, Solver
from rollin.values import Number

_FIRST_FRONTIER, _LAST_FRONTIER = 64, 2**26
_QUICK = 30_000  # Edges. Below this a frontier moves out faster, and no turn is looked for.


class Game:
    """A program with choices, analysed and ready to be solved. `forced` names a method to use."""

    def __init__(
        self, program: Program, solver: Solver, meter: Meter, forced: str | None = None
    ) -> None:
        self.has_secrets, self.solver, self.meter = has_secrets(program), solver, meter
        self.flow, self.forced = game_graph(program), forced
        payouts = Payouts(self.flow)
        self.rewards, self.stakes = payouts.rewards, payouts.stakes
        # A counter's exact value may be a clue to a secret.
        self.caps = {} if self.has_secrets else payouts.variables.caps()
        self.sign = -1 if program.goal == "minimize" else 1
        self._worths = [self.sign * worth for worth in self.rewards.values()]

    def solve(self, least_frontier: int = 0) -> Policy:
        """The best strategy, with any stake followed at least as far as `least_frontier`."""

        def attempt(boxes_numbers: bool) -> Policy:
            return _Methods(self, least_frontier, boxes_numbers).policy()

        policy = with_numbers_that_fit(attempt, self.meter.limits.digits)
        if policy.value.low == -math.inf:
            raise never_ends("however it is played, it may go on for ever")
        return policy

    def bluffing(self) -> Bluffing:
        """Each side's mixed strategy. No other method applies to a game of bluff."""

        def attempt(boxes_numbers: bool) -> Bluffing:
            if self.forced not in (None, "bluffing"):
                raise UnsuitedError("one side knows what the other does not")
            space = Space(
                self.flow, Plan(list(self.rewards)), self.solver, self.meter, boxes_numbers
            )
            with (watch := SizeWatch("game")).explaining(graph := Graph(space)):
                graph.explore(watch)
            return Bluffing(TrueGame(graph, self.payoffs(graph)))

        solving = partial(with_numbers_that_fit, attempt, self.meter.limits.digits)
        return forcing(self.forced or "bluffing", solving)

    def payoffs(self, graph: Graph, excess: Iterable[Number] = ()) -> Payoffs:
        """`excess` has what is paid for each point by which each stake passes the frontier."""
        return payoffs_of(graph, [*self._worths, *excess], self.sign)


class _Methods:
    """Each method gives a policy, or raises `UnsuitedError`."""

    def __init__(self, game: Game, least_frontier: int, boxes_numbers: bool) -> None:
        self.game, self.least_frontier, self.boxes_numbers = game, least_frontier, boxes_numbers
        self.plan = Plan(list(game.rewards), caps=game.caps)

    def policy(self) -> Policy:
        methods: dict[str, Callable[[], Policy]] = {
            "bluffing": _by_bluffing,
            "beliefs": self._by_beliefs,
            "stakes": self._by_stakes,
            "turns": self._by_turns,
            "fractions": partial(self._by_one_graph, _in_fractions),
            "bounds": partial(self._by_one_graph, _within_bounds),
        }
        if name := self.game.forced:
            policy = forcing(name, methods[name])
            policy.method = name
            return policy
        for name in ("beliefs", "stakes", "turns"):
            with suppress(UnsuitedError):
                policy = methods[name]()
                policy.method = name
                return policy
        whole = self._by_one_graph(solution_of)
        whole.method = "fractions" if whole.worst[1].unit == 1 else "bounds"
        return whole

    def _space(self, plan: Plan) -> Space:
        return Space(self.game.flow, plan, self.game.solver, self.game.meter, self.boxes_numbers)

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._space(self.plan))

    def _refuse_secrets(self) -> None:
        if self.game.has_secrets:
            raise UnsuitedError("the game has hidden variables")

    def _by_one_graph(self, solve: Callable[[Components, Payoffs], Solution]) -> GraphPolicy:
        with (watch := SizeWatch("game")).explaining(graph := self._graph):
            graph.explore(watch)
            payoffs = self.game.payoffs(graph)
            if self.game.has_secrets:
                graph = BeliefGraph(graph, payoffs)
                payoffs = graph.payoffs
            graph.drop_index()
            solved = payoffs, solve(Components(graph), payoffs)
        policy = GraphPolicy(graph, solved, solved)
        if self.game.has_secrets:
            policy.results = Bounds()  # An end's result is only a mean over what stayed hidden.
        return policy

    def _by_beliefs(self) -> Policy:
        if not self.game.has_secrets:
            raise UnsuitedError("nothing is hidden from a choice")
        return self._by_one_graph(solution_of)

    def _by_turns(self) -> Policy:
        self._refuse_secrets()
        if not self.game.forced:
            with (watch := SizeWatch("game")).explaining(self._graph):
                if self._graph.explore(watch, _QUICK // 2):
                    raise UnsuitedError("the game is small")
        if not (turns := turns_in(self.game.flow, self.game.rewards)):
            raise UnsuitedError("no stretch of play ignores the rest of the position")
        cuts = {step for turn in turns for step in (turn.entry, *turn.exits, *turn.late_exits)}
        try:
            space = self._space(self.plan._replace(cuts=cuts))
            cards = Cards(space, turns, SizeWatch("game"))
            with cards.watch.explaining(cards.graph):
                cards.explore(least_edges=0 if self.game.forced else solving.SMALL)
                value = cards.solve(self.game.payoffs(cards.graph))
        except NoGainError:
            raise UnsuitedError("its turns cannot be solved apart") from None
        if not is_narrow(value):
            raise UnsuitedError("its bounds do not come together")
        return CardPolicy(cards, value)

    def _by_stakes(self) -> Policy:
        self._refuse_secrets()
        if not (stakes := self.game.stakes):
            raise UnsuitedError("no total grows until it is banked or lost")
        tested = (symbol for symbol, each in stakes.items() if each.tested_up_to is not None)
        rising = [each for each in tested if stakes[each].step.low < 0]
        space = self._space(self.plan._replace(stakes=list(stakes), rising=rising))
        try:
            return self._from_both_sides(space)
        except StakeFellError:
            raise UnsuitedError("a total that the rules test can fall") from None

    def _from_both_sides(self, space: Space) -> Policy:
        """Pays each stake's excess at its lowest rate and at its highest, and compares the games.

        The frontier moves out until the two agree.
        """
        game, stakes = self.game, self.game.stakes
        # The least that a stake can gain is its unit, so that its scale makes no difference.
        unit = max(int(max(1, each.step.low)) for each in stakes.values())
        tested = (2 * (each.tested_up_to or 0) for each in stakes.values())
        space.frontier = max(_FIRST_FRONTIER * unit, self.least_frontier, *tested)
        rates = [[game.sign * rate for rate in each.rates] for each in stakes.values()]
        was_narrow = False
        while space.frontier <= _LAST_FRONTIER * unit:
            graph, watch = Graph(space), SizeWatch("game", ignores=stakes)
            with watch.explaining(graph):
                graph.explore(watch)
                if not (components := Components(graph)).has_cycles:
                    raise UnsuitedError("the game must end, so its totals need no frontier")
                sides = [game.payoffs(graph, map(end, rates)) for end in (min, max)]
                worst = sides[0], solution_of(components, sides[0])
                used = (
                    {graph.gains[edge] for edge in range(graph.edge_count)}
                    if graph.edge_count < _QUICK
                    else range(len(sides[0].gains))
                )
                if all(sides[0].gains[each] == sides[1].gains[each] for each in used):
                    return GraphPolicy(graph, worst, worst)
                try:
                    policy = GraphPolicy(
                        graph, worst, (sides[1], solution_of(components, sides[1]))
                    )
                except RunError:  # With the excess paid in full, the player gains for ever.
                    break
            # Bounds that are close enough get one more cheap try at an exact fraction.
            is_last_try = was_narrow or graph.edge_count > _QUICK
            was_narrow = is_narrow(policy.value)
            if policy.value.exact is not None or (was_narrow and is_last_try):
                return policy
            space.frontier *= 4 if graph.edge_count < _QUICK else 2
        name = next(iter(stakes)).name
        hint = f"cap it where it grows, {how_to_cap(name)}"
        raise EndlessError(
            f"{name} keeps growing, and no bound on what that is worth can be proven", hint=hint
        )


def _by_bluffing() -> Policy:
    raise UnsuitedError("no side knows what the other does not")


def _in_fractions(components: Components, payoffs: Payoffs) -> Solution:
    return Exact(components, payoffs, math.inf).solution()


def _within_bounds(components: Components, payoffs: Payoffs) -> Solution:
    if not (solution := bounded(components, payoffs)):
        raise UnsuitedError("its bounds do not come together, as when a player can stall for free")
    return solution
