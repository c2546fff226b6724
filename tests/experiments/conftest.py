import runpy
import sys
from pathlib import Path

import pytest

EXPERIMENTS = Path(__file__).parents[2] / "experiments"


def pytest_generate_tests(metafunc):
    if "script" in metafunc.fixturenames:
        scripts = [
            pytest.param(path.stem, marks=[pytest.mark.boards] * ("boards" in path.read_text()))
            for path in sorted(EXPERIMENTS.glob("*.py"))
        ]
        metafunc.parametrize("script", scripts)


@pytest.fixture(autouse=True)
def _beside_the_scripts(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(EXPERIMENTS)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run_script(monkeypatch):
    """Run a script as ``python experiments/NAME.py ARGUMENTS`` does, but in this process."""

    def run(name, *arguments):
        path = str(EXPERIMENTS / f"{name}.py")
        monkeypatch.setattr(sys, "argv", [path, *map(str, arguments)])
        runpy.run_path(path, run_name="__main__")

    return run
