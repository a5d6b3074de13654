"""`rollin.fit`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rollin.api.frames import Framed, frame_fields
from rollin.api.listed_rolls import batch_of
from rollin.api.outputs import Outputs, each_of
from rollin.api.parsing import Params, Source
from rollin.api.rows import fit_rows, group_rows
from rollin.api.sheets import LONGEST_FILE, read_sheet
from rollin.api.sheets.layout import Layout
from rollin.api.solving import Odds, odds
from rollin.errors import InputError, LimitError, RollinError
from rollin.limits import Limits
from rollin.render import fit as render
from rollin.render import layout
from rollin.results.real_rolls import FitResult, RollBatch
from rollin.syntax.decoding import read_text
from rollin.values import AnyValue

if TYPE_CHECKING:
    from rollin.render.charts.picture import Picture

_MOST_GROUPS = 1_000


@dataclass(frozen=True, repr=False)
class Fitted(FitResult, Framed):
    """Real rolls beside what an experiment gives. `str()` is the report."""

    rows = fit_rows

    def __post_init__(self) -> None:
        frame_fields(self, groups=group_rows)

    def __str__(self) -> str:
        return layout.as_text(render.fit_report(self), layout.Screen())

    def __repr__(self) -> str:
        name = f"{self.name}: " * bool(self.name)
        return f"<{name}{self.rolls:,} rolls of {self.odds.about.label}: {self.verdict}>"

    def _repr_html_(self) -> str:
        return layout.as_html(render.fit_report(self))

    def to_dict(self) -> dict[str, Any]:
        """What `rollin fit --json` prints."""
        return render.fit_data(self)

    def plot(self) -> "Picture":
        """A Matplotlib figure of what was seen beside what is expected."""
        from rollin.render.charts import picture, real_rolls

        return picture.draw(
            real_rolls.fit_charts(self), render.verdict_text(self), render.test_text(self)
        )


def fit(
    experiment: Source | Odds | Outputs[Odds],
    rolls: str | PathLike[str] | Mapping[AnyValue, object] | Iterable[object],
    *,
    column: str | int | Sequence[str | int] | None = None,
    counts: bool = False,
    header: bool | None = None,
    by: str | int | None = None,
    params: Params = None,
    dialect: str | None = None,
    limits: Limits | None = None,
) -> Fitted:
    """Test whether real rolls are consistent with an experiment.

    `rolls` is a list of results, a dict of how often each came up, or a dict of either for each
    group. It may also be a sheet: a Path, a list of Paths, a file's text or a pandas frame.
    `column`, `counts`, `header` and `by` say of a sheet what `rollin fit`'s options do.
    """
    exact = one_result(
        experiment
        if isinstance(experiment, Odds | Outputs)
        else odds(experiment, params=params, dialect=dialect, limits=limits)
    )
    columns = [] if column is None else [column] if isinstance(column, str | int) else column
    told = Layout(tuple(map(str, columns)), counts, header, None if by is None else str(by))
    if hasattr(rolls, "columns") and hasattr(rolls, "to_csv"):
        rolls, told = rolls.to_csv(index=False), told._replace(header=header or None)
    if isinstance(rolls, str):
        return fit_sheets(exact, {"": rolls}, told)
    files: Any = [rolls] if isinstance(rolls, PathLike) else rolls
    if isinstance(files, Iterable) and not hasattr(files, "items"):
        files = rolls = list(files)
        if files and all(isinstance(each, PathLike) for each in files):
            return fit_sheets(exact, texts_of(list(map(Path, files))), told)
    if told._replace(counts=False) != Layout():
        raise InputError(
            "column, header and by are for a sheet, and these rolls are not one",
            hint='for groups, give a dict such as {"Ann": [3, 1, 4], "Bo": [1, 5, 2]}',
        )
    has_groups = isinstance(rolls, Mapping) and any(map(_is_collection, rolls.values()))
    groups: Any = rolls if has_groups else {"": rolls}
    batches = [batch_of(exact, each, counts)._replace(group=str(n)) for n, each in groups.items()]
    return fitted(exact, batches, [], has_groups)


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def one_result(solved: Odds | Outputs[Odds]) -> Odds:
    exact, *others = each_of(solved)
    if others or not any(value != () for value in exact.values):
        has = "several outputs" if others else "no results that could be typed"
        raise InputError(f"rolls are tested against one result, and this has {has}")
    return exact


def texts_of(files: Sequence[Path]) -> dict[str, str]:
    for file, times in Counter(each.resolve() for each in files).items():
        if times > 1:
            raise InputError(f"{file.name} is given twice, which would count its rolls twice")
    # Bytes that are not UTF-8 can only spoil a label.
    return {str(each): read_text(each, LONGEST_FILE + 1, "replace") for each in files}


def fit_sheets(exact: Odds, texts: Mapping[str, str], told: Layout) -> Fitted:
    """The texts, under the names of their files, are one sample."""
    is_by_file = (told.by or "").strip().lower() in ("file", "files") and len(texts) > 1
    batches, notes = [], []
    for name, text in texts.items():
        where = f"{name}: " * (len(texts) > 1)
        try:
            taken = read_sheet(text, exact, told._replace(by=None) if is_by_file else told)
        except RollinError as error:
            error.message = where + error.message
            raise
        batches += [each._replace(group=name) if is_by_file else each for each in taken.batches]
        notes.append(where + taken.account)
    return fitted(exact, batches, notes, told.by is not None)


def fitted(exact: Odds, batches: list[RollBatch], notes: list[str], has_groups: bool) -> Fitted:
    """Names that differ only in letter case or spaces are one group."""
    names: dict[str, str] = {}
    groups: dict[str, list[RollBatch]] = {}
    for each in batches if has_groups else ():
        name = names.setdefault(" ".join(each.group.casefold().split()), each.group)
        groups.setdefault(name, []).append(each)
    if len(groups) > _MOST_GROUPS:
        message = f"these are {len(groups):,} groups, and the limit is {_MOST_GROUPS:,}"
        raise LimitError(message, hint="group by a column that has names, and not row numbers")
    return replace(Fitted.of(batches, exact), notes=tuple(notes)).with_groups(groups)
