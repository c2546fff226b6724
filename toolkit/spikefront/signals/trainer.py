"""Train and prune signal networks, by Adam on the gradient that the equations give."""

from dataclasses import dataclass, replace

import numpy as np

from spikefront.hardware import Constraints
from spikefront.network import Population
from spikefront.signals.encoders import SignalEncoder
from spikefront.signals.pace import Pace
from spikefront.signals.variants import Variants
from spikefront.simulation.drive import Drive, Singles
from spikefront.simulation.gradients import CountGradient
from spikefront.simulation.variation import Variation

#: Adam's largest step: for a weight in units, and for a delay as a share of a sample's length.
_WEIGHT_RATE, _DELAY_RATE = 0.02, 5e-4
#: The logits for one spike in each frame through a weight of one unit.
CONTRAST = 30.0
#: The shares of a training for which terminals are pruned, and for which delays move.
_PRUNING, _MOVING = 0.6, 0.5
_CUTS = 12
#: The longest delay, as a share of a sample's length.
_LONGEST = 0.9


@dataclass(frozen=True, eq=False)
class Trainer:
    """What all trainings of one search share. A network is a `Population` of one."""

    gradient: CountGradient
    coding: SignalEncoder
    variants: Variants
    pace: Pace
    constraints: Constraints
    #: The share of a weight that each step of Adam's full size takes away.
    decay: float

    @property
    def gain(self) -> float:
        """The logits for a weight of 1 and one spike in each step."""
        return CONTRAST * self.pace.hold / abs(self.pace.unit)

    def trained(
        self, network: Population, n_batches: int, rng: np.random.Generator, size: int | None = None
    ) -> Population:
        """Return a trained copy. With a `size` it is pruned to that and to the limits."""
        run, batches = _Run(self, network), self.variants.batches(rng)
        start = len(network.source)
        cuts = {round(n_batches * _PRUNING * n / _CUTS): n / _CUTS for n in range(1, _CUTS + 1)}
        for done in range(n_batches):
            if size and done in cuts:
                run.prune(int(size + (start - size) * (1 - cuts[done]) ** 2), cuts[done])
            share = done / n_batches
            rate = min(1, (done + 1) / 30, 2 * (1 - share))
            run.step(*next(batches), rate, share < _MOVING, rng)
        return self.constraints.project(run.rounded()) if size else run.rounded()

    @property
    def longest_delay(self) -> int:
        """The longest delay in steps."""
        most = self.constraints.hardware.max_delay_steps
        longest = int(_LONGEST * self.constraints.clock.n_steps)
        return longest if most is None else min(most, longest)


class _Run:
    """A network in training. Its weights are in units, and its delays in steps and their parts."""

    def __init__(self, trainer: Trainer, network: Population):
        self.trainer, self.n_updates = trainer, 0
        pace, hardware = trainer.pace, trainer.constraints.hardware
        self.values = np.array(
            [network.weight / pace.unit, network.delay_ms / pace.dt_ms], np.float32
        )
        self.mean, self.square = np.zeros((2, *self.values.shape), np.float32)
        self.mismatch, self.dale = hardware.weight_mismatch, hardware.dale
        self._take(network)

    def _take(self, network: Population) -> None:
        trainer, self.network = self.trainer, network
        is_bias = np.append(trainer.coding.features < 0, False)[
            network.source.clip(max=network.n_inputs)
        ]
        reads_out = network.target >= network.n_inputs + network.n_hidden[0]
        # A bias is on in every step, where a neuron fires in few.
        weight_rates = np.where(is_bias & reads_out, 0.2 / trainer.pace.hold, 1) * _WEIGHT_RATE
        delay_rates = ~reads_out * (_DELAY_RATE * trainer.constraints.clock.n_steps)
        self.rates = np.array([weight_rates, delay_rates], np.float32)
        self.decays = (~is_bias * _WEIGHT_RATE * trainer.decay).astype(np.float32)
        self.signs = np.sign(self.values[0])

    def rounded(self) -> Population:
        """Return the network as a chip would hold it."""
        pace, (weight, delay) = self.trainer.pace, self.values.astype(float)
        network = replace(
            self.network, weight=weight * pace.unit, delay_ms=np.rint(delay) * pace.dt_ms
        )
        if self.trainer.constraints.top_level:
            network = replace(network, weight=self.trainer.constraints.rounded(network))
        return network

    def step(
        self, batch: Drive, wanted: Singles, rate: float, delays: bool, rng: np.random.Generator
    ) -> None:
        """Take a step of Adam. The gradient passes through rounding as if there were none."""
        trainer, network, (weight, delay) = self.trainer, self.rounded(), self.values
        if self.mismatch:
            gain = rng.normal(1, self.mismatch, len(weight))
            network = replace(network, weight=network.weight * gain)
        if jitter := trainer.constraints.hardware.jitter:
            batch = trainer.coding.jittered(batch, jitter, trainer.constraints.clock, rng)
        noise = Variation(seed=int(rng.integers(2**62)))
        slopes = trainer.gradient(network, batch, wanted, trainer.gain, noise).slopes
        slopes[0] *= trainer.pace.unit
        if (
            not np.abs(slopes).max(initial=0) < 1e15
        ):  # A neuron diverged. Weaker inputs may mend that.
            weight *= 0.99
            return
        self.n_updates += 1
        self.mean += 0.1 * (slopes - self.mean)
        self.square += max(0.01, 1 / self.n_updates) * (slopes * slopes - self.square)
        change = self.mean / (np.sqrt(self.square) + 1e-8) * self.rates
        weight -= rate * (change[0] + self.decays * weight)
        if delays:
            np.clip(delay - rate * change[1], 0, trainer.longest_delay, out=delay)
        if self.dale:
            weight[:] = self.signs * np.maximum(weight * self.signs, 1e-4)
        if (top := trainer.constraints.top_level) and len(weight):
            # One large weight would leave the others no levels.
            bound = (1.5 + 0.5 * np.log2(top + 1)) * np.sqrt(np.mean(weight * weight))
            np.clip(weight, -bound, bound, out=weight)

    def prune(self, size: int, progress: float) -> None:
        """Keep the `size` terminals that matter most, and drop a share of those past the limits."""
        network = replace(self.network, weight=self.values[0].astype(float))
        worth = network.weight**2 * self.square[0]
        (surplus,) = self.trainer.constraints.surplus(network, worth).nonzero()
        kept = np.ones(len(worth), bool)
        kept[surplus[np.argsort(worth[surplus])[: int(len(surplus) * progress**2)]]] = False
        kept[np.argsort(np.where(kept, -worth, 1), kind="stable")[size:]] = False
        kept[kept] = network.keeping(kept).live_terminals()
        self.values, self.mean, self.square = (
            np.ascontiguousarray(one[:, kept]) for one in (self.values, self.mean, self.square)
        )
        self._take(network.keeping(kept))
