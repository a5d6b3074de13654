"""Draws charts with Matplotlib, which is the extra `plot`. Importing this loads it."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from rollin.errors import InputError, missing_extra, printable
from rollin.render.charts.model import INK, Axis, Card, Chart, Heat, Panels, Plot, Series
from rollin.render.files import write_whole
from rollin.render.layout import Screen, as_text

try:
    import matplotlib as mpl
    from matplotlib.colors import ListedColormap
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator, PercentFormatter
except ImportError:
    raise missing_extra("a picture", "plot") from None

FORMATS = ("png", "svg", "pdf")

# Okabe and Ito's colours stay apart under colour blindness. Markers differ too, and then dashes.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS, _DASHES = "osD^vPX*", ("-", "-.", ":", (0, (6, 1)))
_MOST_BARS, _MOST_MARKERS, _MOST_TICKS, _LEGEND_ROWS = 400, 60, 32, 20
_TICK_STEPS = (1, 2, 5, 10)
_CARD_COLUMNS, _CARD_LINES = 110, 90
_GREY: dict[str, Any] = {"fontsize": "small", "color": "#555555"}
_STYLE: Any = {
    "text.parse_math": False,  # A dollar sign in a title is a dollar sign.
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
}


class Picture(Figure):
    """A Matplotlib figure that shows itself in a notebook, without pyplot."""

    def encoded(self, kind: str) -> bytes:
        buffer = io.BytesIO()
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.savefig(buffer, format=kind, dpi=150)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.encoded("png")

    def save(self, path: Path | str) -> None:
        write_whole(Path(path), self.encoded(format_of(Path(path))))


def format_of(path: Path) -> str:
    kind = path.suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise InputError(f"cannot draw {path}", hint="end its name in .png, .svg or .pdf")
    return kind


def draw(charts: Sequence[Chart], title: str, source: str = "") -> Picture:
    """Plots go one above another, and grids side by side. `source` goes over the first."""
    if not charts:
        raise InputError("there is nothing to draw")
    columns = (
        1
        if any(not isinstance(each, Heat) for each in charts)
        else min(len(charts), 2 + (len(charts) % 3 == 0))
    )
    heights = [
        max(map(_height, charts[at : at + columns])) for at in range(0, len(charts), columns)
    ]
    heights[1:] = [each * (0.6 if isinstance(charts[0], Plot) else 1) for each in heights[1:]]
    width = max(7.5, 4.4 * columns + 1.5, *(9.5 for each in charts if isinstance(each, Card)))
    with mpl.rc_context(_STYLE):
        picture = Picture(figsize=(width, 0.7 + sum(heights)), layout="constrained")
        picture.suptitle(
            textwrap.fill(printable(title), int(9.5 * width), max_lines=2), fontweight="bold"
        )
        places = picture.add_gridspec(len(heights), columns, height_ratios=heights)
        for at, chart in enumerate(charts):
            notes = filter(None, [source * (at == 0), chart.note])
            above = "\n".join(
                textwrap.fill(printable(each), int(14 * width / columns)) for each in notes
            )
            if isinstance(chart, Panels):
                _panels(picture.add_subfigure(places[at]), chart, above)
                continue
            axes = picture.add_subplot(places[at])
            axes.set_title(above, **_GREY)
            {"plot": _keyed_plot, "heat": _heat, "card": _card}[chart.kind](axes, chart)  # type: ignore[operator]
        if keys := {key: None for each in charts if isinstance(each, Heat) for key in each.key}:
            patches = [
                Patch(facecolor=c, edgecolor="#999999", label=_legend_text(n)) for n, c in keys
            ]
            picture.legend(handles=patches, loc="outside lower center", ncols=min(5, len(keys)))
    return picture


def _height(chart: Chart) -> float:
    """In inches."""
    if isinstance(chart, Card):
        return 0.4 + 0.17 * len(_lines_of(chart))
    if isinstance(chart, Panels):
        return 0.6 + 2.3 * math.ceil(len(chart.plots) / 2)
    if isinstance(chart, Heat):
        return min(6.0, 1.4 + 0.4 * len(chart.down.labels), 3.0 + 0.1 * len(chart.down.labels))
    return (
        min(8.0, 1.4 + 0.25 * len(chart.x.labels) * len(chart.series)) if chart.is_sideways else 3.8
    )


def _lines_of(card: Card) -> list[str]:
    return as_text(card.report, Screen(_CARD_COLUMNS)).splitlines()[:_CARD_LINES]


def _card(axes: Any, card: Card) -> None:
    axes.set_axis_off()
    text = "\n".join(_lines_of(card))
    axes.text(0, 1, text, va="top", family="monospace", size=9, in_layout=False)


def _panels(part: Any, panels: Panels, above: str) -> None:
    part.suptitle(above, **_GREY)
    places, key = part.add_gridspec(math.ceil(len(panels.plots) / 2), 2), dict[str, Any]()
    for at, (name, plot) in enumerate(zip(panels.names, panels.plots, strict=True)):
        axes = part.add_subplot(places[at])
        axes.set_title(_legend_text(name), fontsize="medium")
        _plot(axes, plot, most_ticks=7)
        handles, labels = axes.get_legend_handles_labels()
        key |= dict(zip(labels, handles, strict=True))
    if key:
        part.legend(key.values(), key, fontsize="small", loc="outside lower center", ncols=len(key))


def _keyed_plot(axes: Any, plot: Plot) -> None:
    _plot(axes, plot, most_ticks=12)
    if names := sum(bool(each.name) for each in plot.series):  # Beside the axes it covers no data.
        columns = 1 + (names - 1) // _LEGEND_ROWS
        axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1.01, 1), ncols=columns)
        axes.figure.set_figwidth(max(axes.figure.get_figwidth(), 7.5 + 2 * columns))


def _plot(axes: Any, plot: Plot, most_ticks: int) -> None:
    bars = [each for each in plot.series if each.style == "bars"]
    for series in plot.series:
        _series(
            axes,
            series,
            plot.is_sideways,
            (bars.index(series), len(bars)) if series in bars else None,
        )
    along, up = (axes.yaxis, axes.xaxis) if plot.is_sideways else (axes.xaxis, axes.yaxis)
    _axis(along, plot.x)
    _axis(up, plot.y)
    up.set_major_locator(MaxNLocator("auto", steps=_TICK_STEPS, integer=plot.y.scale == "count"))
    up.grid(color="#e5e5e5")
    if plot.is_sideways:
        axes.invert_yaxis()
    elif plot.y.scale == "percent" and axes.dataLim.ymin >= 0:
        axes.set_ylim(plot.y.span or (0, 1.06 * axes.dataLim.ymax or 1))
    if plot.x.span:
        axes.set_xlim(plot.x.span)
    if not plot.x.labels and plot.x.scale == "linear":
        is_whole = all(mark.x % 1 == 0 for each in plot.series[:1] for mark in each.marks)
        along.set_major_locator(MaxNLocator(integer=is_whole, steps=_TICK_STEPS, nbins=most_ticks))


def _series(axes: Any, series: Series, is_sideways: bool, among: tuple[int, int] | None) -> None:
    colour = "#222222" if series.colour == INK else _COLOURS[series.colour % len(_COLOURS)]
    style = {"color": colour, "label": _legend_text(series.name) if series.name else None}
    xs = [mark.x for mark in series.marks]
    ys = [math.nan if mark.y is None else mark.y for mark in series.marks]
    is_few = len(xs) <= _MOST_MARKERS
    marker = {"marker": _MARKERS[series.colour % len(_MARKERS)] * is_few, "markersize": 4}
    dashes = _DASHES[max(0, series.colour) // len(_COLOURS) % len(_DASHES)]
    if among:
        xs = _bars(axes, xs, ys, is_sideways, among, style)
    elif series.style == "band":
        ends = zip(*((mark.low, mark.high) for mark in series.marks), strict=True)
        axes.fill_between(xs, *ends, alpha=0.18, linewidth=0, **style)
        return
    elif series.style == "dots":
        axes.plot(
            *((ys, xs) if is_sideways else (xs, ys)),
            "o",
            markersize=3.5 if is_few else 1.5,
            zorder=3,
            **style,
        )
    else:
        looks: dict[str, dict[str, Any]] = {
            "line": {"linestyle": dashes, **marker},
            "steps": {
                "linestyle": dashes,
                "drawstyle": "steps-pre" if ys[0] > ys[-1] else "steps-post",
                **marker,
            },
            "dashes": {"linestyle": "--", "linewidth": 1.2},
            "faint": {"linewidth": 0.8, "alpha": 0.55},
        }
        axes.plot(xs, ys, **looks[series.style], **style)
    _ranges(axes, series, xs, is_sideways, "#222222" if among else colour)


def _bars(
    axes: Any,
    xs: list[float],
    ys: list[float],
    is_sideways: bool,
    among: tuple[int, int],
    style: dict[str, Any],
) -> list[float]:
    """Gives their places, which are side by side where there are several series."""
    gap, (place, count) = min((b - a for a, b in pairwise(xs)), default=1.0), among
    if gap * _MOST_BARS < xs[-1] - xs[0]:
        axes.vlines(xs, 0, ys, linewidth=1.5, **style)  # Bars would be too thin to see.
        return xs
    width = (
        gap if xs[-1] - xs[0] > _MOST_BARS / 4 * gap else 0.8 * gap / count
    )  # Gaps make stripes.
    xs = [x + (place - (count - 1) / 2) * width for x in xs]
    (axes.barh if is_sideways else axes.bar)(xs, ys, width, alpha=0.75, **style)
    return xs


def _ranges(axes: Any, series: Series, xs: Sequence[float], is_sideways: bool, colour: str) -> None:
    marks = [
        (x, m)
        for x, m in zip(xs, series.marks, strict=True)
        if m.y is None or len(xs) <= _MOST_MARKERS
    ]
    if both := [(x, m.low, m.high) for x, m in marks if m.low is not None and m.high is not None]:
        (axes.hlines if is_sideways else axes.vlines)(
            *zip(*both, strict=True), color=colour, linewidth=1
        )
    for marker, ends in (
        ("^", [(x, m.low) for x, m in marks if m.high is None and m.low is not None]),
        ("v", [(x, m.high) for x, m in marks if m.low is None and m.high is not None]),
    ):
        if ends:
            axes.plot(*zip(*ends, strict=True), marker, color=colour, markerfacecolor="none")


def _axis(drawn: Any, axis: Axis) -> None:
    drawn.set_label_text(textwrap.fill(printable(axis.title), 45))
    if axis.labels:
        every = len(axis.labels) // _MOST_TICKS + 1
        every = every if every == 1 else 5 * -(-every // 5)
        labels = _ticks(axis.labels[::every])
        is_crowded = drawn.axis_name == "x" and sum(map(len, labels)) > 60
        drawn.set_ticks(range(0, len(axis.labels), every), labels, rotation=90 * is_crowded)
    elif axis.scale == "percent":
        drawn.set_major_formatter(PercentFormatter(1))
    elif axis.scale == "log":
        drawn.axes.set_xscale("log")
        drawn.set_major_formatter(lambda x, _: f"{x:,.0f}" if x < 1e7 else f"1e{math.log10(x):.0f}")


def _heat(axes: Any, heat: Heat) -> None:
    rows, columns = len(heat.down.labels), len(heat.across.labels)
    grid = [[math.nan] * columns for _ in range(rows)]
    for cell in heat.cells:
        grid[cell.row][cell.column] = math.nan if cell.y is None else cell.y
    if heat.key:
        shades: Any = {
            "cmap": ListedColormap([c for _, c in heat.key]),
            "vmin": -0.5,
            "vmax": len(heat.key) - 0.5,
        }
    else:
        shades = {"cmap": "viridis", "vmin": 0 if heat.measure.scale == "percent" else None}
    image = axes.imshow(grid, aspect="auto", interpolation="nearest", **shades)
    _axis(axes.yaxis, heat.down)
    _axis(axes.xaxis, heat.across)
    if not heat.key:
        bar = axes.figure.colorbar(image, ax=axes)
        _axis(bar.ax.yaxis, heat.measure)
    if rows <= 40 and columns * max((1 + len(cell.text) for cell in heat.cells), default=0) <= 100:
        for cell in heat.cells:
            is_dark = not heat.key and cell.y is not None and image.norm(cell.y) < 0.6
            colour = "white" if is_dark else "black"
            axes.text(
                cell.column,
                cell.row,
                printable(cell.text),
                ha="center",
                va="center",
                color=colour,
                size="x-small",
            )


def _legend_text(label: str) -> str:
    """Matplotlib leaves a label that begins with an underscore out of the legend."""
    return " " * label.startswith("_") + textwrap.shorten(printable(label), 45, placeholder="...")


def _ticks(labels: Sequence[str]) -> list[str]:
    """A long number keeps both its ends, since neighbours differ in their last digits."""
    whole = [printable(each[:500]) for each in labels]
    cut = [each if len(each) <= 24 else f"{each[:12]}...{each[-9:]}" for each in whole]
    return cut if len(set(cut)) == len(labels) else [each[:80] for each in whole]
