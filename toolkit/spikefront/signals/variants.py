"""Made-up variants of training samples, which keep a network from learning them by heart."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spikefront.arrays import Places, Singles
from spikefront.classifier import TrainingSet
from spikefront.signals.encoders import EventCoding, SeriesCoding
from spikefront.simulation.drive import Drive, starts_of
from spikefront.simulation.gradients import BATCH

#: The most samples, and about the most values or events, that are made up at once.
MOST_AT_ONCE, _VALUES_AT_ONCE = 16 * BATCH, 1_000_000
#: Making them up costs as much as to learn from them, so some such lots are kept and used again.
_KEPT, _USES = 4, 3
#: The share of each sample's label that goes to all classes alike.
_SMOOTHING = 0.1
#: The largest factor on a channel, as a logarithm.
_GAIN = 0.1


@dataclass(frozen=True)
class Variety:
    """How far variants stray from their samples."""

    #: The largest shift as a share of a sample's length, and the logarithm of the largest stretch.
    warp: float = 0.0
    #: How much of other samples is mixed in.
    blend: float = 0.0


class Variants(ABC):
    """Makes the drive of variants of a training set."""

    def __init__(self, training: TrainingSet, variety: Variety, size: float):
        self.training, self.variety = training, variety
        self._at_once = int(np.clip(_VALUES_AT_ONCE / (size + 1), BATCH, MOST_AT_ONCE))

    @abstractmethod
    def drive(self, places: Places, rng: np.random.Generator) -> Drive:
        """Return a variant of the sample in each of these places."""

    def batches(self, rng: np.random.Generator) -> Iterator[tuple[Drive, Singles]]:
        """Yield a few batches at a time without end, with their samples' shares of the classes.

        A sample comes as often as its weight says.
        """
        labels, n_classes = self.training.labels, len(self.training.classes)
        shares = (np.eye(n_classes) * (1 - _SMOOTHING) + _SMOOTHING / n_classes).astype(np.float32)
        count = self._at_once // BATCH * BATCH
        n_draws = -(-len(labels) // (_KEPT * count)) * _KEPT * count
        edges = np.cumsum(self.training.weights)
        while True:
            evenly = (np.arange(n_draws) + rng.random()) * (edges[-1] / n_draws)
            order = rng.permutation(edges.searchsorted(evenly).clip(max=len(labels) - 1))
            for some in order.reshape(-1, _KEPT, count):
                made = [(self.drive(places, rng), shares[labels[places]]) for places in some]
                yield from made * _USES

    def _warps(self, count: int, rng: np.random.Generator) -> tuple[Singles, Singles]:
        """Return a stretch and a shift for each of so many samples."""
        stretch, shift = rng.uniform(-1, 1, (2, count)).astype(np.float32) * self.variety.warp
        return np.exp(stretch), shift


class SeriesVariants(Variants):
    """Shifts, stretches and scales a series, and adds a difference between two of its class.

    Frames are picked and not interpolated, which would smooth away noise that new samples have.
    """

    def __init__(self, coding: SeriesCoding, training: TrainingSet, variety: Variety):
        self._coding, self._frames = coding, training.samples.lengths // coding.pool
        super().__init__(training, variety, self._frames.mean() * len(coding.inputs))
        self._measures, self._starts = coding.measures(training.samples, -(-coding.pool // 3))
        self._by_class = np.argsort(training.labels, kind="stable")
        self._class_starts = starts_of(np.bincount(training.labels))

    def drive(self, places: Places, rng: np.random.Generator) -> Drive:
        frames = self._frames[places]
        starts, owner = starts_of(frames), np.arange(len(places)).repeat(frames)
        share = ((np.arange(starts[-1]) - starts[owner] + 0.5) / frames[owner]).astype(np.float32)
        stretch, shift = self._warps(len(places), rng)
        share = (share - 0.5) * stretch[owner] + (0.5 + shift)[owner]
        measures = self._picked(places, owner, share)
        if self.variety.warp:
            gains = rng.uniform(-_GAIN, _GAIN, (len(places), measures.shape[1]))
            measures *= np.exp(gains, dtype=np.float32).take(owner, axis=0)
        if self.variety.blend:
            labels = self.training.labels[places]
            bounds = self._class_starts[labels], self._class_starts[labels + 1]
            one, other = self._by_class[rng.integers(*bounds, (2, len(places)))]
            difference = self._picked(one, owner, share)
            difference -= self._picked(other, owner, share)
            amounts = self.variety.blend * rng.standard_normal(len(places), np.float32)
            difference *= amounts[owner, None]
            measures += difference
        return self._coding.drive_of(measures, starts)

    def _picked(self, places: Places, owner: Places, share: Singles) -> Singles:
        """Return, for each frame, the measures at a share of the length of its owner's sample."""
        first, count = self._starts[places][owner], np.diff(self._starts)[places][owner]
        within = np.minimum((share * count).astype(np.intp).clip(0), count - 1)
        return np.asarray(self._measures.take(first + within, axis=0, mode="clip"))


class EventVariants(Variants):
    """Shifts and stretches events, and swaps a share of them for those of any other sample."""

    def __init__(self, coding: EventCoding, training: TrainingSet, variety: Variety):
        events = training.samples
        super().__init__(training, variety, len(events.channel) / len(events))
        self._coding, self._lengths, self._starts = coding, coding.lengths(events), events.starts
        rng, inputs = np.random.default_rng(0), coding.inputs_of(events)
        steps = (events.time_ms / coding.step_ms).astype(np.float32)
        # In a shuffled order, any run of events is a random choice, and is quick to copy. Those
        # of each sample come first, and then all once more.
        both = np.tile(np.arange(len(steps), dtype=np.int32), 2)
        for first, end in pairwise([*events.starts.tolist(), len(both)]):
            rng.shuffle(both[first:end])
        self._inputs, self._steps = inputs[both], steps[both]

    def drive(self, places: Places, rng: np.random.Generator) -> Drive:
        lengths, counts = self._lengths[places], np.diff(self._starts)[places]
        swapped = rng.binomial(counts, self.variety.blend / 2)
        cuts = self._starts[places] + rng.integers(counts + 1)
        others = rng.integers(self._starts[-1] - swapped + 1)
        # The run that is taken out may wrap round to the sample's first events.
        first, end, shuffled = self._starts[places], self._starts[places + 1], self._starts[-1]
        begins = [first + np.maximum(0, cuts + swapped - end), cuts + swapped, shuffled + others]
        sizes = np.maximum([cuts - begins[0], end - begins[1], swapped], 0).T.ravel()
        members = (np.transpose(begins).ravel() - starts_of(sizes)[:-1]).repeat(sizes)
        members += np.arange(len(members))
        inputs, steps = self._inputs.take(members), self._steps.take(members)
        stretch, shift = self._warps(len(places), rng)
        steps *= stretch.repeat(counts)
        steps += (lengths * (shift + (1 - stretch) / 2)).astype(np.float32).repeat(counts)
        return self._coding.drive_of(lengths, starts_of(counts), inputs, np.floor(steps, out=steps))
