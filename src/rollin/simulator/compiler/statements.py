"""Statements to kernel code, by a walk of the tree.

Loops and branches become Python's own. A function is inlined at each call, and a recursive one is
first made into a loop. A function that returns early is wrapped in `while True`, so that its
`return x` becomes `value = x; returned = 1; break`.
"""

from collections import Counter
from contextlib import AbstractContextManager
from typing import NamedTuple, assert_never

from rollin.core import nodes
from rollin.core.costs import pass_cost
from rollin.core.facts import added_to, assignments, changes_in_place, is_open_ended, values_given
from rollin.core.nodes import Block, Expr, Function, Program
from rollin.core.symbols import Symbol
from rollin.core.tree import find
from rollin.core.types import WHOLE, Type
from rollin.passes.liveness import Liveness
from rollin.passes.recursion import as_loop
from rollin.simulator.compiler.emitter import Code, Known, Staged
from rollin.simulator.compiler.expressions import ExpressionWriter
from rollin.simulator.compiler.leaps import leaps
from rollin.simulator.compiler.results import ResultWriter
from rollin.simulator.compiler.shortcuts import write_leaps
from rollin.simulator.compiler.toolkit import Toolkit
from rollin.simulator.compiler.words import NotCompilableError

# An accumulator is a whole-number variable that is added to, as in `total += d6`. Adding less than
# _SMALL to it needs no overflow check. Any other value that it is given is checked to be within
# _SAFE of zero, and _MOST_STEPS small additions cannot take it from there past 64 bits.
_SAFE, _SMALL, _MOST_STEPS = 2**61, 2**20, 2**36


class _Returning(NamedTuple):
    """Where a function's result goes, and the flag that takes a `return` out of inner loops."""

    value: Code
    flag: str


