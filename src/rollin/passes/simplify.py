"""The clean-up that the front end gives every checked block, be it a program's or a function's.

`p = 3d6; q = p; q + 1` becomes `p = sum(3d6); p + 1`, in which `p` is a plain number.
"""

from rollin.core import nodes
from rollin.core.facts import is_rejection
from rollin.core.nodes import Assign, Block, Expr, For
from rollin.core.tree import find
from rollin.core.types import Type
from rollin.limits import Limits
from rollin.passes.blocks import without_blocks
from rollin.passes.coalescing import coalesced
from rollin.passes.liveness import settle_unset
from rollin.passes.partial_evaluation import has_copies, propagated, unrolled
from rollin.passes.pool_use import totals_only

_MOST_CHOICES = 30
_MOST_NODES_UNROLLED = 300


def simplified(body: Block, limits: Limits) -> Block:
    """Splits blocks, unrolls loops that pick dice, propagates, narrows pools, and coalesces."""
    body = without_blocks(body, limits)
    if any(symbol.may_be_unset for statement in body for symbol in statement.reads):
        settle_unset(body)
    body = unrolled(body, _picks_dice, limits, _MOST_NODES_UNROLLED)
    return coalesced(totals_only(propagated(body, limits) if has_copies(body) else body))


def _picks_dice(loop: For) -> bool:
    """Whether the loop only assigns, reads its counter, and rolls dice that are not fixed.

    Unrolling may fix them, as it does for `for i in 1..2: t += d(4 * i)`.
    """
    is_straight = all(isinstance(each, Assign) for each in loop.body) and loop.counter in loop.reads
    return is_straight and any(not each.fixed for each in find(nodes.Dice, loop))


def with_choices(body: Block, kind: Type) -> Block:
    """If-conversion: `if c: return a` and then `return b` become `return a if c else b`."""
    for at in range(max(0, len(body) - _MOST_CHOICES), len(body)):
        if value := _returned(body[at:], kind):
            return (*body[:at], nodes.Result(value.place, value))
    return body


def _returned(body: Block, kind: Type) -> Expr | None:
    """The block's result as one expression, if it has only `if`s and `return`s; else None."""
    match body:
        case [nodes.Result() as result, *_] if not is_rejection(result):
            return result.value
        case [nodes.If() as choice, *rest] if len(choice.branches) <= _MOST_CHOICES:
            value = _returned((*choice.otherwise, *rest), kind)
            for test, arm in reversed(choice.branches):
                chosen = _returned(arm, kind)
                value = (
                    value and chosen and nodes.Choice(choice.place, test, chosen, value, type=kind)
                )
            return value
    return None
