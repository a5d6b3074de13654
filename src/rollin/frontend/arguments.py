"""Which argument of a call goes to which parameter."""

from rollin.errors import SourceError, did_you_mean
from rollin.syntax.surface import Call, Definition


def parameters_given(call: Call, definition: Definition) -> list[str]:
    """The parameter for each argument. Every other parameter has a default."""
    defaults, title = dict(definition.parameters), definition.title
    usage = f"write {title}({', '.join(defaults)})"
    unnamed = len(call.args) - len(call.keywords)
    if unnamed > len(defaults):
        raise SourceError(f"too many values for {title}", call.place, usage)
    names = [*list(defaults)[:unnamed], *call.keywords]
    for at, (name, arg) in enumerate(zip(names, call.args, strict=True)):
        if name not in defaults:
            hint = did_you_mean(name, defaults) or usage
            raise SourceError(f"{title} has no parameter called {name}", arg.place, hint)
        if name in names[:at]:
            raise SourceError(f"{name} is given twice", arg.place, usage)
    for name, default in defaults.items():
        if default is None and name not in names:
            raise SourceError(f"{title} needs a value for {name}", call.place, usage)
    return names


def carried(name: str, roll: str) -> str:
    """The hidden parameter that takes a caller's variable to the roll that reads it."""
    return f"{name} in {roll}"


def is_carried(parameter: str) -> bool:
    return " in " in parameter
