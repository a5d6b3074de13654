"""The kernel's variables, and which of the program's variables each one stands for."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rollin.core.nodes import Program
from rollin.core.symbols import Symbol
from rollin.core.types import POOL, ListType, LookupType, Type, may_be
from rollin.simulator.compiler.emitter import Code, Emitter, Known, Staged
from rollin.simulator.compiler.lists import ListWriter
from rollin.simulator.compiler.pools import Pool, PoolWriter
from rollin.simulator.compiler.words import width


class KernelVariables:
    """Makes and fills kernel variables of any type, and is the symbol table of the present scope.

    A symbol that is assigned only once is just bound to its value. So after `x = d6`, `x` is still
    `Known`, and what depends on it can be tabulated. Any other symbol is stored in the kernel.
    """

    def __init__(self, out: Emitter, pools: PoolWriter, lists: ListWriter) -> None:
        self.out, self.pools, self.lists = out, pools, lists
        self.bound: dict[Symbol, Staged] = {}
        """The value of each symbol in scope."""
        self.stored: dict[Symbol, Code] = {}
        """The kernel variable of each symbol that has one."""
        self._is_set: dict[Symbol, str] = {}
        """For a symbol that may be read before it is set, the flag that says it has been set."""

    def new(self, kind: Type) -> Code:
        """Declares a variable of this type in the generated code, starting as zero or empty."""
        if may_be(kind, POOL):
            return Code(self.pools.new("0"), kind)
        if isinstance(kind, ListType | LookupType):
            return self.lists.new(kind)
        return Code(tuple(self.out.let("0") for _ in range(width(kind))), kind)

    def store(self, variable: Code, staged: Staged) -> None:
        """Generates code that copies a value into a variable, with any items that it holds."""
        if isinstance(variable.type, ListType | LookupType):
            self.lists.extend(variable, staged, afresh=True)
            return
        words = self.out.words(staged, variable.type)
        if may_be(variable.type, POOL):
            source = Pool(words[0], self.out.let(words[1]))
            self.out.line(f"{variable.words[1]} = 0")
            self.pools.append(Pool(*variable.words), source)
        else:
            self.out.store(variable.words, [self.out.let(word) for word in words])

    def copy(self, staged: Staged) -> Staged:
        """Generates a copy of a value, so that later assignments cannot change it.

        A value that was precomputed cannot change, and is given back as it is.
        """
        if isinstance(staged, Known):
            return staged
        copy = self.new(staged.type)
        self.store(copy, staged)
        return copy

    def read(self, symbol: Symbol) -> Staged:
        """The value of one of the program's variables, for use in the generated code.

        If it may be unset, this generates a test that leaves such a trial to the interpreter.
        """
        if symbol.may_be_unset:
            self.out.hand_back_if(f"{self._is_set[symbol]} == 0")
        return self.bound[symbol]

    def assign(self, symbol: Symbol, staged: Staged) -> None:
        if symbol in self.stored:
            self.store(self.stored[symbol], staged)
        else:
            self.bound[symbol] = staged
        if flag := self._is_set.get(symbol):
            self.out.line(f"{flag} = 1")

    @contextmanager
    def scope(
        self, program: Program, args: Sequence[Staged], stored: Iterable[Symbol]
    ) -> Iterator[None]:
        """Within a `with` block, makes variables refer to those of this program or function body.

        Its parameters take the values `args`. The `stored` symbols get variables in the generated
        code; any other is only a name for the value that it is given.
        """
        outer = self.bound, self.stored, self._is_set
        self.stored = {symbol: self.new(symbol.type) for symbol in stored}
        self.bound = {**dict(zip(program.params, args, strict=True)), **self.stored}
        self._is_set = {s: self.out.let("0") for s in program.slots if s.may_be_unset}
        yield
        self.bound, self.stored, self._is_set = outer

    @contextmanager
    def parameters(self, params: Sequence[Symbol], args: Sequence[Staged]) -> Iterator[None]:
        """Within a `with` block, makes `params` the only variables, with the values `args`.

        This is for compiling an expression that is applied to each die of a pool or item of a list.
        """
        outer, self.bound = self.bound, dict(zip(params, args, strict=True))
        yield
        self.bound = outer
