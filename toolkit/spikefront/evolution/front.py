"""The result of a search: classifiers that trade error against size."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import moocore
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront.classifier import Classifier
from spikefront.errors import SpikefrontError, suggestion
from spikefront.evolution.nsga2 import non_dominated


@dataclass(frozen=True, eq=False)
class Front:
    """Classifiers from the smallest to the largest, with a row of `table` for each."""

    classifiers: Sequence[Classifier]
    #: The sizes, and the measures on data after ``train_`` or ``test_``. Errors are fractions.
    table: pd.DataFrame
    #: The columns of `table` that were minimised: a measure of fit, then the others.
    objectives: tuple[str, ...]
    #: The number of training rows.
    n_rows: int
    #: A row for each generation: ``generation``, the best ``fit`` and the ``front_size``.
    history: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: In a run folder: the chosen network's `Classifier.tolerance` on the test rows, if there are
    #: any, and else on the training rows.
    tolerance: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __len__(self) -> int:
        return len(self.classifiers)

    def __repr__(self) -> str:
        size = self.table[self.size]
        return f"<Front: {len(self)} networks, {self.size} from {size.min():g} to {size.max():g}>"

    def _repr_html_(self) -> str:
        from spikefront.plots.notebook import front_card

        return front_card(self)

    def scored(self, X: Any, y: Any, prefix: str = "test", sample_weight: Any = None) -> Self:
        """Return this front with the measures on further rows. They never affect `choose`."""
        rows = pd.DataFrame([one.measure(X, y, sample_weight) for one in self.classifiers])
        columns = {f"{prefix}_{name}": column for name, column in rows.items()}
        return replace(self, table=self.table.assign(**columns))

    def choose(self, **most: float | None) -> int:
        """Return the row of the classifier to use, judged on training rows alone.

        Limits such as ``max_connections=10`` or ``max_spikes=5`` narrow the choice. Of what is
        left, it is the lowest ``criterion`` if the search gives one, and else the smallest network
        whose error is within one standard error of the lowest.
        """
        table = self.table
        limits = {
            f"max_{name.removeprefix('train_')}": name
            for name in table.columns
            if not name.startswith("test_")
        }
        for limit, value in most.items():
            if limit not in limits:
                raise SpikefrontError(f"Unknown limit {limit!r}. {suggestion(limit, limits)}")
            if value is not None:
                if not isinstance(value, Real):
                    raise SpikefrontError(f"{limit} must be a number, not {value!r}.")
                column = table[limits[limit]]
                table = table[column <= value]
                if table.empty:
                    raise SpikefrontError(
                        f"No network meets {limit}={value}; the least is {column.min():g}."
                    )
        if "criterion" in table:
            return int(table.index[int(table["criterion"].argmin())])
        error = "search_error" if "search_error" in table else "train_error"
        lowest = table[error].min()
        near = table[error] <= lowest + np.sqrt(lowest * (1 - lowest) / self.n_rows)
        return int(table[near].sort_values([self.size, error]).index[0])

    @property
    def reason(self) -> str:
        """Why `choose` picks its network, as a sentence."""
        if len(self) == 1:
            return "It is the only network that the search kept."
        if "criterion" in self.table:
            fit = self.objectives[0].replace("train_", "training ").replace("_", " ")
            return f"It has the lowest sum of its {fit} and a small price for its size."
        return (
            "It is the smallest whose error in training is within one standard error of the lowest."
        )

    @property
    def size(self) -> str:
        """The column of the first objective that is not the fit."""
        return self.objectives[1]

    @property
    def features(self) -> NDArray[np.intp]:
        """The numbers of the features that any of the classifiers has an input for."""
        read = np.unique(np.concatenate([one.coding.features for one in self.classifiers]))
        return read[read >= 0]

    @property
    def chosen(self) -> Classifier:
        """The classifier that `choose` picks without limits."""
        return self.classifiers[self.choose()]

    @property
    def knee(self) -> int:
        """The row after which more size buys little less training error."""
        return knee(self.table[self.size], self.table["train_error"])

    @classmethod
    def merged(cls, fronts: Sequence[Self]) -> Self:
        """Return the classifiers of independent runs that none dominates, with a column ``run``."""
        first = fronts[0]
        table = pd.concat(
            [f.table.assign(run=run) for run, f in enumerate(fronts)], ignore_index=True
        )
        history = pd.concat(
            [f.history.assign(run=run) for run, f in enumerate(fronts)], ignore_index=True
        )
        objectives = list(first.objectives)
        kept = table[non_dominated(table[objectives].to_numpy(float))].drop_duplicates(objectives)
        kept = kept.sort_values([*objectives[1:], objectives[0]])
        classifiers = [one for front in fronts for one in front.classifiers]
        return replace(
            first,
            classifiers=[classifiers[row] for row in kept.index],
            table=kept.reset_index(drop=True),
            history=history,
        )


def as_front(given: Any) -> Front:
    """Return what a user gave as a front, or say what to give instead."""
    if not isinstance(given, Front):
        raise SpikefrontError(f"Give a front, such as model.result_, not a {type(given).__name__}.")
    return given


def knee(size: Any, error: Any) -> int:
    """Return the place of the point that lies farthest below the line between a front's two ends.

    Examples
    --------
    >>> knee([1, 2, 3, 10], [0.5, 0.3, 0.1, 0.09])
    2
    """
    points = np.column_stack([size, error]).astype(float)
    (best,) = non_dominated(points).nonzero()
    scaled = (points[best] - points[best].min(axis=0)) / np.maximum(
        np.ptp(points[best], axis=0), 1e-300
    )
    return int(best[np.lexsort([points[best, 1], scaled.sum(axis=1).round(9)])[0]])


def hypervolume(points: Any, reference: Sequence[float]) -> float:
    """Return the volume that (points, objectives) dominate, up to the `reference` point."""
    return float(moocore.hypervolume(np.asarray(points, dtype=float), ref=reference))
