"""An expression as things to do, such as "roll 2d6, reroll 1s once, add 3"."""

from collections.abc import Sequence
from typing import assert_never

from rollin.core import modifiers as mods
from rollin.core.builtins import BUILTINS, RELATIONS, called, usage_of
from rollin.core.tree import find, substitute
from rollin.syntax.dice import NAMED_DICE
from rollin.syntax.surface import (
    Among,
    Arithmetic,
    Between,
    Call,
    Comparison,
    Comprehension,
    Conditional,
    Connective,
    DiceTerm,
    Expression,
    Faces,
    Formatted,
    GroupTerm,
    Index,
    Items,
    Labelled,
    Literal,
    Lookup,
    Name,
    Score,
    Slice,
    Span,
    StandIn,
    Text,
    Tuple,
    Unary,
)
from rollin.values import show

_FACES = {
    "==": "{}s",
    "!=": "all but {}s",
    "<": "dice below {}",
    "<=": "dice of {} or less",
    ">": "dice above {}",
    ">=": "dice of {} or more",
    "..": "dice from {} to {}",
    "top": "the highest face",
    "bottom": "the lowest face",
}


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def _noun(node: Expression) -> str:
    """The expression as something that a sentence can mention."""
    match node:
        case Literal():
            return show(node.value)
        case Name():
            return node.name
        case StandIn():
            return "each die"
        case DiceTerm(modifiers=(), order=None):
            return _dice_name(node)
        case Text():
            return node.place.text
        case Unary(op="plus" | "negate", operand=Literal() | Name()):
            return ("-" if node.op == "negate" else "") + _noun(node.operand)
        case Tuple():
            return "(" + ", ".join(map(_noun, node.items)) + ")"
        case Items():
            return "[" + ", ".join(map(_noun, node.items)) + "]"
        case Span():
            return f"{_noun(node.first)} to {_noun(node.last)}"
        case Lookup():
            return "{" + ", ".join(f"{_noun(k)}: {_noun(v)}" for k, v in node.entries) + "}"
        case Faces(faces=DiceTerm()):
            return "{the totals of " + _noun(node.faces) + "}"
        case Faces():
            return "{" + _noun(node.faces)[1:-1] + "}"
        case Formatted() | Labelled():
            return _noun(node.value)
        case Call() if not usage_of(node.name) and not called(node.name, len(node.args)):
            return _as_written(node)
    return f"({steps_of(node)})"


def _claim(node: Expression) -> str:
    """The expression as something true or false."""
    match node:
        case Comparison():
            pairs = zip(node.ops, node.operands[1:], strict=True)
            tests = [f"{RELATIONS[op]} {_noun(right)}" for op, right in pairs]
            return f"{_noun(node.operands[0])} {', which '.join(tests)}"
        case Connective():
            claims = [
                f"({_claim(c)})" if isinstance(c, Connective) else _claim(c) for c in node.operands
            ]
            return f" {node.op} ".join(claims)
        case Among():
            return f"{_noun(node.value)} is one of {_noun(node.within)}"
        case Between():
            return f"{_noun(node.value)} is from {_noun(node.low)} to {_noun(node.high)}"
        case Unary(op="not"):
            return f"it is not so that ({_claim(node.operand)})"
    return f"{_noun(node)} is not zero"


def steps_of(node: Expression) -> str:
    """The expression as things to do, in order."""
    match node:
        case (
            Literal()
            | Name()
            | StandIn()
            | Text()
            | Items()
            | Span()
            | Lookup()
            | Faces()
            | Formatted()
        ):
            return f"take {_noun(node)}"
        case DiceTerm():
            return _with_modifiers(f"roll {_dice_name(node)}", node)
        case GroupTerm():
            members = listed(list(map(_noun, node.members))) or "nothing"
            return _with_modifiers(
                f"{'pool the dice of' if node.spread else 'take'} {members}", node
            )
        case Arithmetic() | Comparison(ops=[_]):
            pairs = zip(node.ops, node.operands[1:], strict=True)
            return _then(
                node.operands[0], *(BUILTINS[op].words.format(_noun(x)) for op, x in pairs)
            )
        case Comparison() | Connective():
            return f"check that {_claim(node)}"
        case Conditional():
            return f"if {_claim(node.test)}, take {_noun(node.yes)}, otherwise {_noun(node.no)}"
        case Score():
            uses = {each: node.args[each.at - 1] for each in find(StandIn, node.worth) if each.at}
            return _then(node.pool, f"score each die: {steps_of(substitute(node.worth, uses))}")
        case Tuple():
            return "; then ".join(map(steps_of, node.items))
        case Unary():
            return _then(node.operand, BUILTINS[node.op].words)
        case Among():
            return _then(node.value, f"check that it is one of {_noun(node.within)}")
        case Between():
            return _then(
                node.value, f"check that it is from {_noun(node.low)} to {_noun(node.high)}"
            )
        case Index():
            return _then(node.holder, f"look up {_noun(node.key)}")
        case Slice():
            start = f"place {_noun(node.start)}" if node.start else "the start"
            stop = f"before place {_noun(node.stop)}" if node.stop else "the end"
            return _then(node.holder, f"keep the items from {start} to {stop}")
        case Comprehension():
            clauses = (
                f" for each {listed([name.name for name in each.targets])} in {_noun(each.source)}"
                + "".join(f" if {_claim(test)}" for test in each.tests)
                for each in node.clauses
            )
            return f"list {_noun(node.item)}{''.join(clauses)}"
        case Call():
            return _call(node)
        case Labelled():
            return steps_of(node.value)
    assert_never(node)


