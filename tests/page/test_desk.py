"""The web page gets the right answers from Python. The page itself is tested in `web/tests`."""

import csv
import json
import re
import threading
from itertools import combinations, product

import pytest
from support import EXAMPLES, block

import rollin
from rollin import labs
from rollin.page.desk import Desk

USUAL = {
    "settings": {},
    "dialect": "default",
    "view": "exactly",
    "fractions": False,
    "everyRow": False,
    "rng": "",
    "seed": "1",
    "trials": "200",
    "answers": [],
    "rules": {},
    "want": "",
    "track": "",
    "running": False,
    "pasted": "",
    "layout": {"column": [], "counts": False, "header": None, "by": None},
    "drawsAll": False,
}


def updates(verb, source, is_wanted=lambda: True, **fields):
    told = []
    Desk(told.append, is_wanted).answer(
        json.dumps(USUAL | fields | {"verb": verb, "source": source})
    )
    return list(map(json.loads, told))


def last(verb, source, **fields):
    return updates(verb, source, **fields)[-1]


def marks(answer, view="exactly", series=0):
    return answer["charts"][view][0]["series"][series]["marks"]


@pytest.mark.parametrize(
    ("view", "sixteenths"),
    [
        ("exactly", [1, 2, 3, 4, 3, 2, 1]),
        ("at least", [16, 15, 13, 10, 6, 3, 1]),
        ("at most", [1, 3, 6, 10, 13, 15, 16]),
    ],
)
def test_a_chart_has_each_view(view, sixteenths):
    found = marks(last("odds", "2d4", view=view), view)
    assert [(each["x"], 16 * each["y"]) for each in found] == list(enumerate(sixteenths, 2))


def test_counts_stand_beside_the_exact_odds():
    answer, counts = last("sim", "d4"), rollin.simulate("d4", 200, seed=1).counts
    assert {each["x"]: round(200 * each["y"]) for each in marks(answer)} == counts
    assert [each["text"] for each in marks(answer, series=1)] == ["25.000%"] * 4


def test_results_that_are_spaced_differently_fill_up_in_panels():
    (chart,) = last("sim", "output 4d6\noutput 2*2d6")["charts"]["exactly"]
    counted, exact = zip(*(plot["series"] for plot in chart["plots"]), strict=True)
    assert chart["names"] == ["4d6", "2*2d6"]
    assert [(each["name"], each["style"]) for each in counted] == [("simulated", "bars")] * 2
    assert [max(mark["y"] for mark in each["marks"]) for each in exact] == [146 / 1296, 1 / 6]


def test_figures_and_their_chart_name_the_variable_that_they_are_of():
    answer = last(
        "sim",
        "money, rolls = 3, 0\nwhile money > 0:\n money -= d2; rolls += 1\nresult rolls",
        track="money",
    )
    assert list(figures(answer))[:2] == ["mean of rolls", "median of rolls"]
    assert answer["charts"]["exactly"][-1]["x"]["title"] == "result (rolls)"


def figures(answer):
    return {each["label"]: each["text"] for each in answer["headlines"]}


@pytest.mark.parametrize(
    ("source", "fields", "leading"),
    [
        ("4d6kh3", {}, {"mean": "12.245", "median": "12", "middle 90%": "7 to 17"}),
        ("4d6kh3", {"fractions": True}, {"mean": "15869/1296"}),
        ("2d20kh1 + 5 >= 15", {}, {"chance": "79.75%"}),
        (
            'output d6 named "a"\noutput d2 > 1 named "b"',
            {},
            {"a: mean": "3.5", "b: chance": "50%"},
        ),
        ('d{"gold": 3, "gem": 1}', {}, {"likeliest is gold": "75%"}),
    ],
)
def test_an_answer_leads_with_a_few_figures(source, fields, leading):
    assert figures(last("odds", source, **fields)).items() >= leading.items()


