"""Rules of thumb in the core: what each reads, and how those that roll or call Python are run.

The checker leaves a rule in its choice's `pick`, in one of three forms:

    place among(options, value, are_pools)    a rule that is text
    place by(Asking, variables...)            a Python function
    place by()                                `random`

So best play can ignore a rule by dropping the pick. Before a rule is followed,
`with_rules_worked_out` moves its dice or its call to a statement before the choice. Every engine
can then take a pick to be a plain function of the position, which may be evaluated twice.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rollin.core import nodes
from rollin.core.facts import draws_dice, rewritten, with_blocks
from rollin.core.nodes import Apply, Assign, Block, Choose, Const, Expr, Program, Statement, var
from rollin.core.symbols import Symbol
from rollin.core.tables import with_keys
from rollin.core.tree import find, map_children
from rollin.core.types import (
    POOL,
    WHOLE,
    ListType,
    TableType,
    Type,
    kinds_by_key,
    length_of,
    may_be,
    outline_of,
)
from rollin.errors import InputError, RunError
from rollin.passes.conversions import total
from rollin.passes.games import RULE_GIVES, illegal_rule, no_options
from rollin.results.about import params_text
from rollin.values import AnyValue, ascending, from_python


class Asking:
    """How to call a rule that is a Python function, with a dict of the variables in `names`."""

    def __init__(self, answer: Callable[[dict[str, object]], object], names: Sequence[str]) -> None:
        self.answer, self.names = answer, names


def read_by_rule(choice: Choose) -> frozenset[Symbol]:
    """The variables that the choice's rule reads. The options do not count, as they are seen."""
    match choice.pick:
        case Apply(op="place among", args=[_, value, _]):
            return value.reads
    return choice.pick.reads if choice.pick else frozenset()


def python_rules_in(program: Program) -> list[Apply]:
    """The calls of rules that are Python functions, once the rules have been worked out."""
    return [each for each in find(Apply, program) if each.op == "place by"]


def with_rules_worked_out(program: Program) -> Program:
    """The program with each rule's dice rolled, or its function called, just before its choice."""

    def change(statement: Statement) -> Block:
        match statement:
            case Assign(values=[Choose(pick=Apply() as pick) as choice]):
                if pick.op == "place among" and not draws_dice(pick.args[1]):
                    return (statement,)
            case _:
                return (statement,)
        place = pick.place
        value = pick.args[1] if pick.op == "place among" else _index(choice, pick)
        held: Expr = var(place, symbol := Symbol(RULE_GIVES, value.type))
        if pick.op == "place among":
            held = pick.but(args=(pick.args[0], held, pick.args[2]))
        ruled = statement.but(values=(choice.but(pick=held),))
        return Assign(place, (symbol,), (value,)), ruled

    return program.but(body=rewritten(program.body, change))


def with_options_held(body: Block) -> Block:
    """Works out the options of each ruled choice once, into a temporary.

    A rule in words, its check and the line that takes the option all repeat the list of options.
    """
    done: list[Statement] = []
    held: dict[object, Symbol] = {}

    def shared(node: nodes.Node) -> nodes.Node:
        if isinstance(node, nodes.PerDie):
            return node
        is_list = isinstance(node, nodes.Typed) and isinstance(node.type, ListType)
        symbol = held.get(_form(node, {})) if is_list else None
        return var(node.place, symbol) if symbol else map_children(node, shared)

    for statement in body:
        match statement:
            case Assign(values=[Choose(pick=pick, options=options) as choice]) if pick:
                place, held = choice.place, {}
                if not isinstance(options, Const | nodes.Var):
                    held = {_form(options, {}): Symbol("the options", options.type)}
                    done.append(Assign(place, tuple(held.values()), (options,)))
                done.append(map_children(statement, shared))
            case Assign() if held:
                done.append(map_children(statement, shared))
                held = {}
            case _:
                done.append(with_blocks(statement, with_options_held))
                held = {}
    return tuple(done)


