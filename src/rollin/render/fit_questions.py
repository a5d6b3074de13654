"""The answers to what people ask of real rolls besides: whose die, what luck, and any streaks."""

from collections.abc import Sequence
from typing import Any

from rollin.errors import printable
from rollin.render.fit_figures import how_often, p_text
from rollin.render.layout import Report, Table
from rollin.render.numbers import decimal, figure, plural
from rollin.results.bounds import as_float
from rollin.results.fit import Method
from rollin.results.fit.order import Sign
from rollin.results.real_rolls import DOUBTFUL, FitResult
from rollin.results.sweep import is_true_or_false

_SIGNS: dict[Sign, str] = {
    "many repeats": "Rolls repeat the one before too often, as they do if they were sorted",
    "few repeats": "Rolls repeat the one before too seldom, as invented rolls tend to",
    "streaks": "High rolls follow high ones, and low follow low",
    "alternation": "High and low rolls take turns too regularly, as invented rolls tend to",
    "rising": "The rolls drift upward over time",
    "falling": "The rolls drift downward over time",
    "pairs": "Which roll comes next depends on the one before",
}
_MOST_NAMED = 5


def luck_text(found: FitResult) -> str:
    if (mean := found.mean) is None or found.expected_mean is None or len(found.odds) < 2:
        return ""
    what = "share of true" if is_true_or_false(found.odds) else "mean"
    seen, expected = _mean_text(found), figure(found.odds.mean_bounds, 4)
    said = f"Luck: the {what} is {seen}, where {expected} is expected."
    if not (luck := found.luck) or mean == as_float(found.expected_mean):
        return said
    side, chance = _side(found)
    is_notable = chance < DOUBTFUL / 2  # A mean as far out on the other side would be notable too.
    how = f"unusually {side}" if is_notable else f"rather {side}" if chance < 0.1 else "ordinary"
    often = how_often(chance, luck.method)
    return f"{said} That is {how}: chance alone gives one at least as {side} {often}."


def _mean_text(found: FitResult) -> str:
    """It has enough digits to differ from the expected mean, if it does."""
    mean, expected = found.seen.mean_bounds, found.odds.mean_bounds
    digits = next((n for n in range(4, 12) if figure(mean, n) != figure(expected, n)), 4)
    return figure(mean, digits)


def _side(found: FitResult) -> tuple[str, float]:
    assert found.luck and found.mean is not None and found.expected_mean is not None
    is_low = found.mean < found.expected_mean
    return ("low", found.luck.at_most) if is_low else ("high", found.luck.at_least)


def order_text(found: FitResult) -> str:
    if not (order := found.order):
        return ""
    if order.p_value >= DOUBTFUL:
        return "Order: there is no sign of streaks or of a drift."
    sign = _SIGNS[order.sign]
    if not found.odds.is_numeric and "repeats" not in order.sign:
        is_drift = order.sign in ("rising", "falling")
        sign = "The rolls drift over time" if is_drift else _SIGNS["pairs"]
    if "repeats" in order.sign:
        sign += f": {plural(order.repeats, 'time')}, against {order.expected_repeats:,.1f} expected"
    often = how_often(order.p_value, order.method)
    return (
        f"Order: {sign[0].lower()}{sign[1:]}. Chance alone gives so odd an order {often}."
        " This does not change the verdict."
    )


def groups_report(found: FitResult) -> Report:
    if not (groups := found.groups):
        return []
    columns: dict[str, list[str]] = {
        "": [printable(each.name[:40]) for each in groups],
        "rolls": [f"{each.rolls:,}" for each in groups],
        "verdict": [each.verdict for each in groups],
        "p alone": [_p(each.p_value, each.test.p_method) for each in groups],
        f"p among {len(groups):,}": [_p(e.adjusted_p_value, e.test.p_method) for e in groups],
        "mean": [figure(e.seen.mean_bounds, 4) if e.mean is not None else "" for e in groups],
        "luck": list(map(_luck_cell, groups)),
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    return [*_standing_out(groups), Table(list(columns), list(zip(*columns.values(), strict=True)))]


def _p(p: float | None, method: Method) -> str:
    return "" if p is None else p_text(p, method).replace("about ", "~")


def _luck_cell(group: FitResult) -> str:
    if not group.luck or group.expected_mean is None:
        return ""
    side, chance = _side(group)
    share = "<0.1" if chance < 0.001 else decimal(100 * chance, 2)
    return f"{'bottom' if side == 'low' else 'top'} {share}%"


def _standing_out(groups: Sequence[FitResult]) -> Report:
    def names(chosen: Sequence[FitResult]) -> str:
        more = f", and {len(chosen) - _MOST_NAMED:,} more" * (len(chosen) > _MOST_NAMED)
        return ", ".join(each.name[:40] for each in chosen[:_MOST_NAMED]) + more

    kinds = {
        "Not consistent": [each for each in groups if each.verdict == "inconsistent"],
        "Unusual, but could be chance": [each for each in groups if each.verdict == "doubtful"],
        "In an order that chance seldom gives": [
            each for each in groups if (each.adjusted_order_p_value or 1) < DOUBTFUL
        ],
    }
    said = " ".join(f"{kind}: {names(chosen)}." for kind, chosen in kinds.items() if chosen)
    if len(groups) == 1:
        return []
    why = f"The verdicts allow for there being {len(groups):,} rows, any of which could be unlucky."
    return [said or "No row below stands out.", why]


def questions_data(found: FitResult) -> dict[str, Any]:
    return {
        "mean": found.mean,
        "expected_mean": as_float(found.expected_mean),
        "luck": found.luck and found.luck._asdict(),
        "order_p_value": found.order_p_value,
        "order": found.order and found.order._asdict(),
    }


def group_data(group: FitResult) -> dict[str, Any]:
    names = "name", "rolls", "p_value", "adjusted_p_value", "verdict", "adjusted_order_p_value"
    return {name: getattr(group, name) for name in names} | questions_data(group)
