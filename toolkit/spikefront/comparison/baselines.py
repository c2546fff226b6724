"""Ordinary classifiers to set beside spiking ones. Each trains until it stops by itself."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

#: So many that a solver stops by its own tolerance. If it does not, its warning is shown.
_ITERATIONS = 100_000
_MOST_CATEGORIES = 64


def baselines_for(table: pd.DataFrame) -> dict[str, Any]:
    """Return the baselines for a typed table, by name."""
    text = (table.dtypes == "category").tolist()
    filled = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    one_hot = OneHotEncoder(
        handle_unknown="ignore", max_categories=_MOST_CATEGORIES, sparse_output=False
    )
    columns = ColumnTransformer(
        [
            ("numbers", make_pipeline(filled, StandardScaler()), [not one for one in text]),
            ("text", one_hot, text),
        ]
    )
    # With the usual leaves of 20 rows, trees could hardly split a small table.
    leaf = int(np.clip(len(table) // 25, 1, 20))
    models = {
        "logistic regression": LogisticRegression(max_iter=_ITERATIONS),
        "MLP": MLPClassifier(max_iter=_ITERATIONS),
        "boosted trees": HistGradientBoostingClassifier(min_samples_leaf=leaf),
    }
    return {
        name: make_pipeline(FunctionTransformer(_as_numbers), columns, model)
        for name, model in models.items()
    }


def count_weights(fitted: Any) -> float:
    """Return the weights of a linear model or an MLP, without biases; NaN for other estimators."""
    while isinstance(fitted, Pipeline) or hasattr(fitted, "best_estimator_"):
        fitted = fitted[-1] if isinstance(fitted, Pipeline) else fitted.best_estimator_
    layers = getattr(fitted, "coefs_", None) or [getattr(fitted, "coef_", None)]
    return np.nan if layers[0] is None else float(sum(map(np.count_nonzero, layers)))


def _as_numbers(table: pd.DataFrame) -> Any:
    return np.column_stack(
        [
            own.cat.codes if own.dtype == "category" else own.to_numpy(float, na_value=np.nan)
            for _, own in table.items()
        ]
    )
