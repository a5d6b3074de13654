"""What `odds`, `sim` and `best` run: one or more experiments, at each setting of a sweep."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Self

from rollin.api.describing import about
from rollin.api.experiment import Experiment
from rollin.api.outputs import Outputs, each_of
from rollin.api.parsing import Rules, Source, parse, syntax_of
from rollin.api.typed import is_range, read_params, read_sweep
from rollin.errors import InputError, LimitError, RollinError, RunError, UnknownSettingError
from rollin.frontend.settings import takes_several
from rollin.limits import Deadline, Limits
from rollin.results.about import About, params_text
from rollin.results.ranking import standings
from rollin.results.sweep import Counted, Point, Setting, Sweep, Wish
from rollin.values import Value

Work = Callable[[Experiment], Any]
"""It gives odds, a simulation, named outputs of either, or a solved game."""
Loaded = list[tuple[Experiment, set[str]]]
"""Each experiment, with the names of the settings that it has."""

MOST_SETTINGS, _MOST_FAILURES = 10_000, 100


class Study:
    """Some experiments, at each setting of a sweep."""

    def __init__(
        self,
        sources: Sequence[Source],
        fixed: Mapping[str, Any],
        ranges: Mapping[str, Sequence[Value]],
        limits: Limits | None,
        dialect: str | None,
        rules: Rules = None,
        wishes: Sequence[Wish] = (),
        is_lenient: bool = False,
    ) -> None:
        """A lenient study leaves out a setting that fails, unless they all do."""
        self.fixed, self.ranges, self.wishes = dict(fixed), ranges, tuple(wishes)
        self.size = prod(map(len, ranges.values()))
        if self.size > MOST_SETTINGS:
            hint = "take fewer values, or longer steps, as in 20..40:5"
            raise InputError(f"a sweep takes at most {MOST_SETTINGS:,} settings in all", hint=hint)
        if wishes and not ranges:
            hint = "give a param several values, as in --set ac=10..20"
            raise InputError("there is only one setting, so none to prefer", hint=hint)
        self.is_lenient, self.failures = is_lenient, dict[Setting, RollinError]()
        read = partial(parse, rules=rules, dialect=dialect, limits=limits)
        for setting in product(*ranges.values()):
            params = self.fixed | dict(zip(ranges, setting, strict=True))
            with self._noting_failure(setting):
                loaded = [_load_with_those_it_has(partial(read, each), params) for each in sources]
                break
        self.experiments = [(each, params.keys() - unknown.keys()) for each, unknown in loaded]
        for name, error in loaded[0][1].items():
            if all(name in unknown for _, unknown in loaded):
                raise error
        self.points: list[Point] = []
        self.limits = loaded[0][0].limits
        self.outputs_of: About | None = None

    @classmethod
    def typed(
        cls,
        sources: Sequence[str | Path],
        settings: Mapping[str, str],
        limits: Limits,
        dialect: str | None,
        *more: Any,
        **named: Any,
    ) -> Self:
        """The settings are as `--set` gives them: each a value, a range or a list."""

        def is_one_value(name: str) -> bool:
            written = (syntax_of(source, dialect, limits) for source in sources)
            return any(takes_several(each, name) for each in written)

        ranges = {
            name: values
            for name, text in settings.items()
            if (values := read_sweep(text, MOST_SETTINGS))
            if is_range(text) or all(isinstance(e, tuple) for e in values) or not is_one_value(name)
        }
        fixed = read_params({name: text for name, text in settings.items() if name not in ranges})
        return cls(sources, fixed, ranges, limits, dialect, *more, **named)

    @contextmanager
    def _noting_failure(self, setting: Setting) -> Iterator[None]:
        try:
            yield
        except RollinError as error:
            self.failures[setting] = error
            is_hopeless = len(self.failures) in (self.size, _MOST_FAILURES)
            if is_hopeless or isinstance(error, LimitError) or not self.is_lenient:
                raise

    def run(
        self,
        here: Work,
        there: Work | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        """`there` does the same work in another process, if the other cores may be used.

        `progress` is called with the settings that are done, and with how many there are.
        """
        deadline, names = Deadline(self.limits), tuple(self.ranges)
        headings = [
            _heading(experiment, {n: v for n, v in self.fixed.items() if n in has}, has & {*names})
            for experiment, has in self.experiments
        ]
        at_setting = partial(_point, self.experiments, names, headings)

        def worked(setting: Setting) -> tuple[Point, About | None] | None:
            with self._noting_failure(setting):
                return at_setting(here, setting)
            return None

        settings = list(product(*self.ranges.values()))
        done: Iterator[tuple[Point, About | None] | None] = map(worked, settings)
        if there and settings[1:]:
            from rollin.api.workers import processes_for, shared

            done = shared(settings, worked, partial(at_setting, there), processes_for(self.limits))
        for point, outputs_of in filter(None, done):
            self.points.append(point)
            self.outputs_of = self.outputs_of or outputs_of
            if len(self.points) == 1 and self.wishes and not _has_words(point):
                self._refuse_mistyped_wishes(point)
            if len(self.points) < self.size:
                deadline.need()
            if progress:
                progress(len(self.points), self.size)

    def _refuse_mistyped_wishes(self, first: Point) -> None:
        """Now, and not after a long wait. An output that only later settings have must wait."""
        source = "".join(each.source for each, _ in self.experiments).lower()
        titles = {each.about.title.lower() for each in first.results}
        later = {e for e in self.wishes if f'"{e.name.lower()}"' in source} - {
            e for e in self.wishes if e.name.lower() in titles
        }
        standings(self.sweep._replace(wishes=tuple(e for e in self.wishes if e not in later)))

    @property
    def sweep(self) -> Sweep:
        return Sweep(tuple(self.ranges), tuple(self.points), self.outputs_of, self.wishes)


def _has_words(point: Point) -> bool:
    """Whether a later setting may give an outcome, and so a figure, that this one lacks."""
    return not all(each.is_numeric for each in point.results)


def _heading(experiment: Experiment, fixed: Mapping[str, Any], swept: set[str]) -> tuple[str, str]:
    """The params and the reading that hold at every setting. With no sweep, there is no reading."""
    in_turn = {**experiment.params, **dict.fromkeys(swept, "each value in turn")}
    return params_text(fixed), about(replace(experiment, params=in_turn)).reading if swept else ""


def _point(
    experiments: Loaded,
    names: Sequence[str],
    headings: Sequence[tuple[str, str]],
    work: Work,
    setting: Setting,
) -> tuple[Point, About | None]:
    """The results at one setting, and what they are the outputs of, if they are named outputs."""
    results: list[Counted] = []
    outputs_of = game = None
    for (experiment, has), (params, reading) in zip(experiments, headings, strict=True):
        given = {name: value for name, value in zip(names, setting, strict=True) if name in has}
        try:
            found = work(experiment.with_params(given) if given else experiment)
        except (RunError, LimitError) as error:
            error.message += f" (with {params_text(given)})" * bool(given)
            raise
        if hasattr(found, "summary"):
            game = found.summary._replace(about=found.summary.about._replace(params=params))
        elif isinstance(found, Outputs):
            outputs_of = outputs_of or found.about._replace(params=params)
            results += found.values()
        else:
            shared = found.about._replace(params=params, reading=reading or found.about.reading)
            results.append(replace(found, about=shared))
    if names:  # A sweep keeps no setting's program, which would be most of its size.
        results = [replace(e, program=None) if hasattr(e, "program") else e for e in results]  # type: ignore[call-arg]
    return Point(setting, tuple(results), game), outputs_of


def alone(found: Counted | Outputs[Counted]) -> Sweep:
    """One run's results, as a sweep over nothing."""
    about = found.about if isinstance(found, Outputs) else None
    return Sweep((), (Point((), tuple(each_of(found))),), about)


def _load_with_those_it_has(
    read: Callable[..., Experiment], params: dict[str, Value]
) -> tuple[Experiment, dict[str, UnknownSettingError]]:
    """A setting may be meant for only some of the experiments being compared."""
    unknown: dict[str, UnknownSettingError] = {}
    while True:
        try:
            known = {name: value for name, value in params.items() if name not in unknown}
            return read(params=known), unknown
        except UnknownSettingError as error:
            unknown[error.name] = error
