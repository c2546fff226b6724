"""The random networks of two wide layers from which a search starts."""

import numpy as np
from numpy.typing import NDArray

from spikefront.network import Population
from spikefront.signals.encoders import EventCoding
from spikefront.signals.trainer import Trainer
from spikefront.simulation.drive import Drive
from spikefront.simulation.gradients import BATCH

#: The roles of terminals. A late bias tells the time.
_FIRST, _SECOND, _BIAS, _LATE_BIAS, _READOUT, _CLASS_BIAS = range(6)
#: The middle of the spans of a neuron's delays, as a share of a sample's length.
_SPAN = 0.2
#: The share of the second layer's terminals that come straight from inputs.
_SKIPPING = 0.2
#: The spikes in a frame with which a neuron starts.
_RATE = 0.05


def wide_network(trainer: Trainer, n_terminals: int, rng: np.random.Generator) -> Population:
    """Return a network of about this size, whose neurons each fire in some frames."""
    pace, n_inputs = trainer.pace, len(trainer.coding.inputs)
    source, target, role, n_hidden = _wiring(trainer, n_terminals, rng)
    batch = trainer.variants.drive(rng.integers(len(trainer.variants.training), size=BATCH), rng)
    # Spikes are rare, so their terminals start stronger than those of graded values.
    power = np.mean(batch.dense()[..., trainer.coding.features >= 0] ** 2) + 1e-3
    spread = np.where(source < n_inputs, np.maximum(1, 0.5 / power**0.5), 2.5 * pace.hold**0.5)
    filters = role <= _SECOND
    fan_in = np.bincount(target, filters)[target].clip(1)
    weight = rng.normal(0, np.where(filters, spread / fan_in**0.5, 0.02 * (role == _READOUT)))
    if trainer.constraints.hardware.dale:
        signs = np.concatenate([trainer.coding.signs, rng.choice([-1, 1], n_hidden)])
        weight = np.maximum(np.abs(weight), 1e-3) * signs[source]
    spans = trainer.constraints.clock.n_steps * _SPAN * 2 ** rng.uniform(-2, 1, target.max() + 1)
    span = np.where(role == _LATE_BIAS, np.inf, spans[target] * filters)
    delay = np.rint(rng.uniform(0, np.minimum(span, trainer.longest_delay)))
    n_outputs, starts = len(trainer.variants.training.classes), np.array([0, len(source)])
    arrays = source, target, weight * pace.unit, delay * pace.dt_ms
    network = Population(n_inputs, n_outputs, np.array([n_hidden], np.int32), starts, *arrays)
    _set_rates(trainer, network, np.flatnonzero(role == _BIAS), batch, rng)
    return network


def _wiring(
    trainer: Trainer, n_terminals: int, rng: np.random.Generator
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp], int]:
    """Return the source, the target and the role of each terminal, and the hidden neurons."""
    features, n_outputs = trainer.coding.features, len(trainer.variants.training.classes)
    signals, biases = np.flatnonzero(features >= 0), np.flatnonzero(features < 0)
    most = trainer.constraints.hardware.max_fan_in or n_terminals
    least = 30 if isinstance(trainer.coding, EventCoding) else 10
    into_first, into_second = min(np.clip(len(signals) // 2, least, 40), most), min(16, most)
    # Between two classes only the difference counts.
    fan_out = 1 if n_outputs == 2 else min(n_outputs, 12)
    width = max(8, round(n_terminals / (into_first + into_second + 2 * fan_out + 6)))
    hidden = len(features) + np.arange(2 * width)
    first, second, outputs = hidden[:width], hidden[width:], hidden[-1] + 1 + np.arange(n_outputs)
    count = width * into_second
    heard = np.where(
        rng.random(count) < _SKIPPING, *(rng.choice(of, count) for of in (signals, first))
    )
    read = rng.permuted(np.tile(outputs, (len(hidden), 1)), axis=1)[:, :fan_out]
    # A class's bias acts in every step, so on a coarse grid its least weight outvotes all neurons.
    limits = trainer.constraints
    coarse = limits.whole or (limits.top_level or np.inf) < 100 * trainer.pace.hold
    offsets = biases[:0] if coarse else biases
    ends = {
        _FIRST: (
            rng.permutation(np.resize(rng.permutation(signals), width * into_first)),
            first.repeat(into_first),
        ),
        _SECOND: (heard, second.repeat(into_second)),
        _BIAS: (np.tile(biases, len(hidden)), hidden.repeat(len(biases))),
        _LATE_BIAS: (np.resize(biases, 2 * len(hidden)), hidden.repeat(2)),
        _READOUT: (hidden.repeat(fan_out), read.ravel()),
        _CLASS_BIAS: (np.tile(offsets, n_outputs), outputs.repeat(len(offsets))),
    }
    source, target = (
        np.concatenate(own).astype(np.int32) for own in zip(*ends.values(), strict=True)
    )
    return source, target, np.repeat([*ends], [len(own) for own, _ in ends.values()]), len(hidden)


def _set_rates(
    trainer: Trainer,
    network: Population,
    biases: NDArray[np.intp],
    batch: Drive,
    rng: np.random.Generator,
) -> None:
    """Move these terminals' weights in place, until their neurons fire at about `_RATE`."""
    pace, weight, neurons = trainer.pace, network.weight, network.target[biases] - network.n_inputs
    for size in 0.5 * pace.unit * 0.9 ** np.arange(30):
        rates = trainer.run(network, batch, rng).rates * pace.hold
        moved = weight[biases] + size * np.nan_to_num(np.clip(1 - rates / _RATE, -1, 1))[neurons]
        crossed = trainer.constraints.hardware.dale & (moved * weight[biases] <= 0)
        weight[biases] = np.where(crossed, weight[biases] / 2, moved)
