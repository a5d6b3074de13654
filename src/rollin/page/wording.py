"""Errors and reports in the page's terms: it has controls where the command line has options."""

import re
from collections.abc import Collection, Mapping

from rollin.anydice.recognising import ADVICE
from rollin.api.refusals import UnsolvedGameError
from rollin.errors import RollinError, printable
from rollin.page.places import span_in
from rollin.page.protocol import CheckedData, ProblemData, TableData
from rollin.render.layout import Report, Table
from rollin.solver.budget import TooLargeError

_IN_THE_PAGE = {
    r"if you mean it, raise the limit: --limit \w+=N": "the command line can raise this limit",
    r"estimate it with rollin.simulate": "simulate it",
    r"use --set (\w+)=VALUE": r"add a line such as: param \1 = 10",
    r"use --set (\w+)=(\S+\.\.\S+)": r"type \2 in the control for \1",
    r"answer it with --set \w+=(VALUE|N)": "answer it in the box under the text",
    r", or use --set \w+=\.\.\.": "",
    r"use a name and --set": "use a param",
    r"odds, sim and best take a range such as": "a range is",
    r"^--set cannot": "the control cannot",
    r"use --dialect anydice": "set Notation to AnyDice",
    r"use --dialect (\w+)": r"choose the \1 dialect",
    r"--dialect": "dialect",
    r"or choose no dialect": "or set Notation to Rollin",
    r"--rng default": "Rollin's own generator",
    r"^(each: )?partial, stopped after": r"\1so far,",
    r" ?(Ask about one, as in --at .*|--all and --csv list them all\.)$": "",
    r": --at shows them all": "",
    r"--all lists": "All rows lists",
    r"raise --limit \w+=N": "the command line can raise the limit",
    r"with --at": "on the command line",
    r"--all and --csv": "All rows and CSV",
    r"say which columns have the rolls, with --column": "tap the columns that have the rolls",
    r"as in --set ac=10\.\.20": "with its Sweep button",
    r"give rollin check the program itself": "give the program to rollin check, in a terminal",
    r"--fractions shows": "Fractions shows",
    r"--all, --\w+(, --\w+)? and \S+ give": "All rows and CSV give",
    r" \(or on the command line, use --\w+\)": "",
    r"add --counts": "tick Faces with counts",
    r"name the totals with --column": "tap the column that has the totals",
    r"^--by takes": "Whose die? takes",
    r"write --by column": "choose Each column",
    r"give it with --seed N": "give the lab a line such as 'seed 1'",
    # A check goes by the lab's own lines, so an option is given as such a line, if it has one.
    r"add --rng (\w+)": r"give the lab the line 'rng \1'",
    r"give the program's with --rng": "name the program's in a line of the lab, such as 'rng msvc'",
    r"With --seed stdin alone": "In a terminal, where rollin check can type the seed",
    r"--seed stdin and --rng": "a 'seed' line and an 'rng' line",
    r"(add|use) --seed stdin": "use rollin check in a terminal, which can type a seed",
    r"--text loose": "The line 'text loose' in the lab",
    r"--rng is unused": "Generator is unused",
    r"Give some with --set": "rollin check, in a terminal, can be given some",
    r",? or raise --(time-limit|sample-seconds)": "",
    r"raise --output-limit|raise the limit: --limit \w+=N": "the command line can raise the limit",
}
_MOST_ROWS = 2_000
_RAISING_SECONDS = re.compile(r"(; )?if you mean it, raise the limit: --limit seconds=N")
_LONGER_SECONDS = (300, 1_800)
_OF_A_RULE = re.compile(r"the rule for (\w+(?:, \w+)*)|with the rule\b")


def reworded(text: str) -> str:
    for option, control in _IN_THE_PAGE.items():
        text = re.sub(option, control, text)
    return printable(text)


def problem(error: RollinError, source: str) -> ProblemData:
    """It has a stretch only if its place lies in this source."""
    is_too_large = isinstance(error, TooLargeError)
    if isinstance(error, UnsolvedGameError):
        is_too_large, error = not error.missing, error.advising(_to_simulate(error.missing))
    found: ProblemData = {
        "kind": "problem",
        "message": reworded(error.message),
        "hint": reworded(error.hint or ""),
        "isTooLarge": is_too_large,
        "isOfSeed": not error.place and bool(re.search(r"\bseeds?\b", error.message)),
    }
    if ADVICE in (error.hint or ""):
        found["readAs"] = "anydice"
    if (place := error.place) and not place.file and (span := span_in(source, place)):
        start, end = (len(source[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in span)
        found["stretch"] = start, end
    return found


def _to_simulate(missing: Mapping[str, str]) -> str:
    """How to simulate a game that is too large to solve, given the rules that it lacks."""
    if not missing:
        return "simulate it, which needs no best play"
    rule, names = next(iter(missing.values())), " and for ".join(missing)
    return f"give a rule of thumb, such as '{rule}', for {names}, and then simulate it"


def offering_longer(error: RollinError, source: str, seconds: float) -> ProblemData:
    """The problem, with a longer limit than `seconds` in place of the advice to raise it."""
    found = problem(error, source)
    hint, lacks_time = _RAISING_SECONDS.subn("", error.hint or "")
    if lacks_time and (longer := [each for each in _LONGER_SECONDS if each > seconds]):
        return found | {"hint": reworded(hint), "longer": longer[0]}
    return found


def rule_at_fault(error: RollinError, rules: Collection[str]) -> str | None:
    """A mistake is placed in its rule, or names it. A fault of them all goes to the first."""
    file = error.place.file if error.place else None
    if not (blamed := _OF_A_RULE.match(file or "") or _OF_A_RULE.match(error.message)):
        return None
    return blamed[1] if blamed[1] in rules else next(iter(rules), None)


def reworded_verdict(verdict: CheckedData) -> CheckedData:
    """The evidence is what the program printed, and so is left as it is."""
    return verdict | {
        "findings": [e | {"message": reworded_lines(e["message"])} for e in verdict["findings"]],
        "notes": list(map(reworded_lines, verdict["notes"])),
    }


def reworded_lines(text: str) -> str:
    return "\n".join(map(reworded, text.split("\n")))


def blocks(report: Report) -> list[str | TableData]:
    """Lines as strings, and tables as objects."""
    shown: list[str | TableData] = []
    room = _MOST_ROWS
    for block in report:
        room -= len(block.rows) if isinstance(block, Table) else 1
        if not isinstance(block, Table):
            shown += [reworded_lines(block)] if block else []
        else:
            rows = [list(map(printable, row)) for row in block.rows[: len(block.rows) + room]]
            tallest = max(block.bars, default=0)
            bars = [size / tallest for size in block.bars[: len(rows)]] if tallest else []
            shown.append({"header": list(map(printable, block.header)), "rows": rows, "bars": bars})
        if room < 0:
            return [*shown, f"This is the first {_MOST_ROWS:,} rows. The CSV file has them all."]
    return shown
