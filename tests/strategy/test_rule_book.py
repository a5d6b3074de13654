"""A printed strategy, read as a person would read it, agrees with the solved table."""

import re
from collections import Counter

import pytest
from support import EXAMPLES, block, cli

import rollin
from rollin.render import layout
from rollin.render.numbers import spoken
from rollin.render.rulebook.book import rule_book
from rollin.render.rulebook.cases import cases_of
from rollin.render.rulebook.thresholds import thresholds_of
from rollin.values import List

GAMES = EXAMPLES / "games"


def positions(decision):
    """Each position that has a choice to make, by name, with the worth of each option."""
    for position in decision.picks:
        if len(options := decision.options(position)) > 1:
            worths = dict(zip(options, decision.worths(position), strict=True))
            yield dict(zip(decision.variables, position, strict=True)), worths


def best_of(worths):
    return {option for option, worth in worths.items() if worth == max(worths.values())}


def covers(label, value):
    if type(value) is not int:
        return label == spoken(value)
    low, _, high = label.partition("..")
    return int(low) <= value <= int(high or low)


@pytest.mark.parametrize(("name", "params"), [("blackjack", {}), ("delve", {"target": 33})])
def test_a_grid_has_the_best_options_of_every_position(name, params):
    for decision in rollin.best(GAMES / f"{name}.dice", params=params).decisions:
        (_, key, *rest), _ = rule_book(decision, False)
        words, grids = (
            dict(re.findall(r"(\S+) = (\w+)", key)),
            dict(zip(rest[::2], rest[1::2], strict=True)),
        )
        for named, worths in positions(decision):
            third = next(iter(grids)).split()[1]
            grid = grids[f"When {third} = {spoken(named[third])}:"]
            down, across = grid.header[0].split(" \\ ")
            (row,) = [each for each in grid.rows if covers(each[0], named[down])]
            (cell,) = [
                c
                for at, c in zip(grid.header[1:], row[1:], strict=True)
                if covers(at, named[across])
            ]
            said = {words[mark] for mark in cell.split("/")}
            assert best_of(worths) == (set(worths) if said <= {"any", "lost"} else said)
            assert (said == {"lost"}) == (name == "delve" and max(worths.values()).high == 0)


def is_true(claim, named):
    """Such as "brains is 4..8 and cup has no green and at most 5 in all"."""
    for part in claim.split(" and "):
        if found := re.fullmatch(r"(\w+) (<=|>=|=|is) (.+)", part):
            name, relation, value = found.groups()
            span = {"<=": f"0..{value}", ">=": f"{value}..99"}.get(relation, value)
            holds = (
                covers(span, named[name])
                if type(named[name]) is int
                else spoken(named[name]) == value
            )
        else:
            name, part = part.split(" has ") if " has " in part else (name, part)
            amount, kind = re.fullmatch(
                r"(.+) (in all|\w+?)", part.replace("none", "no in all").replace("in all", "all")
            ).groups()
            span = re.sub(
                "at least (.*)",
                r"\1..99",
                amount.replace("at most ", "0..").replace(" to ", "..").replace("no", "0"),
            )
            holds = covers(span, len(named[name]) if kind == "all" else named[name].count(kind))
        if not holds:
            return False
    return True


@pytest.mark.slow
def test_the_lines_for_zombie_dice_give_a_best_option_in_every_position():
    (decision,) = rollin.best(GAMES / "zombie.dice").decisions
    (_, *lines), _ = rule_book(decision, False)
    assert len(lines) < 50
    cases = [re.fullmatch(r" *(?:If (.*)|Otherwise): (.*)\.", line).groups() for line in lines]
    for named, worths in positions(decision):
        rules = next(rules for case, rules in cases if not case or is_true(case, named))
        for rule in rules.split("; else "):
            option, *claims = re.split(r"(?:, or)? when ", rule)
            if not claims or any(is_true(claim, named) for claim in claims):
                break
        assert option in best_of(worths)


