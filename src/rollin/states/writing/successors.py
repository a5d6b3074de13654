"""Generates the successor function, `expand(run, key)`, from a program's flow graph.

That function adds a row for each successor of a state, and gives the state's kind: a choice, a roll
or an end. A *location* is a step at which states are recorded: one that chooses, rolls or observes,
or one that the plan names as a cut. A state is a location with the values that can still matter
there. The steps between two locations are simply run. In Pig, `choose move` with `turn = 7` has two
successors: the next roll with `turn = 7`, and the other player's first roll.
"""

import math
import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

from rollin.core import nodes
from rollin.core.closures import Frame
from rollin.core.facts import draws_dice, no_result, symbols_read, type_of_results
from rollin.core.interpreter import Account
from rollin.core.nodes import Expr, Program
from rollin.core.symbols import Symbol
from rollin.core.tree import find
from rollin.core.types import WHOLE, Type
from rollin.limits import Limits
from rollin.passes.flow import Action, Branch, FlowGraph, Stop, following
from rollin.passes.games import choices_in, illegal_rule, no_options
from rollin.passes.variables.ranges import held_to
from rollin.results.bounds import Bounds
from rollin.states.beyond import UnsettledError, holds_ranges, widened
from rollin.states.heap import Heap
from rollin.states.kernels.layout import END, OPPONENT, PLAYER, TUPLE
from rollin.states.writing.expressions import Expressions
from rollin.states.writing.flow import Paths
from rollin.states.writing.rolls import evaluated_by, rolls_in, with_counts_apart
from rollin.states.writing.source import Source, call, indented
from rollin.values import AnyValue


class Falls(Protocol):
    """The ways that some dice can fall, each with the chance `weight / total`."""

    weights: dict[tuple[AnyValue, ...], int]
    total: int


# The solver is passed in, since this package may not import it. Given some rolls and the variables
# that they read, it gives a function from a frame of those variables to the rolls' outcomes.
Solver: TypeAlias = Callable[[Sequence[Expr], Sequence[Symbol]], Callable[[Frame], Falls]]


class Location(NamedTuple):
    """A step of the program at which states are recorded, with the variables that they hold.

    `step` is None for the two special locations, the start and the end.
    """

    step: int | None
    variables: tuple[Symbol, ...]
    choice: nodes.Choose | None = None
    observation: nodes.Observe | None = None

    @property
    def seen(self) -> tuple[Symbol, ...]:
        """The variables that the players see here."""
        if self.observation:
            return symbols_read(self.observation)
        return tuple(each for each in self.variables if each not in self.unseen)

    @property
    def unseen(self) -> tuple[Symbol, ...]:
        return tuple(each for each in self.variables if self.choice and each in self.choice.hidden)

    @property
    def has_telling_options(self) -> bool:
        """Whether the list of options depends on a hidden variable, and so reveals something."""
        return bool(self.choice and self.choice.options.reads & self.choice.hidden)


class Plan(NamedTuple):
    """Which variables to leave out of states or cap, and which extra steps get states."""

    rewards: Sequence[Symbol] = ()
    """Variables left out of states. What an edge adds to them is paid as that edge's gain."""
    stakes: Sequence[Symbol] = ()
    """Variables that are capped at the frontier. What is cut off is paid like a reward."""
    rising: Collection[Symbol] = ()
    """The stakes to which nothing negative may be added. If it is, `StakeFellError` is raised."""
    cuts: Collection[int] = ()
    """Steps to make into locations even if they neither roll nor choose."""
    caps: Mapping[Symbol, Bounds] = {}
    """The counters, each with the range to which a state holds it."""
    widens: bool = False
    """Whether a stake past the frontier becomes a `Beyond`, and not the frontier itself."""


def locations_of(graph: FlowGraph, plan: Plan) -> list[Location]:
    """Lists the points of a program at which game states are recorded, with their variables.

    They are the start, the end, each step that chooses, observes or rolls, and `plan.cuts`.
    """
    result = Symbol("result", type_of_results(graph.program) or WHOLE)
    found = [Location(None, ()), Location(None, (result, Symbol("its type")))]
    for at, step in enumerate(graph.steps):
        values = evaluated_by(step)
        live = tuple(sorted(graph.live[at].difference(plan.rewards), key=graph.program.slots.get))  # type: ignore[arg-type]
        if choices := choices_in(*values):
            found.append(Location(at, live, choices[0]))
        elif observations := find(nodes.Observe, *values):
            found.append(Location(at, live, observation=observations[0]))
        elif at in plan.cuts or any(map(draws_dice, values)):
            found.append(Location(at, live))
    return found


