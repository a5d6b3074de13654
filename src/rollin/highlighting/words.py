"""The words that editors colour and complete."""

from rollin.core.builtins import USAGES
from rollin.syntax import spelling
from rollin.syntax.lexer import SOFT_WORDS, STATEMENT_WORDS

KEYWORDS = sorted({*spelling.KEYWORDS, "named"})
STATEMENTS = sorted(STATEMENT_WORDS | SOFT_WORDS | {"dialect", "text"})
"""These are keywords only where they begin a statement."""
FUNCTIONS = sorted({usage.partition("(")[0] for usage in USAGES})
