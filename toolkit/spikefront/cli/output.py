"""The files that commands write, which never take the place of a user's own."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from spikefront import files
from spikefront.errors import SpikefrontError

#: The first line of exported source code. It is known by that on any machine, and from any release.
_EXPORT = re.compile(rb'(/\*|"""|#) ?An? [^\n]*, exported by spikefront \d')
#: No command writes more, so a larger file need not be read.
_MOST_BYTES = 2**28


@contextmanager
def writing(path: Path, kind: str, force: bool = False) -> Iterator[None]:
    """Let the block write `path`, if that is new or an earlier file of this `kind`, or by `force`.

    Parameters
    ----------
    kind
        A noun, such as ``"export"`` or ``"plot"``. Files of any format are known again by their
        digest, which is noted in the cache.
    """
    if path.exists() and not path.is_file():
        raise SpikefrontError(f"{path} is not a regular file. Choose another --out.")
    if not (force or _is_replaceable(path, kind)):
        raise SpikefrontError(
            f"{path} exists, and is not known as an earlier {kind}. Choose another --out, or add "
            "--force to replace it."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    yield
    with suppress(OSError):  # Without its receipt, the file is merely kept safe.
        receipt = _receipt(path, kind)
        receipt.parent.mkdir(exist_ok=True)
        receipt.touch()


def free_name(first: Path, kind: str) -> Path:
    """Of NAME, NAME-2 and so on, return the first that `writing` accepts."""
    paths = chain([first], (first.with_stem(f"{first.stem}-{n}") for n in count(2)))
    return next(path for path in paths if _is_replaceable(path, kind))


def _is_replaceable(path: Path, kind: str) -> bool:
    if not path.exists():
        return True
    if not path.is_file() or path.stat().st_size > _MOST_BYTES:
        return False
    with path.open("rb") as file:
        start = file.read(1000)
    is_export = kind == "export" and _EXPORT.match(start) is not None
    return not start or is_export or _receipt(path, kind).exists()


def _receipt(path: Path, kind: str) -> Path:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return files.cache_folder() / "written" / f"{kind}-{digest}"
