"""The page's answers to a run's questions. A run that lacks one stops, and is run again with it."""

from collections.abc import Sequence

from rollin.api.rolling import Transcript
from rollin.core.answers import Answer, describe_allowed, is_allowed, read_answer
from rollin.limits import Limits
from rollin.page.protocol import DieData, QuestionData, TermData
from rollin.results.roll import Term
from rollin.values import show

MOST_DICE = 1_000


class UnansweredError(Exception):
    pass


class Dialogue(Transcript):
    """`typed` holds each answer, under how many pieces of output came before it."""

    def __init__(self, answers: Sequence[str], limits: Limits) -> None:
        super().__init__(limits)
        self._answers = iter(answers)
        self.typed: dict[int, str] = {}
        self.question: QuestionData | None = None

    def ask(self, name: str, prompt: str, allowed: tuple[Answer, ...], is_range: bool) -> Answer:
        self.write(prompt)
        text = next(self._answers, None)
        answer = None if text is None else read_answer(text.strip(), allowed)
        if answer is None or not is_allowed(answer, allowed, is_range):
            wanted = describe_allowed(allowed, is_range)
            self.question = {"name": name, "wanted": wanted, "refused": text}
            raise UnansweredError
        self.typed[len(self.lines)] = show(answer)
        return answer

    def said(self) -> list[str]:
        """The output and the answers, turn about."""
        turns, start = [], 0
        for end, answer in self.typed.items():
            turns += ["".join(self.lines[start:end]), answer]
            start = end
        return [*turns, "".join(self.lines[start:])]


def term_data(term: Term, most: int = MOST_DICE) -> TermData:
    dice: list[DieData] = [
        {
            "value": show(die.value),
            "origin": "+".join(map(show, die.faces)) if die.faces != (die.value,) else None,
            "isKept": die.kept,
            "notes": list(die.notes),
        }
        for die in term.dice[:most]
    ]
    total = show(term.total)
    return {
        "text": term.text,
        "label": term.label,
        "sides": term.sides,
        "dice": dice,
        "total": total,
    }
