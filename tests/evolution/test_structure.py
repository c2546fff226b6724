"""What the default search must find, what it must not claim, and how sure it may be."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import spikefront as sf
from spikefront.classifier import TrainingSet
from spikefront.evolution import made_up_rows
from spikefront.evolution.sparse import growth, lineage


def fit(X, y, **settings):
    return sf.ParetoSpikingClassifier(**{"generations": 2, **settings}).fit(X, y)


def normal(n_rows, n_features):
    X = np.random.default_rng(0).normal(size=(n_rows + 2000, n_features))
    return X[:n_rows], X[n_rows:]


def test_parity_is_found_by_starting_wide(monkeypatch):
    X = np.array(list(itertools.product([0, 1], repeat=4)) * 10)
    y = X.sum(axis=1) % 2
    assert [fit(X, y, random_state=seed).score(X, y) for seed in range(3)] == [1, 1, 1]
    monkeypatch.setattr(lineage, "_MOST_ROUNDS", 0)
    with warnings.catch_warnings(action="ignore"):
        assert fit(X, y, generations=0).score(X, y) < 0.9


def test_a_product_among_many_features_is_found_by_screening_pairs(monkeypatch):
    X, new = normal(8000, 60)
    y, y_new = (rows[:, 7] * rows[:, 31] > 0 for rows in (X, new))
    assert fit(X, y, generations=0).score(new, y_new) > 0.97
    monkeypatch.setattr(growth, "_interacting", lambda *_: np.zeros((0, 2), int))
    with pytest.warns(UserWarning, match="no better than"):
        fit(X, y, generations=0, population_size=2)


def test_exactly_two_of_six_categories():
    """The second of the MONK's problems, from two fifths of its rows."""
    values = pd.DataFrame(itertools.product(*map(range, (3, 3, 2, 3, 4, 2))), columns=[*"abcdef"])
    X, y = "v" + values.astype(str), (values == 0).sum(axis=1) == 2
    rows = np.random.default_rng(0).permutation(len(X))[:169]
    assert fit(X.iloc[rows], y[rows]).score(X, y) > 0.99


def test_a_few_of_many_features_are_found_without_made_up_rows():
    X, new = normal(500, 503)
    model = fit(X, X[:, :3].sum(axis=1) > 0)
    assert model.score(new, new[:, :3].sum(axis=1) > 0) > 0.97
    assert model.front_["features"][model.chosen_] <= 4


@pytest.mark.parametrize("n_features", [5, 300, 1500, 20_000])
def test_made_up_rows_are_bounded(n_features):
    rows = TrainingSet.of(pd.DataFrame(normal(0, 50)[1].reshape(-1, 20_000)), [0, 1, 0, 1, 1])
    rows = TrainingSet.of(rows.samples.iloc[:, :n_features], rows.labels)
    lacking = made_up_rows.rows_lacking(rows)
    assert lacking * n_features <= 2_000_000
    assert (lacking > 0) == (n_features < 2000)


def test_a_rare_class_is_not_labelled_away():
    X, y = make_classification(1000, 6, weights=[0.99], flip_y=0, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        assert fit(X, y).network_ == fit(X, y, augment=False).network_


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_random_labels_are_said_to_be_so(class_weight):
    X, _ = normal(400, 5)
    y = np.where(np.random.default_rng(1).random(400) < 0.7, "common", "other")
    with pytest.warns(UserWarning, match="no better than always naming the commonest class"):
        fit(X, y, class_weight=class_weight)
    with warnings.catch_warnings(action="error"):
        fit(X, X[:, 0] > 1, class_weight=class_weight, generations=0)


def test_a_gain_in_training_that_cross_validation_does_not_show_is_said_to_be_chance():
    X, _ = normal(600, 3)
    flipped = np.random.default_rng(1).random(600) < 0.33
    method = sf.SparseSearch(generations=0)
    search = method.start(X, (X[:, 0] > 0) ^ flipped, 0, 1)
    search.step()
    assert search.expected_error == pytest.approx(0.36, abs=0.07)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*no better than")
        search.front()
    search.expected_error = method.start(X, np.arange(600) % 2, 0, 1).expected_error
    with pytest.warns(UserWarning, match="no better than.* in cross-validation"):
        search.front()


def test_probabilities_are_about_as_good_as_those_of_logistic_regression():
    losses = []
    for seed in range(4):
        X, new, y, y_new = train_test_split(*load_wine(return_X_y=True), random_state=seed)
        linear = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
        losses.append([log_loss(y_new, m.predict_proba(new)) for m in (fit(X, y), linear)])
    ours, theirs = np.mean(losses, axis=0)
    assert ours < 1.5 * theirs


def test_weights_already_have_8_bits():
    for one in fit(*load_wine(return_X_y=True), augment=False).result_.classifiers:
        levels = one.network.weight / np.abs(one.network.weight).max() * 127
        np.testing.assert_allclose(levels, levels.round(), atol=1e-6)
