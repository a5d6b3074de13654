"""`sweep=` and `want=`, which `odds`, `simulate` and `best` share."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from rollin.api.frames import Cells, Framed, with_named
from rollin.api.parsing import Source
from rollin.api.plotting import plot_sweep
from rollin.api.rolling import seeded_generator
from rollin.api.studies import MOST_SETTINGS, Study
from rollin.api.typed import read_sweep
from rollin.api.wishes import read_wishes
from rollin.errors import InputError
from rollin.frontend.data import read_data
from rollin.render import layout, sweep_data
from rollin.render.odds import Detail
from rollin.render.report import report_on
from rollin.results.ranking import Standings, standings
from rollin.results.sweep import Counted, Setting, Sweep
from rollin.values import AnyValue

if TYPE_CHECKING:
    from rollin.render.charts.picture import Picture

_NOISE = 1e-13

Ranges = Mapping[str, Iterable[object]]
Wants = str | Iterable[str] | Mapping[str, object] | None


class Tried(NamedTuple):
    """One setting of a sweep, with its `Odds` or `Simulation` for each output. A game has none."""

    params: dict[str, AnyValue]
    results: tuple[Counted, ...]


class Swept(Framed):
    """An experiment at each setting. `str()` is the report, and `rows()` has a row for each."""

    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep

    def __len__(self) -> int:
        return len(self._sweep.points)

    @property
    def points(self) -> list[Tried]:
        return [Tried(self._params(each.settings), each.results) for each in self._sweep.points]

    @cached_property
    def _standings(self) -> Standings:
        return standings(self._sweep) if self._sweep.wishes else Standings([], [], [], [])

    @property
    def ranking(self) -> list[dict[str, AnyValue]]:
        """The settings that are as wanted, with the best first."""
        return list(map(self._params, self._standings.order))

    @property
    def best_setting(self) -> dict[str, AnyValue] | None:
        return next(map(self._params, self._standings.order), None)

    @property
    def too_close(self) -> list[dict[str, AnyValue]]:
        """The settings that cannot be told apart from the best."""
        return list(map(self._params, self._standings.too_close))

    def _params(self, setting: Setting) -> dict[str, AnyValue]:
        return dict(zip(self._sweep.names, setting, strict=True))

    def rows(self) -> Iterator[Cells]:
        for params, figures in sweep_data.figure_rows(self._sweep):
            yield with_named({}, params, figures)

    def __str__(self) -> str:
        return layout.as_text(report_on(self._sweep, Detail()), layout.Screen())

    def __repr__(self) -> str:
        return f"<Sweep of {self._sweep.about.label} over {', '.join(self._sweep.names)}>"

    def _repr_html_(self) -> str:
        return layout.as_html(report_on(self._sweep, Detail()))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return sweep_data.sweep_data(self._sweep)

    def plot(self) -> "Picture":
        return plot_sweep(self._sweep, (), False, False)


def swept(
    work: Callable[..., Any],
    experiment: Source,
    sweep: Ranges,
    want: Wants,
    options: dict[str, Any],
) -> Swept:
    """`options` are the other arguments of `work`, by name."""
    if not isinstance(sweep, Mapping) or not sweep:
        raise InputError('sweep is a dict of names and their values, such as {"ac": range(12, 23)}')
    for name in ("track", "running", "so_far"):
        if options.get(name):
            raise InputError(f"{name} takes one setting, and not a sweep")
    fixed, rules, dialect, limits = (
        options.pop(e, None) for e in ("params", "rules", "dialect", "limits")
    )
    if both := set(sweep).intersection(fixed or ()):
        raise InputError(f"{min(both)} is in both params and sweep")
    ranges = {name: _values(name, each) for name, each in sweep.items()}
    study = Study([experiment], fixed or {}, ranges, limits, dialect, rules, read_wishes(want))
    if "seed" in inspect.signature(work).parameters:  # Every setting has the same one.
        dice = seeded_generator(study.experiments[0][0], options.get("rng"), options.get("seed"))
        options |= {"seed": dice.seed, "rng": dice.name}
    is_local = options.get("executor") or options.get("workers") == 1
    there = None if is_local else partial(work, **options | {"progress": None})
    study.run(partial(work, **options), there)
    return Swept(study.sweep)


def _values(name: str, given: Iterable[object]) -> list[AnyValue]:
    if isinstance(given, str):
        values: Iterable[object] = read_sweep(given, MOST_SETTINGS) or [given]
    elif isinstance(given, Iterable):
        rows = given.to_dict("records") if hasattr(given, "columns") else given  # type: ignore[attr-defined]
        listed = _without_noise(list(islice(rows, MOST_SETTINGS + 1)))
        if any(hasattr(each, "as_roll") for each in listed):
            hint = 'give each roll as text, such as "2d6", or as a dict of faces and weights'
            raise InputError(f"the sweep of {name} cannot hold odds", hint=hint)
        values = (read_data(each, name) for each in listed)
    else:
        raise InputError(f"the sweep of {name} is a list or a range, not {given!r}")
    if not (found := list(dict.fromkeys(values))):
        raise InputError(f"the sweep of {name} has no values")
    return found


def _without_noise(values: list[Any]) -> list[Any]:
    """Steps of 0.1 in floats give 0.30000000000000004, which stands for the 0.3 that was meant."""
    floats = [each for each in values if isinstance(each, float) and math.isfinite(each)]
    # Steps that cross zero keep the error of their ends, however near to zero they come.
    reach = max(map(abs, floats)) if floats and min(floats) < 0 < max(floats) else 0

    def meant(value: float) -> float:
        noise = _NOISE * max(abs(value), reach)
        short = float(f"{value:.9g}") if abs(value) > noise else 0.0
        return short if abs(short - value) <= noise else value

    return [meant(e) if isinstance(e, float) and math.isfinite(e) else e for e in values]
