import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from spikefront.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def spikefront():
    """Run a command line in this process."""

    def run(*words):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            try:
                status = main(list(map(str, words)))
            except SystemExit as stop:
                status = stop.code
        return Done(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def tiny():
    return "evolve cancer --preset jin2007 --population 8 --generations 6 --hidden 2".split()  # noqa: SIM905


@pytest.fixture(scope="session")
def finished(spikefront, tiny, tmp_path_factory):
    """The folder of two merged searches that ran unbroken, and what the command printed."""
    folder = tmp_path_factory.mktemp("finished")
    return folder, spikefront(*tiny, "--runs", 2, "--jobs", 1, "--out", folder)


@pytest.fixture
def no_pictures(monkeypatch):
    """Plots and the report take longer than a tiny search."""
    monkeypatch.setattr("spikefront.cli.evolve._illustrate", lambda folder, front: None)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
