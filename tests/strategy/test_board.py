"""The board of a game in play is drawn from its own variables."""

import pytest
from support import block, cli

import rollin
from rollin.api.playing.playthrough import Playthrough
from rollin.generators.by_hand import ByHand
from rollin.results.board import HeldDice, NamedRoll

SIXES = block("""
    names = ["low", "full house"]
    score, used = 0, []
    for round_number in 1..2:
        hand = 3d6
        for throw in 1..2:
            choose keep "Keep which, with {score} so far?" in subsets(hand)
            hand = pool(keep, (3 - len(keep))d6)
        choose box "Score in" in names
        used += [box]
        score += sum(hand) if box == "full house" else 1
    maximize score
""")


def scene(source, faces, *options):
    """The scene after these options have been taken."""
    playthrough, picks = Playthrough(rollin.best(source)), []
    for option in options:
        picks.append(list(playthrough.scene(ByHand(faces), picks).asked.options).index(option))
    return playthrough.scene(ByHand(faces), picks)


def test_kept_dice_stay_kept_and_a_reward_has_its_running_total():
    faces = [6, 2, 5, 1, 3, 4, 4, 1]
    assert scene(SIXES, faces, (6, 5)).asked.hand == HeldDice("hand", [5, 6, 1], 6, kept=2)
    later = scene(SIXES, faces, (6, 5), (6, 5), "full house")
    assert later.asked.title == "Keep which, with 14 so far?"
    assert dict(later.board.table) == {
        "score": "14",
        "used": "full house",
        "round number": "2",
        "throw": "1",
    }
    assert [each.name for each in later.events if isinstance(each, NamedRoll)] == ["hand"] * 4


def test_a_list_is_left_off_the_board_only_if_it_is_nothing_but_options():
    source = "mine = [1, d2 + 1]\nmoves = [e for e in mine]\nif d2 > 0: moves = mine\n"
    source += "choose m in moves\nmaximize m * sum(mine)"
    assert scene(source, [1, 1]).board.table == [("mine", "1, 2")]


def test_what_a_function_returned_is_on_the_board_under_its_variables_name():
    source = "def turn():\n    x = d6\n    choose k in (0, 1)\n    return x if k else d6\n"
    source += "first = turn()\nsecond = turn()\nmaximize first * second"
    assert scene(source, [5, 2], 1).board.table == [("first", "5")]


def test_what_is_hidden_is_shown_only_at_the_end():
    source = (
        "mine = d6\nhidden theirs = d20\nchoose call in (0, 1)\nmaximize call * (mine > theirs)"
    )
    during, after = scene(source, [4, 17]), scene(source, [4, 17], 1)
    assert "17" not in repr([*during.events[1:], during.board])
    assert dict(during.board.table) == {"theirs": "?"}
    assert [(each.name, each.terms[0].total) for each in after.over.hidden] == [("theirs", 17)]


@pytest.mark.parametrize(
    ("goal", "face", "headline"),
    [
        ("maximize x > 3", 5, "You win"),
        ("minimize x > 3", 5, "You lose"),
        ("maximize 3/2 if x > 3 else -1", 5, "You win 3/2 (1.5)"),
        ("maximize 2 if x > 3 else -x", 3, "You lose 3"),
        ("maximize (x > 3) - (x < 3)", 3, "It is a draw"),
        ("oppose y in 3..4\nmaximize x - y", 2, "The opponent wins 2"),
        ("oppose y in 3..4\nmaximize (x > y) - (x < y)", 6, "You win"),
        ("oppose y in 3..4\nmaximize 100 - x * y", 2, "You end with 92"),
        ("maximize -x", 2, "You end with -2"),
        ("minimize x", 2, "Final x: 2"),
    ],
)
def test_the_end_says_who_won_only_where_the_goal_does(goal, face, headline):
    assert scene(f"x = d6\nchoose c in 1..2\n{goal}", [face], 1).over.headline == headline


def test_the_terminal_takes_dice_and_several_words_and_undoes_a_move():
    source = 'choose a in subsets(pool(2, 5, 5))\nchoose b in ("low", "full house")\n'
    source += 'maximize sum(a) + 100 * (b == "full house")'
    said = cli("play", source, stdin="undo [2]\nundo\n[5] [2] Full House\n")
    assert said.stderr.count("will not do") == 1
    assert "That move is undone." in said.stdout
    assert "The game ends with 107." in said.stdout
    assert "Your choices cost 5 in all." in said.stdout


def test_a_prompt_can_show_only_a_variable():
    with pytest.raises(rollin.SourceError, match="can only show a variable"):
        rollin.best('x = d6; choose k "Keep {x + 1}?" in (0, 1); maximize k * x')
