"""What the page offers for an experiment, and for the language as a whole."""

from typing import Literal

from rollin.core.builtins import BUILTINS, USAGES
from rollin.core.tree import find
from rollin.frontend.tracking import trackable
from rollin.generators import PLATFORMS
from rollin.highlighting.words import KEYWORDS, STATEMENTS
from rollin.page.protocol import ControlData, OffersData, VocabularyData
from rollin.render.numbers import spoken
from rollin.syntax import surface
from rollin.syntax.dialects import DIALECTS
from rollin.syntax.statements import Syntax


def controls_of(syntax: Syntax) -> list[ControlData]:
    """One for each `param`, with its value as it is written, and one for each `ask`."""
    found: dict[str, tuple[Literal["value", "roll", "ask"], str]] = {}
    for line in syntax.body:
        match line:
            case surface.Assignment(is_param=True):
                found[line.targets[0].name] = "value", line.value.place.text
            case surface.Definition(is_param=True, body=[surface.Return(value=roll)]) if roll:
                found[line.name] = "roll", roll.place.text
    for ask in find(surface.Prompt, *syntax.body):
        found.setdefault(ask.target.name, ("ask", ""))
    return [{"name": name, "kind": kind, "written": text} for name, (kind, text) in found.items()]


def offers(syntax: Syntax) -> OffersData:
    """Which of the page's other controls apply to this experiment, and how they start."""
    choices: dict[str, str] = {}
    for each in find(surface.Choosing, *syntax.body):
        if not each.is_opponent:
            choices.setdefault(each.name, _example_rule(each))
    own = {word: each.text for word, each in syntax.settings.items()}
    return {
        "choices": choices,
        "variables": trackable(syntax),
        "rng": own.get("rng"),
        "seed": own.get("seed"),
    }


def _example_rule(choice: surface.Choosing) -> str:
    """In the choice's own words, if its options are written out."""
    listed = choice.source.items if isinstance(choice.source, surface.Tuple | surface.Items) else ()
    pieces = (each.pieces if isinstance(each, surface.Text) else (each,) for each in listed)
    match [e[0].value for e in pieces if len(e) == 1 and isinstance(e[0], surface.Literal)]:
        case [first, second, *_]:
            return f"{spoken(second)} when x >= 20, else {spoken(first)}"
    return "hold when turn >= 20, else roll"


def vocabulary() -> VocabularyData:
    words = {each.usage: each.words.replace("{}", "…") for each in BUILTINS.values()}
    generators = {name: each.stands_for for name, each in PLATFORMS.items()}
    return {
        "keywords": KEYWORDS,
        "statements": STATEMENTS,
        "functions": [{"usage": usage, "words": words.get(usage, "")} for usage in USAGES],
        "dialects": list(DIALECTS),
        "generators": {"default": "Rollin's own"} | generators,
    }
