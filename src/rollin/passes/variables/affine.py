"""How an expression depends on one variable: its rates, and the tests that it makes of it."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from rollin.core import nodes
from rollin.core.facts import assignments, statements_in, targets_of
from rollin.core.modifiers import COMPARISONS
from rollin.core.nodes import Apply, Chain, Const, Expr, Node, Query, Var
from rollin.core.symbols import Symbol
from rollin.core.types import TRUTH, ListType, LookupType
from rollin.values import Number, is_number

Rates: TypeAlias = frozenset[Number]
NO_RATE, RATE_OF_ONE = Rates({0}), Rates({1})
MOST_RATES = 16


class NotAffineError(Exception):
    """The variable is used in some way other than affinely or in a test."""


class Form(NamedTuple):
    """An expression's affine form in one variable, or in one item of a list."""

    rates: Rates = NO_RATE
    edges: frozenset[int] = frozenset()
    """The whole numbers on each side of where a test changes its answer: 2 and 3 for `x < 3`."""

    def either(self, other: "Form") -> "Form":
        return Form(self.rates | other.rates, self.edges | other.edges)

    def plus(self, other: "Form") -> "Form":
        return Form(summed(self.rates, other.rates), self.edges | other.edges)

    def times(self, factors: Iterable[Number]) -> "Form":
        return Form(Rates(rate * each for each in factors for rate in self.rates), self.edges)

    def flat(self) -> "Form":
        """This form, where it is used in a way that only tests of the variable can bear."""
        if self.rates != NO_RATE:
            raise NotAffineError
        return self


def summed(ours: Rates, theirs: Rates) -> Rates:
    if len(rates := Rates(a + b for a in ours for b in theirs)) > MOST_RATES:
        raise NotAffineError
    return rates


def form_in(symbol: Symbol, node: Node, index: Expr | None = None) -> Form:
    """The node's affine form in the variable, or in its item at `index` if it is a list."""

    def form(part: Node) -> Form:
        return form_in(symbol, part, index)

    match node:
        case _ if symbol not in node.reads:
            return Form()
        case Var() if not is_list(symbol):
            return Form(RATE_OF_ONE)
        case Apply(op="at" | "item", args=[Var(), at]) if index and _are_the_same(at, index):
            return Form(RATE_OF_ONE)
        case Var():
            raise NotAffineError
        case Apply(op="negate" | "plus" | "widen", args=[inner, *_]):
            return form(inner).times([-1 if node.op == "negate" else 1])
        case Chain():
            return _of_chain(node, list(map(form, node.operands)))
        case nodes.Choice():
            return form(node.yes).either(form(node.no)).plus(form(node.test).flat())
        case nodes.Invoke():
            return _of_call(symbol, node, index)
        case Apply(op="length", args=[Var()]):
            return Form()
        case (
            Query(pool=Apply(op="pool of", args=[Var() as items]), per_die=nodes.PerDie() as each)
            | nodes.Each(items=Var() as items, per_item=each)
        ) if items.symbol is symbol and not any(symbol in arg.reads for arg in node.args):
            return form_in(each.params[0], each.body).flat()
    return _of_test(symbol, node) or _all(form(part).flat() for part in node.parts)


def new_value(symbol: Symbol, value: Expr) -> tuple[Expr, Expr | None]:
    """The new item and its index if the value is the list with one item changed; else the value."""
    match value:
        case Apply(op="with item", args=[Var() as old, index, item]) if old.symbol is symbol:
            return item, index
    return value, None


def is_list(symbol: Symbol) -> bool:
    return isinstance(symbol.type, ListType | LookupType)


def _all(forms: Iterable[Form]) -> Form:
    return Form(NO_RATE, frozenset[int]().union(*(each.edges for each in forms)))


def _are_the_same(one: Expr, other: Expr) -> bool:
    match one, other:
        case Var(), Var():
            return one.symbol is other.symbol
        case Const(), Const():
            return bool(one.value == other.value)
    return False


def _factors(node: Expr) -> list[Number] | None:
    """The few numbers that a factor can be, if it is a constant or a truth."""
    if isinstance(node, Const) and is_number(node.value):
        return [node.value]
    return [0, 1] if node.type is TRUTH else None


