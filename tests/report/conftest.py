from dataclasses import replace

import numpy as np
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


@pytest.fixture(scope="session")
def signal_run(gesture_front, tmp_path_factory):
    """Like `run`, for signals."""
    front, X, y = gesture_front
    dataset = Dataset("gestures", X, X[:30], y, y[:30], ())
    path = tmp_path_factory.mktemp("signals") / "report.html"
    write_report(path, front.scored(X[:30], y[:30]), dataset, "spikefront evolve gestures")
    return front, dataset, path


def _run_of(classifier, X, y, folder):
    table = pd.DataFrame([classifier.sizes()])
    front = sf.Front([classifier], table, ("train_error", "connections"), len(y))
    front, dataset = front.scored(X, y, "train"), Dataset("rows", X, X[:0], y, y[:0], ())
    write_report(folder / "report.html", front, dataset, "")
    return front, dataset, folder / "report.html"


@pytest.fixture(scope="session")
def target_run(random_classifier, tmp_path_factory):
    """Like `run`, for one output with target times, on a chip, with long and Japanese names."""
    rng = np.random.default_rng(0)
    names = [f"Mean diameter of nuclei in the {n} section, in micrometres (left)" for n in "AB"]
    X = pd.DataFrame(rng.random((60, 3)), columns=[*names, "腫瘍の最大径" * 6])
    kinds = [f"Invasive {kind} carcinoma of the breast, grade 1" for kind in ("ductal", "lobular")]
    y = pd.Series(rng.choice([*kinds, "浸潤性乳管癌" * 5], 60))
    classifier = random_classifier(X, y, 12, one_output=True)
    on_chip = classifier.replace(hardware=sf.Hardware(max_fan_in=99))
    return _run_of(on_chip, X, y, tmp_path_factory.mktemp("targets"))


@pytest.fixture(scope="session")
def large_run(random_classifier, tmp_path_factory):
    """Like `run`, for a network of 250 connections."""
    X, y = pd.DataFrame(np.random.default_rng(0).random((60, 64))), pd.Series(np.arange(60) % 4)
    X = X.add_prefix("pixel ")
    return _run_of(random_classifier(X, y, 250), X, y, tmp_path_factory.mktemp("large"))
