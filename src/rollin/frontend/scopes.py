"""Call-graph analysis: from the surface lines, what each function reads, calls and does.

A function may read outer names, so each call passes them as more arguments. That is lambda lifting:
with `def hit(): return d20 >= ac`, the call `hit()` is checked as if it were `hit(ac)`.
"""

from collections.abc import Iterator
from functools import cached_property

from rollin.core.tree import Tree, find, walk
from rollin.syntax import surface
from rollin.syntax.surface import Definition, Lines, Name

_EFFECTS = (
    surface.Say,
    surface.Prompt,
    surface.Choosing,
    surface.Given,
    surface.NamedOutput,
    surface.Tracking,
)


def _is_about_secrets(line: Tree) -> bool:
    is_hidden = isinstance(line, surface.Assignment | surface.Choosing) and line.is_hidden
    return is_hidden or isinstance(line, surface.Revelation)


class Scopes:
    def __init__(self, body: Lines, spare: Lines = ()) -> None:
        """Nothing calls the `spare` functions, but a hint may name them."""
        self.definitions = {e.name: e for e in (*body, *spare) if isinstance(e, Definition)}
        self._calls = {
            name: {call.name for call in find(surface.Call, each)} & self.definitions.keys()
            for name, each in self.definitions.items()
        }
        self._outer = {name: list(outer_names(each)) for name, each in self.definitions.items()}
        self._effects = {
            name
            for name, each in self.definitions.items()
            if any(isinstance(line, _EFFECTS) or _is_about_secrets(line) for line in walk(each))
        }
        self._reach: dict[str, set[str]] = {}
        self._body = body

    @cached_property
    def has_secrets(self) -> bool:
        return any(map(_is_about_secrets, walk(*self._body)))

    def _reached(self, function: str) -> set[str]:
        """The functions that this function calls, directly or through others."""
        if function not in self._reach:
            self._reach[function] = found = set()
            waiting = set(self._calls[function])
            while waiting:
                found.add(name := waiting.pop())
                waiting |= self._calls[name] - found
        return self._reach[function]

    def called_by(self, *trees: Tree) -> list[str]:
        """The functions that these lines or expressions call, directly or through others."""
        called = {call.name for call in find(surface.Call, *trees)} & self.definitions.keys()
        return sorted(called.union(*map(self._reached, called)))

    def captured(self, function: str) -> list[Name]:
        """One use of each outer name that the function, or any that it calls, may read."""
        names = (function, *sorted(self._reached(function)))
        return list({use.name: use for name in names for use in self._outer[name]}.values())

    def is_recursive(self, function: str) -> bool:
        return function in self._reached(function)

    def has_effects(self, function: str) -> bool:
        return not self._effects.isdisjoint({function, *self._reached(function)})

    def gives_value(self, function: str) -> bool:
        """Whether the function returns a value, itself or through a `return f()` that does.

        A recursive function with no effects is taken to return one.
        """
        seen, waiting = {function}, [function]
        while waiting:
            for line in find(surface.Return, self.definitions[waiting.pop()]):
                called = line.value.name if isinstance(line.value, surface.Call) else None
                if line.value and called not in self.definitions:
                    return True
                if called and called not in seen:
                    seen.add(called)
                    waiting.append(called)
        return self.is_recursive(function) and not self.has_effects(function)


def names_set(*lines: Tree) -> list[Name]:
    """The names that these lines assign, leaving out those in the functions that they define."""
    names: list[Name] = []
    for line in walk(*(line for line in lines if not isinstance(line, Definition))):
        if isinstance(line, surface.Assignment | surface.ForEach | surface.Choosing):
            names += line.targets
        elif isinstance(line, surface.ForRange | surface.Prompt | surface.ItemChange):
            names.append(line.target)
    return names


def own_names(function: Definition) -> set[str]:
    assigned = (each.name for each in names_set(*function.body))
    return {*dict(function.parameters), *function.rolls, *assigned}


def outer_names(tree: Tree, hidden: frozenset[str] = frozenset()) -> Iterator[Name]:
    """The uses of names in the tree that are not local to a function or a comprehension."""
    if isinstance(tree, Name) and tree.name not in hidden:
        yield tree
    elif isinstance(tree, Definition):
        hidden = hidden | own_names(tree)
    for child in tree.children:
        if isinstance(child, surface.Clause):
            yield from outer_names(child.source, hidden)
            hidden |= {target.name for target in child.targets}
            yield from (use for test in child.tests for use in outer_names(test, hidden))
        else:
            yield from outer_names(child, hidden)
