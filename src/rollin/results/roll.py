"""The record of one run."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from rollin.errors import Place
from rollin.values import AnyValue, Number, Value, total_of

MOST_RECORDED = 1_000


class Die(NamedTuple):
    """One die, or one member of a group."""

    value: AnyValue
    faces: tuple[AnyValue, ...]
    """What it showed: more than one face if it compounded."""
    kept: bool
    notes: tuple[str, ...]
    """Any of dropped, rerolled, exploded, compounded, penetrated, raised, lowered, natural."""


class Term(NamedTuple):
    """One dice term or group, as it was rolled."""

    text: str
    label: str | None
    dice: tuple[Die, ...]
    total: AnyValue
    place: Place
    sides: int | None = None
    """How many sides each die has, if they are numbered from 1."""


class Chosen(NamedTuple):
    """One choice of a game, as it was made."""

    name: str
    option: AnyValue
    is_opponent: bool
    place: Place


class TermInfo(NamedTuple):
    place: Place
    label: str | None
    order: str | None


class History(Protocol):
    """What a term's modifiers did: which dice are still in play, and what happened to each."""

    in_play: Sequence[int]
    events: list[tuple[str, int, Any]]


# A term as the roller leaves it: the die, every value drawn, the values in play, and what
# happened in between. Most rolls are read only for their result, so a `Term` is made on demand.
Thrown: TypeAlias = tuple[TermInfo, Any, list[AnyValue], list[AnyValue], History | None]
Entry: TypeAlias = Thrown | Chosen


def throws_in(record: Sequence[Entry]) -> list[Thrown]:
    return [each for each in record if not isinstance(each, Chosen)]


MIXING = "the mixed strategy"
"""The label of the die that picks an option in a game of bluff. It is no die of the game's own."""


def events_of(entries: Iterable[Entry]) -> list[Term | Chosen]:
    events = map(event_of, entries)
    return [each for each in events if isinstance(each, Chosen) or each.label != MIXING]


def event_of(entry: Entry) -> Term | Chosen:
    """Turns one raw entry of the roller's record into a `Term`. A choice is given as it is."""
    if isinstance(entry, Chosen):
        return entry
    info, die, values, pool, history = entry
    in_play = set(history.in_play if history else range(len(values)))
    notes: list[list[str]] = [[] for _ in values]
    faces: dict[int, list[Value]] = {}
    followers: dict[int, list[int]] = {}
    for event, at, detail in history.events if history else ():
        if event not in notes[at]:
            notes[at].append(event)
        if event in ("rerolled", "exploded"):
            followers.setdefault(at, []).append(detail)
        else:
            before, face = detail
            faces.setdefault(at, [before]).extend([] if face is None else [face])

    dice = []
    waiting = list(reversed(range(len(values) - sum(map(len, followers.values())))))
    while waiting:  # Each die is listed just before its rerolls and the dice it exploded into.
        at = waiting.pop()
        waiting += reversed(followers.get(at, []))
        shown = tuple(faces.get(at, [values[at]]))
        if at not in in_play and "rerolled" not in notes[at]:
            notes[at].append("dropped")
        elif at in in_play and die == 20 and shown[0] in (1, 20):
            notes[at].append("natural")
        dice.append(Die(values[at], shown, at in in_play, tuple(notes[at])))
    if info.order:
        dice.sort(key=lambda each: each.value, reverse=info.order == "descending")
    sides = die if type(die) is int else None
    return Term(info.place.text, info.label, tuple(dice), total_of(pool), info.place, sides)


class Written(NamedTuple):
    """The facts about a roll's source that are needed to show the roll."""

    expression: Place | None
    """Where the expression is written; None if the source is a whole program."""
    comment: str | None
    talks: bool
    settings: str
    """The source's `rng` and `seed` lines, which are shown so that no one can rig a roll unseen."""
    outputs: tuple[str, ...] = ()
    tracked: str = ""


class RollRecord:
    """One run: its result, how to repeat it, and what it rolled or said."""

    __slots__ = ("_entries", "_output", "_path", "_result", "_rng", "_seed", "_written")

    def __init__(
        self,
        result: AnyValue,
        rng: str,
        seed: int | None,
        entries: Sequence[Entry],
        output: str,
        written: Written,
        path: Sequence[Number | None] = (),
    ) -> None:
        self._path = path
        self._result = result
        self._rng = rng
        self._seed = seed
        self._entries = entries
        self._output = output
        self._written = written

    @property
    def written(self) -> Written:
        return self._written

    @property
    def result(self) -> AnyValue:
        """The run's result, or None if the program has no `result`."""
        return self._result

    @property
    def outputs(self) -> dict[str, AnyValue]:
        """The run's named outputs. If it has any, `result` is the tuple of them."""
        names = self._written.outputs
        return dict(zip(names, self._result, strict=True)) if names else {}

    @property
    def track(self) -> Sequence[AnyValue]:
        """The tracked variable's value at each step. It is None at a step where it had none."""
        return self._path

    @property
    def rng(self) -> str:
        return self._rng

    @property
    def seed(self) -> int | None:
        """The seed that repeats this run; None if the caller supplied the dice or the generator."""
        return self._seed

    @property
    def output(self) -> str:
        """What the program said."""
        return self._output

    @property
    def terms(self) -> tuple[Term, ...]:
        """The dice terms among the `events`."""
        return tuple(each for each in self.events if isinstance(each, Term))

    @property
    def choices(self) -> tuple[Chosen, ...]:
        """The choices among the `events`."""
        return tuple(each for each in self._entries[:MOST_RECORDED] if isinstance(each, Chosen))

    @property
    def events(self) -> tuple[Term | Chosen, ...]:
        """The first `MOST_RECORDED` dice terms and choices, in the order in which they came."""
        return tuple(events_of(self._entries[:MOST_RECORDED]))

    @property
    def is_cut_short(self) -> bool:
        """Whether more terms were rolled than `terms` holds."""
        return len(self._entries) > MOST_RECORDED
