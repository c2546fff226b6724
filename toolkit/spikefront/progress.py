"""The progress bar of searches and comparisons."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(title: str, unit: str, total: int, done: int, shown: bool) -> tqdm[Any]:
    """Return a bar on standard error. In a log, it is written only now and then."""
    pause = 0.2 if sys.stderr.isatty() else 30.0
    return tqdm(
        total=total,
        initial=done,
        desc=title,
        unit=unit,
        mininterval=pause,
        maxinterval=2 * pause,
        miniters=1,
        disable=not (shown and total),
    )
