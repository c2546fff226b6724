"""Changes to the wiring of a network in training, which is a `Population` of one."""

from dataclasses import replace
from typing import Any

import numpy as np

from spikefront.arrays import Bools, Floats
from spikefront.hardware import Constraints
from spikefront.network import Population

#: The middle of the deviations of a new terminal's delay, as a share of a sample's length.
_SCATTER = 0.08


def sprouted(
    network: Population, count: int, limits: Constraints, longest: int, rng: np.random.Generator
) -> Population:
    """Add about `count` terminals of no weight, each beside one that is there.

    It has that one's target and roughly its delay, of at most `longest` steps, and another source.
    """
    clock, (beside, other) = limits.clock, rng.integers(len(network.source), size=(2, count))
    source, target = network.source[other], network.target[beside]
    any_input = (source < network.n_inputs) | (source >= target)
    source = np.where(any_input, rng.integers(network.n_inputs, size=count, dtype=np.int32), source)
    spread = _SCATTER * clock.n_steps * 2 ** rng.uniform(-2, 1, count)
    delay = np.rint(np.abs(rng.normal(network.delay_ms[beside] / clock.dt_ms, spread)))
    fires = target < network.n_inputs + network.n_hidden[0]
    new = {
        "source": source,
        "target": target,
        "weight": np.zeros(count),
        "delay_ms": delay.clip(max=longest) * fires * clock.dt_ms,
    }
    wanted = fires | ~any_input
    both: dict[str, Any] = {
        name: np.append(getattr(network, name), own[wanted]) for name, own in new.items()
    }
    return replace(network, starts=np.array([0, len(both["source"])]), **both)


def merged_weights(network: Population, dt_ms: float) -> Floats:
    """Of terminals with the same ends and delay, give the first the weight of all, the others 0."""
    place = network.source, network.target, np.rint(network.delay_ms / dt_ms).astype(int)
    key = np.ravel_multi_index(place, [own.max(initial=0) + 1 for own in place])
    _, first, same = np.unique(key, return_index=True, return_inverse=True)
    return np.bincount(first[same], network.weight, len(key)).astype(float)


def worthiest(
    network: Population, worth: Floats, size: int, limits: Constraints, strictness: float
) -> Bools:
    """Mark at most `size` live terminals, without that share of those past the `limits`."""
    (surplus,) = limits.surplus(network, worth).nonzero()
    kept: Bools = network.weight != 0
    kept[surplus[np.argsort(worth[surplus])[: int(len(surplus) * strictness)]]] = False
    kept[np.argsort(np.where(kept, -worth, 1), kind="stable")[size:]] = False
    kept[kept] = network.keeping(kept).live_terminals()
    return kept
