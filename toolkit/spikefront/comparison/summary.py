"""The result of a comparison: means over the folds, their intervals, and paired differences."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spikefront import files
from spikefront.comparison import wording
from spikefront.comparison.contenders import Fit
from spikefront.comparison.folds import Design
from spikefront.evolution import Front
from spikefront.intervals import ALPHA, holm
from spikefront.runs import write_csv

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FILES = ("summary.csv", "differences.csv", "folds.csv", "fronts.csv", "table.tex", "fronts.png")

#: The reference point lies so far beyond the largest network, which then still adds to a volume.
_BEYOND = 1.1
_MEANS = ("connections", "terminals", "spikes", "hypervolume", "ideal_error", "seconds")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. Printed, it says which differences are within the noise."""

    _fits: dict[str, list[Fit]]
    #: The names of the ordinary classifiers that were added.
    baselines: tuple[str, ...]
    #: The samples of each fold.
    design: Design

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each method: means over the folds, and its difference from the first."""
        rows = []
        for name, own in self.folds.groupby("method", sort=False):
            error, low, high, _ = self.design.error(own["error"])
            row: Any = {"method": name, "error": error, "error_low": low, "error_high": high}
            row |= own.reindex(columns=_MEANS).mean().to_dict()
            volume = self.design.mean(own["hypervolume"])
            ends = np.clip([volume.low, volume.high], 0, 1)
            row |= dict(zip(["hypervolume_low", "hypervolume_high"], ends, strict=True))
            if self.design.final:
                final = self._chosen(str(name), -1)["error"]
                low, high = self.design.final_error(final)
                row |= {"test_error": final, "test_error_low": low, "test_error_high": high}
            rows.append(row)
        table, pairs = pd.DataFrame(rows), self.differences.query("measure == 'error'")
        pairs = pairs[pairs["against"] == table["method"][0]].drop(columns=["against", "measure"])
        table = table.merge(pairs, "left", "method")
        first = ["method", "error", "error_low", "error_high", *pairs.columns.drop("method")]
        volume_columns = [*_MEANS[:4], "hypervolume_low", "hypervolume_high"]
        table = table[list(dict.fromkeys([*first, *volume_columns, *table.columns]))]
        return table if table["ideal_error"].notna().any() else table.drop(columns="ideal_error")

    @cached_property
    def differences(self) -> pd.DataFrame:
        """For each pair, a ``method``'s error or hypervolume less that of the one ``against``."""
        rows = []
        for measure, mean in (("error", self.design.difference), ("hypervolume", self.design.mean)):
            values = self.folds.pivot(index="fold", columns="method", values=measure)
            known = [name for name in self._fits if values[name].notna().all()]
            rows += [
                (later, earlier, measure, *mean(values[later] - values[earlier]))
                for earlier, later in combinations(known, 2)
                if earlier not in self.baselines
            ]
        names = ["method", "against", "measure", "difference", "difference_low", "difference_high"]
        table = pd.DataFrame(rows, columns=[*names, "p"])
        # Baselines are a question of their own, and so cost the other pairs no power.
        families = table.groupby([table["measure"], table["method"].isin(self.baselines)])
        table["p_holm"] = families["p"].transform(holm)
        sure = np.where(table["difference"] < 0, "lower", "higher")
        return table.assign(verdict=np.where(table["p_holm"] < ALPHA, sure, wording.NOISE))

    @cached_property
    def folds(self) -> pd.DataFrame:
        """A row for each method and fold, with the measures of the network chosen in training."""
        size, error = self.reference

        def volume(steps: pd.DataFrame) -> float:
            widths = np.diff(steps["limit"], append=size)
            return float(widths @ (error - steps["error"]).clip(lower=0) / (size * error))

        volumes = {key: volume(own) for key, own in self.fronts.groupby(["method", "fold"])}
        return pd.DataFrame(
            {"method": name, "fold": n}
            | self._chosen(name, n)
            | {"hypervolume": volumes.get((name, n), np.nan), "seconds": fits[n]["seconds"]}
            for name, fits in self._fits.items()
            for n in range(len(self.design.folds))
        )

    @cached_property
    def fronts(self) -> pd.DataFrame:
        """For each fold and ``limit`` on `size`, the error of the network that training picks."""
        rows = [
            (name, n, limit, front.table["test_error"][front.choose(**{f"max_{self.size}": limit})])
            for name, fits in self._fits.items()
            for n in range(len(self.design.folds))
            if fits[n]["objectives"]
            for front in [self.front(name, n)]
            for limit in sorted(set(front.table[self.size]))
        ]
        return pd.DataFrame(rows, columns=["method", "fold", "limit", "error"])

    @cached_property
    def size(self) -> str:
        """What fronts are compared by: ``connections``, or ``terminals`` if one minimises them."""
        counted = any("terminals" in fits[0]["objectives"] for fits in self._fits.values())
        return "terminals" if counted else "connections"

    @property
    def reference(self) -> tuple[float, float]:
        """The size and the error up to which every hypervolume is measured."""
        return _BEYOND * float(self.fronts["limit"].max()), self.design.guess_error

    def front(self, method: str, fold: int) -> Front:
        """Return one fit's front, which has its `table` and can `choose`, but has no networks."""
        fit, n_rows = self._fits[method][fold], len(self.design.splits[fold].train)
        return Front((), pd.DataFrame(fit["table"]), tuple(fit["objectives"]), n_rows)

    def to_latex(self) -> str:
        """Return the summary as a ``tabular``, which needs the package booktabs."""
        return wording.latex(self)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each method's error against size, with its spread over the folds."""
        from spikefront import plots

        return plots.plot_comparison(self.summary, self.fronts, self.size, ax)

    def save(self, folder: str | Path) -> None:
        """Write the four tables as CSV, ``table.tex`` and ``fronts.png``."""
        from spikefront import plots

        *tables, tex, picture = (Path(folder, name) for name in FILES)
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path in tables:
            write_csv(path, getattr(self, path.stem))
        files.write_text(tex, self.to_latex())
        plots.write(picture, self.plot)

    def __repr__(self) -> str:
        return wording.text(self)

    def _repr_html_(self) -> str:
        from spikefront.plots.notebook import card

        table = wording.cells(self)
        if "difference" in table:
            table["difference"] += np.where(self.summary["verdict"] == wording.NOISE, " †", "")
        heading = f"Comparison over {len(self.design.folds)} folds, with 95% intervals"
        shown = table.set_index("method").rename_axis(None)
        return card(f"{heading} († {wording.NOISE})", shown, self.plot)

    def _chosen(self, method: str, fold: int) -> dict[str, Any]:
        front = self.front(method, fold)
        row = front.table.iloc[front.choose() if front.objectives else 0]
        own = row.drop([*row.filter(regex="^(train|search)_").index, "criterion"], errors="ignore")
        return {str(name).removeprefix("test_"): value for name, value in own.items()}
