"""The meaning of a rule of thumb in words: `hold when turn >= 20, else roll` as an expression.

Each phrase is defined by a little source text, whose nodes all take the place of the user's words.
"""

import re
from collections.abc import Iterator
from typing import Any

from rollin.core.builtins import RELATIONS
from rollin.core.tree import N, Tree, map_children
from rollin.errors import Place, SourceError, did_you_mean
from rollin.frontend.vocabulary import Vocabulary
from rollin.syntax import phrasebook as book
from rollin.syntax import surface
from rollin.syntax.advice import AdviceCell, Branches, Condition, RuleText
from rollin.syntax.surface import Expression, Literal

_LONGEST_CHAIN = 12
_FIRST, _LONGEST = "OPTIONS[0]", "[O[max([(len(O[I]), I) for I in 0..len(O) - 1])[1]] for O in ALL]"
_SIZE = "len([Y for Y in HAND if Y == X])"
_OF_OPTIONS = {
    "any": _FIRST,
    "lost": _FIRST,
    book.HIGHEST: "max([X for X in OPTIONS])",
    book.LOWEST: "min([X for X in OPTIONS])",
}
_OF_DICE = {
    book.ALL: "HAND",
    book.NONE: "[]",
    book.HIGHEST_DIE: "sorted(HAND)[-1:]",
    book.LOWEST_DIE: "sorted(HAND)[:1]",
    book.MATCHING: f"[X for X in HAND if {_SIZE} > 1]",
    book.ONE_OF_EACH: "[S[I] for S in [sorted(HAND)] for I in 0..len(S) - 1 if S[I] not in S[:I]]",
    book.LARGEST_SET: (
        f"[Z for Z in HAND if Z == max([({_SIZE}, X) for X in HAND])[1]] if len(HAND) else []"
    ),
    book.FEWEST: (
        "[A for O in ALL for N in [min([len(Y) for Y in O if len(Y)])] "
        "for C in [[sorted(X, reverse=true) for X in O if len(X) == N]] for A in C "
        "if not any([A[:I] == B[:I] and A[I] < B[I] for B in C for I in 0..N - 1])][0]"
    ),
}
_SHORT_FOR = {book.LARGEST_SET.partition(",")[0]: book.LARGEST_SET}
_BY_FACE = (
    (r"keep\s+the\s+dice\s+of\s(.+)\sor\s+more", ">="),
    (r"keep\s+the\s+dice\s+of\s(.+)\sor\s+less", "<="),
    (r"keep\s+the\s(.+)\sdice", "=="),
    (r"keep\s+the\s(.+)", "=="),
)
_RELATIONS = {words: op for op, words in RELATIONS.items()} | {"=": "==", "==": "==", "!=": "!="}
_RELATION = r"\bis(?:\s+(?:not|below|above|at\s+most|at\s+least))?\b|(?<![<>=!])[=!]?=(?![=<>])"
_COUNT = rf"(?:\d+|{'|'.join(book.NUMBER_WORDS)})"
_AMOUNT = rf"(at\s+most\s|at\s+least\s)?\s*({_COUNT})(?:\s+to\s+({_COUNT}))?\s+(?:of\s)?(.+)"


