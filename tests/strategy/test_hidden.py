"""Games with `hidden` and `reveal` are solved using only what the player can see."""

import itertools
import json
import random
import re
from fractions import Fraction
from textwrap import dedent

import pytest
from states.paths import forced, holds
from support import EXAMPLES, block, cli, cli_json, refusal

import rollin

MONTY, BLACKJACK = (EXAMPLES / "games" / f"{name}.dice" for name in ("monty_hall", "blackjack"))


class Writer:
    """Writes a game twice: for Rollin, and as Python that calls `see` with all that is seen."""

    def __init__(self, seed):
        self.pick = random.Random(seed).choice
        self.source, self.python, self.hidden = [], [], set()
        self.add("a, b, c = 0, 0, 0")
        self.hide("x", self.pick(["d2", "d3"]))
        self.hide("y", "0")
        for _ in range(2):
            for _ in range(self.pick([1, 2, 2, 3])):
                self.pick([self.roll, self.secret, self.reveal, self.coin, self.leave, self.loop])()
            self.choose()
        self.add(f"maximize ({self.term('xy')} + c) % 3 + (b == {self.term('xy')}) * 2 - c / 4")

    def add(self, line, python=None):
        self.source.append(line)
        self.python.append(python or line.replace("maximize", "return"))

    def term(self, names):
        return self.pick(list(names))

    def hide(self, name, value):
        self.add(f"hidden {name} = {value}", f"{name} = {value}")
        self.hidden.add(name)

    def roll(self):
        line = f"a = (a + d2 + {self.term('bc')}) % 2"
        self.add(line, f"{line}; see(a)")

    def secret(self):
        self.hide("y", f"({self.term('xy')} + {self.term('abc')} * d2) % 3")

    def reveal(self):
        self.hide("hint", f"{self.term('xy')} {self.pick(['>', '==', '!='])} {self.term('ab12')}")
        test = self.pick(["", "if c: ", "if x == 1: ", "if a == 0: "])
        self.add(f"{test}reveal hint", f"{test}see({len(self.source)}, hint)")

    def coin(self):
        self.add("if d2 == 1: y = x; a = 1")
        self.python.append("see(a)")

    def leave(self):
        self.add(f"if {self.term('xy')} + {self.term('ab')} == 3: maximize {self.pick([0, 2])}")

    def loop(self):
        self.add("while y < 2: y += d2")

    def choose(self):
        name, options = self.pick("bc"), self.pick(["[0, 1]", "[1, 2]", "[0, 1 + x % 2]"])
        self.add(f"choose {name} in {options}", f"{name} = choose({len(self.source)}, {options})")


def every_path(python):
    """Each way that a game can go: its chance, its result, and each choice with what was seen."""
    body = re.sub(r"\bd(\d)\b", r"roll(\1)", "\n    ".join(python)).replace("/ 4", "/ Fraction(4)")
    names = {"Fraction": Fraction}
    exec(f"def game(roll, choose, see):\n    {body}", names)
    waiting = [()]
    for script in waiting:
        steps, seen, choices, chance = list(script), [], [], [Fraction(1)]

        def branch(ways, script=script, steps=steps):
            if not steps:
                waiting.extend((*script, way) for way in range(ways))
            return steps.pop(0)

        def roll(sides, chance=chance, branch=branch):
            chance[0] /= sides
            return 1 + branch(sides)

        def choose(line, options, seen=seen, choices=choices, branch=branch):
            choices.append(((*seen, line, *options), way := branch(2)))
            seen.append((line, way, *options))
            return options[way]

        try:
            result = names["game"](roll, choose, lambda *values, seen=seen: seen.append(values))
        except IndexError:
            continue
        yield chance[0], result, choices


def by_trying_every_strategy(python):
    """A strategy has an option for each history. None if there are too many strategies."""
    worths = {}
    for chance, result, choices in every_path(python):
        worths[tuple(choices)] = worths.get(tuple(choices), 0) + chance * result
    histories = list({history for choices in worths for history, _ in choices})
    if len(histories) > 11:
        return None
    numbered = [([(histories.index(h), way) for h, way in each], w) for each, w in worths.items()]
    return max(
        sum(worth for choices, worth in numbered if all(ways[at] == way for at, way in choices))
        for ways in itertools.product((0, 1), repeat=len(histories))
    )


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 120, 30))
def test_a_generated_game_is_worth_its_best_strategy_that_uses_only_what_is_seen(first):
    tried = blind = 0
    for game in map(Writer, range(first, first + 30)):
        if (value := by_trying_every_strategy(game.python)) is not None:
            source = "\n".join(game.source)
            assert rollin.best(source).fraction == value, source
            assert rollin.odds(source).mean_bounds.exact == value, source
            tried += 1
            blind += rollin.best(source.replace("hidden ", "")).fraction > value
    assert tried >= 12
    assert blind >= 8


@pytest.mark.parametrize("way", ["python", "two cores", "boxed"])
@pytest.mark.parametrize("method", ["beliefs", "bounds"])
def test_monty_hall_is_won_two_times_in_three(way, method):
    with forced(way):
        assert holds(rollin.best(MONTY, method=method).bounds, Fraction(2, 3))
        assert rollin.odds(MONTY).chance(True) == Fraction(2, 3)


def test_blackjack_has_its_value_and_its_simulation_agrees():
    assert round(float(rollin.best(BLACKJACK).value), 11) == -0.01086742275
    found = rollin.simulate(BLACKJACK, 400_000, seed=3)
    assert abs(found.mean + 0.01086742275) < 4 * found.standard_error < 0.01


