"""Signals and events in the forms that people have, and what the encoders make of them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront.errors import DataError, LimitError
from spikefront.signals import EventCoding, SeriesCoding, as_samples
from spikefront.signals.encoders import BIAS, GRADED, SPIKING

X, Y = sf.make_gestures(12)


def coding_of(signals, kinds=GRADED, pool=2, hold=1):
    return SeriesCoding.fitted(as_samples(signals), kinds, pool=pool, hold=hold, tail=2)


def long_frame():
    index = pd.MultiIndex.from_product([range(12), range(60)], names=["instance", "time"])
    frame = pd.DataFrame(X.transpose(0, 2, 1).reshape(-1, 2), index, ["x", "y"])
    return frame.sort_index(level=[0, 1], ascending=[True, False])


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.ndarray.tolist,
        np.asfortranarray,
        lambda X: np.pad(X, ((0, 0), (0, 0), (0, 7)), constant_values=np.nan),
        lambda X: [pd.DataFrame(one.T, columns=["x", "y"]) for one in X],
        lambda X: pd.DataFrame({n: list(map(pd.Series, X[:, c])) for c, n in enumerate("xy")}),
        lambda _: long_frame(),
    ],
)
def test_every_form_gives_the_same_readings(form):
    signals = as_samples(form(X))
    np.testing.assert_array_equal([signals.sample(i) for i in range(len(signals))], X)


def test_gaps_repeat_the_last_reading_and_never_cross_samples():
    signals = sf.Signals([[[1, None, 3], [np.nan, 5, np.nan]], [[np.nan, 7], [8, 9]]])
    np.testing.assert_array_equal(signals.sample(0), [[1, 1, 3], [np.nan, 5, 5]])
    np.testing.assert_array_equal(signals.sample(1), [[np.nan, 7], [8, 9]])
    assert coding_of(signals, pool=1).drive(signals).dense()[1, 0, 0] == 0


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([X[0], X[1, :, :0]], "Sample 1 is empty"),
        ([X[0], X[1] * np.nan], "Sample 1 is empty"),
        ([X[0], X[1] * np.inf], "Sample 1 holds infinity"),
        ([X[0].T, X[1, :, :50].T], r"pass \[x.T for x in X\]"),
        ([X[0], X[1, :1, :9]], "Sample 1 has 1 channels"),
        (X.transpose(0, 2, 1), "swap the last two axes"),
        (X[:, 0, 0], r"not the shape \(12,\)"),
        (X[None], "not the shape"),
        (X.astype(str), "real numbers"),
        (X * 1j, "real numbers"),
        (X[:5], "5 samples, but y has 12"),
        (X * 0 + 0.1, "ever changes"),
        (sf.Events(np.arange(1, 13), [0] * 12, [1.0] * 12), "Number the samples from 0"),
        (
            sf.Events([*range(12)] * 2, [0] * 24, np.arange(24) % 12 * 9e3 + np.arange(24)),
            "start of each",
        ),
    ],
)
def test_a_mistake_is_named(given, words):
    with pytest.raises(DataError, match=words):
        sf.SignalSpikingClassifier().fit(given, Y)


def test_channels_are_checked_and_found_by_name():
    coding = coding_of(long_frame())
    swapped = coding.samples(long_frame()[["y", "x"]])
    np.testing.assert_array_equal(swapped.sample(3), X[3])
    for wrong, words in [
        (X[:, :1], "has 1 channels, but the network was trained on 2"),
        (X.transpose(0, 2, 1), "Swap the last two axes"),
        (X[0], r"pass \[X\]"),
        (long_frame()[["x"]], "no channel 'y'"),
        (sf.Events([0], [0], [0]), "not on events"),
    ]:
        with pytest.raises(DataError, match=words):
            coding.samples(wrong)
    with pytest.raises(LimitError, match="time steps in one sample"):
        coding.drive(coding.samples(np.zeros((1, 2, 50_000))))


def test_the_inputs_of_a_series_by_hand():
    coding = SeriesCoding(
        channels=["a"],
        inputs=[(0, kind) for kind in ("level", "change", "up", "down", "high")] + [BIAS],
        pool=2,
        hold=2,
        tail=1,
        centre=[(1, 0)],
        scale=[(2, 1)],
    )
    frames = [[0, 1, 0, 0, 0, 1], [2, 2, 1, 0, 1, 1], [0.5, 3, 0, 1, 0, 1]]
    drive = coding.drive(sf.Signals([[0, 2, 4, 6, 4, 0, 99]]))
    np.testing.assert_array_equal(drive.dense()[0], [*np.repeat(frames, 2, 0), [0] * 5 + [1]])


def test_gain_control_by_hand():
    coding = SeriesCoding(
        channels=["a"],
        inputs=[(0, kind) for kind in GRADED] + [BIAS],
        pool=1,
        hold=1,
        tail=0,
        centre=[(0, 0)],
        scale=[(1, 1)],
        peaks=[{"channel": 0, "origin": 10, "least": 2}],
    )
    found = coding.drive(sf.Signals([[np.nan, 11, 14, 6, 12], [11, 11]])).dense()[..., :3]
    two, four, eight = np.log([2, 4, 8])
    frames = [[0, 0, 0], [0.5, 0, two], [1, 0.75, four], [-0.5, 1, eight], [0.25, 0.75, eight]]
    np.testing.assert_allclose(found[0], frames, rtol=1e-6)
    np.testing.assert_allclose(found[1, :2], [frames[1]] * 2, rtol=1e-6)
    for peaks in ((), coding.peaks * 2, [coding.peaks[0].replace(channel=1)]):
        with pytest.raises(sf.SpikefrontError, match="peak"):
            coding.replace(peaks=peaks)


def test_only_channels_whose_samples_differ_vastly_in_size_get_gain_control():
    rng = np.random.default_rng(0)
    noise, sizes = rng.normal(size=(60, 30)), np.logspace(-5, 0, 60)[:, None]
    silent = noise * (sizes > 0.01)
    channels = [noise, noise * sizes, 2.5 + noise * sizes, silent, 1.1 + silent, np.nan * noise]
    peaks = coding_of(np.stack(channels, axis=1)).peaks
    assert {peak.channel: peak.origin for peak in peaks} == pytest.approx({1: 0, 2: 2.5}, abs=1e-5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 5), st.integers(1, 3), st.integers(1, 59))
def test_no_input_looks_ahead_or_at_another_sample(pool, hold, cut):
    coding = coding_of(X, (*GRADED, *SPIKING), pool, hold)
    whole, early = coding.drive(sf.Signals(X)), coding.drive(sf.Signals([X[0], X[5, :, :cut]]))
    n_steps = cut // pool * hold
    assert early.lengths[1] == n_steps + 2
    np.testing.assert_array_equal(early.dense()[1, :n_steps], whole.dense()[5, :n_steps])


def test_events_are_counted_in_any_order_and_found_by_name():
    coding = EventCoding(
        channels=["a", "b"], inputs=[(1, "events"), BIAS], step_ms=10, n_steps=2, tail=1
    )
    events = sf.Events([2, 0, 0, 0], ["b", "b", "a", "b"], [35, 19, 3, 11], n_samples=4)
    drive = coding.drive(coding.samples(events))
    assert drive.lengths.tolist() == [3, 3, 5, 3]
    assert drive.dense()[..., 0].tolist() == [[0, 2, 0, 0, 0], [0] * 5, [0, 0, 0, 1, 0], [0] * 5]
    assert coding.replace(merged=True).drive(events).dense().max() == 1
    with pytest.raises(DataError, match="channels that training did not have"):
        coding.samples(sf.Events([0] * 20, range(20), range(20)))


def test_tonic_arrays_name_their_channels_whatever_else_is_there():
    fields = [("x", "i2"), ("y", "i2"), ("t", "i8"), ("p", "?")]
    samples = [np.array(own, fields) for own in ([(3, 1, 2500, True), (0, 9, 500, False)], [])]
    events = as_samples(samples)
    assert [events.names[c] for c in events.channel] == ["x0 y9 p0", "x3 y1 p1"]
    assert (events.time_ms.tolist(), len(events)) == ([0.5, 2.5], 2)
    assert as_samples([samples[0][:1]]).names == ("x3 y1 p1",)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([0], [0], [-1.0]), "time_ms = -1"),
        (([0], [0], [np.nan]), "time_ms = nan"),
        (([0.5], [0], [1]), "whole numbers"),
        (([0], [0.25], [1]), "Are these the times"),
        (([0], [None], [1]), "no channel"),
        (([0, 1], [0], [1]), "one length"),
        (([10**12], [0], [1]), "limit"),
        (([3], [0], [1], 2), "n_samples"),
    ],
)
def test_wrong_events_are_named(arguments, words):
    with pytest.raises(sf.SpikefrontError, match=words):
        sf.Events(*arguments)


def test_events_take_memory_by_their_number():
    rng = np.random.default_rng(0)
    columns = (
        rng.integers(2000, size=20_000),
        rng.integers(5000, size=20_000),
        1e9 * rng.random(20_000),
    )
    inputs = [*((channel, "events") for channel in range(5000)), BIAS]
    coding = EventCoding(
        channels=map(str, range(5000)), inputs=inputs, step_ms=1e7, n_steps=100, tail=2
    )
    tracemalloc.start()
    coding.drive(sf.Events(*columns))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * 20_000


@pytest.mark.parametrize(
    "X", [np.ones((2, 1, 9)), sf.Signals(np.ones((2, 9))), sf.Events([0, 1], [0, 0], [1, 2])]
)
def test_a_method_for_tables_names_the_one_for_signals(X):
    for fit in (sf.ParetoSpikingClassifier().fit, sf.SpikeProp().fit, sf.Jin2007().start):
        with pytest.raises(DataError, match="SignalSpikingClassifier"):
            fit(X, [0, 1])
