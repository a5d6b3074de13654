"""A solved game's choices, each as a table from the values of its variables to its best option."""

import math
from collections import defaultdict
from collections.abc import Callable, ItemsView, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from operator import call

from rollin.core.closures import Closure
from rollin.core.interpreter import Account, Interpreter
from rollin.core.nodes import Apply, var
from rollin.core.symbols import Symbol
from rollin.core.types import POOL, TEXT, ListType, Type, may_be
from rollin.errors import RunError
from rollin.passes.games import pass_counters
from rollin.passes.variables.ranges import held_to
from rollin.results.about import ODDS_OF
from rollin.results.bounds import Bounds
from rollin.results.strategy import Decision, Position, Ranking
from rollin.states.bounded import is_narrow
from rollin.states.heap import Heap, TooBigError, item_type
from rollin.states.policies import Key, Policy
from rollin.states.writing.successors import Location
from rollin.strategy.headings import Titles, titles_of
from rollin.strategy.solve import Game
from rollin.values import AnyValue, Number, is_number, show

_MOST_LISTED = 200_000
_MOST_DEEPENINGS = 3


class ChoicePoint(Mapping[Position, int]):
    """One `choose` or `oppose` of a solved game, as a map from position to best option's index.

    A position is a tuple of the values of the choice's variables, in the order of `names`.
    """

    def __init__(
        self, solved: "Solved", number: int, names: tuple[str, ...], titles: Titles
    ) -> None:
        self.solved, self.number, self.names, self.titles = solved, number, names, titles
        location = solved.policy.graph.locations[number]
        assert location.choice
        self.node, self.variables = location.choice, location.variables
        reads = self.node.options.reads
        read = self.variables if reads & self.node.hidden else reads
        self._read = [at for at, each in enumerate(self.variables) if each in read]
        self._options: dict[Position, Sequence[AnyValue]] = {}
        self._coders = lru_cache(2)(self._coders_for)

    @cached_property
    def decision(self) -> Decision:
        node, kind, game = self.node, self.node.options.type, self.solved.game
        capped = game.caps.keys() - pass_counters(game.flow.program)
        return Decision(
            node.name,
            node.is_opponent,
            node.place,
            self.names,
            self,
            self.options,
            self.worths,
            self.titles.heading,
            self.rankings,
            isinstance(kind, ListType) and bool(kind.item and may_be(kind.item, POOL)),
            {
                n: game.caps[s]
                for n, s in zip(self.names, self.variables, strict=True)
                if s in capped
            },
            node.prompt,
            self.titles.statement,
        )

    def __len__(self) -> int:
        return self.solved.policy.count(self.number)

    def __iter__(self) -> Iterator[Position]:
        return self.matching({})

    def __getitem__(self, position: Position) -> int:
        policy = self._policy_for(position, lambda policy, key: policy.is_settled(key))
        with policy.lock:
            if (pick := policy.pick(self._key(policy, position))) < 0:
                raise KeyError(position)
        return pick

    def items(self) -> ItemsView[Position, int]:
        with (policy := self.solved.policy).lock:
            return {
                self.position(policy, key): pick for key, pick in policy.picks(self.number)
            }.items()

    def matching(self, wanted: Mapping[str, AnyValue]) -> Iterator[Position]:
        """The states at this choice, as tuples of values, whose named variables match `wanted`."""
        named = {
            at: _with_texts(wanted[name], self.variables[at].type)
            for at, name in enumerate(self.names)
            if name in wanted
        }
        for at, value in named.items():
            if may_be(self.variables[at].type, POOL) and not isinstance(value, tuple | None):
                named[at] = (value,)  # A pool of one die may be given as that die.
            if self.variables[at] in self.solved.stakes and is_number(value):
                self.solved.reach(value)
        policy = self.solved.policy
        try:
            with policy.lock:
                words = {at + 1: self._word(policy, at, value) for at, value in named.items()}
        except (TooBigError, TypeError):  # No position has a value of that size or kind.
            return iter(())
        found = (self.position(policy, key) for key in policy.keys(self.number, words))
        # A counter past its cap shares the cap's position, but is shown as it was asked about.
        past = {at: v for at, v in named.items() if self.variables[at] in self.solved.game.caps}
        if not past:
            return found
        return (tuple(past.get(at, value) for at, value in enumerate(each)) for each in found)

    def options(self, position: Position) -> Sequence[AnyValue]:
        if (read := tuple([position[at] for at in self._read])) not in self._options:
            if len(self._options) > _MOST_LISTED:
                self._options.clear()
            with (policy := self.solved.first).lock:
                word = policy.graph.options(self._key(policy, position))
            self._options[read] = policy.space.heap.decoder(self.node.options.type)(word)
        return self._options[read]

    def worths(self, position: Position) -> list[Bounds]:
        """Bounds on the expected result after each option, with best play from there on.

        `position` has the values of the variables at this choice.
        """

        def are_narrow(policy: Policy, key: Key) -> bool:
            worths = policy.worths(key) if policy.is_settled(key) else [Bounds(0, 1)]
            return all(is_narrow(each) for each in worths if each.is_finite)

        with (policy := self._policy_for(position, are_narrow)).lock:
            if policy.pick(key := self._key(policy, position)) < 0:
                raise KeyError(position)
            worths = policy.worths(key)
        return (
            worths if self.solved.game.sign > 0 else [Bounds(-high, -low) for low, high in worths]
        )

    def rankings(self) -> list[Ranking]:
        with (policy := self.solved.policy).lock:
            words, options, best = policy.rankings(self.number)
        heap = policy.space.heap

        def decoded(
            decoder: Callable[[int], AnyValue], column: Sequence[int]
        ) -> Iterator[AnyValue]:
            return map({word: decoder(word) for word in set(column)}.__getitem__, column)

        columns = list(map(decoded, self._coders(heap)[1], words))
        positions = zip(*columns, strict=True) if columns else repeat(())
        lists = decoded(heap.decoder(self.node.options.type), options)
        return list(zip(positions, lists, best, strict=False))

    def by_rule(self, position: Position) -> int:
        """The index of the option that the user's own rule takes, given these variables' values."""
        account = Account(self.solved.game.meter.limits)
        return int(self._rule([account, *position, self.options(position)]))

    @cached_property
    def _rule(self) -> Closure:
        """The rule of thumb, as a function of an account, the position and the options.

        The options are passed in, since they may be made from hidden variables.
        """
        pick, options = self.node.pick, Symbol("the options", self.node.options.type)
        assert pick
        slots = {each: at for at, each in enumerate((*self.variables, options), 1)}
        if isinstance(pick, Apply):
            pick = pick.but(args=(var(pick.place, options), *pick.args[1:]))
        return Interpreter(slots, self.solved.game.meter.limits).compile(pick)

    def narrowed(self, wider: "ChoicePoint", position: Position) -> Position:
        """The part of a position of `wider`, this choice under a rule, that best play reads."""
        values = dict(zip(wider.variables, position, strict=True))
        return tuple(
            position[-1] if s.name.startswith(ODDS_OF) else values[s] for s in self.variables
        )

    def played(self, *position: AnyValue) -> int:
        """The pick of the strategy that was proven. A stake past the frontier counts as at it."""
        with (policy := self.solved.first).lock:
            pairs, most = zip(self.variables, position, strict=True), policy.space.frontier
            held = [min(value, most) if s in self.solved.stakes else value for s, value in pairs]
            try:
                pick = policy.pick(self._key(policy, held))
            except TooBigError:
                pick = -1
        if pick < 0:  # The simulator tabulates a choice for every fall, reached or not.
            raise RunError("no game comes to this position")
        return pick

    def _policy_for(self, position: Position, will_do: Callable[[Policy, Key], bool]) -> Policy:
        """A policy that `will_do` for a position, if moving the frontier a few times gives one."""
        stakes = [
            v for s, v in zip(self.variables, position, strict=True) if s in self.solved.stakes
        ]
        self.solved.reach(max(stakes, default=0))
        for _ in range(_MOST_DEEPENINGS if self.solved.stakes else 0):
            with (policy := self.solved.policy).lock:
                if will_do(policy, self._key(policy, position)):
                    break
            self.solved.reach(policy.space.frontier)
        return self.solved.policy

    def _coders_for(self, heap: Heap) -> tuple[list[Callable[..., AnyValue]], ...]:
        def encoder(symbol: Symbol) -> Callable[[AnyValue], int]:
            encode, cap = heap.encoder(symbol.type), self.solved.game.caps.get(symbol)
            return (lambda value: encode(held_to(cap, value))) if cap else encode

        return list(map(encoder, self.variables)), [heap.decoder(e.type) for e in self.variables]

    def _word(self, policy: Policy, at: int, value: AnyValue) -> int:
        with policy.space.lock:
            return self._coders(policy.space.heap)[0][at](value)  # type: ignore[no-any-return]

    def _key(self, policy: Policy, position: Sequence[AnyValue]) -> Key:
        with policy.space.lock:
            return [self.number, *map(call, self._coders(policy.space.heap)[0], position)]

    def position(self, policy: Policy, key: Key) -> Position:
        return tuple(map(call, self._coders(policy.space.heap)[1], key[1:]))


