"""What the page may spend on odds that nobody has asked for, such as those beside a simulation."""

from collections.abc import Callable

from rollin.limits import Limits
from rollin.solver.budget import Budget

_WORK = 4_000_000
_STATES_BY_RULES = 50_000


def small_budget(
    limits: Limits, progress: Callable[[int], None], is_by_rules: bool = False
) -> Budget:
    """It goes by a count of work, so that a busy machine shows what an idle one does."""
    if is_by_rules:  # Such a game may be far too large to solve, with thousands of edges a state.
        limits = limits._replace(states=min(limits.states, _STATES_BY_RULES))
    # The interpreter's steps are no part of a budget's work, so they get a limit of their own.
    budget = Budget(limits._replace(work=_WORK), progress)
    budget.allow_only(_WORK)
    return budget
