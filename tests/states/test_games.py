"""Each way of solving a game agrees with brute force and with known values."""

import os
import pickle
import random
import signal
import subprocess
from collections import Counter
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from oracles import expectimax
from states.paths import forced, holds
from strategies import games
from support import DATA, EXAMPLES, ROLLIN, block

import rollin
from rollin.api.counting import one_trial
from rollin.api.playing.playthrough import Playthrough
from rollin.api.runnable import runnable
from rollin.generators import ByHand, generator
from rollin.simulator.games import GamePlayer
from rollin.states import sizing

GAMES, OTHERS = EXAMPLES / "games", DATA / "games"


def assert_player_is_roller(best, trials=60, rng="default"):
    """The same results from the same dice, and the generator is left in the same place."""
    ours, theirs, counts = generator(rng, 3), generator(rng, 3), Counter()
    play = one_trial(best.solving.program(), best.experiment.limits)
    player = GamePlayer(best.solving.playable(), rng, one_trial)
    list(player.run([(ours, trials)], lambda dice: counts.update([play(dice)]), counts))
    assert counts == Counter(play(theirs) for _ in range(trials))
    assert ours.roll(6, 8) == theirs.roll(6, 8)
    return player


@pytest.mark.parametrize(
    ("way", "method", "count"),
    [("python", None, 40), ("boxed", None, 20), ("one core", None, 5), ("two cores", "bounds", 5)],
)
def test_a_generated_game_has_the_value_that_brute_force_gives(way, method, count):
    @settings(max_examples=count)
    @given(games())
    def check(source):
        value = expectimax(source)
        with forced(way):
            best = rollin.best(source, method=method)
            assert best.bounds.low <= value <= best.bounds.high
            assert best.value == value or method
            if "core" in way:
                assert_player_is_roller(best)

    check()


