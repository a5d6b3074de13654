"""LALR parsing with Lark: tokens go in, and a parse tree of `grammar.lark`'s rules comes out.

The tokens of `1 + 2` give a `sum` tree over two `number`s. A syntax error is put in the user's
terms: `if x > 3` alone gives "a ':' is missing at the end of this line".
"""

import re
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import lark
import platformdirs

from rollin.errors import Place, SourceError, did_you_mean
from rollin.syntax.lexer import SOFT_WORDS, STATEMENT_WORDS, Token
from rollin.syntax.spelling import KEYWORDS, is_versus, meant_as_dice, versus_error

Parsed: TypeAlias = "lark.Tree[Token]"

_VALUE_STARTS = ("NAME", "NUMBER", "DIE", "D", "QUOTE", "(", "{", "true", "false")
_OTHER_LANGUAGES = {"print": "say", "input": "ask"}
# What Python or AnyDice has and Rollin lacks, as it begins a line or stands within one.
_FOREIGN = (
    (
        r"^(?:import|from) ",
        "Rollin has no modules: dice, lists and their functions are built in, "
        'and a file brings in another with use "rules.dice"',
    ),
    (r"^(?:use|include) +[a-z\"']", 'write use "rules.dice", on a line of its own'),
    (r"^function ?:", "write def name(a, b): and indent its lines, the last with return"),
    (r"^loop \w+ over", "write for n in 1..6: and indent the lines to repeat"),
    (r"^result ?:", "write return x in a function, or result x to end the run"),
    (r'^set "', "Rollin needs no settings for depth or order: explosions have no end"),
    (r"^\w+ ?: ?\S", "to set a name, write x = ..."),
    (r"\[(?:highest|lowest|middle) ", "write 4d6kh3, or highest(p, 3) for dice that are rolled"),
    (r"\[explode ", "write d6! to explode, or d6!! to add into the same die"),
    (r"\[count ", "write count(5d6 == 6), or count(5d6 in (5, 6))"),
    (r"\[(?:absolute|maximum of|sort|reverse) ", "write abs(x), max(p) or sorted(p)"),
    (r"""(?<!\w)f["']""", "text needs no f: any {value} in it is filled in"),
    (r"\blambda\b", "write def name(x): return ..., on a line of its own"),
    (r"^(?:global|nonlocal) ", "a function sets only its own names: return the new value"),
    (r"^def .*(?:->|\(.*\w ?: ?\w.*\))", "write no types: def name(a, b=1):"),
)


class _Fed(NamedTuple):
    """A token as Lark wants it."""

    type: str
    token: Token


@cache
def _parser() -> tuple[lark.Lark, dict[str, str]]:
    """The LALR parser, and the name that Lark gave each keyword and symbol."""
    # Lark's own default is a pickle in the shared temporary folder, where others could write.
    try:
        folder = platformdirs.user_cache_path("rollin", appauthor=False, ensure_exists=True)
        tables: str | bool = str(folder / f"grammar.{sys.implementation.cache_tag}.lalr")
    except OSError:
        tables = False
    parser = lark.Lark(
        Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8"),
        start="program",
        parser="lalr",
        lexer="basic",
        keep_all_tokens=True,
        maybe_placeholders=False,
        cache=tables,
    )
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


def parse_tokens(tokens: list[Token]) -> Parsed:
    parser, names = _parser()
    state = parser.parse_interactive("").parser_state
    for at, token in enumerate([*tokens, tokens[-1]._replace(kind="$END")]):
        try:
            fed = _Fed(names.get(token.kind, token.kind), token)
            tree = state.feed_token(fed, token.kind == "$END")  # type: ignore[arg-type]
        except lark.UnexpectedToken as error:
            spelled = {name: text for text, name in names.items()}
            expected = {spelled.get(name, name) for name in error.expected}
            raise _explain(token, tokens[:at], expected) from None
    return tree  # type: ignore[no-any-return]


def parts(tree: Parsed) -> list["Parsed | Token"]:
    """A tree's subtrees and tokens."""
    return [child.token if isinstance(child, _Fed) else child for child in tree.children]


def place_of(tree: "Parsed | Token") -> Place:
    first = last = tree
    while not isinstance(first, Token):
        first = parts(first)[0]
    while not isinstance(last, Token):
        last = parts(last)[-1]
    return first.place.through(last.place)


