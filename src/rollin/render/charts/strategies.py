"""A strategy as grids with a colour for each option, as shaded thresholds, or as a card."""

import textwrap
from collections.abc import Sequence
from itertools import cycle, islice

from rollin.render.charts.model import Axis, Card, Cell, Chart, Heat
from rollin.render.numbers import decimal, spoken
from rollin.render.rulebook.book import rule_book
from rollin.render.rulebook.cases import ANY, LOST, Cases, cases_of
from rollin.render.rulebook.grids import MOST_GRIDS, Grid, grids_of, initials
from rollin.render.rulebook.mixes import in_order, seen_text
from rollin.render.rulebook.thresholds import first_cuts, plane_of, thresholds_of
from rollin.results.strategy import Decision, Position, Strategy
from rollin.values import ascending, show

# These are pale enough for black letters, and differ in lightness as well as in hue.
_OPTION_COLOURS = ("#8ecae6", "#f4a259", "#7fd1ae", "#e7b6d4", "#b7a6e0", "#d4b483")
_TIE_COLOURS = ("#fdf0c2", "#e6d84f", "#d9efb0", "#fbd5c8")
_NEUTRAL = {ANY: "#dddddd", LOST: "#9a9a9a"}
_LARGEST_SIDE, _FEW_OPTIONS = 200, 12
_MOST_SITUATIONS, _LONGEST_LABEL = 18, 22


def strategy_charts(strategy: Strategy, most_positions: int) -> list[Chart]:
    """Of the player's choices, apart from those that make no difference."""
    decisions = [each for each in strategy.decisions if 0 < len(each.picks) <= most_positions]
    own = [each for each in decisions if not each.is_opponent] or decisions
    if any(each.mixes for each in own):
        return list(map(_mixes, own[:MOST_GRIDS]))
    cases = [(each, cases_of(each).needed()) for each in own]
    cases = [each for each in cases if set(each[1].verdicts.values()) - {ANY}] or cases[:1]
    colours = _colours([verdict for _, each in cases for verdict in each.verdicts.values()])
    return [chart for each in cases for chart in _charts(*each, colours)][:MOST_GRIDS]


def _mixes(decision: Decision) -> Heat:
    """A row for each of the first situations that come up, shaded by each option's chance."""
    assert decision.mixes and decision.comes_up
    positions = in_order(decision, list(decision.mixes))

    def label(position: Position) -> str:
        return "; ".join(seen_text(each) for each in position if each is not None)

    fitting = (e for e in positions if len(label(e)) <= _LONGEST_LABEL and decision.comes_up(e))
    shown = list(islice(fitting, _MOST_SITUATIONS)) or positions[:1]
    taken = [
        (row, option, chance)
        for row, each in enumerate(shown)
        for option, chance in zip(decision.options(each), decision.mixes[each], strict=True)
        if chance
    ]
    options = ascending({option for _, option, _ in taken}, decision.texts)
    cells = [
        Cell(row, options.index(o), float(p), f"{decimal(100 * p, 2)}%") for row, o, p in taken
    ]
    seen = [textwrap.shorten(label(each), _LONGEST_LABEL, placeholder="...") for each in shown]
    more = f": the first {len(shown)} situations" * (len(shown) < len(positions))
    down = Axis("; ".join(decision.variables), labels=seen)
    across = Axis(decision.name, labels=list(map(spoken, options)))
    return Heat(down, across, Axis("how often", "percent"), cells, decision.heading + more)


def _colours(verdicts: Sequence[str]) -> dict[str, str]:
    """A tie has the colour of none of its options."""
    single = sorted({each for each in verdicts if " or " not in each} - _NEUTRAL.keys())
    ties = sorted(each for each in set(verdicts) if " or " in each)
    colours = dict(zip(single, cycle(_OPTION_COLOURS))) | dict(zip(ties, cycle(_TIE_COLOURS)))
    return colours | {each: colour for each, colour in _NEUTRAL.items() if each in verdicts}


def _charts(decision: Decision, cases: Cases, colours: dict[str, str]) -> list[Chart]:
    grids = grids_of(cases, _LARGEST_SIDE, _LARGEST_SIDE)
    if len(cases.names) == 1 and len(cases.verdicts) <= _LARGEST_SIDE:
        values = ascending([at for (at,) in cases.verdicts], cases.texts)
        grids = [
            Grid("", "", cases.names[0], [""], values, [[cases.verdicts[at,] for at in values]])
        ]
    is_of_numbers = not any(
        isinstance(each, tuple) for grid in grids for each in (*grid.rows, *grid.columns)
    )
    if (
        grids
        and is_of_numbers
        and not decision.picks_dice
        and len(set(cases.verdicts.values())) <= _FEW_OPTIONS
    ):
        return [_coloured(decision, grid, colours) for grid in grids]
    thresholds = thresholds_of(cases, has_scales=not decision.picks_dice)
    if plane := plane_of(thresholds):
        firsts, seconds, like = plane
        cuts = enumerate(first_cuts(thresholds, firsts, seconds))
        cells = [
            Cell(y, x, float(cut), show(cut))
            for y, row in cuts
            for x, cut in enumerate(row)
            if cut is not None
        ]
        down, across = (
            Axis(name, labels=list(map(show, each)))
            for name, each in zip(thresholds.where, (firsts, seconds), strict=True)
        )
        measure = Axis(f"first {like.verdicts[1]} at this {thresholds.along} (blank: never)")
        return [Heat(down, across, measure, cells, decision.heading)]
    report, notes = rule_book(decision, every_rule=False)
    return [Card("", [*report, *notes])]


def _coloured(decision: Decision, grid: Grid, colours: dict[str, str]) -> Heat:
    marks, _ = initials(colours)
    places = {verdict: at for at, verdict in enumerate(colours)}
    cells = [
        Cell(row, column, places[verdict], marks[verdict])
        for row, line in enumerate(grid.cells)
        for column, verdict in enumerate(line)
        if verdict
    ]
    key = [
        (each if marks[each] == each else f"{marks[each]} = {each}", c)
        for each, c in colours.items()
    ]
    down = Axis(grid.down, labels=list(map(spoken, grid.rows)))
    across = Axis(grid.across, labels=list(map(spoken, grid.columns)))
    note = decision.heading + f", when {grid.when}" * bool(grid.when)
    return Heat(down, across, Axis(decision.name), cells, note, key)
