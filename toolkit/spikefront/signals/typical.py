"""A made-up recording that is typical of a class, so that a report shows nobody's own.

The mean of a whole class is flat if its recordings differ in phase. So a few like ones from the
middle of the class are shifted onto each other, and averaged.
"""

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Floats
from spikefront.coding.typical import FEWEST
from spikefront.signals.events import Events
from spikefront.signals.series import Signals

#: The recordings of a class that are compared, the frames in which, and the longest shift.
CANDIDATES, _FRAMES, _MOST_SHIFT = 60, 64, 16
#: Recordings that are nearer than this share of the usual squared distance count as copies.
_COPY = 0.05


def typical_series(own: Signals, read: NDArray[np.intp], rng: np.random.Generator) -> Floats | None:
    """Return (channels, steps) of the usual length, if enough recordings differ where `read`."""
    from scipy import ndimage  # Slow to import, and predicting needs none of it.

    length = int(np.median(own.lengths))
    values = np.array([_at(one, length) for one in map(own.sample, range(len(own)))])
    known = np.maximum((~np.isnan(values)).sum(axis=(0, 2), keepdims=True), 1)
    values = np.where(np.isnan(values), np.nansum(values, (0, 2), keepdims=True) / known, values)
    used = values[:, read] - values[:, read].mean(axis=(0, 2), keepdims=True)
    used /= np.maximum(used.std(axis=(0, 2), keepdims=True), 1e-300)
    smooth = ndimage.uniform_filter1d(used, -(-length // _FRAMES), mode="nearest")
    if not (alike := _alike(_at(smooth, min(length, _FRAMES)))):
        return None
    parts = np.array([_at(values[place], length, shift) for place, shift in alike.items()])
    # With equal weights, the mean of evenly spaced recordings would be the middle one.
    mean = np.average(parts, axis=0, weights=rng.uniform(0.8, 1.2, len(parts)))
    # Averaging flattens, so each channel gets back its usual spread.
    level, spread = mean.mean(axis=1, keepdims=True), mean.std(axis=1, keepdims=True)
    usual = np.median(parts.std(axis=2, keepdims=True), axis=0)
    return np.asarray(level + (mean - level) * usual / np.maximum(spread, usual / 3 + 1e-300))


def typical_events(
    own: Events, read: NDArray[np.intp], step_ms: float, n_steps: int, rng: np.random.Generator
) -> tuple[NDArray[np.intp], Floats] | None:
    """Return channels and times, if enough recordings differ on the channels that are `read`.

    Each channel has the mean number of events of like recordings, at quantiles of their times.
    """
    from scipy import ndimage

    window_ms, sample = step_ms * n_steps, own.sample
    used = np.isin(own.channel, read)
    frames = np.zeros((len(own), len(read), _FRAMES), np.float32)
    frame = (own.time_ms[used] / window_ms * _FRAMES).clip(max=_FRAMES - 1).astype(np.intp)
    np.add.at(frames, (sample[used], np.searchsorted(read, own.channel[used]), frame), 1)
    if not (alike := _alike(ndimage.gaussian_filter1d(frames, 1.5))):
        return None
    shifts = np.full(len(own), np.nan)
    shifts[list(alike)] = list(alike.values())
    time_ms = own.time_ms - shifts[sample] * window_ms
    channel, time_ms = own.channel[~np.isnan(time_ms)], time_ms[~np.isnan(time_ms)]
    order = np.lexsort([time_ms, channel])[FEWEST // 2 :: FEWEST]
    steps = np.floor(time_ms[order] / step_ms).clip(0, n_steps - 1)
    return channel[order], (steps + rng.uniform(0.1, 0.9, len(steps))) * step_ms


def _at(values: NDArray[np.floating], length: int, shift: float = 0) -> Floats:
    """Return the nearest readings at `length` even times, which are later by a share `shift`."""
    places = ((np.arange(length) + 0.5) / length + shift) * values.shape[-1]
    return np.asarray(values.take(places.astype(np.intp), axis=-1, mode="clip"), float)


def _alike(frames: NDArray[np.floating]) -> dict[int, float]:
    """Return the most central of (recordings, channels, frames) and those nearest to it.

    Each comes with how late it is, as a share of the length. No two are copies, even shifted ones,
    as overlapping windows are. The result is empty if there are too few.
    """
    n, n_frames = len(frames), frames.shape[2]
    most = _MOST_SHIFT * n_frames // _FRAMES
    shifts, each = np.arange(-most, most + 1), []
    for shift in range(most + 1):
        early, late = (
            frames[..., part].reshape(n, -1) for part in (np.s_[: n_frames - shift], np.s_[shift:])
        )
        squares = (early**2).sum(axis=1)[:, None] + (late**2).sum(axis=1) - 2 * early @ late.T
        each.append(squares / (n_frames - shift))
    # A shift must gain something, or noise alone would move the recordings.
    prices = 1 + np.abs(shifts)[:, None, None] / max(most, 1) / 4
    distances = np.array([one.T for one in each[:0:-1]] + each) * prices
    distance = distances.min(axis=0)
    least = _COPY * np.median(each[0]) + 1e-5 * np.mean(frames**2) * frames.shape[1]
    centre = int(np.median(distance, axis=1).argmin())
    found = [centre]
    for place in np.argsort(distance[centre], kind="stable").tolist():
        if len(found) < FEWEST and distance[place, found].min() > least:
            found.append(place)
    late = shifts[distances[:, centre, found].argmin(axis=0)] / n_frames
    return dict(zip(found, late - late.mean(), strict=True)) if len(found) == FEWEST else {}
