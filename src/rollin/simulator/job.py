"""A job, and the functions by which one worker counts a part of it.

A `Job` and a range of trials go in, and a `Portion` of counts comes out. With the default
generator, trials come in blocks that each have their own stream:
`count_blocks(job, 7, range(BLOCK, 3 * BLOCK))` plays streams 1 and 2 of seed 7, and gives the same
counts on any machine.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count, repeat
from os import urandom
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from rollin.core.facts import no_result
from rollin.core.nodes import Program
from rollin.errors import InputError
from rollin.generators import Generator, PlatformGenerator, Xoshiro
from rollin.limits import Limits
from rollin.results.track import Followed, count_path
from rollin.values import REJECTED, AnyValue

if TYPE_CHECKING:
    from rollin.simulator.games import GamePlayer, Playable
    from rollin.simulator.kernel.machine import Kernel
    from rollin.simulator.layout import KernelSource

# The roller, which this engine may not import: it makes a program into a function that plays it.
Reference: TypeAlias = Callable[[Program, Limits], Callable[[Generator], AnyValue]]
Share: TypeAlias = tuple[Generator, int]  # A generator, and how many trials to play on it.

# Each block of trials has a stream of its own, so no count depends on who runs it.
# Changing this changes the default generator's dice.
BLOCK = 2**17

_compiling = Lock()


def installed_version() -> str:
    version: str = sys.modules["rollin"].__version__
    return version


@dataclass(frozen=True)
class Job:
    """All that a worker needs to play trials.

    A pickled copy equals the original, so a worker's caches find the kernel that it has compiled.
    """

    program: Program = field(compare=False)
    limits: Limits
    rng: str
    reference: Reference
    game: "Callable[[], Playable | None] | None" = field(default=None, compare=False)
    """For a game or a tracked variable: what `games` compiles if `compiler` cannot take it."""
    compiled: bool = False
    is_long: bool = False
    """Whether the run is long enough to pay for the compiler's tables of many steps."""
    version: str = field(default_factory=installed_version)
    identity: tuple[bytes, int] = field(default_factory=zip(repeat(urandom(16)), count()).__next__)
    """Tells jobs apart: random bytes for this process, and a serial number. To call `urandom` for
    each job would starve other threads of the GIL."""


class Watch:
    """Shared with a worker thread, which writes its progress to `done` and obeys `stop`."""

    def __init__(self) -> None:
        self.done = 0
        self.stop = False


@lru_cache(maxsize=8)
def _player(job: Job) -> Callable[[Generator], AnyValue]:
    return job.reference(job.program, job.limits)


@lru_cache(maxsize=8)
def source_for(job: Job) -> "KernelSource | str":
    """Source code that simulates the job's program, or else why it cannot be compiled.

    The reason is a phrase for a warning, such as "very deep nesting".
    """
    from rollin.simulator.compiler.program import compile_program
    from rollin.simulator.compiler.words import NotCompilableError

    try:
        return compile_program(job.program, job.limits, job.rng, job.is_long)
    except NotCompilableError as error:
        return error.reason
    except RecursionError:
        return "very deep nesting"


@lru_cache(maxsize=8)
def kernel_for(job: Job) -> "Kernel | GamePlayer | None":
    """Compiles the job's program to machine code; None if only the interpreter can run it."""
    if isinstance(source := source_for(job), str):
        from rollin.simulator.games import player_for

        return (
            player_for(game, job.rng, job.reference) if job.game and (game := job.game()) else None
        )
    from rollin.simulator.kernel.machine import Kernel

    return Kernel(source, job.rng)


def play(job: Job, counts: Counter[AnyValue], generator: Generator) -> None:
    """Plays one trial with the interpreter, and adds its result to `counts`.

    A program with several named outputs counts each as (the output's number, its value).
    """
    result = _player(job)(generator)
    if type(result) is Followed:
        result, path = result
        count_path(counts, () if result is REJECTED else path)
    if result is None:
        raise no_result(job.program)
    if job.program.outputs and result is not REJECTED:
        counts.update(enumerate(result))
    else:
        counts[result] += 1


