"""From text to the core: the passes that every program goes through, in order.

    text --read_syntax, uses.linked--> surface tree --with_options, to_core--> core program

`passes/pipelines.py` has the passes that each engine then applies to the core program.
"""

import re
from collections.abc import Mapping

from rollin.core import nodes
from rollin.core.costs import counted_steps
from rollin.core.tree import find
from rollin.errors import Place
from rollin.frontend.check import check
from rollin.frontend.goals import goal_name, goal_of, refuse_what_no_game_has
from rollin.frontend.roll_arguments import with_rolls_passed
from rollin.frontend.rules import ReadyRule, with_rules
from rollin.frontend.scopes import Scopes
from rollin.frontend.settings import Setting, with_blocks_named, with_rolls_given
from rollin.frontend.tracking import with_tracking
from rollin.frontend.uses import refuse_what_is_left_out, with_functions_needed
from rollin.limits import Limits
from rollin.passes.expand import without_effects_in_expressions
from rollin.passes.games import as_game
from rollin.passes.outputs import with_outputs
from rollin.passes.secret_marks import laid_open
from rollin.passes.secrets import with_observations
from rollin.passes.simplify import simplified
from rollin.syntax.statements import Syntax

# Most sources have none of these words, and then no tree needs to be searched for them.
_GAME_WORDS = re.compile("choose|oppose|imi[sz]e", re.I)
_SECRET_WORDS = re.compile("hidden|reveal", re.I)


def with_options(
    syntax: Syntax, rules: Mapping[str, ReadyRule], tracked: str | None, limits: Limits
) -> Syntax:
    """The surface tree with what `--rule` and `--track` ask for written into it."""
    syntax = with_rules(syntax, rules, limits) if rules else syntax
    return with_tracking(syntax, tracked) if tracked else syntax


def to_core(syntax: Syntax, settings: Mapping[str, Setting], limits: Limits) -> nodes.Program:
    """Checks the surface tree and lowers it to the core. `settings` are the values of `--set`."""
    source = syntax.all_text

    # Resolve names, check types and lower. Each function is checked when a call of it is met.
    syntax, settings = with_blocks_named(syntax, settings)
    plain = _with_plain_functions(syntax, settings, limits)
    scopes = Scopes(plain.body, plain.spare)
    if syntax.left_out:
        refuse_what_is_left_out(plain, scopes, settings)
    body = check(plain, scopes, settings, limits)
    if scopes.definitions:
        body = without_effects_in_expressions(body, limits)

    # Find out whether it is a game. Only a game has a player to hide things from.
    if goal := _GAME_WORDS.search(source) and goal_of(plain.body):
        refuse_what_no_game_has(body)
    has_secrets = bool(_SECRET_WORDS.search(source)) and scopes.has_secrets
    if has_secrets and not goal:
        body = laid_open(body)

    # Simplify. `with_outputs` does so itself, once it has unrolled the loops that hold outputs.
    if "output" in source.lower() and find(nodes.Output, *body):
        program = with_outputs(syntax.whole, body, limits, goal and goal_name(syntax.body))
    else:
        is_plain = syntax.is_expression and not settings
        program = nodes.Program(syntax.whole, body if is_plain else simplified(body, limits))

    # Number a game's choices, and mark what its players can see at each.
    if goal:
        program = as_game(program, goal)
        program = program.but(body=with_observations(program.body)) if has_secrets else program

    _refuse_too_much_work(program.body, syntax.whole, limits)
    return program


def _with_plain_functions(
    syntax: Syntax, settings: Mapping[str, Setting], limits: Limits
) -> Syntax:
    """The surface tree with every function that it calls, and none of those taking a roll."""
    if settings:
        syntax = syntax._replace(body=with_rolls_given(syntax, settings, limits))
    if syntax.spare:
        syntax = with_functions_needed(syntax)
    return syntax._replace(body=with_rolls_passed(syntax.body, limits))


def _refuse_too_much_work(body: nodes.Block, whole: Place, limits: Limits) -> None:
    """Refuses a program whose fixed dice or counted loops already pass a limit."""
    if sum(each.fixed.dice for each in find(nodes.Dice, *body) if each.fixed) > limits.dice:
        raise limits.error("dice", "this is too many dice to roll", whole)
    if counted_steps(body) > limits.work:
        raise limits.error("work", "these loops are too long", whole)
