"""`rollin check`: prepares a lab's tests, and picks the seeded or the unseeded way of checking."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Literal, NamedTuple

from rollin.core.facts import draws_dice
from rollin.errors import InputError, UsedName, printable
from rollin.generators import generator
from rollin.grading import defaults
from rollin.grading.check import messages
from rollin.grading.check.dealt import DealtCheck
from rollin.grading.check.findings import Cause, Finding, Verdict
from rollin.grading.check.known_dice import Judge
from rollin.grading.check.mismatch import Examiner
from rollin.grading.check.mistakes import C_LIBRARIES
from rollin.grading.check.one_run import verdict_on_output
from rollin.grading.check.seed_first import reads_a_seed
from rollin.grading.check.seeded import SeededCheck
from rollin.grading.check.undealt import UndealtCheck
from rollin.grading.check.wording import Wording
from rollin.grading.lab.deals import Deals, choose_deals
from rollin.grading.lab.dice import Stacked
from rollin.grading.lab.lab import Lab, Replay
from rollin.grading.lab.suite import Case, Dice, Suite, choose_suite
from rollin.grading.lab.text import Style
from rollin.grading.lab.variants import Variant, variants
from rollin.grading.reader.tallies import UnreadableError
from rollin.grading.running.child import CannotRunError
from rollin.grading.running.languages import CPP, C, Language
from rollin.grading.running.programs import NotBuiltError
from rollin.grading.running.submission import Submission
from rollin.grading.words.glossary import Glossary

_LACKS_INPUTS = (
    "The inputs that lead to one of the lab's branches were not found, or take too long. "
    "Give some with --set."
)


class Rules(NamedTuple):
    """How programs are checked. `seed` and `rng` override the lab's own."""

    seed: int | Literal["stdin", "random"] | None = None
    seeds: Sequence[int] | None = None
    """Seeds to give as the first input, in place of those that the check would choose."""
    rng: str | None = None
    ignore_spacing: bool = False
    is_loose: bool | None = None
    """Whether slight faults of text are forgiven. None leaves it to the lab's `text` line."""
    sample_seconds: float = defaults.SAMPLE_SECONDS
    """How many runs to take, at one a second, of a program that only the real clock seeds."""


