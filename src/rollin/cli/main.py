"""Finds the verb, and turns every failure into a short message and an exit status."""

import gc
import os
import re
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from rollin import __version__, labs
from rollin.cli.streams import set_up_streams
from rollin.errors import InputError, LimitError, RollinError, did_you_mean

VERBS = (
    "roll",
    "sim",
    "odds",
    "best",
    "play",
    "fit",
    "check",
    "grade",
    "find-seed",
    "cases",
    "list",
    "show",
    "completion",
)
BAD_INPUT, INTERRUPTED = 2, 130

_NEGATIVE_EXPRESSION = re.compile(r"-+[\d.(+{ ]|-d[\d%f({]", re.I)
_OWN_OPTIONS = ("--help", "-h", "--version")


class _Verbs(click.Group):
    """Loads a verb only when it is used, and takes anything else as something to roll."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        verb = cmd_name.lower()
        if verb not in VERBS:
            return None
        gc.disable()  # Modules are never garbage, and looking through them slows every start.
        command: click.Command = import_module(f"rollin.cli.{verb.replace('-', '_')}").command
        gc.freeze()
        gc.enable()
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        named = [lab for lab in labs.names() if lab.lower().startswith(incomplete.lower())]
        return [*super().shell_complete(ctx, incomplete), *map(CompletionItem, named)]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        # A leading space keeps `-1d4` from being read as options.
        args = [
            f" {arg}" if at < end and _NEGATIVE_EXPRESSION.match(arg) else arg
            for at, arg in enumerate(args)
        ]
        if args and args[0].lower() not in (*VERBS, *_OWN_OPTIONS):
            if not ctx.resilient_parsing:
                _refuse_mistyped_verb(args)
            args = ["roll", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # Click itself would print "Aborted!" for the one, and exit with 1 for the other.
        try:
            try:
                return super().invoke(ctx)
            except LimitError as error:
                from rollin.cli.hints import in_commands

                raise in_commands(error) from None
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            if sys.stderr.isatty():
                click.echo(err=True)
            sys.stderr.flush()
            os._exit(INTERRUPTED)  # A kernel may still be compiling, in a thread that can't stop.
        except BrokenPipeError:
            os._exit(0)  # The reader has all that it wants; nothing is left to flush to.


def _refuse_mistyped_verb(args: list[str]) -> None:
    if args[0].startswith("-") and (late := next((arg for arg in args if arg in VERBS), None)):
        raise InputError("the verb comes first", hint=f"rollin {late} ...")
    word = args[0].lower()
    if not word.replace("-", "").isalpha() or "--set" in args or labs.find(word):
        return
    meant = {"simulate": "sim", "help": "--help"}.get(word, word)
    hint = did_you_mean(meant, [*VERBS, "--help", *labs.names()])
    if hint:
        raise InputError(f"there is no verb or lab called '{args[0]}'", hint=hint)


@click.group(
    cls=_Verbs,
    invoke_without_command=True,
    subcommand_metavar="[VERB] EXPERIMENT [OPTIONS]",
    options_metavar="",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="rollin %(version)s")
@click.pass_context
def rollin(ctx: click.Context) -> None:
    """Roll a dice experiment, simulate it, or get its exact odds.

    An EXPERIMENT is an expression, a .dice file or the name of a lab. With no verb it is
    rolled; with nothing at all, you get a prompt.

    \b
      rollin 4d6kh3
      rollin odds "1d20 + 5 >= 15"
      rollin sim Rollin9 -n 1e7
      rollin best examples/games/pig_alone.dice
      rollin twodice --rng msvc
      rollin check twodice -- ./my_program
    """
    if ctx.invoked_subcommand:
        return
    if sys.stdin and sys.stdin.isatty():
        from rollin.cli.prompt import prompt

        prompt()
    else:
        click.echo(ctx.get_help())


def main() -> None:
    if hasattr(sys, "set_int_max_str_digits"):  # Ubuntu 22.04's 3.11 has no such limit.
        sys.set_int_max_str_digits(0)  # Exact answers can be longer; `Limits` bounds what is read.
    set_up_streams()
    warnings.showwarning = lambda message, *_: click.echo(f"note: {message}", err=True)
    try:
        if sys.stdout is None:
            raise InputError("standard output is closed, so there is nowhere to print")
        # On Windows Click would expand the * in "2*d6" as a file pattern.
        rollin.main(prog_name="rollin", windows_expand_args=False)
    except RollinError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(BAD_INPUT)
    except OSError as error:
        click.echo(f"error: {error.strerror or error}", err=True)
        sys.stderr.flush()
        os._exit(BAD_INPUT)  # At exit Python would try a failed write again, and complain.
