"""Ctrl-C ends a kernel in the middle of a task that would take minutes."""

import signal
import threading

import numpy as np
import pytest

import spikefront as sf

WIDE = sf.Network(1, 0, 1, [0] * 20_000, [1] * 20_000, [1e-9] * 20_000, np.arange(20_000) / 20)
WIRE = sf.Network(1, 0, 1, [0], [1], [30.0], [0.0])


def first_spikes(simulator, network):
    return simulator.first_spikes([network] * 3, np.zeros((50_000, 1)))


def spike_trains(simulator, network):
    return simulator.spike_trains(network, np.zeros((100, 1))).counts


@pytest.mark.parametrize("n_threads", [1, 3])
@pytest.mark.parametrize(("run", "duration_ms"), [(first_spikes, 1e3), (spike_trains, 1e7)])
def test_a_kernel_answers_a_signal_and_then_works_as_before(run, duration_ms, n_threads):
    short, long = (sf.Simulator("adex", ms, n_threads=n_threads) for ms in (20, duration_ms))
    before = run(short, WIRE)
    assert run is spike_trains or long.is_compiled
    # A handler that returns lets the kernel go on. Only a running kernel can reach the second.
    handlers = iter([signal.default_int_handler])
    original = signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, next(handlers)))
    timers = [threading.Timer(s, signal.raise_signal, [signal.SIGINT]) for s in (0.2, 0.6)]
    try:
        for timer in timers:
            timer.start()
        with pytest.raises(KeyboardInterrupt):
            run(long, WIDE)
    finally:
        for timer in timers:
            timer.join()
        signal.signal(signal.SIGINT, original)
    np.testing.assert_array_equal(run(short, WIRE), before)
