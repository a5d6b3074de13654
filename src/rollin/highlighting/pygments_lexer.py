"""The lexer that Pygments finds by its entry point. Nothing in Rollin imports it."""

import re
from typing import Any

from pygments.lexer import RegexLexer, bygroups, include
from pygments.token import Text, Whitespace, string_to_tokentype

from rollin.highlighting.rules import STATES, Nested, Painted


def _states() -> dict[str, list[Any]]:
    """Each `Nested` stretch gets a state of its own, which also looks for its end."""
    # A stray sign is plain text, since Sphinx drops all colour from a block that has an error.
    rest = [(r"[^\S\n]+|\n", Whitespace), (".", Text)]
    states: dict[str, list[Any]] = {}
    for name, rules in STATES.items():
        own = states[name] = list[Any]()
        for at, rule in enumerate(rules):
            match rule:
                case Painted(pattern, colours):
                    tokens = (string_to_tokentype(each.token) for each in colours)
                    own.append((pattern, bygroups(*tokens)))
                case Nested(begin, end, colour, state):
                    token, inside = string_to_tokentype(colour.token), f"{name} {at}"
                    states[inside] = [(end, token, "#pop"), include(state), *rest]
                    own.append((begin, token, inside))
                case _:
                    own.append(include(rule))
    states["root"] += rest
    return states


class DiceLexer(RegexLexer):  # type: ignore[misc]
    """For Rollin's dice experiments."""

    name = "Rollin"
    aliases = ("dice", "rollin")
    filenames = ("*.dice",)
    mimetypes = ("text/x-rollin",)
    flags = re.IGNORECASE | re.MULTILINE
    tokens = _states()