def other_version(who: str, package: str, theirs: str | None, ours: str) -> InputError:
    has = f"{package} {theirs}" if theirs else f"no {package}"
    hint = "install the same versions on every machine"
    return InputError(f"{who} has {has}, but this machine has {package} {ours}", hint=hint)


def check_outcomes(counts: Counter[AnyValue], limits: Limits) -> None:
    """Raises an error if there are more different results than the limit on outcomes."""
    if len(counts) > limits.outcomes:
        raise limits.error("outcomes", "there are too many different results to count")


def _progress(job: Job, shares: Sequence[Share], counts: Counter[AnyValue]) -> Iterator[int]:
    """Plays each (random generator, number of trials) pair, and adds the results to `counts`.

    Now and then it yields how many trials are done.
    """
    play_one = partial(play, job, counts)
    with _compiling:
        kernel = kernel_for(job) if job.compiled else None
    if kernel:
        yield from kernel.run(shares, play_one, counts)
        return
    streams = (generator for generator, trials in shares for _ in range(trials))
    for done, generator in enumerate(streams, 1):
        play_one(generator)
        yield done


def _count(job: Job, shares: Sequence[Share], counts: Counter[AnyValue], watch: Watch) -> None:
    """Plays each (random generator, number of trials) pair, and adds the results to `counts`.

    Another thread can read the progress in `watch.done`, and end the run by setting `watch.stop`.
    """
    before = watch.done
    with closing(_progress(job, shares, counts)) as progress:  # type: ignore[type-var]
        for done in progress:
            watch.done = before + done
            check_outcomes(counts, job.limits)
            if watch.stop:
                return
    watch.done = before + sum(trials for _, trials in shares)
    check_outcomes(counts, job.limits)


class Portion(NamedTuple):
    """What a task gives back: its counts, how many trials it played, and how long they took."""

    counts: Counter[AnyValue]
    trials: int
    seconds: float


def blocks_of(seed: int, trials: range) -> Iterator[Share]:
    """Cuts a range of trials into fixed-size blocks, and yields each one's generator and size.

    A block's random generator depends only on the seed and the block's number, so any worker rolls
    the same dice for it. `trials` must start at a multiple of `BLOCK`.
    """
    for first in trials[::BLOCK]:
        yield Xoshiro(seed, first // BLOCK), min(BLOCK, trials.stop - first)


def count_blocks(job: Job, seed: int, trials: range, watch: Watch | None = None) -> Portion:
    """A worker's task: plays a range of the job's trials, and gives their counts and timing.

    The dice depend only on `seed` and the trials' numbers, which must start at a multiple of
    `BLOCK`. `watch` lets another thread follow the progress or stop it.
    """
    if job.version != installed_version():
        raise other_version("a worker", "Rollin", installed_version(), job.version)
    start, counts = time.perf_counter(), Counter[AnyValue]()
    _count(job, list(blocks_of(seed, trials)), counts, watch := watch or Watch())
    return Portion(counts, watch.done, time.perf_counter() - start)


def count_sequence(job: Job, generator: Generator, trials: int, watch: Watch) -> Portion:
    """Plays trials in a row on one random generator, and gives their counts and timing.

    The generator is left just after the last trial's dice.
    """
    start, counts = time.perf_counter(), Counter[AnyValue]()
    _count(job, [(generator, trials)], counts, watch)
    check_period(generator)
    return Portion(counts, watch.done, time.perf_counter() - start)


def check_period(generator: Generator, more_draws: int = 0) -> None:
    """Raises an error if a random generator has begun to repeat, or will in `more_draws`.

    Only the generators that imitate other platforms' are checked, as some have short cycles.
    """
    if isinstance(generator, PlatformGenerator):
        period = generator.platform.period
        if period and generator.drawn + more_draws > period:
            raise generator.platform.repeats()