def test_a_note_folds_away_unless_it_bears_on_a_digit():
    many = last("odds", "for n in 1..9: output (n)d6!")
    assert "unlisted" in many["notes"][-1] and "unlisted" not in json.dumps(many["report"])
    assert "given" in json.dumps(last("odds", "x = d6\ngiven x > 1\nresult x")["report"])


def test_a_d100_has_a_row_for_each_face():
    assert len(last("odds", "d100")["report"][-1]["rows"]) == 100


SWEPT = "param n = 2\nparam m = 0\nresult d(n) + m"


def test_a_sweeps_table_follows_the_view():
    table = last("odds", SWEPT, settings={"n": "2..3"}, view="at least")["report"][0]
    assert table["header"] == ["at least", "n = 2", "n = 3"]
    assert table["rows"][1] == ["2", "50.000%", "66.667%"]
    wide = last("odds", SWEPT, settings={"n": "1..20"}, view="at least")["report"][0]
    assert wide["rows"][-1][-2:] == ["0%", "5.000%"]


def test_a_grid_keeps_its_axes_whichever_control_was_edited_last():
    (grid, *_) = last("odds", SWEPT, settings={"m": "0..1", "n": "2..3"})["charts"]["exactly"]
    assert (grid["down"]["title"], grid["across"]["title"]) == ("n", "m")


def test_a_bad_value_in_a_sweep_costs_only_its_own_row():
    report = last("odds", SWEPT, settings={"n": "0..2"})["report"]
    assert report[0].startswith("n = 0 is left out: ")
    assert [row[:2] for row in report[-1]["rows"]] == [["1", "1"], ["2", "1.5"]]
    assert last("odds", SWEPT, settings={"n": "-3..-1"})["kind"] == "problem"


def test_a_csv_file_says_which_params_were_set():
    lines = last("csv", SWEPT, settings={"m": "7"})["text"].splitlines()
    assert lines[:2] == ["m,value,probability,fraction,at_least,mean", "7,8,0.5,1/2,1.0,8.5"]


@pytest.mark.slow
def test_a_variable_is_followed_over_time_beside_the_running_mean():
    charts = last("sim", labs.source("Rollin9"), track="money", running=True)["charts"]["exactly"]
    assert [each["y"]["title"] for each in charts[:3]] == ["money", "runs still going", "mean"]


def test_real_rolls_get_a_verdict_or_offers_of_how_to_read_them():
    assert figures(last("fit", "d6", pasted="6 " * 12))["verdict"] == "Inconsistent"
    tally = "".join(f"{face}\t5\n" for face in range(1, 7))
    *_, sheet, asked = updates("fit", "d6", pasted=tally)
    assert (asked["kind"], len(sheet["offers"])) == ("problem", 3)
    layout = sheet["offers"][0]["layout"]
    *_, sheet, answer = updates("fit", "d6", pasted=tally, layout=layout)
    assert figures(answer)["rolls"] == "30"
    assert [line["counted"] for line in sheet["lines"]] == [[1]] * 6


@pytest.mark.parametrize(
    ("output", "heading"),
    [
        ("Roll 1: 3 + 4 = 7\nDONE!", "This run shows no fault"),
        ("Roll 1: 3 + 4 = 7\nRoll 2: 5 + 6 = 11\nDONE!", "Something is wrong"),
    ],
)
def test_pasted_output_is_judged(output, heading):
    assert last("check", labs.source("Rollin7"), pasted=output)["heading"] == heading


def test_another_platforms_dice_are_no_fault_of_logic():
    output = rollin.roll("twodice", params={"sides": 12}, rng="msvc").output
    prompt = "Number of sides (4, 6, 8, 10, 12, or 20): 12\n"
    found = last("check", labs.source("twodice"), pasted=prompt + output)
    assert found["heading"].startswith("The logic is right")
    assert "Windows" in found["findings"][0]["message"]


