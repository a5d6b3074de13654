"""Constant folding: `2 * 3` becomes 6, and `if true:` becomes its block."""

from collections.abc import Iterable

from rollin.core import nodes
from rollin.core.interpreter import Interpreter, allowance
from rollin.core.modifiers import bound, check_term
from rollin.core.nodes import Block, Const, Expr
from rollin.core.types import (
    TRUTH,
    BlockType,
    ListType,
    TableType,
    Type,
    holds_pools,
    is_numeric,
    kinds_by_key,
    may_be,
    type_of,
)
from rollin.errors import Place, RollinError
from rollin.limits import Limits
from rollin.values import AnyValue, Keyed, List

_MOST_STEPS = 20_000


def const(place: Place, value: AnyValue) -> Const:
    kind = type_of(value)
    return Const(
        place, held_as(value, kind) if type(value) in (tuple, List, Keyed) else value, type=kind
    )


def held_as(value: AnyValue, kind: Type | None) -> AnyValue:
    """A value as a run holds it in this type: a `Keyed` is its values, in the type's order."""
    if isinstance(kind, TableType):
        given = dict(zip(value.names, value, strict=True))
        items = [
            held_as(given[key.first if key.last is None else str(key)], each)
            for key, each in kinds_by_key(kind).items()
        ]
        return tuple(items) if isinstance(kind, BlockType) else List(items)
    if isinstance(kind, ListType):
        return List([held_as(each, kind.item) for each in value])
    if isinstance(kind, tuple):
        return tuple(map(held_as, value, kind))
    return int(value) if isinstance(value, bool) and kind and not may_be(kind, TRUTH) else value


def fold(node: Expr, limits: Limits) -> Expr:
    """The node's value as a constant if it can be worked out now, or else the node.

    Its parts must be folded already. What would fail or take too long is left for a run to do.
    """
    if isinstance(node, nodes.Choice) and isinstance(node.test, Const):
        return node.yes if node.test.value else node.no
    if isinstance(node, Const | nodes.Var | nodes.Group | nodes.Tally):
        return node
    if isinstance(node, nodes.Apply) and node.op in ("place among", "place by"):
        return node  # A rule of thumb is later taken apart, into the options and the rule.
    if isinstance(node, nodes.Dice) and node.fixed:
        return node
    if not {Const, nodes.PerDie}.issuperset(map(type, node.children)):
        return node
    if not isinstance(node, nodes.Dice) and (node.rolls or holds_pools(node.type)):
        return node
    try:
        if isinstance(node, nodes.Dice):
            return fixed_dice(node, limits)
        value = Interpreter({}, limits).compile(node)((allowance(_MOST_STEPS, limits),))
    except RollinError:
        return node
    return Const(node.place, value, type=_narrowest(value, node.type))


def _narrowest(value: AnyValue, kind: Type) -> Type:
    """The most exact type for a folded value: `4 / 2` is a whole number after all."""
    if isinstance(kind, BlockType):
        return BlockType.of(kind.keys, map(_narrowest, value, kind))
    if isinstance(kind, tuple):
        return tuple(map(_narrowest, value, kind))
    if isinstance(kind, ListType):
        return ListType(kind.item, len(value))
    return type_of(value) if is_numeric(kind) else kind


def fixed_dice(node: nodes.Dice, limits: Limits) -> nodes.Dice:
    """Checks a dice term whose numbers are all constants, and gives it its `fixed` spec."""
    count, die, *operands = (each.value for each in node.children if isinstance(each, Const))
    spec = nodes.DiceSpec(count, die, bound(node.modifiers, operands))
    check_term(*spec, limits)
    return node.but(fixed=spec, operands=(), modifiers=spec.modifiers)


def fold_if(place: Place, branches: Iterable[tuple[Expr, Block]], otherwise: Block) -> Block:
    """An `if` without the branches that constant tests rule out."""
    open_branches = []
    for test, body in branches:
        if not isinstance(test, Const):
            open_branches.append((test, body))
        elif test.value:
            otherwise = body
            break
    return (nodes.If(place, tuple(open_branches), otherwise),) if open_branches else otherwise
