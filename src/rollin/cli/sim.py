"""`rollin sim`."""

import logging
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import click

from rollin.api.outputs import each_of
from rollin.api.rolling import seeded_generator
from rollin.api.simulating import TRIALS, Interrupted, simulate
from rollin.api.studies import Study, alone
from rollin.cli import options
from rollin.cli.output import Delivery, deliver_part, report_options
from rollin.cli.terminal import notice, progress_bar
from rollin.errors import InputError
from rollin.generators import Xoshiro
from rollin.limits import Limits
from rollin.results.distribution import Distribution
from rollin.results.sweep import Wish


@click.command("sim", cls=options.Unquoted)
@options.experiment
@click.option(
    "-n",
    "trials",
    type=options.Count(),
    default=TRIALS,
    metavar="TRIALS",
    help=f"How many trials.  [default: {TRIALS:,}]",
)
@options.rng
@click.option("--seed", type=options.Seed("random"), metavar="N|random", help="Repeat a run.")
@click.option(
    "--workers", type=options.Count(), metavar="N", help="Threads.  [default: every core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option(
    "--vs-exact", is_flag=True, help="Set the exact odds beside the counts, and test them."
)
@options.track
@click.option("--running", is_flag=True, help="Give the mean so far, as the trials go by.")
@report_options
def command(
    words: tuple[str, ...],
    trials: int,
    rng: str | None,
    seed: Any,
    workers: int | None,
    scheduler: str | None,
    vs_exact: bool,
    track: str | None,
    running: bool,
    settings: dict[str, str],
    rules: dict[str, str],
    wishes: tuple[Wish, ...],
    dialect: str | None,
    limits: Limits,
    **reporting: Any,
) -> None:
    """Run an experiment many times, and count its results.

    \b
      rollin sim 4d6kh3 -n 1e9
      rollin sim "d6, d6" -n 1000 --rng msvc --seed 11
      rollin sim Rollin9 --vs-exact
    """
    output = Delivery(**reporting)
    study = Study.typed(
        [options.source_of(output.prepare(words), dialect)],
        settings,
        limits,
        dialect,
        rules,
        wishes,
    )
    experiment, _ = study.experiments[0]
    options.refuse_unused_dialect(dialect, [experiment])
    generator = seeded_generator(experiment, rng, seed)  # Every point of a sweep has this seed.
    exact: Sequence[Distribution] = ()
    for option, is_given in {
        "--vs-exact": vs_exact,
        "--track": track,
        "--running": running,
    }.items():
        if is_given and study.ranges:
            raise InputError(f"{option} takes one setting, not a range")
    if (track or running) and output.csv:
        raise InputError("--csv has only the results", hint="--json has the figures over time too")
    if vs_exact:
        from rollin.cli.odds import solved

        exact = each_of(solved(experiment))
    with ExitStack() as cluster:
        executor = None
        if scheduler:
            from rollin.simulator.cluster import dask_executor

            logging.disable()  # Dask logs tracebacks of failures that Rollin puts in words.
            executor, threads = cluster.enter_context(dask_executor(scheduler))
            workers = workers or threads
        if not isinstance(generator, Xoshiro) and (scheduler or (workers or 1) > 1):
            notice(f"note: {generator.name} is one sequence of dice, so it runs here on one core")

        simulated = partial(
            simulate, trials=trials, seed=generator.seed, rng=generator.name, workers=workers
        )
        try:
            with progress_bar("trials") as advance, _answering_ctrl_c():
                here = partial(
                    simulated,
                    track=track,
                    running=running,
                    executor=executor,
                    progress=lambda done, _: advance(
                        len(study.points) * trials + done, study.size * trials
                    ),
                )
                study.run(here, None if workers else simulated)
        except KeyboardInterrupt as stopped:
            if not study.ranges and isinstance(stopped, Interrupted):
                output.deliver(alone(stopped.partial), exact)
            elif study.ranges:
                deliver_part(study, output)
            raise
    output.deliver(study.sweep, exact)


@contextmanager
def _answering_ctrl_c() -> Iterator[None]:
    """At once, since a report on a million results takes seconds to make."""

    def stop(*_: object) -> None:
        os.write(2, b"\nstopping; press Ctrl-C again to skip the results so far\n")
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
