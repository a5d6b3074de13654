"""Runs a program's kernels: as Python while the work is small, and compiled once it is not.

`Space` holds the code that was generated for one program. Each thread runs it through a `Worker`,
which answers the kernel's calls back to Python, such as for the odds of a roll not met before.
"""

import math
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, wait
from contextvars import copy_context
from functools import lru_cache, partial
from itertools import repeat
from types import ModuleType
from typing import Protocol, TypeVar

from rollin import native
from rollin.core.interpreter import Account
from rollin.limits import Limits
from rollin.native.linking import Kernel, Record, Tier, compiled, python_names, tier_for, zeros
from rollin.native.primitives import Pointer
from rollin.native.threads import HAS_THREADS, cores, pool_of
from rollin.native.tree import LANE_COUNT
from rollin.passes.flow import FlowGraph
from rollin.states.heap import Heap, TooBigError
from rollin.states.kernels import layout as slot
from rollin.states.kernels import numbering, runtime
from rollin.states.kernels.twins import twins_for
from rollin.states.writing.expressions import texts_in
from rollin.states.writing.successors import Plan, Solver, Successors

T = TypeVar("T")

SECONDS_TO_COMPILE = 3  # A compile cannot be stopped, so a shorter limit allows none.
# A tier is taken once the work done at the one below has cost about as much as compiling will.
_WORK_FOR_A_DRAFT, _WORK_FOR_OPTIMISING = 70_000, 2_400_000
_PASSES_FOR_A_ROW = {False: 6, True: 24}  # By whether the kernels are compiled.
_WORK_FOR_A_FILL = 4
_FIRST_ROWS, _CACHE_ROWS, _MOST_TABLE_ROWS = 2**8, 2**14, 2**24
_MOST_PYTHON_ROWS, _LONG_LIST = 2**14, 100
_WAKE_SECONDS = 0.05
_SPARE = 4_096  # Words above the stack's limit, for the key of a table.


class Meter(Protocol):
    """The clock and the progress report of a long calculation."""

    limits: Limits

    def spend(self, work: int) -> None:
        """Reports progress, and refuses once the time is up."""

    def restart(self) -> None: ...

    def lift(self) -> None:
        """Takes away the limit on time, so that a solved game can be asked about at leisure."""


class StakeFellError(Exception):
    """A stake is unsafe to cap: the rules test it, and it has decreased."""


class TooSlowError(Exception):
    """A job has done so much work that it should begin again at a higher tier."""


class OutOfTurnError(Exception):
    """A thread that runs ahead of the search needs the solver, whose work must come in order."""


