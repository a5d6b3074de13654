"""A solved game of bluff: each choice's situations, with how often each option is taken there."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import count
from typing import Any, NamedTuple

from rollin.core.nodes import Choose
from rollin.core.types import POOL, ListType, may_be
from rollin.results.bounds import Bounds, ratio
from rollin.results.strategy import Advice, Decision, Option, Position, Ranking, Seen
from rollin.states.bluffing.events import History
from rollin.states.bluffing.stretches import Fork
from rollin.strategy.headings import Titles, titles_of
from rollin.strategy.solve import Game
from rollin.values import AnyValue, List

METHOD = "bluffing"
OFFERED = "offered"
"""The name under which a position has its options, if nothing else tells it from another."""


class Spot(NamedTuple):
    """A situation, with the node at which its subgame begins."""

    root: int
    history: History


class _Prospects(NamedTuple):
    """A situation that the other side's strategy can lead to."""

    fork: Fork
    worths: list[Bounds]
    """Of each different option to the player, if its side replies best from there on."""


class Equilibrium:
    """It answers what `Solved` does for any other game."""

    method, stakes = METHOD, ()

    def __init__(self, game: Game) -> None:
        self.game, self.bluffing = game, game.bluffing()
        game.meter.lift()
        self.true = self.bluffing.game
        low, high = (_fraction(each[0]) for each in self.bluffing.worths)
        self.value = Bounds(low, high) if game.sign > 0 else Bounds(-high, -low)
        nodes = [each.choice for each in self.true.graph.locations if each.choice]
        points = map(MixedPoint, [self] * len(nodes), nodes, titles_of(nodes))
        self.choices = {each.node.number: each for each in points}
        self.prospects = lru_cache(1_000)(self._prospects)

    def choice_at(self, fork: Fork) -> Choose:
        choice = self.true.graph.locations[self.true.graph.key(fork.node)[0]].choice
        assert choice
        return choice

    def chances(self, side: int, spot: Spot) -> list[Fraction]:
        """One for each option. There are none where the side's own strategy never leads."""
        strategies = self.bluffing.strategies.get(spot.root)
        if not strategies or not (mix := strategies[side].mixes.get(spot.history)):
            return []
        taken = dict(zip(mix.fork.picks, map(_fraction, mix.chances), strict=True))
        return [taken.get(at, Fraction(0)) for at in range(len(spot.history[-1].values))]

    def _prospects(self, root: int, side: int) -> dict[History, _Prospects]:
        tree = self.bluffing.unfolded(root, 1 - side)
        worths, found = tree.replies(tree.reach), {}
        # A later subgame counts at one end of its bounds, and may truly be this far from it.
        lows, highs = self.bluffing.worths
        exits = (node for each in self.true.subgames[root] for _, _, node in each.exits)
        doubt = _fraction(max((highs[node] - lows[node] for node in exits), default=0))
        for each in tree.theirs:
            total = sum(tree.reach[at] * weight for at, weight in each.weights)
            ends = [_fraction(worths[at] / total) for at in each.sequences]  # type: ignore[index]
            bounds = [Bounds(e, e + doubt) if side else Bounds(-e - doubt, -e) for e in ends]
            signed = bounds if self.game.sign > 0 else [Bounds(-high, -low) for low, high in bounds]
            found[each.history] = _Prospects(each.fork, signed)
        return found

    def seen(self, spot: Spot) -> dict[str, AnyValue]:
        """What its subgame began with, and then all the values of each variable that was seen."""
        values: dict[str, list[AnyValue]] = {}
        for symbol, value in self.true.values(spot.root).items():
            values[symbol.name] = [value]
        for sight in (each for each in spot.history if not each.is_question):
            for name, value in zip(sight.names, sight.values, strict=True):
                values.setdefault(name, []).append(value)
        return {name: Seen(each) if each[1:] else each[0] for name, each in values.items()}

    def advice(self, side: int, spot: Spot) -> Advice:
        """An option's worth is against the other side's strategy, if that can lead here."""
        options, chances = spot.history[-1].values, self.chances(side, spot)
        prospects = self.prospects(spot.root, side).get(spot.history)
        fork = (
            prospects.fork
            if prospects
            else self.bluffing.strategies[spot.root][side].mixes[spot.history].fork
        )
        by_value = (
            dict(zip((options[at] for at in fork.picks), prospects.worths, strict=True))
            if prospects
            else {}
        )
        worths = [by_value.get(each, Bounds()) for each in options]
        best = (max if (self.game.sign > 0) != bool(side) else min)(worths)
        are_best = [
            bool(chances and chances[at]) or (each.is_finite and each == best)
            for at, each in enumerate(worths)
        ]
        decision = self.choices[self.choice_at(fork).number].decision
        return Advice(
            decision, self.seen(spot), list(map(Option, options, worths, are_best)), chances
        )

    def spots(self) -> Iterator[tuple[int, Spot, Fork]]:
        """Each situation that either side's strategy can lead to, with its side."""
        for root, strategies in reversed(self.bluffing.strategies.items()):
            for side, (mixes, *_) in enumerate(strategies):
                for history, each in (self.prospects(root, side) | mixes).items():
                    yield side, Spot(root, history), each.fork

    @cached_property
    def own_spots(self) -> Mapping[int, list[Spot]]:
        """Under each choice's number, the situations that its side's own strategy can lead to."""
        found: dict[int, list[Spot]] = {number: [] for number in self.choices}
        for root, strategies in reversed(self.bluffing.strategies.items()):
            for history, mix in (each for own in strategies for each in own.mixes.items()):
                found[self.choice_at(mix.fork).number].append(Spot(root, history))
        return found


