"""How a network is built in Brian2.

Exported scripts carry the source of this class, so it may name nothing but ``np`` and ``Any``.
"""

from typing import Any

import numpy as np


class StockNetwork:
    """A Brian2 network in the making. Neuron ``i`` of sample ``s`` is ``i * n_samples + s``."""

    def __init__(
        self,
        b2: Any,
        dt_ms: float,
        n_steps: int,
        n_neurons: int,
        n_samples: int,
        initial: dict[str, float],
        **group: Any,
    ):
        self.b2, self.dt, self.n_steps, self.n_samples = b2, dt_ms * b2.ms, n_steps, n_samples
        self.neurons = b2.NeuronGroup(n_neurons * n_samples, dt=self.dt, **group)
        self.neurons.set_states(initial, units=False)
        self.network, self.variables, self.order = b2.Network(self.neurons), list(initial), -1000

    def generator(self, steps: Any) -> Any:
        """Add neurons that fire at the steps (neurons, samples, spikes) that lie before the end."""
        trains = steps.reshape(len(steps) * self.n_samples, steps.shape[2])
        spiking = trains < self.n_steps
        # Brian2 floors a generator's times, so each is given in the middle of its step.
        times = (trains[spiking].astype(float) + 0.5) * self.dt
        group = self.b2.SpikeGeneratorGroup(len(trains), spiking.nonzero()[0], times, dt=self.dt)
        self.network.add(group)
        return group

    def graded(self, values: Any) -> tuple[Any, Any]:
        """Add inputs of (inputs, samples, steps), which fire wherever their value is not 0.

        Return them, and a function of the time and their index that gives that value.
        """
        steps = np.where(values != 0, np.arange(values.shape[2]), self.n_steps)
        table = values.reshape(-1, values.shape[2]).T.astype(float, order="C")
        return self.generator(steps), self.b2.TimedArray(table, dt=self.dt)

    def wire(
        self, inputs: Any, source: Any, target: Any, delay: Any, values: Any, **model: Any
    ) -> list[tuple[Any, Any]]:
        """Add terminals, which act after earlier ones. Return each Synapses, and which it holds.

        Neurons are numbered after the `inputs`. `values` has, for each variable of the `model`,
        (terminals, 1 or samples) in SI units. The delay is in steps.
        """
        n_inputs, made = len(inputs) // self.n_samples, []
        for group, own, first in (
            (inputs, source < n_inputs, 0),
            (self.neurons, source >= n_inputs, n_inputs),
        ):
            if own.any():
                synapses = self.b2.Synapses(group, self.neurons, dt=self.dt, **model)
                ends = np.array([source[own] - first, target[own] - n_inputs], np.int64)[..., None]
                i, j = ends * self.n_samples + np.arange(self.n_samples)
                synapses.connect(i=i.ravel(), j=j.ravel())
                synapses.pre.delay = np.repeat(delay[own], self.n_samples) * self.dt
                for name, value in values.items():
                    each = np.broadcast_to(value[own], i.shape).ravel()
                    synapses.set_states({name: each}, units=False)
                # Brian2 would order them by automatic names, which depend on garbage collection.
                synapses.pre.order = self.order = self.order + 1
                self.network.add(synapses)
                made.append((synapses, own))
        return made

    def run(self) -> tuple[Any, Any, Any]:
        """Return the neuron and the step of each spike, and which neurons' state stayed finite."""
        monitor = self.b2.SpikeMonitor(self.neurons)
        self.network.add(monitor)
        self.network.run(self.n_steps * self.dt, namespace={})
        state = self.neurons.get_states(self.variables, units=False).values()
        steps = np.rint(monitor.t_[:] / float(self.dt))
        return np.array(monitor.i[:]), steps, np.isfinite(list(state)).all(axis=0)
