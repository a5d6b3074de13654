"""Specialisation: a function that takes rolls becomes one plain function for each set of rolls.

Each roll that is passed becomes a function of the names that it reads, and their values are
*carried* to it as more arguments. So no later pass or engine ever meets a roll as a value:

    def twice(r()): return r() + r()      def r 1(n): return (n)d6
    twice((n)d6)                          def twice 2(n in r): return r 1(n in r) + r 1(n in r)
                                          twice 2(n)
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeAlias

from rollin.core.tree import N, Tree, find, map_children
from rollin.errors import SourceError
from rollin.frontend.arguments import carried, parameters_given
from rollin.frontend.scopes import outer_names
from rollin.limits import Limits
from rollin.syntax.surface import Call, Definition, Expression, Lines, Name, Return

_MOST_COPIES = 5_000


class _Roll(NamedTuple):
    function: str
    reads: tuple[str, ...]
    made_of: frozenset[Tree]
    """The argument that it was written as, and those of the rolls that this calls."""


_Rolls: TypeAlias = Mapping[str, tuple[str, _Roll]]
"""For each roll that a function takes, by the name that calls it: its parameter, and the roll."""


def with_rolls_passed(body: Lines, limits: Limits) -> Lines:
    """The lines, with plain copies in place of each function that takes a roll."""
    takers = {line.name: line for line in body if isinstance(line, Definition) and line.rolls}
    return _Specialiser(takers, limits).lines(body) if takers else body


class _Specialiser:
    def __init__(self, takers: Mapping[str, Definition], limits: Limits) -> None:
        self.takers, self.limits = takers, limits
        self.names: dict[Hashable, str] = {}
        self.waiting: list[tuple[Definition, _Rolls]] = []
        """The functions that have been made, but whose own calls are still as written."""

    def lines(self, body: Lines) -> Lines:
        # A taker stays, though nothing calls it any more, so that hints can name it.
        done = [
            line if isinstance(line, Definition) and line.rolls else self._inside(line, {})
            for line in body
        ]
        made = []
        while self.waiting:
            function, rolls = self.waiting.pop()
            made.append(self._inside(function, rolls))
        return (*made, *done)

    def _inside(self, node: N, rolls: _Rolls) -> N:
        return map_children(node, lambda child: self._rewritten(child, rolls))

    def _rewritten(self, node: N, rolls: _Rolls) -> N | Call:
        if isinstance(node, Call) and node.name in rolls:
            roll, values = _called(node, rolls)
            return Call(node.place, roll.function, values)
        if isinstance(node, Call) and node.name in self.takers:
            return self._call(node, self.takers[node.name], rolls)
        return self._inside(node, rolls)

    def _call(self, call: Call, taker: Definition, rolls: _Rolls) -> Call:
        """A call of the copy of `taker` for these rolls. `rolls` are the caller's own."""
        written = dict(zip(parameters_given(call, taker), call.args, strict=True))
        args: dict[str, Expression] = {
            n: self._rewritten(a, rolls) for n, a in written.items() if n not in taker.rolls
        }
        parameters = [each for each in taker.parameters if each[0] not in taker.rolls]
        passed = {}
        for name, default in taker.parameters:
            if name not in taker.rolls:
                continue
            if name in written:
                roll, values = self._passed(name, written[name], rolls)
            else:
                assert default
                roll, values = self._default(taker, name, default), ()
            passed[name.lower()] = name, roll
            names = [carried(each, name) for each in roll.reads]
            parameters += [(each, None) for each in names]
            args |= zip(names, values, strict=True)
        key = (taker, *passed.values())
        if key not in self.names:
            copy = taker.but(name=self._named(key, taker.name, call), parameters=tuple(parameters))
            self.waiting.append((copy, passed))
        return Call(call.place, self.names[key], tuple(args.values()), tuple(args))

    def _passed(self, name: str, arg: Expression, rolls: _Rolls) -> tuple[_Roll, tuple[Name, ...]]:
        """The roll for an argument, and the caller's names for the values that it reads."""
        if isinstance(arg, Call) and arg.name in rolls:
            return _called(arg, rolls)
        inner = [rolls[each.name] for each in find(Call, arg) if each.name in rolls]
        made_of = frozenset[Tree]().union(*(roll.made_of for _, roll in inner))
        if arg in made_of:
            hint = f"pass {inner[0][0]}() on as it is, and what changes as a plain parameter"
            raise SourceError("this roll would grow with each call, without end", arg.place, hint)
        value = self._rewritten(arg, rolls)
        reads = {use.name: use.but() for use in outer_names(value)}
        if (key := (arg, *inner)) not in self.names:
            function = self._function(key, name, arg, value)
            self.waiting.append((function.but(parameters=tuple((n, None) for n in reads)), {}))
        return _Roll(self.names[key], tuple(reads), made_of | {arg}), tuple(reads.values())

    def _default(self, taker: Definition, name: str, default: Expression) -> _Roll:
        """A default belongs to no caller, so it reads outer names as any function does."""
        if default not in self.names:
            own = dict(taker.parameters)
            uses: list[Name | Call] = [e for e in outer_names(default) if e.name in own]
            uses += [e for e in find(Call, default) if e.name in map(str.lower, taker.rolls)]
            if uses:
                hint = f"give {name} in each call, or do that part inside {taker.name}"
                raise SourceError("a default cannot use a parameter", uses[0].place, hint)
            self.waiting.append((self._function(default, name, default, default), {}))
        return _Roll(self.names[default], (), frozenset())

    def _function(self, key: Hashable, name: str, arg: Tree, value: Expression) -> Definition:
        return Definition(arg.place, self._named(key, name, arg), (), (Return(arg.place, value),))

    def _named(self, key: Hashable, title: str, site: Tree) -> str:
        if len(self.names) >= _MOST_COPIES:
            raise self.limits.error("nesting", "rolls are passed in too many ways", site.place)
        return self.names.setdefault(key, f"{title} {len(self.names) + 1}")


def _called(call: Call, rolls: _Rolls) -> tuple[_Roll, tuple[Name, ...]]:
    """The roll that `damage()` means, and the parameters that carry what it reads."""
    name, roll = rolls[call.name]
    if call.args:
        raise SourceError(f"{name} is a roll, and takes no values", call.place, f"write {name}()")
    return roll, tuple(Name(call.place, carried(each, name)) for each in roll.reads)
