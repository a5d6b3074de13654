"""Every result is a tidy pandas frame."""

import pickle
import subprocess
import sys
from collections import UserDict
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy
import pandas
import pytest

import rollin
from rollin.api.frames import Framed, with_named


class Plain(Framed):
    def rows(self):
        half = Fraction(1, 2)
        named = {"class": (1, 2), "to hit": 3, "mean": "x"}
        yield with_named({"n": 1}, named, {"mean": half, "mean_fraction": half})
        yield {"n": 2, "mean": Fraction(3), "late": 0.25}


class Mapped(Framed, UserDict):
    rows = Plain.rows


@pytest.mark.parametrize("result", [Plain(), Mapped(key=1)])
def test_rows_become_a_frame_whatever_their_columns_are_called(result):
    frame = pandas.DataFrame(result)
    assert list(frame) == ["n", "class", "to hit", "mean (2)", "mean", "mean_fraction", "late"]
    assert frame.iloc[0].tolist()[:6] == [1, (1, 2), 3, "x", 0.5, Fraction(1, 2)]
    assert [frame[name].dtype.kind for name in ("n", "to hit", "mean", "late")] == list("ifff")
    assert type(frame["mean_fraction"][0]) is Fraction


def kinds(frame, names):
    return "".join(frame[name].dtype.kind for name in names.split())


def test_a_roll_has_a_row_for_each_die():
    frame = pandas.DataFrame(rollin.roll("3d6kh2 [fire] + d4!", dice=[2, 5, 1, 4, 3]))
    assert list(frame) == ["term", "text", "label", "sides", "value", "faces", "kept", "notes"]
    assert frame["value"].tolist() == [2, 5, 1, 4, 3]
    assert frame[frame["kept"]].groupby("term")["value"].sum().tolist() == [7, 7]
    assert (frame["label"][0], frame["notes"][2]) == ("fire", ("dropped",))
    assert kinds(frame, "term sides value kept") == "iiib"


@pytest.mark.parametrize(
    ("source", "words"),
    [('say "{d6}"', "no record"), ("t = 0\nfor i in 1..1001: t += d6\nt", "too many dice terms")],
)
def test_a_roll_whose_dice_are_not_all_kept_is_refused(source, words):
    with pytest.raises(rollin.RollinError, match=words):
        pandas.DataFrame(rollin.roll(source))


@pytest.mark.parametrize("verb", [rollin.odds, partial(rollin.simulate, trials=99, seed=1)])
def test_fractions_are_floats_and_a_tuple_is_one_cell(verb):
    halves = pandas.DataFrame(verb("d2 / 2"))
    assert (halves["value"].tolist(), kinds(halves, "value")) == ([0.5, 1], "f")
    assert halves["value_fraction"].tolist() == [Fraction(1, 2), 1]
    assert pandas.DataFrame(verb("d1, d2"))["value"].tolist() == [(1, 1), (1, 2)]


def test_a_figure_that_is_unknown_is_missing_from_a_column_of_floats():
    walk = "x = 1; n = 0\nwhile x > 0: x += d{-1, 1}; n += 1\nn % 3"
    rough = pandas.DataFrame(rollin.odds(walk, tolerance=0.1))
    assert kinds(rough, "probability low high") == "fff"
    assert numpy.isnan(rough["probability"][0])
    # The generating function of the walk's length, averaged over the cube roots of 1.
    roots = numpy.roots([1, 0, 0, -1])
    chance = numpy.mean((1 - numpy.sqrt(1 - roots**2)) / roots).real
    assert rough["low"][0] <= chance <= rough["high"][0]
    assert kinds(pandas.DataFrame(rollin.simulate("d6", 5, running=True).running), "low") == "f"


def test_odds_still_work_as_numbers_and_as_cells():
    d6 = rollin.odds("d6")
    assert (numpy.int64(2) * d6).mean == 7
    assert pandas.DataFrame({"odds": [d6, d6]})["odds"][1] is d6
    assert pandas.Series([4, 6]).map(lambda n: rollin.odds(f"d{n}"))[1] == d6


