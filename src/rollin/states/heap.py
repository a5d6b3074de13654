"""Hash consing: gives each list, pool, text and fraction one word, so a state is a few words.

A small whole number such as 7 is its own word. The list [1, 2] is stored once, as the cells
`LIST, 2, 1, 2`, and its word says where. So equal lists have equal words.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from operator import call

from rollin.core import types
from rollin.core.tables import with_keys
from rollin.core.types import (
    TRUTH,
    WHOLE,
    Kind,
    ListType,
    LookupType,
    Type,
    die_of,
    may_be,
    outline_of,
)
from rollin.native.linking import compiled, zeros
from rollin.states.kernels.layout import BOXED, LIST, POOL, ROOM, SCALAR, TUPLE, USED, VALUE_COUNT
from rollin.states.kernels.runtime import index_heap, python_hash
from rollin.values import AnyValue, List, ascending

_CELLS_FOR_OPTIMISING = 1_000_000
_BYTES_FOR_A_VALUE = 160  # For a tuple and its place in a dict, apart from its items.


class TooBigError(Exception):
    """A whole number is too large for a word, so the work must start again with numbers boxed."""


def kind_in_heap(given: Type) -> int:
    """The tag with which the heap stores values of a type: LIST, TUPLE, POOL or SCALAR."""
    if isinstance(given, ListType | LookupType):
        return LIST
    return TUPLE if isinstance(given, tuple) else POOL if may_be(given, types.POOL) else SCALAR


def item_type(given: Type, place: int = 0) -> Type | None:
    """The type of the items of a list, table or pool, or of a tuple's item at `place`."""
    if isinstance(given, ListType | LookupType):
        return given.item
    return given[place] if isinstance(given, tuple) else die_of(given)


