"""A program in words reads as plain English, or else quotes its source."""

import pytest
from support import EXAMPLES

import rollin


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("t = pool(1..3)\nwhile len(t) > 0:\n t = without(t, max(t))\n1", "while t is not empty:"),
        ("x = 0\nrepeat:\n x += d6\nuntil x >= 9\nx", "    add d6 to x\nuntil x is at least 9"),
        ("p = 3d6; sum(p) - 3 * count(p == 3)", "end with sum(p) - 3 * count(p == 3)"),
        ("p = 3d6; count(p >= 5)", "the number of dice in p that are at least 5"),
        ("x = 4d6kh3 + 1; x", "set x to 4d6kh3 + 1 (4d6kh3: roll 4d6, keep the highest 3)"),
        ("a, b = 1, 2; a, b = b, a; a", "set a to b and b to a, all at once"),
        ("x = d6; x -= 1 if x > 3 else 2; x", "subtract (1 if x > 3 else 2) from x"),
        ("x = d6; x not in 2..3", "end with whether x is not from 2 to 3"),
        ('choose n "How many?" in 1..3; maximize n', 'pick n from 1 to 3, asked "How many?"'),
    ],
)
def test_a_line_in_words(source, words):
    assert words in rollin.parse(source).reading


@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.dice")), ids=lambda path: path.stem)
def test_no_example_is_read_as_steps_in_brackets(path):
    assert "(take " not in rollin.parse(path).reading
