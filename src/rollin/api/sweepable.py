"""Gives `odds`, `simulate` and `best` their `sweep=` and `want=`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, overload

from rollin.errors import InputError

if TYPE_CHECKING:
    from rollin.api.parsing import Source
    from rollin.api.sweeping import Ranges, Swept, Wants

P = ParamSpec("P")
R = TypeVar("R", covariant=True)

_DOCS = """
    `sweep` gives some params several values each, as in `{"ac": range(12, 23)}`. The result is
    then a `Swept`, whose settings `want` filters and ranks, as in `{"result": "50%"}`.
    """


class Sweepable(Protocol[P, R]):
    @overload
    def __call__(
        self, experiment: "Source", *args: Any, sweep: "Ranges", want: "Wants" = None, **more: Any
    ) -> "Swept": ...
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...


def sweepable(work: Callable[P, R]) -> Sweepable[P, R]:
    own = inspect.signature(work)

    @wraps(work)
    def either(*args: Any, sweep: Any = None, want: Any = None, **kwargs: Any) -> Any:
        if sweep is None:
            if want is not None:
                raise InputError("want needs a sweep", hint='add sweep={"ac": range(12, 23)}')
            return work(*args, **kwargs)
        from rollin.api.sweeping import swept

        options = dict(own.bind(*args, **kwargs).arguments)
        return swept(either, options.pop("experiment"), sweep, want, options)

    added = (
        inspect.Parameter(e, inspect.Parameter.KEYWORD_ONLY, default=None)
        for e in ("sweep", "want")
    )
    either.__signature__ = own.replace(parameters=[*own.parameters.values(), *added])  # type: ignore[attr-defined]
    either.__doc__ = (work.__doc__ or "").rstrip() + "\n" + _DOCS
    return either
