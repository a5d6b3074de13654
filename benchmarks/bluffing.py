"""Games of bluff, solved from their rules, beside OpenSpiel's CFR+ on its own forms of them."""

from functools import partial
from pathlib import Path

from harness import output_of, print_table, python_with, timed

import rollin

HERE = Path(__file__).parent
GAMES = HERE.parent / "tests" / "data" / "bluffing"
# OpenSpiel's `liars_dice` always has a wild face.
JOBS = [
    ("Kuhn poker", "kuhn", {}, "kuhn_poker"),
    ("Leduc poker", "leduc", {}, "leduc_poker"),
    ("Liar's Dice, one die each", "liars_dice", {}, None),
    ("Dudo, one die each", "liars_dice", {"wild": True}, "liars_dice"),
    ("Two dice against one, four sides", "liars_dice", {"my_dice": 2, "sides": 4}, None),
    ("The same, five sides", "liars_dice", {"my_dice": 2, "sides": 5}, None),
    ("The same, six sides", "liars_dice", {"my_dice": 2}, None),
]


def rows():
    peer = [python_with("open_spiel"), HERE / "peers" / "open_spiel_cfr.py"]
    rollin.best(GAMES / "liars_dice.dice", params={"sides": 4})  # This loads the compiler.
    limits = rollin.Limits(seconds=600)
    for title, name, params, theirs in JOBS:
        solve = partial(rollin.best, GAMES / f"{name}.dice", params=params, limits=limits)
        seconds, best = timed(solve)
        low, high = best.bounds
        value = f"{float(low):.7f}" + (", exact" if low == high else f" to {float(high):.7f}")
        slower = theirs and float(output_of([*peer, theirs]))
        beside = (f"{slower:.2g}", f"{slower / seconds:.2g}") if slower else ("", "")
        yield title, f"{best.states:,}", value, f"{seconds:.2g}", *beside


def main():
    header = ["Game", "Situations", "Value", "Rollin", "OpenSpiel", "Times as fast"]
    print_table("Games of bluff", header, rows())


if __name__ == "__main__":
    main()
