"""The report on real rolls: a verdict in plain words, and what was seen beside what is expected."""

from typing import Any

from rollin.render.data import heading_data
from rollin.render.fit_figures import figures_data, figures_text, how_often
from rollin.render.fit_questions import (
    group_data,
    groups_report,
    luck_text,
    order_text,
    questions_data,
)
from rollin.render.layout import Report
from rollin.render.numbers import json_value, plural, span
from rollin.render.odds import Detail
from rollin.render.sample import beside_exact
from rollin.results.bounds import exactly
from rollin.results.real_rolls import FitResult


def verdict_text(found: FitResult) -> str:
    rolls, name, needed = plural(found.rolls, "roll"), found.odds.about.label, found.rolls_needed
    these, are = ("This", "is") if found.rolls == 1 else ("These", "are")
    enough = f"{needed:,}" if needed < 10**15 else span(exactly(needed), 2, "{1}")
    return {
        "consistent": f"{these} {rolls} {are} consistent with {name}.",
        "doubtful": f"{these} {rolls} {are} unusual for {name}, but could be chance.",
        "inconsistent": f"{these} {rolls} {are} not consistent with {name}.",
        "too few": f"{rolls} of {name} {are} too few to tell: roll at least {enough}.",
    }[found.verdict]


def test_text(found: FitResult) -> str:
    if found.p_value is None:
        return "There is only one result, so there is nothing to test."
    return figures_text(found.test)


def _meaning(found: FitResult) -> str:
    if found.verdict == "too few" or (p := found.p_value) is None:
        return (
            "So far nothing rules it out, but a loaded die could easily look like this. Roll more."
            * (found.verdict == "too few")
        )
    often = how_often(p, found.test.p_method)
    advice = {
        "consistent": " That is no proof: a small bias takes many rolls to show.",
        "doubtful": " Roll as many again, and test those by themselves.",
    }
    chance = f"By chance alone, rolls stray at least this far from what is expected {often}."
    return chance + advice.get(found.verdict, "")


def fit_report(found: FitResult, every_row: bool = False) -> Report:
    table = beside_exact(found.seen, found.odds, Detail(every_row=every_row))
    return [
        *found.notes,
        verdict_text(found),
        *filter(None, [_meaning(found), luck_text(found), order_text(found)]),
        *groups_report(found),
        table._replace(header=["result", "seen", *table.header[2:]]),
        test_text(found),
    ]


def fit_data(found: FitResult) -> dict[str, Any]:
    seen, odds = dict(found.seen.counts), found.odds
    outcomes = [
        {
            "value": json_value(value),
            "seen": seen.pop(value, 0),
            "expected": found.rolls * weight / odds.total,
        }
        for value, weight in zip(odds.values, odds.weights, strict=True)
    ]
    outcomes += [
        {"value": json_value(v), "seen": times, "expected": None} for v, times in seen.items()
    ]
    is_exact = found.p_value is not None and found.test.p_method == "exact"
    figures = {"rolls": found.rolls, **figures_data(found.test), "exact": is_exact}
    return (
        heading_data(odds.about)
        | figures
        | {"verdict": found.verdict, "notes": found.notes, "outcomes": outcomes}
        | questions_data(found)
        | {"groups": list(map(group_data, found.groups))}
    )
