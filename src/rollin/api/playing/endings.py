"""Says who won. Rollin knows only a game's goal, so it goes by how that is written."""

from collections.abc import Iterator

from rollin.api.optimizing import Best
from rollin.api.playing.variables import label
from rollin.core import nodes
from rollin.core.tree import find
from rollin.core.types import TRUTH
from rollin.render.numbers import with_decimal
from rollin.values import AnyValue, is_number


def headline(game: Best, result: AnyValue) -> str:
    program, has_opponent = game.experiment.program, any(e.is_opponent for e in game.decisions)
    loss = "The opponent wins" if has_opponent else "You lose"
    if game.goal.is_chance:
        return "You win" if bool(result) == (program.goal == "maximize") else loss
    if not _goes_either_way(program, has_opponent):
        name = label(game.goal.name)
        return (
            f"Final {name}: {with_decimal(result)}"
            if name
            else f"You end with {with_decimal(result)}"
        )
    gain = result if program.goal == "maximize" else -result
    amount = "" if has_opponent and abs(gain) == 1 else f" {with_decimal(abs(gain))}"
    return f"You win{amount}" if gain > 0 else loss + amount if gain else "It is a draw"


def _goes_either_way(program: nodes.Program, has_opponent: bool) -> bool:
    """Whether the goal's sign says who won: it is sometimes negated, or is one side's lead."""
    results = [each.value for each in find(nodes.Result, *program.body)]
    leaves = [e for value in results for e in _leaves(value.parts[0] if program.outputs else value)]
    losses = list(map(_is_negative, leaves))
    return (any(losses) and not all(losses)) or any(
        isinstance(each, nodes.Chain)
        and each.ops == ("-",)
        and not any(isinstance(side, nodes.Const) for side in each.operands)
        and (has_opponent or all(side.type == TRUTH for side in each.operands))
        for each in leaves
    )


def _leaves(value: nodes.Node) -> Iterator[nodes.Node]:
    """The arms of a conditional, and the factors of a product."""
    if isinstance(value, nodes.Choice):
        parts = value.yes, value.no
    else:
        parts = value.operands if isinstance(value, nodes.Chain) and {*value.ops} == {"*"} else ()  # type: ignore[assignment]
    yield from (leaf for each in parts for leaf in _leaves(each)) if parts else [value]


def _is_negative(value: nodes.Node) -> bool:
    if isinstance(value, nodes.Const):
        return is_number(value.value) and value.value < 0
    return isinstance(value, nodes.Apply) and value.op == "negate"
