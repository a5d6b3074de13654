"""Marks a game with what is hidden at each choice, and with what tells of it.

    a = d6                  a = d6
    hidden b = a + d6       Observe(a)
    if b > 9: c = 1         b = Hide(a + d6)
    choose x in 2..12       if b > 9: c = Hide(1)
                            choose x in 2..12, with b and c hidden, and a remembered

That is for secrets that no side sees. Where one side knows more, `audiences` marks the game.
"""

from itertools import chain, count

from rollin.core import nodes
from rollin.core.facts import (
    assignments,
    blocks_of,
    draws_dice,
    leaves_early,
    statements_in,
    symbols_read,
    with_blocks,
)
from rollin.core.nodes import (
    Assign,
    Audience,
    Block,
    Choose,
    Hide,
    Observe,
    Reveal,
    Statement,
    var,
)
from rollin.core.symbols import Symbol
from rollin.core.tree import find
from rollin.errors import Place, SourceError
from rollin.passes.audiences import AudienceMarking
from rollin.passes.secret_flow import Knowledge, SecretFlow, Symbols, tests_of
from rollin.passes.secret_marks import hiding, laid_open

_TELLS_A_SECRET = "this tells the player of something hidden"
_BOTH_SAW_IT = "this cannot be hidden, since both sides have seen all that it comes from"
_HIDE_THE_CHOICE = "to keep a choice from the other side, write hidden choose or hidden oppose"


def with_observations(body: Block) -> Block:
    """Each hidden value gets a `Hide`, and whatever tells a player of one gets an `Observe`."""
    sides = {Audience.OPPONENT if e.is_opponent else Audience.PLAYER for e in find(Choose, *body)}
    if not sides or not find(Hide, *body):
        return laid_open(body)
    flow = SecretFlow(body, min(sides))
    _refuse_telling(flow)
    if len(sides) == 2:
        is_private = any(each.audience != Audience.BOTH for each in find(Reveal, *body))
        if is_private or _has_a_secret_choice(flow):
            _refuse_hidden_copies(marking := AudienceMarking(body))
            return marking.marked(body)
        _refuse_hidden_choices(flow)
    return _Marking(flow, min(sides)).block(body, frozenset())


def _refuse_telling(flow: SecretFlow) -> None:
    for statement, known in flow.before.items():
        is_said = isinstance(statement, nodes.Print) and statement in flow.before_a_choice
        if is_said and (statement in flow.under_a_test or statement.reads & known.hidden):
            hint = "reveal it first, if the player is to learn it; or say it after the last choice"
            raise SourceError(_TELLS_A_SECRET, statement.place, hint)


def _has_a_secret_choice(flow: SecretFlow) -> bool:
    """Whether a side can learn of a secret from being asked, or from its options."""
    return any(
        statement in flow.under_a_test or choice.options.reads & known.hidden
        for statement, known in flow.before.items()
        if isinstance(statement, Assign)
        for choice in find(Choose, statement)
    )


def _refuse_hidden_choices(flow: SecretFlow) -> None:
    """Refuses a hidden value that is made only from what both sides have seen.

    Such a value looks like an attempt to hide a choice, which it cannot do.
    """
    choices = find(Choose, *(each for each in flow.before if isinstance(each, Assign)))
    first_choice = min((each.place.with_callers()[-1].start for each in choices), default=0)
    tests = [each for each in flow.before if isinstance(each, nodes.If)]
    for statement, known in flow.before.items():
        is_under = statement in flow.under_a_test
        is_copy = not (draws_dice(statement) or statement.reads & known.hidden or is_under)
        is_late = statement.place.with_callers()[-1].start >= first_choice
        if isinstance(statement, Assign) and is_copy and is_late and flow.is_secret(statement):
            is_tested = any(statement in block for each in tests for block in blocks_of(each))
            if statement.reads or is_tested:
                raise SourceError(_BOTH_SAW_IT, statement.place, _HIDE_THE_CHOICE)


def _refuse_hidden_copies(marking: AudienceMarking) -> None:
    """The same for a game of bluff, where only `hidden x = choice` can be mistaken for that."""
    first, second = marking.flows
    assigned = [each for each in first.before if isinstance(each, Assign)]
    chosen = {e.targets[0] for e in assigned for mark in find(Reveal, e) if mark.is_choice}
    for statement in assigned:
        match statement.values:
            case [Hide(value=nodes.Var() as copied)] if copied.symbol in chosen:
                if (
                    copied.symbol
                    not in first.before[statement].hidden | second.before[statement].hidden
                ):
                    raise SourceError(_BOTH_SAW_IT, statement.place, _HIDE_THE_CHOICE)


