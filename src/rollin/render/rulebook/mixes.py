"""A mixed strategy as a rule book, with lines such as `With mine = 1: raise 2 times in 3`."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice

from rollin.render.layout import Report
from rollin.render.numbers import decimal, plural, spoken
from rollin.results.strategy import Decision, Position, Seen
from rollin.values import AnyValue, is_number, order

_MOST_LINES, _MOST_READ, _LARGEST_DENOMINATOR = 24, 1_000, 300


def how_often(chance: Fraction) -> str:
    if chance in (0, 1):
        return "always" if chance else "never"
    if chance.denominator <= _LARGEST_DENOMINATOR:
        return f"{plural(chance.numerator, 'time')} in {chance.denominator}"
    return f"about {decimal(100 * chance, 3)}% of the time"


def mix_text(options: Sequence[AnyValue], chances: Sequence[Fraction]) -> str:
    taken = sorted(((p, at) for at, p in enumerate(chances) if p), key=lambda each: -each[0])
    if len(taken) == 1:
        return spoken(options[taken[0][1]])
    # Without brackets, the option 2 would run into the 1 of "1 time in 3".
    form = "{} ({})" if any(is_number(options[at]) for _, at in taken) else "{} {}"
    return ", ".join(form.format(spoken(options[at]), how_often(p)) for p, at in taken)


def seen_text(value: AnyValue) -> str:
    return " then ".join(map(spoken, value)) if isinstance(value, Seen) else spoken(value)


def situation_text(position: Mapping[str, AnyValue]) -> str:
    return "; ".join(f"{n} = {seen_text(v)}" for n, v in position.items() if v is not None)


def in_order(decision: Decision, positions: Sequence[Position]) -> list[Position]:
    """The shortest histories come first, and those that differ only at their start together."""

    def key(position: Position) -> tuple[object, ...]:
        seen = [list(v) if isinstance(v, Seen) else [v] * (v is not None) for v in position]
        return sum(map(len, seen)), [
            [order(v, texts) for v in each] for each in (*seen[1:], *seen[:1])
        ]

    texts = {text: at for at, text in enumerate(decision.texts)}
    return sorted(positions, key=key)


def mixed_rows(decision: Decision) -> Iterator[tuple[dict[str, AnyValue], AnyValue, Fraction]]:
    """What has been seen, an option and its chance, for each option that is ever taken."""
    mixes = decision.mixes or {}
    for position in in_order(decision, list(mixes)):
        seen = dict(zip(decision.variables, position, strict=True))
        pairs = zip(decision.options(position), mixes[position], strict=True)
        yield from ((seen, option, chance) for option, chance in pairs if chance)


def mixed_rules(decision: Decision, every_rule: bool) -> Report:
    """Of a long list, only the first few that both strategies lead to, unless `every_rule`."""
    assert decision.mixes is not None and decision.comes_up
    positions = in_order(decision, list(decision.mixes))
    # Situations that differ only in one variable share a line: the one that makes the fewest lines.
    is_whole = every_rule or len(positions) <= _MOST_LINES
    listed = positions if is_whole else [*islice(filter(decision.comes_up, positions), _MOST_READ)]
    mixes = {each: mix_text(decision.options(each), decision.mixes[each]) for each in listed}
    groupings = ((at, _alike(mixes, at)) for at in range(len(decision.variables) or 1))
    at, groups = min(groupings, key=lambda each: len(each[1]))
    shown, lines = groups if every_rule else groups[:_MOST_LINES], []
    for alike in shown:
        seen = dict(zip(decision.variables, alike[0], strict=True))
        if alike[1:]:
            *others, last = (seen_text(each[at]) for each in alike)
            seen[decision.variables[at]] = f"{', '.join(others)} or {last}"
        when = f"With {text}: " if (text := situation_text(seen)) else "With nothing seen: "
        lines.append(f"  {when * bool(seen)}{mixes[alike[0]]}.")
    if more := len(positions) - sum(map(len, shown)):
        lines.append(f"  --all lists {plural(more, 'more situation')}.")
    return [f"{decision.heading}:", *lines]


def _alike(mixes: Mapping[Position, str], at: int) -> list[list[Position]]:
    """The positions in groups that have one mix, and differ only in the variable at this place."""
    groups: dict[object, list[Position]] = {}
    for each, mix in mixes.items():
        key = each[:at], each[at + 1 :], None in each[at : at + 1], mix
        groups.setdefault(key, []).append(each)
    return list(groups.values())
