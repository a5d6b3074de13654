"""A scanner for the modifiers after a die or a group: text goes in, and `Spelling`s come out.

After `4d6`, the text `ro<2kh3` is two spellings: "ro" with "<" and 2, and "kh" with 3. This module
only finds them; `notation` says what they mean.
"""

import re
from typing import NamedTuple, TypeAlias

from rollin.errors import Place, SourceError
from rollin.syntax.dialects import Dialect

KEYWORDS = frozenset(
    ["if", "elif", "else", "while", "for", "in", "and", "or", "not", "break", "true", "false"]
)

_FLAGS = re.I | re.ASCII
_WORD = re.compile(
    r"([ \t]*)(!!?(?:o(?!dd)|p(?![hl]))?|even|odd|min|max|[kdp][hl]|r[roa]|xo|c[sf]|[ds]f"
    r"|m[iast]|s[ad]|uo|[kdprexfsu])",
    _FLAGS,
)
_OPERATOR = re.compile(r"(<=|>=|<>|!=|==|<|>|=|[≤≥≠])[ \t]*")
_RANK = re.compile(r"[hl](?=[\d(])", _FLAGS)
_GAP = re.compile(r"[ \t]*")
_SIGN = re.compile(r"[-−–+]?")
_DIGITS = re.compile(r"\d+(?:_\d+)*", _FLAGS)
_MORE_NOTATION = re.compile(r"f(?![a-z])|!(?!=)", _FLAGS)
_NEW_DIE = re.compile(r"d(?:[ \t]*\d|[%({]|f\b)", _FLAGS)
_VERSUS = re.compile(r"(?:vs|versus)(?:\.|[ \t]+\d*d\d)", re.I)
_NAMED = re.compile(r"""named\s*["']""", re.I)
_LETTERS = re.compile(r"[^\W\d]\w*")
_NESTING = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\[[^\]\n]*\]|#.*|[()]""")

_CLAMPS = ("min", "max", "mi", "ma")
_BARE = ("s", "sa", "sd", "u", "even", "odd")
_NO_CONDITION = ("kh", "kl", "dh", "dl", "ph", "pl", "d", *_BARE[:3], *_BARE[4:], *_CLAMPS)
_OPERATORS = {"=": "==", "<>": "!=", "≤": "<=", "≥": ">=", "≠": "!="}

# A plain number, or where a name or a bracketed expression stands in its place.
Written: TypeAlias = int | Place


class Spelling(NamedTuple):
    """One modifier as written: `ro<=2` is the word "ro", the operator "<=" and the number 2."""

    place: Place
    word: str
    op: str = ""
    number: Written | None = None
    last: Written | None = None
    """The 5 of `ro2..5`."""
    cap: Written | None = None
    """The 3 of Foundry's `x3=8`."""


class _Found(NamedTuple):
    number: Written
    end: int


def scan_modifiers(after: Place, follows: str, dialect: Dialect) -> list[Spelling]:
    """The modifiers that follow a place: a "die", a group's "brace" or a round "bracket"."""
    return _Scanner(after, follows, dialect).modifiers(after.end)


