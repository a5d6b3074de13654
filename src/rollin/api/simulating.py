"""`rollin.simulate`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from time import monotonic
from typing import TYPE_CHECKING, Any

from rollin.api.counting import one_trial
from rollin.api.describing import about, item_names, part_of
from rollin.api.experiment import Experiment, stack_limited
from rollin.api.frames import Framed, frame_fields
from rollin.api.outputs import Outputs, each_of
from rollin.api.parsing import Params, Rules, Source, parse
from rollin.api.plotting import plot_results
from rollin.api.rolling import Seed, seeded_generator
from rollin.api.rows import running_rows, sample_rows, track_rows
from rollin.api.runnable import is_game, playable, runnable
from rollin.api.sweepable import sweepable
from rollin.core.facts import rejections
from rollin.core.tree import find
from rollin.errors import InputError, RollinError, RunError
from rollin.generators import Generator, Xoshiro, generator
from rollin.limits import Deadline, Limits
from rollin.passes.silence import silent
from rollin.render import data, layout
from rollin.render.odds import Detail
from rollin.render.outputs import full_report
from rollin.render.sample import provenance
from rollin.results.about import items_reported
from rollin.results.bounds import Bounds
from rollin.results.distribution import Distribution
from rollin.results.fit import Fit, goodness_of_fit
from rollin.results.over_time import Running, SoFar
from rollin.results.running import so_far as mean_so_far
from rollin.results.running import stops_up_to
from rollin.results.sample import Sample
from rollin.results.sweep import is_true_or_false
from rollin.results.track import track_of, without_paths
from rollin.simulator.dispatch import Dispatcher, Progress
from rollin.simulator.job import BLOCK, Job
from rollin.syntax.surface import Tracking
from rollin.values import REJECTED, AnyValue, Number, Value, ascending, read_whole

if TYPE_CHECKING:
    from rollin.render.charts.picture import Picture

TRIALS = 100_000
_MOST_WORKERS = 4_096
_PATHS, _TRIES_FOR_PATHS, _WORK_FOR_A_MEAN = 5, 1_000, 8_000_000


@dataclass(frozen=True, repr=False)
class Simulation(Sample, Framed):
    """Counted trials. `str()` is the report, and `pandas.DataFrame(simulation)` the table."""

    rows = sample_rows

    def __post_init__(self) -> None:
        frame_fields(self, track=track_rows, running=running_rows)

    def __str__(self) -> str:
        return layout.as_text(full_report(self, Detail()), layout.Screen())

    def __repr__(self) -> str:
        return f"<Simulation of {self.about.label}: {provenance(self)}>"

    def _repr_html_(self) -> str:
        return layout.as_html(full_report(self, Detail()))

    def to_dict(self) -> dict[str, Any]:
        """What `rollin sim --json` prints."""
        return data.as_data(self)

    def fit(self, exact: Distribution) -> Fit:
        """A chi-square test of these trials against exact odds."""
        if not isinstance(exact, Distribution):
            raise InputError("trials are tested against odds", hint='write rollin.odds("d6")')
        return goodness_of_fit(self, exact)

    def plot(
        self,
        *others: Sample | Distribution,
        at_least: bool = False,
        title: str | None = None,
        labels: Sequence[str] = (),
        normal: bool = False,
    ) -> "Picture":
        """A Matplotlib figure. Given the exact odds, it shows the trials' intervals on them."""
        return plot_results([self, *others], at_least, labels, title, normal)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a simulation. `partial` holds the trials that had finished."""

    def __init__(self, partial: Simulation | Outputs[Simulation]) -> None:
        super().__init__()
        self.partial = partial


@sweepable
def simulate(
    experiment: Source,
    trials: int | float | None = None,
    *,
    seed: Seed = None,
    rng: str | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    params: Params = None,
    rules: Rules = None,
    track: str | None = None,
    running: bool = False,
    dialect: str | None = None,
    limits: Limits | None = None,
    progress: Callable[[int, int], None] | None = None,
    so_far: Callable[[Simulation | Outputs[Simulation]], None] | None = None,
) -> Simulation | Outputs[Simulation]:
    """Run an experiment many times, and count its results: 100,000 times, if the limits allow.

    The counts depend on the generator, the seed and `trials`, never on `workers` or `executor`.
    `track` names a variable to follow over time, and `running` keeps the mean so far.
    `progress` is called now and then with the trials done and the trials asked for, and
    `so_far` with their counts.
    """
    parsed = parse(experiment, params=params, rules=rules, dialect=dialect, limits=limits).tracking(
        track
    )
    deadline, count = Deadline(parsed.limits), _checked_count(trials, parsed.limits)
    if workers is not None and workers not in range(1, _MOST_WORKERS + 1):
        raise InputError(f"the workers are a whole number from 1 to {_MOST_WORKERS:,}")
    dice = seeded_generator(parsed, rng, seed)
    with stack_limited():
        other_way = partial(playable, parsed) if is_game(parsed) or parsed.tracked else None
        job = Job(silent(runnable(parsed)), parsed.limits, dice.name, one_trial, other_way)
        dispatcher = Dispatcher(job, count, deadline, progress)
        gathering = _Gathering(parsed, dispatcher, dice)
        if running:
            gathering.keep_the_mean_so_far()
        if so_far:
            dispatcher.progress = partial(gathering.show, so_far, progress)
        try:
            if isinstance(dice, Xoshiro):
                dispatcher.in_blocks(gathering.seed, workers, executor)
            else:
                dispatcher.in_sequence(dice)
        except KeyboardInterrupt:
            raise Interrupted(gathering.result(is_partial=True)) from None
        return gathering.result(is_partial=False)


def _checked_count(trials: int | float | None, limits: Limits) -> int:
    trials = min(TRIALS, limits.trials) if trials is None else trials
    if isinstance(trials, int | float) and trials > limits.trials:
        raise limits.error("trials", "this is too many trials")
    count = read_whole(str(trials))
    if count is None or count < 1:
        raise InputError(f"the trials are a whole number from 1 up, not {trials!r}")
    return count


class _Gathering:
    """Makes a dispatcher's counts into a result, at the end or on the way."""

    def __init__(self, experiment: Experiment, dispatcher: Dispatcher, dice: Generator) -> None:
        assert dice.seed is not None
        self.experiment, self.dispatcher, self.about = experiment, dispatcher, about(experiment)
        self.program, self.rng, self.seed = dispatcher.job.program, dice.name, dice.seed
        self._means: dict[int, list[SoFar]] | None = None
        self._show_at = 0.0

    def keep_the_mean_so_far(self) -> None:
        self._means = means = defaultdict[int, list[SoFar]](list)

        def note() -> None:
            for at, sample in enumerate(self._samples(is_partial=True)):
                if (point := mean_so_far(sample)) and point not in means[at][-1:]:
                    means[at].append(point)

        self.dispatcher.stops = set(stops_up_to(self.dispatcher.trials, BLOCK))
        self.dispatcher.at_stop = note

    def show(
        self, so_far: Callable[[Any], None], progress: Progress | None, done: int, trials: int
    ) -> None:
        if progress:
            progress(done, trials)
        if self.dispatcher.counts and done < trials and (began := monotonic()) > self._show_at:
            so_far(self.result(is_partial=True))
            self._show_at = began + 5 * (
                monotonic() - began
            )  # Most of the time goes to the trials.

    def result(self, is_partial: bool) -> Simulation | Outputs[Simulation]:
        samples = self._samples(is_partial)
        if not samples[0].trials and not is_partial:
            message = f"this did not hold in any of {self.dispatcher.trials:,} trials"
            hint = "odds says whether it ever can; if it is only rare, run more trials"
            raise RunError(message, rejections(self.program.body)[0].place, hint)
        if self._means is not None and not self._means and not is_partial:
            raise InputError("a running mean needs results that are numbers, or true or false")
        for at, means in (self._means or {}).items():
            running = Running(tuple(means), self._exact_means[at], is_true_or_false(samples[at]))
            samples[at] = replace(samples[at], running=running)
        if tracked := find(Tracking, *self.experiment.syntax.body):
            track = track_of(tracked[0].variable.name, self.dispatcher.counts, self._first_paths)
            samples[0] = replace(samples[0], track=track)
        return Outputs(self.about, samples) if self.program.outputs else samples[0]

    def _samples(self, is_partial: bool) -> list[Simulation]:
        """One for each output, or else just one."""
        counts = self.dispatcher.counts
        counts = without_paths(counts) if self.experiment.tracked else counts.copy()
        rejected = counts.pop(REJECTED, 0) if rejections(self.program.body) else None
        blank = Simulation((), (), self.rng, self.seed, is_partial, self.about, rejected)
        if not (names := self.program.outputs):
            return [_filled(blank, counts, item_names(self.experiment, items_reported(counts)))]
        outputs = [Counter[Value]() for _ in names]
        for (at, value), times in counts.items():
            outputs[at][value] = times
        return [
            _filled(replace(blank, about=part_of(self.about, name)), each)
            for name, each in zip(names, outputs, strict=True)
        ]

    @cached_property
    def _first_paths(self) -> list[Sequence[Number | None]]:
        """The first trials are played again by the roller, on the same dice."""
        play, dice = one_trial(self.program, self.experiment.limits), generator(self.rng, self.seed)
        runs = (play(dice) for _ in range(min(self.dispatcher.done, _TRIES_FOR_PATHS)))
        return list(islice((run.path for run in runs if run.result is not REJECTED), _PATHS))

    @cached_property
    def _exact_means(self) -> defaultdict[int, Bounds | None]:
        from rollin.api.solving import odds_within
        from rollin.solver.budget import Budget

        means = defaultdict[int, Bounds | None](lambda: None)
        (budget := Budget(self.experiment.limits, None)).allow_only(_WORK_FOR_A_MEAN)
        with suppress(RollinError):
            for at, each in enumerate(each_of(odds_within(budget, self.experiment))):
                means[at] = each.mean_bounds if each.mean is not None else None
        return means


def _filled(
    blank: Simulation, counts: Counter[AnyValue], item_names: Sequence[str] = ()
) -> Simulation:
    values, marginals = ascending(counts, blank.about.texts), {}
    for at in range(items_reported(values)):
        name, column = item_names[at] if item_names else f"item {at}", Counter[Value]()
        for value, times in counts.items():
            column[value[at]] += times
        marginals[name] = _filled(replace(blank, about=part_of(blank.about, name)), column)
    weights = tuple(counts[value] for value in values)
    return replace(blank, values=tuple(values), weights=weights, marginals=marginals)
