"""Fit every contender on every fold."""

import hashlib
import time
import warnings
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spikefront import thread_warnings
from spikefront.arrays import Places
from spikefront.coding.columns import from_any_frame
from spikefront.coding.labels import number_classes
from spikefront.comparison.baselines import baseline_table, baselines_for
from spikefront.comparison.contenders import Contender, Fit, Labelled, Ordinary, Spiking, contender
from spikefront.comparison.folder import FitFolder, Key, Plan
from spikefront.comparison.folds import Fold, make_design
from spikefront.comparison.summary import Comparison
from spikefront.errors import DataError, SpikefrontError, check_whole
from spikefront.holdout import find_groups
from spikefront.methods import check_method, checked, default_method
from spikefront.progress import progress_bar
from spikefront.runs import Workers
from spikefront.runs.run import digest

#: scikit-learn's MLP answers Ctrl-C with this warning, and returns half trained.
_SWALLOWED_CTRL_C = "Training interrupted by user."


def compare(
    X: Any,
    y: Any,
    methods: Mapping[str, Any] | None = None,
    *,
    folds: Any = 5,
    repeats: int = 3,
    groups: Any = None,
    by_row: bool = False,
    test: Any = None,
    baselines: bool = True,
    seed: int = 0,
    out: str | Path | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: bool = True,
) -> Comparison:
    """Cross-validate methods on the same folds, and say which differences are more than noise.

    Parameters
    ----------
    X
        A table, signals or events, as the estimators take them.
    methods
        Each under its name: a method such as ``SparseSearch(neuron="lif")`` or ``SpikeProp()``, or
        any scikit-learn classifier. The others are set against the first. By default, the search
        for such samples.
    folds, repeats
        The samples are dealt into so many stratified folds, so many times. `folds` may also be a
        scikit-learn splitter or a list of (train, test) places, which do their own repeating.
    groups
        A value for each sample, such as its patient. Those that share one stay in one fold. So do
        copies of a sample, unless `by_row` is set.
    test
        A mask of samples that take no part in the folds. Each method is also trained once on all
        the others, and tested on these.
    baselines
        Whether ordinary classifiers stand beside the methods.
    seed
        Seeds the folds. The fits on fold n take ``seed + n``, also as their ``random_state``.
    out
        A folder for each fit and for the files of `Comparison.save`. The same call goes on from it.
    jobs, scheduler
        The cores to use (None for all), or a Dask scheduler. The results depend on neither.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from spikefront import SparseSearch
    >>> X, y = load_iris(return_X_y=True)
    >>> short = {"short": SparseSearch(generations=2)}
    >>> found = compare(X, y, short, folds=3, repeats=1, baselines=False, progress=False)
    >>> found.folds.shape[0], bool(found.summary["error"][0] < 0.2)
    (3, True)
    """
    check_whole("seed", seed)
    contenders = {} if methods is None else _contenders(methods)
    searches = {name: one.method for name, one in contenders.items() if isinstance(one, Spiking)}
    samples = checked(X, list(searches.values()))
    contenders = contenders or {"default search": Spiking(default_method(samples)())}
    if not isinstance(samples, pd.DataFrame):  # The rows of a table can also be series.
        for name, method in searches.items():
            check_method(type(method), samples, repr(name))
    table = baseline_table(samples) if baselines else None
    ordinary = {} if table is None else baselines_for(table)
    ordinary = {name: one for name, one in ordinary.items() if name not in contenders}
    contenders |= {name: Ordinary(one, is_baseline=True) for name, one in ordinary.items()}
    classes, labels = number_classes(y, len(samples))
    mixed = len(set(map(type, classes))) > 1
    y = np.array(classes, object if mixed else None)[labels]
    data = Labelled(samples, from_any_frame(X), table, y)
    groups = _groups(samples, groups, by_row)
    design = make_design(labels, groups, _mask(test, len(labels)), folds, repeats, seed)
    with ExitStack() as stack:
        plan = None if out is None else _plan(data, contenders, design.splits, seed)
        folder = stack.enter_context(FitFolder(plan, Path(out or ""))) if plan else None
        keys = [(who, n) for n in range(len(design.splits)) for who in range(len(contenders))]
        fits = folder.read(keys) if folder else {}
        if left := [key for key in keys if key not in fits]:
            workers = stack.enter_context(Workers(jobs, scheduler))
            named = list(contenders.items())
            tasks = [(*named[who], design.splits[n], seed + n) for who, n in left]
            with (
                progress_bar("Comparing", "fit", len(keys), len(fits), progress) as bar,
                closing(workers.as_completed(_fit, tasks, [data])) as made,
            ):
                for place, fit in made:
                    fits[left[place]] = fit
                    if folder:
                        folder.write(left[place], fit)
                    bar.update()
        by_name = _by_name(list(contenders), fits)
        comparison = Comparison(by_name, tuple(ordinary), design)
        if out is not None:
            comparison.save(out)
    return comparison


