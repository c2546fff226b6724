"""The default search, through the estimator."""

import itertools
import pickle
import random

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import spikefront as sf
from spikefront.errors import SpikefrontError
from spikefront.evolution import non_dominated

X, Y = load_iris(return_X_y=True)


def quick(**settings):
    small = {"generations": 1, "population_size": 6, "augment": False}
    return sf.ParetoSpikingClassifier(**small | settings)


@pytest.fixture(scope="module")
def fitted():
    return sf.ParetoSpikingClassifier(generations=3, population_size=10).fit(X[::2], Y[::2])


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
def test_scikit_learns_own_checks():
    check_estimator(quick(generations=0, population_size=4), on_skip=None)


def test_a_small_network_classifies_rows_that_it_has_not_seen(fitted):
    assert fitted.score(X[1::2], Y[1::2]) > 0.9
    assert fitted.network_.n_connections == fitted.front_["connections"][fitted.chosen_] < 20


def test_select_gives_each_network_of_the_front_and_leaves_the_original(fitted):
    chosen = fitted.network_
    for row, error in fitted.front_["train_error"].items():
        assert 1 - fitted.select(row).score(X[::2], Y[::2]) == pytest.approx(error)
    assert fitted.select(max_connections=3).network_.n_connections <= 3
    assert fitted.select(-1).chosen_ == len(fitted.front_) - 1
    assert fitted.network_ is chosen
    for wrong in (
        {"row": 99},
        {"row": 0, "max_connections": 3},
        {"max_conections": 3},
        {"max_connections": "3"},
    ):
        with pytest.raises(SpikefrontError, match="max_connections"):
            fitted.select(**wrong)


def test_pickles_and_files_predict_the_same(fitted, tmp_path):
    fitted.save(tmp_path / "network.json")
    for copy in (pickle.loads(pickle.dumps(fitted)), sf.load(tmp_path / "network.json")):
        np.testing.assert_array_equal(copy.predict_proba(X), fitted.predict_proba(X))


def test_the_seed_alone_decides_the_front_and_global_random_state_is_left(fitted):
    before = random.getstate(), str(np.random.get_state())  # noqa: NPY002
    again = clone(fitted).set_params(n_jobs=3).fit(X[::2], Y[::2])
    assert list(again.result_.classifiers) == list(fitted.result_.classifiers)
    assert (random.getstate(), str(np.random.get_state())) == before  # noqa: NPY002


def test_with_no_random_state_numpys_global_generator_decides():
    def network(seed):
        np.random.seed(seed)  # noqa: NPY002
        return quick(random_state=None).fit(X, Y).network_

    assert network(1) == network(1) != network(2)


def test_pipelines_and_parallel_grid_searches():
    pipeline = make_pipeline(StandardScaler(), quick(neuron=sf.Neuron.load("srm_alpha")))
    scores = cross_val_score(pipeline, X, Y, cv=2, error_score="raise")
    assert scores.min() > 0.85
    grid = {"paretospikingclassifier__max_connections": [None, 1]}
    with joblib.parallel_config(backend="threading"):
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, refit=False).fit(X, Y)
    assert search.best_index_ == 0
    assert search.best_score_ == scores.mean()


@pytest.mark.parametrize("augment", [False, True])
def test_a_frame_with_text_gaps_and_text_labels(augment):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "colour": pd.Categorical(rng.choice(["red", "blue", "green"], 90)),
            "size": pd.array(rng.integers(0, 9, 90), dtype="Int64"),
            "note": pd.array(rng.choice(["a", "b"], 90), dtype="string"),
            "flag": pd.array(rng.random(90) < 0.5, dtype="boolean"),
        },
        index=rng.integers(0, 30, 90),
    )
    y = pd.Series(np.where(frame["colour"] == "red", "ripe", "not yet"), frame.index, "category")
    frame = frame.mask(rng.random(frame.shape) < [0, 0.2, 0.2, 0.2])
    model = quick(augment=augment).fit(frame, y)
    assert model.predict(frame).tolist() == y.tolist()
    assert model.feature_names_in_.tolist() == list(frame)
    assert model.predict(frame.head(1).assign(colour="Red", note="new", size=None)) == ["ripe"]


