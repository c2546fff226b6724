"""The stock Brian2 backend, which defines what is correct: one copy of each network a sample."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.equations import Neuron
from spikefront.equations.arithmetic import evaluate
from spikefront.equations.brian import brian2_session
from spikefront.equations.syntax import parse_expression
from spikefront.network import Population
from spikefront.simulation.clock import Clock, Steps

#: Neurons and synapses in one Brian2 network; larger jobs are run in parts.
_PART_SIZE = 2_000_000


class StockKernel:
    """First spikes of one neuron model on one clock."""

    def __init__(self, neuron: Neuron, clock: Clock):
        self._neuron, self._clock = neuron, clock

    def first_steps(
        self, population: Population, inputs: Steps, hidden: bool, n_threads: int = 1
    ) -> Steps:
        """See `Simulator.first_steps`."""
        n_neurons, n_samples = population.neuron_starts[-1], inputs.shape[1]
        rows = np.flatnonzero(population.live_rows(from_input=False))
        used = np.zeros(n_neurons, dtype=bool)
        used[population.through(population.target)[rows]] = used[population.output_neurons] = True
        used[(sources := population.through(population.source)[rows])[sources >= 0]] = True
        spikes = np.empty((n_neurons, n_samples), np.float32)
        size = max(1, _PART_SIZE // (n_neurons + len(rows) + population.n_inputs))
        for first in range(0, n_samples, size):
            with brian2_session() as b2:
                part = slice(first, first + size)
                spikes[:, part] = self._run(b2, population, rows, inputs[:, part])
        spikes[~used] = np.inf
        outputs = population.output_neurons
        diverged = np.logical_or.reduceat(np.isnan(spikes), population.neuron_starts[:-1])
        spikes[outputs] = np.where(diverged[:, None], np.nan, spikes[outputs])
        return spikes if hidden else spikes[outputs.ravel()]

    def _run(self, b2: Any, population: Population, rows: NDArray[np.intp], inputs: Steps) -> Steps:
        code, clock, n_samples = self._neuron.code, self._clock, inputs.shape[1]
        dt, namespace = clock.dt_ms * b2.ms, stock_namespace(b2, code.parameters)
        neurons = b2.NeuronGroup(
            population.neuron_starts[-1] * n_samples,
            code.equations,
            method=code.method,
            threshold=code.threshold,
            refractory=(clock.n_steps + 1) * dt,  # so that each fires once
            dt=dt,
            namespace=namespace,
        )
        neurons.set_states(code.initial, units=False)
        (spiking,) = np.isfinite(inputs.ravel()).nonzero()
        # Brian2 floors a generator's times, so each is given in the middle of its step.
        times = (inputs.ravel()[spiking].astype(float) + 0.5) * dt
        generator = b2.SpikeGeneratorGroup(inputs.size, spiking, times, dt=dt)
        monitor = b2.SpikeMonitor(neurons)
        network = b2.Network(neurons, generator, monitor)

        def copies(neuron: NDArray[np.integer]) -> NDArray[np.integer]:
            return (neuron[:, None] * np.int64(n_samples) + np.arange(n_samples)).ravel()

        source, target = (
            population.through(population.source),
            population.through(population.target),
        )
        delay = clock.steps(population.delay_ms)
        rows = rows[delay[rows] < clock.n_steps]
        for group, own, numbers in (
            (generator, rows[source[rows] < 0], population.source),
            (neurons, rows[source[rows] >= 0], source),
        ):
            if len(own):
                model = f"w : {code.weight_dimension}"
                synapses = b2.Synapses(
                    group, neurons, model, code.on_input, dt=dt, namespace=namespace
                )
                synapses.connect(i=copies(numbers[own]), j=copies(target[own]))
                synapses.w_ = np.repeat(population.weight[own] * code.weight_scale, n_samples)
                synapses.delay = np.repeat(delay[own], n_samples) * dt
                network.add(synapses)
        network.run(clock.n_steps * dt, namespace={})
        state = neurons.get_states(list(code.initial), units=False).values()
        spikes = np.where(np.isfinite(list(state)).all(axis=0), np.inf, np.nan).astype(np.float32)
        spikes[monitor.i[:]] = np.rint(monitor.t_[:] / float(dt))
        return spikes.reshape(-1, n_samples)


def stock_namespace(b2: Any, parameters: dict[str, str]) -> dict[str, Any]:
    """Return a checked model's parameters as Brian2 quantities."""
    units = vars(b2.units.allunits)
    return {name: evaluate(parse_expression(text), units, {}) for name, text in parameters.items()}
