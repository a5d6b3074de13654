"""Writes a strategy into a game, so that any engine can run it: each `Choose` gets its `pick`.

A pick is a list to look in where the positions are a few small numbers, and otherwise a call to
Python. With hidden variables, the program also keeps the number of the player's belief.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import call
from typing import TypeAlias

from rollin.core import nodes
from rollin.core.facts import rewritten
from rollin.core.nodes import Apply, Assign, Block, Chain, Choose, Const, Expr, Program, var
from rollin.core.symbols import Symbol
from rollin.core.tree import find, substitute
from rollin.core.types import TRUTH, WHOLE, ListType
from rollin.errors import Place, RunError
from rollin.passes.flow import Action, FlowGraph
from rollin.passes.games import choices_in, illegal_rule
from rollin.passes.outputs import sliced
from rollin.passes.pipelines import for_best_play, game_graph
from rollin.passes.rules import with_options_held
from rollin.passes.secret_marks import laid_open
from rollin.passes.variables.rates import Payouts
from rollin.states.beliefs import BeliefGraph
from rollin.states.writing.rolls import evaluated_by
from rollin.strategy.calling import calling
from rollin.strategy.equilibrium import Equilibrium
from rollin.strategy.remembering import Remembering
from rollin.strategy.tables import ChoicePoint, Solved
from rollin.values import AnyValue, List

Picker: TypeAlias = Callable[[ChoicePoint], Callable[..., int]]
"""Takes a choice, and gives a function from a position's values to the index of an option."""

_LARGEST_LIST, _MOST_LISTED = 1_000_000, 200_000


def following_rules(program: Program) -> Program:
    """The program with a check added to each rule that the user gave for making a choice.

    If a rule gives no legal option, the check raises an error that shows the visible variables.
    """
    if not any(choice.pick for choice in choices_in(program)):
        return program
    flow, checked = FlowGraph(program), {}
    # To read a reward, or a counter that only an output wants, would put it in the solver's states.
    rewards = Payouts(game_graph(for_best_play(program, follows_rules=True))).rewards
    wanted = (sliced(program, 0) if program.outputs else program).slots.keys() - rewards.keys()
    for step, live in zip(flow.steps, flow.live, strict=True):
        if isinstance(step, Action) and not isinstance(step.statement, Assign):
            continue  # It prints or asks.
        for choice in choices_in(*evaluated_by(step)):
            if pick := choice.pick:
                place, rule = choice.place, pick.args[1] if isinstance(pick, Apply) else pick
                shown = (live & {*wanted, *choice.reads}) - choice.hidden
                seen = sorted(shown, key=flow.program.slots.__getitem__)
                seen = [each for each in seen if each.is_named and not each.may_be_unset]
                refuse = partial(_refuse_rule, choice, [each.name for each in seen])
                told = (choice.options, rule, *(var(place, each) for each in seen))
                error = Apply(place, "refuse", (Const(place, refuse), *told))
                is_legal = Apply(place, ">=", (pick, Const(place, 0)), type=TRUTH)
                if not isinstance(pick, Apply):  # It is an index, and fails only with no options.
                    size = Apply(place, "length", (choice.options,))
                    is_legal = Apply(place, "<", (pick, size), type=TRUTH)
                checked[choice] = choice.but(pick=nodes.Choice(place, is_legal, pick, error))
    return program.but(body=with_options_held(substitute(program, checked).body))


def _refuse_rule(
    choice: Choose, names: Sequence[str], options: AnyValue, given: AnyValue, *seen: AnyValue
) -> int:
    raise illegal_rule(choice, options, given, dict(zip(names, seen, strict=True)))


def played(program: Program, solved: Solved | Equilibrium, picker: Picker | None = None) -> Program:
    """The program with a strategy written in, so that it makes all its own choices.

    A choice for which the user gave a rule follows it. Any other asks `picker`, or with no `picker`
    takes the best option according to `solved`.
    """
    if isinstance(solved, Equilibrium):
        return Remembering(solved, None).program(following_rules(program))
    if isinstance(solved.first.graph, BeliefGraph):
        return _Believing(solved, solved.first.graph, picker).program(program)
    program, made = following_rules(program), {}
    for choice in choices_in(program):
        point = solved.choices.get(choice.number)
        if point and not choice.pick:
            quick = None if picker else _looking_up(point)
            made[choice] = choice.but(
                pick=quick or _asking(point, picker(point) if picker else point.played)
            )
    return substitute(program, made)


def callbacks(program: Program) -> Iterator[Const]:
    """The constants that hold Python functions, which is how a solved game looks up its picks."""
    return (each for each in find(Const, program) if callable(each.value))


def _asking(choice: ChoicePoint, pick: Callable[..., int]) -> Expr:
    """An expression that makes a choice by calling `pick` with the variables' current values."""
    place = choice.node.place
    for symbol, name in zip(choice.variables, choice.names, strict=True):
        if symbol.may_be_unset and next(choice.matching({name: None}), None):
            hint = "give it one at the start of the game"
            raise RunError(f"{name} may have no value yet at this choice", place, hint)
    return calling(place, pick, *(var(place, each) for each in choice.variables))