class Space:
    """A program's state space, held as the code that lists any state's successors."""

    def __init__(
        self, graph: FlowGraph, plan: Plan, solver: Solver, meter: Meter, boxes_numbers: bool
    ) -> None:
        self.meter, self.limits = meter, meter.limits
        self.heap = Heap(boxes_numbers, texts_in(graph.program))
        self.successors = Successors(graph, plan, self.heap, solver, self.limits)
        self.locations, self.width = self.successors.locations, self.successors.width
        self.has_gains = bool(plan.rewards or plan.stakes)
        self.row = self.width + self.has_gains
        self.can_compile = native.can_compile() and self.limits.seconds >= SECONDS_TO_COMPILE
        self.tier, self.frontier = Tier.PYTHON, 0
        self.lock = threading.Lock()
        """Held while Python answers a kernel, since the heap and the solver serve all threads."""
        self.solver_calls = 0
        self._filled: dict[tuple[int, ...], int] = {}
        """For each table and key, what the solver found, or what kernels in Python asked for."""
        self._workers: list[Worker] = []
        self._work_in_python = 0
        self._python_tables: dict[str, Callable[..., int]] = {}

    @property
    def is_compiled(self) -> bool:
        return self.tier > Tier.PYTHON

    @property
    def work(self) -> int:
        """What the kernels have done apart from listing rows, in units of about one row."""
        return self._work_in_python + sum(worker.work for worker in self._workers)

    def tier_for(self, work: float) -> Tier:
        paid_for = tier_for(work, _WORK_FOR_A_DRAFT, _WORK_FOR_OPTIMISING)
        return max(self.tier, paid_for) if self.can_compile else Tier.PYTHON

    def compile(self, work: float = math.inf) -> None:
        """Moves the kernels up to the tier that so much work pays for."""
        if (tier := self.tier_for(work)) and not self.is_compiled:
            self._work_in_python, self._workers = self.work, []
            self._python_tables.clear()
            self.heap.make_index()
        self.tier = tier

    def speed_up(self) -> None:
        self.compile(_WORK_FOR_OPTIMISING if self.is_compiled else _WORK_FOR_A_DRAFT)

    @property
    def workers(self) -> list["Worker"]:
        """One for each core, or only one in Python."""
        if not self._workers:
            self._workers = [Worker(self) for _ in range(cores() if self.is_compiled else 1)]
        return self._workers

    def kernel(self, entry: Kernel, modules: Sequence[ModuleType] = (), **given: object) -> Kernel:
        """Links `entry` with the program's generated code, `modules`, and the names in `given`."""
        source, modules = self.successors.source, (slot, runtime, numbering, *modules)
        given |= {"WIDTH": self.width, "ROW": self.row, "HAS_GAINS": self.has_gains}
        if self.is_compiled:
            text = "\n".join(source.functions + source.look_ups)
            constants = (*given.items(), ("LANES", LANE_COUNT))
            return compiled(entry, modules, text, constants, self.tier is Tier.DRAFT)
        given |= {"packed": self._packed, "subsets": self._subsets, "LANES": 1}
        given |= twins_for(self.width, self.row)
        names = python_names(modules, "\n".join(source.functions), given)
        for number, (name, _, fill, _) in enumerate(source.tables):
            work = partial(self._fill, number) if fill else names[f"{name}_afresh"]
            cached = lru_cache(2**20 if fill else _CACHE_ROWS)(work)
            names[name] = self._python_tables.setdefault(name, cached)
        return names[entry.__name__]  # type: ignore[no-any-return]

    def entry(self, table: int, words: Sequence[int], is_ahead: bool = False) -> int:
        """The word that a memo table has for a key.

        The solver is asked only once for each key, and in the order of a search on one thread. So
        the work that it counts is the same for any tier and any number of cores.
        """
        if (word := self._filled.get(key := (table, *words))) is None:
            _, _, fill, is_counted = self.successors.source.tables[table]
            assert fill
            if is_counted and is_ahead:
                raise OutOfTurnError
            self.solver_calls += is_counted
            word = fill(_Metered(self.meter), words)
            if is_counted or (self.can_compile and not self.is_compiled):
                self._filled[key] = word
        return word

    def _fill(self, table: int, run: Pointer, *words: int) -> int:
        word = self.entry(table, words)
        self._work_in_python += _WORK_FOR_A_FILL
        self.check_heap()
        run[slot.HEAP] = self.heap.cells
        return word

    def _packed(self, run: Pointer, start: int, kind: int) -> int:
        """The twin of `runtime.packed`."""
        top, run[slot.TOP] = run[slot.TOP], start
        word = self.heap.packed(tuple(run[slot.STACK][start:top]), kind)
        return self._made(run, word, top - start)

    def _subsets(self, run: Pointer, pool: int) -> int:
        """The twin of `runtime.subsets`."""
        found: list[tuple[int, ...]] = [()]
        block, face = 1, None
        for die in self.heap.items(pool):
            block, face = block if die == face else len(found), die
            found += [(*each, die) for each in found[-block:]]
        words = tuple(map(self.heap.packed, found, repeat(slot.POOL)))
        return self._made(run, self.heap.packed(words, slot.LIST), 2 * len(words))

    def _made(self, run: Pointer, word: int, items: int) -> int:
        run[slot.ITEMS_PACKED] += 4 + items
        if items > _LONG_LIST or run[slot.HEAP] is not self.heap.cells:
            self.meter.spend(0)  # One state can make a thousand long lists.
            self.check_heap()
            run[slot.HEAP] = self.heap.cells
        return word

    def check_heap(self) -> None:
        if self.heap.size > self.limits.memory * 10**6:
            raise self.limits.error("memory", "these lists and pools take too much room")

    def in_parallel(self, jobs: Iterable[Callable[[], T]], tier: Tier | None = None) -> list[T]:
        """Runs the jobs and gives their results: on threads if compiled, and else one by one.

        Even a single compiled job gets a thread, so that this one can see Ctrl-C and the time
        limit. `tier` is that of the jobs' kernel, if it is not the space's.
        """
        if not (HAS_THREADS and (self.tier if tier is None else tier)):
            return [job() for job in jobs]
        tasks = [_threads().submit(copy_context().run, job) for job in jobs]
        try:
            while wait(tasks, _WAKE_SECONDS).not_done:
                self.meter.spend(0)
        except BaseException:
            for worker in self._workers:
                worker.is_halted = True
            wait(tasks)
            raise
        return [task.result() for task in tasks]


