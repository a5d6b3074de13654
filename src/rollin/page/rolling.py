"""One roll for the page, or one game as far as it has been played."""

from collections.abc import Sequence

from rollin.api.counting import tally
from rollin.api.describing import about
from rollin.api.experiment import Experiment
from rollin.api.optimizing import Best
from rollin.api.playing import Playthrough
from rollin.api.rolling import ReadyRoll, Roll
from rollin.errors import RollinError, printable
from rollin.generators import Generator, generator
from rollin.page.dialogue import MOST_DICE, Dialogue, UnansweredError, term_data
from rollin.page.games import PageSeat, ending
from rollin.page.protocol import RolledData, TermData
from rollin.page.wording import problem
from rollin.render.numbers import with_decimal
from rollin.results.roll import Entry
from rollin.roller import Run


def rolled(
    experiment: Experiment, dice: Generator, answers: Sequence[str], game: Best | None
) -> RolledData:
    ready, dialogue = ReadyRoll(experiment), Dialogue(answers, experiment.limits)
    seat, record = PageSeat(dialogue), list[Entry]()
    result = failure = None
    try:
        run = Run(dice, experiment.limits, tally, dialogue, record)
        result = Playthrough(game, dialogue, seat).play(dice) if game else ready.roller.play(run)
    except UnansweredError:
        pass
    except RollinError as error:  # What was said and rolled until then shows how it came to that.
        failure = problem(error, experiment.source)
    roll = Roll(result, dice.name, dice.seed, record, "", ready.written)
    results = {} if result is None or game else roll.outputs or {"": result}
    terms, room = list[TermData](), MOST_DICE
    for term in roll.terms:
        terms += [term_data(term, room)] if room > 0 else []
        room -= len(term.dice)
    end = ending(game, result) if game and result is not None else None
    return {
        "kind": "rolled",
        "title": about(experiment).label,
        "rng": dice.name,
        "seed": str(dice.seed),
        "said": dialogue.said() if ready.roller.talks and not game else None,
        "question": dialogue.question,
        "game": {"events": seat.events, "choice": seat.choice, "ending": end} if game else None,
        "hasRolled": _has_rolled(dice),
        "failure": failure,
        "terms": terms,
        "isCutShort": roll.is_cut_short or room < 0,
        "results": [(printable(name), with_decimal(each)) for name, each in results.items()],
    }


def _has_rolled(dice: Generator) -> bool:
    """Games and tallies list no dice, so this compares the next dice with the seed's first ones."""
    return dice.roll(1_000, 8) != generator(dice.name, dice.seed).roll(1_000, 8)
