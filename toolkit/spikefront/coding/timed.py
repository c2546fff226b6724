"""What all samples with a course in time have in common."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from spikefront.arrays import Places
from spikefront.errors import DataError
from spikefront.simulation.drive import Starts


class TimedSamples(ABC):
    """Samples whose readings or events lie end to end."""

    #: Where each sample begins, and where the last ends.
    starts: Starts
    #: The name of each channel.
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, part: Any) -> Self:
        return self.take(np.atleast_1d(np.arange(len(self))[part]))

    @property
    def shape(self) -> tuple[int]:
        """The number of samples, by which scikit-learn knows that it can pick some."""
        return (len(self),)

    @abstractmethod
    def take(self, places: Places) -> Self:
        """Return the samples in these places."""


def refuse_timed(X: Any) -> None:
    """Refuse signals and events where a table is needed."""
    if isinstance(X, TimedSamples) or getattr(X, "ndim", 0) == 3:
        raise DataError(
            "X holds signals or events, but a table of rows and columns is needed here. "
            "SignalSpikingClassifier and SignalSearch take them."
        )
