"""Expressions to kernel code, by partial evaluation.

An expression goes in, and a `Staged` value comes out. If the expression depends only on constants
and one batch of dice, it is evaluated now for every fall of those dice: `d6 * d6 > 20` is a table
of 36 truths. Otherwise, lines are written that compute it as the kernel runs.
"""

from collections.abc import Callable, Sequence
from typing import assert_never

from rollin.core import nodes
from rollin.core.costs import BORROWING, ITEMS_IN_A_STEP, pass_cost
from rollin.core.interpreter import Interpreter, allowance
from rollin.core.nodes import Expr
from rollin.core.types import (
    FRACTION,
    POOL,
    TRUTH,
    WHOLE,
    ListType,
    LookupType,
    Type,
    die_of,
    length_of,
    may_be,
)
from rollin.simulator.compiler.dice import DiceWriter
from rollin.simulator.compiler.emitter import Code, Known, Staged, tabulate
from rollin.simulator.compiler.pools import Pool
from rollin.simulator.compiler.toolkit import Toolkit
from rollin.simulator.compiler.words import NotCompilableError, item_type
from rollin.values import AnyValue

_MOST_TABULATING = 2_000_000  # Steps.


class ExpressionWriter:
    """`call` writes out a function's body, given its arguments and the type of its result."""

    def __init__(
        self, kit: Toolkit, call: Callable[[nodes.Function, list[Staged], Type], Staged]
    ) -> None:
        self.out, self.variables, self.charges = kit.out, kit.variables, kit.charges
        self.arithmetic, self.pools, self.lists = kit.arithmetic, kit.pools, kit.lists
        self.operations, self.limits = kit.operations, kit.limits
        self.dice = DiceWriter(kit, self.value)
        self.call = call

    def value(self, node: Expr) -> Staged:
        """Compiles an expression, and gives its value as a precomputed table or as code.

        Any lines that are needed to compute it are appended to the generated source.
        """
        if known := self._known(node):
            return known
        try:
            staged = self._computed(node)
        except NotCompilableError as error:
            raise error.at(node.place) from None
        if isinstance(node.type, ListType | LookupType):
            self.charges.add(f"{self.lists.size(staged)} // {ITEMS_IN_A_STEP}")
        return staged

    def word(self, node: Expr) -> str:
        """Compiles a number or a condition, and gives code for it as a single integer.

        A fraction gives its numerator, which is enough to test whether it is zero.
        """
        return self.out.words(self.value(node))[0]

    def _computed(self, node: Expr) -> Staged:
        """Compiles an expression part by part, for when it cannot be precomputed as a whole."""
        match node:
            case nodes.Const():
                return Known([node.value], node.type)
            case nodes.Var():
                return self.variables.read(node.symbol)
            case nodes.Apply():
                return self._apply(node)
            case nodes.Chain():
                return self._chain(node)
            case nodes.Compare():
                return self._compare(node)
            case nodes.Logic():
                return self._logic(node)
            case nodes.Choice():
                return self._choice(node)
            case nodes.Dice():
                return self.dice.term(node)
            case nodes.Group():
                return self.dice.group(node)
            case nodes.Query():
                return self.dice.query(node)
            case nodes.Tally():
                raise NotCompilableError("a tally")
            case nodes.Draw():
                return self.dice.draw(node)
            case nodes.Each():
                return self._each(node)
            case nodes.Effect():
                raise NotCompilableError("a tracked variable")
            case nodes.Invoke():
                args = list(map(self.value, node.args))
                self.charges.add(pass_cost(node.function.program.body))
                return self.call(node.function, args, node.type)
        assert_never(node)

    def _known(self, node: Expr) -> Known | None:
        """Precomputes an expression for every value that its variables can have, if possible.

        After `x = d6`, `x * x` is a table of six squares. It gives None if the expression rolls
        dice or reads a variable that is not precomputed. The costliest entry counts toward the work
        limit.
        """
        names = list(node.reads)
        values = [self.variables.bound[name] for name in names]
        if node.rolls or any(isinstance(staged, Code) for staged in values):
            return None
        slots = {name: at for at, name in enumerate(names, 1)}
        closure, most_work = Interpreter(slots, self.limits).compile(node), 0
        account = allowance(_MOST_TABULATING, self.limits)

        def row(*frame: AnyValue) -> AnyValue:
            nonlocal most_work
            before, value = account.work, closure((account, *frame))
            most_work = max(most_work, account.work - before)
            return value

        if known := tabulate(row, values, node.type):
            self.charges.add(most_work)
        return known

    def _operate(self, op: str, args: Sequence[Staged], kind: Type) -> Staged:
        """Compiles a built-in operation such as `+`: to a precomputed table, or else to code."""
        return (
            tabulate(self.operations[op], args, kind)
            or self._on_pools(op, args, kind)
            or self.lists.apply(op, args, kind)
            or self.arithmetic.apply(op, args, kind)
        )

    def _on_pools(self, op: str, args: Sequence[Staged], kind: Type) -> Code | None:
        """Generates code for a few operations on pools of dice; gives None for any other.

        "without" removes one pool's dice from another. "pool of" makes a pool from a list, and is
        handled here only if the items are not whole numbers.
        """
        out = self.out
        if op == "place among" and may_be(args[1].type, POOL):
            return self._place_of_pool(*args[:2])
        if op == "without":
            pool, others = (Pool(*out.words(arg, kind)) for arg in args)
            return Code(self.pools.without(pool, others), kind)
        if op != "pool of" or die_of(kind) == WHOLE:
            return None
        pool = self.pools.new(self.lists.size(args[0]))
        out.hand_back_if(f"{pool.size} > {self.pools.capacity}")
        with out.each(pool.size) as at:
            code = out.code(self.lists.item(args[0], at), die_of(kind))
            out.line(f"{pool.dice}[{at}] = {code}")
        return Code(pool, kind)

    def _place_of_pool(self, options: Staged, value: Staged) -> Code:
        """Generates a search for the option that has the same dice as a rule's value."""
        out, kind = self.out, item_type(options.type)
        if die_of(kind) != die_of(value.type):
            raise NotCompilableError("a rule that gives another kind of dice than the options")
        wanted = Pool(*out.words(value))

        def is_same(option: Staged) -> str:
            pool = Pool(*out.words(option))
            same = out.let(f"({pool.size} == {wanted.size})")
            with out.block(f"if {same}"):
                out.line(f"{same} = ({self.pools.without(pool, wanted).size} == 0)")
            return same

        return self.lists.search(options, is_same)

    def _apply(self, node: nodes.Apply) -> Staged:
        if node.op in ("no return", "refuse"):
            self.out.line("return HANDED_BACK")
            return self.variables.new(node.type)
        borrows = node.op in BORROWING and isinstance(node.args[0], nodes.Const | nodes.Var)
        args = [
            self._computed(arg) if borrows and not at else self.value(arg)
            for at, arg in enumerate(node.args)
        ]
        kind = tuple(arg.type for arg in args) if node.op == "tuple" else node.type
        return self._operate(node.op, args, kind)

    def _chain(self, node: nodes.Chain) -> Staged:
        value = self.value(node.operands[0])
        for op, operand in zip(node.ops, node.operands[1:], strict=True):
            value = self._operate(op, [value, self.value(operand)], FRACTION)
            if isinstance(value, Known):
                exact = {type(each) for each in value.values}
                value = value._replace(
                    type=TRUTH if exact == {bool} else WHOLE if exact == {int} else FRACTION
                )
        return value

    def _compare(self, node: nodes.Compare) -> Staged:
        """Compiles a chain such as `a < b < c`, in which `c` is evaluated only if `a < b`."""
        left, right = map(self.value, node.operands[:2])
        holds = self._operate(node.ops[0], [left, right], TRUTH)
        for op, operand in zip(node.ops[1:], node.operands[2:], strict=True):
            if known := self._known(operand):
                test = self._operate(op, [right, known], TRUTH)
                holds, right = self._operate("min", [holds, test], TRUTH), known
                continue
            so_far, latest = self.variables.new(TRUTH), self.variables.new(operand.type)
            with self.out.block(f"if {self.out.words(holds)[0]}"):
                self.variables.store(latest, self.value(operand))
                self.variables.store(so_far, self._operate(op, [right, latest], TRUTH))
            holds, right = so_far, latest
        return holds

    def _logic(self, node: nodes.Logic) -> Staged:
        value, result = self.value(node.operands[0]), None
        pick = (lambda a, b: a and b) if node.op == "and" else (lambda a, b: a or b)
        for operand in node.operands[1:]:
            later = self._known(operand)
            if later and (both := tabulate(pick, [value, later], node.type)):
                value = both
                continue
            if result is None:
                self.variables.store(result := self.variables.new(node.type), value)
            with self.out.block(f"if {result.words[0]} {'!=' if node.op == 'and' else '=='} 0"):
                self.variables.store(result, self.value(operand))
            value = result
        return value

    def _choice(self, node: nodes.Choice) -> Staged:
        test, yes, no = self.value(node.test), self._known(node.yes), self._known(node.no)
        if yes and no:
            known = tabulate(lambda t, y, n: y if t else n, [test, yes, no], node.type)
            if known:
                return known
            if not yes.batch and not no.batch:  # What follows from either can still be tabulated.
                holds = f"{self.out.words(test)[0]} != 0"
                return self.out.one_of([*no.values, *yes.values], node.type, holds)
        result = self.variables.new(node.type)
        with self.out.block(f"if {self.out.words(test)[0]}"):
            self.variables.store(result, self.value(node.yes))
        with self.out.block("else"):
            self.variables.store(result, self.value(node.no))
        return result

    def _each(self, node: nodes.Each) -> Staged:
        """Compiles a list comprehension to a loop that fills a new list, and gives that list."""
        out = self.out
        items, *args = map(self.value, (node.items, *node.args))
        made, size = self.lists.new(node.type), out.let(self.lists.size(items))
        self.charges.add(f"{size} * {pass_cost([node.per_item])}")
        with out.each(size) as at:
            self.charges.check_limits()
            item = self.lists.item(items, at)
            with self.variables.parameters(node.per_item.params, [item, *args]):
                self.append(made, node.per_item.body)
        return made

    def append(self, items: Code, more: Expr) -> None:
        """Generates code that appends the list which `more` evaluates to, to the list `items`.

        For a short literal `[a, b]`, or for `[a] if test else []`, the items are pushed directly
        and no temporary list is made.
        """
        if isinstance(more, nodes.Apply) and more.op == "list" and len(more.args) < ITEMS_IN_A_STEP:
            for item in [self.value(arg) for arg in more.args]:
                self.lists.push(items, item)
        elif (
            isinstance(more, nodes.Choice)
            and isinstance(more.no, nodes.Const)
            and not more.no.value
            and length_of(more.yes.type) == 1
        ):
            with self.out.block(f"if {self.word(more.test)}"):
                self.append(items, more.yes)
        else:
            self.lists.extend(items, self.value(more))
