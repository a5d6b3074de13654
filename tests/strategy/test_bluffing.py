"""Games in which one side knows what the other does not. The values are published, or by hand."""

from fractions import Fraction

import pytest
import sequence_form
from support import DATA, EXAMPLES, block, cli, cli_json

import rollin
from rollin.states.bluffing import solving

GAMES = DATA / "bluffing"
POKER, LIARS_DICE = GAMES / "baby_poker.dice", GAMES / "liars_dice.dice"
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "params", "value"),
    [
        ("stances", {}, "5/58"),
        ("baby_poker", {}, "5/54"),
        ("kuhn", {}, "-1/18"),
        ("liars_dice", {}, "-1/9"),
        pytest.param("liars_dice", {"wild": True}, "-7/258", marks=slow),
        pytest.param("liars_dice", {"my_dice": 2, "sides": 4}, "345/1696", marks=slow),
    ],
)
def test_a_known_game_has_its_exact_value(name, params, value):
    best = rollin.best(GAMES / f"{name}.dice", params=params)
    assert (best.fraction, best.method) == (Fraction(value), "bluffing")


def test_the_example_is_the_same_game_in_other_words():
    assert rollin.best(EXAMPLES / "games/liars_dice.dice").fraction == (1 - Fraction(1, 9)) / 2


@slow
def test_leduc_poker_has_its_published_value():
    assert float(rollin.best(GAMES / "leduc.dice").value) == pytest.approx(-0.0856064241, abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_a_made_up_game_agrees_with_a_linear_program(seed, monkeypatch):
    if seed % 2:  # These take the way of large games, through floats.
        monkeypatch.setattr(solving, "_FEW_SEQUENCES", 0)
    game = sequence_form.made_up(seed)
    source, expected = sequence_form.source(*game), sequence_form.value(*game)
    low, high = rollin.best(source).bounds
    assert expected - 1e-6 < low <= high < expected + 1e-6, source
    if seed % 4 < 2:  # Here each side's picks are made from what it has seen, and nothing else.
        assert float(rollin.odds(source).mean) == pytest.approx(expected, abs=1e-6), source


def test_with_little_work_the_bounds_are_wide_but_true(monkeypatch):
    for name in ("_ITERATING", "_PIVOTING_TO_A_CORNER", "_MOST_PIVOTING"):
        monkeypatch.setattr(solving, name, 0)
    best = rollin.best(LIARS_DICE, params={"wild": True})
    assert best.fraction is None
    assert best.bounds.low < Fraction(-7, 258) < best.bounds.high


def test_rounds_whose_secrets_are_shown_are_solved_one_at_a_time():
    source = block("""
        score = 0
        for round in 1..30:
            hidden choose mine in 1..2
            oppose guess in 1..2
            reveal mine
            score += mine * (mine != guess)
        maximize score
    """)
    assert rollin.best(source).fraction == 30 * Fraction(2, 3)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("hidden h = d2\noppose b in [h, 3]\nchoose a in 1..2\nmaximize a == h", "1/2"),
        ("hidden h = d2\noppose b in [h, h + 2]\nchoose a in 1..2\nmaximize a == h", "1"),
        ("hidden h = d2\nif h == 1: oppose b in 1..2\nchoose a in 1..2\nmaximize a == h", "1"),
        (
            "hidden h = d2\nif h == 1: hidden oppose b in 1..2\nchoose a in 1..2\nmaximize a == h",
            "1/2",
        ),
    ],
)
def test_a_side_learns_from_the_choices_that_it_sees_made(source, value):
    assert rollin.best(source).fraction == Fraction(value)


def test_the_strategy_reads_like_a_rule_book():
    report = " ".join(str(rollin.best(POKER)).split())
    assert "With mine = 1: raise 2 times in 3, call 1 time in 3." in report
    assert "the player sees every variable but theirs, and the opponent sees every" in report


