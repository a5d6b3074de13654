"""What the words of headers and labels are known to mean."""

import re


def _any_of(words: str, ending: str = r"s?") -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(words.split())}){ending}", re.I)


LABELS = _any_of(
    r"trial row index idx obs observation id no \# name student player person roller group team"
    r" table seat class period section session game round turn week day month year date time"
    r" timestamp unnamed rowname run set sample .*[\s_.](?:id|num|no|index) .*\#",
    r"s?(?:[ _.:]*(?:id|no\.?|number|num|name|#|\.|(?<=unnamed: )\d+))?",
)
"""The header of a column that is not rolls, whatever numbers it has."""

ROLLS = _any_of(
    r"(?:(?:dice|die|d\d+)[\s_.]?)?(?:roll|result|outcome|value) rolled",
    r"s?(?:[ _.](?:result|value))?",
)
SETTINGS = _any_of(r"side lab seed sheet page")
"""Before one number, these and the `LABELS` make a title, as in `Sides: 6`."""

FACES = _any_of("face side", r"s?\b.*")
COUNTS = _any_of(
    r"count freq tally times\b observed actual experimental seen occur n(?![\w/])", r".*"
)
DERIVED = _any_of(
    r"expect theor predict percent pct prob proportion rel\b relative cum\b cumul .*%", r".*"
)
"""The header of a column that is worked out from counts."""

TOTALS = _any_of(
    r"(?:grand\s|sub)?total sum all (?:sample\s)?mean average avg median expected variance"
    r" st(?:andard|d)?\W*dev\w* sd chi p-value",
    r"s?\b.*",
)
TOTALS_OR_NAMES = _any_of(r"max(?:imum)? min(?:imum)? mode count range n")
"""These label a line of totals only beside another such line, or where no other line has a name."""


def stem(text: str) -> str:
    """The text without its numbers, so that `Roll 1` and `roll 2` have the same one."""
    return re.sub(r"\d+(?:st|nd|rd|th)?|[\W_]", "", text).lower()
