"""Finds the pools that always hold one die, so that reading the word on it cannot be an error.

A pool of numbers always has a total, but a pool of words stands for a word only if it has one die.
What could be an error is never dropped. So without this pass, `card = d{"A", "K"}` followed by
`cards += [card]` would keep `cards` in every position of a game, although nothing reads it.
"""

from rollin.core import nodes
from rollin.core.facts import is_rejection, values_given
from rollin.core.nodes import Apply, Block, Const, Expr, Program, Query
from rollin.core.symbols import Symbol
from rollin.core.tree import find, map_children
from rollin.passes.conversions import dice_of


def with_sure_faces(body: Block) -> Block:
    """The statements, with no check of its size where a variable's one die is read."""
    single = _single(body)

    def change(node: nodes.Node) -> nodes.Node:
        match node:
            case Query(op="only die", pool=nodes.Var() as pool) if pool.symbol in single:
                first = dice_of(pool), Const(node.place, 0)
                return Apply(node.place, "item", first, type=node.type)
        return map_children(node, change)

    return tuple(map(change, body))  # type: ignore[arg-type]


def _single(body: Block, params: tuple[Symbol, ...] = ()) -> set[Symbol]:
    """The variables that are only ever given one die, as a greatest fixed point."""
    given = values_given(body)
    single = given.keys() - params
    while others := {s for s in single if not all(_is_one(each, single) for each in given[s])}:
        single -= others
    return single


def _is_one(pool: Expr, single: set[Symbol]) -> bool:
    match pool:
        case nodes.Dice(count=Const(value=1), modifiers=()) | nodes.Draw(count=Const(value=1)):
            return True
        case nodes.Var():
            return pool.symbol in single
        case nodes.Hide() | nodes.Reveal():
            return _is_one(pool.value, single)
        case nodes.Choice():
            return _is_one(pool.yes, single) and _is_one(pool.no, single)
        case nodes.Invoke() if not pool.function.is_recursive:
            return _gives_one(pool.function.program)
    return False


def _gives_one(function: Program) -> bool:
    single = _single(function.body, function.params)
    results = (each for each in find(nodes.Result, function) if not is_rejection(each))
    return all(_is_one(each.value, single) for each in results)
