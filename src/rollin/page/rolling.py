"""One roll for the page, or one game as far as it has been played."""

from collections.abc import Sequence

from rollin.api.counting import tally
from rollin.api.describing import about
from rollin.api.experiment import Experiment
from rollin.api.optimizing import Best
from rollin.api.playing.playthrough import Playthrough
from rollin.api.rolling import ReadyRoll, Roll
from rollin.errors import RollinError, printable
from rollin.generators import Generator, generator
from rollin.page.dialogue import MOST_DICE, Dialogue, UnansweredError, term_data
from rollin.page.games import game_data
from rollin.page.protocol import RolledData, TermData
from rollin.page.wording import problem
from rollin.render.numbers import with_decimal
from rollin.results.board import Board, Scene
from rollin.results.roll import Entry
from rollin.roller import Run


def rolled(
    experiment: Experiment, dice: Generator, answers: Sequence[str], game: Best | None
) -> RolledData:
    ready, dialogue = ReadyRoll(experiment), Dialogue(answers, experiment.limits)
    record, result, failure, scene = list[Entry](), None, None, None
    playthrough = Playthrough(game) if game else None
    try:
        if playthrough:
            scene = playthrough.scene(dice, [int(e) if e.isdecimal() else -1 for e in answers])
        else:
            result = ready.roller.play(Run(dice, experiment.limits, tally, dialogue, record))
    except UnansweredError:
        pass
    except RollinError as error:  # What was said and rolled until then shows how it came to that.
        failure = problem(error, experiment.source)
        scene = Scene(playthrough.events, Board()) if playthrough else None
    roll = Roll(result, dice.name, dice.seed, record, "", ready.written)
    results = {} if result is None else roll.outputs or {"": result}
    terms, room = list[TermData](), MOST_DICE
    for term in roll.terms:
        terms += [term_data(term, room)] if room > 0 else []
        room -= len(term.dice)
    return {
        "kind": "rolled",
        "title": about(experiment).label,
        "rng": dice.name,
        "seed": str(dice.seed),
        "said": dialogue.said() if ready.roller.talks and not game else None,
        "question": dialogue.question,
        "game": game_data(scene) if scene else None,
        "hasRolled": _has_rolled(dice),
        "failure": failure,
        "terms": terms,
        "isCutShort": roll.is_cut_short or room < 0,
        "results": [(printable(name), with_decimal(each)) for name, each in results.items()],
    }


def _has_rolled(dice: Generator) -> bool:
    """Games and tallies list no dice, so this compares the next dice with the seed's first ones."""
    return dice.roll(1_000, 8) != generator(dice.name, dice.seed).roll(1_000, 8)
