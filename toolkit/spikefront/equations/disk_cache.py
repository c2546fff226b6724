"""Keep what Brian2 made of a model on disk, so that a second run need not import Brian2."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from spikefront import files


def cached_on_disk(key: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Return the JSON result of `compute`, which only `key` and the installed code determine."""
    digest = hashlib.sha256(_installed_code() + key.encode()).hexdigest()
    path = files.cache_folder() / f"model-{digest[:32]}.json"
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    result = compute()
    with suppress(OSError):
        files.write_text(path, json.dumps(result))
    return result


@cache
def _installed_code() -> bytes:
    sources = (file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(metadata.version("brian2").encode() + b"".join(sources)).digest()
