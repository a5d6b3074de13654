"""Lets a program call Python, which is how a strategy is written into it."""

from collections.abc import Callable

from rollin.core.nodes import Apply, Const, Expr
from rollin.errors import Place
from rollin.values import AnyValue


def calling(place: Place, function: Callable[..., AnyValue], *args: Expr) -> Expr:
    """An expression that calls a Python function with these arguments when it is evaluated."""
    return Apply(place, "decide", (Const(place, function), *args))
