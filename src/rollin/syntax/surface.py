"""The surface tree: an experiment as it was written, with names as text and no types."""

from __future__ import annotations

from typing import TypeAlias

from rollin.core.modifiers import Template
from rollin.core.tree import Tree, find, node
from rollin.errors import Place
from rollin.values import AnyValue


@node
class Literal(Tree):
    value: AnyValue


@node
class Name(Tree):
    name: str


@node
class Text(Tree):
    """`"a {x}"`: its words are literals, and its holes any expression."""

    pieces: tuple[Expression, ...]


@node
class Tuple(Tree):
    items: tuple[Expression, ...]


@node
class Call(Tree):
    name: str
    args: tuple[Expression, ...]
    keywords: tuple[str, ...] = ()
    """The names of the last arguments, in `f(1, b=2)`."""

    @property
    def title(self) -> str:
        """Its name for a reader. A dialect's own function, or a copy of one, has more words."""
        return self.name.split()[0]


@node
class Formatted(Tree):
    """`{x:.2f}` in text."""

    value: Expression
    spec: str


@node
class Span(Tree):
    """`first..last`, as a list."""

    first: Expression
    last: Expression


@node
class Items(Tree):
    """`[1, 2, 5..9]`."""

    items: tuple[Expression, ...]


@node
class Clause(Tree):
    """The `for x in t if x > 2` of a comprehension."""

    source: Expression
    targets: tuple[Name, ...]
    tests: tuple[Expression, ...]


@node
class Comprehension(Tree):
    clauses: tuple[Clause, ...]
    item: Expression


@node
class Lookup(Tree):
    """`{2..5: "low", 6: "high"}`: a table."""

    entries: tuple[tuple[Expression, Expression], ...]


@node
class Faces(Tree):
    """The braces of `d{...}`, unless they hold only plain whole numbers.

    In `sum(2d4)!`, the faces are the totals of a dice term.
    """

    faces: Items | Lookup | DiceTerm


@node
class Slice(Tree):
    holder: Expression
    start: Expression | None
    stop: Expression | None


@node
class Unary(Tree):
    """`op` is "negate", "plus" or "not"."""

    op: str
    operand: Expression


@node
class Arithmetic(Tree):
    operands: tuple[Expression, ...]
    ops: tuple[str, ...]


@node
class Comparison(Tree):
    operands: tuple[Expression, ...]
    ops: tuple[str, ...]


@node
class Connective(Tree):
    """`and` or `or`."""

    op: str
    operands: tuple[Expression, ...]


@node
class Conditional(Tree):
    test: Expression
    yes: Expression
    no: Expression


@node
class Among(Tree):
    """`value in within`."""

    value: Expression
    within: Expression


@node
class Between(Tree):
    """`value in low..high`."""

    value: Expression
    low: Expression
    high: Expression


@node
class Index(Tree):
    holder: Expression
    key: Expression


@node
class Labelled(Tree):
    """`value [label]`, where only the type of the value can show that an index was meant."""

    value: Expression
    label: Place
    could_index: bool
    """Whether the label is made of numbers and variables, as in `[1:]`."""


@node
class DiceTerm(Tree):
    count: Expression
    die: Expression
    operands: tuple[Expression, ...] = ()
    """The names and brackets that stand for numbers in its modifiers."""
    modifiers: tuple[Template, ...] = ()
    order: str | None = None
    label: str | None = None


@node
class GroupTerm(Tree):
    """`{a, b}`, whose dice are its members' totals; or if `spread`, `pool(a, b)`."""

    members: tuple[Expression, ...]
    operands: tuple[Expression, ...] = ()
    modifiers: tuple[Template, ...] = ()
    spread: bool = False
    order: str | None = None


@node
class Score(Tree):
    """The sum of `worth` over a pool's dice. `args` are worked out once, for them all."""

    pool: Expression
    args: tuple[Expression, ...]
    worth: Expression


@node
class StandIn(Tree):
    """In a score's `worth`: 0 is the die, 1 the first of its `args`, and so on."""

    at: int


