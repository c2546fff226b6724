"""A neuron whose state is whole numbers: its own statements, in exact fractions with ranges."""

import ast
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from spikefront.arrays import Floats
from spikefront.codegen.integer import IntegerForm
from spikefront.errors import ModelError

#: A variable stops at this size, from which the range of every term follows. Loihi's is 2**23.
LIMIT = 2**28
_SYMBOLS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class NotWhole(Exception):
    """Says why a neuron cannot be computed exactly in whole numbers."""


class Exact(NamedTuple):
    """The value ``code / below``, where the C expression `code` lies from `low` to `high`."""

    code: str
    low: int
    high: int
    below: int = 1

    @property
    def type(self) -> str:
        """The C type that holds the code."""
        if (size := max(-self.low, self.high)) >= 2**63:
            raise NotWhole("a term of its statements could need more than 64 bits")
        return "int32_t" if size < 2**31 else "int64_t"

    def times(self, other: Exact) -> Exact:
        """Return the product."""
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        product = self._joined("*", other, min(ends), max(ends), self.below * other.below)
        codes = {self.code, other.code} - {"1"}
        return (
            product._replace(code=min(codes, default="1"))
            if "1" in (self.code, other.code)
            else product
        )

    def plus(self, other: Exact) -> Exact:
        """Return the sum."""
        a, b = _alike(self, other)
        return a._joined("+", b, a.low + b.low, a.high + b.high, a.below)

    def floor(self) -> Exact:
        """Return the largest whole number that is not above it."""
        low, high, below = self.low // self.below, self.high // self.below, self.below
        if below.bit_count() == 1:
            return Exact(f"({self.code} >> {below.bit_length() - 1})", low, high)
        return Exact(f"({self.code} / {below} - ({self.code} % {below} < 0))", low, high)

    def _joined(self, symbol: str, other: Exact, low: int, high: int, below: int) -> Exact:
        wide = "(int64_t)" * (Exact("", low, high).type == "int64_t")
        return Exact(f"({wide}{self.code} {symbol} {other.code})", low, high, below)


def _constant(value: float | Fraction) -> Exact:
    exact = Fraction(value).limit_denominator(2**20) if math.isfinite(value) else None
    if exact is None or not math.isclose(exact, value, rel_tol=1e-14):
        raise NotWhole(f"it computes with the number {value:.6g}")
    # A literal may have only 16 bits, but always meets a variable.
    return Exact(str(exact.numerator), exact.numerator, exact.numerator, exact.denominator)


def _alike(*values: Exact) -> list[Exact]:
    """Return values over one denominator."""
    below = math.lcm(*(value.below for value in values))
    scaled = []
    for value in values:
        factor = below // value.below
        whole = (
            _constant(value.low * factor)
            if value.low == value.high
            else value.times(_constant(factor))
        )
        scaled.append(whole._replace(below=below))
    return scaled


def _chosen(test: str, yes: Exact, no: Exact) -> Exact:
    yes, no = _alike(yes, no)
    code = f"({test} ? {yes.code} : {no.code})"
    return Exact(code, min(yes.low, no.low), max(yes.high, no.high), yes.below)


def _compared(left: Exact, symbol: str, right: Exact) -> str:
    left, right = _alike(left, right)
    return f"({left.code} {symbol} {right.code})"


def fixed_weights(weights: Floats, form: IntegerForm | None) -> tuple[list[int], int]:
    """Return weights as numerators, and of what: in the fewest binary places that act the same.

    If 16 are too few, they are rounded down.
    """

    def effect(values: Floats) -> Any:
        with suppress(ModelError):
            if form:
                return [amounts.tolist() for amounts in form.increments(values).values()]
        return values.tolist()

    exact, places = effect(weights), (2**n for n in range(16))
    below = next((n for n in places if effect(np.floor(weights * n) / n) == exact), 2**16)
    if np.abs(weights).max(initial=0) * below >= 2**31:
        raise NotWhole("a weight needs more than 32 bits")
    return np.floor(weights * below).astype(int).tolist(), below


