"""Turn Brian2's statements into straight-line C, by running them on symbolic values.

The C that comes out holds no name or number of the user's, only ``k[i]``, generated names and
``sf_`` functions, so it suits scalars in C99 and vectors in C++ alike.
"""

import ast
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from spikefront.codegen import edges
from spikefront.codegen.values import Value
from spikefront.equations import noise, syntax
from spikefront.equations.arithmetic import ON_NUMBERS, evaluate
from spikefront.equations.synapse import EVENTS

_FOLDED = {**ON_NUMBERS, "pow": np.power, "mod": np.mod}
_ROUNDING = ("int", "floor", "ceil")
CURVES = syntax.FUNCTIONS.keys() - {*_ROUNDING, "abs", "clip", "sign"}
#: The parts of a model, which number their draws alike in all kernels. Each has room for any text.
_PARTS = ("opening", "recovery", "step", "threshold", "reset", "on_input", *EVENTS)
_DRAWS_IN_A_PART = 1 << 16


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
        constants: Mapping[str, Any],
        definitions: Iterable[syntax.Definition] = (),
        expands: bool = False,
    ):
        self.slots, self.expands = slots, expands
        self.lines: list[str] = []
        #: What each name of the model stands for at this point of the block.
        self.values = {name: Value(self, value) for name, value in constants.items()}
        #: For a condition such as ``a > b``, the value that is positive where it holds.
        self.margins: dict[str, Value] = {}
        #: Whether an edge, such as that of ``t > 5*ms``, needs the time in double precision.
        self.timed = False
        #: Whether variables have units of their own, which a comparison then divides out.
        self.rescaled = False
        self._shared = constants.keys() - {"not_refractory"} | {"t"}
        self._times = {"t"}
        self._draws = itertools.count()
        self._definitions = {definition.name: definition for definition in definitions}
        self._defined: dict[str, str] = {}
        self._tests: dict[str, str] = {}
        self._named: dict[object, str] = {}
        #: The two C variables of each product.
        self.factors: dict[str, list[str]] = {}

    def bind(self, name: str, variable: str, offset: float = 0.0, scale: float = 1.0) -> None:
        """Let the model's `name` stand for ``offset + scale * variable``, a C variable."""
        self.values[name] = Value(self, offset, {variable: scale})

    def run(self, statements: str, part: str = "") -> None:
        """Apply checked statements, or Brian2's own, to `values`.

        They begin the `part` of the model of that name, or else go on with the last.
        """
        self._begin(part)
        for statement in ast.parse(statements).body:
            assert isinstance(statement, ast.Assign | ast.AugAssign)
            name, tree = syntax.target_of(statement), statement.value
            if isinstance(statement, ast.AugAssign):
                tree = ast.BinOp(ast.Name(name), statement.op, tree)
            self.values[name] = self._assigned(name, tree)
            if name[0] != "_" and self._follows_time(tree):
                self._times.add(name)

    def value(self, expression: str, part: str = "") -> Value:
        """Return the value of a checked expression. A condition is 1 where it holds, else 0."""
        self._begin(part)
        return self.of_tree(ast.parse(expression, mode="eval").body)

    def of_tree(self, tree: ast.expr) -> Value:
        """Like `value`, for a syntax tree."""
        functions = {name: partial(self.call, name) for name in syntax.FUNCTIONS}
        with np.errstate(all="ignore"):
            number = partial(Value, self)
            value: Value = evaluate(tree, self.values, functions, number, self._special)
        return value

    def is_shared(self, tree: ast.expr) -> bool:
        """Whether `tree` is the same for all neurons."""
        return syntax.names_in(tree) <= self._shared and not noise.is_in(ast.unparse(tree))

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
            for name, factor in sorted(value.terms.items(), key=partial(self._place, value)):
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
        self.factors[name] = factors
        return Value(self, 0.0, {name: 1.0})

    def truth(self, test: str) -> Value:
        """Return the 0 or 1 of a C condition."""
        name = self._variable(f"sf_truth({test})")
        self._tests[name] = f"({test})"
        return Value(self, 0.0, {name: 1.0})

    def call(self, function: str, *arguments: Value) -> Value:
        """Return the value of one of `syntax.FUNCTIONS`, of ``pow`` or of ``mod``."""
        if function == "timestep":  # as brian2.core.functions.timestep
            time, dt = arguments
            return self.call("int", time / dt + Value(self, 1e-3))
        if function == "int" and self.is_condition(arguments[0]):
            return arguments[0]
        if any(argument.terms for argument in arguments):
            return self.define(f"sf_{function}({', '.join(map(self.name, arguments))})")
        constants = (np.asarray(argument.constant) for argument in arguments)
        return Value(self, _FOLDED[function](*constants))

    def _begin(self, part: str) -> None:
        if part:
            self._draws = itertools.count(_PARTS.index(part) * _DRAWS_IN_A_PART)

    def _special(self, node: ast.expr) -> Value | None:
        """Return the value of a subexpression's name, a draw or an edge, and None for all else."""
        unfolded = partial(edges.unfolded, self)
        match node:
            case ast.Name(name) if formula := self.formula(name):
                return self._assigned(name, formula)
            case ast.Call(ast.Name(name), []):
                return self.define(f"sf_{name}(noise, n, {next(self._draws)})")
            case ast.Call(ast.Name(name), [argument]) if name in _ROUNDING or (
                name == "sign" and self._follows_time(argument)
            ):
                value = self.call(name, unfolded(argument))
            case ast.BinOp(left, ast.Mod()):
                value = unfolded(left) % unfolded(node.right)
            case ast.BinOp(left, ast.FloorDiv()):
                value = unfolded(left) // unfolded(node.right)
            case ast.Compare(left, sign, [right]) if self._follows_time(node):
                gap = {"gap": edges.operation(ast.Sub, unfolded(left), unfolded(right))}
                test = ast.Compare(ast.Name("gap"), sign, [ast.Constant(0)])
                value = evaluate(test, gap, {})
            case _:
                return None
        self.timed |= not self._times.isdisjoint(self._read_by(node))
        return value

    def formula(self, name: str) -> ast.expr | None:
        """Return what a subexpression stands for, and None for any other name."""
        definition = self._definitions.get(name)
        return definition.expression if definition and not definition.is_state else None

    def _read_by(self, node: ast.AST) -> set[str]:
        """Return the names that `node` depends on. ``timestep`` is safe from rounding."""
        match node:
            case ast.Name(name):
                return self._read_by(formula) if (formula := self.formula(name)) else {name}
            case ast.Call(ast.Name("timestep")):
                return set()
        return set().union(*map(self._read_by, ast.iter_child_nodes(node)))

    def _follows_time(self, tree: ast.expr) -> bool:
        """Whether `tree` depends on the time, and on nothing that moves smoothly."""
        read = self._read_by(tree)
        moving = (line.name for line in self._definitions.values() if line.differential)
        return not read.isdisjoint(self._times) and read.isdisjoint(moving)

    def _assigned(self, name: str, tree: ast.expr) -> Value:
        """A time that is stored may later meet an edge, unless Brian2 or a curve has made it."""
        plain = not name.startswith("_") and CURVES.isdisjoint(self._read_by(tree))
        exactly = plain and self._follows_time(tree)
        with np.errstate(all="ignore"):
            return self.typed(name, edges.unfolded(self, tree) if exactly else self.of_tree(tree))

    def typed(self, name: str, value: Value) -> Value:
        """Return `value` as the variable `name` holds it, which may be whole or boolean."""
        unit = ast.unparse(self._definitions[name].unit) if name in self._definitions else ""
        if unit == "boolean":
            return value != 0
        return self.call("int", value) if unit == "integer" else value

    def _factored(self, value: Value) -> Value:
        """Return ``a*x + b*x*y + rest`` as ``x*(a + b*y) + rest``, which takes fewer operations."""
        factors = {name: self.factors.get(name, [name]) for name in value.terms}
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

    def _place(self, value: Value, term: tuple[str, float]) -> tuple[int, bool]:
        """A term without a factor spares a product at the start of a sum, and time at its end."""
        made = list(self._defined.values())
        age = made.index(term[0]) if term[0] in made else -1
        return age, bool(term[1] == 1) == bool(value.constant)

    def _slot(self, number: float) -> str:
        self.slots.append(number)
        return f"k[{len(self.slots) - 1}]"

    def _variable(self, code: str) -> str:
        if code not in self._defined:
            self._defined[code] = f"a{len(self._defined)}"
            self.lines.append(f"const Real {self._defined[code]} = {code};")
        return self._defined[code]


def draws_in(*bodies: list[str]) -> bool:
    """Whether any of these lists of lines reads the key ``noise``."""
    return any("(noise," in line for lines in bodies for line in lines)
