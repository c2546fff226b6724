"""Turn Brian2's statements into straight-line C, by running them on symbolic values.

The C that comes out holds no name or number of the user's, only ``k[i]``, generated names and
``sf_`` functions, so it suits scalars in C99 and vectors in C++ alike.
"""

import ast
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from spikefront.codegen.values import Value
from spikefront.equations import syntax
from spikefront.equations.arithmetic import evaluate

_FOLDED: dict[str, Callable[..., Any]] = {
    "int": np.trunc,
    "exprel": lambda x: np.expm1(x) / x if x else 1.0,
    "pow": np.power,
}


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
