import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.model_selection import train_test_split

import spikefront as sf
from spikefront.fuzzy import Design, ModifiedHebbian, RuleBase, TeacherHebbian

RATES = np.array([[60.0, 60.0], [60.0, 100.0], [100.0, 60.0], [100.0, 100.0]])
LABELS, RULES = np.array([0, 1, 1, 0]), RuleBase.of(RATES, 8)
MODIFIED = ModifiedHebbian(margin=10, updates=240, batch_size=1, rate=30, fading=False)


def xor(inhibitory=True, **changes):
    synapses = ["tsodyks_markram", "receptive_field"]
    design = Design(synapses=synapses, inhibitory=inhibitory, rule_hz=64, duration_ms=500)
    return design.replace(**changes)


def leads(design, weights):
    counts = design.wire(RULES, weights).spike_trains(RATES).counts[:, -2:]
    return counts[range(4), LABELS] - counts[range(4), 1 - LABELS]


@pytest.mark.parametrize(
    ("inhibitory", "answers"), [(True, np.eye(4)), (False, 1 - np.eye(4)[::-1])]
)
def test_rules_are_an_and_with_inhibition_and_an_or_without(inhibitory, answers):
    counts = xor(inhibitory).wire(RULES).spike_trains(RATES).counts
    np.testing.assert_array_equal(counts > 0, answers)


@pytest.mark.parametrize("inhibitory", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_the_modified_rule_learns_xor_and_stops(inhibitory, seed):
    start = np.random.default_rng(seed).random(8)
    design = xor(inhibitory)
    learning = MODIFIED.train(design, RULES, RATES, LABELS, np.reshape(start, (4, 2)))
    assert leads(design, learning.weights).min() >= 10
    assert not learning.unmet[-8:].any()
    assert (learning.history[-8:] == learning.weights).all()


def test_only_the_rescue_term_revives_a_silent_output():
    arguments = xor(), RULES, RATES, LABELS, np.zeros((4, 2))
    assert not MODIFIED.replace(rescue=None).train(*arguments).weights.any()
    assert leads(xor(), MODIFIED.train(*arguments).weights).min() >= 10


def test_a_teacher_reaches_the_goal_and_drifts_on():
    rule = TeacherHebbian(margin=10, updates=80, batch_size=1, rate=0.1)
    learning = rule.train(xor(), RULES, RATES, LABELS, np.full((4, 2), 0.2))
    assert learning.unmet[0]
    assert not learning.unmet[-20:].any()
    assert (learning.weights - learning.history[-20])[range(4), LABELS].min() > 0.02


@pytest.mark.parametrize(
    "rule", [MODIFIED, TeacherHebbian(margin=10, batch_size=1, rate=0.1)], ids=["modified", "plain"]
)
@pytest.mark.parametrize("stops", [True, False])
def test_it_is_the_margin_that_ends_either_rule(rule, stops):
    rule = rule.replace(updates=80, stops=stops)
    learning = rule.train(xor(), RULES, RATES, LABELS, np.full((4, 2), 0.2))
    at_goal = learning.history[np.flatnonzero(learning.unmet).max() + 1]
    assert not learning.unmet[-20:].any()
    assert (learning.weights == at_goal).all() == stops


def test_the_window_can_be_swapped():
    rule = MODIFIED.replace(window="stdp_multiplicative")
    learning = rule.train(xor(), RULES, RATES, LABELS, np.full((4, 2), 0.5))
    assert leads(xor(), learning.weights).min() >= 10


def test_stock_brian2_learns_the_same_weights():
    design, start = xor(False, duration_ms=100, dt_ms=0.5), np.linspace(0.2, 0.9, 8).reshape(4, 2)
    ours, stock = (
        ModifiedHebbian(updates=2).train(
            design, RULES, RATES, LABELS, start, 0, design.simulator(b)
        )
        for b in ("compiled", "brian2")
    )
    assert np.abs(stock.weights - start).min() > 1e-5
    np.testing.assert_allclose(ours.history, stock.history, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MODIFIED.train(xor(), RULES, RATES, LABELS, np.full((4, 2), 2)), "from 0 to 1"),
        (lambda: MODIFIED.train(xor(), RULES, RATES, LABELS + 1, np.ones((4, 2))), "class numbers"),
        (lambda: MODIFIED.train(xor(), RULES, RATES[1:], LABELS, np.ones((4, 2))), "a label for"),
        (lambda: ModifiedHebbian(window="gain"), "polarity"),
        (lambda: ModifiedHebbian(rescue="gain"), "parameter rescue"),
        (lambda: Design(synapses=["tsodyks_markram"]), "centre, width, inhibition"),
        (lambda: Design(input_hz=(100, 60)), "must rise"),
        (lambda: Design(rule_hz=900).wire(RULES), "no weight brings it"),
        (lambda: RuleBase.of(RATES, 0), "widths above 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(sf.SpikefrontError, match=message):
        call()


@pytest.mark.parametrize(("load", "least"), [(load_wine, 0.93), (load_digits, 0.9)])
def test_on_a_table_the_classes_are_known_only_by_learning(load, least):
    X, y = load(return_X_y=True)
    X, X_test, y, y_test = train_test_split(X[:800], y[:800], stratify=y[:800], random_state=0)

    def accuracy(**settings):
        model = sf.FuzzySpikingClassifier(learning=ModifiedHebbian(**settings))
        return model.fit(X, y).score(X_test, y_test)

    assert accuracy(updates=0) <= np.bincount(y_test).max() / len(y_test)
    assert accuracy() >= least
    assert accuracy(rescue=None) >= least  # So it is STDP that learns.


def test_a_rare_class_of_a_long_table_is_learned():
    X, y = make_blobs([30_000, 10_000, 10], centers=[[0, 0], [8, 0], [4, 8]], random_state=0)
    model = sf.FuzzySpikingClassifier().fit(X, y)
    assert model.score(X[y == 2], y[y == 2]) >= 0.9
