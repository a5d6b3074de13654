"""Type inference: a surface expression goes in, and a typed core expression comes out.

Types are found from the leaves up, conversions are made explicit, and constants are folded.
`2d6 + true` becomes `total(2d6) + true`, a whole number.
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import assert_never

from rollin.core import nodes
from rollin.core.builtins import operations
from rollin.core.nodes import Apply, Const, Expr
from rollin.core.symbols import Symbol
from rollin.core.types import (
    FRACTION,
    POOL,
    TEXT,
    TRUTH,
    WHOLE,
    ListType,
    TableType,
    describe,
    die_of,
    is_numeric,
    may_be,
    number_type,
    pool_of,
)
from rollin.errors import Place, RollinError, RunError, SourceError
from rollin.frontend.builder import (
    must_compare,
    must_suit_keys,
)
from rollin.frontend.calls import CallChecker
from rollin.frontend.clarity import Clarity, refuse_index_read_as_label
from rollin.frontend.comprehensions import ComprehensionChecker
from rollin.frontend.containers import ContainerChecker
from rollin.frontend.functions import Functions
from rollin.frontend.lists import ListBuilder
from rollin.frontend.variables import Variables
from rollin.passes.conversions import pool_type
from rollin.passes.fold import const, fixed_dice, fold
from rollin.syntax import surface
from rollin.syntax.surface import Expression

_DICE = POOL | WHOLE


class Inference:
    """The `ExpressionChecker`. It hands calls, containers and comprehensions to other parts."""

    def __init__(self, lists: ListBuilder, variables: Variables, functions: Functions) -> None:
        self.build, self.lists, self.limits = lists.build, lists, lists.build.limits
        self.variables, self.clarity = variables, Clarity(variables.resolution)
        self.calls = CallChecker(self, lists, variables, functions, self.clarity)
        self.containers = ContainerChecker(self, lists, variables, self.clarity)
        self.comprehensions = ComprehensionChecker(self, lists, variables)
        self._stand_ins: Sequence[Symbol] = ()
        """What each `surface.StandIn` means, inside the score that is being checked."""

    def infer(self, node: Expression) -> Expr:
        return fold(self._typed(node), self.limits)

    def _typed(self, node: Expression) -> Expr:
        place = node.place
        match node:
            case surface.Literal():
                return const(place, node.value)
            case surface.Name():
                return self.variables.read(node)
            case surface.DiceTerm():
                return self._dice(node)
            case surface.Arithmetic():
                return self._arithmetic(node)
            case surface.Comparison():
                return self._comparison(node)
            case surface.Call():
                return self.calls.check(node)
            case surface.StandIn():
                return nodes.var(place, self._stand_ins[node.at])
            case surface.Text():
                return self.build.apply(place, "text", list(map(self.spoken, node.pieces)))
            case surface.Tuple():
                return self.build.tuple_of(place, list(map(self.value, node.items)))
            case surface.Unary():
                return self.build.apply(place, node.op, [self.number(node.operand)])
            case surface.Between():
                return self.build.apply(
                    place, "between", list(map(self.number, (node.value, node.low, node.high)))
                )
            case surface.Connective():
                operands, kind = self.build.unify(list(map(self.number, node.operands)))
                return nodes.Logic(place, node.op, operands, type=kind)
            case surface.Conditional():
                test = self.number(node.test)
                (yes, no), kind = self.build.unify([self.infer(node.yes), self.infer(node.no)])
                return nodes.Choice(place, test, yes, no, type=kind)
            case surface.Among():
                return self._among(node)
            case surface.Labelled():
                typed = self.infer(node.value)
                refuse_index_read_as_label(node, typed.type)
                return typed
            case surface.Formatted():
                return self._formatted(node)
            case (
                surface.Index()
                | surface.Slice()
                | surface.Items()
                | surface.Span()
                | surface.Lookup()
                | surface.Faces()
            ):
                return self.containers.check(node)
            case surface.Comprehension():
                return self.comprehensions.check(node)
            case surface.GroupTerm():
                return self._group(node)
            case surface.Score():
                pool = self.infer(node.pool)
                return self.score(place, pool, list(map(self.number, node.args)), node.worth)
        assert_never(node)

    def value(self, node: Expression) -> Expr:
        """The expression as a plain value: a pool is its total."""
        return self.build.plain(self.infer(node))

    def entry(self, node: Expression) -> Expr:
        """An item of a list or a table, which may itself be a table."""
        typed = self.infer(node)
        return typed if isinstance(typed.type, TableType) else self.build.plain(typed)

    def spoken(self, node: Expression) -> Expr:
        """The expression as it is printed. Dice that show text have no total, and are listed."""
        value = self.build.shown(self.entry(node))
        is_listed = isinstance(value, nodes.Query) and value.op == "only die"
        return value.but(op="faces shown", type=TEXT) if is_listed else value

    def number(self, node: Expression) -> Expr:
        return self.build.numeric(self.value(node))

    def amount(self, node: Expression) -> Expr:
        """The expression as a number, with a truth as 1 or 0."""
        return self.build.convert(self.number(node), WHOLE)

    def whole(self, node: Expression) -> Expr:
        return self.build.as_whole(self.number(node))

    def score(self, place: Place, pool: Expr, args: Sequence[Expr], worth: Expression) -> Expr:
        params = (
            Symbol("die", die_of(pool.type)),
            *(Symbol("argument", a.type) for a in args),
        )
        outer, self._stand_ins = self._stand_ins, params
        per_die = nodes.PerDie(worth.place, params, self.amount(worth))
        self._stand_ins = outer
        kind = number_type([per_die.body.type])
        return nodes.Query(place, "score", pool, tuple(args), per_die, type=kind)

    def _formatted(self, node: surface.Formatted) -> Expr:
        """Checks `{x:.2f}` by trying the format on a sample value of x's type."""
        value, sizes = self.value(node.value), re.findall(r"\d+", node.spec)
        if any(len(size) > 18 or int(size) > self.limits.source for size in sizes):
            raise self.limits.error("source", "this format is too wide", node.place)
        sample = (
            ""
            if not is_numeric(value.type)
            else Fraction(1, 2)
            if may_be(value.type, FRACTION)
            else 1
        )
        try:
            operations(self.limits)["format"](sample, node.spec)
        except RunError as error:
            kind = (
                "a number that may be a fraction"
                if sample and sample != 1
                else describe(value.type)
            )
            message = f"the format '{node.spec}' does not suit {kind}"
            raise SourceError(message, node.place, error.hint) from None
        return self.build.apply(node.place, "format", [value, const(node.place, node.spec)], TEXT)

    def _arithmetic(self, node: surface.Arithmetic) -> Expr:
        operands = tuple([self.value(operand) for operand in node.operands])
        if all(is_numeric(each.type) for each in operands):
            return self.build.chain(node.place, operands, node.ops)
        value = operands[0]
        for op, right in zip(node.ops, operands[1:], strict=True):
            value = self.lists.operated(node.place, op, value, right)
        return value

    def _comparison(self, node: surface.Comparison) -> Expr:
        operands = tuple([self.value(operand) for operand in node.operands])
        for op, left, right in zip(node.ops, operands, operands[1:], strict=False):
            if op not in ("==", "!="):
                self.build.numeric(left)
                self.build.numeric(right)
            must_compare(left.type, right.type, node.place)
        if len(operands) == 2:
            return Apply(node.place, node.ops[0], operands, type=TRUTH)
        return nodes.Compare(node.place, operands, node.ops, type=TRUTH)

    def _among(self, node: surface.Among) -> Expr:
        """Checks `x in y`, where y is a tuple, a table, a list or a pool."""
        place, value, within = node.place, self.value(node.value), self.infer(node.within)
        if isinstance(within, Const) and within.type == WHOLE:  # A param's list, set to one number.
            within = self.build.tuple_of(within.place, [within])
        if type(within.type) is tuple:
            for kind in within.type:
                must_compare(value.type, kind, place)
            return Apply(place, "in", (value, within), type=TRUTH)
        if isinstance(table := within.type, TableType):
            must_suit_keys(value, table)
            return self.build.apply(place, "has key", [Const(place, table.keys), value])
        if isinstance(within.type, ListType):
            must_compare(value.type, within.type.item or value.type, place)
            return Apply(place, "in", (value, within), type=TRUTH)
        if not may_be(within.type, POOL) or (value.rolls and within.rolls):
            hint = "write x in (3, 7, 11), x in 1..5 or 6 in pool"
            raise SourceError(
                "'in' needs a list, a tuple, a table, a range or rolled dice", within.place, hint
            )
        self.clarity.refuse_unclear_group(node.within)
        equal = surface.Comparison(
            place, (surface.StandIn(place, 0), surface.StandIn(place, 1)), ("==",)
        )
        hits = self.score(place, within, [value], equal)
        return Apply(place, ">", (hits, Const(place, 0)), type=TRUTH)

    def _dice(self, node: surface.DiceTerm) -> Expr:
        parts = self.amount(node.count), self.infer(node.die), tuple(map(self.whole, node.operands))
        faces = parts[1].type
        kind = pool_of(faces.item or WHOLE) if isinstance(faces, ListType) else _DICE
        if node.modifiers and kind != _DICE:
            hint = "name the dice, and ask about them with count, highest and the like"
            raise SourceError("only dice with whole numbers take modifiers", node.place, hint)
        dice = nodes.Dice(node.place, *parts, node.modifiers, node.order, node.label, type=kind)
        # Dice written with a name are not refused here, even if the name is a constant: the `if`
        # in `if n > 0: x = d(n)` may keep a bad value from ever reaching them.
        if {Const}.issuperset(map(type, dice.children)) and not surface.has_names(node):
            try:
                return fixed_dice(dice, self.limits)
            except RollinError as error:
                raise error.at(node.place) from None
        return dice

    def _group(self, node: surface.GroupTerm) -> Expr:
        members = tuple(self._member(member, node.spread) for member in node.members)
        operands, kind = tuple(map(self.whole, node.operands)), pool_type(members)
        if kind is None or (node.modifiers and not is_numeric(kind)):
            raise SourceError("these dice cannot be compared with each other", node.place)
        if node.spread and len(members) == 1 and not node.modifiers and not node.order:
            return members[0]
        return nodes.Group(
            node.place, members, operands, node.modifiers, node.spread, node.order, type=kind
        )

    def _member(self, node: Expression, spread: bool) -> Expr:
        """A member of a group: a number, or a pool if the group spreads its members' dice."""
        typed = self.infer(node)
        return (
            self.lists.pooled(typed)
            if spread
            else self.build.convert(self.build.numeric(self.build.plain(typed)), WHOLE)
        )
