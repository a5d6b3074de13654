"""`rollin play`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import click

from rollin.api.playing.playthrough import Playthrough
from rollin.api.rolling import seeded_generator
from rollin.api.typed import read_params
from rollin.cli import options
from rollin.cli.best import solved
from rollin.cli.dialogue import Answers
from rollin.cli.output import screen
from rollin.errors import InputError, printable
from rollin.generators import generator
from rollin.limits import Limits
from rollin.render.board import board_lines, drawn, ending_lines, event_lines, option_lines
from rollin.render.numbers import spoken
from rollin.results.board import Asked
from rollin.values import read_number, show

_MOST_WORDS = 30


@click.command("play", cls=options.Unquoted)
@options.experiment
@options.rng
@click.option("--seed", type=options.Seed("random"), metavar="N|random", help="Repeat the dice.")
@options.settings
@options.dialect
@options.limits
def command(
    words: tuple[str, ...],
    rng: str | None,
    seed: Any,
    settings: dict[str, str],
    dialect: str | None,
    limits: Limits,
) -> None:
    """Play a game: you choose, any opponent plays its best, and you learn what each choice cost.

    Type an option, or `undo`.

    \b
      rollin play examples/games/pig.dice --set goal=30
    """
    experiment = options.load(words, read_params(settings), limits, dialect)
    dice = seeded_generator(experiment, rng, seed)
    playthrough, answers, width = Playthrough(solved(experiment)), Answers(), screen().width
    picks, told = list[int](), 0
    while True:
        scene = playthrough.scene(generator(dice.name, dice.seed), picks)
        _say(line for event in scene.events[told:] for line in event_lines(event))
        if scene.over:
            _say(ending_lines(scene.over, scene.board, width))
            return
        assert scene.asked
        _say(board_lines(scene.board, width))
        told = len(scene.events)
        if (picked := _picked(scene.asked, answers, bool(picks), width)) is None:
            picks.pop()
            _say(["  That move is undone."])
        else:
            picks.append(picked)


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))


def _picked(asked: Asked, answers: Answers, can_undo: bool, width: int) -> int | None:
    """The place of the option that the person takes, or None if they undo their last move.

    An option is typed as it is shown. If any is several words, they are numbered too.
    """
    words = [show(each) for each in asked.options]
    spellings: dict[object, int | None] = {"undo": None} if can_undo else {}
    for at, option in enumerate(asked.options):
        spellings |= {_plain(words[at]): at, _plain(spoken(option)): at}
        spellings |= {_plain(drawn(option)): at} if asked.hand and option else {}
    wanted = "one of " + ", ".join(words)
    if any(len(each.split()) > 1 for each in words):
        _say(option_lines(asked.options, width))
        spellings |= {number: number - 1 for number in range(1, len(words) + 1)}
        wanted = "a number from the list" + ", or dice such as [3] [5]" * bool(asked.hand)
    spellings |= {
        word: at for at, word in enumerate(words) if not word.islower() and word.isalpha()
    }
    while True:
        undo = "; or undo" * can_undo
        click.echo(printable(f"{asked.title} ({wanted.removeprefix('one of ')}{undo}) "), nl=False)
        if (first := answers.word(False)) is None:
            raise InputError(
                f"the input ended before {asked.name} was given", hint=f"give {wanted}"
            )
        for size, key in _readings([first, *reversed(answers.waiting)], answers.at_terminal):
            if key in spellings:
                del answers.waiting[len(answers.waiting) - size + 1 :]
                click.echo(nl=not answers.at_terminal)
                return spellings[key]
        if answers.at_terminal:
            answers.waiting.clear()
        refusal = f"'{printable(first[:40])}' will not do. " if first else ""
        click.echo(f"{refusal}Please type {printable(wanted)}.", err=True)


def _readings(line: list[str], is_one_answer: bool) -> Iterator[tuple[int, object]]:
    """How many of the line's words the next answer may take, with what they would spell.

    A line in a pipe may have several answers, so there `1 2` is two and `[1] [2]` is one.
    """
    for size in [len(line)] if is_one_answer else range(min(len(line), _MOST_WORDS), 0, -1):
        typed, following = " ".join(line[:size]), "".join(line[size : size + 1])
        is_cut = typed.endswith("]") and following.startswith("[")
        if is_cut or (size > 1 and not is_one_answer and typed.replace(" ", "").isdigit()):
            continue
        yield from ((size, typed), (size, _plain(typed)))
        if len(faces := typed.replace(",", " ").split()) > 1:
            yield size, _plain(drawn(faces))


def _plain(text: str) -> object:
    """Spellings that differ in letter case, in spaces or as 0.25 and 1/4 do are the same.

    So are dice in any order.
    """
    if (number := read_number(text[:100])) is not None:
        return number
    if re.fullmatch(r"(\[[^][,]+\] *)+", text):
        return tuple(sorted(each.strip().casefold() for each in re.findall(r"\[(.*?)\]", text)))
    return "".join(text.casefold().split())
