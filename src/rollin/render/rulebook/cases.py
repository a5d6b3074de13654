"""One choice's positions, each with what to do there in words."""

from collections.abc import Sequence
from typing import NamedTuple

from rollin.render.numbers import spoken
from rollin.results.strategy import Decision, Position
from rollin.values import AnyValue, show

LOST, ANY = "lost", "any"
"""The verdicts for a position where nothing avoids the worst result, and where all options tie."""


class Cases(NamedTuple):
    """The positions of one choice, each with its options and its best play in words."""

    names: tuple[str, ...]
    verdicts: dict[Position, str]
    """The best play in words, such as "hit or stand". In a tie, Rollin's own pick is first."""
    best: dict[Position, tuple[AnyValue, ...]]
    """The best options as values. A position where nothing avoids the worst result has none."""
    options: dict[Position, Sequence[AnyValue]]
    texts: tuple[str, ...] = ()
    """The order in which to list values that are text."""

    @property
    def has_ties(self) -> bool:
        return any(len(each) > 1 for each in self.best.values())

    def needed(self) -> "Cases":
        """The verdicts alone, keyed by only those variables that make a difference to them.

        It first tries to drop variables with no name, and those with long values such as lists.
        """
        table, first = self.verdicts, next(iter(self.verdicts), ())
        kept = list(range(len(first)))
        for column in sorted(
            kept, key=lambda at: (self.names[at].isidentifier(), -len(show(first[at])))
        ):
            at, without = kept.index(column), dict[Position, str]()
            if all(without.setdefault(p[:at] + p[at + 1 :], v) == v for p, v in table.items()):
                table = without
                kept.remove(column)
        return Cases(tuple(self.names[at] for at in kept), table, {}, {}, self.texts)


def cases_of(decision: Decision) -> Cases:
    """Lists a choice's positions with their best play, leaving out those with only one option."""
    cases, rankings = Cases(decision.variables, {}, {}, {}, decision.texts), decision.rankings()
    is_one_die = [
        all(type(each[0][at]) is tuple and len(each[0][at]) == 1 for each in rankings)
        for at in range(len(cases.names))
    ]
    # Equal lists of options are one object, and so are worded once.
    worded: dict[tuple[int, tuple[int, ...]], tuple[tuple[AnyValue, ...], str]] = {}
    for position, options, places in rankings:
        if len(options) > 1:
            if True in is_one_die:
                position = tuple(
                    v[0] if one else v for v, one in zip(position, is_one_die, strict=True)
                )
            if (key := (id(options), places)) not in worded:
                best = tuple(dict.fromkeys(options[at] for at in places))
                worded[key] = best, ANY if places == (*range(len(options)),) else _either(best)
            cases.options[position] = options
            cases.best[position], cases.verdicts[position] = worded[key]
    return cases


def _either(options: Sequence[AnyValue]) -> str:
    """Joins options with "or". One that is itself called "any" or "lost" is put in quotes."""
    words = (f'"{each}"' if each in (LOST, ANY) else spoken(each) for each in options)
    return " or ".join(words) if options else LOST


def span_text(low: AnyValue, high: AnyValue) -> str:
    return spoken(low) if low == high else f"{show(low)}..{show(high)}"
