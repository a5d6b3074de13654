"""`rollin.roll`."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from rollin.api.counting import tally
from rollin.api.experiment import Experiment, stack_limited
from rollin.api.frames import Framed
from rollin.api.parsing import Params, Rules, Source, parse
from rollin.api.rows import roll_rows
from rollin.api.runnable import runnable
from rollin.core.answers import Answer
from rollin.core.tree import find
from rollin.errors import InputError
from rollin.generators import ByHand, Generator, Xoshiro, generator
from rollin.limits import Limits
from rollin.render import roll as render
from rollin.results.roll import Entry, RollRecord, Written
from rollin.roller import Console, Roller, Run, TallyCounter
from rollin.syntax.surface import Tracking

if TYPE_CHECKING:
    from rollin.render.charts.picture import Picture

Seed: TypeAlias = int | Literal["random"] | None


class Roll(RollRecord, Framed):
    """One run. `str()` shows its work: every die, what happened to it, and the result."""

    __slots__ = ()

    rows = roll_rows

    def __str__(self) -> str:
        return render.as_text(self)

    def __repr__(self) -> str:
        return f"<Roll {self}>"

    def to_markdown(self) -> str:
        return render.as_markdown(self)

    def to_dict(self) -> dict[str, Any]:
        """What `rollin roll --json` prints."""
        return render.as_data(self)

    def plot(self, *others: "Roll") -> "Picture":
        """A Matplotlib figure of the tracked variable, in this roll and in any others."""
        from rollin.render.charts import over_time, picture

        if not (name := self.written.tracked):
            raise InputError("a roll is drawn by one variable over time", hint="name it with track")
        chart = over_time.path_chart(name, [each.track for each in (self, *others)])
        return picture.draw(
            [chart],
            f"{name} over time",
            f"generator {self.rng}, seed {self.seed}" * (self.seed is not None),
        )

    _repr_markdown_ = to_markdown


class Transcript:
    """A console that keeps what is said, and has no one to ask."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.room = limits.output
        self.lines: list[str] = []

    def write(self, text: str) -> None:
        self.room -= len(text)
        if self.room < 0:
            raise self.limits.error("output", "this program says too much to keep")
        self.lines.append(text)

    def ask(self, name: str, prompt: str, allowed: tuple[Answer, ...], is_range: bool) -> Answer:
        raise InputError(f"this experiment asks for {name}", hint=f"pass params={{'{name}': ...}}")


class ReadyRoll:
    """An experiment set up for rolling, any number of times and from any thread."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.limits = experiment.limits
        self.rng, self.seed = experiment.generator_name(), experiment.seed
        self.is_unseeded = (self.rng, self.seed) == (Xoshiro.name, None)
        with stack_limited():
            self.roller = Roller(runnable(experiment), experiment.limits)
        syntax = experiment.syntax
        expression = syntax.body[-1].place if syntax.is_expression else None
        settings = "".join(f"{word} {value.text}; " for word, value in syntax.settings.items())
        tracked = find(Tracking, *syntax.body)[0].variable.name if experiment.tracked else ""
        outputs, talks = experiment.program.outputs, self.roller.talks
        self.written = Written(expression, experiment.comment, talks, settings, outputs, tracked)

    def roll(
        self,
        dice: Generator,
        seed: int | None,
        console: Console | None = None,
        counter: TallyCounter = tally,
    ) -> Roll:
        """One run. What it says goes to the console if there is one, else into the record."""
        written = self.written
        if not written.talks:
            record: list[Entry] = []
            result = self.roller.play(run := Run(dice, self.limits, counter, None, record))
            return Roll(
                result, dice.name, seed, record, "", written, run.path if written.tracked else ()
            )
        console = console or Transcript(self.limits)
        result = self.roller.play(run := Run(dice, self.limits, counter, console))
        output = "".join(console.lines) if isinstance(console, Transcript) else ""
        return Roll(result, dice.name, seed, (), output, written, run.path)


def seeded_generator(experiment: Experiment, rng: str | None, seed: Seed) -> Generator:
    """The generator that the caller asks for, else the one that the source names."""
    chosen = experiment.seed if seed is None else None if seed == "random" else seed
    return generator(experiment.generator_name(rng), chosen)


@lru_cache(maxsize=256)
def _ready(source: str | Experiment, dialect: str | None, limits: Limits | None) -> ReadyRoll:
    return ReadyRoll(parse(source, dialect=dialect, limits=limits))


def roll(
    experiment: Source,
    *,
    seed: Seed = None,
    rng: str | Generator | None = None,
    dice: Iterable[object] | None = None,
    params: Params = None,
    rules: Rules = None,
    track: str | None = None,
    dialect: str | None = None,
    limits: Limits | None = None,
) -> Roll:
    """Run an experiment once.

    `rng` is a generator's name, or one from `rollin.generator` to keep drawing from.
    `dice` supplies the faces by hand, and `track` names a variable to follow over time.
    """
    if (
        params is None
        and rules is None
        and track is None
        and (type(experiment) is str or type(experiment) is Experiment)
    ):
        ready = _ready(experiment, dialect, limits)
    else:
        parsed = parse(experiment, params=params, rules=rules, dialect=dialect, limits=limits)
        ready = ReadyRoll(parsed.tracking(track))
    if seed is None and rng is None and dice is None:
        fresh = Xoshiro(None, 0) if ready.is_unseeded else generator(ready.rng, ready.seed)
        return ready.roll(fresh, fresh.seed)
    if dice is not None:
        if seed is not None or rng is not None:
            raise InputError("faces given by hand take no seed and no generator")
        return ready.roll(ByHand(dice), None)
    if not isinstance(rng, Generator):
        fresh = seeded_generator(ready.experiment, rng, seed)
        return ready.roll(fresh, fresh.seed)
    if seed is not None:
        raise InputError("a generator already has its seed", hint="seed it in rollin.generator()")
    with rng.lock:
        return ready.roll(rng, None)