def _contenders(methods: Any) -> dict[str, Contender]:
    if not isinstance(methods, Mapping) or not methods:
        raise SpikefrontError(
            "Give each method a name, as in {'lif': SparseSearch(neuron='lif')}, "
            f"not {methods!r:.60}."
        )
    named = {str(name): contender(name, given) for name, given in methods.items()}
    if len(named) < len(methods):
        raise SpikefrontError("Two methods have names that read the same.")
    return named


def _groups(samples: Any, given: Any, by_row: bool) -> Places | None:
    if given is None:
        return None if by_row else find_groups(samples)
    if by_row:
        raise SpikefrontError("Give either groups or by_row=True.")
    if np.shape(given) != (len(samples),):
        raise DataError(f"groups needs one value for each of {len(samples)} samples.")
    return find_groups(samples, pd.DataFrame({"group": list(given)}))


def _mask(test: Any, n_samples: int) -> Any:
    mask = np.zeros(n_samples, bool) if test is None else np.asarray(test)
    if mask.shape != (n_samples,) or mask.dtype != bool or mask.all():
        raise DataError(
            f"test must be True or False for each of {n_samples} samples, not all True."
        )
    return mask


def _plan(data: Labelled, contenders: dict[str, Contender], splits: list[Fold], seed: int) -> Plan:
    sides = hashlib.sha256()
    for side in (side for fold in splits for side in fold):
        sides.update(np.append(side, -1).astype("<i8").tobytes())
    return Plan(
        {
            "data": digest((data.samples, pd.Series(data.y))),
            "folds": sides.hexdigest(),
            "seed": int(seed),
            "methods": [[name, one.settings()] for name, one in contenders.items()],
        }
    )


def _fit(data: Labelled, task: tuple[str, Contender, Fold, int]) -> Fit:
    """A fit keeps its warnings, so that a comparison that goes on later still shows them."""
    name, one, fold, seed = task
    raised: dict[str, None] = {}
    began = time.thread_time()
    try:
        with thread_warnings.redirected(raised.setdefault):
            fit = one.fit(data, fold, seed)
    except SpikefrontError as error:
        raise SpikefrontError(f"{name}: {error}") from error
    if _SWALLOWED_CTRL_C in raised:
        raise KeyboardInterrupt
    return {**fit, "seconds": time.thread_time() - began, "warnings": list(raised)}


def _by_name(names: list[str], fits: dict[Key, Fit]) -> dict[str, list[Fit]]:
    """Return each contender's fits in the order of the folds, and repeat their warnings."""
    by_name: dict[str, list[Fit]] = {name: [] for name in names}
    for (who, _), fit in sorted(fits.items()):
        by_name[names[who]].append(fit)
    for name, own in by_name.items():
        for message in dict.fromkeys(message for fit in own for message in fit["warnings"]):
            warnings.warn(f"{name}: {message}", RuntimeWarning, stacklevel=3)
    return by_name
