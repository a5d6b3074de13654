"""What a person can say of a sheet's layout, and the error that asks them to."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from rollin.errors import InputError


class Layout(NamedTuple):
    """Each field is an option of `rollin fit`."""

    column: tuple[str, ...] = ()
    counts: bool = False
    header: bool | None = None
    """Whether the first line that could be rolls is a header. None leaves that to the sheet."""
    by: str | None = None


class Offer(NamedTuple):
    """One reading of a sheet, as a clause, with the changes to the `Layout` that choose it."""

    reading: str
    changes: dict[str, Any]

    @property
    def options(self) -> str:
        words = []
        for name, value in self.changes.items():
            if isinstance(value, bool):
                words.append(f"--{name}" if value else f"--no-{name}")
            else:
                words += [f"--{name} {_quoted(each)}" for each in value]
        return " ".join(words)


COUNTS = Offer("these are counts of how often each result came up", {"counts": True})
TAKE_IT_OUT = "take out what is not a roll, or begin its line with #"


class LayoutError(InputError):
    """A sheet has a slip in it, or has two readings, in which case this `is_question`."""

    sheet: Any = None
    """The `RollSheet`, so that the page can show it beside the question."""

    def __init__(
        self, message: str, offers: Sequence[Offer], advice: str = "", is_question: bool = False
    ) -> None:
        super().__init__(message)
        self.offers, self.advice, self.is_question = list(offers), advice, is_question

    def offering(self, offers: list[Offer]) -> Self:
        """This error with a hint that has these offers, and then the advice."""
        clauses = [f"if {each.reading}, add {each.options}" for each in offers]
        if self.is_question and not offers:
            self.advice = "say which columns have the rolls, with --column"
        self.offers, self.hint = offers, "; ".join(filter(None, [*clauses, self.advice])) or None
        return self


def question(message: str, *offers: Offer) -> LayoutError:
    return LayoutError(message, offers, is_question=True)


def _quoted(spec: str) -> str:
    return spec if re.fullmatch(r"[\w:,.]+", spec) else f'"{spec}"'
