from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront.coding import MostSpikes
from spikefront.coding.rates import regular_trains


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
    spikes = SimpleNamespace(
        outputs=np.array([[[3, 0], [2, 0], [2, 0], [1, 0], [0, 0]]]),
        last_steps=np.array([[[99, 0], [0, 0], [50, 0], [99, 0], [7, 0]]]),
        simulator=sf.Simulator("lif", duration_ms=10),
    )
    firing, silent = MostSpikes(priority=range(5), temperature=1).cost(spikes)[0].T
    assert (np.diff(firing) > 0).all()
    assert firing[-1] == 0
    assert (silent == np.inf).all()
