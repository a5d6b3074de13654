"""Cuts a subgame's tree into stretches, each of which is worked out only once.

In Liar's Dice, what can follow a bid does not depend on the bids before it. So thousands of
histories share a few dozen stretches, and the tree's size is known before any of it is made.

A stretch begins with some *classes* for each side: the histories that it can tell apart there.
Each class has a *slot*, and so does each sequence within the stretch.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from rollin.core.facts import symbols_read
from rollin.core.nodes import SIDES, Audience
from rollin.errors import RunError
from rollin.states.bluffing.events import History, Sight, asked, begins_a_subgame, observed
from rollin.states.components import Components, Payoffs
from rollin.states.exact import as_flint
from rollin.states.graph import Graph
from rollin.states.kernels.layout import ENDED, OPPONENT

Known: TypeAlias = tuple[int, History, int]
"""What a side knows within a stretch: its class, what it has seen since, and its latest slot."""
Members: TypeAlias = tuple[tuple[int, int, int, Any], ...]
"""The true states at which a stretch may begin: a node, each side's class, and a weight."""

_BYTES_FOR_A_STEP = 250


class Fork(NamedTuple):
    """A situation, as it is within a stretch. Its sequences have the slots from `first` on."""

    known: Known
    first: int
    picks: tuple[int, ...]
    """The place of each different option."""
    node: int
    """One of the true states that it may be."""
    weights: dict[int, Any]
    """For each slot of the other side's, the weight of the true states that come here by it."""


class Onset(NamedTuple):
    """An event that both sides see, and the stretch that it begins."""

    stretch: "Stretch"
    factor: Any
    """What the weights in that stretch are multiplied by."""
    classes: tuple[list[Known], list[Known]]


@dataclass(eq=False)
class Stretch:
    members: Members
    classes: list[int]
    slots: list[int]
    forks: tuple[list[Fork], list[Fork]] = field(default_factory=lambda: ([], []))
    pays: dict[tuple[int, int], Any] = field(default_factory=lambda: defaultdict(fmpq))
    """For each pair of slots, the weighted sum of what the player is paid."""
    exits: dict[tuple[int, int, int], Any] = field(default_factory=lambda: defaultdict(fmpq))
    """The weight with which each pair of slots leads to the node of another subgame."""
    onsets: list[Onset] = field(default_factory=list)
    sequences: list[int] = field(default_factory=list)
    """How many each side has, here and in all that follows."""
    situations: int = 0

    def paid(self, worths: Mapping[int, Any]) -> dict[tuple[int, int], Any]:
        """`pays`, with what the later subgames are worth."""
        paid = defaultdict(fmpq, self.pays)
        for (first, second, node), weight in self.exits.items():
            paid[first, second] += weight * worths[node]
        return {pair: pay for pair, pay in paid.items() if pay}

    def offsets(self, side: int) -> Sequence[int]:
        """Where each onset's sequences begin, if this stretch's own begin at 0."""
        found = [self.slots[side] - self.classes[side]]
        for each in self.onsets:
            found.append(found[-1] + each.stretch.sequences[side])
        return found


