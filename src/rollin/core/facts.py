"""Plain facts about statements and expressions, which passes and engines both ask for."""

from collections.abc import Callable, Iterable, Iterator
from typing import assert_never

from rollin.core import nodes
from rollin.core.builtins import BUILTINS
from rollin.core.modifiers import Unique
from rollin.core.nodes import Block, Const, Expr, Statement
from rollin.core.symbols import Symbol
from rollin.core.tree import find, walk
from rollin.core.types import ListType, LookupType, Type, join_all
from rollin.errors import Place, RunError
from rollin.values import REJECTED


def blocks_of(statement: Statement) -> tuple[Block, ...]:
    match statement:
        case nodes.If():
            return (*(body for _, body in statement.branches), statement.otherwise)
        case nodes.Loop() | nodes.For():
            return (statement.body,)
        case nodes.Assign() | nodes.Break() | nodes.Result() | nodes.Print() | nodes.Ask():
            return ()
    assert_never(statement)


def with_blocks(statement: Statement, change: Callable[[Block], Block]) -> Statement:
    """The statement with each block that is directly inside it changed."""
    match statement:
        case nodes.If():
            branches = tuple((test, change(body)) for test, body in statement.branches)
            return nodes.If(statement.place, branches, change(statement.otherwise))
        case nodes.Loop() | nodes.For():
            return statement.but(body=change(statement.body))
        case nodes.Assign() | nodes.Break() | nodes.Result() | nodes.Print() | nodes.Ask():
            return statement
    assert_never(statement)


def fresh(statement: Statement) -> Statement:
    """A copy of a statement with a new identity, since analyses key their facts by statement."""
    return with_blocks(statement.but(), lambda body: tuple(map(fresh, body)))


def rewritten(body: Block, change: Callable[[Statement], Block]) -> Block:
    """Each statement, inner ones first, replaced by what `change` gives for it."""
    inside = (with_blocks(each, lambda block: rewritten(block, change)) for each in body)
    return tuple(new for statement in inside for new in change(statement))


def targets_of(statement: Statement) -> tuple[Symbol, ...]:
    """The variables that a statement sets itself, apart from its blocks."""
    match statement:
        case nodes.Assign():
            return statement.targets
        case nodes.For():
            return (statement.counter,)
        case nodes.Ask():
            return (statement.target,)
        case nodes.If() | nodes.Loop() | nodes.Break() | nodes.Result() | nodes.Print():
            return ()
    assert_never(statement)