def game_of_turns(seed):
    """Two rounds, each a turn of dice that ignores the card, and then a box to fill."""
    pick = random.Random(seed).choice
    who = pick(["choose", "choose", "oppose"])
    turn = pick(
        [
            ["hand = 2d2", f"{who} keep in subsets(hand)", "hand = pool(keep, (2 - len(keep))d2)"],
            ["hand = 2d2", "choose again in (true, false)", "if again: score -= 1/2; hand = 2d2"],
            ["choose n in 1..2", "hand = (n)d3", "score += d2"],
        ]
    )
    card, free, fill = pick(
        [
            ("free = [1, 2]", "free", "free = [b for b in free if b != box]"),
            ("free = pool(1, 2)", "free", "free = without(free, box)"),
            ("used = [false] * 3", "[b for b in 1..2 if not used[b]]", "used[box] = true"),
        ]
    )
    extra = pick(["", "", "score += d2 * box", f"{who} side in 0..1; upper += side"])
    return "\n".join(
        [
            f"{card}; score = 0; upper = 0",
            "for round in 1..2:",
            *(f"    {line}" for line in [*turn, f"choose box in {free}", extra]),
            "    gained = count(hand == box) * box",
            "    upper = min(3, upper + gained)",
            "    score += gained + 2 * (upper == 3)",
            f"    {fill}",
            pick(["maximize score", "minimize score", "maximize score + (upper > 1) / 3"]),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_a_game_solved_by_turns_has_the_same_value_and_choices_as_when_solved_whole(seed):
    source = game_of_turns(seed)
    with forced("python"):
        whole = rollin.best(source)
    assert whole.value == expectimax(source)
    with forced(["python", "python", "python", "one core", "python", "two cores"][seed % 6]):
        best = rollin.best(source, method="turns")
        assert holds(best.bounds, whole.value)
        for ours, exact in zip(best.decisions, whole.decisions, strict=True):
            assert set(ours.picks) == set(exact.picks)
            for position, pick in exact.picks.items():
                assert ours.picks[position] == pick
                pairs = zip(ours.worths(position), exact.worths(position), strict=True)
                assert all(holds(bounds, worth.exact) for bounds, worth in pairs)
        if best.solving.best().first.space.can_compile:
            assert not assert_player_is_roller(best)._is_broken


def test_one_core_and_two_find_the_same_to_the_bit():
    found = []
    for way in ("python", "one core", "two cores"):
        with forced(way):
            best = rollin.best(GAMES / "pig.dice", params={"goal": 12}, method="bounds")
            found.append((best.bounds, [list(each.picks.items()) for each in best.decisions]))
    assert found[0] == found[1] == found[2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "params", "value"),
    [
        (GAMES / "yahtzee.dice", {"boxes": 3}, 15.21518647),
        (GAMES / "yahtzee.dice", {"boxes": 9}, 131.4565643),
        (GAMES / "ur.dice", {}, 0.5185729075),
        (GAMES / "farkle.dice", {}, 446.5714403),
        (OTHERS / "hog.dice", {}, 0.5298653943),
        (OTHERS / "two_dice_pig.dice", {}, 0.5195588939),
        (OTHERS / "twelve_tiles.dice", {}, 0.002862476362),
        (GAMES / "zombie.dice", {}, 2.258550970),
    ],
)
def test_a_famous_game_has_its_known_value_to_ten_digits(file, params, value):
    best = rollin.best(file, params=params)
    assert {float(f"{float(end):.10g}") for end in best.bounds} == {value}
    assert not assert_player_is_roller(best, rng="glibc" if params else "default")._is_broken


@pytest.mark.slow
def test_all_of_yahtzee_has_its_known_value_and_best_openings():
    best = rollin.best(GAMES / "yahtzee.dice", limits=rollin.Limits(seconds=600))
    assert {round(float(end), 10) for end in best.bounds} == {254.5877287345}
    assert "too many for rules. Ask about one, as in --at" in " ".join(str(best).split())
    # These are the well-known best openings.
    free = ["ones", "twos", "threes", "fours", "fives", "sixes", "three of a kind"]
    free += ["four of a kind", "full house", "small straight", "large straight", "Yahtzee"]
    start = {"free": [*free, "chance"], "upper": 0, "throw": 1}
    for hand, kept in [((6, 6, 2, 1, 3), (6, 6)), ((2, 3, 4, 5, 6), (6, 5, 4, 3, 2))]:
        advice = best.at(hand=hand, **start)[0]
        assert [each.value for each in advice.options if each.is_best] == [kept]
    trials = rollin.simulate(best.experiment, 30_000, seed=1)
    assert abs(trials.mean - 254.5877) < 4 * trials.standard_error < 1.5


def turn_of_pig(least=0, rounds=1):
    """The value by recursion, with the turn's total capped far above any that is worth a roll."""

    @cache
    def rolling(turn):
        after = (max(turn + n if turn + n >= least else 0, rolling(turn + n)) for n in range(2, 7))
        return Fraction(sum(after), 6) if turn < 200 else 0

    return rounds * rolling(0)


PIG_TURN = (OTHERS / "pig_turn.dice").read_text()
TEN_ROUNDS = block("""
    score = 0
    for round in 1..10:
        turn = 0
        while (true):
            die = d6
            if die == 1: break
            turn += die
            choose move in ("roll", "hold")
            if move == "hold": score += turn; break
    maximize score
""")


@pytest.mark.parametrize(
    ("source", "value"),
    [
        (PIG_TURN, Fraction(492303203, 60466176)),
        (PIG_TURN.replace("maximize turn", "maximize turn if turn >= 70 else 0"), None),
        (PIG_TURN.replace('move == "hold"', 'move == "hold" and turn >= 70'), turn_of_pig(70)),
        (PIG_TURN.replace("maximize turn", "maximize -turn").replace("max", "min"), -turn_of_pig()),
        (TEN_ROUNDS, turn_of_pig(rounds=10)),
    ],
)
def test_a_stake_needs_no_cap(source, value):
    assert rollin.best(source).value == (value or turn_of_pig(70))


def test_a_stake_can_be_asked_about_beyond_its_frontier():
    (advice,) = rollin.best(PIG_TURN).at(turn=1_000)
    worths = {each.value: each.worth.exact for each in advice.options}
    assert worths == {"hold": 1_000, "roll": Fraction(5 * 1_004, 6)}
    options = [each.value for each in advice.options]
    picks = [options.index(each) for each in ["roll"] * 14 + ["hold"]]
    scene = Playthrough(rollin.best(PIG_TURN)).scene(ByHand([6] * 15), picks)
    assert scene.over.result == 90
    assert ("cost", "That cost 10.67: the best choice was hold.") in scene.events


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        PIG_TURN.replace("turn += die", "turn = 2 * turn + die"),
        PIG_TURN.replace("maximize turn", "maximize turn * turn * turn % 1000003"),
        PIG_TURN.replace("die == 1", "die == 7"),
    ],
)
def test_a_stake_that_cannot_be_bounded_is_named_with_its_cap(source):
    with pytest.raises(rollin.LimitError, match=r"(?s)turn keeps growing.*turn = min\(turn, "):
        rollin.best(source)


