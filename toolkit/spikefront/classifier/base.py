"""What every trained classifier has: a coding, classes, predictions and a file."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray
from pydantic_core import core_schema

from spikefront import documents
from spikefront.coding import Coding, Decisions, as_table
from spikefront.coding.labels import Label, class_numbers
from spikefront.coding.readouts import lowest, softmin
from spikefront.equations import Model, Neuron, Synapse
from spikefront.errors import DataError
from spikefront.network import Network
from spikefront.records import Record

NETWORK_FILE = documents.Format("spikefront network", version=1)

#: Rows that are simulated at once, which bounds the memory for a long table.
_CHUNK_ROWS = 32_768


def stored_model(kind: type[Model]) -> Any:
    """Return the Pydantic annotation with which a record holds a model as its file's keys."""

    def read(value: Any) -> Model:
        if not isinstance(value, dict):
            return kind.load(value)
        keys = dict(value)
        return kind.from_dict(keys, origin=str(keys.pop("name", kind.KIND)))

    return _held_as(read, lambda model: {"name": model.name, **model.to_dict()})


def _held_as(read: Any, write: Any) -> Any:
    writer = core_schema.plain_serializer_function_ser_schema(write, when_used="json")
    schema = core_schema.no_info_plain_validator_function(read, serialization=writer)
    return pydantic.GetPydanticSchema(lambda *_: schema)


StoredNeuron = Annotated[Neuron, stored_model(Neuron)]
StoredSynapse = Annotated[Synapse, stored_model(Synapse)]
StoredNetwork = Annotated[
    Network, _held_as(lambda v: v if isinstance(v, Network) else Network(**v), Network.to_dict)
]


class Classifier(Record, ABC):
    """A trained network with all that it needs to classify the rows of a table.

    `X` is always a DataFrame, whose columns are found by name, or an array with the training
    columns in their order.
    """

    #: Tells the kinds of classifier apart in a file.
    kind: str
    classes: tuple[Label, ...]
    coding: Coding
    duration_ms: pydantic.PositiveFloat
    dt_ms: pydantic.PositiveFloat

    @property
    @abstractmethod
    def priority(self) -> tuple[int, ...]:
        """The class numbers in the order in which they win ties. The first is given to silence."""

    @property
    @abstractmethod
    def silence_is_error(self) -> bool:
        """Whether a silent sample counts as wrong whatever class it is given."""

    @abstractmethod
    def costs(self, table: pd.DataFrame) -> NDArray[np.floating]:
        """Simulate rows. Return (classes, samples): the lowest wins, and all infinite is silence.

        A difference of 1 makes a class e times as probable.
        """

    @abstractmethod
    def sizes(self) -> dict[str, float]:
        """Return the measures that need no data, ``connections`` among them."""

    def decide(self, X: Any) -> Decisions:
        """Return each row's class number, and which rows were tied or silent."""
        X = self.coding.checked(X)
        parts = [lowest(self.costs(rows), self.priority) for rows in self._chunks(X)]
        return Decisions(*map(np.concatenate, zip(*parts, strict=True)))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each row."""
        mixed = len({type(label) for label in self.classes}) > 1
        text = isinstance(self.classes[0], str)
        classes = np.array(self.classes, dtype=object if mixed or text else None)
        return np.asarray(classes[self.decide(X).label])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return (samples, classes) scores that sum to 1, the highest for the prediction."""
        X = self.coding.checked(X)
        tie_break = np.argsort(self.priority)[:, None] * 1e-7
        parts = [np.minimum(self.costs(rows), 1e6, dtype=float) for rows in self._chunks(X)]
        return np.hstack([softmin(part + tie_break) for part in parts]).T.astype(float, copy=False)

    def measure(self, X: Any, y: Any) -> dict[str, float]:
        """Return the measures that need data: at least ``error``, ``tied`` and ``silent``."""
        label, tied, silent = self.decide(X)
        right = class_numbers(y, self.classes, len(label))
        if len(right) and (right < 0).all():
            raise DataError(
                f"y has none of the classes {self.classes!r:.80}. "
                f"It starts with {np.asarray(y)[:3].tolist()}."
            )
        wrong = (label != right) | (silent & self.silence_is_error)
        return {
            "error": float(wrong.mean()),
            "tied": float(tied.mean()),
            "silent": float(silent.mean()),
        }

    def save(self, path: str | Path) -> None:
        """Write this classifier, whole, to a JSON file that `spikefront.load` reads."""
        NETWORK_FILE.write(path, self.to_dict())

    def _chunks(self, X: Any) -> Iterator[pd.DataFrame]:
        table = as_table(X, self.coding.columns)
        for first in range(0, max(1, len(table)), _CHUNK_ROWS):
            yield table.iloc[first : first + _CHUNK_ROWS]
