"""Local rules without a teacher: STDP and BCM."""

from collections.abc import Iterable

import pydantic
from numpy.typing import ArrayLike

from spikefront.classifier.stored import StoredSynapse
from spikefront.errors import SpikefrontError
from spikefront.learning.local import Course, LocalRule
from spikefront.network import Network


class _BoundedRule(LocalRule):
    duration_ms: pydantic.PositiveFloat = 10_000.0
    #: The largest weight, in firing weights. The smallest is 0.
    w_max: pydantic.PositiveFloat

    def _bound(self, network: Network) -> float:
        """Return `w_max` as a weight. Weights past the bounds would be cut without a word."""
        most = self.w_max * self.firing_weight
        if most < 0 or not ((network.weight >= 0) & (network.weight <= most)).all():
            raise SpikefrontError(
                f"Weights must start between 0 and w_max, which is {most:.4g} for this neuron."
            )
        return most


class STDP(_BoundedRule):
    """Spike-timing-dependent plasticity: an input before an output spike gains, one after loses."""

    #: Whether each change is scaled by the room that is left in its direction.
    multiplicative: bool = False
    w_max: pydantic.PositiveFloat = 0.04
    #: The peak of potentiation as a share of `w_max`, and that of depression as a multiple of it.
    rate: pydantic.PositiveFloat = 0.01
    depression: pydantic.NonNegativeFloat = 1.1

    def train(self, network: Network, input_ms: Iterable[ArrayLike]) -> Course:
        """Learn from presentations, each (inputs, spikes) with NaN for no spike."""
        most = self._bound(network)
        peak = self.rate if self.multiplicative else self.rate * most
        values = {"w_max": most, "A_plus": peak, "A_minus": peak * self.depression}
        model = "stdp_multiplicative" if self.multiplicative else "stdp"
        return self._present(model, network, input_ms, values)


class BCM(_BoundedRule):
    """Active inputs gain while the output's rate is above a sliding threshold, and else lose."""

    #: A `Synapse`, a built-in name or a model file.
    synapse: StoredSynapse = pydantic.Field(default="bcm", validate_default=True)
    w_max: pydantic.PositiveFloat = 0.5
    #: In firing weights.
    rate: pydantic.PositiveFloat = 1e-5

    def train(self, network: Network, input_ms: Iterable[ArrayLike]) -> Course:
        """Learn from presentations, each (inputs, spikes). The threshold carries over."""
        values = {"w_max": self._bound(network), "eta": self.rate * self.firing_weight}
        return self._present(self.synapse, network, input_ms, values, kept=["theta"])
