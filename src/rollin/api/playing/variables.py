"""A game's variables as they stand, and the board that is drawn from them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from rollin.core import nodes
from rollin.core.facts import draws_dice, statements_in, values_given
from rollin.core.symbols import Symbol
from rollin.core.tables import with_keys
from rollin.core.tree import find, walk
from rollin.core.types import POOL, ListType, may_be, outline_of
from rollin.passes.games import choices_in
from rollin.passes.liveness import Liveness
from rollin.render.numbers import spoken
from rollin.results.board import Board, HeldDice
from rollin.results.roll import Term
from rollin.values import AnyValue, List, Value, ascending, show

_MOST_DICE, _LONGEST_VALUE = 30, 200


class BoardPlan:
    """Which of a game's variables are worth showing at each choice, from its source alone."""

    def __init__(self, program: nodes.Program, left_out: Iterable[Symbol]) -> None:
        given, fixed = values_given(program.body), set(left_out)
        for symbol, (value, *others) in given.items():
            is_made = draws_dice(value) or find(nodes.Effect, value) or not value.reads <= fixed
            fixed.update([symbol] * (not others and not is_made))
        fixed |= _lists_of_options(program)
        self.shown = [each for each in given if label(each.name) and each not in fixed]
        self.rolled = {each for each in given if any(map(draws_dice, given[each]))}
        # With every line kept, a list that is only added to is live: the player wants to see it.
        live = Liveness(program.body, keeps=set(walk(program))).live  # type: ignore[arg-type]
        self.live = {
            choice.number: live[each].before
            for each in statements_in(program.body)
            if isinstance(each, nodes.Assign) and each in live
            for choice in choices_in(each)
        }


def _lists_of_options(program: nodes.Program) -> set[Symbol]:
    """The lists that are made only to be chosen from. The choice itself shows them."""
    places = {each.place for each in choices_in(program)}
    lines = [e for e in statements_in(program.body) if isinstance(e, nodes.Assign | nodes.Result)]
    offered, used = (
        {symbol for each in lines if (each.place in places) == is_choice for symbol in each.reads}
        for is_choice in (True, False)
    )
    return {each for each in offered - used if isinstance(each.type, ListType)}


class Standing:
    """The value of each variable so far in one game."""

    def __init__(self, plan: BoardPlan) -> None:
        self._plan = plan
        self.values: dict[Symbol, AnyValue] = {}
        self._dice: dict[Symbol, HeldDice] = {}
        self.latest: Symbol | None = None
        """The player's latest roll. It is on the board even if nothing reads it again."""

    def set(
        self, symbol: Symbol, source: nodes.Expr, value: AnyValue, terms: Sequence[Term]
    ) -> None:
        sides = {each.sides for each in terms} or {
            self._dice[each].sides for each in source.reads if each in self._dice
        }
        rolled = [die.value for term in terms for die in term.dice if die.kept]
        self.values[symbol] = value = with_keys(as_in_a_position(value), outline_of(symbol.type))
        if isinstance(source, nodes.Var) and source.symbol is symbol:
            return  # It has only been revealed.
        self._dice.pop(symbol, None)
        if may_be(symbol.type, POOL) and isinstance(value, tuple):
            kept = Counter(value) - Counter(rolled) if terms else Counter[Value]()
            faces = [
                *ascending([*kept.elements()]),
                *ascending([*(Counter(value) - kept).elements()]),
            ]
        elif len(terms) == 1 and value == terms[0].total and _is_only_dice(source):
            faces, kept = rolled, Counter()
        else:
            return
        if 0 < len(faces) <= _MOST_DICE:
            own = sides.pop() if len(sides) == 1 else None
            self._dice[symbol] = HeldDice(label(symbol.name), faces, own, kept.total())

    def board(self, symbols: frozenset[Symbol], hidden: frozenset[Symbol] = frozenset()) -> Board:
        """A hidden roll is marked whether or not it was made, since that could give it away."""
        dice, table = list[HeldDice](), dict[str, str]()
        for each in self._plan.shown:
            if each in hidden:
                table |= {label(each.name): "?"} if each in symbols & self._plan.rolled else {}
            elif each in symbols and each in self._dice:
                dice.append(self._dice[each])
            elif each in symbols and each in self.values:
                table[label(each.name)] = in_words(self.values[each])
        if not dice and self.latest in self._dice and self.latest not in hidden:
            dice.append(self._dice[self.latest])
        return Board(dice, list(table.items()))

    def filled_in(self, prompt: str, hidden: frozenset[Symbol]) -> str:
        known = {s.name: "?" if s in hidden else in_words(v) for s, v in self.values.items()}
        return re.sub(r"\{(\w+)\}", lambda hole: known.get(hole[1], "?"), prompt)


def _is_only_dice(source: nodes.Node) -> bool:
    is_wrapper = isinstance(source, nodes.Hide | nodes.Query)
    return (
        _is_only_dice(source.parts[0])
        if is_wrapper
        else isinstance(source, nodes.Dice | nodes.Draw)
    )


def hand_for(options: Sequence[AnyValue], board: Board) -> HeldDice | None:
    """The fewest dice on the board that hold all the options' dice; or else just those dice."""
    usable = reduce(or_, map(Counter, options), Counter[Value]())
    hands = (each for each in board.dice if Counter(each.faces) >= usable)
    loose = HeldDice("", ascending(list(usable.elements())))
    hand = min(hands, key=lambda each: len(each.faces), default=loose)
    return hand if 0 < len(hand.faces) <= _MOST_DICE else None


def label(name: str) -> str:
    """A variable's name in words, as "ogre hp" for a block's key; empty for a temporary."""
    return re.sub("[_.]", " ", name).strip() if name.partition(".")[0].isidentifier() else ""


def in_words(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    is_list = type(value) is List and value and not any(isinstance(e, tuple) for e in value)
    if isinstance(value, tuple) and is_list:
        is_deck = len(value) > 2 * len(set(value))
        text = spoken(tuple(ascending(value))) if is_deck else ", ".join(map(in_words, value))
    else:
        text = spoken(value) if isinstance(value, tuple) else show(value)
    return text[:_LONGEST_VALUE] + "…" * bool(text[_LONGEST_VALUE:])


def as_in_a_position(value: AnyValue) -> AnyValue:
    """The roller holds a pool as a list, in the order rolled. A position has it highest first."""
    if type(value) is list:
        return tuple(ascending(list(map(as_in_a_position, value)))[::-1])
    return type(value)(map(as_in_a_position, value)) if type(value) in (tuple, List) else value
