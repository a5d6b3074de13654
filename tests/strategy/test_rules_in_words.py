"""A rule of thumb can be typed in the words in which strategies are printed."""

import pytest
from support import EXAMPLES, cli_json

import rollin
from rollin.render import layout
from rollin.render.rulebook.book import listed_rules, rule_book
from rollin.render.rulebook.cases import cases_of

GAMES = EXAMPLES / "games"
PIG = GAMES / "pig_alone.dice"
KEEPING = "hand = 3d4\nchoose kept in {}\nmaximize sum([10 ** each for each in kept])"
OWN = {
    "ranges": "x = d8\nchoose side in ('a', 'b', 'c')\n"
    "maximize side == ('c' if x == 6 else 'b' if x in (3, 4, 8) else 'a')",
    "highest": "m = d50\nchoose bet in 0..m\nmaximize bet",
    "tie": "choose x in (3, -3, 1)\nmaximize x * x",
    "spaces": "h = 4d3\nchoose box in ('full house', 'double or nothing', '3 of a kind')\n"
    "maximize {'full house': count(h == 1), 'double or nothing': count(h == 2), "
    "'3 of a kind': 3 / 2}[box]",
    "texts": "h = 5d{'1', '2', 'x'}\nchoose m in ('go', 'stay')\n"
    "maximize (m == 'go') == (count(h == '1') <= 2 and count(h == '2') >= 2)",
    "weather": "sky = d{'light rain', 'sun', 'fog'}\nx = d40\nwet = d2 == 1\n"
    "choose m in ('go', 'stay')\nmaximize (m == 'go') == (sky == 'light rain' and x > 9 or wet)",
    "pairs": "x = d9\nchoose a, b in ((1, 2), (2, 1))\nmaximize (a - b) * (x - 5)",
    "sixes": "hand = 4d6\nchoose kept in subsets(hand)\n"
    "maximize count(pool(kept, (4 - len(kept))d6) == 6)",
    "words": "hand = 3d{'ox', 'hen', 'pig'}\nchoose kept in subsets(hand)\n"
    "maximize matches(pool(kept, (3 - len(kept))d{'ox', 'ox', 'hen', 'pig'}))",
    "tiles": "tiles = pool(1..6)\nwhile len(tiles) > 0:\n throw = d4 + d4\n"
    " moves = [some for some in subsets(tiles) if some == throw]\n if len(moves) == 0:\n  break\n"
    " choose shut in moves\n tiles = without(tiles, shut)\nmaximize len(tiles) == 0",
    "past": "x = 0\nfor i in 1..3:\n x -= d4\ny = d2\nchoose z in ('a', 'b')\n"
    "maximize (x <= -7 and y == 1) == (z == 'a')",
    "tuples": "p = (d3, d3)\nchoose z in ('any', 'lost', 'none')\n"
    "maximize (p[0] > p[1]) == (z == 'any')",
    "capped": "x = 0\nfor i in 1..4:\n choose m in (0, 1)\n x += d3 + m\nmaximize x == 7",
}


def round_trip(game, as_printed, **asked):
    best = rollin.best(game, **asked)
    rules = {"oppose " * d.is_opponent + d.name: as_printed(d) for d in best.decisions}
    assert all(rules.values())
    found = rollin.best(game, rules=rules, **asked)
    assert float(found.rule_value) == pytest.approx(float(best.value), abs=1e-9), rules


def as_a_list(decision):
    return "\n".join(listed_rules(decision, cases_of(decision)))


def as_reported(decision):
    (heading, *rest), _ = rule_book(decision, True)
    return layout.as_text(rest, layout.Screen(100)) if rest else heading.partition(": ")[2]


@pytest.mark.parametrize("name", OWN)
def test_a_printed_list_of_rules_is_worth_best_play(name):
    round_trip(OWN[name], as_a_list)


@pytest.mark.parametrize(
    ("game", "params"),
    [
        (OWN["ranges"], {}),
        (GAMES / "five_of_a_kind.dice", {}),
        (GAMES / "threes.dice", {}),
        (PIG, {}),
        pytest.param(GAMES / "shut_the_box.dice", {}, marks=pytest.mark.slow),
        pytest.param(GAMES / "zombie.dice", {}, marks=pytest.mark.slow),
    ],
)
def test_a_reported_strategy_is_worth_best_play(game, params):
    round_trip(game, as_reported, params=params)


@pytest.mark.parametrize("options", ["subsets(hand)", "[each for each in subsets(hand)]"])
@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("keep all", lambda hand: hand),
        ("keep none", lambda _: []),
        ("keep the highest die", lambda hand: [max(hand)]),
        ("keep the lowest die", lambda hand: [min(hand)]),
        ("keep one of each face", set),
        ("keep the dice that match another", lambda hand: [x for x in hand if hand.count(x) > 1]),
        ("keep the dice of 3 or more", lambda hand: [x for x in hand if x >= 3]),
        ("Keep the 2s", lambda hand: [x for x in hand if x == 2]),
        ("as few dice as can be, and the highest of those", lambda hand: [max(hand)]),
    ],
)
def test_each_phrase_keeps_the_dice_that_it_names(options, words, kept):
    hands = [[a, b, c] for a in range(1, 5) for b in range(1, 5) for c in range(1, 5)]
    total = sum(10**die for hand in hands for die in kept(hand))
    assert rollin.odds(KEEPING.format(options), rules={"kept": words}).mean * 64 == total


@pytest.mark.parametrize(
    "rule",
    [
        "hold when turn >= 20, else roll",
        "Roll when turn is below 20; otherwise hold.",
        "1. roll, when turn is 0..19 2. otherwise hold",
        "If turn >= 20: hold. Otherwise: roll.",
    ],
)
def test_holding_at_twenty_in_any_form(rule):
    assert round(cli_json("best", PIG, "--rule", f"move={rule}")["rule_value"], 8) == 12.63676949


def test_faces_that_look_like_numbers_are_counted_in_words():
    assert "h has at most two 1s and at least two 2s" in as_a_list(
        rollin.best(OWN["texts"]).decisions[0]
    )


@pytest.mark.parametrize(
    ("rule", "words", "hint"),
    [
        ("hodl when turn >= 20, else roll", "hodl", "did you mean hold?"),
        ("bank it when turn >= 20, else roll", "bank it", "the options are roll, hold"),
        ("hold when trun >= 20, else roll", "trun", "did you mean turn?"),
        ("hold when turn >= 20", "hold when turn >= 20", "end it with else"),
        ("hold when, else roll", "when", "a rule reads like"),
        ("hold, else roll when turn < 9, else hold", "roll when turn < 9", "hold when ..."),
        ("hold if turn >= 20, else roll", ",", "with no comma"),
        ("hold at 20", "at", "write hold when turn >= 20"),
        ("hold when turn = 20 or 21, else roll", "21", "write each test in full"),
        ("keep the sixes", "keep the sixes", "its options are roll, hold"),
        ("hold when turn has lots, else roll", "turn has lots", "has at least two 6s"),
    ],
)
def test_a_mistake_is_shown_in_the_users_own_words(rule, words, hint):
    with pytest.raises(rollin.RollinError) as caught:
        rollin.parse(PIG, rules={"move": rule})
    assert (caught.value.place.source, caught.value.place.text) == (rule, words)
    assert hint in caught.value.hint
