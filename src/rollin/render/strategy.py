"""A solved game as a report, as JSON and as CSV."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from shlex import quote
from typing import Any

from rollin.render.data import csv_text, heading_data
from rollin.render.layout import Aside, Report, Table, Unbroken
from rollin.render.numbers import decimal, figure, is_short, json_value, plural, spoken
from rollin.render.rulebook.book import rule_book
from rollin.render.rulebook.cases import LOST
from rollin.render.rulebook.mixes import (
    how_often,
    mixed_rows,
    mixed_rules,
    seen_text,
    situation_text,
)
from rollin.results.about import ODDS_OF, params_text
from rollin.results.bounds import Bounds, as_float, outer_floats
from rollin.results.strategy import (
    MOST_LISTED,
    Advice,
    Decision,
    Figure,
    Option,
    RuleValue,
    Seen,
    Strategy,
    Summary,
)
from rollin.values import Value, ascending, show

MOST_FOR_RULES = 60_000
_DIGITS, _LONGEST = 10, 50


def worth_text(worth: Bounds) -> str:
    if not worth.is_finite:
        return "may never end"
    decimal, exact = figure(worth, _DIGITS), worth.exact
    if exact is None or not is_short(exact, _LONGEST) or show(exact) == decimal:
        return decimal
    return f"{show(exact)} ({decimal})"


def position_text(position: Mapping[str, Value | None], with_odds: bool = True) -> str:
    """Such as "cup = 3 green, 2 red; shots = 1"."""
    named = [
        f"{n} = {spoken(v)}" for n, v in position.items() if with_odds or not n.startswith(ODDS_OF)
    ]
    return ("; " if any(", " in each for each in named) else ", ").join(named)


def strategy_report(strategy: Strategy, summary: Summary, every_rule: bool) -> Report:
    exact, about = strategy.fraction, summary.about
    proof = "proven" if exact is None else "exact"
    if exact and not is_short(exact, _LONGEST):
        proof = "rounded from an exact fraction"
    size = "no end of positions" if strategy.is_endless else plural(strategy.states, "position")
    is_mixed = any(each.mixes is not None for each in strategy.decisions)
    report: Report = [
        *[about.heading] * about.is_question,
        Aside(f"With best play, {summary.best[0].words} is {worth_text(strategy.bounds)}."),
        Aside(f"That is {proof}. The game has {size}."),
        *map(_mean_text, summary.best[1:]),
        *[about.play] * bool(about.play),
    ]
    if strategy.by_rule:
        report += [
            Unbroken(""),
            *_on_the_rule(strategy.by_rule, summary),
            *["A side with no rule knows the other's rule, and makes the most of it."] * is_mixed,
            Unbroken(""),
            "The best strategy:",
        ]
    notes: list[str] = []
    for decision in strategy.decisions:
        if decision.mixes:
            report += mixed_rules(decision, every_rule)
        elif len(decision.picks) > (MOST_LISTED if every_rule else MOST_FOR_RULES):
            report.append(_how_to_ask(decision))
        elif decision.picks:
            rules, more = rule_book(decision, every_rule)
            report, notes = report + rules, notes + more
    return [*report, *dict.fromkeys(notes)]


def _mean_text(mean: Figure) -> str:
    text = worth_text(mean.bounds) if mean.bounds.is_finite else "unknown: sim can estimate it"
    return f"T{mean.words[1:]} is {text}."


def _on_the_rule(rule: RuleValue, summary: Summary) -> Report:
    worse, better = sorted([rule.bounds, summary.best[0].bounds])
    gap = Bounds(better.low - worse.high, better.high - worse.low)
    # A rule for the opponent can only help the player.
    verdict = (
        f"That differs from best play by {figure(gap, 4)}."
        if gap.low > 0
        else "That is as good as best play."
    )
    report: Report = [
        f"By the rule {summary.rules}, {summary.ruled[0].words} is {worth_text(rule.bounds)}.",
        verdict,
        *map(_mean_text, summary.ruled[1:]),
    ]
    if rule.searched == 0:
        return [*report, "This game has too many positions to say where the rule loses most."]
    has_several = len({loss.advice.decision.heading for loss in rule.losses}) > 1
    rows = [
        [
            f"{loss.advice.decision.place.where}: " * has_several
            + position_text(loss.advice.position, _needs_odds(loss.advice.decision)),
            spoken(loss.taken),
            next(spoken(each.value) for each in loss.advice.options if each.is_best),
            figure(loss.cost, 3),
            f"~{decimal(loss.times, 3)}",
        ]
        for loss in rule.losses
    ]
    among = f", of the {rule.searched:,} positions that come up most" if rule.searched else ""
    table = Table(["position", "the rule", "best", "loss", "times a game"], rows)
    return [*report, f"Where it loses most{among}:", table] if rows else report


def _needs_odds(decision: Decision) -> bool:
    """Whether some positions of this choice differ only in the odds of what is hidden."""
    if not (decision.variables and decision.variables[-1].startswith(ODDS_OF)):
        return False
    return len({position[:-1] for position in decision.picks}) < len(decision.picks)


def _how_to_ask(decision: Decision) -> str:
    named = zip(decision.variables, next(iter(decision.picks)), strict=True)
    example = params_text({name: each for name, each in named if not name.startswith(ODDS_OF)})
    listing = " --all and --csv list them all." * (len(decision.picks) <= MOST_LISTED)
    return (
        f"{decision.heading}: {len(decision.picks):,} positions "
        f"are too many for rules. Ask about one, as in --at {quote(example)}.{listing}"
    )


def advice_report(found: list[Advice], strategy: Strategy, goal: str, play: str = "") -> Report:
    report: Report = []
    for each in found:
        if each.decision.mixes is not None:
            report += _mixed_advice(each, goal)
            continue
        rows = [[spoken(o.value), worth_text(o.worth), _rank(o, each)] for o in each.options]
        when = f", when {position_text(each.position)}" * bool(each.position)
        report += [f"{each.decision.heading}{when}:", Table([each.decision.name, goal, ""], rows)]
    return [
        *report,
        *(f"This counts {name} from 0 here." for name in strategy.rewards),
        *[play] * bool(play),
    ]


def _mixed_advice(here: Advice, goal: str) -> Report:
    columns = {here.decision.name: [spoken(each.value) for each in here.options]}
    notes = []
    if here.chances:
        columns["how often"] = list(map(how_often, here.chances))
    else:
        notes.append("This side's own strategy never leads here.")
    if here.options[0].worth.is_finite:
        columns[f"{goal} "] = [worth_text(each.worth) for each in here.options]
        notes.append("Each figure is against the other side's strategy.")
    else:
        notes.append("The other side's strategy never leads here.")
    when = f", with {situation_text(here.position)}" * bool(here.position)
    table = Table(list(map(str.strip, columns)), list(zip(*columns.values(), strict=True)))
    return [f"{here.decision.heading}{when}:", table, " ".join(notes)]


def _rank(option: Option, here: Advice) -> str:
    best = next(each.worth for each in here.options if each.is_best)
    ties = (
        option.worth.is_finite and option.worth.low <= best.high and best.low <= option.worth.high
    )
    return "best" if option.is_best else "ties" * ties


def as_value(worth: Bounds) -> Fraction | float | None:
    """A `Fraction` if it is exact, and otherwise a float of its proven digits."""
    return as_float(worth.places(12, 0)) if worth.exact is None else worth.exact


def _worth_data(worth: Bounds, name: str = "value", ends: str = "") -> dict[str, Any]:
    (low, high), exact = outer_floats(worth), worth.exact
    fraction = None if exact is None else show(exact)
    return {
        name: as_float(as_value(worth)),
        f"{name}_fraction": fraction,
        f"{ends}low": low,
        f"{ends}high": high,
    }


def summary_data(summary: Summary) -> dict[str, Any]:
    data = heading_data(summary.about) | {"method": summary.method}
    for prefix, figures in (("", summary.best), ("rule_", summary.ruled)):
        data |= _worth_data(figures[0].bounds, f"{prefix}value", prefix) if figures else {}
        if means := [{"name": e.name} | _worth_data(e.bounds, "mean") for e in figures[1:]]:
            data[f"{prefix}outputs"] = means
    return data


def strategy_data(strategy: Strategy, summary: Summary) -> dict[str, Any]:
    data = summary_data(summary) | {"states": strategy.states}
    if strategy.by_rule:
        data["rule_losses"] = [
            advice_data(each.advice)
            | {"rule": json_value(each.taken), "times": each.times}
            | _worth_data(each.cost, "loss")
            for each in strategy.by_rule.losses
        ]
    return data


def advice_data(advice: Advice) -> dict[str, Any]:
    options = [
        {"option": json_value(each.value), "best": each.is_best} | _worth_data(each.worth)
        for each in advice.options
    ]
    for option, chance in zip(options, advice.chances, strict=False):
        option |= {"chance": float(chance), "chance_fraction": show(chance)}
    position = {name: json_value(value) for name, value in advice.position.items()}
    return {"line": advice.decision.place.line, "position": position, "options": options}


def strategy_csv(strategy: Strategy, params: Mapping[str, object] | None = None) -> str:
    """A row for each position. A variable that does not matter at a choice is left empty there."""
    names = list(dict.fromkeys(name for each in strategy.decisions for name in each.variables))

    is_mixed = any(each.mixes is not None for each in strategy.decisions)

    def rows() -> Iterator[list[object]]:
        last = ["option", "chance", "fraction"] if is_mixed else ["best option", "ties with"]
        yield [*(params or {}), "line", "choice", *names, *last]
        for decision in strategy.decisions:
            lead = [*(params or {}).values(), decision.place.line, decision.statement]
            if is_mixed:
                for seen, option, chance in mixed_rows(decision):
                    cells = (
                        seen_text(v) if isinstance(v, Seen) else v for v in map(seen.get, names)
                    )
                    yield [*lead, *cells, option, float(chance), chance]
                continue
            table = decision.table()
            ranked = {position: best for position, _, best in decision.rankings()}
            for position in ascending(table):
                values, options = (
                    dict(zip(decision.variables, position, strict=True)),
                    decision.options(position),
                )
                ties = (
                    " or ".join(show(options[at]) for at in ranked[position][1:])
                    if ranked[position]
                    else LOST
                )
                yield [*lead, *map(values.get, names), table[position], ties]

    return csv_text(rows())
