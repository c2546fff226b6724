"""The input coding of a table in whole numbers: each curve as a chain of straight pieces."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spikefront.arrays import Floats
from spikefront.export.deployed import Deployed
from spikefront.simulation.clock import HALF_UP

#: From the smallest tables to the finest: the bits of a piece's run and of its rise, and the steps
#: by which pieces of one byte may stray from their curve. Wider ones go through its knots.
PRECISIONS = (
    *((8, slack) for slack in (1.5, 1, 0.75, 0.55, 0.4, 0.25, 0.15, 0.1)),
    (16, 0),
    (32, 0),
)
#: The run that each byte stands for: four bits of exponent, and four of mantissa.
_RUNS = np.array([(16 + (byte & 15)) << (byte >> 4) for byte in range(256)])
#: Knots stay below 2 to this power, so that values 16 times as large fit in a row.
_KNOT_BITS = 27
#: A piece's steps are counted one by one. It may rise by so many, or by a share of the window.
_MOST_RISE, _MOST_PIECES = 16, 16


class _Curve(NamedTuple):
    column: int
    knots: Floats
    steps: Floats

    @property
    def turns(self) -> bool:
        """Whether it both rises and falls."""
        changes = np.diff(self.steps)
        return bool((changes > 0).any() and (changes < 0).any())


class Curves:
    """The tables from which C finds the step of each input, with pieces of twice `bits`."""

    def __init__(self, deployed: Deployed, bits: int, slack: float):
        clock, n_columns = deployed.classifier.clock, len(deployed.coding.columns)
        entries = [(one, max(column, 0), code) for one, column, code, _ in deployed.table.inputs]
        curves = {
            place: _Curve(column, np.array(one.knots), np.array(one.values) / clock.dt_ms)
            for place, (one, column, code) in enumerate(entries)
            if one.column is not None and code < 0
        }
        self.packed, self._slack = bits == 8, slack
        self.has_categories = any(code >= 0 for _, _, code in entries)
        self._most_run = int(_RUNS[-1]) if self.packed else 2 ** min(bits, 30) - 1
        latest = max([clock.dt_ms, *(t for one, *_ in entries for t in (one.missing, *one.values))])
        self.latest = math.ceil(latest / clock.dt_ms) + 1
        if self.latest >= 2**24:
            raise deployed.refusal(f"an input that fires after {self.latest:,} steps")
        signed = any(curve.turns for curve in curves.values()) or not self.packed
        rise_bits = (max(_MOST_RISE, self.latest // _MOST_PIECES) - 1).bit_length() + self.packed
        # A closer fit needs more of the bits for fractions of a step.
        rise_bits = min(rise_bits, bits - signed - 2 - (0 < slack < 0.2) - (0 < slack < 0.12))
        #: Times are whole numbers of steps times 2 to this power.
        self.fraction = min(bits - signed - rise_bits, 30 - self.latest.bit_length())
        self._most_rise = 2 ** (self.fraction + rise_bits) - 1
        self.time_type = "int_fast16_t" if self.latest << self.fraction < 2**15 else "int32_t"
        fits = (self._most_rise + 2**self.fraction) * self._most_run < 2**32
        self.wide_type = "uint32_t" if fits else "uint64_t"
        shifts: dict[int, int] = {}
        for curve in curves.values():
            shifts[curve.column] = min(shifts.get(curve.column, 127), self._shift(curve))
        if min(shifts.values(), default=0) < -128:
            raise deployed.refusal("values as large as those of this table")
        self.shifts = [shifts.get(column, 0) for column in range(n_columns)]
        origins = [abs(math.ldexp(one.knots[0], shifts[one.column])) for one in curves.values()]
        #: Small tables hold each origin in 16 bits, without so many of its lowest.
        self.origin_shift = max(0, int(max(origins, default=0)).bit_length() - 15) * self.packed
        self.pieces: dict[str, list[int]] = {"run": [], "rise": []}
        self._firsts: dict[tuple[tuple[int, int], ...], int] = {}
        rows = []
        for place, (one, column, code) in enumerate(entries):
            missing = int(clock.delay_steps(one.missing))
            if place in curves:
                rows.append((column, missing, *self._laid(curves[place])))
                continue
            both = np.interp([0, 1], one.knots, one.values) if code >= 0 else [one.missing] * 2
            other, own = clock.steps(both).astype(int).tolist()
            start = other << self.fraction
            rows.append((column, missing, max(code, 0), start, min(own, clock.n_steps), 0))
        names = "column", "missing", "origin", "start", "first", "count"
        self.inputs = dict(zip(names, zip(*rows, strict=True), strict=True))

    def _shift(self, curve: _Curve) -> int:
        """Return the largest shift at which the longest piece that rises still has a run."""
        n_pieces = np.ceil(np.abs(np.diff(curve.steps)) * 2**self.fraction / self._most_rise)
        with np.errstate(all="ignore"):
            longest = (np.diff(curve.knots) / np.maximum(n_pieces, 1)).max(initial=0)
            scale = min(self._most_run / longest, 2**_KNOT_BITS / abs(curve.knots).max())
        return math.floor(float(np.clip(np.log2(scale), -200, 127)))

    def _laid(self, curve: _Curve) -> tuple[int, int, int, int]:
        """Add a curve's pieces, unless they are there. Return origin, start, first and count."""
        knots, unit = np.ldexp(curve.knots, self.shifts[curve.column]), 2**self.fraction
        # A curve and its mirror image share their pieces.
        sign = -1 if curve.steps[-1] < curve.steps[0] and not curve.turns else 1
        heights = np.round(sign * (curve.steps - curve.steps[0]) * unit, 6)
        origin = round(knots[0]) >> self.origin_shift
        lay = self._near if self.packed else self._through
        pieces = tuple(lay(knots - (origin << self.origin_shift), heights)) if heights.any() else ()
        if pieces not in self._firsts:
            self._firsts[pieces] = len(self.pieces["run"])
            self.pieces["run"] += [run for run, _ in pieces]
            self.pieces["rise"] += [rise for _, rise in pieces]
        # A time that lies exactly between two steps must round up, whatever a row's rounding did.
        steepest = np.abs(np.diff(curve.steps) / np.diff(knots)).max(initial=0)
        start = round((curve.steps[0] + HALF_UP + min(2 * steepest, 1e-4)) * unit)
        start = max(start, -min(np.cumsum([0, *(sign * rise for _, rise in pieces)]).tolist()))
        # With no pieces, `first` is the step at the origin.
        first = self._firsts[pieces] if pieces else start >> self.fraction
        return origin, start, first, sign * len(pieces)

    def _through(self, knots: Floats, heights: Floats) -> Iterator[tuple[int, int]]:
        """Yield the run and the rise of pieces that meet at the knots."""
        x = y = 0
        for knot, height in zip(knots[1:].tolist(), heights[1:].tolist(), strict=True):
            count = max(abs(height - y) / (0.97 * self._most_rise), (knot - x) / self._most_run)
            for left in range(max(1, math.ceil(count)), 0, -1):
                run = max(1, round((knot - x) / left))
                goal = np.interp(x + run, knots, heights) if left > 1 else height
                rise = int(np.clip(round(goal) - y, -self._most_rise, self._most_rise))
                yield run, rise
                x, y = x + run, y + rise

    def _near(self, knots: Floats, heights: Floats) -> Iterator[tuple[int, int]]:
        """Yield the byte and the rise of each longest piece that stays within the slack.

        Many rows lie at the two ends, so a piece comes nearer to them.
        """
        slack = np.full(len(knots), self._slack * 2**self.fraction)
        slack[[0, -1]] = np.minimum(slack[0], 0.4 * 2**self.fraction)
        x = y = 0
        while x < knots[-1] or y != round(heights[-1]):
            rises = np.rint(np.interp(x + _RUNS, knots, heights)) - y
            along = (knots - x) / _RUNS[:, None]
            strays = np.abs(y + along * rises[:, None] - heights) > slack
            unfit = (strays & (along > 0) & (along < 1)).any(axis=1) | (
                abs(rises) > self._most_rise
            )
            byte = int(np.flatnonzero(~unfit).max(initial=0))
            rise = int(np.clip(rises[byte], -self._most_rise, self._most_rise))
            yield byte, rise
            x, y = x + int(_RUNS[byte]), y + rise
