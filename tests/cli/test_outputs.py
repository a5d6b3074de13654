"""Each form of report shows named outputs, listed sweeps and rolls given as settings."""

import csv
import io

import pytest
from support import EXAMPLES, block, cli, cli_json

import rollin

DAMAGE = EXAMPLES / "damage.dice"
PAIR = block("""
    x = d4
    output x named "x"
    output 5 - x named "=rest"
    output x > 3 named "top"
""")


def test_json_has_the_keys_of_one_result_for_each_output():
    (first, *others), alone = cli_json("odds", PAIR)["outputs"], cli_json("odds", "d4")
    assert first == alone | {"name": "x", "experiment": "x"}
    assert [each["name"] for each in others] == ["=rest", "top"]
    rolled = cli_json(PAIR, "--dice", "4")["outputs"]
    assert rolled[1:] == [{"name": "=rest", "result": 1}, {"name": "top", "result": True}]


def test_csv_names_each_row_s_output():
    rows = list(csv.reader(io.StringIO(cli("odds", PAIR, "--csv").stdout)))
    assert rows[0] == ["output", "value", "probability", "fraction", "at_least", "mean"]
    assert [rows[5][0], rows[-1]] == ["'=rest", ["top", "true", "0.25", "1/4", "0.25", "0.25"]]


@pytest.mark.parametrize("trials", [500, 3_000_000])
def test_simulated_outputs_come_from_the_same_runs(trials):
    found = rollin.simulate(PAIR, trials, seed=1)
    assert {5 - x: n for x, n in found["x"].counts.items()} == found["=rest"].counts
    assert (found["top"].counts[True], found["x"].trials) == (found["x"].counts[4], trials)


def test_each_output_is_compared_with_its_own_odds():
    report = cli_json("sim", PAIR, "--vs-exact", "--seed", "1")
    assert [each["fit"]["degrees_of_freedom"] for each in report["outputs"]] == [3, 3, 1]
    assert "% (95% interval" in cli("sim", PAIR).stdout.splitlines()[-1]
    assert cli("sim", PAIR, "--vs-exact", "--seed", "1").stdout.count("are consistent") == 3


def test_a_sweep_has_a_mean_for_each_listed_value_and_roll():
    report = cli_json("odds", DAMAGE, "--set", "ac=30,40", "--set", "weapon=d{0,2},2d6")
    crit = 39 / 400
    assert [(*each["params"].values(), each["outputs"][0]["mean"]) for each in report["sweep"]] == [
        (ac, weapon, pytest.approx(crit * damage))
        for ac in (30, 40)
        for weapon, damage in (("d{0,2}", 6), ("2d6", 18))
    ]


@pytest.mark.parametrize(
    "source", ["param wins = (7, 11)\nd6 in wins", "param wins = [7]\nd6 in wins", "d6 in wins"]
)
def test_commas_give_one_value_to_a_tuple_or_a_list(source):
    assert cli_json("odds", source, "--set", "wins=1,2")["mean_fraction"] == "1/3"


def test_a_word_is_an_answer_in_any_case():
    source = 'ask move "Roll or hold? " in ("r", "h")\nsay move'
    assert cli(source, stdin=" H\r\n").stdout == "Roll or hold? h\n"
    assert "must be one of r, h" in cli(source, stdin="x\n").stderr


def test_enter_alone_can_be_an_answer():
    source = 'for turn in 1..3:\n  ask move "? " in ("", "h")\n  say "[{move}]"'
    assert cli(source, stdin=" \r\nH\nstop\n").stdout == "? []\n? [h]\n? [h]\n"
    source = source.replace('"h"', '"h", "q"')
    assert "must be one of Enter, h, q" in cli(source, stdin="stop\n").stderr


@pytest.mark.slow
def test_a_large_run_on_the_roller_says_why():
    source = 'x = 0\nfor i in 1..2: x += d6\n"got {x}"'
    assert "text that is made from dice" in cli("sim", source, "-n", "4e5").stderr
    assert cli("sim", source, "-n", "100").stderr == ""


def test_a_picture_has_the_title_comment_and_a_legend_beside_the_data():
    found = rollin.odds(EXAMPLES / "ability_scores.dice")
    picture = found.plot()
    picture.encoded("png")
    (axes,) = picture.axes
    legend = axes.get_legend()
    assert picture.texts[0].get_text() == "Six ability scores, best to worst"
    assert [each.get_text() for each in legend.get_texts()] == [f"rank {n}" for n in range(1, 7)]
    assert legend.get_window_extent().x0 >= axes.get_window_extent().x1
    named = found["rank 1"].plot(found["rank 6"], title="Ends", labels=["best", "worst"])
    assert named.texts[0].get_text() == "Ends"
    assert [each.get_text() for each in named.axes[0].get_legend().get_texts()] == ["best", "worst"]


def test_a_notebook_escapes_an_output_s_name():
    assert "&lt;b&gt;" in rollin.odds('output d6 named "<b>"')._repr_html_()


def test_a_sweep_shows_outputs_of_several_kinds_and_names_a_setting_that_fails():
    source = 'output d20 > n\noutput d20 + n\noutput d{"a", "b", "b", "b"}'
    words = cli("odds", source, "--set", "n=5,10").stdout.split()
    assert {"50.000%", "20.5", "25.000%"} <= set(words)
    assert "(with n = 6)" in cli("odds", "x = d6; given x > n; x", "--set", "n=2,6").stderr


def test_pasted_spaces_and_capitals_change_nothing():
    source = DAMAGE.read_text().partition("\n")[2]
    pasted = source.replace(" ", "\N{NO-BREAK SPACE}").replace("\n", "\r\n")
    for word in ("def", "return", "output", "named"):
        pasted = pasted.replace(word, word.upper())
    assert [*rollin.odds(pasted).values()] == [*rollin.odds(source).values()]
