"""Linking: each `use` line gives way to the functions, params and constants of the file it names.

A *constant* is a name that one top-level line sets, with no dice. A used file's other lines are its
own experiment, such as a demonstration, and are left out. So are its `rng` and `seed`. No line
that is brought in rolls a die, so a `use` never changes the dice of a seed.
"""

from collections import Counter
from collections.abc import Collection, Iterator

from rollin.core.builtins import usage_of
from rollin.core.tree import Tree, find, walk
from rollin.errors import Place, RollinError, SourceError, UsedName
from rollin.frontend.scopes import Scopes, names_set, outer_names
from rollin.limits import Limits
from rollin.syntax import surface
from rollin.syntax.dialects import ANYDICE, DEFAULT
from rollin.syntax.files import Fetch, UsedFile
from rollin.syntax.source import DIALECT_LINE
from rollin.syntax.statements import Syntax, Use, read_syntax
from rollin.syntax.surface import Assignment, Call, Definition, Line, Name


def linked(syntax: Syntax, fetch: Fetch, limits: Limits) -> Syntax:
    """The surface tree with what its `use` lines bring in."""
    if not syntax.uses:
        return syntax
    linker = _Linker(fetch, limits, len(syntax.whole.source))
    body = linker.lines(syntax, syntax.body, ())
    if not syntax.body:
        hint = "after its use lines, call a function or give an output"
        raise SourceError("there is nothing to roll", syntax.uses[-1].place, hint)
    _refuse_clashes(body)
    linker.refuse_hidden_built_ins(body)
    whole = syntax._replace(body=tuple(body), used=tuple(linker.used), left_out=(*linker.left_out,))
    return with_functions_needed(whole)


def with_functions_needed(syntax: Syntax) -> Syntax:
    """The surface tree with just those of the used files' functions that it calls.

    The rest are spare, so a `choose` in one of them does not make a game of the experiment.
    """
    lines = (*syntax.spare, *syntax.body)
    offered = [
        line
        for line in lines
        if isinstance(line, Definition)
        and isinstance(line.place.file, UsedName)
        and not line.is_param
    ]
    needed = set(Scopes(lines).called_by(*set(lines).difference(offered)))
    spare = dict.fromkeys(each for each in offered if each.name not in needed)
    return syntax._replace(body=tuple(e for e in lines if e not in spare), spare=tuple(spare))


class _Linker:
    def __init__(self, fetch: Fetch, limits: Limits, size: int) -> None:
        self.fetch, self.limits, self.size = fetch, limits, size
        self.used: list[UsedFile] = []
        self.left_out: list[Name] = []
        self.visible: dict[str | None, dict[str, Definition]] = {}
        """For each file that has been read, its own functions and those of the files it uses."""

    def lines(self, syntax: Syntax, own: Collection[Line], chain: tuple[Use, ...]) -> list[Line]:
        """A file's lines and those that it brings in. `chain` is the `use` lines that led to it."""
        brought = [(use.place.start, self._brought(syntax, (*chain, use))) for use in syntax.uses]
        visible = {each.name: each for each in own if isinstance(each, Definition)}
        for each in self.used:
            if each.user == syntax.whole.file:
                visible = self.visible[each.name] | visible
        self.visible[syntax.whole.file] = visible
        if chain:
            own = self._shared(syntax.body, visible)
        parts = [*brought, *((line.place.start, [line]) for line in own)]
        return [line for _, lines in sorted(parts, key=lambda part: part[0]) for line in lines]

    def _brought(self, user: Syntax, chain: tuple[Use, ...]) -> list[Line]:
        use = chain[-1]
        try:
            file = self.fetch(use.place.file, use.written)
        except RollinError as error:
            raise SourceError(error.message, use.place, error.hint) from None
        self.used.append(file)
        users = [each.place.file for each in chain]
        if file.name in users:
            circle = chain[users.index(file.name) :]
            names = ", which uses ".join([*(str(each.place.file) for each in circle), file.name])
            message = "a file cannot use itself" + f": {names}" * (len(circle) > 1)
            hint = "move what they share into a file of its own" if circle[1:] else None
            raise SourceError(message, use.place, hint).beside(*(e.place for e in circle[:-1]))
        if file.name in self.visible:
            return []
        self.size += len(file.text)
        if self.size > self.limits.source:
            message = "with the files that it uses, this experiment is too long"
            raise self.limits.error("source", message, use.place)
        syntax = self._read(file, use, user)
        return self.lines(syntax, syntax.body, chain)

    def _read(self, file: UsedFile, use: Use, user: Syntax) -> Syntax:
        if user.dialect is not DEFAULT and not DIALECT_LINE.search(file.text):
            message = f"is {file.name} in the {user.dialect.name} dialect too?"
            hint = f"begin it with the line dialect {user.dialect.name}, or dialect {DEFAULT.name}"
            raise SourceError(message, use.place, hint)
        try:
            syntax = read_syntax(file.text, UsedName(file.name), DEFAULT, self.limits, is_file=True)
        except RollinError as error:
            if error.place:
                raise
            raise SourceError(f"in {file.name}, {error.message}", use.place) from None
        if syntax.dialect is ANYDICE:
            raise SourceError(f"{file.name} is an AnyDice program, which cannot be used", use.place)
        return syntax

    def _shared(self, body: surface.Lines, functions: dict[str, Definition]) -> list[Line]:
        """The lines that a file gives to its users. The names that it keeps go in `left_out`."""
        loops = (
            each for each in walk(*body) if isinstance(each, surface.ForRange | surface.ForEach)
        )
        counters = {name for loop in loops for name in names_set(loop.but(body=()))}
        targets = [each for each in names_set(*body) if each not in counters]
        times = Counter(each.name for each in targets)
        unknown = {*times, *(each.name for each in counters)}
        scopes = Scopes(tuple(functions.values()))
        shared: list[Line] = []
        for line in body:
            if isinstance(line, Definition):
                shared.append(line)
            elif isinstance(line, Assignment) and not line.is_hidden:
                names = {each.name for each in line.targets}
                is_once = all(times[name] == 1 for name in names)
                if is_once and (line.is_param or _is_fixed(line.value, scopes, unknown)):
                    shared.append(line)
                    unknown -= names
        self.left_out += [each for each in targets if each.name in unknown]
        return shared

    def refuse_hidden_built_ins(self, body: list[Line]) -> None:
        """Refuses a `def max` that would change what `max` means in a file that cannot see it."""
        hiding = {e.name: e for e in body if isinstance(e, Definition) and usage_of(e.name)}
        for call in find(Call, *body) if hiding else ():
            if call.name in hiding and call.name not in self.visible[call.place.file]:
                message = f"{call.place.file} needs Rollin's own {call.name}"
                place = hiding[call.name].place
                raise SourceError(message, place, "choose another name").beside(call.place)


