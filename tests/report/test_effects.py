from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import spikefront as sf
from spikefront.report.effects import Trials


def effects_of(front, X, y):
    labels = np.searchsorted(front.chosen.classes, y)
    return Trials(front, front.chosen.coding.samples(X), labels).effects(front.chosen, True)


@pytest.mark.filterwarnings("ignore:The column .* has no values")
@pytest.mark.parametrize("kind", ["run", "fuzzy_run"])
def test_each_bar_is_what_predict_gives_with_that_value(kind, request):
    front, dataset, _ = request.getfixturevalue(kind)
    X, classifier = dataset.X_train, front.chosen
    found = effects_of(front, X, dataset.y_train)
    assert found.n_rows == len(X)
    assert len(found.features) == classifier.sizes()["features"]
    for effect in found.features:
        for outcome in effect.outcomes:
            value = np.nan if outcome.value == "(missing)" else outcome.value
            if effect.feature != "colour":
                value = float(str(value).replace("\N{MINUS SIGN}", "-"))
            decided = classifier.decide(X.assign(**{effect.feature: value}))
            given = np.where(decided.silent & classifier.silence_is_error, 3, decided.label)
            np.testing.assert_allclose(outcome.shares, np.bincount(given, minlength=4) / len(X))


def test_a_noisy_neuron_meets_the_same_noise_with_every_value(run):
    front, dataset, _ = run
    X, neuron = dataset.X_train, front.chosen.neuron.to_dict()
    equations = neuron["equations"].replace("/ tau :", "/ tau + 3 * xi * tau**-0.5 :", 1)
    noisy = front.chosen.replace(
        neuron=sf.Neuron(**neuron | {"equations": equations, "method": "euler"})
    )
    front = replace(front, classifiers=[noisy] * len(front))
    found, given = effects_of(front, X, dataset.y_train), noisy.decide(X).label
    assert (given != run[0].chosen.decide(X).label).any()
    np.testing.assert_allclose(found.shares[:3], np.bincount(given, minlength=3) / len(X))


def test_a_category_favours_its_class_and_a_rare_one_is_not_named():
    X = pd.DataFrame({"island": ["Biscoe", "Dream"] * 40 + ["Somebody's own"]})
    y = np.where(X["island"] == "Biscoe", "Gentoo", "Adelie")
    front = sf.evolve(X, y, sf.SparseSearch(generations=2, population_size=12))
    (effect,) = effects_of(front, X, y).features
    favoured = {one.value: front.chosen.classes[one.favoured] for one in effect.outcomes}
    assert favoured == {"Biscoe": "Gentoo", "Dream": "Adelie"}
