"""Closes in on a subgame's best strategies in floats, by CFR+.

That is counterfactual regret minimisation as Tammelin refined it. Nothing here is proven: the
strategies that it finds are then checked in fractions.
"""

from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rollin.native.linking import Record, compiled, python_names, zeros
from rollin.states.bluffing.stretches import Stretch
from rollin.states.kernels import regrets as kernel
from rollin.states.space import Space

Weights = Callable[[int, int], Sequence[int]]
"""Gives a situation's weights, from the number of its first sequence and how many it has."""

BYTES_FOR_A_SEQUENCE = 24

_WORK_BETWEEN_LOOKS, _WORK_IN_A_STEP = 50_000_000, 40
_UNIT = 10**10


class Regrets:
    def __init__(
        self, stretches: Sequence[Stretch], worths: Mapping[int, Any], space: Space
    ) -> None:
        """`worths` has about what each later subgame is worth."""
        self.space, self._first = space, stretches[-1]
        self._head = kernel.HEAD_WIDTH * (len(stretches) - 1)
        self._run = (
            compiled(kernel.run) if space.can_compile else python_names([kernel], "", {})["run"]
        )
        self._record = record = Record(kernel.SLOTS, space.can_compile)
        record.update(_tables(stretches, worths))
        for side, size in enumerate(self._first.sequences):
            record[kernel.STRATEGY + side] = array("d", [1.0]) * (size + 1)
            for each in (kernel.REGRETS, kernel.AVERAGE):
                record[each + side] = zeros("d", size + 1)
        room = sum(max(each.slots) for each in stretches) + 1
        record.update({kernel.REACH: zeros("d", room), kernel.WORTH: zeros("d", room)})
        record[kernel.FRAMES] = zeros("i", kernel.FRAME_WIDTH * (len(stretches) + 1))
        record[kernel.NUMBERS] = self._numbers = zeros("d", 3)
        self.iterations = self.work = 0
        self._job = kernel.REPLY_TO_AVERAGE

    def _call(self, job: int, first: int, last: int, cutoff: float = 0.0) -> float:
        self._numbers[kernel.CUTOFF] = cutoff
        self.work += (work := self._run(self._record.words, self._head, job, first, last))
        self.space.meter.spend(work // _WORK_IN_A_STEP)
        return float(self._numbers[kernel.RESULT])

    def improve(self, iterations: int) -> float:
        """Iterates, with an average of these iterations alone, and gives the gap that is left."""
        for side, size in enumerate(self._first.sequences):
            self._record[kernel.AVERAGE + side] = zeros("d", 0)  # The old one is freed first.
            self._record[kernel.AVERAGE + side] = zeros("d", size + 1)
        end = self.iterations + iterations
        while self.iterations < end:
            some = min(
                end - self.iterations, 1 + _WORK_BETWEEN_LOOKS * self.iterations // (1 + self.work)
            )
            self._call(kernel.ITERATE, self.iterations, self.iterations + some)
            self.iterations += some
        jobs = kernel.REPLY_TO_AVERAGE, kernel.REPLY_TO_LATEST
        gap, self._job = min((self._call(job, 0, 1), job) for job in jobs)
        return gap

    def gap(self, cutoff: float) -> float:
        """The gap if each option that is taken less often than `cutoff` is never taken."""
        return self._call(self._job, 0, 1, cutoff)

    def weights(self, side: int, cutoff: float) -> Weights:
        is_average = self._job == kernel.REPLY_TO_AVERAGE
        floats = self._record[(kernel.AVERAGE if is_average else kernel.STRATEGY) + side]

        def of(first: int, count: int) -> list[int]:
            own, total = floats[first : first + count], 0.0
            for each in own:  # `sum` rounds differently from Python 3.12 on.
                total += each
            found = [round(each / total * _UNIT) if each > cutoff * total else 0 for each in own]
            return found if any(found) else [1] + [0] * (count - 1)

        return of


def _tables(stretches: Sequence[Stretch], worths: Mapping[int, Any]) -> dict[int, "array[Any]"]:
    heads, forks, pairs, onsets, classes = (array("i") for _ in range(5))
    pays, factors = array("d"), array("d")
    head_of = {each: kernel.HEAD_WIDTH * at for at, each in enumerate(stretches)}
    for stretch in stretches:
        for side, own in enumerate(stretch.forks):
            heads.extend(
                [stretch.classes[side], stretch.slots[side], len(forks) // kernel.FORK_WIDTH]
            )
            forks.extend(e for fork in own for e in (fork.known[2], fork.first, len(fork.picks)))
            heads.append(len(forks) // kernel.FORK_WIDTH)
        paid = stretch.paid(worths)
        heads.extend(
            [len(pays), len(pays) + len(paid), len(factors), len(factors) + len(stretch.onsets)]
        )
        pairs.extend(slot for pair in paid for slot in pair)
        pays.extend(map(float, paid.values()))
        for onset, *offsets in zip(
            stretch.onsets, stretch.offsets(0), stretch.offsets(1), strict=False
        ):
            onsets.extend([head_of[onset.stretch], *offsets])
            for known in onset.classes:
                onsets.append(len(classes))
                classes.extend(slot for _, _, slot in known)
            factors.append(float(onset.factor))
    tables: list[array[Any]] = [heads, forks, pairs, pays, onsets, factors, classes]
    return {kernel.HEADS + at: each + zeros(each.typecode, 1) for at, each in enumerate(tables)}
