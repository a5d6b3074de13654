"""A game in play, as the page draws it."""

from collections.abc import Iterable

from rollin.errors import printable
from rollin.page.dialogue import term_data
from rollin.page.protocol import ChoiceData, GameData, GameEvent, HeldData, NamedRollData
from rollin.render.numbers import spoken
from rollin.results.board import Asked, Happening, HeldDice, NamedRoll, Scene
from rollin.values import Value, ascending, show


def game_data(scene: Scene) -> GameData:
    """The dice that the player taps are drawn with the choice, and not on the board too."""
    asked, over = scene.asked, scene.over
    return {
        "events": list(map(_event, scene.events)),
        "dice": [_held(each) for each in scene.board.dice if not asked or each is not asked.hand],
        "table": [(name, printable(value)) for name, value in scene.board.table],
        "choice": _choice(asked) if asked else None,
        "ending": {
            "text": over.headline,
            "detail": printable(" ".join(over.details)),
            "hidden": list(map(_roll, over.hidden)),
        }
        if over
        else None,
    }


def _event(event: Happening) -> GameEvent:
    if isinstance(event, NamedRoll):
        return _roll(event)
    return {"kind": event.kind, "text": "\n".join(map(printable, event.text.split("\n")))}


def _roll(roll: NamedRoll) -> NamedRollData:
    return {
        "kind": "roll",
        "name": roll.name,
        "terms": list(map(term_data, roll.terms)),
        "value": None if roll.value is None else printable(spoken(roll.value)),
        "isOpponents": roll.is_opponents,
    }


def _held(held: HeldDice) -> HeldData:
    faces = list(map(show, held.faces))
    return {"name": held.name, "faces": faces, "sides": held.sides, "kept": held.kept}


def _choice(asked: Asked) -> ChoiceData:
    return {
        "title": printable(asked.title),
        "options": [printable(spoken(each)) for each in asked.options],
        "hand": _held(asked.hand) if asked.hand else None,
        "dice": list(map(_faces, asked.options)) if asked.hand else [],
    }


def _faces(dice: Iterable[Value]) -> list[str]:
    return list(map(show, ascending(list(dice))))
