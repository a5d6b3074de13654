"""Marks a game of bluff with what each side sees, in the order in which it sees it.

    hidden mine = d6              Observe()                      a subgame may begin here
    reveal mine to player         mine = Hide(d6)
    bonus = mine + d4             Observe(mine), for the player
                                  bonus = mine + d4
                                  Observe(bonus), for the player

A side sees what is revealed to it, each choice that is not hidden from it, and each variable that
dice set, if it sees all else that the variable comes from. It can work out the rest from those.
"""

from collections.abc import Iterable
from itertools import count

from rollin.core import nodes
from rollin.core.facts import assignments, breaks, draws_dice, statements_in, with_blocks
from rollin.core.nodes import Assign, Audience, Block, Choose, Hide, Observe, Reveal, Statement, var
from rollin.core.symbols import Symbol
from rollin.core.tree import find
from rollin.errors import Place
from rollin.passes.secret_flow import SecretFlow, tests_of
from rollin.passes.secret_marks import hiding, laid_open


class AudienceMarking:
    """`Hide` is left on what the player cannot see, for a person who plays that side."""

    def __init__(self, body: Block) -> None:
        self.flows = [SecretFlow(body, side) for side in nodes.SIDES]
        self._numbers = count()
        asking: dict[str, list[Statement]] = {}
        for statement in (each for each in self.flows[0].before if isinstance(each, Assign)):
            for choice in find(Choose, statement):
                asking.setdefault(choice.name, []).append(statement)
        # If a secret decides between two choices of one name, a side may not know where it is.
        self._can_be_lost = any(
            alike[1:] and any(each in flow.under_a_test for each in alike for flow in self.flows)
            for alike in asking.values()
        )

    def marked(self, body: Block) -> Block:
        """The first mark says that this is a game of bluff, whatever follows it."""
        start = Observe(body[0].place, (), number=next(self._numbers), secrets=frozenset())
        return *_statement_of(start), *self.block(body)

    def block(self, body: Block, chancy: tuple[Symbol, ...] | None = None) -> Block:
        """Within a test of dice that have no name, `chancy` has the variables that it may set."""
        return tuple(each for statement in body for each in self._statement(statement, chancy))

    def _statement(self, statement: Statement, chancy: tuple[Symbol, ...] | None) -> Block:
        if statement not in self.flows[0].before:
            return laid_open((statement,))
        if not isinstance(statement, Assign):
            if chancy is not None or not _goes_by_chance(statement):
                return (with_blocks(statement, lambda block: self.block(block, chancy)),)
            own = tuple(dict.fromkeys(assignments([statement])))
            inner = with_blocks(statement, lambda block: self.block(block, own))
            return (
                *self._observing(statement, own, is_after=False),
                inner,
                *self._observing(statement, own),
            )
        (plain,), start = laid_open((statement,)), self._start(statement) if chancy is None else ()
        for choice in find(Choose, statement):
            flow = self.flows[choice.is_opponent]
            hidden = flow.before[statement].hidden
            is_placed = not self._can_be_lost and statement not in flow.under_a_test
            is_noticed = statement not in self.flows[0].under_a_test
            marked = choice.but(hidden=hidden, is_placed=is_placed, is_noticed=is_noticed)
            seen = self._observing(statement, chancy or (), is_after=False)
            return *start, *seen, statement.but(values=(marked,))
        for reveal in find(Reveal, statement):
            (target,) = statement.targets
            is_placed = reveal.is_choice and self._is_public(statement)
            name = "" if reveal.is_choice else target.name
            seen = self._observe(statement.place, [target], reveal.audience, name, is_placed)
            return plain, *seen * (
                statement in self.flows[0].before_a_choice or not reveal.is_choice
            )
        after = self.flows[0].after[statement]
        if after and not after.hidden.isdisjoint(statement.targets):
            plain = hiding(plain)
        rolled = [
            t
            for t, value in zip(statement.targets, statement.values, strict=True)
            if draws_dice(value)
        ]
        begins_hiding = bool(find(Hide, statement)) and bool(rolled)
        return *start * begins_hiding, plain, *self._observing(statement, rolled)

    def _is_public(self, statement: Statement) -> bool:
        """Whether both sides know that they are at this statement."""
        return not self._can_be_lost and all(statement not in e.under_a_test for e in self.flows)

    def _start(self, statement: Statement) -> Block:
        """A mark at which both sides know where they are. It lists what either cannot see."""
        if not self._is_public(statement) or statement not in self.flows[0].before_a_choice:
            return ()
        secrets = frozenset[Symbol]().union(*(flow.before[statement].hidden for flow in self.flows))
        return _statement_of(
            Observe(statement.place, (), number=next(self._numbers), secrets=secrets)
        )

    def _observing(
        self, statement: Statement, symbols: Iterable[Symbol], is_after: bool = True
    ) -> Block:
        """Each of the variables is seen by the sides from which it is not hidden there."""
        known = [(flow.after if is_after else flow.before)[statement] for flow in self.flows]
        seen: dict[Audience, list[Symbol]] = {}
        for symbol in symbols if statement in self.flows[0].before_a_choice else ():
            sides = [
                s
                for s, k in zip(nodes.SIDES, known, strict=True)
                if k and symbol in k.defined - k.hidden
            ]
            if sides:
                seen.setdefault(Audience(sum(sides)), []).append(symbol)
        return tuple(
            e for side, own in seen.items() for e in self._observe(statement.place, own, side)
        )

    def _observe(
        self,
        place: Place,
        seen: list[Symbol],
        audience: Audience,
        name: str = "",
        is_placed: bool = False,
    ) -> Block:
        variables = tuple(var(place, each) for each in seen)
        return _statement_of(
            Observe(place, variables, name, next(self._numbers), audience, is_placed)
        )


def _statement_of(mark: Observe) -> Block:
    return (Assign(mark.place, (Symbol("what is seen"),), (mark,)),)


def _goes_by_chance(statement: Statement) -> bool:
    """Whether dice with no name steer it. No side sees those, but it sees what they change."""
    ends = breaks(statement.body) if isinstance(statement, nodes.Loop | nodes.For) else set()
    exits = (e for e in statements_in([statement]) if not ends.isdisjoint(statements_in([e])))
    return any(draws_dice(test) for each in (statement, *exits) for test in tests_of(each))
