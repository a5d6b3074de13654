"""What a chart shows, with no word on how it is drawn.

A float only places a mark. What a reader is told is in a `text`, whose digits are proven.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from rollin.render.layout import Report
from rollin.results.bounds import Bounds, as_float

INK = -1
"""The colour of text. Any other colour is a place in the palette."""


class Mark(NamedTuple):
    """`low` and `high` are the ends of a band, an interval or a proven range."""

    x: float
    y: float | None
    label: str = ""
    text: str = ""
    low: float | None = None
    high: float | None = None


class Series(NamedTuple):
    name: str
    style: Literal["bars", "dots", "line", "steps", "dashes", "faint", "band"]
    marks: Sequence[Mark]
    colour: int = 0


class Axis(NamedTuple):
    title: str
    scale: Literal["linear", "percent", "log", "count"] = "linear"
    labels: Sequence[str] = ()
    """If the axis has names and not numbers, these stand at 0, 1, 2 and so on."""
    span: tuple[float, float] | None = None
    """Its ends, where its own marks do not decide them."""


class Plot(NamedTuple):
    """A series with no name is left out of the key."""

    x: Axis
    y: Axis
    series: Sequence[Series]
    note: str = ""
    is_sideways: bool = False
    """Whether `x` goes down the side, where there is room to read its labels."""
    kind: Literal["plot"] = "plot"


class Panels(NamedTuple):
    """Small plots with one key, each under its name."""

    names: Sequence[str]
    plots: Sequence[Plot]
    note: str = ""
    kind: Literal["panels"] = "panels"


class Cell(NamedTuple):
    row: int
    column: int
    y: float | None
    text: str


class Heat(NamedTuple):
    """Cells are shaded by `y`; or with a `key` of names and colours, `y` is a place in that."""

    down: Axis
    across: Axis
    measure: Axis
    cells: Sequence[Cell]
    note: str = ""
    key: Sequence[tuple[str, str]] = ()
    kind: Literal["heat"] = "heat"


class Card(NamedTuple):
    """What is best shown as words, such as a list of rules."""

    note: str
    report: Report
    kind: Literal["card"] = "card"


Chart: TypeAlias = Plot | Panels | Heat | Card


def mark_of(x: float, figure: Bounds, label: str, text: str, scale: float = 1) -> Mark:
    """A figure that is not known well enough to place has only the ends of its range."""
    if (exact := figure.exact) is not None:
        y = as_float(exact)
        return Mark(x, y and y * scale, label, text)
    low, high = (end and end * scale for end in map(as_float, figure))
    if low is None or high is None or high - low > 1e-3 * max(abs(low), abs(high), 1e-3):
        return Mark(x, None, label, text, low, high)
    return Mark(x, low, label, text)
