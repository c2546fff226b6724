"""Evaluate a checked syntax tree, on any values that have Python's operators."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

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


def evaluate(
    tree: ast.expr,
    names: Mapping[str, Any],
    functions: Mapping[str, Callable[..., Any]],
    number: Callable[[float], Any] = float,
) -> Any:
    """Return the value of `tree`, in which `number` makes a value of each literal."""

    def value(node: ast.expr) -> Any:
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
