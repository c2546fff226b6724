"""The baseline of the fuzzy benchmark: stock Brian2 standalone, as fast as we know how.

All samples of a run lie side by side in one network, on one clock, with synapses in the order of
their source. The only monitor counts spikes.
"""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import spikefront as sf
from common import Floats
from common.stock import stock_brian2
from spikefront.simulation import Clock, TrainJob, stock_namespace, synapse_arguments


class Replayed(NamedTuple):
    """For each job its spike counts, final weights and least CPU time; and the time to build."""

    counts: list[NDArray[np.int32]]
    weights: list[Floats]
    loops_s: list[float]
    build_s: float


def replay(
    neuron: sf.Neuron,
    clock: Clock,
    jobs: Sequence[TrainJob],
    precision: str,
    folder: Path | None,
    repeats: int,
) -> Replayed:
    """Run jobs whose `fields` has a row for each sample. With no `folder`, on the NumPy target."""
    with stock_brian2("cpp_standalone" if folder else "numpy", precision) as b2:
        began, seconds = time.perf_counter(), []
        if folder:
            b2.device.insert_code("main", 'std::ofstream loops("loops.txt"); std::clock_t began;')
            b2.device.insert_code("before_network_run", "began = std::clock();")
            b2.device.insert_code(
                "after_network_run",
                "loops << double(std::clock() - began) / CLOCKS_PER_SEC << std::endl;",
            )
        built = [_Built(b2, neuron, clock, job, f"job{place}") for place, job in enumerate(jobs)]
        for one in built:
            mark = time.process_time()
            one.network.run(clock.duration_ms * b2.ms, namespace={})
            seconds.append(time.process_time() - mark)
        if folder:
            b2.device.build(directory=str(folder), run=False, with_output=False)
        build_s = time.perf_counter() - began
        if folder:
            runs = []
            for _ in range(repeats):
                b2.device.run(with_output=False)
                runs.append(np.loadtxt(folder / "loops.txt", ndmin=1))
            seconds = np.min(runs, axis=0).tolist()
        result = Replayed(
            [b.counts() for b in built], [b.weights() for b in built], seconds, build_s
        )
        for data in ("static_arrays", "results") if folder else ():
            shutil.rmtree(Path(b2.device.project_dir, data))
    return result


class _Built:
    def __init__(self, b2: Any, neuron: sf.Neuron, clock: Clock, job: TrainJob, name: str):
        assert job.fields is not None
        code, wiring, self._job = neuron.code, job.circuit.network, job
        n_neurons, samples = wiring.n_hidden + wiring.n_outputs, np.arange(len(job.inputs))[:, None]
        # Fixed names keep the generated code the same, so that a second build is quick.
        steps = b2.Clock(clock.dt_ms * b2.ms, name=f"{name}_steps")
        neurons = b2.NeuronGroup(
            n_neurons * len(samples),
            code.equations,
            method=code.method,
            threshold=code.threshold,
            reset=code.reset,
            refractory=code.refractory or False,
            namespace=stock_namespace(b2, code.parameters),
            clock=steps,
            name=f"{name}_neurons",
        )
        neurons.set_states(code.initial, units=False)
        trains = np.asarray(job.inputs).reshape(len(samples) * wiring.n_inputs, -1)
        spiking = trains < clock.n_steps
        # Brian2 floors a generator's times, so each is given in the middle of its step.
        spikes = spiking.nonzero()[0], (trains[spiking] + 0.5) * steps.dt
        inputs = b2.SpikeGeneratorGroup(len(trains), *spikes, clock=steps, name=f"{name}_inputs")
        self._monitor = b2.SpikeMonitor(neurons, record=False, name=f"{name}_counts")
        self.network = b2.Network(inputs, neurons, self._monitor, name=name)
        self._synapses: list[tuple[Any, NDArray[np.intp]]] = []
        for chain, rows in zip(job.circuit.chains, job.circuit.terminals, strict=True):
            rows = rows[np.argsort(wiring.source[rows], kind="stable")]
            inner = wiring.source[rows] >= wiring.n_inputs
            for group, size, first, own in (
                (inputs, wiring.n_inputs, 0, rows[~inner]),
                (neurons, n_neurons, wiring.n_inputs, rows[inner]),
            ):
                if len(own):
                    synapses = b2.Synapses(
                        group,
                        neurons,
                        **synapse_arguments(b2, neuron, chain),
                        delay=0 * b2.ms,
                        clock=steps,
                        name=f"{name}_synapses{len(self._synapses)}",
                    )
                    synapses.connect(
                        i=(samples * size + wiring.source[own] - first).ravel(),
                        j=(samples * n_neurons + wiring.target[own] - wiring.n_inputs).ravel(),
                    )
                    for place, field in enumerate(chain.fields):
                        setattr(synapses, f"{field}_", job.fields[:, own, place].ravel())
                    self.network.add(synapses)
                    self._synapses.append((synapses, own))

    def counts(self) -> NDArray[np.int32]:
        return np.array(self._monitor.count[:]).reshape(len(self._job.inputs), -1)

    def weights(self) -> Floats:
        weights = np.empty((len(self._job.inputs), len(self._job.circuit.network.source)))
        for synapses, rows in self._synapses:
            weights[:, rows] = synapses.w_[:].reshape(len(weights), -1)
        return weights
