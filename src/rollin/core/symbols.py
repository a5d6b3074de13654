"""Variables, as the core knows them."""

from dataclasses import dataclass

from rollin.core.types import WHOLE, Type


@dataclass(eq=False)
class Symbol:
    """One variable or temporary. Two symbols differ even if their names are the same.

    The checker fills in `type` and `may_be_unset`. Nothing changes them once a program is made.
    """

    name: str
    type: Type = WHOLE
    may_be_unset: bool = False
    """Whether some run could read it before giving it a value."""
    owner: str = ""
    """The function that it belongs to, once that has been written out where it is called."""

    @property
    def is_named(self) -> bool:
        """Whether the source names it, as it does `hp` and `hero.hp`, and not a temporary."""
        return self.name.partition(".")[0].isidentifier()
