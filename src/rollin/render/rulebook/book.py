"""Picks the form in which one choice's strategy is easiest to follow."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby

from rollin.limits import no_collecting
from rollin.render.layout import Report, Table
from rollin.render.rulebook.cases import ANY, LOST, Cases, cases_of, span_text
from rollin.render.rulebook.grids import grid_report, grids_of
from rollin.render.rulebook.lists import Caps, decision_list, relation_to, sentence, value_text
from rollin.render.rulebook.phrases import names_one_option, true_sayings
from rollin.render.rulebook.thresholds import Rule, Thresholds, first_cuts, plane_of, thresholds_of
from rollin.results.strategy import Decision, Position
from rollin.values import AnyValue, ascending, show

_MOST_RULES, _EASY_TO_SCAN, _FEW_RULES, _EXCERPT = 70, 16, 3, 10
_MOST_ROWS, _MOST_COLUMNS, _MOST_FOR_A_LIST = 70, 32, 20_000

_TIES = "Where options tie, each is named, and Rollin takes the first."
_UNNAMED_TIES = (
    "Another option may tie with the one that is named: --at shows them all. "
    "Rollin takes the first that ties, and the means of any outputs are for that."
)
_MEANINGS = {
    ANY: f"'{ANY}' means that every option is as good.",
    LOST: f"'{LOST}' means that no option can avoid the worst result.",
}


@no_collecting()
def rule_book(decision: Decision, every_rule: bool) -> tuple[Report, list[str]]:
    """Describes the best play at one choice in its easiest form, and gives any footnotes apart.

    Without `every_rule`, a long table is cut short or shown as an excerpt.
    """
    cases, heading = cases_of(decision), decision.heading
    if not cases.verdicts:
        return [f"{heading}: there is never more than one option."], []
    needed, verdicts = cases.needed(), set(cases.verdicts.values())
    forced = ["Where there is only one option, take it."] * (len(cases.best) < len(decision.picks))
    if verdicts == {ANY}:
        return [f"{heading}: every option is as good."], []
    notes = [_TIES] * any(" or " in each for each in verdicts)
    notes += [words for verdict, words in _MEANINGS.items() if verdict in verdicts] + forced
    if not decision.picks_dice and (grids := grids_of(needed, _MOST_ROWS, _MOST_COLUMNS)):
        return [f"{heading}:", *grid_report(grids)], notes + _caps(decision, needed.names)
    thresholds = thresholds_of(needed, has_scales=not decision.picks_dice)
    count = len(thresholds.rules)
    if count == 1:
        only = thresholds.words(thresholds.rules[0])
        return [f"{heading}: {'always ' * (not thresholds.along)}{only}."], notes
    if count > _FEW_RULES and (
        lines := listed_rules(decision, cases, min(count // 2, _MOST_RULES))
    ):
        if cases.has_ties and names_one_option(decision, cases):
            meanings = (words for verdict, words in _MEANINGS.items() if verdict in " ".join(lines))
            notes = [_UNNAMED_TIES, *meanings, *forced]
        words = set(re.findall(r"[\w.]*\w", " ".join(lines)))
        notes += _caps(decision, [name for name in cases.names if name.split()[-1] in words])
        if not lines[1:]:
            return [f"{heading}: {lines[0]}."], notes
        return [f"{heading}. Take the first line that fits:", *lines], notes
    notes += _caps(decision, thresholds.where)
    if count > _MOST_RULES and not every_rule and (plane := plane_of(thresholds)):
        return [f"{heading}:", *_excerpt(thresholds, *plane)], notes
    shown = thresholds.rules if every_rule else thresholds.rules[:_MOST_RULES]
    rows = [[*map(span_text, rule.low, rule.high), thresholds.words(rule)] for rule in shown]
    more = [f"These are the first {len(shown)} of {count:,} rules: --all lists them."]
    return [
        f"{heading}:",
        Table([*thresholds.where, decision.name], rows),
        *more * (len(shown) < count),
    ], notes


def _caps(decision: Decision, names: Sequence[str]) -> list[str]:
    """A note for each of these variables that is shown at its cap, and so stands for more."""
    notes = []
    for name in filter(decision.caps.__contains__, names):
        low, high = decision.caps[name]
        side, cap = ("above", high) if isinstance(high, int) else ("below", low)
        values = {each[decision.variables.index(name)] for each in decision.picks}
        if cap in values:
            notes.append(f"If {name} is {side} {cap}, read it as {cap}.")
        elif any(isinstance(each, tuple) and cap in each for each in values):
            notes.append(f"If an item of {name} is {side} {cap}, read it as {cap}.")
    return notes


def listed_rules(decision: Decision, cases: Cases, most: int = _MOST_RULES) -> list[str]:
    """A choice's best play as the lines of a decision list, or no lines if it needs too many."""
    if len(cases.best) > _MOST_FOR_A_LIST:
        return []
    sayings = dict(zip(cases.best, true_sayings(decision, cases), strict=True))
    rules = decision_list(cases.names, list(sayings), list(sayings.values()), most, decision.caps)
    if rules and len(rules) <= _FEW_RULES:
        return [f"{'always ' * (not rules[1:])}{sentence(rules)}"]
    if (not rules or len(rules) > _EASY_TO_SCAN) and (
        lines := _by_cases(cases.names, sayings, most, decision.caps)
    ):
        return lines
    said = (
        f"{each.saying}, when {each.when}" if each.when else f"otherwise {each.saying}"
        for each in rules or ()
    )
    return [f"{number:3}. {words}" for number, words in enumerate(said, 1)]