class MixedPoint:
    """One `choose` or `oppose`. A position has a value for each name that its side may see."""

    def __init__(self, solved: Equilibrium, node: Choose, titles: Titles) -> None:
        self.solved, self.node, self._titles = solved, node, titles

    @cached_property
    def decision(self) -> Decision:
        solved, node, side = self.solved, self.node, int(self.node.is_opponent)
        seen = {each: solved.seen(each) for each in solved.own_spots[node.number]}
        names = tuple(dict.fromkeys(name for each in seen.values() for name in each))
        positions = [tuple(map(each.get, names)) for each in seen.values()]
        pairs = zip(positions, seen, strict=True)
        offered = [(*each, List(spot.history[-1].values)) for each, spot in pairs]
        if len(set(positions)) < len(set(offered)):
            names, positions = (*names, OFFERED), offered
        if len(set(positions)) < len(positions):  # They differ in the order of what was seen.
            names, times = (*names, "case"), defaultdict[Position, Iterator[int]](partial(count, 1))
            positions = [(*each, next(times[each])) for each in positions]
        spots = dict(zip(positions, seen, strict=True))
        mixes = {position: solved.chances(side, spot) for position, spot in spots.items()}

        def options(position: Position) -> Sequence[AnyValue]:
            return spots[position].history[-1].values

        def rankings() -> list[Ranking]:
            return [(each, options(each), _likeliest_first(mixes[each])) for each in mixes]

        def comes_up(position: Position) -> bool:
            return spots[position].history in solved.prospects(spots[position].root, side)

        kind = node.options.type
        return Decision(
            node.name,
            node.is_opponent,
            node.place,
            names,
            {position: _likeliest_first(mix)[0] for position, mix in mixes.items()},
            options,
            lambda position: [each.worth for each in solved.advice(side, spots[position]).options],
            self._titles.heading,
            rankings,
            isinstance(kind, ListType) and bool(kind.item and may_be(kind.item, POOL)),
            {},
            prompt=node.prompt,
            statement=self._titles.statement,
            mixes=mixes,
            comes_up=comes_up,
        )


def _likeliest_first(chances: Sequence[Fraction]) -> tuple[int, ...]:
    return tuple(
        sorted((at for at, each in enumerate(chances) if each), key=lambda at: -chances[at])
    )


def _fraction(number: Any) -> Fraction:
    return ratio(int(number.numerator), int(number.denominator))
