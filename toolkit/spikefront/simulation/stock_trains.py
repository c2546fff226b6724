"""Spike trains on stock Brian2, which defines what is correct."""

from typing import Any

import numpy as np

from spikefront.arrays import Floats, Ints
from spikefront.equations import Neuron
from spikefront.equations.brian import brian2_session
from spikefront.equations.chain import EFFICACY, Chain
from spikefront.equations.renaming import rename
from spikefront.simulation.clock import Clock
from spikefront.simulation.drive import Drive
from spikefront.simulation.stock import PART_SIZE, run_stock, stock_namespace, stock_network
from spikefront.simulation.trains import TrainJob, TrainResult
from spikefront.simulation.wiring import StockNetwork

#: Places in Brian2's slot "synapses", after its presynaptic (-1) and postsynaptic (1) pathways.
_MARK_TAUGHT, _FIND_TAUGHT, _ON_TEACHER = 2, 3, 4


class StockTrains:
    """Spike trains of one neuron model on one clock."""

    def __init__(self, neuron: Neuron, clock: Clock):
        self._neuron, self._clock = neuron, clock

    def run(self, job: TrainJob, n_threads: int = 1) -> TrainResult:
        """See `Simulator.run_trains`."""
        network, n_samples = job.circuit.network, len(job.inputs)
        fields = job.circuit.fields if job.fields is None else job.fields
        fields = np.broadcast_to(fields, (n_samples, *fields.shape[1:]))
        if not n_samples:
            counts = np.empty((0, network.n_hidden + network.n_outputs), np.int32)
            return TrainResult(counts, counts.ravel(), fields, fields)
        held = network.n_inputs * job.inputs.n_steps // 4 if isinstance(job.inputs, Drive) else 0
        size = max(1, PART_SIZE // (network.n_neurons + len(network.source) + held))
        parts = []
        for first in range(0, n_samples, size):
            own = slice(first, first + size)
            teacher = None if job.teacher is None else job.teacher[own]
            variation = job.variation.part(job.circuit.population, 0, 1, own)
            part = job._replace(inputs=job.inputs[own], teacher=teacher, variation=variation)
            with brian2_session() as b2:
                parts.append(self._run(b2, part, fields[own].copy()))
        return TrainResult.joined(parts)

    def _run(self, b2: Any, job: TrainJob, fields: Floats) -> TrainResult:
        code, circuit, network = self._neuron.code, job.circuit, job.circuit.network
        n_samples, n_neurons = len(job.inputs), network.n_hidden + network.n_outputs
        clock = job.clock(self._clock)
        stock = stock_network(
            b2,
            self._neuron,
            clock,
            n_neurons,
            n_samples,
            job.variation,
            model=f"{code.equations}\nsf_spent : 1\nsf_taught : 1",
            threshold=f"({code.threshold}) and sf_spent == 0",
            reset=f"{code.reset}\nsf_spent = {int(job.once)}",
            refractory=code.refractory or False,
            events={"teacher": "abs(sf_taught - 1 - t/dt) < 0.5"},
        )
        stock.neurons.set_event_schedule("teacher", when="synapses", order=_FIND_TAUGHT)
        if job.teacher is not None:
            self._teach(stock, job.teacher, network.n_hidden)
        delay, made = clock.delay_steps(network.delay_ms), []
        if isinstance(job.inputs, Drive):
            inputs, value = stock.graded(job.inputs.dense(clock.n_steps).transpose(2, 0, 1))
            own, model = network.source < network.n_inputs, graded_model(self._neuron)
            namespace = stock_namespace(b2, code.parameters) | {"sf_value": value}
            values = {"w": fields[:, own, 0].T, "sf_delay": delay[own, None]}
            ends = network.source[own], network.target[own]
            stock.wire(inputs, *ends, delay[own], values, namespace=namespace, **model)
            wired: tuple[Any, ...] = (np.flatnonzero(~own),)
        else:
            inputs = stock.generator(job.inputs.transpose(1, 0, 2))
            wired = circuit.terminals
        for chain, terminals in zip(circuit.chains, wired, strict=True):
            for synapses, own in stock.wire(
                inputs,
                network.source[terminals],
                network.target[terminals],
                delay[terminals],
                dict(zip(chain.fields, fields[:, terminals].T, strict=False)),
                **synapse_arguments(b2, self._neuron, chain),
            ):
                if chain.events["on_teacher"]:
                    synapses.teacher.order = _ON_TEACHER
                made.append((synapses, chain, terminals[own]))
        recorded = list(code.initial) if job.keep_traces else []
        states = b2.StateMonitor(stock.neurons, recorded, True, when="thresholds", dt=stock.dt)
        stock.network.add(states)
        neuron, steps, finite = run_stock(stock, self._neuron, job.variation)
        for synapses, chain, own in made:
            for place, values in enumerate(synapses.get_states([*chain.fields], False).values()):
                fields[:, own, place] = values.reshape(-1, n_samples).T
        if job.once:
            finite[neuron] = True
        kept = finite[neuron]
        if isinstance(job.inputs, Drive):
            kept &= steps < job.inputs.lengths[neuron % n_samples]
        neuron, steps = neuron[kept], steps[kept]
        counts = np.where(finite, np.bincount(neuron, minlength=len(finite)), -1)
        traces = [getattr(states, f"{name}_") for name in recorded]
        return TrainResult(
            counts.reshape(-1, n_samples).T.astype(np.int32),
            steps[np.lexsort([steps, neuron, neuron % n_samples])].astype(np.int32),
            fields,
            np.stack(traces, axis=-1) if traces else np.empty(0),
        )

    @staticmethod
    def _teach(stock: StockNetwork, teacher: Ints, n_hidden: int) -> None:
        """Brian2's synapses hear two groups, so a teacher's spike is an event of its output."""
        outputs = np.arange(teacher.shape[1])
        trains = stock.generator(teacher.transpose(1, 0, 2))
        targets = outputs + len(outputs) + n_hidden
        ((marks, _),) = stock.wire(
            trains, outputs, targets, 0 * outputs, {}, on_pre="sf_taught = 1 + t/dt"
        )
        marks.pre.order = _MARK_TAUGHT


def synapse_model(neuron: Neuron, chain: Chain) -> dict[str, Any]:
    """Return the texts that Brian2's ``Synapses`` takes for a chain of models onto a neuron."""
    code, events = neuron.code, chain.events
    weight = f"({EFFICACY} * {code.weight_scale!r} * {code.weight_dimension})"
    answers = {"post": events["on_post"], "teacher": events["on_teacher"]}
    return {
        "model": "\n".join(map(str, chain.definitions)),
        "on_pre": f"{events['on_pre']}\n{rename(code.on_input, {'w': weight})}",
        "on_post": {name: text for name, text in answers.items() if text},
        "on_event": {"pre": "spike", "post": "spike", "teacher": "teacher"},
    }


def graded_model(neuron: Neuron) -> dict[str, str]:
    """Like `synapse_model`, for terminals from `StockNetwork.graded`.

    Its function is ``sf_value``. A terminal holds ``w``, and its delay in steps as ``sf_delay``.
    """
    code = neuron.code
    weight = f"(sf_sent * {code.weight_scale!r} * {code.weight_dimension})"
    sent = "sf_sent = w * sf_value(t - (sf_delay - 0.5) * dt, i)"
    return {
        "model": "w : 1\nsf_delay : 1",
        "on_pre": f"{sent}\n{rename(code.on_input, {'w': weight})}",
    }


def synapse_arguments(b2: Any, neuron: Neuron, chain: Chain) -> dict[str, Any]:
    """Return `synapse_model` with its parameters."""
    namespace = stock_namespace(b2, neuron.code.parameters | chain.parameters)
    return synapse_model(neuron, chain) | {"namespace": namespace}
