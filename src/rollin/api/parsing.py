"""From what a caller has (a lab's name, source text or a file) to an experiment."""

from collections.abc import Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from rollin import labs
from rollin.api.experiment import Experiment, read_again, read_experiment, syntax_in
from rollin.errors import InputError, SourceError, did_you_mean
from rollin.frontend.rules import GivenRule
from rollin.limits import DEFAULT_LIMITS, Limits, check_limits
from rollin.syntax.decoding import read_text
from rollin.syntax.files import on_disk
from rollin.syntax.statements import Syntax

Source: TypeAlias = str | PathLike[str] | Experiment
Params: TypeAlias = Mapping[str, object] | None
Rules: TypeAlias = Mapping[str, GivenRule] | None


def parse(
    source: Source,
    *,
    params: Params = None,
    rules: Rules = None,
    dialect: str | None = None,
    limits: Limits | None = None,
) -> Experiment:
    """Read and check an experiment. A string is never taken for a file name; a Path is one.

    Only a Path's file can `use` other files, which are read now and never again.

    `params` gives values to params, to asks, and to names that the source never sets. `rules`
    gives a game's choices rules of thumb, as in `{"move": '"hold" if turn >= 20 else "roll"'}`.
    A rule may also be "random", or a function whose parameters name the variables that it reads.
    """
    if isinstance(source, Experiment):
        if dialect or limits or rules:
            given = {**source.params, **params} if params and rules else source.params
            given = source.with_params(params).params if params and not rules else given
            dialect, limits = dialect or source.dialect, limits or source.limits
            written = source.source, source.name, dialect, limits
            return read_again(source.syntax.used, *written, given, rules or source.rules)
        return source.with_params(params) if params else source
    limits = limits or DEFAULT_LIMITS
    if isinstance(source, PathLike):
        check_limits(limits)
        path, most = Path(source), limits.source + 1
        text, fetch = read_text(path, most), on_disk(path, most)
        return read_experiment(
            text, str(path), dialect, limits, params or {}, rules or {}, fetch=fetch
        )
    if not isinstance(source, str):
        kind = type(source).__name__
        raise InputError(f"an experiment is a string, a Path or a parsed Experiment, not {kind}")
    if params or rules:
        return _parse_text.__wrapped__(source, dialect, limits, params, rules)
    return _parse_text(source, dialect, limits)


@lru_cache(maxsize=256)
def _parse_text(
    text: str, dialect: str | None, limits: Limits, params: Params = None, rules: Rules = None
) -> Experiment:
    if lab := labs.find(text):
        return _read(labs.source(lab), lab, None, limits, params, rules)
    try:
        return _read(text, None, dialect, limits, params, rules)
    except SourceError:
        word = text.strip()
        if word.lower().endswith(".dice") and "\n" not in word and not word.startswith("use "):
            message = "a string is source text, never a file name"
            raise SourceError(message, hint=f"pass pathlib.Path({word[:200]!r})") from None
        if word.replace(" ", "").isalnum() and (hint := did_you_mean(word, labs.names())):
            raise InputError(f"there is no lab called '{word}'", hint=hint) from None
        raise


def _read(
    text: str, name: str | None, dialect: str | None, limits: Limits, params: Params, rules: Rules
) -> Experiment:
    return read_experiment(text, name, dialect, limits, params or {}, rules or {})


def syntax_of(source: str | Path, dialect: str | None, limits: Limits) -> Syntax:
    """An experiment as it is written, which needs no values for its names."""
    if isinstance(source, Path):
        most = limits.source + 1
        text = read_text(source, most)
        return syntax_in(text, str(source), dialect, limits, on_disk(source, most))
    lab = labs.find(source)
    return syntax_in(labs.source(lab) if lab else source, lab, None if lab else dialect, limits)
