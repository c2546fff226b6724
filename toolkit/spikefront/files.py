"""Writing files so that a crash leaves the old contents or the new, never a part."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once the block has written it without error."""
    draft = path.with_name(f".draft-{secrets.token_hex(4)}-{path.name}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        # The user never sees the draft.
        error.filename, error.filename2 = str(path), None
        raise
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(*folders: Path) -> None:
    """Remove the files that `replacing` was writing when its process was killed."""
    for folder in folders:
        for draft in list(folder.glob(".draft-*")):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def cache_folder() -> Path:
    """Return the folder for compiled kernels: ``SPIKEFRONT_CACHE``, or the user's cache.

    Where that cannot be written, as on some clusters, it is a folder that ends with the process.
    """
    folder = Path(os.environ.get("SPIKEFRONT_CACHE") or platformdirs.user_cache_path("spikefront"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    writable = folder.is_dir() and os.access(folder, os.W_OK)
    return folder.absolute() if writable else Path(_temporary_folder().name)


@cache
def _temporary_folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="spikefront-")
