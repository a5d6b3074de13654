"""Separates the dice of a step from the rest of it, so that their odds depend on few variables.

The odds of `score + throw(n)` differ for each score and each n, but those of `throw(n)` only for
each n. So it becomes `roll = throw(n)`, followed by `score + roll`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rollin.core import nodes
from rollin.core.facts import draws_dice, functions_in
from rollin.core.modifiers import Explode, Reroll
from rollin.core.nodes import Apply, Chain, Expr, var
from rollin.core.symbols import Symbol
from rollin.core.tree import find, substitute
from rollin.core.types import TEXT, WHOLE, die_of, number_type
from rollin.passes.flow import Action, Branch, Step


class Rolls(NamedTuple):
    """A step's expressions, split into the parts that roll dice and the rest."""

    dice: list[Expr]
    """The parts that roll. They are evaluated first, in order, and assigned to `symbols`."""
    symbols: list[Symbol]
    values: list[Expr]
    """What the step evaluates, with those symbols in place of the dice."""


def evaluated_by(step: Step) -> tuple[Expr, ...]:
    """The expressions that a step evaluates: the values it assigns, its test, or its result."""
    if isinstance(step, Action):
        assert isinstance(step.statement, nodes.Assign)
        return step.statement.values
    return (step.test,) if isinstance(step, Branch) else (step.result,) if step.result else ()


def rolls_in(values: Sequence[Expr]) -> Rolls:
    """Takes the dice out of these expressions, and leaves a new variable in place of each roll."""
    found = Rolls([], [], [])
    for value in values:
        if draws_dice(value):
            value, dice = _parted(value)
            found.dice.append(dice)
            found.symbols.append(Symbol("roll", dice.type))
            value = substitute(value, {dice: var(dice.place, found.symbols[-1])})
        found.values.append(value)
    return found


def _parted(node: Expr) -> tuple[Expr, Expr]:
    """Gives the expression, perhaps regrouped, and a part of it that holds all its dice."""
    is_sum = isinstance(node, Chain) and set(node.ops) <= {"+", "-"}
    whole = _regrouped(node) if isinstance(node, Chain) and is_sum else node
    rolling = [part for part in whole.parts if isinstance(part, Expr) and draws_dice(part)]
    if _adds_dice_to_a_hand(node, rolling):
        return node, rolling[0]
    # Endless dice stay in their expression, so the solver sees that `min(x + d6!, 24)` is finite.
    is_strict = is_sum or (isinstance(node, Apply | Chain) and not _may_be_endless(node))
    if not is_strict or len(rolling) > 1:
        return node, node
    part, dice = _parted(rolling[0])
    if dice.reads == node.reads:
        return node, node
    return substitute(whole, {rolling[0]: part}), dice


def _adds_dice_to_a_hand(node: Expr, rolling: Sequence[Expr]) -> bool:
    """Whether it is like `pool(kept, (n)d6)`, where each roll makes a different pool."""
    match node, rolling:
        case nodes.Group(spread=True, modifiers=()), [nodes.Dice() as dice]:
            is_read = any(each.reads for each in node.members if each is not dice)
            return is_read and die_of(node.type) in (WHOLE, TEXT) and not _may_be_endless(node)
    return False


def with_counts_apart(dice: Sequence[Expr]) -> tuple[list[Expr], dict[Symbol, Expr]]:
    """Puts a new variable for each number of dice that is worked out, and gives what they are.

    The odds of `(5 - len(kept))d6` are then found for each of six numbers, and not for each hand.
    """
    terms = (each.pool if isinstance(each, nodes.Query) else each for each in dice)
    counts = (each.count for each in terms if isinstance(each, nodes.Dice))
    symbols = {
        each: Symbol("count", WHOLE)
        for each in counts
        if each.reads and each.type is WHOLE and not draws_dice(each)
    }
    names = {count: var(count.place, symbol) for count, symbol in symbols.items()}
    return [substitute(each, names) for each in dice], {s: e for e, s in symbols.items()}


def _regrouped(total: Chain) -> Chain:
    """Gathers a sum's dice into one term: `x + d6 - y + d8` becomes `0 + x - y + (0 + d6 + d8)`."""
    terms = list(zip(("+", *total.ops), total.operands, strict=True))
    rolled = [term for term in terms if draws_dice(term[1])]
    if len(rolled) == 1 or not any(term[1].reads for term in terms if term not in rolled):
        return total

    def summed(terms: Sequence[tuple[str, Expr]]) -> Chain:
        ops, operands = zip(*terms, strict=True)
        given = number_type(each.type for each in operands)
        return Chain(total.place, (nodes.Const(total.place, 0), *operands), ops, type=given)

    return summed([*(term for term in terms if term not in rolled), ("+", summed(rolled))])


def _may_be_endless(node: Expr) -> bool:
    """Whether an expression has a loop, recursion, or dice that explode or are rerolled."""
    functions = functions_in(node)
    trees = (node, *(each.program for each in functions))
    modifiers = (each for dice in find(nodes.Dice, *trees) for each in dice.modifiers)
    has_loops = any(each.is_recursive for each in functions) or bool(find(nodes.Loop, *trees))
    return has_loops or any(isinstance(each, Explode | Reroll) for each in modifiers)
