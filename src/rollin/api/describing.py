"""What results say about the experiment that they came from."""

import textwrap
from pathlib import PurePath

from rollin.api.experiment import Experiment
from rollin.api.runnable import is_game
from rollin.core.tree import find
from rollin.passes.games import choices_in, is_bluffing
from rollin.results.about import About, params_text
from rollin.syntax import surface
from rollin.values import show

_LONGEST_NAME, _LONGEST_TITLE = 30, 60


def about(experiment: Experiment) -> About:
    params, comment = params_text(experiment.params), experiment.comment or ""
    texts = _texts(experiment) if {"'", '"'} & set(experiment.source) else ()
    if experiment.syntax.is_expression and not experiment.name:
        title = " ".join(experiment.syntax.body[0].place.text.split())
        return About(title, experiment.reading, params, True, comment, texts)
    title = (
        PurePath(experiment.name).name
        if experiment.name
        else comment or _opening(experiment.source)
    )
    is_question = bool(comment) or experiment.syntax.is_expression
    reading = comment or experiment.reading
    play, name = how_it_is_played(experiment), _result_name(experiment)
    return About(title, reading, params, is_question, comment, texts, play, result_name=name)


def _result_name(experiment: Experiment) -> str:
    results = (each.value for each in find(surface.Ending, *experiment.syntax.body))
    names = {each.name if isinstance(each, surface.Name) else "" for each in results}
    return names.pop() if len(names) == 1 and names != {"result"} else ""


def _opening(source: str) -> str:
    """A program with no name and no title comment is called by its first words."""
    return textwrap.shorten(
        "; ".join(filter(str.strip, source[:500].split("\n"))), _LONGEST_TITLE, placeholder=" ..."
    )


def how_it_is_played(experiment: Experiment) -> str:
    if not is_game(experiment):
        return ""
    choices = choices_in(experiment.program)
    if not experiment.rules:
        return f"The choices are the best ones. {what_is_seen(experiment)}"
    others = " The other choices are the best ones." * any(not each.pick for each in choices)
    return f"By the rule {rules_text(experiment)}.{others} {what_is_seen(experiment)}"


def rules_text(experiment: Experiment) -> str:
    return " and ".join(f"{name} = {str(rule).strip()}" for name, rule in experiment.rules.items())


def what_is_seen(experiment: Experiment) -> str:
    """Rollin cannot guess what is meant to be secret, so each value of a game comes with this."""
    if not (choices := choices_in(experiment.program)):
        return ""
    if is_bluffing(experiment.program):
        return _what_each_side_sees(experiment)
    sides = {each.is_opponent for each in choices}
    who = (
        "both sides see"
        if len(sides) > 1
        else f"the {'opponent' if True in sides else 'player'} sees"
    )
    symbols = sorted({s for each in choices for s in each.hidden}, key=experiment.program.slots.get)  # type: ignore[arg-type]
    names = list(dict.fromkeys(each.name for each in symbols if each.is_named))
    if not names:
        return f"When choosing, {who} every variable, but no later die."
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return f"When choosing, {who} every variable but {listed}, and no later die."


def _what_each_side_sees(experiment: Experiment) -> str:
    choices, clauses = choices_in(experiment.program), []
    for is_opponent, who in enumerate(("player", "opponent")):
        hidden = {s for each in choices if each.is_opponent == is_opponent for s in each.hidden}
        symbols = sorted(hidden, key=experiment.program.slots.__getitem__)
        unseen = [each.name for each in symbols if each.is_named]
        unseen += [e.name for e in choices if e.is_secret and e.is_opponent != is_opponent]
        *names, last = dict.fromkeys(n for each in unseen for n in each.split(", ")) or [""]
        listed = " and ".join(filter(None, [", ".join(names), last]))
        clauses.append(f"the {who} sees every variable" + f" but {listed}" * bool(listed))
    return f"When choosing, {clauses[0]}, and {clauses[1]}. Each remembers all that it has seen."


def _texts(experiment: Experiment) -> tuple[str, ...]:
    texts = sorted(find(surface.Text, *experiment.syntax.body), key=lambda each: each.place.start)
    pieces = ([p.value for p in each.pieces if isinstance(p, surface.Literal)] for each in texts)
    return tuple(dict.fromkeys("".join(map(show, each)) for each in pieces))


def part_of(whole: About, name: str) -> About:
    """For a named output, or for an item of a tuple."""
    return About(name, name, is_question=True, texts=whole.texts)


def item_names(experiment: Experiment, count: int) -> list[str]:
    """What the items of its tuples are called: as they are written, if that is always the same."""
    results = (each.value for each in find(surface.Ending, *experiment.syntax.body))
    tuples = [
        each for each in results if isinstance(each, surface.Tuple) and len(each.items) == count
    ]
    names = []
    for at in range(count):
        items = [each.items[at] for each in tuples]
        variables = {each.name for each in items if isinstance(each, surface.Name)}
        written = variables or {" ".join(each.place.text.split()) for each in items}
        names.append(
            min(written)
            if len(written) == 1 and len(min(written)) <= _LONGEST_NAME
            else f"item {at}"
        )
    return [f"{name} [{at}]" if names.count(name) > 1 else name for at, name in enumerate(names)]
