"""Generates kernel code for an expression that rolls no dice. The code gives a 32-bit word.

Arithmetic, tests, lists and functions become code. Any other built-in becomes a memo table, which
Python fills by running the interpreter. So does each case that is an error, such as a bad index:

    t[i] + matches(hand)    fit(run, (item(run, v1, v2) if has_place(run, v1, v2)
                                      else table3(run, v1, v2)) + table4(run, v5))
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from rollin.core import nodes
from rollin.core.facts import functions_in, symbols_read
from rollin.core.interpreter import Account, Interpreter
from rollin.core.modifiers import COMPARISONS
from rollin.core.nodes import Apply, Chain, Const, Expr, Query, Var, var
from rollin.core.symbols import Symbol
from rollin.core.tree import find, map_children
from rollin.core.types import TEXT, TRUTH, WHOLE, Kind, ListType, Type, holds_pools, is_numeric
from rollin.limits import Limits
from rollin.states.beyond import KEEPS_RANGES, UnsettledError, holds_ranges
from rollin.states.heap import item_type, kind_in_heap
from rollin.states.kernels.layout import BOXED, LIST, POOL, SCALAR
from rollin.states.writing.source import Source, call, indented

_DEEPEST, _LONGEST = 12, 24  # Past these, part of an expression becomes a function of its own.
_SORTS = {"pool of": -1, "highest first": -1, "sorted": 1, "in order": 1}
_SAME_NUMBER = ("plus", "whole", "floor", "ceil", "round", "round half up", "truncate")


class Expressions:
    """Translates expressions into kernel code, adding to `source` any functions that they need.

    `body_of` writes a function's statements. With `has_ranges`, any number may be a `Beyond`.
    """

    def __init__(
        self,
        source: Source,
        limits: Limits,
        body_of: Callable[[nodes.Program], list[str]],
        has_ranges: bool,
    ) -> None:
        self.source, self.heap, self.limits, self._body_of = source, source.heap, limits, body_of
        self._written: dict[object, str] = {}
        self._depth, self._has_ranges = 0, has_ranges

    def value(self, node: Expr) -> str:
        """Code for an expression's word."""
        if isinstance(node, Const):
            word = self.heap.encoder(node.type if isinstance(node.value, tuple) else None)
            return str(int(word(node.value)))
        if node not in self._written:
            if self._depth > _DEEPEST:
                with self._at_depth(0):
                    text = self._outlined(node, [f"return {self.value(node)}"])
            else:
                with self._at_depth(self._depth + 1):
                    text = self._compiled(node) or self._tabulated(node)
            self._written[node] = text
        return self._written[node]

    def test(self, node: Expr) -> str:
        """Code for an expression as a condition: it gives 0 exactly when the value is false."""
        if self._is_own_test(node):
            return self.value(node)
        return f"({self._tabulated(Apply(node.place, 'not', (node,), type=TRUTH))} == 0)"

    def _is_own_test(self, node: Expr) -> bool:
        return node.type is TRUTH or (is_numeric(node.type) and not self._has_ranges)

    def _have_words(self, *parts: Expr) -> bool:
        """Whether these are equal just when their words are. Pools compare by their totals."""
        return not self._has_ranges and not any(holds_pools(each.type) for each in parts)

    def is_plain(self, *given: Type | None) -> bool:
        """Whether values of these types are their own words, so kernels can do their arithmetic."""
        return all(t is TRUTH or (t is WHOLE and not self.heap.boxes_numbers) for t in given)

    @contextmanager
    def _at_depth(self, depth: int) -> Iterator[None]:
        outer, self._depth = self._depth, depth
        yield
        self._depth = outer

    def _are_plain(self, *parts: Expr) -> bool:
        return all(
            self.is_plain(each.type) and isinstance(getattr(each, "value", 0), int)
            for each in parts
        )

    def _is_pool(self, node: Expr) -> bool:
        """Whether it is a pool whose dice are equal just when their words are."""
        return kind_in_heap(node.type) == POOL and not self._has_ranges

    def _has_plain_items(self, node: Expr) -> bool:
        kind = kind_in_heap(node.type)
        return (
            kind != SCALAR
            and not isinstance(node.type, tuple)
            and self.is_plain(item_type(node.type))
        )

    def _can_sort(self, node: Expr) -> bool:
        return self._has_plain_items(node) or _holds_texts(node)

    def _compiled(self, node: Expr) -> str | None:
        """Code that works an expression out directly, or None if it needs the interpreter."""
        if kind_in_heap(node.type) != SCALAR and self._is_built(node):
            lines = ["start = run[TOP]", *self._pushed(node)]
            ending = f"return packed(run, start, {kind_in_heap(node.type)})"
            return self._outlined(node, [*lines, ending], is_cached=True)
        match node:
            case Var():
                name = self.source.name_of(node.symbol)
                if not node.symbol.may_be_unset:
                    return name
                return f"({name} if {name} != {self.heap.unset} else {self._tabulated(node)})"
            case nodes.Choice():
                return (
                    f"({self.value(node.yes)} if {self.test(node.test)} else {self.value(node.no)})"
                )
            case nodes.Logic():
                return self._logic(node)
            case nodes.Compare():
                pairs = zip(node.ops, pairwise(node.operands), strict=True)
                tests = tuple(Apply(node.place, op, pair, type=TRUTH) for op, pair in pairs)
                return self._logic(nodes.Logic(node.place, "and", tests, type=TRUTH))
            case nodes.Observe():
                return "0"
            case Chain():
                return self._chain(node)
            case Apply():
                return self._apply(node)
            case Query():
                return self._query(node)
            case nodes.Invoke(function=function) if not function.is_recursive:
                if function not in self._written:
                    params = list(map(self.source.name_of, function.program.params))
                    with self._at_depth(0):
                        body = self._body_of(function.program)
                    self._written[function] = self.source.cached(params, body)
                return call(self._written[function], *map(self.value, node.args))
        return None

    def _outlined(self, node: Expr, body: Sequence[str], is_cached: bool = False) -> str:
        """Makes `body` a function of the variables that `node` reads, and gives a call to it."""
        names = list(map(self.source.name_of, symbols_read(node)))
        return call(
            (self.source.cached if is_cached else self.source.function)(names, body), *names
        )

    def _tabulated(self, node: Expr) -> str:
        """Code that works out the operands, and looks up the outermost operation in a table."""
        symbols, args = list[Symbol](), list[str]()

        def argument(part: nodes.Node) -> nodes.Node:
            if not isinstance(part, Expr) or isinstance(part, Const):
                return part
            symbols.append(Symbol("argument", part.type))
            args.append(self.value(part))
            return var(part.place, symbols[-1])

        if isinstance(node, Var):
            symbols, args = [node.symbol], [self.source.name_of(node.symbol)]
        shallow = map_children(node, argument)
        slots = {symbol: slot for slot, symbol in enumerate(symbols, 1)}
        closure = Interpreter(slots, self.limits).compile(shallow)
        frame, word = self.source.framer(symbols), self.heap.encoder(node.type)
        ops = {*getattr(node, "ops", ()), getattr(node, "op", "")} - {""}
        # Lists that hold a `Beyond` are refused, since two may look alike and still differ.
        are_numbers = ops == {"total"} or all(isinstance(each.type, Kind) for each in symbols)
        refuses_ranges = self._has_ranges and not (ops and ops <= KEEPS_RANGES and are_numbers)

        def fill(account: Account, words: Sequence[int]) -> int:
            values = frame(account, words)
            if refuses_ranges and any(map(holds_ranges, values)):
                raise UnsettledError
            return word(closure(values))

        return call(self.source.table(len(args), fill), *args)

    def _guarded(
        self, node: Expr, parts: Sequence[Expr], quick: str, test: str, is_cached: bool = False
    ) -> str:
        """Source code for `node` that uses `quick` if `test` holds, and else the interpreter.

        Both are templates, in which `{0}` and `{1}` stand for the operands `parts`. So `a // b` is
        done directly unless b is 0, when the interpreter reports the error.
        """
        own = [Symbol("part", each.type) for each in parts]
        names = list(map(self.source.name_of, own))
        shallow = map_children(node, lambda part: var(part.place, own[parts.index(part)]))
        lines = [f"if {test.format(*names)}: return {quick.format(*names)}"]
        add = self.source.cached if is_cached else self.source.function
        name = add(names, [*lines, f"return {self._tabulated(shallow)}"])
        return call(name, *map(self.value, parts))

    def _logic(self, node: nodes.Logic) -> str:
        *early, last = node.operands
        if len(early) < 5 and all(each.type is TRUTH for each in early):
            text = self.value(last)
            for each in map(self.value, early[::-1]):
                text = (
                    f"({text} if {each} else 0)"
                    if node.op == "and"
                    else f"(1 if {each} else {text})"
                )
            return text
        settles = "if" if node.op == "or" else "if not"
        lines = [f"{settles} {self.test(each)}: return {self.value(each)}" for each in early]
        return self._outlined(node, [*lines, f"return {self.value(last)}"])

    def _chain(self, node: Chain) -> str | None:
        """Source code for whole-number arithmetic such as `a + b - c`.

        It gives None for arithmetic that must be left to the interpreter.
        """
        (*early, last), op = node.operands, node.ops[-1]
        if not self._are_plain(node, *node.operands):
            return None
        if terms := self._sum(node):
            return f"fit(run, {terms})"
        if early[1:]:  # A long chain is cut from its right, where its last operation is.
            is_sum = set(node.ops[-_LONGEST // 2 :]) <= {"+", "-"} and len(early) >= _LONGEST
            cut = len(early) - (_LONGEST // 2 if is_sum else 1)
            if "/" in node.ops or "**" in node.ops:
                return None
            head = Chain(node.place, node.operands[: cut + 1], node.ops[:cut])
            return self.value(Chain(node.place, (head, *node.operands[cut + 1 :]), node.ops[cut:]))
        if op == "*":
            return f"fit(run, {self.value(early[0])} * {self.value(last)})"
        if op in ("//", "%"):
            return self._guarded(node, node.operands, f"{{0}} {op} {{1}}", "{1}")
        return None

    def _sum(self, node: Expr) -> str | None:
        """Source code for a short sum of whole numbers, or None if the node is anything else.

        The sum cannot overflow 64 bits, but the code does not check that it fits back into 32.
        """
        if not isinstance(node, Chain) or not set(node.ops) <= {"+", "-"}:
            return None
        if len(node.ops) >= _LONGEST or not self._are_plain(*node.operands):
            return None
        terms = zip(("", *node.ops), map(self.value, node.operands), strict=True)
        return " ".join(f"{op} {term}" for op, term in terms).strip()

    def _apply(self, node: Apply) -> str | None:
        match node.op, node.args:
            case "not", [operand] if self._is_own_test(operand):
                return f"({self.value(operand)} == 0)"
            case op, [left, right] if op in COMPARISONS:
                if self._are_plain(left, right) or (
                    op in ("==", "!=") and self._have_words(left, right)
                ):
                    first, second = (self._sum(each) or self.value(each) for each in node.args)
                    return f"({first} {op} {second})"
            case "length", [items] if kind_in_heap(items.type) != SCALAR:
                return call("length", self.value(items))
            case "at" | "item", [items, place] if _is_sequence(items) and place.type is WHOLE:
                quick, test = "item(run, {0}, {1})", "has_place(run, {0}, {1})"
                return self._guarded(node, node.args, quick, test)
            case "in", [each, items] if _is_sequence(items) and self._have_words(each, items):
                return call("holds", self.value(items), self.value(each))
            case "widen", [operand, _] if isinstance(operand.type, Kind):
                return self.value(operand)
            case op, args if self._are_plain(node, *args):
                texts = list(map(self.value, args))
                if op in ("min", "max", "abs") and len(args) < _LONGEST:
                    return f"{op}({', '.join(texts)})"
                if op == "between":
                    return "(({1} <= {0}) & ({0} <= {2}))".format(*texts)
                return (
                    f"(0 - {texts[0]})"
                    if op == "negate"
                    else texts[0]
                    if op in _SAME_NUMBER
                    else None
                )
        return None

    def _query(self, node: Query) -> str | None:
        # These questions do not care about order, so a list need not be sorted into a pool.
        pool = node.pool
        if isinstance(pool, Apply) and pool.op == "pool of" and _is_sequence(pool.args[0]):
            pool = pool.args[0]
        if node.op == "len":
            return call("length", self.value(pool))
        if node.op == "subsets" and self._is_pool(node.pool):
            cells = "subset_count(run, {0}) * (1 + length(run, {0}))"
            fits = f"{cells} < {min(self.limits.items, BOXED)}"
            return self._guarded(node, [node.pool], "subsets(run, {0})", fits, is_cached=True)
        scored = node.per_die and node.per_die.body
        is_count = (
            isinstance(scored, Apply) and scored.op == "widen" and scored.args[0].type is TRUTH
        )
        if node.per_die and (is_count or self._are_plain(node.per_die.body, node)):
            loop = self._loop(
                pool, node.per_die, node.args, lambda e: [f"score += {self.value(e)}"]
            )
            lines = ["score = 0", *loop, "return fit(run, score)"]
            return self._outlined(node, lines, is_cached=True)
        if node.op == "total" and self._has_plain_items(pool):
            return call("total", self.value(pool))
        if node.op == "total" and pool is not node.pool:
            return self._tabulated(node.but(pool=pool))
        if node.op in ("max die", "min die") and self._has_plain_items(node.pool):
            place = "0" if node.op == "max die" else "length(run, {0}) - 1"
            return self._guarded(
                node, [node.pool], f"item(run, {{0}}, {place})", "length(run, {0})"
            )
        return None

    def _loop(
        self,
        items: Expr,
        per_item: nodes.PerDie,
        args: Sequence[Expr],
        body: Callable[[Expr], list[str]],
    ) -> list[str]:
        """Lines that loop over a list or pool, running what `body` writes for each item."""
        own, *given = map(self.source.name_of, per_item.params)
        start, size = self.source.fresh("start"), self.source.fresh("size")
        lines = [f"{start} = {self.value(items)}"]
        lines += [f"{name} = {self.value(arg)}" for name, arg in zip(given, args, strict=True)]
        return [
            *lines,
            f"{start}, {size} = {start} - BOXED + 1, length(run, {start})",
            f"if tick(run, WORK_FUEL, WORK, {size}): {size} = 0",
            f"for {own} in ints_at(run[HEAP])[{start} : {start} + {size}]:",
            *indented(body(per_item.body)),
        ]

    def _is_built(self, node: Expr) -> bool:
        """Whether generated code can build this list, pool or tuple without the interpreter."""
        match node:
            case nodes.Each():
                return True
            case nodes.Group():
                return not node.modifiers and self._can_sort(node)
            case Apply(op="list" | "tuple"):
                return True
            case Apply(op="join" | "as list"):
                return all(map(_is_sequence, node.args))
            case Apply(op="without", args=[pool, others]):
                is_alike = _is_sequence(others) and item_type(pool.type) == item_type(others.type)
                return is_alike and self._is_pool(pool)
            case Apply(op="with item"):
                return node.args[1].type is WHOLE
            case Apply() | Query() if node.op in _SORTS:
                return self._can_sort(node) and _is_sequence(node.parts[0])  # type: ignore[arg-type]
        return False

    def _pushed(self, node: Expr, depth: int = 0) -> list[str]:
        """Lines that push a value's items, so that lists made on the way never enter the heap."""

        def inner(part: Expr) -> list[str]:
            return self._pushed(part, depth + 1)

        if isinstance(node, Const) and not node.value:
            return []
        if isinstance(node, nodes.Choice) and depth < _DEEPEST:
            arms = indented(inner(node.yes)), indented(inner(node.no))
            return [f"if {self.test(node.test)}:", *arms[0], "else:", *arms[1]]
        if depth >= _DEEPEST or not self._is_built(node):
            return [call("push_all", self.value(node))]
        if isinstance(node, nodes.Each):
            return self._loop(node.items, node.per_item, node.args, inner)
        parts: Sequence[Expr] = node.parts  # type: ignore[assignment]
        op, start = getattr(node, "op", "pool of"), self.source.fresh("start")
        if op == "with item":
            return self._with_item(node, start, *parts)
        if op == "without":
            taking = call("take_out", start, self.value(parts[1]))
            return [f"{start} = run[TOP]", *inner(parts[0]), taking]
        if op in ("list", "tuple") or (isinstance(node, nodes.Group) and not node.spread):
            lines = [call("push", self.value(each)) for each in parts]
        else:
            lines = [line for each in parts for line in inner(each)]
        if op in _SORTS or kind_in_heap(node.type) == POOL:
            return [f"{start} = run[TOP]", *lines, *self._sorting(node, start, _SORTS[op])]
        return lines

    def _sorting(self, node: Expr, start: str, sign: int) -> list[str]:
        """Lines that sort the stack from `start`. Python sorts any text that the run has made."""
        lines = [call("sort_from", start, sign)]
        if not _holds_texts(node):
            return lines
        encode = self.heap.encoder(ListType(TEXT))

        def fill(_account: Account, words: Sequence[int]) -> int:
            return encode(sorted(self.heap.value(words[0]), reverse=sign < 0))

        highest = f"ints_at(run[STACK])[{start if sign < 0 else 'run[TOP] - 1'}]"
        by_python = call(self.source.table(1, fill), call("packed", start, LIST))
        return [
            *lines,
            f"if ({highest} > {self.heap.last_in_order} if run[TOP] > {start} else 0):",
            f" push_all(run, {by_python})",
        ]

    def _with_item(self, node: Expr, start: str, items: Expr, place: Expr, new: Expr) -> list[str]:
        """Lines that push a copy of a list in which the item at `place` is replaced by `new`."""
        own = [Symbol("part", each.type) for each in (items, place, new)]
        names = list(map(self.source.name_of, own))
        shallow = node.but(args=tuple(var(node.place, each) for each in own))
        return [
            *(f"{n} = {self.value(e)}" for n, e in zip(names, (items, place, new), strict=True)),
            f"if has_place(run, {names[0]}, {names[1]}):",
            f" {start} = run[TOP]",
            f" push_all(run, {names[0]})",
            f" if not run[STOP]: ints_at(run[STACK])[{start} + {names[1]}] = {names[2]}",
            "else:",
            f" push_all(run, {self._tabulated(shallow)})",
        ]


def texts_in(program: nodes.Program) -> set[str]:
    """The texts in the constants of a program and of its functions."""
    functions = (each.program for each in functions_in(program))
    values = [each.value for each in find(Const, program, *functions)]
    for value in values:
        values += value if isinstance(value, tuple) else ()
    return {each for each in values if isinstance(each, str)}


def _holds_texts(node: Expr) -> bool:
    return kind_in_heap(node.type) in (LIST, POOL) and item_type(node.type) is TEXT


def _is_sequence(node: Expr) -> bool:
    if isinstance(node, Const):
        return isinstance(node.value, tuple)
    return kind_in_heap(node.type) != SCALAR
