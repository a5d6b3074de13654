"""Whose die, what luck, and any streaks: each test cries wolf as often as its p-value says."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest
from support import cli, cli_json

import rollin
from rollin.results.fit.order import order_of

D6, SIDES = rollin.odds("d6"), range(1, 7)


def assert_as_often_as_said(chances, least=0.5):
    """Counts move in steps, so a test may flag somewhat less often than it says, but no more."""
    for level in (0.05, 0.25):
        expected, seen = level * len(chances), sum(each <= level for each in chances)
        reach = 3 * math.sqrt(expected * (1 - level))
        assert least * expected - reach <= seen <= expected + reach, (level, seen, expected)


@pytest.mark.parametrize("source", ["d6", "d{1, 1, 2, 9}", "2d4 / 3", "d6 > 4"])
def test_luck_is_the_share_of_all_samples_that_do_no_better(source):
    odds, totals = rollin.odds(source), Counter()
    for rolls in itertools.product(odds.values, repeat=3):
        totals[sum(rolls)] += math.prod(map(odds.chance, rolls))
    for rolls in itertools.combinations_with_replacement(odds.values, 3):
        found, total = rollin.fit(odds, rolls), sum(rolls)
        assert found.mean == pytest.approx(float(Fraction(total) / 3))
        assert found.luck.at_most == pytest.approx(sum(p for t, p in totals.items() if t <= total))
        assert found.luck.at_least == pytest.approx(sum(p for t, p in totals.items() if t >= total))


@pytest.mark.parametrize("hits", [1_380, 1_470, 1_560, 1_650])
def test_the_luck_of_a_large_sample_is_close_to_the_binomial_tail(hits):
    rolls, ways, tail = 30_000, 19**30_000, 0
    for count in range(hits + 1):
        tail, ways = tail + ways, ways * (rolls - count) // (19 * (count + 1))
    luck = rollin.fit("d20 == 20", {True: hits, False: rolls - hits}).luck
    assert luck.method == "approximate"
    assert luck.at_most == pytest.approx(tail / 20**rolls, rel=0.01)


def test_luck_is_unknown_where_a_jackpot_decides_it_and_absent_for_words():
    lottery = "x = d100000\n10**9 if x == 1 else x % 2"
    assert rollin.fit(lottery, {0: 5_000, 1: 5_000}).luck is None
    data = rollin.fit('d{"heads", "tails"}', "H T T H T H H").to_dict()
    assert (data["mean"], data["expected_mean"], data["luck"]) == (None, None, None)


def test_the_report_says_how_unlucky():
    # Of the 216 ways to roll three dice, 4 add up to 4 or less.
    assert "the mean is 1.333, where 3.5 is expected. That is unusually low" in str(
        rollin.fit("d6", [1, 2, 1])
    ).replace("\n  ", " ")
    assert rollin.fit("d6", [1, 2, 1]).luck.at_most == pytest.approx(4 / 216)


@pytest.mark.parametrize(
    ("weights", "size", "runs"),
    [([1] * 6, 30, 150), ([1, 1], 250, 600), ([1] * 20, 300, 600), ([1, 1, 1, 1, 1, 9], 400, 600)],
)
def test_shuffled_rolls_look_out_of_order_only_as_often_as_said(weights, size, runs):
    dice, sides = random.Random(2), range(1, len(weights) + 1)
    samples = (dice.choices(sides, weights, k=size) for _ in range(runs))
    assert_as_often_as_said([order_of([each]).p_value for each in samples], 0.7)


def chain(next_after, size=150):
    dice, rolls = random.Random(3), [1]
    while len(rolls) < size:
        rolls.append(next_after(rolls[-1], len(rolls) / size, dice))
    return rolls


@pytest.mark.parametrize(
    ("next_after", "sign"),
    [
        (lambda last, _, dice: dice.choice([e for e in SIDES if e != last]), "few repeats"),
        (lambda last, _, dice: dice.choice([*SIDES, last, last, last]), "many repeats"),
        (
            lambda _, time, dice: dice.choices(SIDES, [e ** (3 * time - 1.5) for e in SIDES])[0],
            "rising",
        ),
        (lambda last, _, dice: dice.choice([*SIDES, *[(last + 1) % 6 + 1] * 4]), "pairs"),
    ],
)
def test_rolls_that_depend_on_the_past_are_caught_and_keep_their_verdict(next_after, sign):
    found = rollin.fit(D6, rolls := chain(next_after))
    assert (found.order.sign, found.order_p_value < 0.005) == (sign, True)
    counted = rollin.fit(D6, Counter(rolls))
    assert (counted.order_p_value, counted.verdict) == (None, found.verdict)


def test_a_named_column_is_read_downward():
    rows = zip(
        *[chain(lambda last, _, dice: dice.choice([*SIDES, *[last] * 5]))[k:] for k in (0, 50)],
        strict=False,
    )
    text = "Ann,Bo\n" + "".join(f"{a},{b}\n" for a, b in rows)
    assert rollin.fit(D6, text, column="all").order.sign == "many repeats"


def test_a_class_of_fair_dice_has_one_accused_only_as_often_as_said():
    dice, least, accused = random.Random(4), [], 0
    for _ in range(200):
        counts = {name: Counter(dice.choices(SIDES, k=90)) for name in range(30)}
        groups = rollin.fit(D6, counts).groups
        least.append(min(each.adjusted_p_value for each in groups))
        accused += any(each.verdict != "consistent" for each in groups)
    assert_as_often_as_said(least, 1)
    assert accused == sum(each < 0.05 for each in least)


def test_a_loaded_die_in_a_class_is_named_however_the_sheet_is_laid_out(tmp_path):
    dice = random.Random(5)
    rolls = {name: dice.choices(SIDES, k=90) for name in ("Ann", "Bo", "Cy")}
    rolls["Dee"] = dice.choices(SIDES, [1, 1, 1, 1, 1, 4], k=90)
    lines = {
        "long": ["Name,Roll", *(f"{name},{roll}" for name in rolls for roll in rolls[name])],
        "wide": [",".join(map(str, row)) for row in [rolls, *zip(*rolls.values(), strict=True)]],
        "lines": [f"{name}: {' '.join(map(str, each))}" for name, each in rolls.items()],
        "tally": ["Name,1,2,3,4,5,6"]
        + [",".join(map(str, [name, *map(each.count, SIDES)])) for name, each in rolls.items()],
    }
    options = {"long": ["name"], "wide": ["column"], "lines": ["A"], "tally": ["Name", "--counts"]}
    alone = [rollin.fit(D6, each).p_value for each in rolls.values()]
    for layout, text in lines.items():
        (file := tmp_path / f"{layout}.csv").write_text("\n".join(text))
        groups = cli_json("fit", "d6", file, "--by", *options[layout])["groups"]
        assert [(each["name"], each["rolls"]) for each in groups] == [(name, 90) for name in rolls]
        assert [each["p_value"] for each in groups] == alone
        assert [each["verdict"] for each in groups] == ["consistent"] * 3 + ["inconsistent"]
    assert "Not consistent: Dee." in str(rollin.fit(D6, rolls))


def test_several_files_are_one_sample(tmp_path):
    first, second, joined = (tmp_path / f"{name}.csv" for name in ("a", "b", "both"))
    first.write_text("Trial,Roll\n1,3\n2,6\n3,6\n")
    second.write_text("Trial,Roll\n1,1\n2,6\n")
    joined.write_text(first.read_text() + second.read_text())
    data = cli_json("fit", "d6", "+", "0", first, second, "--by", "file")
    assert [each["rolls"] for each in data["groups"]] == [3, 2]
    assert data["outcomes"] == cli_json("fit", "d6", joined)["outcomes"]
    assert rollin.fit(D6, [first, second]).seen.counts == {1: 1, 3: 1, 6: 3}
    with pytest.raises(rollin.InputError, match=r"a\.csv is given twice"):
        rollin.fit(D6, [first, first])
    assert f"{second}: 2 rolls from column Roll" in " ".join(
        cli("fit", "d6", first, second).stdout.split()
    )


def test_pandas_holds_rolls_or_counts():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"Name": ["Ann", "Bo", "Ann"], "Roll": [3, 6, 6]})
    for rolls in (frame, frame["Roll"], frame["Roll"].value_counts(), frame.groupby("Roll").size()):
        assert rollin.fit(D6, rolls).seen.counts == {3: 1, 6: 2}
    assert [each.rolls for each in rollin.fit(D6, frame, by="Name").groups] == [2, 1]
    with pytest.raises(rollin.InputError, match="rolls, or counts"):
        rollin.fit(D6, frame["Roll"][1:])