def statements_in(body: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement, however deeply it is nested."""
    for statement in body:
        yield statement
        for block in blocks_of(statement):
            yield from statements_in(block)


def assignments(body: Iterable[Statement]) -> list[Symbol]:
    """The variables that the statements assign, once for each assignment, at any depth."""
    return [target for statement in statements_in(body) for target in targets_of(statement)]


def values_given(body: Block) -> dict[Symbol, list[Expr]]:
    """Every value that each variable is given. A `for` or an `ask` gives a `Supplied`."""
    values: dict[Symbol, list[Expr]] = {}
    for statement in statements_in(body):
        for at, target in enumerate(targets_of(statement)):
            supplied = nodes.Supplied(statement.place, type=target.type)
            value = statement.values[at] if isinstance(statement, nodes.Assign) else supplied
            values.setdefault(target, []).append(value)
    return values


def breaks(body: Block) -> set[Statement]:
    """The `break`s of the loop with this body, and not those of loops inside it."""
    inner = (block for each in body if isinstance(each, nodes.If) for block in blocks_of(each))
    own: set[Statement] = {each for each in body if isinstance(each, nodes.Break)}
    return own.union(*map(breaks, inner))


def leaves_early(body: Block) -> bool:
    return bool(breaks(body)) or any(isinstance(each, nodes.Result) for each in statements_in(body))


def is_open_ended(loop: nodes.Loop | nodes.For) -> bool:
    """Whether the number of passes is unknown when the loop begins."""
    return isinstance(loop, nodes.Loop) or leaves_early(loop.body)


def fixed_passes(loop: nodes.For) -> range | None:
    """The counter's values, if the loop's ends are constants."""
    first, last = loop.first, loop.last
    return (
        range(first.value, last.value + 1)
        if isinstance(first, Const) and isinstance(last, Const)
        else None
    )


def may_fail(node: nodes.Node) -> bool:
    """Whether evaluating this could be an error, other than by passing a limit."""
    return any(_fails_here(each) for each in walk(node) if isinstance(each, Expr))


def _fails_here(node: Expr) -> bool:
    match node:
        case nodes.Var():
            return node.symbol.may_be_unset
        case nodes.Chain():
            # Dividing by a constant other than 0 is safe.
            return any(
                BUILTINS[op].may_fail
                and (op == "**" or not (isinstance(right, Const) and right.value))
                for op, right in zip(node.ops, node.operands[1:], strict=True)
            )
        case nodes.Apply() | nodes.Query():
            return BUILTINS[node.op].may_fail
        case nodes.Dice():
            return not node.fixed or any(isinstance(each, Unique) for each in node.modifiers[1:])
        case nodes.Group():
            return bool(node.operands)
        case nodes.Tally() | nodes.Effect():
            return True
        case nodes.Draw():
            match node.count, node.deck:
                case Const(value=count), nodes.Apply(args=[Const(value=cards)]):
                    return not 0 <= count <= len(cards)
            return True
        case nodes.Invoke():
            return node.function.may_fail
        case Const() | nodes.Compare() | nodes.Logic() | nodes.Choice() | nodes.Each():
            return False
    assert_never(node)


def added_to(symbol: Symbol, value: Expr) -> list[tuple[str, Expr]] | None:
    """The signed terms that `value` adds to the variable, or None if it is not such a sum.

    For the variable x, `x + a - b` gives `[("+", a), ("-", b)]`.
    """
    if (
        not isinstance(value, nodes.Chain)
        or not set(value.ops) <= {"+", "-"}
        or symbol.may_be_unset
    ):
        return None
    terms = list(zip(("+", *value.ops), value.operands, strict=True))
    for at, (op, term) in enumerate(terms):
        if op == "+" and isinstance(term, nodes.Var) and term.symbol is symbol:
            return terms[:at] + terms[at + 1 :]
    return None


def changes_in_place(statement: nodes.Assign) -> nodes.Apply | None:
    """The new value, if the statement is `t[i] = x` or `t += [x]` and needs no copy of t.

    That holds when t surely has a value, and its items are not lists.
    """
    match statement.targets, statement.values:
        case [target], [nodes.Apply(op="with item" | "join", args=[nodes.Var() as old, *_]) as new]:
            kind = target.type
            is_flat = isinstance(kind, ListType | LookupType) and not isinstance(
                kind.item, ListType
            )
            is_same = old.symbol is target and not target.may_be_unset
            return new if is_flat and is_same else None
    return None


def is_rejection(statement: nodes.Node) -> bool:
    """Whether the statement is the `Result` that ends a run whose `given` does not hold."""
    value = statement.value if isinstance(statement, nodes.Result) else None
    return isinstance(value, Const) and value.value is REJECTED


def rejections(body: Iterable[Statement]) -> list[Statement]:
    return list(filter(is_rejection, statements_in(body)))


def always_leaves(body: Block) -> bool:
    """Whether no run goes on past the end of this block."""
    return any(
        isinstance(each, nodes.Break | nodes.Result)
        or (isinstance(each, nodes.If) and all(map(always_leaves, blocks_of(each))))
        or (isinstance(each, nodes.Loop) and not breaks(each.body))
        for each in body
    )


def no_result(program: nodes.Program) -> RunError:
    """The error for a run that gets to the end of a program whose results are being counted."""
    hint = "add a last 'result' line for that case"
    return RunError("a run can reach the end without a result", program.body[-1].place, hint)


def functions_in(*trees: nodes.Node) -> list[nodes.Function]:
    """The functions that these trees call, directly or through other functions."""
    found = list(dict.fromkeys(call.function for call in find(nodes.Invoke, *trees)))
    seen = set(found)
    for function in found:
        for call in find(nodes.Invoke, function.program):
            if call.function not in seen:
                seen.add(call.function)
                found.append(call.function)
    return found


def symbols_read(*values: Expr) -> tuple[Symbol, ...]:
    """The variables that the expressions read, in the order of their first use."""
    uses = (use for each in values for use in find(nodes.Var, each) if use.symbol in each.reads)
    return tuple(dict.fromkeys(use.symbol for use in uses))


def type_of_results(program: nodes.Program) -> Type | None:
    """The join of the types of the program's results; None if no type holds them all."""
    return join_all(each.value.type for each in find(nodes.Result, program))


def draws_dice(tree: nodes.Node) -> bool:
    """Whether the tree, or any function that it calls, really draws dice or cards.

    `rolls` is broader: it is also true of a call that only runs statements.
    """
    parts = walk(tree, *(function.program for function in functions_in(tree)))
    return tree.rolls and any(
        isinstance(each, nodes.Dice | nodes.Draw | nodes.Tally) for each in parts
    )


def never_holds(given: Place) -> RunError:
    hint = "no run passes every 'given', so there is nothing to count"
    return RunError("this can never hold", given, hint)
