"""The compiler's entry: a program goes in, and a kernel's source and tables come out.

The source has two functions. `trial` plays the program once and counts its result; for `d20 + 5` it
draws an index from 0 to 19 and adds one to that counter. `kernel` calls `trial` for each stream of
dice until the trials are done, one is handed back, or it is time to pause.
"""

from rollin.core.nodes import Program
from rollin.generators import PLATFORMS
from rollin.limits import Limits
from rollin.passes.rules import python_rules_in
from rollin.simulator.compiler.automaton import automata
from rollin.simulator.compiler.rehearsal import common_sides
from rollin.simulator.compiler.results import ResultWriter
from rollin.simulator.compiler.shortcuts import automaton_loop
from rollin.simulator.compiler.statements import StatementWriter
from rollin.simulator.compiler.toolkit import Toolkit
from rollin.simulator.compiler.words import NotCompilableError
from rollin.simulator.layout import KernelSource

_KERNEL = """
def trial(control, rng, stream, tables, scratch, counts, rows, effort):
    trouble = registers(1)
    trouble[0] = steps = work = depth = 0
{trial}
    return HANDED_BACK

def kernel(control, streams, tables, scratch, counts, rows):
    rng, effort = registers(8), registers(1)
    effort[0] = at = 0
    status, stop = COUNTED, control[STOP_AT]
    while (at < control[STREAMS]) & (status == COUNTED):
        stream = offset(streams, at * control[STREAM_WIDTH])
        at += 1
        todo = stream[0]
        exchange(offset(stream, 1), rng)
        if (todo > 0) & (not can_start(rng)):
            return HANDED_BACK
        while todo > stop:
{shortcut}
            status = trial(control, rng, stream, tables, scratch, counts, rows, effort)
            todo -= (status != HANDED_BACK)
            if rarely((status != COUNTED) | (effort[0] > STEPS_IN_A_CALL)):
                status = max(status, PAUSED)
                break
        exchange(rng, offset(stream, 1))
        stream[0] = todo
    return status
"""


def compile_program(
    program: Program, limits: Limits, rng: str, is_long: bool = False
) -> KernelSource:
    """Translates a dice program into source code and tables that simulate it quickly.

    The program must not print or ask for input. `rng` names the random generator, and `is_long`
    says that the run is long enough to pay for extra tables. Raises `NotCompilableError` if only
    the interpreter can run the program.
    """
    if limits.digits < 20:
        raise NotCompilableError("a limit on digits below what a word holds")
    for call in python_rules_in(program):  # It may not give the same answer twice.
        raise NotCompilableError("a Python function").at(call.place)
    is_default_rng, has_outputs = rng not in PLATFORMS, bool(program.outputs)
    takes_shortcuts = is_long and is_default_rng and bool(common_sides(program))
    kit = Toolkit(program, limits, rng)
    results = ResultWriter(kit, has_outputs, is_default_rng)
    StatementWriter(kit, results, takes_shortcuts).trial(program)
    out, shortcut = kit.out, results.shortcut
    if takes_shortcuts and not shortcut and (found := automata(program, limits)):
        shortcut = automaton_loop(out, *found, has_outputs, results.counters_for)
    return KernelSource(
        _KERNEL.format(trial=out.text(), shortcut="\n".join(" " * 12 + each for each in shortcut)),
        out.tables,
        out.scratch_size,
        results.counters,
        results.key_width,
        results.listed,
        results.computed,
        list(out.texts),
        out.only_sides,
    )
