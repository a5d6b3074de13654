"""A game in its players' words is as quick as one in numbers, and its strategy is in them too."""

import csv
import io
from fractions import Fraction

import pytest
from oracles import expectimax
from states.paths import forced
from support import DATA, EXAMPLES

import rollin
from rollin.render.charts.strategies import strategy_charts
from rollin.render.strategy import strategy_csv
from rollin.states.writing.source import Source

BLACKJACK = EXAMPLES / "games" / "blackjack.dice"
SPENDING = """free = ITEMS
s = 0
while len(free) > 0:
    die = d6
    choose b in free
    s += die * (b == ITEMS[0])
    free = without(free, b)
maximize s"""
KEEPING = """hand = 4d{ITEMS}
choose kept in subsets(hand)
maximize matches(pool(kept, (4 - len(kept))d{ITEMS}))"""
REROLLING = KEEPING.replace("maximize matches(", "hand = (") + "\nmaximize matches(hand)"


def value_and_calls(source):
    """A game's value, and how often its kernels had to ask Python."""
    calls, table = [], Source.table

    def counting(self, size, fill, is_counted=False):
        return table(self, size, lambda *args: calls.append(1) or fill(*args), is_counted)

    with forced("python"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(Source, "table", counting)
        return rollin.best(source).value, len(calls)


@pytest.mark.parametrize("game", [SPENDING, REROLLING], ids=["list", "pool"])
def test_words_need_python_no_more_than_numbers_do(game):
    words, numbers = (game.replace("ITEMS", str([*each])) for each in ("cbeadf", range(1, 7)))
    assert value_and_calls(words) == value_and_calls(numbers)


@pytest.mark.parametrize("way", ["python", "one core"])
@pytest.mark.parametrize("word", ["w", '"{w}{d2}"'], ids=["in the source", "made by the run"])
@pytest.mark.parametrize(
    "first", ["sorted(t)[0]", "sorted(t, reverse=true)[1]", 'max(pool(t, "c"))', "min(pool(t))"]
)
def test_words_are_sorted_as_the_roller_sorts_them(way, word, first):
    source = f"""t = ["m"]
for i in 1..2:
    choose w in ("z", "B", "b")
    t += [{word}, d{{"y", "a"}}]
    t = without(t, "y")
maximize {first} in ("m", "b2", "B1", "c", "a")"""
    for goal in ("maximize", "minimize"):
        game = source.replace("maximize", goal)
        with forced(way):
            assert rollin.best(game).value == expectimax(game)


@pytest.mark.parametrize("deal", ['d{"A", "K"}', "dealt()", 'draw(1, ["A", "K"])'])
def test_a_list_of_cards_that_nothing_reads_is_in_no_position(deal):
    source = f"""def dealt(): return d{{"A", "K"}}
def pips(card): return 1 if card == "A" else 10
cards, total = [], 0
for i in 1..3:
    card = {deal}
    cards += [card]
    total += pips(card) + len(card)
    choose move in ("hit", "stand")
    if move == "stand": break
maximize total % 5"""
    assert rollin.best(source).decisions[0].variables == ("total", "i")


def test_several_worded_dice_are_still_no_word():
    source = 'card = (d2)d{"A", "K"}\ncards = [card]\nchoose x in 1..2\nmaximize x + len(card)'
    with pytest.raises(rollin.RunError, match="no total"):
        rollin.best(source)


def test_named_boxes_are_worth_what_numbered_ones_are():
    named, numbered = (
        rollin.best(each, params={"boxes": 2})
        for each in (EXAMPLES / "games/yahtzee.dice", DATA / "games/numbered_yahtzee.dice")
    )
    assert named.states == numbered.states
    assert abs(named.bounds.low - numbered.bounds.low) < Fraction(1, 10**9)


def test_each_choice_has_a_heading_of_its_own():
    source = """choose a "Which door?" in 1..2
oppose b "Which door?" in 1..2
choose c in 1..2
choose e "Again:" in 1..2
choose f "Again" in 1..2; choose g "Again" in 1..2
maximize a + b + c + e + f + g"""
    best = rollin.best(source)
    assert [each.heading for each in best.decisions] == [
        *("Which door", "Which door (the opponent)", "Choose c", "Again, line 4"),
        *("Again, line 5 (1 of 2)", "Again, line 5 (2 of 2)"),
    ]
    assert "Which door: always 2." in str(best)
    rows = csv.DictReader(io.StringIO(strategy_csv(best)))
    assert {("1", "choose a"), ("2", "oppose b")} <= {(e["line"], e["choice"]) for e in rows}


def test_blackjacks_card_reads_like_a_casinos():
    best = rollin.best(BLACKJACK)
    shown = [*map(str, range(2, 11)), "A"]
    lines = [line.split() for line in str(best).splitlines()]
    assert lines.count(["total", "\\", "dealer_shows", *shown]) == 4
    assert ["18", *"SDDDDSSHHH"] in lines
    hard, soft, *_ = strategy_charts(best, 1_000)
    assert hard.note == "Play your first two cards, when hand = hard"
    assert soft.across.labels == shown


@pytest.mark.parametrize("position", [{"up": 10, "hand": (2, 10)}, {"up": "10", "hand": (10, "2")}])
def test_a_word_that_looks_like_a_number_can_be_asked_about_as_one(position):
    source = """up, hand = d{"10", "A"}, 2d{"2", "10"}
choose card in hand
maximize card == up"""
    (advice,) = rollin.best(source).at(**position)
    assert [each.value for each in advice.options if each.is_best] == ["10"]
