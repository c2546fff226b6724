import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront.coding.rates import count_scores, regular_trains


@settings(max_examples=50, derandomize=True)
@given(st.floats(1, 500), st.floats(10, 1000))
def test_a_regular_train_fills_its_sample(rate_hz, duration_ms):
    train = regular_trains([rate_hz, 500], duration_ms)[0]
    train = train[~np.isnan(train)]
    np.testing.assert_allclose(train, np.arange(len(train)) * 1000 / rate_hz)
    assert train[-1] < duration_ms <= train[-1] + 1000 / rate_hz + 1e-9


def test_no_rate_is_no_spike_and_a_bad_one_is_refused():
    assert np.isnan(regular_trains([0, 100], 30)[0]).all()
    for rate in (-1, np.nan, 1e15):
        with pytest.raises(sf.SpikefrontError):
            regular_trains([rate], 30)


def test_more_spikes_win_then_the_earlier_last_one():
    scores = count_scores(np.array([3, 2, 2, 1, 0]), np.array([99, 0, 50, 99, 7]), n_steps=100)
    assert (np.diff(scores) < 0).all()
    assert scores[-1] == 0
