"""Checks a student's Python program. Only an interpreter that is apart from the page opens this."""

import json
import pickle
import re
import tempfile
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from rollin.api.studies import Study
from rollin.errors import InputError
from rollin.grading.check.check import Checker, Rules, without_a_check
from rollin.grading.check.findings import Verdict
from rollin.grading.check.report import as_text, evidence_text
from rollin.grading.running.confines import Confines
from rollin.page.checking import lab_of, refuse_unusable
from rollin.page.desk import Desk
from rollin.page.protocol import CheckedData, RequestData
from rollin.page.running import LacksModuleError, submission_of

_NOT_IN_A_NAME = re.compile(r"[/\\\0]")


class ProgramDesk(Desk):
    """It serves one lab. A request with no program has it study that, to save time later.

    A study can take 20 s, so the build keeps one of each lab that comes with Rollin in `studies`.
    """

    def __init__(self, tell: Callable[[str], object], studies: str) -> None:
        super().__init__(tell, lambda: True)
        self._studies = Path(studies)
        self._checker: Checker | None = None

    def keep_study(self, text: str) -> None:
        request = json.loads(text)
        checker = Checker(lab_of(self._read(request).experiments[0][0]), Rules())
        self._studies.mkdir(exist_ok=True)
        self._study_of(request).write_bytes(pickle.dumps(checker))

    def _study_of(self, request: RequestData) -> Path:
        lab = json.dumps([request["source"], request["settings"], request["dialect"]])
        return self._studies / sha256(lab.encode()).hexdigest()

    def _check(self, request: RequestData, study: Study) -> None:
        if not self._checker and (kept := self._study_of(request)).exists():
            self._checker = pickle.loads(kept.read_bytes())
        self._checker = self._checker or Checker(lab_of(study.experiments[0][0]), Rules())
        if not (program := request.get("program")):
            self._checker.outputs  # noqa: B018  It is worked out once.
            return
        verdict = self._verdict(self._checker, program["file"], program["text"])
        self._send(_reported(verdict, program["lab"]))

    def _verdict(self, checker: Checker, file: str, text: str) -> Verdict:
        refuse_unusable(text, InputError("there is no program to check", hint="open or paste it"))
        with tempfile.TemporaryDirectory(prefix="rollin-") as folder:
            script = Path(folder, _NOT_IN_A_NAME.sub("_", file)).with_suffix(".py")
            script.write_text(text, "utf-8", "replace")
            submission = submission_of(script, Confines())
            try:
                return checker.verdict(submission)
            except LacksModuleError as error:
                return without_a_check(error)


def _reported(verdict: Verdict, lab: str) -> CheckedData:
    """The command's report in parts, so that the page can wrap its sentences to any width."""
    heading = re.split(r"\n(?! )", as_text(verdict, lab))[0]
    return {
        "kind": "checked",
        "heading": " ".join(heading.split()),
        "isFaulty": verdict.outcome == "fail",
        "findings": [
            {"message": f"{each.cause}: {each.message}", "evidence": evidence_text(each)}
            for each in verdict.findings
        ],
        "notes": [f"note: {note}" for note in verdict.notes],
    }
