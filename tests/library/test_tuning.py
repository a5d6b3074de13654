"""A sweep takes any number of params, and `want` filters and ranks its settings."""

import itertools
import time
from fractions import Fraction

import pytest
from support import EXAMPLES, cli, cli_json

import rollin
from rollin.api import workers

HIT = 'output d20 + bonus >= ac named "hit"\noutput (dice)d6 + bonus named "damage"'
GRID = {"bonus": range(4), "ac": range(10, 21, 5), "dice": [1, 2]}


def test_ranges_filter_and_the_first_other_wish_ranks():
    found = rollin.odds(HIT, sweep=GRID, want={"damage": (6, 9), "hit": "42%"})
    settings = [dict(zip(GRID, each, strict=True)) for each in itertools.product(*GRID.values())]
    kept = [each for each in settings if 6 <= 3.5 * each["dice"] + each["bonus"] <= 9]
    kept.sort(key=lambda each: abs(Fraction(21 + each["bonus"] - each["ac"], 20) * 100 - 42))
    assert (len(found), found.ranking, found.best_setting) == (24, kept, kept[0])
    assert [each.params for each in found.points] == settings
    assert rollin.odds(HIT, sweep=GRID, want="damage=100..").best_setting is None


def test_a_later_wish_breaks_ties_and_a_tie_is_said():
    tied = rollin.odds(HIT, sweep=GRID, want="hit=max")
    assert tied.too_close == [{"bonus": 3, "ac": 10, "dice": 2}]
    assert "It ties with bonus = 3, ac = 10, dice = 2." in str(tied)
    assert rollin.odds(HIT, sweep=GRID, want="hit=max, damage=max").best_setting["dice"] == 2


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("20..27:3", [20, 23, 26]),
        ("0.1..0.3:0.1", ["1/10", "1/5", "3/10"]),
        ("0.5..2.5", ["1/2", "3/2", "5/2"]),
        ("-1..0 : .5", [-1, "-1/2", 0]),
        ("50%..100%:25%", ["1/2", "3/4", 1]),
    ],
)
def test_a_range_has_steps_and_decimals(text, values):
    points = cli_json("odds", "d6 * k", "--set", f"k={text}")["sweep"]
    assert [each["params"]["k"] for each in points] == values


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sweep": {"ac": "0.1..0.5"}}, "needs a step"),
        ({"sweep": {"ac": "1..5:0"}}, "not a step"),
        ({"sweep": {"ac": range(10**9)}}, "at most 10,000"),
        ({"sweep": {"ac": []}}, "no values"),
        ({"sweep": {"ac": 3}}, "a list or a range"),
        ({"want": "result=max"}, "needs a sweep"),
        ({"sweep": {"ac": [1, 2]}, "want": "result=50"}, "is a chance.*\n.*50%"),
        ({"sweep": {"ac": [1, 2]}, "want": "reslt=max"}, "did you mean result"),
        ({"sweep": {"ac": [1, 2]}, "want": "result>=0.5"}, "write a range"),
        ({"sweep": {"ac": [1, 2]}, "want": {"result": "high"}}, "max or min"),
    ],
)
def test_a_mistaken_sweep_says_what_to_write(options, words):
    with pytest.raises(rollin.InputError, match=words):
        rollin.odds("d20 >= ac", **options)


def test_the_best_number_to_hold_at_is_twenty():
    """Neller and Presser give 12.637 turns for holding at 20."""
    rule = "move=hold if turn >= n else roll"
    game = EXAMPLES / "games" / "pig_alone.dice"
    data = cli_json("best", game, "--rule", rule, "--set", "n=18..22", "--want", "result=min")
    assert data["best_setting"] == {"n": 20}
    assert data["sweep"][2]["rule_value"] == pytest.approx(12.637, abs=5e-4)


def test_a_simulated_ranking_keeps_the_true_best_among_those_that_it_cannot_tell_apart():
    source, sweep = "(d1000 + 377 * k) % 1000 < 500 + k", {"k": [1, 2, 3, 4, 200]}
    clear = rollin.simulate(source, 2_000, seed=1, sweep=sweep, want="result=max")
    assert (clear.best_setting, clear.too_close) == ({"k": 200}, [])
    wrong = missed = 0
    for seed in range(40):
        found = rollin.simulate(source, 300, seed=seed, sweep=sweep, want="result=min", workers=1)
        wrong += found.best_setting != {"k": 1}
        missed += {"k": 1} not in [found.best_setting, *found.too_close]
        assert {"k": 200} not in found.too_close
    assert (wrong > 20, missed <= 4) == (True, True)
    assert "cannot tell it apart from k = " in " ".join(str(found).split())


