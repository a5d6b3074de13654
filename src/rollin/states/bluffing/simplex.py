"""The best strategy among those that use only some sequences, by the simplex method in fractions.

This is the sequence form of Koller, Megiddo and von Stengel. Only the replies that matter get a
row: each answer is tried against its best reply, and that reply is added if it does better.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from flint import fmpq

from rollin.states.bluffing.unfolding import Situation, Unfolding
from rollin.states.space import Meter

Row: TypeAlias = dict[int, Any]
"""A sum of variables times numbers. The key 0 has its constant."""

_MOST_STALLS, _GRAIN = 200, 2**24


class TooMuchPivotingError(Exception):
    pass


class Simplex:
    """It raises `TooMuchPivotingError` once all its programs together pass `most_work`."""

    def __init__(self, meter: Meter, most_work: float) -> None:
        self._meter, self.work_left = meter, most_work

    def best_reach(
        self, tree: Unfolding, replies: set[int], stays_near: bool = False
    ) -> tuple[list[Any], Any]:
        """The reach of each sequence, and what it is sure of. `replies` are those to begin with.

        A corner of the program has the simplest fractions, but may lie open to ever more replies.
        With `stays_near`, the tree's own strategy is moved only as far as it must be.
        """
        reach, promised = tree.reach, None
        while True:
            worths = tree.replies(reach)
            self._spend(len(tree.pays))
            if worths[0] == promised:
                return reach, promised
            replies |= {0}
            for each in _reached(tree.theirs, replies):
                replies.add(min(each.sequences, key=worths.__getitem__))  # type: ignore[arg-type]
            reach, promised = self._against(
                tree, replies, tree.reach if stays_near else reach, stays_near
            )

    def _against(
        self, tree: Unfolding, replies: set[int], near: Sequence[Any], stays_near: bool
    ) -> tuple[list[Any], Any]:
        """It starts from `near` rounded, or from the pure strategy that is most like it."""
        rows: dict[int, Row] = {}
        reach: dict[int, Row] = {0: {0: fmpq(1)}}
        size = len(near)
        for each in tree.own:
            used = (at for at in each.sequences if at is not None)
            first, *others = sorted(used, key=near.__getitem__, reverse=True)
            reach[first] = reach[each.parent].copy()
            for at in others:
                reach[at] = {at: fmpq(1)}
                if stays_near:  # One variable adds to its start, and another takes from it.
                    start = reach[each.parent].get(0, 0) * near[at] / near[each.parent]
                    reach[at] |= {0: fmpq((start * _GRAIN).floor(), _GRAIN), at + size: fmpq(-1)}
                    rows[at + 2 * size] = reach[at].copy()
                _add(reach[first], reach[at], -1)
            rows |= {first: reach[first].copy()} if others else {}
        worths: dict[int, Row] = {at: {} for at in replies}
        for own, theirs, pay in tree.pays:
            if theirs in worths:
                _add(worths[theirs], reach[own], pay)
        # A situation is worth its best reply's worth less a slack, and no more than any other's.
        for each in reversed(list(_reached(tree.theirs, replies))):
            allowed = (at for at in each.sequences if at in worths)
            first, *others = sorted(allowed, key=lambda at: worths[at].get(0, 0))
            least = worths[first] | ({-first: fmpq(-1)} if others else {})
            for at in others:
                rows[-at] = _add(worths[at], least, -1)
            _add(worths[each.parent], least, 1)
        self._spend(sum(map(len, rows.values())))
        self._maximise(goal := worths[0], rows)
        values = {at: row.get(0, 0) for at, row in rows.items()} | {0: 1}
        found = [
            sum((k * values.get(v, 0) for v, k in reach[at].items()), fmpq(0))
            for at in range(len(reach))
        ]
        return found, goal.get(0, fmpq(0))

    def _maximise(self, goal: Row, rows: dict[int, Row]) -> None:
        """Each row gives a basic variable. Bland's rule takes over if the goal stalls too long."""
        stalls = 0
        while rising := [at for at, gain in goal.items() if at and gain > 0]:
            is_careful = stalls > _MOST_STALLS
            entering = min(rising) if is_careful else max(rising, key=goal.__getitem__)
            holders = {at: row for at, row in rows.items() if entering in row}
            step, _, leaving = min(
                (row.get(0, 0) / -row[entering], 0 if is_careful else len(row), at)
                for at, row in holders.items()
                if row[entering] < 0
            )
            stalls, pivot = 0 if step else stalls + 1, rows.pop(leaving)
            del holders[leaving]
            scale = -1 / pivot.pop(entering)
            rows[entering] = pivot = {at: k * scale for at, k in pivot.items()} | {leaving: -scale}
            for row in (*holders.values(), goal):
                _add(row, pivot, row.pop(entering))
            self._spend(
                len(pivot) * (len(holders) + 2) * (1 + scale.height_bits() // 60) + len(rows) // 8
            )

    def _spend(self, work: int) -> None:
        self._meter.spend(work)
        self.work_left -= work
        if self.work_left < 0:
            raise TooMuchPivotingError


def _reached(situations: Sequence[Situation], sequences: set[int]) -> Iterable[Situation]:
    return (each for each in situations if each.parent in sequences)


def _add(row: Row, other: Row, times: Any) -> Row:
    for at, number in other.items():
        if total := row.get(at, 0) + times * number:
            row[at] = total
        else:
            row.pop(at, None)
    return row
