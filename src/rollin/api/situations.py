"""`Best.at` for a game of bluff, where a position is all that one side has seen."""

from collections.abc import Mapping

from rollin.errors import InputError, did_you_mean
from rollin.render.rulebook.mixes import situation_text
from rollin.results.strategy import Advice, Seen
from rollin.strategy.equilibrium import OFFERED, Equilibrium, Spot
from rollin.values import AnyValue

_MOST_MATCHES = 6


def situations_with(solved: Equilibrium, wanted: Mapping[str, AnyValue]) -> list[Advice]:
    """A name stands for its latest value, or for all its values in order.

    Of the situations that match, these are the ones in which the side has seen the least besides.
    """
    matches: list[tuple[int, int, Spot]] = []
    names, example = set[str](), ""
    for side, spot, fork in solved.spots():
        seen, hidden = solved.seen(spot), solved.choice_at(fork).hidden
        known = {
            s.name: v for s, v in solved.true.values(fork.node).items() if s not in hidden
        } | seen
        known.setdefault(OFFERED, spot.history[-1].values)
        names |= known.keys()
        example = example or situation_text(seen)
        if all(_is_match(known.get(name), value) for name, value in wanted.items()):
            matches.append(
                (sum(len(e) if isinstance(e, Seen) else 1 for e in seen.values()), side, spot)
            )
    for name in wanted.keys() - names:
        hint = did_you_mean(name, names) or f"ask about {', '.join(sorted(names))}"
        raise InputError(f"no side's strategy depends on {name}", hint=hint)
    if not matches:
        message = f"neither side's strategy leads to a choice with {situation_text(wanted)}"
        raise InputError(message, hint=example and f"one situation is {example}")
    least = min(size for size, _, _ in matches)
    found = [solved.advice(side, spot) for size, side, spot in matches if size == least]
    if len(found) > _MOST_MATCHES:
        hint = f"give more of what the side has seen; one is {situation_text(found[0].position)}"
        raise InputError(f"{len(found):,} situations have those values", hint=hint)
    return found


def _is_match(seen: AnyValue, wanted: AnyValue) -> bool:
    if isinstance(seen, Seen):
        is_whole = isinstance(wanted, tuple) and len(wanted) == len(seen)
        return (is_whole and all(map(_is_match, seen, wanted))) or _is_match(seen[-1], wanted)
    if seen is None:
        return bool(wanted == ())
    # A pool has its highest die first, and a pool of one may be given as that die.
    dice = wanted if isinstance(wanted, tuple) else (wanted,)
    return bool(seen in (wanted, dice) or (isinstance(seen, str) and seen == str(wanted)))
