"""The rolls that were taken from a sheet, and the account of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rollin.api.sheets.cells import SheetCell
from rollin.api.sheets.layout import TAKE_IT_OUT, LayoutError, Offer
from rollin.api.sheets.sheet import RollSheet, in_runs
from rollin.errors import printable
from rollin.render.numbers import plural
from rollin.results.real_rolls import RollBatch
from rollin.values import AnyValue


class Taken(NamedTuple):
    sheet: RollSheet
    columns: list[int]
    """The columns whose cells were counted."""
    batches: list[RollBatch]
    account: str


def is_by_column(sheet: RollSheet) -> bool:
    """Whether `--by column` was given, and the sheet has no header of that name."""
    names = [each.lower() for each in sheet.header]
    return (sheet.layout.by or "").strip().lower() in {"column", "columns"}.difference(names)


def grouping(sheet: RollSheet) -> int | None:
    """The column that `--by` names, if it names one."""
    if sheet.layout.by is None or is_by_column(sheet):
        return None
    at, *others = sheet.places(sheet.layout.by)
    if others:
        raise LayoutError("--by takes one column", [], "for a row for each one, write --by column")
    return at


def group_of(cells: Sequence[SheetCell], at: int | None) -> str:
    return "" if at is None else "".join(cell.text for cell in cells[at : at + 1]) or "(blank)"


def chosen_columns(sheet: RollSheet) -> list[int] | None:
    """Those that `--column` names. It is empty for `all`, and None if nothing was said."""
    specs = sheet.layout.column
    if not specs:
        return [] if is_by_column(sheet) else None
    if [each.strip().lower() for each in specs] == ["all"] and "all" not in sheet.header:
        return []
    return list(dict.fromkeys(at for spec in specs for at in sheet.places(spec)))


def roll_of(sheet: RollSheet, line: int, items: Sequence[AnyValue], written: str) -> AnyValue:
    reader = sheet.reader
    value: AnyValue = tuple(items) if reader.size > 1 else items[0]
    if value in reader.results or any(part.may_be(value) for part in reader.odds.beyond):
        return reader.results.get(value, value)
    runs_together = len(reader.run_of(reader.cell(written)).values) > 1
    raise slip(
        sheet,
        line,
        f"has {printable(written[:40])}, which {reader.odds.about.label} can never give",
        f"if it stands for {top}, write that"
        if value == 0 and (top := reader.odds.values[-1]) in (10, 100)
        else "if those are several rolls, put a space between them" * runs_together,
    )


def slip(sheet: RollSheet, line: int, fault: str, advice: str = "") -> LayoutError:
    """A fault in the first line of data may only mean that the line is a header."""
    is_first = line == next(iter(sheet.rows)) and len(sheet.rows) > 1 and not sheet.header
    offers = [Offer(f"line {line} is a heading", {"header": True})] * is_first
    return LayoutError(f"line {line} {fault}", offers, advice or TAKE_IT_OUT)


def account(
    sheet: RollSheet, rolls: int, source: str, used: Sequence[int], known: Mapping[int, str]
) -> str:
    """What was counted, and then each column and line that was not."""
    reasons = {at: known.get(at, "not chosen") for at in set(range(sheet.width)).difference(used)}
    parts = [f"{plural(rolls, 'roll')} from {source}"]
    parts += [f"{sheet.named(places)} left out as {why}" for why, places in _by_reason(reasons)]
    for why, numbers in _by_reason(sheet.outline.left_out):
        is_one = len(numbers) == 1 or (
            why == "heading" and len(numbers) == len(sheet.outline.heading)
        )
        several = re.sub(r"^\w+", r"\g<0>s", why)
        lines = f"line{'s' * (len(numbers) > 1)} {in_runs(numbers)}"
        parts.append(f"{lines} left out as {f'a {why}' if is_one else several}")
    cells = (cell for at in used for cell in sheet.columns[at])
    if missing := sum(bool(c.text) and not c.values and not c.is_word for c in cells):
        parts.append(f"{plural(missing, 'cell')} left out as missing")
    return "; ".join(parts) + "."


def _by_reason(reasons: Mapping[int, str]) -> Iterator[tuple[str, list[int]]]:
    for why in filter(None, dict.fromkeys(reasons[at] for at in sorted(reasons))):
        yield why, sorted(at for at, each in reasons.items() if each == why)
