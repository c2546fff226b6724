"""Stored JSON files, each with its format, version and checksum."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from spikefront import files, limits
from spikefront.errors import FormatError, first_problem


@dataclass(frozen=True)
class Format:
    """One kind of stored file."""

    name: str
    #: What turns the content of version 1 into that of version 2, and so on.
    upgrades: tuple[Callable[[dict[str, Any]], dict[str, Any]], ...] = ()

    @property
    def version(self) -> int:
        """The version that this release writes."""
        return 1 + len(self.upgrades)

    def write(self, path: str | Path, content: Mapping[str, Any]) -> None:
        """Store `content` atomically."""
        document = {"format": self.name, "version": self.version, **content}
        document["sha256"] = checksum(document)
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
        files.write_text(Path(path), "{\n" + ",\n".join(lines) + "\n}\n")

    @contextmanager
    def reading(self, path: str | Path) -> Iterator[dict[str, Any]]:
        """Yield a file's content; what the block then finds wrong with it is a `FormatError`."""
        content = self._content(Path(path))
        try:
            for upgrade in self.upgrades[content.pop("version") - 1 :]:
                content = upgrade(content)
            yield content
        except pydantic.ValidationError as error:
            raise FormatError(f"{path} is damaged: {first_problem(error)}") from None
        except KeyError as error:
            raise FormatError(f"{path} is damaged: {error} is missing or unknown.") from None
        except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
            raise FormatError(f"{path} cannot be used: {error}") from None

    def _content(self, path: Path) -> dict[str, Any]:
        try:
            limits.STORED_BYTES.check(path.stat().st_size, path)
            stored = path.read_bytes()
        except OSError as error:
            raise FormatError(f"Cannot read {path}: {error.strerror}.") from None
        try:
            document = json.loads(stored)
        except ValueError, RecursionError:
            raise FormatError(f"{path} is cut off, or is not a {self.name} file.") from None
        if not isinstance(document, dict) or document.get("format") != self.name:
            raise FormatError(f"{path} is not a {self.name} file.")
        version = document.get("version")
        if isinstance(version, int) and version > self.version:
            raise FormatError(
                f"{path} has format version {version}, from a newer spikefront; this one reads up "
                f"to version {self.version}. Upgrade spikefront."
            )
        known = version in range(1, self.version + 1)
        if document.pop("sha256", None) != checksum(document) or not known:
            raise FormatError(
                f"{path} was edited or damaged after it was saved: its checksum does not match. "
                "Use the original file."
            )
        return {key: value for key, value in document.items() if key != "format"}


def checksum(content: Any) -> str:
    """Return a digest of JSON content that ignores its layout and the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
