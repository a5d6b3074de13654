"""The names and texts of a game, by which the bare words of a rule of thumb are understood."""

from rollin.core.tree import find, substitute, walk
from rollin.errors import Place, SourceError
from rollin.frontend.scopes import names_set, outer_names, own_names
from rollin.limits import Limits
from rollin.syntax import phrasebook as book
from rollin.syntax import surface
from rollin.syntax.dialects import DEFAULT
from rollin.syntax.statements import Syntax, read_expression
from rollin.syntax.surface import Expression


class Vocabulary:
    def __init__(self, game: Syntax, limits: Limits) -> None:
        self.game, self.limits = game, limits
        body = game.body
        variables = {each.name for each in names_set(*body)}
        variables = variables.union(*map(own_names, find(surface.Definition, *body)))
        self.variables = variables | {use.name for line in body for use in outer_names(line)}
        shown = [each.value for each in find(surface.Say, *body)]
        shown += [each.prompt for each in find(surface.Choosing, *body)]
        shown += [each.name for each in find(surface.NamedOutput, *body)]
        values = (each for each in find(surface.Text, *body) if each not in shown)
        self.texts = list(dict.fromkeys(filter(str.strip, map(_words_of, values))))
        """The texts that a variable or an option may be."""

    def text(self, place: Place) -> str | None:
        """The text that these words spell, in any letter case if none has just theirs."""
        words = " ".join(place.text.split())
        alike = (each for each in self.texts if each.lower() == words.lower())
        return words if words in self.texts else next(alike, None)

    def knows(self, word: str) -> bool:
        return word in self.variables or word in self.texts

    def means_random(self, words: str) -> bool:
        """Whether these words ask for an option at random. A game's own `random` comes first."""
        said = " ".join(words.lower().split())
        is_own = said in map(str.lower, (*self.variables, *self.texts))
        return said in (book.RANDOM, book.AT_RANDOM) and not is_own

    def options_of(self, choice: surface.Choosing) -> list[str]:
        """The options that are written out as texts in the choice itself."""
        listed = choice.source.items if isinstance(choice.source, _WRITTEN_OUT) else ()
        return [text for each in listed if (text := _words_of(each))]

    def is_option(self, words: str, choice: surface.Choosing) -> bool:
        return words in self.options_of(choice)

    def expression(self, place: Place) -> Expression:
        """Parses a part of a rule."""
        if not (value := read_expression(place, self.game.dialect, self.limits)):
            raise SourceError("this is not a value or a test", place)
        return self.with_bare_words(value)

    def definition(self, source: str) -> Expression:
        """Parses Rollin's own source for a phrase, whatever the game's dialect and limits."""
        value = read_expression(Place(source, 0, len(source)), DEFAULT, Limits())
        assert value
        return value

    def with_bare_words(self, value: Expression) -> Expression:
        """A name that is one of the game's texts, and no variable, is that text.

        That is because a shell removes the quotes from `move="hold"`.
        """
        texts = {each.value for each in find(surface.Literal, *self.game.body)} - self.variables
        words = (use for use in outer_names(value) if use.name in texts)
        return substitute(value, {use: surface.Literal(use.place, use.name) for use in words})

    def rolls(self, value: Expression) -> bool:
        """Whether working this out again could give something else."""
        functions = {
            each.name: each for each in find(surface.Definition, *self.game.body, *self.game.spare)
        }
        waiting: list[surface.Expression | surface.Definition] = [value]
        for part in waiting:
            called = {each.name for each in find(surface.Call, part)}
            if surface.has_dice(part) or "draw" in called:
                return True
            waiting += [functions.pop(name) for name in called & functions.keys()]
        return False

    def is_one_die(self, name: str, seen: frozenset[str] = frozenset()) -> bool:
        """Whether all that this variable is given, or this function returns, is a single die."""

        def is_one(value: Expression) -> bool:
            match value:
                case surface.DiceTerm(count=surface.Literal(value=1), modifiers=()):
                    return True
                case surface.Call(name="draw", args=[surface.Literal(value=1), _]):
                    return True
                case surface.Conditional():
                    return is_one(value.yes) and is_one(value.no)
                case surface.Name(name=other) | surface.Call(name=other):
                    return other in seen or self.is_one_die(other, seen | {name, other})
            return False

        values = self._values_of(name)
        return bool(values) and all(map(is_one, values))

    def holds_tuples(self, name: str) -> bool:
        return any(isinstance(each, surface.Tuple) for each in self._values_of(name))

    def lists_pools(self, value: Expression, seen: frozenset[str] = frozenset()) -> bool:
        """Whether the way in which these options are made shows that each is some dice."""
        match value:
            case surface.Call(name="subsets"):
                return True
            case surface.Name(name=name) | surface.Call(name=name) if name not in seen:
                return any(self.lists_pools(each, seen | {name}) for each in self._values_of(name))
            case surface.Comprehension(item=surface.Name(name=name)):
                sources = (c.source for c in value.clauses if c.targets[0].name == name)
                return any(self.lists_pools(each, seen) for each in sources)
            case (
                surface.Comprehension(item=item)
                | surface.Items(items=[item, *_])
                | surface.Tuple(items=[item, *_])
            ):
                makes_pool = isinstance(item, surface.Call) and item.name in ("highest", "lowest")
                return makes_pool or isinstance(item, surface.GroupTerm)
            case surface.Slice(holder=first) | surface.Arithmetic(operands=[first, *_]):
                return self.lists_pools(first, seen)
        return False

    def _values_of(self, name: str) -> list[Expression]:
        """All that is assigned to a variable, or returned by a function."""
        values: list[Expression] = []
        for line in walk(*self.game.body):
            if isinstance(line, surface.Definition) and line.name == name:
                values += [each.value for each in find(surface.Return, line) if each.value]
            elif isinstance(line, surface.Assignment):
                is_unpacked = line.targets[1:] and isinstance(line.value, surface.Tuple)
                given = line.value.children if is_unpacked else [line.value]
                pairs = zip(line.targets, given, strict=False)
                values += [v for t, v in pairs if t.name == name and isinstance(v, Expression)]
        return values


_WRITTEN_OUT = (surface.Tuple, surface.Items)


def _words_of(value: Expression) -> str:
    """What a text with no holes says; nothing, for any other value."""
    pieces = value.pieces if isinstance(value, surface.Text) else ()
    words = [each.value for each in pieces if isinstance(each, surface.Literal)]
    return "".join(map(str, words)) if len(words) == len(pieces) else ""
