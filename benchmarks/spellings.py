"""Natural spellings of a question, each beside a twin that spells it in the plainest way."""

import re
import statistics
from pathlib import Path

from harness import ROLLIN, output_of, print_table, timed

ROOT = Path(__file__).parent.parent
PIG, YAHTZEE = (
    (ROOT / f"examples/games/{name}.dice").read_text() for name in ("pig_alone", "yahtzee")
)
SIXTH = (ROOT / "tests/data/questions/sixth_score.dice").read_text()
NUMBERED = (ROOT / "tests/data/games/numbered_yahtzee.dice").read_text()
NO_BONUS = YAHTZEE.replace("score += 35", "score += 0")


def endless(addition="s += m + d6", goal="maximize s"):
    passes = f"repeat:\n  choose m in 0..1\n  {addition}\nuntil d6 <= 1 + m"
    return f"def add(x): return x + d6\ns = 0\n{passes}\n{goal}"


def turn(gain, goal="t"):
    passes = f"repeat:\n  r = d6\n  if r == 1: t = 0; break\n  {gain}\n  choose m in 0..1\nuntil m"
    return f"t = 0\n{passes}\nmaximize {goal}"


def collecting(start, step, test):
    return (
        f"t = [{start}] * 6; n = 0\nrepeat:\n  t[d6 - 1] {step} 1; n += 1\nuntil {test}\nresult n"
    )


def spending(items):
    """Each of 14 items is spent once, on a die, and is worth its place in the list."""
    worth = ", ".join(f"{each!r}: {at}" for at, each in enumerate(items, 1))
    return (
        f"worth = {{{worth}}}\nfree = {items}\ns = 0\nwhile len(free) > 0:\n  die = d6\n"
        "  choose b in free\n  s += worth[b] * die\n  free = without(free, b)\nmaximize s"
    )


def keeping(faces):
    throw = f"choose k in subsets(hand)\n  hand = pool(k, (7 - len(k))d{{{faces}}})"
    return f"hand = 7d{{{faces}}}\nfor t in 1..2:\n  {throw}\nmaximize matches(hand)"


def fight(is_passed, ending):
    """Two weapons against an ogre, with the rule of an attack written once or once for each."""
    rule = (
        "def {0}(bonus{1}):\n  natural = d20\n"
        "  return {2} + {2} if natural == 20 else {2} if natural + bonus >= 15 else 0\n"
    )
    if is_passed:
        rules = rule.format("attack", ", damage()", "damage()")
        return rules + ending.format("attack(7, 2d6 + d4)", "attack(4, d12 + 6)")
    rules = rule.format("sword", "", "(2d6 + d4)") + rule.format("axe", "", "(d12 + 6)")
    return rules + ending.format("sword(7)", "axe(4)")


ROUNDS = "hp = 300; n = 0\nwhile hp > 0:\n  hp -= {} + {}; n += 1\nresult n"
PICKING = (
    "hp = 300\nfor n in 1..40:\n  choose w in 0..1\n  hp = max(0, hp - ({} if w else {}))\n"
    "maximize hp == 0"
)


def brawl(start, goal="result"):
    """A hero fights two monsters. Each name in angle brackets is a block's key, or a variable."""
    blow = "choose risk in 0..1" if goal == "minimize" else "risk = 1"
    return (
        f"{start}\nn = 0\nwhile <hp> > 0 and any(<each hp> > 0 for m in <party>):\n  {blow}\n"
        "  n += 1; i = d2 - 1\n"
        "  if d20 + <bonus> - 4 * risk >= <its ac>: <its hp> -= d6 + 3 * risk\n"
        f"  <hp> -= d4\n{goal} n"
    )


def with_blocks(goal):
    source = brawl(
        'hero = {"name": "Al", "hp": 20, "bonus": 5}\n'
        'party = [{"name": "Ogre", "hp": 15, "ac": 11}, {"name": "Imp", "ac": 13, "hp": 10}]',
        goal,
    ).replace("<party>", "party")
    for key in ("hp", "ac", "bonus"):
        for owner, block in (("", "hero"), ("each ", "m"), ("its ", "party[i]")):
            source = source.replace(f"<{owner}{key}>", f'{block}["{key}"]')
    return source


def without_blocks(goal):
    source = brawl("hp = 20; bonus = 5; party = [15, 10]; ac = [11, 13]", goal)
    for old, new in (("each hp", "m"), ("its hp", "party[i]"), ("its ac", "ac[i]")):
        source = source.replace(f"<{old}>", new)
    return re.sub(r"<(\w+)>", r"\1", source)


TWINS = {
    "A roll as an argument": (fight(True, ROUNDS), fight(False, ROUNDS)),
    "A roll as an argument, in a game": (fight(True, PICKING), fight(False, PICKING)),
    "`s += m; s += d6`": (endless("s += m; s += d6"), endless()),
    "`s = add(s)`": (endless("s = add(s)"), endless()),
    "`s = s + 1 if m > 0 else s - 1`": (endless("s = s + 1 if m > 0 else s - 1"), endless()),
    "`total = s + 3` as the goal": (endless(goal="total = s + 3\nmaximize total"), endless()),
    "Yahtzee's bonus as an expression": tuple(
        NO_BONUS.replace("maximize", f"{bonus}\nmaximize")
        for bonus in ("score += 35 if upper >= 63 else 0", "if upper >= 63: score += 35")
    ),
    "Yahtzee's boxes as words": (YAHTZEE, NUMBERED),
    "Words taken from a list": (spending([*"abcdefghijklmn"]), spending([*range(1, 15)])),
    "Keeping dice that show words": (keeping([*"abcdefg"]), keeping([*range(1, 8)])),
    "Pig alone, with one more turn": (PIG.replace("minimize", "turns += 1\nminimize"), PIG),
    "Counting down": (collecting(2, "-=", "max(t) <= 0"), collecting(0, "+=", "min(t) >= 2")),
    "A game's counter with no cap": (
        turn("t += r", "t >= 20"),
        turn("t = min(20, t + r)", "t >= 20"),
    ),
    "A stake in billions": (turn("t += 1000000000 * d6"), turn("t += 1000000 * d6")),
    "A stake in halves": (turn("t += d6 / 2"), turn("t += d6")),
    "A fight with stat blocks": (with_blocks("result"), without_blocks("result")),
    "A game with stat blocks": (with_blocks("minimize"), without_blocks("minimize")),
    "A list that is not sorted first": (
        SIXTH,
        SIXTH.replace("[4d6kh3 for i in 1..5]", "sorted([4d6kh3 for i in 1..5])"),
    ),
}


def seconds(source):
    command, times = [*ROLLIN, "best" if "imize" in source else "odds", source], []
    while len(times) < 5 and sum(times) < 3:
        times.append(timed(lambda: output_of(command))[0])
    return statistics.median(times)


def rows():
    for name, sources in TWINS.items():
        ours, twin = map(seconds, sources)
        yield [name, f"{ours:.2f}", f"{twin:.2f}", f"{ours / twin:.2f}"]


def main():
    print_table("Equal spellings", ["Spelling", "Seconds", "Its twin", "Ratio"], rows())


if __name__ == "__main__":
    main()
