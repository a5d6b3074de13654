"""`rollin.odds`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, partialmethod
from itertools import starmap
from numbers import Real
from typing import TYPE_CHECKING, Any

from rollin.api.composing import as_function, combined
from rollin.api.describing import about, item_names, part_of
from rollin.api.experiment import Experiment, stack_limited
from rollin.api.frames import Framed
from rollin.api.listed_rolls import batch_of
from rollin.api.outputs import Outputs
from rollin.api.parsing import Params, Rules, Source, parse
from rollin.api.plotting import plot_results
from rollin.api.rows import odds_rows
from rollin.api.runnable import runnable
from rollin.api.sweepable import sweepable
from rollin.core.nodes import Function, Program
from rollin.errors import InputError, LimitError
from rollin.limits import DEFAULT_LIMITS, Limits
from rollin.methods import ODDS_METHODS, method_named
from rollin.passes.outputs import sliced, unread_risks
from rollin.passes.pipelines import for_odds
from rollin.render import data, layout
from rollin.render.odds import Detail
from rollin.render.outputs import full_report
from rollin.results.about import About
from rollin.results.distribution import Chance, Distribution, as_chance
from rollin.results.fit import Fit, goodness_of_fit
from rollin.results.sample import Sample
from rollin.solver.budget import Budget, TooLargeError
from rollin.solver.solve import solve, tabled
from rollin.values import AnyValue, from_python, is_number, show

if TYPE_CHECKING:
    from rollin.render.charts.picture import Picture

TOLERANCE = Fraction(1, 10**12)
_LEAST_TOLERANCE = Fraction(1, 10**300)


@dataclass(frozen=True, repr=False)
class Odds(Distribution, Framed):
    """Exact odds. `str()` is the report, and `pandas.DataFrame(odds)` the table."""

    program: Program | None = field(default=None, compare=False, repr=False)
    """What was solved, if it is kept so that these odds can be rolled again."""

    rows = odds_rows

    def __str__(self) -> str:
        return layout.as_text(full_report(self, Detail()), layout.Screen())

    def __repr__(self) -> str:
        return f"<Odds of {self.about.label}: {len(self):,} outcomes>"

    def _repr_html_(self) -> str:
        return layout.as_html(full_report(self, Detail()))

    def to_dict(self) -> dict[str, Any]:
        """What `rollin odds --json` prints."""
        return data.as_data(self)

    def plot(
        self,
        *others: Distribution,
        at_least: bool = False,
        title: str | None = None,
        labels: Sequence[str] = (),
        normal: bool = False,
    ) -> "Picture":
        """A Matplotlib figure of these odds, and of any others beside them."""
        return plot_results([self, *others], at_least, labels, title, normal)

    def chance(self, value: AnyValue) -> Chance:
        """Of one result; or of those that a function is true of."""
        if callable(test := value):
            return as_chance(self.map(lambda each: bool(test(each))).chance_bounds([True]))
        return super().chance(value)

    def map(self, function: Callable[[AnyValue], AnyValue]) -> "Odds":
        """The odds of what a function makes of each result."""
        if not callable(function):
            raise InputError("map takes a function, such as lambda total: total // 2")
        values = [_exact(function(value)) for value in self.values]
        if any(is_number(each) and type(each) is not bool for each in values):
            values = [each + 0 if type(each) is bool else each for each in values]
        weights: dict[AnyValue, int] = {}
        for value, weight in zip(values, self.weights, strict=True):
            weights[value] = weights.get(value, 0) + weight
        title = f"a function of {self.about.label}"
        return _as_odds(
            tabled(weights, self.total, self, Budget(DEFAULT_LIMITS, None)),
            About(title, title, is_question=True),
        )

    def fit(self, rolls: Mapping[AnyValue, int] | Iterable[AnyValue]) -> Fit:
        """A chi-square test of real rolls: a list of results, or how many times each came up."""
        counts = batch_of(self, rolls).counts
        return goodness_of_fit(Sample(tuple(counts), tuple(counts.values()), "", 0), self)

    def _combined(self, op: str, other: object, is_first: bool) -> "Odds":
        if not isinstance(other, Odds | Real):
            return NotImplemented  # type: ignore[no-any-return]
        parts: list[AnyValue] = [
            self,
            other if isinstance(other, Odds) else from_python(other, "a number"),
        ]
        parts = parts if is_first else parts[::-1]
        if not all(each.is_numeric for each in parts if isinstance(each, Odds)):
            raise InputError(f"'{op}' needs odds whose results are numbers")
        names = (each.about.label if isinstance(each, Odds) else show(each) for each in parts)
        title = f" {op} ".join(f"({name})" if op != "+" and " " in name else name for name in names)
        program = combined(
            op, *(as_function(p, p.program, False) if isinstance(p, Odds) else p for p in parts)
        )
        with stack_limited():
            solved = solve(program, Budget(DEFAULT_LIMITS, None), TOLERANCE, ())
        kept = program if solved.beyond or solved.never_ends else None
        return _as_odds(solved, About(title, title, is_question=True), kept)

    # Each is a roll of its own, so `a + a` is two rolls and `2 * a` is one roll doubled.
    __add__ = partialmethod(_combined, "+", is_first=True)
    __sub__ = partialmethod(_combined, "-", is_first=True)
    __mul__ = partialmethod(_combined, "*", is_first=True)
    __radd__ = partialmethod(_combined, "+", is_first=False)
    __rsub__ = partialmethod(_combined, "-", is_first=False)
    __rmul__ = partialmethod(_combined, "*", is_first=False)

    def __neg__(self) -> "Odds":
        return self._combined("-", 0, is_first=False)

    def as_roll(self) -> Function:
        """What a `param weapon()` is given."""
        return as_function(self, self.program, prefers_dice=True)


def _exact(value: object) -> AnyValue:
    if isinstance(value, float) and float(f"{value:.12g}") != value:
        hint = "for an exact quotient, write Fraction(x, 3) in place of x / 3"
        raise InputError(f"the function gave {value!r}, which has been rounded", hint=hint)
    return from_python(value, "a result")


def _as_odds(
    solved: Distribution, about: About, program: Program | None = None, names: Sequence[str] = ()
) -> Odds:
    items = zip(names or solved.marginals, solved.marginals.values(), strict=True)
    marginals = {name: _as_odds(each, part_of(about, name)) for name, each in items}
    fields: dict[str, Any] = {name: getattr(solved, name) for name in solved.__dataclass_fields__}
    fields.update(about=about, marginals=marginals, program=program)
    return Odds(**fields)


@sweepable
def odds(
    experiment: Source,
    *,
    params: Params = None,
    rules: Rules = None,
    dialect: str | None = None,
    limits: Limits | None = None,
    tolerance: Fraction | float = TOLERANCE,
    method: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Odds | Outputs[Odds]:
    """The exact odds of each result; or of each named output, if it has them.

    Where the results have no end, they are listed until at most `tolerance` of the chance is
    left. `method` forces one way of solving it.
    `progress` is called now and then with the steps taken so far.
    """
    if not isinstance(tolerance, Fraction | float) or not _LEAST_TOLERANCE / 2 < tolerance < 1:
        raise InputError("the tolerance is a chance from 1e-300 to below 1, such as 1e-12")
    parsed = parse(experiment, params=params, rules=rules, dialect=dialect, limits=limits)
    budget, method = Budget(parsed.limits, progress), method_named(method, ODDS_METHODS)
    return odds_within(budget, parsed, Fraction(tolerance), method)


def odds_within(
    budget: Budget, parsed: Experiment, tolerance: Fraction = TOLERANCE, method: str | None = None
) -> Odds | Outputs[Odds]:
    whole = about(parsed)
    if parsed.is_anydice:
        if method not in (None, "propagation"):
            raise InputError(
                f"the method '{method}' does not apply: an AnyDice program has no states"
            )
        return _anydice_odds(parsed, whole, budget)
    try:
        with stack_limited():
            program = for_odds(runnable(parsed, budget.progress), bool(parsed.tracked))
            solving = partial(
                solve, budget=budget, tolerance=tolerance, texts=whole.texts, method=method
            )
            slices, solved = _solved_slices(program, solving)
    except TooLargeError as error:
        raise error.estimated_by("rollin.simulate") from None
    if not program.outputs:
        count = len(solved[0].marginals)
        return _as_odds(solved[0], whole, slices[0], item_names(parsed, count) if count else ())
    parts = zip(solved, (part_of(whole, name) for name in program.outputs), slices, strict=True)
    return Outputs(whole, list(starmap(_as_odds, parts)))


def _solved_slices(
    program: Program, solving: Callable[[Program], Distribution]
) -> tuple[list[Program], list[Distribution]]:
    """A program for each named output, or just one if there is only a result, and their odds.

    What no output reads is solved too, so that it raises the error that a roll would. If any part
    may not end, then neither may any output, so each is solved again with every loop kept.
    """
    if not (numbers := range(len(program.outputs))):
        return [program], [solving(program)]
    risks = list(map(solving, unread_risks(program)))
    for keeps_failures in (False, True):
        slices = [sliced(program, at, keeps_failures) for at in numbers]
        solved = list(map(solving, slices))
        if not any(each.never_ends for each in (*risks, *solved)):
            break
    return slices, solved


def _anydice_odds(experiment: Experiment, whole: About, budget: Budget) -> Outputs[Odds]:
    from rollin.anydice.outputs import solved

    assert not isinstance(experiment.checked, Program)
    try:
        with stack_limited():
            outputs, notices = solved(experiment.checked, budget)
    except TooLargeError as error:  # It cannot be simulated, so that is no way round.
        smaller = "an :s parameter runs for every sorted roll, so use fewer dice or faces there"
        hint = "; ".join(
            filter(
                None, [smaller * bool(re.search(r":\s*s\b", experiment.source)), error.raising_it]
            )
        )
        refusal = LimitError(error.message, error.place, hint)
        refusal.limit = error.limit
        raise refusal from None
    named = [
        _as_odds(replace(each, method="propagation"), part_of(whole, name))
        for name, each in outputs
    ]
    return Outputs(whole._replace(notices=tuple(notices)), named)