def _explain(token: Token, before: list[Token], expected: set[str]) -> SourceError:
    """The error for a token that the parser did not expect, judged from the rest of its line."""
    line: list[Token] = []
    for earlier in reversed(before):
        if earlier.kind in ("NEWLINE", "INDENT", "DEDENT"):
            break
        line.append(earlier)
    line.reverse()
    first, last = (line[0], line[-1]) if line else (token, token)

    written = first.place.source[first.place.start :].partition("\n")[0][:200]
    if hint := next((hint for form, hint in _FOREIGN if re.search(form, written, re.I)), None):
        return SourceError("this is not how Rollin writes it", token.place, hint)
    if expected == {"INDENT"}:
        return SourceError("the block after ':' must be indented", token.place)
    if expected == {"until"}:
        return SourceError("this 'repeat' needs an 'until' line", token.place, "until x == 6")
    if token.kind == "INDENT":
        return SourceError("this line is indented, but no block begins", token.place)
    if token.kind in ("NEWLINE", "$END"):
        if (
            first.kind in ("if", "elif", "else", "while", "for", "repeat", "def")
            and ":" in expected
        ):
            return SourceError("a ':' is missing at the end of this line", token.place)
        if "if" in [earlier.kind for earlier in line[1:]] and "else" in expected:
            return SourceError("this 'if' needs an 'else'", token.place, "a if test else b")
        return SourceError(f"something is missing after '{last.text}'", last.place)
    if token.kind == "NAME" and is_versus(token.text) and "+" in expected:
        return versus_error(token.place)
    slashes = [each for each in line if each.kind == "//"]
    if (slashes and token.kind == "NAME") or (last.kind, token.kind) == ("/", "*"):
        message = "a slash divides; it does not begin a comment"
        return SourceError(message, (slashes or [last])[0].place, "a comment begins with #")
    if len(line) == 1 and first.kind == "NAME":
        word = _OTHER_LANGUAGES.get(first.text.lower(), first.text)
        words = sorted(KEYWORDS | STATEMENT_WORDS | SOFT_WORDS)
        if hint := meant_as_dice(word) or did_you_mean(word, words):
            return SourceError(f"'{first.text}' does not begin a statement", first.place, hint)
    return SourceError(
        f"'{token.text}' cannot come here", token.place, _hint(token, line, expected)
    )


def _hint(token: Token, line: list[Token], expected: set[str]) -> str | None:
    kinds = [earlier.kind for earlier in line]
    if kinds == ["NUMBER"] and token.kind == "NUMBER":
        return f"to repeat a roll, use -n {line[0].text}; to multiply, write *"
    if kinds == ["repeat"] and token.kind == "(":
        times = re.search(r",\s*(\d+)\s*\)\s*\Z", token.place.source)
        return f"to repeat a roll, use -n {times[1] if times else 6}"
    if token.kind in ("if", "for", "while", "repeat", "def") and kinds[-1:] in ([";"], [":"]):
        return f"begin '{token.kind}' on a line of its own"
    if token.kind == "NAME" and (hint := meant_as_dice(token.text)):
        return hint
    if token.kind == ".." and kinds[:1] == ["param"]:
        setting = re.split("[#;\n]", token.place.source[line[1].place.start :])[0]
        return (
            f"a param has one value; to try each in a range, use --set {setting.replace(' ', '')}"
        )
    if token.kind == "..":
        return (
            "a range goes in a list or a die, or after 'in': [1..5], d{1..5}, x in 1..5, ro(-1)..0"
        )
    if token.kind == "=" and kinds[-3:] == ["NAME", "(", ")"] and "(" in kinds[:-3]:
        return f"in a call, a roll's name has no brackets: {line[-3].text}=..."
    if token.kind == "=":
        return "to compare, write =="
    if "to" in kinds:
        return "write reveal x to player, or reveal x to opponent"
    if token.kind == "if" and kinds == ["else"]:
        return "write elif"
    if token.kind in ("elif", "else", "until"):
        return f"line it up with its {'repeat' if token.kind == 'until' else 'if'}"
    if token.kind in ("DIE", "D") and "NAME" in expected and "NUMBER" not in expected:
        return f"{token.text} is a die, so it cannot be a name"
    if token.kind in _VALUE_STARTS and "+" in expected:
        return "put an operator such as + between two values; a note goes in [brackets] or after #"
    if "NUMBER" in expected and line:
        return f"a value must follow '{line[-1].text}'"
    return None