def _of_chain(node: Chain, forms: list[Form]) -> Form:
    so_far, factors = forms[0], _factors(node.operands[0])
    for op, operand, form in zip(node.ops, node.operands[1:], forms[1:], strict=True):
        by = _factors(operand) if form.rates == NO_RATE else None
        if op in ("+", "-"):
            so_far = so_far.plus(form.times([1 if op == "+" else -1]))
        elif op == "*" and by:
            so_far = so_far.times(by).plus(form)
        elif op == "/" and by and all(by):
            so_far = so_far.times([1 / Fraction(by[0])])
        elif op == "*" and factors:
            so_far = form.times(factors).plus(so_far.flat())
        else:
            so_far = so_far.flat().plus(form.flat())
        factors = None
    return so_far


def _of_call(symbol: Symbol, call: nodes.Invoke, index: Expr | None) -> Form:
    function, whole = call.function, Form()
    for param, arg in zip(function.program.params, call.args, strict=True):
        is_itself = isinstance(arg, Var) and arg.symbol is symbol
        given = Form(RATE_OF_ONE) if is_itself else form_in(symbol, arg, index)
        inside = Form() if given.rates == NO_RATE else _of_function(function, param)
        if inside.edges and not is_itself:
            raise NotAffineError
        whole = whole.plus(given.times(inside.rates)).plus(Form(NO_RATE, inside.edges))
    return whole


def _of_function(function: nodes.Function, param: Symbol) -> Form:
    if function.is_recursive:
        raise NotAffineError
    if param not in (known := _FUNCTIONS.setdefault(function, {})):
        known[param] = _returned(function.program.body, param)
    return known[param]


def _returned(body: nodes.Block, param: Symbol) -> Form:
    """The form of what a function returns, with each variable given every rate that it ever has."""
    rates, returned, is_set = {param: RATE_OF_ONE}, Form(Rates()), param in assignments(body)

    def form_of(value: Expr) -> Form:
        whole = Form()
        for symbol in value.reads & rates.keys():
            if any(rates[symbol]):
                form = form_in(symbol, value)
                if form.edges and (symbol is not param or is_set):  # It tests another value.
                    raise NotAffineError
                whole = whole.plus(form.times(rates[symbol]))
        return whole

    before = None
    while before != (before := dict(rates)):
        for statement in statements_in(body):
            values = [each for each in statement.parts if isinstance(each, Expr)]
            forms = list(map(form_of, values))
            for at, target in enumerate(targets_of(statement)):
                given = forms[at].rates if isinstance(statement, nodes.Assign) else NO_RATE
                rates[target] = summed(given | rates.get(target, given), NO_RATE)
            if not isinstance(statement, nodes.Assign | nodes.Result):
                forms = [each.flat() for each in forms]
            returned = returned.plus(_all(forms))
            returned = (
                returned.either(forms[0]) if isinstance(statement, nodes.Result) else returned
            )
    return returned


# Without this, functions that each call the next twice would take exponential time.
_FUNCTIONS = WeakKeyDictionary[nodes.Function, dict[Symbol, Form]]()


def _of_test(symbol: Symbol, node: Node) -> Form | None:
    """The form of a comparison in which the variable meets only constants; else None."""
    ops: tuple[str, ...]
    match node:
        case Apply(op="between", args=[middle, low, high]):
            operands, ops = (low, middle, high), ("<=", "<=")
        case Apply() if node.op in COMPARISONS:
            operands, ops = node.args, (node.op,)  # type: ignore[assignment]
        case nodes.Compare():
            operands, ops = node.operands, node.ops  # type: ignore[assignment]
        case _:
            return None
    edges = set[int]()
    for op, (left, right) in zip(ops, pairwise(operands), strict=True):
        if symbol not in left.reads:
            op, left, right = op.translate(_MIRRORED), right, left
        if symbol not in left.reads:
            continue
        if not (_is_tested(left, symbol) and isinstance(right, Const) and is_number(right.value)):
            return None
        if op not in ("<=", ">"):
            edges |= {math.ceil(right.value) - 1, math.ceil(right.value)}
        if op not in ("<", ">="):
            edges |= {math.floor(right.value), math.floor(right.value) + 1}
    return Form(NO_RATE, frozenset(edges))


_MIRRORED = str.maketrans("<>", "><")


def _is_tested(node: Expr, symbol: Symbol) -> bool:
    """Whether the node is the variable, one of its items, or the least or greatest item."""
    match node:
        case Var():
            return not is_list(symbol)
        case Apply(op="at" | "item", args=[Var() as items, place]):
            return items.symbol is symbol and is_list(symbol) and symbol not in place.reads
        case Query(op="min die" | "max die", pool=Apply(op="pool of", args=[Var()])):
            return is_list(symbol)
    return False
