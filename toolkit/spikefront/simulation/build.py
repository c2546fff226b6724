"""Compile generated C++ into a cache that concurrent processes can share."""

import ctypes
import hashlib
import os
import shlex
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from spikefront import files

# Never -ffast-math: a library linked with it makes the whole process flush subnormal numbers.
_FLAGS = "-std=c++17 -O2 -ftree-vectorize -fno-math-errno -fno-trapping-math -ffp-contract=fast"
#: Interleave independent chains of arithmetic, as Clang does unasked.
_GCC_FLAGS = "-fschedule-insns -fsched-pressure"
_LINKING = "-shared -fPIC -pthread"
_THIS_PROCESSOR = ("-march=native", "-mcpu=native", "")

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("spikefront.simulation"),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
)


class CannotCompile(RuntimeError):
    """There is no working C++ compiler."""


def render(template: str, **values: Any) -> str:
    """Return the C++ of one of the package's templates."""
    return _templates.get_template(template).render(**values)


def load_library(source: str) -> ctypes.PyDLL:
    """Return `source` compiled for this processor, from the cache if it is there.

    Its functions are called with Python's lock held, and may raise: see ``Watch`` in tasks.hpp.
    """
    command, target = _compiler(os.environ.get("CXX") or "c++", os.environ.get("PATH", ""))
    key = _digest(f"{command}{target}{source}".encode())
    folder = files.cache_folder()
    # A library is named after its own bytes too: loading a damaged one would crash the process.
    for path in folder.glob(f"kernel-{key}-*.so"):
        with suppress(OSError):
            if path.stem.endswith(_digest(path.read_bytes())):
                return ctypes.PyDLL(str(path))
    with tempfile.TemporaryDirectory(prefix="spikefront-") as scratch:
        built = Path(scratch, "kernel.so")
        _run([*command, *_LINKING.split(), "-x", "c++", "-", "-o", str(built)], source)
        binary = built.read_bytes()
        path = folder / f"kernel-{key}-{_digest(binary)}.so"
        try:
            with files.replacing(path) as draft:
                draft.write_bytes(binary)
            return ctypes.PyDLL(str(path))
        except OSError:  # The cache's disk is full, or does not let its files run.
            return ctypes.PyDLL(str(built))


@cache
def _compiler(name: str, _search_path: str) -> tuple[list[str], str]:
    """Return the command, and its macros, which tell compiler versions and processors apart."""
    try:
        program, *options = shlex.split(name)
    except ValueError:
        raise CannotCompile(f"CXX is {name!r}, which is not a command") from None
    chosen = any(option.startswith(("-march", "-mcpu")) for option in options)
    for tuning in ("",) if chosen else _THIS_PROCESSOR:
        command = [program, *_FLAGS.split(), *tuning.split(), *options]
        try:
            macros = _run([*command, "-dM", "-E", "-x", "c++", "-"], "")
        except CannotCompile as error:
            failure = error
        else:
            command += [] if "__clang__" in macros else _GCC_FLAGS.split()
            return command, "".join(sorted(macros.splitlines()))
    raise failure


def _run(command: list[str], source: str) -> str:
    try:
        done = subprocess.run(
            command, input=source, capture_output=True, errors="replace", check=False
        )
    except OSError as error:
        raise CannotCompile(
            f"cannot run the C++ compiler {command[0]!r}: {error.strerror}"
        ) from None
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "error" in line]
        raise CannotCompile(f"{command[0]} failed: {(errors or [done.stderr.strip()])[0][:300]}")
    return done.stdout


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
