"""Each local rule against its formula, on both backends, and what it learns."""

import numpy as np
import pytest

import spikefront as sf
from spikefront.learning import lone_neuron, poisson_trains

both_backends = pytest.mark.parametrize("backend", ["compiled", "brian2"])
#: Two inputs that fire the lif neuron several times in 60 ms.
TRAINS_MS = np.array([[2.0, 21.0, 40.0], [5.0, 24.5, 45.0]])


def window(late_ms, early_ms, tau_ms, at_once=True):
    """Return the sum of exp(-lag / tau) over the `early_ms` before each of `late_ms`."""
    lag = np.subtract.outer(late_ms, early_ms)
    return np.where(lag > (-1e-9 if at_once else 1e-9), np.exp(-lag / tau_ms), 0).sum(axis=-1)


@both_backends
@pytest.mark.parametrize("weight", [1.0, 7.0, 30.0])
def test_ruf_schmitt_changes_by_the_error_of_the_first_spike(backend, weight):
    rule, input_ms = sf.RufSchmitt(epochs=1, backend=backend), [[0.0, 7.0, 20.0]]
    network = lone_neuron([weight])
    course = rule.train(network, input_ms, [6.0])
    unchanged = sf.Simulator("srm_alpha").spike_trains(network, [input_ms]).train()
    np.testing.assert_allclose(course.spikes_ms[0][0], unchanged)
    assert len(unchanged) == {1: 0, 7: 1, 30: 3}[weight]
    error_ms = [*unchanged, rule.duration_ms][0] - 6
    assert np.diff(course.weights[:, 0]) == pytest.approx(0.02 * rule.firing_weight * error_ms)


@pytest.mark.parametrize("weight", [0.0, 11.0, 40.0])
def test_ruf_schmitt_converges_to_the_weight_that_the_kernel_gives(weight):
    course = sf.RufSchmitt().train(lone_neuron([weight]), [0.0], [6.0])
    assert course.spikes_ms[-1] == pytest.approx(6.0)
    assert course.network.weight == pytest.approx(10 / (6 / 11 * np.exp(1 - 6 / 11)), rel=0.01)


@both_backends
def test_resume_adds_the_window_at_targets_and_takes_it_away_at_spikes(backend):
    rule, target_ms = sf.ReSuMe(epochs=1, duration_ms=60, backend=backend), [1.0, 21.0, 50.0]
    course = rule.train(lone_neuron([0.8, 0.7]), TRAINS_MS, [target_ms])
    (output_ms,) = course.spikes_ms[0]
    assert len(output_ms) > 1
    expected = [
        (0.01 + window(target_ms, own, 10)).sum() - (0.01 + window(output_ms, own, 10)).sum()
        for own in TRAINS_MS
    ]
    change = np.diff(course.weights, axis=0)[0]
    np.testing.assert_allclose(change, 0.04 * rule.firing_weight * np.array(expected))


def test_resume_learns_a_train_and_then_stays_put():
    rng, target_ms = np.random.default_rng(0), np.linspace(30, 380, 8)
    network, input_ms = lone_neuron(np.zeros(800)), rng.uniform(0, 400, 800)
    course = sf.ReSuMe(epochs=150).train(network, input_ms, [target_ms])
    np.testing.assert_allclose(course.spikes_ms[-1], [target_ms])
    np.testing.assert_allclose(course.weights[-1], course.weights[100], atol=1e-12)


@both_backends
@pytest.mark.parametrize("multiplicative", [False, True])
def test_stdp_sums_its_window_over_all_pairs(backend, multiplicative):
    settings = {"w_max": 2, "rate": 1e-6, "duration_ms": 60, "backend": backend}
    rule, start = sf.STDP(multiplicative=multiplicative, **settings), np.array([0.8, 0.7])
    course, most = rule.train(lone_neuron(start), [TRAINS_MS]), 2 * rule.firing_weight
    (output_ms,) = course.spikes_ms[0]
    assert len(output_ms) > 1
    gain = np.array([window(output_ms, own, 20).sum() for own in TRAINS_MS])
    loss = 1.1 * np.array([window(own, output_ms, 20, at_once=False).sum() for own in TRAINS_MS])
    expected = gain * (most - start) - loss * start if multiplicative else (gain - loss) * most
    np.testing.assert_allclose(course.weights[1] - start, 1e-6 * expected, rtol=1e-4)