def test_a_sweep_is_a_frame_with_a_row_for_each_setting():
    pandas = pytest.importorskip("pandas")
    game = "choose k in (true, false)\nmaximize x if k else d6"
    frame = pandas.DataFrame(rollin.best(game, sweep={"x": [1.5, 5]}, want={"result": max}))
    assert frame.values.tolist() == [[1.5, 3.5, 2], [5, 5, 1]]
    assert list(frame.columns) == ["x", "mean of x if k else d6", "rank"]


def test_three_params_are_listed_and_drawn(tmp_path):
    sets = ["--set", "bonus=0..1", "--set", "ac=10,15", "--set", "dice=1..2"]
    said = cli("odds", HIT, *sets, "--plot", tmp_path / "a.svg").stdout
    assert ["1", "15", "2", "35.000%", "8"] in [line.split() for line in said.splitlines()]
    assert "dice = 1" in (tmp_path / "a.svg").read_text()


def test_jobs_are_shared_among_processes_and_come_back_in_order():
    def here(job):
        time.sleep(0.2)
        return eval(job)

    jobs = [f"({at}, __import__('os').getpid())" for at in range(60)]
    found = list(workers.shared(jobs, here, eval, 2))
    assert [at for at, _ in found] == list(range(60))
    assert len({process for _, process in found}) == 2
    with pytest.raises(ZeroDivisionError):
        list(workers.shared([*jobs[:15], "1 / 0", *jobs], here, eval, 2))


BLOCKS = """
orc = {"name": "Orc", "ac": 13}
imp = {"name": "Imp", "ac": 16}
param foe = orc
result d20 >= foe["ac"]
"""


def chances(found):
    return [row["chance"] for row in found.rows()]


def test_noise_in_floats_is_not_taken_for_part_of_a_setting():
    found = rollin.odds("d10 <= 10 * x", sweep={"x": [0.3 / 3, 0.1 + 0.2, 0.7 - 0.2]})
    assert chances(found) == [0.1, 0.3, 0.5]
    found = rollin.odds("d2 + x > 1", sweep={"x": [-0.3, 0.1 + 0.2 - 0.3, 1 / 3]})
    assert chances(found) == [0.5, 0.5, 1]
    assert found.points[2].params["x"] == Fraction(str(1 / 3))


def test_stat_blocks_are_swept_by_name_or_written_out():
    elf, cat = {"name": "Elf, high", "ac": 11}, {"name": "Cat", "ac": 20}
    assert chances(rollin.odds(BLOCKS, sweep={"foe": ["orc", "imp"]})) == [0.4, 0.25]
    assert chances(rollin.odds(BLOCKS, sweep={"foe": [elf, cat]})) == [0.5, 0.05]
    shown = cli("odds", BLOCKS, "--set", f"foe={elf},{cat}").stdout
    assert "50.000%" in shown and " 5.000%" in shown
    assert "25.000%" in cli("odds", BLOCKS, "--set", "foe=orc,imp").stdout
    assert "50%" in cli("odds", BLOCKS, "--set", f"foe={elf}").stdout
    with pytest.raises(rollin.InputError, match="foe is a table, so it cannot be 'ork'"):
        rollin.odds(BLOCKS, params={"foe": "ork"})


def test_dice_and_lists_are_swept():
    found = rollin.odds("param w() = d8\nresult w()", sweep={"w": [{1: 1, 6: 1}, {3: 1}]})
    assert [row["mean"] for row in found.rows()] == [3.5, 3]
    source = "param faces = [1, 2, 3]\nresult sum(faces) + d2"
    shown = cli("odds", source, "--set", "faces=[1,2],[3,4]").stdout
    assert "4.5" in shown and "8.5" in shown and "set faces to each value in turn" in shown


def test_an_output_that_only_later_settings_have_can_be_wanted():
    source = 'output d6 named "base"\nif n > 2: output d6 + n named "extra"'
    assert rollin.odds(source, sweep={"n": range(1, 5)}, want="extra=min").best_setting == {"n": 3}


def test_a_tie_that_a_later_wish_breaks_is_no_tie():
    assert rollin.odds(HIT, sweep=GRID, want="hit=max, damage=min").too_close == []


def test_one_name_takes_several_wishes_and_an_open_range():
    want = {"result": [(5, float("inf")), "min"]}
    assert rollin.odds("d6 + x", sweep={"x": range(5)}, want=want).best_setting == {"x": 2}


def test_the_nearest_settings_are_shown_when_none_is_as_wanted():
    lines = str(rollin.odds(HIT, sweep=GRID, want="damage=100..")).split("The nearest:")[1]
    assert lines.split()[6:10] == ["3", "10", "2", "10"]
