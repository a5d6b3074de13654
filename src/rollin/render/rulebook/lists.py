"""A strategy as a decision list: take the first rule that fits.

    1. stop, when shots = 2 and brains >= 3
    2. otherwise roll

Rules are found by sequential covering, with Quinlan's FOIL gain to pick each condition. A set of
positions is a whole number with a bit for each. A rule is kept only if it is right in every
position that it is the first to fit.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import chain, count, groupby, islice, repeat
from operator import and_, methodcaller, or_
from typing import NamedTuple, TypeAlias, TypeVar

from rollin.render.numbers import spoken
from rollin.results.strategy import Position
from rollin.syntax.phrasebook import NUMBER_WORDS, looks_like_a_number
from rollin.values import AnyValue, ascending, is_number, show

Key = TypeVar("Key")
Caps: TypeAlias = Mapping[str, tuple[AnyValue, AnyValue]]

_MOST_KINDS, _MOST_CUTS, _SAYINGS_TRIED = 16, 120, 6
_RULES_FOR_A_PACE, _FIRST_CONDITIONS = 5, 2
_MOST_CUTS_ALONE = 1_000  # For a strategy that depends on only one number.


class _Measure(NamedTuple):
    """A number, a truth or a word that a person can read off a position."""

    name: str
    counts: str = ""
    """What it is a count of, if it is one."""


class Criterion(NamedTuple):
    """A test such as `brains >= 3`. `holds` has a bit set for each position that passes it."""

    measure: _Measure
    relation: str
    value: AnyValue
    holds: int


_Test: TypeAlias = tuple[int, Criterion, Criterion | None]
"""Where a condition holds, the condition, and its opposite if that may be used too."""


class ListedRule(NamedTuple):
    """One line of a decision list: the advice, and the conditions that must all hold for it."""

    saying: str
    conditions: list[Criterion]

    @property
    def when(self) -> str:
        """The conditions in words, as in "shots = 2 and cup has no green and at most 5 in all"."""
        alike = groupby(self.conditions, lambda each: (each.measure.name, each.measure.counts))
        claims = [(name, _claim(list(each))) for (name, _), each in alike]
        return " and ".join(
            claim.removeprefix(f"{name} has ") if at and claims[at - 1][0] == name else claim
            for at, (name, claim) in enumerate(claims)
        )


def sentence(rules: Sequence[ListedRule]) -> str:
    """A short list on one line: "stop when x >= 2, or when y = 0; else roll"."""
    parts = (
        f"{saying} when {', or when '.join(each.when for each in alike)}"
        for saying, alike in groupby(rules[:-1], lambda each: each.saying)
    )
    return "; else ".join([*parts, rules[-1].saying])


def decision_list(
    names: Sequence[str],
    positions: Sequence[Position],
    sayings: Sequence[set[str]],
    most: int,
    caps: Caps,
) -> list[ListedRule] | None:
    """Learns an ordered list of rules that gives right advice in every position.

    `sayings` has, for each position, all the advice that is right there. The result is None if no
    list of at most `most` rules is found.
    """
    places = chain.from_iterable(map(repeat, count(), map(len, sayings)))
    right = _sets(chain.from_iterable(map(sorted, sayings)), places, len(positions))
    columns = list(zip(*positions, strict=True))
    measures = [
        m for name, column in zip(names, columns, strict=True) for m in _measures(name, column)
    ]
    most_cuts = _MOST_CUTS if measures[1:] else _MOST_CUTS_ALONE
    tests = [each for measure in measures for each in _tests(*measure, most_cuts)]
    found = None
    # Two lists are tried: one saves the commonest advice for "otherwise", and one may use it early.
    for skipped in (1, 0):
        rules, left, covered = list[ListedRule](), 2 ** len(positions) - 1, list[int]()
        passed_over: dict[tuple[str, int], list[Criterion]] = {}
        while len(rules) < most:
            sizes = {each: (where & left).bit_count() for each, where in right.items()}
            commonest = sorted(right, key=lambda each: (-sizes[each], len(each)))
            if not left & ~right[commonest[0]]:
                found, most = [*rules, ListedRule(commonest[0], [])], len(rules)
                break
            unusual, most_covered = left & ~(right[commonest[0]] * skipped), -1
            for each in islice((s for s in commonest if right[s] & unusual), _SAYINGS_TRIED):
                if (wanted := right[each] & unusual).bit_count() > most_covered:
                    key = each, wanted
                    grown = passed_over.get(key) or _grown(wanted, left & ~right[each], tests)
                    passed_over[key] = grown
                    grown = grown or _one_position(right[each] & left, names, columns)
                    if (size := (_fitting(grown) & unusual).bit_count()) > most_covered:
                        saying, chosen, most_covered = each, grown, size
            worded = (_past_its_cap(each, caps) for each in chosen)
            rules.append(ListedRule(saying, sorted(worded, key=_plainest_first)))
            covered.append((left & _fitting(chosen)).bit_count())
            taken, left = left & _fitting(chosen), left & ~_fitting(chosen)
            # A rule that was passed over stays right. It would be found again as it is, unless the
            # positions just taken were among those that its later conditions had to keep out.
            passed_over = {
                key: each
                for key, each in passed_over.items()
                if not taken & _fitting(each[:_FIRST_CONDITIONS])
            }
            # Later rules tend to cover less, so at this pace the list would be far too long.
            pace, unusual = max(covered[-_RULES_FOR_A_PACE:]), left & ~right[commonest[0]]
            if len(rules) >= _RULES_FOR_A_PACE and unusual.bit_count() > pace * (most - len(rules)):
                break
    return found


def relation_to(name: str, value: AnyValue, caps: Caps) -> str:
    """How a variable stands to the value that a position has: at its cap, it may be past it."""
    low, high = caps.get(name, (math.nan, math.nan))
    return ">=" if value == high else "<=" if value == low else "="


def _past_its_cap(condition: Criterion, caps: Caps) -> Criterion:
    (name, counts), relation, value, _ = condition
    if counts or relation != "=":
        return condition
    return condition._replace(relation=relation_to(name, value, caps))


def _plainest_first(condition: Criterion) -> tuple[bool, str, str]:
    return bool(condition.measure.counts), condition.measure.name, condition.measure.counts


def _sets(keys: Iterable[Key], places: Iterable[int], size: int) -> dict[Key, int]:
    """A bit set for each key, of the places that are paired with it. All are less than `size`."""
    bits = defaultdict[Key, bytearray](partial(bytearray, size // 8 + 1))
    for key, at in zip(keys, places, strict=False):
        bits[key][at >> 3] |= 1 << (at & 7)
    return {key: int.from_bytes(each, "little") for key, each in bits.items()}


def _measures(
    name: str, column: Sequence[AnyValue]
) -> Iterator[tuple[_Measure, dict[AnyValue, int]]]:
    """Yields what a rule may test of a variable, with the positions that have each value of that.

    It is the variable itself or, for a pool, its counts and its sum.
    """
    sets = _sets(column, count(), len(column))
    if not all(isinstance(each, tuple) for each in sets):
        yield _Measure(name), sets
        return

    def by(measure: Callable[[AnyValue], AnyValue]) -> dict[AnyValue, int]:
        joined = defaultdict[AnyValue, int](int)
        for value, where in zip(map(measure, sets), sets.values(), strict=True):
            joined[value] |= where
        return joined

    if len(kinds := set[AnyValue]().union(*sets)) <= _MOST_KINDS:
        for kind in ascending(kinds):
            yield _Measure(name, show(kind)), by(methodcaller("count", kind))
    yield _Measure(name, "in all"), by(len)
    if all(map(is_number, kinds)):
        yield _Measure(f"sum({name})"), by(sum)
        yield _Measure(f"matches({name})"), by(lambda dice: max(map(dice.count, dice), default=0))


def _tests(measure: _Measure, sets: dict[AnyValue, int], most_cuts: int) -> Iterator[_Test]:
    """Yields the tests to try on one measure: thresholds for numbers, and else equalities."""
    if len(sets) < 2:
        return
    if not all(is_number(each) and type(each) is not bool for each in sets):
        for each in sets.items() if len(sets) <= _MOST_CUTS else ():
            yield each[1], Criterion(measure, "=", *each), None
        return
    ordered, everywhere, below = sorted(sets), reduce(or_, sets.values()), 0
    for at, value in enumerate(ordered[:-1]):
        below |= sets[value]
        if at % (1 + len(ordered) // most_cuts) == 0:
            above = "=" if at == len(ordered) - 2 else ">="
            yield (
                below,
                Criterion(measure, "<=" if at else "=", value, below),
                Criterion(measure, above, ordered[at + 1], everywhere & ~below),
            )


def _grown(wanted: int, wrong: int, tests: Sequence[_Test]) -> list[Criterion]:
    """Picks conditions that together admit many `wanted` positions and no `wrong` one.

    Each in turn is the last with the best FOIL gain. The list is empty if that search fails.
    """
    chosen, still_wrong, log = list[Criterion](), wrong, math.log
    while still_wrong:
        all_kept, all_bad = wanted.bit_count(), still_wrong.bit_count()
        before, best, found, useful = log(1 + all_bad / all_kept), -math.inf, None, []
        for test in tests:
            holds, condition, opposite = test
            kept, bad = (wanted & holds).bit_count(), (still_wrong & holds).bit_count()
            # Of two opposites, only the one that raises the share of wanted positions can gain.
            if opposite and kept * all_bad <= bad * all_kept and kept < all_kept:
                condition, kept, bad = opposite, all_kept - kept, all_bad - bad
            if kept and bad < all_bad:  # If not, it cannot help among fewer positions either.
                useful.append(test)
                if (gain := kept * (before - log(1 + bad / kept))) >= best:
                    best, found = gain, condition
        if not found:
            return []
        chosen.append(found)
        wanted, still_wrong, tests = wanted & found.holds, still_wrong & found.holds, useful
    for each in chosen[:-1]:  # A later condition may have made an earlier one needless.
        if not _fitting(others := [other for other in chosen if other is not each]) & wrong:
            chosen = others
    return chosen


def _one_position(
    among: int, names: Sequence[str], columns: Sequence[Sequence[AnyValue]]
) -> list[Criterion]:
    """The conditions that single out the first position in the bit set `among`."""
    at = (among & -among).bit_length() - 1
    return [
        Criterion(_Measure(name), "=", column[at], 1 << at)
        for name, column in zip(names, columns, strict=True)
    ]


def _fitting(conditions: Iterable[Criterion]) -> int:
    """The bit set of the positions that meet all the conditions."""
    return reduce(and_, (each.holds for each in conditions), -1)


def _claim(alike: list[Criterion]) -> str:
    """Puts one condition on a measure, or a pair that make a range, into words."""
    (name, counts), relation, value, _ = alike[0]
    if alike[1:]:
        low, high = ascending([each.value for each in alike])
        if low != high and counts:
            return f"{name} has {_amount(counts, low, high)}"
        if low != high:
            return f"{name} is {show(low)}..{show(high)}"
        relation = "="
    if counts:
        bound = {"=": "", "<=": "at most ", ">=": "at least "}[relation]
        return f"{name} has {bound}{_amount(counts, value)}".replace("no in all", "none")
    if type(value) is bool:
        return name if value else f"not {name}"
    return f"{name} {relation} {value_text(value)}"


def _amount(face: str, *ends: int) -> str:
    """A count or a range of counts, as in "2 green", "two 1s" or "one to three 6s"."""
    if not looks_like_a_number(face):
        return f"{' to '.join(map(str, ends)) if any(ends) else 'no'} {face}"
    if ends[-1] >= len(NUMBER_WORDS):
        return f"{' to '.join(map(str, ends))} of {face}"
    return f"{' to '.join(NUMBER_WORDS[n] for n in ends)} {face}{'s' * (ends[-1] != 1)}"


def value_text(value: AnyValue) -> str:
    """A variable's value in a condition. One die has brackets, or it would read as a total."""
    is_one_die = type(value) is tuple and len(value) == 1 and is_number(value[0])
    return show(value) if is_one_die else spoken(value)
