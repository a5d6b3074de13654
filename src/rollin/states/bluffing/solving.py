"""Solves each subgame in turn, from the last to the first: in fractions if that is little work."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq

from rollin.states.bluffing.events import History
from rollin.states.bluffing.regrets import BYTES_FOR_A_SEQUENCE, Regrets, Weights
from rollin.states.bluffing.simplex import Simplex, TooMuchPivotingError
from rollin.states.bluffing.stretches import Fork, Stretch, TrueGame
from rollin.states.bluffing.unfolding import Unfolding

GAP = 5e-7
"""The bounds are brought this close together, if the work allows."""

_FEW_SEQUENCES, _LONGEST_FRACTION, _ROUNDED_TO = 150, 1_000, 2**64
_FIRST_ITERATIONS, _GROWTH = 50, 1.25
# The strategies are first made exact at this gap, and then each time that it has narrowed so much.
_FIRST_GAP, _NARROWING, _ITERATING_FOR_A_PIVOT = 2e-4, 20, 150
_GAP_GIVEN_UP = 1.8  # Dropping rare options may widen the gap by this factor.
_CUTOFFS = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 0.0)
# For each state that the limits allow:
_ITERATING, _PIVOTING_TO_A_CORNER, _LEAST_PIVOTING, _MOST_PIVOTING = 10_000, 0.1, 2, 10


class Mix(NamedTuple):
    """A side's strategy in one situation."""

    fork: Fork
    chances: Sequence[Any]
    """One for each different option."""


class Guarantee(NamedTuple):
    """A side's strategy for a subgame, in the situations that its own choices can lead to."""

    mixes: dict[History, Mix]
    worth: Any
    """What it is sure of, from its own side."""
    is_exact: bool = False
    """Whether no strategy that takes the same options is sure of more."""


