"""Ways to name an option that hold from one position to the next, such as "keep the sixes"."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from operator import eq, ge, le

from rollin.render.numbers import spoken
from rollin.render.rulebook.cases import Cases
from rollin.results.strategy import Decision
from rollin.syntax import phrasebook as book
from rollin.values import AnyValue, ascending, is_number, show

_MOST_FACES, _FEW_NUMBERS = 20, 6


def names_one_option(decision: Decision, cases: Cases) -> bool:
    """Whether this choice's advice may be a phrase, which leaves out the options that tie."""
    return decision.picks_dice or len(set(cases.verdicts.values())) > _FEW_NUMBERS


def true_sayings(decision: Decision, cases: Cases) -> list[set[str]]:
    """For each position, all the advice that is right: its verdict, and any general phrase."""
    has_phrases = names_one_option(decision, cases)
    lists = {id(each): each for each in cases.options.values()}
    have_one_range = len(set(map(tuple, lists.values()))) == 1
    faces = set(chain(*chain(*lists.values()))) if decision.picks_dice else set()
    ways = _Ways(faces)

    @cache
    def sayings(listed: int, best: tuple[AnyValue, ...], verdict: str) -> set[str]:
        options, named = lists[listed], list[tuple[str, AnyValue]]()
        if decision.picks_dice:
            named = ways.to_keep(options)
        elif has_phrases and have_one_range:
            named = [(spoken(each), each) for each in best]
        elif has_phrases and all(map(is_number, options)):
            named = [(book.HIGHEST, max(options)), (book.LOWEST, min(options))]
        return {verdict, *(words for words, each in named if each in best)}

    listed = map(id, cases.options.values())
    return list(map(sayings, listed, cases.best.values(), cases.verdicts.values()))


class _Ways:
    """Phrases such as "keep the sixes", for a choice among dice that show these faces."""

    def __init__(self, faces: set[AnyValue]) -> None:
        self._by_face: list[tuple[str, Callable[[AnyValue, AnyValue], bool], AnyValue]] = []
        for face in ascending(faces) if len(faces) <= _MOST_FACES else ():
            is_word = isinstance(face, str) and not book.looks_like_a_number(face)
            plural = book.PLURALS.get(face, f"{face} dice" if is_word else f"{show(face)}s")
            self._by_face.append((f"keep the {plural}", eq, face))
            if is_number(face) and min(faces) < face < max(faces):
                self._by_face.append((f"keep the dice of {show(face)} or more", ge, face))
                self._by_face.append((f"keep the dice of {show(face)} or less", le, face))

    def to_keep(self, options: Sequence[AnyValue]) -> list[tuple[str, AnyValue]]:
        """Each phrase, with the dice that it would keep here, highest first."""
        size = min(filter(None, map(len, options)), default=0)
        fewest = max((each for each in options if len(each) == size), default=())
        ways: list[tuple[str, AnyValue]] = [(book.FEWEST, fewest)]
        dice = max(options, key=len)
        if not dice or any(each.count(die) > dice.count(die) for each in options for die in each):
            return ways  # The options are not parts of one hand.
        hand = Counter(dice)
        size, face = max((size, face) for face, size in hand.items())
        return [
            *ways,
            (book.ALL, dice),
            (book.NONE, ()),
            (book.HIGHEST_DIE, (max(dice),)),
            (book.LOWEST_DIE, (min(dice),)),
            (book.ONE_OF_EACH, tuple(hand)),
            (book.MATCHING, tuple([die for die in dice if hand[die] > 1])),
            (book.LARGEST_SET, (face,) * size),
            *(
                (words, tuple([die for die in dice if test(die, face)]))
                for words, test, face in self._by_face
            ),
        ]
