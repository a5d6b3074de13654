"""Rules that pick at random or roll dice, and the way round a game that is too large to solve."""

import re
import shlex
from fractions import Fraction

import pytest
from oracles import compiles, counted, fractions_of
from support import DATA, EXAMPLES, block, cli

import rollin
from rollin.page.wording import problem

GAMES = EXAMPLES / "games"
TRIES, MONTY, YAHTZEE = (GAMES / f"{e}.dice" for e in ("three_tries", "monty_hall", "yahtzee"))
QWIXX, ORCHARD, CANT_STOP = (
    DATA / "games" / f"{e}.dice" for e in ("qwixx", "orchard", "cant_stop")
)
UNDER_A_DIE = "top = d3\nchoose n in 1..top\nmaximize n"


@pytest.mark.parametrize("rule", ["random", " Random ", "an option at random", "always random"])
def test_random_picks_evenly_among_the_options_there_are(rule):
    expected = {"1": Fraction(11, 18), "2": Fraction(5, 18), "3": Fraction(2, 18)}
    assert fractions_of(UNDER_A_DIE, rules={"n": rule}) == expected
    assert rollin.best(UNDER_A_DIE, rules={"n": rule}).rule_value == Fraction(3, 2)


def test_the_other_side_is_the_best_reply_to_random_play():
    game = "choose a in 1..2\noppose b in (0, 10)\nmaximize 4 if a == 1 else b"
    found = rollin.best(game, rules={"oppose b": "random"})
    assert (found.value, found.rule_value) == (4, 5)
    assert rollin.odds(game, rules={"oppose b": "random"}).mean == 5


@pytest.mark.parametrize(
    ("rules", "chance"),
    [
        ({"door": "random"}, Fraction(2, 3)),
        ({"move": "random"}, Fraction(1, 2)),
        ({"door": "d3", "move": "switch if d6 > 2 else stay"}, Fraction(5, 9)),
    ],
)
def test_random_play_with_a_secret(rules, chance):
    assert rollin.best(MONTY, rules=rules).rule_value == chance
    assert rollin.odds(MONTY, rules=rules).mean == chance
    assert abs(rollin.simulate(MONTY, 2_000, seed=1, rules=rules).mean - chance) < 0.05


def test_random_may_pick_among_options_that_tell_a_secret():
    game = "hidden top = d3\nchoose n in 1..top\nmaximize n"
    assert rollin.best(game, rules={"n": "random"}).rule_value == Fraction(3, 2)
    assert rollin.odds(game, rules={"n": "random"}).mean == Fraction(3, 2)


@pytest.mark.parametrize(
    "rule", ["keep if die > 3 else random", "keep when die > 3, or when d2 = 1; else reroll"]
)
def test_a_rule_rolls_its_dice_once_at_each_choice(rule):
    worth = Fraction(7, 2)
    for _ in range(2):
        worth = sum(die if die > 3 else (die + worth) / 2 for die in range(1, 7)) / 6
    assert rollin.odds(TRIES, rules={"move": rule}).mean == worth
    assert rollin.best(TRIES, rules={"move": rule}).rule_value == worth


def test_a_long_rule_in_words_rolls_each_test_once():
    rule = "; ".join(f"{n} when d2 = 1" for n in range(1, 15)).replace("; ", "; else ")
    found = fractions_of("choose n in 0..14\nmaximize n", rules={"n": rule + "; else 0"})
    assert found == {str(n): Fraction(1, 2 ** (n or 14)) for n in range(15)}


def test_a_games_own_random_comes_first():
    option = 'choose how in ("fixed", "random")\nmaximize how == "random"'
    assert rollin.odds(option, rules={"how": "random"}).mean == 1
    assert rollin.odds(option, rules={"how": "an option at random"}).mean == Fraction(1, 2)
    assert rollin.odds("random = 3\nchoose n in 1..3\nmaximize n", rules={"n": "random"}).mean == 3


@pytest.mark.parametrize("verb", [rollin.best, rollin.odds, rollin.simulate, rollin.roll])
def test_random_with_no_options_says_so(verb):
    with pytest.raises(rollin.RunError, match="nothing to choose from"):
        verb(
            "x = d6\nchoose n in [k for k in 1..6 if k > x + 5]\nmaximize n", rules={"n": "random"}
        )


