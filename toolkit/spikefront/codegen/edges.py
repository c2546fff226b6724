"""Arithmetic before an edge, such as ``int`` or ``%``, rounded just as Brian2 rounds it.

Times and whole numbers land exactly on edges, where the last bit decides: in Brian2, ``int(t/dt)``
is not always the step's number. So nothing is folded here. Terms are taken in the order of Brian2's
``codegen.optimisation.collect``: numbers, then what all neurons share, then the rest.
"""

import ast
import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from spikefront.codegen.values import Value

if TYPE_CHECKING:
    from spikefront.codegen.lowering import Block

#: An operator and its inverse, and the number that changes nothing.
_SUMS, _PRODUCTS = (ast.Add, ast.Sub, 0.0), (ast.Mult, ast.Div, 1.0)
_ON_NUMBERS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.divide,
}


def unfolded(block: Block, tree: ast.expr) -> Value:
    """Return the value of `tree`, computed one operation after another."""
    match tree:
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            return _collected(block, tree, *_SUMS)
        case ast.BinOp(op=ast.Mult() | ast.Div()):
            return _collected(block, tree, *_PRODUCTS)
        case ast.Name(name) if formula := block.formula(name):
            return block.typed(name, unfolded(block, formula))
        case ast.UnaryOp(ast.USub(), operand):
            return -unfolded(block, operand)
        case ast.Call(ast.Name(name), [_, *_] as arguments) if name != "timestep":
            return block.call(name, *(unfolded(block, argument) for argument in arguments))
    return block.of_tree(tree)


def operation(kind: type, left: Value, right: Value) -> Value:
    """Return the rounded result of one of the four basic operators."""
    block = left.block
    if not left.terms and not right.terms:
        return Value(block, _ON_NUMBERS[kind](left.constant, right.constant))
    if kind in (ast.Mult, ast.Div):
        if not right.terms and np.all(np.abs(np.frexp(np.asarray(right.constant))[0]) == 0.5):
            return left.scaled(_ON_NUMBERS[kind](1.0, right.constant))  # a power of 2 is exact
        symbol = "*" if kind is ast.Mult else "/"
        return block.define(f"{block.name(left)} {symbol} {block.name(right)}")
    # A compiler may fuse a sum with the products before it. These factors of 1 take their place.
    one, sign = (block.name(Value(block, x)) for x in (1.0, 1.0 if kind is ast.Add else -1.0))
    return block.define(f"{one} * {block.name(left)} + {sign} * {block.name(right)}")


def _collected(block: Block, tree: ast.expr, forward: type, inverse: type, none: float) -> Value:
    terms, number = list(_terms(tree, forward, inverse)), Value(block, none)
    for kind, inverted in ((forward, False), (inverse, True)):
        for term in (t for t, sign in terms if sign == inverted and isinstance(t, ast.Constant)):
            number = operation(kind, number, block.of_tree(term))
    result = None if number.constant == none else number
    for shared in (True, False):
        for kind, inverted in ((forward, False), (inverse, True)):
            group = [
                unfolded(block, term)
                for term, sign in _without_pairs(terms)
                if not isinstance(term, ast.Constant)
                and (sign, block.is_shared(term)) == (inverted, shared)
            ]
            if group:
                joined = reduce(lambda left, right: operation(forward, left, right), group)
                first = result is None and not inverted
                result = joined if first else operation(kind, result or number, joined)
    return result or number


def _terms(
    tree: ast.expr, forward: type, inverse: type, inverted: bool = False
) -> Iterator[tuple[ast.expr, bool]]:
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, (forward, inverse)):
        yield from _terms(tree.left, forward, inverse, inverted)
        yield from _terms(tree.right, forward, inverse, inverted != isinstance(tree.op, inverse))
    else:
        yield tree, inverted


def _without_pairs(terms: list[tuple[ast.expr, bool]]) -> list[tuple[ast.expr, bool]]:
    """Cancel each name that is also taken away, as ``ms`` in ``t * ms / ms``."""
    kept: dict[tuple[object, bool, int], tuple[ast.expr, bool]] = {}
    for place, (term, inverted) in enumerate(terms):
        name = term.id if isinstance(term, ast.Name) else term
        if partner := next((key for key in kept if key[:2] == (name, not inverted)), None):
            del kept[partner]
        else:
            kept[name, inverted, place] = term, inverted
    return list(kept.values())
