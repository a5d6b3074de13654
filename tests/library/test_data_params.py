"""Lists and dicts from Python as the values of params."""

import json
import pickle
from fractions import Fraction

import pytest
from support import cli

import rollin

ROWS = [{"name": "Ogre", "hp": 59, "cr": 2}, {"cr": 0.25, "hp": 7, "name": "Goblin"}]
PICK = 'param monsters = [{"name": "Rat", "hp": 1}]\nresult monsters[d(len(monsters)) - 1]["hp"]'


@pytest.mark.parametrize("start", ["", "param t = [1]\n", "param t = [0] * 2\n", "param t = 1\n"])
@pytest.mark.parametrize(
    ("use", "mean"),
    [
        ("result len(t)", 3),
        ("result t[d3 - 1]", 3),
        ("result d{t}", 3),
        ("result sum(t + [4])", 13),
        ("u = t; u[0] = 0; result sum(u[:2])", 2),
        ("s = 0\nfor x in t: s += x\nresult s", 9),
    ],
)
def test_a_list_works_as_a_written_one(start, use, mean):
    assert rollin.odds(start + use, params={"t": [1, 2, 6]}).mean == mean


def test_a_list_is_still_a_tuple_where_one_is_wanted():
    assert rollin.roll("a + b", params={"a": [1, 2], "b": [3, 4]}).result == (4, 6)
    assert rollin.roll("param a = (0, 0); a + (1, 1)", params={"a": [1, 2]}).result == (2, 3)
    assert rollin.roll("param a = [(0, 0)]; a[0] + (1, 1)", params={"a": [[1, 2]]}).result == (2, 3)
    assert rollin.roll("param a = [[0]]; a[0] + [1]", params={"a": [[1, 2]]}).result == (1, 2, 1)


def test_rows_survive_pickling_and_json():
    experiment = rollin.parse(PICK).with_params({"monsters": ROWS})
    for each in (experiment, pickle.loads(pickle.dumps(experiment)), experiment.with_params({})):
        assert rollin.odds(each).mean == 33
    assert rollin.odds(PICK, params=experiment.params).mean == 33
    assert json.dumps(rollin.odds(experiment).to_dict())
    assert rollin.odds('t[d2 - 1]["cr"]', params={"t": ROWS}).mean == Fraction(9, 8)


def test_games_that_differ_only_in_their_keys_are_told_apart():
    game = 'choose x in 0..1; maximize x * t["a"]'
    assert rollin.best(game, params={"t": {"a": 1, "b": 2}}).value == 1
    assert rollin.best(game, params={"t": {"b": 1, "a": 2}}).value == 2


def test_a_heading_only_counts_long_data():
    report = str(rollin.odds(PICK, params={"monsters": ROWS * 50}))
    assert "monsters = a list of 100" in report
    assert "Goblin" not in report


def test_pandas_and_numpy():
    pandas, numpy = pytest.importorskip("pandas"), pytest.importorskip("numpy")
    frame = pandas.DataFrame(ROWS)
    for rows in (frame, frame.to_dict("records")):
        assert rollin.odds(PICK, params={"monsters": rows}).mean == 33
    for column in (frame["hp"], frame["hp"].to_numpy(), list(frame["hp"].to_numpy())):
        assert rollin.odds("d{t}", params={"t": column}).mean == 33
    assert rollin.roll('t["hp"]', params={"t": frame.iloc[1]}).result == 7
    given = {"a": numpy.True_, "b": numpy.float32(0.1), "c": numpy.str_("x")}
    assert rollin.roll("a, b, c", params=given).result == (True, Fraction(1, 10), "x")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"name": "Imp", "hp": None, "cr": 1}, r"monsters\[2\]\['hp'\] cannot be"),
        ({"name": "Imp", "hp": float("nan"), "cr": 1}, r"monsters\[2\]\['hp'\] cannot be"),
        ({"name": "Imp", "hp": 3}, r"monsters\[2\] is unlike .* the key cr"),
    ],
)
def test_a_bad_row_is_named(row, words):
    with pytest.raises(rollin.InputError, match=words):
        rollin.odds(PICK, params={"monsters": [*ROWS, row]})


def test_a_list_on_the_command_line():
    assert (
        "7" in cli("odds", "max(d{faces}, len(faces + [1] * 4))", "--set", "faces=[1,2,5]").stdout
    )
