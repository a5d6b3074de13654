"""Builds surface lines from Lark's parse tree. `read_syntax` is the whole way there from text.

Shorthand is spelled out here: `x += 1` becomes `x = x + 1`, and a `while` becomes a `Repeat` that
begins with an `if` that leaves it.
"""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from rollin.errors import Place, SourceError
from rollin.limits import Limits
from rollin.syntax.dialects import ANYDICE, Dialect
from rollin.syntax.expressions import ExpressionBuilder
from rollin.syntax.files import UsedFile
from rollin.syntax.lexer import Lexer, Token
from rollin.syntax.parser import Parsed, parse_tokens, parts, place_of
from rollin.syntax.source import prepared
from rollin.syntax.surface import (
    Arithmetic,
    Assignment,
    Call,
    Choosing,
    Definition,
    DiceTerm,
    Ending,
    Expression,
    ForEach,
    ForRange,
    Given,
    IfElse,
    Index,
    ItemChange,
    Leave,
    Line,
    Lines,
    Literal,
    Name,
    NamedOutput,
    Perform,
    Prompt,
    Repeat,
    Return,
    Revelation,
    Say,
    Skip,
    Span,
    has_dice,
)
from rollin.values import read_whole

_ANYDICE_TITLE = re.compile(r"\s*\\([^\\]{1,200})\\")
_TITLE = re.compile(r"\s*#+(.*)")


class Use(NamedTuple):
    """A `use` line, and what it has in quotes."""

    place: Place
    written: str


class Syntax(NamedTuple):
    """An experiment as written, before its names and types are checked."""

    whole: Place
    body: Lines
    settings: dict[str, Token]
    """The values of its `rng`, `seed` and `text` lines."""
    is_expression: bool
    comment: str | None
    """An expression's `# comment`, or a program's first line if that is a comment."""
    dialect: Dialect
    uses: tuple[Use, ...] = ()
    used: tuple[UsedFile, ...] = ()
    """Once it is linked, the file for each of its `use` lines, and for each of theirs."""
    spare: tuple[Definition, ...] = ()
    """Those files' functions that nothing calls. A rule or a `--set` value may yet do so."""
    left_out: tuple[Name, ...] = ()
    """Where those files set the variables that they do not share."""

    @property
    def all_text(self) -> str:
        """Its source and that of the files it uses, to search for a word."""
        return "\n".join(
            [self.whole.source, *{each.name: each.text for each in self.used}.values()]
        )


def read_syntax(
    text: str, name: str | None, dialect: Dialect, limits: Limits, is_file: bool = False
) -> Syntax:
    """Tidies, lexes and parses the text, and builds its surface tree.

    Only with `is_file` may it have `use` lines, which are then the caller's to link.
    """
    whole, dialect = prepared(text, name, dialect, limits)
    if dialect is ANYDICE:
        title = _ANYDICE_TITLE.match(whole.source)
        return Syntax(whole, (), {}, False, " ".join(title[1].split()) if title else None, dialect)
    lexer, builder = Lexer(whole, dialect), _StatementBuilder(dialect, limits, is_file)
    if not lexer.read():
        raise SourceError("there is nothing to roll", hint="try 2d6")
    body, is_expression = builder.lower(parse_tokens(lexer.tokens))
    title = _TITLE.match(whole.source)
    comment = title[1].strip() if title else None
    if is_expression and lexer.comments:
        comment = lexer.comments[-1]
    uses = tuple(builder.uses)
    return Syntax(whole, body, builder.settings, is_expression, comment or None, dialect, uses)


def read_expression(place: Place, dialect: Dialect, limits: Limits) -> Expression | None:
    """Parses a stretch of prepared source, in which a line break is a space.

    The result is None if the stretch is anything but one expression.
    """
    joined = place.source[: place.start] + place.text.replace("\n", " ") + place.source[place.end :]
    lexer = Lexer(place._replace(source=joined), dialect)
    if not lexer.read():
        return None
    tokens = [t._replace(place=t.place._replace(source=place.source)) for t in lexer.tokens]
    (first, *_), is_expression = _StatementBuilder(dialect, limits).lower(parse_tokens(tokens))
    return first.value if is_expression else None


