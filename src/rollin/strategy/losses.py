"""The regret of a rule of thumb: what each of its choices gives away, times how often it comes up.

In go a game solved for best play and the same game solved under the rule, and out come the rule's
costliest positions. A choice that gives away 2 points, in one game out of ten, costs 0.2. Over all
positions these products add up to the gap between the best value and the rule's.
"""

import heapq
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from rollin.core.nodes import Program
from rollin.errors import LimitError, RunError
from rollin.passes.games import choices_in
from rollin.passes.rules import read_by_rule
from rollin.results.about import params_text
from rollin.results.bounds import Bounds
from rollin.results.strategy import Loss, RuleValue, advice
from rollin.states.policies import GraphPolicy
from rollin.strategy.equilibrium import Equilibrium
from rollin.strategy.tables import Solved

_SHOWN, _MOST_SEARCHED = 5, 30_000


def rule_value(best: Solved | Equilibrium, ruled: Solved | Equilibrium) -> RuleValue:
    """Reports a user's own strategy: its expected score, and the choices where it loses most.

    `best` is the game solved for best play, and `ruled` is the same game under that strategy.
    """
    if isinstance(best, Equilibrium) or isinstance(ruled, Equilibrium):
        return RuleValue(ruled.value, (), None)  # It loses by being known, and in no one position.
    policy = ruled.first
    if not isinstance(policy, GraphPolicy):
        return RuleValue(ruled.value, (), searched=0)
    points = {point.number: point for point in ruled.choices.values() if point.node.pick}
    visits, locations = policy.visits(), policy.graph.column(0)
    nodes = [node for node, at in enumerate(locations) if at in points and visits[node]]
    commonest = heapq.nlargest(_MOST_SEARCHED, nodes, key=visits.__getitem__)
    # A rule may read variables that best play has no use for. Positions that differ only in those
    # are counted together.
    times: dict[tuple[int, tuple[object, ...], int], float] = {}
    for node in commonest:
        point = points[locations[node]]
        position, own = point.position(policy, policy.graph.key(node)), point.node.number
        case = own, best.choices[own].narrowed(point, position), point.by_rule(position)
        times[case] = times.get(case, 0) + visits[node]

    def losses() -> Iterator[Loss]:
        for (number, position, place), often in times.items():
            if (pick := (point := best.choices[number]).get(position)) not in (None, place):
                here = advice(point.decision, position)
                worse, better = sorted([here.options[place].worth, here.options[pick].worth])
                if (cost := Bounds(better.low - worse.high, better.high - worse.low)).low > 0:
                    yield Loss(here, here.options[place].value, cost, often)

    worst = heapq.nlargest(_SHOWN, losses(), key=lambda each: Fraction(each.times) * each.cost.low)
    return RuleValue(ruled.value, tuple(worst), len(commonest) if nodes[_MOST_SEARCHED:] else None)


def refuse_rules_that_peek(
    program: Program, solve_best: Callable[[], Solved | Equilibrium]
) -> None:
    """Raises an error if a user's rule for making a choice reads a hidden variable.

    `solve_best` solves the game, and is called only to find an example for the message.
    """
    for choice in choices_in(program):
        if choice.pick and (peeked := read_by_rule(choice) & choice.hidden):
            seen = {}
            with suppress(LimitError):
                decision = solve_best().choices[choice.number].decision
                seen = dict(zip(decision.variables, next(iter(decision.picks), ()), strict=False))
            seen = {
                n: v for n, v in seen.items() if n.split(".")[0].isidentifier() and v is not None
            }
            where = f"at {choice.place.where}" + f", as when {params_text(seen)}" * bool(seen)
            names = " and ".join(sorted(each.name for each in peeked))
            who = "opponent" if choice.is_opponent else "player"
            message = (
                f"the rule for {choice.name} reads {names}, which the {who} cannot see {where}"
            )
            raise RunError(message, choice.pick.place, "a rule can read only what is not hidden")
