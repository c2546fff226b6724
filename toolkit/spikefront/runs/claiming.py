"""Find and lock a folder in which a run or a comparison overwrites nobody's work."""

import os
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any, ClassVar, Protocol

import filelock

from spikefront import documents
from spikefront.errors import FormatError, SpikefrontError

LOCK_NAME = ".spikefront.lock"
#: Where there are no locks, this file exists while a process checks and stores the settings.
_CLAIM_NAME = ".spikefront.claim"
_CLAIM_SECONDS = 5


class Work(Protocol):
    """What a folder may hold: a run or a comparison."""

    #: The format and the name of the file that holds its settings, and what messages call it.
    FILE: ClassVar[documents.Format]
    FILE_NAME: ClassVar[str]
    NOUN: ClassVar[str]

    @property
    def settings(self) -> dict[str, Any]:
        """What is stored, with the ``versions`` of the packages."""

    def differences(self, stored: Mapping[str, Any]) -> list[str]:
        """Name what stored settings have differently; nothing if they are of the same work."""


class _Taken(SpikefrontError):
    """A folder belongs to something other than this run."""


def claim(path: Path, work: Work) -> filelock.BaseFileLock:
    """Lock a folder that is new, empty or holds this same run, and store the run's settings."""
    # Whatever can be refused is, before a folder or a lock file is made.
    settings = work.settings
    _holds(path, work)
    path.mkdir(parents=True, exist_ok=True)
    has_locks = _has_locks(path)
    lock = (
        filelock.FileLock(path / LOCK_NAME, timeout=0)
        if has_locks
        else filelock.SoftFileLock(path / _CLAIM_NAME, timeout=_CLAIM_SECONDS)
    )
    try:
        lock.acquire()
    except filelock.Timeout:
        refusal = SpikefrontError if _holds(path, work) else _Taken
        raise refusal(
            f"{path} is in use by another process. Wait for it, or choose another --out."
        ) from None
    try:
        if _holds(path, work):
            _warn_of_other_versions(path, work)
        else:
            work.FILE.write(path / work.FILE_NAME, settings)
    except BaseException:
        lock.release()
        raise
    if not has_locks:  # A mere file would outlast a killed run, and keep it from going on.
        lock.release()
    return lock


def claim_numbered(first: Path, work: Work) -> tuple[Path, filelock.BaseFileLock]:
    """Of NAME, NAME-2 and so on, claim the folder that holds this run, or the first free one."""
    siblings = sorted(first.parent.iterdir()) if first.parent.is_dir() else []
    own = [path for path in siblings if path.name.startswith(first.name) and _is_own(path, work)]
    paths = chain(own, [first], (first.with_name(f"{first.name}-{n}") for n in count(2)))
    while True:
        path = next(paths)
        try:
            return path, claim(path, work)
        except _Taken, FormatError:
            continue


def give_up(path: Path, work: Work, is_new: bool, subfolder: str) -> None:
    """Undo a claim with no results, so that it is not in the way of the corrected command."""
    with suppress(OSError):
        for name in (work.FILE_NAME, LOCK_NAME):
            (path / name).unlink(missing_ok=True)
        if (path / subfolder).exists():
            (path / subfolder).rmdir()
        if is_new:
            path.rmdir()


@contextmanager
def deletable(purpose: str) -> Iterator[None]:
    """Add the way out to the complaint about a file that can be made again."""
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{error} Delete it to {purpose}.") from None


def _has_locks(folder: Path) -> bool:
    """Whether the file system has locks. filelock may take their lack for a lock that is held."""
    if sys.platform == "win32" or not os.access(folder, os.W_OK):
        return True
    import fcntl

    with tempfile.TemporaryFile(prefix=".", dir=folder) as own:
        try:
            fcntl.flock(own.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


def _is_own(path: Path, work: Work) -> bool:
    try:
        return _holds(path, work)
    except SpikefrontError, OSError:
        return False


def _holds(path: Path, work: Work) -> bool:
    """Whether a folder holds this run or else nothing; anything other is refused."""
    if not path.exists():
        return False
    if not path.is_dir():
        raise _Taken(f"{path} is a file, not a folder. Choose another --out.")
    if not (path / work.FILE_NAME).exists():
        # A run writes no hidden files but its lock and its drafts.
        if others := sorted(one.name for one in path.iterdir() if not one.name.startswith(".")):
            raise _Taken(
                f"{path} holds other files, such as {others[0]}. Give --out a new or empty folder."
            )
        return False
    with work.FILE.reading(path / work.FILE_NAME) as stored:
        differences = work.differences(stored)
    if differences:
        raise _Taken(
            f"{path} holds another {work.NOUN}, which differs in: {', '.join(differences)}. "
            "Choose another --out, or delete the folder."
        )
    return True


def _warn_of_other_versions(path: Path, work: Work) -> None:
    with work.FILE.reading(path / work.FILE_NAME) as stored:
        then, now = dict(stored["versions"]), work.settings["versions"]
    if changed := [f"{name} {then[name]}" for name in then if then[name] != now.get(name)]:
        warnings.warn(
            f"{path} was begun with {', '.join(changed)}. Its results may differ from those of a "
            f"new {work.NOUN} with the versions now installed.",
            RuntimeWarning,
            stacklevel=2,
        )
