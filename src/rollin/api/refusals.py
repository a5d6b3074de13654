"""The refusal of a game that is too large to solve, which names the simulation that needs none."""

import json
from typing import Self

from rollin.api.experiment import Experiment
from rollin.errors import LimitError
from rollin.frontend.rules import random_rules


class UnsolvedGameError(LimitError):
    """Best play is past a limit. With a rule for every choice, the game can still be simulated."""

    experiment: Experiment
    missing: dict[str, str]
    """A rule that picks at random, for each choice that has none."""
    other_hint: str | None

    @classmethod
    def of(cls, experiment: Experiment, error: LimitError, hint: str | None) -> Self:
        """`hint` says how the game might be solved after all."""
        refusal = cls(error.message, error.place)
        refusal.limit, refusal.experiment, refusal.other_hint = error.limit, experiment, hint
        refusal.missing = random_rules(experiment.syntax, experiment.limits)
        rules = json.dumps(refusal.missing, ensure_ascii=False)
        if refusal.missing and experiment.rules:
            return refusal.simulated_by(f"rollin.simulate, adding {rules} to the rules")
        return refusal.simulated_by("rollin.simulate" + f" and rules={rules}" * (rules != "{}"))

    def simulated_by(self, simulation: str) -> Self:
        """This error, with a hint to run the given simulation instead."""
        play = "random play" if self.missing else "play by the rules"
        if self.missing and self.experiment.rules:
            play = "it, with the other choices made at random,"
        return self.advising(f"simulate {play} with {simulation}")

    def advising(self, advice: str) -> Self:
        self.hint = "; ".join(filter(None, [advice, self.other_hint]))
        return self
