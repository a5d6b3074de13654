"""Writes mixed strategies into a game of bluff, so that any engine can run it.

Each side gets a variable that numbers its history. That is updated from what the side sees and from
nothing else, so no pick can cheat. A pick is then a die whose faces are the options' places.
"""

from collections.abc import Callable, Sequence
from functools import partial

from rollin.core import nodes
from rollin.core.facts import rewritten
from rollin.core.list_functions import weighted_faces
from rollin.core.nodes import Assign, Block, Choose, Const, Expr, Observe, Program, var
from rollin.core.symbols import Symbol
from rollin.core.types import POOL, WHOLE, Type
from rollin.errors import RunError
from rollin.passes.conversions import total
from rollin.passes.secret_marks import laid_open
from rollin.results.roll import MIXING
from rollin.states.bluffing.events import Sight, asked, begins_a_subgame, observed
from rollin.strategy.calling import calling
from rollin.strategy.equilibrium import Equilibrium, MixedPoint, Spot
from rollin.values import AnyValue

Referee = Callable[[MixedPoint, Spot, int | None], int]
"""It is given the place that the opponent's die has picked, or None, and gives the one to take."""


class Remembering:
    def __init__(self, solved: Equilibrium, referee: Referee | None) -> None:
        self._solved, self._referee, self._graph = solved, referee, solved.true.graph
        self._memories = Symbol("the player's history"), Symbol("the opponent's history")
        self._spots = [Spot(0, ())]
        self._numbers = {self._spots[0]: 0}
        self._starts = {
            each.observation.number: at
            for at, each in enumerate(self._graph.locations)
            if each.observation and begins_a_subgame(each)
        }
        self._roots = {tuple(self._graph.key(root)): root for root in solved.true.subgames}

    def program(self, program: Program) -> Program:
        start = Assign(program.place, self._memories, (Const(program.place, 0),) * 2)
        return program.but(body=laid_open((start, *rewritten(program.body, self._statement))))

    def _statement(self, statement: nodes.Statement) -> Block:
        place = statement.place
        match statement:
            case Assign(values=[Observe() as mark]) if mark.number in self._starts:
                at = self._starts[mark.number]
                live = [var(place, each) for each in self._graph.locations[at].variables]
                first, second = self._memories
                begun = calling(place, partial(self._beginning, at), *live)
                return Assign(place, (first,), (begun,)), Assign(
                    place, (second,), (var(place, first),)
                )
            case Assign(values=[Observe() as mark]) if mark.seen:
                sides = (at for at, side in enumerate(nodes.SIDES) if side & mark.audience)
                return tuple(self._seeing(at, partial(observed, mark), mark.seen) for at in sides)
            case Assign(values=[Choose() as choice]):
                return self._choosing(statement, choice)
        return (statement,)

    def _choosing(self, statement: Assign, choice: Choose) -> Block:
        place, side = statement.place, int(choice.is_opponent)
        asking = self._seeing(side, lambda values: asked(choice, *values), [choice.options])
        if choice.pick or not (point := self._solved.choices.get(choice.number)):
            return asking, statement
        memory, picked = var(place, self._memories[side]), Symbol("the pick")
        faces = calling(place, partial(self._die, side), memory)
        pick = total(nodes.Dice(place, Const(place, 1), faces, label=MIXING, type=POOL | WHOLE))
        if referee := self._referee:
            judged = partial(self._judged, referee, point)
            pick = calling(place, judged, memory, *[pick] * side)
        made = statement.but(values=(choice.but(pick=var(place, picked)),))
        return asking, Assign(place, (picked,), (pick,)), made

    def _seeing(
        self, side: int, sight: Callable[[Sequence[AnyValue]], Sight], seen: Sequence[Expr]
    ) -> Assign:
        def after(number: int, *values: AnyValue) -> int:
            root, history = self._spot(number)
            plain = list(map(self._plain, (each.type for each in seen), values))
            return self._number(Spot(root, (*history, sight(plain))))

        place, memory = seen[0].place, self._memories[side]
        return Assign(place, (memory,), (calling(place, after, var(place, memory), *seen),))

    def _plain(self, kind: Type, value: AnyValue) -> AnyValue:
        """The value as the graph has it. An engine may hold a pool's dice in any order."""
        with (space := self._graph.space).lock:
            return space.heap.decoder(kind)(space.heap.encoder(kind)(value))

    def _beginning(self, location: int, *values: AnyValue) -> int:
        """A node that is no subgame's has no choice after it, so any history will do there."""
        pairs = zip(self._graph.locations[location].variables, values, strict=True)
        with (space := self._graph.space).lock:
            key = [location, *(space.heap.encoder(each.type)(value) for each, value in pairs)]
        root = self._roots.get((*key, *[0] * (self._graph.width - len(key))), -1)
        return self._number(Spot(root, ()))

    def _number(self, spot: Spot) -> int:
        with self._graph.space.lock:
            if (number := self._numbers.setdefault(spot, len(self._spots))) == len(self._spots):
                self._spots.append(spot)
        return number

    def _spot(self, number: int) -> Spot:
        if not 0 <= number < len(self._spots):  # The simulator tabulates cases that no run reaches.
            raise RunError("no game comes to this position")
        return self._spots[number]

    def _die(self, side: int, number: int) -> AnyValue:
        spot = self._spot(number)
        if spot.history and len(set(spot.history[-1].values)) < 2:
            return (0,)
        if not (chances := self._solved.chances(side, spot)):
            raise RunError("no game comes to this position")
        return weighted_faces(range(len(chances)), chances)

    def _judged(
        self, referee: Referee, point: MixedPoint, number: int, drawn: int | None = None
    ) -> int:
        return referee(point, self._spot(number), drawn)
