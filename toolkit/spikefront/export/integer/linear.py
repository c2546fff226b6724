"""A linear neuron in 32 bits, which takes strides of many steps wherever it cannot fire."""

import math

import numpy as np

from spikefront.arrays import Floats
from spikefront.codegen.program import LinearForm
from spikefront.export.deployed import Deployed

#: Variables stay below `_RANGE`, and are multiplied without their lowest `_LOW_BITS`.
_RANGE, _LOW_BITS = 2**29, 14
_LONGEST_STRIDE = 128


class Strides:
    """The tables of a neuron whose inputs add, for weights that are whole numbers of `unit`.

    `most` holds for each neuron the sum of its positive weights, and that of its negative ones.
    """

    def __init__(self, deployed: Deployed, form: LinearForm, unit: float, most: Floats):
        n_steps = deployed.classifier.clock.n_steps
        assert form.gain is not None
        # The first variable becomes what meets the threshold.
        others = np.delete(np.eye(len(form.step)), np.abs(form.readout).argmax(), axis=0)
        basis = np.vstack([form.readout, others])
        step, gain = basis @ form.step @ np.linalg.inv(basis), basis @ form.gain * unit
        powers = powers_of(step, n_steps)
        response = powers @ gain
        reach = np.array([response.max(axis=0), -response.min(axis=0)]).clip(min=0)
        ranges = np.maximum(most @ reach, most @ reach[::-1]).max(axis=0)
        ranges[0] = ranges[0] or form.level
        live = np.flatnonzero(ranges)  # No input ever moves the others.
        powers, gain, ranges = powers[:, live][:, :, live], gain[live], ranges[live]
        # Rounding gets a share of the range, which is doubled until it is proved to be enough.
        for spare in 2.0 ** np.arange(-5, 0):
            scale = _RANGE * (1 - spare) / ranges
            self.gain = np.trunc(gain * scale).astype(int).tolist()
            np.divide(self.gain, gain, out=scale, where=np.not_equal(self.gain, 0))
            lost = ((gain != 0) & np.equal(self.gain, 0)) * np.abs(gain * scale) * most.sum(1).max()
            scaled = powers * scale[:, None] / scale
            drift = self._fill(scaled) + np.abs(scaled @ lost).max()
            if drift + 2**_LOW_BITS < _RANGE * spare:
                self.level = min(math.ceil(form.level * scale[0]) + (not form.inclusive), _RANGE)
                lengths = [2**power for power in range(1, len(self.strides["shift"]))]
                bulges = [_bulge(scaled[:, 0] @ self.gain, length, most) for length in lengths]
                safe = np.floor(np.ldexp(self.level - np.array(bulges), -_LOW_BITS)) - 1
                self.strides["safe"] = [2**15 - 1, *safe.clip(-(2**15)).astype(int).tolist()]
                return
        raise deployed.refusal(f"this neuron for {n_steps:,} steps: its rounding could overflow")

    def _fill(self, powers: Floats) -> float:
        """Make the strides, and return a bound on all their rounding errors together."""
        size, one = powers.shape[1], powers[0]
        lengths = 2 ** np.arange(min(_LONGEST_STRIDE, len(powers) - 1).bit_length())
        #: The variables that take part in the change of each.
        self.drivers = [
            np.flatnonzero(row).tolist() for row in powers[lengths].any(axis=0) | (one > 0)
        ]
        self.strides: dict[str, list[int]] = {}
        errors = []
        for length in lengths:
            change = powers[length] - one
            # Each factor fits in 16 bits, and each sum of products in 32.
            largest = max(np.abs(change).max() + 2**-30, np.abs(change).sum(axis=1).max() / 2)
            shift = min(math.floor(math.log2((2**15 - size) / largest)) - _LOW_BITS, 31)
            if shift < 0:
                break
            factors = np.rint(np.ldexp(change, shift + _LOW_BITS)).astype(int)
            row = {f"c{i}_{j}": factors[i, j] for i, own in enumerate(self.drivers) for j in own}
            for name, value in (row | {"shift": shift}).items():
                self.strides.setdefault(name, []).append(int(value))
            errors.append(np.abs(change).sum(axis=1).max() * 2**13 + size * 2 ** (14 - shift) + 1)
        if not errors:
            return math.inf
        growth = np.abs(powers).sum(axis=2).max(axis=1)
        a_step = np.max(errors / lengths[: len(errors)])
        return float(min(max(errors) * growth.sum(), a_step * len(powers) * growth.max()))


def _bulge(response: Floats, length: int, most: Floats) -> float:
    """Return how far, within a stride, the potential can rise above the line between its ends."""
    windows = np.lib.stride_tricks.sliding_window_view(response, length + 1)
    rise = windows[:, -1] - windows[:, 0]
    away = (windows[:, n] - windows[:, 0] - rise * n / length for n in range(length))
    return float((most @ np.max([(one.max(), -one.min()) for one in away], axis=0)).max())


def powers_of(step: Floats, n_steps: int) -> Floats:
    """Return the powers of a matrix from 0 to `n_steps`."""
    powers, power = np.eye(len(step))[None], step
    while len(powers) <= n_steps:
        powers, power = np.concatenate([powers, powers @ power]), power @ power
    return powers[: n_steps + 1]


def whole_weights(weights: Floats) -> tuple[list[int], float]:
    """Return weights as whole numbers, and their unit. Those of a chip keep their few bits."""
    largest = float(np.abs(weights).max(initial=0)) or 1.0
    grids = (
        n for n in range(1, 256) if np.allclose((at := weights * n / largest), at.round(), 0, 1e-6)
    )
    most = next(grids, 2**15 - 1)
    return np.rint(weights * most / largest).astype(int).tolist(), largest / most