class TrueGame:
    """The graph of true states, with what is seen at each, and the subgames that it falls into."""

    def __init__(self, graph: Graph, payoffs: Payoffs) -> None:
        self.graph, self.space, components = graph, graph.space, Components(graph)
        if components.has_cycles:
            hint = "limit how long it lasts, as with: for round in 1..10"
            raise RunError(
                "a game of bluff must end, and this one can come back to a position", hint=hint
            )
        self._chances = list(map(as_flint, self.space.successors.chances))
        self._gains = list(map(as_flint, payoffs.gains))
        self._place = {node: at for at, node in enumerate(components.order)}
        self._sights: dict[int, Sight | None] = {}
        self._steps = 0
        self._decoder = cache(lambda symbol: self.space.heap.decoder(symbol.type))
        self.settled: dict[int, Any] = {node: as_flint(each) for node, each in payoffs.ends.items()}
        """The worth of each node after which no one has a choice."""
        for node in components.order:
            edges = self._edges(node) if graph.kinds[node] != ENDED else []
            is_forced = graph.kinds[node] >= 0 or len(edges) == 1
            if edges and is_forced and all(to in self.settled for to, _, _ in edges):
                self.settled[node] = sum(p * (gain + self.settled[to]) for to, p, gain in edges)
        is_root = list(map(begins_a_subgame, graph.locations))
        roots = [
            n
            for n in components.order
            if not n or (is_root[graph.key(n)[0]] and n not in self.settled)
        ]
        self._roots = set(roots)
        self.subgames = {node: self._cut(node) for node in roots}
        """Each one's stretches, with the first one last. Later subgames come first."""

    def _edges(self, node: int) -> list[tuple[int, Any, Any]]:
        """Each one's target, chance and gain."""
        graph, kind, one = self.graph, self.graph.kinds[node], self._chances[0]
        return [
            (
                graph.targets[edge],
                self._chances[kind + at] if kind >= 0 else one,
                self._gains[graph.gains[edge]] if self.space.has_gains else 0,
            )
            for at, edge in enumerate(graph.edges(node))
        ]

    def values(self, node: int) -> dict[Any, Any]:
        """The node's variables, by their symbols."""
        number, *words = self.graph.key(node)
        pairs = zip(self.graph.locations[number].variables, words, strict=False)
        return {each: self._decoder(each)(word) for each, word in pairs}

    def _sight(self, node: int) -> Sight | None:
        if node not in self._sights:
            location, sight = self.graph.locations[self.graph.key(node)[0]], None
            if choice := location.choice:
                decode = self.space.heap.decoder(choice.options.type)
                sight = asked(choice, decode(self.graph.options_at(node)))
            elif (mark := location.observation) and mark.seen:
                sight = observed(mark, list(map(self.values(node).get, symbols_read(mark))))
            self._sights[node] = sight
        return self._sights[node]

    def _cut(self, root: int) -> list[Stretch]:
        made: dict[Members, Stretch] = {}
        waiting = [_stretch(((root, 0, 0, fmpq(1)),))]
        for stretch in waiting:
            for members, factor, classes in self._play(stretch, root):
                if members not in made:
                    made[members] = _stretch(members)
                    waiting.append(made[members])
                stretch.onsets.append(Onset(made[members], factor, classes))
        waiting.sort(key=lambda each: max(self._place[node] for node, *_ in each.members))
        for each in waiting:
            each.sequences = [each.offsets(side)[-1] for side in (0, 1)]
            each.situations = sum(map(len, each.forks)) + sum(
                e.stretch.situations for e in each.onsets
            )
        return waiting

    def _play(self, stretch: Stretch, root: int) -> list[tuple[Members, Any, Any]]:
        """Fills the stretch in, and gives how it goes on after each event that both sides see."""
        weights: dict[int, dict[tuple[Known, Known], Any]] = {}
        queue: list[tuple[int, int]] = []
        forks: tuple[dict[Known, Fork], ...] = ({}, {})
        public = defaultdict[Sight, dict[tuple[int, Known, Known], Any]](lambda: defaultdict(fmpq))

        def arrive(
            node: int, both: tuple[Known, Known], weight: Any, sight: Sight | None = None
        ) -> None:
            if node in self.settled:
                stretch.pays[both[0][2], both[1][2]] += weight * self.settled[node]
            elif node in self._roots and node != root:
                stretch.exits[both[0][2], both[1][2], node] += weight
            elif sight:
                public[sight][node, *both] += weight
            else:
                if node not in weights:
                    weights[node] = defaultdict(fmpq)
                    heapq.heappush(queue, (-self._place[node], node))
                weights[node][both] += weight

        for node, first, second, weight in stretch.members:
            arrive(node, ((first, (), first), (second, (), second)), weight)
        while queue:
            _, node = heapq.heappop(queue)
            edges, sight, here = self._edges(node), self._sight(node), weights.pop(node)
            self._spend(len(edges) * len(here))
            side = int(self.graph.kinds[node] == OPPONENT)
            picks = _different(sight.values) if sight and sight.is_question and edges[1:] else ()
            shared = sight if sight and sight.audience == Audience.BOTH else None
            for known, weight in here.items():
                both = [
                    (own, (*seen, sight), slot)
                    if sight and audience & sight.audience
                    else (own, seen, slot)
                    for audience, (own, seen, slot) in zip(SIDES, known, strict=True)
                ]
                slots = [both[side][2]] * len(edges)
                if picks[1:]:
                    if not (fork := forks[side].get(both[side])):
                        fork = Fork(both[side], stretch.slots[side], picks, node, defaultdict(fmpq))
                        forks[side][both[side]] = fork
                        stretch.slots[side] += len(picks)
                    fork.weights[both[1 - side][2]] += weight
                    slots = list(range(fork.first, fork.first + len(picks)))
                for slot, (to, chance, gain) in zip(
                    slots, [edges[at] for at in picks] or edges, strict=False
                ):
                    both[side] = *both[side][:2], slot
                    if gain:
                        stretch.pays[both[0][2], both[1][2]] += weight * chance * gain
                    arrive(to, (both[0], both[1]), weight * chance, shared)
        for side in (0, 1):
            stretch.forks[side].extend(forks[side].values())
        return list(map(_onset, public.values()))

    def _spend(self, steps: int) -> None:
        self._steps += steps
        self.space.meter.spend(steps)
        limits, what = self.space.limits, "the sides can come to too many different histories"
        if self._steps > limits.states:
            raise limits.error("states", what)
        if self._steps * _BYTES_FOR_A_STEP > limits.memory * 10**6:
            raise limits.error("memory", what)


def _stretch(members: Members) -> Stretch:
    classes = [1 + max(each[1] for each in members), 1 + max(each[2] for each in members)]
    return Stretch(members, classes, classes.copy())


def _different(options: Sequence[object]) -> tuple[int, ...]:
    return tuple(sorted({each: at for at, each in reversed(list(enumerate(options)))}.values()))


def _onset(weights: dict[tuple[int, Known, Known], Any]) -> tuple[Members, Any, Any]:
    """Classes are numbered as they come, and weights scaled, so that like stretches are equal."""
    arrivals = sorted(weights.items(), key=lambda each: each[0][0])
    factor, firsts, seconds = arrivals[0][1], dict[Known, int](), dict[Known, int]()
    members = tuple(
        (
            node,
            firsts.setdefault(one, len(firsts)),
            seconds.setdefault(other, len(seconds)),
            weight / factor,
        )
        for (node, one, other), weight in arrivals
    )
    return members, factor, (list(firsts), list(seconds))
