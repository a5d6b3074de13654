"""The words that go with a result: what was asked, with which values, and how to present it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from rollin.values import Keyed, Value, show

_MOST_ITEMS = 12
_LONGEST_VALUE = 100
ODDS_OF = "odds of "
"""In a game with hidden variables, the name of a position's last variable begins with this."""


class About(NamedTuple):
    """The title, the wording and the notices that a report shows with a result."""

    title: str = ""
    """The expression, the lab or the file."""
    reading: str = ""
    """In words: an expression's reading, or a program's opening comment."""
    params: str = ""
    """The values that were given, such as "ac = 15"."""
    is_question: bool = False
    """Whether the reading is one line, which an answer can follow."""
    comment: str = ""
    """The file's title comment, which heads a picture."""
    texts: tuple[str, ...] = ()
    """The source's texts in the order in which it names them, which is how results are listed."""
    play: str = ""
    """For a game: how its choices are made, and what each side sees when it makes them."""
    notices: tuple[str, ...] = ()
    """What the reader must know of how the results came about."""
    result_name: str = ""
    """The variable that every run ends with, if there is one."""

    @property
    def result_heading(self) -> str:
        return f"result ({self.result_name})" if self.result_name else "result"

    @property
    def label(self) -> str:
        return f"{self.title} ({self.params})" if self.params else self.title

    @property
    def heading(self) -> str:
        return f"{self.reading} ({self.params})" if self.params else self.reading


def params_text(params: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {briefly(value)}" for name, value in params.items())


def briefly(value: object) -> str:
    """Data that would not fit in a heading is only counted."""
    if len(text := show(value)) <= _LONGEST_VALUE or not isinstance(value, tuple):
        return text
    return f"a {'table' if isinstance(value, Keyed) else 'list'} of {len(value):,}"


def items_reported(results: Collection[Value]) -> int:
    """How many items each result has, if they are all tuples of one modest length; else 0."""
    if not results or type(next(iter(results))) is not tuple:
        return 0
    sizes = {len(each) if type(each) is tuple else 0 for each in results}
    return sizes.pop() if len(sizes) == 1 and max(sizes) <= _MOST_ITEMS else 0
