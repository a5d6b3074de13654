"""Judges the output that a student has pasted. Nothing in it is run."""

import re

from rollin.api.experiment import Experiment
from rollin.errors import InputError, LimitError
from rollin.grading import defaults
from rollin.grading.check.check import Checker, Rules
from rollin.grading.check.findings import DOUBTS, Cause
from rollin.grading.check.report import evidence_text
from rollin.grading.lab.lab import Lab
from rollin.page.protocol import CheckedData

_NO_FAULT = "This run shows no fault"
_NOT_FOLLOWED = "This output cannot be judged in full"
_HEADINGS = {
    "wrong": "Something is wrong",
    "right": "The logic is right in this run, but a grader would see a difference",
    "unknown": "This output is too unlike the lab's for its logic to be judged",
}


def lab_of(experiment: Experiment) -> Lab:
    if experiment.program.goal:
        raise InputError("a game has choices, so there is no one right output to check")
    return Lab(experiment)


def refuse_unusable(pasted: str, if_blank: InputError) -> None:
    if not pasted.strip():
        raise if_blank
    if len(pasted) > defaults.LONGEST_PASTE:
        raise LimitError(f"this is too long: the limit is {defaults.LONGEST_PASTE:,} characters")


def checked(experiment: Experiment, pasted: str, rng: str) -> CheckedData:
    """It is judged as the lab's own lines say; and if it fails so, with the chosen generator."""
    lab, hint = lab_of(experiment), "paste all that your program printed"
    refuse_unusable(pasted, InputError("there is no output to check", hint=hint))
    checker = Checker(lab, Rules())
    verdict = checker.verdict_on_output(pasted)
    if verdict.outcome == "fail" and checker.is_seeded and rng not in ("", checker.rng):
        chosen = Checker(lab, Rules(rng=rng)).verdict_on_output(pasted)
        if Cause.OTHER_GENERATOR not in chosen.causes:
            note = f"This was checked with {rng}, as Generator says. The lab uses {checker.rng}."
            verdict = chosen._replace(notes=[note, *chosen.notes])
    no_fault = _NOT_FOLLOWED if Cause.NOT_CHECKED in verdict.causes else _NO_FAULT
    return {
        "kind": "checked",
        "heading": _HEADINGS[verdict.logic] if verdict.causes - DOUBTS else no_fault,
        "isFaulty": verdict.outcome == "fail",
        "findings": [
            {
                "message": re.sub(r"add --rng (\w+)", r"choose \1 under Generator", each.message),
                "evidence": evidence_text(each),
            }
            for each in verdict.findings
        ],
        "notes": verdict.notes,
    }
