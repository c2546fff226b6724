"""What a benchmark ran on."""

import ctypes
import gc
import os
import platform
import re
import resource
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path

import joblib
import pandas as pd

_COMPILERS = {"g++": "g++", "clang": "clang++"}


def peak_mb(who: int = resource.RUSAGE_SELF) -> float:
    """Return the most memory that this process, or the largest of its children, has held."""
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def added_mb(work: Callable[[], object]) -> float:
    """Do `work`, and return how far it raised this process's memory at its peak. Needs Linux."""

    def status_mb(name: str) -> float:
        return (
            int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024e-6
        )

    # Freed memory that the allocator still holds would serve the work unseen.
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # sets the peak to the present
    before = status_mb("VmRSS")
    work()
    return status_mb("VmHWM") - before


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    return described.read_text() if described.exists() else ""


def compilers() -> dict[str, str]:
    """Return a name and a value of CXX for each way in which this machine can build our kernels."""
    found = {name: command for name, command in _COMPILERS.items() if shutil.which(command)}
    if "avx512f" in _processor():
        found |= {f"{name}, AVX2": f"{command} -march=haswell" for name, command in found.items()}
    return found


@cache
def hardware() -> pd.DataFrame:
    """Return the processor, the compiler and the versions of the packages that are timed."""
    text = _processor()
    models = re.findall(r"model name\s*: (.*)", text)
    compiler = [*shlex.split(os.environ.get("CXX") or "c++"), "--version"]
    facts = {
        "processor": models[0] if models else platform.processor() or platform.machine(),
        "vectors": " ".join(sorted(set(re.findall(r"\b(?:avx2|avx512f|asimd|sve)\b", text)))),
        "cores": joblib.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "compiler": subprocess.check_output(compiler, text=True).splitlines()[0],
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in ("spikefront", "brian2", "deap", "numpy")},
    }
    return pd.DataFrame(facts.items(), columns=["part", "value"])
