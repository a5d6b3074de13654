"""`rollin fit` reads real rolls as people save them, and tests them against the odds."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest
from support import cli, cli_json

import rollin

ROLLS = [3, 6, 1, 1, 4, 6, 2, 6, 5, 3, 6, 6]
COUNTS = Counter(ROLLS)


def lines(pattern, values=ROLLS):
    return "".join(
        pattern.format(each, n=at, count=COUNTS[each]) + "\n" for at, each in enumerate(values, 1)
    )


@pytest.mark.parametrize(("source", "size"), [("d6", 5), ("d2", 12), ("d{1, 1, 2, 3}", 8)])
def test_a_small_samples_p_value_is_that_of_listing_every_sample(source, size):
    odds, chances = rollin.odds(source), Counter()
    for rolls in itertools.combinations_with_replacement(odds.values, size):
        counts = Counter(rolls)
        ways = math.factorial(size) // math.prod(map(math.factorial, counts.values()))
        statistic = sum(Fraction(n**2) / odds.chance(face) for face, n in counts.items())
        chances[statistic, rolls] = ways * math.prod(map(odds.chance, rolls))
    for statistic, rolls in chances:
        tail = sum(chance for (other, _), chance in chances.items() if other >= statistic)
        assert rollin.fit(odds, rolls).p_value == pytest.approx(float(tail), rel=1e-9)


def test_weldons_dice_have_pearsons_chi_square():
    """Weldon's 26,306 throws of twelve dice showed a 5 or a 6 on 106,602 of the 315,672."""
    found = rollin.fit("d6 >= 5", {True: 106_602, False: 315_672 - 106_602})
    assert found.chi_square == pytest.approx((106_602 - 105_224) ** 2 / (315_672 * 2 / 9))
    assert found.p_value == pytest.approx(math.erfc(math.sqrt(found.chi_square / 2)))
    assert found.verdict == "inconsistent"


@pytest.mark.parametrize(("faces", "size"), [(6, 12), (20, 30), (6, 120)])
def test_a_fair_die_is_seldom_accused_and_a_loaded_one_is(faces, size):
    dice, odds, sides = random.Random(1), rollin.odds(f"d{faces}"), range(1, faces + 1)
    fair = [rollin.fit(odds, dice.choices(sides, k=size)).p_value for _ in range(100)]
    assert sum(p < 0.05 for p in fair) <= 10
    loaded = dice.choices(sides, [1] * (faces - 1) + [3 * faces], k=size)
    assert rollin.fit(odds, loaded).verdict == "inconsistent"


def test_the_command_judges_rolls_from_a_file_or_standard_input(tmp_path):
    (file := tmp_path / "rolls.csv").write_bytes(
        ("Name,Roll\r\n" + lines("Jos\xe9,{}")).encode("cp1252")
    )
    data = cli_json("fit", "d6", file)
    assert (data["rolls"], data["chi_square"], data["degrees_of_freedom"]) == (12, 6, 5)
    assert data["verdict"] == "too few"
    said = cli("fit", "d6", "-", "--plot", tmp_path / "a.svg", stdin=lines("{}") * 9).stdout
    assert said.startswith("108 rolls from lines 1 to 108.\nThese 108 rolls are not consistent")
    assert "expected" in (tmp_path / "a.svg").read_text()
