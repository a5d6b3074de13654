"""The checker's symbol table: each variable's symbol, its type so far, and its value if constant.

A type only grows. Once `x = 1` has been checked, `x` is a whole number; `x = x / 2` then widens it
to a fraction, and sets `widened` so that the checker goes over the lines again.
"""

from rollin.core import nodes
from rollin.core.nodes import Assign, Const, Expr
from rollin.core.symbols import Symbol
from rollin.core.types import (
    POOL,
    WHOLE,
    BlockType,
    LookupType,
    Type,
    block_in,
    describe,
    die_of,
    join,
    may_be,
    mismatch,
    outline_of,
    shape,
)
from rollin.errors import Place, SourceError
from rollin.frontend.builder import (
    Builder,
    NoTypeYetError,
)
from rollin.frontend.resolve import Resolution, Variable
from rollin.syntax import surface


class Variables:
    def __init__(self, resolution: Resolution, build: Builder) -> None:
        self.resolution, self.build = resolution, build
        self.symbols: dict[Variable, Symbol] = {}
        self.widened = False
        """Whether a type has grown in this round of checking."""
        self._constants: dict[Variable, Const] = {}
        self._bound: dict[Variable, Expr] = {}
        """What the variables of comprehensions stand for."""
        self._by_name: dict[str, Type] = {}
        """The type of all the variables of one name, with a pool as its total."""
        self._blocks: dict[str, Symbol] = {}
        """Blocks of one name share a symbol, so that changing one key does not copy the others."""
        self._results: dict[str, Type] = {}
        """Results of one shape share a type, so that `true` and 1 are never two outcomes."""

    def begin_round(self) -> None:
        """Forgets the constants of the last round of checking, but keeps its types."""
        self._constants, self.widened = {}, False

    def named(self, name: surface.Name) -> Variable:
        return self.resolution.variables[name]

    def read(self, name: surface.Name) -> Expr:
        """The core expression for a use of this name: a variable, or its value if that is known."""
        variable = self.named(name)
        if variable in self._bound:
            return self._bound[variable].but(place=name.place)
        if variable not in self.symbols:
            raise NoTypeYetError(f"{name.name} is used before it is given a value", name.place)
        if name in self.resolution.unsure:
            self.symbols[variable].may_be_unset = True
        elif variable in self._constants:
            return self._constants[variable].but(place=name.place)
        return nodes.var(name.place, self.symbols[variable])

    def assign(self, place: Place, variables: list[Variable], values: list[Expr]) -> Assign:
        """An assignment of the values to the variables, whose types grow to hold them."""
        stored = tuple(map(self._store, variables, values))
        return Assign(place, tuple(self.symbols[each] for each in variables), stored)

    def target(self, target: surface.Name, kind: Type = WHOLE) -> Symbol:
        """The symbol for a name that is given a value by a loop or by an answer."""
        variable = self.named(target)
        self._store(variable, nodes.var(target.place, Symbol(target.name, kind)))
        return self.symbols[variable]

    def bind(self, target: surface.Name, value: Expr) -> None:
        """Makes each later read of a comprehension's variable give this expression."""
        self._bound[self.named(target)] = value

    def looked_up(self, table: Expr) -> None:
        """Notes a key that varies. A variable's block of one kind is then best held as a list."""
        if not (isinstance(table, nodes.Var) and isinstance(block := table.type, BlockType)):
            return
        if self._blocks.get(name := table.symbol.name) is table.symbol and len(set(block)) == 1:
            self._joined(self._by_name, name, table.but(type=LookupType(block.keys, block[0])))

    def forget_constant(self, name: surface.Name) -> None:
        self._constants.pop(self.named(name), None)

    def as_result(self, value: Expr) -> Expr:
        """The value of a `result` line, as the type that all results of its shape share."""
        return self.build.convert(value, self._joined(self._results, shape(value.type), value))

    def _store(self, variable: Variable, value: Expr) -> Expr:
        """Widens the variable's type to hold the value, and gives the value as that type.

        A variable stays a pool only if every value that it is given is a pool.
        """
        kind = self._joined(self._by_name, variable.name, value)
        symbol = self.symbols.get(variable)
        if may_be(value.type, POOL) and (symbol is None or may_be(symbol.type, POOL)):
            kind = join(symbol.type if symbol else value.type, value.type) or kind
        if not symbol and block_in(kind):
            shared = self._blocks.setdefault(variable.name, Symbol(variable.name, kind))
            symbol = self.symbols[variable] = shared
        symbol = symbol or self.symbols.setdefault(variable, Symbol(variable.name, kind))
        self.widened |= symbol.type != kind
        symbol.type = kind
        stored = self.build.convert(value, kind)
        if isinstance(stored, Const) and len(variable.values) == 1:
            self._constants[variable] = stored
        return stored

    def _joined(self, types: dict[str, Type], name: str, value: Expr) -> Type:
        """Widens `types[name]` to hold the value, counting a pool as its total, and returns it."""
        kind = die_of(value.type)
        known = types.get(name, kind)
        joined = join(known, kind)
        if joined is None:
            message = f"{name} is {describe(known)} elsewhere, but {describe(value.type)} here"
            if outline_of(known) and describe(known) == describe(kind):
                message = f"this is unlike what {name} is elsewhere: {mismatch(kind, known)}"
            raise SourceError(message, value.place, "use another name")
        self.widened |= joined != known
        types[name] = joined
        return joined