class _Scanner:
    def __init__(self, after: Place, follows: str, dialect: Dialect) -> None:
        self.after, self.source, self.follows, self.dialect = after, after.source, follows, dialect

    def modifiers(self, at: int, spaced_names: bool = True) -> list[Spelling]:
        found: list[Spelling] = []
        while (spelling := self._modifier(at, spaced_names)) and not self._is_prose(spelling):
            found.append(spelling)
            at = spelling.place.end
        if found and _LETTERS.match(self.source, at):
            # The letters were only the start of a longer word, such as `else`.
            while found and self.source[found[-1].place.start - 1] not in " \t":
                found.pop()
            found = found[:-1]
        return found

    def _is_prose(self, spelling: Spelling) -> bool:
        """Whether what looks like a modifier after a space is really an ordinary word.

        `used` is a word and not four modifiers, and Avrae's `max damage` is a comment.
        """
        place, letters = spelling.place, _LETTERS.match(self.source, spelling.place.start)
        if not letters or self.source[place.start - 1] not in " \t":
            return False
        is_comment = self.dialect.bare_comments and spelling.word in _CLAMPS
        is_longer = letters.end() > place.end and letters[0].isalpha()
        return is_longer or (is_comment and spelling.number is None)

    def _place(self, start: int, end: int) -> Place:
        return Place(self.source, start, end, self.after.file)

    def _end_of(self, pattern: re.Pattern[str], at: int) -> int:
        match = pattern.match(self.source, at)
        return match.end() if match else at

    def _modifier(self, at: int, spaced_names: bool) -> Spelling | None:
        source, word_match = self.source, _WORD.match(self.source, at)
        if not word_match:
            counting = self._condition(at, "", at) if self.follows != "bracket" else None
            if counting and "" not in self.dialect.spellings:
                return counting if _MORE_NOTATION.match(source, counting.place.end) else None
            return counting
        gap, word = word_match[1], word_match[2].lower()
        start, end = word_match.span(2)
        if self.follows == "bracket" and (_NEW_DIE.match(source, start) or word == "df"):
            return None
        if word == "!" and source.startswith("=", end):
            compares = gap or self.follows != "die" or self.dialect.bang_equals == "compare"
            return None if compares else self._condition(start, word, end)
        takes_condition = word not in _NO_CONDITION
        if takes_condition and (spelling := self._condition(start, word, end)):
            return spelling
        if takes_condition and (rank := _RANK.match(source, end)):
            found = self._number(rank.end())
            if found:
                return Spelling(self._place(start, found.end), word, rank[0].lower(), found.number)
        if found := self._amount(word, end, spaced_names):
            capped = word in self.dialect.capped and self._condition(start, word, found.end)
            if capped:
                return capped._replace(cap=found.number)
            return self._with_range(start, word, "", found, takes_condition)
        if takes_condition and word != "u" and (operator := _OPERATOR.match(source, end)):
            written = source[start:end], operator[1]
            hint = "write {0}{1}(...) for the modifier, or {0} {1} ... to test the total"
            message = "is this comparison for the modifier, or for the total?"
            raise SourceError(message, self._place(start, operator.end(1)), hint.format(*written))
        return Spelling(self._place(start, end), word)

    def _amount(self, word: str, end: int, spaced_names: bool) -> _Found | None:
        """What follows a word with no operator between, as in `kh3`, `kh(k)` and `kh keep`."""
        at = self._end_of(_GAP, end)
        sign = self._end_of(_SIGN, at)
        if sign > at and (word not in _CLAMPS or self.source[at] == "+"):
            return None
        if _LETTERS.match(self.source, at):
            may_be_name = spaced_names and at > end and not self.dialect.bare_comments
            may_be_name = may_be_name and not _NAMED.match(self.source, at)
            may_be_name = may_be_name and not _VERSUS.match(self.source, at)
            if not may_be_name or word in _BARE or self.modifiers(end, spaced_names=False):
                return None
        return self._number(at)

    def _condition(self, start: int, word: str, at: int) -> Spelling | None:
        operator = _OPERATOR.match(self.source, at)
        found = operator and self._number(operator.end())
        if not operator or not found:
            return None
        return self._with_range(start, word, _OPERATORS.get(operator[1], operator[1]), found, True)

    def _with_range(self, start: int, word: str, op: str, first: _Found, may: bool) -> Spelling:
        is_range = may and self.source.startswith("..", first.end)
        last = self._number(first.end + 2) if is_range else None
        place = self._place(start, (last or first).end)
        return Spelling(place, word, op, first.number, last.number if last else None)

    def _number(self, at: int) -> _Found | None:
        """Scans a modifier's number. A name, a call or brackets give a `Place` to parse later."""
        source, start = self.source, self._end_of(_SIGN, at)
        if digits := _DIGITS.match(source, start):
            place = self._place(at, digits.end())
            if len(digits[0]) > 100:
                raise SourceError("this number is too long for a modifier", place)
            if re.match(r"\.[0-9]", source[place.end : place.end + 2]):
                raise SourceError("a modifier takes a whole number", place)
            return _Found(int(digits[0]) * (-1 if source[at] in "-−–" else 1), place.end)
        end = self._end_of(_LETTERS, start)
        if _NEW_DIE.match(source, start) or source[start:end].lower() in KEYWORDS:
            return None
        if source.startswith("(", end):
            end = self._closed(end)
        elif end > start and source.startswith("[", end):
            end = self._end_of(_NESTING, end)
        return _Found(self._place(at, end), end) if end > start else None

    def _closed(self, opening: int) -> int:
        """The offset just past the `)` that matches the `(` at `opening`."""
        depth = 0
        for match in _NESTING.finditer(self.source, opening):
            depth += (match[0] == "(") - (match[0] == ")")
            if not depth:
                return match.end()
        raise SourceError("this ( is never closed", self._place(opening, opening + 1), "add )")


def glued_comparison(after: Place, at: int) -> tuple[str, int] | None:
    """The operator and the end of a `=` or `<>` that compares dice with a number."""
    match = re.compile(r"(=|<>)[ \t]*[-−–]?\d").match(after.source, at)
    return (_OPERATORS[match[1]], match.end(1)) if match else None


def unknown_modifier(after: Place, at: int) -> SourceError | None:
    """The error for letters stuck to the end of a dice term, if there are any."""
    letters = _LETTERS.match(after.source, at)
    if not letters:
        return None
    hint = "the usual ones are kh kl dh dl ! !! ro rr min max; write a label as [label]"
    if named := re.fullmatch(r"([kd][hl]|r[or]|min|max)([^\W\d]\w*)", letters[0], re.I):
        hint = f"to give {named[1]} a name for its number, write {named[1]}({named[2]})"
    hint = meant_as_dice(letters[0]) or hint
    place = after._replace(start=at, end=letters.end())
    return SourceError(f"'{letters[0]}' is not a dice modifier", place, hint)


def meant_as_dice(word: str) -> str | None:
    """A hint for a word that other tools, or people, write for dice: `adv`, or `nd10`."""
    if re.fullmatch(r"(?:d\d+)?(?:adv|dis|disadv)(?:antage)?", word, re.I):
        return "write 2d20kh1 for advantage, or 2d20kl1 for disadvantage"
    if dice := re.fullmatch(r"(\w+?)(d\d[\w!]*|df!*)", word, re.I):
        return f"for a count with a name, write ({dice[1]}){dice[2]}"
    return None


def is_versus(word: str) -> bool:
    return word.lower() in ("vs", "versus")


def versus_error(word: Place) -> SourceError:
    """The error for `2d6 vs 1d12`. Its hint uses the two rolls, if they are all that is written."""
    sides = word.source[: word.start].strip(), word.source[word.end :].lstrip(".").strip()
    are_plain = all(re.fullmatch(r"(?!.*\b(?:vs|versus|output)\b)[\w +*/!%-]+", s) for s in sides)
    first, second = sides if are_plain else ("2d6", "1d12")
    # A comparison straight after a modifier could belong to it.
    total = f"({first})" if re.search(r"d[\d%]+[^\d\s+*/-]", first) else first
    hint = (
        f"for the chance that the first is higher, write {total} > {second}; to see them side by "
        f"side, write output {first}; output {second} (or on the command line, use --vs)"
    )
    return SourceError(
        f"'{word.text}' could ask which is higher, or for both sets of odds", word, hint
    )
