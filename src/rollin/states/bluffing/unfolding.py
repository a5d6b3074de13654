"""Lists the part of a subgame's tree that one side's strategy reaches, in fractions.

A good strategy uses few of its sequences, so that part is small. It is all that is needed to find
the other side's best reply, which proves what the strategy is sure to get.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from flint import fmpq

from rollin.states.bluffing.events import History
from rollin.states.bluffing.stretches import Fork, Stretch
from rollin.states.space import Meter

Weigher = Callable[[History, int, int], Sequence[Any]]
"""Gives a situation's weights, from its history, its first sequence's number and its size."""


class Situation(NamedTuple):
    """Its sequences are numbered within one `Unfolding`, and 0 is the empty one."""

    history: History
    fork: Fork
    parent: int
    sequences: Sequence[int | None]
    """One for each different option, or None for an option that the strategy never takes."""
    weights: Sequence[tuple[int, Any]] = ()
    """For the replying side: each sequence of the strategy's that leads here, with its weight."""


class Unfolding:
    """`own` has the strategy's situations, and `theirs` the replying side's, each after its parent.

    `pays` has what a pair of their sequences pays the strategy's side, weighted by the dice.
    """

    def __init__(
        self, first: Stretch, side: int, weigher: Weigher, worths: Mapping[int, Any], meter: Meter
    ) -> None:
        """`worths` has what the player gets in each later subgame, at the worst for this side."""
        self.own, self.theirs = list[Situation](), list[Situation]()
        self.pays: list[tuple[int, int, Any]] = []
        self.reach, self.their_count = [fmpq(1)], 1
        paid = cache(lambda stretch: stretch.paid(worths))
        offsets = cache(lambda stretch: stretch.offsets(side))
        start: list[tuple[Any, History]] = [(0, ())]
        waiting = [(first, 0, fmpq(1), start, start)]
        while waiting:
            stretch, offset, factor, own, theirs = waiting.pop()
            slots, their_slots = [each for each, _ in own], [each for each, _ in theirs]
            for fork in stretch.forks[side]:
                number = offset + fork.first - stretch.classes[side]
                slots += self._own(
                    fork, own[fork.known[0]][1], slots[fork.known[2]], number, weigher
                )
            for fork in stretch.forks[1 - side]:
                weights = [
                    (slots[at], w * factor)
                    for at, w in fork.weights.items()
                    if slots[at] is not None
                ]
                their_slots += self._theirs(fork, theirs[fork.known[0]][1], their_slots, weights)
            signed = -factor if side else factor
            self.pays += (
                (slots[pair[side]], their_slots[pair[1 - side]], signed * pay)
                for pair, pay in paid(stretch).items()
                if slots[pair[side]] is not None
            )
            meter.spend(len(paid(stretch)) + len(slots) + len(their_slots))
            for onset, more in zip(stretch.onsets, offsets(stretch), strict=False):
                if any(slots[at] is not None for _, _, at in onset.classes[side]):
                    ours = [(slots[at], own[c][1] + seen) for c, seen, at in onset.classes[side]]
                    others = [
                        (their_slots[at], theirs[c][1] + seen)
                        for c, seen, at in onset.classes[1 - side]
                    ]
                    scaled = factor * onset.factor
                    waiting.append((onset.stretch, offset + more, scaled, ours, others))

    def _own(
        self, fork: Fork, before: History, parent: int | None, number: int, weigher: Weigher
    ) -> list[int | None]:
        if parent is None:
            return [None] * len(fork.picks)
        weights = weigher(history := before + fork.known[1], number, len(fork.picks))
        share, sequences = self.reach[parent] / sum(weights), list[int | None]()
        for weight in weights:
            sequences.append(len(self.reach) if weight else None)
            self.reach += [share * weight] if weight else []
        self.own.append(Situation(history, fork, parent, sequences))
        return sequences

    def _theirs(
        self, fork: Fork, before: History, slots: Sequence[Any], weights: Sequence[tuple[int, Any]]
    ) -> Sequence[int | None]:
        if not weights:
            return [None] * len(fork.picks)
        sequences = range(self.their_count, self.their_count + len(fork.picks))
        self.their_count += len(sequences)
        self.theirs.append(
            Situation(before + fork.known[1], fork, slots[fork.known[2]], sequences, weights)
        )
        return sequences

    def replies(self, reach: Sequence[Any]) -> list[Any]:
        """What the strategy's side gets after each sequence of the other's, who then replies best.

        So the first is what a strategy with this reach is sure of.
        """
        worths = [fmpq(0)] * self.their_count
        for own, theirs, pay in self.pays:
            if reach[own]:
                worths[theirs] += reach[own] * pay
        for each in reversed(self.theirs):
            worths[each.parent] += min(worths[at] for at in each.sequences)
        return worths
