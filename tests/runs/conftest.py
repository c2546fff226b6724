import pandas as pd
import pytest

import spikefront as sf
from spikefront.runs import Run, searches


@pytest.fixture(scope="session")
def cancer():
    return sf.load_dataset("cancer")


@pytest.fixture(scope="session")
def method():
    return sf.Jin2007(population_size=8, generations=6, n_hidden=2)


@pytest.fixture
def run(cancer, method):
    return Run(cancer, method)


@pytest.fixture
def short_slices(monkeypatch):
    """A checkpoint after each generation."""
    monkeypatch.setattr(searches, "SLICE_SECONDS", 0.0)


@pytest.fixture(scope="session")
def assert_same():
    def check(front, expected):
        assert [one.to_dict() for one in front.classifiers] == [
            one.to_dict() for one in expected.classifiers
        ]
        pd.testing.assert_frame_equal(front.table, expected.table, check_exact=True)
        pd.testing.assert_frame_equal(front.history, expected.history, check_exact=True)

    return check
