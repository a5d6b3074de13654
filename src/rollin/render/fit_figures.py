"""The figures of a test of fit, in words and as data. Real rolls and `--vs-exact` share them."""

from fractions import Fraction
from typing import Any

from rollin.render.numbers import decimal, json_value, plural, short, span
from rollin.results.bounds import Bounds
from rollin.results.fit import Fit, Method, Outlier
from rollin.results.real_rolls import DOUBTFUL

_TINY = 1e-300


def p_text(p: float, method: Method) -> str:
    """A p-value, with no more digits than it has. A bound is rounded up."""
    if p <= _TINY:
        return f"< {_TINY}"
    if method == "bound":
        return "< " + span(Bounds(0, Fraction(str(p))), 1, "{1}")
    return f"about {decimal(p, 2)}" if method == "simulated" else decimal(p, 3)


def _p_clause(p: float, method: Method) -> str:
    text = p_text(p, method)
    return f"p = {text}" if text[0].isdigit() else f"p {text}"


def how_often(p: float, method: Method) -> str:
    if p >= 0.995:
        return "over 99% of the time"
    if p >= DOUBTFUL:
        return f"{'about ' * (method == 'simulated')}{p:.0%} of the time"
    if method == "approximate" and 1e-15 < p < 1e-5:  # The curve is too light so far out.
        return "hardly ever"
    if p <= 1e-9:
        return "less than 1 time in a billion"
    if method == "bound":
        return f"less than 1 time in {_rounded_down(1 / p):,}"
    return f"about 1 time in {float(f'{1 / p:.2g}'):,.0f}"


def _rounded_down(number: float) -> int:
    unit: int = 10 ** (len(str(int(number))) - 1)
    return int(number) // unit * unit


def figures_text(fit: Fit) -> str:
    """The statistic with its own p-value, and then any outlier with its own."""
    parts = []
    if (p := fit.chi_square_p_value) is not None:
        name = "adjusted chi-square" if fit.adjusted else "chi-square"
        freedom = plural(fit.degrees_of_freedom, "degree")
        how = f" ({fit.method})" * (fit.method in ("exact", "simulated") and p > _TINY)
        clause = _p_clause(p, fit.method) + how
        parts.append(f"{name} {decimal(fit.chi_square, 4)} on {freedom} of freedom, {clause}")
    if fit.outlier:
        parts.append(_outlier_text(fit.outlier))
    return "; ".join(parts)


def _outlier_text(outlier: Outlier) -> str:
    name = "unlisted results" if outlier.value is None else short(outlier.value)
    what = {
        "result": name,
        "as rare": f"results as rare as {name}",
        "as common": f"results as common as {name}",
        "at most": f"{name} or less",
        "at least": f"{name} or more",
        "rarer": f"results rarer than {name}",
        "above": f"results above {name}",
        "below": f"results below {name}",
    }[outlier.kind]
    came_up = f"{what} came up {plural(outlier.seen, 'time')}"
    if not outlier.p_value:
        return f"{came_up}, but can never come up"
    expected = outlier.expected
    figure = f"{expected:,.1f}" if 1 <= expected < 1e14 else decimal(max(expected, _TINY), 3)
    figure = "under " * (expected < _TINY) + figure
    return f"{came_up} against {figure} expected, {_p_clause(outlier.p_value, 'bound')}"


def figures_data(fit: Fit) -> dict[str, Any]:
    outlier = fit.outlier and fit.outlier._replace(value=json_value(fit.outlier.value))._asdict()
    return fit._asdict() | {"outlier": outlier}
