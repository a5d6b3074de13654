"""Writes the lines of one trial, and keeps the tables that they look things up in.

This is partial evaluation. Dice of one size that are drawn in a row make a `Batch`, drawn
as one index. Whatever depends only on those dice is `Known`: it is worked out now, by the
language's own operations, for every way they can fall, and costs the kernel one look-up. `4d6kh3`
is one draw from 1,296, and one table of 1,296 totals.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, product
from typing import NamedTuple, TypeAlias

from rollin.core.types import POOL, TEXT, WHOLE, ListType, LookupType, Type, die_of, may_be
from rollin.errors import RollinError
from rollin.generators.xoshiro import batch as word_batch
from rollin.simulator.compiler.codes import Codes
from rollin.simulator.compiler.words import (
    NotCompilableError,
    checked,
    encode,
    fits,
    item_type,
    widened,
)
from rollin.values import AnyValue

LARGEST_TABLE = 8_192
_MOST_LINES, _DEEPEST = 200_000, 95  # Python's parser takes 100 indents.
_SHORT = 12
_MOST_ITEMS = 1_000_000  # In all the lists of one table.


@dataclass(eq=False)
class Batch:
    """Dice of one size that are drawn together, as the digits of the variable named `index`.

    A batch takes in more dice until it is full, a block begins or ends, or another die is drawn.
    """

    index: str
    sides: int
    dice: int = 0


class Known(NamedTuple):
    """A value that is worked out at compile time, for each way that some dice can fall.

    Those dice are numbers `first` to `stop - 1` of `batch`. A constant has no batch, and one value.
    """

    values: list[AnyValue]
    type: Type
    batch: Batch | None = None
    first: int = 0
    stop: int = 0


class Code(NamedTuple):
    """A value that the kernel computes: the code for each of its words. See `words` for the layout.

    A pool is two words, a pointer and a size.
    """

    words: tuple[str, ...]
    type: Type


# A value as the compiler holds it: worked out now, or left for the kernel to work out.
Staged: TypeAlias = Known | Code


def broadcast(known: Known, first: int, stop: int) -> list[AnyValue]:
    """Stretches a table of values, one per roll of some dice, to cover more dice.

    The result has a value for every roll of dice `first` to `stop - 1` of those drawn together. If
    the first of two d2 gives [a, b], the table over both dice is [a, a, b, b].
    """
    assert known.batch
    before, after = (known.batch.sides**dice for dice in (known.first - first, stop - known.stop))
    return [value for _ in range(before) for value in known.values for _ in range(after)]


def tabulate(function: Callable[..., AnyValue], args: Sequence[Staged], kind: Type) -> Known | None:
    """Precomputes a function for every roll of the dice that its arguments depend on.

    For `d6 * 2` the table holds 2, 4, ..., 12, so the compiled program needs only a look-up. It
    gives None if an argument is not itself precomputed, if the arguments' dice are not drawn
    together, if the function fails for some roll, or if the table would be too large.
    """
    known = [arg for arg in args if isinstance(arg, Known)]
    varying = [arg for arg in known if arg.batch]
    if len(known) < len(args) or len({arg.batch for arg in varying}) > 1:
        return None
    try:
        if not varying:
            return Known([function(*(arg.values[0] for arg in known))], kind)
        first, stop = min(arg.first for arg in varying), max(arg.stop for arg in varying)
        size = len(broadcast(varying[0], first, stop))
        columns = [broadcast(arg, first, stop) if arg.batch else arg.values * size for arg in known]
        values, held = [], 0
        for value in map(function, *columns):
            values.append(value)
            if isinstance(value, tuple | str) and (held := held + len(value)) > _MOST_ITEMS:
                return None
        return Known(values, kind, varying[0].batch, first, stop)
    except RollinError:
        return None


def short_size(size: int | str) -> int:
    """A pool's or loop's size, if it is a constant small enough to unroll; or else 0.

    `size` may be source code: "4" gives 4, but "500" or a variable's name gives 0.
    """
    return int(size) if str(size).isdigit() and int(size) <= _SHORT else 0


def draw_call(sides: int | str, dice: int = 1) -> str:
    """Source code that rolls some dice and packs their faces into one number.

    Faces count from 0, and the first die is the highest digit: d6s of 3 and 5 make 2 * 6 + 4.
    """
    if isinstance(sides, str):
        return f"draw(rng, stream, {sides}, 1, {sides}, 0, 0)"
    per_word, ways, _ = word_batch(sides)
    return f"draw(rng, stream, {sides}, {dice}, {sides**dice}, {per_word}, {ways})"


def dice_per_index(sides: int, largest: int = LARGEST_TABLE) -> int:
    """How many such dice can be rolled at once to index a table of at most `largest` entries.

    For d6 and 2,048 entries it is 4, as 6 ** 4 is 1,296. It is never more than the dice that one
    64-bit random number supplies.
    """
    return sum(sides**dice <= largest for dice in range(1, word_batch(sides)[0] + 1))


class Emitter:
    """Collects the lines of `trial`, its constant tables, and the size of its scratch memory."""

    def __init__(self, codes: Codes) -> None:
        self.tables: list[int] = []
        self.codes = codes
        self.texts: dict[str, int] = dict(codes.book(TEXT))
        self.scratch_size = 0
        self.batches: list[Batch] = []
        self.is_plain = True
        """Whether the trial so far only draws batches: no branch, and nothing computed."""
        # A line that depends on a batch's final size is a function, which `text` calls at the end.
        self._lines: list[tuple[int, str | Callable[[], str]]] = []
        self._depth = 1
        self._open: Batch | None = None
        self._numbers = count()
        self._sizes: set[int | str] = set()

    @property
    def only_sides(self) -> int:
        """The number of sides that every die drawn so far has, or 0 if there is no one number."""
        sides, *others = self._sizes or [0]
        return 0 if others or isinstance(sides, str) else sides

    def name(self) -> str:
        return f"v{next(self._numbers)}"

    def line(self, text: str | Callable[[], str], plain: bool = False) -> None:
        """Appends a line to the generated source, or a function that will give the line later.

        Unless it is marked `plain`, this notes that the program does more than roll dice and look
        up a table, which rules out the fastest way to simulate it.
        """
        if len(self._lines) > _MOST_LINES:
            raise NotCompilableError("a very long program")
        if self._depth > _DEEPEST:
            raise NotCompilableError("very deep nesting")
        self.is_plain &= plain
        self._lines.append((self._depth, text))

    def let(self, expression: str) -> str:
        """Generates an assignment of the expression to a new variable, and gives its name."""
        name = self.name()
        self.line(f"{name} = {expression}")
        return name

    def store(self, names: Sequence[str], words: Sequence[str]) -> None:
        for name, word in zip(names, words, strict=True):
            self.line(f"{name} = {word}")

    def hand_back_if(self, test: str) -> None:
        self.line(f"if rarely({test}): return HANDED_BACK")

    @contextmanager
    def block(self, heading: str) -> Iterator[None]:
        self.line(heading + ":")
        self._depth += 1
        self._open = None
        self.line("pass")
        yield
        self._depth -= 1
        self._open = None

    @contextmanager
    def each(self, size: int | str) -> Iterator[str]:
        """Generates a loop from 0 to `size - 1` around the lines written in a `with` block.

        It yields the name of the loop's counter. A short loop of constant size is unrolled.
        """
        if passes := short_size(size):
            at, first, self._open = self.name(), len(self._lines), None
            yield at
            self._lines[first:], body, self._open = [], self._lines[first:], None
            for number in range(passes):
                self.line(f"{at} = {number}")
                self._lines += body
            return
        at = self.let("-1")
        with self.block(f"while {at} + 1 < {size}"):
            self.line(f"{at} += 1")
            yield at

    def buffer(self, size: int) -> str:
        """Reserves working memory for the generated code, and gives code for its address.

        There is room for `size` 64-bit integers and one spare.
        """
        start, self.scratch_size = self.scratch_size, self.scratch_size + size + 1
        return f"offset(scratch, {start})"

    def table(self, words: Sequence[int]) -> int:
        """Appends numbers to the generated code's array of constants; gives the first's index."""
        self.tables += words
        return len(self.tables) - len(words)

    def draw(self, sides: int, dice: int) -> Known:
        """Generates a roll of a few dice, and gives a table of all the ways they can land.

        For 2d6 that is the 36 pairs from (1, 1) to (6, 6). Dice of one size in a row share a single
        random draw if there is room. `dice` must be at most `dice_per_index(sides)`.
        """
        batch = self._open
        self._sizes.add(sides)
        if not batch or batch.sides != sides or batch.dice + dice > dice_per_index(sides):
            self._open = batch = Batch(self.name(), sides)
            self.batches.append(batch)
            self.line(lambda: f"{batch.index} = {draw_call(sides, batch.dice)}", plain=True)
        batch.dice += dice
        falls = list(product(range(1, sides + 1), repeat=dice))
        return Known(falls, POOL | WHOLE, batch, batch.dice - dice, batch.dice)

    def draw_alone(self, sides: int | str) -> str:
        """Generates a roll of one die by itself, and names the variable for its side (from 0)."""
        self._open = None
        self._sizes.add(sides)
        return self.let(draw_call(sides))

    def index(self, known: Known) -> str:
        """Code for which entry of a precomputed table the dice pick when the program runs.

        For the table of `d6 * 2`, a roll of 3 picks entry 2. For a constant the code is "0".
        """
        batch, name = known.batch, self.name()
        if batch is None:
            return "0"

        def digits() -> str:
            index = f"unsigned_quotient({batch.index}, {batch.sides ** (batch.dice - known.stop)})"
            if known.first:
                index = f"unsigned_remainder({index}, {len(known.values)})"
            return f"{name} = {index}"

        self.line(digits, plain=True)
        return name

    def words(self, staged: Staged, kind: Type | None = None) -> tuple[str, ...]:
        """Source code for each of the 64-bit integers that hold a value at run time.

        A whole number takes one, and a fraction two. `kind` can ask for a wider type, as 3/1 for 3.
        A precomputed value becomes a table look-up; if the entry is too large for 64 bits, the
        generated code leaves that trial to the interpreter.
        """
        kind = kind or staged.type
        if may_be(kind, POOL) or isinstance(kind, ListType | LookupType):
            if isinstance(staged, Known):
                return self._rows(staged, kind)
            if may_be(kind, POOL) and die_of(kind) != die_of(staged.type):
                raise NotCompilableError("a pool of both whole numbers and other faces")
            return staged.words
        if isinstance(staged, Code):
            return widened(staged.words, staged.type, kind)
        rows = [encode(value, kind, self.texts) for value in staged.values]
        index, fitting = self.index(staged), list(filter(fits, rows))
        if len(fitting) < len(rows):
            too_large = self.table([int(not fits(row)) for row in rows])
            self.hand_back_if(f"tables[{too_large} + {index}] == 1")
            rows = [row if fits(row) else checked((fitting or rows)[0]) for row in rows]
        return tuple(
            f"({column[0]})"
            if len(set(column)) == 1
            else self.let(f"tables[{self.table(column)} + {index}]")
            for column in zip(*rows, strict=True)
        )

    def _rows(self, known: Known, kind: Type) -> tuple[str, str]:
        """Stores a precomputed pool or list for each roll of the dice, as constants.

        It gives code for the address and the length of the one that the actual roll picks.
        """
        if may_be(kind, POOL):
            die = die_of(kind)
            rows = [[self.codes.encode(face, die) for face in dice] for dice in known.values]
        else:
            item = item_type(kind)
            rows = [
                [word for each in items for word in encode(each, item, self.texts)]
                for items in known.values
            ]
        stride = max(map(len, rows))
        start = self.table(
            checked([word for row in rows for word in row + [0] * (stride - len(row))])
        )
        (size,) = self.words(known._replace(values=list(map(len, known.values)), type=WHOLE))
        return self.let(f"offset(tables, {start} + {stride} * {self.index(known)})"), size

    def one_of(self, values: Sequence[AnyValue], kind: Type, index: str) -> Known:
        """Stands for `values[index]`, where `index` is code that is evaluated at run time.

        It is treated like a die with those faces, so what depends on it can still be precomputed.
        """
        return Known(list(values), kind, Batch(self.let(index), len(values), 1), 0, 1)

    def face(self, code: str, die: Type) -> Staged:
        """Turns code for the integer that is stored for a die into the value the die shows.

        A whole number is stored as itself. Other faces are numbered, as 0 for "hit" and 1 for
        "miss".
        """
        if die == WHOLE:
            return Code((self.let(code),), WHOLE)
        if not (faces := list(self.codes.book(die))):
            raise NotCompilableError(
                "a pool of fractions, text or tuples that are worked out from dice"
            )
        return self.one_of(faces, die, code)

    def code(self, face: Staged, die: Type) -> str:
        """Source code for the integer that is stored for a die that shows this face.

        A whole number is stored as itself. Other faces are numbered, as 0 for "hit" and 1 for
        "miss".
        """
        if die == WHOLE:
            return self.words(face, WHOLE)[0]
        if isinstance(face, Known):
            codes = [self.codes.encode(value, die) for value in face.values]
            return self.words(face._replace(values=codes, type=WHOLE))[0]
        if die != TEXT:
            raise NotCompilableError("a pool of fractions or tuples that are worked out from dice")
        self.hand_back_if(f"{face.words[0]} >= {len(self.codes.book(TEXT))}")
        return face.words[0]

    def text(self) -> str:
        return "\n".join(
            "    " * depth + (line if isinstance(line, str) else line())
            for depth, line in self._lines
        )