def whole_bodies(
    bodies: Mapping[str, Sequence[str]],
    constants: Sequence[float],
    initial: Sequence[float],
    w: Exact,
) -> dict[str, list[str]]:
    """Return the lines of a `Program` in whole numbers. `w` is the weight that arrives."""
    if any(value % 1 or abs(value) > LIMIT for value in initial):
        raise NotWhole("a first value is no whole number")
    w.type  # noqa: B018 (it must fit)
    return {name: _Body(constants, w).of(lines) for name, lines in bodies.items()}


class _Body:
    def __init__(self, constants: Sequence[float], w: Exact):
        self.constants = constants
        self.names = {"w": w, "n": Exact("n", 0, LIMIT)}

    def of(self, lines: Sequence[str]) -> list[str]:
        made = []
        for line in lines:
            ((target, text),) = re.findall(r"^(?:const Real )?(\S+) (?:= )?(.*);$", line)
            text = re.sub(r"(.*) \? (.*) : (.*)", r"\2 if \1 else \3", text)
            value = self._value(ast.parse(text, mode="eval").body)
            if target == "return":
                made.append(f"return {value.code};")
            elif target.startswith("x["):
                if value.below > 1:
                    raise NotWhole("its state takes fractions")
                within = max(-value.low, value.high) <= LIMIT
                made.append(f"{target} = {value.code if within else f'LIMITED({value.code})'};")
            else:
                made.append(f"const {value.type} {target} = {value.code};")
                self.names[target] = value._replace(code=target)
        return made

    def _value(self, node: ast.expr) -> Exact:
        of = self._value
        match node:
            case ast.Name(name):
                return self.names[name]
            case ast.Subscript(ast.Name("k"), ast.Constant(int(place))):
                return _constant(self.constants[place])
            case ast.Subscript():
                return Exact(ast.unparse(node), -LIMIT, LIMIT)
            case ast.BinOp(left, ast.Add(), right):
                return of(left).plus(of(right))
            case ast.BinOp(left, ast.Mult(), right):
                return of(left).times(of(right))
            case ast.BinOp(left, ast.Div(), ast.Subscript(ast.Name("k")) as right) if of(right).low:
                return of(left).times(_constant(Fraction(of(right).below, of(right).low)))
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as operation, right):
                symbol = "&&" if isinstance(operation, ast.BitAnd) else "||"
                return Exact(f"({of(left).code} {symbol} {of(right).code})", 0, 1)
            case ast.Compare(left, [comparison], [right]):
                return Exact(_compared(of(left), _SYMBOLS[type(comparison)], of(right)), 0, 1)
            case ast.IfExp(test, yes, no):
                return _chosen(of(test).code, of(yes), of(no))
            case ast.Call(ast.Name("sf_clip"), [inner, *ends]):
                value = of(inner)
                for end, symbol in zip(ends, "<>", strict=True):
                    if not self._is_infinite(end):
                        value = _chosen(_compared(value, symbol, of(end)), of(end), value)
                return value
            case ast.Call(ast.Name(name), arguments):
                return _called(name.removeprefix("sf_"), *map(of, arguments))
        raise NotWhole("it divides by a variable")

    def _is_infinite(self, node: ast.expr) -> bool:
        match node:
            case ast.Subscript(ast.Name("k"), ast.Constant(int(place))):
                return math.isinf(self.constants[place])
        return False


def _called(function: str, x: Exact, *others: Exact) -> Exact:
    match function, others:
        case "truth", ():
            return x
        case "floor", ():
            return x.floor()
        case "ceil", ():
            return x.plus(_constant(Fraction(x.below - 1, x.below))).floor()
        case "int", ():
            return Exact(f"({x.code} / {x.below})", x.low // x.below, -(-x.high // x.below))
        case "abs", ():
            return Exact(f"({x.code} < 0 ? -{x.code} : {x.code})", 0, max(-x.low, x.high), x.below)
        case "sign", ():
            return Exact(f"(({x.code} > 0) - ({x.code} < 0))", -1, 1)
        case "mod", (y,) if y.low == y.high != 0:
            quotient = x.times(_constant(Fraction(y.below, y.low))).floor()
            return x.plus(quotient.times(_constant(Fraction(-y.low, y.below))))
    raise NotWhole(f"it uses the function {function}")
