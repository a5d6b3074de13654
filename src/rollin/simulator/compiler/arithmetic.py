"""Code for arithmetic and comparisons whose arguments are known only as the kernel runs.

An operation's name and its `Staged` arguments go in, and `Code` comes out. Arithmetic is checked:
`a + b` becomes `add(trouble, a, b)`, which sets `trouble[0]` on an overflow so that the trial is
later handed back. A fraction is a numerator and a denominator, kept in lowest terms.
"""

from collections.abc import Sequence
from functools import partial, reduce
from typing import TypeAlias

from rollin.core.builtins import BUILTINS
from rollin.core.modifiers import COMPARISONS
from rollin.core.types import FRACTION, TEXT, TRUTH, WHOLE, Type, join, may_be
from rollin.simulator.compiler.emitter import Code, Emitter, Known, Staged
from rollin.simulator.compiler.words import NotCompilableError, split

Ratio: TypeAlias = tuple[str, ...]  # A numerator, and a positive denominator.

_CHECKED = {"+": "add", "-": "subtract", "*": "multiply"}
_ROUNDINGS = ("floor", "ceil", "truncate", "round", "round half up")


class ArithmeticWriter:
    def __init__(self, out: Emitter) -> None:
        self.out = out

    def apply(self, op: str, args: Sequence[Staged], kind: Type) -> Code:
        out, first = self.out, args[0] if args else Known([], kind)
        if op in COMPARISONS:
            return self._truth(self.comparison(op, *args))
        if op in ("+", "-", "*", "/", "//", "%", "remainder", "**"):
            return self._binary(op, *args)
        if (code := BUILTINS[op].code) and all(arg.type in (WHOLE, TRUTH) for arg in args):
            return Code((out.let(code.format(*(out.words(arg)[0] for arg in args))),), kind)
        if op in _ROUNDINGS:
            return Code((self._round(op, self._ratio(first)),), WHOLE)
        match op:
            case "plus" | "widen":
                return Code(out.words(first, kind), kind)
            case "negate" | "abs":  # Of a fraction: the same, on its numerator.
                top, *bottom = out.words(first, kind)
                return Code((out.let(BUILTINS[op].code.format(top)), *bottom), kind)
            case "not":
                return self._truth(f"{out.words(first)[0]} == 0")
            case "whole":
                top, bottom_word = self._ratio(first)
                out.hand_back_if(f"{bottom_word} != 1")
                return Code((top,), WHOLE)
            case "min" | "max":
                return reduce(
                    lambda a, b: self._extreme(op, a, b), [self._code(a, kind) for a in args]
                )
            case "between":
                value, low, high = self._code(first), *args[1:]
                above, below = self.comparison("<=", low, value), self.comparison("<=", value, high)
                return self._truth(f"({above}) & ({below})")
            case "in":
                value = self._code(first)
                tests = [self.comparison("==", value, item) for item in self.items(args[1])]
                return self._truth(" | ".join(f"({test})" for test in tests))
            case "tuple":
                return Code(
                    tuple(word for arg in args for word in out.words(arg)),
                    tuple(arg.type for arg in args),
                )
            case "item":
                assert isinstance(args[1], Known)
                return self.items(first)[args[1].values[0]]
            case "+ items" | "- items":
                assert isinstance(kind, tuple)
                sums = map(partial(self._binary, op[0]), self.items(first), self.items(args[1]))
                pairs = zip(sums, kind, strict=True)
                return Code(tuple(word for pair in pairs for word in out.words(*pair)), kind)
        is_text = TEXT in (kind, first.type)
        what = "a strategy whose positions fit no list" if op == "decide" else f"the function {op}"
        raise NotCompilableError("text that is made from dice" if is_text else what)

    def comparison(self, op: str, left: Staged, right: Staged) -> str:
        """Code that tests `left op right`. Fractions are ordered by cross-multiplying."""
        both = join(left.type, right.type)
        assert both
        a, b = self.out.words(left, both), self.out.words(right, both)
        if op in ("==", "!="):
            tests = [f"({x} {op} {y})" for x, y in zip(a, b, strict=True)]
            return (" & " if op == "==" else " | ").join(tests)
        if isinstance(both, tuple):  # The first items that differ decide.
            *earlier, last = zip(*(self.items(Code(each, both)) for each in (a, b)), strict=True)
            test = self.comparison(op, *last)
            for pair in reversed(earlier):
                ahead, level = self.comparison(op[0], *pair), self.comparison("==", *pair)
                test = self.out.let(f"({ahead}) | (({level}) & ({test}))")
            return test
        if may_be(both, FRACTION):
            return f"{self._checked('*', a[0], b[1])} {op} {self._checked('*', b[0], a[1])}"
        return f"{a[0]} {op} {b[0]}"

    def _code(self, staged: Staged, kind: Type | None = None) -> Code:
        return Code(self.out.words(staged, kind), kind or staged.type)

    def _ratio(self, staged: Staged) -> Ratio:
        return self.out.words(staged, FRACTION)

    def _truth(self, test: str) -> Code:
        return Code((self.out.let(f"({test})"),), TRUTH)

    def items(self, items: Staged) -> list[Code]:
        """Splits a tuple in the generated code into the code for each of its items."""
        assert isinstance(items.type, tuple)
        return list(map(Code, split(self.out.words(items), items.type), items.type))

    def _checked(self, op: str, left: str, right: str) -> str:
        if op == "*" and "1" in (left, right):
            return right if left == "1" else left
        return self.out.let(f"{_CHECKED[op]}(trouble, {left}, {right})")

    def _divided(self, op: str, left: str, right: str) -> str:
        return self.out.let(f"{left} {op} divisor(trouble, {left}, {right})")

    def _lowest_terms(self, top: str, bottom: str) -> Code:
        self.out.hand_back_if(f"({bottom} == 0) | (min({top}, {bottom}) < -{2**63 - 1})")
        factor = self.out.let(f"common_factor({top}, {bottom})")
        return Code(tuple(self.out.let(f"{word} // {factor}") for word in (top, bottom)), FRACTION)

    def _binary(self, op: str, left: Staged, right: Staged) -> Code:
        if op == "**":
            return self._power(left, right)
        whole = not may_be(left.type, FRACTION) and not may_be(right.type, FRACTION)
        if whole and op != "/":
            (a,), (b,) = self.out.words(left), self.out.words(right)
            return Code((self._whole(op, a, b),), WHOLE)
        (a, b), (c, d) = self._ratio(left), self._ratio(right)
        if op == "*":
            return self._lowest_terms(self._checked("*", a, c), self._checked("*", b, d))
        a, c = self._checked("*", a, d), self._checked("*", c, b)  # Over a common denominator.
        if op == "/":
            return self._lowest_terms(a, c)
        top = self._whole(op, a, c)
        return (
            Code((top,), WHOLE) if op == "//" else self._lowest_terms(top, self._checked("*", b, d))
        )

    def _whole(self, op: str, left: str, right: str) -> str:
        """Generates arithmetic on two whole numbers, and gives code for the result.

        An overflow or a division by zero sets a flag. `remainder` has the dividend's sign, as in C.
        """
        if op in _CHECKED:
            return self._checked(op, left, right)
        if op != "remainder":
            return self._divided(op, left, right)
        rest = self._divided("%", left, right)
        return self.out.let(f"{rest} - {right} * (({rest} != 0) & ({left} ^ {right} < 0))")

    def _power(self, base: Staged, exponent: Staged) -> Code:
        out = self.out
        (times,) = self.apply("whole", [exponent], WHOLE).words
        size = out.let(f"max({times}, {self._checked('-', '0', times)})")
        top, bottom = (out.let(f"power(trouble, {word}, {size})") for word in self._ratio(base))
        constant = isinstance(exponent, Known) and min(exponent.values) >= 0
        if constant:
            return (
                Code((top, bottom), FRACTION)
                if may_be(base.type, FRACTION)
                else Code((top,), WHOLE)
            )
        flipped = (f"({a} if {times} >= 0 else {b})" for a, b in ((top, bottom), (bottom, top)))
        return self._lowest_terms(*map(out.let, flipped))

    def _round(self, op: str, ratio: Ratio) -> str:
        """Generates code that rounds a fraction as `op` says, and names the result's variable.

        `op` is "floor", "ceil", "truncate", "round half up", or "round", which takes a half to
        even.
        """
        top, bottom = ratio
        floor, rest = self._divided("//", top, bottom), self._divided("%", top, bottom)
        other = f"{bottom} - {rest}"
        goes_up = {
            "floor": "False",
            "ceil": f"{rest} > 0",
            "truncate": f"({rest} > 0) & ({top} < 0)",
            "round half up": f"{rest} >= {other}",
            "round": f"({rest} > {other}) | (({rest} == {other}) & ({floor} & 1 == 1))",
        }
        return self.out.let(f"{floor} + ({goes_up[op]})")

    def _extreme(self, op: str, left: Code, right: Code) -> Code:
        wins = self.out.let(self.comparison("<" if op == "min" else ">", left, right))
        pairs = zip(left.words, right.words, strict=True)
        return Code(tuple(self.out.let(f"{a} if {wins} else {b}") for a, b in pairs), left.type)
