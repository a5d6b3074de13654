"""Sees through a program's wording, so that its logic can be judged apart from its text.

Each view of an output forgives more than the last: case, spacing and colour; lines that the lab
does not print; echoed input and prompts of the program's own; and last, other words around the
same numbers. A view keeps what it forgave, and those are the faults of the text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from rollin.core import nodes
from rollin.core.answers import Answer
from rollin.core.facts import blocks_of
from rollin.core.symbols import Symbol
from rollin.core.tree import find
from rollin.grading.check.findings import Cause, Finding
from rollin.grading.lab.lab import Lab
from rollin.grading.lab.shapes import shape_of, sign_last
from rollin.grading.lab.text import Difference, OutputLine, Style, numbers_in, words_in
from rollin.values import show

_PROMPT_END = re.compile(r"(?:[?:>]|\.{3,})\s*")
_PAUSE = re.compile(r"\b(?:enter|return|key)", re.I)
_WORD = re.compile(r"\w+")
_NO_CENTS = re.compile(r"(?<=[0-9])\.0+(?![0-9])")
# A terminal's escape codes, the 0 of `Roll 01`, and the comma of `1,000`.
_DECORATION = re.compile(
    r"\x1b(?:\[[0-9;?]*[A-Za-z]|c)|(?<![0-9.,])0+(?=[0-9])|(?<=[0-9]),(?=[0-9]{3}(?![0-9]))"
)
_DECORATED = "The lab prints plain text and numbers: no colour, clearing, padding or commas."
_ALIKE, _A_TYPO = 0.5, 0.8
_FEW_LETTERS = 8
_LONGEST_LINE = 300
_MOST_COMPARED = 200
_EXTRA = "The lab does not print this line."
_ECHO = "The program prints its input again. In a handout, that is what the user typed."
_OWN_PROMPT = "The lab does not print these words."


class View(NamedTuple):
    """One interpretation of an output: its lines with some wording mended, and what was wrong."""

    style: Style
    lines: list[OutputLine]
    faults: Sequence[Finding] = ()
    unsaid: frozenset[str] = frozenset()
    """The lab's fixed lines and prompts that the output lacks."""
    doubtful: frozenset[int] = frozenset()
    """The numbers of the lines that were left out, or taken for one of the lab's."""
    is_guesswork: bool = False
    """Whether a line was taken for one of the lab's that it is not much like.

    If such a view follows the lab, the guess was good. If it does not, that proves nothing.
    """

    def of_lab(self, output: str) -> Iterator[OutputLine]:
        """The lines of the lab's own output to compare with these, less those in `unsaid`."""
        lacking = set(map(shape_of, self.unsaid))
        lines = self.style.lines(output)
        return (line for line in lines if not lacking or shape_of(line.text) not in lacking)


