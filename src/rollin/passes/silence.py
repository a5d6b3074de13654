"""Removes a program's printing, for `sim` and `odds`, but keeps the dice that the printing rolls.

`say "you rolled {d6}"` becomes an assignment of `d6` to a temporary, so later dice fall the same.
"""

from collections.abc import Iterable, Iterator

from rollin.core import nodes
from rollin.core.facts import is_rejection, may_fail, rewritten, statements_in, with_blocks
from rollin.core.nodes import Block, Expr, Program, Statement
from rollin.core.symbols import Symbol
from rollin.core.tree import find, substitute
from rollin.core.types import TEXT, WHOLE
from rollin.errors import InputError

_TEXT_MAKING = ("text", "format", "shown", "repeat", "join")


def silent(program: Program) -> Program:
    """The program with no printing, and with its choices replaced by their picks.

    A program with no result to count is refused.
    """
    statements = list(statements_in(program.body))
    if not any(isinstance(each, nodes.Result) and not is_rejection(each) for each in statements):
        hint = 'end it with a line such as "result total", or give an expression such as "d6, d6"'
        raise InputError("this experiment has no result to count", hint=hint)
    if program.goal:  # Only the roller has a use for a choice that has been made.
        made = {each: each.pick for each in find(nodes.Choose, program) if each.pick}
        program = substitute(program, made)
    return without_talk(program)


def without_tracking(program: Program) -> Program:
    def change(statement: Statement) -> Block:
        is_look = isinstance(statement, nodes.Assign) and find(nodes.Track, statement)
        return () if is_look else (statement,)

    return program.but(body=rewritten(program.body, change))


def without_talk(program: Program) -> Program:
    """The program with no `say` or `write`. An `ask` that has no answer is refused."""
    if not any(isinstance(each, nodes.Print | nodes.Ask) for each in statements_in(program.body)):
        return program
    return program.but(body=_block(program.body))


def _block(body: Block) -> Block:
    return tuple(each for statement in body for each in _hushed(statement))


def _hushed(statement: Statement) -> Block:
    if isinstance(statement, nodes.Ask):
        name = statement.target.name
        hint = f"answer it with --set {name}=VALUE"
        raise InputError(f"this experiment asks for {name}", statement.place, hint)
    if not isinstance(statement, nodes.Print):
        return (with_blocks(statement, _block),)
    kept = tuple(each for each in _ingredients(statement.pieces) if each.rolls or may_fail(each))
    targets = tuple(Symbol("what is said", each.type) for each in kept)
    return (nodes.Assign(statement.place, targets, kept),) if kept else ()


def _ingredients(pieces: Iterable[Expr]) -> Iterator[Expr]:
    """The values that go into these pieces of text, without the steps that format them."""
    for piece in pieces:
        if isinstance(piece, nodes.Apply) and piece.type == TEXT and piece.op in _TEXT_MAKING:
            yield from _ingredients(piece.args)
        elif isinstance(piece, nodes.Query) and piece.op == "faces shown":
            yield piece.but(op="len", type=WHOLE)
        else:
            yield piece
