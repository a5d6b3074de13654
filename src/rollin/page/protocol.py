"""What the page asks of Rollin, and what comes back. This is the one definition of both.

mypy holds Python to it. `web/build/protocol.py` writes it out as TypeScript, without the `Data` at
the end of each name. A named tuple is sent as an object that lacks its fields that are None.
"""

from typing import Literal, NotRequired, TypeAlias, TypedDict

from rollin.page.headlines import Headline
from rollin.render.charts.model import Heat, Panels, Plot
from rollin.render.odds import View
from rollin.results.board import RemarkKind


class LayoutData(TypedDict):
    """What has been said of a sheet of real rolls."""

    column: list[str]
    counts: bool
    header: bool | None
    by: str | None


class ProgramData(TypedDict):
    """A student's Python. `lab` is what the report calls the lab."""

    file: str
    text: str
    lab: str


class RequestData(TypedDict):
    """`pasted` is real rolls, a notebook or a program's output, and no link holds it.

    `seconds` raises the limit on time, and 0 leaves it. `output` names the one that real rolls are
    of. Only a worker that is apart from the page is ever sent a `program`.

    "compare" asks whether AnyDice reads the text otherwise. If it does, a problem says so.
    """

    verb: Literal[
        "read", "odds", "roll", "sim", "fit", "check", "csv", "save", "notebook", "compare"
    ]
    source: str
    settings: dict[str, str]
    dialect: str
    view: View
    fractions: bool
    everyRow: bool
    rng: str
    seed: str
    trials: str
    rules: dict[str, str]
    want: str
    track: str
    running: bool
    answers: list[str]
    pasted: str
    layout: LayoutData
    drawsAll: bool
    seconds: NotRequired[int]
    output: NotRequired[str]
    program: NotRequired[ProgramData]


class ControlData(TypedDict):
    name: str
    kind: Literal["value", "roll", "ask"]
    written: str


class OffersData(TypedDict):
    """The player's choices, the variables that can be tracked, and the text's `rng` and `seed`.

    Each choice has an example of a rule of thumb.
    """

    choices: dict[str, str]
    variables: list[str]
    rng: str | None
    seed: str | None


class ControlsData(TypedDict):
    kind: Literal["controls"]
    controls: list[ControlData]
    offers: OffersData


class ReadingData(TypedDict):
    kind: Literal["reading"]
    reading: str
    dialect: str


class MadeData(TypedDict):
    """A file that was asked for. `note` is for whoever saves it."""

    kind: Literal["file"]
    text: str
    note: NotRequired[str]


class ProblemData(TypedDict):
    """`stretch` is in UTF-16 units, as the editor counts.

    `longer` is the `seconds` to ask for next, if it was time that was lacking. `readAs` is a
    dialect to offer. `rule` names the choice whose rule of thumb is at fault.
    """

    kind: Literal["problem"]
    message: str
    hint: str
    isTooLarge: NotRequired[bool]
    isOfSeed: NotRequired[bool]
    readAs: NotRequired[str]
    rule: NotRequired[str]
    stretch: NotRequired[tuple[int, int]]
    longer: NotRequired[int]


class TableData(TypedDict):
    header: list[str]
    rows: list[list[str]]
    bars: list[float]


Chart: TypeAlias = Plot | Panels | Heat
Charts: TypeAlias = dict[View | Literal["any"], list[Chart]]


class AnswerData(TypedDict):
    """`settings` has the params that were set. `charts` are under each view, or else under "any".

    A simulation brings its `csv` along, since its trials could take as long again.
    """

    kind: Literal["answer"]
    title: str
    settings: str
    headlines: list[Headline]
    charts: Charts
    report: list[str | TableData]
    notes: list[str]
    isGame: NotRequired[bool]
    canDrawMore: NotRequired[bool]
    isTooLongForCsv: NotRequired[bool]
    csv: NotRequired[str]
    seed: NotRequired[str]


class OutputsData(TypedDict):
    """The outputs that real rolls could be of, if there are several."""

    kind: Literal["outputs"]
    names: list[str]


class SheetColumnData(TypedDict):
    letter: str
    title: str
    spec: str
    isUsed: bool


class SheetLineData(TypedDict):
    """`counted` has the places of the cells that count."""

    number: int
    cells: list[str]
    counted: list[int]


class OfferData(TypedDict):
    reading: str
    layout: LayoutData


class SheetData(TypedDict):
    """A sheet of real rolls, as it was read."""

    kind: Literal["sheet"]
    columns: list[SheetColumnData]
    lines: list[SheetLineData]
    isCutShort: bool
    account: str
    offers: list[OfferData]


class DieData(TypedDict):
    """`origin` has the faces that it showed, if they are not just its value."""

    value: str
    origin: str | None
    isKept: bool
    notes: list[str]


class TermData(TypedDict):
    text: str
    label: str | None
    sides: int | None
    total: str
    dice: list[DieData]


class QuestionData(TypedDict):
    name: str
    wanted: str
    refused: str | None


class RemarkData(TypedDict):
    kind: RemarkKind
    text: str


class NamedRollData(TypedDict):
    """The dice that set a variable. It became `value`, if the dice do not show that."""

    kind: Literal["roll"]
    name: str
    terms: list[TermData]
    value: str | None
    isOpponents: bool


GameEvent: TypeAlias = RemarkData | NamedRollData


class HeldData(TypedDict):
    """A variable that holds dice. Its first `kept` faces stayed from an earlier throw."""

    name: str
    faces: list[str]
    sides: int | None
    kept: int


class ChoiceData(TypedDict):
    """If the options are some of a `hand`, `dice` has each one's faces."""

    title: str
    options: list[str]
    hand: HeldData | None
    dice: list[list[str]]


class EndingData(TypedDict):
    text: str
    detail: str
    hidden: list[NamedRollData]


class GameData(TypedDict):
    events: list[GameEvent]
    dice: list[HeldData]
    table: list[tuple[str, str]]
    choice: ChoiceData | None
    ending: EndingData | None


class RolledData(TypedDict):
    """`said` is what the program printed and what was typed, turn about, if it ever speaks.

    `hasRolled` is false until the first die falls, as at a lab's opening question.
    """

    kind: Literal["rolled"]
    title: str
    rng: str
    seed: str
    said: list[str] | None
    question: QuestionData | None
    game: GameData | None
    hasRolled: bool
    failure: ProblemData | None
    terms: list[TermData]
    isCutShort: bool
    results: list[tuple[str, str]]


class FindingData(TypedDict):
    message: str
    evidence: str


class CheckedData(TypedDict):
    kind: Literal["checked"]
    heading: str
    isFaulty: bool
    findings: list[FindingData]
    notes: list[str]


Update: TypeAlias = (
    ControlsData
    | ReadingData
    | MadeData
    | ProblemData
    | AnswerData
    | OutputsData
    | SheetData
    | RolledData
    | CheckedData
)


class FunctionData(TypedDict):
    usage: str
    words: str


class VocabularyData(TypedDict):
    """The build writes this into the page, so that the editor keeps no list of its own."""

    keywords: list[str]
    statements: list[str]
    functions: list[FunctionData]
    dialects: list[str]
    generators: dict[str, str]
