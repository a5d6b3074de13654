"""Stat blocks, each beside the same program written out with plain variables."""

import pytest
from oracles import compiles, counted, expectimax, fractions_of

import rollin

OGRE = 'ogre = {"name": "Ogre", "hp": 19, "ac": 11}\n'
MONSTERS = (
    'monsters = [{"name": "Ogre", "hp": 19, "ac": 11}, {"ac": 15, "name": "Imp", "hp": 7}, '
    '{"hp": 9, "ac": 12, "name": "Wolf"}]\n'
)
TWINS = {
    "a key": (OGRE + 'result ogre["hp"] - d6', "19 - d6"),
    "no variable": ('{"name": "Ogre", "hp": d6}["hp"]', "d6"),
    "another key's dice": ('{"name": d{"a", "b"}, "hp": d6}["hp"]', "a = d2; result d6"),
    "a truth": ('b = {"flies": d2 == 1, "hp": 3}; result b["flies"], b["hp"]', "d2 == 1, 3"),
    "a rolled row": (MONSTERS + 'result monsters[d3 - 1]["ac"]', "[11, 15, 12][d3 - 1]"),
    "a named row": (
        MONSTERS + 'm = monsters[d3 - 1]; result m["name"], m["hp"] + d(m["ac"])',
        'i = d3 - 1; result ["Ogre", "Imp", "Wolf"][i], [19, 7, 9][i] + d([11, 15, 12][i])',
    ),
    "a fight": (
        OGRE + 'n = 0\nwhile ogre["hp"] > 0:\n  n += 1\n  if d20 >= ogre["ac"] - 10: '
        'ogre["hp"] -= d8\nresult n',
        "hp = 19; n = 0\nwhile hp > 0:\n  n += 1\n  if d20 >= 1: hp -= d8\nresult n",
    ),
    "two changes": (
        OGRE
        + 'for i in 1..3:\n  ogre["hp"] -= d(ogre["ac"])\n  ogre["ac"] -= d2\nresult ogre["hp"]',
        "hp = 19; ac = 11\nfor i in 1..3:\n  hp -= d(ac)\n  ac -= d2\nresult hp",
    ),
    "a party": (
        MONSTERS + 'for i in 1..3: monsters[d3 - 1]["hp"] -= d6\n'
        'result sum(m["hp"] > 5 and m["ac"] < 15 for m in monsters), len(monsters)',
        "hp = [19, 7, 9]; ac = [11, 15, 12]\nfor i in 1..3: hp[d3 - 1] -= d6\n"
        "result sum(hp[i] > 5 and ac[i] < 15 for i in 0..2), 3",
    ),
    "dice in written order": (
        't = [{"a": d4, "b": d6, "c": "x"}, {"c": "y", "b": d8, "a": d3}]\n'
        'result t[1]["a"], t[1]["b"], t[0]["b"]',
        "a = d4; b = d6; c = d8; e = d3; result e, c, b",
    ),
    "fractions": (
        't = [{"n": "a", "cr": 2}, {"n": "b", "cr": 1/4}]; result t[d2 - 1]["cr"] * d2',
        "[2, 1/4][d2 - 1] * d2",
    ),
    "nested": (
        'h = {"name": "H", "bag": [1, 2], "arm": {"name": "axe", "die": 6}}\n'
        'for i in 1..2:\n  h["bag"][d2 - 1] += d(h["arm"]["die"])\n  h["arm"]["die"] -= 1\n'
        '  h["bag"] += [d2]\nresult sum(h["bag"])',
        "bag = [1, 2]; die = 6\nfor i in 1..2:\n  bag[d2 - 1] += d(die)\n  die -= 1\n"
        "  bag += [d2]\nresult sum(bag)",
    ),
    "by name": (
        'b = {"ogre": {"hp": 9, "size": "L"}, "imp": {"size": "S", "hp": 2}}\n'
        'for i in 1..2: b[d{"ogre", "imp"}]["hp"] -= d2\nresult b["ogre"]["hp"], b["imp"]["size"]',
        'hp = [9, 2]\nfor i in 1..2: hp[d2 - 1] -= d2\nresult hp[0], "S"',
    ),
    "functions": (
        OGRE + 'def hurt(m, n):\n  m["hp"] -= n\n  return m\n'
        'def blow(m):\n  r = d4\n  if r == 4: return m["hp"] % 3\n  return r\n'
        'for i in 1..3: ogre = hurt(ogre, blow(ogre))\nresult ogre["hp"]',
        "def blow(hp):\n  r = d4\n  if r == 4: return hp % 3\n  return r\n"
        "hp = 19\nfor i in 1..3: hp -= blow(hp)\nresult hp",
    ),
    "a growing list": (
        't = []\nfor i in 1..d3: t += [{"name": "rat", "hp": d4}]\n'
        't = [m for m in t if m["hp"] > 1]\ns = 0\nfor m in t: s += m["hp"]\nresult s, len(t)',
        "t = []\nfor i in 1..d3: t += [d4]\nt = [m for m in t if m > 1]\nresult sum(t), len(t)",
    ),
    "made by a comprehension": (
        't = [{"id": i, "name": "rat", "hp": d4} for i in 1..d3]\nresult t[-1]["hp"] + t[-1]["id"]',
        "t = [d4 for i in 1..d3]\nresult t[-1] + len(t)",
    ),
    "one or the other": (
        'm = {"n": "a", "hp": d4} if d2 == 1 else {"hp": d6, "n": "b"}\nresult m["n"], m["hp"]',
        'n = "a" if d2 == 1 else "b"\nresult n, d4 if n == "a" else d6',
    ),
    "a key that varies": (
        't = {"a": 1, "b": 2}\nfor i in 1..3: t[d{"a", "b"}] += 1\nt["a"] += 1\nresult t["a"]',
        "t = [1, 2]\nfor i in 1..3: t[d2 - 1] += 1\nresult t[0] + 1",
    ),
    "recursion": (
        OGRE + 'def swings(m):\n  if m["hp"] <= 0: return 0\n  m["hp"] -= 5 + d2\n'
        "  return 1 + swings(m)\nresult swings(ogre)",
        "def swings(hp):\n  if hp <= 0: return 0\n  hp -= 5 + d2\n  return 1 + swings(hp)\n"
        "result swings(19)",
    ),
    "keys": (OGRE + 'result count(2d{"hp", "mp"} in ogre) + len(ogre)', "count(2d2 == 1) + 3"),
}


