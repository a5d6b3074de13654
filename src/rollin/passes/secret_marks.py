"""Puts the marks of what is hidden on statements, and takes them off."""

from rollin.core import nodes
from rollin.core.facts import rewritten
from rollin.core.nodes import Assign, Block, Hide, Observe, Reveal, Statement
from rollin.core.tree import find, map_children


def hiding(statement: Statement) -> Statement:
    """The assignment with each of its values marked as hidden."""
    assert isinstance(statement, Assign)
    return statement.but(values=tuple(Hide(v.place, v, type=v.type) for v in statement.values))


def laid_open(body: Block, keeps_observations: bool = False) -> Block:
    """The statements without their `Hide`, `Reveal` and (unless kept) `Observe` marks."""

    def unmarked(node: nodes.Node) -> nodes.Node:
        node = map_children(node, unmarked)
        return node.value if isinstance(node, Hide | Reveal) else node

    def change(statement: Statement) -> Block:
        if not isinstance(statement, Assign):
            return (statement,)
        is_dropped = find(Observe, statement) and not keeps_observations
        return () if is_dropped else (map_children(statement, unmarked),)

    return rewritten(body, change)