def test_a_simulation_over_time():
    source = "n = 0\nfor i in 1..3: n += 2\nn + d2"
    run = rollin.simulate(source, 1000, seed=1, track="n", running=True)
    track, running = pandas.DataFrame(run.track), pandas.DataFrame(run.running)
    assert track["mean"].tolist() == track["50%"].tolist() == [0, 2, 4, 6]
    assert kinds(track, "step mean running") == "iff"
    assert list(running) == ["trials", "mean", "low", "high"]
    assert running.iloc[-1].tolist()[:2] == [1000, run.mean]
    assert kinds(running, "trials mean low high") == "ifff"
    assert pickle.loads(pickle.dumps(run)).track == run.track


def test_a_fit_and_its_groups():
    found = rollin.fit("d4", {"Ann": [1, 1, 2], "Bo": [4]})
    assert pandas.DataFrame(found).to_dict("list") == {
        "value": [1, 2, 3, 4],
        "seen": [2, 1, 0, 1],
        "expected": [1, 1, 1, 1],
    }
    groups = pandas.DataFrame(found.groups)
    assert groups[["name", "rolls", "expected_mean"]].to_numpy().tolist() == [
        ["Ann", 3, 2.5],
        ["Bo", 1, 2.5],
    ]
    assert pandas.DataFrame(found.groups[1])["seen"].tolist() == [0, 0, 0, 1]
    assert pandas.DataFrame(found.groups[1:])["name"].tolist() == ["Bo"]


GAME = """
line = d3
choose move in ("keep", "again")
if move == "again":
    line = d3
class = d2
choose side in (1, 2)
output move == "again" named "rerolls"
output line named "die"
maximize line + (side == class)
"""


def test_a_strategy_has_a_row_for_each_position():
    game = rollin.best(GAME)
    frame = pandas.DataFrame(game)
    assert list(frame) == ["line", "choice", "line (2)", "class", "best_option", "ties_with"]
    moves, sides = (frame[frame["choice"] == f"choose {name}"] for name in ("move", "side"))
    assert moves["line (2)"].tolist() == [1, 2, 3]
    assert moves["best_option"].tolist() == ["again", "keep", "keep"]
    assert moves["ties_with"].tolist() == [(), ("again",), ()]
    assert moves["class"].isna().all()
    assert sides["best_option"].tolist() == sides["class"].tolist()
    last = pandas.DataFrame(game.decisions[1])
    assert (len(last), kinds(last, "line class best_option")) == (len(sides), "iii")


def test_a_position_has_a_row_for_each_option():
    game = rollin.best(Path("examples/games/three_tries.dice"))
    frame = pandas.DataFrame(game.at(**{"try": 1, "die": 4}))
    assert frame.iloc[:, 2:].to_dict("list") == {
        "try": [1, 1],
        "die": [4, 4],
        "option": ["keep", "reroll"],
        "worth": [4, 4.25],
        "worth_fraction": [4, Fraction(17, 4)],
        "is_best": [False, True],
    }
    assert kinds(frame, "worth") == "f"


def test_a_long_strategy_is_refused(monkeypatch):
    monkeypatch.setattr("rollin.api.rows._MOST_POSITIONS", 3)
    with pytest.raises(rollin.LimitError, match="positions are too many for a frame"):
        pandas.DataFrame(rollin.best(GAME))


def test_a_game_has_the_means_of_its_outputs():
    game = rollin.best(GAME, rules={"move": '"again"'})
    assert game.outputs == {"rerolls": Fraction(1, 3), "die": Fraction(7, 3)}
    assert game.rule_outputs == {"rerolls": 1, "die": 2}
    assert rollin.best(GAME).rule_outputs is None


def test_rows_need_neither_pandas_nor_numpy():
    code = (
        "import rollin, sys; list(rollin.roll('d6').rows()), list(rollin.odds('d6').rows());"
        "assert not {'pandas', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
