"""What the page may spend on odds that nobody has asked for, such as those beside a simulation."""

from collections.abc import Callable

from rollin.limits import Limits
from rollin.solver.budget import Budget

_WORK = 4_000_000


def small_budget(limits: Limits, progress: Callable[[int], None]) -> Budget:
    """It goes by a count of work, so that a busy machine shows what an idle one does."""
    # The interpreter's steps are no part of a budget's work, so they get a limit of their own.
    budget = Budget(limits._replace(work=_WORK), progress)
    budget.allow_only(_WORK)
    return budget
