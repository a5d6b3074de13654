"""One walk over a subgame's stretches, for `states/bluffing/regrets.py`.

One side *learns*: it adds up what each of its sequences is worth against the other side's strategy.
Wherever the other side's reach is 0, all that follows is skipped.
"""

from typing import Any

from rollin.native.primitives import Ints, Pointer, floats_at, ints_at

# The slots of the record. Each of the last three is followed by the opponent's.
HEADS, FORKS, PAIRS, PAYS, ONSETS, FACTORS, CLASSES, FRAMES, REACH, WORTH, NUMBERS = range(11)
STRATEGY, REGRETS, AVERAGE, SLOTS = 11, 13, 15, 17
# A stretch's head has these for each side, and then the ends of its pairs and its onsets.
CLASS_COUNT, SLOT_COUNT, FIRST_FORK, LAST_FORK, SIDE_WIDTH = range(5)
FIRST_PAIR, LAST_PAIR, FIRST_ONSET, LAST_ONSET, HEAD_WIDTH = range(8, 13)
FORK_WIDTH, ONSET_WIDTH, FRAME_WIDTH = 3, 5, 6
WEIGHT, CUTOFF, RESULT = range(3)
ITERATE, REPLY_TO_AVERAGE, REPLY_TO_LATEST = range(3)


def _spread(game: Pointer, head: int, side: int, offset: int, base: int, job: int) -> None:
    """Works out one side's reach of its sequences in a stretch, and adds that to its average.

    Where the average has no weights yet, it takes the first option.
    """
    forks, reach, heads = ints_at(game[FORKS]), floats_at(game[REACH]), ints_at(game[HEADS])
    numbers, average = floats_at(game[NUMBERS]), floats_at(game[AVERAGE + side])
    weights = floats_at(game[(AVERAGE if job == REPLY_TO_AVERAGE else STRATEGY) + side])
    own = head + side * SIDE_WIDTH
    for fork in range(heads[own + FIRST_FORK], heads[own + LAST_FORK]):
        before, first = reach[base + forks[FORK_WIDTH * fork]], forks[FORK_WIDTH * fork + 1]
        last, shift = first + forks[FORK_WIDTH * fork + 2], offset - heads[own + CLASS_COUNT]
        for slot in range(first, last):
            reach[base + slot] = 0.0
        if before == 0.0:
            continue
        total = 0.0
        for slot in range(first, last):
            total += weights[shift + slot]
        least, total = total * numbers[CUTOFF], 0.0
        for slot in range(first, last):
            if weights[shift + slot] > least:
                reach[base + slot] = weights[shift + slot]
                total += weights[shift + slot]
        if total == 0.0:
            reach[base + first], total = 1.0, 1.0
        for slot in range(first, last):
            reach[base + slot] *= before / total
            if job == ITERATE:
                average[shift + slot] += numbers[WEIGHT] * reach[base + slot]


def _learn(game: Pointer, head: int, side: int, offset: int, base: int, job: int) -> None:
    """Adds each situation's worth to its parent's, and updates it by regret matching."""
    forks, worth, heads = ints_at(game[FORKS]), floats_at(game[WORTH]), ints_at(game[HEADS])
    strategy, regrets = floats_at(game[STRATEGY + side]), floats_at(game[REGRETS + side])
    own = head + side * SIDE_WIDTH
    fork = heads[own + LAST_FORK]
    while fork > heads[own + FIRST_FORK]:
        fork -= 1
        first, shift = forks[FORK_WIDTH * fork + 1], offset - heads[own + CLASS_COUNT]
        last, value = first + forks[FORK_WIDTH * fork + 2], worth[base + first]
        if job == ITERATE:
            total, weighted = 0.0, 0.0
            for slot in range(first, last):
                total += strategy[shift + slot]
                weighted += strategy[shift + slot] * worth[base + slot]
            value, total = weighted / total, 0.0
            for slot in range(first, last):
                regrets[shift + slot] = max(0.0, regrets[shift + slot] + worth[base + slot] - value)
                total += regrets[shift + slot]
            if total > 0.0:
                for slot in range(first, last):
                    strategy[shift + slot] = regrets[shift + slot]
        else:
            for slot in range(first, last):
                value = max(value, worth[base + slot])
        worth[base + forks[FORK_WIDTH * fork]] += value