@pytest.mark.parametrize(("source", "twin"), TWINS.values(), ids=TWINS)
def test_a_block_has_the_odds_and_the_dice_of_plain_variables(source, twin):
    assert fractions_of(source) == fractions_of(twin)
    for seed in range(5):
        assert repr(rollin.roll(source, seed=seed).result) == repr(
            rollin.roll(twin, seed=seed).result
        )
    if compiles(twin):
        assert compiles(source)
        assert counted(source, 300, True) == counted(twin, 300, False)


GAME = MONSTERS + (
    'hero = {"name": "Al", "hp": 6, "gold": 0}\nfor turn in 1..2:\n  choose m in monsters\n'
    '  if d20 >= m["ac"]: hero["gold"] += m["hp"]\n  else: hero["hp"] -= m["hp"] // 3\n'
    'maximize hero["gold"] * (hero["hp"] > 0)'
)


def test_a_position_is_shown_by_its_keys():
    twin = (
        "hp = 6; gold = 0\nfor turn in 1..2:\n  choose i in 0..2\n  size = [19, 7, 9][i]\n"
        "  if d20 >= [11, 15, 12][i]: gold += size\n  else: hp -= size // 3\n"
        "maximize gold * (hp > 0)"
    )
    best = rollin.best(GAME)
    assert best.value == expectimax(twin)
    assert "hero.hp" in str(best)
    assert "{name: Ogre, hp: 19, ac: 11}" in str(best)


def test_a_key_that_never_changes_is_no_part_of_a_position():
    best = rollin.best(
        MONSTERS.replace("19", "d2") + "for t in 1..2:\n  choose i in 0..2\n"
        '  if d20 >= monsters[i]["ac"]: monsters[i]["hp"] -= 8\n'
        'maximize sum(m["hp"] <= 0 for m in monsters)'
    )
    assert set(best.decisions[0].variables) == {"monsters.hp", "t"}


def test_a_rule_may_pick_a_block():
    game = MONSTERS + 'choose m in monsters\nmaximize m["hp"]'
    for rule in ("monsters[1]", '{"hp": 7, "ac": 15, "name": "Imp"}'):
        assert rollin.odds(game, rules={"m": rule}).mean == 7


def test_say_prints_the_keys():
    source = 'b = {"name": "Imp", "bag": [{"gp": d1}]}\nsay b\nsay "{b[\'bag\']}!"'
    assert rollin.roll(source).output == "{name: Imp, bag: [{gp: 1}]}\n[{gp: 1}]!\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (OGRE + 'result ogre[d{"hp", "ac"}] + 1', "write its keys out"),
        ('b = {"a": 1, "b": [1]}; result b[d{"a", "b"}]', "write its keys out"),
        (OGRE + 'result ogre["mp"] + 1', "its keys are name, hp, ac"),
        ('[{"a": 1}, {"a": 1, "b": 2}][0]["a"]', "only one of the two tables has the key b"),
        ('[{"a": 1}, {"a": [1]}][0]["a"]', "under the key a"),
        (OGRE + "result sum(ogre)", "a table is not a value"),
        (OGRE + "a, b, c = ogre; result a", "a table"),
        (MONSTERS + "result draw(1, monsters)", "cannot be a table"),
        (MONSTERS + 'for m in monsters: m["hp"] -= 1\nresult 1', "changes a copy"),
    ],
)
def test_a_misused_block_is_refused(source, words):
    with pytest.raises(rollin.RollinError) as caught:
        rollin.odds(source)
    assert words in f"{caught.value.message} {caught.value.hint}"
