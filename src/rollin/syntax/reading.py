"""An experiment in words: one expression as steps, and a program as a sentence for each line."""

from collections.abc import Mapping
from typing import assert_never

from rollin.core.tree import find
from rollin.syntax.nouns import claim, is_claim, noun, part
from rollin.syntax.statements import Syntax
from rollin.syntax.steps import listed, steps_of
from rollin.syntax.surface import (
    Arithmetic,
    Assignment,
    Choosing,
    Definition,
    Ending,
    Expression,
    ForEach,
    ForRange,
    Given,
    IfElse,
    ItemChange,
    Leave,
    Line,
    Lines,
    Name,
    NamedOutput,
    Perform,
    Prompt,
    Repeat,
    Return,
    Revelation,
    Say,
    Skip,
    Tracking,
    Tuple,
)
from rollin.values import show

_CHANGES = {
    "+": "add {1} to {0}",
    "-": "subtract {1} from {0}",
    "*": "multiply {0} by {1}",
    "/": "divide {0} by {1}",
    "//": "divide {0} by {1} and round down",
    "%": "set {0} to its remainder by {1}",
}
_AIMS = {"maximize": ("high", "often"), "minimize": ("low", "seldom")}


def reading(syntax: Syntax, given: Mapping[str, object]) -> str:
    first = syntax.body[0]
    if syntax.is_expression and isinstance(first, Ending) and not first.goal:
        return steps_of(first.value)
    return "\n".join(line for each in syntax.body for line in _line(each, given))


def _line(node: Line, given: Mapping[str, object]) -> list[str]:
    def headed(heading: str, body: Lines) -> list[str]:
        return [heading, *("    " + line for each in body for line in _line(each, given))]

    match node:
        case Assignment(is_param=True, targets=[Name(name=name)]) if name in given:
            return [f"set {name} to {show(given[name])}"]
        case Assignment():
            return [_assignment(node) + ", which no player sees" * node.is_hidden]
        case Tracking():
            return []
        case Revelation():
            who = f"only the {node.side}" if node.side else "the players"
            return [f"let {who} see {listed([each.name for each in node.names])}"]
        case IfElse():
            lines = []
            for at, (test, body) in enumerate(node.branches):
                lines += headed(f"{'otherwise, ' if at else ''}if {claim(test)}:", body)
            return lines + (headed("otherwise:", node.otherwise) if node.otherwise else [])
        case Repeat(body=[IfElse(branches=[(test, ())], otherwise=[Leave()]), *_], until=()):
            return headed(f"while {claim(test)}:", node.body[1:])
        case Repeat():
            tests = [each.branches[0][0] for each in node.until if isinstance(each, IfElse)]
            return headed("repeat:", node.body) + [f"until {claim(each)}" for each in tests]
        case ItemChange():
            item = node.old.name + "".join(f"[{key.place.text}]" for key in node.keys)
            if node.op:
                return [_change(item, node.op, node.value)]
            return [f"set {item} to {noun(node.value)}"]
        case ForEach():
            each = listed([target.name for target in node.targets])
            return headed(f"for each {each} in {noun(node.source)}:", node.body)
        case Skip():
            return ["go on to the next pass"]
        case Definition() if node.is_param and node.name in given:
            return [f"{node.name}() is a new roll of {show(given[node.name])}"]
        case Definition():
            takes = ", ".join(
                name + "()" * (name in node.rolls) + (f" = {noun(default)}" if default else "")
                for name, default in node.parameters
            )
            return headed(f"to work out {node.name}({takes}):", node.body)
        case Return():
            return [f"give back {noun(node.value) if node.value else 'nothing'}"]
        case Perform():
            return [f"do {node.call.place.text}"]
        case Given():
            return [f"count this run only if {claim(node.test)}"]
        case NamedOutput():
            return [f"report {noun(node.value)}" + (f" as {noun(node.name)}" if node.name else "")]
        case ForRange():
            ends = f"from {noun(node.first)} to {noun(node.last)}"
            return headed(f"for {node.target.name} {ends}:", node.body)
        case Leave():
            return ["stop repeating"]
        case Ending():
            aim = f", as {_AIMS[node.goal][is_claim(node.value)]} as can be" if node.goal else ""
            return [f"end with {noun(node.value)}{aim}"]
        case Choosing():
            who = "the opponent" if node.is_opponent else "the player"
            picked = listed([target.name for target in node.targets])
            rule = f", by the rule {' '.join(node.rule.place.source.split())}" if node.rule else ""
            asked = f", asked {noun(node.prompt)}" if node.prompt else ""
            picked += " in secret" * node.is_hidden
            return [f"let {who} pick {picked} from {noun(node.source)}{asked}{rule}"]
        case Say():
            said = noun(node.value) if node.value else "an empty line"
            return [f"print {said}" + ", and stay on the line" * (not node.end)]
        case Prompt():
            return [f"ask for {node.target.name} with {noun(node.words)}"]
    assert_never(node)


def _assignment(node: Assignment) -> str:
    names = [target.name for target in node.targets]
    match node.value:
        case Arithmetic(operands=[Name(name=name), change], ops=[op]) if (
            node.value.place == node.place and names == [name]
        ):
            return _change(name, op, change)
        case Tuple(items=items) if len(items) == len(names) > 1:
            reads_them = any(each.name in names for each in find(Name, *items))
            pairs = [f"{name} to {noun(item)}" for name, item in zip(names, items, strict=True)]
            return f"set {listed(pairs)}" + ", all at once" * reads_them
    return f"set {listed(names)} to {noun(node.value)}"


def _change(what: str, op: str, by: Expression) -> str:
    return _CHANGES[op].format(what, part(by))
