"""What the default search costs with a neuron."""

import time

import numpy as np

from spikefront.classifier import Task
from spikefront.coding import FirstToFire, fit_coding
from spikefront.evolution.sparse.landscape import DAMPING, Landscape, one_blas_thread
from spikefront.evolution.sparse.timing import Timing
from spikefront.hardware import Constraints
from spikefront.learning.gradient import sensitivity_of
from spikefront.network import Network

_ROWS, _FEATURES, _HIDDEN, _CLASSES, _FAN_IN = 960, 8, 6, 3, 5


def refinement_seconds(timing: Timing) -> float:
    """Return the CPU time of one step of refinement, for a network of a usual size."""
    rng, simulator, n_inputs = np.random.default_rng(0), timing.simulator, _FEATURES + 1
    table = rng.random((_ROWS, _FEATURES))
    coding = fit_coding(table, span=(0, timing.window_ms))
    readout = FirstToFire(priority=tuple(range(_CLASSES)), temperature_ms=timing.window_ms)
    labels = rng.integers(_CLASSES, size=_ROWS)
    task = Task.of(simulator, coding, readout, coding.samples(table), labels)
    sensitivity = sensitivity_of(simulator, timing.firing_weight, timing.response_ms)
    scales = timing.firing_weight, timing.window_ms
    landscape = Landscape(task, sensitivity, *scales, Constraints(simulator.clock))
    target = np.repeat(n_inputs + np.arange(_HIDDEN + _CLASSES), _FAN_IN)
    source = rng.integers(np.minimum(target, n_inputs + _HIDDEN))
    weight = rng.normal(0.5, 0.2, len(target)) * timing.firing_weight
    delay_ms = rng.uniform(0, timing.window_ms, len(target))
    network = Network(n_inputs, _HIDDEN, _CLASSES, source, target, weight, delay_ms)
    seconds = []
    with one_blas_thread():
        for _ in range(5):  # The first also loads the kernels.
            began = time.process_time()
            landscape.at(network).local.step(DAMPING)
            seconds.append(time.process_time() - began)
    return max(min(seconds), 1e-4)