class Wording:
    """Matches a program's lines with the lab's, even where they are worded differently.

    `samples` are outputs of the lab that between them have each of its lines.
    """

    def __init__(self, lab: Lab, samples: Sequence[str], style: Style) -> None:
        self.shapes, self.style = lab.shapes, style
        self.loose = Style(lab.shapes, ignore_spacing=True, ignore_case=True)
        self._spellings: dict[str, dict[tuple[str, ...], None]] = {}
        for line in {line.text: None for each in samples for line in self.loose.lines(each)}:
            self._spellings.setdefault(shape_of(line), {})[tuple(words_in(line))] = None
        endings = {shape_of(each.rstrip().rpartition("\n")[2]) for each in samples}
        is_once = all(
            sum(shape_of(e) in endings for e in each.splitlines()) < 2 for each in samples
        )
        self.closing = endings.pop() if len(endings) == 1 and is_once else None
        """The shape of the line that ends every run, such as `DONE!`, if there is one."""
        self._pads = any(each.op == "format" for each in find(nodes.Apply, lab.program))
        asked = {ask.target for ask in lab.asks}
        self._fixed = {text: shape_of(text) for text in _fixed_text(lab.program.body, asked)}
        plain = (words[0] for each in self._spellings.values() for words in each if len(words) == 1)
        self._outcomes = {
            _letters(text): text
            for text in plain
            if len(_letters(text).split()) > 1 and shape_of(text) not in self._fixed.values()
        }
        self.is_known = lru_cache(10_000)(self._is_known)
        self._nearest = lru_cache(1_000)(self._nearest_spelling)

    def views(self, output: str, answers: Sequence[Answer]) -> Iterator[View]:
        """Yields ever more forgiving interpretations of an output, the most literal first."""
        pairs = enumerate(output.split("\n"), 1)
        decorated = not self._pads and next((p for p in pairs if _DECORATION.search(p[1])), None)
        plain: Iterable[View] = ()
        if decorated:
            fault = _slight(_DECORATED, decorated[0], None, decorated[1])
            plain = self._views(_DECORATION.sub("", output), answers, [fault])
        for pair in zip_longest(self._views(output, answers, []), plain):
            yield from filter(None, pair)

    def _views(
        self, output: str, answers: Sequence[Answer], known: list[Finding]
    ) -> Iterator[View]:
        lines, outcomes = self._with_outcomes(list(self.loose.lines(output)))
        outcomes += known
        yield View(self.loose, lines, outcomes + self._misspelt(lines))
        if not all(self.is_known(line.text) for line in lines):
            yield self._without_extras(lines, outcomes)
        parted, faults = self._parted(lines, answers)
        if faults:
            yield self._without_extras(parted, outcomes + faults)
        reworded = self._reworded(parted, outcomes + faults)
        if reworded.unsaid or reworded.doubtful:
            yield reworded

    def _with_outcomes(self, lines: list[OutputLine]) -> tuple[list[OutputLine], list[Finding]]:
        """Replaces reworded outcome lines by the lab's own, and gives the first as a fault of text.

        `Sorry, you lose!` is taken for the lab's `You lose`, and so never for a harmless extra
        line.
        """
        said = {shape_of(line.text) for line in lines}
        absent = {
            words: text for words, text in self._outcomes.items() if shape_of(text) not in said
        }
        taken, faults, has_begun = [], list[Finding](), False
        for line in lines:
            if self.is_known(line.text):
                has_begun = True
            elif has_begun and absent and not numbers_in(line.text):
                theirs = _letters(line.text)
                alike = [w for w in absent if w in theirs and len(theirs) - len(w) <= _FEW_LETTERS]
                if len(alike) == 1:
                    faults = faults or [
                        wrong_text(Difference(line.number, absent[alike[0]], line.text))
                    ]
                    line = line._replace(text=absent[alike[0]])
            taken.append(line)
        return taken, faults

    def length(self, lines: Iterable[OutputLine]) -> int:
        """How many of these lines are the lab's and hold a value: usually one for each roll."""
        fixed = set(self._fixed.values())
        parts = (part for _, text in lines for _, part in self.loose.lines(text))
        return sum(part in self.shapes and shape_of(part) not in fixed for part in parts)

    def _is_known(self, text: str) -> bool:
        return (
            shape_of(text) in self._spellings or text in self.shapes or self.shapes.is_prompt(text)
        )

    def _misspelt(self, lines: list[OutputLine]) -> list[Finding]:
        """A finding for the first line that differs from the lab's only in case or spacing."""
        for number, text in lines:
            spellings = list(self._spellings.get(shape_of(text), ()))
            if len(spellings) == 1 and not self._pads:
                ours = _filled(spellings[0], text)
                if ours and self.style.key(ours.strip()) != self.style.key(text.strip()):
                    return [wrong_text(Difference(number, ours, text))]
        return []

    def _without_extras(self, lines: list[OutputLine], faults: list[Finding]) -> View:
        """A view that leaves out the lines which the lab never prints, as a slight fault."""
        kept, extras = list[OutputLine](), list[OutputLine]()
        for line in lines:
            (kept if self.is_known(line.text) else extras).append(line)
        if extras:
            faults = [*faults, _slight(_EXTRA, extras[0].number, None, extras[0].text)]
        # A prompt that one of the lab's lines goes on from cannot be that line in other words.
        last_parts = set({line.number: line for line in lines}.values())
        left_out = frozenset(line.number for line in extras if line in last_parts)
        return View(self.loose, kept, faults + self._misspelt(kept), doubtful=left_out)

    def _parted(
        self, lines: list[OutputLine], answers: Sequence[Answer]
    ) -> tuple[list[OutputLine], list[Finding]]:
        """Removes echoed input and splits off the program's own prompts, noting each as a fault."""
        parted: list[OutputLine] = []
        faults, waiting, typed = [], map(show, answers), None
        for number, text in lines:
            if typed and text.lstrip().startswith(typed):
                rest = text.lstrip().removeprefix(typed)
                if not rest.strip() or all(self.is_known(t) for _, t in self.loose.lines(rest)):
                    faults.append(_slight(_ECHO, number, None, text))
                    text = rest
            typed = None
            for part in self._own_prompt_apart(text):
                if self.shapes.is_prompt(part):
                    typed = next(waiting, None)
                elif part != text and not self.is_known(part):
                    faults.append(_slight(_OWN_PROMPT, number, None, part.removesuffix("\n")))
                parted.append(OutputLine(number, part))
        return parted, faults

    def _own_prompt_apart(self, text: str) -> list[str]:
        """Splits a prompt that the lab lacks off a line, as with `Seed? Roll 1: 4`."""
        ends = [match.end() for match in _PROMPT_END.finditer(text[:_LONGEST_LINE])]
        if pause := _PAUSE.search(text[:_LONGEST_LINE]):
            ends += range(pause.end(), min(len(text) - 1, _LONGEST_LINE))
        for at in [0] if self.is_known(text) else [0, *sorted(ends)]:
            parts = [part for _, part in self.loose.lines(text[at:])]
            if parts and all(map(self.is_known, parts)):
                return [f"{text[:at]}\n"] * bool(at) + parts
        return [text] if text.strip() else []

    def _reworded(self, lines: list[OutputLine], faults: list[Finding]) -> View:
        """A view in which each missing line of the lab's replaces the unknown line most like it."""
        absent = frozenset(self._spellings.keys() - {shape_of(line.text) for line in lines})
        strangers = {text: _NO_CENTS.sub("", text) for _, text in lines if not self.is_known(text)}
        forms = {text: tuple(words_in(plain.strip())) for text, plain in strangers.items()}
        best: dict[tuple[str, ...], tuple[float, tuple[str, ...]]] = {}
        for form in list(dict.fromkeys(forms.values()))[:_MOST_COMPARED]:
            if near := self._nearest(form, absent):
                best[near[1]] = max(best.get(near[1], (0.0, form)), (near[0], form))
        stand_ins = {form: spelling for spelling, (_, form) in best.items()}
        translated, guessed = [], {}
        for number, text in lines:
            if text in forms and forms[text] in stand_ins:
                ours = _filled(stand_ins[forms[text]], strangers[text]) or text
                guessed[number] = Difference(number, ours, text)
                text = ours
            translated.append(OutputLine(number, text))
        reworded = [wrong_text(each) for each in list(guessed.values())[:1]]
        view = self._without_extras(translated, reworded + faults)
        said = {shape_of(line.text) for line in view.lines}
        unsaid = frozenset(text for text, shape in self._fixed.items() if shape not in said)
        is_guesswork = any(like < _A_TYPO and form[1:] for like, form in best.values())
        doubtful = view.doubtful.union(guessed)
        return view._replace(unsaid=unsaid, doubtful=doubtful, is_guesswork=is_guesswork)

    def _nearest_spelling(
        self, form: tuple[str, ...], among: frozenset[str]
    ) -> tuple[float, tuple[str, ...]] | None:
        """The lab's line that is most like `form` and has as many numbers, with its similarity.

        A line is given as the words around its numbers. One with no numbers must be a close match.
        """
        theirs = "0".join(form).lower()[:_LONGEST_LINE]
        scored = [
            (SequenceMatcher(None, "0".join(ours).lower()[:_LONGEST_LINE], theirs).ratio(), ours)
            for shape in sorted(among)[:_MOST_COMPARED]
            for ours in list(self._spellings[shape])[:1]
            if len(ours) == len(form)
        ]
        if not scored or len(form) > 1:
            return max(scored, default=None)
        ratio, (words,) = best = max(scored)
        # "Higher" is much like "Too high", and means the opposite.
        return (
            best
            if ratio >= (_ALIKE if shape_of(words) in self._fixed.values() else _A_TYPO)
            else None
        )


