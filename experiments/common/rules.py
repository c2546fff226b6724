"""How the words of a claim become a verdict, from one value for each run."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from common.jin2007 import Runs

#: What was measured, and whether the claim holds.
Verdict = tuple[str, bool]


def lower(first: pd.Series[float], second: pd.Series[float], style: str = ".2%") -> Verdict:
    """The first values are lower, by a one-sided Mann-Whitney test at p < 0.05."""
    p = mannwhitneyu(first, second, alternative="less").pvalue
    return f"{_medians(first, second, style)}, p = {p:.2g}", bool(p < 0.05)


def within_a_point(first: pd.Series[float], second: pd.Series[float]) -> Verdict:
    """The median errors differ by at most one percentage point."""
    return _medians(first, second, ".2%"), abs(first.median() - second.median()) <= 0.01


def within_factor(factor: float, first: pd.Series[float], second: pd.Series[float]) -> Verdict:
    """Neither median is more than `factor` times the other."""
    low, high = sorted([first.median(), second.median()])
    return _medians(first, second, ".3g"), 0 < high <= factor * low


def no_overfitting(runs: Runs) -> Verdict:
    """In the median run, the largest network's test error is within one standard error of the
    lowest on its front."""
    errors = runs.largest["test_error"]
    excess, error = (errors - runs.lowest("test_error")).median(), errors.median()
    allowed = np.sqrt(error * (1 - error) / len(runs.data.y_test))
    return f"{100 * excess:.2f} points above, {100 * allowed:.2f} allowed", excess <= allowed


def lowest_test_error(most: float, *variants: Runs) -> Verdict:
    """Some network's test error is at most `most`. Beside it stands one picked in training."""
    lowest = min(runs.networks["test_error"].min() for runs in variants)
    merged = variants[0].merged
    chosen = merged.table.iloc[merged.choose()]
    return (
        f"{lowest:.2%}, picked on the test set; picked without it, {chosen['test_error']:.2%} "
        f"with {chosen['connections']:g} connections",
        lowest <= most,
    )


def each(verdicts: Mapping[str, Verdict]) -> Verdict:
    """All the named verdicts hold."""
    measured = "; ".join(f"{name}: {text}" for name, (text, _) in verdicts.items())
    return measured, all(holds for _, holds in verdicts.values())


def _medians(first: pd.Series[float], second: pd.Series[float], style: str) -> str:
    return f"medians {first.median():{style}} and {second.median():{style}}"