class Solved:
    """A solved game, with a table for each choice.

    `first` is the policy that was found first. `policy` starts as the same, and is replaced if
    someone asks about a stake that is past its cap.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.first = self.policy = game.solve()
        game.meter.lift()
        self.stakes = self.first.space.successors.plan.stakes if self.first.has_frontier else ()
        locations = {at: each for at, each in enumerate(self.first.graph.locations) if each.choice}
        nodes = [each.choice for each in locations.values() if each.choice]
        named = zip(locations, _names(list(locations.values())), titles_of(nodes), strict=True)
        points = (ChoicePoint(self, *each) for each in named)
        self.choices = {point.node.number: point for point in points}

    @property
    def method(self) -> str:
        return self.first.method

    @property
    def value(self) -> Bounds:
        low, high = self.first.value
        return Bounds(low, high) if self.game.sign > 0 else Bounds(-high, -low)

    def reach(self, stake: Number) -> None:
        """Solves the game again, if need be, so that the frontier is past `stake`."""
        if self.stakes and stake >= self.policy.space.frontier:
            self.game.meter.restart()
            try:
                self.policy = self.game.solve(2 * math.ceil(stake))
            finally:
                self.game.meter.lift()


def _with_texts(value: AnyValue, given: Type | None) -> AnyValue:
    """A report prints the card "10" with no quotes, so a number may be given for such a text."""
    if given is None:
        return value
    if not isinstance(value, tuple):
        return show(value) if is_number(value) and item_type(given) is TEXT else value
    if isinstance(given, tuple) and len(given) != len(value):
        return value
    return type(value)(_with_texts(each, item_type(given, at)) for at, each in enumerate(value))


def _names(locations: Sequence[Location]) -> list[tuple[str, ...]]:
    """For each location, a distinct name to show for each of its variables.

    Where functions share a name, `turn.x` is the x of the function `turn`.
    """
    owners = defaultdict[str, set[str]](set)
    for symbol in (each for location in locations for each in location.variables):
        owners[symbol.name].add(symbol.owner)

    def name_of(symbol: Symbol) -> str:
        if symbol.name.startswith("outer "):
            return symbol.name.removeprefix("outer ")
        is_shared = symbol.owner and len(owners[symbol.name]) > 1
        return f"{symbol.owner}.{symbol.name}" if is_shared else symbol.name

    named = ([name_of(each) for each in location.variables] for location in locations)
    return [
        tuple("earlier " * names[at + 1 :].count(name) + name for at, name in enumerate(names))
        for names in named
    ]
