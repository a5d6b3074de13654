"""Tells when text that Rollin cannot read is an AnyDice program."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from rollin.errors import Place, RollinError, SourceError
from rollin.limits import Limits

ADVICE = "use --dialect anydice"
_ONLY_ANYDICE = re.compile(
    r"""\bfunction\s*:[^\n]*\s*\{ | \bloop\s+[A-Z_]+\s+over\b | \bset\s*"[a-z ]+"\s*to\b
    | \boutput\s*\[(?:highest|lowest|middle|explode|count)\ """,
    re.X,
)


@contextmanager
def naming_anydice(text: str, limits: Limits) -> Iterator[None]:
    """Gives a mistake in this text a hint about the dialect, if that may be its cause."""
    try:
        yield
    except SourceError as error:
        if _ONLY_ANYDICE.search(text) or (
            (reads := is_readable(text, limits)) and re.search(r"[@\\:\[]", text)
        ):
            own = f". Or in Rollin's own notation: {error.hint}" * bool(error.hint)
            error.hint = f"this is an AnyDice program: {ADVICE}{own}"
        elif reads:
            error.hint = "; ".join(filter(None, [error.hint, f"if this is AnyDice, {ADVICE}"]))
        raise


def is_readable(text: str, limits: Limits) -> bool:
    """Whether AnyDice's grammar takes this as a program with an output."""
    from rollin.anydice.parser import parsed

    try:
        return "output" in text and bool(parsed(Place(text.lstrip("\ufeff"), 0, 0), limits))
    except (RollinError, RecursionError):
        return False