Expression: TypeAlias = (
    Literal
    | Name
    | Text
    | Tuple
    | Call
    | Unary
    | Arithmetic
    | Comparison
    | Connective
    | Conditional
    | Among
    | Between
    | Index
    | Labelled
    | DiceTerm
    | GroupTerm
    | Score
    | StandIn
    | Formatted
    | Span
    | Items
    | Comprehension
    | Lookup
    | Faces
    | Slice
)


@node
class Assignment(Tree):
    value: Expression
    targets: tuple[Name, ...]
    is_param: bool = False
    is_hidden: bool = False


@node
class ItemChange(Tree):
    """`t[i][j] = value`, or with `op`, `t[i][j] += value`. `old` reads t and `target` sets it."""

    old: Name
    keys: tuple[Expression, ...]
    op: str | None
    value: Expression
    target: Name


@node
class IfElse(Tree):
    branches: tuple[tuple[Expression, Lines], ...]
    otherwise: Lines = ()


@node
class Repeat(Tree):
    """`while` and `repeat`, with their test as an `if` that breaks."""

    body: Lines
    until: Lines = ()
    """The test of a `repeat`, which a `continue` does not skip."""


@node
class ForRange(Tree):
    first: Expression
    last: Expression
    target: Name
    body: Lines


@node
class ForEach(Tree):
    source: Expression
    targets: tuple[Name, ...]
    body: Lines


@node
class Skip(Tree):
    """`continue`."""


@node
class Leave(Tree):
    """`break`."""


@node
class Ending(Tree):
    """`result`; or with a `goal`, `maximize` or `minimize`."""

    value: Expression
    goal: str | None = None


@node
class Choosing(Tree):
    """`choose`, or `oppose`."""

    source: Expression
    targets: tuple[Name, ...]
    is_opponent: bool
    rule: Expression | None = None
    """A rule of thumb, given from outside, that makes this choice."""
    prompt: Expression | None = None
    is_hidden: bool = False

    @property
    def name(self) -> str:
        return ", ".join(target.name for target in self.targets)


@node
class Revelation(Tree):
    """`reveal`, to both sides unless `side` is "player" or "opponent"."""

    names: tuple[Name, ...]
    side: str | None = None


@node
class Tracking(Tree):
    """Where `--track` looks at a variable: on the way into a loop, or at the end of a pass."""

    variable: Name
    is_entry: bool = False


@node
class Say(Tree):
    value: Expression | None
    end: str = "\n"


@node
class Definition(Tree):
    """`def`, or `param name() = ...`.

    A plain parameter's default is a literal, or a name that is set just before.
    """

    name: str
    parameters: tuple[tuple[str, Expression | None], ...]
    body: Lines
    is_param: bool = False
    rolls: tuple[str, ...] = ()
    """The parameters that are written `damage()`, and so are rolled anew at each call."""

    @property
    def title(self) -> str:
        """Its name for a reader, which the copies of a function share."""
        return self.name.split()[0]


@node
class Return(Tree):
    value: Expression | None


@node
class Perform(Tree):
    """A call on a line of its own."""

    call: Call


@node
class Given(Tree):
    test: Expression


@node
class NamedOutput(Tree):
    value: Expression
    name: Expression | None


@node
class Prompt(Tree):
    """`ask`. `allowed` is the two ends if `is_range`, else the choices; empty allows all."""

    words: Expression
    allowed: tuple[Expression, ...]
    is_range: bool
    target: Name


Line: TypeAlias = (
    Assignment
    | IfElse
    | Repeat
    | ForRange
    | Leave
    | Ending
    | Say
    | Prompt
    | Choosing
    | Revelation
    | Tracking
    | ItemChange
    | ForEach
    | Skip
    | Definition
    | Return
    | Perform
    | Given
    | NamedOutput
)
Lines: TypeAlias = tuple[Line, ...]


def has_dice(expression: Tree) -> bool:
    return bool(find(DiceTerm, expression))


def has_names(expression: Tree) -> bool:
    return bool(find(Name, expression))
