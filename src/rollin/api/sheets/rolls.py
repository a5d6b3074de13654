"""Takes rolls from a sheet in which each one is written down."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rollin.api.sheets import guards, words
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
from rollin.api.sheets.cells import SheetCell
from rollin.api.sheets.columns import (
    holds_only_rolls,
    is_sum,
    known_columns,
    likeliest,
    lists_faces,
    values_in,
)
from rollin.api.sheets.layout import COUNTS, LayoutError, Offer, question
from rollin.api.sheets.patterns import (
    chance_of_numbering,
    chance_of_pattern,
    counts_rows,
    is_sorted,
)
from rollin.api.sheets.sheet import RollSheet, in_runs
from rollin.errors import printable
from rollin.results.real_rolls import RollBatch
from rollin.values import Value, show

# A column is asked about if rolls would fall so less often than this. The first is likeliest to
# be numbering, and one at the edge likelier to name groups than one in the middle.
_FIRST, _EDGE, _MIDDLE = 0.03, 1e-3, 1e-5
_COLUMNS_AT_EACH_EDGE, _ROWS_LOOKED_AT, _MOST_OFFERS = 4, 1_000, 4


def rolls_in(sheet: RollSheet) -> Taken:
    known, by, chosen = known_columns(sheet), grouping(sheet), chosen_columns(sheet)
    if by is not None:
        known[by] = "the names of the groups"
    try:
        columns = chosen or _found_columns(sheet, known, takes_all=chosen is not None)
        if not chosen:
            guards.refuse_rolls_among_labels(sheet, known)
        if is_by_column(sheet) or (chosen and len(chosen) < sheet.width - len(known)):
            guards.refuse_unaligned(sheet)
        guards.refuse_other_dice(sheet, columns)
        batches = _batches(sheet, columns, by)
    except LayoutError as error:
        error.offers = [COUNTS] * _may_be_counts(sheet) + error.offers
        raise
    is_whole = not sheet.header and not any(known.values()) and not chosen
    numbers = list(sheet.rows)
    lines = f"lines {numbers[0]} to {numbers[-1]}" if numbers[1:] else f"line {in_runs(numbers)}"
    rolls = sum(each.counts.total() for each in batches)
    source = lines if is_whole else sheet.named(sorted(columns))
    return Taken(sheet, columns, batches, account(sheet, rolls, source, columns, known))


def _found_columns(sheet: RollSheet, known: dict[int, str], takes_all: bool) -> list[int]:
    """The columns that can be nothing but rolls. This adds to what is `known` of the others."""
    columns = [at for at in range(sheet.width) if at not in known]
    if not columns:
        offers = _each_alone(sheet, [at for at in known if values_in(sheet.columns[at])])
        raise LayoutError("there are no rolls to test", offers)
    fitting = [at for at in columns if holds_only_rolls(sheet, at)]
    titles = [sheet.title(at) for at in fitting]
    is_series = all(titles) and len(set(map(words.stem, titles))) == 1 < len(set(titles))
    is_headed = is_series or (len(titles) == 1 and words.ROLLS.fullmatch(titles[0]))
    if (is_headed or takes_all) and fitting and not _may_be_counts(sheet):
        # A column with a few slips may still be rolls, so only one that is mostly others goes.
        for at in set(columns).difference(fitting):
            cells = [cell for cell in sheet.columns[at] if cell.values or cell.is_word]
            is_sibling = words.stem(sheet.title(at)) == words.stem(titles[0])
            if 2 * sum(map(sheet.reader.holds_rolls, cells)) < len(cells) and not is_sibling:
                known[at] = f"numbers that {sheet.reader.odds.about.label} does not give"
        columns = [at for at in columns if at not in known]
    if takes_all:
        if sheet.header and columns[1:] and _is_numbering(sheet, columns[0], _EDGE * 10):
            raise _odd_one(sheet, columns, columns[:1], "looks like row numbers")
    else:
        _refuse_two_readings(sheet, columns, fitting, is_series and columns == fitting)
    return columns


def _refuse_two_readings(
    sheet: RollSheet, columns: list[int], fitting: list[int], is_series: bool
) -> None:
    first, is_one = columns[0], len(columns) <= sheet.reader.size
    is_listed = first > 0 and lists_faces(sheet, 0) and not words.LABELS.fullmatch(sheet.title(0))
    if is_listed or _has_header_of_counts(sheet):
        others = [at for at in fitting if not lists_faces(sheet, at)]
        raise question("these look like counts", *[_these(sheet, others)] * bool(others))
    later = [at for at in range(first + 1, sheet.width) if values_in(sheet.columns[at])]
    if is_one and later and (lists_faces(sheet, first) or _is_numbering(sheet, first, _FIRST)):
        raise _odd_one(sheet, [first, *later], [first], "would be a strange run of rolls")
    if is_one or is_series:
        return
    if lists_faces(sheet, first) and (
        len(columns) == 2 or is_sorted(values_in(sheet.columns[first]))
    ):
        raise _odd_one(sheet, columns, [first], "could be the faces of a tally")
    is_counting = counts_rows(values_in(sheet.columns[first]))
    if _is_numbering(sheet, first, _FIRST) and (is_counting or not _was_sorted(sheet, columns)):
        raise _odd_one(sheet, columns, [first], "looks like row numbers")
    if sheet.doubtful:
        raise _odd_one(sheet, columns, list(sheet.doubtful), "could be the end of a name")
    is_parted = columns[-1] - first >= len(columns)
    is_pair = len(columns) == 2 and len(values_in(sheet.columns[columns[1]])) > 1
    is_of_runs = any(len(cell.values) > 1 for cell in sheet.columns[first])
    if len(sheet.rows) == 1 and not sheet.header and not is_parted:
        return
    if (sheet.header or is_parted or (is_pair and not is_of_runs)) and fitting:
        offers = [*_each_alone(sheet, fitting[::-1]), _these(sheet, fitting)]
        message = f"the rolls could be in any of {sheet.named(columns)}"
        raise question(message, *offers[: len(offers) - (len(fitting) == 1)])
    if strangers := [at for at in columns if at not in fitting and _is_stranger(sheet, at)]:
        raise _odd_one(sheet, columns, strangers, "cannot be all rolls")
    if odd := _odd_columns(sheet, columns):
        raise _odd_one(sheet, columns, odd, "would be a strange run of rolls")


def _is_stranger(sheet: RollSheet, at: int) -> bool:
    """Whether the column has more in it that is no roll than a slip would explain."""
    cells = (cell for cell in sheet.columns[at] if cell.values or cell.is_word)
    return sum(not sheet.reader.holds_rolls(cell) for cell in cells) > 1


def _is_numbering(sheet: RollSheet, at: int, under: float) -> bool:
    values = values_in(sheet.columns[at])
    return len(values) == len(sheet.rows) and chance_of_numbering(values, likeliest(sheet)) < under


def _was_sorted(sheet: RollSheet, columns: Sequence[int]) -> bool:
    """People also type their rolls in sorted, and then every column has a pattern."""
    rows = [values_in([c[at] for at in columns if at < len(c)]) for c in sheet.rows.values()]
    return len(columns) > 3 and all(map(is_sorted, rows))


def _odd_columns(sheet: RollSheet, columns: list[int]) -> list[int]:
    """Those with a pattern, unless all have one."""
    if _was_sorted(sheet, columns):
        return []
    near = sorted({*columns[:_COLUMNS_AT_EACH_EDGE], *columns[-_COLUMNS_AT_EACH_EDGE:]})
    values = {at: values_in(sheet.columns[at][:_ROWS_LOOKED_AT]) for at in near}
    every = Counter(each for column in values.values() for each in column)
    chances = {at: chance_of_pattern(v, every - Counter(v)) for at, v in values.items() if v}
    edges = near if len(columns) <= _COLUMNS_AT_EACH_EDGE else (near[0], near[-1])
    odd = [at for at in chances if chances[at] < (_EDGE if at in edges else _MIDDLE)]
    if len(sheet.rows) > 2 and is_sum(sheet, columns[-1], columns[:-1]):
        return columns[-1:]
    return [] if max(chances.values(), default=0) < _EDGE else odd


def _odd_one(sheet: RollSheet, columns: list[int], odd: list[int], what: str) -> LayoutError:
    others = [at for at in columns if at not in odd and not _is_stranger(sheet, at)]
    if others and is_sum(sheet, others[-1], others[:-1]):
        others.pop()
    totals = _each_alone(sheet, columns[-1:]) * is_sum(sheet, columns[-1], columns[:-1])
    every = Offer("every value is a roll", {"column": sheet.spec(columns)})
    alone = _each_alone(sheet, others[::-1]) if len(others) == 2 else []
    message = f"{sheet.named(odd[:1])} {what}"
    return question(message, *totals, *[_these(sheet, others)] * bool(others), *alone, every)


def _these(sheet: RollSheet, columns: Sequence[int]) -> Offer:
    where = sheet.named(columns) if columns else "no column"
    return Offer(f"the rolls are in {where}", {"column": sheet.spec(columns)})


def _each_alone(sheet: RollSheet, columns: Sequence[int]) -> list[Offer]:
    return [_these(sheet, [at]) for at in sorted(columns[: 1 if columns[_MOST_OFFERS:] else None])]


def _has_header_of_counts(sheet: RollSheet) -> bool:
    """A header may name counts, or it may list the faces over rows that add up alike."""
    named = (at for at in range(sheet.width) if words.COUNTS.fullmatch(sheet.title(at)))
    if sheet.width > 1 and not all(counts_rows(values_in(sheet.columns[at])) for at in named):
        return True
    if sheet.width > 2 and words.COUNTS.fullmatch(sheet.columns[0][0].text):
        return True
    titles = [sheet.reader.cell(each) for each in sheet.header]
    if sum(each.is_word and not sheet.reader.face(each).is_word for each in titles) > 2:
        return True  # They are `Ones`, `Twos` and so on.
    if not sheet.outline.lists_faces or sheet.layout.header is not None:
        return False
    rows = [values_in(cells[1:]) for cells in sheet.rows.values()]
    if words.FACES.fullmatch(sheet.title(0)):
        return True
    if len(rows[0]) != len(sheet.reader.results) or isinstance(rows[0][0], str):
        return False
    return len({sum(row) for row in rows}) == 1


def _may_be_counts(sheet: RollSheet) -> bool:
    faces = len(sheet.reader.results)
    rows = [values_in(cells) for cells in list(sheet.rows.values())[: faces + 1]]
    return (
        _has_header_of_counts(sheet)
        or sheet.outline.lists_faces
        or (sheet.width > 1 and any(lists_faces(sheet, at) for at in range(min(3, sheet.width))))
        or (not sheet.header and faces in (len(rows[-1]), sum(map(len, rows))))
    )


def _batches(sheet: RollSheet, columns: list[int], by: int | None) -> list[RollBatch]:
    """Rolls follow each other along a line, but down a column if it has a name of its own."""
    stems = {words.stem(sheet.title(at)) for at in columns}
    is_down = sheet.reader.size == 1 and (is_by_column(sheet) or len(stems) > 1)
    orders: defaultdict[tuple[str, int], list[Value]] = defaultdict(list)
    for line, cells in sheet.rows.items():
        filled = [(at, cells[at]) for at in columns if at < len(cells)]
        if not is_down:
            orders[group_of(cells, by), 0] += _rolls(sheet, line, [cell for _, cell in filled])
            continue
        for at, cell in filled:
            group = sheet.name(at) if is_by_column(sheet) else group_of(cells, by)
            orders[group, at] += _rolls(sheet, line, [cell])
    return [RollBatch(group, Counter(o), o) for (group, _), o in orders.items() if o]


def _rolls(sheet: RollSheet, line: int, cells: Sequence[SheetCell]) -> Iterator[Value]:
    for cell in cells:
        if cell.is_word:
            raise slip(sheet, line, f"has '{printable(cell.text[:40])}', which is not a roll")
    size, items, results = sheet.reader.size, values_in(cells), sheet.reader.results
    if len(items) % size:
        raise slip(sheet, line, f"has {len(items)} values, but each roll has {size}")
    for at in range(0, len(items), size):
        if size == 1 and items[at] in results:
            yield results[items[at]]
        else:
            roll = items[at : at + size]
            alone = (cell.text for cell in cells if cell.values == tuple(roll))
            yield roll_of(sheet, line, roll, next(alone, ", ".join(map(show, roll))))