def test_arrays_may_hold_text_and_their_columns_are_found_by_place():
    mixed = pd.DataFrame({"noise": X[:, 1], "kind": np.array(["a", "b", "c"])[Y]})
    model = quick().fit(mixed.to_numpy(), Y)
    assert model.score(mixed.to_numpy(), Y) == 1
    with pytest.warns(UserWarning, match="feature names"):
        assert model.score(mixed, Y) == 1


def test_lists_of_rows_may_hold_text_beside_numbers():
    rows = [[size, "baa"[label]] for size, label in zip(X[:, 3].tolist(), Y, strict=True)]
    model = quick().fit(rows, Y)
    assert model.classifier_.coding.text_columns == ("x1",)
    assert model.predict([[0.2, "b"], [1.2, "a"], [2.4, "a"]]).tolist() == [0, 1, 2]


@pytest.mark.parametrize(("dtype", "classes"), [("Int64", "(0, 1)"), ("boolean", "(False, True)")])
def test_nullable_labels_keep_their_type(dtype, classes):
    assert repr(quick().fit(X, pd.Series(Y > 0, dtype=dtype)).classifier_.classes) == classes


@pytest.mark.parametrize(("bits", "gate"), [(2, np.bitwise_xor), (3, np.bitwise_and)])
def test_the_defaults_learn_a_truth_table(bits, gate):
    rows = np.array(list(itertools.product([0, 1], repeat=bits)))
    y = gate.reduce(rows, axis=1)
    assert sf.ParetoSpikingClassifier().fit(rows, y).predict(rows).tolist() == y.tolist()


@pytest.mark.parametrize("kind", [str, bytes, object, float])
def test_labels_mean_the_same_in_any_type(fitted, kind):
    y = Y.astype(kind)
    assert fitted.score(X, y) == fitted.score(X, Y)
    assert fitted.classifier_.measure(X, y) == fitted.classifier_.measure(X, Y)
    assert (
        quick().fit(X, y).predict(X).tolist() == quick().fit(X, Y).predict(X).astype(kind).tolist()
    )


def test_other_labels_are_not_measured_as_all_wrong(fitted):
    with pytest.raises(SpikefrontError, match=r"none of the classes \(0, 1, 2\).*'a'"):
        fitted.result_.scored(X, np.array(["a", "b", "c"])[Y])


def test_polars_frames_are_read_by_name():
    frame = pl.DataFrame(X, schema=list("abcd"))
    model = quick().fit(frame, pl.Series(Y))
    assert model.classifier_.coding.columns == tuple(model.feature_names_in_) == tuple("abcd")
    swapped = frame.select(list("dcba"))
    np.testing.assert_array_equal(model.classifier_.predict(swapped), model.predict(frame))
    with pytest.raises(ValueError, match="same order"):
        model.predict(swapped)


@pytest.mark.parametrize("kind", [str, bytes, object])
def test_an_array_of_any_type_gives_the_same_network(kind):
    frame = pd.DataFrame(X).convert_dtypes().mask(np.eye(150, 4, dtype=bool))
    model = quick().fit(frame.to_numpy().astype(kind), Y)
    assert model.classifier_ == quick().fit(frame.to_numpy(float, na_value=np.nan), Y).classifier_


@pytest.mark.parametrize("kinds", [["AA", "Aa", "aa"], ["EU", "AS", None], ["x", "x", None]])
@pytest.mark.parametrize("new", [quick, sf.FuzzySpikingClassifier])
def test_case_and_gaps_can_decide_the_class(new, kinds):
    frame = pd.DataFrame({"kind": np.array(kinds, dtype=object)[Y]})
    assert new().fit(frame, Y == 2).score(frame, Y == 2) == 1


@pytest.mark.parametrize("method", ["predict", "predict_proba"])
def test_a_prediction_warns_once_of_each_column_in_use_that_has_another_unit(fitted, method):
    with pytest.warns(UserWarning, match="far from the training range") as caught:
        getattr(fitted, method)(np.tile(1000 * X, (300, 1)))
    used = {channel.column for channel in fitted.classifier_.coding.channels} - {None}
    assert sorted(str(one.message).split("'")[1] for one in caught) == sorted(used)


