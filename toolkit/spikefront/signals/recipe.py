"""How a search reads and varies its samples. All of it follows from them and from the neuron."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
import pydantic

from spikefront.classifier import TrainingSet
from spikefront.equations import Neuron
from spikefront.errors import DataError, SpikefrontError
from spikefront.hardware import Chips, Constraints, Hardware
from spikefront.records import Record
from spikefront.signals.encoders import (
    BIAS,
    GRADED,
    SPIKING,
    EventCoding,
    SeriesCoding,
    SignalEncoder,
)
from spikefront.signals.events import Events
from spikefront.signals.pace import Pace, pace_of
from spikefront.signals.series import Signals
from spikefront.signals.trainer import Trainer
from spikefront.signals.variants import (
    MOST_AT_ONCE,
    EventVariants,
    SeriesVariants,
    Variants,
    Variety,
)
from spikefront.simulation import Simulator
from spikefront.simulation.build import CannotCompile
from spikefront.simulation.clock import Clock
from spikefront.simulation.gradients import CountGradient

#: The frames after a sample's end, in which its last readings pass both layers.
_TAIL = 2
#: The longest training sample has at most so many times the frames that a usual one may have.
_LONGEST = 4
#: Up to so many samples, weights decay by this much. More samples need less.
_FEW, _DECAY = 400, 0.02
#: Whole weights need so many levels in a unit.
_LEAST_WHOLE_UNIT = 32


class Recipe(Record):
    """What a race chooses."""

    #: The most frames of a usual sample.
    frames: Annotated[int, pydantic.Field(ge=1, le=4096)] = 64
    #: The time step, as a share of the longest that suits the neuron.
    step: Annotated[float, pydantic.Field(gt=0, le=1)] = 1.0
    #: The fields of a `Variety`.
    warp: Annotated[float, pydantic.Field(ge=0, le=1)] = 0.1
    blend: Annotated[float, pydantic.Field(ge=0, le=1.5)] = 0.7
    #: The factor on the logits of training that gives the best probabilities.
    confidence: pydantic.PositiveFloat = 1.0


@dataclass(frozen=True, eq=False)
class Setup:
    """Makes the parts of a search from a `Recipe`."""

    training: TrainingSet
    neuron: Neuron
    hardware: Hardware
    #: A step that the chip, the neuron or the user fixes.
    dt_ms: float | None
    _codings: dict[int, tuple[SignalEncoder, int]] = field(default_factory=dict)

    def n_batches(self, effort: float, racing: bool = False) -> int:
        """Return the length of one training, which grows with the root of the samples."""
        usual = np.clip(60 * len(self.training) ** 0.5, 1200, 4000)
        return math.ceil(max(20, effort * (min(usual / 2, 1200) if racing else usual)))

    def pace(self, recipe: Recipe) -> Pace:
        """Return the neuron's pace."""
        pace = pace_of(self.neuron, self.dt_ms)
        if recipe.step == 1 or self.dt_ms:
            return pace
        return pace_of(self.neuron, float(f"{pace.dt_ms * recipe.step:.3g}"), pace.hold)

    def coding(self, recipe: Recipe) -> tuple[SignalEncoder, int]:
        """Return the encoder, and the steps of a usual sample."""
        if recipe.frames not in self._codings:
            self._codings[recipe.frames] = self._fitted(recipe.frames, self.pace(recipe).hold)
        return self._codings[recipe.frames]

    def _fitted(self, frames: int, hold: int) -> tuple[SignalEncoder, int]:
        samples = self.training.samples
        fit = _event_coding if isinstance(samples, Events) else _series_coding
        coding, n_steps = fit(samples, frames, hold, self.hardware.spike_inputs)
        if self.hardware.dale:  # An input has one sign, so what can have both is offered twice.
            twice = (*GRADED, *SPIKING, "bias")
            inputs = [one for one in coding.inputs for _ in range(1 + (one[1] in twice))]
            coding = coding.replace(inputs=inputs)
        return coding, n_steps + coding.tail

    def variants(self, coding: SignalEncoder, training: TrainingSet, variety: Variety) -> Variants:
        """Return what makes variants of these samples."""
        if isinstance(coding, EventCoding):
            return EventVariants(coding, training, variety)
        assert isinstance(coding, SeriesCoding)
        return SeriesVariants(coding, training, variety)

    def trainers(self, recipe: Recipe, parts: Sequence[TrainingSet]) -> list[Trainer]:
        """Return a trainer for each of these parts of the samples."""
        # Weights differ from batch to batch, and parameters from sample to sample.
        alike = self.hardware.replace(weight_mismatch=0)
        chips = Chips.drawn(alike, self.neuron, MOST_AT_ONCE, np.random.default_rng(1))
        try:
            pace, (coding, n_steps) = self.pace(recipe), self.coding(recipe)
            clock = Clock(round(n_steps * pace.dt_ms, 9), pace.dt_ms)
            gradient = CountGradient(self.neuron, clock, chips.tables.parameters)
        except CannotCompile as error:
            raise SpikefrontError(
                f"Signal networks are trained by compiled code, but {error}. Install g++ or "
                "clang++, or set CXX."
            ) from None
        variety = Variety(recipe.warp, recipe.blend)
        decay = _DECAY * min(1, _FEW / len(self.training))
        limits = Constraints.of(
            Simulator(self.neuron, clock.duration_ms, clock.dt_ms), self.hardware
        )
        if limits.whole and abs(pace.unit) < _LEAST_WHOLE_UNIT:
            pace = replace(pace, unit=math.copysign(_LEAST_WHOLE_UNIT, pace.unit))
        each = (self.variants(coding, part, variety) for part in parts)
        return [Trainer(gradient, coding, own, pace, limits, decay, chips) for own in each]


def _series_coding(
    signals: Signals, frames: int, hold: int, spiking: bool
) -> tuple[SignalEncoder, int]:
    usual, longest = np.median(signals.lengths), signals.lengths.max()
    pool = math.ceil(max(usual, longest / _LONGEST) / frames)
    kinds = SPIKING if spiking else GRADED
    coding = SeriesCoding.fitted(signals, kinds, pool=pool, hold=hold, tail=_TAIL * hold)
    return coding, max(1, int(usual // pool)) * hold


def _event_coding(
    events: Events, frames: int, hold: int, spiking: bool
) -> tuple[SignalEncoder, int]:
    (filled,) = np.diff(events.starts).nonzero()
    if not len(filled):
        raise DataError("X holds no events.")
    first_ms, last_ms = events.time_ms[events.starts[filled]], events.last_ms[filled]
    window_ms = max(np.quantile(last_ms, 0.9), last_ms.max() / _LONGEST) * 1.001 or 1.0
    if 0 < np.median(last_ms - first_ms) < window_ms / 128:
        raise DataError(
            f"A sample's events span about {np.median(last_ms - first_ms):g} ms, but come as late "
            f"as {last_ms.max():g} ms. Count time_ms from the start of each sample."
        )
    step_ms = float(f"{window_ms / (frames * hold):.3g}")
    coding = EventCoding(
        channels=events.names,
        inputs=(*((int(one), "events") for one in np.bincount(events.channel).nonzero()[0]), BIAS),
        step_ms=step_ms,
        n_steps=math.ceil(window_ms / step_ms),
        tail=_TAIL * hold,
        merged=spiking,
    )
    return coding, coding.n_steps
