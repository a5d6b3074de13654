"""Shares jobs among the cores. Most of a job is Python, so each further core gets a process.

The processes run this module, and so never import the caller's script, as `multiprocessing` would.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from rollin.limits import Limits
from rollin.native.threads import cores

Job = TypeVar("Job")
T = TypeVar("T")

_PATIENCE = 0.3  # Seconds. A process takes about as long to start, so a short sweep starts none.
_UNDONE = object()


def processes_for(limits: Limits) -> int:
    """How many may work at once, if each takes all the memory that the limits allow."""
    if "SC_PHYS_PAGES" not in getattr(os, "sysconf_names", ()) or cores() == 1:
        return cores()
    megabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
    return max(1, min(cores(), megabytes // limits.memory))


def shared(
    jobs: Sequence[Job], here: Callable[[Job], T], there: Callable[[Job], T], processes: int
) -> Iterator[T]:
    """Each job's result, in order. `there` is pickled, and must give what `here` does.

    A job that fails in another process is done again here, so that its error is raised here.
    """
    places, lock, is_over = iter(range(len(jobs))), threading.Lock(), threading.Event()
    taken: dict[int, Future[Any]] = {}
    running: list[subprocess.Popen[bytes]] = []

    def take() -> int | None:
        with lock:
            if (at := None if is_over.is_set() else next(places, None)) is not None:
                taken[at] = Future()
            return at

    def lend_a_hand() -> None:
        if is_over.wait(_PATIENCE):
            return
        at = None
        # Whatever goes wrong, this process can still do the work itself.
        with suppress(Exception), _started() as worker:
            running.append(worker)
            _ask(worker, there)
            while (at := take()) is not None:
                (found,) = _ask(worker, jobs[at])
                taken[at].set_result(found)
        if at is not None:
            taken[at].set_result(_UNDONE)

    for _ in range(min(processes, len(jobs)) - 1):
        threading.Thread(target=lend_a_hand, daemon=True).start()
    try:
        for wanted, job in enumerate(jobs):
            # While another process has the next result, this one works ahead.
            while not (wanted in taken and taken[wanted].done()) and (at := take()) is not None:
                try:
                    taken[at].set_result(here(jobs[at]))
                except Exception as error:
                    taken[at].set_exception(error)
                    is_over.set()
            found = taken[wanted].result()
            del taken[wanted]
            yield here(job) if found is _UNDONE else found
    finally:
        is_over.set()
        for each in running:
            each.kill()


def _started() -> subprocess.Popen[bytes]:
    """It finds Rollin where this process did, and never in the folder that it is run from."""
    paths = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": paths},
    )


def _ask(worker: subprocess.Popen[bytes], message: object) -> Any:
    assert worker.stdin and worker.stdout
    pickle.dump(message, worker.stdin)
    worker.stdin.flush()
    return pickle.load(worker.stdout)


def _serve() -> None:
    """It ends at its first error, or when its input does."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    work, answer = pickle.load(sys.stdin.buffer), ()
    while True:
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        answer = (work(pickle.load(sys.stdin.buffer)),)  # type: ignore[assignment]


if __name__ == "__main__":
    _serve()
