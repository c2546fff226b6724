"""Made-up rows, with which a search trains on more than a small table has.

A search that tries thousands of graphs on a few hundred rows finds their accidents. So a small
table is filled up with made-up rows near the real ones. Two ordinary models, fitted to the training
rows, label them. Those models are then dropped: they take no part in any prediction.
"""

import math
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.arrays import Floats
from spikefront.classifier.training import TrainingSet, place_in_class
from spikefront.coding import fit_coding
from spikefront.coding.columns import is_text, numbers
from spikefront.settings import setting

Numbers = NDArray[np.intp]
Augment = Annotated[
    bool, setting("Whether a small table is filled up with made-up rows, against overfitting.")
]

#: Noise on each number, in deviations within a class.
_NOISE = 0.7
#: The chance that a value comes from another row of the class.
_SWAPPED = 0.25
_FOLDS = 4


def rows_wanted(n_features: int) -> int:
    """Return the number of rows up to which a table is filled."""
    return int(np.clip(100 * n_features, 2500, 8000))


def is_truth_table(table: pd.DataFrame, labels: Numbers) -> bool:
    """Whether the rows give one class to each combination of the features' values, as XOR's do.

    Such a table leaves nothing to generalise to, and made-up rows could only outvote it.
    """
    n_values = table.nunique(dropna=False)
    n_combinations = math.prod(n_values.tolist())
    # The values of a single feature are always complete.
    if n_combinations > len(table) or 2 < n_combinations == n_values.max():
        return False
    rows = table.set_axis(range(table.shape[1]), axis="columns")
    n_distinct, n_labelled = (len(one.drop_duplicates()) for one in (rows, rows.assign(y=labels)))
    return n_distinct == n_labelled == n_combinations


def filled(real: TrainingSet, class_weights: Floats) -> TrainingSet:
    """Return `real` with made-up rows if it is small. They are the same for every seed."""
    lacking, even = rows_wanted(real.samples.shape[1]) - len(real), real.resampled()
    if lacking <= 0 or is_truth_table(even.samples, even.labels):
        return real
    rng = np.random.default_rng(0)
    table, labels = made_up_rows(even.samples, even.labels, class_weights, lacking, rng)
    return replace(
        real,
        samples=pd.concat([real.samples.astype(table.dtypes), table], ignore_index=True),
        labels=np.append(real.labels, labels),
        weights=np.append(real.weights, np.ones(lacking)),
    )


def made_up_rows(
    table: pd.DataFrame,
    labels: Numbers,
    class_weights: Floats,
    count: int,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, Numbers]:
    """Return `count` noisy mixtures of the rows of each class, with model-made labels."""
    rows = np.resize(rng.permutation(len(table)), count)
    counts, by_class = np.bincount(labels), np.argsort(labels, kind="stable")
    first, size = (np.cumsum(counts) - counts)[labels[rows]], counts[labels[rows]]
    columns = {}
    for name, column in table.items():
        drawn = np.where(rng.random(count) < _SWAPPED, by_class[first + rng.integers(size)], rows)
        if is_text(column):
            columns[name] = column.to_numpy(dtype=object)[drawn]
        else:
            values = numbers(column)
            columns[name] = values[drawn] + rng.normal(0, _NOISE * _spread(values, labels), count)
    made_up = pd.DataFrame(columns)
    coding = fit_coding(table, ["latency", "quantile"])
    probabilities = _committee(coding.apply(table), labels, coding.apply(made_up), rng)
    return made_up, (probabilities * class_weights).argmax(axis=1)


def _spread(values: Floats, labels: Numbers) -> float:
    """Return the deviation within classes, or less where a few far values inflate it."""
    known = ~np.isnan(values)
    values, labels = values[known], labels[known]
    if not len(values):
        return 0.0
    means = np.bincount(labels, values) / np.maximum(np.bincount(labels), 1)
    within, middle = np.std(values - means[labels]), np.ptp(np.quantile(values, [0.16, 0.84])) / 1.4
    return float(min(within, middle) or within)


def _committee(known: Floats, labels: Numbers, new: Floats, rng: np.random.Generator) -> Floats:
    """Return class probabilities for `new` from a forest and a linear model.

    Their shares are those with the least squared error in cross-validation.
    """
    from sklearn.ensemble import ExtraTreesClassifier  # slow to import, and prediction needs none
    from sklearn.linear_model import LogisticRegression

    # Each feature has two columns; this scale penalises it as one standardised column would be.
    centre, scale = known.mean(axis=0), np.sqrt(2) * known.std(axis=0) + 1e-9
    known, seed = (known - centre) / scale, int(rng.integers(2**31))

    def opinions(rows: Any, asked: Floats, n_trees: int) -> list[Floats]:
        models = ExtraTreesClassifier(n_trees, random_state=seed), LogisticRegression(max_iter=1000)
        return [model.fit(known[rows], labels[rows]).predict_proba(asked) for model in models]

    # The first row of each class is never held out, so that every fit knows every class.
    place = place_in_class(labels, rng)
    agreement = disagreement = 1e-9
    for fold in range(_FOLDS):
        if (held := (place % _FOLDS == fold) & (place > 0)).any():
            forest, linear = opinions(~held, known[held], 40)
            truth = labels[held, None] == np.arange(linear.shape[1])
            agreement += np.sum((truth - linear) * (forest - linear))
            disagreement += np.sum((forest - linear) ** 2)
    forest, linear = opinions(slice(None), (new - centre) / scale, 100)
    return linear + float(np.clip(agreement / disagreement, 0, 1)) * (forest - linear)
