"""What `odds` and `simulate` give for an experiment with named outputs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from rollin.api.frames import Cells, Framed
from rollin.api.plotting import plot_results
from rollin.render import data, layout
from rollin.render.charts.titles import title_of
from rollin.render.odds import Detail
from rollin.render.outputs import outputs_report
from rollin.results.about import About
from rollin.results.sweep import Counted

if TYPE_CHECKING:
    from rollin.render.charts.picture import Picture
    from rollin.results.over_time import TimeSeries

R = TypeVar("R", bound=Counted, covariant=True)


class Outputs(Mapping[str, R], Framed):
    """The `Odds` or the `Simulation` of each output, under its name and in the source's order.

    AnyDice's outputs may share a name. The second "attack" is then under "attack (2)".
    `pandas.DataFrame(outputs)` has the rows of each output's own table, after a column of names.
    """

    def __init__(self, about: About, results: Sequence[R]) -> None:
        self.about = about
        self._results: dict[str, R] = {}
        times = Counter[str]()
        for each in results:
            key = name = each.about.title
            while key in self._results:
                times[name] += 1
                key = f"{name} ({times[name] + 1})"
            self._results[key] = each

    def __getitem__(self, name: str) -> R:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def rows(self) -> Iterator[Cells]:
        for name, result in self.items():
            yield from ({"name": name} | row for row in cast(Framed, result).rows())

    @property
    def track(self) -> "TimeSeries | None":
        """The variable that a simulation was asked to follow."""
        return getattr(next(iter(self.values())), "track", None)

    def _report(self) -> layout.Report:
        return [*outputs_report(self.about, list(self.values()), Detail()), *self.about.notices]

    def __str__(self) -> str:
        return layout.as_text(self._report(), layout.Screen())

    def __repr__(self) -> str:
        return f"<Outputs of {self.about.label}: {', '.join(self)}>"

    def _repr_html_(self) -> str:
        return layout.as_html(self._report())

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return data.outputs_data(self.about, list(self.values()))

    def plot(
        self,
        *,
        at_least: bool = False,
        title: str | None = None,
        labels: Sequence[str] = (),
        normal: bool = False,
    ) -> "Picture":
        """A Matplotlib figure with a line for each output."""
        title = title_of([self.about]) if title is None else title
        return plot_results(list(self.values()), at_least, labels, title, normal)


def each_of(found: R | Outputs[R]) -> list[R]:
    return list(found.values()) if isinstance(found, Outputs) else [found]
