"""Checks calls: a surface `Call` goes in, and a typed core expression comes out.

A name is looked for among the program's own functions, then among the special forms such as `count`
and `draw`, and last among the built-ins. `count(5d6 >= 5)` becomes a query that gives each die a
score of 1 or 0, and `max(5d6)` becomes the built-in query "max die".
"""

import re
from collections.abc import Callable

from rollin.core import nodes
from rollin.core.builtin import Takes
from rollin.core.builtins import USAGES, called, usage_of
from rollin.core.facts import may_fail, type_of_results
from rollin.core.modifiers import COMPARISONS, Amount, Keep, Operand
from rollin.core.nodes import Const, Expr
from rollin.core.tree import Tree, find, substitute
from rollin.core.types import (
    POOL,
    TEXT,
    TRUTH,
    WHOLE,
    ListType,
    TableType,
    TallyType,
    TuplePool,
    describe,
    die_of,
    holds_pools,
    is_numeric,
    length_of,
    may_be,
)
from rollin.errors import SourceError, did_you_mean
from rollin.frontend.builder import (
    must_compare,
    result_type,
)
from rollin.frontend.clarity import Clarity, refuse_added_pools
from rollin.frontend.functions import Functions
from rollin.frontend.interface import ExpressionChecker
from rollin.frontend.lists import ListBuilder
from rollin.frontend.variables import Variables
from rollin.passes.conversions import dice_of, total
from rollin.passes.fold import const
from rollin.syntax import surface
from rollin.syntax.surface import Call, Expression, Literal, Name, StandIn

# Hints for functions that other languages have and Rollin lacks.
_ELSEWHERE = {
    "print": 'to print, write say "text {value}"',
    "input": 'to read a value, write ask n "Prompt "',
    "range": "write a range with both its ends: range(6) is 0..5",
    "repeat": "to repeat a roll, use -n, as in: rollin 4d6kh3 -n 6",
    "sqrt": "Rollin's numbers are exact, so it has no roots",
    "randint": "write a die as d6",
    "choice": 'write a die with those faces: d{"a", "b"}',
    "int": "write floor(x) or round(x)",
    "str": 'put the value in text: "{x}"',
    "list": "write [1..6], or [x for x in p]",
    "reversed": "write sorted(t, reverse=true)",
    **dict.fromkeys(("sample", "shuffle"), "write draw(5, cards)"),
    **dict.fromkeys(("zip", "enumerate"), "go through the places: for i in 0..len(t) - 1"),
}
_GLUED_TEST = re.compile(r"(.*?)(!!?[op]?)([<>]=?|==?)\s*(\w+)", re.I)
# On a group such as `{2d6, d8}`, these plainly mean the totals, so that is not refused.
_OF_TOTALS_TOO = ("sum", "max", "min", "ranked", "highest", "lowest", "sorted")


