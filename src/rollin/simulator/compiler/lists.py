"""Code for lists and tables whose items are known only as the kernel runs.

A list is a pointer into a buffer of fixed capacity, and a length. So `t += [x]` is a test of the
capacity, `t[length] = x` and `length += 1`. A table is the list of its values; its keys are
constants, which `_find` turns into positions.
"""

from collections.abc import Callable, Sequence
from functools import partial

from rollin.core.tables import Keys
from rollin.core.types import (
    TRUTH,
    WHOLE,
    ListType,
    LookupType,
    Type,
    comparable,
    die_of,
    join,
    join_all,
    length_of,
    type_of,
)
from rollin.simulator.compiler.arithmetic import ArithmeticWriter
from rollin.simulator.compiler.emitter import Code, Emitter, Known, Staged
from rollin.simulator.compiler.words import (
    LONGEST_INNER,
    NotCompilableError,
    is_nested,
    item_type,
    room_in_result,
    slot,
    width,
)

_CAPACITY, _CAPACITY_IF_NESTED = 20_000, 1_024
_WIDEST_KEYS, _MOST_KEYS_TRIED = 2**16, 100
_MOST_PLACES = 200_000


class ListWriter:
    """Writes operations on lists. A trial in which a list outgrows its buffer is handed back."""

    def __init__(self, out: Emitter, arithmetic: ArithmeticWriter, most_items: int) -> None:
        self.out, self.arithmetic, self.most_items = out, arithmetic, most_items

    def _capacity(self, kind: Type) -> int:
        length, item = length_of(kind), item_type(kind)
        usual = _CAPACITY_IF_NESTED if is_nested(item) else _CAPACITY
        return min(usual if length is None else length, self.most_items // slot(item))

    def new(self, kind: Type) -> Code:
        buffer = self.out.buffer(self._capacity(kind) * slot(item_type(kind)))
        return Code((self.out.let(buffer), self.out.let("0")), kind)

    def held(self, items: Staged) -> Code:
        """Code for a list's address and length. A precomputed list is first stored as constants."""
        return Code(self.out.words(items), items.type)

    def size(self, items: Staged) -> str:
        if isinstance(items, Known):
            return self.out.words(items._replace(values=list(map(len, items.values)), type=WHOLE))[
                0
            ]
        return items.words[1]

    def item(self, items: Staged, at: str) -> Staged:
        """Generates a read of `items[at]`, with no bounds check, and gives the item."""
        out, kind = self.out, item_type(items.type)
        stride = max(map(len, items.values)) if isinstance(items, Known) else 0
        if isinstance(items, Known) and 0 < len(items.values) * stride <= _MOST_PLACES:
            spare = next(each[0] for each in items.values if each)
            places = [
                item for each in items.values for item in (*each, *[spare] * (stride - len(each)))
            ]
            return out.one_of(places, kind, f"{stride} * {out.index(items)} + {at}")
        start, size = out.words(items)[0], slot(kind)
        if is_nested(kind):
            first = out.let(f"offset({start}, {size} * {at} + 1)")
            return Code((first, out.let(f"{start}[{size} * {at}]")), kind)
        return Code(
            tuple(out.let(f"{start}[{size} * {at} + {word}]") for word in range(size)), kind
        )

    def put(self, items: Code, at: str, item: Staged) -> None:
        if is_nested(item_type(items.type)):
            self._put_nested(items, at, item)
            return
        words = self.out.words(item, item_type(items.type))
        for offset, word in enumerate(words):
            self.out.line(f"{items.words[0]}[{len(words)} * {at} + {offset}] = {word}")

    def _put_nested(self, items: Code, at: str, item: Staged) -> None:
        """Generates code that copies a list or a pool into its slot of the list `items`."""
        out, kind = self.out, item_type(items.type)
        item = Code(out.words(item, kind), kind) if isinstance(item, Known) else item
        size, inner = out.let(out.words(item, kind)[1]), self.item(items, at)
        assert isinstance(inner, Code)
        out.hand_back_if(f"{size} > {LONGEST_INNER}")
        out.line(f"{items.words[0]}[{slot(kind)} * {at}] = {size}")
        if isinstance(item.type, ListType) and item.type.item is None:
            return
        with out.each(size) as place:
            if isinstance(kind, ListType):
                self.put(inner, place, self.item(item, place))
            else:
                out.line(f"{inner.words[0]}[{place}] = {item.words[0]}[{place}]")

    def subsets(self, ranked: str, size: str, kind: Type) -> Code:
        """Generates the list of every pool within some sorted dice, in the roller's order.

        Each die is added to the latest pools: all of them if its face is new, and otherwise those
        that the die before it made.
        """
        out, made, latest = self.out, self.new(kind), self.out.let("1")
        (start, count), stride = made.words, slot(item_type(kind))
        out.hand_back_if(f"{size} > {LONGEST_INNER}")
        self.push(made, Code((start, "0"), item_type(kind)))
        with out.each(size) as at:
            out.line(f"if {ranked}[{at}] != {ranked}[max({at} - 1, 0)]: {latest} = {count}")
            with out.each(latest):
                self.push(made, self.item(made, f"({count} - {latest})"))
                head = out.let(f"{stride} * ({count} - 1)")
                out.line(f"{start}[{head}] += 1")
                out.line(f"{start}[{head} + {start}[{head}]] = {ranked}[{at}]")
        return made

    def push(self, items: Code, item: Staged) -> None:
        self.out.hand_back_if(f"{items.words[1]} >= {self._capacity(items.type)}")
        self.put(items, items.words[1], item)
        self.out.line(f"{items.words[1]} += 1")

    def extend(self, items: Code, more: Staged, afresh: bool = False) -> None:
        """Generates code that appends `more` to the list `items`, or overwrites it if `afresh`."""
        out, size = self.out, items.words[1]
        is_empty = isinstance(more.type, ListType) and more.type.item is None
        if isinstance(more, Known):
            is_empty = not any(more.values)
            if not is_nested(item_type(items.type)):
                more = Code(out.words(more, items.type), items.type)
        count, start = out.let(self.size(more)), "0" if afresh else out.let(size)
        if is_empty:
            out.line(f"{size} = {start}")
            return
        out.hand_back_if(f"{start} + {count} > {self._capacity(items.type)}")
        with out.each(count) as at:
            self.put(items, f"({start} + {at})", self.item(more, at))
        out.line(f"{size} = {start} + {count}")

    def place(self, items: Staged, index: Staged) -> str:
        """Code for a list index counted from the start: -1 in a list of three becomes 2.

        If it is out of range, the generated code leaves the trial to the interpreter to report.
        """
        out, size, (at,) = self.out, self.size(items), self.out.words(index, WHOLE)
        if not isinstance(index, Known) or min(index.values) < 0:
            at = out.let(f"{at} + {size} * ({at} < 0)")
        out.hand_back_if(f"not unsigned_below({at}, {size})")
        return at

    def in_result(self, value: Staged, kind: Type) -> tuple[str, ...]:
        """Code for the integers that identify a trial's result in the hash table that counts it.

        Keys have a fixed size, so a list becomes its length and then its items, padded with zeros.
        """
        out = self.out
        if not isinstance(kind, ListType):
            return out.words(value, kind)
        room, size = room_in_result(kind), width(item_type(kind))
        if room * size > _MOST_KEYS_TRIED:
            raise NotCompilableError("a very long list as a result")
        copy = self.new(ListType(kind.item, room))
        self.extend(copy, value)
        start, length = copy.words
        return length, *(
            out.let(f"{start}[{at}] * ({at // size} < {length})") for at in range(room * size)
        )

    def apply(self, op: str, args: Sequence[Staged], kind: Type) -> Staged | None:
        """Generates code for a built-in list operation, such as a slice, and gives its value.

        It gives None if `op` is not an operation on lists.
        """
        out, first = self.out, args[0] if args else Known([], kind)
        is_on_list = isinstance(first.type, ListType | LookupType)
        match op:
            case "length" if is_on_list:
                return Code((self.size(first),), WHOLE)
            case "item" if is_on_list:
                return self.item(first, out.words(args[1])[0])
            case "at":
                return self.item(first, self.place(first, args[1]))
            case "==" | "!=" if is_on_list:
                return self._equal(op, *args)
            case "in" if isinstance(args[1].type, ListType):
                found = self.search(args[1], partial(self._same, self.held(first)))
                return Code((out.let(f"({found.words[0]} >= 0)"),), TRUTH)
            case "place among":
                return self.search(first, partial(self._same, self._as_option(*args[:2])))
            case "position" | "has key":
                assert isinstance(first, Known)
                at = self._find(first.values[0], args[1])
                if op == "position":
                    out.hand_back_if(f"{at} < 0")
                return Code((at if op == "position" else out.let(f"({at} >= 0)"),), kind)
            case "unpack":
                assert isinstance(kind, tuple)
                out.hand_back_if(f"{self.size(first)} != {len(kind)}")
                items_words = (
                    out.words(self.item(first, str(at)), each) for at, each in enumerate(kind)
                )
                return Code(tuple(word for words in items_words for word in words), kind)
            case "slice":
                start, size = out.words(first, kind)
                ends = (out.words(end)[0] for end in args[1:])
                low, high = (
                    out.let(f"min(max({e} + {size} * ({e} < 0), 0), {size})") for e in ends
                )
                pointer = out.let(f"offset({start}, {slot(item_type(kind))} * {low})")
                return Code((pointer, out.let(f"max(0, {high} - {low})")), kind)
            case "pool of" if die_of(kind) == WHOLE:
                return Code(out.words(first), kind)
        return self._new_list(op, args, kind) if isinstance(kind, ListType | LookupType) else None

    def _new_list(self, op: str, args: Sequence[Staged], kind: Type) -> Code:
        """Generates code for an operation that builds a new list, such as joining two lists."""
        out, made = self.out, self.new(kind)
        match op:
            case "list" | "as list":
                for item in args if op == "list" else self.arithmetic.items(args[0]):
                    self.push(made, item)
            case "join" | "widen":
                for part in args if op == "join" else args[:1]:
                    self.extend(made, part)
            case "with item":
                self.extend(made, args[0])
                self.put(made, self.place(made, args[1]), args[2])
            case "repeat":
                with out.each(
                    out.let(f"{out.words(args[1])[0]} * ({self.size(args[0])} > 0)")
                ) as _:
                    self.extend(made, args[0])
            case "range":
                first, last = (out.words(end)[0] for end in args)
                with out.each(
                    out.let(f"add(trouble, subtract(trouble, {last}, {first}), 1)")
                ) as at:
                    self.push(made, Code((f"{first} + {at}",), WHOLE))
            case _:
                raise NotCompilableError("a die whose faces are worked out from other dice")
        return made

    def search(self, items: Staged, test: Callable[[Staged], str]) -> Code:
        """Generates a search for the first item that passes a test: its place, or else -1."""
        out, found = self.out, self.out.let("-1")
        items = items if is_nested(item_type(items.type)) else self.held(items)
        with out.each(out.let(self.size(items))) as at:
            out.line(f"if ({found} < 0) & ({test(self.item(items, at))}): {found} = {at}")
        return Code((found,), WHOLE)

    def _as_option(self, options: Staged, value: Staged) -> Staged:
        """A rule's value in the options' form, since it may give a tuple for a list or back."""
        kind, given = item_type(options.type), value.type
        if isinstance(kind, tuple) and isinstance(given, ListType):
            value = self.apply("unpack", [value], (item_type(given),) * len(kind)) or value
        elif isinstance(kind, ListType) and isinstance(given, tuple) and (item := join_all(given)):
            value = self._new_list("as list", [value], ListType(item, len(given)))
        if not join(kind, value.type):
            raise NotCompilableError("a rule that gives another kind of value than the options")
        return self.held(value)

    def _same(self, left: Staged, right: Staged) -> str:
        """Code that tests two items for equality."""
        if isinstance(left.type, ListType) and isinstance(right.type, ListType):
            return self._equal("==", left, right).words[0]
        if not join(left.type, right.type):
            return "False"  # One is the item of a list that is always empty.
        return self.arithmetic.comparison("==", left, right)

    def _equal(self, op: str, left: Staged, right: Staged) -> Code:
        out, ours, theirs = self.out, self.held(left), self.held(right)
        same = out.let(f"({ours.words[1]} == {theirs.words[1]})")
        if join(item_type(left.type), item_type(right.type)):
            with out.each(out.let(f"{ours.words[1]} * {same}")) as at:
                test = self._same(self.item(ours, at), self.item(theirs, at))
                out.line(f"{same} &= ({test})")
        return Code((same if op == "==" else out.let(f"1 - {same}"),), TRUTH)

    def _find(self, keys: Keys, key: Staged) -> str:
        """Code for a key's position among a look-up table's `keys`, or for -1 if it is not there.

        Whole-number keys that lie close together are looked up in an array; others are tried in
        turn.
        """
        out = self.out
        if isinstance(key, Known):
            found = (keys.find(value) for value in key.values)
            return out.words(
                key._replace(values=[-1 if at is None else at for at in found], type=WHOLE)
            )[0]
        ends = [end for each in keys for end in each if isinstance(end, int)]
        if (
            key.type in (WHOLE, TRUTH)
            and ends
            and max(ends) - min(ends) < _WIDEST_KEYS
            and max(map(abs, ends)) < 2**62
        ):
            low, high = int(min(ends)) - 1, int(max(ends)) + 1
            found = (keys.find(value) for value in range(low, high + 1))
            start = out.table([-1 if at is None else at for at in found])
            return out.let(f"tables[{start} + min(max({key.words[0]}, {low}), {high}) - ({low})]")
        if len(keys) > _MOST_KEYS_TRIED or (
            key.type != WHOLE and any(each.last is not None for each in keys)
        ):
            raise NotCompilableError(
                "a table with many scattered keys, or with ranges and other keys"
            )
        at = out.let("-1")
        for position, (first, last) in enumerate(keys):
            if comparable(key.type, type_of(first)):
                tests = [("==", first)] if last is None else [(">=", first), ("<=", last)]
                holds = (
                    self.arithmetic.comparison(op, key, Known([end], type_of(end)))
                    for op, end in tests
                )
                out.line(f"{at} += {position + 1} * ({' & '.join(f'({each})' for each in holds)})")
        return at