def _is_fixed(value: Tree, scopes: Scopes, unknown: Collection[str]) -> bool:
    """Whether a value surely rolls nothing, does nothing, and reads none of the `unknown` names."""
    functions = [scopes.definitions[name] for name in scopes.called_by(value)]
    if any(each.is_param or scopes.has_effects(each.name) for each in functions):
        return False
    known = {*scopes.definitions, *(roll.lower() for each in functions for roll in each.rolls)}
    return not any(
        surface.has_dice(part)
        or any(use.name in unknown for use in outer_names(part))
        or any(each.name not in known and _may_roll(each.name) for each in find(Call, part))
        for part in (value, *functions)
    )


def _may_roll(function: str) -> bool:
    """A function that is not built in is left for the file's user to define, so it may roll."""
    return function == "draw" or not usage_of(function.split()[0])


def _refuse_clashes(body: list[Line]) -> None:
    firsts: dict[str, tuple[Place, bool]] = {}
    for line in body:
        for name, place in _names_given(line):
            is_param = isinstance(line, Assignment | Definition) and line.is_param
            first, was_param = firsts.setdefault(name, (place, is_param))
            if first.file != place.file:
                setting = f", or use --set {name.removesuffix('()')}=..."
                hint = "rename one of them" + setting * (was_param or is_param)
                raise SourceError(f"two files define {name}", place, hint).beside(first)


def _names_given(line: Line) -> Iterator[tuple[str, Place]]:
    if isinstance(line, Definition):
        yield f"{line.name}()", line.place
    yield from ((each.name, each.place) for each in names_set(line) if " " not in each.name)


def refuse_what_is_left_out(syntax: Syntax, scopes: Scopes, given: Collection[str]) -> None:
    """Refuses a run that would read a variable which a used file kept to itself."""
    lines = [line for line in syntax.body if not isinstance(line, Definition)]
    known = {*given, *(each.name for each in names_set(*lines))}
    for part in (*lines, *(scopes.definitions[name] for name in scopes.called_by(*lines))):
        for use in outer_names(part):
            for kept in syntax.left_out:
                if kept.name == use.name and (
                    kept.place.file == use.place.file or use.name not in known
                ):
                    message = f"{use.name} is not a constant, so 'use' does not bring it in"
                    hint = (
                        "a constant is set once, outside any block, with no dice; "
                        f"for a roll, write def {use.name}(): return ..., or pass the value in"
                    )
                    same = (each for each in syntax.left_out if each.name == use.name)
                    places = [e.place for e in same if e.place.file == kept.place.file]
                    raise SourceError(message, use.place, hint).beside(*places[:2])
