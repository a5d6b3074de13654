"""What each column of a sheet is known to hold, where that is not rolls."""

from collections.abc import Sequence

from rollin.api.sheets import words
from rollin.api.sheets.cells import SheetCell
from rollin.api.sheets.patterns import chance_of_numbering, counts_rows, is_sorted
from rollin.api.sheets.sheet import RollSheet
from rollin.values import AnyValue

ROW_NUMBERS, LABELS, TOTALS = "row numbers", "labels", "totals"

_BEYOND_CHANCE = 1e-6


def values_in(cells: Sequence[SheetCell]) -> list[AnyValue]:
    return [value for cell in cells for value in cell.values]


def likeliest(sheet: RollSheet) -> float:
    """The greatest chance that a cell has any one value."""
    odds = sheet.reader.odds
    return max(max(odds.weights, default=0) / odds.total, 1 / len(sheet.reader.items))


def known_columns(sheet: RollSheet) -> dict[int, str]:
    """The columns that can only be something other than rolls. An empty one is known as ""."""
    known = {at: kind for at in range(sheet.width) if (kind := _kind(sheet, at)) is not None}
    others = [at for at in range(sheet.width) if at not in known]
    if not others:  # However it is headed, the only column of values is the rolls.
        valued = [at for at in known if known[at] == LABELS and holds_only_rolls(sheet, at)]
        return {at: kind for at, kind in known.items() if [at] != valued}
    while len(others) > 1 and not holds_only_rolls(sheet, last := others.pop()):
        if not (words.TOTALS.fullmatch(sheet.title(last)) or is_sum(sheet, last, others)):
            break
        if all(
            holds_only_rolls(sheet, at) or words.TOTALS.fullmatch(sheet.title(at)) for at in others
        ):
            known[last] = TOTALS
    return known


def _kind(sheet: RollSheet, at: int) -> str | None:
    cells, title = sheet.columns[at], sheet.title(at)
    if not (values := values_in(cells)):
        return LABELS if any(cell.is_word for cell in cells) else ""
    is_label = at == 0 and sheet.has_labels
    is_unnamed = at == 0 and bool(sheet.header) and not title
    is_counting = len(values) == len(cells) and counts_rows(values)
    if words.LABELS.fullmatch(title) or (is_unnamed and is_counting):
        return ROW_NUMBERS if is_counting else LABELS
    if lists_faces(sheet, at) or sheet.width == 1:
        return None
    if is_label:
        return ROW_NUMBERS if is_counting else LABELS
    if is_counting and len(values) > 2:
        is_once = len(set(values)) == len(values)
        is_rare = is_once and chance_of_numbering(values, likeliest(sheet)) < _BEYOND_CHANCE
        if is_rare or not holds_only_rolls(sheet, at):
            return ROW_NUMBERS
    # Among names or notes, a number that cannot be a roll is one more name.
    is_of_words = 2 * len(values) < sum(bool(cell.text) for cell in cells)
    return LABELS if is_of_words and not any(map(sheet.reader.holds_rolls, cells)) else None


def holds_only_rolls(sheet: RollSheet, at: int) -> bool:
    cells = set(sheet.columns[at])
    return not any(cell.is_word for cell in cells) and all(
        map(sheet.reader.is_possible, values_in(list(cells)))
    )


def lists_faces(sheet: RollSheet, at: int) -> bool:
    """Whether the column could be the faces of a tally: most of them, once each."""
    faces = values_in([sheet.reader.face(cell) for cell in sheet.columns[at]])
    results = sheet.reader.results
    if not len(faces) == len(set(faces)) == len(sheet.rows) > 1:
        return False
    if not all(map(sheet.reader.is_possible, faces)):  # A d10's faces may be written 0 to 9.
        return len(faces) == len(results) and min(faces, key=str) == 0 and counts_rows(faces)
    if at == 0 and sheet.has_labels and counts_rows(faces) and len(faces) < len(results):
        return False  # These number a list.
    # Many results are too rare to be missed from a tally.
    odds, listed = sheet.reader.odds, set(faces)
    share = sum(w for face, w in zip(odds.values, odds.weights, strict=True) if face in listed)
    return len(faces) == len(results) or (is_sorted(faces) and 2 * share > odds.total)


def is_sum(sheet: RollSheet, at: int, parts: Sequence[int]) -> bool:
    """Whether each row has the sum of its other values in this column."""
    rows = [
        (values_in(cells[at : at + 1]), values_in([cells[e] for e in parts if e < len(cells)]))
        for cells in sheet.rows.values()
    ]
    return len(parts) > 1 and all(
        not any(isinstance(each, str) for each in values) and total == [sum(values)]
        for total, values in rows
    )
