"""A game in play, as its player sees it. The terminal and the page each draw this."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from rollin.results.roll import Term
from rollin.values import AnyValue, Value

RemarkKind: TypeAlias = Literal["value", "move", "opponent", "pick", "best", "cost"]


class Remark(NamedTuple):
    kind: RemarkKind
    text: str


class NamedRoll(NamedTuple):
    """The dice that set one variable. Dice that set none have no name."""

    name: str
    terms: Sequence[Term]
    value: Value | None = None
    """What the variable became, unless the dice themselves show that."""
    is_opponents: bool = False


Happening: TypeAlias = Remark | NamedRoll


class HeldDice(NamedTuple):
    """A variable that holds dice. Its first `kept` faces stayed from an earlier throw."""

    name: str
    faces: Sequence[AnyValue]
    sides: int | None = None
    kept: int = 0


class Board(NamedTuple):
    dice: Sequence[HeldDice] = ()
    table: Sequence[tuple[str, str]] = ()
    """Every other variable that still matters, as a label and its value in words."""


class Asked(NamedTuple):
    """A choice that waits for the player. If its options are some of a `hand`, that is given."""

    name: str
    title: str
    options: Sequence[AnyValue]
    hand: HeldDice | None = None


class GameOver(NamedTuple):
    result: Value
    headline: str
    """Such as "You win" or "Final score: 254"."""
    details: Sequence[str]
    hidden: Sequence[NamedRoll]
    """The rolls that the player had to choose without seeing."""


class Scene(NamedTuple):
    """All that has happened, and then either a choice to make or the end."""

    events: Sequence[Happening]
    board: Board
    asked: Asked | None = None
    over: GameOver | None = None
