"""Dice terms, groups, draws of cards and questions about pools, to kernel code.

A small fixed term is tabulated: `4d6kh3` is one draw from 1,296, and a `Known` pool for each fall.
A sum of many plain dice is cut into such pieces: `10d6` is two look-ups of four dice and one of
two. Anything else, such as `3d6!`, is rolled die by die into a buffer, by `pools`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from rollin.core import nodes
from rollin.core.closures import Closures
from rollin.core.costs import ITEMS_IN_A_STEP, die_cost
from rollin.core.modifiers import (
    Clamp,
    Keep,
    Modifier,
    Sides,
    bound,
    chosen,
    clamped,
    faces_of,
    side_count,
)
from rollin.core.nodes import Dice, Expr
from rollin.core.types import (
    FRACTION,
    POOL,
    TEXT,
    TRUTH,
    WHOLE,
    ListType,
    Type,
    die_of,
    is_numeric,
    may_be,
)
from rollin.simulator.compiler.emitter import Code, Known, Staged, dice_per_index, tabulate
from rollin.simulator.compiler.pools import DRAWING, Pool, TermWriter
from rollin.simulator.compiler.toolkit import Toolkit
from rollin.simulator.compiler.words import NotCompilableError
from rollin.values import AnyValue, Weighted, ascending

_SUMS = ("total", "score", "tuple total")
_ENDS = {"max die": ">", "min die": "<"}


class DiceWriter:
    """`value` compiles the expressions within a term, such as the `n + 1` of `(n + 1)d6`."""

    def __init__(self, kit: Toolkit, value: Callable[[Expr], Staged]) -> None:
        self.out, self.variables, self.charges = kit.out, kit.variables, kit.charges
        self.arithmetic, self.pools, self.lists = kit.arithmetic, kit.pools, kit.lists
        self.operations, self.most_sides = kit.operations, kit.most_sides
        self.value = value

    def _sides(self, die: Sides) -> int:
        sides = side_count(die)
        if sides > self.most_sides:
            raise NotCompilableError("a die with too many sides")
        return sides

    def _drawn_at_once(
        self, die: Sides, count: int, modifiers: Sequence[Modifier], cost: int
    ) -> Known:
        """Generates one random draw for a few dice, and tabulates what the modifiers leave.

        For `4d6kh3` the table has the three kept dice for each of the 1,296 rolls. Each die counts
        `cost` steps toward the limit on work.
        """
        self.charges.add(count * cost)
        falls = self.out.draw(self._sides(die), count) if count else Known([()], POOL | WHOLE)
        pools = list(product(faces_of(die), repeat=count)) if count else [()]
        for modifier in modifiers:
            if isinstance(modifier, Clamp):
                pools = [tuple(clamped(die, [modifier]) for die in pool) for pool in pools]
            else:
                pools = [chosen(pool, [modifier]) for pool in pools]
        return falls._replace(values=pools)

    def term(self, node: Dice) -> Staged:
        """Compiles a dice term such as `4d6kh3`, and gives the pool of dice that it leaves."""
        out = self.out
        draws_more = any(isinstance(modifier, DRAWING) for modifier in node.modifiers)
        if (
            (fixed := node.fixed)
            and not draws_more
            and fixed.dice <= dice_per_index(self._sides(fixed.die))
        ):
            return self._drawn_at_once(
                fixed.die, fixed.dice, fixed.modifiers, die_cost(node)
            )._replace(type=node.type)
        (count,) = self.arithmetic.apply("whole", [self.value(node.count)], WHOLE).words
        count = str(fixed.dice) if fixed else count
        out.hand_back_if(f"({count} < 0) | ({count} > {self.pools.capacity})")
        given = self.value(node.die)
        constant = given.values[0] if isinstance(given, Known) and not given.batch else None
        die: Sides | str
        if isinstance(constant, tuple) or (type(constant) is int and constant > 0):
            self._sides(constant)
            die = constant
            if isinstance(constant, tuple):
                codes = tuple(out.codes.encode(face, die_of(node.type)) for face in constant)
                die = (
                    Weighted.of(dict(zip(codes, constant.weights, strict=True)))
                    if isinstance(constant, Weighted)
                    else codes
                )
        elif isinstance(node.die.type, ListType):
            raise NotCompilableError("a die whose faces are worked out from other dice")
        else:
            (die,) = self.arithmetic.apply("whole", [given], WHOLE).words
            out.hand_back_if(f"({die} < 1) | ({die} > {self.most_sides})")
        operands = [out.words(self.value(operand))[0] for operand in node.operands]
        term = TermWriter(self.pools, die, count, operands)
        for modifier in () if fixed else node.modifiers:
            term.must_end(modifier)
        with out.each(count) as at:
            out.line(f"{term.pool.dice}[{at}] = {term.face()}")
        pool = term.modify(node.modifiers)
        self.charges.add(f"{term.drawn} * {die_cost(node)}")
        return Code(pool, node.type)

    def group(self, node: nodes.Group) -> Staged:
        """Compiles a group of rolls, such as `{d6, d8}kh1`, and gives the dice that it leaves.

        Its modifiers act on the members' values, or on all their dice if the group merges them.
        """
        members = [self.value(member) for member in node.members]
        operands = [self.value(operand) for operand in node.operands]

        def gather(*values: AnyValue) -> AnyValue:
            values, numbers = values[: len(members)], values[len(members) :]
            dice = [die for pool in values for die in pool] if node.spread else values
            return chosen(dice, bound(node.modifiers, numbers))

        if known := tabulate(gather, members + operands, node.type):
            self.charges.add(sum(map(_most_dice, members)) * die_cost(node))
            return known
        if len(members) > self.pools.capacity or (
            node.modifiers
            and die_of(node.type) != WHOLE
            and not all(isinstance(each, Keep) for each in node.modifiers)
        ):
            raise NotCompilableError("a group of fractions")
        words = [self.out.words(operand)[0] for operand in operands]
        term = TermWriter(self.pools, 1, "0" if node.spread else str(len(members)), words)
        for at, member in enumerate(members):
            if node.spread:
                self.pools.append(term.pool, Pool(*self.out.words(member, node.type)))
            else:
                self.out.line(
                    f"{term.pool.dice}[{at}] = {self.out.code(member, die_of(node.type))}"
                )
        self.charges.add(f"{term.pool.size} * {die_cost(node)}")
        return Code(term.modify(node.modifiers), node.type)

    def query(self, node: nodes.Query) -> Staged:
        """Compiles a question about a pool of dice, such as its total or its highest die."""
        question = Closures({}, self.operations).question(node)
        if (
            node.op in _SUMS
            and (node.op == "tuple total" or not node.args)
            and (total := self._chunked(node, question))
        ):
            return total
        # A total of tuples has its dice's type, in which a count of truths would not fit.
        adds_truths = (
            node.op == "tuple total" and isinstance(node.type, tuple) and TRUTH in node.type
        )
        if node.op in (*_SUMS, *_ENDS) and not adds_truths and (items := self._listed(node.pool)):
            return self._of_items(node, question, items)
        given, args = self.value(node.pool), [self.value(arg) for arg in node.args]
        cost = die_cost(node)
        if known := tabulate(question, [given, *args], node.type):
            self.charges.add(_most_dice(given) * (cost + sum(map(_most_dice, args))))
            return known
        if isinstance(node.type, tuple) and any(isinstance(each, tuple) for each in node.type):
            raise NotCompilableError("dice that show tuples of tuples")
        pool = Pool(*self.out.words(given, node.pool.type))
        inner = [self.out.words(arg)[1] for arg in args if may_be(arg.type, POOL)]
        self.charges.add(f"{pool.size} * ({' + '.join([str(cost), *inner])})")
        die = die_of(node.pool.type)
        if node.op in ("sorted", "highest first", "sets"):
            return self._in_order(node.op, pool, die, node.type)
        if node.op == "subsets":
            return self.lists.subsets(self.pools.ranked(pool), pool.size, node.type)
        if node.op == "straight" and die != WHOLE:
            raise NotCompilableError("a straight of fractions")
        if node.op not in _SUMS:
            word = self.pools.query(node.op, pool, [self.out.words(arg, WHOLE)[0] for arg in args])
            return (
                Code((word,), WHOLE) if node.op in ("len", "matches") else self.out.face(word, die)
            )
        return self._sum(node, pool.size, lambda at: self.out.face(f"{pool.dice}[{at}]", die), args)

    def _listed(self, pool: Expr) -> Staged | None:
        """The fractions or tuples that a pool is made from, as a list; None for any other pool.

        A kernel's pool can hold only those that are constants, but a list can hold any.
        """
        die = die_of(pool.type)
        is_flat = isinstance(die, tuple) and all(is_numeric(each) or each == TEXT for each in die)
        if not (die == FRACTION or is_flat):
            return None
        match pool:
            case nodes.Apply(op="pool of"):
                return self.value(pool.args[0])
            case nodes.Group(modifiers=(), spread=False):
                members = list(map(self.value, pool.members))
                kind = ListType(die, len(members))
                known = tabulate(self.operations["list"], members, kind)
                return known or self.lists.apply("list", members, kind)
        return None

    def _of_items(
        self, node: nodes.Query, question: Callable[..., AnyValue], items: Staged
    ) -> Staged:
        """Compiles the sum, the highest or the lowest of a list's items."""
        args, size = list(map(self.value, node.args)), self.out.let(self.lists.size(items))
        inner = [self.out.words(arg)[1] for arg in args if may_be(arg.type, POOL)]
        self.charges.add(f"{size} * ({' + '.join([str(1 + die_cost(node)), *inner])})")
        if known := tabulate(question, [items, *args], node.type):
            return known
        if node.op in _SUMS:
            return self._sum(node, size, partial(self.lists.item, items), args)
        self.out.hand_back_if(f"{size} == 0")
        best = self.variables.new(node.type)
        with self.out.each(size) as at:
            item = self.lists.item(items, at)
            for part in self.arithmetic.items(item) if isinstance(item.type, tuple) else ():
                if part.type == TEXT:  # Only the program's own texts are numbered in order.
                    self.out.hand_back_if(f"{part.words[0]} >= {len(self.out.codes.book(TEXT))}")
            wins = self.arithmetic.comparison(_ENDS[node.op], item, best)
            with self.out.block(f"if ({at} == 0) | ({wins})"):
                self.variables.store(best, item)
        return best

    def _sum(
        self, node: nodes.Query, size: str, item: Callable[[str], Staged], args: Sequence[Staged]
    ) -> Code:
        """Adds up `size` dice or their scores. `item` gives the die at a place."""
        total = self._zero(node.type)
        with self.out.each(size) as at:
            worth = item(at)
            if node.per_die:
                with self.variables.parameters(node.per_die.params, [worth, *args]):
                    worth = self.value(node.per_die.body)
            self._add_to(total, worth)
        return total

    def _zero(self, kind: Type) -> Code:
        total = self.variables.new(kind)
        self.variables.store(
            total, Known([(0,) * len(kind) if isinstance(kind, tuple) else 0], kind)
        )
        return total

    def _add_to(self, total: Code, part: Staged) -> None:
        op = "+ items" if isinstance(total.type, tuple) else "+"
        self.variables.store(total, self.arithmetic.apply(op, [total, part], total.type))

    def _chunked(self, node: nodes.Query, question: Callable[..., AnyValue]) -> Code | None:
        """Compiles a sum over many unmodified dice as a few table look-ups, for speed.

        `10d6` becomes look-ups on four, four and two dice. `question` computes the sum for some of
        the dice. It gives None if the roll does not suit this method.
        """
        dice = node.pool
        if not isinstance(dice, Dice) or not dice.fixed or dice.modifiers:
            return None
        count, die, _ = dice.fixed
        args = list(map(self.value, node.args))
        chunk = dice_per_index(self._sides(die), 2_048)
        if not chunk or count <= dice_per_index(self._sides(die)):
            return None
        if not all(
            tabulate(question, [Known([(face,)], dice.type), *args], WHOLE)
            for face in faces_of(die)
        ):
            return None
        total, cost = self._zero(node.type), 1 + die_cost(node)
        for times, size in ((count // chunk, chunk), (1, count % chunk)):
            with self.out.each(times):
                part = tabulate(
                    question, [self._drawn_at_once(die, size, (), cost), *args], node.type
                )
                assert part
                self._add_to(total, part)
        return total

    def draw(self, node: nodes.Draw) -> Staged:
        """Compiles a draw of cards from a deck, without replacement, and gives the hand."""
        out, count, given = self.out, self.value(node.count), self.value(node.deck)
        cards = None
        if isinstance(given, Known):
            in_order = given._replace(values=[ascending(each)[::-1] for each in given.values])
            deck, cards = Pool(*out.words(in_order)), None if given.batch else len(given.values[0])
        else:
            deck = Pool(self.pools.ranked(Pool(*given.words)), given.words[1])
        if cards is not None and cards > self.most_sides:
            raise NotCompilableError("a deck with too many cards")
        if cards is None:
            out.hand_back_if(f"{deck.size} > {self.most_sides}")
        is_fixed = (
            isinstance(count, Known)
            and not count.batch
            and 0 <= count.values[0] <= self.pools.capacity
        )
        size = count.values[0] if isinstance(count, Known) and is_fixed else out.words(count)[0]
        hand = self.pools.draw(size, deck, cards)
        self.charges.add(f"{size} + {deck.size} // {ITEMS_IN_A_STEP}")
        return Code(hand, node.type)

    def _in_order(self, op: str, pool: Pool, die: Type, kind: Type) -> Code:
        """Generates code that sorts a pool's dice into a new list, and gives that list.

        For the dice 5, 2, 5, the `op` "sorted" gives [2, 5, 5], "highest first" gives [5, 5, 2],
        and "sets" gives the sizes of the groups of equal dice, [2, 1].
        """
        pool, die = (self.pools.sets(pool), WHOLE) if op == "sets" else (pool, die)
        ranked, items = self.pools.ranked(pool), self.lists.new(kind)
        with self.out.each(pool.size) as at:
            place = f"{pool.size} - 1 - {at}" if op == "sorted" else at
            self.lists.push(items, self.out.face(f"{ranked}[{place}]", die))
        return items


def _most_dice(staged: Staged) -> int:
    """The most dice that a precomputed pool can hold, to estimate work; 1 for other values."""
    return (
        max(map(len, staged.values))
        if isinstance(staged, Known) and may_be(staged.type, POOL)
        else 1
    )