class Successors:
    """The generated code that lists a state's successors, and the chances and gains it meets."""

    def __init__(
        self, graph: FlowGraph, plan: Plan, heap: Heap, solver: Solver, limits: Limits
    ) -> None:
        self.graph, self.plan, self.heap, self._solver = graph, plan, heap, solver
        self.source = Source(heap)
        self.expressions = Expressions(self.source, limits, self._function_body, plan.widens)
        self.locations = locations_of(graph, plan)
        self.location_at = {each.step: number for number, each in enumerate(self.locations)}
        self.width = 1 + max(len(each.variables) for each in self.locations)
        self.result_types: dict[Type, int] = {}
        """The number of each type that a result has. Endings need not agree on one."""
        self.chances = [Fraction(1)]
        """The chances of the outcomes of each distinct roll, one roll after another."""
        self._chances_at: dict[tuple[int, ...], int] = {(1, 1): 0}
        paid = (*plan.rewards, *plan.stakes)
        self.gains: dict[tuple[AnyValue, ...], int] = {(0,) * len(paid): 0}
        """Numbers each distinct gain, which is a tuple of the rewards and each stake's excess."""
        self._gain = self.source.table(len(paid), self._numbered_gain)
        self._held, self._excess = (self.source.table(2, partial(self._cut, at)) for at in (0, 1))
        self._capped = {
            symbol: self.source.table(1, partial(self._cap, cap))
            for symbol, cap in plan.caps.items()
            if heap.boxes_numbers or symbol.type is not WHOLE
        }
        self._paths = Paths(graph, self.expressions, self._is_end, self._arrival, self._action)
        self._write_expand()

    def _named(self, location: Location, words: Sequence[int]) -> dict[str, AnyValue]:
        pairs = zip(location.variables, words, strict=False)
        return {s.name: self.heap.decoder(s.type)(word) for s, word in pairs if s in location.seen}

    def declared(self, program: Program) -> list[str]:
        """The line that marks all of a program's variables as unset, apart from its parameters.

        It is needed since, in a loop, a line that reads a variable may come before one that sets
        it.
        """
        names = self._names([each for each in program.slots if each not in program.params])
        return [" = ".join([*names, str(self.heap.unset)])] * bool(names)

    def _names(self, symbols: Collection[Symbol]) -> list[str]:
        return list(map(self.source.name_of, symbols))

    def _write_expand(self) -> None:
        lines = ["run[EXPANSIONS] += 1"]
        for number, location in enumerate(self.locations):
            if number != END:
                name = self.source.function(["key"], self._expansion(location), is_inlined=False)
                lines.append(f"if key[0] == {number}: return {name}(run, key)")
        self.source.function(["key"], [*lines, "return ENDED"], "expand")
        self.source.row_adder(self.width + bool(self.plan.rewards or self.plan.stakes))

    def _expansion(self, location: Location) -> list[str]:
        """The body of the function that lists the successors of the states at one location."""
        names = self._names(location.variables)
        held = [f"held{at} = key[{at + 1}]" for at in range(len(names))]
        afresh = [f"{name} = held{at}" for at, name in enumerate(names)]
        afresh += [f"{name} = 0" for name in self._names(self.plan.rewards)]
        held[:0] = self.declared(self.graph.program)
        if location.step is None:
            return [*held, *afresh, *self._paths.lines([self.graph.start]), "return 0"]
        if location.choice:
            head, each, kind = self._options(location)
            values = ["ruled" if location.choice.pick else "place"]
        else:
            head, each, kind, values = self._falls(location.step)
        body = [*afresh, *each, *self._step_with(location.step, values), "if run[STOP]: break"]
        return [
            *held,
            *afresh,
            *head,
            "for place in range(count):",
            *indented(body),
            f"return {kind}",
        ]

    def _options(self, location: Location) -> tuple[list[str], list[str], object]:
        """Generates the code for going through the options of the choice at `location`.

        It gives the lines to run first, the lines for each option (none), and who chooses: PLAYER
        or OPPONENT.
        """
        choice = location.choice
        assert choice

        def refuse(_account: Account, words: Sequence[int]) -> int:
            raise no_options(choice, self._named(location, words))

        names = self._names(location.variables)
        head = [
            f"run[OPTIONS] = {self.expressions.value(choice.options)}",
            "count = length(run, run[OPTIONS])",
            f"if rarely(count == 0): {call(self.source.table(len(names), refuse), *names)}",
        ]
        if choice.pick:  # A rule of thumb leaves one edge.
            head.append(f"count, ruled = 1, {self.expressions.value(choice.pick)}")
        if isinstance(choice.pick, nodes.Apply):  # It gives a value, which may be no option.
            parts = [each for each in choice.pick.parts[:2] if isinstance(each, Expr)]

            def refuse_rule(_account: Account, words: Sequence[int]) -> int:
                options, given = (
                    self.heap.decoder(p.type)(w) for p, w in zip(parts, words, strict=False)
                )
                raise illegal_rule(choice, options, given, self._named(location, words[2:]))

            table = self.source.table(2 + len(names), refuse_rule)
            refusal = call(table, *map(self.expressions.value, parts), *names)
            head.append(f"if rarely(ruled < 0): {refusal}")
        return head, [], OPPONENT if choice.is_opponent else PLAYER

    def _falls(self, at: int) -> tuple[list[str], list[str], object, list[str]]:
        """Generates the code for going through the outcomes of the dice rolled at step `at`.

        It gives the lines to run first, the lines for each outcome, code for where the roll's
        chances begin in `self.chances`, and code for the step's values. A memo table holds each
        roll as one tuple: where its chances begin, then its outcomes.
        """
        dice, symbols, values = rolls_in(evaluated_by(self.graph.steps[at]))
        write = (
            self.expressions.test
            if isinstance(self.graph.steps[at], Branch)
            else self.expressions.value
        )
        texts = list(map(write, values))
        if not dice:
            return ["count = 1"], [], 0, texts
        dice, counts = with_counts_apart(dice)
        read, encoders = symbols_read(*dice), [self.heap.encoder(each.type) for each in dice]
        odds, frame = self._solver(dice, read), self.source.framer(read)

        def fill(account: Account, words: Sequence[int]) -> int:
            if any(map(holds_ranges, values := frame(account, words))):
                raise UnsettledError
            falls = odds(values)
            listed = [word for fall in falls.weights for word in map(operator.call, encoders, fall)]
            return self.heap.packed((self._place_of_chances(falls), *listed), TUPLE)

        table = self.source.table(len(read), fill, is_counted=True)
        head = [
            *(f"{self.source.name_of(s)} = {self.expressions.value(e)}" for s, e in counts.items()),
            f"falls = {call(table, *self._names(read))}",
            f"count = (length(run, falls) - 1) // {len(dice)}",
        ]
        each = [
            f"{name} = item(run, falls, {1 + number} + place * {len(dice)})"
            for number, name in enumerate(self._names(symbols))
        ]
        return head, each, "item(run, falls, 0)", texts

    def _place_of_chances(self, falls: Falls) -> int:
        """The index in `self.chances` at which the chances of a roll's outcomes begin.

        They are appended if new, so a d6 adds six entries of 1/6, which later d6 rolls share.
        """
        if (key := (falls.total, *falls.weights.values())) not in self._chances_at:
            self._chances_at[key] = len(self.chances)
            shares = {ways: Fraction(ways, falls.total) for ways in set(key[1:])}
            self.chances += map(shares.__getitem__, key[1:])
        return self._chances_at[key]

    def _step_with(self, at: int, values: Sequence[str]) -> list[str]:
        """Lines of code that carry out step `at`, then run on to the next recorded state.

        `values` has the source code for what the step assigns, tests or returns.
        """
        step = self.graph.steps[at]
        if isinstance(step, Stop):
            return self._ending(at, values)
        if isinstance(step, Branch):
            return self._paths.lines(following(step), values[0])
        return [*self._action(at, values), *self._paths.lines([step.next])]

    def _action(self, at: int, values: Sequence[str] | None = None) -> list[str]:
        """Lines of code for the assignment at step `at`, with `values` as its right side if given.

        They check that a `rising` stake has not fallen.
        """
        lines, step = self._paths.assignment(at, values), self.graph.steps[at]
        assert isinstance(step, Action) and isinstance(step.statement, nodes.Assign)
        for symbol, value in zip(step.statement.targets, step.statement.values, strict=True):
            if symbol in self.plan.rising and symbol in value.reads:
                name = self.source.name_of(symbol)
                is_less = f"{name} < was_{name}"
                if not self._is_a_word(symbol):
                    is_less = call(self.source.table(2, self._is_less), name, f"was_{name}")
                lines = [f"was_{name} = {name}", *lines, f"if {is_less}: ask(run, FELL)"]
        return lines

    def _is_a_word(self, stake: Symbol) -> bool:
        """Whether the stake's word is its value, so that kernels can compare it themselves."""
        return stake.type is WHOLE and not (self.plan.widens or self.heap.boxes_numbers)

    def _is_less(self, _account: Account, words: Sequence[int]) -> int:
        return int(self.heap.value(words[0]) < self.heap.value(words[1]))

    def _is_end(self, at: int) -> bool:
        return at in self.location_at or isinstance(self.graph.steps[at], Stop)

    def _arrival(self, at: int) -> list[str]:
        """Lines of code that output the state reached at step `at`, or the game's result there."""
        if at not in self.location_at:
            step = self.graph.steps[at]
            return self._ending(at, list(map(self.expressions.value, evaluated_by(step))))
        location = self.locations[self.location_at[at]]
        words = [self.word_in_key(each) for each in location.variables]
        return [self._paying(at, location.variables), *self._row(self.location_at[at], words)]

    def word_in_key(self, symbol: Symbol) -> str:
        """Source code for a variable's word in a state: held to its cap, or to the frontier."""
        name = self.source.name_of(symbol)
        if symbol in self._capped:
            return call(self._capped[symbol], name)
        if cap := self.plan.caps.get(symbol):
            return f"max({name}, {cap.low})" if cap.high == math.inf else f"min({name}, {cap.high})"
        if symbol not in self.plan.stakes:
            return name
        if self._is_a_word(symbol):
            return f"min({name}, run[FRONTIER])"
        return call(self._held, name, "run[FRONTIER]")

    def _cap(self, cap: Bounds, _account: Account, words: Sequence[int]) -> int:
        return self.heap.word(held_to(cap, self.heap.value(words[0])))

    def _cut(self, part: int, _account: Account, words: Sequence[int]) -> int:
        """The word for a stake as a state holds it (part 0), or for its excess (part 1)."""
        value, frontier = map(self.heap.value, words)
        if self.plan.widens:
            return self.heap.word(widened(value, frontier)[part])
        return self.heap.word((min(value, frontier), max(0, value - frontier))[part])

    def _ending(self, at: int, values: Sequence[str]) -> list[str]:
        given = next((each.type for each in evaluated_by(self.graph.steps[at])), WHOLE)
        number = self.result_types.setdefault(given, len(self.result_types))
        cleared = [f"{name} = 0" for name in self._names(self.plan.rewards)]
        result = values[0] if values else call(self.source.table(0, self._no_result))
        return [
            self._paying(at, ()),
            *cleared,
            f"result = {result}",
            *self._row(END, ["result", str(number)]),
        ]

    def _paying(self, at: int, held: Collection[Symbol]) -> str:
        """The line of code that sets `gain` on coming to step `at`, where a state has `held`.

        A reward that is dead there has been passed on to another, which pays for both.
        """
        name_of, live = self.source.name_of, self.graph.live[at]
        paid = [name_of(each) if each in live else "0" for each in self.plan.rewards]
        for stake in self.plan.stakes:
            excess = call(self._excess, name_of(stake), "run[FRONTIER]")
            if self._is_a_word(stake):
                excess = f"max(0, {name_of(stake)} - run[FRONTIER])"
            paid.append(excess if stake in held else "0")
        return f"gain = {call(self._gain, *paid)} if {' | '.join(paid)} else 0" if paid else "pass"

    def _row(self, location: int, words: Sequence[str]) -> list[str]:
        padded = [str(location), *words, *["0"] * (self.width - 1 - len(words))]
        padded += ["gain"] * bool(self.plan.rewards or self.plan.stakes)
        return [call("add_row", *padded)]

    def _numbered_gain(self, _account: Account, words: Sequence[int]) -> int:
        return self.gains.setdefault(tuple(map(self.heap.value, words)), len(self.gains))

    def _no_result(self, _account: Account, _words: Sequence[int]) -> int:
        error = no_result(program := self.graph.program)
        if program.goal:
            error.hint = f"add a last '{program.goal}' line for that case"
        raise error

    def _function_body(self, program: Program) -> list[str]:
        graph = FlowGraph(program)

        def returning(at: int) -> list[str]:
            return [
                f"return {self.expressions.value(each)}" for each in evaluated_by(graph.steps[at])
            ]

        paths = Paths(graph, self.expressions, lambda at: not following(graph.steps[at]), returning)
        return [
            *self.declared(graph.program),
            *paths.lines([graph.start]),
            "return NOTHING",
        ]
