"""An experiment: source text that has been read and checked."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import TYPE_CHECKING

from rollin.anydice.recognising import naming_anydice
from rollin.core.nodes import Program
from rollin.errors import InputError, LimitError, RollinError, SourceError
from rollin.frontend.pipeline import to_core, with_options
from rollin.frontend.rules import GivenRule, ReadyRule, ready_rules
from rollin.frontend.settings import read_settings
from rollin.frontend.uses import linked
from rollin.generators import known_name
from rollin.limits import DEFAULT_LIMITS, Limits, check_limits
from rollin.results.about import briefly
from rollin.syntax.dialects import ANYDICE, dialect_named
from rollin.syntax.files import Fetch, UsedFile, on_record
from rollin.syntax.statements import Syntax, read_syntax
from rollin.values import AnyValue, read_whole

if TYPE_CHECKING:
    from rollin.anydice.nodes import Steps


@dataclass(frozen=True, eq=False)
class Experiment:
    """Made by `rollin.parse`; rolled, simulated or solved any number of times."""

    source: str
    name: str | None
    """The lab or the file that it came from."""
    limits: Limits = field(repr=False)
    params: Mapping[str, AnyValue] = field(repr=False)
    """The values given for params, asks and names that the source never sets."""
    syntax: Syntax = field(repr=False)
    checked: "Program | Steps" = field(repr=False)
    """The core program, or in the AnyDice dialect, its own tree."""
    rules: Mapping[str, ReadyRule] = field(repr=False)
    """The rules of thumb given for a game's choices, as source text or Python functions."""
    tracked: str | None = field(default=None, repr=False)
    """The variable that its runs follow over time."""

    def __reduce__(self) -> tuple[object, ...]:
        """Another process reads the source again, and the used files' text as it was."""
        return read_again, (
            self.syntax.used,
            self.source,
            self.name,
            self.dialect,
            self.limits,
            dict(self.params),
            dict(self.rules),
            self.tracked,
        )

    @property
    def program(self) -> Program:
        """What the engines run. All verbs but `odds` need it, so they are refused here."""
        if not isinstance(self.checked, Program):
            hint = (
                "ask for its odds. To roll, simulate or solve it, write it in Rollin's own notation"
            )
            raise InputError("an AnyDice program has only exact odds", hint=hint)
        return self.checked

    @property
    def is_anydice(self) -> bool:
        return self.syntax.dialect is ANYDICE

    @property
    def dialect(self) -> str:
        """The notation that it was read in."""
        return self.syntax.dialect.name

    @property
    def comment(self) -> str | None:
        """An expression's `# comment`, or a program's first line if that is a comment."""
        return self.syntax.comment

    def generator_name(self, chosen: str | None = None) -> str:
        """The generator that the caller chose, else the one that the source names."""
        return known_name(chosen or self.rng or "default")

    @property
    def rng(self) -> str | None:
        """The generator that the source names."""
        setting = self.syntax.settings.get("rng")
        return setting.text if setting else None

    @property
    def seed(self) -> int | None:
        """The seed that the source fixes."""
        setting = self.syntax.settings.get("seed")
        return read_whole(setting.text) if setting else None

    @property
    def reading(self) -> str:
        """What the source means, in words."""
        from rollin.syntax.reading import reading

        if self.is_anydice:
            return "an AnyDice program, in which each use of a dice variable is a fresh roll"
        with stack_limited():
            return reading(self.syntax, {name: briefly(v) for name, v in self.params.items()})

    def tracking(self, name: str | None) -> "Experiment":
        """This experiment, made to follow a variable over time. With no name it stays as it is."""
        if name is None or name == self.tracked:
            return self
        written = self.source, self.name, self.dialect, self.limits
        return read_again(self.syntax.used, *written, self.params, self.rules, name or " ")

    def with_params(self, params: Mapping[str, object]) -> "Experiment":
        """This experiment with more values given, or given anew."""
        if self.is_anydice:
            return read_experiment(self.source, self.name, self.dialect, self.limits, params, {})
        settings = {**self.params, **read_settings(self.syntax, params, self.limits)}
        with stack_limited():
            program = to_core(self.syntax, settings, self.limits)
        return replace(self, params=MappingProxyType(settings), checked=program)


def read_again(
    used: tuple[UsedFile, ...],
    text: str,
    name: str | None,
    dialect: str | None,
    limits: Limits,
    params: Mapping[str, object],
    rules: Mapping[str, GivenRule],
    tracked: str | None = None,
) -> Experiment:
    """Reads an experiment's source once more, with the files that it used and no others."""
    return read_experiment(text, name, dialect, limits, params, rules, tracked, on_record(used))


def read_experiment(
    text: str,
    name: str | None,
    dialect: str | None,
    limits: Limits,
    params: Mapping[str, object],
    rules: Mapping[str, GivenRule],
    tracked: str | None = None,
    fetch: Fetch | None = None,
) -> Experiment:
    if limits is not DEFAULT_LIMITS:
        check_limits(limits)
    syntax = syntax_in(text, name, dialect, limits, fetch)
    if syntax.dialect is ANYDICE:
        return _anydice_experiment(syntax, name, limits, bool(params or rules or tracked))
    with stack_limited(), naming_anydice(text, limits):
        ready = ready_rules(rules) if rules else {}
        syntax = with_options(syntax, ready, tracked, limits)
        settings = read_settings(syntax, params, limits)
        program = to_core(syntax, settings, limits)
    if named := syntax.settings.get("rng"):
        try:
            known_name(named.text)
        except RollinError as error:
            raise SourceError(error.message, named.place, error.hint) from None
    given = MappingProxyType(settings)
    return Experiment(syntax.whole.source, name, limits, given, syntax, program, ready, tracked)


def syntax_in(
    text: str, name: str | None, dialect: str | None, limits: Limits, fetch: Fetch | None = None
) -> Syntax:
    """The text's surface tree. Without `fetch` it can use no file, whatever its name."""
    notation = dialect_named(dialect)
    with stack_limited(), naming_anydice("" if notation is ANYDICE else text, limits):
        syntax = read_syntax(text, name, notation, limits, is_file=bool(fetch))
        return linked(syntax, fetch, limits) if fetch else syntax


def _anydice_experiment(
    syntax: Syntax, name: str | None, limits: Limits, is_given_more: bool
) -> Experiment:
    from rollin.anydice.parser import parsed

    if is_given_more:
        hint = "change the variable in its text, or write loop X over {1..6} { ... } to sweep it"
        raise InputError("an AnyDice program takes no params or rules", hint=hint)
    with stack_limited():
        steps = parsed(syntax.whole, limits)
    return Experiment(syntax.whole.source, name, limits, MappingProxyType({}), syntax, steps, {})


@contextmanager
def stack_limited() -> Iterator[None]:
    """Python's own stack is the last limit on nesting, however far the caller raises ours."""
    try:
        yield
    except RecursionError:
        hint = "give the inner parts names, on lines of their own"
        raise LimitError("this is nested too deeply for Python", hint=hint) from None