class _StatementBuilder(ExpressionBuilder):
    """One method for each statement rule of the grammar."""

    def __init__(self, dialect: Dialect, limits: Limits, is_file: bool = False) -> None:
        super().__init__(dialect, limits)
        self.is_file = is_file
        self.uses: list[Use] = []
        self.params: set[str] = set()
        self.functions: set[str] = set()
        self.settings: dict[str, Token] = {}

    def _program(self, _place: Place, *items: Any) -> tuple[Lines, bool]:
        *body, last = _flat(self.lower_all(items)) or [None]
        if last is None and self.uses:
            return (), False
        if last is None:
            raise SourceError("there is nothing to roll", hint="try 2d6")
        is_expression = isinstance(last, Expression) and not body and not self.uses
        if isinstance(last, Expression):
            written = next(item for item in reversed(items) if not isinstance(item, Token))
            last = self._ending(place_of(written), last)
        return _lines([*body, last]), is_expression

    def _block(self, _place: Place, *items: Any) -> Lines:
        return _lines(_flat(self.lower_all(items)))

    def _bare(self, _place: Place, value: Parsed) -> Any:
        return self.lower(value)

    def _result(self, place: Place, _result: Token, value: Parsed) -> Line:
        return self._ending(place, self.lower(value))

    def _goal(self, place: Place, word: Token, value: Parsed) -> Line:
        return Ending(place, self.lower(value), word.kind.replace("ise", "ize"))

    def _choosing(self, place: Place, word: Token, *items: Any) -> Line:
        targets, *prompt, source = self.lower_all(items)
        return Choosing(
            place, source, targets, word.kind == "oppose", prompt=next(iter(prompt), None)
        )

    def _hide(self, place: Place, _hidden: Token, line: Parsed) -> Line:
        match self.lower(line):
            case (Assignment() as assignment,) | (Assignment() as assignment):
                return assignment.but(is_hidden=True)
            case Choosing() as choosing:
                return choosing.but(is_hidden=True)
        hint = "hide the whole list where it is made, as in hidden cards = [0] * 5"
        raise SourceError("only a name can be hidden", place, hint)

    def _reveal(self, place: Place, _reveal: Token, values: Parsed, *to: Token) -> Line:
        members = self.members(values)
        names = tuple(each for each in members if isinstance(each, Name))
        if len(names) < len(members):
            hint = "name it first, as in: hint = card > 6; reveal hint"
            raise SourceError("only a name can be revealed", place_of(values), hint)
        said = [each.text.lower() for each in to]
        if said and said not in (["to", "player"], ["to", "opponent"]):
            hint = "write reveal x to player for the side that chooses, or reveal x to opponent"
            raise SourceError("this names no side", to[0].place.through(to[1].place), hint)
        return Revelation(place, names, said[1] if said else None)

    def _ending(self, place: Place, value: Expression) -> Line:
        if self.dialect.whole_results:
            value = Call(value.place, "truncate", (value,))
        return Ending(place, value)

    def _places_set(self, tree: Parsed) -> tuple[Name | Index, ...]:
        if tree.data == "brackets" and len(tree.children) == 3:
            tree = parts(tree)[1]  # type: ignore[assignment]
        targets = []
        for target in self.members(tree):
            if isinstance(target, DiceTerm):
                hint = "to compare, write ==; to name a die, choose a name such as die1"
                raise SourceError(f"{target.place.text} is dice, not a name", target.place, hint)
            if not isinstance(target, Name | Index):
                raise SourceError("only a name can be set", target.place, "to compare, write ==")
            targets.append(target)
        return tuple(targets)

    def _assign(self, place: Place, left: Parsed, _equals: Token, right: Parsed) -> Line | Lines:
        targets, value = self._places_set(left), self.lower(right)
        if len(targets) == 1 and isinstance(targets[0], Index):
            return _item_change(place, targets[0], None, value)
        # In `t[0], t[1] = t[1], t[0]`, each new item waits under a name of its own.
        names = [
            t if isinstance(t, Name) else Name(t.place, f"the new {t.place.text}") for t in targets
        ]
        changes = [
            _item_change(place, target, None, name.but())
            for target, name in zip(targets, names, strict=True)
            if isinstance(target, Index)
        ]
        return (Assignment(place, value, tuple(names)), *changes)

    def _update(self, place: Place, left: Parsed, op: Token, right: Parsed) -> Line:
        target, *others = self._places_set(left)
        if others:
            raise SourceError(f"{op.text} changes one name at a time", place_of(left))
        if isinstance(target, Index):
            return _item_change(place, target, op.kind[:-1], self.lower(right))
        value = Arithmetic(place, (target.but(), self.lower(right)), (op.kind[:-1],))
        return Assignment(place, value, (target,))

    def _if_else(self, _place: Place, *items: Any) -> Line:
        lowered = self.lower_all(items)
        branches = tuple(zip(lowered[::2], lowered[1::2], strict=False))
        return IfElse(items[0].place, branches, lowered[-1] if len(lowered) % 2 else ())

    def _while_loop(self, _place: Place, word: Token, test: Parsed, block: Parsed) -> Line:
        place = word.place.through(place_of(test))
        leave = IfElse(place, ((self.lower(test), ()),), (Leave(place),))
        return Repeat(place, (leave, *self.lower(block)))

    def _repeat_loop(self, _place: Place, word: Token, block: Parsed, *items: Any) -> Line:
        body, test = self.lower(block), self.lower(items[1])
        return Repeat(word.place, body, (IfElse(test.place, ((test, (Leave(test.place),)),)),))

    def _for_loop(self, _place: Place, word: Token, *items: Any) -> Line:
        targets, source, body = self.lower_all(items)
        place = word.place.through(source.place)
        if isinstance(source, Span) and len(targets) == 1:
            return ForRange(place, source.first, source.last, targets[0], body)
        return ForEach(place, source, targets, body)

    def _definition(self, place: Place, word: Token, name: Token, *items: Any) -> Lines:
        *written, body = self.lower_all(items)
        defaults: list[Line] = []
        parameters: dict[str, Expression | None] = {}
        rolls: list[str] = []
        for parameter, is_roll, default in written:
            is_called_alike = is_roll and parameter.text.lower() in map(str.lower, rolls)
            if parameter.text in parameters or is_called_alike:
                raise SourceError(f"{parameter.text} is named twice", parameter.place)
            if is_roll:
                _refuse_pool(parameter)
                rolls.append(parameter.text)
            elif default and has_dice(default):
                hint = (
                    "a default is worked out only once; pass the dice in each call, or write "
                    f"{parameter.text}() here and wherever it is to be rolled"
                )
                raise SourceError("a default cannot roll dice", default.place, hint)
            elif default and not isinstance(default, Literal):
                kept = Name(default.place, f"{name.text}'s default {parameter.text}")
                defaults.append(Assignment(default.place, default, (kept,)))
                default = kept.but()
            parameters[parameter.text] = default
        heading = word.place.through(items[-2].place)
        function, takes = self._new_function(name), tuple(parameters.items())
        return (*defaults, Definition(heading, function, takes, body, rolls=tuple(rolls)))

    def _parameter(self, _place: Place, name: Token, *items: Any) -> tuple[Token, bool, Any]:
        return name, bool(items) and items[0].kind == "(", next(iter(self.lower_all(items)), None)

    def _new_function(self, name: Token) -> str:
        function = name.text.lower()
        _refuse_pool(name)
        self._once_at_top(name.place, f"def {function}", function in self.functions)
        self.functions.add(function)
        return function

    def _leave(self, place: Place, _break: Token) -> Line:
        return Leave(place)

    def _skip(self, place: Place, _continue: Token) -> Line:
        return Skip(place)

    def _give_back(self, place: Place, _return: Token, *value: Parsed) -> Line:
        return Return(place, self.lower(value[0]) if value else None)

    def _given(self, place: Place, _given: Token, test: Parsed) -> Line:
        return Given(place, self.lower(test))

    def _output(self, place: Place, *items: Any) -> Line:
        value, *name = self.lower_all(items)
        return NamedOutput(place, value, name[0] if name else None)

    def _say(self, place: Place, word: Token, *value: Parsed) -> Line:
        return Say(place, self.lower(value[0]) if value else None, "\n" * (word.kind == "say"))

    def _ask(self, place: Place, _ask: Token, name: Token, prompt: Parsed, *items: Any) -> Line:
        is_range = bool(items) and items[1].data == "span"
        if items and items[1].data != "brackets":
            written = self.lower(items[1])
            allowed = (written,) if isinstance(written, Name) else written.children
        else:
            inside = parts(items[1])[1:-1] if items else []
            allowed = self.members(inside[0]) if inside else ()  # type: ignore[arg-type]
        return Prompt(place, self.lower(prompt), allowed, is_range, _name(name))

    def _param(self, place: Place, _param: Token, name: Token, *items: Any) -> Line:
        value = items[-1]
        if items[0].kind == "(":
            body = (Return(place, self.lower(value)),)
            return Definition(place, self._new_function(name), (), body, is_param=True)
        self._once_at_top(place, f"param {name.text}", name.text in self.params)
        self.params.add(name.text)
        return Assignment(place, self.lower(value), (_name(name),), is_param=True)

    def _setting(self, place: Place, word: Token, value: Token) -> None:
        self._once_at_top(place, word.kind, word.kind in self.settings)
        if (
            word.kind == "seed"
            and read_whole(value.text) is None
            and value.text.lower() != "random"
        ):
            raise SourceError("a seed is a whole number, or the word random", value.place)
        if word.kind == "text" and value.text.lower() not in ("exact", "loose"):
            raise SourceError("a lab's text is either exact or loose", value.place)
        self.settings[word.kind] = value

    def _using(self, place: Place, _use: Token, file: Token) -> None:
        if not self.is_file:
            hint = "paste the other file's lines here, or save this as a .dice file and run that"
            raise SourceError("only a file can use a file", place, hint)
        self._once_at_top(place, "use", False)
        written = file.text.strip("\"'")
        if file.text not in (f'"{written}"', f"'{written}'"):
            raise SourceError("a file's name goes in quotes", file.place, f'write use "{written}"')
        if "\\" in written:
            hint = "write / between folders, which works on every system"
            raise SourceError("a file's name cannot have a backslash", file.place, hint)
        if re.match("[/~]|[a-zA-Z]:", written):
            hint = 'write the way from this file, as in use "../shared/rules.dice"'
            raise SourceError("a used file is found from beside this one", file.place, hint)
        if not written.lower().endswith(".dice"):
            raise SourceError("a used file's name ends in .dice", file.place, 'as in "rules.dice"')
        self.uses.append(Use(place, written))

    def _once_at_top(self, place: Place, what: str, seen: bool) -> None:
        if self.depth > 2:
            raise SourceError(f"'{what}' cannot be inside a block", place, "move it to the top")
        if seen:
            raise SourceError(f"'{what}' is given twice", place)


