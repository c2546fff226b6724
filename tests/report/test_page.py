import base64
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from spikefront.report import behaviour, write_report
from spikefront.report.typical import typical_rows


def data_of(path):
    page = path.read_text(encoding="utf-8")
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])


def test_users_text_is_never_markup(run):
    front, _, path = run
    page = path.read_text(encoding="utf-8")
    assert page.count("<script") == page.count("</script") == 2
    assert not any(markup in page for markup in ("<img", "<b>", "<!--"))
    assert data_of(path)["classes"] == list(front.chosen.classes)


def test_networks_are_numbered_as_their_files(run):
    _, _, path = run
    assert re.findall(r">(\d+)</button>", path.read_text(encoding="utf-8")) == ["0", "1", "2"]
    assert data_of(path)["networks"][2]["title"].startswith("Network 2 ")


def test_confusion_matrices_give_the_errors_of_the_front(run):
    front, _, path = run
    for network, row in zip(data_of(path)["networks"], front.table.itertuples(), strict=True):
        for matrix, error in zip(
            network["confusion"], (row.train_error, row.test_error), strict=True
        ):
            true, given, count = np.transpose(matrix["cells"])
            assert count[true != given].sum() / count.sum() == pytest.approx(error)


def test_samples_hold_the_spikes_of_a_typical_row_of_each_class(run):
    front, dataset, path = run
    classifier, network = front.classifiers[1], data_of(path)["networks"][1]
    labels = np.searchsorted(classifier.classes, dataset.y_train)
    typical = typical_rows(front, dataset.X_train, labels, range(3)).values()
    for (row, _), sample in zip(typical, network["samples"], strict=True):
        inputs = classifier.coding.apply(pd.DataFrame([row]))
        expected = classifier.simulator().first_spikes([classifier.network], inputs)[0, 0]
        np.testing.assert_allclose([[*own, np.nan][0] for own in sample["spikes"][-3:]], expected)
        first = np.nanargmin(expected)
        levels = base64.b64decode(sample["potentials"][first - 3])
        assert levels[-1] == 255
        assert (len(levels) - 1) * sample["step_ms"] == pytest.approx(expected[first])


def test_long_tables_are_drawn_from_except_for_the_chosen_network(run, tmp_path, monkeypatch):
    front, dataset, _ = run
    monkeypatch.setattr(behaviour, "_DECISIONS", 3 * 60)
    monkeypatch.setattr(behaviour, "_FEWEST_ROWS", 1)
    write_report(tmp_path / "report.html", front, dataset, "")
    for row, network in enumerate(data_of(tmp_path / "report.html")["networks"]):
        training, test = (matrix["title"] for matrix in network["confusion"])
        drawn = "of 60 training rows, drawn at random from 100"
        assert ("of 100 training rows" if row == front.choose() else drawn) in training
        assert "drawn" not in test


def test_needs_no_test_rows_history_or_utf8_name(run, tmp_path):
    front, dataset, _ = run
    table = front.table.loc[:, ~front.table.columns.str.startswith("test_")]
    dataset = replace(dataset, name="\udcff", X_test=dataset.X_test[:0], y_test=dataset.y_test[:0])
    front = replace(front, table=table, history=front.history[:0])
    write_report(tmp_path / "report.html", front, dataset, "")
    data = data_of(tmp_path / "report.html")
    assert (data["front"]["test"], data["progress"]) == (None, [])
    assert "made-up row that is typical" in data["networks"][0]["samples"][0]["verdict"]
