"""Writes the TextMate grammar from `rollin.highlighting`. Run it when the language changes."""

import json
from pathlib import Path
from typing import Any

from rollin.highlighting.rules import STATES, Colour, Nested, Painted

TARGET = Path(__file__).parent / "vscode" / "syntaxes" / "rollin.tmLanguage.json"


def _named(scope: str) -> dict[str, str]:
    return {"name": f"{scope}.rollin"} if scope else {}


def _captures(colours: tuple[Colour, ...], first: int) -> dict[str, Any]:
    return {str(at): _named(each.scope) for at, each in enumerate(colours, first) if each.scope}


def _rule(rule: Painted | Nested | str) -> dict[str, Any]:
    match rule:
        case Painted(pattern, colours):
            return {"match": f"(?i){pattern}", "captures": _captures(colours, 1)}
        case Nested(begin, end, colour, state, scope):
            marks = {"begin": begin, "end": end, "captures": _captures((colour,), 0)}
            return _named(scope) | marks | {"patterns": [_rule(state)]}
    return {"include": f"#{rule}"}


def grammar() -> str:
    whole = {
        "comment": "Written by editors/grammar.py from src/rollin/highlighting. Do not edit it.",
        "name": "Rollin",
        "scopeName": "source.rollin",
        "fileTypes": ["dice"],
        "patterns": [_rule("root")],
        "repository": {name: {"patterns": list(map(_rule, each))} for name, each in STATES.items()},
    }
    return json.dumps(whole, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    TARGET.write_text(grammar(), encoding="utf-8", newline="\n")
