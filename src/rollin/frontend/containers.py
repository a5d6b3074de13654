"""Checks what is written with brackets: lists, ranges, tables, indexes, slices and a die's faces.

A surface node goes in and a typed core expression comes out. `[1, 3..n]` becomes
`join([1], range(3, n))`, a list of whole numbers.
"""

from itertools import groupby
from math import comb
from typing import TypeAlias, assert_never

from rollin.core.list_functions import weighted_faces
from rollin.core.modifiers import Keep, side_count, total_weights
from rollin.core.nodes import Const, Dice, Expr
from rollin.core.tables import Key, Keys
from rollin.core.types import (
    WHOLE,
    BlockType,
    ListType,
    LookupType,
    TableType,
    TuplePool,
    die_of,
    is_numeric,
    table_type,
)
from rollin.errors import SourceError
from rollin.frontend.clarity import Clarity
from rollin.frontend.interface import ExpressionChecker
from rollin.frontend.lists import ListBuilder, item_of
from rollin.frontend.variables import Variables
from rollin.passes.conversions import END_OF_A_SLICE, total
from rollin.passes.fold import const
from rollin.syntax import surface
from rollin.syntax.surface import Expression
from rollin.values import Value

_MOST_FALLS = 20_000  # Sorted rolls that are listed to make one die of their totals.

ContainerNode: TypeAlias = (
    surface.Index | surface.Slice | surface.Items | surface.Span | surface.Lookup | surface.Faces
)


class ContainerChecker:
    def __init__(
        self,
        expressions: ExpressionChecker,
        lists: ListBuilder,
        variables: Variables,
        clarity: Clarity,
    ) -> None:
        self.expressions, self.variables, self.clarity = expressions, variables, clarity
        self.build, self.lists = lists.build, lists

    def check(self, node: ContainerNode) -> Expr:
        place = node.place
        match node:
            case surface.Index():
                holder, key = self._holder(node.holder), self.expressions.value(node.key)
                if not isinstance(key, Const):
                    self.variables.looked_up(holder)
                return self.lists.indexed(place, holder, key)
            case surface.Slice():
                items = self.lists.as_list(
                    self.lists.not_a_pool(self.expressions.infer(node.holder))
                )
                start, stop = (
                    self.expressions.whole(end) if end else const(place, default)
                    for end, default in ((node.start, 0), (node.stop, END_OF_A_SLICE))
                )
                return self.build.apply(
                    place, "slice", [items, start, stop], ListType(item_of(items))
                )
            case surface.Span():
                ends = [self.expressions.whole(node.first), self.expressions.whole(node.last)]
                return self.build.apply(place, "range", ends, ListType(WHOLE))
            case surface.Items():
                return self._items(node)
            case surface.Lookup():
                return self._table(node)
            case surface.Faces():
                return self._faces(node)
        assert_never(node)

    def _items(self, node: surface.Items) -> Expr:
        lists: list[Expr] = []
        for is_span, grouped in groupby(node.items, lambda each: isinstance(each, surface.Span)):
            run = list(grouped)
            lists += (
                map(self.expressions.infer, run)
                if is_span
                else [self.lists.list_of(node.place, list(map(self.expressions.entry, run)))]
            )
        return self.lists.joined(node.place, lists)

    def _table(self, node: surface.Lookup) -> Expr:
        keys = Keys(self._key(key) for key, _ in node.entries)
        if (at := keys.repeated()) is not None:
            raise SourceError("another key has this value too", node.entries[at][0].place)
        entries = [self.expressions.entry(value) for _, value in node.entries]
        if isinstance(block := table_type(keys, [each.type for each in entries]), BlockType):
            return self.build.apply(node.place, "tuple", entries, block)
        values, kind = self.build.unify(entries)
        return self.build.apply(node.place, "list", values, LookupType(keys, kind))

    def _key(self, node: Expression) -> Key:
        is_span = isinstance(node, surface.Span)
        ends = (
            [self.expressions.whole(node.first), self.expressions.whole(node.last)]
            if isinstance(node, surface.Span)
            else [self.expressions.value(node)]
        )
        values = [end.value for end in ends if isinstance(end, Const)]
        if len(values) < len(ends) or isinstance(ends[0].type, ListType):
            hint = "a key is a fixed number, text, tuple or range, or a param"
            raise SourceError("this cannot be a key", node.place, hint)
        if is_span and values[0] > values[1]:
            raise SourceError("this range is empty", node.place, "write its low end first")
        return Key(*values)

    def _faces(self, node: surface.Faces) -> Expr:
        """Checks the faces of `d{...}`, which are a list, or a table of faces and their weights."""
        place, written = node.place, node.faces
        if isinstance(written, surface.DiceTerm):
            return Const(place, self._totals(written), type=ListType(WHOLE))
        if surface.has_dice(written):
            hint = "to choose between dice, write d6 if d2 == 1 else d8"
            raise SourceError("a face or a weight cannot roll dice", place, hint)
        only = (
            self.expressions.infer(written.items[0])
            if isinstance(written, surface.Items) and not written.items[1:]
            else None
        )
        faces = (
            only
            if only and isinstance(only.type, ListType | TableType)
            else self.expressions.infer(written)
        )
        faces = self.lists.as_lookup(faces, place)
        if isinstance(table := faces.type, LookupType):
            if not is_numeric(table.item):
                raise SourceError("a weight is a number", place, 'as in d{"gold": 60, "gem": 40}')
            _, face = self.build.unify([const(place, key.first) for key in table.keys])
            return self.build.apply(
                place, "weighted", [Const(place, table.keys), faces], ListType(face)
            )
        kind = ListType(die_of(self.lists.pooled(faces).type))
        return self.build.apply(place, "faces", [self.build.convert(faces, kind)], kind)

    def _totals(self, term: surface.DiceTerm) -> tuple[Value, ...]:
        """The faces of `sum(2d4)!`: a side for each way that the dice can fall."""
        dice = self.expressions.infer(term)
        spec = dice.fixed if isinstance(dice, Dice) and is_numeric(dice.type) else None
        if not spec or not all(isinstance(each, Keep) for each in spec.modifiers):
            message = (
                "a total takes modifiers only if its dice are fixed, and at most kept or dropped"
            )
            hint = "write a function that tests the total and calls itself"
            raise SourceError(message, term.place, hint)
        sides = side_count(spec.die)
        if max(spec.dice, sides) > 100 or comb(spec.dice + sides - 1, sides - 1) > _MOST_FALLS:
            hint = "write a function that tests the total and calls itself"
            raise SourceError("these dice are too many to roll as one", term.place, hint)
        totals = total_weights(*spec)
        return weighted_faces(list(totals), list(totals.values()))

    def _holder(self, node: Expression) -> Expr:
        """Checks the `t` of `t[i]`. Dice that show tuples, or one drawn card, give their total."""
        typed = self.expressions.infer(node)
        is_a_tuple = isinstance(typed.type, TuplePool) and self.clarity.is_dice_or_one_card(node)
        return total(typed) if is_a_tuple else typed