def _looking_up(choice: ChoicePoint) -> Expr | None:
    """An expression that reads a choice's best option from a constant list.

    The list is indexed by the variables' values, which is quicker than calling Python. It gives
    None unless the choice has few states, made only of whole numbers and booleans.
    """
    place, variables = choice.node.place, choice.variables
    is_plain = all(each.type in (WHOLE, TRUTH) and not each.may_be_unset for each in variables)
    if not is_plain or len(choice) > _MOST_LISTED or choice.solved.stakes:
        return None
    picks = dict(choice.items())
    if len(set(picks.values())) < 2:
        return Const(place, next(iter(picks.values()), 0))
    terms: list[Expr] = []
    size, offset, places = 1, 0, [0] * len(picks)
    for symbol, column in zip(variables, zip(*picks, strict=True), strict=True):
        if None in column:  # What a function will return has no value while it is choosing.
            if any(each is not None for each in column):
                return None
            continue
        low, high = min(column), max(column)
        if low < high:
            held: Expr = var(place, symbol)  # A counter may be past its cap.
            for op, end in (("max", low), ("min", high)) * (symbol in choice.solved.game.caps):
                held = Apply(place, op, (held, Const(place, end)))
            terms.append(Chain(place, (held, Const(place, size)), ("*",)))
            places = [at + (value - low) * size for at, value in zip(places, column, strict=True)]
            size, offset = size * (high - low + 1), offset - low * size
        if size > _LARGEST_LIST:
            return None
    table = [0] * size
    for at, pick in zip(places, picks.values(), strict=True):
        table[at] = pick
    index = Chain(place, (Const(place, offset), *terms), ("+",) * len(terms))
    return Apply(place, "item", (Const(place, List(table), type=ListType(WHOLE, size)), index))


class _Believing:
    """Rewrites a game with hidden variables so that it tracks the player's belief and picks by it.

    The belief is a node of the `BeliefGraph`. It is updated from what is seen and from nothing
    else, so no pick can cheat.
    """

    def __init__(self, solved: Solved, graph: BeliefGraph, picker: Picker | None) -> None:
        self.solved, self.graph, self.picker = solved, graph, picker
        self.belief = Symbol("the belief")
        self.locations = {
            (type(mark), mark.number): number
            for number, location in enumerate(graph.true.locations)
            if (mark := location.choice or location.observation)
        }

    def program(self, program: Program) -> Program:
        start = Assign(program.place, (self.belief,), (Const(program.place, 0),))
        body = rewritten(following_rules(program).body, self._statement)
        return program.but(body=laid_open((start, *body)))

    def _statement(self, statement: nodes.Statement) -> Block:
        """Gives the statement, with code added to track what the player knows of hidden values.

        Only a choice or an observation changes that. Other statements are kept as they are.
        """
        match statement:
            case Assign(values=[Choose() | nodes.Observe() as mark]):
                if (number := self.locations.get((type(mark), mark.number))) is None:
                    return (statement,)  # No run comes here.
            case _:
                return (statement,)
        place, location = statement.place, self.graph.true.locations[number]
        belief = var(place, self.belief)
        seen: list[Expr] = [var(place, each) for each in location.seen]
        seen += [mark.options] if isinstance(mark, Choose) and location.has_telling_options else []
        coders = [self.graph.space.heap.encoder(each.type) for each in seen]
        update = self._updating(place, partial(self._after_seeing, number, coders), *seen)
        if not isinstance(mark, Choose):
            return (update,)
        point = self.solved.choices[mark.number]
        pick = self.picker(point) if self.picker else point.played
        choice = mark.but(
            pick=mark.pick or calling(place, partial(self._picked, point, pick), belief)
        )
        taken = Const(place, 0) if mark.pick else var(place, statement.targets[0])
        return (
            update,
            statement.but(values=(choice,)),
            self._updating(place, self._after_taking, taken),
        )

    def _updating(self, place: Place, function: Callable[..., int], *args: Expr) -> Assign:
        return Assign(
            place, (self.belief,), (calling(place, function, var(place, self.belief), *args),)
        )

    def _after_seeing(
        self, location: int, coders: list[Callable[..., int]], belief: int, *seen: AnyValue
    ) -> int:
        with self.graph.space.lock:
            words = (location, *map(call, coders, seen))
        try:
            return self.graph.after_seeing(belief, words)
        except KeyError:  # The simulator tabulates every case, reached or not.
            raise RunError("no game comes to this position") from None

    def _picked(self, point: ChoicePoint, pick: Callable[..., int], belief: int) -> int:
        return pick(*point.position(self.solved.first, self.graph.key(belief)))

    def _after_taking(self, belief: int, place: int) -> int:
        return int(self.graph.targets[self.graph.firsts[belief] + place])
