import base64
import html
import json
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import spikefront as sf
from spikefront.data import Dataset
from spikefront.report import behaviour, write_report


def networks_of(path):
    return re.findall(r"<template(.*?)</template>", path.read_text(encoding="utf-8"), re.DOTALL)


def samples_of(network):
    return json.loads(re.search(r'id="samples">(.*?)</div>', network)[1])


def typical_of(front, X, labels):
    coding, classes = front.chosen.coding, range(len(front.chosen.classes))
    return coding.typical(
        coding.samples(X), labels, classes, front.features, lambda X: front.chosen.decide(X).label
    )


def test_users_text_is_never_markup(run):
    front, _, path = run
    page = path.read_text(encoding="utf-8")
    assert page.count("<script") == page.count("</script") == 1
    assert not any(markup in page for markup in ("<img", "<b>", "<!--"))
    assert all(name in html.unescape(page) for name in front.chosen.classes)


def test_networks_are_numbered_as_their_files(run):
    _, _, path = run
    assert re.findall(r">(\d+)</button>", path.read_text(encoding="utf-8")) == ["0", "1", "2"]
    assert re.findall(r"<h2>Network (\d+)", path.read_text(encoding="utf-8")) == ["0", "1", "2"]


def test_confusion_matrices_give_the_errors_of_the_front(run):
    front, _, path = run
    for network, row in zip(networks_of(path), front.table.itertuples(), strict=True):
        matrices = network.split('class="matrix')[1:]
        for matrix, error in zip(matrices, (row.train_error, row.test_error), strict=True):
            right, wrong = (
                sum(map(int, re.findall(rf'"{kind}"[^>]*>(\d+)', matrix)))
                for kind in ("right", "wrong")
            )
            assert wrong / (right + wrong) == pytest.approx(error)


def test_samples_hold_the_spikes_of_a_typical_row_of_each_class(run):
    front, dataset, path = run
    classifier, network = front.classifiers[1], networks_of(path)[1]
    labels = np.searchsorted(classifier.classes, dataset.y_train)
    rows, _ = typical_of(front, dataset.X_train, labels)
    for place, sample in zip(range(3), samples_of(network), strict=True):
        inputs = classifier.coding.apply(rows[place : place + 1])
        expected = classifier.simulator().first_spikes([classifier.network], inputs)[0, 0]
        steps = [[*own, np.nan][0] for own in sample["spikes"][-3:]]
        np.testing.assert_allclose(np.multiply(steps, sample["dt_ms"]), expected)
        first = np.nanargmin(expected)
        assert f"“{classifier.classes[first]}” fires first" in sample["verdict"]
        assert f"first, at {expected[first]:.4g} ms" in sample["verdict"]
        curve = sample["potentials"][str(len(sample["spikes"]) - 3 + first)]
        levels = base64.b64decode(curve["levels"])
        assert levels[-1] == 255
        assert (len(levels) - 1) * curve["step_ms"] == pytest.approx(expected[first])


def test_a_signal_has_its_channels_its_spikes_and_the_evidence(signal_run):
    front, dataset, path = signal_run
    classifier, page = front.classifiers[-1], path.read_text(encoding="utf-8")
    labels = np.searchsorted(classifier.classes, dataset.y_train)
    made_up, _ = typical_of(front, dataset.X_train, labels)
    each = classifier.predict(made_up), classifier.evidence(made_up), classifier.traces(made_up)
    samples = samples_of(networks_of(path)[-1])
    for place, (sample, given, sums, (_, traces)) in enumerate(zip(samples, *each, strict=True)):
        assert [one["name"] for one in sample["signal"]] == ["<b>x", "y"]
        drawn = list(base64.b64decode(sample["signal"][1]["levels"]))
        assert np.corrcoef(drawn, made_up.sample(place)[1])[0, 1] > 0.999
        winner, second = sample["evidence"][:2]
        drawn, own = list(base64.b64decode(winner["levels"])), sums[sums[:, -1].argmax()]
        assert np.corrcoef(drawn, own - sums.mean(axis=0))[0, 1] > 0.999
        lead = np.diff(np.sort(sums[:, -1]))[-1]
        assert winner["name"] == given
        assert f"{lead:.3g} more than “{second['name']}”" in sample["verdict"]
        bias, *hidden = sorted((own for own in sample["spikes"] if own), key=len, reverse=True)
        assert len(bias) == len(traces.time_ms)
        assert sum(map(len, hidden)) == np.isfinite(traces.spikes_ms).sum() > 0
    assert len(samples) == 4
    assert not re.search(r"\b(training|test) rows|no output fire|<b>", page)


