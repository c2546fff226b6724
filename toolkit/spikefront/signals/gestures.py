"""A small generated task, for trying things out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Floats
from spikefront.errors import check_whole

#: For each gesture, the turns of a sine along x and along y, and the phase of the second in turns.
_GESTURES = {
    "clockwise": (1, 1, 0.25),
    "anticlockwise": (1, 1, -0.25),
    "eight": (1, 2, 0.0),
    "shake": (3, 3, 0.0),
}
_STEPS = 60


def make_gestures(n_samples: int = 200, seed: int = 0) -> tuple[Floats, NDArray[Any]]:
    """Return made-up readings of a two-axis accelerometer as (samples, 2, 60), and their gestures.

    Each gesture has a random start, speed, phase and size, on top of a tilt and noise. The two
    circles differ only in which axis leads.

    Examples
    --------
    >>> X, y = make_gestures(8)
    >>> X.shape, y[:2].tolist()
    ((8, 2, 60), ['clockwise', 'anticlockwise'])
    """
    check_whole("n_samples", n_samples, least=1)
    check_whole("seed", seed)
    rng, kind = np.random.default_rng(seed), np.arange(n_samples) % len(_GESTURES)
    x_turns, y_turns, lag = np.array([*_GESTURES.values()])[kind].T[..., None]
    length = rng.uniform(0.4, 0.7, (n_samples, 1)) * _STEPS
    progress = (np.arange(_STEPS) - rng.uniform(0, _STEPS - length)) / length
    turned = progress + rng.random((n_samples, 1))
    waves = np.sin(2 * np.pi * np.stack([x_turns * turned, y_turns * turned + lag], axis=1))
    size = rng.uniform(0.7, 1.3, (n_samples, 1)) * np.sin(np.pi * progress.clip(0, 1)) ** 0.5
    tilt = rng.normal(0, 0.2, (n_samples, 2, 1))
    return waves * size[:, None] + rng.normal(tilt, 0.2, waves.shape), np.array([*_GESTURES])[kind]
