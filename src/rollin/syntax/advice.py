"""Cuts a rule of thumb, typed as strategies are printed, into its sayings and their conditions.

A *saying* names an option, as `hold` or `keep the sixes` does. A *claim* is one test, such as
`turn >= 20`. Here both stay stretches of the user's text, and `frontend/sayings.py` gives them
their meaning. Line breaks matter only in a table, since terminals wrap lines and fields join them.
"""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from rollin.errors import Place, SourceError

EXAMPLE = "hold when turn >= 20, else roll"

_QUOTED = r""""(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'"""
_BRACKETED = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
_WHEN, _NUMBER = r"(?:,\s*)?\bwhen\b", r"(?<!\S)\d+\.(?=\s)"
_ELSE = r"(?:[,;.]\s*)?\b(?:else|otherwise)\b[:,]?|;"


class AdviceCell(NamedTuple):
    """A table's claim that the variable at the head of a column has this value or range."""

    variable: Place
    value: Place


Condition: TypeAlias = list[list[Place | AdviceCell]]
"""It holds if all the claims of any one list do."""


class Branches(NamedTuple):
    """The advice of the first case that fits, or else the last advice."""

    cases: list[tuple[Condition, "Place | Branches"]]
    otherwise: "Place | Branches"


class RuleText:
    """A rule's text. Searches skip what is in quotes or brackets, and the given whole `phrases`."""

    def __init__(self, whole: Place, phrases: Collection[str]) -> None:
        longest_first = sorted(phrases, key=len, reverse=True)
        spaced = (r"\s+".join(map(re.escape, each.split())) for each in longest_first)
        hidden = "|".join([_QUOTED, *(rf"(?<!\w){each}(?!\w)" for each in spaced)])
        self.mask, count = re.subn(hidden, _blank, whole.source, flags=re.I)[0], 1
        while count:
            self.mask, count = _BRACKETED.subn(_blank, self.mask)
        self.whole = _trimmed(whole, whole.start, whole.end)

    def match(self, pattern: str, place: Place) -> list[Place] | None:
        """The pattern's groups, if it matches the whole stretch."""
        found = re.compile(pattern, re.I | re.S).fullmatch(self.mask, place.start, place.end)
        spans = map(found.span, range(1, found.re.groups + 1)) if found else ()
        return [_trimmed(place, *each) for each in spans] if found else None

    def split(self, pattern: str, place: Place) -> list[Place]:
        """The stretches between matches of the pattern, none of which may be empty."""
        cuts = list(re.compile(pattern, re.I).finditer(self.mask, place.start, place.end))
        ends = [place.start, *(end for cut in cuts for end in cut.span()), place.end]
        parts = [_trimmed(place, *span) for span in zip(ends[::2], ends[1::2], strict=True)]
        for at, part in enumerate(parts if cuts else ()):
            if not part.text:
                word = _trimmed(place, *cuts[max(0, at - 1)].span())
                message = f"something is missing {'after' if at else 'before'} '{word.text}'"
                raise SourceError(message, word, f"a rule reads like {EXAMPLE}")
        return parts

    def advice(self, choice: str) -> Place | Branches:
        """The whole rule, in whichever of the printed forms it is."""
        rows = self.split(r"\s*\n\s*", self.whole)
        header = self.split(r"\s\s+|\t", rows[0])
        if rows[1:] and header[1:] and header[-1].text == choice:
            return self._table(header[:-1], rows[1:])
        if self.match(rf"({_NUMBER}).*", self.whole):
            return self._first_that_fits(self._numbered())
        if self.match(r"(if)\b[^:]*:.*", self.whole):
            return self._cases()
        return self._sentence(self.whole)

    def _sentence(self, place: Place) -> Place | Branches:
        (place,) = self.match(r"(?:always\s)?(.*?)\.?", place) or [place]
        return self._first_that_fits(self.split(_ELSE, place))

    def _numbered(self) -> list[Place]:
        lines = self.split(_NUMBER, (self.match(rf"{_NUMBER}(.*)", self.whole) or [])[0])
        return [(self.match(r"(?:otherwise\s|else\s)?(.*?)\.?", each) or [])[0] for each in lines]

    def _first_that_fits(self, lines: list[Place]) -> Place | Branches:
        cases: list[tuple[Condition, Place | Branches]] = []
        for line, following in pairwise(lines):
            saying, *conditions = self.split(rf"(?:,\s*)?(?:\bor\s+)?{_WHEN}", line)
            if not conditions:
                hint = f"say when to take the one before it: {saying.text} when ..."
                raise SourceError("this part of the rule is never reached", following, hint)
            cases.append(([c for each in conditions for c in self._condition(each)], saying))
        if self.split(_WHEN, lines[-1])[1:]:
            hint = f"end it with else and an option, as in {EXAMPLE}"
            raise SourceError("this rule does not say what to do otherwise", lines[-1], hint)
        return Branches(cases, lines[-1]) if cases else lines[-1]

    def _condition(self, place: Place) -> Condition:
        return [list(self.split(r"\band\b", each)) for each in self.split(r"\bor\b", place)]

    def _cases(self) -> Branches:
        *lines, last = self.split(r"(?<=[.\n])\s*(?=if\b|otherwise:)|\s(?=otherwise:)", self.whole)
        cases: list[tuple[Condition, Place | Branches]] = []
        for line in lines:
            if not (parts := self.match(r"if\b([^:]*[^:\s]\s*):(.+)", line)):
                raise SourceError("this is not a case", line, "write If x = 1: and the advice")
            cases.append((self._condition(parts[0]), self._sentence(parts[1])))
        if not (rest := self.match(r"otherwise:(.+)", last)):
            hint = "end it with Otherwise: and an option"
            raise SourceError("this rule does not say what to do otherwise", last, hint)
        return Branches(cases, self._sentence(rest[0]))

    def _table(self, variables: list[Place], rows: list[Place]) -> Branches:
        cases: list[tuple[Condition, Place | Branches]] = []
        for row in rows:
            *values, advice = self.split(r"\s\s+|\t", row)
            if len(values) != len(variables):
                hint = "put each row on one line, with two spaces between its cells"
                raise SourceError("this row does not fit the table's heading", row, hint)
            cases.append(([list(map(AdviceCell, variables, values))], self._sentence(advice)))
        return Branches(cases[:-1], cases[-1][1])


def _blank(found: re.Match[str]) -> str:
    return "_" * len(found[0])


def _trimmed(place: Place, start: int, end: int) -> Place:
    """A stretch of the same source, less its outer spaces. A group that did not match is empty."""
    text = place.source[start:end]
    start = max(start, 0) + len(text) - len(text.lstrip())
    return place._replace(start=start, end=start + len(text.strip()))
