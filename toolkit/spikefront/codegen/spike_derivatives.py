"""The derivatives of a neuron on its way to its first spike, as C statements."""

from dataclasses import dataclass

from spikefront.codegen.derivatives import backward
from spikefront.codegen.lowering import Block
from spikefront.codegen.program import Program, first_spike_program
from spikefront.equations import Neuron


@dataclass(frozen=True)
class SpikeDerivatives:
    """A `Program`, and statements that take ``g[i]``, a derivative by ``x[i]``, back through it."""

    program: Program
    #: The program's constants, and those of `margins`.
    constants: list[float]
    #: These set ``m[j]`` for each comparison of the threshold, positive where it holds.
    margins: list[str]
    n_margins: int
    integrate_back: list[str]
    #: These also set ``by_w``.
    receive_back: list[str]
    #: These set ``g`` from ``by[j]``, the derivative by each margin.
    margins_back: list[str]


def spike_derivatives(neuron: Neuron, dt_ms: float) -> SpikeDerivatives:
    """Differentiate the statements that take a neuron without noise to its first spike."""
    program, constants = first_spike_program(neuron, dt_ms, centred=True), neuron.constants(dt_ms)
    block = Block([*program.constants], constants | {"not_refractory": 1.0}, neuron.definitions)
    block.bind("t", "n", scale=constants["dt"])
    for index, (name, first) in enumerate(neuron.code.initial.items()):
        block.bind(name, f"x[{index}]", offset=first)
    block.value(neuron.code.threshold)
    margins = list(block.margins.values())
    block.store({f"m[{index}]": margin for index, margin in enumerate(margins)})
    seeds = {f"m[{index}]": f"by[{index}]" for index in range(len(margins))}
    state = {f"x[{index}]": f"g[{index}]" for index in range(len(program.initial))}
    return SpikeDerivatives(
        program=program,
        constants=block.slots,
        margins=block.lines,
        n_margins=len(margins),
        integrate_back=backward(program.integrate, state, state),
        receive_back=backward(program.receive, state, {**state, "w": "by_w"}),
        margins_back=backward(block.lines, seeds, state),
    )