class Sayings:
    """Reads the rule for one choice."""

    def __init__(self, whole: Place, choice: surface.Choosing, words: Vocabulary) -> None:
        self.choice, self.words = choice, words
        self.text = RuleText(whole, [each for each in words.texts if not each.isidentifier()])
        self.picks_dice = words.lists_pools(choice.source)

    def is_in_words(self) -> bool:
        """Whether the rule has a mark of the printed forms, which no expression has."""
        whole, found = self.text.whole, set(re.findall(r"\w+", self.text.mask.lower()))
        said = _plain(whole).removesuffix(".")
        return (
            any(word in found and not self.words.knows(word) for word in ("when", "otherwise"))
            or self.text.match(r"(always|keep)\s+(?!(?:if|and|or|in|not)\b)[\w(\[-].*", whole)
            is not None
            or self.text.match(r"(?:if\b[^:]*:|\d+\.\s).*", whole) is not None
            or (said in {*_OF_OPTIONS, *_OF_DICE, "none"} and not self.words.knows(whole.text))
            or (not said.isidentifier() and said in map(str.lower, self.words.texts))
            or whole.text.partition("\n")[0].rstrip().endswith(f"  {self.choice.name}")
        )

    def expression(self) -> Expression:
        advice, whole = self.text.advice(self.choice.name), self.text.whole
        self.picks_dice |= any(_plain(each) in _OF_DICE for each in _sayings(advice))
        rule, source = self._advice(advice), self.choice.source
        is_written_out = isinstance(source, surface.Tuple | surface.Items) and source.items[1:]
        if is_written_out or self.words.rolls(source):
            return rule
        # A printed strategy leaves out the positions that have only one option.
        return self._phrase(f"{_FIRST} if len(OPTIONS) == 1 else RULE", whole, RULE=rule)

    def _advice(self, advice: Place | Branches) -> Expression:
        if isinstance(advice, Place):
            option = self._saying(advice)
            return self._phrase("pool(X)", advice, X=option) if self.picks_dice else option
        cases, rest = advice
        # Halving keeps a long list from nesting deeply. It repeats tests, so none may roll dice.
        if len(cases) > _LONGEST_CHAIN and not any(
            self.words.rolls(self._condition(test)) for test, _ in cases
        ):
            first, second = cases[: len(cases) // 2], cases[len(cases) // 2 :]
            in_first = [claims for condition, _ in first for claims in condition]
            cases, rest = [(in_first, Branches(first[:-1], first[-1][1]))], Branches(second, rest)
        branches = [(self._condition(test), self._advice(then)) for test, then in cases]
        rule = self._advice(rest)
        for test, then in reversed(branches):
            rule = surface.Conditional(self.text.whole, test, then, rule)
        return rule

    def _saying(self, place: Place) -> Expression:
        said = _SHORT_FOR.get(_plain(place), _plain(place))
        if self.words.is_option(place.text, self.choice) and not self._is_verdict(place):
            return Literal(place, place.text)
        if self.words.means_random(said):
            return self.random_option(place)
        if meaning := (_OF_OPTIONS | _OF_DICE).get(said):
            return self._phrase(meaning, place)
        for pattern, op in _BY_FACE:
            if found := self.text.match(pattern, place):
                face = self._face(found[0])
                return self._phrase(f"[X for X in HAND if X {op} FACE]", place, FACE=face)
        tied = [self._option(each) for each in self.text.split(r"\bor\b", place)]
        return tied[0]

    def random_option(self, place: Place) -> Expression:
        return self._phrase("OPTIONS[d(max(1, len(OPTIONS))) - 1]", place)

    def _is_verdict(self, place: Place) -> bool:
        """An option called "any" or "lost" is printed in quotes, to tell it from the verdict."""
        if place.text in ("any", "lost") and f'"{place.text}"' not in place.source:
            hint = f'write "{place.text}" for the option, or name another option'
            raise SourceError(f"{place.text} could be the option, or mean no matter", place, hint)
        return place.text in ("any", "lost")

    def _option(self, place: Place) -> Expression:
        if self.words.is_option(place.text, self.choice):
            return Literal(place, place.text)
        if (items := self._items(place)) is not None:
            is_list = self.picks_dice or not items or place.text[0] == "["
            return (surface.Items if is_list else surface.Tuple)(place, items)
        return self._value(place, *_OF_OPTIONS, *(_OF_DICE if self.picks_dice else ()))

    def _items(self, place: Place) -> tuple[Expression, ...] | None:
        """The items of `none`, `(6, 4)`, `[1, 2]` or `3 green, 2 red`."""
        if self.words.text(place):
            return None
        if _plain(place) == "none" and "none" not in self.words.variables:
            return ()
        if re.fullmatch(r"\([^()]*\)|\[[^\[\]]*\]", place.text) and " for " not in place.text:
            inside = place._replace(start=place.start + 1, end=place.end - 1)
            listed = RuleText(inside._replace(source=_only(inside)), ()).split(",", inside)
            if ".." not in inside.text and all(map(self._is_constant, listed)):
                return tuple(map(self._value, listed))
        pattern = r"(\d{1,3})\s+(?:of\s)?(.+)"
        runs = [self.text.match(pattern, each) for each in self.text.split(",", place)]
        if all(run and self._is_constant(run[1]) for run in runs):
            counted = filter(None, runs)
            return tuple(self._value(face) for n, face in counted for _ in range(int(n.text)))
        return None

    def _is_constant(self, place: Place) -> bool:
        return bool(self.words.text(place) or re.fullmatch(r"-?\d[\d/]*|true|false", place.text))

    def _value(self, place: Place, *phrases: str) -> Expression:
        """One of the game's texts with no quotes, or an expression."""
        if place.text not in self.words.variables and (text := self.words.text(place)):
            return Literal(place, text)
        names, known = place.text.split(), self.words.variables | {"true", "false"}
        is_code = {names[0], names[-1].lower()} & known or re.match(r"d\d|not\s", place.text, re.I)
        if is_code or not all(map(str.isidentifier, names)):
            return self.words.expression(place)
        hint = did_you_mean(place.text, [*self.words.texts, *phrases, *sorted(known)])
        offer = self.words.options_of(self.choice) if phrases else []
        hint = hint or (f"the options are {', '.join(offer)}" if offer else None)
        raise SourceError(f"the game has nothing called '{place.text}'", place, hint)

    def _face(self, place: Place) -> Expression:
        """A face, which may be in the plural: `sixes`, `6s` or `brains`."""
        faces = {word: face for face, word in book.PLURALS.items()}
        if text := self.words.text(place):
            return Literal(place, text)
        if _plain(place) in faces:
            return Literal(place, faces[_plain(place)])
        single = place._replace(end=place.end - 1)
        if place.text.endswith("s") and (text := self.words.text(single)):
            return Literal(place, text)
        is_plural = place.text.endswith("s") and self._is_constant(single)
        return self._value(single if is_plural else place)

    def _condition(self, condition: Condition) -> Expression:
        return _joined("or", [_joined("and", list(self._claims(each))) for each in condition])

    def _claims(self, claims: list[Place | AdviceCell]) -> Iterator[Expression]:
        holder = None
        for claim in claims:
            if isinstance(claim, AdviceCell):
                yield self._relation(claim.value, claim.variable, "==", claim.value)
            elif found := self.text.match(r"(.+?)\shas\b(.*)", claim):
                holder = found[0]
                yield self._count(claim, holder, found[1])
            elif holder and self.text.match(rf"(?!.*[<>=])(?:none|{_AMOUNT})", claim) is not None:
                yield self._count(claim, holder, claim)
            else:
                yield self._test(claim)

    def _test(self, claim: Place) -> Expression:
        if denied := self.text.match(r"not\s(.+)", claim):
            return surface.Unary(claim, "not", self._test(denied[0]))
        is_value = self._is_constant(claim) or _plain(claim) in ("more", "less", "fewer")
        if is_value and claim.text not in self.words.variables:
            hint = "write each test in full: x = 1 or x = 2, x is 1..2 or x >= 1"
            raise SourceError(f"'{claim.text}' is not a test", claim, hint)
        left, *rest = self.text.split(_RELATION, claim)
        if not rest:
            return self.words.expression(claim)
        op = _RELATIONS[_plain(claim._replace(start=left.end, end=rest[0].start))]
        return self._relation(claim, left, op, rest[0].through(claim))

    def _relation(self, place: Place, left: Place, op: str, right: Place) -> Expression:
        subject = self.words.expression(left)
        if op in ("==", "!=") and (ends := self.text.match(r"(.+)\.\.(.+)", right)):
            test = surface.Between(place, subject, *map(self.words.expression, ends))
            return test if op == "==" else surface.Unary(place, "not", test)
        if (items := self._items(right)) is None:
            return surface.Comparison(place, (subject, self._value(right)), (op,))
        is_ordered = right.text[0] == "[" or self.words.holds_tuples(left.text)
        form = f"[X for X in A] {op} B" if is_ordered else f"sorted(A) {op} sorted(B)"
        form = form if items else f"len(A) {op} 0"
        return self._phrase(form, place, A=subject, B=surface.Items(right, items))

    def _count(self, place: Place, holder: Place, amount: Place) -> Expression:
        """A claim such as `hand has at most two 1s`."""
        parts = {"A": self.words.expression(holder)}
        if _plain(amount) == "none":
            return self._phrase("len(A) == 0", place, **parts)
        if not (found := self.text.match(_AMOUNT, amount)):
            hint = "write has no 1s, has at least two 6s or has 3 in all"
            raise SourceError("this does not say how many of what", place, hint)
        bound, low, high, kind = found
        if _plain(kind) not in ("in all", "dice", "die"):
            parts["FACE"] = self._face(kind)
        size = "len([X for X in A if X == FACE])" if "FACE" in parts else "len(A)"
        op = {"at most": "<=", "at least": ">=", "": "=="}[_plain(bound)]
        test = f"in {_number(low)}..{_number(high)}" if high.text else f"{op} {_number(low)}"
        return self._phrase(f"{size} {test}", place, **parts)

    def _phrase(self, source: str, place: Place, /, **parts: Expression) -> Expression:
        """The source as an expression at the place, with `parts` put in for its names."""

        def placed(node: Tree) -> Any:
            if not isinstance(node, surface.Name):
                return map_children(node, placed).but(place=place)
            if node.name in parts:
                return _copy(parts[node.name])
            if node.name in ("OPTIONS", "ALL", "HAND"):
                return self._of_the_choice(node.name, place)
            return surface.Name(place, f"the rule's {node.name}")

        made: Expression = placed(self.words.definition(source))
        return made

    def _of_the_choice(self, name: str, place: Place) -> Expression:
        source = self.choice.source
        if self.words.rolls(source):
            hint = "roll them into a variable on the line before the choice"
            raise SourceError("a rule cannot see options that the choice rolls", place, hint)
        if name == "OPTIONS":
            is_list = isinstance(source, surface.Comprehension | surface.Items)
            return _copy(source) if is_list else self._phrase("[X for X in A]", place, A=source)
        if name == "ALL":
            return self._phrase("[OPTIONS]", place)
        if not self.picks_dice and self.words.options_of(self.choice):
            hint = f"its options are {', '.join(self.words.options_of(self.choice))}"
            raise SourceError(f"{self.choice.name} is not a choice of dice to keep", place, hint)
        if isinstance(source, surface.Call) and source.name == "subsets" and source.args:
            return _copy(source.args[0])
        return self._phrase(f"{_LONGEST}[0]", place)


def _sayings(advice: Place | Branches) -> list[Place]:
    if isinstance(advice, Place):
        return [advice]
    return [s for each in (*(c[1] for c in advice.cases), advice.otherwise) for s in _sayings(each)]


def _copy(node: N) -> N:
    """Later passes tell nodes apart by identity, so no node may be used twice."""
    copied: N = map_children(node, _copy)
    return copied.but()


def _joined(op: str, tests: list[Expression]) -> Expression:
    place = tests[0].place.through(tests[-1].place)
    return surface.Connective(place, op, tuple(tests)) if tests[1:] else tests[0]


def _only(place: Place) -> str:
    """The source with spaces for all but this stretch."""
    return " " * place.start + place.text


def _plain(place: Place) -> str:
    return " ".join(place.text.lower().split())


def _number(place: Place) -> str:
    return place.text if place.text.isdigit() else str(book.NUMBER_WORDS.index(_plain(place)))
