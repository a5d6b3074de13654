"""A solved strategy can be read as rules, saved as data and played."""

import csv
import io
import json
from textwrap import dedent

import pytest
from support import EXAMPLES, block, cli

import rollin

GAMES = EXAMPLES / "games"
PIG, ALONE, TRIES = (str(GAMES / f"{name}.dice") for name in ("pig", "pig_alone", "three_tries"))


@pytest.mark.slow
def test_pig_alone_holds_where_plain_value_iteration_does():
    goal, turns, holds = 100, {}, {}
    for score in reversed(range(goal)):
        turns[score] = 0.0
        for _ in range(300):
            worth = {}
            for turn in reversed(range(goal - score)):
                rolling = (turns[score] + sum(worth.get(turn + n, 0) for n in range(2, 7))) / 6
                holding = turns[score + turn] if turn else float("inf")
                worth[turn], holds[score, turn] = min(rolling, holding), holding < rolling - 1e-9
            turns[score] = 1 + worth[0]
    table = rollin.best(GAMES / "pig_alone.dice").decisions[0].table()
    assert table == {at: "hold" if holds[at] else "roll" for at in table}


def test_a_simulation_plays_the_strategy():
    found = rollin.simulate(GAMES / "pig_alone.dice", 200_000, seed=1)
    assert abs(found.mean - 12.5452323520) < 4 * found.standard_error < 0.05


@pytest.mark.parametrize(("faces", "result"), [([5], 5), ([4, 4], 4), ([4, 3, 1], 1)])
def test_a_roll_plays_the_strategy(faces, result):
    assert rollin.roll(GAMES / "three_tries.dice", dice=faces).result == result


def test_the_json_has_the_value_and_each_option_at_a_position():
    data = json.loads(cli("best", TRIES, "--json", "--at", " die=4; try = 2").stdout)
    assert (data["value_fraction"], data["states"]) == ("14/3", 12)
    assert data["low"] <= 14 / 3 <= data["high"]
    options = data["at"][0]["options"]
    assert [(each["value_fraction"], each["best"]) for each in options] == [("4", 1), ("7/2", 0)]


def test_csv_has_every_position():
    rows = list(csv.DictReader(io.StringIO(cli("best", TRIES, "--csv").stdout)))
    stops = {(row["try"], row["die"]) for row in rows if row["best option"] == "keep"}
    assert (len(rows), stops) == (12, {*zip("11222", "56456", strict=True)})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("at", "words"),
    [("score=1, turn=5", "no game comes"), ("tern=3", "turn"), ("turn=5", "score"), ("5", "--at")],
)
def test_asking_about_a_bad_position_is_an_error_that_says_why(at, words):
    run = cli("best", ALONE, "--at", at)
    assert run.returncode == 2
    assert words in run.stderr


@pytest.mark.slow
@pytest.mark.parametrize("args", [[ALONE], [PIG, "--set", "goal=40"], [str(GAMES / "threes.dice")]])
def test_a_strategy_can_be_drawn_as_svg(args, tmp_path):
    assert cli("best", *args, "--plot", str(tmp_path / "a.svg")).returncode == 0
    assert b"<svg" in (tmp_path / "a.svg").read_bytes()


def test_play_asks_again_and_tells_the_cost():
    run = cli("play", "choose n in 1..3\noppose m in 1..2\nmaximize n * m", stdin="seven 9\r\n 1\n")
    assert run.stderr.count("will not do") == 2
    assert "That cost 2: the best choice was 3." in run.stdout
    assert "The opponent picks 1.\nThe game ends with 1." in run.stdout


def test_play_numbers_options_that_are_not_words():
    run = cli("play", "choose kept in subsets(pool(2, 5))\nmaximize sum(kept)", stdin="4\n")
    assert "  4. (5, 2)\n" in run.stdout
    assert "That is a best choice.\nThe game ends with 7." in run.stdout


def test_play_takes_a_number_as_the_option_that_it_is():
    run = cli("play", "choose f in (0, 0.5, 1)\nmaximize f * 6", stdin="2 1/2\n")
    assert "That cost 3: the best choice was 1.\nThe game ends with 3." in run.stdout


@pytest.mark.parametrize("typed", ["0.25", ".25", "1/4"])
def test_play_takes_a_fraction_however_it_is_typed(typed):
    said = cli("play", "choose share in (0, 0.25, 1); maximize 8 * share", stdin=f"0.3 {typed}")
    assert "The game ends with 2." in said.stdout


def test_a_pool_that_is_only_added_up_is_one_number():
    best = rollin.best("x = 10d10\nchoose keep in (true, false)\nmaximize x if keep else 10d10")
    assert best.states == 91
    assert "any when x = 55, else true when x >= 56, else false" in str(best)


def test_a_position_has_what_named_options_are_made_from():
    best = rollin.best(GAMES / "shut_the_box.dice")
    assert best.decisions[0].variables == ("tiles", "throw")
    (found,) = best.at(tiles=(1, 2, 3), throw=3)
    assert {each.value for each in found.options} == {(3,), (2, 1)}


def test_options_that_were_named_before_a_change_keep_their_values():
    source = block("""
        n = d2
        t = [n, 2 * n]
        n = 0
        choose x in t
        maximize x + n
    """)
    assert rollin.best(source).value == 3


def test_a_loop_over_a_list_is_told_by_its_item():
    source = block("""
        t = 0
        for ac in [12, 3]:
         choose big in 0..1
         t += big * (8 - ac)
        maximize t
    """)
    assert "0 when ac >= 12, else 1" in str(rollin.best(source))
    assert "best" in cli("best", source, "--at", "place of ac = 1").stdout


def test_options_may_be_picked_by_a_function_with_a_loop():
    source = dedent("""
        def sixes(some):
            t = 0
            for die in some: t += die == 6
            return t
        hand = 2d6
        options = [some for some in subsets(hand) if sixes(some) == 0]
        choose kept in options
        maximize sum(kept)
    """)
    best = rollin.best(source)
    assert (best.value, best.decisions[0].variables) == (5, ("hand",))
    assert best.decisions[0].table()[((6, 2),)] == (2,)
    assert rollin.odds(source).mean == 5