def test_a_game_that_cannot_fit_is_refused_with_its_size_and_its_variables():
    with pytest.raises(rollin.LimitError) as refusal:
        rollin.best(GAMES / "ur.dice", params={"pieces": 7}, limits=rollin.Limits(memory=60))
    for words in ("states", "60 megabytes for the states of a game", "mine (", "memory=N"):
        assert words in str(refusal.value)


def test_a_strategy_can_be_sent_to_another_machine():
    program = runnable(rollin.parse(GAMES / "five_of_a_kind.dice"))
    plays = [
        one_trial(each, rollin.Limits()) for each in (program, pickle.loads(pickle.dumps(program)))
    ]
    assert all(plays[0](generator(seed=n)) == plays[1](generator(seed=n)) for n in range(200))


@pytest.mark.skipif(os.name != "posix", reason="needs a signal")
def test_ctrl_c_stops_a_long_solve():
    script = f"""
import rollin, pathlib
def progress(done):
    if done > 200_000: print(flush=True)
ur = pathlib.Path({str(GAMES / "ur.dice")!r})
try: rollin.best(ur, params={{"pieces": 4}}, progress=progress)
except KeyboardInterrupt: raise SystemExit(130)
"""
    with subprocess.Popen(
        [ROLLIN[0], "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert (run.communicate(timeout=30)[1], run.returncode) == (b"", 130)


def test_a_stake_is_not_walked_for_ever_in_search_of_an_endless_variable(monkeypatch):
    """In Can't Stop, four dice make a 7 in 834 ways, and the best is to stop after two throws."""
    source = """
        steps = 0
        repeat:
            w, x, y, z = d6, d6, d6, d6
            if 7 not in (w + x, w + y, w + z, x + y, x + z, y + z):
                maximize 0
            steps += 1
            choose move in ("roll", "stop")
        until move == "stop"
        maximize steps
    """
    walk, lengths = sizing._walk, []
    monkeypatch.setattr(sizing, "_walk", lambda *args: lengths.append(args[2]) or walk(*args))
    assert rollin.best(block(source)).value == 2 * Fraction(834, 1296) ** 2
    assert max(lengths, default=0) < 1_000


def doubling_turn(points):
    return block(f"""
        turn = 0
        repeat:
            die = d6
            if die == 1:
                maximize 0
            turn += {points}
            choose move in ("roll", "bank")
        until move == "bank"
        maximize turn
    """)


def test_a_stake_of_powers_needs_no_cap():
    @cache
    def worth(turn):
        """From 31 up, a roll risks more than the 31/6 that it gains."""
        return turn if turn >= 31 else Fraction(sum(worth(turn + 2**n) for n in range(5)), 6)

    assert rollin.best(doubling_turn("2 ** (die - 2)")).value == worth(0)


def test_a_stake_may_take_fractions():
    half, whole = (rollin.best(doubling_turn(f"2 ** (die - {n})")) for n in (3, 2))
    assert half.value == whole.value / 2