def _enter(game: Pointer, frames: Ints, frame: int, side: int, job: int) -> Any:
    """A frame has a head, each side's offset, where worths and reaches begin, and an onset."""
    heads, pairs, pays = ints_at(game[HEADS]), ints_at(game[PAIRS]), floats_at(game[PAYS])
    reach, worth = floats_at(game[REACH]), floats_at(game[WORTH])
    head, own, other = frames[frame], frames[frame + 3], frames[frame + 4]
    _spread(game, head, 1 - side, frames[frame + 2 - side], other, job)
    for slot in range(heads[head + side * SIDE_WIDTH + SLOT_COUNT]):
        worth[own + slot] = 0.0
    sign = 1.0 - 2.0 * side
    for pair in range(heads[head + FIRST_PAIR], heads[head + LAST_PAIR]):
        chance = reach[other + pairs[2 * pair + 1 - side]]
        worth[own + pairs[2 * pair + side]] += sign * pays[pair] * chance
    frames[frame + 5] = heads[head + FIRST_ONSET]
    slots = heads[head + SLOT_COUNT] + heads[head + SIDE_WIDTH + SLOT_COUNT]
    return heads[head + LAST_PAIR] - heads[head + FIRST_PAIR] + 4 * slots + 8


def _walk(game: Pointer, first_head: int, side: int, job: int) -> Any:
    """Gives the work done, and leaves the side's worth in the first slot of `WORTH`."""
    heads, frames, onsets = ints_at(game[HEADS]), ints_at(game[FRAMES]), ints_at(game[ONSETS])
    reach, worth, classes = floats_at(game[REACH]), floats_at(game[WORTH]), ints_at(game[CLASSES])
    for at in range(FRAME_WIDTH):
        frames[at] = 0
    frames[0], reach[0], frame = first_head, 1.0, 0
    work = _enter(game, frames, 0, side, job)
    while frame >= 0:
        head, onset = frames[frame], frames[frame + 5]
        if onset == heads[head + LAST_ONSET]:
            _learn(game, head, side, frames[frame + 1 + side], frames[frame + 3], job)
            frame -= FRAME_WIDTH
            if frame >= 0:
                onset = frames[frame + 5] - 1
                factor, slots = (
                    floats_at(game[FACTORS])[onset],
                    onsets[ONSET_WIDTH * onset + 3 + side],
                )
                for at in range(heads[head + side * SIDE_WIDTH + CLASS_COUNT]):
                    gain = factor * worth[frames[frame + FRAME_WIDTH + 3] + at]
                    worth[frames[frame + 3] + classes[slots + at]] += gain
            continue
        frames[frame + 5] = onset + 1
        inner, slots = onsets[ONSET_WIDTH * onset], onsets[ONSET_WIDTH * onset + 4 - side]
        base = frames[frame + 4] + heads[head + (1 - side) * SIDE_WIDTH + SLOT_COUNT]
        total = 0.0
        for at in range(heads[inner + (1 - side) * SIDE_WIDTH + CLASS_COUNT]):
            reach[base + at] = reach[frames[frame + 4] + classes[slots + at]]
            total += reach[base + at]
        if total > 0.0:
            frames[frame + FRAME_WIDTH] = inner
            for at in range(1, 3):
                frames[frame + FRAME_WIDTH + at] = (
                    frames[frame + at] + onsets[ONSET_WIDTH * onset + at]
                )
            frames[frame + FRAME_WIDTH + 3] = (
                frames[frame + 3] + heads[head + side * SIDE_WIDTH + SLOT_COUNT]
            )
            frames[frame + FRAME_WIDTH + 4] = base
            frame += FRAME_WIDTH
            work += _enter(game, frames, frame, side, job)
    return work


def run(game: Pointer, first_head: int, job: int, first: int, last: int) -> int:
    """Runs the iterations from `first` to `last`, or finds the gap between the two best replies."""
    numbers = floats_at(game[NUMBERS])
    work, numbers[RESULT] = 0, 0.0
    for walk in range(2 * first, 2 * last):
        numbers[WEIGHT] = float(walk // 2 + 1) * float(walk // 2 + 1)
        work += _walk(game, first_head, walk % 2, job)
        numbers[RESULT] += floats_at(game[WORTH])[0]
    return work
