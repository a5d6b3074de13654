"""A sweep's settings and figures, in words and in tables."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from rollin.render.layout import Table
from rollin.render.numbers import decimal, percent, settled, short, span
from rollin.render.odds import Detail
from rollin.results.bounds import Bounds
from rollin.results.gauges import BEST_PLAY, Gauge
from rollin.results.sweep import Setting
from rollin.values import Value, show


def value_text(value: Value) -> str:
    """A setting that was typed as 0.25 is shown so."""
    is_decimal = isinstance(value, Fraction) and 10**9 % value.denominator == 0
    return decimal(value, 30) if is_decimal and isinstance(value, Fraction) else short(value)


def setting_text(names: Sequence[str], setting: Setting) -> str:
    return ", ".join(f"{name} = {value_text(e)}" for name, e in zip(names, setting, strict=True))


def range_text(bounds: Bounds, digits: int = 6) -> str:
    return settled(bounds, digits) or span(bounds, digits, "{}..{}")


def level_text(gauge: Gauge, at: Setting, detail: Detail) -> str:
    if at not in gauge.levels:
        return ""
    if (bounds := gauge.levels[at].bounds) is None:
        return "none"
    if gauge.is_chance and bounds.is_finite:
        return detail.chance(bounds)
    return (
        show(bounds.exact) if bounds.exact is not None and detail.fractions else range_text(bounds)
    )


def table_of(
    names: Sequence[str], gauges: Sequence[Gauge], settings: Sequence[Setting], detail: Detail
) -> Table:
    """A row for each setting. A few simulated figures have their intervals beside them."""
    columns = [(name, [value_text(each[at]) for each in settings]) for at, name in enumerate(names)]
    for gauge in gauges:
        columns.append((gauge.name, [level_text(gauge, at, detail) for at in settings]))
        ends = [gauge.levels[at].interval if at in gauge.levels else None for at in settings]
        if any(ends) and len(gauges) <= 2 and not gauge.measure.startswith("chance of"):
            written = percent if gauge.is_chance else decimal
            columns.append(("95% interval", ["..".join(map(written, e or ())) for e in ends]))
    header, cells = zip(*columns, strict=True)
    return Table(header, list(zip(*cells, strict=True)))


def grids_of(
    names: Sequence[str], gauges: Sequence[Gauge], settings: Sequence[Setting], detail: Detail
) -> Iterator[str | Table]:
    """The first setting goes down. Any second one goes across, and so do like figures."""
    firsts = dict.fromkeys(each[0] for each in settings)
    seconds = dict.fromkeys(each[1:] for each in settings)
    alike: dict[str, list[Gauge]] = {}
    for each in gauges:
        is_best = each.play == BEST_PLAY
        heading = f"With best play, the {each.words}" if is_best else f"The {each.name}"
        alike.setdefault(heading if each.play else each.measure, []).append(each)
    for heading, group in alike.items():
        is_one = len(group) == 1 and (bool(group[0].play) or not group[0].title)
        titles = [
            value_text(rest[0])
            if is_one and rest
            else ", ".join(
                [gauge.title or gauge.measure, *(f"{names[1]}={value_text(e)}" for e in rest)]
            )
            for rest in seconds
            for gauge in group
        ]
        rows = [
            [
                value_text(first),
                *(level_text(g, (first, *rest), detail) for rest in seconds for g in group),
            ]
            for first in firsts
        ]
        yield f"{heading}:"
        yield Table([" \\ ".join(names if is_one else names[:1]), *titles], rows)
