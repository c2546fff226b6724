"""A neuron as C statements, from its start to its first spike."""

from dataclasses import dataclass

import numpy as np

from spikefront.arrays import Floats
from spikefront.codegen.lowering import Block
from spikefront.codegen.values import Value, add_the_weight
from spikefront.equations.neuron import Neuron
from spikefront.errors import ModelError


@dataclass(frozen=True)
class LinearForm:
    """A stable linear neuron that rests below its threshold, with ``x`` its distance from rest."""

    #: One time step is ``x = step @ x``.
    step: Floats
    #: The neuron fires when ``readout @ x`` reaches `level`.
    readout: Floats
    level: float
    #: Whether `level` itself is enough, or must be passed.
    inclusive: bool
    #: An input is ``x += w * gain``; None if it does anything else.
    gain: Floats | None

    def readouts(self, n_steps: int) -> Floats:
        """Return the rows ``readout @ step**n``, for n from 0 to `n_steps`."""
        rows, power = self.readout[None], self.step
        while len(rows) <= n_steps:
            rows, power = np.vstack([rows, rows @ power]), power @ power
        return rows[: n_steps + 1]


@dataclass(frozen=True)
class Program:
    """C statements on the state ``x[i]``, the constants ``k[i]`` and the step number ``n``.

    They use the type ``Real`` and functions named ``sf_``, which the surrounding file defines.
    """

    #: The name of each ``x[i]``, and its first value.
    variables: list[str]
    initial: list[float]
    constants: list[float]
    integrate: list[str]
    #: The last line returns the condition.
    threshold: list[str]
    #: These also read the weight ``w``.
    receive: list[str]
    #: Whether the inputs of one step act like one input with the sum of their weights.
    additive: bool
    linear: LinearForm | None
    #: Whether single precision would put a time on the wrong side of an edge.
    timed: bool


def first_spike_program(neuron: Neuron, dt_ms: float, centred: bool = False) -> Program:
    """Return the statements that take `neuron` to its first spike.

    If `centred`, and always for a linear neuron, each variable is held as its distance from its
    first value, which saves digits in single precision.
    """
    program = _program(neuron, dt_ms, centred=True)
    return program if centred or program.linear else _program(neuron, dt_ms, centred=False)


def _program(neuron: Neuron, dt_ms: float, centred: bool) -> Program:
    code, slots, constants = neuron.code, list[float](), neuron.constants(dt_ms)
    origin = {name: value if centred else 0.0 for name, value in code.initial.items()}
    state = {name: f"x[{index}]" for index, name in enumerate(origin)}

    blocks: list[Block] = []

    def new_block() -> Block:
        block = Block(slots, constants | {"not_refractory": 1.0}, neuron.definitions, centred)
        block.bind("t", "n", scale=constants["dt"])
        block.bind("w", "w", scale=code.weight_scale)
        for name, variable in state.items():
            block.bind(name, variable, offset=origin[name])
        blocks.append(block)
        return block

    def applied(statements: str) -> tuple[list[str], list[Value]]:
        block = new_block()
        block.run(statements)
        after = {state[name]: block.values[name] - Value(block, origin[name]) for name in state}
        block.store(after)
        return block.lines, list(after.values())

    integrate, stepped = applied(code.step)
    if np.isnan(slots).any() or not all(np.isfinite([*v.terms.values()]).all() for v in stepped):
        raise ModelError(
            f"{neuron.origin}: method: with these parameters, {code.method!r} divides by zero or "
            "overflows. Change them, or the method."
        )
    receive, received = applied(code.on_input)
    block = new_block()
    additive = add_the_weight(
        after - Value(block, 0.0, {before: 1.0})
        for before, after in zip(state.values(), received, strict=True)
    )
    gain = np.array([after.terms.get("w", 0.0) for after in received]) if additive else None
    condition = block.value(code.threshold)
    test = block.test(condition)
    margin = block.margins.get(next(iter(condition.terms), ""))
    return Program(
        variables=list(state),
        initial=[code.initial[name] - origin[name] for name in state],
        constants=slots,
        integrate=integrate,
        threshold=[*block.lines, f"return {test};"],
        receive=receive,
        additive=additive,
        timed=any(block.timed for block in blocks),
        linear=_linear_form(list(state.values()), stepped, gain, margin, "=" in test)
        if centred
        else None,
    )


def _linear_form(
    state: list[str],
    stepped: list[Value],
    gain: Floats | None,
    margin: Value | None,
    inclusive: bool,
) -> LinearForm | None:
    def matrix(values: list[Value]) -> Floats | None:
        if any(value.constant or value.terms.keys() - state for value in values):
            return None
        return np.array([[value.terms.get(name, 0.0) for name in state] for value in values])

    if margin is None or margin.constant >= 0:
        return None
    step, readout = matrix(stepped), matrix([margin.varying])
    if step is None or readout is None or np.abs(np.linalg.eigvals(step)).max() > 1 + 1e-12:
        return None
    return LinearForm(step, readout[0], -margin.constant, inclusive, gain)
