"""The derivatives of a neuron that fires again and again, as C statements."""

from dataclasses import dataclass

from spikefront.codegen.derivatives import RESULT, backward
from spikefront.codegen.train_program import TrainProgram


@dataclass(frozen=True)
class TrainDerivatives:
    """Statements that take ``g[i]``, a derivative by ``x[i]``, from after a part to before it."""

    integrate: list[str]
    reset: list[str]
    #: These also set ``by_w``.
    receive: list[str]
    #: These add what comes of ``by``, the derivative by the margin.
    margin: list[str]
    #: These set each ``g[i]`` to the derivative of ``x[i]`` after a step by itself before.
    own_growth: list[str]


def train_derivatives(program: TrainProgram) -> TrainDerivatives:
    """Differentiate the statements of `program`."""
    state = {f"x[{index}]": f"g[{index}]" for index in range(len(program.initial))}
    growths = (backward(program.integrate, {x: "splat(1)"}, {x: g}) for x, g in state.items())
    return TrainDerivatives(
        integrate=backward(program.integrate, state, state),
        reset=backward(program.reset, state, state),
        receive=backward(program.receive, state, {**state, "w": "by_w"}),
        margin=backward(program.margin, {**state, RESULT: "by"}, state),
        own_growth=[line for lines in growths for line in ("{", *lines, "}")],
    )
