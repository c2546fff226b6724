"""A network in the terms of PyNN: a standard cell, and weights and delays in its units."""

import math
import warnings
from dataclasses import replace
from typing import Any

from spikefront.export.cells import Cell, NoStandardCell, standard_cell
from spikefront.export.deployed import Deployed
from spikefront.signals import SignalEncoder

#: NEST counts time in these. A network whose step is no multiple runs slower, in `_USUAL_STEP_MS`.
_TIC_MS, _USUAL_STEP_MS = 0.001, 0.1
#: PyNN 0.13 cannot set the first potential of IF_curr_delta on NEST, so it rests at NEST's own.
_NEST_START_MV = -70.0
_CELLS = "IF_curr_exp, IF_curr_alpha, IF_curr_delta, IF_cond_exp, IF_cond_alpha and Izhikevich"


def pynn_values(deployed: Deployed) -> dict[str, Any]:
    """Return what the script's template needs, or refuse what PyNN has no standard form for."""
    classifier = deployed.classifier
    neuron, dt_ms, once = classifier.neuron, classifier.dt_ms, classifier.readout.ONCE
    for model in classifier.models[1:]:
        raise deployed.refusal(f"the synapse model {model.name!r}")
    if classifier.readout.SUMS and SignalEncoder.of(classifier.coding).graded:
        raise deployed.refusal(
            "graded inputs, only spikes", "Search with hardware that has spike_inputs = true."
        )
    on_tics = math.isclose(dt_ms / _TIC_MS, round(dt_ms / _TIC_MS))
    step_ms = dt_ms if on_tics else _USUAL_STEP_MS
    try:
        cell = standard_cell(neuron, dt_ms, once)
        if cell.tau_ms and cell.receptors[0].shape == "delta":
            moved = (_NEST_START_MV - cell.rest + v for v in (cell.threshold, cell.reset))
            cell = replace(cell, rest=_NEST_START_MV, threshold=next(moved), reset=next(moved))
        kind, parameters = _parameters(cell, dt_ms, step_ms, classifier.clock.n_steps * once)
    except NoStandardCell as reason:
        raise deployed.refusal(
            f"the neuron {neuron.name!r}, since {reason}. It knows the cells {_CELLS}"
        ) from None
    if (
        cell.izhikevich
        and once
        and any(t[0] >= classifier.network.n_inputs for t in deployed.plain)
    ):
        raise deployed.refusal("a hidden Izhikevich neuron that fires only once")
    if neuron.code.method != "exact" or cell.izhikevich or "cond" in kind:
        warnings.warn(
            f"PyNN's simulators step {kind} in their own way, not as Brian2's "
            f"{neuron.code.method!r} does. That can move a spike, so compare the script's classes "
            "with those of predict.",
            stacklevel=3,
        )
    # PyNN tests the threshold after a jump, and Brian2 after the step that follows it.
    jumps = kind == "IF_curr_delta"
    decay = math.exp(-dt_ms / cell.tau_ms) if jumps and cell.tau_ms else 1.0
    depth = [0] * classifier.network.n_neurons
    for source, target, *_ in deployed.firing:
        depth[target] = max(depth[target], depth[source] + 1)
    initial = {"v": cell.rest} | (
        {"u": cell.izhikevich["b"] * cell.rest} if cell.izhikevich else {}
    )
    return {
        "kind": kind,
        "parameters": {name: _tidy(value) for name, value in parameters.items()},
        "initial": {name: _tidy(value) for name, value in initial.items()},
        "gains": [_tidy(receptor.gain * decay) for receptor in cell.receptors],
        "step_ms": step_ms,
        "lag": depth,
        "extra_delay": int(jumps),
    }


def _parameters(
    cell: Cell, dt_ms: float, step_ms: float, hold: int
) -> tuple[str, dict[str, float]]:
    """Return the name of PyNN's cell and its parameters. It is refractory for `hold` or more."""
    excitation, slower = cell.receptors[0], step_ms / dt_ms
    if cell.tau_ms is None:
        if slower != 1:
            raise NoStandardCell(f"Izhikevich's needs a step that is a multiple of {_TIC_MS} ms")
        return "Izhikevich", cell.izhikevich | {"c": cell.reset, "i_offset": 0.0}
    jumps = excitation.shape == "delta"
    if jumps and not math.isclose(cell.reset, cell.rest, abs_tol=1e-9):
        raise NoStandardCell("its inputs are jumps, and its reset is not to its rest")
    parameters = {
        "cm": slower,
        "tau_m": cell.tau_ms * slower,
        "v_rest": cell.rest,
        "v_thresh": cell.threshold,
        "v_reset": cell.reset,
        # Brian2 counts the spike's own step as refractory.
        "tau_refrac": max(hold, cell.pause - 1 + jumps) * step_ms,
        "i_offset": 0.0,
    }
    for suffix, receptor in () if jumps else zip("EI", cell.receptors, strict=True):
        parameters[f"tau_syn_{suffix}"] = receptor.tau_ms * slower
        if receptor.reversal is not None:
            parameters[f"e_rev_{suffix}"] = receptor.reversal
    return f"IF_{'curr' if excitation.reversal is None else 'cond'}_{excitation.shape}", parameters


def _tidy(value: float) -> float:
    return float(f"{value:.12g}") + 0.0
