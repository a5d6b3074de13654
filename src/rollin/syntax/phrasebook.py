"""The words that strategies are printed in and that rules of thumb are typed in."""

import re

NUMBER_WORDS = (
    *("no", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
PLURALS = dict(enumerate(["ones", "twos", "threes", "fours", "fives", "sixes"], 1))

HIGHEST, LOWEST = "the highest option", "the lowest option"
RANDOM, AT_RANDOM = "random", "an option at random"
FEWEST = "as few dice as can be, and the highest of those"
ALL, NONE = "keep all", "keep none"
HIGHEST_DIE, LOWEST_DIE = "keep the highest die", "keep the lowest die"
ONE_OF_EACH, MATCHING = "keep one of each face", "keep the dice that match another"
LARGEST_SET = "keep the largest set of equal dice, the higher of two"


def looks_like_a_number(face: str) -> bool:
    """Whether a count in digits would run into this face, as in "2 1"."""
    return bool(re.match(r"[-+]?\d", face))