ODD = [
    "10**400 * d6",
    "d1000 / 7",
    "d20000",
    "n = 1\nwhile d2 == 1: n *= 2\nresult n",
    "n = 0\nwhile true: n += d6\nresult n",
    "d100, d100",
    "d4, d4, d4",
    "sorted(3d4)",
    'output d6 > 3\noutput d6\noutput "a"',
    "for i in 1..40: output i * d4",
    "given d1000000 == 1\nresult d6",
    "param n = 2\nparam m = 2\nresult (n)d6 > m, m",
    block("""
        param n = 2
        param m = 2
        output (n)d6
        output d6 > m
    """),
    block("""
        param n = 2
        k = 1
        while d(n) > 1: k *= 2
        result k
    """),
]


SWEEPS = [{"n": "1..3"}, {"n": "2,3", "m": "1..2"}]


@pytest.mark.slow
@pytest.mark.parametrize(("source", "settings"), [*product(ODD, [{}]), *product(ODD[-3:], SWEEPS)])
def test_odd_results_get_an_answer_or_a_reason(source, settings):
    for verb in ("odds", "sim") if "true" not in source else ("odds",):
        found = last(verb, source, settings=settings)
        assert found["kind"] == "problem" or found["report"] or found["notes"]
        assert "--" not in json.dumps(found)


@pytest.mark.parametrize("name", [*labs.names(), *(f.stem for f in EXAMPLES.glob("*.dice"))])
def test_each_entry_of_the_gallery_rolls(name):
    source = labs.source(name) if labs.find(name) else (EXAMPLES / f"{name}.dice").read_text()
    rolled = last("roll", source, answers=["4"])
    assert (rolled["kind"], rolled["question"], rolled["failure"]) == ("rolled", None, None)


@pytest.mark.parametrize(
    ("source", "underlined"),
    [
        ("/r 2d6 + oops", "oops"),
        ("\ufeff'🎲' + \u200boops", "oops"),
        ("1 // (d2 - 1)", "1 // (d2 - 1)"),
    ],
)
def test_a_problem_has_its_place_in_the_editors_units(source, underlined):
    start, end = last("odds", source)["stretch"]
    assert source.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le") == underlined


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ("d20 >= ac", "param ac = 10"),
        ("3d6>4", "choose a dialect"),
        (labs.source("Rollin1"), "under the text"),
    ],
)
def test_hints_name_controls_and_not_options(source, hint):
    assert hint in last("odds", source)["hint"]


def test_an_answer_that_is_no_longer_wanted_is_dropped():
    kinds = [each["kind"] for each in updates("sim", "d6", lambda: False, trials="1e12")]
    assert kinds == ["controls", "reading"]


@pytest.mark.slow
@pytest.mark.parametrize("rng", ["default", "glibc"])
def test_with_no_threads_and_no_compiler_the_counts_are_the_same(monkeypatch, rng):
    usual = rollin.simulate("3d6!kh2", 400_000, seed=5, rng=rng).counts
    monkeypatch.setattr("rollin.native.can_compile", lambda: False)
    monkeypatch.delattr(threading.Thread, "start")
    growing = []
    assert (
        rollin.simulate("3d6!kh2", 400_000, seed=5, rng=rng, so_far=growing.append).counts == usual
    )
    first = growing[0]
    assert re.match("<Simulation of .* partial", repr(first))
    assert first.counts == rollin.simulate("3d6!kh2", first.trials, seed=5, rng=rng).counts


def test_a_group_of_results_is_charted_at_their_own_chance():
    answer = last("odds", "d1003")
    assert "group" in answer["charts"]["exactly"][0]["note"]
    assert [each["y"] for each in marks(answer)] == pytest.approx([1 / 1003] * 335)


def test_a_result_that_cannot_happen_has_a_mark():
    assert marks(last("odds", "d6!"))[5] == {"x": 6, "y": 0, "label": "6", "text": "0%"}


def test_a_short_sweep_has_the_odds_at_each_setting():
    answer = last("odds", "param roll() = d8\nresult roll()", settings={"roll": "2d6,d12"})
    _, chart = answer["charts"]["exactly"]
    assert [each["name"] for each in chart["series"]] == ["roll=2d6", "roll=d12"]


