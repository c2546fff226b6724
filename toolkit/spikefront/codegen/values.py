"""Symbolic values: a constant plus a weighted sum of C variables.

That one form folds all arithmetic on parameters into run-time constants, in double precision, and
shows whether a model is linear. What does not fit it becomes a new variable of the value's `Block`.
Each number is a `float` or, where neurons have their own parameter values, a `BySet`.
"""

import ast
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from spikefront.codegen.by_set import constant_of
from spikefront.equations.arithmetic import evaluate

if TYPE_CHECKING:
    from spikefront.codegen.lowering import Block

_ROUNDING = 1e-13
_LARGEST_MULTIPLIED_POWER = 16


def _add(left: float, right: float) -> float:
    """Add, and let what cancels up to rounding be zero, so that a resting neuron rests."""
    total = left + right
    return total * (1 - (abs(total) < _ROUNDING * abs(left)))


def _snapped(quotient: float) -> float:
    """Let a quotient that is whole up to its last bits be whole, as ``3*dt/ms`` is."""
    whole = np.rint(quotient)
    return (
        whole if np.all(np.abs(np.asarray(quotient - whole)) < 1e-15 * np.abs(whole)) else quotient
    )


def add_the_weight(changes: Iterable[Value]) -> bool:
    """Whether an input with these changes to the state adds only multiples of its weight."""
    return all(not change.constant and change.terms.keys() <= {"w"} for change in changes)


class Value:
    """``constant + sum(coefficient * variable)``, with the operators that statements use."""

    def __init__(self, block: Block, constant: float = 0.0, terms: Mapping[str, float] = {}):
        self.block = block
        self.constant: float = constant_of(constant)
        self.terms: dict[str, float] = {
            name: own for name, factor in terms.items() if (own := constant_of(factor)) != 0
        }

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
        plain = not self.constant and not other.constant  # so that dt*x*y/ms is whole if x*y is
        if len(self.terms) == len(other.terms) == 1 and (plain or self.block.expands):
            ((left, a),), ((right, b),) = self.terms.items(), other.terms.items()
            product = self.block.product(left, right).scaled(a * b)
            return product + self.scaled(other.constant) + other.varying.scaled(self.constant)
        return self.block.define(f"{self.block.name(self)} * {self.block.name(other)}")

    def __truediv__(self, other: Value) -> Value:
        if other.terms:
            return self.block.define(f"{self.block.name(self)} / {self.block.name(other)}")
        quotient = self.scaled(constant_of(np.divide(1.0, other.constant)))
        terms = {name: _snapped(factor) for name, factor in quotient.terms.items()}
        return Value(self.block, _snapped(quotient.constant), terms)

    def __floordiv__(self, other: Value) -> Value:
        return self.block.call("floor", (self - self % other) / other + Value(self.block, 0.5))

    def __mod__(self, other: Value) -> Value:
        return self.block.call("mod", self, other)

    def __pow__(self, other: Value) -> Value:
        power = other.constant
        if not self.terms and other.terms and np.all(np.asarray(self.constant) > 0):
            return self.block.call("exp", other.scaled(constant_of(np.log(self.constant))))
        if self.terms and not other.terms and isinstance(power, float):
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
            return Value(self.block, evaluate(tree, {"x": np.asarray(difference.constant)}, {}))
        if symbol == "!=" and self.block.is_condition(difference):
            return difference
        left, right = difference.varying, Value(self.block, -difference.constant)
        factor, *others = left.terms.values()
        if self.block.rescaled and not others and isinstance(factor, float) and factor > 0:
            left, right = left / Value(self.block, factor), right / Value(self.block, factor)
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
