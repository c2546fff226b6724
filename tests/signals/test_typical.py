"""The recordings that a report shows are typical of their class, and nobody's own."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spikefront as sf
from spikefront.signals.encoders import BIAS, GRADED, EventCoding, SeriesCoding

EVENTS = EventCoding(
    channels=("a", "b"),
    inputs=[(0, "events"), (1, "events"), BIAS],
    step_ms=1,
    n_steps=64,
    tail=2,
)


def made_up(X, coding=None):
    X = X if coding else sf.Signals(X)
    coding = coding or SeriesCoding.fitted(X, GRADED, pool=1, hold=1, tail=2)
    return coding.typical(X, np.zeros(len(X), int), [0], np.arange(len(coding.channels)), None)[0]


def test_the_network_gives_each_gesture_its_class(gesture_front):
    front, X, y = gesture_front
    classifier = front.chosen
    labels = np.searchsorted(classifier.classes, y)
    samples, found = classifier.coding.typical(X, labels, range(4), front.features, None)
    assert classifier.decide(samples).label.tolist() == list(found) == [0, 1, 2, 3]


def test_waves_of_any_phase_give_a_wave_and_not_their_flat_mean():
    rng, time = np.random.default_rng(0), np.arange(128) / 128
    X = np.sin(2 * np.pi * (4 * time + rng.random((40, 1)))) + rng.normal(0, 0.3, (40, 128))
    (wave,) = made_up(X).sample(0)
    assert abs(np.fft.rfft(wave)[4]) / 64 == pytest.approx(1, abs=0.15)
    assert np.abs(X - wave).max(axis=1).min() > 0.5


def test_a_large_recording_does_not_show_through_small_ones():
    X = np.random.default_rng(0).normal(size=(7, 200)) * np.logspace(0, 6, 7)[:, None]
    assert np.corrcoef(made_up(X).sample(0), X)[0, 1:].max() < 0.7


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(2, 150), st.sampled_from(["levels", "bits", "gaps"]))
def test_it_is_never_a_real_recording(seed, length, kind):
    rng = np.random.default_rng(seed)
    X = {
        "levels": list(np.arange(5.0)[:, None] * np.ones(length)),
        "bits": list(np.eye(9, length + 9)),
        "gaps": [np.append([np.nan] * n, rng.random(length + n)) for n in range(9)],
    }[kind]
    samples = made_up(X)
    for own in map(samples.sample, range(len(samples))) if len(samples) else ():
        assert np.isfinite(own).all()
        assert not any(one.size == own.size and np.allclose(one, own) for one in X)


def test_copies_and_overlapping_windows_count_as_one_recording():
    recordings = np.random.default_rng(0).normal(size=(5, 80)).cumsum(axis=1)
    windows = np.array(
        [[one[start : start + 64] for start in range(0, 12, 2)] for one in recordings]
    )
    assert len(made_up(windows[:4].reshape(-1, 64))) == 0
    assert len(made_up(recordings[:4].repeat(5, axis=0))) == 0
    assert len(made_up(windows.reshape(-1, 64))) == 1


def test_events_keep_their_number_and_relative_timing_but_no_real_time():
    rng = np.random.default_rng(0)
    times = rng.uniform(10, 30, (30, 1)) + rng.normal([0, 8, 20], 2, (30, 3))
    events = sf.Events(np.arange(30).repeat(3), ["a", "b", "a"] * 30, times.ravel())
    own = made_up(events, EVENTS)
    assert [own.names[place] for place in own.channel] == ["a", "b", "a"]
    np.testing.assert_allclose(np.diff(own.time_ms), [8, 12], atol=3)
    assert not np.isin(own.time_ms, times).any()
    assert len(made_up(events[:4], EVENTS)) == 0
    assert len(made_up(events.take(np.zeros(9, int)), EVENTS)) == 0