class StatementWriter:
    """`takes_leaps` says whether to look for random walks, and take several passes at once."""

    def __init__(self, kit: Toolkit, results: ResultWriter, takes_leaps: bool) -> None:
        self.out, self.variables, self.charges = kit.out, kit.variables, kit.charges
        self.arithmetic, self.lists, self.limits = kit.arithmetic, kit.lists, kit.limits
        self.expressions = ExpressionWriter(kit, self._call)
        self.results, self.takes_leaps = results, takes_leaps
        self._returning: _Returning | None = None
        self._accumulators: dict[Symbol, int] = {}
        """Each accumulator, with a sample value: a small constant that it is set to, or else 0."""
        self._calling: list[Function] = []
        self._recursions: dict[nodes.Statement, int] = {}
        """The loops that stand for recursion, each with what a call costs."""

    def trial(self, program: Program) -> None:
        """Generates the body of a function that plays the program once and counts its result."""
        with self._declare(program, []):
            self._block(program.body)

    def _declare(self, program: Program, args: list[Staged]) -> AbstractContextManager[None]:
        """Decides how to hold a program's variables, and gives a context to compile it in.

        A variable that is set in one place, before any use, needs no storage. Running totals, as in
        `total += d6`, are noted so that small additions can skip the overflow check.
        """
        # A variable that is set in one place, before every use, needs no storage of its own.
        places = Counter(assignments(program.body))
        places.update(loop.counter for loop in find(nodes.For, program))
        places.update(Liveness(program.body).at_start.difference(program.params))
        stored = dict.fromkeys(s for s in program.slots if places[s] > 1 or s.may_be_unset)
        if self.limits.steps + self.limits.work < _MOST_STEPS:
            for symbol, values in values_given(program.body).items():
                is_own = symbol in stored and symbol not in program.params
                if is_own and symbol.type == WHOLE and any(added_to(symbol, v) for v in values):
                    starts = (each.value for each in values if isinstance(each, nodes.Const))
                    self._accumulators[symbol] = next(
                        (each for each in starts if abs(each) < _SMALL), 0
                    )
        return self.variables.scope(program, args, stored)

    def _call(self, function: Function, args: list[Staged], kind: Type) -> Staged:
        """Generates a function's body in place of a call to it, and gives the result's value."""
        program = as_loop(function, in_order=True) if function.is_recursive else function.program
        if program is None or function in self._calling:
            raise NotCompilableError(
                f"a function, {function.name}, that does more after it calls itself"
            )
        outer = self._returning
        self._calling.append(function)
        with self._declare(program, args):
            *body, last = program.body
            if isinstance(last, nodes.Result) and not find(nodes.Result, *body):
                self._block(tuple(body))
                value = self.expressions.value(last.value)
            else:
                value, depth = self.variables.new(kind), self.out.let("depth")
                self._returning = _Returning(value, self.out.let("0"))
                if function.is_recursive:
                    self._recursions[last] = 2 * pass_cost(function.program.body)
                with self.out.block("while True"):
                    self._block(program.body)
                    self.out.line("break")
                self.out.line(f"depth = {depth}")
        self._calling.pop()
        self._returning = outer
        return value

    def _block(self, body: Block) -> None:
        for node in body:
            try:
                self._statement(node)
            except NotCompilableError as error:
                raise error.at(node.place) from None
            if isinstance(node, nodes.Break | nodes.Result):
                return

    def _statement(self, node: nodes.Statement) -> None:
        match node:
            case nodes.Assign():
                self._assign(node)
            case nodes.If():
                self._if(node)
            case nodes.Loop():
                with self.out.block("while True"):
                    self._leap(node)
                    self._pass(node)
                self._leave_if_returned(node)
            case nodes.For():
                self._for(node)
                self._leave_if_returned(node)
            case nodes.Break():
                self.out.line("break")
            case nodes.Result():
                if self._returning is None:
                    self.results.count(node, self.expressions.value)
                    return
                self.variables.store(self._returning.value, self.expressions.value(node.value))
                self.out.line(f"{self._returning.flag} = 1")
                self.out.line("break")
            case nodes.Print() | nodes.Ask():
                raise AssertionError("only a silent program is compiled")
            case _:
                assert_never(node)

    def _set(self, name: Symbol, staged: Staged, is_in_range: bool = False) -> None:
        """Generates an assignment of the value `staged` to the variable `name`.

        A running total, as in `total += d6`, also gets a check that it is far from overflowing,
        unless `is_in_range` says that this is already certain.
        """
        self.variables.assign(name, staged)
        if name in self._accumulators and name in self.variables.stored and not is_in_range:
            self._range_checked(self.variables.stored[name])

    def _in_place(self, items: Code, change: nodes.Apply) -> None:
        """Generates code for `t[i] = x` or `t += [x]` that changes the list without copying it."""
        if change.op == "with item":
            index, item = map(self.expressions.value, change.args[1:])
            self.lists.put(items, self.lists.place(items, index), item)
        elif len(change.args) == 2:
            self.expressions.append(items, change.args[1])
        else:
            self.variables.store(items, self.expressions.value(change))

    def _assigned_value(self, name: Symbol, value: Expr) -> Staged:
        """Compiles the right side of an assignment to `name`, and gives its value.

        Small additions to a running total, as in `total += d6`, skip the overflow check for speed.
        """
        terms = added_to(name, value) if name in self._accumulators else None
        if terms is None:
            return self.expressions.value(value)
        total = self.variables.stored[name]
        for op, term in terms:
            amount = self.expressions.value(term)
            if isinstance(amount, Known) and max(map(abs, amount.values)) < _SMALL:
                total = Code(
                    (self.out.let(f"{total.words[0]} {op} {self.out.words(amount)[0]}"),), WHOLE
                )
            else:
                total = self._range_checked(self.arithmetic.apply(op, [total, amount], WHOLE))
        return total

    def _range_checked(self, value: Code) -> Code:
        """Generates a check that flags an overflow if a number is beyond about 2**61 from zero.

        The margin lets later small additions go unchecked. It gives `value` back.
        """
        self.out.line(f"trouble[0] |= not unsigned_below({value.words[0]} + {_SAFE}, {2 * _SAFE})")
        return value

    def _assign(self, node: nodes.Assign) -> None:
        if (change := changes_in_place(node)) and node.targets[0] in self.variables.stored:
            return self._in_place(self.variables.stored[node.targets[0]], change)
        values = list(map(self._assigned_value, node.targets, node.values))
        if len(values) > 1 or not self.variables.stored.keys() >= set(node.targets):
            values = [self.variables.copy(staged) for staged in values]
        for name, value, staged in zip(node.targets, node.values, values, strict=True):
            self._set(name, staged, is_in_range=added_to(name, value) is not None)
        return None

    def _if(self, node: nodes.If) -> None:
        # A flag keeps a long run of `elif`s flat, although each test needs lines of its own.
        undecided = self.out.let("1")
        for test, body in node.branches:
            with self.out.block(f"if {undecided}"):
                holds = self.expressions.word(test)
                with self.out.block(f"if {holds}"):
                    self.out.line(f"{undecided} = 0")
                    self._block(body)
        if node.otherwise:
            with self.out.block(f"if {undecided}"):
                self._block(node.otherwise)

    def _leap(self, loop: nodes.Loop) -> None:
        """Generates code that runs several passes of a loop with one table look-up, if it can.

        This suits a random walk: a loop that only adds to variables and compares them with
        constants.
        """
        stored = self.variables.stored
        walkers = [each for each in stored if each in assignments([loop])]
        if (
            not self.takes_leaps
            or not walkers
            or not all(each in self._accumulators for each in walkers)
        ):
            return
        samples = {each: self._accumulators[each] for each in walkers}
        is_plain = loop not in self._recursions and not any(each.may_be_unset for each in walkers)
        if is_plain and (found := leaps(loop, samples, self.limits)):
            write_leaps(self.out, found, stored, self.limits.steps)

    def _pass(self, node: nodes.Loop | nodes.For) -> None:
        """Generates one pass of a loop: count its cost, test the limits, then run its body."""
        counter = self.charges.counter
        if is_open_ended(node):
            counter = "steps"
            self.out.line(f"steps += {pass_cost(node.body)}")
        with self.charges.made_to(counter):
            if node in self._recursions:
                self.charges.add(self._recursions[node])
                self.out.line("depth += 1")
                self.out.hand_back_if(f"depth > {min(self.limits.depth, 2**62)}")
            self.charges.check_limits()
            self._block(node.body)

    def _for(self, node: nodes.For) -> None:
        out, counter = self.out, self.charges.counter
        first, last = (out.let(self.expressions.word(end)) for end in (node.first, node.last))
        passes = out.let(f"max(0, add(trouble, subtract(trouble, {last}, {first}), 1))")
        if not is_open_ended(node):
            cost = f"multiply(trouble, {passes}, {pass_cost(node.body)})"
            out.line(f"{counter} = add(trouble, {counter}, {cost})")
        with out.each(passes) as at:
            self._set(node.counter, Code((f"{first} + {at}",), WHOLE))
            self._pass(node)

    def _leave_if_returned(self, loop: nodes.Loop | nodes.For) -> None:
        """After a loop with a `return` in it, generates a `break` to take if it has returned.

        Functions are inlined, so a `return` must break out of each loop around it in turn.
        """
        if self._returning and find(nodes.Result, loop):
            self.out.line(f"if {self._returning.flag}: break")