class CallChecker:
    def __init__(
        self,
        expressions: ExpressionChecker,
        lists: ListBuilder,
        variables: Variables,
        functions: Functions,
        clarity: Clarity,
    ) -> None:
        self.expressions, self.clarity = expressions, clarity
        self.build, self.lists = lists.build, lists
        self.variables, self.functions = variables, functions

    def check(self, node: Call, wants_value: bool = True) -> Expr:
        if node.name not in self.functions.scopes.definitions:
            return self._special_form(node)
        if (
            isinstance(ready := self.functions.settings.get(node.name), nodes.Function)
            and not node.args
        ):
            kind = type_of_results(ready.program)
            return nodes.Invoke(node.place, ready, (), type=kind or WHOLE)
        args = list(map(self.expressions.infer, node.args))
        captured = {
            use.name: self.variables.read(use) for use in self.variables.resolution.captured[node]
        }
        return self.functions.call(node, args, captured, wants_value)

    def _special_form(self, node: Call) -> Expr:
        """Checks a call that has a rule of its own, and passes any other to `_builtin`."""
        place = node.place
        match node.name, node.args, node.keywords:
            case "count", [test], ():
                return self._count(node, test)
            case "tally", [count, trial], ():
                typed = self.expressions.value(trial)
                return nodes.Tally(
                    place, self.expressions.whole(count), typed, type=TallyType(typed.type)
                )
            case "draw", [count, cards], ():
                size, deck = self.expressions.whole(count), self._pool(cards, "draw")
                return nodes.Draw(place, size, deck, type=deck.type)
            case "highest" | "lowest", [dice, count], ():
                pool, keep = (
                    self._pool(dice, node.name),
                    Keep[Amount](Operand(0), node.name == "highest", False),
                )
                if may_be(pool.type, TEXT) and die_of(pool.type) != TEXT:
                    raise SourceError("these dice cannot be compared with each other", dice.place)
                if isinstance(size := self.expressions.whole(count), Const) and size.value >= 0:
                    return nodes.Group(
                        place, (pool,), (), (keep._replace(dice=size.value),), True, type=pool.type
                    )
                return nodes.Group(place, (pool,), (size,), (keep,), True, type=pool.type)
            case "without", [dice, others], ():
                typed = self.expressions.infer(dice)
                left = self._without(
                    node, self._pool(dice, "without", typed), self.expressions.infer(others)
                )
                return dice_of(left) if isinstance(typed.type, ListType) else left
            case "sorted", [items, Literal(value=bool(is_reversed))], ("reverse",):
                return (
                    dice_of(self._pool(items, "sorted"))
                    if is_reversed
                    else self.check(Call(place, "sorted", (items,)))
                )
            case "len" | "sum" | "any" | "all" | "max" | "min", [items], ():
                typed = self.expressions.infer(items)
                return self._of_list(node, typed) or self._builtin(node, typed)
        return self._builtin(node)

    def _builtin(self, node: Call, first_arg: Expr | None = None) -> Expr:
        """Checks a call against its `Builtin` record. `first_arg` saves checking that one twice."""
        builtin = called(node.name, len(node.args))
        if builtin is None or node.keywords:
            inside = self.functions.under_way[-1].definition if self.functions.under_way else None
            defined = [name for name in self.functions.scopes.definitions if " " not in name]
            raise _no_such_call(node, defined, inside)
        checks: dict[Takes, Callable[[Expression], Expr]] = {
            Takes.NUMBER: self.expressions.amount,
            Takes.WHOLE: self.expressions.whole,
            Takes.VALUE: self.expressions.value,
            Takes.POOL: lambda arg: self._pool(arg, node.name, first_arg),
        }
        takes = [*builtin.takes, *builtin.takes[-1:] * len(node.args)]
        first, *rest = args = [
            checks[each](arg) for each, arg in zip(takes, node.args, strict=False)
        ]
        if builtin.takes[0] is not Takes.POOL:
            is_idle = builtin.code == "{0}" and first.type == WHOLE  # Such as `floor(d6)`.
            return first if is_idle else self.build.apply(node.place, builtin.name, args)
        if builtin.name == "total":
            return total(first)
        if builtin.name == "straight":
            self.build.numeric(first)
        kind = result_type(builtin.name, [arg.type for arg in args])
        return nodes.Query(node.place, builtin.name, first, tuple(rest), type=kind)

    def _of_list(self, node: Call, typed: Expr) -> Expr | None:
        """`len`, `sum`, `any` or `all` of a list; None if it is better asked of a pool."""
        place, name, kind = node.place, node.name, typed.type
        zero = const(place, 0)
        if kind == TRUTH and name in ("sum", "any", "all"):
            hint = "to test each die, write count(p == 6), or any(x == 6 for x in p)"
            raise SourceError("this is one test, on a total", typed.place, hint)
        if name == "len" and kind == POOL | TEXT and not self.clarity.is_several(node.args[0]):
            typed, kind = total(typed), TEXT
        if name in ("any", "all"):
            op, test = ("!=", ">") if name == "any" else ("==", "==")
            hits = self.lists.summed(
                self.lists.as_list(typed),
                lambda item: self.build.convert(
                    self.build.apply(place, op, [self.build.numeric(self.build.plain(item)), zero]),
                    WHOLE,
                ),
            )
            return self.build.apply(place, test, [hits, zero])
        if name == "len" and (kind == TEXT or isinstance(kind, ListType | TableType)):
            items = self.lists.as_list(typed) if isinstance(kind, TableType) else typed
            if (
                isinstance(items, nodes.Var)
                and (length := length_of(items.type)) is not None
                and not may_fail(items)
            ):
                return const(place, length)
            if isinstance(items, nodes.Each) and not items.per_item.rolls:
                return self.lists.summed(items, lambda _item: const(place, 1))
            return self.build.apply(place, "length", [items])
        if name == "len" and isinstance(kind, tuple) and isinstance(typed, Const | nodes.Var):
            return const(place, len(kind))
        if (
            not isinstance(kind, ListType)
            or not is_numeric(kind.item or WHOLE)
            or holds_pools(kind)
        ):
            return None
        if name == "sum":
            return self.lists.summed(typed, lambda item: self.build.convert(item, WHOLE))
        return None

    def _without(self, node: Call, pool: Expr, others: Expr) -> Expr:
        if isinstance(pool.type, TuplePool) and isinstance(others.type, tuple):
            others = self.lists.list_of(others.place, [others])
        others = self.lists.pooled(others)
        must_compare(die_of(pool.type), die_of(others.type), node.place)
        return self.build.apply(node.place, "without", [pool, others])

    def _pool(self, node: Expression, function: str, typed: Expr | None = None) -> Expr:
        """Checks an argument of `function` that must be a pool, or a list or a tuple of dice."""
        if function not in _OF_TOTALS_TOO:
            self.clarity.refuse_unclear_group(node)
        typed = typed or self.expressions.infer(node)
        # A variable that is also given numbers holds only its total, which `sum` can take.
        if (
            may_be(typed.type, POOL)
            or isinstance(typed.type, ListType | tuple)
            or function == "sum"
        ):
            return self.lists.pooled(typed)
        hint = f"write {usage_of(function)}, where pool is dice such as 5d6, or a list"
        if isinstance(node, surface.Arithmetic) and typed.rolls and set(node.ops) == {"+"}:
            hint = f"write pool({', '.join(each.place.text for each in node.operands)})"
        if isinstance(node, Name):
            hint += f"; if {node.name} may hold a plain number here, it holds only totals"
        message = f"a pool of dice is needed here, but this is {describe(typed.type)}"
        raise SourceError(message, node.place, hint)

    def _count(self, node: Call, test: Expression) -> Expr:
        """Checks `count(test)`, in which the pool stands for each of its dice in turn."""
        operands, searched = _operands(test), {each.within for each in find(surface.Among, test)}
        typed = {each: self.expressions.infer(each) for each in operands}
        holding = [each for each in operands if _holds_dice(each, typed[each])]
        pools = [each for each in holding if each not in searched]
        if not pools or not _is_test(test):
            hint = "write count(pool >= 6), where pool is dice such as 5d6, or a list"
            if glued := _GLUED_TEST.fullmatch(test.place.text):
                dice, modifier, op, number = glued.groups()
                hint = (
                    f"with no space after {modifier}, {op}{number} belongs to that modifier: "
                    f"write count({dice}{modifier} {'==' if op == '=' else op} {number})"
                )
            raise SourceError("count needs a test on a pool of dice", test.place, hint)
        pool = next((each for each in pools if self.clarity.is_several(each)), pools[0])
        if typed[pool].rolls and any(
            typed[each].rolls for each in operands[: operands.index(pool)]
        ):
            raise SourceError("the pool must be the first dice in a count", pool.place)
        refuse_added_pools(test, pools)
        for each in searched.intersection(holding):
            self.clarity.refuse_unclear_group(each)
        stand_ins: dict[Tree, Tree] = {}
        args: list[Expr] = []
        for each in operands:
            same_name = isinstance(each, Name) and isinstance(pool, Name) and each.name == pool.name
            arg = typed[each] if each in searched or each is pool else self.build.plain(typed[each])
            if each in searched and isinstance(arg.type, ListType):
                arg = self.lists.pooled(arg) if not isinstance(arg, Const) else arg
            if each is pool or (same_name and each not in searched):
                stand_ins[each] = StandIn(each.place, 0)
            elif isinstance(arg, Const) and not isinstance(arg.type, TableType):
                stand_ins[each] = Literal(each.place, arg.value)
            else:
                args.append(arg)
                stand_ins[each] = StandIn(each.place, len(args))
        truth = substitute(test, stand_ins)
        if isinstance(test, surface.Connective):
            truth = surface.Unary(test.place, "not", surface.Unary(test.place, "not", truth))
        return self.expressions.score(
            node.place, self._pool(pool, "count", typed[pool]), args, truth
        )


