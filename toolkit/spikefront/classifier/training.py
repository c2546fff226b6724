"""The labelled samples that a classifier learns from."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.arrays import Floats
from spikefront.coding.categories import decoded, distinct, spaced
from spikefront.coding.columns import is_text, numbers, training_table
from spikefront.coding.labels import Label, number_classes, sample_weights

#: Whole weights are spelled out as copies of samples, up to this many in all.
_MOST_COPIES = 20_000


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Samples, with the number of each one's class and its weight."""

    #: What an encoder reads, such as a DataFrame.
    samples: Any
    classes: tuple[Label, ...]
    labels: NDArray[np.intp]
    weights: Floats

    @classmethod
    def of(cls, samples: Any, y: Any, sample_weight: Any = None) -> Self:
        """Number the classes. A weight of 2 is the sample twice, and one of 0 is no sample."""
        classes, labels = number_classes(y, len(samples))
        if sample_weight is None:
            return cls(samples, classes, labels, np.ones(len(labels)))
        weights = sample_weights(sample_weight, len(labels))
        whole = weights.sum() <= _MOST_COPIES and not (weights % 1).any()
        kept = np.repeat(np.arange(len(labels)), weights.astype(int) if whole else weights > 0)
        left = cls.of(samples.take(kept), np.array(classes, dtype=object)[labels[kept]])
        return left if whole else replace(left, weights=weights[kept] / weights[kept].mean())

    @classmethod
    def of_table(cls, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Like `of`, for a table. Its rows are sorted, so that their order decides nothing."""
        given = cls.of(training_table(X), y, sample_weight)
        key, rng = given.labels.astype(float), np.random.default_rng(0)
        for _, column in given.samples.items():
            values = _alphabetical(column) if is_text(column) else numbers(column)
            low, high = np.fmin.reduce(values) / 2, np.fmax.reduce(values) / 2
            key += rng.random() * np.nan_to_num((values / 2 - low) / (high - low or 1), nan=-1)
        return given.take(np.argsort(key, kind="stable"))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def y(self) -> NDArray[Any]:
        """The label of each sample."""
        return np.asarray(np.array(self.classes, dtype=object)[self.labels])

    @property
    def priority(self) -> tuple[int, ...]:
        """The class numbers, from the greatest total weight to the least."""
        totals = np.bincount(self.labels, self.weights, len(self.classes))
        return tuple(np.argsort(-totals.round(6), kind="stable").tolist())

    def take(self, places: NDArray[np.intp], factor: NDArray[Any] | float = 1.0) -> Self:
        """Return the samples in these places, with their weights times `factor`."""
        weights = self.weights[places] * factor
        return replace(
            self, samples=self.samples.take(places), labels=self.labels[places], weights=weights
        )

    def weighted(self, class_weights: Floats) -> Self:
        """Return these samples with each weight times that of its class."""
        return replace(self, weights=self.weights * class_weights[self.labels])

    def resampled(self) -> Self:
        """Return about as many samples of weight 1, each as often as its weight says."""
        if not np.ptp(self.weights):
            return self
        counts = np.diff(np.rint(np.cumsum(self.weights / self.weights.mean())), prepend=0)
        heaviest = pd.Series(self.weights).groupby(self.labels).idxmax().to_numpy()
        counts[heaviest] = counts[heaviest].clip(1)  # so that no class is lost
        taken = self.take(np.repeat(np.arange(len(self)), counts.astype(int)))
        return replace(taken, weights=np.ones(len(taken)))

    def repeated(self, least: int) -> Self:
        """Return these samples again and again, until they are at least so many."""
        return self.take(np.tile(np.arange(len(self)), -(-least // len(self))))

    def thinned(self, most: int, rng: np.random.Generator) -> Self:
        """Return about `most` samples at most, which weigh as much. Rare classes stay whole."""
        labels, counts = self.labels, np.bincount(self.labels)
        least = most // (4 * len(counts)) + 1
        keep = np.minimum(counts, np.maximum(counts * most // len(labels), least))
        places = np.flatnonzero(place_in_class(labels, rng) < keep[labels])
        return self.take(places, (counts / keep)[labels[places]])


def _alphabetical(column: pd.Series[Any]) -> Floats:
    places, values = distinct(column)
    _, ranks = np.unique([spaced(decoded(value)) for value in values], return_inverse=True)
    return np.append(ranks, np.nan)[places]


def place_in_class(labels: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.intp]:
    """Number the samples of each class from 0, in a random order."""
    shuffled = pd.Series(rng.random(len(labels))).groupby(labels).rank(method="first")
    return np.asarray(shuffled - 1, dtype=np.intp)
