"""A game as the page plays it: a list of events, and then a choice to make or an ending."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from rollin.api.optimizing import Best
from rollin.api.playing import News
from rollin.errors import InputError, printable
from rollin.page.dialogue import Dialogue, UnansweredError, term_data
from rollin.page.protocol import ChoiceData, EndingData, GameEvent
from rollin.render.numbers import figure, spoken, with_decimal
from rollin.results.roll import Term
from rollin.results.strategy import Advice
from rollin.values import AnyValue, Value, ascending, show

_MOST_TO_TAP = 30


class PageSeat:
    """The page answers a choice with the place of its option."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.events: list[GameEvent] = []
        self.choice: ChoiceData | None = None

    def tell(self, kind: News, line: str) -> None:
        self._add({"kind": kind, "text": printable(line.strip())})

    def show(self, term: Term, is_opponents: bool) -> None:
        self._add({"kind": "dice", "term": term_data(term), "isOpponents": is_opponents})

    def pick(self, here: Advice) -> int:
        options = [each.value for each in here.options]
        if (answer := self.dialogue.next_answer()) is None:
            self._add()
            self.choice = _choice(here, options)
            raise UnansweredError
        if not answer.isdecimal() or int(answer) >= len(options):
            raise InputError("this game cannot go on from here", hint="start it again")
        text = f"{here.decision.name}: {spoken(options[int(answer)])}"
        self._add({"kind": "pick", "text": printable(text)})
        return int(answer)

    def _add(self, *events: GameEvent) -> None:
        """Whatever the program has said comes first."""
        if said := "".join(self.dialogue.lines).strip():
            self.events.append({"kind": "move", "text": said})
            self.dialogue.lines.clear()
        self.events += events


def _choice(here: Advice, options: Sequence[AnyValue]) -> ChoiceData:
    choice: ChoiceData = {
        "name": here.decision.name,
        "options": [printable(spoken(e)) for e in options],
    }
    if not here.decision.picks_dice:
        return choice
    # The hand is a variable that has all the options' dice, and perhaps some others.
    usable = reduce(or_, map(Counter, options), Counter[Value]())
    pools = (Counter(each) for each in here.position.values() if isinstance(each, tuple))
    hand = min((each for each in pools if each >= usable), key=Counter.total, default=usable)
    if hand.total() <= _MOST_TO_TAP:
        choice["hand"], choice["dice"] = _faces(hand.elements()), list(map(_faces, options))
    return choice


def _faces(dice: Iterable[Value]) -> list[str]:
    return list(map(show, ascending(list(dice))))


def ending(game: Best, result: Value) -> EndingData:
    """Who won, if the goal is true or false. Otherwise the result beside best play's mean."""
    if game.goal.is_chance:
        has_won = bool(result) == (game.experiment.program.goal == "maximize")
        loss = "The opponent wins" if any(e.is_opponent for e in game.decisions) else "You lose"
        return {"text": "You win" if has_won else loss, "detail": ""}
    usual = f"With best play, {game.goal.words} is {figure(game.bounds, 4)}."
    return {"text": f"You end with {with_decimal(result)}", "detail": printable(usual)}
