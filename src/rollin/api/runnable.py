"""What the engines run for an experiment. A game is solved first, and its strategy written in."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rollin.api.experiment import Experiment
from rollin.core.nodes import Program
from rollin.passes.games import choices_in
from rollin.passes.silence import silent

if TYPE_CHECKING:
    from rollin.simulator.games import Playable


def is_game(experiment: Experiment) -> bool:
    return not experiment.is_anydice and bool(
        experiment.program.goal and choices_in(experiment.program)
    )


def has_only_rules(experiment: Experiment) -> bool:
    """Whether it is a game in which rules make every choice, so that nothing has to be solved."""
    return is_game(experiment) and all(each.pick for each in choices_in(experiment.program))


def runnable(experiment: Experiment, progress: Callable[[int], None] | None = None) -> Program:
    if not is_game(experiment):
        return experiment.program
    from rollin.api.games import solving

    return solving(experiment).program(progress)


def playable(experiment: Experiment) -> "Playable | None":
    from rollin.api.games import solving, without_choices

    if is_game(experiment):
        return solving(experiment).playable()
    return without_choices(silent(experiment.program), experiment.limits)