def test_words_in_a_numbers_control_are_no_fault_of_the_text():
    found = last("odds", "param n = 3\nresult n + d6", settings={"n": "x"})
    assert (found["message"], "stretch" in found) == ("n cannot be 'x'", False)
    assert last("odds", "param n = 3\nresult n + d6", settings={"n": "1e3"})["kind"] == "answer"


@pytest.mark.parametrize(
    ("source", "underlined"),
    [
        (
            block("""
                # Title
                dialect roll20  # as in the chat
                x = d6
                result oops
            """),
            "oops",
        ),
        ("dialect roll20\n/gmroll 2d6 + oops", "oops"),
        ("x = oops\ndialect roll20\nresult x", "oops"),
        ("dialect rol20\nd6", "rol20"),
    ],
)
def test_a_dialect_line_does_not_move_an_underline(source, underlined):
    start, end = last("odds", source)["stretch"]
    assert source[start:end] == underlined


def test_each_report_on_a_sweep_says_how_far_it_is_and_brings_its_own_file():
    found = updates("sim", "param n = 1\nresult d(n)", settings={"n": "1..11"})
    first, *_, final = (each for each in found if each["kind"] == "answer")

    def settings(answer):
        return {int(row["n"]) for row in csv.DictReader(answer["csv"].splitlines())}

    assert (first["report"][0], settings(first)) == ("so far, 1 of 11 settings", {1})
    assert settings(final) == set(range(1, 12))
    assert "so far" not in json.dumps(final)


@pytest.mark.parametrize("rng", ["default", "msvc"])
@pytest.mark.parametrize(
    ("start", "has_rolled"),
    [("x = 1", False), ("x = d6", True), ("x = tally(50, d6)[1]", True)],
)
def test_a_run_says_whether_its_dice_have_begun(start, has_rolled, rng):
    rolled = last("roll", f'{start}\nask n "How many? "\nresult n + x + d6', rng=rng)
    assert (rolled["question"]["name"], rolled["hasRolled"]) == ("n", has_rolled)


def played(name, seed="1", **settings):
    """A game of the gallery, to its end. Each choice takes the last option."""
    source, answers = (EXAMPLES / "games" / f"{name}.dice").read_text(), []
    while True:
        game = last("roll", source, settings=settings, answers=answers, seed=seed)["game"]
        if not game["choice"]:
            return game
        answers.append(str(len(game["choice"]["options"]) - 1))


SMALLER = {"pig": {"goal": "12"}, "pig_alone": {"goal": "12"}, "ur": {"pieces": "1"}}
SMALLER["yahtzee"] = {"boxes": "2"}


@pytest.mark.slow
@pytest.mark.parametrize("name", [each.stem for each in (EXAMPLES / "games").glob("*.dice")])
def test_each_game_of_the_gallery_can_be_played_to_its_end(name):
    ending = played(name, **SMALLER.get(name, {}))["ending"]
    assert re.match("You (win|lose|end with)|The opponent wins|Final|It is a draw", ending["text"])


@pytest.mark.parametrize("seed", "1234")
def test_the_opponents_dice_are_marked_and_the_winner_is_named(seed):
    game, is_theirs, scores, turn = played("pig", seed, goal="12"), False, [0, 0], 0
    for event in game["events"]:
        if event["kind"] == "roll":
            assert event["isOpponents"] == is_theirs
            turn = 0 if (face := int(event["terms"][0]["total"])) == 1 else turn + face
        if (event["kind"] == "roll" and not turn) or event.get("text", "").endswith(
            (": hold", "picks hold.")
        ):
            scores[is_theirs], turn, is_theirs = scores[is_theirs] + turn, 0, not is_theirs
    assert scores[is_theirs] + turn >= 12
    assert game["ending"]["text"] == ("The opponent wins" if is_theirs else "You win")


