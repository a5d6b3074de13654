"""Rules of thumb that are Python functions: `lambda turn: "hold" if turn >= 20 else "roll"`.

A function's parameters name the variables that it reads, and `options` is the choice's options.
"""

import inspect
import pickle
import re
from collections.abc import Callable
from typing import Any

from rollin.errors import InputError, Place, SourceError
from rollin.frontend.vocabulary import Vocabulary
from rollin.syntax import surface

OPTIONS = "options"


class PythonRule:
    """A caller's function. `str()` is how reports name it.

    Two of these are never equal, even for one function: what it reads from outside may have
    changed between two calls of the library, so no solved game may be reused.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self.function = function
        try:
            self.parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            hint = "wrap it, as in: lambda options: max(options)"
            raise InputError(f"the parameters of {function!r} have no names", hint=hint) from None

    def __str__(self) -> str:
        inner = getattr(self.function, "func", self.function)  # A `partial` has no name of its own.
        name = getattr(inner, "__name__", type(inner).__name__)
        listed = ", ".join(each.name for each in self.parameters if each.default is each.empty)
        return f"lambda {listed}".strip() + ": ..." if name == "<lambda>" else f"{name}({listed})"

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            pickle.dumps(self.function)
        except (pickle.PicklingError, AttributeError, TypeError):
            message = f"the rule {self} cannot be sent to another process or machine"
            hint = "write the rule as text, or define the function at the top level of a module"
            raise InputError(message, hint=hint) from None
        return PythonRule, (self.function,)

    def variables(self, title: str, words: Vocabulary) -> tuple[Place, list[surface.Name]]:
        """The rule's place, and the game's variables that it reads."""
        text = str(self)
        whole, names = Place(text, 0, len(text), title), []
        for each in self.parameters:
            found = [*re.finditer(rf"\b{each.name}\b", text)][-1:]
            place = Place(text, *found[0].span(), title) if found else whole
            is_known = each.name in words.variables
            if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                hint = "give it one parameter for each variable that it reads"
                raise SourceError(f"a rule cannot take {each}", place, hint)
            if each.default is not each.empty:
                if is_known or each.name == OPTIONS:
                    message = f"is {each.name} the game's, or the default {each.default!r}?"
                    hint = "drop the default for the game's, or rename the parameter for your own"
                    raise SourceError(message, place, hint)
            elif is_known or each.name != OPTIONS:  # A name that the game lacks may be a param.
                names.append(surface.Name(place, each.name))
        return whole, names

    def answer(self, values: dict[str, object]) -> object:
        """Calls the function. `values` has the variables that it reads, and the options."""
        wanted = [each for each in self.parameters if each.default is each.empty]
        return self.function(
            *(values[each.name] for each in wanted if each.kind != each.KEYWORD_ONLY),
            **{each.name: values[each.name] for each in wanted if each.kind == each.KEYWORD_ONLY},
        )