def _by_cases(
    names: Sequence[str], sayings: dict[Position, set[str]], most: int, caps: Caps
) -> list[str]:
    """Splits a strategy by one or two variables, with a line of a few rules for each case.

    It gives the shortest such text, or no lines if no split works.
    """
    values = list(zip(*sayings, strict=True))
    columns, books = sorted(range(len(names)), key=lambda at: len(set(values[at]))), []
    for keys in (*combinations(columns, 1), *combinations(columns, 2)):
        cases = list(zip(*(values[at] for at in keys), strict=True))
        if len(set(cases)) > most:
            continue
        groups, said = defaultdict[Position, list[Position]](list), {}
        for case, position in zip(cases, sayings, strict=True):
            groups[case].append(position)
        for case in ascending(groups):
            true = [sayings[each] for each in groups[case]]
            if not (rules := decision_list(names, groups[case], true, _EASY_TO_SCAN // 2, caps)):
                break
            said[case] = sentence(rules)
        if len(said) == len(groups):
            books.append(list(_case_lines([names[at] for at in keys], said, caps)))
    return min(books, key=lambda lines: sum(map(len, lines)), default=[])


def _case_lines(names: Sequence[str], said: dict[Position, str], caps: Caps) -> Iterator[str]:
    """Yields an "If ...: advice" line for each case, but merges those with the commonest advice.

    The merged line comes last: once in all, or once for each value of the first of two variables.
    The very last line begins "Otherwise", so that the lines are a whole rule of thumb.
    """

    def line(case: Position, words: str) -> str:
        tests = (
            f"{name} {relation_to(name, v, caps)} {value_text(v)}"
            for name, v in zip(names, case, strict=False)
        )
        return f"  If {' and '.join(tests)}: {words}." if case else f"  Otherwise: {words}."

    *_, final = said
    for start, group in groupby(said, lambda case: case[:-1]):
        cases = list(group)
        ((usual, _),) = Counter(said[case] for case in cases).most_common(1)
        yield from (line(case, said[case]) for case in cases if said[case] != usual)
        yield line(() if cases[-1] == final else start, usual)


def _excerpt(
    rules: Thresholds, firsts: list[AnyValue], seconds: list[AnyValue], like: Rule
) -> Report:
    """A small table of the first threshold, for a sample of the two variables that pick a rule."""
    firsts, seconds = (each[:: (len(each) - 1) // _EXCERPT + 1] for each in (firsts, seconds))
    rows = [
        [show(first), *("-" if cut is None else show(cut) for cut in cuts)]
        for first, cuts in zip(firsts, first_cuts(rules, firsts, seconds), strict=True)
    ]
    before, after = like.verdicts[:2]
    return [
        f"{before} until {rules.along} reaches this, then {after}; a dash has no such point.",
        Table([" \\ ".join(rules.where), *map(show, seconds)], rows),
        f"This is an excerpt: it leaves out the positions between these, and any change back to "
        f"{before}. --all lists all {len(rules.rules):,} rules.",
    ]