def test_a_hand_is_offered_as_dice_to_tap():
    source = (EXAMPLES / "games" / "five_of_a_kind.dice").read_text()
    game = last("roll", source)["game"]
    (thrown,) = (each["terms"][0]["dice"] for each in game["events"] if each["kind"] == "roll")
    hand = game["choice"]["hand"]["faces"]
    assert hand == sorted(die["value"] for die in thrown)
    subsets = {some for size in range(6) for some in combinations(hand, size)}
    assert set(map(tuple, game["choice"]["dice"])) == subsets


def test_a_strategy_that_fits_no_grid_is_a_table_with_no_chart():
    source = """
        a, b = d2, d2
        hand = (a, b)
        choose side in 0..1
        maximize hand[side]
    """
    answer = last("odds", block(source))
    assert figures(answer) == {"mean of hand[side], with best play": "1.75"}
    assert answer["charts"] == {"any": []}


def test_a_rule_of_thumb_stands_beside_best_play():
    source = "x = d6\nchoose keep in (true, false)\nmaximize x if keep else d6"
    assert list(figures(last("odds", source, rules={"keep": "x == 6"})).values()) == [
        "4.25",
        "3.9167",
    ]


TALKING_GAME = block("""
    ask sides "Sides? " in 2..8
    x = d(sides)
    say "You have {x}."
    choose keep in (true, false)
    maximize x if keep else d(sides)
""")


def test_a_game_that_asks_and_says_is_played_and_simulated():
    answered = {"settings": {"sides": "6"}}
    game = last("roll", TALKING_GAME, answers=["0"], **answered)["game"]
    face = game["ending"]["text"].removeprefix("You end with ")
    assert {"kind": "move", "text": f"You have {face}."} in game["events"]
    assert figures(last("sim", TALKING_GAME, **answered))["trials"] == "200"
    assert "has choices" in last("check", TALKING_GAME, pasted="1", **answered)["message"]


def test_a_games_files_keep_its_params_and_its_rule():
    fields = {"settings": {"sides": "4"}, "rules": {"keep": "x > 2"}}
    assert last("csv", TALKING_GAME, **fields)["text"].startswith("sides,line,choice")
    assert "add: --rule 'keep=x > 2'" in last("save", TALKING_GAME, **fields)["text"]


def test_real_rolls_of_odd_results_get_an_answer_or_a_reason():
    assert last("fit", 'x = d6\n"miss" if x < 3 else x', pasted="3 4 5")["kind"] == "answer"
    assert last("fit", "[]", pasted="1 2 3")["kind"] == "problem"


@pytest.mark.parametrize("lab", ["twodice", "combinations", "Rollin1", "Rollin3", "Rollin7"])
def test_output_that_is_nothing_like_the_labs_is_not_called_right(lab):
    verdict = last("check", labs.source(lab), pasted="hello")
    assert (verdict["isFaulty"], "too unlike" in verdict["heading"]) == (True, True)


def test_a_sweep_sets_a_rule_of_thumb_beside_best_play():
    source = "param n = 2\nchoose m in (1, 2)\nmaximize m * (n)d6"
    asked = {"settings": {"n": "1..2"}, "rules": {"m": "1"}}
    _, *rows = csv.reader(last("csv", source, **asked)["text"].splitlines())
    assert [list(map(float, row)) for row in rows] == [[1, 7, 3.5], [2, 14, 7]]
    assert len(last("odds", source, **asked)["charts"]["any"][0]["series"]) == 2


def test_a_wish_leads_with_the_best_setting():
    asked = {"settings": {"ac": "10..20:2"}, "want": "result=44%"}
    found = figures(last("odds", "param ac = 15\nd20 >= ac", **asked))
    assert found == {"best ac": "12", "chance": "45.000%"}


def test_a_sweep_says_why_it_has_no_running_mean():
    answer = last("sim", "param n = 2\n(n)d6", settings={"n": "1..2"}, running=True)
    assert "need one setting" in answer["report"][0]
