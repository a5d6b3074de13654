"""Values given from outside, by `--set` or `params`: to which names they go, and as what."""

from collections.abc import Mapping
from typing import TypeAlias

from rollin.core import nodes
from rollin.core.builtins import usage_of
from rollin.core.list_functions import need_room, weighted_faces
from rollin.core.nodes import Function
from rollin.core.tree import Tree, find, walk
from rollin.core.types import Kind, join_all, pool_of, type_of
from rollin.errors import InputError, Place, UnknownSettingError, did_you_mean
from rollin.frontend.data import read_data
from rollin.frontend.scopes import names_set, outer_names
from rollin.limits import Limits
from rollin.passes.conversions import total
from rollin.passes.fold import const, fixed_dice
from rollin.syntax import surface
from rollin.syntax.source import CONTROL
from rollin.syntax.statements import Syntax, read_syntax
from rollin.syntax.surface import Definition, Lines
from rollin.values import AnyValue, Keyed, Value, from_python, is_number


class DiceText(str):
    """Text from a command line that looks like dice or a mistyped number. Only a roll takes it."""

    __slots__ = ()


Setting: TypeAlias = Value | Function
"""What is given for a name, once it is checked. Only a `param name()` takes a function."""


def read_settings(
    syntax: Syntax, params: Mapping[str, object], limits: Limits
) -> dict[str, Setting]:
    """The given values, checked, and keyed by their names as the source spells them."""
    if not isinstance(params, Mapping):
        raise InputError("params is a dict of names and values, such as {'ac': 15}")
    given = _matched(syntax, params) if params else {}
    rolls = roll_params(syntax) if given else []
    return {
        name: _as_roll(name, value, syntax, limits)
        if name in rolls
        else _checked(name, read_data(value, name), limits)
        for name, value in given.items()
    }


def roll_params(syntax: Syntax) -> list[str]:
    """The names of its `param weapon() = ...` lines."""
    return [each.name for each in syntax.body if isinstance(each, Definition) and each.is_param]


def _as_roll(name: str, value: object, syntax: Syntax, limits: Limits) -> Setting:
    """The value for a `param name() = ...`: source text, a number, or a ready `Function`."""
    if hasattr(value, "as_roll"):  # Finished odds.
        function: Function = value.as_roll()
        return function
    if isinstance(value, Keyed):
        value = dict(zip(value.names, value, strict=True))
    if isinstance(value, Mapping):
        return die_function(value, syntax.whole, limits)
    return (
        value
        if isinstance(value, Function | str)
        else _checked(name, from_python(value, name), limits)
    )


def die_function(weights: Mapping[AnyValue, object], place: Place, limits: Limits) -> Function:
    """A function that rolls one die, with these faces and weights."""
    faces = [_checked("a face", from_python(face, "a face"), limits) for face in weights]
    given = [from_python(weight, "a weight") for weight in weights.values()]
    numbers = [each for each in given if is_number(each)]
    kind = join_all(map(type_of, faces))
    if not isinstance(kind, Kind | tuple) or len(numbers) < len(given):
        raise InputError("a die is faces of one kind with a number for each, as in {1: 2, 6: 1}")
    faces = [face + 0 if isinstance(face, bool) else face for face in faces]
    die = weighted_faces(faces, numbers)
    dice = nodes.Dice(place, const(place, 1), nodes.Const(place, die), type=pool_of(kind))
    function = Function(f"a die of {len(faces):,} faces")
    function.program = nodes.Program(place, (nodes.Result(place, total(fixed_dice(dice, limits))),))
    return function


def with_rolls_given(syntax: Syntax, settings: Mapping[str, Setting], limits: Limits) -> Lines:
    """The lines, with the text that is given for each `param weapon()` in place of its own."""

    def given(line: surface.Line) -> surface.Line:
        if not isinstance(line, Definition) or not line.is_param or line.name not in settings:
            return line
        value = settings[line.name]
        roll: surface.Line = surface.Ending(
            line.place, surface.Literal(line.place, 0 if isinstance(value, Function) else value)
        )
        if isinstance(value, str):
            written = read_syntax(value, f"the value of {line.name}", syntax.dialect, limits)
            roll = written.body[0]
            if not written.is_expression or written.settings:
                raise InputError(f"{line.name} takes one expression, such as 2d6 + 1")
        assert isinstance(roll, surface.Ending)
        return line.but(body=(surface.Return(roll.place, roll.value),))

    return tuple(map(given, syntax.body))


