"""Judges the output that a student has pasted. Nothing in it is run."""

from rollin.api.experiment import Experiment
from rollin.errors import InputError, LimitError
from rollin.grading import defaults
from rollin.grading.check.check import Checker, Rules
from rollin.grading.check.findings import DOUBTS, Cause
from rollin.grading.check.report import evidence_text
from rollin.grading.lab.lab import Lab
from rollin.page.protocol import CheckedData
from rollin.page.wording import reworded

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


def checked(experiment: Experiment, pasted: str) -> CheckedData:
    """It is judged as the lab's own lines say, whichever dice the page is showing."""
    lab, hint = lab_of(experiment), "paste all that your program printed"
    refuse_unusable(pasted, InputError("there is no output to check", hint=hint))
    verdict = Checker(lab, Rules()).verdict_on_output(pasted)
    no_fault = _NOT_FOLLOWED if Cause.NOT_CHECKED in verdict.causes else _NO_FAULT
    return {
        "kind": "checked",
        "heading": _HEADINGS[verdict.logic] if verdict.causes - DOUBTS else no_fault,
        "isFaulty": verdict.outcome == "fail",
        "findings": [
            {"message": reworded(each.message), "evidence": evidence_text(each)}
            for each in verdict.findings
        ],
        "notes": list(map(reworded, verdict.notes)),
    }
