"""Puts rules of thumb, as given by `--rule NAME=RULE`, into the choices that they make."""

import re
from collections.abc import Callable, Mapping
from typing import TypeAlias

from rollin.core.tree import Tree, find, node, substitute
from rollin.errors import RULE_FOR, InputError, SourceError, did_you_mean
from rollin.frontend.python_rules import PythonRule
from rollin.frontend.sayings import Sayings
from rollin.frontend.scopes import outer_names
from rollin.frontend.vocabulary import Vocabulary
from rollin.limits import Limits
from rollin.passes.rules import Asking
from rollin.syntax import phrasebook as book
from rollin.syntax import surface
from rollin.syntax.advice import EXAMPLE
from rollin.syntax.source import prepared
from rollin.syntax.statements import Syntax, read_syntax

# Where an expression goes wrong at a word, a rule in words was probably meant.
_WORDS = re.compile(r"[,;]?\s*[a-z]{2,}\b", re.I)


GivenRule: TypeAlias = str | Callable[..., object] | PythonRule
ReadyRule: TypeAlias = str | PythonRule


@node
class PickingRule(surface.Tuple):
    """A rule that is no expression: a Python function of the names in `items`, or else `random`."""

    asking: Asking | None = None
    single_dice: frozenset[str] = frozenset()
    """The names that only ever hold one die, which the function gets as a face and not a list."""


def ready_rules(rules: Mapping[str, GivenRule]) -> dict[str, ReadyRule]:
    """A caller's rules, checked to be text or functions."""
    if not isinstance(rules, Mapping) or not all(
        isinstance(each, str | PythonRule) or callable(each) for each in rules.values()
    ):
        example = """{"move": "hold"} or {"move": lambda turn: "hold"}"""
        raise InputError(f"rules is a dict of names and source text or functions: {example}")
    return {name: PythonRule(each) if callable(each) else each for name, each in rules.items()}


def random_rules(syntax: Syntax, limits: Limits) -> dict[str, str]:
    """For each choice that has no rule yet, its name and the rule that picks at random."""
    text = book.RANDOM if Vocabulary(syntax, limits).means_random(book.RANDOM) else book.AT_RANDOM
    return {_title(each): text for each in find(surface.Choosing, *syntax.body) if not each.rule}


def with_rules(syntax: Syntax, rules: Mapping[str, ReadyRule], limits: Limits) -> Syntax:
    """The surface tree with each rule attached to the choices that it names.

    A rule's name is that of a `choose`; or for the other side, "oppose" and then the name.
    """
    choices = find(surface.Choosing, *syntax.body)
    titles = {each: _title(each) for each in choices}
    words = Vocabulary(syntax, limits)
    ruled: dict[Tree, Tree] = {}
    for name, text in rules.items():
        wanted = _spelling(str(name)).removeprefix("choose ")
        named = [each for each, title in titles.items() if _spelling(title) == wanted]
        if not named:
            offer = ", ".join(dict.fromkeys(titles.values()))
            hint = did_you_mean(wanted, titles.values()) or (offer and f"its choices are {offer}")
            if offer and "when" in wanted.split():  # The rule was cut at an = of its own.
                hint = f"put the choice's name and = before the rule: {titles[choices[0]]}=..."
            raise InputError(f"this experiment has no choice called '{name}'", hint=hint)
        if named[0] in ruled:
            raise InputError(f"{titles[named[0]]} is given two rules")
        ruled |= {each: each.but(rule=_read(titles[each], text, each, words)) for each in named}
    return syntax._replace(body=tuple(substitute(line, ruled) for line in syntax.body))


def _title(choice: surface.Choosing) -> str:
    return "oppose " * choice.is_opponent + choice.name


def _spelling(name: str) -> str:
    return " ".join(name.lower().replace(",", " , ").split())


def _read(
    name: str, text: ReadyRule, choice: surface.Choosing, words: Vocabulary
) -> surface.Expression:
    """Reads a rule: a function, `random`, the words of a printed strategy, or one expression."""
    title = RULE_FOR + name
    if isinstance(text, PythonRule):
        whole, read = text.variables(title, words)
        names = [each.name for each in read]
        single_dice = frozenset(filter(words.is_one_die, names))
        return PickingRule(whole, tuple(read), Asking(text.answer, names), single_dice)
    whole, dialect = prepared(text, title, words.game.dialect, words.limits)
    if words.means_random(whole.text):
        return PickingRule(whole, ())
    if (sayings := Sayings(whole, choice, words)).is_in_words():
        return sayings.expression()
    try:
        rule = read_syntax(text, title, dialect, words.limits)
    except SourceError as error:
        if error.place and _WORDS.match(error.place.source, error.place.start):
            error.hint = f"write {EXAMPLE}; or hold if turn >= 20 else roll, with no comma"
        raise
    ending = rule.body[0]
    if not rule.is_expression or rule.settings or not isinstance(ending, surface.Ending):
        raise InputError(f"{title} is one expression, or words such as {EXAMPLE}")
    value = words.with_bare_words(ending.value)
    at_random = (use for use in outer_names(value) if words.means_random(use.name))
    return substitute(value, {use: sayings.random_option(use.place) for use in at_random})
