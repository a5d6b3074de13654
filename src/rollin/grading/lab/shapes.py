"""The lines that a lab can print, apart from their numbers, spacing and letter case."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

from rollin.core import nodes
from rollin.core.builtins import operations
from rollin.core.facts import values_given
from rollin.core.modifiers import faces_of
from rollin.core.nodes import Apply, Const, Expr, Program
from rollin.core.symbols import Symbol
from rollin.core.tree import find
from rollin.core.types import FRACTION, TEXT, TRUTH, WHOLE, Type, is_numeric, may_be
from rollin.limits import DEFAULT_LIMITS
from rollin.values import Number, show

_HOLE = "\ue000"
ANY_NUMBER = "\ue001"
"""A character that stands for a number that unseen dice decide. It is shown as a question mark."""
_NUMBERS = re.compile(rf"-?[0-9{ANY_NUMBER}][-0-9/{ANY_NUMBER}]*")
_SIGN_FIRST = re.compile(r"- ?([$£€])")
_MOST_WORDINGS = 256
_LONGEST_PIECED = 2_000


def shape_of(line: str) -> str:
    """A line in lower case with no spaces, and with one placeholder for each run of numbers."""
    return _NUMBERS.sub(_HOLE, sign_last("".join(line.lower().split())))


def sign_last(text: str) -> str:
    """Moves a minus sign behind a currency sign, so that `-$1` becomes `$-1`."""
    return _SIGN_FIRST.sub(r"\1-", text) if "-" in text else text


class Shapes:
    """The forms of line that a lab can print, found from its source.

    `line in shapes` says whether it could print this line, apart from numbers, spacing and case.
    """

    def __init__(self, program: Program) -> None:
        self._assigned = values_given(program.body)
        self._lines: set[str] = set()
        self._fragments: set[str] = set()
        """What `write` or repeated text can put anywhere in a line."""
        self._prompts: list[tuple[str, re.Pattern[str]]] = []
        for said in find(nodes.Print, program):
            ends_line = all(isinstance(e, Const) and e.value == "\n" for e in said.pieces[-1:])
            shapes = self._shapes(Apply(said.place, "text", said.pieces, type=TEXT))
            (self._lines if ends_line else self._fragments).update(shapes)
        for ask in find(nodes.Ask, program):
            self._prompts += [
                (ask.target.name, _pattern(each)) for each in self._shapes(ask.prompt)
            ]

    def __contains__(self, line: str) -> bool:
        shape = shape_of(line)
        if shape in self._lines or not self._fragments or not shape:
            return shape in self._lines
        # Numbers that are written one after another have run together into one hole.
        parts, ends = self._fragments | self._lines, {0}
        for at in range(len(shape := shape[:_LONGEST_PIECED])):
            starts = [at, at - 1] if shape[at - 1 : at] == _HOLE else [at]
            if at in ends:
                ends |= {
                    s + len(part) for s in starts for part in parts if shape.startswith(part, s)
                }
        return len(shape) in ends or max(ends) > _LONGEST_PIECED // 2

    def is_prompt(self, text: str) -> bool:
        """Whether the text is only prompts of the lab's."""
        prompts, rest = self.split_prompts(text)
        return bool(prompts) and not rest.strip()

    def split_prompts(self, line: str) -> tuple[list[tuple[str, str]], str]:
        """Splits a line into the lab's prompts at its start, as (name, text), and the rest."""
        prompts: list[tuple[str, str]] = []
        while self._prompts and len(prompts) < 100 and line[:_LONGEST_PIECED] not in self:
            found = [(m.end(), name) for name, p in self._prompts if (m := p.match(line))]
            if not found:
                break
            end, name = max(found)
            prompts.append((name, line[:end]))
            line = line[end:]
        return prompts, line

    def _shapes(self, text: Expr) -> set[str]:
        wordings = self._wordings(text, frozenset())
        return {shape_of(line) for wording in wordings for line in wording.split("\n")} - {""}

    def _wordings(self, node: Expr, inside: frozenset[Symbol]) -> list[str]:
        """The texts that an expression can print, with a sample in place of any number."""
        found: Iterator[str]
        if isinstance(node, Const):
            return [show(node.value)]
        if not may_be(node.type, TEXT):
            return _samples(node.type)
        if isinstance(node, Apply) and node.op == "format" and is_numeric(node.args[0].type):
            spec = node.args[1].value if isinstance(node.args[1], Const) else ""
            samples: list[Number] = [1, 10**3, 10**6]
            if spec.endswith("float"):  # A small one has an exponent.
                samples += [Fraction(1, 10**5), Fraction(1, 3 * 10**5)]
            found = (operations(DEFAULT_LIMITS)["format"](each, spec) for each in samples)
        elif isinstance(node, Apply) and node.op in ("format", "repeat"):
            found = iter(self._wordings(node.args[0], inside) + [""] * (node.op == "repeat"))
            self._fragments |= (
                self._shapes(node.args[0]) if node.op == "repeat" and not inside else set()
            )
        elif (
            isinstance(node, Apply)
            and node.op in ("at", "item")
            and isinstance(node.args[0], Const)
        ):
            found = map(show, node.args[0].value)
        elif isinstance(node, nodes.Query):
            return self._wordings(node.pool, inside)
        elif isinstance(node, nodes.Dice) and node.fixed:
            found = map(show, dict.fromkeys(faces_of(node.fixed.die)))
        elif isinstance(node, Apply) and node.op in ("text", "join"):
            found = map("".join, product(*(self._wordings(arg, inside) for arg in node.args)))
        elif isinstance(node, nodes.Choice):
            found = (each for arm in (node.yes, node.no) for each in self._wordings(arm, inside))
        elif isinstance(node, nodes.Var) and node.symbol not in inside:
            values, inside = self._assigned.get(node.symbol, []), inside | {node.symbol}
            found = (each for value in values for each in self._wordings(value, inside))
        else:
            return [""]
        return list(islice(found, _MOST_WORDINGS))


def _samples(kind: Type) -> list[str]:
    if isinstance(kind, tuple):
        items = islice(product(*map(_samples, kind)), _MOST_WORDINGS)
        return [f"({', '.join(each)})" for each in items]
    numbers = ["0"] if may_be(kind, WHOLE) or may_be(kind, FRACTION) else []
    return numbers + (["true", "false"] if may_be(kind, TRUTH) else []) or [""]


def _pattern(shape: str) -> re.Pattern[str]:
    number = r"-?[0-9]++(?:[-/\s]++[0-9]++)*"
    parts = (number if char == _HOLE else re.escape(char) for char in shape)
    return re.compile("".join(rf"\s*+{part}" for part in parts), re.IGNORECASE)
