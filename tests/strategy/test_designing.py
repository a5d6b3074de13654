"""A game's designer can ask for other outputs, sweep params and try rules of thumb."""

import csv
import io
import pickle
from fractions import Fraction
from functools import cache

import pytest
from states.paths import forced
from support import EXAMPLES, block, cli, cli_json, refusal

import rollin
from rollin.api.runnable import runnable
from rollin.generators import ByHand
from rollin.roller import Roller, Run

GAMES = EXAMPLES / "games"
DELVE, ALONE, TRIES, MONTY = (
    GAMES / f"{name}.dice" for name in ("delve", "pig_alone", "three_tries", "monty_hall")
)
AT_20 = '"hold" if turn >= 20 else "roll"'
BUSTING = """
total = 0
repeat:
    total += d6
    if total > 8:
        output true named "bust"
        maximize 0
    choose stop in (false, true)
until stop
output false named "bust"
maximize total
"""


def test_delve_has_its_chance_and_its_rounds():
    goal, rounds = rollin.odds(DELVE, params={"torch": 9}).values()
    assert round(float(goal.chance(True)), 10) == 0.5312342456
    assert round(float(rounds.mean), 9) == 7.981610752
    (mean,) = cli_json("best", DELVE, "--set", "torch=9")["outputs"]
    assert (mean["name"], Fraction(mean["mean_fraction"])) == ("rounds", rounds.mean)


@pytest.mark.parametrize("trials", [2_000, 400_000])
def test_a_simulation_counts_each_output(trials):
    goal, rounds = rollin.simulate(DELVE, trials, params={"torch": 9}, seed=1).values()
    assert abs(goal.mean - 0.5312342456) < 4 * goal.standard_error
    assert abs(rounds.mean - 7.981610752) < 4 * rounds.standard_error


def test_an_output_may_be_given_before_each_ending():
    @cache
    def worth(total):
        """The goal's mean, and the chance of a bust."""
        if total > 8:
            return 0, 1
        rolling = [
            Fraction(sum(each), 6)
            for each in zip(*(worth(total + n) for n in range(1, 7)), strict=True)
        ]
        return rolling if rolling[0] >= total else (total, 0)

    assert [each.mean for each in rollin.odds(BUSTING).values()] == list(worth(0))
    assert "can end without" in refusal(BUSTING.replace('output false named "bust"', ""))


@pytest.mark.slow
def test_a_sweep_over_two_params_has_a_grid_for_each_figure():
    settings = ["--set", "torch=8..9", "--set", "target=28,30"]
    for verb in ("best", "odds"):
        said = cli(verb, DELVE, *settings).stdout
        assert "53.123%" in said
        assert "7.98161" in said
    rows = list(csv.reader(io.StringIO(cli("best", DELVE, *settings, "--csv").stdout)))
    assert [round(float(each), 4) for each in rows[-1]] == [9, 30, 0.5312, 7.9816]
    assert cli_json("best", DELVE, *settings)["sweep"][-1]["params"] == {"torch": 9, "target": 30}


def test_holding_at_20_in_solitaire_pig_has_its_known_value():
    data = cli_json("best", ALONE, "--rule", f"move={AT_20}")
    assert (round(data["value"], 8), round(data["rule_value"], 8)) == (12.54523235, 12.63676949)
    assert data["rule_losses"][0]["position"] == {"score": 0, "turn": 19}
    found = rollin.simulate(ALONE, 300_000, rules={"move": AT_20}, seed=2)
    assert abs(found.mean - 12.63676949) < 4 * found.standard_error < 0.04


@pytest.mark.parametrize(("way", "method"), [("python", None), ("two cores", "bounds")])
def test_the_losses_add_up_to_the_gap(way, method):
    with forced(way):
        best = rollin.best(TRIES, rules={"move": "keep if die >= 3 else reroll"}, method=method)
    lost = sum(each.times * float(each.cost.low) for each in best.by_rule.losses)
    assert float(best.rule_value) == pytest.approx(4.5 * 8 / 9 + 3.5 / 9)
    assert lost == pytest.approx(float(best.value) - float(best.rule_value))


