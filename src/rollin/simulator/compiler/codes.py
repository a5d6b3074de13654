"""Dictionary encoding for dice that show text, tuples or fractions.

A kernel's pool holds only whole numbers, so such a face is held as its index in the sorted list of
the program's constants of that type. If those are "hit" and "miss", their codes are 0 and 1. Since
the list is sorted, codes compare as their faces do.
"""

from collections.abc import Iterator

from rollin.core import nodes
from rollin.core.facts import functions_in
from rollin.core.tables import Keys
from rollin.core.tree import find
from rollin.core.types import TEXT, WHOLE, Type, join, type_of
from rollin.simulator.compiler.words import NotCompilableError
from rollin.values import REJECTED, AnyValue, ascending


class Codes:
    def __init__(self, program: nodes.Program) -> None:
        programs = (program, *(function.program for function in functions_in(program)))
        self._constants = [each.value for each in find(nodes.Const, *programs)]
        self._books: dict[Type, dict[AnyValue, int]] = {}

    def book(self, die: Type) -> dict[AnyValue, int]:
        """Numbers the program's constants of this type in sorted order: {"hit": 0, "miss": 1}.

        Compiled dice hold only integers, so these numbers stand in for their faces.
        """
        if die not in self._books:
            faces = {face for value in self._constants for face in _faces_in(value, die)}
            self._books[die] = {face: code for code, face in enumerate(ascending(faces))}
        return self._books[die]

    def encode(self, face: AnyValue, die: Type) -> int:
        if die != WHOLE and face not in self.book(die):
            raise NotCompilableError(
                "a pool of fractions, text or tuples that are worked out from dice"
            )
        return int(face) if die == WHOLE else self.book(die)[face]


def _faces_in(value: AnyValue, die: Type) -> Iterator[AnyValue]:
    """Searches a constant, and all that is nested in it, for values of the type `die`.

    They are what such a die might show: for text, ("hit", 2) yields "hit".
    """
    if isinstance(value, Keys) or value is REJECTED or callable(value):
        return
    if isinstance(value, tuple | list):  # A tally's trial holds the roller's pools as lists.
        yield from (face for item in value for face in _faces_in(item, die))
        if not isinstance(die, tuple) or type(value) is not tuple or len(value) != len(die):
            return
    if (isinstance(value, str) or die != TEXT) and join(type_of(value), die) == die:
        yield value
