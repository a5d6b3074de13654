"""Puts rules of thumb, as given by `--rule NAME=RULE`, into the choices that they make."""

import re
from collections.abc import Mapping

from rollin.core.tree import Tree, find, substitute
from rollin.errors import InputError, SourceError, did_you_mean
from rollin.frontend.sayings import Sayings
from rollin.frontend.vocabulary import Vocabulary
from rollin.limits import Limits
from rollin.syntax import surface
from rollin.syntax.advice import EXAMPLE
from rollin.syntax.source import prepared
from rollin.syntax.statements import Syntax, read_syntax

# Where an expression goes wrong at a word, a rule in words was probably meant.
_WORDS = re.compile(r"[,;]?\s*[a-z]{2,}\b", re.I)


def with_rules(syntax: Syntax, rules: Mapping[str, str], limits: Limits) -> Syntax:
    """The surface tree with each rule attached to the choices that it names.

    A rule's name is that of a `choose`; or for the other side, "oppose" and then the name.
    """
    if not isinstance(rules, Mapping) or not all(isinstance(each, str) for each in rules.values()):
        raise InputError("""rules is a dict of names and source text, such as {"move": '"hold"'}""")
    choices = find(surface.Choosing, *syntax.body)
    titles = {each: "oppose " * each.is_opponent + each.name for each in choices}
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


def _spelling(name: str) -> str:
    return " ".join(name.lower().replace(",", " , ").split())


def _read(name: str, text: str, choice: surface.Choosing, words: Vocabulary) -> surface.Expression:
    """Parses a rule, which is in the words of a printed strategy or is one expression."""
    title = f"the rule for {name}"
    whole, dialect = prepared(text, title, words.game.dialect, words.limits)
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
    return words.with_bare_words(ending.value)