def test_choices_with_no_rule_are_the_best_given_the_rule():
    source = "choose a in 1..3\nchoose b in 1..3\nmaximize (a == b) * a"
    assert rollin.best(source, rules={"b": "2"}).rule_value == 2
    assert rollin.odds(source, rules={"b": "2"}).mean == 2
    assert rollin.roll(source, rules={"B": "min(a, 2)"}).result == 2


def test_a_rule_may_be_the_opponents_and_may_pick_dice():
    source = block("""
        oppose k in 1..2
        hand = 3d6
        choose kept in subsets(hand)
        maximize sum(kept) * k
    """)
    rules = {"oppose k": "2", "kept": "[each for each in hand if each > 3]"}
    assert rollin.best(source, rules=rules).rule_value == 2 * 3 * Fraction(4 + 5 + 6, 6)


def test_a_rule_in_a_game_with_a_secret_has_its_value_and_its_losses():
    best = rollin.best(MONTY, rules={"move": "stay"})
    assert best.rule_value == rollin.odds(MONTY, rules={"move": "stay"}).mean == Fraction(1, 3)
    assert [each.cost.exact for each in best.by_rule.losses] == [Fraction(1, 3)] * 2


def test_a_word_that_the_shell_has_unquoted_is_the_option():
    assert rollin.odds(DELVE, rules={"move": "rest"})["rounds"].mean == 10


@pytest.mark.parametrize("verb", [rollin.best, rollin.odds, rollin.simulate, rollin.roll])
@pytest.mark.parametrize(
    ("game", "rules", "words"),
    [
        (DELVE, {"move": '"run" if rounds == 3 else "rest"'}, "run at line 8, when .*rounds = 3"),
        (MONTY, {"door": "car"}, "reads car, which the player cannot see at line 3"),
        (DELVE, {"mov": "1"}, "did you mean move"),
        (DELVE, {"move": "hq"}, "unknown name 'hq'"),
    ],
)
def test_a_bad_rule_is_an_error(verb, game, rules, words):
    with pytest.raises(rollin.RollinError, match=words):
        verb(game, rules=rules)


def test_roll_shows_the_choices():
    assert "line 4: the player picks move = keep\n" in cli("roll", TRIES, "--dice", "5").stdout
    roll = rollin.roll(TRIES, dice=[2, 4])
    assert [each["option"] for each in roll.to_dict()["choices"]] == ["reroll", "keep"]


def test_a_strategy_can_be_sent_to_another_machine():
    program, limits = pickle.loads(pickle.dumps(runnable(rollin.parse(MONTY)))), rollin.Limits()
    assert Roller(program, limits).play(Run(ByHand([3, 2]), limits, None)) is True


@pytest.mark.parametrize("start", ["", 'output 0 named "tries"\n'])
def test_an_output_in_a_loop_that_can_end_the_game_is_one_output(start):
    source = """
        for n in 1..3:
            choose die in ("d2", "d4")
            if (d2 if die == "d2" else d4) == 1:
                output n named "tries"
                maximize true
        output 4 named "tries"
        maximize false
    """
    tries = rollin.odds(start + block(source))["tries"]
    assert [tries.chance(n) * 8 for n in (1, 2, 3, 4)] == [4, 2, 1, 1]


ROULETTE = """
money, bets = 7, 0
while 0 < money < 20:
    choose bet in 1..min(money, 20 - money)
    bets += 1
    money += bet if d38 <= 18 else -bet
output bets named "bets"
maximize money >= 20
"""


def test_timid_play_lasts_as_long_as_the_gamblers_ruin():
    ratio, drift = Fraction(20, 18), Fraction(2, 38)
    duration = (7 - 20 * (1 - ratio**7) / (1 - ratio**20)) / drift
    assert rollin.odds(ROULETTE, rules={"bet": "1"})["bets"].mean == duration


def test_advice_that_leaves_out_ties_says_so():
    report = str(rollin.best(ROULETTE))
    assert "always the highest option" in report
    assert "Another option may tie" in report
    assert "each is named" not in report


def test_a_rule_that_never_ends_is_blamed_and_not_the_game():
    source = "n = 0\nrepeat:\n    choose x in 0..1\n    n += 1\nuntil x == 1\nminimize n"
    with pytest.raises(rollin.RollinError, match="with the rule followed"):
        rollin.best(source, rules={"x": "0"})
