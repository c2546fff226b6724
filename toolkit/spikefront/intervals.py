"""How sure a measured error is: 95% intervals for one test set and for overlapping folds."""

from typing import Any, NamedTuple

import numpy as np

#: The chance that an interval misses, half of it on each side.
ALPHA = 0.05


class Estimate(NamedTuple):
    """A mean with its interval, and the chance `p` of one as far from 0 if the truth were 0."""

    mean: float
    low: float
    high: float
    p: float


def error_interval(error: float, n_samples: float) -> tuple[float, float]:
    """Return Clopper and Pearson's interval for an error on so many independent samples.

    Examples
    --------
    >>> [round(end, 3) for end in error_interval(0.0, 86)]
    [0.0, 0.042]
    """
    from scipy import special  # Slow to import, and predicting needs none of it.

    wrong, right = error * n_samples, (1 - error) * n_samples
    low = special.betaincinv(wrong, right + 1, ALPHA / 2) if wrong > 0 else 0
    high = special.betaincinv(wrong + 1, right, 1 - ALPHA / 2) if right > 0 else 1
    return float(low), float(high)


def independent(n_samples: int, groups: Any = None) -> float:
    """Return how many independent samples these are worth, if a group is right or wrong as one."""
    if groups is None or not n_samples:
        return n_samples
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def over_folds(
    values: Any, test_to_train: float, n_groups: int, least_error: float = 0.0
) -> Estimate:
    """Return the mean over folds, by the corrected resampled t of Nadeau and Bengio (2003).

    Folds share samples, so more repeats do not shrink the interval to nothing. `test_to_train` is
    the ratio of their numbers of samples. Nor do repeats give more degrees of freedom than the
    `n_groups` that were dealt into folds. The standard error is at least `least_error`.
    """
    from scipy import special

    values = np.asarray(values, dtype=float)
    mean, freedom = float(values.mean()), min(len(values), n_groups) - 1
    error = max(np.sqrt((1 / len(values) + test_to_train) * values.var(ddof=1)), least_error)
    reach = float(error * special.stdtrit(freedom, 1 - ALPHA / 2))
    p = 2 * special.stdtr(freedom, -abs(mean) / error) if error else mean == 0
    return Estimate(mean, mean - reach, mean + reach, float(p))


def holm(p: Any) -> Any:
    """Return p-values that allow for there being so many of them (Holm, 1979).

    Examples
    --------
    >>> holm([0.04, 0.01, 0.03]).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p := np.asarray(p, dtype=float))
    rising = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return rising.clip(max=1)[np.argsort(order)]
