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

from spikefront.arrays import Floats
from spikefront.samples import AnySamples
from spikefront.signals import Events, Signals

#: So many that a solver stops by its own tolerance. If it does not, its warning is shown.
_ITERATIONS = 100_000
_MOST_CATEGORIES = 64
#: Recordings are halved up to so many times, while that makes no more than so many features.
_MOST_HALVINGS, _MOST_FEATURES = 4, 2000


def baseline_table(samples: AnySamples) -> pd.DataFrame:
    """Return a table as it is. Recordings are summed up whole, in halves, in quarters and so on.

    Each such span of a channel gives its number of events, or the mean, the deviation and the mean
    change of its readings.
    """
    if isinstance(samples, pd.DataFrame):
        return samples
    spans: Any = _counts if isinstance(samples, Events) else _statistics
    levels = [spans(samples, 1)]
    for halvings in range(1, _MOST_HALVINGS + 1):
        if levels[0].shape[1] * (2 * 2**halvings - 1) <= _MOST_FEATURES:
            levels.append(spans(samples, 2**halvings))
    return pd.DataFrame(np.hstack(levels))


def _counts(events: Events, n_spans: int) -> Floats:
    span = (
        (events.time_ms * n_spans / (events.last_ms.max() or 1)).astype(int).clip(max=n_spans - 1)
    )
    counts = np.zeros((len(events), len(events.names), n_spans))
    np.add.at(counts, (events.sample, events.channel, span), 1)
    return counts.reshape(len(events), -1)


def _statistics(signals: Signals, n_spans: int) -> Floats:
    sample, values = np.arange(len(signals)).repeat(signals.lengths), pd.DataFrame(signals.values)
    step = np.arange(len(sample)) - signals.starts[sample]
    span = sample * n_spans + step * n_spans // signals.lengths[sample]
    levels, changes = values.groupby(span), values.groupby(sample).diff().abs().groupby(span)
    table = pd.concat([levels.mean(), levels.std(ddof=0), changes.mean()], axis=1)
    return table.reindex(range(len(signals) * n_spans)).to_numpy(float).reshape(len(signals), -1)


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