class Checker:
    """Studies a lab once, and then checks any number of programs against it.

    A copy that is sent to another process takes the deals with it, as they are slow to choose.
    """

    def __init__(self, lab: Lab, rules: Rules) -> None:
        self.lab, self.rules = lab, rules
        self._seed = (
            "stdin" if rules.seeds else lab.experiment.seed if rules.seed is None else rules.seed
        )
        self.is_seeded = self._seed not in (None, "random")
        self.rng = lab.experiment.generator_name(rules.rng)
        self.lacks_generator = self.is_seeded and not (rules.rng or lab.experiment.rng)

    def __reduce__(self) -> tuple[object, ...]:
        studied = ["notes", "_samples", *["deals"] * (not self.is_seeded)]
        return Checker, (self.lab, self.rules), {name: getattr(self, name) for name in studied}

    @cached_property
    def _variants(self) -> list[Variant]:
        return variants(self.lab)

    @cached_property
    def _fair_suite(self) -> Suite:
        return choose_suite(self.lab, self._variants, Stacked)

    @cached_property
    def deals(self) -> Deals:
        return choose_deals(self.lab, self._variants, self._fair_suite)

    @property
    def _seeds(self) -> Sequence[int] | None:
        return [self._seed] if isinstance(self._seed, int) else self.rules.seeds

    @cached_property
    def _seeded_suite(self) -> Suite:
        return choose_suite(self.lab, self._variants, partial(generator, self.rng), self._seeds)

    @cached_property
    def _widest_suite(self) -> Suite:
        """With given seeds, the cases that other seeds would add to theirs."""
        if not self.is_seeded:
            return self._fair_suite
        untold = [variant for variant in self._variants if variant not in self._seeded_suite.told]
        return choose_suite(self.lab, untold, Stacked) if self._seeds else self._seeded_suite

    @cached_property
    def _samples(self) -> list[Replay]:
        """Replays that between them have each of the lab's lines."""
        seeded = self._seeded_suite.cases[:100] if self.is_seeded else []
        # A pasted output is judged without the deals, which take a second or two to choose.
        chosen = self.deals.chosen if "deals" in vars(self) else []
        replays = [case.replay for case in self._widest_suite.cases + seeded]
        replays += [run.replay for run in chosen[:: 1 + len(chosen) // 200]]
        return list(dict.fromkeys(replays))

    @cached_property
    def outputs(self) -> list[str]:
        """What a right program prints in the check's runs."""
        if self.is_seeded:
            return [case.replay.output for case in self._seeded_suite.cases]
        runs = (*self.deals.ordinary, *self.deals.chosen, *(e.played for e in self.deals.long))
        return [run.replay.output for run in runs]

    @cached_property
    def notes(self) -> list[str]:
        """What the check cannot show, whatever the program."""
        found = []
        if self._seeds and self._seed != self.lab.experiment.seed and self._widest_suite.told:
            found.append(
                "With these dice, some wrong programs print the same as a right one. "
                "With --seed stdin alone, the seeds are chosen so that they do not."
            )
        if unreached := (self._widest_suite if self.is_seeded else self.deals).unreached:
            files: dict[str, set[int]] = {}
            for place in unreached:
                file = place.file if isinstance(place.file, UsedName) else "the lab"
                files.setdefault(file, set()).add(place.line)
            for file, numbers in files.items():
                lines = ", ".join(map(str, sorted(numbers)[:10]))
                found.append(
                    f"No run reaches the branch at line {lines} of {file}, so it is untested."
                )
        return found

    @cached_property
    def _judge(self) -> Judge:
        lab, rules = self.lab, self.rules
        style = Style(lab.shapes, rules.ignore_spacing)
        wording = Wording(lab, [replay.output for replay in self._samples], style)
        is_loose = (
            lab.is_loose and not rules.ignore_spacing if rules.is_loose is None else rules.is_loose
        )
        return Judge(Examiner(lab, wording, is_loose), lambda: Glossary(lab, self._samples))

    @cached_property
    def _seeded(self) -> SeededCheck:
        def cases_for(dice: Dice) -> list[Case]:
            return choose_suite(self.lab, self._variants, dice, self._seeds).cases

        fixed = self._seed if isinstance(self._seed, int) else None
        cases = self._seeded_suite.cases
        return SeededCheck(self.lab, self._judge, self.rng, fixed, cases, cases_for)

    @cached_property
    def _undealt(self) -> UndealtCheck | UnreadableError:
        try:
            slow_runs = math.ceil(self.rules.sample_seconds)
            return UndealtCheck(self.lab, self._fair_suite, self._judge.examiner, slow_runs)
        except UnreadableError as error:
            return error

    def _read_from_output(self, submission: Submission) -> Verdict:
        if isinstance(self._undealt, UnreadableError):
            raise self._undealt
        verdict, fair = self._undealt.verdict(submission), self._fair_suite
        if verdict.logic == "right" and fair.left_out:
            verdict.findings.append(Finding(Cause.NOT_SEEN, _LACKS_INPUTS))
        elif verdict.logic == "right" and set(fair.unreached) - set(self.deals.unreached):
            verdict.notes.append("One of the lab's cases is too rare to come without dealing.")
        return verdict

    def _first_verdict(self, submission: Submission) -> Verdict:
        if self.is_seeded:
            return self._seeded.verdict(submission)
        check = DealtCheck(self.lab, self.deals, self._judge, submission, self._read_from_output)
        verdict = check.verdict()
        if self.deals.lacks_inputs and verdict.logic == "right":
            verdict.findings.append(Finding(Cause.NOT_SEEN, _LACKS_INPUTS))
        return verdict

    def verdict_on_output(self, text: str) -> Verdict:
        """Judge one run from what it showed on the screen. That is never a pass."""
        seeded = self._seeded if self.is_seeded else None
        if seeded and seeded.seed is None:
            raise InputError("one output has only one seed", hint="give it with --seed N")
        verdict = verdict_on_output(self.lab, self._judge.examiner, text, seeded)
        return self._with_hints(verdict, None)

    def _with_hints(self, verdict: Verdict, language: Language | None) -> Verdict:
        """Say how to mend each fault, in the program's language where that is known."""
        if not language and self.is_seeded and self.rng in C_LIBRARIES:
            language = C
        way = f", as {language.die} does" if language else ""
        hints = {Cause.WRONG_RANGE: f" A die with n sides shows 1 to n{way}."}
        if language in (C, CPP):
            hints[Cause.SWAPPED_DRAWS] = " A compiler may work out a call's arguments in any order."
        found = [f._replace(message=f.message + hints.get(f.cause, "")) for f in verdict.findings]
        if not draws_dice(self.lab.program):
            found = [f._replace(message=messages.without_dice(f.message)) for f in found]
        return verdict._replace(findings=found)

    def _confirmed(self, submission: Submission) -> Verdict:
        """A fault that a repeater shows counts only if a fresh process shows it too."""
        verdict = self._first_verdict(submission)
        if verdict.passed or submission.is_alike_when_fresh():
            return verdict
        submission.start_over(in_fresh_processes=True)
        return self._first_verdict(submission)

    @cached_property
    def _with_seed_first(self) -> "Checker":
        return Checker(self.lab, self.rules._replace(seed="stdin"))

    def _reads_a_seed(self, submission: Submission) -> bool:
        seeded = self._with_seed_first
        submission.start_over(in_fresh_processes=True)
        is_read = reads_a_seed(submission, self.lab, seeded.rng, seeded._seeded_suite.cases)
        submission.start_over()
        return is_read

    def verdict(self, submission: Submission) -> Verdict:
        """Runs a program, and gives its faults with hints and notes on how to mend them."""
        submission.confines.ensure_room_for(self.outputs)
        try:
            # A lab that names a generator and no seed is one whose grader may type the seed.
            if self._seed is None and self.lab.experiment.rng and self._reads_a_seed(submission):
                return self._with_seed_first.verdict(submission)
            verdict = self._with_hints(self._confirmed(submission), submission.language)
        finally:
            submission.close()
        notes, faults = verdict.notes, [f for f in verdict.findings if f.cause != Cause.NOT_SEEN]
        if verdict.logic != "wrong":
            notes += self.notes
        if self.lacks_generator and not verdict.passed:
            notes.append("The lab names no generator: give the program's with --rng.")
        elif verdict.logic == "wrong" and not self.is_seeded and self.lab.experiment.rng:
            notes.append("If the program reads a seed as its first input, add --seed stdin.")
        if faults and all(finding.is_slight for finding in faults):
            notes.append("--text loose would forgive this.")
        elif any(finding.is_slight for finding in faults):
            notes.append("--text loose would forgive the text, but not the rest.")
        if self.rules.rng and not self.is_seeded:
            notes.append("No seed is fixed, so any generator passes and --rng is unused.")
        notes += dict.fromkeys(submission.notes)
        return verdict


def without_a_check(reason: object) -> Verdict:
    """The verdict for a submission that could not be built, started or checked, saying why."""
    text = printable(str(getattr(reason, "message", reason))).rstrip(".")
    if isinstance(reason, CannotRunError | NotBuiltError):
        message, said = f"The program did not start: {text}.", getattr(reason, "said", ())
        return Verdict.without_a_run(Finding(Cause.DID_NOT_START, message, before=said))
    return Verdict.without_a_run(
        Finding(Cause.NOT_CHECKED, f"The check could not be made: {text}.")
    )