def _fixed_text(body: nodes.Block, asked: set[Symbol]) -> Iterator[str]:
    """The prompts and lines that hold no value, and that no dice decide."""
    for each in body:
        match each:
            case (
                nodes.Ask(prompt=nodes.Const(value=text))
                | nodes.Print(pieces=[nodes.Const(value=text), nodes.Const(value="\n")])
            ) if shape_of(show(text)):
                yield show(text)
            case nodes.If() if any(t.rolls or t.reads - asked for t, _ in each.branches):
                pass
            case _:
                for block in blocks_of(each):
                    if len(find(nodes.Print, *block)) > 1 or not isinstance(each, nodes.If):
                        yield from _fixed_text(block, asked)


def _letters(text: str) -> str:
    """A text's words in lower case, with a single space on each side of each."""
    return f" {' '.join(_WORD.findall(text.lower()))} "


def _filled(words: tuple[str, ...], text: str) -> str | None:
    """Puts the numbers of `text` between the lab's `words`, or gives None if they do not fit."""
    numbers = [*numbers_in(sign_last(text)), ""]
    return "".join(map(str.__add__, words, numbers)) if len(words) == len(numbers) else None


def _slight(message: str, number: int, expected: str | None, got: str) -> Finding:
    difference = Difference(number, expected, got)
    return Finding(Cause.WRONG_TEXT, message, difference=difference, is_slight=True)


def wrong_text(difference: Difference) -> Finding:
    """Turns a difference in wording into a finding that says what kind of difference it is."""
    ours, theirs = difference.expected or "", difference.got or ""
    is_slight = shape_of(ours) == shape_of(theirs) or not ours.strip() or not theirs.strip()
    if not theirs:
        message, is_slight = "A line is missing.", not ours.strip()
    elif ours == theirs + "\n":
        message = "The last line must end with a newline."
    elif not theirs.strip():
        message = "There is an extra blank line."
    elif not ours.strip():
        message = "A blank line is missing." if ours else _EXTRA
    elif "".join(ours.split()) == "".join(theirs.split()):
        message = "The spacing differs."
    elif ours.lower() == theirs.lower():
        message = "The capital letters differ."
    elif ours.startswith(theirs.rstrip()):
        message = "The line ends too soon. Look for missing text, or a newline after a prompt."
    else:
        message = "The wording differs. Copy the lab's text exactly."
    return Finding(Cause.WRONG_TEXT, message, difference=difference, is_slight=is_slight)
