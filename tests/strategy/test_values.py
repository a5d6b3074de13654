"""The value of a game equals its known value, or the best found by trying every strategy."""

import random
from fractions import Fraction
from itertools import product
from textwrap import dedent

import pytest
from flint import fmpq, fmpq_mat
from support import EXAMPLES, block

import rollin
from rollin.api import optimizing

GAMES = EXAMPLES / "games"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("three_tries", "14/3"),
        ("five_of_a_kind", "347897/7558272"),
        ("shut_the_box", "466473281/6530347008"),
        ("threes", "504205555/80621568"),
    ],
)
def test_a_known_fraction_is_the_value_and_the_mean_of_the_odds(name, value):
    game = GAMES / f"{name}.dice"
    assert rollin.best(game).value == Fraction(value)
    assert sum(each.value * each.fraction for each in rollin.odds(game)) == Fraction(value)


KNOWN = [("pig_alone", 100, 12.5452323520), ("pig", 10, 0.7094243226), ("pig", 25, 0.5881092373)]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "goal", "value"), KNOWN)
def test_the_bounds_hold_the_fraction(name, goal, value):
    exact = rollin.best(GAMES / f"{name}.dice", params={"goal": goal}).fraction
    assert round(float(exact), 10) == value
    low, high = rollin.best(GAMES / f"{name}.dice", params={"goal": goal}, method="bounds").bounds
    assert low < exact < high < low + Fraction(1, 10**9)


def test_pig_for_two_has_its_known_value_to_ten_decimals():
    best = rollin.best(GAMES / "pig.dice", limits=rollin.Limits(seconds=600))
    assert best.fraction is None
    assert {round(float(end), 10) for end in best.bounds} == {0.5305927253}


def generated(seed):
    """Rooms, each with an owner and two options. An option gains, then rolls for the next room."""
    rng, size = random.Random(seed), 4

    def option():
        exits = [rng.randrange(size + 1), rng.randrange(size), size]
        return rng.randint(-3, 5), exits

    owners = [
        rng.choice(["choose", "choose", "oppose"] if seed % 2 else ["choose"]) for _ in range(size)
    ]
    rooms = [[option(), option()] for _ in range(size)]
    goal = rng.choice(["maximize", "minimize"])
    lines = ["room, score = 0, 0", f"while room < {size}:"]
    for at, (owner, options) in enumerate(zip(owners, rooms, strict=True)):
        lines += [f" {'el' * bool(at)}if room == {at}:", f"  {owner} way in 0..1"]
        gains, exits = zip(*options, strict=True)
        lines += [f"  score += {list(gains)}[way]", f"  room = {list(exits)}[way][d3 - 1]"]
    return "\n".join([*lines, f"{goal} score"]), owners, rooms, goal


