"""What a lab's output is made of: its columns and its outcomes, learnt from samples of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rollin.core import nodes
from rollin.core.tree import find
from rollin.grading.lab.lab import Lab, Replay
from rollin.grading.lab.text import Style
from rollin.grading.words.lines import (
    Cell,
    Form,
    Line,
    label,
    own_words,
    position,
    side_of,
    split,
    stems,
)

_OUTPUTS_KEPT = 128


class Column(NamedTuple):
    opening: str
    """The text with which its line begins."""
    before: str
    """The text just before the number. Neighbours with the same text are one column."""
    rank: int
    """How many columns of the line come earlier."""


class OutcomeLine(NamedTuple):
    forms: tuple[Form, ...]
    """The lab's lines that tell it. Two ways to lose, in the same words, are one outcome."""
    words: frozenset[str]
    """The words that set it apart from the lab's other lines."""
    is_implied: bool
    """Whether some column comes exactly when it does, so that it need not be put in words."""
    is_final: bool
    """Whether it comes once in a run at most."""
    after: frozenset[Form]
    """The lines that it can follow."""


@lru_cache(4_096)
def columns_of(form: Form) -> list[Column]:
    """The column of each number in a line of the lab."""
    found: list[Column] = []
    for before in form[:-1]:
        if found and found[-1].before == before and found[-1].rank:
            found.append(found[-1])
        else:
            found.append(Column(form[0], before, found[-1].rank + 1 if found else 0))
    return found


class Glossary:
    """`samples` are replays of the lab that between them have each of its lines."""

    def __init__(self, lab: Lab, samples: Iterable[Replay]) -> None:
        self._style = Style(lab.shapes, ignore_spacing=True, ignore_case=True)
        self._bar = _bar_pattern(lab)
        self.lines = lru_cache(_OUTPUTS_KEPT)(self._lines)
        runs = [(self.lines(each.output), each.answers) for each in dict.fromkeys(samples)]
        self.examples = {line.form: line.text for lines, _ in runs for line in lines}
        """A line of each form that the lab prints."""
        self.labels: dict[Column, frozenset[str]] = defaultdict(frozenset)
        for form in self.examples:
            for at, column in enumerate(columns_of(form)):
                self.labels[column] |= label(form, at)
        tables = [self.table(lines) for lines, _ in runs]
        self.optional = {
            column
            for column in self.labels
            if _is_foregone([table.get(column, []) for table in tables], [each for _, each in runs])
        }
        """The columns that only count, hold a constant or repeat an answer."""
        prompts = {f for f, text in self.examples.items() if lab.shapes.is_prompt(text)}
        self.outcomes = self._outcomes([lines for lines, _ in runs], tables, prompts)

    def _lines(self, output: str) -> list[Line]:
        return [split(number, text, self._bar) for number, text in self._style.lines(output)]

    @staticmethod
    def table(lines: Sequence[Line]) -> dict[Column, list[Cell]]:
        """Each column's numbers in a run of the lab."""
        table = defaultdict(list)
        for index, line in enumerate(lines):
            columns = columns_of(line.form)
            for at, value in enumerate(line.values):
                table[columns[position(at)]].append((index, at, value))
        return table

    def named_by(self, form: Form, at: int) -> Column | None:
        """The one column that a slot's words point to, if any."""
        if form in self.examples:
            return columns_of(form)[at]
        own, line = label(form, at), stems(" ".join(form))

        def likeness(column: Column) -> tuple[int, int]:
            is_sign = column.before == form[at] != "" and not own
            return len(own & self.labels[column]) + is_sign, len(line & stems(column.opening))

        # The number in "Player 2 loses" is not the one in "Player 1 wins".
        alike = (c for c in self.labels if side_of(own) * side_of(self.labels[c]) >= 0)
        ranked = sorted(alike, key=likeness, reverse=True)
        is_clear = len(ranked) == 1 or (ranked and likeness(ranked[0]) > likeness(ranked[1]))
        return ranked[0] if is_clear and likeness(ranked[0])[0] else None

    def _outcomes(
        self,
        runs: list[list[Line]],
        tables: list[dict[Column, list[Cell]]],
        prompts: set[Form],
    ) -> list[OutcomeLine]:
        counts = [Counter(line.form for line in lines) for lines in runs]
        by_words: dict[frozenset[str], list[Form]] = defaultdict(list)
        for form, own in sorted(own_words(self.examples.keys() - prompts).items()):
            if own and len({count[form] for count in counts}) > 1:
                by_words[own].append(form)
        sizes = [
            [len(table.get(column, ())) for table in tables]
            for column in self.labels.keys() - self.optional
        ]
        neighbours = {pair for lines in runs for pair in pairwise([(), *(e.form for e in lines)])}
        found = []
        for own, forms in by_words.items():
            times = [sum(count[form] for form in forms) for count in counts]
            is_final = max(times) == 1
            is_implied = any(times == ([min(n, 1) for n in s] if is_final else s) for s in sizes)
            after = frozenset(before for before, form in neighbours if form in forms)
            # A line that only carries its own numbers, as one for each roll does, tells no more.
            if (
                not is_implied
                or side_of(own)
                or own != stems(" ".join(forms[0]))
                or not forms[0][1:]
            ):
                found.append(OutcomeLine(tuple(forms), own, is_implied, is_final, after))
        return found


def _is_foregone(runs: list[list[Cell]], answers: Sequence[Sequence[object]]) -> bool:
    values = [[value for *_, value in run] for run in runs]
    longest = max(values, key=len)
    if sum(map(bool, values)) > 1 and all(each == longest[: len(each)] for each in values):
        return True
    return all(
        set(each) <= set(map(str, typed)) for each, typed in zip(values, answers, strict=True)
    )


def _bar_pattern(lab: Lab) -> re.Pattern[str] | None:
    """Matches a run of any character that the lab repeats as often as something has come up."""
    repeats = (each.args for each in find(nodes.Apply, lab.program) if each.op == "repeat")
    marks = {
        text.value
        for text, times in repeats
        if isinstance(text, nodes.Const) and not isinstance(times, nodes.Const)
        if isinstance(text.value, str) and len(text.value.strip()) == 1 == len(text.value)
    }
    return re.compile("|".join(f"{re.escape(m)}+" for m in sorted(marks))) if marks else None