def test_a_roll_shows_the_rules_dice_as_the_rules():
    assert "the rule for n: d3 (" in str(
        rollin.roll("choose n in 1..3\nmaximize n", rules={"n": "d3"})
    )


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        (QWIXX, {"first": "random", "second": "random"}),
        (QWIXX, {"first": "the lowest option", "second": "the highest option"}),
        (ORCHARD, {"tree": "max([(trees[t], t) for t in 0..3])[1]"}),
        (CANT_STOP, {"move": "random", "go": "stop if d3 <= len(runners) else roll"}),
        (YAHTZEE, {"keep": "random", "box": "random"}),
        (
            YAHTZEE,
            {
                "keep": "keep the largest set of equal dice",
                "box": "max([(points(hand, b, joker), b) for b in allowed])[1]",
            },
        ),
    ],
)
def test_large_games_compile_and_give_the_rollers_counts(game, rules, monkeypatch):
    expected = counted(game, 25, False, rules=rules)
    assert compiles(game, rules=rules)
    monkeypatch.setattr("rollin.simulator.job.play", lambda *_: pytest.fail("handed back"))
    assert counted(game, 25, True, rules=rules) == expected


@pytest.mark.parametrize(
    "source",
    [
        "t = [d6 for i in 1..d4]\nsum(x / 2 for x in t), min([x / 3 for x in t])",
        "t = [(d3, d6 / d4, d2) for i in 1..d4]\nmax(t), min(t)",
        "t = [[d3 for j in 1..d3 - 1] for i in 1..d4]\n[1, 2] in t, t[0] == t[-1], len(t[0])",
        "t = [[0, 0], [1]]\nfor i in 1..d6:\n    t[d2 - 1] += [d6]\n    t = t[1:] + t[:1]\nt[0]",
        "p = (d6)d4\ns = subsets(p)\nlen(s), sum(s[d(len(s)) - 1])",
        "t = [[1] * d40 for i in 1..d2]\nlen(t[0])",
    ],
)
def test_lists_of_lists_tuples_and_fractions_compile(source):
    assert compiles(source)
    assert counted(source, 300, True) == counted(source, 300, False)


def test_a_sum_of_tuples_counts_their_truths():
    source = "sum([(d2 == 1, d6) for i in 1..d3])"
    assert counted(source, 100, True) == counted(source, 100, False)


def test_a_compiled_rule_that_gives_no_option_is_the_rollers_error():
    options = {"rules": {"n": "2"}}
    assert "gives 2 at line 2, when top = 1" in counted(UNDER_A_DIE, 100, True, **options)


def test_the_notice_about_the_roller_names_its_line(monkeypatch):
    for name in ("_WORTH_COMPILING", "_WORTH_A_WARNING"):
        monkeypatch.setattr(f"rollin.simulator.dispatch.{name}", -1)
    with pytest.warns(rollin.SlowWarning, match="a tally, at line 2$"):
        rollin.simulate("x = d6\nt = tally(x, d6)\nt[1]", 10)


TOO_LARGE = block("""
    param size = 3
    param bonus = [1, 2]
    param names = ["x", "y"]
    total = 0
    for round in 1..size:
        choose how in ("random", "fixed")
        oppose a, b in [(1, 2), (2, 1)]
        total = total * 3 + (d6 * a if how == "random" else b + bonus[0] * (names[1] == "c"))
    maximize total % 1000
""")


@pytest.mark.parametrize("verb", ["best", "odds", "sim", "roll", "play"])
def test_a_refusal_shows_a_sim_command_that_works(verb, tmp_path):
    (path := tmp_path / "my game.dice").write_text(TOO_LARGE)
    given = ["--set", "size=12", "--set", "bonus=[5, 6]", "--set", "names=[a b, c]"]
    rule = ["--rule", "how=fixed if round > 2 else random"] * (verb != "play")
    refused = cli(verb, path, *given, *rule, "--limit", "states=50")
    words = shlex.split(re.search("`rollin (sim .*)`", refused.stderr)[1])
    assert {"size=12", "oppose a, b=random", *rule} <= {
        each.replace("an option at ", "") for each in words
    }
    done = cli(*words, "-n", 20)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_library_and_the_page_word_the_refusal_in_their_own_terms():
    def refusal(**rules):
        with pytest.raises(rollin.LimitError) as caught:
            rollin.best(QWIXX, rules=rules, limits=rollin.Limits(states=100))
        return caught.value

    assert 'rollin.simulate and rules={"first": "random", "second": "random"}' in refusal().hint
    assert 'adding {"second": "random"} to the rules' in refusal(first="-1").hint
    shown = problem(refusal(first="-1"), "")
    assert "such as 'random', for second, and then simulate it" in shown["hint"]
    assert not shown["isTooLarge"]
    assert problem(refusal(first="-1", second="random"), "")["isTooLarge"]
