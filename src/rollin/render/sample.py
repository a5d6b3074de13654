"""The report on a simulation, alone or beside the exact odds."""

from fractions import Fraction

from rollin.render.fit_figures import figures_text
from rollin.render.folding import axes_of, labeller, weights_of
from rollin.render.layout import Aside, Report, Table
from rollin.render.numbers import figure, percent, plural, short, span
from rollin.render.odds import Detail, cut_offs, fits_a_grid, mean_text, quantile_lines, row_chance
from rollin.results.bounds import Bounds, exactly, magnitude
from rollin.results.distribution import Distribution
from rollin.results.fit import goodness_of_fit
from rollin.results.real_rolls import rolls_needed
from rollin.results.sample import Sample, interval
from rollin.results.sweep import is_true_or_false

_SUSPICIOUS = 0.001


def provenance(sample: Sample) -> str:
    """How to repeat it."""
    stopped = "partial, stopped after " if sample.partial else ""
    trials = plural(sample.trials + (sample.rejected or 0), "trial")
    if sample.rejected is not None:
        trials += f", of which {sample.trials:,} passed 'given'"
    return f"{stopped}{trials}, generator {sample.rng}, seed {sample.seed}"


def sample_report(sample: Sample, detail: Detail, exact: Distribution | None = None) -> Report:
    report: Report = [sample.about.heading, provenance(sample)]
    if not sample.trials:
        return report
    if exact is not None:
        report.append(beside_exact(sample, exact, detail))
    elif fits_a_grid(sample) and not detail.every_row:
        report += _grid(sample, detail)
    else:
        report.append(_table(sample, detail))
    if sample.is_numeric and not is_true_or_false(sample):
        report.append(Aside(f"mean {mean_with_error(sample)}"))
        if exact is not None:
            report.append(Aside(f"exact mean {mean_text(exact, detail)}"))
        if sample.trials > 1:
            ends = f"lowest {short(sample.values[0])}, highest {short(sample.values[-1])}"
            report.append(Aside(f"standard deviation {figure(sample.stdev_bounds)}, {ends}"))
        report += quantile_lines(sample)
    return report if exact is None else [*report, *cut_offs(exact), _verdict(sample, exact)]


def mean_with_error(sample: Sample) -> str:
    """The mean to the second digit of its standard error."""
    mean, error = sample.mean_bounds, sample.error_bounds
    if isinstance(mean.low, float) or isinstance(error.high, float):
        return figure(mean)
    digits = magnitude(mean.low) - magnitude(error.high) + 2 if mean.low and error.high else 6
    return f"{figure(mean, max(2, digits))} (standard error {figure(error, 2)})"


def _share(count: int, trials: int, detail: Detail) -> str:
    return detail.chance(exactly(Fraction(count, trials)))


def interval_text(count: int, trials: int) -> str:
    return "..".join(map(percent, interval(count, trials)))


def _table(sample: Sample, detail: Detail) -> Table:
    weights = weights_of(sample)
    counts = [(row.label, row.weight(weights)) for row in detail.rows_for([sample])]
    rows = [
        [
            label,
            f"{count:,}",
            _share(count, sample.trials, detail),
            interval_text(count, sample.trials),
        ]
        for label, count in counts
    ]
    header = [sample.about.result_heading, "count", "share", "95% interval"]
    return Table(header, rows, [count for _, count in counts])


def _grid(sample: Sample, detail: Detail) -> Report:
    weights, (firsts, seconds) = weights_of(sample), axes_of(sample)
    down, across = labeller(firsts), labeller(seconds)
    rows = [[down(a), *(f"{weights.get((a, b), 0):,}" for b in seconds)] for a in firsts]
    ends = [
        f"{name} share {_share(n, sample.trials, detail)} "
        f"(95% interval {interval_text(n, sample.trials)})"
        for name, n in (("lowest", min(sample.weights)), ("highest", max(sample.weights)))
    ]
    return [Table(["", *map(across, seconds)], rows), "The first value is down the side.", *ends]


def beside_exact(sample: Sample, exact: Distribution, detail: Detail) -> Table:
    seen, rows, bars = weights_of(sample), [], []
    for row in detail.rows_for([sample, exact]):
        count, chance = row.weight(seen), row_chance(exact, row)
        expected = Bounds(*(end * sample.trials for end in chance))
        tenths = expected.places(1, 0)
        shown = span(expected, 3, "{}..{}") if tenths is None else f"{tenths:,f}"
        share = _share(count, sample.trials, detail)
        rows.append([row.label, f"{count:,}", shown, share, detail.chance(chance)])
        bars.append(count)
    header = [sample.about.result_heading, "observed", "expected", "share", "chance"]
    return Table(header, rows, bars)


def _verdict(sample: Sample, exact: Distribution) -> str:
    fit = goodness_of_fit(sample, exact)
    if fit.p_value is None:
        return "chi-square: too few results with known odds for a test"
    verdict = (
        "are too few to test" if sample.trials < rolls_needed(exact) else "are consistent with"
    )
    if fit.p_value < _SUSPICIOUS:
        verdict = "do not fit"
    return f"{figures_text(fit)}: the trials {verdict} the exact odds"