def by_trying_everything(owners, rooms, goal):
    size = len(rooms)

    def worth(ways):
        taken = [rooms[at][way] for at, way in enumerate(ways)]
        stays = [
            [(a == b) - fmpq(taken[a][1].count(b), 3) for b in range(size)] for a in range(size)
        ]
        found = fmpq_mat(stays).solve(fmpq_mat([[gain] for gain, _ in taken]))[0, 0]
        return Fraction(int(found.numerator), int(found.denominator))

    def plays(who):
        return product(*[(0, 1) if owner == who else (0,) for owner in owners])

    player, opponent = (max, min) if goal == "maximize" else (min, max)
    return player(
        opponent(worth(map(max, mine, theirs)) for theirs in plays("oppose"))
        for mine in plays("choose")
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_a_generated_game_has_the_value_of_trying_every_strategy(seed):
    source, *game = generated(seed)
    value = by_trying_everything(*game)
    assert rollin.best(source).fraction == value
    assert rollin.odds(source).mean_bounds.exact == value
    low, high = rollin.best(source, method="bounds").bounds
    assert low < value < high < low + Fraction(1, 10**9)


STALLING = """
repeat:
    choose move in ("wait", "go")
until move == "go"
minimize d6
"""


def test_a_tie_does_not_go_to_an_option_that_never_ends():
    best = rollin.best(STALLING)
    assert (best.value, best.decisions[0].table()) == (Fraction(7, 2), {(): "go"})


def test_a_free_reroll_is_taken_until_the_best_comes():
    source = block("""
        repeat:
         die = d6
         choose stop in (false, true)
        until stop
        maximize die
    """)
    assert rollin.best(source).value == 6
    assert rollin.odds(source).chance(6) == 1


def test_a_tie_goes_to_the_first_option():
    assert rollin.best("choose x in (3, -3, 1)\nmaximize x * x").decisions[0].table() == {(): 3}


def test_an_option_that_may_never_end_is_left_alone():
    best = rollin.best("choose x in 1..2\nwhile x == 2 and d6 > 0: x = 2\nmaximize x")
    assert best.value == 1
    assert "never end" in str(optimizing.render.advice_report(best.at(), best, ""))


@pytest.mark.parametrize(
    ("goal", "rewards", "value"),
    [
        ("3 * t + d6", ("t",), 3 * 8 + Fraction(7, 2)),
        ("-t / 2", ("t",), -2),
        ("t * t", (), None),
        ("t >= 9", (), None),
    ],
)
def test_a_reward_is_no_part_of_a_position(goal, rewards, value):
    source = block(f"""
        t = 1
        for i in 1..2:
         choose s in (2, 6)
         t += d(s)
        maximize {goal}
    """)
    best = rollin.best(source)
    assert best.rewards == rewards
    assert ("t" in best.decisions[0].variables) == (not rewards)
    assert best.value == sum(each.value * each.fraction for each in rollin.odds(source))
    assert value in (None, best.value)


def test_choices_in_functions_and_from_rolled_pools_have_the_right_value():
    source = dedent("""
        def reroll(die):
            choose again in (false, true)
            return d6 if again else die
        choose first in 2d6
        maximize reroll(first) + reroll(d6)
    """)
    higher = sum(max(a, b, Fraction(7, 2)) for a in range(1, 7) for b in range(1, 7)) / 36
    assert rollin.best(source).value == higher + Fraction(17, 4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("choose x in 1..2\nresult x", "no goal"),
        ("d6", "no goal"),
        ("choose x in 1..2\nif x == 1: minimize x\nmaximize x", "one goal"),
        ("choose x in 1..2\nif x == 1: result x\nmaximize x", "one goal"),
        ("choose x in 1..2\noutput x", "no goal"),
        ("choose x in 1..2\nwhile x > 0: x += x\nmaximize x", "grows too long"),
        ("choose x in []\nmaximize 1", "nothing to choose from"),
        ("n = d3\nchoose x in 2..n\nmaximize x", "nothing to choose from when n = 1"),
        ('choose x in ("a", "b")\nmaximize x', "a goal is one number"),
        ("choose x in 1..2\ngiven d6 > x\nmaximize x", "'given'"),
        ("choose x in 1..2\nif x == 1: maximize x", "without a result"),
        ("x = d6!\nchoose y in 1..2\nmaximize x % y", "no end"),
        (
            block("""
                m = 1
                while d6 > 1:
                 choose b in 1..2
                 m += b
                maximize m * m
            """),
            "m keeps growing",
        ),
        (
            block("""
                m = 1
                while d6 > 1:
                 choose b in 1..2
                 m *= b
                maximize m
            """),
            "m keeps growing",
        ),
        (
            block("""
                t = 0
                repeat:
                 t += 1
                 choose s in 0..1
                until s
                maximize t
            """),
            "never ends",
        ),
        (
            block("""
                repeat:
                 choose s in 0..1
                until s > 1
                maximize s
            """),
            "never ends",
        ),
        ("choose x in 1..2\nwhile x > 0: x = 3 - x\nmaximize x", "does not seem to end"),
    ],
)
def test_a_bad_game_is_told_why(source, words):
    with pytest.raises(rollin.RollinError, match=words):
        rollin.best(source)


def test_a_game_that_is_too_large_names_its_variables():
    with pytest.raises(rollin.LimitError, match=r"(?s)too large.*come from .*turn \(\d+ values\)"):
        rollin.best(GAMES / "pig.dice", limits=rollin.Limits(states=20_000))


def test_the_new_words_can_still_name_variables():
    assert rollin.roll("choose = 2; maximize = choose + 1; maximize - choose").result == 1


def test_a_game_that_is_too_large_is_sent_to_the_simulator_only_with_rules():
    with pytest.raises(rollin.LimitError) as refusal:
        rollin.odds("p = 30d20\nchoose x in p\nmaximize x + min(p)")
    assert "random" in str(refusal.value)


def test_a_game_with_a_long_stretch_with_no_dice_has_the_right_value():
    source = block("""
        choose n in 1..30
        t = 0
        for i in 1..10 * n:
         if i % 7 == 0: t += 90 - i
        maximize t
    """)
    sums = (sum(90 - i for i in range(7, 10 * n + 1, 7)) for n in range(1, 31))
    assert rollin.best(source).value == max(sums)


WAITING = """
while true:
    {0} mine in {2}
    if mine == "end": maximize {3}
    {1} theirs in {2}
    if theirs == "end": maximize {4}
"""


@pytest.mark.parametrize("options", ['("wait", "end")', '("end", "wait")'])
def test_a_game_that_neither_side_will_end_has_no_value(options):
    for source in (
        WAITING.format("choose", "oppose", options, -1, 1),
        WAITING.format("oppose", "choose", options, "d2", "d2 - 3"),
    ):
        with pytest.raises(rollin.RunError, match="no value"):
            rollin.best(source)
    assert rollin.best(WAITING.format("choose", "oppose", options, 1, -1)).value == 1
    assert rollin.best(WAITING.format("choose", "oppose", options, 0, 0)).value == 0
    assert rollin.best(WAITING.format("choose", "choose", options, -1, 1)).value == 1


def test_a_choice_that_no_run_reaches_is_no_error():
    source = dedent("""
        p = 2d4
        x = 0
        for n in 0..2:
            if max(p) <= n:
                choose k in 1..n
                x += count(p >= n)
        maximize x
    """)
    # Two 1s score 2 at n = 1. At n = 2, the rolls 1-2, 2-1 and 2-2 score 1, 1 and 2.
    assert rollin.odds(source).mean == rollin.best(source).value == Fraction(6, 16)
    assert abs(rollin.simulate(source, 10**6, seed=1).mean - 6 / 16) < 0.005
