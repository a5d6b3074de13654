"""Takes rolls from a *tally*: a sheet that says how often each result came up.

Its faces go down a column, or across the header, or are not written because they are in order.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rollin.api.sheets import words
from rollin.api.sheets.batches import (
    Taken,
    account,
    chosen_columns,
    group_of,
    grouping,
    is_by_column,
    roll_of,
    slip,
)
from rollin.api.sheets.cells import BLANK, SheetCell
from rollin.api.sheets.columns import LABELS, ROW_NUMBERS, TOTALS, lists_faces, values_in
from rollin.api.sheets.guards import refuse_rolls_among_labels
from rollin.api.sheets.layout import LayoutError, Offer, question
from rollin.api.sheets.patterns import counts_rows
from rollin.api.sheets.sheet import RollSheet
from rollin.errors import printable
from rollin.results.real_rolls import RollBatch
from rollin.values import AnyValue, Value, is_number, read_whole, show

_MOST_OFFERS = 4


class _Tally(NamedTuple):
    counts: list[int]
    faces: Sequence[int] = ()
    """The column of faces, or one for each item of a tuple."""
    across: dict[int, SheetCell] = {}  # noqa: RUF012
    """The face that heads each column of counts. With neither, the counts are in order."""
    is_in_pairs: bool = False
    """Whether each column of counts has its own column of faces, as in `1: 8, 2: 12`."""


def counts_in(sheet: RollSheet) -> Taken:
    known, by = _known_columns(sheet), grouping(sheet)
    if by is not None:
        known[by] = "the names of the groups"
    chosen = chosen_columns(sheet)
    tally = _found(sheet, [at for at in range(sheet.width) if at not in known], chosen)
    if not chosen:
        refuse_rolls_among_labels(sheet, known)
    groups: defaultdict[str, Counter[Value]] = defaultdict(Counter)
    for line, at, face, cell in _entries(sheet, tally):
        if times := _count(sheet, line, cell):
            group = sheet.name(at) if is_by_column(sheet) else group_of(sheet.rows[line], by)
            groups[group][_face(sheet, line, face)] += times
    whose = (
        f"the faces in {sheet.named(tally.faces)}"
        if tally.faces
        else "the faces that head them"
        if tally.across
        else "the results in order"
    )
    source = f"the counts in {sheet.named(tally.counts)}, for {whose}"
    rolls = sum(each.total() for each in groups.values())
    said = account(sheet, rolls, source, [*tally.faces, *tally.counts], known)
    return Taken(sheet, tally.counts, [RollBatch(*each) for each in groups.items()], said)


def _known_columns(sheet: RollSheet) -> dict[int, str]:
    known = {}
    for at, cells in enumerate(sheet.columns):
        title, values = sheet.title(at), values_in(list(map(sheet.reader.face, cells)))
        is_counting = counts_rows(values)
        if not values:
            known[at] = LABELS if any(cell.is_word for cell in cells) else ""
        elif words.LABELS.fullmatch(title) or (is_counting and not title and sheet.header[2:]):
            known[at] = ROW_NUMBERS if is_counting else LABELS
        elif words.DERIVED.fullmatch(title):
            known[at] = "not counts"
        elif at > 1 and words.TOTALS.fullmatch(title) and sheet.width - len(known) > 2:
            known[at] = TOTALS
    return known


def _found(sheet: RollSheet, valued: list[int], chosen: list[int] | None) -> _Tally:
    reader, size = sheet.reader, sheet.reader.size
    across = {at: reader.face(reader.cell(sheet.title(at))) for at in chosen or valued}
    if len(across) > 1 and all(each.values for each in across.values()):
        return _Tally(list(across), across=across)
    if not valued and not chosen:
        raise LayoutError("there are no counts to test", [])
    if not chosen and _is_in_pairs(sheet, valued):
        return _Tally(valued[1::2], valued[::2], is_in_pairs=True)
    faces, in_order = len(reader.results), chosen or valued
    is_listed = not chosen and len(valued) > 1 and lists_faces(sheet, valued[0])
    is_column = len(valued) == 1 and len(sheet.rows) == faces
    # With two faces, two columns are likelier a face and its count than a count of each.
    is_unmistakable = faces > 2 or (bool(chosen) and not any(map(is_number, reader.items)))
    is_rows = len(in_order) == faces and (
        len(sheet.rows) == 1 or (is_unmistakable and not is_listed)
    )
    if (is_column or is_rows) and not reader.odds.beyond:
        cells = [sheet.columns[at][row] for row in range(len(sheet.rows)) for at in in_order]
        if values_in(cells) == list(reader.odds.values):
            advice = "write each face with its count, such as 1,5"
            raise LayoutError("these look like the faces, with no counts", [], advice)
        _refuse_named_results(sheet, in_order, is_column)
        return _Tally(in_order)
    columns = list(dict.fromkeys([*valued, *(chosen or ())]))
    first = _faces_column(sheet, columns, chosen or [])
    face_columns = [at for at in columns if at >= first][:size]
    counts = [at for at in chosen or valued if at not in face_columns]
    if not chosen:
        counts = [
            at for at in counts if at > first or not counts_rows(values_in(sheet.columns[at]))
        ]
    if not counts and chosen:  # Only the faces were named.
        counts = [at for at in valued if at not in face_columns]
        chosen = None
    if chosen is None and len(counts) > 1:
        headed = [at for at in counts if words.COUNTS.fullmatch(sheet.title(at))]
        options = [[at] for at in counts[:_MOST_OFFERS]] + [counts]
        if len(headed) != 1:
            offers = [_offer(sheet, face_columns, each) for each in options]
            raise question(f"the counts could be in any of {sheet.named(counts)}", *offers)
        counts = headed
    if not counts:
        line = next(iter(sheet.rows))
        raise slip(sheet, line, "is not a face with its count", "write each as 1,5 is written")
    return _Tally(counts, face_columns)


def _is_in_pairs(sheet: RollSheet, valued: list[int]) -> bool:
    cells = (sheet.reader.face(cell) for at in valued[::2] for cell in sheet.columns[at])
    faces = values_in(list(cells))
    is_marked = (
        sheet.has_labels or len(set(sheet.header)) == 2 or len(valued) != len(sheet.reader.results)
    )
    return (
        is_marked
        and len(valued) in range(4, len(valued) + 1, 2)
        and len(set(faces)) == len(faces)
        and set(faces) <= sheet.reader.results.keys()
        and (sheet.has_labels or bool(sheet.header) or len(sheet.rows) == 1)
        and (not sheet.has_labels or valued[0] == 0)
        and (not sheet.header or sheet.title(valued[0]) == sheet.title(valued[2]))
    )


def _refuse_named_results(sheet: RollSheet, counts: list[int], go_down: bool) -> None:
    """Counts called `Hits` and `Misses` need not be in the order of the results."""
    names = [sheet.title(at) for at in counts]
    if go_down:
        names = [each.text for each in sheet.columns[0]] if counts[0] else []
    if len(set(map(words.stem, names))) > 1:
        results = ", ".join(map(show, sheet.reader.odds.values[:3]))
        message = f"Rollin cannot tell which result '{printable(names[0][:40])}' is"
        raise LayoutError(message, [], f"write the results themselves, such as {results}")


def _faces_column(sheet: RollSheet, columns: list[int], chosen: list[int]) -> int:
    """The first kind of evidence that any column has decides, and a tie is asked about."""

    def is_possible(at: int) -> bool:
        # A face that never came up does no harm, so one impossible face is allowed for.
        cells = map(sheet.reader.face, sheet.columns[at])
        return sum(not sheet.reader.holds_rolls(c) for c in cells if c.text) < min(
            2, len(sheet.rows)
        )

    def is_once_each(at: int) -> bool:
        return len(set(sheet.columns[at])) == len(sheet.rows)

    others = [at for at in columns if not words.COUNTS.fullmatch(sheet.title(at))]
    others = others if any(map(is_possible, others)) else [*others, *filter(is_possible, columns)]
    others = others or columns
    if sheet.reader.size > 1:
        return next((at for at in others if at not in chosen), others[0])
    possible = [at for at in others if is_possible(at)]
    listing = list(filter(is_once_each, possible))
    unchosen = [at for at in others if at not in chosen]
    for found in (
        [at for at in others if words.FACES.fullmatch(sheet.title(at))][:1],
        [at for at in chosen if at in listing][: len(chosen) == 2],
        others[:1] if len(columns) == 2 and others[0] in unchosen and others[0] in possible else [],
        [at for at in unchosen if at in listing],
        [at for at in unchosen if at in possible][:1],
    ):
        counts = [at for at in chosen or columns if at not in found]
        if len(found) > 1 and counts:
            offers = [_offer(sheet, [at], counts[-1:]) for at in found[:_MOST_OFFERS]]
            raise question(f"the faces could be in any of {sheet.named(found)}", *offers)
        if found:
            return found[0]
    return (unchosen or others)[0]


def _offer(sheet: RollSheet, faces: Sequence[int], counts: Sequence[int]) -> Offer:
    reading = f"the faces are in {sheet.named(faces)} and the counts in {sheet.named(counts)}"
    return Offer(reading, {"column": (*sheet.spec(faces), *sheet.spec(counts))})


def _entries(
    sheet: RollSheet, tally: _Tally
) -> Iterator[tuple[int, int, Sequence[SheetCell], SheetCell]]:
    """Each count's line and column, the cells of its face, and its own cell."""
    in_order = [
        SheetCell("", v if isinstance(v, tuple) else (v,)) for v in sheet.reader.odds.values
    ]
    for row, (line, cells) in enumerate(sheet.rows.items()):
        cells = cells + [BLANK] * (sheet.width - len(cells))
        for place, at in enumerate(tally.counts):
            if tally.is_in_pairs:
                face = [sheet.reader.face(cells[tally.faces[place]])]
            elif tally.faces:
                face = [sheet.reader.face(cells[each]) for each in tally.faces]
            else:
                face = [tally.across.get(at) or in_order[place if tally.counts[1:] else row]]
            yield line, at, face, cells[at]


def _face(sheet: RollSheet, line: int, cells: Sequence[SheetCell]) -> AnyValue:
    written, items = ", ".join(cell.text for cell in cells), values_in(cells)
    if len(items) != sheet.reader.size or any(cell.is_word for cell in cells):
        raise slip(sheet, line, f"has '{printable(written[:40])}', which is not a roll")
    return roll_of(sheet, line, items, written)


def _count(sheet: RollSheet, line: int, cell: SheetCell) -> int:
    if not cell.text.strip("-–— "):
        return 0
    # `1,100` is a count, even where it could be two rolls.
    count = read_whole(re.sub(r"\s(?=\d{3}\b)", "", cell.text)) if len(cell.text) < 30 else None
    count = cell.values[0] if count is None and len(cell.values) == 1 else count
    if type(count) is not int or count < 0:
        advice = "write a count as a whole number, such as 0 or 1234"
        raise slip(sheet, line, f"has '{printable(cell.text[:40])}', which is not a count", advice)
    return count
