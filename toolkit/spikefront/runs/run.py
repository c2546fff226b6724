"""What a run is, and how two runs are told apart."""

import hashlib
import json
import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

import spikefront
from spikefront import documents, limits
from spikefront.data import Dataset
from spikefront.errors import FormatError, SpikefrontError, check_whole
from spikefront.evolution import Method
from spikefront.samples import AnySamples, as_rows


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Nothing is changed, since checkpoints hold a digest of it. But some defaults were others."""
    return {**stored, "outdated": True}


SETTINGS_FILE = documents.Format("spikefront settings", (_from_version_1,))

#: The settings whose defaults have changed since version 1.
_NEW_DEFAULTS = ("learning", "patience")
#: The settings that only say when a search ends. With larger ones, a run goes on from its end.
_ENDS = ("generations", "patience")
#: The packages whose code takes part in a search.
_PACKAGES = ("brian2", "deap", "numpy", "pandas", "scikit-learn", "scipy", "sympy")


@dataclass(frozen=True, eq=False)
class Run:
    """All that decides a front: `n_runs` searches of a dataset, with seeds counted from `seed`."""

    FILE: ClassVar = SETTINGS_FILE
    FILE_NAME: ClassVar = "settings.json"
    NOUN: ClassVar = "run"

    dataset: Dataset
    method: Method
    seed: int = 0
    n_runs: int = 1
    #: Stored for the reader; it does not tell runs apart.
    command: str = ""

    def __post_init__(self) -> None:
        check_whole("seed", self.seed)
        check_whole("n_runs", self.n_runs, least=1)
        limits.RUNS.check(self.n_runs)

    @property
    def seeds(self) -> range:
        """The seed of each search."""
        return range(self.seed, self.seed + self.n_runs)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The content of ``settings.json``."""
        data = self.dataset
        try:
            method = self.method.to_dict()
        except ValueError as error:
            raise SpikefrontError(
                "A run folder cannot store settings that are Python functions, such as an own "
                "objective. Use spikefront.evolve or spikefront.runs.Searches."
            ) from error
        return {
            "command": self.command,
            "method": method,
            "seed": self.seed,
            "runs": self.n_runs,
            "data": {
                "name": data.name,
                "digest": _digest_of(data),
                "training_rows": len(data.y_train),
                "test_rows": len(data.y_test),
                "notes": list(data.notes),
            },
            "versions": versions(),
        }

    def differences(self, stored: Mapping[str, Any]) -> list[str]:
        """Name what another run's `settings` have differently; nothing if this one continues it."""
        own, other = _identity(self.settings), _identity(stored)
        if own["method"] != other["method"]:
            return ["method"]
        fields = type(self.method).model_fields
        # A setting that an earlier release lacked, or gave another default, may be left as it is.
        free = {
            name
            for name in (fields.keys() if stored.get("outdated") else ())
            if (name not in other or name in _NEW_DEFAULTS)
            and getattr(self.method, name) == fields[name].get_default(call_default_factory=True)
        }
        free |= self.raised(stored)
        return [
            name for name in own | other if own.get(name) != other.get(name) and name not in free
        ]

    def raised(self, stored: Mapping[str, Any]) -> set[str]:
        """Name the settings by which this run may last longer than that of other `settings`."""
        own, other = self.settings["method"], stored["method"]
        # Version 1 kept no checkpoint of a finished search.
        ends = () if stored.get("outdated") else own.keys() & other.keys() & {*_ENDS}
        return {name for name in ends if own[name] > other[name]}


def has_split(folder: Path, dataset: Dataset) -> bool:
    """Tell whether a folder holds a run from scratch on these training and test samples."""
    with suppress(FormatError), SETTINGS_FILE.reading(folder / Run.FILE_NAME) as stored:
        is_same = stored["data"]["digest"] == _digest_of(dataset)
        return is_same and not stored["method"].get("start_from")
    return False


def _digest_of(data: Dataset) -> str:
    return digest((data.X_train, data.y_train), (data.X_test, data.y_test))


def versions() -> dict[str, str]:
    """Return the version of each program whose code takes part in a search."""
    own = {"spikefront": spikefront.__version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in _PACKAGES}


def fingerprint(settings: Mapping[str, Any]) -> str:
    """Return a digest of stored settings that is equal for the same run, however long."""
    ends = () if settings.get("outdated") else _ENDS
    return documents.checksum({k: v for k, v in _identity(settings).items() if k not in ends})


def _identity(settings: Mapping[str, Any]) -> dict[str, Any]:
    method = dict(settings["method"])
    return {
        "method": method.pop("name"),
        "data": settings["data"]["digest"],
        "seed": settings["seed"],
        "runs": settings["runs"],
        **method,
    }


def digest(*parts: tuple[AnySamples, pd.Series[Any]]) -> str:
    """Digest the values as they were read, so that a moved or renamed file is the same table."""
    digest = hashlib.sha256()
    for X, y in parts:
        for name, column in (*as_rows(X).items(), (y.name, y)):
            values, texts = column.to_numpy(), []
            if not pd.api.types.is_numeric_dtype(column):
                values, distinct = pd.factorize(column)
                texts = list(map(str, distinct))
            digest.update(json.dumps([str(name), len(column), texts]).encode())
            # NaN has many bit patterns, which differ between processors.
            digest.update(np.nan_to_num(values.astype("<f8"), nan=np.inf).tobytes())
    return digest.hexdigest()
