"""Monomorphisation: a function is checked anew for each set of types and constants it is given.

A call with checked arguments goes in. Out comes an `Invoke` of the instance for those arguments, or
the function's own expression if that is short. So with `def best(n): return (n)d6kh1`, the call
`best(3)` is the fixed term `3d6kh1`.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from rollin.core import nodes
from rollin.core.facts import always_leaves, may_fail
from rollin.core.nodes import Block, Const, Expr, Function, Invoke, Program, var
from rollin.core.symbols import Symbol
from rollin.core.tree import find
from rollin.core.types import WHOLE, Type, any_length, is_numeric
from rollin.errors import Place, RollinError, SourceError
from rollin.frontend.arguments import is_carried, parameters_given
from rollin.frontend.builder import NoTypeYetError
from rollin.frontend.resolve import Resolution, outer, resolve_function
from rollin.frontend.scopes import Scopes
from rollin.frontend.settings import Setting
from rollin.limits import Limits
from rollin.passes.conversions import TOTALS, total
from rollin.passes.expand import as_expression, without_effects_in_expressions
from rollin.passes.fold import const
from rollin.passes.recursion import as_loop
from rollin.passes.simplify import simplified, with_choices
from rollin.syntax import surface
from rollin.syntax.surface import Definition

_MOST_WITH_CONSTANTS, _MOST_INSTANCES = 300, 5_000


@dataclass(eq=False)
class Instance:
    """One function being checked, or checked. `result` grows as its `return`s are met."""

    definition: Definition
    function: Function
    gives_value: bool
    result: Type | None = None

    def no_return(self, place: Place) -> Expr:
        """The value for a path with no `return x`: an error if a value is wanted, or else 0."""
        if not self.gives_value:
            return const(place, 0)
        name = const(place, self.function.name)
        return nodes.Apply(place, "no return", (name,), type=self.result or WHOLE)


# Checks an instance's lines, given what each name that comes from outside stands for.
CheckBody: TypeAlias = Callable[[Instance, Resolution, Mapping[str, Expr]], Block]


class Functions:
    def __init__(
        self, scopes: Scopes, settings: Mapping[str, Setting], limits: Limits, check_body: CheckBody
    ) -> None:
        self.scopes, self.limits, self.check_body = scopes, limits, check_body
        self.settings = settings
        """The values given by `--set`, which are the same in every function."""
        self.under_way: list[Instance] = []
        self._instances: dict[Hashable, Instance] = {}
        self._resolutions: dict[str, Resolution] = {}
        self._made = 0

    def call(
        self, node: surface.Call, args: list[Expr], captured: Mapping[str, Expr], wants_value: bool
    ) -> Expr:
        """The core expression for a call. `captured` holds the outer variables that it reads."""
        definition = self.scopes.definitions[node.name]
        if wants_value and not self.scopes.gives_value(node.name):
            hint = "end it with a line such as: return x"
            raise SourceError(f"{node.title} returns nothing", node.place, hint)
        given = _matched(node, definition, args, captured)
        given |= {outer(name): value for name, value in captured.items()}
        call = self._call(node.place, definition, given, wants_value)
        if totals := _only_totalled(call):
            given = {name: total(arg) if arg in totals else arg for name, arg in given.items()}
            call = self._call(node.place, definition, given, wants_value)
        return as_expression(call)

    def widen(self, instance: Instance, result: Type) -> None:
        """Gives the instance a wider result type.

        If it is recursive, the instances made after it may rest on the old type, so they are
        forgotten.
        """
        instance.result = result
        if instance.function.is_recursive:
            instances = list(self._instances.items())
            at = next(at for at, (_, each) in enumerate(instances) if each is instance)
            self._instances = dict(instances[: at + 1])

    def guess(self) -> bool:
        """Assumes a whole number for each recursive function whose result type is still unknown.

        Returns whether there was any such function.
        """
        unknown = [
            each for each in self.under_way if each.result is None and each.function.is_recursive
        ]
        for instance in unknown:
            instance.result = WHOLE
        return bool(unknown)

    def _call(
        self, place: Place, definition: Definition, given: dict[str, Expr], wants_value: bool
    ) -> Invoke:
        """An `Invoke` of the instance for these arguments, which is checked first if it is new."""
        is_recursive, own = self.scopes.is_recursive(definition.name), dict(definition.parameters)
        inside: dict[str, Expr] = {}
        for name, arg in given.items():
            may_change = is_recursive and not is_carried(name)
            is_fixed = name not in own or not (may_change or self._made > _MOST_WITH_CONSTANTS)
            kind = any_length(arg.type) if is_recursive else arg.type
            inside[name] = (
                arg if isinstance(arg, Const) and is_fixed else var(place, Symbol(name, kind))
            )
        shapes = (
            (n, each.type, each.value if isinstance(each, Const) else None)
            for n, each in inside.items()
        )
        key = (definition.name, wants_value, *shapes)
        instance = self._instances.get(key)
        if instance is None:
            function = Function(definition.title, is_recursive)
            function.has_effects = self.scopes.has_effects(definition.name)
            self._instances[key] = instance = Instance(definition, function, wants_value)
            instance.result = None if wants_value else WHOLE
            try:
                self._check(instance, inside, place)
            except RollinError as error:
                self._instances.pop(key, None)
                raise error.called_from(place) from None
        if instance.result is None:
            raise NoTypeYetError(f"what {definition.title} returns depends only on itself", place)
        args = tuple(given[name] for name, each in inside.items() if not isinstance(each, Const))
        return Invoke(place, instance.function, args, type=instance.result)

    def _check(self, instance: Instance, inside: Mapping[str, Expr], place: Place) -> None:
        """Checks and simplifies an instance's body, and fills in its `Function`."""
        definition, function, limits = instance.definition, instance.function, self.limits
        self._made += 1
        if len(self.under_way) >= limits.nesting // 2 or self._made > _MOST_INSTANCES:
            raise limits.error("nesting", "these functions call each other in too many ways", place)
        if definition.name not in self._resolutions:
            self._resolutions[definition.name] = resolve_function(definition, self.scopes)
        self.under_way.append(instance)
        try:
            body = self.check_body(instance, self._resolutions[definition.name], inside)
        finally:
            self.under_way.pop()
        instance.result = instance.result or WHOLE
        if not always_leaves(body):
            body += (nodes.Result(definition.place, instance.no_return(definition.place)),)
        params = tuple(each.symbol for each in inside.values() if isinstance(each, nodes.Var))
        function.program = Program(definition.place, simplified(body, limits), params)
        if function.has_effects and function.is_recursive:
            function.program = self._looped(instance)
        body = without_effects_in_expressions(function.program.body, limits)
        function.program = function.program.but(body=with_choices(body, instance.result))
        function.may_fail |= may_fail(function.program) or bool(find(nodes.Loop, function.program))
        match function.program.body:
            case [nodes.Result(value=value)] if not (
                value.rolls or function.has_effects or function.is_recursive
            ):
                function.formula = value

    def _looped(self, instance: Instance) -> Program:
        """Makes a loop of a recursive function with effects, so that it can be inlined."""
        program = as_loop(instance.function, True, instance.gives_value)
        if program is None or any(
            each.function in (i.function for i in self.under_way) for each in find(Invoke, program)
        ):
            message = (
                "a function that says, asks or has a 'given' can call itself only as its last act"
            )
            raise SourceError(message, instance.definition.place, "write it with 'while'")
        return program


def _matched(
    node: surface.Call, definition: Definition, args: list[Expr], captured: Mapping[str, Expr]
) -> dict[str, Expr]:
    """Each parameter's value, in an order in which they can be evaluated."""
    defaults = dict(definition.parameters)
    given = dict(zip(parameters_given(node, definition), args, strict=True))
    for name, default in defaults.items():
        if isinstance(default, surface.Name):
            given.setdefault(name, captured[default.name].but())
        elif isinstance(default, surface.Literal):
            given.setdefault(name, const(default.place, default.value))
    return given if sum(arg.rolls for arg in args) > 1 else {name: given[name] for name in defaults}


def _only_totalled(call: Invoke) -> set[Expr]:
    """The arguments that are pools, but of which the function uses only the totals."""
    if call.function.is_recursive:
        return set()
    program = call.function.program
    totalled = {each.pool for each in find(nodes.Query, program) if each.op in TOTALS}
    needed = {each.symbol for each in find(nodes.Var, program) if each not in totalled}
    pairs = zip(program.params, call.args, strict=True)
    summed = {each.symbol for each in totalled if isinstance(each, nodes.Var)}
    return {arg for param, arg in pairs if param in summed - needed and is_numeric(param.type)}
