"""A program's values and tests as parts of a sentence, such as "the highest die of hand".

Words have no brackets, so they are used only for a thing whose parts are simple. Any other is
quoted from the source, with a note on what each dice modifier in it does.
"""

from collections.abc import Iterator

from rollin.core.builtins import RELATIONS
from rollin.core.tree import Tree
from rollin.syntax.steps import listed, steps_of
from rollin.syntax.surface import (
    Among,
    Between,
    Call,
    Clause,
    Comparison,
    Comprehension,
    Conditional,
    Connective,
    DiceTerm,
    Expression,
    GroupTerm,
    Index,
    Literal,
    Name,
    Score,
    Span,
    Text,
    Unary,
)
from rollin.values import show

_CALLS = {
    ("len", 1): "the size of {}",
    ("sum", 1): "the total of {}",
    ("max", 1): "the highest of {}",
    ("min", 1): "the lowest of {}",
    ("max", 2): "the higher of {} and {}",
    ("min", 2): "the lower of {} and {}",
    ("highest", 2): "the highest {1} of {0}",
    ("lowest", 2): "the lowest {1} of {0}",
    ("ranked", 2): "the die ranked {1} from the top of {0}",
    ("matches", 1): "the most dice alike in {}",
    ("straight", 1): "the length of the longest run in {}",
    ("sets", 1): "the sizes of the sets of equal dice in {}",
    ("subsets", 1): "the subsets of {}",
    ("sorted", 1): "{} in order",
    ("without", 2): "{} without {}",
    ("draw", 2): "{} drawn from {}",
    ("tally", 2): "the counts of {1}, rolled {0} times",
}
_EMPTY = {"==": "is empty", ">": "is not empty", "!=": "is not empty"}


def is_claim(node: Expression) -> bool:
    is_denial = isinstance(node, Unary) and node.op == "not"
    return is_denial or isinstance(node, Comparison | Connective | Among | Between)


def noun(node: Expression) -> str:
    """The expression as something that a sentence can mention."""
    match node:
        case Literal():
            return show(node.value)
        case Name():
            return node.name
        case Span() if _are_simple(node.first, node.last):
            return f"{noun(node.first)} to {noun(node.last)}"
        case Call(name="truncate", args=[value]) if value.place == node.place:
            return f"{noun(value)}, less any fraction"
        case Call(name="count", args=[Comparison(operands=[Name() as pool, bound], ops=[op])]):
            if isinstance(bound, Literal | Text):  # A name there may be the pool that is counted.
                are = RELATIONS[op].replace("is", "are", 1)
                return f"the number of dice in {pool.name} that {are} {noun(bound)}"
        case Call(keywords=()) if _are_simple(*node.args):
            if words := _CALLS.get((node.name, len(node.args))):
                return words.format(*map(noun, node.args))
        case GroupTerm(spread=True, modifiers=(), order=None) if node.members:
            if _are_simple(*node.members) or isinstance(node.members[0], Span):
                return f"a pool of {listed([noun(each) for each in node.members])}"
        case Conditional() if not isinstance(node.yes, Conditional):
            return f"{noun(node.yes)} if {claim(node.test)}, otherwise {noun(node.no)}"
        case Comprehension(clauses=[Clause(targets=[each], tests=[test]) as clause], item=Name()):
            if node.item.place.text == each.name != "each":
                return f"a list of every {each.name} in {part(clause.source)} where {claim(test)}"
    return f"whether {claim(node)}" if is_claim(node) else _quoted(node)


def claim(node: Expression) -> str:
    """The expression as something true or false."""
    match node:
        case Comparison(
            operands=[Call(name="len", args=[Name(name=name)]), Literal(value=0)], ops=[op]
        ) if op in _EMPTY:
            return f"{name} {_EMPTY[op]}"
        case Comparison(operands=[left, right], ops=[op]):
            return f"{part(left)} {RELATIONS[op]} {part(right)}"
        case Connective():
            claims = (
                f"({claim(each)})" if isinstance(each, Connective) else claim(each)
                for each in node.operands
            )
            return f" {node.op} ".join(claims)
        case Among() | Between():
            return _membership(node, "is")
        case Unary(op="not", operand=Among() | Between() as test):
            return _membership(test, "is not")
        case Unary(op="not") if not is_claim(node.operand):
            return f"{part(node.operand)} does not hold"
    return _quoted(node) if is_claim(node) else f"{part(node)} holds"


def _membership(node: Among | Between, verb: str) -> str:
    if isinstance(node, Among):
        return f"{part(node.value)} {verb} in {part(node.within)}"
    return f"{part(node.value)} {verb} from {part(node.low)} to {part(node.high)}"


def part(node: Expression) -> str:
    """A noun that more words will follow. One that holds a claim is quoted, in brackets."""
    is_open = is_claim(node) or isinstance(node, Conditional | Comprehension)
    return f"({_quoted(node)})" if is_open else noun(node)


def _are_simple(*nodes: Expression) -> bool:
    simple = Literal | Name | Text | DiceTerm | Index
    return all(isinstance(each, simple) and not any(_modified(each)) for each in nodes)


def _quoted(node: Expression) -> str:
    written = " ".join(line.strip() for line in node.place.text.split("\n"))
    notes = dict.fromkeys(
        steps_of(each) if each.place == node.place else f"{each.place.text}: {steps_of(each)}"
        for each in _modified(node)
    )
    return f"{written} ({'; '.join(notes)})" if notes else written


def _modified(node: Tree) -> Iterator[Expression]:
    """The outermost dice that have modifiers, whose letters a reader may not know."""
    if isinstance(node, Score) or (
        isinstance(node, DiceTerm | GroupTerm) and (node.modifiers or node.order)
    ):
        yield node
    elif not isinstance(node, Text):
        for child in node.children:
            yield from _modified(child)
