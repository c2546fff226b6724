"""Class labels, as numbers from 0."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront import limits
from spikefront.errors import DataError

Label = bool | int | float | str
ClassWeight = Literal["balanced"] | Mapping[Any, float] | None


def number_classes(y: Any, n_rows: int) -> tuple[tuple[Label, ...], NDArray[np.intp]]:
    """Return the sorted classes of training labels, and each row's number among them."""
    labels, classes = pd.factorize(_column(y, n_rows), sort=True)
    if (labels < 0).any():
        raise DataError(f"Row {labels.argmin()} has no label.")
    limits.CLASSES.check(len(classes))
    if len(classes) < 2:
        raise DataError(
            f"At least two classes are needed, but the labels hold {len(classes)} class."
        )
    plain = tuple(c.item() if isinstance(c, np.generic) else c for c in classes)
    if odd := [label for label in plain if not isinstance(label, Label)]:
        raise DataError(f"A label must be a number or text, not {odd[0]!r}. Convert y to text.")
    return plain, labels


def class_numbers(y: Any, classes: tuple[Label, ...], n_rows: int) -> NDArray[np.intp]:
    """Return each label's number among known classes, with -1 for a class that is new."""
    return pd.Index(classes, dtype=object).get_indexer(pd.Index(_column(y, n_rows), dtype=object))


def class_weights(
    labels: NDArray[np.intp], classes: tuple[Label, ...], weight: ClassWeight
) -> NDArray[np.float64]:
    """Return the weight of a row of each class, such that the mean over `labels` is 1."""
    counts = np.bincount(labels, minlength=len(classes))
    if weight == "balanced":
        weights = 1 / counts
    else:
        given = weight or {}
        assert isinstance(given, Mapping)
        if unknown := [label for label in given if label not in classes]:
            raise DataError(f"class_weight names {unknown[0]!r}, which is not among {classes}.")
        weights = np.array([given.get(label, 1.0) for label in classes], dtype=float)
    if weights.min() < 0 or not weights @ counts > 0:
        raise DataError("Class weights must not be negative, or all 0.")
    return np.asarray(weights * len(labels) / (weights @ counts))


def by_frequency(labels: NDArray[np.intp], weights: NDArray[np.float64]) -> tuple[int, ...]:
    """Return the class numbers, from the greatest total weight to the least."""
    totals = np.bincount(labels, minlength=len(weights)) * weights
    return tuple(np.argsort(-totals.round(6), kind="stable").tolist())


def _column(y: Any, n_rows: int) -> NDArray[Any]:
    column = np.asarray(y)
    if column.shape != (n_rows,):
        raise DataError(f"y must hold one label for each of {n_rows} rows, not {column.shape}.")
    return column
