"""What splits, run folders and comparisons do alike with a table, with signals and with events."""

import hashlib
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from spikefront.signals import Events, Signals

AnySamples = pd.DataFrame | Signals | Events


def noun(samples: AnySamples) -> str:
    """Return what messages call one of these samples."""
    return "row" if isinstance(samples, pd.DataFrame) else "sample"


def as_rows(samples: AnySamples) -> pd.DataFrame:
    """Return a table in which equal samples have equal rows, on any machine.

    A recording becomes a digest of each of its halves, which a float holds exactly.
    """
    if isinstance(samples, pd.DataFrame):
        return samples
    names = np.array([_digest(name.encode()) for name in samples.names], float)

    def digest(first: int, end: int) -> int:
        if isinstance(samples, Signals):
            values = np.vstack([names, samples.values[first:end]])
        else:  # Events of one time stand in the order of `names`, which is their file's.
            values = np.sort(samples.time_ms[first:end] + 1j * names[samples.channel[first:end]])
            values = values.view(float)
        # NaN has many bit patterns, and 0 has two.
        return _digest(np.where(np.isnan(values), np.inf, values + 0).astype("<f8").tobytes())

    halves = [
        (digest(first, (first + end) // 2), digest((first + end) // 2, end))
        for first, end in pairwise(samples.starts.tolist())
    ]
    return pd.DataFrame(halves, columns=["first half", "second half"], dtype=float)


def joined(first: Any, second: Any) -> AnySamples:
    """Return samples of one kind, one after another. Series must have the same channels."""
    if isinstance(first, pd.DataFrame):
        return pd.concat([first, second])
    if isinstance(first, Signals):
        each = [own.sample(place) for own in (first, second) for place in range(len(own))]
        return Signals(each, first.names if first.named else None)
    names = pd.Index(dict.fromkeys([*first.names, *second.names]))
    return named_events(
        np.append(first.sample, second.sample + len(first)),
        np.append(first.channel, names.get_indexer(second.names)[second.channel]),
        np.append(first.time_ms, second.time_ms),
        len(first) + len(second),
        names.tolist(),
    )


def named_events(sample: Any, place: Any, time_ms: Any, n_samples: int, names: list[str]) -> Events:
    """Return events whose channels are given by their `place` among `names`."""
    events = Events(sample, place, time_ms, n_samples)
    events.names = tuple(names[int(place)] for place in events.names)
    return events


def _digest(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=6).digest())
