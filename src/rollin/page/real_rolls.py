"""Real rolls on the page: the sheet as it was read, and then the verdict."""

from collections.abc import Iterator, Sequence

from rollin.api.fitting import Fitted, fitted
from rollin.api.sheets import read_sheet
from rollin.api.sheets.layout import Layout, LayoutError, Offer
from rollin.api.sheets.sheet import RollSheet, letters
from rollin.api.solving import Odds
from rollin.errors import InputError, printable
from rollin.page.answers import laid_out
from rollin.page.charts import drawable
from rollin.page.headlines import Headline
from rollin.page.protocol import (
    AnswerData,
    LayoutData,
    RequestData,
    SheetColumnData,
    SheetData,
    SheetLineData,
    Update,
)
from rollin.render.charts.real_rolls import fit_charts
from rollin.render.fit import fit_report, verdict_text
from rollin.render.fit_figures import p_text

_VERDICTS = {"too few": "Too few rolls to tell", "doubtful": "Unusual"}
_MOST_LINES, _MOST_COLUMNS, _LONGEST_CELL = 60, 60, 24


def on_real_rolls(exact: Odds, request: RequestData) -> Iterator[Update]:
    told = request["layout"]
    layout = Layout(tuple(told["column"]), told["counts"], told["header"], told["by"])
    try:
        taken = read_sheet(request["pasted"], exact, layout)
    except LayoutError as error:
        if error.sheet:
            asked = f"{error.message[0].upper()}{error.message[1:]}. Which is right?"
            yield _sheet(error.sheet, [], asked * bool(error.offers), error.offers)
        raise InputError(error.message, hint=error.advice) from None
    yield _sheet(taken.sheet, taken.columns, taken.account, [])
    yield _verdict(fitted(exact, taken.batches, [], layout.by is not None))


def _sheet(
    sheet: RollSheet, counted: Sequence[int], account: str, offers: Sequence[Offer]
) -> SheetData:
    places = range(min(sheet.width, _MOST_COLUMNS))
    columns: list[SheetColumnData] = [
        {
            "letter": letters(at),
            "title": printable(sheet.title(at)),
            "spec": sheet.spec([at])[0],
            "isUsed": at in counted,
        }
        for at in places
    ]
    lines: list[SheetLineData] = []
    for line in sheet.lines[:_MOST_LINES]:
        cells = sheet.rows.get(line.number)
        if sheet.header and line is sheet.header_line:
            texts = sheet.header
        else:
            texts = [each.text for each in cells] if cells else [" ".join(line.texts)]
        marked = [at for at in counted if cells and at < len(cells) and cells[at].values]
        longest = _LONGEST_CELL if texts[1:] else 80
        shown = [printable(each[:longest]) + "…" * bool(each[longest:]) for each in texts]
        lines.append({"number": line.number, "cells": shown[: len(places)], "counted": marked})
    return {
        "kind": "sheet",
        "columns": columns,
        "lines": lines,
        "isCutShort": len(sheet.lines) > _MOST_LINES or sheet.width > _MOST_COLUMNS,
        "account": printable(account),
        "offers": [
            {"reading": each.reading[0].upper() + each.reading[1:], "layout": _layout(sheet, each)}
            for each in offers
        ],
    }


def _layout(sheet: RollSheet, offer: Offer) -> LayoutData:
    column, counts, header, by = sheet.layout._replace(**offer.changes)
    return {"column": list(column), "counts": counts, "header": header, "by": by}


def _verdict(found: Fitted) -> AnswerData:
    figures = [
        Headline("verdict", _VERDICTS.get(found.verdict, found.verdict.capitalize())),
        Headline("rolls", f"{found.rolls:,}"),
    ]
    if found.p_value is not None:
        figures.append(Headline("p-value", p_text(found.p_value, found.test.p_method)))
    whole = found.odds.about._replace(comment=verdict_text(found))
    return laid_out(whole, figures, {"any": drawable(fit_charts(found))}, fit_report(found)[1:])
