from dataclasses import replace

import pandas as pd
import pytest

import spikefront as sf
from spikefront.data import Dataset
from spikefront.report import write_report


@pytest.fixture(scope="session")
def run(awkward_table, random_classifier, tmp_path_factory):
    """A front of three networks on a table with awkward names: (front, dataset, its report)."""
    X, y = awkward_table
    notes = ("<script>alert(2)</script>",)
    dataset = Dataset("</title><b>rows", X[:100], X[100:], y[:100], y[100:], notes)
    classifiers = [random_classifier(X, y, size) for size in (5, 20, 60)]
    table = pd.DataFrame([one.sizes() for one in classifiers])
    history = pd.DataFrame({"generation": [0, 1, 2], "fit": [0.7, 0.6, 0.5], "front_size": 3})
    front = sf.Front(classifiers, table, ("train_error", "connections"), 100, history)
    front = front.scored(X[:100], y[:100], "train").scored(X[100:], y[100:])
    front = replace(front, tolerance=front.chosen.tolerance(X[100:], y[100:]))
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(path, front, dataset, "spikefront evolve '</pre><!--.csv'")
    return front, dataset, path


@pytest.fixture(scope="session")
def fuzzy_run(awkward_table, awkward_fuzzy_front, tmp_path_factory):
    """Like `run`, for a fuzzy classifier."""
    X, y = awkward_table
    dataset, front = Dataset("rows", X, X[:30], y, y[:30], ()), awkward_fuzzy_front
    path = tmp_path_factory.mktemp("fuzzy") / "report.html"
    write_report(path, front, dataset, "spikefront fuzzy rows.csv")
    return front, dataset, path
