"""A function that takes a roll is the function written out: in odds, in dice and in its kernel."""

import re
from fractions import Fraction

import pytest

import rollin
from rollin.errors import RollinError
from rollin.limits import DEFAULT_LIMITS
from rollin.simulator.compiler.program import compile_program

ATTACK = (
    "def attack(bonus{}):\n  natural = d20\n"
    "  return {roll} + {roll} if natural == 20 else {roll} if natural + bonus >= 15 else 0\n"
)
TAKER = ATTACK.format(", damage() = d8", roll="damage()")


def written_out(roll, more=""):
    return ATTACK.format(more, roll=f"({roll})")


TURN = (
    "def turn({}):\n  t = 0\n  repeat:\n    r = {}\n    if r == 1: return 0\n    t += r\n"
    "    choose stop in 0..1\n  until stop or t > 20\n  return t\nn = 2 + 2 * d2\n"
)
TWINS = {
    "dice": (TAKER + "attack(7, 2d6 + d4)", written_out("2d6 + d4") + "attack(7)"),
    "by keyword": (TAKER + "attack(damage=d6, bonus=d4)", written_out("d6") + "attack(d4)"),
    "a default": (TAKER + "attack(7)", written_out("d8") + "attack(7)"),
    "a name that the function has too": (
        TAKER + "natural = d4\nattack(7, d6 + natural)",
        written_out("d6 + n", ", n") + "natural = d4\nattack(7, natural)",
    ),
    "passed on": (
        TAKER + "def both(hit()): return attack(7, hit()) + attack(2, hit())\nn = d2\nboth((n)d4)",
        written_out("(n)d4", ", n") + "def both(n): return attack(7, n) + attack(2, n)\n"
        "n = d2\nboth(n)",
    ),
    "passed on with more": (
        TAKER + "def smite(n, hit()): return attack(7, hit() + (n)d8)\nk = d2\nsmite(2, d6 + k)",
        written_out("d6 + k + 2d8", ", k") + "k = d2\nattack(7, k)",
    ),
    "within itself": (
        "def twice(r()): return r() + r()\ntwice(twice(d4))",
        "(d4 + d4) + (d4 + d4)",
    ),
    "pools": (
        "def hits(p()): return count(p() >= 5) + max(p())\nhits(3d6)",
        "count(3d6 >= 5) + max(3d6)",
    ),
    "a pool that it reads": (
        "def twice(r()): return r() + r()\np = 3d4\ntwice(max(p) + d2)",
        "p = 3d4\n(max(p) + d2) + (max(p) + d2)",
    ),
    "a comprehension inside": (
        "def best(n, r()): return max([r() for i in 1..n])\ni = d2\nbest(3, d6 + i)",
        "k = d2\nmax([d6 + k for i in 1..3])",
    ),
    "a comprehension outside": (
        TAKER + "sum(attack(7, d(s)) for s in [4, 6])",
        written_out("d(s)", ", s") + "sum(attack(7, s) for s in [4, 6])",
    ),
    "recursion": (
        "def many(n, r()): return 0 if n == 0 else r() + many(n - 1, r())\nk = 2\nmany(d3, (k)d4)",
        "def many(n): return 0 if n == 0 else 2d4 + many(n - 1)\nmany(d3)",
    ),
    "recursion that swaps its rolls": (
        "def f(n, a(), b()): return 0 if n == 0 else a() + f(n - 1, b(), a())\nf(3, d4, d6)",
        "d4 + d6 + d4",
    ),
    "a variable of its name": ("def f(r()):\n  r = r()\n  return r * r\nf(d6)", "r = d6\nr * r"),
    "a game": (
        TURN.format("die()", "die()") + "maximize turn(d(n))",
        TURN.format("", "d(n)") + "maximize turn()",
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_it_has_the_odds_and_the_dice_of_the_program_written_out(name):
    ours, twin = TWINS[name]
    assert list(rollin.odds(ours)) == list(rollin.odds(twin))
    for seed in range(30):
        assert rollin.roll(ours, seed=seed).result == rollin.roll(twin, seed=seed).result
    assert list(rollin.simulate(ours, 3000, seed=1)) == list(rollin.simulate(twin, 3000, seed=1))


@pytest.mark.parametrize("name", ["dice", "a default", "passed on", "a pool that it reads"])
def test_its_kernel_is_no_longer(name):
    programs = (rollin.parse(each).program for each in TWINS[name])
    ours, twin = (compile_program(each, DEFAULT_LIMITS, "default", False) for each in programs)
    assert ours.text.count("\n") <= twin.text.count("\n")


def test_a_game_has_no_more_positions():
    ours, twin = map(rollin.best, TWINS["a game"])
    assert (ours.value, ours.states) == (twin.value, twin.states)


def test_a_function_that_returns_from_a_loop_of_choices_has_odds():
    game = TURN.format("", "d4") + "s = 0\nfor i in 1..{}: s += turn()\nmaximize s"
    for source in map(game.format, (1, 2)):
        assert rollin.odds(source).mean == rollin.best(source).value


def test_a_param_can_be_the_roll():
    source = TAKER + "param weapon() = d4\nattack(7, weapon())"
    assert rollin.odds(source, params={"weapon": "2d6"}).mean == 7 * Fraction(12 + 2, 20)


def test_dice_for_a_plain_parameter_are_rolled_once():
    assert [
        each.value for each in rollin.odds("def f(a, b()): return a + a + 0 * b()\nf(d3, d2)")
    ] == [2, 4, 6]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def f(r()): return r + 1\nf(d6)", "write r() to roll it"),
        ("r = 2\ndef f(r()): return r\nf(d6)", "write r() to roll it"),
        ("def f(r()): return r()\ndef g(r()): return f(r)\ng(d6)", "or to pass it on"),
        ("def f(r): return r()\nf(d6)", "write r() in the def line"),
        ("def f(r=d6): return r\nf()", "write r() here"),
        ("def f(r()): return r(2)\nf(d6)", "r is a roll, and takes no values"),
        ("def f(r()): return r()\nf(r()=d6)", "no brackets: r=..."),
        ("def f(r()): return r()\nf()", "f needs a value for r"),
        ("def f(r()): r() + 1\nf(d6)", "never used"),
        ("def f(r()): x = r()\nf(d6) + 1", "f returns nothing"),
        ("def f(r(), R()): return r()\n1", "R is named twice"),
        ("def f(a, r() = d6 + a): return r()\nf(1)", "a default cannot use a parameter"),
        ("def f(n, r()): return f(n - 1, r() + 1) if n else r()\nf(3, d6)", "would grow"),
        ("def f(r()): return r()\nf(1 / (d2 - 1))", "called from line 2"),
    ],
)
def test_a_slip_is_explained(source, words):
    with pytest.raises(RollinError, match=re.escape(words)):
        rollin.odds(source)
