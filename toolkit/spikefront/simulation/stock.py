"""The stock Brian2 backend, which defines what is correct: one copy of each network a sample."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Steps
from spikefront.equations import Neuron
from spikefront.equations.arithmetic import evaluate
from spikefront.equations.brian import brian2_session, drawing_from
from spikefront.equations.syntax import parse_expression
from spikefront.errors import ModelError
from spikefront.network import Population
from spikefront.simulation.clock import Clock
from spikefront.simulation.variation import NO_VARIATION, Variation
from spikefront.simulation.wiring import StockNetwork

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
        sources = population.through(population.source)[terminals]
        used[population.output_neurons] = used[sources[sources >= 0]] = True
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
        stock = stock_network(
            b2,
            self._neuron,
            clock,
            population.neuron_starts[-1],
            n_samples,
            variation,
            model=code.equations,
            threshold=code.threshold,
            refractory=(clock.n_steps + 1) * clock.dt_ms * b2.ms,  # so that each fires once
        )
        source, target = map(population.through, (population.source, population.target))
        weight = population.weight[:, None]
        if variation.gain is not None:
            weight = weight * variation.gain[variation.draw]
        stock.wire(
            stock.generator(inputs[..., None]),
            np.where(source < 0, population.source, source + len(inputs))[terminals],
            target[terminals] + len(inputs),
            clock.delay_steps(population.delay_ms[terminals]),
            {"w": weight[terminals] * code.weight_scale},
            model=f"w : {code.weight_dimension}",
            on_pre=code.on_input,
            namespace=stock.neurons.namespace,
        )
        neuron, steps, finite = run_stock(stock, self._neuron, variation)
        spikes = np.where(finite, np.inf, np.nan).astype(np.float32)
        spikes[neuron] = steps
        return spikes.reshape(-1, n_samples)


def stock_network(
    b2: Any,
    neuron: Neuron,
    clock: Clock,
    n_neurons: int,
    n_samples: int,
    variation: Variation = NO_VARIATION,
    **group: Any,
) -> StockNetwork:
    """Return a network of this neuron, with further arguments of Brian2's ``NeuronGroup``."""
    code, sets = neuron.code, variation.parameters
    step, initial = neuron.own_step(clock.dt_ms, sets), neuron.first_values(sets)
    group["method"] = (lambda *_, **__: step) if step else code.method
    group["namespace"] = stock_namespace(b2, code.parameters)
    if variation.choice is not None:  # What differs between neurons becomes a variable.
        own = {name: v for name, v in neuron.constants(clock.dt_ms, sets).items() if np.ndim(v)}
        for name in own:
            unit = code.parameters.get(name, "").partition(" * ")[2] or "1"
            group["model"] += f"\n{name} : {unit} (constant)"
        choice = variation.choice[variation.neuron_draw].ravel()
        initial = {name: v[choice] if np.ndim(v) else v for name, v in (initial | own).items()}
    return StockNetwork(b2, clock.dt_ms, clock.n_steps, n_neurons, n_samples, initial, **group)


def run_stock(
    stock: StockNetwork, neuron: Neuron, variation: Variation = NO_VARIATION
) -> tuple[Any, Any, Any]:
    """Return `StockNetwork.run`, and lay Brian2's errors, such as a division by 0, at the model.

    The noise of all samples comes from one generator, so a sample's depends on the others.
    """
    streams = () if variation.stream is None else variation.stream.astype(np.uint64).tolist()
    try:
        with drawing_from(stock.b2, np.random.default_rng([variation.seed or 0, *streams])):
            return stock.run()
    except stock.b2.BrianObjectException as error:
        raise ModelError(
            f"{neuron.origin}: Brian2 cannot run it in steps of {stock.dt / stock.b2.ms:g} ms: "
            f"{error.__cause__ or error}."
        ) from None


def stock_namespace(b2: Any, parameters: dict[str, str]) -> dict[str, Any]:
    """Return a checked model's parameters as Brian2 quantities."""
    units = vars(b2.units.allunits)
    return {name: evaluate(parse_expression(text), units, {}) for name, text in parameters.items()}
