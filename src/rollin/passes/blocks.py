"""Scalar replacement: gives each key of a block a variable of its own.

The engines then see the program that its author would have written without blocks. A list of blocks
becomes one list for each key, which is called a *column*, as is one key of a single block.

    ogre["hp"] -= d8                  ogre.hp = ogre.hp - d8
    party[i]["hp"] -= 1               party.hp[i] = party.hp[i] - 1

Where a whole block is needed, as by `say`, it is put together again as a tuple.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace

from rollin.core import nodes
from rollin.core.facts import assignments, rewritten, symbols_read
from rollin.core.nodes import Apply, Assign, Block, Const, Expr, Function, Invoke, Var, var
from rollin.core.symbols import Symbol
from rollin.core.tree import N, find, map_children, substitute, walk
from rollin.core.types import BlockType, block_in
from rollin.limits import Limits
from rollin.passes.columns import column, column_type, for_each_place, is_copy, zipped
from rollin.passes.expand import WritingOut
from rollin.passes.fold import fold
from rollin.passes.partial_evaluation import propagated


def without_blocks(body: Block, limits: Limits) -> Block:
    """The statements with their blocks taken apart. The dice are drawn in the same order."""
    return _Splitter(limits).run(body) if _has_blocks(*body) else body


def _has_blocks(*trees: nodes.Node) -> bool:
    return any(isinstance(each, nodes.Typed) and block_in(each.type) for each in walk(*trees))


def _draws(*trees: nodes.Node) -> list[object]:
    """Where the trees draw dice, in order."""
    kinds = nodes.Dice | nodes.Draw | nodes.Tally | Invoke
    return [each.place for each in walk(*trees) if isinstance(each, kinds) and each.rolls]


def _kept_whole(body: Block) -> set[Symbol]:
    """The variables that are hidden, revealed or shown in a prompt, each as one thing."""
    prompts = " ".join(each.prompt for each in find(nodes.Choose, *body))
    return {
        target
        for each in find(Assign, *body)
        for target, value in zip(each.targets, each.values, strict=True)
        if isinstance(value, nodes.Effect) or f"{{{target.name}}}" in prompts
    }


class _Splitter:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._parts: dict[Symbol, list[Symbol]] = {}
        """The columns of each variable that is taken apart. They may be taken apart in turn."""
        self._whole: set[Symbol] = set()
        self._functions: dict[Function, tuple[Function, list[bool]]] = {}

    def run(self, body: Block, params: Iterable[Symbol] = ()) -> Block:
        body = propagated(body, self.limits)  # A constant table, however large, is then gone.
        self._whole |= _kept_whole(body)
        for symbol in (*params, *assignments(body)):
            self._split(symbol)
        return propagated(rewritten(body, self._statement), self.limits)

    def _split(self, symbol: Symbol) -> None:
        if (block := block_in(symbol.type)) and not (
            symbol in self._parts or symbol in self._whole
        ):
            self._parts[symbol] = [
                replace(symbol, name=f"{symbol.name}.{key}", type=column_type(symbol.type, at))
                for at, key in enumerate(block.keys)
            ]
            for part in self._parts[symbol]:
                self._split(part)

    def _leaves(self, symbol: Symbol, value: Expr) -> Iterator[tuple[Symbol, Expr]]:
        """Each variable that stands for a part of the symbol, with its part of the value."""
        if symbol not in self._parts:
            yield symbol, value
        for at, part in enumerate(self._parts.get(symbol, ())):
            yield from self._leaves(part, self._column(value, at))

    def _column(self, value: Expr, at: int) -> Expr:
        return column(value, at, self._parts)

    def _statement(self, statement: nodes.Statement) -> Block:
        if not isinstance(statement, Assign) or self._parts.keys().isdisjoint(statement.targets):
            return (self._inside(statement),)
        before: list[nodes.Statement] = []
        pairs = self._pairs(statement.targets, statement.values)
        if _draws(*(value for _, value in pairs)) != _draws(statement):
            pairs = self._pairs(
                statement.targets, [self._still(v, before) for v in statement.values]
            )
        pairs = [(s, new) for s, old in pairs if not is_copy(new := self._expression(old), s)]
        if all(later.reads.isdisjoint(dict(pairs[:at])) for at, (_, later) in enumerate(pairs)):
            return (*before, *(Assign(statement.place, (s,), (value,)) for s, value in pairs))
        return (*before, Assign(statement.place, *zip(*pairs, strict=True)))

    def _pairs(
        self, targets: Sequence[Symbol], values: Sequence[Expr]
    ) -> list[tuple[Symbol, Expr]]:
        return [leaf for pair in zip(targets, values, strict=True) for leaf in self._leaves(*pair)]

    def _still(self, value: Expr, before: list[nodes.Statement]) -> Expr:
        """The value with no dice in it, so that each column can read it. `before` rolls them."""
        place, held = value.place, Symbol("a value that is held", value.type)
        if not value.rolls:
            return value
        if not block_in(value.type):
            steps: Block = (Assign(place, (held,), (value,)),)
        elif isinstance(value, Apply):
            return value.but(args=tuple([self._still(each, before) for each in value.args]))
        elif isinstance(value, nodes.Choice):
            yes, no = ((Assign(place, (held,), (arm,)),) for arm in (value.yes, value.no))
            steps = (nodes.If(place, ((value.test, yes),), no),)
        elif isinstance(value, Invoke) and not value.function.is_recursive:
            writing = WritingOut(self.limits, lambda call: call.function is value.function)
            steps = writing.block((Assign(place, (held,), (value,)),))
        else:
            steps = (Assign(place, (held,), (value,)),)
            self._whole.add(held)
        for symbol in assignments(steps):
            self._split(symbol)
        before += rewritten(steps, self._statement)
        return var(place, held)

    def _inside(self, node: N) -> N:
        return map_children(
            node, lambda part: self._expression(part) if isinstance(part, Expr) else part
        )

    def _expression(self, node: Expr) -> Expr:
        """The expression, reading only the columns that it needs."""
        if isinstance(node, Const):
            return node
        if narrower := self._narrower(node):
            return self._expression(narrower)
        if isinstance(node, nodes.Each):
            node = self._comprehension(node)
        elif isinstance(node, Invoke):
            node = self._call(node)
        new = self._inside(node)
        # A column may be constant, although the block that it comes from is not.
        return (
            fold(new, self.limits) if new is not node or type(new) in (Apply, nodes.Each) else new
        )

    def _narrower(self, node: Expr) -> Expr | None:
        """The expression one step nearer to the columns, or None if it is as near as it can be."""
        match node:
            case Var() if node.symbol in self._parts:
                return zipped([var(node.place, s) for s in self._parts[node.symbol]], node.type)
            case Apply(op="item", args=[holder, Const(value=at)]) if type(holder.type) is BlockType:
                part = self._column(holder, at)
                is_same = isinstance(part, Apply) and part.args[:1] == (holder,)
                if not is_same and _draws(part) == _draws(node):
                    return part.but(place=node.place) if isinstance(part, Var) else part
            case Apply(op="length", args=[Var() as items]) if items.symbol in self._parts:
                return node.but(args=(self._column(items, 0),))
        return None

    def _comprehension(self, each: nodes.Each) -> nodes.Each:
        """Goes through the columns that the body reads, and passes it only those."""
        if not _has_blocks(each) or any(arg.rolls for arg in each.args):
            return each
        one, *params = each.per_item.params
        body = _given(each.per_item.body, dict(zip(params, each.args, strict=True)))
        items = each.items
        is_split = isinstance(items, Var) and items.symbol in self._parts
        if is_split or (isinstance(items, Const) and block_in(items.type)):
            items, place, item = for_each_place(items)
            body = self._expression(_given(body, {one: item}))
            items, one, body = _by_item(place, body, one.name) or (items, place, body)
        else:
            body = self._expression(body)
        captured = [symbol for symbol in symbols_read(body) if symbol is not one]
        return each.but(
            items=items,
            args=tuple(var(each.place, symbol) for symbol in captured),
            per_item=each.per_item.but(params=(one, *captured), body=body),
        )

    def _call(self, call: Invoke) -> Invoke:
        """A call of a copy of the function, which takes the columns that it reads."""
        old = call.function
        if old.is_recursive or not any(block_in(arg.type) for arg in call.args):
            return call
        if any(arg.rolls and block_in(arg.type) for arg in call.args):
            return call
        if old not in self._functions:
            body, new = self.run(old.program.body, old.program.params), copy(old)
            reads = frozenset[Symbol]().union(*(each.reads for each in body))
            params = [symbol for symbol, _ in self._pairs(old.program.params, call.args)]
            are_used = [each in reads or each in old.program.params for each in params]
            used = tuple(each for each, is_used in zip(params, are_used, strict=True) if is_used)
            new.program = old.program.but(body=body, params=used)
            new.formula = old.formula and self._expression(old.formula)
            self._functions[old] = new, are_used
        new, are_used = self._functions[old]
        pairs = zip(self._pairs(old.program.params, call.args), are_used, strict=True)
        return call.but(function=new, args=tuple(arg for (_, arg), is_used in pairs if is_used))


def _by_item(place: Symbol, body: Expr, name: str) -> tuple[Expr, Symbol, Expr] | None:
    """If the body reads just one column at `place`: that column, its item, and the body of that."""
    uses = [each for each in find(Var, body) if each.symbol is place]
    reads = [each for each in find(Apply, body) if each.op == "item" and each.args[1] in uses]
    lists = [each.args[0] for each in reads]
    if len(reads) < len(uses) or len({e.symbol if isinstance(e, Var) else e for e in lists}) != 1:
        return None
    one = Symbol(name, reads[0].type)
    return lists[0], one, substitute(body, {each: var(each.place, one) for each in reads})


def _given(body: Expr, values: dict[Symbol, Expr]) -> Expr:
    """The body with these values in place of its variables. Inner bodies have their own."""
    if isinstance(body, Var):
        return values[body.symbol].but() if body.symbol in values else body
    return map_children(
        body, lambda part: part if isinstance(part, nodes.PerDie) else _given(part, values)
    )
