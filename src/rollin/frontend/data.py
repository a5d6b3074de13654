"""Data from Python as a param's value: lists, dicts, and NumPy's and pandas's likes of them.

Nothing here imports those libraries. Their values are known by the methods that they have.
"""

from collections.abc import Mapping

from rollin.core.types import BlockType, ListType, LookupType, Type, join, mismatch, type_of
from rollin.errors import InputError
from rollin.values import AnyValue, Keyed, List, Value, from_python

_BLANKS = ("None", "nan", "NaN", "<NA>", "NaT")


def read_data(value: AnyValue, name: str) -> Value:
    """The caller's data as a value. `name` is how an error names it, as in `monsters[2]["hp"]`."""
    if isinstance(value, Keyed):
        value = dict(zip(value.names, value, strict=True))
    elif hasattr(value, "columns") and hasattr(value, "to_dict"):  # A data frame is its rows.
        value = value.to_dict("records")
    elif hasattr(value, "iloc"):  # A series is a row if it has words for its index, else a column.
        is_row = len(value) and all(isinstance(each, str) for each in value.index)
        if is_row and not value.index.is_unique:
            raise InputError(f"{name} has a key twice", hint="for a list, give its .tolist()")
        value = dict(value.items()) if is_row else list(value.to_numpy())
    elif getattr(value, "ndim", 0) or isinstance(value, range):
        value = list(value)
    if isinstance(value, Mapping):
        if not value:
            raise InputError(f"{name} is an empty dict", hint="a table needs at least one key")
        keys = [from_python(key, f"a key of {name}") for key in value]
        return Keyed.of(keys, [read_data(v, f"{name}[{key!r}]") for key, v in value.items()])
    if isinstance(value, tuple | list):
        items = [read_data(each, f"{name}[{at}]") for at, each in enumerate(value)]
        return List(items) if isinstance(value, list | List) else tuple(items)
    if not isinstance(value, str | int) and str(value) in _BLANKS:
        hint = "fill it in or leave it out; pandas has fillna and dropna for that"
        raise InputError(f"{name} cannot be {value}", hint=hint)
    return from_python(value, name)


def as_tuples(value: Value) -> Value:
    """The value with tuples for its lists, apart from those that hold tables or are in one."""
    if not isinstance(value, tuple) or isinstance(value, Keyed):
        return value
    items = tuple(map(as_tuples, value))
    return List(items) if any(isinstance(each, Keyed | List) for each in items) else items


def shaped(value: AnyValue, like: Type | None, name: str) -> AnyValue:
    """The value with lists and tuples where the type of a param's own default has them."""
    if isinstance(value, Keyed):
        kinds = dict(zip(like.keys, like, strict=True)) if isinstance(like, BlockType) else {}
        rest = like.item if isinstance(like, LookupType) else None
        items = (
            shaped(each, kinds.get((key, None), rest), f"{name}[{key!r}]")  # type: ignore[call-overload]
            for key, each in zip(value.names, value, strict=True)
        )
        return Keyed.of(value.names, items)
    if not isinstance(value, tuple):
        return value
    if type(like) is tuple or not (isinstance(like, ListType) or type(value) is List):
        guides = like if type(like) is tuple and len(like) == len(value) else [None] * len(value)
        return tuple(shaped(each, guides[at], f"{name}[{at}]") for at, each in enumerate(value))
    item = like.item if isinstance(like, ListType) else None
    rows = List(shaped(each, item, f"{name}[{at}]") for at, each in enumerate(value))
    so_far: Type | None = None
    for at, kind in enumerate(map(type_of, rows)):
        if so_far and not join(so_far, kind):
            message = f"{name}[{at}] is unlike the items before it: {mismatch(kind, so_far)}"
            raise InputError(message, hint="the items of a list are of one kind")
        so_far = join(so_far or kind, kind)
    return rows
