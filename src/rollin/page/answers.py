"""An answer as the page lays it out: large figures, charts, the report, and folded notes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

from rollin.api.describing import about
from rollin.api.optimizing import Best
from rollin.errors import printable
from rollin.page.charts import charts_for, game_charts
from rollin.page.headlines import Headline, game_headlines, headlines, quantile_table
from rollin.page.protocol import AnswerData, Charts
from rollin.page.wording import blocks, reworded_lines
from rollin.render.data import as_csv
from rollin.render.gauges import level_text, value_text
from rollin.render.layout import Aside, Report, Table
from rollin.render.odds import Detail
from rollin.render.outputs import chances_in
from rollin.render.report import report_on
from rollin.render.strategy import MOST_FOR_RULES
from rollin.render.sweep_data import sweep_csv
from rollin.results.about import About, params_text
from rollin.results.distribution import Distribution
from rollin.results.ranking import standings
from rollin.results.strategy import MOST_LISTED
from rollin.results.sweep import Sweep, is_true_or_false
from rollin.values import Value

_NO_PICTURE = "this cannot be drawn, since its positions fit neither a grid nor a threshold."
_IN_THE_CSV = " The CSV file has the best option in each position."


def on_results(sweep: Sweep, detail: Detail, exact: Sequence[Distribution] = ()) -> AnswerData:
    whole = sweep.about
    report = [block for block in report_on(sweep, detail, exact) if block != whole.heading]
    report, charts = [*whole.notices, *report], charts_for(sweep, detail, exact)
    if sweep.names:
        if detail.view != "exactly" and detail.view in charts and not detail.every_row:
            report = _by_setting(sweep, detail) + report
        return laid_out(whole, _best_setting(sweep, detail), charts, report)
    first, is_one = sweep.results[0], not sweep.results[1:]
    if is_one and first.values and first.is_numeric and not is_true_or_false(first):
        report.insert(0, quantile_table(first))
    return laid_out(whole, headlines(sweep.results, detail), charts, report)


def _best_setting(sweep: Sweep, detail: Detail) -> list[Headline]:
    if not sweep.wishes or not (found := standings(sweep)).order:
        return []
    at, is_ranked = found.order[0], not all(each.is_range for each in sweep.wishes)
    word = "best" if is_ranked else "first fitting"
    doubt = "others may be as good" * bool(found.too_close)
    params = zip(sweep.names, map(value_text, at), strict=True)
    figures = {each.name: level_text(each, at, detail) for each in found.gauges}
    return [
        *(Headline(f"{word} {name}", text, doubt) for name, text in params),
        *starmap(Headline, figures.items()),
    ]


def _by_setting(sweep: Sweep, detail: Detail) -> Report:
    """The chance of at least, or at most, each result, with a column for each setting."""
    columns = [
        (f"{each.about.title}, " * bool(results[1:]) + params_text(setting), each)
        for at, results, _ in sweep.points
        for setting in [dict(zip(sweep.names, at, strict=True))]
        for each in results
        if each.values and each.is_numeric and not is_true_or_false(each)
    ]
    rows = detail.rows_for([each for _, each in columns])
    cells = [map(detail.chance, chances_in(each, rows, detail.view)) for _, each in columns]
    body = [[row.label, *chances] for row, *chances in zip(rows, *cells, strict=True)]
    return [Table([detail.view, *(name for name, _ in columns)], body)] if columns else []


def on_game(game: Best, detail: Detail, draws_all: bool) -> AnswerData:
    """A large strategy takes long to draw, so it is only offered until `draws_all` asks for it."""
    whole, charts = about(game.experiment), game_charts(game, MOST_FOR_RULES)
    report = [each for each in game.report(detail.every_row) if each != whole.heading]
    own = [each for each in game.decisions if not each.is_opponent] or game.decisions
    large = tuple(each for each in own if MOST_FOR_RULES < len(each.picks) <= MOST_LISTED)
    is_too_long = any(len(each.picks) > MOST_LISTED for each in game.decisions)
    if large and draws_all:
        drawn = game_charts(replace(game, decisions=large), MOST_LISTED)["any"]
        charts["any"] += drawn
        if not drawn:
            choices = "; ".join(each.heading for each in large)
            report.insert(0, f"{choices}: {_NO_PICTURE}" + _IN_THE_CSV * (not is_too_long))
    return laid_out(whole, game_headlines(game.summary, detail), charts, report) | {
        "isGame": True,
        "canDrawMore": bool(large) and not draws_all,
        "isTooLongForCsv": is_too_long,
    }


def laid_out(
    whole: About, figures: Sequence[Headline], charts: Charts, report: Report
) -> AnswerData:
    return {
        "kind": "answer",
        "title": whole.comment,
        "settings": printable(whole.params),
        "headlines": [Headline(*map(printable, each)) for each in figures],
        "charts": charts,
        "report": blocks([each for each in report if not isinstance(each, Aside)]),
        "notes": [reworded_lines(each) for each in report if isinstance(each, Aside) and each],
    }


def csv_of(sweep: Sweep, fixed: dict[str, Value], exact: Sequence[Distribution] = ()) -> str:
    """Each param that was set has a column, so that the file says what it is of."""
    points = (each._replace(settings=(*fixed.values(), *each.settings)) for each in sweep.points)
    whole = sweep._replace(names=(*fixed, *sweep.names), points=tuple(points))
    return sweep_csv(whole) if sweep.names else as_csv(whole, exact)