def _then(first: Expression, *steps: str) -> str:
    return ", ".join([steps_of(first), *filter(None, steps)])


def _call(node: Call) -> str:
    match node.name, node.args:
        case "count", [Comparison(operands=[DiceTerm() | Name() as pool, bound], ops=[op])]:
            return _then(pool, f"count each die that {RELATIONS[op]} {_noun(bound)}")
        case "count", [test]:
            return f"count the dice for which {_claim(test)}"
        case "tally", [count, trial]:
            return f"{_noun(count)} times, tally {_noun(trial)}"
        case "draw", [count, deck]:
            return f"draw {_noun(count)} from {_noun(deck)}, putting none back"
        case "highest" | "lowest", [pool, count]:
            return _then(pool, f"keep the {node.name} {_noun(count)}")
        case "without", [pool, others]:
            return _then(pool, f"take out {_noun(others)}")
        case "any" | "all", [items]:
            return _then(items, f"check that {node.name} of them hold")
    builtin = called(node.name, len(node.args))
    if builtin is None or node.keywords:
        return f"work out {_as_written(node)}"
    if builtin.takes_more:
        return builtin.words.format(listed(list(map(_noun, node.args))))
    return _then(node.args[0], builtin.words.format(*map(_noun, node.args[1:])))


def _as_written(node: Call) -> str:
    names = [""] * (len(node.args) - len(node.keywords)) + [f"{k} = " for k in node.keywords]
    args = (name + _noun(arg) for name, arg in zip(names, node.args, strict=True))
    return f"{node.name}({', '.join(args)})"


def _dice_name(node: DiceTerm) -> str:
    count = _noun(node.count)
    count = count if isinstance(node.count, Literal) or count[0] == "(" else f"({count})"
    if isinstance(node.die, Faces):
        return f"{count}d{_noun(node.die)}"
    if not isinstance(node.die, Literal):
        return f"{count}d({_noun(node.die).removeprefix('(').removesuffix(')')})"
    if node.die.value == NAMED_DICE["f"]:
        return f"{count}dF"
    faces = node.die.value
    return f"{count}d" + (show(faces) if isinstance(faces, int) else f"{{{show(faces)[1:-1]}}}")


def _with_modifiers(start: str, pool: DiceTerm | GroupTerm) -> str:
    order = [f"sort {pool.order}"] if pool.order else []
    return ", ".join([start, *(_modifier(each, pool) for each in pool.modifiers), *order])


def _modifier(modifier: mods.Template, pool: DiceTerm | GroupTerm) -> str:
    def amount(number: mods.Amount) -> str:
        return show(number) if isinstance(number, int) else _noun(pool.operands[number.at])

    match modifier:
        case mods.Keep():
            verb = "drop" if modifier.drop else "keep"
            count = f" {amount(modifier.dice)}" if modifier.dice != 1 else ""
            return f"{verb} the {'highest' if modifier.high else 'lowest'}{count}"
        case mods.Clamp():
            side, limit = "below" if modifier.floor else "above", amount(modifier.bound)
            return f"treat dice {side} {limit} as {limit}"
        case mods.Unique():
            return "reroll repeats until all differ"
    on = modifier.on
    die = pool.die.value if isinstance(pool, DiceTerm) and isinstance(pool.die, Literal) else None
    words = [
        ("dice equal to {}" if op == "==" and not isinstance(ends[0], int) else _FACES[op]).format(
            *map(amount, ends)
        )
        for op, ends in (on.conditions_on(die) if die else on.conditions)
    ]
    words += [f"the highest {amount(n)}" for n in on.highest]
    words += [f"the lowest {amount(n)}" for n in on.lowest]
    dice = listed(words) or "no dice"
    match modifier:
        case mods.Filter():
            return f"{'drop' if modifier.drop else 'keep'} {dice}"
        case mods.AddOne():
            return f"add one die if there are {dice}"
        case mods.Reroll():
            text = f"reroll {dice} {'once' if modifier.once else 'until none is left'}"
        case mods.Explode():
            text = (
                f"explode {dice}"
                + " once" * modifier.once
                + " into the same die" * modifier.compound
                + " with 1 off each new roll" * modifier.penetrate
                + ", rerolling the new dice likewise" * bool(modifier.rerolls)
            )
    if modifier.cap is not None:
        text += f" (at most {amount(modifier.cap)} in all)"
    clamps = [f"among the first dice, {_modifier(each, pool)}" for each in modifier.clamps]
    return ", ".join([text, *clamps])
