"""Name resolution by reaching definitions: surface lines go in, and a `Resolution` comes out.

Assignments that can reach one use are one variable, known as a web. In
`p = 3d6; m = max(p); p = p + 1; p + m`, the name `p` is two variables, the first a pool and the
second a number.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, assert_never

from rollin.core.builtins import usage_of
from rollin.core.tree import Tree
from rollin.errors import SourceError, did_you_mean
from rollin.frontend.lost_changes import refuse_lost_changes
from rollin.frontend.scopes import Scopes, names_set, own_names
from rollin.syntax import surface
from rollin.syntax.spelling import meant_as_dice
from rollin.syntax.surface import Definition, Expression, Lines, Name


@dataclass(eq=False)
class Variable:
    name: str
    values: list[Expression | None] = field(default_factory=list)
    """What each of its assignments gives it; None for what is not written, such as an answer."""


class Resolution(NamedTuple):
    variables: dict[Name, Variable]
    """The variable that each use or assignment of a name refers to."""
    given: dict[str, Variable]
    """The variables that are set from outside: settings, or a function's parameters."""
    unsure: set[Name]
    """The uses that some path reaches before any assignment."""
    captured: dict[surface.Call, list[Name]]
    """For each call of a function, a use of each outer name that it reads."""


@dataclass(eq=False)
class _Source:
    """Where a name's value comes from: an assignment, a meeting of paths (phi), or nowhere."""

    variable: Variable | None = None
    target: Name | None = None
    meeting: "list[_Source]" = field(default_factory=list)


_Sources: TypeAlias = dict[str, _Source]
_NOWHERE = _Source()


def outer(name: str) -> str:
    """The hidden parameter that passes an outer variable in, apart from any local of that name."""
    return f"outer {name}"


def resolve(body: Lines, given: Collection[str], scopes: Scopes) -> Resolution:
    return _Resolver(body, {name: Variable(name, [None]) for name in given}, scopes).resolution()


def resolve_function(function: Definition, scopes: Scopes) -> Resolution:
    captured, own = [use.name for use in scopes.captured(function.name)], own_names(function)
    given = {name: Variable(name, [None]) for name, _ in function.parameters}
    given |= {outer(name): Variable(name, [None]) for name in captured}
    resolver = _Resolver(function.body, given, scopes, function)
    resolver.sources |= {n: resolver.sources[outer(n)] for n in captured if n not in own}
    return resolver.resolution()


