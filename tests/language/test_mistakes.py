"""Mistakes, and habits from Python and AnyDice, get errors that say what to write."""

import pytest
from support import block, refusal, result

import rollin

VERBS = [rollin.roll, rollin.simulate, rollin.odds]
SMALL = rollin.Limits(steps=50_000, items=5_000, source=20_000)


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("def f(n): return f(n + 1) + f(n)\nf(0)", ["keeps calling itself", "from line 2: f(0)"]),
        ("t = [1]\nwhile len(t) > 0: t += t\nt", ["list grows too long", "line 2"]),
        ('s = "a"\nwhile s != "": s += s\ns', ["text grows too long", "line 2"]),
        (
            block("""
                def g(t): return t[d2 + 1]
                def f():
                  x = g([1, d2])
                  return x + x
                f()
            """),
            ["a list of 2 has no place", "line 1:", "from line 3: g([1, d2])", "from line 5: f()"],
        ),
        ('def f(k): return {2..11: "a"}[k]\nk = d2 + 11\nf(k)', ["no key 1", "2..11", "3: f(k)"]),
        (
            block("""
                def f(x):
                  y = x
                f(1) + 1
            """),
            ["f returns nothing", "return x"],
        ),
        (
            block("""
                def f():
                  if d2 == 3: return 1
                f()
            """),
            ["returned nothing", "from line 3: f()"],
        ),
        ("x = d6\ngiven x > 6\nx", ["given x > 6", "hint"]),
        ("given false\nd6", ["given false", "hint"]),
        ("draw(d2 + 3, 1..3)", ["cannot draw", "not put back"]),
    ],
)
def test_every_verb_gives_the_place_the_calls_and_a_hint(verb, source, parts):
    with pytest.raises(rollin.RollinError) as caught:
        verb(source, limits=SMALL)
    assert [part for part in parts if part not in str(caught.value)] == []


def test_recursion_goes_to_its_limit_and_no_further():
    source = "def f(n): return 0 if n == 1 else 1 + max(0, f(n - 1))\nf({})"
    assert result(source.format(1_000)) == rollin.odds(source.format(1_000)).mean == 999
    assert "(1,000 times)" in refusal(source.format(1_001))


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ("for i in range(6): say i", "0..5"),
        ("for i in range(1, 7): say i", "1..6"),
        ("import random\nd6", "no modules"),
        ("function: best of A { result: A }", "def name"),
        (
            block("""
                loop N over {1..6} {
                 output N
                }
            """),
            "for n in 1..6",
        ),
        ("output [highest 3 of 4d6]", "4d6kh3"),
        ("output 2@4d6", "ranked(p, 2)"),
        ("X: 3d6\noutput X", "x = ..."),
        ('say f"{d6}"', "needs no f"),
        ("t = []\nt.append(1)\nt", "t += [x]"),
        ("t = [1]\nt + 1", "t + [x]"),
        ("def f(x: int): return x\nf(1)", "no types"),
        (
            block("""
                t = [1]
                def f(u): u[0] = 2
                f(t)
                t
            """),
            "own copy",
        ),
        (
            block("""
                n = 0
                def f():
                  n += 1
                  return n
                f()
            """),
            "sets only its own names",
        ),
        ("def f(a): return a\nf(b=1)", "f(a)"),
        ("def f(a=d6): return a\nf()", "only once"),
        ("def f(): return 2d6\nf", "f()"),
        (
            block("""
                def f(n):
                  if n: f(n - 1)
                  say n
                f(2)
            """),
            "while",
        ),
        ("t = (1, 2)\nt[0] = 3\nt", "square brackets"),
        ("output d6\nresult 3", "output too"),
        ("if d2 == 1: output d6", "depends on the dice"),
        ('3d{"a", "b"}', "count("),
        ('2d{"a", "b"}kh1', "highest"),
        (
            block("""
                x = d6
                ask n '? '
                given x > n
                x
            """),
            "before any dice",
        ),
        ("param weapon = 2d6\nweapon", "param weapon()"),
        ("{d2: 1}[1]", "fixed"),
        ("p = 3d6\nsum(p == 6)", "count(p == 6)"),
        ("p = 3d6\nall(p > 3)", "for x in p"),
        ("hand = draw(2, [(1, 2), (3, 4)])\nhand[0]", "sorted(pool)[k]"),
        ("x = 0; for i in 1..3: x += d6", "line of its own"),
        ('max(["a", "bb"], key=len)', "first in a tuple"),
    ],
)
def test_a_mistake_gets_a_hint_that_says_what_to_write(source, hint):
    assert hint in refusal(source).partition("hint: ")[2]


