"""A rule of thumb may be a Python function."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from functools import partial
from itertools import cycle

import pytest
from support import EXAMPLES, block

import rollin

TRIES, MONTY, PIG = (
    EXAMPLES / "games" / f"{name}.dice" for name in ("three_tries", "monty_hall", "pig_alone")
)
VERBS = [rollin.best, rollin.odds, rollin.simulate, rollin.roll]


def keep_from(die, least=4):
    return "keep" if die >= least else "reroll"


def test_a_function_plays_as_the_same_rule_in_text():
    ours, text = {"move": keep_from}, {"move": "keep if die >= 4 else reroll"}
    worth = Fraction(15, 6) + Fraction(17, 4) / 2
    assert rollin.odds(TRIES, rules=ours).mean == worth
    assert rollin.best(TRIES, rules=ours).rule_value == worth
    first, second = (rollin.simulate(TRIES, 500, seed=1, rules=each) for each in (ours, text))
    assert first.counts == second.counts
    assert len({rollin.roll(TRIES, seed=5, rules=each).result for each in (ours, text)}) == 1


def test_a_report_names_the_function():
    assert "By the rule move = keep_from(die)," in str(
        rollin.best(TRIES, rules={"move": keep_from})
    )
    rules = {"move": lambda turn, score: "hold" if turn >= 20 else "roll"}
    report = " ".join(str(rollin.best(PIG, params={"goal": 30}, rules=rules)).split())
    assert "By the rule move = lambda turn, score: ...," in report


@pytest.mark.parametrize("verb", VERBS)
def test_a_function_gets_plain_values(verb):
    game = block("""
        costs = {1: 1, 2..3: 5}
        die = d1
        hand = pool(d1, d{2})
        pair = (die / 2, "x")
        rows = [[die], [2, 3]]
        choose keep in subsets(hand)
        maximize sum(keep)
    """)
    seen = []

    def rule(costs, die, hand, pair, rows, *, options):
        seen.append(repr([costs, die, hand, pair, rows, options]))
        return [1, 2]

    verb(game, rules={"keep": rule}, **({"trials": 5} if verb is rollin.simulate else {}))
    options = [[], [2], [1], [2, 1]]
    expected = [{1: 1, 2: 5, 3: 5}, 1, [2, 1], (Fraction(1, 2), "x"), [[1], [2, 3]], options]
    assert set(seen) == {repr(expected)}


@pytest.mark.filterwarnings("ignore::rollin.SlowWarning")
def test_a_simulation_calls_the_function_at_every_choice(monkeypatch):
    monkeypatch.setattr("rollin.simulator.dispatch._WORTH_COMPILING", -1)
    answers = cycle([1, 2])
    found = rollin.simulate(
        "choose n in 1..2\nmaximize n", 5_000, rules={"n": lambda: next(answers)}
    )
    assert dict(found.counts) == {1: 2_500, 2: 2_500}


def test_a_function_that_has_changed_is_not_taken_from_a_cache():
    least = [1]
    rules = {"move": lambda die: keep_from(die, least[0])}
    assert rollin.best(TRIES, rules=rules).rule_value == Fraction(7, 2)
    least[0] = 4
    assert rollin.best(TRIES, rules=rules).rule_value == Fraction(37, 8)
    assert rollin.odds(TRIES, rules={"move": partial(keep_from, least=1)}).mean == Fraction(7, 2)


def test_a_function_may_read_a_name_that_is_swept():
    rules = {"move": lambda die, n: keep_from(die, n)}
    assert rollin.odds(TRIES, rules=rules, params={"n": 4}).mean == Fraction(37, 8)
    found = rollin.odds(TRIES, rules=rules, sweep={"n": range(1, 7)}, want={"result": "max"})
    assert found.to_dict()["best_setting"] == {"n": 4}


def test_a_function_gets_stat_blocks_as_dicts_and_may_give_one():
    game = block("""
        hero = {"name": "Ann", "hp": d4}
        foes = [{"name": "Ogre", "hp": d6}, {"name": "Rat", "hp": 2}]
        choose foe in foes
        maximize foe["hp"] + hero["hp"]
    """)

    def weakest(hero, options):
        assert hero["name"] == "Ann"
        return min(options, key=lambda each: each["hp"])

    assert rollin.best(game, rules={"foe": weakest}).rule_value == Fraction(11, 6) + Fraction(5, 2)
    assert rollin.odds(game, rules={"foe": "random"}).mean == Fraction(11, 4) + Fraction(5, 2)
    with pytest.raises(rollin.RunError, match="not an option"):
        rollin.roll(game, rules={"foe": lambda hero: hero})


def test_a_function_may_make_one_choice_of_a_game_with_a_secret():
    rules = {"move": lambda options: options[0]}
    assert rollin.best(MONTY, rules=rules).rule_value == Fraction(1, 3)
    assert rollin.odds(MONTY, rules=rules).mean == Fraction(1, 3)


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize(
    ("game", "rule", "words"),
    [
        (TRIES, lambda die: "stay", r"gives stay at line 4, when die = \d, which is not an option"),
        (TRIES, lambda die: None, "gives None at line 4"),
        (TRIES, lambda die: die / 0, r"raised ZeroDivisionError\(.*\) at line 4, when die = \d"),
        (TRIES, lambda dye: "keep", "unknown name 'dye'(?s:.*)did you mean die"),
        (TRIES, lambda die=3: "keep", "is die the game's, or the default 3"),
        (TRIES, lambda **every: "keep", r"cannot take \*\*every"),
        (TRIES, 3, "source text or functions"),
        (MONTY, lambda car: "stay", "reads car, which the player cannot see"),
    ],
)
def test_a_bad_function_is_a_clear_error(verb, game, rule, words):
    with pytest.raises(rollin.RollinError, match=words):
        verb(game, rules={"move": rule})


def test_only_a_function_with_a_name_can_be_sent_elsewhere():
    sent = pickle.loads(pickle.dumps(rollin.parse(TRIES, rules={"move": keep_from})))
    assert rollin.odds(sent).mean == Fraction(37, 8)
    with ProcessPoolExecutor(1) as pool, pytest.raises(rollin.InputError, match="cannot be sent"):
        rollin.simulate(TRIES, 5_000, rules={"move": lambda: "keep"}, executor=pool)
