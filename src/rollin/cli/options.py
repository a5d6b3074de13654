"""The arguments and options that verbs share, and how their text is read."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from rollin import labs
from rollin.api.experiment import Experiment
from rollin.api.parsing import parse
from rollin.errors import InputError, LimitError, did_you_mean
from rollin.generators import NAMES
from rollin.limits import Limits
from rollin.syntax.decoding import read_text
from rollin.syntax.dialects import ANYDICE, DIALECTS, dialect_named
from rollin.values import Value, read_whole

F = TypeVar("F", bound=Callable[..., Any])


def completing(choices: Callable[[], Iterable[str]]) -> Callable[..., list[str]]:
    return lambda _ctx, _param, typed: [c for c in choices() if c.lower().startswith(typed.lower())]


def experiment_names() -> list[str]:
    return [*labs.names(), *(file.name for file in Path().glob("*.dice"))]


class Count(click.ParamType):  # type: ignore[type-arg]
    """A whole number, as 1000000, 1,000,000, 1_000_000 or 1e6."""

    name = "count"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        count = read_whole(str(value))
        if count is None or count < 1:
            self.fail(f"{str(value).strip()!r} is not a count, such as 1000, 1,000 or 1e6")
        return count


class Seed(click.ParamType):  # type: ignore[type-arg]
    """A whole number, or one of some words."""

    name = "seed"

    def __init__(self, *words: str) -> None:
        self.words = words

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        text = str(value).strip().lower()
        seed = text if text in self.words else read_whole(text)
        if seed is None:
            self.fail(f"{text!r} is not " + " or ".join(["a whole number", *self.words]))
        return seed


class Unquoted(click.Command):
    """A verb whose experiments may be typed as several words, as in `2d6 + 3 --vs d12 + 3`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [param for param in self.params if isinstance(param, click.Option)]
        take_values = {name for option in options if not option.is_flag for name in option.opts}
        known = {name for option in options for name in option.opts}
        joined: list[str] = []
        owner, is_value, has_experiment = None, False, False  # `owner` takes the next plain word.
        for at, arg in enumerate(args):
            name = arg.partition("=")[0]
            is_unknown = arg.startswith("--") and name not in known and not is_value
            if arg == "--" or is_unknown or ctx.resilient_parsing:
                return super().parse_args(ctx, joined + args[at:])
            if arg.startswith("-") and arg != "-":
                if name in ("--plot", "--csv") and any(a.partition("=")[0] == name for a in joined):
                    raise InputError(f"{name} is given twice", hint="it writes one file in a run")
                owner, is_value = name, arg in take_values
            elif is_value:
                is_value = False
            elif has_experiment and owner == "--vs":
                joined[-1] += f" {arg}"
                continue
            elif has_experiment and owner:
                hint = "put the whole experiment before the options, or quote it"
                raise InputError(f"'{arg.strip()}' belongs to nothing, after {owner}", hint=hint)
            else:
                owner, has_experiment = None, True
            joined.append(arg)
        return super().parse_args(ctx, joined)


def _pairs(texts: Sequence[str], option: str) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise InputError(f"{option} takes NAME=VALUE, not '{text}'")
        if name in pairs:
            raise InputError(f"{option} gives {name} twice")
        pairs[name] = value
    return pairs


def _read_limits(_ctx: click.Context, _param: click.Parameter, texts: Sequence[str]) -> Limits:
    changed = {}
    for name, text in _pairs(texts, "--limit").items():
        if name.lower() not in Limits._fields:
            hint = did_you_mean(name, Limits._fields) or "they are " + ", ".join(Limits._fields)
            raise InputError(f"there is no limit called '{name}'", hint=hint)
        changed[name.lower()] = Count().convert(text, None, None)
    return Limits(**changed)


def _read_wishes(_ctx: click.Context, _param: click.Parameter, texts: Sequence[str]) -> object:
    from rollin.api.wishes import read_wishes  # A plain roll should not wait for this to load.

    return read_wishes(texts)


