"""Train and prune signal networks, by Adam on the gradient that the equations give."""

from dataclasses import dataclass, replace

import numpy as np

from spikefront.arrays import Singles
from spikefront.hardware import Chips, Constraints
from spikefront.network import Population
from spikefront.signals.encoders import EventCoding, SignalEncoder
from spikefront.signals.pace import Pace
from spikefront.signals.rewiring import merged_weights, sprouted, worthiest
from spikefront.signals.threads import check_wanted
from spikefront.signals.variants import Variants
from spikefront.simulation.drive import Drive
from spikefront.simulation.gradients import BATCH, Adam, CountGradient, Slopes
from spikefront.simulation.variation import Variation

#: Adam's largest step: for a weight in units, and for a delay as a share of a sample's length.
_WEIGHT_RATE, _DELAY_RATE = 0.02, 5e-4
#: The logits for one spike in each frame through a weight of one unit. A pattern of events
#: may come only once in a sample, so its spike must count for more.
_CONTRAST, _CONTRAST_OF_EVENTS = 30.0, 70.0
#: The shares of a training for which terminals are pruned, and for which delays move.
_PRUNING, _MOVING = 0.6, 0.5
_CUTS = 12
#: The terminals on trial after a cut, for each that is to stay. They are fewer towards the end.
_SPROUTS = 3
_PER_TERMINAL = ("values", "mean", "square", "rates", "decays", "signs", "ages")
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
    #: The chips, for as many samples as come at once.
    chips: Chips

    @property
    def gain(self) -> float:
        """The logits for a weight of 1 and one spike in each step."""
        events = isinstance(self.coding, EventCoding)
        return (_CONTRAST_OF_EVENTS if events else _CONTRAST) * self.pace.hold / abs(self.pace.unit)

    def trained(
        self, network: Population, n_batches: int, rng: np.random.Generator, size: int | None = None
    ) -> Population:
        """Return a trained copy. With a `size` it is rewired, to that size and the limits."""
        run, batches = _Run(self, network), self.variants.batches(rng)
        start, done, n_cuts = len(network.source), 0, 0
        while done < n_batches:
            check_wanted()
            drive, wanted = next(batches)
            steps = np.arange(done, min(done + len(drive) // BATCH, n_batches))
            rates = np.minimum((steps + 1) / 30, 2 * (1 - steps / n_batches)).clip(max=1)
            some, moving = slice(BATCH * len(steps)), done < _MOVING * n_batches
            run.descend(drive[some], wanted[some], rates.astype(np.float32), moving, rng)
            done += len(steps)
            if size and n_cuts < (due := min(_CUTS, int(_CUTS * done / (_PRUNING * n_batches)))):
                n_cuts, left = due, 1 - due / _CUTS
                run.prune(int(size + (start - size) * left**2), (1 - left) ** 2)
                run.grow(int(_SPROUTS * size * left**0.5), rng)
        return self.constraints.project(run.present()) if size else run.present()

    def run(self, network: Population, drive: Drive, rng: np.random.Generator) -> Slopes:
        """Return a network's logits and rates."""
        nothing = np.zeros((len(drive), network.n_outputs), np.float32)
        return self.gradient(network, drive, nothing, self.gain, self.variation(network, rng))

    def variation(self, network: Population, rng: np.random.Generator) -> Variation:
        """Return new noise, and new parameter values for each neuron in each sample."""
        tables = replace(self.chips.tables, seed=int(rng.integers(2**62)))
        if tables.choice is None:
            return tables
        draws = rng.integers(len(tables.choice), size=network.neuron_starts[-1])
        return replace(tables, neuron_draw=draws)

    @property
    def longest_delay(self) -> int:
        """The longest delay in steps."""
        most = self.constraints.hardware.max_delay_steps
        longest = int(_LONGEST * self.constraints.clock.n_steps)
        return longest if most is None else min(most, longest)


class _Run:
    """A network in training. Its weights are in units, and its delays in steps and their parts."""

    def __init__(self, trainer: Trainer, network: Population):
        self.trainer, self.network = trainer, network
        self.adam = self._fresh(network)

    def _fresh(self, network: Population) -> Adam:
        trainer = self.trainer
        pace, limits = trainer.pace, trainer.constraints
        values = np.array([network.weight / pace.unit, network.delay_ms / pace.dt_ms], np.float32)
        is_bias = np.append(trainer.coding.features < 0, False)[
            network.source.clip(max=network.n_inputs)
        ]
        reads_out = network.target >= network.n_inputs + network.n_hidden[0]
        # Steps that are long against its rheobase drive a neuron with an upstroke into inhibition
        # so deep that its integration fails.
        rate = _WEIGHT_RATE * np.clip(pace.rheobase / pace.unit, 0.06, 1) ** 0.5
        # A bias is on in every step, where a neuron fires in few.
        weight_rates = np.where(is_bias & reads_out, 0.2 / pace.hold, 1) * rate
        delay_rates = ~reads_out * (_DELAY_RATE * limits.clock.n_steps)
        # A new terminal takes the sign of the others from its source.
        sums = np.bincount(network.source, values[0], network.n_inputs).astype(float)
        sums[: network.n_inputs] += 1e-30 * trainer.coding.signs
        signs = np.sign(sums).astype(np.float32)
        return Adam(
            values,
            mean=np.zeros_like(values),
            square=np.zeros_like(values),
            rates=np.array([weight_rates, delay_rates], np.float32),
            decays=(~is_bias * rate * trainer.decay).astype(np.float32),
            signs=signs[network.source] * limits.hardware.dale,
            ages=np.zeros(len(reads_out), np.float32),
            unit=pace.unit,
            longest_delay=float(trainer.longest_delay),
            top_level=float(limits.top_level or 0),
            whole=limits.whole,
        )

    def present(self) -> Population:
        """Return the network as it is now, with whole steps for delays."""
        pace, (weight, delay) = self.trainer.pace, self.adam.values.astype(float)
        return replace(
            self.network, weight=weight * pace.unit, delay_ms=np.rint(delay) * pace.dt_ms
        )

    def descend(
        self, drive: Drive, wanted: Singles, rates: Singles, delays: bool, rng: np.random.Generator
    ) -> None:
        """Take a step of Adam for each batch, each on other chips and with other noise."""
        trainer, network, gains = self.trainer, self.present(), None
        hardware, clock = trainer.constraints.hardware, trainer.constraints.clock
        if hardware.weight_mismatch:
            gains = rng.standard_normal((len(rates), len(network.source)), np.float32)
            gains = 1 + hardware.weight_mismatch * gains
        if hardware.jitter:
            drive = trainer.coding.jittered(drive, hardware.jitter, clock, rng)
        chips = trainer.variation(network, rng)
        trainer.gradient.descend(
            network, drive, wanted, trainer.gain, chips, self.adam, rates, gains, delays
        )

    def grow(self, count: int, rng: np.random.Generator) -> None:
        """Put new terminals on trial."""
        trainer, old, n_old = self.trainer, self.adam, len(self.network.source)
        if count and n_old:
            limits, longest = trainer.constraints, trainer.longest_delay
            self.network = sprouted(self.present(), count, limits, longest, rng)
            self.adam = self._fresh(self.network)
            for name in _PER_TERMINAL:
                getattr(self.adam, name)[..., :n_old] = getattr(old, name)

    def prune(self, size: int, strictness: float) -> None:
        """Keep the `size` terminals that matter most, and drop a share of those past the limits."""
        trainer, adam = self.trainer, self.adam
        adam.values[0] = merged_weights(self.present(), trainer.pace.dt_ms) / adam.unit
        network, worth = self.present(), adam.values[0].astype(float) ** 2 * adam.square[0]
        kept = worthiest(network, worth, size, trainer.constraints, strictness)
        self.network = network.keeping(kept)
        for name in _PER_TERMINAL:
            setattr(adam, name, getattr(adam, name).compress(kept, axis=-1))
