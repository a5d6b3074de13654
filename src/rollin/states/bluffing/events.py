"""What each side sees at a step of the game. Solving and playing must agree on this."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from rollin.core import nodes
from rollin.core.facts import symbols_read
from rollin.core.symbols import Symbol
from rollin.states.writing.successors import Location
from rollin.values import AnyValue


class Sight(NamedTuple):
    """One entry in a history: some variables' values, or the options of a choice that is put."""

    audience: nodes.Audience
    names: tuple[str, ...]
    values: tuple[AnyValue, ...]
    origin: int | str | None
    """The number of its statement, unless a secret decides which statement it is."""
    is_question: bool = False


History: TypeAlias = tuple[Sight, ...]


def observed(mark: nodes.Observe, values: Sequence[AnyValue]) -> Sight:
    names = tuple(each.name for each in symbols_read(mark))
    return Sight(mark.audience, names, tuple(values), mark.number if mark.is_placed else None)


def asked(choice: nodes.Choose, options: Sequence[AnyValue]) -> Sight:
    origin = choice.number if choice.is_placed else choice.prompt
    return Sight(nodes.SIDES[choice.is_opponent], (choice.name,), tuple(options), origin, True)


def begins_a_subgame(location: Location) -> bool:
    mark, live = location.observation, set[Symbol](location.variables)
    if mark is None or mark.secrets is None:
        return False
    return live.isdisjoint(mark.secrets) and not any(each.may_be_unset for each in live)
