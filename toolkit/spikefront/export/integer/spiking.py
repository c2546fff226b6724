"""A linear neuron that fires again and again, as statements in whole numbers."""

import math
from typing import NamedTuple

import numpy as np

from spikefront.arrays import Floats
from spikefront.codegen.lowering import Block
from spikefront.codegen.program import LinearForm
from spikefront.codegen.values import Value
from spikefront.export.deployed import Deployed
from spikefront.export.integer.linear import powers_of
from spikefront.export.integer.whole import LIMIT

#: A variable's range is what it can reach in so many usual samples.
_HORIZON = 8


class Sums(NamedTuple):
    """The whole number that a neuron receives in a step."""

    #: The weight that 1 stands for.
    unit: float
    #: The largest that the state has room for, and the largest that can come.
    usual: int
    most: int


def linear_bodies(
    deployed: Deployed, form: LinearForm, pause: int, sums: Sums
) -> dict[str, list[str]]:
    """Return each function's lines. The state is the distance from rest, then when it may fire."""
    neuron, size = deployed.classifier.neuron, len(form.step)
    assert form.gain is not None
    frozen = np.isin([*neuron.code.initial], neuron.code.frozen)
    same, reset = np.eye(size, size + 1), _affine(deployed, neuron.code.reset)
    free = np.pad(form.step, ((0, 0), (0, 1)))
    held = _affine(deployed, f"{neuron.code.opening}\n{neuron.step()}")
    held[frozen] = same[frozen]
    powers = powers_of(form.step, _HORIZON * deployed.classifier.clock.n_steps)
    pushes = np.column_stack([form.gain * sums.unit * sums.usual, reset[:, -1], held[:, -1]])
    ranges = np.abs(powers @ pushes).sum(axis=(0, 2))
    ranges = np.maximum(ranges, np.abs(reset[:, :-1]) @ ranges)
    scale = LIMIT / 2 / np.where(ranges > 0, ranges, 1.0)

    def applied(matrix: Floats) -> list[str]:
        changed = np.flatnonzero((matrix != same).any(axis=1))
        sums = [_rounded(matrix[i] * scale[i] / [*scale, 1]) for i in changed]
        lines = [f"const int64_t a{i} = {text};" for i, text in zip(changed, sums, strict=True)]
        return lines + [f"x[{i}] = LIMITED(a{i});" for i in changed]

    # What arrives is cut to 38 bits, so that its product with a gain of 24 bits has room.
    cut, ready, receive = max(0, sums.most.bit_length() - 38), f"n >= x[{size}]", []
    for i in np.flatnonzero(form.gain):
        gain = form.gain[i] * sums.unit * scale[i] * 2**cut
        shift = int(np.clip(24 - math.frexp(gain)[1], 0, 62))
        whole = int(np.clip(round(math.ldexp(gain, shift)), -(2**24), 2**24))
        added = f"(((w >> {cut}) * {whole} + {2**shift // 2}) >> {shift})"
        receive.append(f"const int64_t a{i} = x[{i}] + {added};")
        receive.append(f"{f'if ({ready}) ' * int(frozen[i])}x[{i}] = LIMITED(a{i});")
    margin = _products(np.append(form.readout / scale, -form.level), 62)[0]
    integrate = applied(free)
    if pause > 1:
        inner = [["    " + line for line in applied(matrix)] for matrix in (free, held)]
        integrate = [f"if ({ready}) {{", *inner[0], "} else {", *inner[1], "}"]
    return {
        "integrate": integrate,
        "fires": [f"return {ready} && {margin} >{'=' * form.inclusive} 0;"],
        "receive": receive,
        "fire": [f"x[{size}] = n + {pause};"],
        "reset": applied(reset),
    }


def _affine(deployed: Deployed, statements: str) -> Floats:
    """Return what statements do to a refractory neuron: a matrix, and a column that is added."""
    neuron = deployed.classifier.neuron
    constants = neuron.constants(deployed.classifier.dt_ms) | {"not_refractory": 0.0}
    block, initial = Block([], constants, neuron.definitions), neuron.code.initial
    for name, first in {"t": 0.0, **initial}.items():
        block.bind(name, name, offset=first)
    block.run(statements)
    after = [block.values[name] - Value(block, first) for name, first in initial.items()]
    if any(value.terms.keys() - initial.keys() for value in after):
        raise deployed.refusal(
            f"the neuron {neuron.name!r}, which is not linear after a spike", "Leave out --integer."
        )
    return np.array(
        [[*(one.terms.get(name, 0.0) for name in initial), one.constant] for one in after]
    )


def _products(row: Floats, most_shift: int) -> tuple[str, int]:
    """Return C for ``row @ [*x, 1]`` times a power of 2 at which it fits, and that power."""
    largest = np.abs(row[:-1]).sum() + abs(row[-1]) / LIMIT
    shift = min(30 - math.frexp(largest)[1], most_shift)
    *factors, constant = (round(math.ldexp(value, shift)) for value in row)
    terms = [f"(int64_t)x[{j}] * {factor}" for j, factor in enumerate(factors) if factor]
    return " + ".join([*terms, str(constant)] if constant or not terms else terms), shift


def _rounded(row: Floats) -> str:
    text, shift = _products(row, 60)
    if shift < 0:
        raise AssertionError("A variable's range does not hold what the others give it.")
    return f"({text} + {2**shift // 2}) >> {shift}" if row[:-1].any() else str(round(row[-1]))
