"""Deals runs of a lab to one program, and turns what differs into findings that show the dice."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from rollin.core import nodes
from rollin.core.tree import find
from rollin.grading.check.findings import Finding
from rollin.grading.check.known_dice import Judge, Judged
from rollin.grading.check.trials import (
    REFUSES_ZERO,
    Trial,
    asks_again_after_zero,
    runs_of,
    text_fault,
    typed,
)
from rollin.grading.check.ways import Way, as_the_lab, deal_of
from rollin.grading.lab.deals import Deals
from rollin.grading.lab.dice import Stacked
from rollin.grading.lab.lab import Lab, Played, in_order
from rollin.grading.running.submission import Submission
from rollin.render.numbers import plural

_RUNS_IN_A_SAMPLE, _LINES_IN_A_SAMPLE = 12, 300


class Dealing:
    """`way` is how the program is taken to draw, and `dealt` counts the runs."""

    def __init__(self, lab: Lab, deals: Deals, judge: Judge, submission: Submission) -> None:
        self.lab, self.deals, self.judge, self.submission = lab, deals, judge, submission
        self.way: Way = as_the_lab
        self.notes: list[str] = []
        self.dealt = 0

    def play(self, runs: Iterable[Played]) -> list[Trial]:
        """Deals each run in the present way, up to the first that breaks off or has no dealer."""
        trials = []
        for played in runs:
            self.dealt += 1
            deal, answers = deal_of(self.way(played), self.dealt), played.replay.answers
            run = self.submission.run(typed(answers), self.dealt, deal)
            trial = Trial(played, self.dealt, deal, run)
            if run.output != played.replay.output and self._refuses_zero(trial):
                continue
            trials.append(trial)
            if trial.is_cut or (self.dealt == 1 and played.faces and not run.record):
                break
        return trials

    def _refuses_zero(self, trial: Trial) -> bool:
        usual = (self.deals.ordinary or self.deals.chosen)[-1].replay.answers
        answers, examiner = trial.played.replay.answers, self.judge.examiner
        if trial.run.failure and asks_again_after_zero(self.submission, examiner, answers, usual):
            self.notes += [REFUSES_ZERO] * (REFUSES_ZERO not in self.notes)
            return True
        return False

    def sample(self, trials: Sequence[Trial]) -> list[Trial]:
        """A few runs of middling length, to try an idea on before all the others."""
        sample, lines = list[Trial](), 0
        for trial in [*trials[len(trials) // 2 :], *trials[: len(trials) // 2]]:
            if len(sample) < _RUNS_IN_A_SAMPLE and lines < _LINES_IN_A_SAMPLE:
                sample.append(trial)
                lines += trial.played.replay.output.count("\n")
        return sample

    def broke_off(self, trials: Sequence[Trial]) -> Trial | None:
        return trials[-1] if trials and trials[-1].is_cut else None

    def judged(self, trials: Sequence[Trial]) -> Judged:
        """Judges the runs that finished."""
        return self.judge.judge(runs_of(trials[: len(trials) - bool(self.broke_off(trials))]))

    def faults(self, trials: Sequence[Trial], judged: Judged) -> list[Finding]:
        """The fault of logic with its input and its dice, and any fault of text."""
        assert judged.logic
        at, finding = judged.logic
        dice = self._dice_until(trials[at].played, judged.lab_line)
        return [finding._replace(stdin=trials[at].stdin, dice=dice), *text_fault(judged, trials)]

    def unfinished(self, trial: Trial) -> list[Finding]:
        found = self.judge.examiner.unfinished(trial.run, trial.played.replay.answers)
        drawn = trial.run.record.total if trial.run.record else 0
        dice = tuple(face for face, _ in trial.played.faces[:drawn] if drawn <= len(trial.deal))
        self.notes += filter(None, [self.other_range(trial)])
        return [found[0]._replace(stdin=trial.stdin, dice=dice), *found[1:]]

    def _dice_until(self, played: Played, line: int) -> tuple[int, ...]:
        dice, rolled = Stacked(0, played.faces), list[int]()

        def on_print(text: str) -> None:
            rolled.extend([len(dice.fallen)] * text.count("\n"))

        self.lab.played(dice, in_order(played.replay.answers), on_print=on_print)
        count = rolled[line - 1] if 0 < line <= len(rolled) else len(played.faces)
        return tuple(face for face, _ in played.faces[:count])

    def other_draws(self, trial: Trial) -> str | None:
        """A sentence on how the program's draws in a run are unlike the lab's dice, if they are."""
        if not trial.spare_draws or self.deals.long:
            return self.other_range(trial)
        drawn, rolled = len(trial.deal) + trial.spare_draws, len(trial.played.faces)
        return self.other_range(trial) or (
            f"In a run where the lab rolls {plural(rolled, 'die', 'dice')}, "
            f"the program draws {plural(drawn, 'number')}."
        )

    @cached_property
    def _has_cards(self) -> bool:
        return bool(find(nodes.Draw, self.lab.program))

    def other_range(self, trial: Trial) -> str | None:
        """A sentence on the first draw whose range is not that of the lab's die, if any."""
        draws = trial.run.record.draws if trial.run.record and not self._has_cards else ()
        for draw, die in zip(draws, trial.deal, strict=False):
            if die.sides not in (1, draw.size) and not draw.is_raw:
                low = draw.low or 0
                return (
                    f"The program draws a number from {low:,} to {low + draw.size - 1:,}, where "
                    f"the lab rolls a die with {die.sides:,} sides."
                )
        return None
