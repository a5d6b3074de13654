"""One root error, with a place in the source and a hint."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple, Self

_EXCERPT_REACH = 60
RULE_FOR = "the rule for "
"""How the `file` of a place in a rule of thumb begins. The name of its choice follows."""


class UsedName(str):
    """The name of a file that a `use` line brought in. A line's number alone would mislead."""

    __slots__ = ()


class Place(NamedTuple):
    """A stretch of an experiment's source."""

    source: str
    start: int
    end: int
    file: str | None = None
    caller: "Place | None" = None
    """The call, for part of a function that has been written out where it is called."""

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.start) + 1

    @property
    def where(self) -> str:
        """Its line in words, with the file if that is not the experiment's own."""
        file = f" of {printable(self.file)}" if isinstance(self.file, UsedName) else ""
        return f"line {self.line}{file}"

    def through(self, last: "Place") -> "Place":
        """The stretch from here to the end of a later one."""
        return Place(self.source, self.start, last.end, self.file)

    def with_callers(self) -> list["Place"]:
        return [self, *(self.caller.with_callers() if self.caller else ())]

    def excerpt(self) -> list[str]:
        """The line with carets under this stretch, cut short where it is long."""
        before = self.source[: self.start].rpartition("\n")[2].lstrip()
        after = self.source[self.start :].partition("\n")[0]
        if len(before) > _EXCERPT_REACH:
            before = "..." + before[-_EXCERPT_REACH:]
        width = max(1, min(self.end - self.start, len(after), _EXCERPT_REACH))
        if len(after) > _EXCERPT_REACH:
            after = after[:_EXCERPT_REACH] + "..."
        before, after = (printable(part.replace("\t", " ")) for part in (before, after))
        lines = [f"    {before}{after}", "    " + " " * len(before) + "^" * width]
        if self.file or "\n" in self.source.strip():
            file = f"{printable(self.file)}, " if self.file else ""
            lines.insert(0, f"  {file}line {self.line}:")
        return lines


class RollinError(Exception):
    """Anything Rollin refuses. `str()` gives the message, the place and the hint."""

    def __init__(self, message: str, place: Place | None = None, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.hint = hint
        self.calls: list[Place] = []
        self.others: list[Place] = []

    def at(self, place: Place) -> Self:
        """This error, placed here unless it already knows a closer place."""
        self.place = self.place or place
        return self

    def beside(self, *others: Place) -> Self:
        """This error, with more places that have a part in it."""
        self.others += others
        return self

    def called_from(self, call: Place) -> Self:
        """This error, on its way out of a function."""
        self.calls += call.with_callers()
        return self

    def _chain_of_calls(self) -> list[str]:
        calls = (self.place.with_callers()[1:] if self.place else []) + self.calls
        runs = [(call, len(list(run))) for call, run in groupby(calls)]
        spans_files = any(each and isinstance(each.file, UsedName) for each in (self.place, *calls))
        lines = [
            "  called from "
            + (f"{printable(call.file)}, " if spans_files and call.file else "")
            + f"line {call.line}: {printable(call.text[:_EXCERPT_REACH])}"
            + f" ({times:,} times)" * (times > 1)
            for call, times in (runs if len(runs) < 8 else runs[:4] + runs[-2:])
        ]
        if len(runs) >= 8:
            lines.insert(4, f"  and {sum(times for _, times in runs[4:-2]):,} more calls")
        return lines

    def __str__(self) -> str:
        excerpt = [line for each in (self.place, *self.others) if each for line in each.excerpt()]
        hint = [f"hint: {printable(self.hint)}"] if self.hint else []
        return "\n".join([printable(self.message), *excerpt, *self._chain_of_calls(), *hint])


class SourceError(RollinError):
    """The experiment cannot be read: its spelling, a name or a type is wrong."""


class InputError(RollinError):
    """A setting, a seed, an answer or a file is wrong."""


class UnknownSettingError(InputError):
    """A value is given for a name that the experiment does not have."""

    name = ""


class RunError(RollinError):
    """The dice led to something with no meaning, such as a division by zero."""


class LimitError(RollinError):
    """The job is past one of the `Limits`."""

    limit: str | None = None
    """Its name in `Limits`, if it is one of those."""


class SlowWarning(UserWarning):
    """A large run is left to the roller."""


def missing_extra(feature: str, extra: str) -> InputError:
    hint = f'in Rollin\'s folder, run: pip install ".[{extra}]"'
    return InputError(
        f"{feature} needs the extra rollin[{extra}], which is not installed", hint=hint
    )


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def did_you_mean(word: str, choices: Iterable[str]) -> str | None:
    """A hint that names the choice nearest to a mistyped word, if one is near."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower()[:100], by_lower_case, n=1, cutoff=0.65)
    return f"did you mean {by_lower_case[near[0]]}?" if near else None