class Heap:
    """With `boxes_numbers`, it holds large whole numbers too, so kernels cannot add words.

    The `texts` get their words in sorted order, so that kernels can sort them as they do numbers.
    """

    def __init__(self, boxes_numbers: bool, texts: Iterable[str] = ()) -> None:
        self.boxes_numbers = boxes_numbers
        self.cells, self.index = zeros("i", 1_024), zeros("i", 0)
        """`cells` holds the values. `index` is a hash table of their words, for compiled kernels.
        When either is full, both are replaced, so a thread may go on reading its old pair."""
        self.sizes = array("q", [0, len(self.cells), 0])
        self._words: list[dict[AnyValue, int]] = [{}, {}, {}, {}]
        self._values: dict[int, AnyValue] = {}
        self.packed((), LIST)
        self.unset = self.word(None)
        self.last_in_order = max(map(self.word, sorted(texts)), default=self.unset)
        """A text with a higher word was made later, and its word says nothing of its order."""

    @property
    def size(self) -> int:
        """An estimate of the bytes that the heap takes."""
        known = len(self._values) + sum(map(len, self._words))
        items = self.sizes[USED] // max(1, self.sizes[VALUE_COUNT])
        return 4 * (len(self.cells) + len(self.index)) + known * (_BYTES_FOR_A_VALUE + 8 * items)

    def make_index(self) -> None:
        """Builds `self.index`, the hash table by which compiled code finds and adds values.

        From then on Python must search it too, since compiled code may have added a value first.
        """
        self.index = zeros("i", 2 << (2 * self.sizes[VALUE_COUNT] + 1_000).bit_length())
        kernel = compiled(index_heap, is_draft=self.sizes[USED] < _CELLS_FOR_OPTIMISING)
        kernel(self.cells, self.sizes[USED], self.index, len(self.index) - 1)

    def encoder(self, given: Type | None) -> Callable[[AnyValue], int]:
        """A function from values to words. The type tells a pool, which is sorted, from a tuple."""
        if given is None or (kind := kind_in_heap(given)) == SCALAR:
            return self.word
        if isinstance(given, tuple):
            parts = list(map(self.encoder, given))
            return lambda value: (
                self.unset if value is None else self.packed(tuple(map(call, parts, value)), TUPLE)
            )
        inner, is_whole = (
            self.encoder(item_type(given)),
            item_type(given) is WHOLE and not self.boxes_numbers,
        )

        def encoded(value: AnyValue) -> int:
            if value is None:
                return self.unset
            if is_whole and (not value or -BOXED < min(value) <= max(value) < BOXED):
                return self.packed(
                    tuple(sorted(value, reverse=True) if kind == POOL else value), kind
                )
            return self.packed(
                tuple(map(inner, ascending(value)[::-1] if kind == POOL else value)), kind
            )

        return encoded

    def word(self, value: AnyValue) -> int:
        """The value must hold no pool."""
        if isinstance(value, tuple):
            return self.packed(tuple(map(self.word, value)), LIST if type(value) is List else TUPLE)
        if type(value) is not int and isinstance(value, Fraction) and value.denominator == 1:
            value = value.numerator
        if isinstance(value, int):
            if -BOXED < value < BOXED:
                return value
            if not self.boxes_numbers:
                raise TooBigError
        if (word := self._words[SCALAR].get(value)) is None:
            self._words[SCALAR][value] = word = self._placed((), SCALAR)
            self._values[word] = value
        return word

    def packed(self, words: tuple[int, ...], kind: int) -> int:
        """The word for the LIST, TUPLE or POOL whose items have these words."""
        if (word := self._words[kind].get(words)) is None:
            self._words[kind][words] = word = (
                self._indexed(words, kind) if self.index else self._placed(words, kind)
            )
        return word

    def _indexed(self, words: Sequence[int], kind: int) -> int:
        """Finds or adds a value by the index that compiled kernels use, so that both agree."""
        self._make_room(len(words))
        cells, index, wanted = self.cells, self.index, array("i", (kind, len(words), *words))
        at = (python_hash(words) + len(words)) & len(index) - 1
        while word := index[at]:
            if cells[word - BOXED - 1 : word - BOXED - 1 + len(wanted)] == wanted:
                return int(word)
            at = (at + 1) & len(index) - 1
        index[at] = word = self._placed(words, kind)
        return word

    def _make_room(self, items: int) -> None:
        used, room, count = self.sizes
        if used + items + 3 > room or 0 < len(self.index) <= 2 * count + 4:
            self.cells = self.cells + zeros("i", max(0, used * 3 // 2 + items + 3 - room))
            self.sizes[ROOM] = len(self.cells)
            if self.index:
                self.make_index()

    def _placed(self, words: Sequence[int], kind: int) -> int:
        self._make_room(len(words))
        start = self.sizes[USED]
        self.cells[start : start + len(words) + 2] = array("i", (kind, len(words), *words))
        self.sizes[USED] += len(words) + 2
        self.sizes[VALUE_COUNT] += 1
        return BOXED + start + 1

    def items(self, word: int) -> "array[int]":
        place = word - BOXED
        return self.cells[place + 1 : place + 1 + self.cells[place]]

    def decoder(self, given: Type) -> Callable[[int], AnyValue]:
        """A function from words to values. Only the type can tell true from 1."""
        if outline := outline_of(given):
            return lambda word: with_keys(_with_truths(self.value(word), given), outline)
        if _holds_truths(given):
            return lambda word: _with_truths(self.value(word), given)
        return self.value

    def value(self, word: int) -> AnyValue:
        """It has 1 and 0 in place of true and false."""
        if word < BOXED:
            return word
        value = self._values.get(word, self)
        if value is self:
            items = self.items(word)
            inside = items if max(items, default=0) < BOXED else map(self.value, items)
            value = (List if self.cells[word - BOXED - 1] == LIST else tuple)(inside)
            self._values[word] = value
        return value


def _is_truth(given: Kind) -> bool:
    return given is not WHOLE and may_be(given, TRUTH)


def _holds_truths(given: Type | None) -> bool:
    if isinstance(given, Kind):
        return _is_truth(given)
    if isinstance(given, tuple):
        return any(map(_holds_truths, given))
    return _holds_truths(getattr(given, "item", None)) if given else False


def _with_truths(value: AnyValue, given: Type | None) -> AnyValue:
    """The value with 1 and 0 turned back into booleans wherever the type `given` has one."""
    if given is None:
        return value
    if not isinstance(value, tuple):
        return bool(value) if isinstance(value, int) and _holds_truths(given) else value
    return type(value)(_with_truths(each, item_type(given, at)) for at, each in enumerate(value))