def test_a_table_needs_a_column():
    with pytest.raises(SpikefrontError, match="rows and columns"):
        quick().fit(pd.DataFrame(index=range(150)), Y)


def test_class_weights_move_the_boundary_towards_the_rare_class():
    rng = np.random.default_rng(0)
    y = (np.arange(400) < 30).astype(int)
    overlapping = rng.normal(1.2 * y)[:, None]
    plain, balanced, given = (
        quick(class_weight=weight).fit(overlapping, y).predict(overlapping)[y == 1].mean()
        for weight in (None, "balanced", {1: 12})
    )
    assert plain < 0.4 < 0.6 < min(balanced, given)


def strongest(network):
    return np.abs(network.weight).max()


@pytest.mark.parametrize(
    ("objectives", "size"),
    [
        ("delays", "delays_ms"),
        ("neurons", "neurons"),
        ("features", "features"),
        ("terminals", "terminals"),
        ("spikes", "search_spikes"),
        ("decision_time", "search_decision_ms"),
        (strongest, "strongest"),
        (["features", "connections"], "features"),
        (["error", "loss", "connections"], "connections"),
    ],
)
def test_each_objective_gives_a_front_in_which_nothing_is_dominated(objectives, size):
    model = quick(objectives=objectives).fit(X, Y)
    assert model.result_.size == size
    assert model.front_[size].is_monotonic_increasing
    assert non_dominated(model.front_[list(model.result_.objectives)].to_numpy()).all()
    assert model.score(X, Y) > 0.9


@pytest.mark.parametrize("neuron", ["lif", "izhikevich", "adex"])
def test_every_built_in_neuron_learns(neuron):
    assert quick(neuron=neuron).fit(X, Y).score(X, Y) > 0.9


@pytest.mark.parametrize("coding", ["population", ["latency", "mirror"]])
def test_other_codings(coding):
    assert quick(coding=coding).fit(X, Y).score(X, Y) > 0.9


@pytest.mark.filterwarnings("error", "ignore:The chosen network is no better")
@pytest.mark.parametrize("augment", [False, True])
@pytest.mark.parametrize(
    ("rows", "y", "expected"),
    [
        ([[1, np.nan]] * 5, [0, 1, 1, 1, 0], [1] * 5),
        ([[0.0], [1.0]], [0, 1], [0, 1]),
        ([[0, 7], [0.1, 7], [1, 7], [1.1, 7], [3, 7]], [0, 0, 1, 1, 2], [0, 0, 1, 1, 2]),
    ],
    ids=["constant columns", "two rows", "a class of one row"],
)
def test_degenerate_tables(rows, y, expected, augment):
    assert quick(augment=augment).fit(rows, y).predict(rows).tolist() == expected


@pytest.mark.parametrize("most", [1, 2])
def test_fewer_connections_than_classes(most):
    model = quick(max_connections=most).fit(X, Y)
    assert model.front_["connections"].max() <= most
    assert model.predict_proba(X).shape == (150, 3)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"preset": "jin"}, "jin2007"),
        ({"preset": "jin2007", "coding": "mirror"}, "Leave out coding"),
        ({"neuron": "LIF"}, r"Did you mean 'lif'\?$"),
        ({"coding": "quantiles"}, "Did you mean 'quantile'"),
        ({"coding": []}, "at least one coding"),
        ({"objectives": "rmse"}, "preset jin2007"),
        ({"class_weight": "balance"}, "balanced"),
        ({"class_weight": [1, 2, 3]}, r"^class_weight: give 'balanced' or a dict"),
        ({"class_weight": {7: 1}}, "names 7"),
        ({"max_connections": 0}, "max_connections"),
    ],
)
def test_wrong_settings_are_named_by_fit(settings, words):
    model = quick(**settings)
    with pytest.raises(SpikefrontError, match=words):
        model.fit(X, Y)
