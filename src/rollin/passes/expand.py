"""Function inlining: replaces a call in the core with a copy of the function's body.

A short function becomes an expression, which the other passes can then see into. One that says,
asks, outputs or has a `given` becomes statements, so no engine meets an effect inside an
expression:

    def f(): say "hi"; return d6        say "hi"
    x = 1 + f()                         returned = d6
                                        x = 1 + returned
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from rollin.core import nodes
from rollin.core.facts import is_rejection, may_fail, with_blocks
from rollin.core.nodes import Assign, Block, Expr, If, Invoke, Statement, Var, var
from rollin.core.symbols import Symbol
from rollin.core.tree import N, Tree, map_children, walk
from rollin.errors import Place, SourceError
from rollin.limits import Limits
from rollin.passes.jumps import without_jumps

_SHORT = 200


def copied(tree: N, symbols: Mapping[Symbol, Symbol], call: Place) -> N:
    """A copy of part of a function, to stand where `call` is.

    Each variable becomes what `symbols` maps it to, or else a new one. Each place records the call,
    so that an error can say where it was called from.
    """
    renamed = dict(symbols)

    def placed(place: Place) -> Place:
        return place._replace(caller=placed(place.caller) if place.caller else call)

    def owned(symbol: Symbol) -> Symbol:
        return replace(symbol, owner=symbol.owner or call.text.partition("(")[0].strip())

    def copy(part: Any) -> Any:
        if isinstance(part, nodes.Const):
            return part.but(place=placed(part.place))
        if isinstance(part, Tree):
            return part.but(**{name: copy(getattr(part, name)) for name in part.field_names})
        if isinstance(part, Symbol):
            return renamed.get(part) or renamed.setdefault(part, owned(part))
        if isinstance(part, Place):
            return placed(part)
        return tuple([copy(each) for each in part]) if type(part) is tuple else part

    result: N = copy(tree)
    return result


def as_expression(call: Invoke) -> Expr:
    """The function's expression if it is short and is given only variables; else the call."""
    function, args = call.function, [arg for arg in call.args if isinstance(arg, Var)]
    if function.is_recursive or function.has_effects or len(args) < len(call.args):
        return call
    match function.program.body:
        case [nodes.Result(value=value)] if len(list(islice(walk(value), _SHORT))) < _SHORT:
            symbols = dict(zip(function.program.params, (arg.symbol for arg in args), strict=True))
            if len(set(symbols.values())) == len(symbols):
                return copied(value, symbols, call.place)
    return call


def without_effects_in_expressions(body: Block, limits: Limits) -> Block:
    """The statements with every call of a function that has effects inlined."""
    return WritingOut(limits, lambda call: call.function.has_effects).block(body)


class WritingOut:
    """Inlines, as statements, the calls that `is_wanted` picks.

    A method that takes `before` returns a rewritten node, and appends to `before` the statements
    that must run ahead of that node.
    """

    def __init__(self, limits: Limits, is_wanted: Callable[[Invoke], bool]) -> None:
        self.limits, self.room, self.is_wanted = limits, limits.source, is_wanted

    def _has_calls(self, *trees: Tree) -> bool:
        return any(isinstance(each, Invoke) and self.is_wanted(each) for each in walk(*trees))

    def block(self, body: Block) -> Block:
        if not self._has_calls(*body):
            return body
        done: list[Statement] = []
        for statement in body:
            if isinstance(statement, If) and self._has_calls(
                *(t for t, _ in statement.branches[1:])
            ):
                rest = statement.but(branches=statement.branches[1:])
                statement = If(statement.place, statement.branches[:1], (rest,))
            called, statement = statement, self._parts(with_blocks(statement, self.block), done)
            match called, statement:
                case Assign(values=[Invoke()]), Assign(
                    targets=[target], values=[nodes.Var() as held]
                ):
                    # The copy will be propagated away, and players know the value by this name.
                    held.symbol.name, held.symbol.owner = target.name, target.owner
            done.append(statement)
        return tuple(done)

    def _parts(self, node: N, before: list[Statement]) -> N:
        """The node with the calls in its operands inlined.

        An earlier operand that rolls or may fail is first stored in a temporary, so that the order
        of evaluation is kept.
        """
        parts = [each for each in node.children if isinstance(each, Expr)]
        last = max((at for at, each in enumerate(parts) if self._has_calls(each)), default=-1)
        values: dict[Tree, Expr] = {}
        for at, part in enumerate(parts[: last + 1]):
            value = self._value(part, before)
            waits = at < last and (value.rolls or may_fail(value))
            values[part] = _kept(value, before) if waits else value
        return map_children(node, lambda child: values.get(child, child))

    def _value(self, node: Expr, before: list[Statement]) -> Expr:
        """The expression with its calls inlined. `and`, `or` and `if` become statements."""
        place = node.place
        if not self._has_calls(node):
            return node
        if isinstance(node, nodes.Logic):
            first = _kept(self._value(node.operands[0], before), before)
            rest = node.but(operands=node.operands[1:]) if node.operands[2:] else node.operands[1]
            arms = (rest, first.but()) if node.op == "and" else (first.but(), rest)
            node = nodes.Choice(place, first, *arms, type=node.type)
        if isinstance(node, nodes.Choice):
            chosen = Symbol("what is chosen", node.type)
            yes, no = ((Assign(place, (chosen,), (arm,)),) for arm in (node.yes, node.no))
            before += self.block((If(place, ((node.test, yes),), no),))
            return var(place, chosen)
        lazy: tuple[Tree, ...] = tuple(
            each for each in node.children if isinstance(each, nodes.PerDie)
        )
        lazy += (
            (node.trial,)
            if isinstance(node, nodes.Tally)
            else node.operands[2:]
            if isinstance(node, nodes.Compare)
            else ()
        )
        if self._has_calls(*lazy):
            message = "a function that says, asks, outputs or has a 'given' cannot be called here"
            raise SourceError(message, place, "call it on a line of its own, in a 'for' if need be")
        node = self._parts(node, before)
        return (
            self._call(node, before) if isinstance(node, Invoke) and self.is_wanted(node) else node
        )

    def _call(self, call: Invoke, before: list[Statement]) -> Expr:
        place, returned = call.place, Symbol(f"what {call.function.name} returns", call.type)
        program = copied(call.function.program, {}, place)
        self.room -= sum(1 for _ in walk(program))
        if self.room < 0:
            raise self.limits.error("source", "with its calls written out, this is too long", place)

        def instead(statement: Statement) -> Block | None:
            if not isinstance(statement, nodes.Result) or is_rejection(statement):
                return None
            return (Assign(statement.place, (returned,), (statement.value,)),)

        before += [Assign(place, program.params, call.args)] if call.args else []
        before += without_jumps(program.body, instead)
        return var(place, returned)


def _kept(value: Expr, before: list[Statement]) -> Var:
    """Appends to `before` an assignment of the value to a temporary, and returns the temporary."""
    symbol = Symbol("a value that waits", value.type)
    before.append(Assign(value.place, (symbol,), (value,)))
    return var(value.place, symbol)
