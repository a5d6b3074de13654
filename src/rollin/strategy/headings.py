"""Names each choice of a game, in words that tell it from the game's other choices."""

import re
from collections.abc import Sequence
from operator import add
from typing import NamedTuple

from rollin.core.nodes import Choose
from rollin.errors import Place


class Titles(NamedTuple):
    heading: str
    """For a reader: "Roll or hold", with its line and calls only if another choice shares that."""
    statement: str
    """For a table that has a column for the line: "choose move", and any calls that lead to it."""


def titles_of(choices: Sequence[Choose]) -> list[Titles]:
    return list(map(Titles, _headings(choices), _statements(choices)))


def _headings(choices: Sequence[Choose]) -> list[str]:
    headings = list(map(_asked, choices))
    for details in ([f", {each.place.where}" for each in choices], map(_calls, choices)):
        pairs = zip(headings, details, strict=True)
        headings = [each + detail * (headings.count(each) > 1) for each, detail in pairs]
    return list(map(add, headings, _counts(headings)))


def _statements(choices: Sequence[Choose]) -> list[str]:
    words = [f"{'oppose' if e.is_opponent else 'choose'} {e.name}{_calls(e)}" for e in choices]
    lines = (each.place.line for each in choices)
    return list(map(add, words, _counts(list(zip(lines, words, strict=True)))))


def _asked(choice: Choose) -> str:
    """The prompt loses its last mark, since a report goes on with a colon or a comma."""
    words = " ".join(choice.prompt.split()).rstrip("?:.!, ") or f"Choose {choice.name}"
    return words + " (the opponent)" * choice.is_opponent


def _counts(keys: Sequence[object]) -> list[str]:
    """For each key that is not the only one of its kind, an ending such as " (1 of 2)"."""
    return [
        f" ({1 + keys[:at].count(each)} of {keys.count(each)})" * (keys.count(each) > 1)
        for at, each in enumerate(keys)
    ]


def _calls(choice: Choose) -> str:
    calls = choice.place.with_callers()[1:]
    return "".join(f", in {_statement_at(each)} on {each.where}" for each in calls)


def _statement_at(call: Place) -> str:
    """The call, with the name that it is given to, as in `a = turn()`."""
    target = re.search(r"\w+ *[-+*]?= *\Z", call.source[max(0, call.start - 40) : call.start])
    return f"`{target[0] if target else ''}{' '.join(call.text.split())}`"
