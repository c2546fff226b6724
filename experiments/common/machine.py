"""What a benchmark ran on."""

import ctypes
import gc
import os
import platform
import re
import resource
import shlex
import subprocess
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import joblib
import pandas as pd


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


def hardware() -> pd.DataFrame:
    """Return the processor, the compiler and the versions of the packages that are timed."""
    described = Path("/proc/cpuinfo")
    text = described.read_text() if described.exists() else ""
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