class Bluffing:
    """`worths` has lower bounds on each subgame's worth to the player, and then upper bounds."""

    def __init__(self, game: TrueGame) -> None:
        self.game, self._space = game, game.space
        firsts = [each[-1] for each in game.subgames.values()]
        self.situations = sum(each.situations for each in firsts)
        limits, sizes = self._space.limits, [sum(each.sequences) for each in firsts]
        if max(sizes) * BYTES_FOR_A_SEQUENCE > limits.memory * 10**6 or max(sizes) >= 2**31:
            many = f"{self.situations:,} situations in which a side chooses"
            raise limits.error("memory", f"this game is too large to solve, with {many}")
        self.worths: tuple[dict[int, Any], dict[int, Any]] = {}, {}
        self.strategies: dict[int, list[Guarantee]] = {}
        self._scale = max(map(abs, game.settled.values())) or fmpq(1)
        self._gap = GAP * float(min(self._scale, max(1, self._scale / 100))) / self._rounds()
        # The large subgames share the work by their sizes.
        large = sum(each for each in sizes if each > _FEW_SEQUENCES)
        for (root, stretches), size in zip(game.subgames.items(), sizes, strict=True):
            found = self._solved(
                stretches, limits.states * size / large if size > _FEW_SEQUENCES else None
            )
            self.strategies[root] = found
            for side, each in enumerate(found):
                self.worths[side][root] = (-1) ** side * _shortened(each.worth, is_last=not root)

    def _rounds(self) -> int:
        """The most large subgames that one game can pass through, as each may add to the gap."""
        rounds: dict[int, int] = {}
        for root, stretches in self.game.subgames.items():
            later = (rounds[node] for each in stretches for _, _, node in each.exits)
            rounds[root] = max(later, default=0) + (sum(stretches[-1].sequences) > _FEW_SEQUENCES)
        return max(1, rounds[0])

    def unfolded(self, root: int, side: int) -> Unfolding:
        """All that the side's strategy reaches."""
        mixes = self.strategies[root][side].mixes
        return self._unfolded(
            self.game.subgames[root][-1], side, lambda seen, *_: mixes[seen].chances
        )

    def _unfolded(
        self, first: Stretch, side: int, weigher: Callable[..., Sequence[Any]]
    ) -> Unfolding:
        return Unfolding(first, side, weigher, self.worths[side], self._space.meter)

    def _solved(self, stretches: Sequence[Stretch], share: float | None) -> list[Guarantee]:
        """`share` is of the work, and a small subgame needs none."""
        first, meter = stretches[-1], self._space.meter
        if share is None:
            trees = [self._unfolded(first, side, lambda _, __, n: [1] * n) for side in (0, 1)]
            exactly = Simplex(meter, math.inf).best_reach
            return [
                _guarantee(each, *exactly(each, set(range(each.their_count)))) for each in trees
            ]
        regrets = Regrets(stretches, self.worths[0], self._space)
        wanted = self._gap / GAP * _FIRST_GAP
        gap, found = regrets.improve(_FIRST_ITERATIONS), list[Guarantee]()
        while True:
            is_last = gap <= self._gap / 2 or regrets.work >= share * _ITERATING
            if not is_last and gap > wanted:
                gap = regrets.improve(int(regrets.iterations * (_GROWTH - 1)))
                continue
            most = max(self._gap / 2, gap) * _GAP_GIVEN_UP
            cutoff = next((each for each in _CUTOFFS if regrets.gap(each) <= most), 0.0)
            found = self._proven(first, regrets, cutoff, found, share)
            if is_last or not found[0].worth + found[1].worth:
                return found
            wanted = gap / _NARROWING

    def _proven(
        self, first: Stretch, regrets: Regrets, cutoff: float, before: list[Guarantee], share: float
    ) -> list[Guarantee]:
        """Each side's best so far, once the float strategies are made exact where they can be."""
        weights = (_by_number(regrets.weights(side, cutoff)) for side in (0, 1))
        trees = [self._unfolded(first, side, each) for side, each in enumerate(weights)]
        rough = [_guarantee(each, each.reach, each.replies(each.reach)[0]) for each in trees]
        found = [max(e, key=_worth) for e in zip(before or rough, rough, strict=True)]
        earned = max(regrets.work / _ITERATING_FOR_A_PIVOT, share * _LEAST_PIVOTING)
        budgets = {False: share * _PIVOTING_TO_A_CORNER, True: min(earned, share * _MOST_PIVOTING)}
        for side, tree in enumerate(trees):
            # A side whose simplex has finished waits until the other side's has too.
            if found[side].is_exact and not found[1 - side].is_exact:
                continue
            for stays_near, budget in budgets.items():
                with suppress(TooMuchPivotingError):
                    simplex = Simplex(self._space.meter, budget)
                    likely = _taken(tree, rough[1 - side])
                    exact = _guarantee(tree, *simplex.best_reach(tree, likely, stays_near), True)
                    found[side] = max(exact, found[side], key=_worth)
                    break
        return found


def _worth(guarantee: Guarantee) -> Any:
    return guarantee.worth


def _by_number(weights: Weights) -> Callable[[History, int, int], Sequence[int]]:
    return lambda _, first, count: weights(first, count)


def _taken(tree: Unfolding, other: Guarantee) -> set[int]:
    """The replies that the other side's own strategy makes."""
    return {
        sequence  # type: ignore[misc]
        for each in tree.theirs
        if each.history in other.mixes
        for sequence, chance in zip(each.sequences, other.mixes[each.history].chances, strict=True)
        if chance
    }


def _guarantee(
    tree: Unfolding, reach: Sequence[Any], worth: Any, is_exact: bool = False
) -> Guarantee:
    mixes = {
        each.history: Mix(
            each.fork,
            [0 if at is None else reach[at] / reach[each.parent] for at in each.sequences],
        )
        for each in tree.own
        if reach[each.parent]
    }
    return Guarantee(mixes, worth, is_exact)


def _shortened(worth: Any, is_last: bool) -> Any:
    """A long fraction is rounded down, since each earlier subgame would make it longer still."""
    if is_last or worth.height_bits() < _LONGEST_FRACTION:
        return worth
    unit = _ROUNDED_TO << max(0, worth.q.bit_length() - worth.p.bit_length())
    return fmpq((worth * unit).floor(), unit)
