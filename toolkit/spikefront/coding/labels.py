"""Class labels, as numbers from 0."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront import limits
from spikefront.coding.categories import decoded, distinct, spaced, synonyms
from spikefront.errors import DataError

Label = bool | int | float | str
ClassWeight = Literal["balanced"] | Mapping[Any, float] | None


def number_classes(y: Any, n_rows: int) -> tuple[tuple[Label, ...], NDArray[np.intp]]:
    """Return the sorted classes of training labels, and each row's number among them."""
    column = _column(y, n_rows)
    if column.dtype.kind in "OS":
        places, values = distinct(pd.Series(column, dtype=object, name="y"))
        column = np.array([*_of_one_type(values), None], dtype=object)[places]
    labels, classes = pd.factorize(column, sort=True)
    _check_labelled(labels)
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
    places, values = distinct(pd.Series(_column(y, n_rows), name="y"))
    _check_labelled(places)
    numbers = _numbers_among(values, classes)
    if numbers and max(numbers) < 0:
        raise DataError(f"y has none of the classes {classes!r:.80}. It has {values[:3]}.")
    return np.array(numbers, dtype=np.intp)[places]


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
        named = dict(zip(_numbers_among(given, classes), given, strict=True))
        # As in scikit-learn: a fold may lack a class, but a slip leaves a class without its weight.
        if -1 in named and len(named) <= len(classes):
            raise DataError(
                f"class_weight names {named[-1]!r}, which is not among {classes}. If these rows "
                "just lack that class, give a weight for every class."
            )
        weights = np.array([given[named[n]] if n in named else 1.0 for n in range(len(classes))])
    if weights.min() < 0 or not weights @ counts > 0:
        raise DataError("Class weights must not be negative, or all 0.")
    return np.asarray(weights * len(labels) / (weights @ counts))


def sample_weights(given: Any, n_samples: int) -> NDArray[np.float64]:
    """Return a checked weight for each sample; None stands for 1."""
    try:
        weights = np.asarray(1.0 if given is None else given, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"sample_weight must hold numbers: {error}.") from None
    if weights.shape not in ((), (n_samples,)):
        raise DataError(f"sample_weight must have the shape ({n_samples},), not {weights.shape}.")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise DataError("Sample weights must be finite and not negative, and not all zero.")
    return np.broadcast_to(weights, n_samples)


def _check_labelled(places: NDArray[np.intp]) -> None:
    if (places < 0).any():
        raise DataError(f"Row {places.argmin()} has no label.")


def _of_one_type(labels: list[Any]) -> list[Any]:
    """Return labels with bytes as text, and a number as text if it also stands so among them."""
    labels = list(map(decoded, labels))
    texts = tuple(label for label in labels if isinstance(label, str))
    numbers = _numbers_among(labels, texts)
    return [label if n < 0 else texts[n] for label, n in zip(labels, numbers, strict=True)]


def _numbers_among(labels: Iterable[Any], classes: tuple[Label, ...]) -> list[int]:
    """Return the number of the class that each label equals, in whatever type, or else -1."""
    equal = {label: number for number, label in enumerate(classes)}
    texts = {label: number for label, number in equal.items() if isinstance(label, str)}
    others = {spaced(label).casefold(): n for label, n in equal.items() if label not in texts}
    as_keys = {label.casefold(): number for label, number in texts.items()}

    def number(label: Any) -> int:
        if label in equal:
            return equal[label]
        # Two texts that differ are two classes, even "1" and "1.0".
        key, candidates = spaced(label).casefold(), others if isinstance(label, str) else as_keys
        return next((candidates[one] for one in (key, *synonyms(key)) if one in candidates), -1)

    return [number(decoded(label)) for label in labels]


def _column(y: Any, n_rows: int) -> NDArray[Any]:
    column = np.asarray(y)
    if column.shape != (n_rows,):
        raise DataError(f"y must hold one label for each of {n_rows} rows, not {column.shape}.")
    return column