def _form(part: object, params: dict[Symbol, int]) -> object:
    """A key that is equal for two copies of one expression, whose comprehensions' names differ."""
    if isinstance(part, nodes.Const):
        return part.type, part.value if callable(part.value) else repr(part.value)
    if isinstance(part, nodes.PerDie):
        params = {each: at for at, each in enumerate(part.params)}
    if isinstance(part, nodes.Node):
        fields = (getattr(part, name) for name in part.field_names if name != "place")
        return type(part), _form(tuple(fields), params)
    if type(part) is tuple:
        return tuple(_form(each, params) for each in part)
    return params.get(part, part) if isinstance(part, Symbol) else part


def _index(choice: Choose, pick: Apply) -> Expr:
    """An expression for the place of the option that `random` or a Python function takes."""
    place, options = pick.place, choice.options
    if pick.args:
        asking, *read = pick.args
        assert isinstance(asking, Const)
        asked = _Asked(choice, asking.value, [each.type for each in read])
        return pick.but(args=(Const(place, asked.place), options, *read))
    one, size = Const(place, 1), length_of(options.type)
    if size:
        spec = nodes.DiceSpec(1, size, ())
        die = nodes.Dice(place, one, Const(place, size), fixed=spec, type=POOL | WHOLE)
    else:  # With no options, it is the choice that must fail and not the die.
        sides = Apply(place, "max", (Apply(place, "length", (options,)), one.but()))
        die = nodes.Dice(place, one, sides, type=POOL | WHOLE)
    return nodes.Chain(place, (total(die), one.but()), ("-",))


class _Asked(NamedTuple):
    """A Python function at one choice, with the types of the variables that it reads."""

    choice: Choose
    asking: Asking
    kinds: Sequence[Type]

    def place(self, options: AnyValue, *values: AnyValue) -> int:
        choice, kind = self.choice, self.choice.options.type
        assert choice.pick and isinstance(kind, ListType)
        shown = map(with_keys, values, map(outline_of, self.kinds))
        position = dict(zip(self.asking.names, shown, strict=True))
        if not options:
            raise no_options(choice, position)
        plain = dict(zip(position, map(_plain, values, self.kinds), strict=True))
        try:
            answer = self.asking.answer({"options": _plain(options, kind), **plain})
        except Exception as error:
            when = f", when {params_text(position)}" * bool(position)
            message = f"the rule for {choice.name} raised {error!r} at line {choice.place.line}"
            raise RunError(message + when, choice.pick.place) from error
        if outline_of(kind) and isinstance(answer, dict | list | tuple):
            # The function may have changed the list that it was given, so this is a new one.
            if answer in (tables := _plain(options, kind)):
                return int(tables.index(answer))
            raise illegal_rule(choice, options, repr(answer), position)
        try:
            given, listed = from_python(answer, "a rule's answer"), list(options)
        except InputError:
            raise illegal_rule(choice, options, repr(answer), position) from None
        if kind.item and may_be(kind.item, POOL):
            dice = Counter(given if isinstance(given, tuple) else [given])
            places = [at for at, each in enumerate(listed) if Counter(each) == dice]
            if places:
                return places[0]
        elif given in listed:
            return listed.index(given)
        raise illegal_rule(choice, options, given, position)


def _plain(value: AnyValue, kind: Type | None) -> AnyValue:
    """A value as Python writes it. A pool is a list of its dice, highest first."""
    if isinstance(kind, ListType):
        return [_plain(each, kind.item) for each in value]
    if isinstance(kind, TableType):
        pairs = zip(kinds_by_key(kind).items(), value, strict=True)
        return {each: _plain(item, its) for (key, its), item in pairs for each in key.values}
    if isinstance(kind, tuple):
        return tuple(map(_plain, value, kind))
    return ascending(value)[::-1] if kind and may_be(kind, POOL) else value
