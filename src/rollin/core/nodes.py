"""The core of the language: what is left once names are resolved and types are known.

`Expr` and `Statement` are closed unions. A walker matches on them and ends in `assert_never`, so
mypy lists every place that a new node needs.
"""

from __future__ import annotations

from dataclasses import field
from enum import IntFlag
from functools import cached_property
from typing import NamedTuple, TypeAlias

from rollin.core.modifiers import Modifier, Sides, Template
from rollin.core.symbols import Symbol
from rollin.core.tree import Tree, node, walk
from rollin.core.types import WHOLE, Type
from rollin.errors import Place
from rollin.values import AnyValue


@node
class Node(Tree):
    @cached_property
    def reads(self) -> frozenset[Symbol]:
        """The variables whose values are used."""
        if isinstance(self, Var):
            return frozenset([self.symbol])
        inside = frozenset[Symbol]().union(*[each.reads for each in self.parts])
        return inside.difference(self.params) if isinstance(self, PerDie) else inside

    @cached_property
    def rolls(self) -> bool:
        """Whether only an engine can evaluate it: it draws dice, or runs statements."""
        if isinstance(self, Invoke) and self.function.formula is None:
            return True
        return isinstance(self, Dice | Draw | Tally) or any(each.rolls for each in self.parts)

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.children  # type: ignore[return-value]


@node
class Typed(Node):
    type: Type = field(default=WHOLE, kw_only=True)


@node
class Const(Typed):
    value: AnyValue


@node
class Var(Typed):
    symbol: Symbol


@node
class Apply(Typed):
    """A built-in, applied once all its arguments are evaluated."""

    op: str
    args: tuple[Expr, ...]


@node
class Chain(Typed):
    """Arithmetic from left to right. It is flat so that a long sum is not a deep one."""

    operands: tuple[Expr, ...]
    ops: tuple[str, ...]


@node
class Compare(Typed):
    """`a < b <= c`, which stops at the first comparison that fails."""

    operands: tuple[Expr, ...]
    ops: tuple[str, ...]


@node
class Logic(Typed):
    """`and` or `or`, giving the operand that settles it, as Python does."""

    op: str
    operands: tuple[Expr, ...]


@node
class Choice(Typed):
    test: Expr
    yes: Expr
    no: Expr


class DiceSpec(NamedTuple):
    """A dice term with all its numbers worked out."""

    dice: int
    die: Sides
    modifiers: tuple[Modifier, ...]


@node
class Dice(Typed):
    """`count`, `die` (which gives `Sides`) and `operands` are evaluated before any die is drawn."""

    count: Expr
    die: Expr
    operands: tuple[Expr, ...] = ()
    modifiers: tuple[Template, ...] = ()
    order: str | None = None
    """"ascending" or "descending": how the dice are shown, which changes no result."""
    label: str | None = None
    fixed: DiceSpec | None = None
    """Set if all its numbers are constants, and can be rolled."""


@node
class Group(Typed):
    """A pool whose dice are the members' totals or, if `spread`, the members' own dice."""

    members: tuple[Expr, ...]
    operands: tuple[Expr, ...] = ()
    modifiers: tuple[Template, ...] = ()
    spread: bool = False
    order: str | None = None


@node
class PerDie(Node):
    """A function of one die or item. `body` reads only `params`: the die, then any arguments."""

    params: tuple[Symbol, ...]
    body: Expr


@node
class Query(Typed):
    """A built-in that looks through a pool; or with `per_die`, the sum of a score for each die."""

    op: str
    pool: Expr
    args: tuple[Expr, ...] = ()
    per_die: PerDie | None = None


@node
class Tally(Typed):
    count: Expr
    trial: Expr


@node
class Draw(Typed):
    """A pool taken from another without replacement."""

    count: Expr
    deck: Expr


@node
class Each(Typed):
    """A comprehension: `per_item` gives a list for each of the items, and those are joined."""

    items: Expr
    args: tuple[Expr, ...]
    per_item: PerDie


class Function:
    """A function, made for one set of argument types. It reads nothing but its program's params.

    It is no part of the tree that calls it, since many calls share it and it may call itself.
    """

    program: Program

    def __init__(self, name: str, is_recursive: bool = False) -> None:
        self.name, self.is_recursive = name, is_recursive
        self.formula: Expr | None = None
        """The expression that it returns, if that is its whole body and rolls nothing."""
        self.may_fail = is_recursive
        self.has_effects = False
        """Whether it says, asks, outputs or has a `given`. Then no engine meets a call of it."""

    def __str__(self) -> str:
        return self.name


@node
class Invoke(Typed):
    function: Function
    args: tuple[Expr, ...]