def _holds_dice(node: Expression, typed: Expr) -> bool:
    holds = may_be(typed.type, POOL) or isinstance(typed.type, ListType)
    return isinstance(node, surface.Tuple) or (holds and not isinstance(node, surface.Conditional))


def _no_such_call(node: Call, defined: list[str], inside: surface.Definition | None) -> SourceError:
    name = node.title
    if inside and not node.args and name in (each.lower() for each, _ in inside.parameters):
        written = node.place.text.partition("(")[0].strip()
        hint = f"drop the brackets; or to roll it anew each time, write {written}() in the def line"
        return SourceError(f"{written} is a value, which is worked out once", node.place, hint)
    defined = [*defined, *(inside.rolls if inside else ())]
    if usage := usage_of(name):
        if node.keywords:
            return SourceError(f"{name} takes no {node.keywords[0]}=", node.place, f"write {usage}")
        return SourceError(f"wrong number of values for {name}", node.place, f"write {usage}")
    names = defined + list(dict.fromkeys(usage.partition("(")[0] for usage in USAGES))
    hint = (
        _ELSEWHERE.get(name) or did_you_mean(name, names) or "the functions are " + ", ".join(names)
    )
    ends = [
        each.value for each in node.args if isinstance(each, Literal) and type(each.value) is int
    ]
    if name == "range" and len(ends) == len(node.args) in (1, 2):
        hint = f"write {ends[0] if ends[1:] else 0}..{ends[-1] - 1}: a range has both its ends"
    if name == "repeat" and node.args[1:] and isinstance(node.args[1], surface.Literal):
        hint = f"to repeat a roll, use -n {node.args[1].place.text}"
    return SourceError(f"there is no function called '{name}'", node.place, hint)


def _is_test(node: Expression) -> bool:
    if isinstance(node, surface.Unary):
        return node.op == "not"
    compares = isinstance(node, surface.Arithmetic) and node.ops[-1] in COMPARISONS  # In Avrae.
    return compares or isinstance(
        node, surface.Comparison | surface.Connective | surface.Among | surface.Between
    )


def _operands(node: Expression) -> list[Expression]:
    """The leaves of a test, under its comparisons, logic and arithmetic."""
    inside: tuple[Expression, ...] = ()
    if isinstance(node, surface.Comparison | surface.Connective | surface.Arithmetic):
        inside = node.operands
    elif isinstance(node, surface.Among):
        within = node.within
        inside = (node.value, *(within.items if isinstance(within, surface.Tuple) else [within]))
    elif isinstance(node, surface.Between):
        inside = node.value, node.low, node.high
    elif isinstance(node, surface.Unary) and node.op != "plus":
        inside = (node.operand,)
    elif isinstance(node, surface.Labelled) and not node.could_index:
        inside = (node.value,) if isinstance(node.value, surface.Arithmetic) else ()
    elif isinstance(node, Call) and node.name == "abs":
        inside = node.args
    return [operand for part in inside for operand in _operands(part)] if inside else [node]