def test_five_of_a_kind_is_one_rule():
    best = rollin.best(GAMES / "five_of_a_kind.dice")
    assert "always keep the largest set of equal dice" in str(best)
    for named, worths in positions(best.decisions[0]):
        size, face = max((size, face) for face, size in Counter(named["hand"]).items())
        assert (face,) * size in best_of(worths)


def test_a_strategy_that_keeps_the_sixes_is_said_in_those_words():
    source = "hand = 5d6\nchoose kept in subsets(hand)\n"
    source += "maximize count(pool(kept, (5 - len(kept))d6) == 6)"
    assert "always keep the sixes." in str(rollin.best(source))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "params"), [("pig_alone", {}), ("pig", {"goal": 44})])
def test_thresholds_say_what_the_table_says(name, params):
    for decision in rollin.best(GAMES / f"{name}.dice", params=params).decisions:
        rules = thresholds_of(cases_of(decision).needed())
        for position, option in decision.table(with_forced=False).items():
            named = dict(zip(decision.variables, position, strict=True))
            where = tuple(named[each] for each in rules.where)
            (rule,) = [each for each in rules.rules if each.low <= where <= each.high]
            assert rule.verdict_at(named[rules.along]).startswith((option, "any"))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            "x = d8\nchoose side in ('a', 'b', 'c')\n"
            "maximize side == ('c' if x == 6 else 'b' if x in (3, 4, 8) else 'a')",
            "b when x is 3..4 or x >= 8, else c when x = 6, else a",
        ),
        ("m = d50\nchoose bet in 0..m\nmaximize bet", "always the highest option"),
        ("choose x in (3, -3, 1)\nmaximize x * x", "always 3 or -3"),
    ],
)
def test_a_simple_strategy_is_said_as_a_rule_in_words(source, words):
    assert words in layout.as_text(rollin.best(source).report(), layout.Screen(200))


def test_two_calls_of_one_choice_are_told_apart():
    source = block("""
        def turn():
         choose k in (1, 2)
         return k
        a = turn(); b = turn(); maximize a - b
    """)
    said = str(rollin.best(source))
    assert "in `a = turn()` on line 4: always 2" in said
    assert "in `b = turn()` on line 4: always 1" in said


def test_a_parameter_and_an_outer_variable_of_one_name_are_told_apart():
    source = block("""
        def f(x):
         choose k in (0, 1)
         return k * x
        x = d2
        y = f(d4 - 2)
        maximize y * (3 - 2 * x)
    """)
    best = rollin.best(source)
    assert sorted(best.decisions[0].variables) == ["f.x", "x"]
    assert {"f.x", "x"} <= set(cli("best", source, "--csv").stdout.split("\n")[0].split(","))
    assert "when x = 2, f.x = -1:" in cli("best", source, "--at", "x=2, f.x=-1").stdout


def test_a_deck_is_said_and_asked_about_as_people_say_it():
    assert spoken(List([-1] * 8 + [1] * 3)) == "8 of -1, 3 of 1"
    at = "cup=4 green, 3 red, 3 yellow; feet=none; brains=2; shots=1"
    said = cli("best", GAMES / "zombie.dice", "--at", at)
    assert "4 green" in said.stdout, said.stderr


@pytest.mark.parametrize(
    ("start", "step", "goal", "note"),
    [
        ("0", "x += d3 + m", "x == 7", "If x is above 8, read it as 8."),
        ("0", "x -= d3 + m", "x == -7", "If x is below -8, read it as -8."),
        ("[0, 0]", "x[m] += d6", "min(x) >= 4", "If an item of x is above 4, read it as 4."),
    ],
)
def test_rules_say_how_to_read_a_counter_past_its_cap(start, step, goal, note):
    source = f"x = {start}\nfor i in 1..4:\n  choose m in (0, 1)\n  {step}\nmaximize {goal}"
    _, notes = rule_book(rollin.best(source).decisions[0], False)
    assert [each for each in notes if "read it as" in each] == [note]
