import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import load_wine

import spikefront as sf
from spikefront import plots
from spikefront.classifier.classifier import NETWORK_FILE
from spikefront.errors import DataError, FormatError
from spikefront.fuzzy import Clustering, Condition, Design
from spikefront.fuzzy.tuning import Clusters, Tuning


@pytest.fixture(scope="module")
def wine():
    return load_wine(return_X_y=True, as_frame=True)


@pytest.fixture(scope="module")
def trained(wine):
    return sf.evolve(*wine, sf.FuzzyMethod()).chosen


def test_rules_are_in_the_tables_own_names_and_units():
    rng, y = np.random.default_rng(0), np.repeat(["cold", "hot"], 60)
    kelvin = np.where(y == "hot", 1_000_350.0, 1_000_280.0) + rng.normal(0, 5, 120)
    X = pd.DataFrame({"heat (K)": kelvin, "sky": np.where(y == "hot", "clear", "grey")})
    method = sf.FuzzyMethod(clustering=Clustering(rules_per_class=1, freedom=None))
    cold, hot = sf.evolve(X, y, method).chosen.rules
    assert (cold.conclusion, hot.conclusion) == ("cold", "hot")
    assert hot.conditions[0].centre == pytest.approx(kelvin[60:].mean(), abs=0.2)
    assert str(hot).startswith("  IF heat (K) is about 10003")
    assert "\n AND sky is clear\n AND sky is not grey\nTHEN hot (weight" in str(hot)


def test_a_condition_shows_the_digits_that_its_width_allows():
    assert str(Condition("x", None, 1234.5678, 0.4321)) == "x is about 1234.568 (± 0.432)"
    assert str(Condition("x", None, 1234.5678, 4321)) == "x is about 1230 (± 4320)"


def test_stock_brian2_gives_the_same_spikes(trained, wine):
    rates = trained.coding.apply(wine[0][::9])
    ours, stock = (trained.wired(b).spike_trains(rates) for b in ("compiled", "brian2"))
    assert stock.counts.sum() > 1000
    np.testing.assert_array_equal(ours.spikes_ms, stock.spikes_ms)


def test_a_saved_classifier_predicts_the_same(trained, wine, tmp_path):
    trained.save(tmp_path / "network.json")
    loaded = sf.load(tmp_path / "network.json")
    assert str(loaded.rules) == str(trained.rules)
    np.testing.assert_array_equal(loaded.predict_proba(wine[0]), trained.predict_proba(wine[0]))
    assert len(loaded.predict(wine[0][:0])) == 0


def test_the_fuzzy_terms_still_set_its_parts(trained):
    wider = trained.replace(width_hz=np.multiply(trained.width_hz, 2), temperature=1.0)
    assert wider.rules[0].conditions[0].width == 2 * trained.rules[0].conditions[0].width
    assert (wider.centre_hz, wider.readout.temperature) == (trained.centre_hz, 1.0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content["pathways"][0]["values"]["centre"].pop(),
        lambda content: content["readout"]["priority"].pop(),
        lambda content: content["pathways"][0]["models"].pop(),
        lambda content: content["network"]["target"].__setitem__(0, 20),
        lambda content: content["coding"]["channels"][0].update(values=[60, 1e9]),
        lambda content: content["pathways"][0]["models"][0].update(on_pre="u = __import__('os')"),
    ],
)
def test_a_file_that_does_not_add_up_is_refused(trained, damage, tmp_path):
    damage(content := trained.to_dict())
    NETWORK_FILE.write(tmp_path / "network.json", content)
    with pytest.raises(FormatError):
        sf.load(tmp_path / "network.json")


def test_silence_is_an_error_whatever_class_it_is_given(trained, wine):
    mute = trained.replace(width_hz=[1e-3] * len(trained.width_hz))
    assert mute.measure(*wine)["silent"] == mute.measure(*wine)["error"] == 1
    assert set(mute.predict(wine[0])) == {1}  # the commonest


@pytest.mark.parametrize("neuron", ["izhikevich", "srm_alpha"])
def test_other_neurons_need_no_other_setting(neuron, wine):
    X, y = wine
    chosen = sf.evolve(X[::2], y[::2], sf.FuzzyMethod(design=Design(neuron=neuron))).chosen
    assert chosen.measure(X[1::2], y[1::2])["error"] < 0.1


def test_evolution_drops_noise_and_resumes_exactly():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 6)), np.arange(100) % 2
    X[:, 2] += 6 * y
    method = sf.FuzzyMethod(generations=6, population_size=8)
    search, resumed = method.start(X, y), method.start(X, y, n_threads=2)
    for _ in range(3):
        search.step()
    resumed.restore(json.loads(json.dumps(search.state())))
    while not search.done:
        search.step()
        resumed.step()
    front = search.front()
    pd.testing.assert_frame_equal(front.table, resumed.front().table)
    small = front.classifiers[front.choose(max_conditions=4)]
    assert "x2" in set(small.rules.to_frame()["column"])
    assert small.measure(X, y)["error"] <= 0.02


def test_the_gradient_of_tuning_matches_finite_differences():
    rng = np.random.default_rng(0)
    clusters = Clusters(
        rng.normal(size=(4, 3)), rng.uniform(0.1, 0.3, (4, 3)), np.array([0, 0, 1, 2])
    )
    tuning = Tuning(clusters, rng.normal(size=(30, 3)), np.arange(30) % 3, (0.4, 0.5, 0.6))
    moves = rng.normal(0, 0.1, tuning.n_moves)
    numeric = approx_fprime(moves, lambda at: tuning.loss(at)[0], 1e-7)
    np.testing.assert_allclose(tuning.loss(moves)[1], numeric, atol=1e-3)


def test_a_constant_table_is_refused():
    with pytest.raises(DataError, match="constant"):
        sf.evolve(np.ones((4, 2)), [0, 1, 0, 1], sf.FuzzyMethod())


def test_each_membership_curve_is_its_condition(trained):
    figure = plots.new_figure()
    plots.plot_memberships(trained, figure.add_subplot())
    panel, condition = figure.axes[1], trained.rules[0].conditions[0]
    assert (len(figure.axes), len(panel.lines), panel.get_xlabel()) == (14, 6, "alcohol")
    x, y = panel.lines[0].get_data()
    np.testing.assert_allclose(y, np.exp(-(((x - condition.centre) / condition.width) ** 2) / 2))
