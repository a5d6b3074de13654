"""Writes `rollin/page/protocol.py` out as TypeScript. Run it after a change there.

A test fails while the file that it writes is out of date.
"""

import json
import textwrap
from collections.abc import Sequence
from inspect import cleandoc
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from rollin.page import protocol

FILE = Path(__file__).parents[1] / "src" / "engine" / "protocol.ts"

_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}
_RENAMED = {"Plot": "Plotted"}  # The library that draws them has a `Plot` of its own.
_ALIASES = {name: getattr(protocol, name) for name in ("View", *protocol.__annotations__)}


def typescript() -> str:
    written: dict[str, str] = {}

    def named(kind: Any) -> str:
        alias = next((name for name, each in _ALIASES.items() if each == kind), None)
        if not alias and not (is_typeddict(kind) or hasattr(kind, "_fields")):
            return spelled(kind)
        name = alias or _RENAMED.get(kind.__name__, kind.__name__.removesuffix("Data"))
        if name not in written:
            written[name] = ""
            written[name] = (
                f"export type {name} = {spelled(kind)};" if alias else interface(name, kind)
            )
        return name

    def spelled(kind: Any) -> str:
        origin, args = get_origin(kind), get_args(kind)
        if origin is Literal:
            return " | ".join(map(json.dumps, args))
        if origin in (Union, UnionType):
            return " | ".join(map(named, args))
        if origin in (list, Sequence):
            return f"({item})[]" if " | " in (item := named(args[0])) else f"{item}[]"
        if origin is tuple:
            return f"[{', '.join(map(named, args))}]"
        if origin is dict:
            record = f"Record<{', '.join(map(named, args))}>"
            return record if args[0] is str else f"Partial<{record}>"
        return _PLAIN[kind]

    def interface(name: str, kind: Any) -> str:
        # A named tuple with no docstring is given one that only lists its fields.
        doc = cleandoc(kind.__doc__ or "").split() * (
            f"{kind.__name__}(" not in (kind.__doc__ or "")
        )
        lines = textwrap.wrap(f"/** {' '.join(doc)} */", 100, subsequent_indent=" * ") * bool(doc)
        lines.append(f"export interface {name} {{")
        for field, held in get_type_hints(kind).items():
            if is_typeddict(kind):
                is_optional, text = field in kind.__optional_keys__, named(held)
            else:
                is_optional, text = NoneType in get_args(held), named(held).removesuffix(" | null")
            lines.append(f"  {field}{'?' * is_optional}: {text};")
        return "\n".join([*lines, "}"])

    for root in (protocol.RequestData, protocol.Update, protocol.VocabularyData):
        named(root)
    heading = "// web/build/protocol.py writes this file from rollin/page/protocol.py. Edit that."
    return "\n\n".join([heading, *written.values()]) + "\n"


if __name__ == "__main__":
    FILE.write_text(typescript(), "utf-8")