@node
class Effect(Typed):
    """A mark that only some passes and engines act on. It is taken out before others meet it."""


@node
class Supplied(Effect):
    """What a `for` gives its counter or an `ask` its target. Only `values_given` makes one."""


@node
class Output(Effect):
    """An `output` line. `counters` has each loop's variable, to tell apart outputs of one name."""

    name: Expr
    value: Expr
    counters: tuple[tuple[str, Expr], ...] = ()


class Audience(IntFlag):
    """Who sees something."""

    PLAYER = 1
    OPPONENT = 2
    BOTH = 3


SIDES = Audience.PLAYER, Audience.OPPONENT


@node
class Choose(Effect):
    """A choice, whose value is an index into `options`. A rule or a strategy fills in `pick`."""

    name: str
    options: Expr
    is_opponent: bool
    pick: Expr | None = None
    remembered: tuple[Expr, ...] = ()
    """Visible variables that are clues to hidden ones, kept even if nothing else reads them."""
    hidden: frozenset[Symbol] = frozenset()
    number: int = 0
    """Its place among the game's choices, which stays the same as the program is rewritten."""
    prompt: str = ""
    """What the player is asked. `{name}` in it stands for that variable's value."""
    is_secret: bool = False
    """Whether only the side that chooses sees what it takes."""
    is_placed: bool = True
    """Whether that side knows which statement asks it. A secret may decide that."""
    is_noticed: bool = True
    """Whether the player knows that this choice is made."""


@node
class Hide(Effect):
    """A value that no player sees."""

    value: Expr


@node
class Reveal(Effect):
    """A value that is seen, whatever it was made from. A player's own choice is one."""

    value: Expr
    is_choice: bool = False
    audience: Audience = Audience.BOTH


@node
class Observe(Effect):
    """Here the players see these variables. `revealed` is the name in a `reveal` line."""

    seen: tuple[Expr, ...]
    revealed: str = ""
    number: int = 0
    audience: Audience = Audience.BOTH
    is_placed: bool = False
    """Whether they also know which statement this is."""
    secrets: frozenset[Symbol] | None = None
    """In a game of bluff, all that some side cannot see, if a subgame may begin here."""


@node
class Track(Effect):
    """Adds a value to the run's path. On entering a loop, it does so only if the path is empty."""

    value: Expr | None
    is_entry: bool


Expr: TypeAlias = (
    Const
    | Var
    | Apply
    | Chain
    | Compare
    | Logic
    | Choice
    | Dice
    | Group
    | Query
    | Tally
    | Draw
    | Each
    | Invoke
    | Effect
)


@node
class Assign(Node):
    """All the values are evaluated, then all the targets are set."""

    targets: tuple[Symbol, ...]
    values: tuple[Expr, ...]


@node
class If(Node):
    branches: tuple[tuple[Expr, Block], ...]
    otherwise: Block = ()


@node
class Loop(Node):
    """Runs until a `Break` or a `Result`; `while` and `repeat` both become this."""

    body: Block


@node
class For(Node):
    counter: Symbol
    first: Expr
    last: Expr
    body: Block


@node
class Break(Node):
    pass


@node
class Result(Node):
    """Ends the run; or in a function, returns."""

    value: Expr


@node
class Print(Node):
    """Writes each piece in turn, as `show` gives it. The line's end is a piece too."""

    pieces: tuple[Expr, ...]


@node
class Ask(Node):
    """`allowed` gives a tuple: the two ends if `is_range`, else the choices. Empty allows all."""

    target: Symbol
    prompt: Expr
    allowed: Expr
    is_range: bool


Statement: TypeAlias = Assign | If | Loop | For | Break | Result | Print | Ask
Block: TypeAlias = tuple[Statement, ...]


@node
class Program(Node):
    body: Block
    params: tuple[Symbol, ...] = ()
    outputs: tuple[str, ...] = ()
    """If it has named outputs, its result is the tuple of them. A game's goal is the first."""
    goal: str | None = None
    """"maximize" or "minimize", if it is a game."""

    @cached_property
    def slots(self) -> dict[Symbol, int]:
        """Where each variable sits in a frame. Slot 0 is the engine's own; params are next."""
        symbols = dict.fromkeys(self.params)
        for each in walk(self):
            if isinstance(each, Assign):
                symbols.update(dict.fromkeys(each.targets))
            elif isinstance(each, For | Ask):
                symbols[each.counter if isinstance(each, For) else each.target] = None
        symbols.update(dict.fromkeys(sorted(self.reads - symbols.keys(), key=lambda s: s.name)))
        return {symbol: slot for slot, symbol in enumerate(symbols, 1)}


def var(place: Place, symbol: Symbol) -> Var:
    return Var(place, symbol, type=symbol.type)
