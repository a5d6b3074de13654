"""What the named methods of `odds` and of `best` share: giving way, and being forced."""

from collections.abc import Callable, Collection
from typing import TypeVar

from rollin.errors import InputError, did_you_mean

T = TypeVar("T")

ODDS_METHODS = ("propagation", "saturation", "states", "widening")
GAME_METHODS = ("bluffing", "beliefs", "stakes", "turns", "fractions", "bounds")


class UnsuitedError(Exception):
    """A method does not apply to a program. Its text says why, as in "no variable is hidden"."""


class DeferredError(UnsuitedError):
    """A method could give bounds, but waits while another tries for fractions."""


def method_named(name: str | None, known: Collection[str]) -> str | None:
    """The method that a user asked for, as it is spelled in `known`."""
    if name is None or (name := str(name).strip().lower()) in known:
        return name
    hint = did_you_mean(name, known) or f"the methods here are {', '.join(known)}"
    raise InputError(f"there is no method called '{name}'", hint=hint)


def forcing(name: str, method: Callable[[], T]) -> T:
    """Runs a method that the user asked for, or tells them why it does not apply."""
    try:
        return method()
    except UnsuitedError as reason:
        message = f"the method '{name}' does not apply: {reason}"
        raise InputError(message, hint="leave the method out, and Rollin chooses one") from None