def test_one_situation_can_be_asked_about():
    (here,) = rollin.best(POKER).at(mine=1)
    assert list(here.chances) == [Fraction(1, 3), Fraction(2, 3)]
    assert [each.worth.exact for each in here.options] == [Fraction(-5, 6)] * 2
    assert "always" in cli("best", LIARS_DICE, "--at", "theirs=6, bid=(1,6)").stdout


def test_a_rule_is_played_against_an_opponent_who_knows_it():
    honest = {"move": "raise when mine >= 5, else call"}
    assert rollin.best(POKER, rules=honest).by_rule.bounds.exact == 0
    with pytest.raises(rollin.RollinError, match="reads theirs, which the player cannot see"):
        rollin.best(POKER, rules={"move": "raise when theirs < 3, else call"})


def test_a_simulation_draws_the_mixes_and_a_seed_repeats_it():
    source = 'hidden choose a in 1..2\noppose b in 1..2\noutput a named "a"\nmaximize a * (a != b)'
    first, again = (cli_json("sim", source, "--seed", "1") for _ in range(2))
    assert first == again
    assert rollin.simulate(source, seed=1)["a"].mean == pytest.approx(4 / 3, abs=0.006)


def test_a_roll_shows_the_picks_and_no_die_for_them():
    shown = cli("roll", POKER, "--seed", "1").stdout
    assert "the player picks move" in shown and "strategy" not in shown


def test_play_keeps_the_other_secret_until_the_end():
    source = block("""
        hidden theirs = d{701, 702}
        reveal theirs to opponent
        hidden oppose code in [803, 804]
        choose guess in 1..2
        maximize (theirs + code) % 2 + 1 == guess
    """)
    during, after = cli("play", source, "--seed", "1", stdin="1\n").stdout.split("The game ends")
    assert "70" not in during and "80" not in during
    assert "70" in after and "80" in after


def test_a_game_that_is_too_large_is_refused_with_its_size():
    # Each of 18 hands has a choice after each set of the 36 bids but the highest.
    with pytest.raises(rollin.LimitError, match=f"{18 * 2**35:,} situations"):
        rollin.best(LIARS_DICE, params={"sides": 18})


def test_a_game_of_bluff_must_end():
    source = block("""
        repeat:
            hidden choose a in 1..2
            oppose b in 1..2
            reveal a
        until a == b
        maximize a
    """)
    with pytest.raises(rollin.RollinError, match="must end"):
        rollin.best(source)


@pytest.mark.parametrize(
    "source",
    [
        "def guess(s):\n choose a in 1..2\n return a == s\n"
        "hidden oppose b in 1..2\nif b == 1: maximize guess(1)\nmaximize guess(2)",
        "hidden oppose b in 1..2\nif b == 1:\n choose a in 1..2\n if a == 2: maximize false\n"
        " choose c in 1..1\n maximize true\nchoose a in 1..2\nmaximize a == 2",
    ],
)
def test_a_side_cannot_tell_two_choices_apart_by_their_lines(source):
    assert rollin.best(source).fraction == Fraction(1, 2)


def test_each_rule_says_when_it_holds():
    source = "hidden oppose b in 1..2\nchoose a in 1..b + 1\nmaximize a == b"
    assert "With offered = [1, 2, 3]: 2." in str(rollin.best(source))
    source = "hidden h = d2\nreveal h to opponent\nhidden oppose z in 1..h\nchoose a in 1..2"
    assert "With h = 2: 2." in str(rollin.best(source + "\nmaximize (a == h) - z / 100"))


def test_choices_at_once_are_said_to_be_unseen_and_their_table_has_the_mix():
    best = rollin.best("hidden choose a in 1..2\nhidden oppose b in 1..2\nmaximize a * (a != b)")
    assert "the player sees every variable but b" in str(best)
    assert best.decisions[0].table() == {(): {1: Fraction(2, 3), 2: Fraction(1, 3)}}


@pytest.mark.parametrize("whom", ["me", "the player"])
def test_a_secret_is_revealed_only_to_a_side(whom):
    with pytest.raises(rollin.SourceError, match="reveal x to opponent"):
        rollin.best(f"hidden to = d2\nreveal to to {whom}\nchoose a in 1..2\nmaximize a == to")