class _Resolver:
    def __init__(
        self,
        body: Lines,
        given: dict[str, Variable],
        scopes: Scopes,
        function: Definition | None = None,
    ) -> None:
        self.body, self.given, self.scopes, self.function = body, given, scopes, function
        self.sources: _Sources = {name: _Source(each) for name, each in self.given.items()}
        self.uses: dict[Name, _Source] = {}
        self.targets: dict[Name, Variable] = {}
        self.captured: dict[surface.Call, list[Name]] = {}
        self.breaks: list[list[_Sources]] = []
        self.skips: list[list[_Sources]] = []
        self.same: dict[Variable, Variable] = {}

    def resolution(self) -> Resolution:
        self._lines(self.body)
        reached = {source: _behind(source) for source in set(self.uses.values())}
        firsts: dict[Name, Variable] = {}
        for name, source in self.uses.items():
            variables = [each.variable for each in reached[source] if each.variable]
            if not variables:
                raise self._unknown(name)
            firsts[name] = variables[0]
            for other in variables[1:]:
                self._join(variables[0], other)
        refuse_lost_changes(
            self.body,
            self.uses,
            lambda use: [each.target for each in reached[self.uses[use]] if each.variable],
        )
        return Resolution(
            {name: self._web(each) for name, each in (self.targets | firsts).items()},
            {name: self._web(each) for name, each in self.given.items()},
            {name for name, source in self.uses.items() if _NOWHERE in reached[source]},
            self.captured,
        )

    def _web(self, variable: Variable) -> Variable:
        """The variable that stands for this one's whole web: the "find" of union-find."""
        while variable in self.same:
            variable = self.same[variable]
        return variable

    def _join(self, first: Variable, second: Variable) -> None:
        first, second = self._web(first), self._web(second)
        if first is not second:
            first.values += second.values
            self.same[second] = first

    def _read(self, *expressions: Tree | None) -> None:
        for each in filter(None, expressions):
            self._expression(each, {})

    def _expression(self, node: Tree, inner: _Sources) -> None:
        """Records the source of each name that is read. `inner` has comprehensions' variables."""
        if isinstance(node, Name):
            self.uses[node] = inner.get(node.name) or self.sources.get(node.name, _NOWHERE)
        elif isinstance(node, surface.Call) and node.name in self.scopes.definitions:
            self.captured[node] = [use.but() for use in self.scopes.captured(node.name)]
            for use in self.captured[node]:
                key = outer(use.name) if self.function else use.name
                self.uses[use] = self.sources.get(key, _NOWHERE)
        for child in node.children:
            if not isinstance(child, surface.Clause):
                self._expression(child, inner)
                continue
            self._expression(child.source, inner)
            self.targets |= {target: Variable(target.name, [None]) for target in child.targets}
            inner = inner | {each.name: _Source(self.targets[each]) for each in child.targets}
            for test in child.tests:
                self._expression(test, inner)

    def _set(self, target: Name, value: Expression | None = None) -> None:
        self.targets[target] = variable = Variable(target.name, [value])
        self.sources[target.name] = _Source(variable, target)

    def _lines(self, body: Lines) -> bool:
        """Resolves the lines, and returns whether a run can get to the end of them."""
        goes_on = True
        for line in body:
            goes_on &= self._line(line)
            if isinstance(line, surface.IfElse | surface.Repeat) and self.scopes.has_secrets:
                self._seen_after(line)
        return goes_on

    def _seen_after(self, line: surface.Line) -> None:
        """Counts each variable that the line sets as read after it, if it surely has a value.

        After `if d2 == 1: a = 1`, a player sees `a` even if the program never reads it, so its
        assignments must be one variable.
        """
        for name in names_set(line):
            if _NOWHERE not in _behind(self.sources.get(name.name, _NOWHERE)):
                self._read(name.but())

    def _line(self, line: surface.Line) -> bool:
        match line:
            case surface.Assignment():
                self._read(value := line.value)
                items = (
                    value.items
                    if isinstance(value, surface.Tuple) and line.targets[1:]
                    else [value]
                )
                for at, target in enumerate(line.targets):
                    self._set(target, items[at] if len(items) == len(line.targets) else None)
            case surface.IfElse():
                before, ends = self.sources, []
                for test, body in (*line.branches, (None, line.otherwise)):
                    self.sources = dict(before)
                    self._read(test)
                    ends.append((self._lines(body), self.sources))
                onward = [sources for goes_on, sources in ends if goes_on]
                self.sources = _met(onward or [sources for _, sources in ends])
                return bool(onward)
            case surface.Repeat():
                self._loop(line)
            case surface.ForRange():
                self._read(line.first, line.last)
                self._loop(line)
            case surface.ForEach():
                self._read(line.source)
                self._loop(line)
            case surface.ItemChange():
                self._read(line.old, *line.keys, line.value)
                self._set(line.target)
            case surface.Leave() | surface.Skip():
                if not self.breaks:
                    hint = "'return' ends a function" if self.function else "'result' ends the run"
                    raise SourceError(f"'{line.place.text}' is not inside a loop", line.place, hint)
                jumps = self.breaks if isinstance(line, surface.Leave) else self.skips
                jumps[-1].append(dict(self.sources))
                return False
            case surface.Ending() | surface.Return():
                if isinstance(line, surface.Ending) == bool(self.function):
                    where = "inside" if self.function else "outside"
                    hint = "a function ends with 'return', and the run with 'result'"
                    raise SourceError(f"this cannot be {where} a function", line.place, hint)
                self._read(line.value)
                return False
            case (
                surface.Say()
                | surface.Perform()
                | surface.Given()
                | surface.NamedOutput()
                | surface.Revelation()
            ):
                self._read(*line.children)
            case surface.Definition():
                pass
            case surface.Tracking(variable=name):
                # On the way into its loop, the tracked variable may have no value yet.
                if not line.is_entry or _NOWHERE not in _behind(
                    self.sources.get(name.name, _NOWHERE)
                ):
                    self._read(name)
            case surface.Choosing():
                self._read(line.source, line.rule, line.prompt)
                for target in line.targets:
                    self._set(target)
            case surface.Prompt():
                self._read(line.words, *line.allowed)
                self._set(line.target)
            case _:
                assert_never(line)
        return True

    def _loop(self, loop: surface.Repeat | surface.ForRange | surface.ForEach) -> None:
        """Resolves a loop, whose head is where two paths meet: the way in, and the pass before."""
        changed = {target.name for target in names_set(loop)}
        heads = {name: _Source(meeting=[self.sources.get(name, _NOWHERE)]) for name in changed}
        self.sources = self.sources | heads
        is_counted = not isinstance(loop, surface.Repeat)
        self.breaks.append([dict(self.sources)] if is_counted else [])
        self.skips.append([])
        for target in names_set(loop.but(body=())):
            self._set(target)
        self._lines(loop.body)
        if skips := self.skips.pop():
            self.sources = _met([self.sources, *skips])
        self._lines(loop.until if isinstance(loop, surface.Repeat) else ())
        for name, head in heads.items():
            head.meeting.append(self.sources[name])
        self.sources = _met(self.breaks.pop() or [self.sources])

    def _unknown(self, use: Name) -> SourceError:
        known = [*self.given, *(target.name for target in self.targets)]
        if self.function and use.name in self.function.rolls:
            hint = f"write {use.name}() to roll it, or to pass it on"
            return SourceError(f"{use.name} is a roll", use.place, hint)
        if use.name in known:
            hint = "a function sets only its own names: pass the value in, and return the new one"
            message = f"{use.name} is used before it is given a value"
            return SourceError(message, use.place, hint if self.function else None)
        if use.name.lower() in self.scopes.definitions:
            return SourceError(f"{use.name} is a function", use.place, f"call it: {use.name}()")
        return SourceError(f"unknown name '{use.name}'", use.place, _meant(use, known))


