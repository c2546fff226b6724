"""XOR at 60 and 100 Hz on the 2-4-2 network of Raza et al."""

import numpy as np

import spikefront as sf
from spikefront.fuzzy import Design, ModifiedHebbian, RuleBase, TeacherHebbian, WeightHistory

RATES_HZ = np.array([[60.0, 60.0], [60.0, 100.0], [100.0, 60.0], [100.0, 100.0]])
LABELS = np.array([0, 1, 1, 0])
#: A hidden neuron for each pattern.
RULES = RuleBase.of(RATES_HZ, width_hz=8.0)
VARIANTS = ("without inhibition", "with inhibition")
#: The goal: the right output leads by this many spikes.
MARGIN = 10


def design(variant: str, neuron: str = "lif") -> Design:
    """Return the network's settings.

    At this `rule_hz` one matching input only just fires a hidden neuron, and two give it more than
    twice the rate. Without inhibition, that is all that makes XOR separable.
    """
    return Design(
        neuron=sf.Neuron.load(neuron),
        synapses=(sf.Synapse.load("tsodyks_markram"), sf.Synapse.load("receptive_field")),
        inhibitory=variant == VARIANTS[1],
        rule_hz=64,
        duration_ms=500,
    )


def modified(epochs: int) -> ModifiedHebbian:
    """Return the paper's rule, a pattern at a time, at a constant rate: only its goal ends it."""
    return ModifiedHebbian(margin=MARGIN, updates=4 * epochs, batch_size=1, rate=30, fading=False)


def plain(epochs: int) -> TeacherHebbian:
    """Return supervised Hebbian learning with a teacher train, a pattern at a time."""
    return TeacherHebbian(margin=MARGIN, updates=4 * epochs, batch_size=1, rate=0.04)


def last_epoch(marked: np.typing.NDArray[np.generic]) -> int:
    """Return the epoch, from 1, of the last update that is not zero; 0 if there is none."""
    return int(np.flatnonzero(marked).max(initial=-1) // 4 + 1)


def last_change(learning: WeightHistory) -> int:
    """Return the last epoch in which a weight changed."""
    return last_epoch(np.asarray(np.diff(learning.history, axis=0).any(axis=(1, 2))))


def least_lead(settings: Design, weights: np.typing.ArrayLike) -> int:
    """Return by how many spikes the right output leads on the worst pattern."""
    counts = settings.wire(RULES, weights).spike_trains(RATES_HZ).counts[:, -2:]
    return int((counts[range(4), LABELS] - counts[range(4), 1 - LABELS]).min())