@lru_cache(maxsize=1)
def _threads() -> Executor:
    return pool_of(cores())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_threads.cache_clear)


class _Metered(Account):
    def __init__(self, meter: Meter) -> None:
        super().__init__(meter.limits)
        self.meter = meter

    def look(self) -> None:
        self.meter.spend(0)


class Worker:
    """What one thread needs to run kernels: a stack, a buffer of successors, and memo tables."""

    def __init__(self, space: Space) -> None:
        self.space, self.tables = space, list(space.successors.source.tables)
        self.record = record = Record(slot.TABLES + 2 * len(self.tables), space.is_compiled)
        self.is_halted = False
        self._error: BaseException | None = None
        self._misses = dict.fromkeys(range(len(self.tables)), 0)
        self.requests = self._fuel_given = 0
        self.may_restart = False
        """Whether the present job may be stopped, to begin again at a higher tier."""
        self.is_ahead = False
        """Whether the present job lists nodes out of their order, or past the end of a stage."""
        self._passes = {slot.LOOP: 0, slot.WORK: 0}
        self._progress = (0, 0)
        self._fuel = 100_000 if space.is_compiled else 2_000
        record[slot.CALL_BACK] = self._answer_safely if space.is_compiled else self._answer
        record[slot.STACK], record[slot.STACK_ROOM] = (
            zeros("i", 2 * _SPARE),
            min(_SPARE, space.limits.items),
        )
        self.make_rows(_FIRST_ROWS)
        for request in self._misses if space.is_compiled else ():
            self._empty_table(request, _FIRST_ROWS if self.tables[request].fill else _CACHE_ROWS)

    @property
    def work(self) -> int:
        words = self.record.words
        passes = self._fuel_given - words[slot.LOOP_FUEL] - words[slot.WORK_FUEL]
        rows = (passes + words[slot.ITEMS_PACKED]) // _PASSES_FOR_A_ROW[self.record.is_compiled]
        return int(words[slot.EXPANSIONS] + rows)

    def make_rows(self, room: int) -> None:
        """Replaces the buffer of rows by an empty one, unless that would pass the memory limit."""
        if room > _MOST_PYTHON_ROWS and self.space.can_compile and not self.space.is_compiled:
            raise TooSlowError
        if room * (self.space.row + 5) * 4 > self.space.limits.memory * 10**6:
            raise self.space.limits.error("memory", "one position leads to too many others")
        self.record[slot.ROW_ROOM] = room
        self.record[slot.ROWS] = zeros("i", (room + 1) * self.space.row)
        for each in (slot.ROW_NODES, slot.ROW_STOPS, slot.ROW_KINDS):
            self.record[each] = zeros("i", room + 1)
        self.record[slot.ROW_WORTHS] = zeros("d", room + 1)

    def run(self, kernel: Kernel, *args: object) -> int:
        """Calls a kernel with this thread's record, and again with more rows if it ran out."""
        record = self.record
        record[slot.FRONTIER] = self.space.heap.word(self.space.frontier)
        while True:
            record[slot.STOP] = record[slot.TOP] = 0
            with self.space.lock:
                self._see_heap()
            result = kernel(record.words, *args)
            if record[slot.STOP] == slot.FAILED:
                error, self._error = self._error or KeyboardInterrupt(), None
                raise error
            if record[slot.STOP] != slot.FULL:
                return result
            self.make_rows(4 * record[slot.ROW_ROOM])

    def _answer_safely(self, record: object, request: int) -> int:
        """Serves a request from compiled code, through which no exception can pass.

        So any error is kept, for `run` to raise once that code has stopped.
        """
        try:
            with self.space.lock:
                self._answer(record, request)
        except BaseException as error:
            self._error = error
        return 0

    def _answer(self, _record: object, request: int) -> None:
        """Serves one of the requests in `kernels/layout.py`. Any answer goes in `ANSWER`."""
        record, space, words = self.record, self.space, self.record.words
        if self.is_halted:
            raise KeyboardInterrupt
        self.requests += 1
        if request >= 0:
            key = record[slot.STACK][words[slot.TOP] : words[slot.TOP] + self.tables[request].size]
            words[slot.ANSWER] = space.entry(request, key, self.is_ahead)
            self._count_miss(request)
        elif request == slot.PACK:
            *items, kind = record[slot.STACK][words[slot.STACK_START] : words[slot.TOP] + 1]
            words[slot.ANSWER] = space.heap.packed(tuple(items), kind)
        elif request in self._passes:
            self._count_passes(request)
        elif request == slot.TOO_LONG:
            self._lengthen_stack()
        else:
            raise {slot.TOO_BIG: TooBigError, slot.FELL: StakeFellError, slot.LOST: KeyError}[
                request
            ]
        self._see_heap()
        words[slot.STOP] = 0

    def _see_heap(self) -> None:
        """Refreshes this thread's pointers to the heap, which moves as it grows."""
        record, heap = self.record, self.space.heap
        if record[slot.HEAP] is not heap.cells:
            self.space.check_heap()
            record.update({slot.HEAP: heap.cells, slot.HEAP_SIZES: heap.sizes})
            record.update({slot.HEAP_INDEX: heap.index, slot.HEAP_MASK: len(heap.index) - 1})

    def _count_miss(self, table: int) -> None:
        """Counts a new entry of a memo table, and swaps a half-full one for a larger, empty one."""
        self._misses[table] += 1
        rows = self.record.words[slot.TABLES + 2 * table + 1] + 1
        if 2 * self._misses[table] >= rows:
            self.space.check_heap()
            self._empty_table(table, min(8 * rows if rows < 2**20 else 2 * rows, _MOST_TABLE_ROWS))
            self._misses[table] = 1

    def _empty_table(self, table: int, rows: int) -> None:
        self.record[slot.TABLES + 2 * table] = zeros("i", rows * (self.tables[table].size + 1))
        self.record[slot.TABLES + 2 * table + 1] = rows - 1

    def _count_passes(self, request: int) -> None:
        """Gives generated loops more fuel, unless they are over the limit that `request` names.

        The count starts again with each row.
        """
        record, space = self.record, self.space
        if self.may_restart and space.tier_for(space.work) > space.tier:
            raise TooSlowError
        if self._progress != (progress := (record[slot.EXPANSIONS], record[slot.ROW_COUNT])):
            self._progress, self._passes = progress, dict.fromkeys(self._passes, 0)
        elif (
            space.can_compile and not space.is_compiled and self._passes[request] > 20 * self._fuel
        ):
            raise TooSlowError
        is_loop, place = request == slot.LOOP, space.successors.graph.program.place
        if self._passes[request] > (space.limits.steps if is_loop else space.limits.work):
            what = "a loop with no dice does not seem to end" if is_loop else "this run is too long"
            raise space.limits.error("steps" if is_loop else "work", what, place)
        tank = slot.LOOP_FUEL if is_loop else slot.WORK_FUEL
        added, record[tank] = self._fuel - record[tank], self._fuel
        self._passes[request] += added
        self._fuel_given += added
        space.meter.spend(0)

    def _lengthen_stack(self) -> None:
        record, limits = self.record, self.space.limits
        if record[slot.STACK_ROOM] >= limits.items:
            raise limits.error("items", "this list grows too long")
        record[slot.STACK_ROOM] = room = min(8 * record[slot.STACK_ROOM], limits.items)
        record[slot.STACK] = record[slot.STACK] + zeros("i", room)