def test_additive_stdp_splits_the_weights_and_multiplicative_does_not():
    def shares(rule):
        rng, most = np.random.default_rng(0), rule.w_max * rule.firing_weight
        inputs = (poisson_trains(np.full(200, 15), 10_000, rng) for _ in range(60))
        weights = rule.train(lone_neuron(np.full(200, most / 2)), inputs).network.weight
        return np.histogram(weights / most, [0, 0.2, 0.8, 1.001])[0] / 200

    low, middle, high = shares(sf.STDP())
    assert min(low, high) > 0.15 > middle
    assert shares(sf.STDP(multiplicative=True)).tolist() == [0, 1, 0]


@both_backends
def test_bcm_follows_its_rates_and_carries_the_threshold_over(backend):
    rule = sf.BCM(w_max=2, duration_ms=60, backend=backend)
    course = rule.train(lone_neuron([0.8, 0.7]), [TRAINS_MS] * 2)
    first_hz = 20.0
    for step, ((output_ms,), state) in enumerate(zip(course.spikes_ms, course.state, strict=True)):
        assert len(output_ms) > 1
        x = np.array([window(output_ms, own, 100) for own in TRAINS_MS]) / 0.1
        y = window(output_ms, output_ms, 100, at_once=False) / 0.1
        times = np.append(output_ms, max(output_ms[-1], TRAINS_MS[1, -1]) + 1e-6)
        lag = np.subtract.outer(times, output_ms)
        theta = first_hz * np.exp(-times / 5000) + ((lag > 0) * np.exp(-lag / 5000)) @ y / (10 * 5)
        expected = 1e-5 * rule.firing_weight * x @ (y - theta[:-1]) / 10**2
        np.testing.assert_allclose(np.diff(course.weights, axis=0)[step], expected, rtol=2e-3)
        assert state["theta"][1] == pytest.approx(theta[-1], rel=2e-3)
        first_hz = state["theta"][1]


def test_poisson_trains_have_their_rates_and_exponential_intervals():
    trains = poisson_trains([0, 20, 200], 100_000)
    np.testing.assert_allclose(np.isfinite(trains).sum(axis=1), [0, 2000, 20_000], rtol=0.06)
    assert np.nanstd(np.diff(trains[2])) == pytest.approx(5, rel=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: poisson_trains([-1], 10), "not negative"),
        (lambda: poisson_trains([1e12], 1000), "the limit is"),
        (lambda: sf.RufSchmitt().train(lone_neuron([9]), [0], [50]), "before the end"),
        (lambda: sf.RufSchmitt().train(lone_neuron([9]), [0], [np.nan]), "one time for each"),
        (lambda: sf.RufSchmitt().train(lone_neuron([9]), [0], [5, 6]), "target_ms"),
        (lambda: sf.ReSuMe().train(lone_neuron([9]), [0, 1], [[5]]), "input_ms"),
        (lambda: sf.ReSuMe().train(sf.SpikeProp().network(1, 1), [0], [[5]]), "without hidden"),
        (lambda: sf.STDP().train(lone_neuron([1]), [[0]]), "between 0 and w_max"),
        (lambda: sf.BCM(synapse="stdp").train(lone_neuron([0]), [[0]]), "defines eta and theta"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(sf.SpikefrontError, match=message):
        call()


def test_shapes_are_explained_as_the_rule_takes_them():
    network, rule = lone_neuron(np.zeros(3)), sf.ReSuMe(epochs=1)
    with pytest.raises(sf.SpikefrontError, match=r"^target_ms .* \(1, any\).* not \(2,\)"):
        rule.train(network, [1, 2, 3], [30, 75])
    with pytest.raises(sf.SpikefrontError, match=r"^input_ms .* \(inputs, spikes\)"):
        rule.train(network, [[1, 5], [2], [3]], [[30]])
    with pytest.raises(sf.SpikefrontError, match=r"^Each presentation .* not \(5,\)"):
        sf.STDP().train(network, np.ones((3, 5)))


def test_a_synapse_that_lacks_what_the_rule_sets_is_refused():
    synapse = sf.Synapse(on_post="w += eta * w_max", parameters={"eta": 1, "w_max": 1})
    with pytest.raises(sf.SpikefrontError, match="BCM needs a synapse model that defines theta"):
        sf.BCM(synapse=synapse).train(lone_neuron([0.0]), [[1.0]])
