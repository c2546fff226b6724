"""The set-up of Jin et al. (2007): its tables, its four cases and its ten runs of each."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

import spikefront as sf
from common import store
from common.experiment import Experiment, options
from spikefront.data import Dataset

CASES = {
    1: ("error", "connections"),
    2: ("rmse", "connections"),
    3: ("error", "delays"),
    4: ("rmse", "delays"),
}
#: The coding of the diabetes table. The preset's defaults are those of the cancer table.
DIABETES = {"input_ms": 16.0, "target_ms": (20.0, 26.0)}
#: The size up to which `Runs.hypervolumes` counts networks.
MOST_CONNECTIONS = 20


@dataclass(frozen=True)
class Runs:
    """Independent runs with the same settings. Tables of picked networks have a row a run."""

    data: Dataset
    fronts: list[sf.Front]

    @cached_property
    def networks(self) -> pd.DataFrame:
        """Every network of every run's front."""
        tables = [front.table.assign(run=run) for run, front in enumerate(self.fronts)]
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def merged(self) -> sf.Front:
        """The networks that none of any run dominates in training."""
        return sf.Front.merged(self.fronts)

    @property
    def best(self) -> pd.DataFrame:
        """Each run's best-trained network: the lowest training error."""
        return self._each(lambda front: front.table["train_error"].idxmin())

    @property
    def largest(self) -> pd.DataFrame:
        """Each run's largest network, by the measure of size that it minimised."""
        return self._each(lambda front: front.table[front.size].idxmax())

    @property
    def chosen(self) -> pd.DataFrame:
        """Each run's network as spikefront chooses it, from training rows alone."""
        return self._each(sf.Front.choose)

    def lowest(self, column: str) -> pd.Series[float]:
        """Return the lowest value on each run's front."""
        return self.networks.groupby("run")[column].min()

    @property
    def hypervolumes(self) -> pd.Series[float]:
        """The share that each front dominates in training, of the box that ends at
        `MOST_CONNECTIONS` and at the error of always answering the commonest class."""
        y = self.data.y_train
        corner = [MOST_CONNECTIONS, (y != y.mode()[0]).mean()]
        points = (front.table[["connections", "train_error"]] / corner for front in self.fronts)
        return pd.Series([sf.hypervolume(own, (1, 1)) for own in points])

    def summary(self) -> dict[str, float]:
        """Return medians over the runs, and the one error that is picked on the test set."""
        best, chosen = self.best.median(), self.chosen.median()
        return {
            **{f"best_{name}": best[name] for name in ("connections", "train_error", "test_error")},
            **{f"chosen_{name}": chosen[name] for name in ("connections", "test_error")},
            "lowest_test_error": self.networks["test_error"].min(),
            "hypervolume": self.hypervolumes.median(),
        }

    def _each(self, pick: Callable[[sf.Front], Any]) -> pd.DataFrame:
        rows = [front.table.loc[[pick(front)]] for front in self.fronts]
        return pd.concat(rows, ignore_index=True)


class Study(Experiment):
    """An experiment that evolves networks with the preset."""

    def runs(self, data: Dataset, settings: Mapping[str, Mapping[str, Any]]) -> dict[str, Runs]:
        """Run seeds 0 to 9 of each named variant of the preset, or reuse finished runs."""
        shared, seeds = {"neuron": self.args.neuron}, range(2 if self.quick else 10)
        if self.quick:
            shared |= {"population_size": 8, "generations": 1}
        methods = [sf.Jin2007(**{**shared, **own}) for own in settings.values()]
        jobs = [store.Job(data, method, seed) for method in methods for seed in seeds]
        fronts = iter(store.fronts(jobs, self.store, self.args.jobs))
        return {name: Runs(data, [next(fronts) for _ in seeds]) for name in settings}

    def cases(self, table: str, *numbers: int) -> dict[str, Runs]:
        """Return the paper's runs of some of its cases on ``"cancer"`` or ``"diabetes"``."""
        coding = DIABETES if table == "diabetes" else {}
        settings = {f"case {number}": {"objectives": CASES[number], **coding} for number in numbers}
        return self.runs(sf.load_dataset(table), settings)

    def numbers(self, runs: Mapping[str, Runs]) -> None:
        """Write every network to ``networks.csv``, and a row a variant to ``summary.csv``."""
        networks = pd.concat({name: own.networks for name, own in runs.items()}, names=["variant"])
        self.table("networks", networks.reset_index("variant"))
        rows = [{"variant": name, **own.summary()} for name, own in runs.items()]
        self.table("summary", pd.DataFrame(rows), show=True)

    @property
    def store(self) -> Path:
        """The folder of finished runs."""
        return Path(self.args.store or (self.out if self.quick else sf.cache_folder()) / "runs")


def study_options(doc: str | None) -> argparse.ArgumentParser:
    """Return the options of a `Study`."""
    parser = options(doc)
    parser.add_argument("--store", type=Path, help="folder of finished runs (in the user's cache)")
    return parser
