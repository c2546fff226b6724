"""Judge from its generated statements whether a neuron's state stays in whole numbers."""

import ast
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikefront.codegen.lowering import Block
from spikefront.codegen.train_program import TrainProgram, train_program
from spikefront.codegen.values import Value
from spikefront.equations import Neuron
from spikefront.errors import ModelError

_ALWAYS_WHOLE = ("sf_ceil", "sf_floor", "sf_int", "sf_sign", "sf_truth")
_KEEP_WHOLE = ("sf_abs", "sf_clip", "sf_mod")
_LINE = re.compile(r"(?:const Real )?(\S+) = (?:.* \? (\S+) : )?(.*);")


@dataclass(frozen=True)
class IntegerForm:
    """A neuron whose variables, in SI units, start whole and stay whole at one time step."""

    neuron: Neuron
    dt_ms: float
    #: Whether ``on_input`` makes any weight whole. If not, the weights must be whole themselves.
    rounds_weights: bool

    def increments(self, weights: ArrayLike) -> dict[str, NDArray[np.int64]]:
        """Return what inputs of these weights add to each variable that they change."""
        code, weights = self.neuron.code, np.asarray(weights, float)
        if not self.rounds_weights and (weights != weights.round()).any():
            raise ModelError(f"{self.neuron.origin}: on_input: it needs whole weights.")
        scaled = np.append(weights, 1.0) * code.weight_scale  # a constant with a value for each
        constants = self.neuron.constants(self.dt_ms) | {"w": scaled}
        block = Block([], constants, self.neuron.definitions)
        for name in ("t", *code.initial):
            block.bind(name, name)
        block.run(code.on_input)
        found = {}
        for name in code.initial:
            if (change := block.values[name] - Value(block, 0.0, {name: 1.0})).terms:
                raise ModelError(
                    f"{self.neuron.origin}: on_input: it does more than add to {name}."
                )
            if change.constant:
                amounts = np.broadcast_to(np.asarray(change.constant), scaled.shape)[:-1]
                found[name] = amounts.astype(np.int64).reshape(weights.shape)
        return found


def integer_form(neuron: Neuron, dt_ms: float) -> IntegerForm | None:
    """Return the neuron's `IntegerForm`, or None if some step, input or reset may leave a fraction.

    Examples
    --------
    >>> integer_form(Neuron.load("loihi_lif"), 1.0).increments([2.4, -0.7])
    {'I': array([128, -64])}
    """
    if not all(value.is_integer() for value in neuron.code.initial.values()):
        return None
    program = train_program(neuron, [], dt_ms)
    state = {f"x[{index}]" for index in range(len(neuron.code.initial))}
    bodies = program.integrate, program.reset, program.receive
    if not all(_keeps_whole(program, lines, state, "w") for lines in bodies):
        return None
    return IntegerForm(neuron, dt_ms, _keeps_whole(program, program.receive, state))


def _keeps_whole(program: TrainProgram, lines: list[str], state: set[str], *given: str) -> bool:
    whole = {f"k[{i}]" for i, number in enumerate(program.constants) if number.is_integer()}
    whole |= {*state, *given, "n"}

    def is_whole(node: ast.expr) -> bool:
        match node:
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return is_whole(left) and is_whole(right)
            case ast.Call(ast.Name(name), arguments):
                keeps = name in _KEEP_WHOLE and all(map(is_whole, arguments))
                return keeps or name in _ALWAYS_WHOLE
        return ast.unparse(node) in whole

    for line in lines:
        name, *outcomes = filter(None, _LINE.findall(line)[0])
        if all(is_whole(ast.parse(outcome, mode="eval").body) for outcome in outcomes):
            whole.add(name)
        elif name in state:
            return False
    return True
