"""The tables and the folds of the fuzzy experiments."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.model_selection import RepeatedStratifiedKFold

import spikefront as sf

Table = tuple[pd.DataFrame, "pd.Series[Any]"]

#: The last is scikit-learn's breast cancer table, with 30 features.
TABLES = ("iris", "wine", "cancer", "diagnostic")
_BUNDLED = {"diagnostic": load_breast_cancer, "digits": load_digits}


def whole_table(name: str) -> Table:
    """Return all rows of one of `TABLES`, of digits, or of a file."""
    if name in _BUNDLED:
        X, y = _BUNDLED[name](return_X_y=True, as_frame=True)
        return X, y
    data = sf.load_dataset(name, hold_out=False)
    return data.X_train, data.y_train


def folds(name: str, repeats: int, seed: int = 0) -> Iterator[tuple[Table, Table]]:
    """Yield the training and the test rows of repeated, stratified 5-fold cross-validation."""
    X, y = whole_table(name)
    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=seed)
    for train, test in splits.split(X, y):
        yield (X.iloc[train], y.iloc[train]), (X.iloc[test], y.iloc[test])
