"""A program's `say` and `ask`, on standard output and input."""

import sys
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from typing import cast

import click

from rollin.api.rolling import Transcript
from rollin.core.answers import Answer, describe_allowed, is_allowed, read_answer
from rollin.errors import InputError, printable
from rollin.limits import Limits
from rollin.syntax.decoding import decoded

_LONGEST_LINE = 1_000_000


def _input_lines() -> Iterator[str]:
    unfinished = ""
    for piece in decoded(cast(BufferedIOBase, sys.stdin.buffer), "replace") if sys.stdin else ():
        *lines, unfinished = (unfinished + piece).split("\n")
        yield from lines
        if len(unfinished) >= _LONGEST_LINE:
            raise InputError(f"a line of input is longer than {_LONGEST_LINE:,} characters")
    if unfinished:
        yield unfinished


class Answers:
    """Standard input, one word at a time."""

    def __init__(self) -> None:
        self.lines = _input_lines()
        self.waiting: list[str] = []
        self.at_terminal = bool(sys.stdin) and sys.stdin.isatty()

    def answer(
        self, name: str, allowed: tuple[Answer, ...], is_range: bool, prompt: Callable[[], None]
    ) -> Answer:
        """The next answer. A person may try again; a pipe may not."""
        wanted = describe_allowed(allowed, is_range)
        example = next((each for each in allowed if each and isinstance(each, str)), "N")
        while True:
            prompt()
            sys.stdout.flush()  # What `write` left on the line is part of the question.
            word = self.word("" in allowed)
            if word is None:
                hint = f"give {wanted}" + (
                    "" if name == "the seed" else f", or --set {name}={example}"
                )
                raise InputError(f"the input ended before {name} was given", hint=hint)
            answer = read_answer(word, allowed)
            if answer is not None and is_allowed(answer, allowed, is_range):
                return answer
            if not self.at_terminal:
                raise InputError(f"{name} must be {wanted}, not '{word[:40]}'")
            self.waiting.clear()
            refusal = f"'{printable(word[:40])}' will not do. " if word else ""
            click.echo(f"{refusal}Please type {wanted}.", err=True)

    def word(self, may_be_empty: bool) -> str | None:
        """None at the end of the input. In a pipe, a blank line counts only if `may_be_empty`."""
        while not self.waiting:
            line = next(self.lines, None)
            if line is None:
                return None
            self.waiting = line.split()[::-1]
            if (self.at_terminal or may_be_empty) and not self.waiting:
                return ""
        return self.waiting.pop()


class Streamed:
    """Prints as the program goes, so that memory stays flat."""

    def __init__(self, answers: Answers) -> None:
        self.answers = answers

    def write(self, text: str) -> None:
        sys.stdout.write(text)

    def ask(self, name: str, prompt: str, allowed: tuple[Answer, ...], is_range: bool) -> Answer:
        def show_prompt() -> None:
            print(prompt, end="", flush=True)

        try:
            return self.answers.answer(name, allowed, is_range, show_prompt)
        except InputError:
            if sys.stderr.isatty():
                click.echo(err=True)  # The error begins a line, not the rest of the prompt's.
            raise


class Recorded(Transcript):
    """Keeps what is said for a report; a person still sees the prompts, on stderr."""

    def __init__(self, answers: Answers, limits: Limits) -> None:
        super().__init__(limits)
        self.answers = answers

    def ask(self, name: str, prompt: str, allowed: tuple[Answer, ...], is_range: bool) -> Answer:
        def show_prompt() -> None:
            if self.answers.at_terminal:
                click.echo(prompt, nl=False, err=True)

        self.write(prompt)
        return self.answers.answer(name, allowed, is_range, show_prompt)