def refuse_unused_dialect(dialect: str | None, experiments: Iterable[Experiment]) -> None:
    name = dialect_named(dialect).name
    if name != "default" and name not in {each.dialect for each in experiments}:
        raise InputError(
            f"a lab is in Rollin's own notation, so --dialect {name} has nothing to do"
        )


def source_of(words: Sequence[str], dialect: str | None = None) -> str | Path:
    text = " ".join(word.strip(" ") if "\n" not in word else word for word in words)
    if not text.strip():
        raise InputError("no experiment is given", hint="try 2d6, a .dice file, or: rollin list")
    if text.lower().endswith(".dice") and "\n" not in text:
        return Path(text)
    # A missing file gets its own message. Every AnyDice program has an output statement.
    could_be_a_file = os.access(text, os.F_OK) or re.fullmatch(
        r"(?!.*\boutput[ \d\[{]).*\.[a-z]\w*", text, re.I
    )
    if dialect_named(dialect) is ANYDICE and could_be_a_file:
        return Path(text)
    if re.fullmatch(r".{,200}\.[a-z]\w*", text, re.I) and Path(text).is_file():
        raise InputError(
            f"{text} is a file, but its name does not end in .dice",
            hint="rename it; or for an AnyDice program, use --dialect anydice",
        )
    return text


def load(
    words: Sequence[str],
    params: dict[str, Value],
    limits: Limits,
    dialect: str | None = None,
    rules: dict[str, str] | None = None,
) -> Experiment:
    """The lab, the `.dice` file or the expression that these arguments name."""
    return parse(
        source_of(words, dialect), params=params, rules=rules, dialect=dialect, limits=limits
    )


experiment = click.argument(
    "words", metavar="EXPERIMENT", nargs=-1, shell_complete=completing(experiment_names)
)
lab = click.argument("lab", shell_complete=completing(experiment_names))
rng = click.option(
    "--rng",
    metavar="NAME",
    shell_complete=completing(lambda: NAMES),
    help="Whose dice to use: " + ", ".join(NAMES) + ".",
)
settings = click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    callback=lambda _ctx, _param, texts: _pairs(texts, "--set"),
    help="Set a param, answer an ask, or give a name a value.",
)
rules = click.option(
    "--rule",
    "rules",
    metavar="NAME=RULE",
    multiple=True,
    callback=lambda _ctx, _param, texts: _pairs(texts, "--rule"),
    help="Make a game's `choose NAME` by a rule of thumb.",
)
wishes = click.option(
    "--want",
    "wishes",
    metavar="NAME=FIGURE",
    multiple=True,
    callback=_read_wishes,
    help="Rank a sweep by `result` or an output: 50%, 8..10, max or min.",
)
track = click.option("--track", metavar="NAME", help="Follow a variable, pass by pass of its loop.")
dialect = click.option(
    "--dialect",
    metavar="NAME",
    shell_complete=completing(lambda: DIALECTS),
    help="Read notation as roll20, foundry or avrae does, or a program as anydice does.",
)
limits = click.option(
    "--limit",
    "limits",
    metavar="NAME=N",
    multiple=True,
    callback=_read_limits,
    help="Raise a limit: " + ", ".join(Limits._fields) + ".",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Report in JSON.")


def pasted_text(file: Path, longest: int) -> str:
    """A program's output, as someone saved it."""
    text = read_text(file, longest + 1)
    if len(text) > longest:
        message = f"{file} is too long: the limit is {longest:,} characters"
        raise LimitError(message, hint="its first few hundred lines are enough")
    if not text.strip():
        raise InputError(f"{file} is empty")
    return text


def method(names: Sequence[str]) -> Callable[[Any], Any]:
    return click.option("--method", metavar="NAME", help=f"Force a method: {', '.join(names)}.")
