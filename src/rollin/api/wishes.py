"""What is wanted of a sweep, as it is typed or as Python gives it."""

import math
import re
from collections.abc import Iterable, Mapping

from rollin.api.typed import read_figure
from rollin.errors import InputError
from rollin.results.bounds import End
from rollin.results.sweep import Wish

_ENDS = {"max": math.inf, "maximum": math.inf, "min": -math.inf, "minimum": -math.inf}
_HINT = "write a figure such as 50%, a range such as 8..10 or 8.., max or min"


def read_wishes(wanted: str | Iterable[str] | Mapping[str, object] | None) -> tuple[Wish, ...]:
    """Text is such as `result=50%, rounds=8..10`. In a dict, a range may also be a pair,
    and a name may have a list of wishes.
    """
    if isinstance(wanted, Mapping):
        return tuple(_wish(str(name), e) for name, each in wanted.items() for e in _as_texts(each))
    texts = [wanted] if isinstance(wanted, str) else wanted or ()
    if not isinstance(texts, Iterable):
        raise InputError('want is a dict such as {"result": "50%", "rounds": (8, 10)}')
    return tuple(wish for text in texts for wish in _several(str(text)))


def _several(text: str) -> list[Wish]:
    # An output's name may have a comma or an = in it, but what is wanted of it has no space.
    parts = re.split(r"(?<==)([^=,;]*)[,;]\s+(?=[^=]+=)", text) if text.count("=") > 1 else [text]
    whole = [name + value for name, value in zip(parts[::2], [*parts[1::2], ""], strict=True)]
    wishes = []
    for name, _, value in (each.rpartition("=") for each in filter(str.strip, whole)):
        if not name.strip() or name[-1] in "<>=":
            hint = "write result=50%; for a limit, write a range such as rounds=8.. or rounds=..10"
            raise InputError(f"'{text.strip()}' does not say what is wanted", hint=hint)
        wishes.append(_wish(name, value))
    return wishes


def _as_texts(wanted: object) -> list[str]:
    if isinstance(wanted, range) and wanted:
        wanted = wanted[0], wanted[-1]
    if not isinstance(wanted, tuple | list):
        return [wanted.__name__ if wanted in (max, min) else str(wanted)]
    ends = ["" if str(each) in ("None", "inf", "-inf") else str(each) for each in wanted]
    if len(ends) == 2 and all(not each or read_figure(each) is not None for each in ends):
        return ["..".join(ends)]
    return [text for each in wanted for text in _as_texts(each)]


def _wish(name: str, text: str) -> Wish:
    name, text = name.strip().strip("'\""), text.strip()
    if end := _ENDS.get(text.lower()):
        return Wish(name, text.lower()[:3], end, end)
    first, dots, last = map(str.strip, text.partition(".."))
    if last.endswith("%") and first and not first.endswith("%"):  # As in 45..55%.
        first += "%"
    low: End | None = read_figure(first) if first or not last else -math.inf
    high: End | None = read_figure(last) if last else math.inf if dots else low
    if low is None or high is None:
        raise InputError(f"{name} cannot be wanted to be '{text}'", hint=_HINT)
    if low > high:
        raise InputError(f"'{text}' is not a range", hint=f"write {last}..{first}")
    return Wish(name, text, low, high, bool(dots))
