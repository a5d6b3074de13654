"""Games that are played by rules of thumb: games a second, beside the roller in the same run.

Times are of the CPU, on one core. The compiled figure includes compiling.
"""

import time
from pathlib import Path

from harness import print_table

import rollin

ROOT = Path(__file__).parent.parent
DATA, EXAMPLES = ROOT / "tests/data/games", ROOT / "examples/games"
GREEDY = {
    "keep": "keep the largest set of equal dice",
    "box": "max([(points(hand, b, joker), b) for b in allowed])[1]",
}
GAMES = {
    "Qwixx, at random": (DATA / "qwixx.dice", {"first": "random", "second": "random"}, {}),
    "Qwixx, by rules": (
        DATA / "qwixx.dice",
        {"first": "the lowest option", "second": "the highest option"},
        {},
    ),
    "Orchard, 100 fruit a tree": (
        DATA / "orchard.dice",
        {"tree": "max([(trees[t], t) for t in 0..3])[1]"},
        {"fruit": 100, "raven": 90},
    ),
    "Can't Stop": (
        DATA / "cant_stop.dice",
        {"move": "random", "go": "stop if len(runners) == 3 else roll"},
        {},
    ),
    "Yahtzee, at random": (EXAMPLES / "yahtzee.dice", {"keep": "random", "box": "random"}, {}),
    "Yahtzee, greedily": (EXAMPLES / "yahtzee.dice", GREEDY, {}),
}
TRIALS, ON_THE_ROLLER = 200_000, 50


def rate(game, trials, **options):
    start = time.process_time()
    rollin.simulate(game, trials, seed=1, workers=1, **options)
    return trials / (time.process_time() - start)


def rows():
    for name, (path, rules, params) in GAMES.items():
        game = rollin.parse(path, rules=rules, params=params)
        rollin.roll(game)
        # With so short a limit on time, nothing is compiled.
        plain = rate(rollin.parse(game, limits=rollin.Limits(seconds=2)), ON_THE_ROLLER)
        compiled = rate(game, TRIALS)
        yield name, f"{compiled:,.0f}", f"{plain:,.0f}", f"{compiled / plain:,.0f}"


def main():
    print_table("Games by rules", ["Game", "Games a second", "On the roller", "Ratio"], rows())


if __name__ == "__main__":
    main()
