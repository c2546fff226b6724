import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris

import spikefront as sf
from spikefront.evolution.starting import fitted_to

X, y = load_iris(return_X_y=True, as_frame=True)
SHORT = sf.SparseSearch(population_size=6, generations=2, augment=False)


@pytest.fixture(scope="module")
def earlier():
    return sf.evolve(X, y, SHORT)


def adopted(method, start, X, y):
    search = method.start(X, y)
    return search.classifier(
        search.genome.adopt(fitted_to(search.task, search.training.classes, start))
    )


@pytest.mark.parametrize(
    ("method", "rows"),
    [
        (SHORT, slice(None)),
        (sf.Jin2007(population_size=8, generations=5, multiple_terminals=True), slice(50, None)),
    ],
    ids=["default", "preset"],
)
def test_a_search_begins_where_a_front_ended(method, rows):
    first = sf.evolve(X[rows], y[rows], method)
    again = sf.evolve(
        X[rows],
        y[rows],
        method.replace(start_from=first, generations=0, population_size=16),
        seed=1,
    )
    ours, theirs = (front.table[list(front.objectives)].to_numpy() for front in (again, first))
    assert all((ours <= point + 1e-6).all(axis=1).any() for point in theirs)
    same = adopted(method, first.chosen, X[rows], y[rows])
    assert (same.predict(X) == first.chosen.predict(X)).all()


def test_inputs_and_classes_are_found_by_name(earlier):
    other = X.iloc[:, ::-1].assign(noise=np.random.default_rng(0).random(150))
    moved = adopted(SHORT, earlier.chosen, other, y.where(y.index > 1, -1))
    assert moved.classes == (-1, 0, 1, 2)
    assert (moved.predict(other) == earlier.chosen.predict(X)).mean() > 0.97


def test_weights_and_delays_follow_another_neuron(earlier):
    slow = sf.Neuron.load("srm_alpha").with_parameters(tau="21*ms")
    moved = adopted(SHORT.replace(neuron=slow), earlier.chosen, X, y)
    assert moved.duration_ms > 1.5 * earlier.chosen.duration_ms
    assert (moved.predict(X) == earlier.chosen.predict(X)).mean() > 0.95


def test_a_bare_network_reads_the_features_in_their_order():
    own = sf.Network(5, 0, 3, [2, 4, 3], [5, 6, 7], [30.0, 20.0, 10.0], [0.0, 1.0, 2.0])
    found = adopted(SHORT, own, X, y)
    sources = [found.coding.features[place] for place in found.network.source]
    weights = found.network.weight.round()  # They now have 8 bits.
    assert dict(zip(weights, sources, strict=True)) == {30: 2, 20: -1, 10: 3}


def test_an_estimator_starts_from_a_file(earlier, tmp_path):
    idle = earlier.chosen.network.replace(weight=0.01 * earlier.chosen.network.weight)
    earlier.chosen.replace(network=idle).save(path := tmp_path / "network.json")
    model = sf.ParetoSpikingClassifier(generations=0, population_size=1, augment=False)
    assert model.fit(X, y).score(X, y) > 0.93
    with pytest.warns(UserWarning, match="no better than"):
        clone(model.set_params(start_from=path)).fit(X, y)
    method = SHORT.replace(start_from=[path, earlier.chosen.network])
    assert sf.SparseSearch(**method.to_dict()).to_dict() == method.to_dict()


def test_what_does_not_fit_is_refused(earlier):
    for told, (method, start, *data) in {
        "none of the inputs": (SHORT, earlier, X.add_prefix("my "), y),
        "none of the classes": (SHORT, earlier, X, y + 3),
        "readout first_to_fire": (sf.Jin2007(), earlier, X, y == 0),
        "has 1 outputs, not 3": (SHORT, sf.Network(4, 0, 1, [0], [4], [1], [0]), X, y),
        "has 6 inputs": (SHORT, sf.Network(6, 0, 3, [0], [6], [1], [0]), X, y),
        "lead through": (sf.Jin2007(), sf.Network(4, 0, 1, [0], [4], [1], [0]), X, y == 0),
        "such as model.result_": (SHORT, sf.ParetoSpikingClassifier(), X, y),
        "Cannot read nowhere": (SHORT, "nowhere", X, y),
    }.items():
        with pytest.raises(sf.SpikefrontError, match=told):
            method.replace(start_from=start).start(*data)
