"""A neuron as C statements, from its start to its first spike."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from spikefront.arrays import Floats
from spikefront.codegen.by_set import constant_of, table_of
from spikefront.codegen.lowering import CURVES, Block, draws_in
from spikefront.codegen.values import Value, add_the_weight
from spikefront.equations.neuron import Neuron
from spikefront.equations.parameters import ParameterSets
from spikefront.errors import ModelError

#: With more sets of parameter values, finding their linear forms would cost more than it saves.
_MOST_LINEAR_SETS = 256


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
    A noisy neuron's also read the key ``noise``. Numbers that differ between sets are a `BySet`.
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
    #: If not, but an input adds amounts that follow from its weight alone: the i of those ``x[i]``.
    channels: list[int]
    #: One for each set of parameter values, or none unless all are linear.
    linear_forms: list[LinearForm]
    #: Whether single precision would put a time on the wrong side of an edge.
    timed: bool
    #: ``w`` is a terminal's weight times this.
    weight_factor: float
    #: Units for some of ``x[i]`` and ``w`` in which terms of the equations have a factor of 1.
    handy_units: dict[str, float]

    @property
    def linear(self) -> LinearForm | None:
        """The matrices of a linear neuron with one set of parameter values."""
        return self.linear_forms[0] if len(self.linear_forms) == 1 else None

    @property
    def noisy(self) -> bool:
        """Whether noise acts before the first spike."""
        return draws_in(self.integrate, self.threshold, self.receive)

    @property
    def clocked(self) -> bool:
        """Whether any statement reads the step number."""
        lines = (*self.integrate, *self.threshold, *self.receive)
        return any(re.search(r"\bn\b", line) for line in lines)

    @property
    def costly_input(self) -> bool:
        """Whether an input computes a curve, such as ``exp``."""
        return _n_curves(self.receive) > 0

    @property
    def work(self) -> int:
        """Roughly what a step costs, in statements. A curve or a division counts for ten."""
        n_slow = _n_curves(self.integrate) + sum(" / " in line for line in self.integrate)
        return len(self.integrate) + 10 * n_slow

    @property
    def wanders(self) -> bool:
        """Whether noise also acts on a neuron that has had no input."""
        return draws_in(self.integrate, self.threshold) and not self.linear_forms


def _n_curves(lines: list[str]) -> int:
    return sum(f"sf_{name}(" in line for line in lines for name in (*CURVES, "pow"))


def first_spike_program(
    neuron: Neuron, dt_ms: float, centred: bool = False, sets: ParameterSets | None = None
) -> Program:
    """Return the statements that take `neuron` to its first spike.

    If `centred`, and always for a linear neuron, each variable is held as its distance from its
    first value, which saves digits in single precision.
    """
    program = _program(neuron, dt_ms, True, sets)
    return program if centred or program.linear_forms else _program(neuron, dt_ms, False, sets)


def cheapest_program(neuron: Neuron, dt_ms: float) -> Program:
    """Like a centred `first_spike_program`, in units that spare a nonlinear neuron products."""
    plain = _program(neuron, dt_ms, True, None)
    if plain.linear_forms:
        return plain
    scaled = _program(neuron, dt_ms, True, None, plain.handy_units)
    return min(plain, scaled, key=lambda one: str([one.integrate, one.receive]).count("*"))


def _program(
    neuron: Neuron,
    dt_ms: float,
    centred: bool,
    sets: ParameterSets | None,
    units: Mapping[str, float] = {},
) -> Program:
    code, slots, constants = neuron.code, list[float](), neuron.constants(dt_ms, sets)
    initial, n_sets = neuron.first_values(sets), len(sets) if sets else 1
    origin = {name: value if centred else 0.0 for name, value in initial.items()}
    state = {name: f"x[{index}]" for index, name in enumerate(origin)}
    blocks: list[Block] = []

    def new_block() -> Block:
        block = Block(slots, constants | {"not_refractory": 1.0}, neuron.definitions, centred)
        block.rescaled = bool(units)
        block.bind("t", "n", scale=constants["dt"])
        block.bind("w", "w", scale=code.weight_scale * units.get("w", 1.0))
        for name, variable in state.items():
            block.bind(name, variable, origin[name], units.get(variable, 1.0))
        blocks.append(block)
        return block

    def applied(**parts: str) -> tuple[list[str], list[Value]]:
        block = new_block()
        for part, statements in parts.items():
            block.run(statements, part)
        after = {state[name]: block.values[name] - Value(block, origin[name]) for name in state}
        after |= {x: after[x] / Value(block, unit) for x, unit in units.items() if x in after}
        block.store(after)
        return block.lines, list(after.values())

    integrate, stepped = applied(opening=code.opening, step=neuron.step(sets))
    factors = table_of([factor for value in stepped for factor in value.terms.values()], n_sets)
    if np.isnan(table_of(slots, n_sets)).any() or not np.isfinite(factors).all():
        raise ModelError(
            f"{neuron.origin}: method: with these parameters, {code.method!r} divides by zero or "
            "overflows. Change them, or the method."
        )
    receive, received = applied(on_input=code.on_input)
    block = new_block()
    changes = [
        after - Value(block, 0.0, {before: 1.0})
        for before, after in zip(state.values(), received, strict=True)
    ]
    additive = add_the_weight(changes)
    gain = [after.terms.get("w", 0.0) for after in received] if additive else None
    condition = block.value(code.threshold, "threshold")
    test = block.test(condition)
    margin = block.margins.get(next(iter(condition.terms), ""))
    return Program(
        variables=list(state),
        initial=[constant_of(initial[name] - origin[name]) for name in state],
        constants=slots,
        integrate=integrate,
        threshold=[*block.lines, f"return {test};"],
        receive=receive,
        additive=additive,
        channels=[] if additive else _channels(changes, receive),
        timed=any(block.timed for block in blocks),
        weight_factor=1 / units.get("w", 1.0),
        handy_units={}
        if sets
        else _handy_units([*state.values()], stepped, gain, " ".join([*block.lines, test])),
        linear_forms=_linear_forms([*state.values()], stepped, gain, margin, "=" in test, n_sets)
        if centred and margin is not None and n_sets <= _MOST_LINEAR_SETS
        else [],
    )


def _channels(changes: list[Value], lines: list[str]) -> list[int]:
    """Return the places of the `changes`, or none if any reads the state, the time or noise."""
    read = {name for change in changes for name in change.terms}
    for line in reversed(lines):
        if (defined := re.match(r"const Real (\w+) = (.*)", line)) and defined[1] in read:
            read.update(re.findall(r"\w+", defined[2]))
    if any(name in ("x", "n") or name.startswith("x[") for name in read):
        return []
    return [place for place, change in enumerate(changes) if change.terms or change.constant]


def _handy_units(
    state: list[str], stepped: list[Value], gain: list[float] | None, threshold: str
) -> dict[str, float]:
    """Go from the variables that the `threshold` reads to those that feed them."""
    known = [name for name in state if name in threshold]
    units: dict[str, float] = {}
    for fed in known:
        value = stepped[state.index(fed)]
        for name, factor in value.terms.items():
            if value.block.factors.get(name) == [fed, fed] and factor > 0:
                units.setdefault(fed, 1 / factor)
        for name, factor in value.terms.items():
            if name in state and name not in known:
                units[name] = units.get(fed, 1.0) / factor
                known.append(name)
    for name, factor in zip(state, gain or (), strict=False):
        if factor:
            units["w"] = units.get(name, 1.0) / factor
    return units


def _linear_forms(
    state: list[str],
    stepped: list[Value],
    gain: list[Any] | None,
    margin: Value,
    inclusive: bool,
    n_sets: int,
) -> list[LinearForm]:
    values = [*stepped, margin.varying]
    if any(value.constant or value.terms.keys() - state for value in values):
        return []
    factors = [value.terms.get(name, 0.0) for value in values for name in state]
    matrices = table_of(factors, n_sets).T.reshape(n_sets, len(values), len(state))
    (levels,) = table_of([-margin.constant], n_sets)
    if not levels.min() > 0 or np.abs(np.linalg.eigvals(matrices[:, :-1])).max() > 1 + 1e-12:
        return []
    gains = [None] * n_sets if gain is None else list(table_of(gain, n_sets).T)
    return [
        LinearForm(matrix[:-1].copy(), matrix[-1].copy(), level, inclusive, own)
        for matrix, level, own in zip(matrices, levels.tolist(), gains, strict=True)
    ]
