"""A game in play, as lines for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rollin.render.numbers import spoken, with_decimal
from rollin.results.board import Board, GameOver, Happening, NamedRoll
from rollin.values import Value, show

_MOST_IN_ONE_COLUMN = 8


def drawn(faces: Iterable[Value]) -> str:
    return " ".join(f"[{show(each)}]" for each in faces)


def event_lines(event: Happening) -> list[str]:
    """The player has just typed their own pick, so it is not said again."""
    if isinstance(event, NamedRoll):
        return [f"  {_roll_text(event)}"]
    indent = "  " * (event.kind != "value")
    return [] if event.kind == "pick" else [indent + each for each in event.text.split("\n")]


def _roll_text(roll: NamedRoll) -> str:
    name = roll.name or " ".join(roll.terms[0].text.split())
    dice = "  ".join(drawn(die.value for die in term.dice) for term in roll.terms)
    value = "" if roll.value is None else " -> " * bool(dice) + spoken(roll.value)
    return "The opponent's " * roll.is_opponents + f"{name}: {dice}{value}"


def board_lines(board: Board, width: int) -> Iterator[str]:
    rows = list(board.table)
    for held in board.dice:
        kept, new = drawn(held.faces[: held.kept]), drawn(held.faces[held.kept :])
        rows.append((held.name, f"{kept} kept  {new}".rstrip() if kept else new))
    widest = max((len(name) for name, _ in rows), default=0)
    for name, value in rows:
        first, rest = f"| {name:<{widest}}  ", "|" + " " * (widest + 3)
        yield from textwrap.wrap(value, width, initial_indent=first, subsequent_indent=rest)


def option_lines(options: Sequence[Value], width: int) -> Iterator[str]:
    """The options, numbered. Many go side by side."""
    cells = [f"  {at}. {spoken(each)}" for at, each in enumerate(options, 1)]
    widest = max(map(len, cells))
    across = max(1, width // widest) if len(cells) > _MOST_IN_ONE_COLUMN else 1
    for at in range(0, len(cells), across):
        yield "".join(each.ljust(widest) for each in cells[at : at + across]).rstrip()


def ending_lines(over: GameOver, board: Board, width: int) -> Iterator[str]:
    is_number = not isinstance(over.result, bool)
    yield f"The game ends with {with_decimal(over.result)}." if is_number else "The game ends."
    if not over.headline.startswith("You end with"):
        yield f"{over.headline}."
    yield from board_lines(board, width)
    if over.hidden:
        yield "What was hidden:"
        yield from (f"  {_roll_text(each)}" for each in over.hidden)
    yield from over.details