def _met(paths: list[_Sources]) -> _Sources:
    """The source of each name at the point where these paths meet."""
    met = {}
    for name in set[str]().union(*paths):
        sources = list(dict.fromkeys(path.get(name, _NOWHERE) for path in paths))
        met[name] = _Source(meeting=sources) if sources[1:] else sources[0]
    return met


def _behind(source: _Source) -> Collection[_Source]:
    """The source and all those that flow into it through meetings of paths."""
    seen, waiting = {source: None}, [source]
    while waiting:
        new = [each for each in waiting.pop().meeting if each not in seen]
        seen.update(dict.fromkeys(new))
        waiting += new
    return seen


def _meant(use: Name, known: Iterable[str]) -> str:
    """A hint that says what an unknown name was probably meant to be."""
    name, before = use.name, use.place.source[: use.place.start].rstrip()
    if hint := meant_as_dice(name):
        return hint
    if name[0] in "dD" and name[1:] in known:
        return f"for a die whose sides have a name, write d({name[1:]})"
    end = re.fullmatch(r"([lh])(\d*)", name, re.I)
    dice = re.search(r"(\d*d[\d%f][\w!<>=]*)\)?\s*[-−–]\s*(\d*)\Z", before[-100:], re.I)
    if end and dice:
        word = "lowest" if end[1] in "lL" else "highest"
        return f"to drop the {word}, write {dice[1]}d{word[0]}{end[2] or dice[2] or 1}"
    if re.search(r"\bkey\s*=\Z", before[-20:]):
        return "there is no key=: put the key first in a tuple, as in max((f(x), x) for x in t)"
    if usage := usage_of(name.lower()):
        return f"write {usage}"
    if name == "None":
        return "every name has a value: use false, 0 or an empty list"
    hint = did_you_mean(name, [*known, "true", "false"])
    if before.endswith("//"):
        hint = hint or "// divides; a comment begins with #"
    return hint or f"give it a value first, or use --set {name}=VALUE"
