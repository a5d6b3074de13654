"""A solved game: its value, and the best option in each position."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from rollin.errors import LimitError, Place
from rollin.results.about import About
from rollin.results.bounds import Bounds
from rollin.values import AnyValue

Position: TypeAlias = tuple[AnyValue, ...]
Ranking: TypeAlias = tuple[Position, Sequence[AnyValue], tuple[int, ...]]
"""A position, its options, and its pick followed by any that tie. A lost position has no pick."""

MOST_LISTED = 3_000_000
"""The most positions in a table. A longer one would not fit in memory as Python's values."""


class Seen(tuple[AnyValue, ...]):
    """In a game of bluff, the values that a side has seen one variable take, in order."""

    __slots__ = ()


class Decision(NamedTuple):
    """The best play at one `choose` or `oppose` of a game.

    A *position* is what the player sees there: a value for each of the `variables`.
    """

    name: str
    is_opponent: bool
    place: Place
    variables: tuple[str, ...]
    picks: Mapping[Position, int]
    """For each position that a game can reach, the place of its best option."""
    options: Callable[[Position], Sequence[AnyValue]]
    worths: Callable[[Position], list[Bounds]]
    """Gives each option's value, with best play after it. One that may never end has no bounds."""
    heading: str
    """Its prompt, or else words such as "Choose move". No two choices of a game have the same."""
    rankings: Callable[[], list[Ranking]]
    picks_dice: bool
    """Whether its options are pools."""
    caps: Mapping[str, Bounds]
    """For each counter, the range that positions hold it to. Past that, it counts as the end."""
    prompt: str = ""
    """What the player is asked, if the source says. `{name}` in it stands for a variable."""
    statement: str = ""
    """Such as "choose move". No two choices on one line have the same."""
    texts: tuple[str, ...] = ()
    """The source's texts in the order in which it names them, which is how a grid lists them."""
    mixes: Mapping[Position, Sequence[Fraction]] | None = None
    """In a game of bluff, each option's chance. A position is then all that the side has seen."""
    comes_up: Callable[[Position], bool] | None = None
    """In a game of bluff, whether the other side's strategy can lead to a position too."""

    def table(self, with_forced: bool = True) -> dict[Position, AnyValue]:
        """The best option in each position; unless `with_forced`, only where there are several.

        In a game of bluff, a position has a dict of the options that are taken, with their chances.
        """
        if self.mixes is not None:
            return {
                position: {o: p for o, p in zip(self.options(position), mix, strict=True) if p}
                for position, mix in self.mixes.items()
            }
        if len(self.picks) > MOST_LISTED:
            message = (
                f"{len(self.picks):,} positions are too many to list: the limit is {MOST_LISTED:,}"
            )
            raise LimitError(message, self.place, "ask about one position at a time, with --at")
        listed = ((at, pick, self.options(at)) for at, pick in self.picks.items())
        return {at: each[pick] for at, pick, each in listed if with_forced or len(each) > 1}


class Option(NamedTuple):
    value: AnyValue
    worth: Bounds
    is_best: bool


class Advice(NamedTuple):
    """The options in one position of a game, with what each is worth and which is best."""

    decision: Decision
    position: dict[str, AnyValue]
    options: list[Option]
    chances: Sequence[Fraction] = ()
    """In a game of bluff, how often each option is taken, if the side's own strategy leads here."""


class Loss(NamedTuple):
    """A position in which a rule of thumb does not give a best option."""

    advice: Advice
    taken: AnyValue
    cost: Bounds
    """How much is lost by taking that option once, with best play after it."""
    times: float
    """About how often a game that is played by the rule comes here."""


class RuleValue(NamedTuple):
    """The value of a game that is played by a rule of thumb, and where the rule goes wrong."""

    bounds: Bounds
    losses: tuple[Loss, ...]
    """The few positions in which the rule loses the most in all."""
    searched: int | None
    """How many of the commonest positions were looked at, if that was not all of them."""


class Figure(NamedTuple):
    """A game's value, or the mean of one of its outputs. A true-or-false mean is a chance."""

    name: str
    bounds: Bounds
    is_chance: bool = False

    @property
    def words(self) -> str:
        return f"the {'chance' if self.is_chance else 'mean'} of {self.name}"


class Summary(NamedTuple):
    """A game's figures, with the goal first."""

    about: About
    best: tuple[Figure, ...]
    ruled: tuple[Figure, ...] = ()
    """The same figures when the rules of thumb are followed."""
    rules: str = ""
    method: str = ""
    """The name of the method that found the best play."""


@dataclass(frozen=True)
class Strategy:
    """A solved game: its value under best play, and the best options at each of its choices."""

    bounds: Bounds
    """Bounds on the mean of the goal under best play. They meet if it is exact."""
    decisions: tuple[Decision, ...]
    rewards: tuple[str, ...]
    """The variables that only add up into the goal. An option's worth counts them from 0."""
    by_rule: RuleValue | None

    @property
    def fraction(self) -> Fraction | None:
        return Fraction(self.bounds.low) if self.bounds.low == self.bounds.high else None

    @property
    def is_endless(self) -> bool:
        """Whether a stake can grow for ever, so that `states` counts only those below a cap."""
        return False

    @property
    def states(self) -> int:
        """The number of positions in which someone chooses."""
        return sum(len(each.picks) for each in self.decisions)


def advice(decision: Decision, position: Position) -> Advice:
    """Lists the options in one position, with what each is worth and which is best."""
    pairs = zip(decision.options(position), decision.worths(position), strict=True)
    options = [Option(*pair, at == decision.picks[position]) for at, pair in enumerate(pairs)]
    return Advice(decision, dict(zip(decision.variables, position, strict=True)), options)
