"""A roll that shows its work, as text, Markdown or JSON from the one record."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from rollin.errors import RULE_FOR, Place, printable
from rollin.render.numbers import JSON_FORMAT, json_value, spoken, with_decimal
from rollin.results.roll import MOST_RECORDED, Chosen, Die, RollRecord, Term
from rollin.values import show

# Text, and its role: plain, gone (out of play), best, worst or result.
Piece: TypeAlias = tuple[str, str]
Styler: TypeAlias = Callable[[str, str], str]

_MOST_DICE_SHOWN, _LONGEST_PATH = 1_000, 200
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_~|<>\[\]#&$@]")
# Where a backslash keeps a line from becoming a list, a heading or a rule.
_LINE_START = re.compile(r"^[ \t]*(?:(?=[-+=])|\d+(?=[.)](?:\s|$)))", re.M)
_CODE_INDENT = re.compile(r"^(?: {4}| *\t)[ \t]*", re.M)
_MARKDOWN_STYLES = {"plain": "", "gone": "~~", "best": "**", "worst": "**", "result": "**"}


def as_text(roll: RollRecord, style: Styler = lambda text, _role: text) -> str:
    """Every fact is in the words; `style` may add colour."""
    text = "".join(style(text, role) for text, role in _pieces(roll))
    return f"{text}\n{style(path_text(roll), 'plain')}" if roll.written.tracked else text


def path_text(roll: RollRecord) -> str:
    values = [show(each) for each in roll.track[:_LONGEST_PATH] if each is not None]
    more = f", and {len(roll.track) - _LONGEST_PATH:,} more" * (len(roll.track) > _LONGEST_PATH)
    return f"{roll.written.tracked} over time: {', '.join(values) or 'no loop changed it'}{more}"


def as_markdown(roll: RollRecord) -> str:
    def style(text: str, role: str) -> str:
        escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text).replace("\n", "  \n")
        mark = _MARKDOWN_STYLES[role]  # It works only within a line, and with no space inside it.
        return re.sub(r"\S(?:.*\S)?", rf"{mark}\g<0>{mark}", escaped) if mark else escaped

    text = _LINE_START.sub(r"\g<0>\\", as_text(roll, style))
    return _CODE_INDENT.sub(
        lambda indent: "\N{NO-BREAK SPACE}" * len(indent[0].expandtabs(4)), text
    )


def as_data(roll: RollRecord) -> dict[str, Any]:
    outputs = [{"name": name, "result": json_value(each)} for name, each in roll.outputs.items()]
    choices = [
        {"line": place.line, "name": name, "option": json_value(option), "opponent": is_opponent}
        for name, option, is_opponent, place in roll.choices
    ]
    track = [
        {"step": at, "value": json_value(v)} for at, v in enumerate(roll.track) if v is not None
    ]
    extras = {"outputs": outputs, "choices": choices, "track": track}
    return {
        "format": JSON_FORMAT,
        "result": json_value(roll.result),
        "rng": roll.rng,
        "seed": roll.seed,
        "comment": roll.written.comment,
        "terms": [_term_data(term) for term in roll.terms],
        "terms_cut_short": roll.is_cut_short,
        "output": roll.output,
    } | {key: items for key, items in extras.items() if items}


def _term_data(term: Term) -> dict[str, Any]:
    dice = [dict(zip(Die._fields, map(json_value, die), strict=True)) for die in term.dice]
    return {"text": term.text, "label": term.label, "dice": dice, "total": json_value(term.total)}


def _pieces(roll: RollRecord) -> Iterator[Piece]:
    written = roll.written
    if written.talks:
        yield roll.output.removesuffix("\n"), "plain"
        return
    yield written.settings, "plain"
    if written.expression:
        yield from _expression(written.expression, roll.terms)
        yield " = ", "plain"
    else:
        for term in roll.events:
            if isinstance(term, Chosen):
                who = "the opponent" if term.is_opponent else "the player"
                picked = printable(f"{term.name} = {spoken(term.option)}")
                yield f"{term.place.where}: {who} picks {picked}\n", "plain"
                continue
            label = f" [{term.label}]" if term.label else ""
            yield f"{_where(term.place)}: {_one_line(term.text)}", "plain"
            yield from _dice(term)
            yield f"{label} = {show(term.total)}\n", "plain"
        if roll.is_cut_short:
            yield f"(only the first {MOST_RECORDED:,} rolls are shown)\n", "plain"
        for at, (name, value) in enumerate(roll.outputs.items()):
            yield "\n" * bool(at) + f"{printable(name)}: ", "plain"
            yield with_decimal(value), "result"
        if written.outputs:
            return
        yield "result: ", "plain"
    yield "none" if roll.result is None else with_decimal(roll.result), "result"
    if written.expression and written.comment:
        yield f"  # {written.comment}", "plain"


def _expression(whole: Place, terms: tuple[Term, ...]) -> Iterator[Piece]:
    """The expression as typed, with each term's dice after it."""
    at = whole.start
    for term in sorted(terms, key=lambda term: term.place.end):
        yield _one_line(whole.source[at : term.place.end]), "plain"
        yield from _dice(term)
        at = term.place.end
    yield _one_line(whole.source[at : whole.end]), "plain"


def _where(place: Place) -> str:
    """A rule of thumb has no line in the game, so its dice go by the rule's name."""
    return place.file if place.file and place.file.startswith(RULE_FOR) else place.where


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _dice(term: Term) -> Iterator[Piece]:
    yield " (", "plain"
    for at, die in enumerate(term.dice[:_MOST_DICE_SHOWN]):
        if at:
            yield ", ", "plain"
        yield _die(die)
    if len(term.dice) > _MOST_DICE_SHOWN:
        yield f" and {len(term.dice) - _MOST_DICE_SHOWN:,} more", "plain"
    yield ")", "plain"


def _die(die: Die) -> Piece:
    words = [show(die.value)]
    if len(die.faces) > 1 or die.faces[0] != die.value:
        words.append("from " + "+".join(map(show, die.faces)))
    words += [note for note in die.notes if note in ("exploded", "rerolled", "dropped")]
    if "natural" in die.notes:
        words = (
            [f"natural {words[0]}", *words[1:]]
            if die.faces == (die.value,)
            else [*words, "natural"]
        )
        return " ".join(words), "best" if die.faces[0] == 20 else "worst"
    return " ".join(words), "plain" if die.kept else "gone"
