"""Turn Brian2's statements into straight-line C.

Each value is held as a constant plus a weighted sum of C variables. That one form folds all
arithmetic on parameters into run-time constants, in double precision, and shows whether a model is
linear. The C that comes out holds no name or number of the user's, only ``k[i]``, generated names
and ``sf_`` functions, so it suits scalars in C99 and vectors in C++ alike.
"""

from __future__ import annotations

import ast
import math
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from spikefront.equations import syntax
from spikefront.equations.arithmetic import evaluate

_ROUNDING = 1e-13
_LARGEST_MULTIPLIED_POWER = 16
_FOLDED: dict[str, Callable[..., Any]] = {
    "int": np.trunc,
    "exprel": lambda x: np.expm1(x) / x if x else 1.0,
    "pow": np.power,
}


def _add(left: float, right: float) -> float:
    """Add, and let what cancels up to rounding be zero, so that a resting neuron rests."""
    total = left + right
    return 0.0 if abs(total) < _ROUNDING * abs(left) else total


class Value:
    """``constant + sum(coefficient * variable)``, with the operators that statements use."""

    def __init__(self, block: Block, constant: float = 0.0, terms: Mapping[str, float] = {}):
        self.block = block
        self.constant = float(constant)
        self.terms = {name: factor for name, factor in terms.items() if factor != 0}

    def scaled(self, factor: float) -> Value:
        """Return this value times a number."""
        if not self.terms:  # so that 0 / 0 is NaN
            return Value(self.block, factor * self.constant)
        terms = {name: factor * own for name, own in self.terms.items()}
        return Value(self.block, self.constant and factor * self.constant, terms)

    @property
    def varying(self) -> Value:
        """This value without its constant."""
        return Value(self.block, 0.0, self.terms)

    def __add__(self, other: Value) -> Value:
        terms = dict(self.terms)
        for name, factor in other.terms.items():
            terms[name] = _add(terms.get(name, 0.0), factor)
        return Value(self.block, _add(self.constant, other.constant), terms)

    def __neg__(self) -> Value:
        return self.scaled(-1.0)

    def __pos__(self) -> Value:
        return self

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __mul__(self, other: Value) -> Value:
        if not other.terms:
            return self.scaled(other.constant)
        if not self.terms:
            return other.scaled(self.constant)
        if len(self.terms) == len(other.terms) == 1 and self.block.expands:
            ((left, a),), ((right, b),) = self.terms.items(), other.terms.items()
            product = self.block.product(left, right).scaled(a * b)
            return product + self.scaled(other.constant) + other.varying.scaled(self.constant)
        return self.block.define(f"{self.block.name(self)} * {self.block.name(other)}")

    def __truediv__(self, other: Value) -> Value:
        if other.terms:
            return self.block.define(f"{self.block.name(self)} / {self.block.name(other)}")
        return self.scaled(float(np.divide(1.0, other.constant)))

    def __floordiv__(self, other: Value) -> Value:
        if not self.terms and not other.terms:
            return Value(self.block, np.floor_divide(self.constant, other.constant))
        quotient = self.block.define(f"{self.block.name(self)} / {self.block.name(other)}")
        return self.block.call("floor", quotient)

    def __mod__(self, other: Value) -> Value:
        return self - other * (self // other)

    def __pow__(self, other: Value) -> Value:
        power = other.constant
        if not self.terms and other.terms and self.constant > 0:
            return self.block.call("exp", other.scaled(math.log(self.constant)))
        if self.terms and not other.terms:
            if power == 0.5:
                return self.block.call("sqrt", self)
            if power.is_integer() and abs(power) <= _LARGEST_MULTIPLIED_POWER:
                one = Value(self.block, 1.0)
                product = math.prod([self] * abs(int(power)), start=one)
                return product if power > 0 else one / product
        return self.block.call("pow", self, other)

    def _compared(self, symbol: str, other: Value | float) -> Value:
        difference = self - (other if isinstance(other, Value) else Value(self.block, other))
        if not difference.terms:
            tree = ast.parse(f"x {symbol} 0", mode="eval").body
            return Value(self.block, evaluate(tree, {"x": difference.constant}, {}))
        if symbol == "!=" and self.block.is_condition(difference):
            return difference
        left, right = difference.varying, Value(self.block, -difference.constant)
        truth = self.block.truth(f"{self.block.name(left)} {symbol} {self.block.name(right)}")
        if symbol[0] in "<>":
            self.block.margins[next(iter(truth.terms))] = (
                difference if symbol[0] == ">" else -difference
            )
        return truth

    def __lt__(self, other: Value) -> Value:
        return self._compared("<", other)

    def __le__(self, other: Value) -> Value:
        return self._compared("<=", other)

    def __gt__(self, other: Value) -> Value:
        return self._compared(">", other)

    def __ge__(self, other: Value) -> Value:
        return self._compared(">=", other)

    def __eq__(self, other: Value | float) -> Value:  # type: ignore[override]
        return self._compared("==", other)

    def __ne__(self, other: Value | float) -> Value:  # type: ignore[override]
        return self._compared("!=", other)

    def __and__(self, other: Value) -> Value:
        return self.block.truth(f"{self.block.test(self)} & {self.block.test(other)}")

    def __or__(self, other: Value) -> Value:
        return self.block.truth(f"{self.block.test(self)} | {self.block.test(other)}")


class Block:
    """The body of one C function, built by running statements on symbolic values.

    Parameters
    ----------
    slots
        The run-time constants ``k``, to which this block appends. Blocks of one kernel share it.
    constants
        The names that stand for numbers.
    definitions
        The model's equations, for their subexpressions and whole-number variables.
    expands
        Whether to multiply out products such as ``(x + a) * (y + b)``. That saves operations and,
        for a variable held as its distance from rest, digits.
    """

    def __init__(
        self,
        slots: list[float],
        constants: Mapping[str, float],
        definitions: Iterable[syntax.Definition] = (),
        expands: bool = False,
    ):
        self.slots, self.expands = slots, expands
        self.lines: list[str] = []
        #: What each name of the model stands for at this point of the block.
        self.values = {name: Value(self, value) for name, value in constants.items()}
        #: For a condition such as ``a > b``, the value that is positive where it holds.
        self.margins: dict[str, Value] = {}
        self._definitions = {definition.name: definition for definition in definitions}
        self._defined: dict[str, str] = {}
        self._tests: dict[str, str] = {}
        self._named: dict[object, str] = {}
        self._factors: dict[str, list[str]] = {}

    def bind(self, name: str, variable: str, offset: float = 0.0, scale: float = 1.0) -> None:
        """Let the model's `name` stand for ``offset + scale * variable``, a C variable."""
        self.values[name] = Value(self, offset, {variable: scale})

    def run(self, statements: str) -> None:
        """Apply checked statements, or Brian2's own, to `values`."""
        for statement in ast.parse(statements).body:
            assert isinstance(statement, ast.Assign | ast.AugAssign)
            name, tree = syntax.target_of(statement), statement.value
            if isinstance(statement, ast.AugAssign):
                tree = ast.BinOp(ast.Name(name), statement.op, tree)
            self.values[name] = self._typed(name, self._value(tree))

    def value(self, expression: str) -> Value:
        """Return the value of a checked expression. A condition is 1 where it holds, else 0."""
        return self._value(ast.parse(expression, mode="eval").body)

    def test(self, value: Value) -> str:
        """Return a C condition that holds where `value` is not zero."""
        if self.is_condition(value):
            return self._tests[next(iter(value.terms))]
        return f"({self.name(value)} != {self.name(Value(self))})"

    def is_condition(self, value: Value) -> bool:
        """Whether `value` is the 0 or 1 of a comparison."""
        whole = value.constant == 0 and list(value.terms.values()) == [1]
        return whole and next(iter(value.terms)) in self._tests

    def name(self, value: Value) -> str:
        """Return the C variable or constant that holds `value`, defining it if need be."""
        key = (value.constant, *value.terms.items())
        if not value.terms:
            return self._slot(value.constant)
        if key not in self._named:
            value = self._factored(value)
            parts = [self._slot(value.constant)] if value.constant else []
            # What is computed last is added last, to keep the chain of dependent operations short.
            for name, factor in sorted(value.terms.items(), key=self._age):
                parts.append(name if factor == 1 else f"{self._slot(factor)} * {name}")
            plain = len(parts) == 1 and parts[0] in value.terms
            self._named[key] = parts[0] if plain else self._variable(" + ".join(parts))
        return self._named[key]

    def store(self, values: Mapping[str, Value]) -> None:
        """End the block by assigning each value to the C variable that is its key, all at once."""
        changed = {
            target: self._variable(self.name(value))
            for target, value in values.items()
            if (value.constant, value.terms) != (0, {target: 1})
        }
        self.lines += [f"{target} = {name};" for target, name in changed.items()]

    def define(self, code: str) -> Value:
        """Return the value of a C expression, which is computed once."""
        return Value(self, 0.0, {self._variable(code): 1.0})

    def product(self, left: str, right: str) -> Value:
        """Return the product of two C variables."""
        factors = sorted([left, right])
        name = self._variable(" * ".join(factors))
        self._factors[name] = factors
        return Value(self, 0.0, {name: 1.0})

    def truth(self, test: str) -> Value:
        """Return the 0 or 1 of a C condition."""
        name = self._variable(f"sf_truth({test})")
        self._tests[name] = f"({test})"
        return Value(self, 0.0, {name: 1.0})

    def call(self, function: str, *arguments: Value) -> Value:
        """Return the value of one of `syntax.FUNCTIONS`, or of ``pow``."""
        if function == "timestep":  # as brian2.core.functions.timestep
            time, dt = arguments
            return self.call("int", time / dt + Value(self, 1e-3))
        if function == "int" and self.is_condition(arguments[0]):
            return arguments[0]
        if any(argument.terms for argument in arguments):
            return self.define(f"sf_{function}({', '.join(map(self.name, arguments))})")
        folded = _FOLDED.get(function) or getattr(np, function)
        return Value(self, folded(*(argument.constant for argument in arguments)))

    def _value(self, tree: ast.expr) -> Value:
        subexpressions = {
            name: self._typed(name, self._value(definition.expression))
            for name in sorted(syntax.names_in(tree) & self._definitions.keys())
            if not (definition := self._definitions[name]).is_state and definition.expression
        }
        functions = {name: partial(self.call, name) for name in syntax.FUNCTIONS}
        with np.errstate(all="ignore"):
            names = ChainMap(subexpressions, self.values)
            value: Value = evaluate(tree, names, functions, partial(Value, self))
        return value

    def _typed(self, name: str, value: Value) -> Value:
        unit = ast.unparse(self._definitions[name].unit) if name in self._definitions else ""
        if unit == "boolean":
            return value != 0
        return self.call("int", value) if unit == "integer" else value

    def _factored(self, value: Value) -> Value:
        """Return ``a*x + b*x*y + rest`` as ``x*(a + b*y) + rest``, which takes fewer operations."""
        factors = {name: self._factors.get(name, [name]) for name in value.terms}
        counts = Counter(factor for own in factors.values() for factor in dict.fromkeys(own))
        common, count = counts.most_common(1)[0]
        if count < 2:
            return value
        inside, rest = Value(self), Value(self, value.constant)
        for name, scale in value.terms.items():
            if common not in (others := list(factors[name])):
                rest += Value(self, 0.0, {name: scale})
                continue
            others.remove(common)
            inside += Value(self, 0.0, {others[0]: scale}) if others else Value(self, scale)
        return rest + self.define(f"{common} * {self.name(inside)}")

    def _age(self, term: tuple[str, float]) -> tuple[int, bool]:
        made = list(self._defined.values())
        return made.index(term[0]) if term[0] in made else -1, term[1] != 1

    def _slot(self, number: float) -> str:
        self.slots.append(number)
        return f"k[{len(self.slots) - 1}]"

    def _variable(self, code: str) -> str:
        if code not in self._defined:
            self._defined[code] = f"a{len(self._defined)}"
            self.lines.append(f"const Real {self._defined[code]} = {code};")
        return self._defined[code]
