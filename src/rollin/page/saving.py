"""A `.dice` file that means on the command line what the text and its controls mean on the page.

With `ac` set to 18 and Roll20's notation chosen, the file has `dialect roll20` and `param ac = 18`.
The language has no way to write a sweep or a rule of thumb, so those go in comments, as options.
`web/src/files.ts` reads such a comment back into its control.
"""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from rollin import labs
from rollin.api.parsing import parse, syntax_of
from rollin.api.studies import Study
from rollin.core import nodes
from rollin.core.answers import allowed_answer
from rollin.core.tree import find
from rollin.errors import Place, RollinError
from rollin.generators import NAMES
from rollin.limits import Limits
from rollin.page.controls import controls_of
from rollin.page.places import span_in
from rollin.syntax import surface
from rollin.syntax.dialects import DIALECTS
from rollin.syntax.source import DIALECT_LINE
from rollin.syntax.statements import Syntax, read_syntax
from rollin.values import Value, read_whole, show

_OPENING_COMMENTS = re.compile(r"(?:[^\S\n]*#.*\n)*")
_ESCAPES = str.maketrans(
    {"\\": r"\\", '"': r"\"", "\n": r"\n", "\t": r"\t", "{": "{{", "}": "}}"},
)


class Controls(NamedTuple):
    """What is set beside the text, each as it was typed."""

    settings: dict[str, str]
    dialect: str
    rng: str
    seed: str
    rules: dict[str, str]


class _Edit(NamedTuple):
    """`name` is the setting that this edit writes into the text."""

    name: str
    place: Place
    text: str


def dice_file(source: str, controls: Controls, limits: Limits) -> tuple[str, str]:
    """The file's text, and a note for the person if the command line will need options too."""
    if lab := labs.find(source):
        source, controls = labs.source(lab), controls._replace(dialect="default")
    settings = {name: text for name, text in controls.settings.items() if text.strip()}
    dialect, lines = controls.dialect, dict(_dice_lines(controls))
    edits: list[_Edit] = []
    # Text with a mistake in it is saved too. Its settings then all go in comments.
    with suppress(RollinError):
        syntax = syntax_of(source, dialect, limits)
        dialect, names = syntax.dialect.name, {each["name"] for each in controls_of(syntax)}
        settings = {name: text for name, text in settings.items() if name in names}
        if DIALECT_LINE.sub("", source) != syntax.whole.source:
            source = syntax.whole.source  # No line may come before a chat command such as /r.
        for word in lines.keys() & syntax.settings.keys():
            edits.append(_Edit("", syntax.settings[word].place, lines.pop(word)))
        edits += _comment_edits(syntax) if lines else ()
        fixed = Study.typed([source], settings, limits, dialect).fixed
        edits += _param_edits(syntax, fixed, limits)
        edits += _ask_edits(syntax, fixed, limits)
    text = _edited(source, edits).removesuffix("\n") + "\n"

    if dialect in DIALECTS.keys() - {"default"} and not DIALECT_LINE.search(text):
        lines = {"dialect": dialect} | lines
    opening = _OPENING_COMMENTS.match(text)
    at = opening.end() if opening else 0
    added = "".join(f"{word} {value}\n" for word, value in lines.items())
    options = [
        "--set " + shlex.quote(_one_line(f"{name}={typed}"))
        for name, typed in settings.items()
        if all(edit.name != name for edit in edits)
    ]
    options += ["--rule " + shlex.quote(_one_line(f"{n}={t}")) for n, t in controls.rules.items()]
    comments = "".join(f"# On the command line, add: {option}\n" for option in options)
    note = f"On the command line, add {' '.join(options)} to this file. Its last lines say so too."
    return text[:at] + added + text[at:] + comments, note * bool(options)


def _dice_lines(controls: Controls) -> Iterator[tuple[str, str]]:
    if controls.rng in NAMES:
        yield "rng", controls.rng
    if (seed := read_whole(controls.seed)) is not None:
        yield "seed", show(seed)
    elif controls.seed.strip().lower() == "random":
        yield "seed", "random"


def _comment_edits(syntax: Syntax) -> Iterator[_Edit]:
    """Avrae's `1d20 to hit` may leave out its `#` only while the roll is the file's one line."""
    roll = syntax.body[0].place
    words = re.compile(r"[^\S\n]+(?=[^\s#;])").match(roll.source, roll.end)
    if syntax.dialect.bare_comments and syntax.is_expression and words:
        yield _Edit("", roll._replace(start=words.end(), end=words.end()), "# ")


def _param_edits(syntax: Syntax, values: dict[str, Value], limits: Limits) -> Iterator[_Edit]:
    for line in syntax.body:
        match line:
            case surface.Assignment(is_param=True, targets=[target]) if target.name in values:
                value = values[target.name]
                if isinstance(line.value, surface.Items | surface.Comprehension):
                    items = value if isinstance(value, tuple) else [value]
                    written = f"[{', '.join(map(_literal, items))}]"
                else:
                    written = _literal(value)
                yield _Edit(target.name, line.place, f"param {target.name} = {written}")
            case surface.Definition(is_param=True) if line.name in values:
                if isinstance(roll := values[line.name], str):
                    written = read_syntax(roll, None, syntax.dialect, limits).body[0].place.text
                else:
                    written = _literal(roll)
                # Avrae drops the fraction from a roll that is given, but not from one in a param.
                if not (syntax.dialect.whole_results and re.search("[/.]", written)):
                    yield _Edit(line.name, line.place, f"param {line.name}() = {written}")


def _ask_edits(syntax: Syntax, values: dict[str, Value], limits: Limits) -> Iterator[_Edit]:
    """An `ask` that has its answer becomes a param, or an assignment where no param may stand."""
    prompts = list(find(surface.Prompt, *syntax.body))
    params = {each["name"] for each in controls_of(syntax) if each["kind"] != "ask"}
    for name in values.keys() & {each.target.name for each in prompts}:
        own = [each for each in prompts if each.target.name == name]
        is_param = len(own) == 1 and own[0] in syntax.body and name not in params
        if (answer := _checked_answer(syntax, name, values, limits)) is None:
            continue
        for prompt in own:
            place = prompt.place
            yield _Edit(name, place, f"{'param ' * is_param}{name} = {_literal(answer)}")
            end = (place.source + "\n").index("\n", place.end)
            comment = f"  # in place of: {_one_line(place.text)}"
            yield _Edit(name, place._replace(start=end, end=end), comment)


def _checked_answer(
    syntax: Syntax, name: str, values: dict[str, Value], limits: Limits
) -> Value | None:
    """The answer as its `ask` spells it. None if it is refused, or if only a run could tell."""
    others = {each: value for each, value in values.items() if each != name}
    experiment = parse(
        syntax.whole.source, params=others, dialect=syntax.dialect.name, limits=limits
    )
    answers = set()
    for ask in find(nodes.Ask, experiment.program):
        if ask.target.name != name:
            continue
        if not isinstance(ask.allowed, nodes.Const):
            return None
        try:
            answers.add(allowed_answer(name, values[name], ask.allowed.value, ask.is_range))
        except RollinError:
            return None
    return answers.pop() if len(answers) == 1 else None


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPES)}"'
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    return show(value)


def _edited(source: str, edits: list[_Edit]) -> str:
    spans = [(span, edit.text) for edit in edits if (span := span_in(source, edit.place))]
    for (start, end), text in sorted(spans, reverse=True):
        source = source[:start] + text + source[end:]
    return source


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