def _said_by_chance(statement: Statement) -> list[nodes.Print]:
    """The lines that this `if` or loop says, or does not, by the fall of dice that have no name."""
    blocks = blocks_of(statement)
    if isinstance(statement, nodes.If):
        rolled = [draws_dice(test) for test, _ in statement.branches]
        return find(nodes.Print, *chain(*blocks[rolled.index(True) :])) if any(rolled) else []
    exits = (each for each in statements_in(blocks[0]) if leaves_early((each,)))
    tests = [test for each in (statement, *exits) for test in tests_of(each)]
    return find(nodes.Print, statement) if any(map(draws_dice, tests)) else []


class _Marking:
    """Writes what `SecretFlow` found into the program: `Hide`, `Observe` and marks on choices."""

    def __init__(self, flow: SecretFlow, side: Audience) -> None:
        self.flow, self._side, self._numbers = flow, side, count()
        self.telling = set[Symbol]()
        """The variables on which something hidden depends, and those that are revealed."""
        for statement in filter(self._holds_secrets, flow.before):
            parts = statement.values if isinstance(statement, Assign) else tests_of(statement)
            is_own_choice = any(each.is_choice for each in find(Reveal, *parts))
            self.telling.update(() if is_own_choice else symbols_read(*parts))

    def _holds_secrets(self, statement: Statement) -> bool:
        return any(map(self.flow.is_secret, statements_in([statement])))

    def block(self, body: Block, changing: Symbols) -> Block:
        """Marks each statement. `changing` holds the variables that the enclosing loops assign."""
        return tuple(each for statement in body for each in self._statement(statement, changing))

    def _statement(self, statement: Statement, changing: Symbols) -> Block:
        flow, place = self.flow, statement.place
        if statement not in flow.before:
            return laid_open((statement,))
        after = flow.after[statement]
        visible = [
            s for s in dict.fromkeys(assignments([statement])) if after and s not in after.hidden
        ]
        matters = statement in flow.before_a_choice
        if not isinstance(statement, Assign):
            if isinstance(statement, nodes.Loop | nodes.For):
                changing |= frozenset(assignments([statement]))
            inner = with_blocks(statement, lambda block: self.block(block, changing))
            # Players do not see the dice in a test such as `if d2 == 1`, but they do see
            # the visible variables that its branches change.
            is_random = any(
                draws_dice(t) for each in statements_in([statement]) for t in tests_of(each)
            )
            is_telling = is_random and self._holds_secrets(statement)
            for said in _said_by_chance(statement) if is_telling else ():
                if said in flow.before_a_choice:
                    hint = (
                        "give the roll a name and test that, so that the player is known to see it"
                    )
                    raise SourceError(_TELLS_A_SECRET, said.place, hint)
            told = visible if is_telling else []
            before, now = (
                self._observing(place, [s for s in told if s in known.defined - known.hidden])
                for known in (flow.before[statement], after or Knowledge())
            )
            return *before, inner, *now
        for choice in find(Choose, statement):
            known = flow.before[statement]
            recalled = (self.telling & known.defined) - known.hidden - changing
            named = sorted((s for s in recalled if s.name.isidentifier()), key=lambda s: s.name)
            marked = choice.but(remembered=tuple(var(place, s) for s in named), hidden=known.hidden)
            return (statement.but(values=(marked,)),)
        (plain,) = laid_open((statement,))
        for reveal in find(Reveal, statement):
            shown = (
                []
                if reveal.is_choice or not self._side & reveal.audience
                else list(symbols_read(reveal))
            )
            return *self._observing(place, shown, statement.targets[0].name), plain
        if len(visible) < len(statement.targets):
            plain = hiding(plain)
        is_fixed = not (statement.reads or statement.rolls or changing)
        seen = [each for each in visible if each in self.telling and matters and not is_fixed]
        return plain, *self._observing(place, seen)

    def _observing(self, place: Place, seen: list[Symbol], revealed: str = "") -> Block:
        observe = Observe(place, tuple(var(place, s) for s in seen), revealed, next(self._numbers))
        return (Assign(place, (Symbol("what is seen"),), (observe,)),) if seen else ()
