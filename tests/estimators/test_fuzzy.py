import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import spikefront as sf


@parametrize_with_checks([sf.FuzzySpikingClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("load", [load_iris, load_breast_cancer])
def test_the_defaults_classify_real_tables(load):
    assert cross_val_score(sf.FuzzySpikingClassifier(), *load(return_X_y=True)).mean() > 0.94


def test_rules_follow_the_selected_rule_base():
    X, y = load_iris(return_X_y=True, as_frame=True)
    with pytest.raises(NotFittedError):
        sf.FuzzySpikingClassifier().rules_  # noqa: B018
    model = sf.FuzzySpikingClassifier(rules_per_class=1, generations=2).fit(X, y)
    assert 1 < len(model.select(max_conditions=4).rules_.to_frame()) <= 4
    assert str(model.rules_).count("THEN") == len(model.rules_) <= 3


def test_fitting_leaves_the_global_random_state_alone():
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    sf.FuzzySpikingClassifier().fit(*load_iris(return_X_y=True))
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002
