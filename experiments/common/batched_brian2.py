"""The baseline of the benchmarks: stock Brian2, written to be as fast as we know how.

All networks and samples are one Brian2 network, with live neurons only, on one clock. There is no
monitor and no refractory bookkeeping. Neurons lie sample by sample and synapses in the order of
their source, so that each spike touches memory that is close together.
"""

import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import spikefront as sf
from common import Floats
from common.stock import stock_brian2
from spikefront.simulation import Clock, stock_namespace


class Timed(NamedTuple):
    """Output spikes as from `Simulator.first_spikes`, and the least CPU time of the loop alone."""

    spikes_ms: Floats
    loop_s: float


@dataclass(frozen=True)
class BatchedBrian2:
    """First spikes on Brian2's ``"cython"``, ``"cpp_standalone"`` or ``"numpy"`` target."""

    neuron: sf.Neuron
    clock: Clock
    target: str
    precision: str = "double"

    def run(
        self,
        networks: Sequence[sf.Network],
        input_ms: Floats,
        repeats: int = 1,
        folder: Path | None = None,
    ) -> Timed:
        """Simulate `repeats` times. Standalone code is built in `folder`, where it can stay."""
        population = sf.Population.of(networks).pruned()
        with stock_brian2(self.target, self.precision) as b2:
            duration = self.clock.duration_ms * b2.ms
            if self.target == "cpp_standalone":
                network = self._network(b2, population, input_ms)
                seconds = _run_standalone(b2.device, network, duration, repeats, folder)
            else:
                seconds = []
                for _ in range(repeats):
                    network = self._network(b2, population, input_ms)
                    seconds.append(_run_in_process(network, duration))
            # Single precision holds a time only to within a small part of a step.
            steps = np.round(1e3 * network["neurons"].fired_at_[:].astype(float) / self.clock.dt_ms)
            fired_ms = steps.reshape(len(input_ms), -1) * self.clock.dt_ms
            if self.target == "cpp_standalone":
                # Hundreds of megabytes that the next build writes again.
                for data in ("static_arrays", "results"):
                    shutil.rmtree(Path(b2.device.project_dir, data))
        outputs_ms = fired_ms[:, population.output_neurons].transpose(1, 0, 2)
        return Timed(np.where(outputs_ms < 0, np.nan, outputs_ms), min(seconds))

    def _network(self, b2: Any, population: sf.Population, input_ms: Floats) -> Any:
        code, n_neurons = self.neuron.code, int(population.neuron_starts[-1])
        clock = b2.Clock(self.clock.dt_ms * b2.ms, name="steps")
        # Fixed names keep the generated code the same, so that Brian2's caches serve.
        shared = {"clock": clock, "namespace": stock_namespace(b2, code.parameters)}
        equations, reset, initial = _firing_once(b2, self.neuron)
        neurons = b2.NeuronGroup(
            n_neurons * len(input_ms),
            equations,
            method=code.method,
            threshold=code.threshold,
            reset=reset,
            name="neurons",
            **shared,
        )
        neurons.set_states(initial, units=False)
        # Brian2 floors a generator's times, so each is given in the middle of its step.
        times = (self.clock.steps(input_ms).ravel() + 0.5) * clock.dt
        inputs = b2.SpikeGeneratorGroup(
            times.size, np.arange(times.size), times, clock=clock, name="inputs"
        )
        network = b2.Network(inputs, neurons, name="batch")

        samples = np.arange(len(input_ms), dtype=np.int32)[:, None]
        inner, target = map(population.through, (population.source, population.target))
        delay = self.clock.steps(population.delay_ms)
        for group, size, source, own in (
            (inputs, population.n_inputs, population.source, inner < 0),
            (neurons, n_neurons, inner, inner >= 0),
        ):
            order = np.lexsort((target, delay, source))
            if len(rows := order[own[order]]):
                model, name = f"w : {code.weight_dimension} (constant)", f"from_{group.name}"
                synapses = b2.Synapses(group, neurons, model, code.on_input, name=name, **shared)
                synapses.connect(
                    i=(samples * size + source[rows].astype(np.int32)).ravel(),
                    j=(samples * n_neurons + target[rows].astype(np.int32)).ravel(),
                )
                synapses.w_ = np.tile(population.weight[rows] * code.weight_scale, len(samples))
                synapses.delay = np.tile(delay[rows], len(samples)) * clock.dt
                network.add(synapses)
        return network


def agreement(ours_ms: Floats, theirs_ms: Floats) -> float:
    """Return the share of the spikes of either side that fall on the same step on the other."""
    fired = ~(np.isnan(ours_ms) & np.isnan(theirs_ms))
    return float(np.isclose(ours_ms, theirs_ms, rtol=0, atol=1e-6)[fired].mean())


def _firing_once(b2: Any, neuron: sf.Neuron) -> tuple[str, str, dict[str, float]]:
    """Return equations, a reset and first values with which a neuron fires only once.

    A linear neuron is reset so far below its threshold that it never returns, which costs nothing.
    That would blow up a nonlinear one, so its potential is frozen at its reset instead.
    """
    code = neuron.code
    equations = re.sub(r"\(unless refractory\)", "", code.equations) + "\nfired_at : second"
    reset, initial = [code.reset, "fired_at = t"], {**code.initial, "fired_at": -1.0}
    parsed = b2.Equations(equations)
    potentials = sorted(parsed.diff_eq_names & set(re.findall(r"\w+", code.threshold)))
    if sf.Simulator(neuron).linear is not None:
        reset += [f"{v} = -1e30 * {b2.get_unit(parsed[v].dim)!r}" for v in potentials]
    else:
        for v in potentials:
            equations = re.sub(rf"(d{v}/dt *=)([^:]*):", r"\1 waiting * (\2) :", equations)
        equations += "\nwaiting : 1"
        reset.append("waiting = 0")
        initial["waiting"] = 1.0
    return equations, "\n".join(reset), initial


def _run_in_process(network: Any, duration: Any) -> float:
    # Brian2 reports just before and just after its loop.
    marks: list[float] = []
    network.run(duration, report=lambda *_: marks.append(time.process_time()), namespace={})
    return marks[-1] - marks[0]


def _run_standalone(
    device: Any, network: Any, duration: Any, repeats: int, folder: Path | None
) -> list[float]:
    device.insert_code("before_network_run", "const std::clock_t began = std::clock();")
    device.insert_code(
        "after_network_run",
        'std::ofstream("loop_s.txt") << double(std::clock() - began) / CLOCKS_PER_SEC;',
    )
    network.run(duration, namespace={})
    device.build(directory=folder and str(folder), run=False, with_output=False)
    project, seconds = Path(device.project_dir), []
    for _ in range(repeats):
        device.run(with_output=False)
        seconds.append(float((project / "loop_s.txt").read_text()))
    return seconds