def _refuse_pool(function: Token) -> None:
    if function.text.lower() == "pool":
        raise SourceError("pool(...) is Rollin's own", function.place, "choose another name")


def _name(token: Token) -> Name:
    return Name(token.place, token.text)


def _item_change(place: Place, item: Index, op: str | None, value: Expression) -> Line:
    holder, keys = item.holder, [item.key]
    while isinstance(holder, Index):
        keys.insert(0, holder.key)
        holder = holder.holder
    if not isinstance(holder, Name):
        raise SourceError("only the items of a named list can be set", item.place)
    return ItemChange(place, holder, tuple(keys), op, value, holder.but())


def _flat(lowered: tuple[Any, ...]) -> list[Any]:
    """The lowered statements as one list, since each may have become several lines or none."""
    return [each for part in lowered for each in (part if type(part) is tuple else [part]) if each]


def _lines(body: list[Line | Expression]) -> Lines:
    for before, node in pairwise(body):
        if isinstance(before, Ending):
            hint = "to give several values, write them on one line: result a, b"
            hint = hint if isinstance(node, Ending) else "move it above the 'result'"
            raise SourceError("this can never run: 'result' ends the run", node.place, hint)
        if word := {Leave: "break", Skip: "continue", Return: "return"}.get(type(before)):
            hint = f"move it above the '{word}'"
            raise SourceError(f"this can never run: it follows a '{word}'", node.place, hint)
    return tuple(map(_line, body))


def _line(node: Line | Expression) -> Line:
    if not isinstance(node, Expression):
        return node
    if isinstance(node, Call):
        return Perform(node.place, node)
    if isinstance(node, Name) and node.name.lower() == "pass":
        raise SourceError("Rollin has no 'pass'", node.place, "leave out a block that does nothing")
    raise never_used(node.place)


def never_used(place: Place) -> SourceError:
    hint = "name it with x = ..., or give it with result, return or output"
    return SourceError("this value is never used", place, hint)
