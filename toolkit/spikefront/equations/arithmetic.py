"""Evaluate a checked syntax tree, on any values that have Python's operators."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from spikefront.equations import syntax

_OPERATIONS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Not: lambda value: value == 0,
    ast.And: lambda left, right: (left != 0) & (right != 0),
    ast.Or: lambda left, right: (left != 0) | (right != 0),
}
_NOT_IN_NUMPY: dict[str, Callable[..., Any]] = {
    "int": lambda x: np.trunc(1.0 * x),
    "exprel": lambda x: np.where(x == 0, 1.0, np.expm1(x) / x),
    "timestep": lambda time, dt: np.trunc(time / dt + 1e-3),
}
#: Each function of equations, on NumPy's numbers and arrays.
ON_NUMBERS = {name: _NOT_IN_NUMPY.get(name) or getattr(np, name) for name in syntax.FUNCTIONS}


def number_of(expression: str | ast.expr, names: Mapping[str, Any]) -> Any:
    """Return the value of a checked expression of numbers or arrays. It may be infinite or NaN."""
    tree = ast.parse(expression, mode="eval").body if isinstance(expression, str) else expression
    values = {name: np.asarray(names[name], float) for name in syntax.names_in(tree)}
    with np.errstate(all="ignore"):
        return 1.0 * evaluate(tree, values, ON_NUMBERS, np.float64)


def evaluate(
    tree: ast.expr,
    names: Mapping[str, Any],
    functions: Mapping[str, Callable[..., Any]],
    number: Callable[[float], Any] = float,
    special: Callable[[ast.expr], Any] = lambda _: None,
) -> Any:
    """Return the value of `tree`, in which `number` makes a value of each literal.

    `special` is asked first for each part, and returns None to leave it to the operators.
    """

    def value(node: ast.expr) -> Any:
        if (found := special(node)) is not None:
            return found
        match node:
            case ast.Constant(int() | float() as literal):
                return number(literal)
            case ast.Name(name):
                return names[name]
            case ast.Call(ast.Name(name), arguments):
                return functions[name](*map(value, arguments))
            case ast.UnaryOp(operation, operand):
                return _OPERATIONS[type(operation)](value(operand))
            case ast.BinOp(left, operation, right) | ast.Compare(left, [operation], [right]):
                return _OPERATIONS[type(operation)](value(left), value(right))
            case ast.BoolOp(operation, operands):
                return reduce(_OPERATIONS[type(operation)], map(value, operands))
        raise TypeError(f"{ast.unparse(node)!r} has not been checked.")

    return value(tree)
