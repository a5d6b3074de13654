"""Offers another notation for a text: one that can read it, or one that reads it otherwise."""

from collections.abc import Callable

from rollin.anydice.recognising import is_readable
from rollin.api.experiment import Experiment
from rollin.api.outputs import each_of
from rollin.api.parsing import parse
from rollin.api.solving import odds_within
from rollin.errors import LimitError, RollinError
from rollin.limits import Limits
from rollin.page.protocol import ProblemData
from rollin.page.unasked import small_budget
from rollin.results.distribution import Distribution

_DIFFERS = "AnyDice gives this text a different answer"
_MAY_DIFFER = "this is also an AnyDice program, and is too large to tell if its answer is the same"


def reading_of(source: str, dialect: str, limits: Limits) -> Experiment | None:
    try:
        return parse(source, dialect=dialect, limits=limits)
    except RollinError:
        return None


def other_reading(source: str, limits: Limits, pause: Callable[..., None]) -> ProblemData | None:
    """An offer of AnyDice, for text in Rollin's own notation that AnyDice answers otherwise."""
    ours = reading_of(source, "default", limits) if is_readable(source, limits) else None
    if not ours or not (theirs := reading_of(source, "anydice", limits)):
        return None
    answers: list[list[Distribution]] = []
    message = _DIFFERS
    try:
        for each in (theirs, ours):
            answers.append(list(each_of(odds_within(small_budget(limits, pause), each))))
        if len(answers[0]) == len(answers[1]) and all(map(_agree, *answers)):
            return None
    except LimitError:
        message = _MAY_DIFFER
    except RollinError:
        if not answers:  # AnyDice has no answer to offer.
            return None
    return {"kind": "problem", "message": message, "hint": "", "readAs": "anydice"}


def _agree(one: Distribution, other: Distribution) -> bool:
    """True is 1 here, as in AnyDice. A chance that is not listed may belong to any result."""
    first = {v: w * other.total for v, w in zip(one.values, one.weights, strict=True)}
    second = {v: w * one.total for v, w in zip(other.values, other.weights, strict=True)}
    unlisted = 2 * one.total * other.total - sum(first.values()) - sum(second.values())
    return all(abs(first.get(v, 0) - second.get(v, 0)) <= unlisted for v in first | second)
