"""Closure compilation: a core expression goes in, and a Python function of a frame comes out.

A frame is a sequence with a slot for each variable. If `x` is in slot 1, then `x + 1` becomes
roughly `lambda frame: add(frame[1], 1)`. The tree is walked once, however often the closure is run.
The engines add the nodes that roll dice, in subclasses.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeAlias, assert_never

from rollin.core import nodes
from rollin.core.builtin import Operation
from rollin.core.builtins import Operations
from rollin.core.costs import BORROWING, ITEMS_IN_A_STEP, pass_cost
from rollin.core.modifiers import bound, chosen
from rollin.core.nodes import Const, Expr
from rollin.core.symbols import Symbol
from rollin.core.types import WHOLE, ListType, LookupType
from rollin.errors import Place, RollinError, RunError
from rollin.values import AnyValue, List, Value, simplest

Frame: TypeAlias = Any  # A sequence of values, one for each slot.
Closure: TypeAlias = Callable[[Frame], AnyValue]
Spend: TypeAlias = Callable[[Frame, int], object]


class Closures:
    """Compiles expressions whose variables sit in these slots of a frame."""

    def __init__(self, slots: Mapping[Symbol, int], operations: Operations) -> None:
        self.slots = slots
        self.operations = operations
        self._formulas: dict[nodes.Function, Closure] = {}

    def spender(self, place: Place) -> Spend:
        """A function that charges steps for work at this place. By default, work is free."""
        return lambda _frame, _steps: None

    @contextmanager
    def within(self, symbols: Iterable[Symbol]) -> Iterator[None]:
        """Compiles, for a while, for a new frame: the engine's slot 0, and then these symbols."""
        outer, self.slots = self.slots, {symbol: at for at, symbol in enumerate(symbols, 1)}
        yield
        self.slots = outer

    def compile(self, node: Expr) -> Closure:
        closure = self._uncharged(node)
        if not isinstance(node.type, ListType | LookupType):
            return closure
        spend = self.spender(node.place)

        def charged(frame: Frame) -> AnyValue:
            items = closure(frame)
            if type(items) is list and isinstance(node, nodes.Var):
                # The roller changes its own copy in place, until something reads the whole of it.
                items = List(items)
                frame[slot] = items
            spend(frame, len(items) // ITEMS_IN_A_STEP)
            return items

        slot = self.slots[node.symbol] if isinstance(node, nodes.Var) else 0
        return charged

    def _uncharged(self, node: Expr) -> Closure:
        match node:
            case Const():
                value = node.value
                return lambda _frame: value
            case nodes.Var():
                return self._var(node)
            case nodes.Query():
                return self._query(node)
            case nodes.Dice():
                return self._dice(node)
            case nodes.Chain():
                return self._chain(node)
            case nodes.Apply():
                return self._apply(node)
            case nodes.Compare():
                return self._compare(node)
            case nodes.Logic():
                return self._logic(node)
            case nodes.Choice():
                return self._choice(node)
            case nodes.Group():
                return self._group(node)
            case nodes.Tally():
                return self._tally(node)
            case nodes.Draw():
                return self._draw(node)
            case nodes.Each():
                return self._each(node)
            case nodes.Invoke():
                return self._function_call(node)
            case nodes.Effect():
                return self._effect(node)
        assert_never(node)

    def _effect(self, node: nodes.Effect) -> Closure:
        def refuse(_frame: Frame) -> NoReturn:
            hint = "ask for its best play, or its odds"
            raise RunError("a game cannot be used here", node.place, hint)

        return refuse

    def _dice(self, node: nodes.Dice) -> Closure:
        raise NotImplementedError("only an engine rolls dice")

    def _tally(self, node: nodes.Tally) -> Closure:
        raise NotImplementedError("only an engine runs trials")

    def _draw(self, node: nodes.Draw) -> Closure:
        raise NotImplementedError("only an engine draws cards")

    def _each(self, node: nodes.Each) -> Closure:
        get_items, *args = map(self.compile, (node.items, *node.args))
        with self.within(node.per_item.params):
            body = self.compile(node.per_item.body)
        spend, cost = self.spender(node.place), pass_cost([node.per_item])
        make = self.operations["list"]

        def each(frame: Frame) -> AnyValue:
            items, given = get_items(frame), [arg(frame) for arg in args]
            spend(frame, cost * len(items))
            made: list[Value] = []
            check_at = 1_000
            try:
                for item in items:
                    made += body((frame[0], item, *given))
                    if len(made) > check_at:  # Its size is looked at each time that it doubles.
                        check_at = 2 * len(make(*made))
                return make(*made)
            except RollinError as error:
                raise error.at(node.place) from None

        return each

    def function(self, function: nodes.Function) -> Closure:
        """The function's closure, which takes a frame of the engine's slot 0 and the arguments."""
        if function not in self._formulas:
            assert function.formula
            with self.within(function.program.params):
                self._formulas[function] = self.compile(function.formula)
        return self._formulas[function]

    def _function_call(self, node: nodes.Invoke) -> Closure:
        args, body = list(map(self.compile, node.args)), self.function(node.function)
        spend, cost = self.spender(node.place), pass_cost(node.function.program.body)

        def call(frame: Frame) -> AnyValue:
            inner = [frame[0], *[arg(frame) for arg in args]]
            spend(frame, cost)
            try:
                return body(inner)
            except RollinError as error:
                raise error.called_from(node.place) from None

        return call

    def scorer(self, per_die: nodes.PerDie) -> Closure:
        """A closure for one die's score, from a frame of the die and the query's arguments."""
        slots = {symbol: slot for slot, symbol in enumerate(per_die.params)}
        return Closures(slots, self.operations).compile(per_die.body)

    def question(self, node: nodes.Query) -> Operation:
        """The query as a function of a pool's dice and its arguments."""
        if node.per_die is None:
            return sum if node.op == "total" and node.type == WHOLE else self.operations[node.op]
        worth = self.scorer(node.per_die)
        return lambda pool, *args: simplest(sum([worth((die, *args)) for die in pool]))

    def _var(self, node: nodes.Var) -> Closure:
        slot = self.slots[node.symbol]
        if not node.symbol.may_be_unset:
            return lambda frame: frame[slot]

        def read(frame: Frame) -> AnyValue:
            if frame[slot] is None:
                hint = "give it one before the 'if' or the loop"
                raise RunError(f"{node.symbol.name} has no value yet", node.place, hint)
            return frame[slot]

        return read

    def _call(self, node: Expr, operation: Operation, args: Sequence[Expr]) -> Closure:
        """A closure that applies the operation to the arguments.

        Calls with one or two arguments get closures of their own, since this is the roller's inner
        loop.
        """
        borrows = isinstance(node, nodes.Apply) and node.op in BORROWING
        closures = [
            self._uncharged(arg)
            if borrows and not at and isinstance(arg, Const | nodes.Var)
            else self.compile(arg)
            for at, arg in enumerate(args)
        ]
        first, place = closures[0] if closures else None, node.place

        def any_number(frame: Frame) -> AnyValue:
            try:
                return operation(*[closure(frame) for closure in closures])
            except RollinError as error:
                raise error.at(place) from None

        if first is None or len(args) > 2:
            return any_number
        second = closures[-1]
        constant = args[-1].value if isinstance(args[-1], Const) else None

        def one(frame: Frame) -> AnyValue:
            try:
                return operation(first(frame))
            except RollinError as error:
                raise error.at(place) from None

        def two(frame: Frame) -> AnyValue:
            try:
                return operation(first(frame), second(frame) if constant is None else constant)
            except RollinError as error:
                raise error.at(place) from None

        return one if len(args) == 1 else two

    def _apply(self, node: nodes.Apply) -> Closure:
        return self._call(node, self.operations[node.op], node.args)

    def _query(self, node: nodes.Query) -> Closure:
        return self._call(node, self.question(node), (node.pool, *node.args))

    def _chain(self, node: nodes.Chain) -> Closure:
        if len(node.ops) == 1:
            return self._call(node, self.operations[node.ops[0]], node.operands)
        first, steps = self._steps(node)

        def chain(frame: Frame) -> AnyValue:
            value = first(frame)
            try:
                for operation, operand in steps:
                    value = operation(value, operand(frame))
            except RollinError as error:
                raise error.at(node.place) from None
            return value

        return chain

    def _compare(self, node: nodes.Compare) -> Closure:
        first, steps = self._steps(node)

        def compare(frame: Frame) -> bool:
            left = first(frame)
            for holds, operand in steps:
                right = operand(frame)
                if not holds(left, right):
                    return False
                left = right
            return True

        return compare

    def _steps(
        self, node: nodes.Chain | nodes.Compare
    ) -> tuple[Closure, list[tuple[Operation, Closure]]]:
        first, *rest = map(self.compile, node.operands)
        return first, [(self.operations[op], each) for op, each in zip(node.ops, rest, strict=True)]

    def _logic(self, node: nodes.Logic) -> Closure:
        *early, last = map(self.compile, node.operands)
        settles = node.op == "or"

        def logic(frame: Frame) -> AnyValue:
            for operand in early:
                if bool(value := operand(frame)) is settles:
                    return value
            return last(frame)

        return logic

    def _choice(self, node: nodes.Choice) -> Closure:
        test, yes, no = map(self.compile, (node.test, node.yes, node.no))
        return lambda frame: yes(frame) if test(frame) else no(frame)

    def _members(self, node: nodes.Group) -> Closure:
        members = [self.compile(member) for member in node.members]
        if node.spread:
            return lambda frame: [die for member in members for die in member(frame)]
        return lambda frame: [member(frame) for member in members]

    def _group(self, node: nodes.Group) -> Closure:
        members, operands = self._members(node), [self.compile(each) for each in node.operands]

        def group(frame: Frame) -> AnyValue:
            dice = members(frame)
            try:
                return chosen(dice, bound(node.modifiers, [operand(frame) for operand in operands]))
            except RollinError as error:
                raise error.at(node.place) from None

        return group