@pytest.mark.parametrize(
    ("source", "value"),
    [
        # What was seen is remembered, although the variable has been set anew.
        ("a = d6; hidden b = a + d2; a = 0\nchoose g in 2..8\nmaximize g == b", Fraction(1, 2)),
        # How often a loop ran would tell the secret.
        (
            block("""
                hidden h = d4; n = 0
                while true:
                 n += 1
                 if n == h: break
                choose g in 1..4
                maximize g == n
            """),
            Fraction(1, 4),
        ),
        # Which choice is put tells of it.
        (
            block("""
                hidden h = d4
                if h > 2: choose g in 1..4
                else: choose g in 1..4
                maximize g == h
            """),
            Fraction(1, 2),
        ),
        # A hidden loop may have no bound on its passes.
        (
            block("""
                repeat: hidden h = d6
                until h > 3
                choose g in 1..6
                maximize g == h
            """),
            Fraction(1, 3),
        ),
        (
            block("""
                def peek(c):
                 hint = c > 3
                 reveal hint
                hidden h = d6
                peek(h)
                choose g in 1..6
                maximize g == h
            """),
            Fraction(1, 3),
        ),
        (
            block("""
                hidden p = 2d6
                reveal p
                choose g in 1..6
                maximize g == max(p)
            """),
            1,
        ),
        (
            block("""
                hidden h = d2
                choose a in 1..2
                oppose b in 1..2
                maximize (a == h) - (b == h)
            """),
            0,
        ),
        ("hidden, reveal = d2, 1\nchoose g in 1..2\nmaximize g == hidden * reveal", 1),
        ("HIDDEN  h = d3\r\nReveal h\r\nchoose g in 1..3\r\nmaximize g == h", 1),
    ],
)
def test_a_small_game_has_the_value_worked_out_by_hand(source, value):
    assert rollin.best(source).value == value


def test_a_binary_search_finds_one_of_seven_in_seventeen_sevenths_of_a_guess():
    source = """
        hidden secret = d7
        guesses = 0
        for turn in 1..4:
            choose guess in 1..7
            guesses += 1
            if guess == secret:
                minimize guesses
            is_higher = secret > guess
            reveal is_higher
        minimize guesses + 9
    """
    best = rollin.best(dedent(source))
    assert best.value == Fraction(1 + 2 * 2 + 4 * 3, 7)
    assert "1..3 alike" in str(best)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            block("""
                choose a in 1..2
                hidden s = a
                oppose b in 1..2
                maximize s == b
            """),
            "cannot be hidden",
        ),
        (
            block("""
                hidden a = 0
                choose a in 1..2
                oppose b in 1..2
                maximize a == b
            """),
            "cannot be hidden",
        ),
        (
            block("""
                hidden h = d2
                say "it is {h}"
                choose a in 1..2
                maximize a == h
            """),
            "reveal it first",
        ),
        (
            block("""
                hidden h = d2
                reveal h + 1
                choose a in 1..2
                maximize a
            """),
            "only a name",
        ),
        (
            block("""
                hidden h = d2
                repeat:
                 s = d6 <= 2 * h
                 reveal s
                 choose go in 0..1
                until go
                maximize h
            """),
            "beliefs seem to have no end",
        ),
    ],
)
def test_what_cannot_be_solved_is_refused(source, words):
    assert words in refusal(source)


def test_outside_a_game_the_words_change_nothing():
    assert rollin.odds("hidden x = d4\nreveal x\nresult x").mean == Fraction(5, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "args",
    [
        ["best"],
        ["odds"],
        ["sim", "-n", "9"],
        ["best", "--at", "door=1"],
        ["best", "--json"],
        ["odds", "--json"],
        ["sim", "--json"],
    ],
)
def test_each_value_comes_with_what_is_seen(args):
    said = " ".join(cli(args[0], MONTY, *args[1:]).stdout.split())
    assert "the player sees every variable but car and goats" in said


def test_a_game_with_no_secret_says_that_all_is_seen():
    source = block("""
        param n = 2
        car = d3
        choose door in 1..n
        maximize door == car
    """)
    for verb in ("best", "odds"):
        said = " ".join(cli(verb, source, "--set", "n=2..3").stdout.split())
        assert "the player sees every variable, but" in said
    assert "every variable" in json.loads(cli("best", source, "--json").stdout)["play"]


def test_play_shows_no_hidden_die():
    source = block("""
        a = d4
        hidden h = d{71, 72}
        if h + d{81, 82} > 0: b = h % 2
        reveal b
        choose g in 0..1
        maximize g == h % 2
    """)
    said = cli("play", "b = 0\n" + source, "--seed", 1, stdin="1\n").stdout
    before, _, after = said.partition("The game ends")
    assert re.search(r"a: \[\d\]\n  Revealed: b is \d", before)
    assert not re.search("[78][12]", before)
    assert re.search(r"What was hidden:\n  h: \[7[12]\]", after)


GUESSING = """
hidden secret = d4
tries = 0
repeat:
    choose guess in 1..4
    tries += 1
    is_right = guess == secret
    reveal is_right
until is_right
minimize tries
"""


def test_a_position_is_asked_about_by_its_odds_as_the_hint_words_them():
    hint = cli("best", GUESSING, "--at", "tries=0").stderr
    assert "no choice depends on tries" in hint
    position = hint.partition("one position is ")[2].strip()
    (found,) = cli_json("best", GUESSING, "--at", position)["at"]
    assert {each["value"] for each in found["options"]} == {2.5}


def test_a_rules_losses_are_told_apart_by_their_odds():
    report = str(rollin.best(GUESSING, rules={"guess": "max(1, tries)"}))
    assert "odds of secret = 2..4 alike" in report.partition("The best strategy")[0]
