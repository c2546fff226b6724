"""What only a real process shows: signals, pipes, refused writes and imports."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

# The command, with a checkpoint each generation and a mishap after the third.
WITH_MISHAP = """
import os, resource, signal, sys
from spikefront.cli import evolve, main
from spikefront.runs import RunFolder, searches

def save(*arguments, save=RunFolder._save, saved=[]):
    save(*arguments)
    saved.append(True)
    if len(saved) == 3:
        {mishap}

searches.SLICE_SECONDS, RunFolder._save, evolve._illustrate = 0, save, lambda *_: None
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())
"""


def python(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, text=True, start_new_session=True, timeout=200, **options)


@pytest.mark.parametrize(
    ("mishap", "jobs", "status", "message"),
    [
        ("os.killpg(0, signal.SIGINT)", 2, 130, "best front so far"),
        ("os.kill(os.getpid(), signal.SIGKILL)", 1, -signal.SIGKILL, "Evolving"),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))", 1, 1, "File too large"),
    ],
    ids=["ctrl_c", "kill", "no_room"],
)
@pytest.mark.usefixtures("no_pictures")
def test_the_same_command_ends_as_an_unbroken_run(
    spikefront, tiny, finished, mishap, jobs, status, message
):
    command = [*tiny, "--runs", 2, "--out", "run"]
    broken = python("-c", WITH_MISHAP.format(mishap=mishap), *command, "--jobs", jobs)
    assert broken.returncode == status, broken.stderr
    assert message in broken.stderr
    assert "Traceback" not in broken.stderr
    if status == 130:
        assert pd.read_csv("run/front.csv")["chosen"].sum() == 1

    again = spikefront(*command, "--jobs", 1)
    assert (again.status, "Going on from the checkpoints" in again.err) == (0, True)
    for name in "front.json", "front.csv", "network.json":
        assert Path("run", name).read_bytes() == (finished[0] / name).read_bytes()
    assert not list(Path("run").rglob(".draft-*"))


def imported(done):
    lines = [line for line in done.stderr.splitlines() if line.startswith("import time:")]
    return {line.split("|")[-1].strip().split(".")[0] for line in lines}


def test_help_imports_nothing_heavy():
    done = python("-X", "importtime", "-m", "spikefront", "--help")
    assert "argparse" in imported(done)
    assert not imported(done) & {"numpy", "pandas", "pydantic", "tqdm", "brian2"}
    done = python("-X", "importtime", "-m", "spikefront", "evolve", "--help")
    assert "--preset" in done.stdout
    assert not imported(done) & {"brian2", "matplotlib", "sklearn", "sympy"}


def test_predict_imports_little_and_is_quiet_on_a_closed_pipe(finished):
    reader, writer = os.pipe()
    os.close(reader)
    command = ["-X", "importtime", "-m", "spikefront", "predict", finished[0], "cancer"]
    done = python(*command, stdout=writer)
    os.close(writer)
    assert done.returncode == 141
    assert all(line.startswith("import time:") for line in done.stderr.splitlines())
    assert "pandas" in imported(done)
    heavy = {"brian2", "sympy", "scipy", "sklearn", "matplotlib", "deap", "joblib"}
    assert imported(done) & heavy == set()
