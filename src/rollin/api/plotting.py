"""Pictures of results. Matplotlib loads only when one is drawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rollin.errors import InputError
from rollin.render.odds import Detail
from rollin.results.distribution import Distribution
from rollin.results.sample import Sample
from rollin.results.sweep import Counted, Sweep

if TYPE_CHECKING:
    from rollin.render.charts.picture import Picture


def plot_results(
    results: Sequence[Counted],
    at_least: bool = False,
    labels: Sequence[str] = (),
    title: str | None = None,
    normal: bool = False,
) -> "Picture":
    """Bars for one result, lines for several, a grid for pairs, or trials on their exact odds.

    A simulation that has followed a variable, or has kept its running mean, draws that instead.
    """
    from rollin.render.charts import chances, over_time, picture, titles

    if not all(isinstance(result, Sample | Distribution) for result in results):
        raise InputError("only odds and simulations can be drawn", hint='write rollin.odds("d6")')
    if not any(result.values for result in results):
        raise InputError("there are no results to draw")
    if isinstance(labels, str) or (labels and len(labels) != len(results)):
        raise InputError(f"labels is a list with one for each of the {len(results)} results")
    if at_least and not all(result.is_numeric for result in results):
        raise InputError("an 'at least' curve needs results that are numbers")
    names = list(map(str, labels)) or names_of(results)
    detail = Detail(view="at least" if at_least else "exactly")
    charts = over_time.charts_over_time(results)
    if not charts or at_least or normal or any(isinstance(each, Distribution) for each in results):
        charts += chances.charts_of(list(zip(names, results, strict=True)), detail, normal)
    title = titles.title_of([each.about for each in results]) if title is None else str(title)
    return picture.draw(charts, title, titles.source_of(results))


def names_of(results: Sequence[Counted]) -> list[str]:
    """A simulation shares a name with its exact odds. Any other repeat gets a prime."""
    kinds = [(each.about.label, isinstance(each, Sample)) for each in results]
    if [is_sample for _, is_sample in kinds] == [True, False]:
        return [kinds[0][0]] * 2
    return [kind[0] + "'" * kinds[:at].count(kind) for at, kind in enumerate(kinds)]


def plot_sweep(
    sweep: Sweep, exact: Sequence[Distribution], at_least: bool, normal: bool
) -> "Picture":
    """A figure along the settings; or with `at_least` or `normal`, a curve for each setting."""
    from rollin.render.charts import picture, sweeps, titles

    compared = [] if sweep.outputs_of else [each.about for each in sweep.points[0].results]
    whole = compared or [sweep.about]
    if not sweep.names:
        return plot_results([*sweep.results, *exact], at_least, (), titles.title_of(whole), normal)
    detail = Detail(view="at least" if at_least else "exactly")
    charts = (
        sweeps.overlaid(sweep, detail, normal)
        if at_least or normal
        else sweeps.sweep_charts(sweep, detail)
    )
    return picture.draw(charts, titles.title_of(whole), titles.source_of(sweep.results))
