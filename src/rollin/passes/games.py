"""Passes over a game in the core, which make its positions small.

A position is the values of the variables that matter at a choice.
"""

from collections.abc import Mapping
from itertools import count

from rollin.core import nodes
from rollin.core.facts import (
    assignments,
    draws_dice,
    fixed_passes,
    rewritten,
    values_given,
    with_blocks,
)
from rollin.core.nodes import (
    Apply,
    Assign,
    Block,
    Chain,
    Choose,
    Const,
    Expr,
    Program,
    Statement,
    Var,
)
from rollin.core.symbols import Symbol
from rollin.core.tree import Tree, find, map_children, substitute
from rollin.core.types import TRUTH, ListType
from rollin.errors import RunError
from rollin.passes.conversions import TOTALS, total_within
from rollin.passes.flow import as_loop
from rollin.passes.pool_use import totals_only
from rollin.passes.single_dice import with_sure_faces
from rollin.results.about import params_text
from rollin.values import AnyValue, show

_MOST_OPTIONS_NAMED = 12
RULE_GIVES = "what the rule gives"
"""The name of the temporary that holds a rule's answer, if that is worked out before the choice."""


def choices_in(*trees: Tree) -> list[Choose]:
    return find(Choose, *trees)


def has_secrets(program: Program) -> bool:
    return bool(find(nodes.Hide, program))


def is_bluffing(program: Program) -> bool:
    """Whether one side may know what the other does not, so that strategies must be mixed."""
    return any(each.secrets is not None for each in find(nodes.Observe, program))


def as_game(program: Program, goal: str) -> Program:
    """The program with as little as can be in each position, and with its choices numbered."""
    body = totals_only(tuple(map(_totals_within, program.body)))  # type: ignore[arg-type]
    body, numbers = with_sure_faces(body), count()

    def numbered(statement: Statement) -> Block:
        match statement:
            case Assign(values=[Choose() as choice]):
                return (statement.but(values=(choice.but(number=next(numbers)),)),)
        return (statement,)

    body = rewritten(_counting_openly(_options_in_place(body)), numbered)
    return program.but(body=body, goal=goal)


def without_rules(program: Program) -> Program:
    return substitute(program, {each: each.but(pick=None) for each in choices_in(program)})


def _totals_within(node: nodes.Node) -> nodes.Node:
    """Moves totals inward: `sum(x if keep else 3d6)` is `sum(x) if keep else sum(3d6)`.

    A position then needs only the total of x, and not its dice.
    """
    node = map_children(node, _totals_within)
    for at, param in enumerate(node.per_item.params[1:] if isinstance(node, nodes.Each) else ()):
        node = _passing_total(node, at, param)  # type: ignore[arg-type]
    is_total = isinstance(node, nodes.Query) and node.op in TOTALS
    return (
        total_within(pool) if is_total and isinstance(pool := node.parts[0], nodes.Choice) else node
    )


def _passing_total(each: nodes.Each, at: int, param: Symbol) -> nodes.Each:
    """Passes a comprehension the total of its argument `at`, if it only adds that pool up."""
    body, params = each.per_item.body, each.per_item.params
    uses = [use for use in find(Var, body) if use.symbol is param]
    sums = [query for query in find(nodes.Query, body) if query.op in TOTALS and query.pool in uses]
    if not sums or len(sums) < len(uses):
        return each
    summed = Symbol(param.name, sums[0].type)
    per_item = each.per_item.but(
        params=tuple(summed if old is param else old for old in params),
        body=substitute(body, {query: nodes.var(query.place, summed) for query in sums}),
    )
    args = (*each.args[:at], total_within(each.args[at]), *each.args[at + 1 :])
    return each.but(args=args, per_item=per_item)


def _options_in_place(body: Block) -> Block:
    """Replaces a variable that holds a choice's options with the expression it was given.

    After `moves = subsets(hand)`, a choice among `moves` then has `hand` in its position, and not
    the whole list of moves.
    """
    done: list[Statement] = []
    named: dict[Symbol, Expr] = {}
    for statement in body:
        # A choice is two statements: one finds a place among the options, and the next takes it.
        if any(isinstance(each, Assign) and choices_in(each) for each in (*done[-1:], statement)):
            lists = [each.options for each in choices_in(statement)]
            lists += [e.args[0] for e in find(Apply, statement) if e.op in ("item", "place among")]
            known = {v: named[v.symbol] for v in lists if isinstance(v, Var) and v.symbol in named}
            statement = substitute(statement, known)
        changed = set(assignments([statement]))
        named = {s: v for s, v in named.items() if changed.isdisjoint({s, *v.reads})}
        match statement:
            case Assign(targets=[target], values=[value]) if isinstance(value.type, ListType):
                if not draws_dice(value) and target not in value.reads:
                    named[target] = value
        done.append(with_blocks(statement, _options_in_place))
    return tuple(done)


def _counting_openly(body: Block) -> Block:
    """Lowers each `for` that holds a choice to a `Loop` with its count in a variable.

    How far the loop has got is part of a position, and a position holds only variables.
    """
    lowered: list[Statement] = []
    for statement in body:
        statement = with_blocks(statement, _counting_openly)
        if not isinstance(statement, nodes.For) or not choices_in(statement):
            lowered.append(statement)
        elif (passes := fixed_passes(statement)) and statement.counter not in assignments(
            statement.body
        ):
            place, counter = statement.place, statement.counter
            is_over = Apply(place, ">=", (nodes.var(place, counter), statement.last), type=TRUTH)
            following = Chain(place, (nodes.var(place, counter), Const(place, 1)), ("+",))
            head = nodes.If(place, ((is_over, (nodes.Break(place),)),))
            step = Assign(place, (counter,), (following,))
            lowered.append(Assign(place, (counter,), (Const(place, passes.start - 1),)))
            lowered.append(nodes.Loop(place, (head, step, *statement.body)))
        else:
            lowered += as_loop(statement)
    return tuple(lowered)


def pass_counters(program: Program) -> set[Symbol]:
    """The variables that only count a loop's passes, as a `for` does, and stop at its last."""
    found, values = set(), values_given(program.body)
    for loop in find(nodes.Loop, program):
        match loop.body[:2]:
            case [
                nodes.If(
                    branches=[(Apply(op=">=", args=[Var() as old, Const()]), [nodes.Break()])]
                ),
                Assign(targets=[new], values=[Chain(ops=["+"], operands=[Var(), Const(value=1)])]),
            ] if old.symbol is new and len(values[new]) == 2:
                found.add(new)
    return found


def no_options(choice: Choose, position: Mapping[str, AnyValue]) -> RunError:
    position = {name: value for name, value in position.items() if name != RULE_GIVES}
    where = f" when {params_text(position)}" * bool(position)
    hint = "test for that first, as in: if len(moves) == 0: break"
    return RunError(f"there is nothing to choose from{where}", choice.place, hint)


def illegal_rule(
    choice: Choose, options: AnyValue, given: AnyValue, position: Mapping[str, AnyValue]
) -> RunError:
    """The error for a rule of thumb that gives something that is not one of the options."""
    if not options:
        return no_options(choice, position)
    position = {name: value for name, value in position.items() if name != RULE_GIVES}
    when = f", when {params_text(position)}" * bool(position)
    message = f"the rule for {choice.name} gives {show(given)} at {choice.place.where}{when}"
    listed = ", ".join(map(show, options[:_MOST_OPTIONS_NAMED])) + ", ..." * bool(
        options[_MOST_OPTIONS_NAMED:]
    )
    return RunError(
        f"{message}, which is not an option",
        (choice.pick or choice).place,
        f"the options there are {listed}",
    )
