"""What the page offers when there is no answer, or when the answer may not be the one meant."""

import ast
import itertools
import re
import time
from pathlib import Path

import pytest
from page.test_desk import figures, last, marks, updates

import rollin
from rollin import labs
from rollin.page import answers, desk, unasked
from rollin.page.wording import reworded


@pytest.mark.parametrize(
    ("source", "differs"),
    [
        ("output 8d6/2", True),
        ("output {1,2,3}", True),
        ("output d6\noutput d6/2", True),
        ("output 8d6", False),
        ("output 2*d6/2", False),
        ('output d20 + 5 >= 15 named "hit"', False),
        ("output 4d6kh3", False),
        ("output 1/0", True),
        ("output x", False),
        ("dialect anydice\noutput 8d6/2", False),
        ("8d6/2", False),
    ],
)
def test_anydice_is_offered_where_it_answers_otherwise(source, differs):
    assert [each["readAs"] for each in updates("compare", source)] == ["anydice"] * differs


def test_a_comparison_that_is_too_much_work_says_so(monkeypatch):
    monkeypatch.setattr(unasked, "_WORK", 10)
    assert "too large to tell" in last("compare", "output 80d6/2")["message"]


@pytest.mark.parametrize(
    ("source", "dialect", "offer"),
    [
        ("4d6kh3", "anydice", "default"),
        ("output [highest 3 of", "anydice", None),
        ("output X", "anydice", None),
        ("output [highest 3 of 4d6]", "default", "anydice"),
    ],
)
def test_a_notation_that_can_read_the_text_is_offered(source, dialect, offer):
    assert last("odds", source, dialect=dialect).get("readAs") == offer


GAME = "x = 3d6\nchoose move in ('roll', 'hold')\nmaximize x if move == 'hold' else 3d6"


@pytest.mark.parametrize(
    ("verb", "source"), [("odds", "9d6kh4"), ("odds", GAME), ("roll", GAME), ("csv", GAME)]
)
def test_a_longer_limit_is_offered_and_kept_to(verb, source, monkeypatch):
    source += f"  # Not solved before, for {verb}."
    monkeypatch.setattr(desk, "LIMITS", desk.LIMITS._replace(seconds=0))
    refused = last(verb, source)
    assert "command line" not in refused["hint"]
    assert last(verb, source, seconds=refused["longer"])["kind"] != "problem"


def test_time_is_not_offered_for_another_limit():
    assert "longer" not in last("odds", "d1000000")


def test_a_count_of_work_decides_whether_exact_odds_stand_beside_trials(monkeypatch):
    clock = itertools.count(0, 4)
    with monkeypatch.context() as slow:
        slow.setattr(time, "monotonic", lambda: next(clock))
        assert marks(last("sim", "4d6kh3", seconds=10**6), series=1)
    monkeypatch.setattr(unasked, "_WORK", 1)
    assert len(last("sim", "4d6kh3")["charts"]["exactly"][0]["series"]) == 1


@pytest.mark.parametrize("rule", ["x >", "y > 3", "'fold'", "d6", "1 / (x - x)", "x = 3"])
def test_a_mistake_in_a_rule_is_put_down_to_that_rule(rule):
    source = "choose first in (1, 2)\n" + GAME
    assert last("odds", source, rules={"first": "1", "move": rule})["rule"] == "move"


def test_a_mistake_in_the_program_is_not_put_down_to_a_rule():
    assert "rule" not in last("odds", GAME + " + y", rules={"move": "'hold'"})


def test_an_example_of_a_rule_has_the_games_own_words():
    assert updates("read", GAME)[0]["offers"]["choices"] == {"move": "hold when x >= 20, else roll"}


def test_a_large_strategy_that_fits_no_picture_says_so(monkeypatch):
    source = "hand = 3d6\nchoose kept in subsets(hand)\nmaximize sum(kept) + (3 - len(kept))d6"
    monkeypatch.setattr(answers, "MOST_FOR_RULES", 5)
    assert last("odds", source)["canDrawMore"]
    drawn = last("odds", source, drawsAll=True)
    assert ("cannot be drawn" in drawn["report"][0], drawn["canDrawMore"]) == (True, False)


def test_a_strategy_that_is_too_long_to_list_has_no_csv(monkeypatch):
    assert not last("odds", GAME)["isTooLongForCsv"]
    monkeypatch.setattr(answers, "MOST_LISTED", 5)
    assert last("odds", GAME)["isTooLongForCsv"]


def test_real_rolls_are_tested_against_the_output_that_is_picked():
    source, rolls = 'output d6 named "a"\noutput d20 named "b"', "17 3 12"
    *_, offered, asked = updates("fit", source, pasted=rolls)
    assert (offered["names"], asked["kind"]) == (["a", "b"], "problem")
    assert figures(last("fit", source, pasted=rolls, output="b"))["rolls"] == "3"


@pytest.mark.parametrize(
    ("printed_by", "chosen", "advice"),
    [("msvc", "msvc", ""), ("glibc", "msvc", ""), ("msvc", "", "choose msvc under Generator")],
)
def test_pasted_output_is_checked_with_the_chosen_generator(printed_by, chosen, advice):
    output = rollin.roll("twodice", params={"sides": 12}, rng=printed_by).output
    prompt = "Number of sides (4, 6, 8, 10, 12, or 20): 12\n"
    found = last("check", labs.source("twodice"), pasted=prompt + output, rng=chosen)
    assert found["isFaulty"] == bool(advice)
    assert advice in "".join(each["message"] for each in found["findings"])


OUT_OF_THE_PAGES_REACH = (
    "cli/",
    "page/",
    "grading/classroom/",
    "grading/find_seed/",
    "grading/running/aid",
    "render/files.py",
)


def texts_in(node):
    """Each text that is no docstring, with an x for each value that is put into it."""
    match node:
        case ast.Expr(value=ast.Constant()):
            pass
        case ast.JoinedStr(values=parts):
            yield "".join(each.value if isinstance(each, ast.Constant) else "x" for each in parts)
        case ast.Constant(value=str(text)):
            yield text
        case _:
            for child in ast.iter_child_nodes(node):
                yield from texts_in(child)


def test_no_message_names_an_option_that_the_page_lacks():
    root = Path(rollin.__file__).parent
    texts = [
        text
        for file in root.rglob("*.py")
        if not file.relative_to(root).as_posix().startswith(OUT_OF_THE_PAGES_REACH)
        for text in texts_in(ast.parse(file.read_text("utf-8")))
    ]
    # An x alone stands for an option, or its values, that is put together from parts.
    left = [
        each for each in map(reworded, texts) if re.search(r"--(?!(no-)?x\b|set x$)[a-z]", each)
    ]
    assert left == []
