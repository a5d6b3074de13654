"""The passes that each engine applies to a checked program, in order.

    roller         none: it runs the program as `frontend/pipeline.py` leaves it
    simulator      `silence.silent`
    solver         `for_odds`, then `for_solver` on each program and function that it solves
    states         `for_odds`, then `for_markov_chain`
    strategy       `for_best_play`, then `game_graph`

Some passes are applied only when an engine finds that it needs them. The solver tries `saturation`
if its first attempt falls short. The simulator's compiler applies `recursion` to each recursive
function that it meets. Both run `liveness` on the statements that they are about to translate.
"""

from rollin.core import nodes
from rollin.core.nodes import Assign, Block, Invoke, Program
from rollin.core.tree import find
from rollin.limits import Limits
from rollin.passes.expand import copied
from rollin.passes.flow import FlowGraph
from rollin.passes.games import without_rules
from rollin.passes.inline import inlined
from rollin.passes.list_use import unordered_lists
from rollin.passes.outputs import only_output
from rollin.passes.pool_use import totals_only
from rollin.passes.questions import with_fixed_questions
from rollin.passes.recursion import without_recursion
from rollin.passes.secret_marks import laid_open
from rollin.passes.silence import silent, without_talk, without_tracking
from rollin.passes.stepwise import stepwise


def for_odds(program: Program, is_tracked: bool) -> Program:
    """The program with nothing that it says, and nothing that is tracked."""
    return without_tracking(silent(program)) if is_tracked else silent(program)


def for_solver(program: Program, limits: Limits) -> Program:
    """A program with the same odds that is quicker to solve. It may draw dice in another order."""
    program = program.but(body=_with_last_call_inlined(program.body))
    if not any(statement.reads for statement in program.body):
        return program
    body = with_fixed_questions(program, limits)
    body = inlined(body)
    body = stepwise(body)
    return program.but(body=body)


def for_markov_chain(program: Program, limits: Limits) -> FlowGraph:
    """The program's control-flow graph, with lists and pools reduced so that states are few."""
    body = unordered_lists(program.body, limits)
    body = totals_only(body)
    return FlowGraph(program.but(body=body))


def for_best_play(program: Program, follows_rules: bool) -> Program:
    """A game that prints nothing and has only its goal as its result."""
    program = without_tracking(program)
    program = only_output(program, 0) if program.outputs else program
    program = program if follows_rules else without_rules(program)
    return without_talk(program)


def game_graph(program: Program) -> FlowGraph:
    """A game's control-flow graph, which keeps the marks of what players observe."""
    return FlowGraph(program.but(body=laid_open(program.body, keeps_observations=True)))


def _with_last_call_inlined(body: Block) -> Block:
    """Replaces a final `result f(x)` with the statements of `f`, if they hold a loop.

    The solver then keeps what it learns about the runs of that loop that never end.
    """
    match body[-1:]:
        case [nodes.Result(value=Invoke() as call)] if (
            inner := without_recursion(call.function)
        ) and find(nodes.Loop, inner):
            inner = copied(inner, {}, call.place)
            start = (Assign(call.place, inner.params, call.args),) if call.args else ()
            return (*body[:-1], *start, *inner.body)
    return body
