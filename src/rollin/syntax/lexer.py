"""The lexer: source text goes in as people type it, and a list of tokens comes out.

Any letter case, any spacing and pasted symbols such as `×` are accepted. `4d6kh3 + 2` becomes
NUMBER, DIE, MODIFIER, "+", NUMBER and NEWLINE. Indentation becomes INDENT and DEDENT, as in Python.
The lexer is written by hand because what dice notation means depends on spacing and on the dialect.
"""

import re
from functools import cached_property, partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from rollin.errors import Place, SourceError
from rollin.syntax.dialects import Dialect
from rollin.syntax.spelling import (
    KEYWORDS,
    Spelling,
    glued_comparison,
    is_versus,
    meant_as_dice,
    scan_modifiers,
    unknown_modifier,
    versus_error,
)

# These are keywords only where they begin a statement, so they can still name variables.
STATEMENT_WORDS = frozenset(["repeat", "until", "result", "say", "ask", "param", "rng", "seed"])
# These also name variables where an expression could go on from them, as in `output + 1`.
SOFT_WORDS = frozenset(["def", "return", "continue", "write", "given", "output"]) | {
    *("choose", "oppose", "maximize", "minimize", "maximise", "minimise", "hidden", "reveal"),
    "use",
}

_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+|\#.*)
      | (?P<newline>\n)
      | (?P<die>d(?:[ \t]*[0-9]+|%|f(?:\.[12])?|(?=[({])))
      | (?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)
      | (?P<word>[^\W\d]\w*)
      | (?P<quote>["'])
      | (?P<symbol>\*\*|//=?|\.\.|[-+*/%<>=!]=|[-+*/%<>=,:;()\[\]{}−–×÷≤≥≠])""",
    re.I | re.X,
)
_PASTED = {"−": "-", "–": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}
_BLANK_LINES = re.compile(r"(?:[^\S\n]*(?:#.*)?\n)*([^\S\n]*)(?:#.*\Z)?")
_ASSIGNED = re.compile(r"[^\S\n]*(?:(?://|[-+*/%])?=(?!=)|,)")
_STATEMENT_GOES_ON = re.compile(r"""[^\S\n]*(?!(?:if|and|or|in|not[^\S\n]+in)\b)[\w"'({]""", re.I)
_STATEMENT_MAY_GO_ON = re.compile(r"[^\S\n]+(?:[-−–+]\S|\[)")
_LINE_ENDS = re.compile(r"[^\S\n]*(?:[#;\n]|\Z)")
_FORMAT = re.compile(r""":[^{}"'\n]*(?=\})""")
# After a call of one of these, `[fire]` is a label. After any other call it is an index.
_GIVE_NUMBERS = frozenset(
    [
        "abs",
        "ceil",
        "count",
        "floor",
        "len",
        "matches",
        "max",
        "min",
        "pool",
        "ranked",
        "round",
        "straight",
        "sum",
    ]
)
_INDEX_LIKE = re.compile(r"\[([\w \t:+\-−*/%(),\[]+)\]")
_BARE_WORD = re.compile(r"\b(?!d\d+\b|(?:if|else)\b)[^\W\d]\w*\b(?!\()", re.I)
_SETTING = re.compile(r"[^\S\n]+([^\s#;]+)")
_FILE = re.compile(r"""[^\S\n]*("[^"\n]*"?|'[^'\n]*'?|(?<=\s)[^\s#;=(]+\.dice\b)""", re.I)
_ONE_WORD = re.compile(r"[^\S\n]+[a-z]+[^\S\n]*(?:[#;\n]|\Z)", re.I)
_NAME = re.compile(r"\w+")
_LABEL = re.compile(r"\[[^\]\n]*\]")
_IN_TEXT = re.compile(r"""[^\\{}"'\n]+|\\.|\{\{|\}\}|.""")
_ESCAPES = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\'": "'", "\\\\": "\\", "{{": "{", "}}": "}"}
_CLOSERS = {"(": ")", "[": "]", "INDEX": "]", "{": "}", "HOLE": "}"}
_STATEMENT_STARTS = ("NEWLINE", "INDENT", "DEDENT", ":", ";")
_VALUE_ENDS = ("NUMBER", "DIE", "MODIFIER", "LABEL", "LABEL_OR_INDEX", ")", "}")
# What can begin a comment in Avrae: a word, `(dex save)` or `2nd`; but not a die, and not the rest
# of an expression, such as `if hit else 0` or `in (1, 2)`.
_COMMENT = partial(
    re.compile,  # The pattern is compiled only when a dialect needs it.
    r"""(?:\(|\d+)(?!d[\d%f({]|e\d)[^\W\d]
      | if\b(?!.*\belse\b)
      | (?:and|or|in|not)(?:[ \t]+(?!(?:if|else|and|or|in|not)\b)[a-z]+\b){2}
      | (?!(?:if|else|and|or|in|not)\b|d(?:[ \t]*\d|[%({]|f\b))[^\W\d]""",
    re.I | re.X,
)
_OPERAND_ENDS = (*_VALUE_ENDS, "NAME", "]", "END_QUOTE", "true", "false")
_ONE_ROLL = re.compile(r"[^;:]*")
_ADVANTAGE = re.compile(r"(?<!\S)(?:adv|dis)(?!\S)", re.I)
_STRAY_HINTS = {
    ".": "there are no methods: write t += [x] to append, and t[k] if k in t else x for get",
    "^": "write a power as **",
    "&": "write 'and'",
    "|": "write 'or'",
    "!": "'!' goes after dice, to explode them; for the opposite of a test write 'not'",
    "@": "there are no character sheets: use a name and --set. AnyDice's 2@p is ranked(p, 2)",
    **dict.fromkeys("“”‘’", 'use straight quotes: "text"'),
}


class Token(NamedTuple):
    """`kind` is a terminal's name in the grammar, or the keyword or symbol itself."""

    kind: str
    text: str
    place: Place
    spelling: Spelling | None = None


class Lexer:
    """Reads a stretch of source. `comments` holds the text after each `#`."""

    def __init__(self, whole: Place, dialect: Dialect) -> None:
        self.whole = whole
        self.source = whole.source
        self.dialect = dialect
        self.at = whole.start
        self.tokens: list[Token] = []
        self.comments: list[str] = []
        self.indents: list[str] = []
        self.collections: set[int] = set()
        """The offsets of the brackets around a value that can be indexed, such as a tuple."""
        self.in_output = False
        self.open: list[tuple[Token, str | None]] = []
        """The brackets and quotes that are still open. Each is paired with what a modifier after
        its closer would follow ("die", "brace" or "bracket"), or None if none may come there."""

    def read(self) -> list[Token]:
        self._start_line()
        while self.at < self.whole.end:
            if self.open and self.open[-1][0].kind == "QUOTE":
                self._text()
            elif self.dialect.bare_comments and self._begins_comment():
                self._bare_comment()
            elif match := _TOKEN.match(self.source, self.at, self.whole.end):
                getattr(self, f"_{match.lastgroup}")(match)
            else:
                stray = self.source[self.at]
                place = self._place(self.at + 1)
                hint = _STRAY_HINTS.get(stray)
                if stray == "." and self._touching("NAME") and is_versus(self.tokens[-1].text):
                    raise versus_error(self.tokens[-1].place)
                if stray == "!" and self._touching("NAME"):
                    marks = "!!" if self.source.startswith("!!", self.at) else "!"
                    hint = meant_as_dice(self.tokens[-1].text + marks) or hint
                raise SourceError(f"'{stray}' is not part of Rollin's notation", place, hint)
        if self.open:
            raise self._never_closed()
        if self.tokens and self.tokens[-1].kind != "NEWLINE":
            self._emit("NEWLINE", self.at)
        for _ in self.indents[1:]:
            self._emit("DEDENT", self.at)
        self._refuse_names_read_as_modifiers()
        return self.tokens

    def _refuse_names_read_as_modifiers(self) -> None:
        """Refuses `s = 2; 4d6dl s`, whose last `s` could be the variable or could sort the dice."""
        names = {each.text for each in self.tokens if each.kind == "NAME"}
        for before, token in pairwise(self.tokens if names else ()):
            if before.spelling and token.spelling and before.spelling.number is None:
                word = _NAME.match(self.source, token.place.start)
                if before.place.end < token.place.start and word and (name := word[0]) in names:
                    hint = f"write {before.text}({name}) for the name; or rename the variable"
                    raise SourceError(f"{name} could be a name or a modifier", token.place, hint)

    def _place(self, end: int) -> Place:
        return Place(self.source, self.at, end, self.whole.file)

    def _emit(self, kind: str, end: int, text: str | None = None) -> Token:
        token = Token(kind, self.source[self.at : end] if text is None else text, self._place(end))
        self.tokens.append(token)
        self.at = end
        return token

    def _touching(self, *kinds: str) -> bool:
        """Whether the last token is of one of these kinds, with no space after it."""
        return any(last.kind in kinds and last.place.end == self.at for last in self.tokens[-1:])

    def _space(self, match: re.Match[str]) -> None:
        if match[0].startswith("#"):
            if len(self.tokens) == 1 and self._touching("NUMBER"):
                hint = f"to repeat a roll, use -n {self.tokens[0].text}"
                raise SourceError(
                    "# begins a comment, so this rolls nothing", self._place(match.end()), hint
                )
            self.comments.append(match[0][1:].strip())
        self.at = match.end()

    def _newline(self, match: re.Match[str]) -> None:
        if not self.open:
            self._emit("NEWLINE", match.end())
            self.in_output = False
            self._start_line()
        elif any(token.kind == "HOLE" for token, _ in self.open):
            raise self._never_closed()
        else:
            self.at = match.end()

    def _start_line(self) -> None:
        match = _BLANK_LINES.match(self.source, self.at)
        assert match
        self.at, indent = match.end(), match[1].replace("\N{NO-BREAK SPACE}", " ")
        if self.at >= self.whole.end:
            return
        if not self.indents:
            self.indents.append(indent)
        elif indent in self.indents:
            while self.indents[-1] != indent:
                self.indents.pop()
                self._emit("DEDENT", self.at)
        elif indent.startswith(self.indents[-1]):
            self.indents.append(indent)
            self._emit("INDENT", self.at)
        elif {" ", "\t"} <= set(indent + self.indents[-1]):
            hint = "indent with only spaces or only tabs"
            raise SourceError("tabs and spaces are mixed here", self._place(self.at + 1), hint)
        else:
            message = "this line's indent matches no line above it"
            raise SourceError(message, self._place(self.at + 1), "line it up with its block")

    def _number(self, match: re.Match[str]) -> None:
        if re.fullmatch("0[0-9][0-9]", match[0]) and self._touching(","):
            hint = "in an experiment a comma makes a tuple: write 1000 or 1_000"
            raise SourceError("this looks like part of a number", self._place(match.end()), hint)
        self._emit("NUMBER", match.end())

    def _word(self, match: re.Match[str]) -> None:
        word = match[0].lower()
        begins = self.tokens[-1].kind in _STATEMENT_STARTS if self.tokens else not self.whole.start
        begins |= word in ("choose", "oppose") and self._follows("hidden")
        begins = begins and not self.open
        commands = begins and (word in STATEMENT_WORDS or self._is_statement(match))
        self.in_output |= commands and word == "output"
        if word == "named" and self.in_output and not self.open:
            commands = self.tokens[-1].kind in _OPERAND_ENDS
        if word == "to" and (self._follows("NAME") or self._follows(")")):
            line = takewhile(lambda each: each.kind not in _STATEMENT_STARTS, reversed(self.tokens))
            commands = any(each.kind == "reveal" for each in line)
        commands |= begins and word == "text" and bool(_ONE_WORD.match(self.source, match.end()))
        if word in KEYWORDS or (commands and not _ASSIGNED.match(self.source, match.end())):
            self._emit(word, match.end())
            if word in ("rng", "seed", "text", "use") and (
                setting := (_FILE if word == "use" else _SETTING).match(self.source, self.at)
            ):
                self.at = setting.start(1)
                self._emit("WORD", setting.end())
        else:
            self._emit("NAME", match.end())

    def _follows(self, kind: str) -> bool:
        return bool(self.tokens) and self.tokens[-1].kind == kind

    def _is_statement(self, word: re.Match[str]) -> bool:
        """Whether one of the `SOFT_WORDS` begins a statement here."""
        name, source, end = word[0], self.source, word.end()
        if name.lower() == "use":
            return bool(_FILE.match(source, end))
        if name.lower() not in SOFT_WORDS or _STATEMENT_GOES_ON.match(source, end):
            return name.lower() in SOFT_WORDS
        stands_alone = name.lower() in ("return", "continue") and _LINE_ENDS.match(source, end)
        is_open = stands_alone or _STATEMENT_MAY_GO_ON.match(source, end)
        return bool(is_open) and name not in self._variables

    @cached_property
    def _variables(self) -> set[str]:
        """The words that the source may use as variables: those that it seems to set."""
        setting = (
            r"\b(?:for|ask|choose|oppose)\s+\(?(\w+(?:\s*,\s*\w+)*)"
            r"|\bdef\s+\w+\s*\(((?:[^()]|\([^()]*\))*)|\b(\w+)\s*(?:=(?!=)|,)"
        )
        found = re.findall(setting, self.source, re.I)
        return {name for groups in found for name in _NAME.findall("".join(groups))}

    def _could_index(self) -> bool:
        """Whether the brackets here hold only numbers and variables, as `[1:]` and `[i]` do."""
        inside = _INDEX_LIKE.match(self.source, self.at)
        start = max(self.source.rfind(end, 0, self.at) for end in "\n;") + 1
        line = self.source[start : self.at]
        if not inside or re.match(rf"\s*{re.escape(inside[1])}\s*\+?=", line):  # fire = d6[fire]
            return False
        return self._variables.issuperset(_BARE_WORD.findall(inside[1]))

    def _begins_comment(self) -> bool:
        """Whether words come after a whole roll, as in Avrae's `1d20+6 dex save`."""
        if not self.tokens or self.open or not _COMMENT().match(self.source, self.at):
            return False
        follows_value = self.tokens[-1].kind in _VALUE_ENDS and not self._touching(*_VALUE_ENDS)
        is_one_roll = (
            _ONE_ROLL.fullmatch(self.source, 0, self.at) and "\n" not in self.source.strip()
        )
        return bool(follows_value and is_one_roll)

    def _bare_comment(self) -> None:
        if advantage := _ADVANTAGE.search(self.source, self.at):
            place = self.whole._replace(start=advantage.start(), end=advantage.end())
            hint = meant_as_dice(advantage[0])
            raise SourceError(f"'{advantage[0]}' is not supported", place, hint)
        self.comments.append(self.source[self.at :].strip())
        self.at = self.whole.end

    def _die(self, match: re.Match[str]) -> None:
        if match[0] in ("d", "D"):
            self._emit("D", match.end())
            return
        place = self._place(match.end())
        modifiers = scan_modifiers(place, "die", self.dialect)
        is_name = not modifiers and unknown_modifier(place, place.end) and match[0].isalnum()
        if is_name and not self._touching("NUMBER", ")"):
            name = _NAME.match(self.source, self.at)
            assert name
            self._word(name)
        else:
            self._emit("DIE", match.end())
            self._modifiers("die")

    def _modifiers(self, follows: str) -> None:
        if self.at == self.whole.end:
            return
        last = self.tokens[-1].place
        for spelling in scan_modifiers(last, follows, self.dialect):
            self.tokens.append(Token("MODIFIER", spelling.place.text, spelling.place, spelling))
            self.at = spelling.place.end
        if follows == "bracket":
            return
        if error := unknown_modifier(last, self.at):
            raise error
        if glued := glued_comparison(last, self.at):
            self._emit(*glued)

    def _symbol(self, match: re.Match[str]) -> None:
        symbol = _PASTED.get(match[0], match[0])
        before = self.tokens[-1].kind if self.tokens else ""
        if symbol in (",", ":") and self.open and self.open[-1][0].kind != "HOLE":
            opener, follows = self.open[-1]
            if (opener.kind, symbol, follows) in (("(", ",", "bracket"), ("{", ":", "brace")):
                self.collections.add(opener.place.start)
        if symbol == "[" and (self._touching("NAME", "]") or self._is_indexed()):
            self.open.append((self._emit("INDEX", match.end()), None))
        elif symbol == ":" and self.open and self.open[-1][0].kind == "HOLE":
            spec = _FORMAT.match(self.source, self.at)
            if not spec:
                hint = 'a format is fixed text, as in "{x:>8.2f}"'
                raise SourceError("this is not a format", self._place(match.end()), hint)
            self._emit("FORMAT", spec.end(), spec[0][1:])
        elif symbol == "[" and before not in _OPERAND_ENDS:
            self.open.append((self._emit(symbol, match.end()), None))
        elif symbol == "[":
            label = _LABEL.match(self.source, self.at)
            if not label:
                raise SourceError("this label is never closed", self._place(self.at + 1), "add ]")
            kind = "LABEL_OR_INDEX" if self._could_index() else "LABEL"
            self._emit(kind, label.end(), label[0][1:-1].strip())
        elif symbol in _CLOSERS:
            if before == "NAME" and self.tokens[-1].text.lower() not in _GIVE_NUMBERS:
                self.collections.add(self.at)
            group = "brace" if symbol == "{" else "bracket"
            is_call = before == "NAME" and self.tokens[-1].text.lower() not in ("pool", "sum")
            follows = "die" if before == "D" else None if is_call else group
            self.open.append((self._emit(symbol, match.end()), follows))
        elif symbol in ")]}":
            self._close(symbol, match.end())
        else:
            self._emit(symbol, match.end())

    def _is_indexed(self) -> bool:
        """Whether a `[` straight after a `)` or `}` begins an index, and not a label."""
        is_closed = self._touching(")", "}") and not self.dialect.whole_results
        return is_closed and (
            self.tokens[-1].place.start in self.collections or self._could_index()
        )

    def _close(self, symbol: str, end: int) -> None:
        if not self.open:
            raise SourceError(f"this '{symbol}' closes nothing", self._place(end))
        opener, follows = self.open[-1]
        if _CLOSERS[opener.kind] != symbol:
            raise self._never_closed()
        self.open.pop()
        if opener.place.start in self.collections:
            self.collections.add(self.at)
        self._emit("END_HOLE" if opener.kind == "HOLE" else symbol, end)
        if opener.kind != "HOLE" and follows:
            self._modifiers(follows)

    def _quote(self, match: re.Match[str]) -> None:
        self.open.append((self._emit("QUOTE", match.end()), None))

    def _text(self) -> None:
        match = _IN_TEXT.match(self.source, self.at)
        if not match:
            raise self._never_closed()
        if match[0] == self.open[-1][0].text:
            self.open.pop()
            self._emit("END_QUOTE", match.end())
        elif match[0] == "{":
            self.open.append((self._emit("HOLE", match.end()), None))
        else:
            self._emit("WORDS", match.end(), _ESCAPES.get(match[0], match[0]))

    def _never_closed(self) -> SourceError:
        holes = [token for token, _ in self.open if token.kind == "HOLE"]
        opener = holes[-1] if holes else self.open[-1][0]
        hint = f"add {_CLOSERS.get(opener.kind, opener.text)}"
        if holes:
            hint += ", or write {{ for a plain brace"
        return SourceError(f"this {opener.text} is never closed", opener.place, hint)