def test_long_tables_are_drawn_from_except_for_the_chosen_network(run, tmp_path, monkeypatch):
    front, dataset, _ = run
    monkeypatch.setattr(behaviour, "_DECISIONS", 3 * 60)
    monkeypatch.setattr(behaviour, "_FEWEST_ROWS", 1)
    write_report(tmp_path / "report.html", front, dataset, "")
    for row, network in enumerate(networks_of(tmp_path / "report.html")):
        training, test = re.findall("<h3>(.*? wrong of .*?)</h3>", network)
        drawn = "of 60 training rows, drawn at random from 100"
        assert ("of 100 training rows" if row == front.choose() else drawn) in training
        assert "drawn" not in test


def test_needs_no_test_rows_history_or_utf8_name(run, tmp_path):
    front, dataset, _ = run
    table = front.table.loc[:, ~front.table.columns.str.startswith("test_")]
    dataset = replace(dataset, name="\udcff", X_test=dataset.X_test[:0], y_test=dataset.y_test[:0])
    front = replace(front, table=table, history=front.history[:0])
    write_report(tmp_path / "report.html", front, dataset, "")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not any(words in page for words in ("test error<", "Progress of"))
    assert "made-up row that is typical" in page


def test_tolerance_and_hardware_are_put_in_words(run, tmp_path):
    front, dataset, path = run
    error = front.tolerance.set_index(["perturbation", "level"])["error"]
    page = path.read_text(encoding="utf-8")
    assert f"{error['bits', 4]:.1%} with 4 bits" in page
    assert "this hardware" not in page
    chip = sf.Hardware(max_fan_in=99, source="<b>a paper")
    on_chip = [one.replace(hardware=chip) for one in front.classifiers]
    front = replace(front, classifiers=on_chip, tolerance=pd.DataFrame())
    write_report(tmp_path / "report.html", front, dataset, "")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "a fan-in of 99" in page
    assert "Source: &lt;b&gt;a paper" in page
    assert "4 bits" not in page


def test_the_summary_says_how_good_the_network_is_and_how_it_decides(run):
    front, dataset, path = run
    page = " ".join(re.sub("<.*?>", "", path.read_text(encoding="utf-8")).split())
    error, usual = front.table["test_error"][front.choose()], dataset.y_train.mode()[0]
    low, high = stats.binomtest(round(50 * error), 50).proportion_ci()
    assert f"wrong on {error:.1%} of 50 test rows" in page
    assert f"{low:.1%} to {high:.1%}" in page
    assert f"commonest class would be wrong on {(dataset.y_test != usual).mean():.1%}" in page
    assert "the first of them to fire gives the answer" in page
    assert f"and again networks/00{front.choose()}.json" in page


def test_many_classes_show_their_commonest_mistakes(random_classifier, tmp_path):
    X, y = pd.DataFrame({"x": np.arange(62.0)}), pd.Series(np.arange(62) % 31)
    classifier = random_classifier(X, y, 12)
    table = pd.DataFrame([classifier.sizes()])
    front = sf.Front([classifier], table, ("train_error", "connections"), 62).scored(X, y, "train")
    write_report(tmp_path / "report.html", front, Dataset("x", X, X[:0], y, y[:0], ()), "")
    listed = re.findall(
        r"<tr><th>(\d+)<td>(\d+)<td>(\d+)", networks_of(tmp_path / "report.html")[0]
    )
    mistakes = Counter(pair for pair in zip(y, classifier.predict(X), strict=True) if np.ptp(pair))
    assert [int(count) for *_, count in listed] == [count for _, count in mistakes.most_common(20)]
    assert all(mistakes[int(true), int(given)] == int(count) for true, given, count in listed)