@pytest.mark.parametrize(
    "word",
    ["pool", "sum", "output", "given", "choose", "def", "return", "write", "continue", "named"],
)
@pytest.mark.parametrize("use", ["{}", "{} + 0", "{} -0", "{} if {} else 1", "{} [fire]", "({})"])
def test_new_words_can_still_name_variables(word, use):
    assert result(f"{word} = d6\n{word} += 1\n{use.format(word, word)}", 4) == 5


def test_labels_and_inline_rolls_are_not_lists():
    assert result("2d6[fire] + (d4 + 1)[cold] + max(2d6)[acid]", 1, 2, 3, 4, 5) == 12
    assert result("[[d6]]", 2) == 2
    assert result("[[1, 2], [3, 4]][1][0]") == 3


@pytest.mark.parametrize(
    ("hole", "expected"),
    [
        ("1 / 3:.2f", f"{1 / 3:.2f}"),
        ("2.675:.2f", f"{2.675:.2f}"),
        ("5 / 2:.0f", "2"),
        ("1234567:,", "1,234,567"),
        ("1 / 8:.1%", "12.5%"),
        ("7:03d", "007"),
        ("7:6.2f", "  7.00"),
        ("1 / 3:>6", "   1/3"),
        ("true:>6", "  true"),
        ("'a':^5", "  a  "),
        ("'ab' * 2 + 'c'", "ababc"),
    ],
)
def test_a_format_in_a_string_gives_the_expected_text(hole, expected):
    assert rollin.roll(f'write "{{{hole}}}"').output == expected


def test_a_function_that_talks_keeps_the_order_of_the_dice():
    source = block("""
        def r():
          x = d6
          say "got {x}"
          return x
        say d4 * 100 + r() * 10 + (d2 > 1 and r())
    """)
    assert rollin.roll(source, dice=[1, 2, 2, 3]).output == "got 2\ngot 3\n123\n"
    assert rollin.roll(source, dice=[1, 2, 1]).output == "got 2\n120\n"
    again = block("""
        def play():
          write d6
          if d2 == 1: play()
        play()
    """)
    assert rollin.roll(again, dice=[5, 1, 6, 2]).output == "56"


def test_a_try_that_fails_its_given_says_nothing():
    source = block("""
        say "go"
        x = d6
        say x
        given x == 6
        say "done"
    """)
    assert rollin.roll(source, dice=[1, 2, 6]).output == "go\n6\ndone\n"


def test_a_hand_of_text_is_said_card_by_card_and_choices_can_be_named():
    source = 'cards = ["a", "b", "c"]\nask best "? " in cards\nsay "{best}: {draw(2, cards)}"'
    assert rollin.roll(source, dice=["a", "c"], params={"best": "B"}).output == "b: c, a\n"


@pytest.mark.parametrize(
    "source", ["2d6 vs 1d12", "2d6 vs. 1d12", "d20 + 2 versus 3d6", "4d6kh3 VS 3d6", "d6! vs d8"]
)
def test_versus_is_told_two_spellings_that_work(source):
    with pytest.raises(rollin.SourceError) as caught:
        rollin.parse(source)
    higher, both = (part.split("write ")[1] for part in caught.value.hint.split("; to see"))
    assert rollin.odds(higher).values == (False, True)
    assert len(rollin.odds(both.partition(" (or")[0])) == 2
