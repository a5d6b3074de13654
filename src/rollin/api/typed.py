"""Settings as a person types them: a value, a range such as `10..20`, or a list of seeds."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from rollin.errors import InputError
from rollin.frontend.settings import DiceText
from rollin.values import Keyed, List, Number, Value, read_number, read_whole, simplest

N = TypeVar("N", int, Number)

_ENTRY = r"""(?s)("[^"]*"|'[^']*'|[^:]+)\s*:(.+)"""


def read_value(text: str) -> Value:
    """What follows the = of `--set`: a number, true or false, several of them, a table, or text."""
    text = text.strip()
    refuse_unclear_commas(text)
    if (number := read_number(text)) is not None:
        return number
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    items = [read_number(item) for item in text.removeprefix("(").removesuffix(")").split(",")]
    if len(numbers := [each for each in items if each is not None]) == len(items):
        return tuple(numbers)
    if text[:1] + text[-1:] == "[]":
        return List(map(read_value, split_values(text[1:-1])))
    if text[:1] + text[-1:] == "{}":
        entries = [re.fullmatch(_ENTRY, each) for each in split_values(text[1:-1])]
        if entries and len(pairs := [each.groups() for each in entries if each]) == len(entries):
            keys, values = (map(read_value, each) for each in zip(*pairs, strict=True))
            return Keyed.of(keys, values)
    return DiceText(text) if re.match(r"[-+]?[.\d]|d[\d%]", text, re.I) else text


def refuse_unclear_commas(text: str) -> None:
    """A comma may mark thousands or separate values. Only a group such as `,000` settles which."""
    text = text.strip()
    has_thousands = re.search(r"\d,0\d\d(?!\d)", text)
    if read_number(text) is None:
        if has_thousands and all(read_number(part) is not None for part in split_values(text)):
            hint = "write the numbers with no commas inside them, as in 1000,2000"
            raise InputError(f"in '{text}', commas both mark thousands and separate", hint=hint)
    elif "," in text and (not has_thousands or text.startswith("0")):
        hint = f"write {text.replace(',', '')} for one, or '{text.replace(',', ', ')}' for several"
        raise InputError(f"'{text}' could be one number or several", hint=hint)


def split_values(text: str) -> list[str]:
    """The parts between commas, apart from commas in brackets or quotes."""
    parts, depth = [""], 0
    for piece in re.findall(r"""(?s)"[^"]*"|'[^']*'|[^,"'()\[\]{}]+|.""", text):
        depth = max(0, depth + (piece in ("(", "[", "{")) - (piece in (")", "]", "}")))
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return list(filter(None, map(str.strip, parts)))


def read_params(settings: dict[str, str]) -> dict[str, Value]:
    return {name: read_value(text) for name, text in settings.items()}


def read_figure(text: str) -> Number | None:
    """A number, which may be a percentage."""
    number = read_number(text.strip().removesuffix("%"))
    return simplest(Fraction(number, 100)) if number and text.strip().endswith("%") else number


def is_range(text: str) -> bool:
    return ".." in text and not re.search(r"""^['"\[]|[d{]""", text, re.I)


def read_sweep(text: str, most: int) -> list[Value]:
    """The values in `10..20`, `0..1:0.25`, `10,15,20` or `2d6,d12`; none for `1,000` or `Lee, Ann`.

    A range stops one past the `most`, so that the caller can refuse it.
    """
    if is_range(text):
        return _stepped(text, most)
    refuse_unclear_commas(text)
    parts = split_values(text) if read_number(text) is None else []
    values = list(map(read_value, parts))
    is_prose = " " in text and any(
        type(each) is str and each == p for each, p in zip(values, parts, strict=True)
    )
    return list(dict.fromkeys(values)) if parts[1:] and not is_prose else []


def _stepped(text: str, most: int) -> list[Value]:
    ends, colon, by = text.partition(":")
    first, last = _ends(ends, read_figure)
    step = read_figure(by) if colon else 1
    if step is None or step <= 0:
        raise InputError(f"'{by.strip()}' is not a step", hint="write one above 0, as in 20..40:2")
    if (not colon and (last - first) % 1) or ("%" in ends and "%" not in by):
        hint = f"write it after a colon, as in {ends.strip()}:{'5%' if '%' in ends else 0.1}"
        raise InputError(f"'{text.strip()}' needs a step", hint=hint)
    return [simplest(first + at * step) for at in range(min(most, (last - first) // step) + 1)]


def read_range(text: str) -> range:
    """`A..B` with both ends included, or one whole number."""
    first, last = _ends(text, read_whole)
    return range(first, last + 1)


def _ends(text: str, read: Callable[[str], N | None]) -> tuple[N, N]:
    for end in text.split(".."):
        if "," in end and not re.search(r",0\d\d", end):
            hint = "a range is two numbers with no commas, as in 10..1500; a list is 10,15,20"
            raise InputError(f"'{text.strip()}' is both a range and a list", hint=hint)
    ends = list(map(read, written := text.split("..")))
    first, last = ends[0], ends[-1]
    if first is None or last is None or len(ends) > 2:
        hint = "write two numbers, low first: 10..20"
        raise InputError(f"'{text.strip()}' is not a range or a whole number", hint=hint)
    if first > last:
        hint = "write " + "..".join(each.strip() for each in reversed(written))
        raise InputError(f"'{text.strip()}' is not a range", hint=hint)
    return first, last


def read_seeds(text: str, most: int) -> list[int]:
    """Seeds and ranges, with commas or spaces between them."""
    seeds: dict[int, None] = {}
    for part in "..".join(map(str.strip, text.split(".."))).replace(",", " ").split() or [""]:
        if len(part) > 1 and part.startswith("0") and part[1].isdigit():
            raise InputError(f"'{text.strip()}' is ambiguous", hint="commas separate seeds here")
        seeds.update(dict.fromkeys(read_range(part)[: most + 1]))
        if len(seeds) > most:
            raise InputError(f"that is too many seeds: the limit is {most:,}")
    return list(seeds)
