"""Information-flow analysis: which variables are hidden from a side at each statement.

A variable is hidden from its `hidden` line until its `reveal`, and so is whatever is set from it or
under a test of it. Where two paths meet, what is hidden on either one is hidden.
"""

from collections.abc import Iterable
from typing import NamedTuple, assert_never

from rollin.core import nodes
from rollin.core.facts import blocks_of
from rollin.core.nodes import Assign, Audience, Block, Choose, Expr, Hide, Reveal, Statement
from rollin.core.symbols import Symbol
from rollin.core.tree import find

Symbols = frozenset[Symbol]


class Knowledge(NamedTuple):
    """What holds at one point of the program."""

    hidden: Symbols = frozenset()
    declared: frozenset[tuple[str, str]] = frozenset()
    """The names from `hidden` lines, with their owners. These stay hidden when they are set."""
    defined: Symbols = frozenset()
    """The variables that every run has set by now."""


def _met(paths: Iterable[Knowledge | None]) -> Knowledge | None:
    """What is known where these paths meet. None stands for a point that no run reaches."""
    if not (reached := list(filter(None, paths))):
        return None
    hidden, declared, defined = zip(*reached, strict=True)
    return Knowledge(
        frozenset.union(*hidden), frozenset.union(*declared), frozenset.intersection(*defined)
    )


def tests_of(statement: Statement) -> list[Expr]:
    """The expressions that steer a statement: the tests of an `if`, or the ends of a `for`."""
    is_compound = isinstance(statement, nodes.If | nodes.For)
    return [each for each in statement.parts if is_compound and isinstance(each, Expr)]


class SecretFlow:
    """A forward data-flow analysis. It goes round each loop until nothing more is hidden."""

    def __init__(self, body: Block, side: Audience) -> None:
        self._side = side
        self.before: dict[Statement, Knowledge] = {}
        self.after: dict[Statement, Knowledge | None] = {}
        self.under_a_test = set[Statement]()
        """The statements that run, or do not, depending on something hidden."""
        self.before_a_choice = set[Statement]()
        self._breaks: list[list[tuple[Knowledge, bool]]] = []
        self._block(body, Knowledge(), False)
        self._look_back(body, False, False)

    def is_secret(self, statement: Statement) -> bool:
        """Whether the statement hides, reveals or tests something hidden before some choice."""
        if statement not in self.before_a_choice or statement not in self.before:
            return False
        if isinstance(statement, Assign) and find(nodes.Track, statement):
            return False
        hidden, after = self.before[statement].hidden, self.after[statement]
        if not isinstance(statement, Assign):
            return any(test.reads & hidden for test in tests_of(statement))
        return bool(statement.reads & hidden or (after and after.hidden & set(statement.targets)))

    def _block(self, body: Block, known: Knowledge | None, is_under: bool) -> Knowledge | None:
        for statement in body:
            if known:
                self.before[statement] = known
                self.under_a_test.update([statement] * is_under)
                known = self.after[statement] = self._statement(statement, known, is_under)
        return known

    def _statement(self, node: Statement, known: Knowledge, is_under: bool) -> Knowledge | None:
        match node:
            case Assign():
                before = known
                for target, value in zip(node.targets, node.values, strict=True):
                    is_made_of_secrets = is_under or bool(value.reads & before.hidden)
                    if all(self._side & each.audience for each in find(Reveal, value)):
                        known = _assigned(known, target, value, is_made_of_secrets)
                return known
            case nodes.If():
                ends = []
                for test, body in node.branches:
                    is_under |= bool(test.reads & known.hidden)
                    ends.append(self._block(body, known, is_under))
                return _met([*ends, self._block(node.otherwise, known, is_under)])
            case nodes.Loop() | nodes.For():
                return self._loop(node, known, is_under)
            case nodes.Break():
                self._breaks[-1].append((known, is_under))
                return None
            case nodes.Result():
                return None
            case nodes.Print() | nodes.Ask():
                return known
        assert_never(node)

    def _loop(
        self, loop: nodes.Loop | nodes.For, known: Knowledge, is_under: bool
    ) -> Knowledge | None:
        """Analyses a loop. If a secret decides when it ends, its whole body is under that test."""
        is_under |= any(end.reads & known.hidden for end in tests_of(loop))
        while True:
            self._breaks.append([])
            start = known
            if isinstance(loop, nodes.For):
                start = _assigned(known, loop.counter, loop.first, is_under)
            again = _met([known, self._block(loop.body, start, is_under)]) or known
            breaks = self._breaks.pop()
            ends_by_a_secret = is_under or any(under for _, under in breaks)
            if (again, ends_by_a_secret) == (known, is_under):
                finished = known if isinstance(loop, nodes.For) else None
                return _met([finished, *(each for each, _ in breaks)])
            known, is_under = again, ends_by_a_secret

    def _look_back(self, body: Block, follows: bool, at_break: bool) -> bool:
        """Fills in `before_a_choice`, and returns whether a choice can follow the block's start.

        `follows` says whether one can follow the block's end, and `at_break` whether one can follow
        a `break`.
        """
        for statement in reversed(body):
            if isinstance(statement, nodes.Result | nodes.Break):
                follows = at_break and isinstance(statement, nodes.Break)
            elif isinstance(statement, nodes.If):
                follows = max(self._look_back(b, follows, at_break) for b in blocks_of(statement))
            else:
                after, follows = follows, follows or bool(find(Choose, statement))
                for block in blocks_of(statement):
                    self._look_back(block, follows, after)
            self.before_a_choice.update([statement] * follows)
        return follows


def _assigned(known: Knowledge, target: Symbol, value: Expr, is_made_of_secrets: bool) -> Knowledge:
    """What is known once `target` has been given `value`."""
    name, declared = (target.owner, target.name), known.declared
    if find(Reveal, value) or isinstance(value, Choose):
        is_hidden, declared = False, declared if isinstance(value, Choose) else declared - {name}
    else:
        is_declared = bool(find(Hide, value)) and target.name.isidentifier()
        declared |= {name} if is_declared else set()
        is_hidden = is_made_of_secrets or name in declared or bool(find(Hide, value))
    hidden = known.hidden | {target} if is_hidden else known.hidden - {target}
    return Knowledge(hidden, declared, known.defined | {target})