def with_blocks_named(
    syntax: Syntax, settings: Mapping[str, Setting]
) -> tuple[Syntax, Mapping[str, Setting]]:
    """Text that is given for a stat block names another one, which becomes the param's default."""
    if not any(isinstance(each, str) for each in settings.values()):
        return syntax, settings
    blocks: list[str] = []
    body, rest = list(syntax.body), dict(settings)
    for at, line in enumerate(body):
        if not isinstance(line, surface.Assignment):
            continue
        name, value = line.targets[0].name, line.value
        if not (isinstance(value, surface.Lookup) or getattr(value, "name", None) in blocks):
            continue
        if line.is_param and isinstance(text := rest.get(name), str):
            if text not in blocks:
                named = f", or name one that is set before it: {', '.join(blocks)}" * bool(blocks)
                hint = did_you_mean(text, blocks) or f'write one out, as in {{"hp": 7}}{named}'
                raise InputError(f"{name} is a table, so it cannot be {text[:60]!r}", hint=hint)
            body[at] = line.but(value=surface.Name(value.place, text))
            del rest[name]
        blocks.append(name)
    return syntax._replace(body=tuple(body)), rest


def _checked(name: str, value: Value, limits: Limits) -> Value:
    if isinstance(value, tuple):
        need_room(value, len(value), limits)
        items = [_checked(name, each, limits) for each in value]
        if isinstance(value, Keyed):
            return Keyed.of([_checked(name, key, limits) for key in value.names], items)
        return type(value)(items)
    if isinstance(value, DiceText):
        hint = (
            "odds, sim and best take a range such as 10..20; "
            f"for dice, write param {name}() = ...; text can go in quotes"
        )
        raise InputError(f"--set cannot read '{value}' as a number", hint=hint)
    if isinstance(value, str):
        if CONTROL.search(value):
            raise InputError(f"{name} cannot be {value!r}", hint="it holds a control character")
    elif max(abs(value.numerator), value.denominator) >= 10**limits.digits:
        raise limits.error("digits", f"the value of {name} is too long")
    return value


def takes_several(syntax: Syntax, setting: str) -> bool:
    """Whether a setting is a tuple or a list, so that `10,15` is one value of it and not two."""
    several = (surface.Tuple, surface.Items, surface.Comprehension)
    held: list[Tree] = []
    for node in walk(*syntax.body):
        match node:
            case surface.Assignment():
                held += node.targets if isinstance(node.value, several) and node.is_param else ()
                held += [node.value] if node.targets[1:] else ()
            case surface.Comparison() if any(isinstance(each, several) for each in node.operands):
                held += node.operands
            case surface.Call(args=[only]) if "pool" in usage_of(node.name):
                held.append(only)
            case surface.Index(key=surface.Literal(value=str()) | surface.Text()):
                pass  # It reads a table, which commas do not make.
            case (
                surface.Among(within=part)
                | surface.Index(holder=part)
                | surface.Ending(value=part)
                | surface.Clause(source=part)
                | surface.ForEach(source=part)
            ):
                held.append(part)
    return any(
        isinstance(each, surface.Name) and each.name.lower() == setting.lower() for each in held
    )


def _matched(syntax: Syntax, settings: Mapping[str, object]) -> dict[str, object]:
    """The settings under the names that the source uses: a param, an ask, or a name never set."""
    targets = names_set(*syntax.body)
    params = [line.targets[0] for line in find(surface.Assignment, *syntax.body) if line.is_param]
    asked = [line.target for line in find(surface.Prompt, *syntax.body)]
    free = {use.name for line in syntax.body for use in outer_names(line)} - {
        each.name for each in targets
    }
    names = [*(each.name for each in params + asked), *roll_params(syntax), *sorted(free)]
    matched = {}
    for name, value in settings.items():
        alike = [name] if name in names else [n for n in names if n.lower() == str(name).lower()]
        if len(set(alike)) != 1:
            offer = "you can set " + ", ".join(names) if names else "it has nothing to set"
            hint = did_you_mean(str(name), names) or offer
            error = UnknownSettingError(
                f"this experiment has no setting called '{name}'", hint=hint
            )
            error.name = name
            raise error
        matched[alike[0]] = value
    return matched
