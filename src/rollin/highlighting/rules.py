r"""One grammar for Pygments, for TextMate and, through TextMate's file, for the page's editor.

A *state* is a list of rules, of which the first that matches is taken. Letter case is ignored.
The patterns mean the same in Python, Oniguruma and JavaScript. So a lookbehind has a fixed width,
and letters are written only as `\w` and `[^\W\d]`, which the page widens to all of Unicode.
"""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from rollin.highlighting.words import FUNCTIONS, KEYWORDS, STATEMENTS
from rollin.syntax.lexer import STATEMENT_WORDS


class Colour(Enum):
    """A kind of text, with the name of its token in Pygments and of its scope in TextMate."""

    SPACE = "Text.Whitespace", ""
    NAME = "Name", ""
    COMMENT = "Comment.Single", "comment.line.number-sign"
    KEYWORD = "Keyword", "keyword.control"
    TRUTH = "Keyword.Constant", "constant.language"
    DICE = "Literal.Number.Dice", "constant.numeric.dice"
    NUMBER = "Literal.Number", "constant.numeric"
    LABEL = "Name.Label", "entity.name.label"
    BUILTIN = "Name.Builtin", "support.function"
    FUNCTION = "Name.Function", "entity.name.function"
    TEXT = "Literal.String", "string.quoted"
    ESCAPE = "Literal.String.Escape", "constant.character.escape"
    HOLE = "Literal.String.Interpol", "constant.character.format.placeholder"
    OPERATOR = "Operator", "keyword.operator"
    PUNCTUATION = "Punctuation", "punctuation"

    def __init__(self, token: str, scope: str) -> None:
        self.token, self.scope = token, scope


class Painted(NamedTuple):
    """A pattern whose groups cover all that it matches, with a colour for each group."""

    pattern: str
    colours: tuple[Colour, ...]


class Nested(NamedTuple):
    """A stretch between two marks of one colour, within which another state holds."""

    begin: str
    end: str
    colour: Colour
    state: str
    scope: str = ""
    """What TextMate calls the whole stretch."""


def _painted(pattern: str, *colours: Colour) -> Painted:
    return Painted(pattern if len(colours) > 1 else f"({pattern})", colours)


def _one_of(words: Iterable[str]) -> str:
    return rf"(?:{'|'.join(words)})(?!\w)"


_GAP, _NAME, _DIGITS = r"[^\S\n]", r"[^\W\d]\w*", r"[0-9]+(?:_[0-9]+)*"
_NUMBER = rf"(?:{_DIGITS}(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_LABEL = r"\[[^\]\n]*\]"

_COMPARES = "(?:<=|>=|<>|==|[<>=≤≥≠])"
_TESTS = r"(?:!!?(?:o|p)?(?!=)|r[roa]|xo|c[sf]|[ds]f|m[st]|uo|[kprexfu])"
_COUNTS = r"(?:[kdp][hl]|min|max|m[ia])"
_FACES = rf"{_DIGITS}(?:\.\.{_DIGITS})?"
_MODIFIER = (
    rf"(?:{_GAP}*{_COUNTS}{_DIGITS}|{_GAP}*{_TESTS}(?:{_COMPARES}|[hl])?{_FACES}"
    rf"|{_TESTS}{_COMPARES}(?:{_NAME}|(?=\())|d{_DIGITS}|{_COUNTS}|even|odd|s[ad]?|{_TESTS})"
)
# `sd` is one modifier or two, so with no bound a long name could be tried in too many ways.
_MODIFIERS = rf"{_MODIFIER}{{1,8}}"
_DIE = rf"d(?:{_GAP}*[0-9]+|%|f(?:\.[12])?)"
_DICE = rf"(?:{_DIGITS})?(?:{_DIE}(?:{_MODIFIERS})?(?!\w)|d(?=[({{]))"

# As in the lexer, a word that is being set is a variable, and so is a soft word that an operator
# follows, as in `output + 1`.
_INFIX = _one_of(["if", "else", "and", "or", "for", "in", f"not{_GAP}+in"])
_OPERAND = rf"""(?={_GAP}*(?!{_INFIX})(?:\w|["'({{])|{_GAP}+(?:[-−–+][^\s=]|\[))"""
_STATEMENT = (
    rf"{_one_of(sorted(STATEMENT_WORDS))}(?!{_GAP}*(?:(?://|[-+*/%])?=(?!=)|,))"
    rf"|{_one_of(w for w in STATEMENTS if w not in STATEMENT_WORDS)}{_OPERAND}"
    rf"|(?:return|continue)(?={_GAP}*(?:[#;]|$))"
)
_BEGINS = rf"(?:^|(?<=[:;])|(?<=hidden)(?={_GAP}+(?:choose|oppose)))"
_TRUTHS = ("true", "false")

_EXPRESSION: list[Painted | Nested] = [
    _painted("#.*", Colour.COMMENT),
    Nested('"', '"|$', Colour.TEXT, "double", "string.quoted.double"),
    Nested("'", "'|$", Colour.TEXT, "single", "string.quoted.single"),
    *(
        _painted(rf"({pattern})(?:({_GAP}*)({_LABEL}))?", colour, Colour.SPACE, Colour.LABEL)
        for pattern, colour in [
            (rf"{_DICE}|(?<=[)}}]){_MODIFIERS}(?!\w)", Colour.DICE),
            (_NUMBER, Colour.NUMBER),
        ]
    ),
    _painted(rf"(?<=[)}}])({_GAP}+)({_LABEL})", Colour.SPACE, Colour.LABEL),
    _painted(_one_of(_TRUTHS), Colour.TRUTH),
    _painted(_one_of(w for w in KEYWORDS if w not in (*_TRUTHS, "named")), Colour.KEYWORD),
    _painted(rf"named(?!\w){_OPERAND}", Colour.KEYWORD),
    _painted(rf"{_one_of(FUNCTIONS)}(?=\()", Colour.BUILTIN),
    _painted(rf"{_NAME}(?=\()", Colour.FUNCTION),
    _painted(_NAME, Colour.NAME),
    Nested(r"[(\[{]", r"[)\]}]", Colour.PUNCTUATION, "expression"),
    _painted(r"\.\.|[-+*/%<>=!−–×÷≤≥≠]+", Colour.OPERATOR),
    _painted(r"[,:;)\]}]", Colour.PUNCTUATION),
]


def _text(quote: str) -> list[Painted | Nested]:
    return [
        _painted(r"\\.|\{\{|\}\}", Colour.ESCAPE),
        Nested(r"\{", r"""(?::[^{}"'\n]*)?\}|$""", Colour.HOLE, "expression", "meta.embedded.line"),
        _painted(rf"[^\\{{}}{quote}\n]+|[\\}}]", Colour.TEXT),
    ]


STATES: dict[str, list[Painted | Nested | str]] = {
    "root": [
        _painted(rf"{_BEGINS}({_GAP}*)({_STATEMENT})", Colour.SPACE, Colour.KEYWORD),
        _painted(rf"to(?={_GAP}+{_one_of(['player', 'opponent'])})", Colour.KEYWORD),
        "expression",
    ],
    "expression": [*_EXPRESSION],
    "double": [*_text('"')],
    "single": [*_text("'")],
}
"""A name among the rules stands for the rules of that state."""
