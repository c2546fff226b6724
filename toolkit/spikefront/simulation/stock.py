"""The stock Brian2 backend, which defines what is correct: one copy of each network a sample."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Bools, Floats, Steps
from spikefront.equations import Neuron
from spikefront.equations.arithmetic import evaluate
from spikefront.equations.brian import brian2_session
from spikefront.equations.syntax import parse_expression
from spikefront.errors import ModelError
from spikefront.network import Population
from spikefront.simulation.clock import Clock
from spikefront.simulation.variation import NO_VARIATION, Variation

#: Neurons and synapses in one Brian2 network; larger jobs are run in parts.
PART_SIZE = 2_000_000


class StockFirstSpikes:
    """First spikes of one neuron model on one clock."""

    def __init__(self, neuron: Neuron, clock: Clock):
        self._neuron, self._clock = neuron, clock

    def first_steps(
        self,
        population: Population,
        inputs: Steps,
        hidden: bool,
        n_threads: int = 1,
        variation: Variation = NO_VARIATION,
    ) -> Steps:
        """See `Simulator.first_steps`."""
        n_neurons, n_samples = population.neuron_starts[-1], inputs.shape[1]
        terminals = np.flatnonzero(population.live_terminals(from_input=False))
        used = np.zeros(n_neurons, dtype=bool)
        used[population.through(population.target)[terminals]] = used[population.output_neurons] = (
            True
        )
        used[(sources := population.through(population.source)[terminals])[sources >= 0]] = True
        spikes = np.empty((n_neurons, n_samples), np.float32)
        size = max(1, PART_SIZE // (n_neurons + len(terminals) + population.n_inputs))
        for first in range(0, n_samples, size):
            with brian2_session() as b2:
                part = slice(first, first + size)
                own = variation.part(population, 0, len(population), part)
                spikes[:, part] = self._run(b2, population, terminals, inputs[:, part], own)
        spikes[~used] = np.inf
        outputs = population.output_neurons
        diverged = np.logical_or.reduceat(np.isnan(spikes), population.neuron_starts[:-1])
        spikes[outputs] = np.where(diverged[:, None], np.nan, spikes[outputs])
        return spikes if hidden else spikes[outputs.ravel()]

    def _run(
        self,
        b2: Any,
        population: Population,
        terminals: NDArray[np.intp],
        inputs: Steps,
        variation: Variation,
    ) -> Steps:
        code, clock, n_samples = self._neuron.code, self._clock, inputs.shape[1]
        stock = StockNetwork(
            b2,
            self._neuron,
            clock,
            population.neuron_starts[-1],
            n_samples,
            equations=code.equations,
            threshold=code.threshold,
            refractory=(clock.n_steps + 1) * clock.dt_ms * b2.ms,  # so that each fires once
        )
        source, target = map(population.through, (population.source, population.target))
        weight = np.repeat(population.weight[:, None], n_samples, axis=1)
        if variation.gain is not None:
            weight *= variation.gain[variation.draw]
        for group, own, numbers in (
            (
                stock.generator(inputs[..., None]),
                terminals[source[terminals] < 0],
                population.source,
            ),
            (stock.neurons, terminals[source[terminals] >= 0], source),
        ):
            if len(own):
                synapses = stock.connect(
                    group,
                    numbers[own],
                    target[own],
                    population.delay_ms[own],
                    model=f"w : {code.weight_dimension}",
                    on_pre=code.on_input,
                    namespace=stock.namespace,
                )
                synapses.w_ = weight[own].ravel() * code.weight_scale
        neuron, steps, finite = stock.run()
        spikes = np.where(finite, np.inf, np.nan).astype(np.float32)
        spikes[neuron] = steps
        return spikes.reshape(-1, n_samples)


class StockNetwork:
    """A Brian2 network in the making. Neuron ``i`` of sample ``s`` is ``i * n_samples + s``."""

    def __init__(
        self,
        b2: Any,
        neuron: Neuron,
        clock: Clock,
        n_neurons: int,
        n_samples: int,
        equations: str,
        **behaviour: Any,
    ):
        self.b2, self._code, self._clock, self._n_samples = b2, neuron.code, clock, n_samples
        self._origin = neuron.origin
        self.dt, self.namespace = clock.dt_ms * b2.ms, stock_namespace(b2, neuron.code.parameters)
        step = neuron.own_step(clock.dt_ms)
        self.neurons = b2.NeuronGroup(
            n_neurons * n_samples,
            equations,
            method=(lambda *_, **__: step) if step else neuron.code.method,
            dt=self.dt,
            namespace=self.namespace,
            **behaviour,
        )
        self.neurons.set_states(neuron.code.initial, units=False)
        self.network, self._order = b2.Network(self.neurons), itertools.count(-1000)

    def generator(self, steps: NDArray[Any]) -> Any:
        """Add neurons that fire at the steps (neurons, samples, spikes) that lie before the end."""
        trains = steps.reshape(len(steps) * self._n_samples, steps.shape[2])
        spiking = trains < self._clock.n_steps
        # Brian2 floors a generator's times, so each is given in the middle of its step.
        times = (trains[spiking].astype(float) + 0.5) * self.dt
        group = self.b2.SpikeGeneratorGroup(len(trains), spiking.nonzero()[0], times, dt=self.dt)
        self.network.add(group)
        return group

    def connect(
        self, group: Any, source: NDArray[Any], target: NDArray[Any], delay_ms: Floats, **model: Any
    ) -> Any:
        """Add synapses from `group`, each terminal once a sample. They act after earlier ones."""
        synapses = self.b2.Synapses(group, self.neurons, dt=self.dt, **model)
        synapses.connect(i=self._copies(source), j=self._copies(target))
        delay = self._clock.delay_steps(delay_ms)
        synapses.pre.delay = np.repeat(delay, self._n_samples) * self.dt
        # Brian2 would order them by their automatic names, which depend on garbage collection.
        synapses.pre.order = next(self._order)
        self.network.add(synapses)
        return synapses

    def run(self) -> tuple[NDArray[Any], Floats, Bools]:
        """Return the neuron and the step of each spike, and which neurons' state stayed finite."""
        monitor = self.b2.SpikeMonitor(self.neurons)
        self.network.add(monitor)
        try:
            self.network.run(self._clock.n_steps * self.dt, namespace={})
        except self.b2.BrianObjectException as error:  # such as a division by zero
            raise ModelError(
                f"{self._origin}: Brian2 cannot run it in steps of {self._clock.dt_ms:g} ms: "
                f"{error.__cause__ or error}."
            ) from None
        state = self.neurons.get_states(list(self._code.initial), units=False).values()
        steps = np.rint(monitor.t_[:] / float(self.dt))
        return np.array(monitor.i[:]), steps, np.asarray(np.isfinite(list(state)).all(axis=0))

    def _copies(self, neuron: NDArray[np.integer]) -> NDArray[np.integer]:
        return np.ravel(neuron[:, None] * np.int64(self._n_samples) + np.arange(self._n_samples))


def stock_namespace(b2: Any, parameters: dict[str, str]) -> dict[str, Any]:
    """Return a checked model's parameters as Brian2 quantities."""
    units = vars(b2.units.allunits)
    return {name: evaluate(parse_expression(text), units, {}) for name, text in parameters.items()}
