"""Training values, blurred so that a stored coding does not give them away."""

import numpy as np
from numpy.typing import NDArray

#: A value's neighbourhood reaches over this share of the rows on each side, and three rows if the
#: table can spare them.
_NEIGHBOURHOOD = 1 / 32
#: The range of a feature keeps at least this many steps.
_FEWEST_STEPS = 50


def rounded(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each value with only the decimal digits that place it among the others.

    Its step follows the distance to its neighbours in rank, so it suits any scale, offset and skew.
    A value that many rows share stays apart from the next, and each keeps two digits at least.

    Examples
    --------
    >>> rounded(np.array([23_456.78, 51_234.5, 98_765.43])).tolist()
    [23000.0, 51000.0, 99000.0]
    >>> rounded(np.array([2019.0, 2020.0, 2021.0])).tolist()
    [2019.0, 2020.0, 2021.0]
    """
    points, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(points) < 2:
        return values
    reach = max(int(len(values) * _NEIGHBOURHOOD), min(3, 1 + len(values) // 15))
    beyond = np.full(reach, np.inf)
    ordered = np.concatenate([-beyond, np.repeat(points, counts), beyond])
    middle = reach + np.cumsum(counts) - (counts + 1) // 2
    with np.errstate(all="ignore"):
        gaps = np.diff(points, prepend=-np.inf, append=np.inf)
        width = np.minimum(points - ordered[middle - reach], ordered[middle + reach] - points)
        width = np.maximum(width, np.minimum(gaps[:-1], gaps[1:]))
        step = np.minimum(np.minimum(width / 2, abs(points) / 10), np.ptp(points) / _FEWEST_STEPS)
        exponent = np.floor(np.log10(step)).clip(-308, 307)
        # Only positive powers of ten are exact.
        up, down = 10 ** exponent.clip(min=0), 10 ** (-exponent).clip(min=0)
        blurred = np.round(points / up * down) * up / down
    return np.asarray(np.where(np.isfinite(blurred), blurred, points)[places])
