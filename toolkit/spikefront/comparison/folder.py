"""A comparison in its folder, from which it goes on after any interruption."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from spikefront import documents, files
from spikefront.comparison.contenders import Fit
from spikefront.errors import FormatError
from spikefront.runs.claiming import claim, deletable, give_up
from spikefront.runs.run import versions

FIT_FILE = documents.Format("spikefront fit")

#: A contender's place, and the number of a fold.
Key = tuple[int, int]


@dataclass(frozen=True)
class Plan:
    """All that decides a comparison."""

    FILE: ClassVar = documents.Format("spikefront comparison")
    FILE_NAME: ClassVar = "comparison.json"
    NOUN: ClassVar = "comparison"

    identity: dict[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        """The content of ``comparison.json``."""
        return {**self.identity, "versions": versions()}

    def differences(self, stored: Mapping[str, Any]) -> list[str]:
        """Name what another comparison's `settings` have differently."""
        digest = documents.checksum
        return [name for name, own in self.identity.items() if digest(own) != digest(stored[name])]


class FitFolder:
    """The folder that keeps each fit, locked until its ``with`` block ends."""

    def __init__(self, plan: Plan, path: Path):
        self._plan, self._path, self._is_new = plan, path, not path.exists()
        self._fingerprint = documents.checksum(plan.identity)
        self._lock = claim(path, plan)

    def __enter__(self) -> Self:
        files.remove_drafts(self._path, self._path / "fits")
        return self

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if not any(self._path.glob("fits/*")):
            give_up(self._path, self._plan, self._is_new, "fits")
        self._lock.release()

    def read(self, keys: list[Key]) -> dict[Key, Fit]:
        """Return those of these fits that have been made."""
        fits = {}
        for key in keys:
            if (path := self._file(key)).exists():
                with deletable("fit it again"), FIT_FILE.reading(path) as kept:
                    if (kept["comparison"], tuple(kept["key"])) != (self._fingerprint, key):
                        raise FormatError("it belongs to another comparison or fold.")
                    fits[key] = kept["fit"]
        return fits

    def write(self, key: Key, fit: Fit) -> None:
        """Keep a fit."""
        self._file(key).parent.mkdir(exist_ok=True)
        FIT_FILE.write(self._file(key), {"comparison": self._fingerprint, "key": key, "fit": fit})

    def _file(self, key: Key) -> Path:
        return self._path / "fits" / f"method-{key[0]}-fold-{key[1]}.json"
