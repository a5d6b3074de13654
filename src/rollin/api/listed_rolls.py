"""Real rolls that are given as Python's values: a list, a dict of counts, or a pandas series."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from rollin.errors import InputError
from rollin.results.distribution import Distribution
from rollin.results.real_rolls import RollBatch
from rollin.values import Value, from_python, read_number, show


def batch_of(exact: Distribution, rolls: Any, are_counts: bool = False) -> RollBatch:
    if not isinstance(rolls, Iterable) or isinstance(rolls, str):
        raise InputError("fit takes a list of results, or a dict of how often each came up")
    counts, order = Counter[Value](), None
    if isinstance(rolls, Mapping) or (hasattr(rolls, "items") and (are_counts or _is_tally(rolls))):
        for value, times in rolls.items():
            if type(count := from_python(times, "a count")) is not int or count < 0:
                shown = show(count) if type(count) is int else repr(times)
                raise InputError(f"a count is a whole number from 0 up, not {shown}")
            counts[from_python(value, "a result")] += count
    elif are_counts:
        raise InputError(
            "counts are a dict of how often each result came up, such as {1: 9, 2: 11}"
        )
    else:
        order = [each if type(each) is int else from_python(each, "a result") for each in rolls]
        counts.update(order)
    if not (counts := +counts):
        raise InputError("there are no rolls to test")
    possible = set(exact.values)
    for value in counts:
        if value not in possible and not any(part.may_be(value) for part in exact.beyond):
            hint = "give each roll's result, or a dict of results and how often each came up"
            if isinstance(value, str) and read_number(value) in possible:
                hint = "it is text, and the results are numbers: convert each roll with int()"
            written = repr(value) if isinstance(value, str) else show(value)
            raise InputError(f"{exact.about.label} can never give {written}", hint=hint)
    return RollBatch("", counts, order)


def _is_tally(series: Any) -> bool:
    """A frame's column has rolls, and an index that only numbers its rows. `value_counts()` and
    `groupby().size()` name their index after the column that they counted.
    """
    if series.name == "count" or (series.name is None and series.index.name is not None):
        return True
    if type(series.index).__name__ == "RangeIndex" and series.index.start == 0:
        return False
    hint = "give list(series) for rolls, or dict(series) for counts"
    raise InputError("this series could hold rolls, or counts of its index", hint=hint)
