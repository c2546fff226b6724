import ast
import csv
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import spikefront as sf
from spikefront.cli import main
from spikefront.data import read_features
from spikefront.export import to_brian2
from spikefront.runs import write_predictions

#: Brian2 cannot solve it, so the script holds its step.
RINGS = sf.Neuron(
    equations="dv/dt = (u - v/8) / (2*ms) : 1\ndu/dt = -(v + u) / (4*ms) : 1",
    on_input="u += w",
    threshold="v > 1",
)


def features(classifier, path):
    return read_features(path, classifier.coding.columns, classifier.coding.text_columns)


def printed_by_toolkit(classifier, path):
    stream = io.StringIO()
    write_predictions(stream, classifier.classes, classifier.decide(features(classifier, path)))
    return stream.getvalue().encode()


def test_runs_without_spikefront(awkward_table, random_classifier, tmp_path):
    X, y = awkward_table
    classifier, table = random_classifier(X, y, 24), tmp_path / "rows.csv"
    rows = X.assign(extra=1, colour=X["colour"].replace({"grün": " GRÜN", "dark red": "unseen"}))
    rows.iloc[:, ::-1].to_csv(table, index=False, na_rep="?")
    (tmp_path / "exported.py").write_text(to_brian2(classifier), encoding="ascii")
    (tmp_path / "spikefront.py").write_text("raise ImportError")
    done = subprocess.run([sys.executable, tmp_path / "exported.py", table], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout == printed_by_toolkit(classifier, table)
    assert pd.read_csv(io.BytesIO(done.stdout))["prediction"].nunique() > 1


@pytest.mark.parametrize(
    ("neuron", "one_output"),
    [("srm_alpha", True), ("lif", False), ("izhikevich", False), ("adex", False), (RINGS, False)],
)
def test_every_neuron(
    awkward_table, random_classifier, imported, tmp_path, capfdbinary, neuron, one_output
):
    X, y = awkward_table
    classifier = random_classifier(X, y, 12 if one_output else 24, neuron, one_output)
    X.to_csv(table := tmp_path / "rows.csv", index=False)
    imported(classifier)["main"](table)
    assert capfdbinary.readouterr().out == printed_by_toolkit(classifier, table)


def test_ties_silence_gaps_and_rounding_in_batches(race, imported, tmp_path, capfd):
    classifier, rows = race
    rows.to_csv(table := tmp_path / "rows.csv", index=False)
    run = imported(classifier)["main"]
    run.__globals__["BATCH"] = 5
    run(table)
    assert capfd.readouterr().out == rows.iloc[:, 2:].to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize(
    "content",
    [
        b"a,b\n1.5,2\n\n,\nNA,?\n3,4\n",
        b'\xef\xbb\xbfb ,x,a\r\n1.5,"u, v",2\r\n-1e3,v, 7\r\n',
        b"a,b\nTrue,1\nFALSE,2\n",
        b"A,a,b\n9,1,2\n9,3,4\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*has no value")
def test_reads_plain_csv_as_the_toolkit_does(race, imported, tmp_path, content):
    (table := tmp_path / "rows.csv").write_bytes(content)
    columns, _ = imported(race[0])["read_table"](table)
    expected = features(race[0], table).reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.DataFrame(columns), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,c\n1,2\n", "name the column 'b' once"),
        (b"a,a,b\n1,2,3\n", "name the column 'a' once"),
        (b"a;b\n1;2\n", "between commas"),
        (b"1,2\n3,4\n", "first line"),
        (b"a,b\n1,2\n1,big\n", "'big' is not a number"),
        (b'a,b\n"1,200",2\n', "'1,200' is not a number"),
        (b"a,b\n1,inf\n", "infinite"),
        (b"a,b\n1,2\n1\n3,4\n", "row 2 has 1 cells"),
        (b'a,b,c\n1,2,"x\n3,4,"y\n', "expected after"),
        ("a,b,é\n1,2,3\n".encode("cp1252"), "utf-8"),
        (b"a,b\n", "rows of data"),
    ],
)
def test_refuses_what_is_not_plain_csv(race, imported, tmp_path, content, message):
    (table := tmp_path / "rows.csv").write_bytes(content)
    with pytest.raises((ValueError, csv.Error), match=message):
        imported(race[0])["read_table"](table)


def test_a_models_own_words_are_left_out(race):
    keys = race[0].neuron.to_dict()
    keys |= {"description": '"""; marker()', "equations": keys["equations"] + '# """; marker()'}
    script = to_brian2(race[0].replace(neuron=keys))
    assert ast.parse(script).body
    assert "marker" not in script


def test_fuzzy_classifier(awkward_table, awkward_fuzzy_front, imported, tmp_path, capfdbinary):
    classifier, table = awkward_fuzzy_front.chosen, tmp_path / "rows.csv"
    # The labels are random, so give each class its own rules. Narrow ones leave some rows silent.
    network = classifier.network
    own = network.source % 3 == network.target % 3
    weight = np.where(network.source < network.n_inputs, network.weight, own * classifier.gain)
    classifier = classifier.replace(network=network.replace(weight=weight))
    classifier = classifier.replace(width_hz=[0.6 * width for width in classifier.width_hz])
    awkward_table[0][:60].to_csv(table, index=False)
    imported(classifier)["main"](table)
    printed = capfdbinary.readouterr().out
    assert printed == printed_by_toolkit(classifier, table)
    answers = pd.read_csv(io.BytesIO(printed))
    assert answers["prediction"].nunique() > 1
    assert {"spike", "silence"} <= set(answers["decided_by"])


def test_case_gaps_and_synonyms_count_as_in_the_toolkit(genotypes, imported, tmp_path, capfd):
    classifier, rows = genotypes
    rows.to_csv(table := tmp_path / "rows.csv", index=False)
    imported(classifier)["main"](table)
    printed = pd.read_csv(io.StringIO(capfd.readouterr().out))
    assert printed["prediction"].tolist() == rows["prediction"].tolist()


def long_table(samples):
    """Return signals or events with a row for each reading or event."""
    sample = np.arange(len(samples)).repeat(np.diff(samples.starts))
    if isinstance(samples, sf.Events):
        columns = {"channel": np.array(samples.names)[samples.channel], "time_ms": samples.time_ms}
    else:
        time = (np.arange(len(sample)) - samples.starts[sample]) / 50
        columns = {"time": time, **dict(zip(samples.names, samples.values.T, strict=True))}
    return pd.DataFrame({"sample": [f"=s, {place}" for place in sample], **columns})


@pytest.mark.parametrize(
    ("kind", "neuron"), [("graded", "lif"), ("spiking", "loihi_lif"), ("events", "lif")]
)
def test_signals(signal_classifier, imported, tmp_path, capfd, kind, neuron):
    classifier, samples = signal_classifier(kind, neuron)
    classifier.save(network := tmp_path / "network.json")
    long_table(samples).iloc[:, ::-1].to_csv(table := tmp_path / "long.csv", index=False)
    assert main(["predict", str(network), str(table)]) == 0
    wanted = capfd.readouterr().out
    imported(classifier)["main"](table)
    assert capfd.readouterr().out == wanted


@pytest.mark.parametrize("kind", ["graded peaks", "spiking peaks"])
def test_signals_with_gain_control(signal_classifier, imported, kind):
    classifier, samples = signal_classifier(kind)
    code, wanted = imported(classifier)["code"], classifier.coding.drive(samples).dense()
    for place in range(len(samples)):
        found = code(samples.sample(place)).T[:, :-1]
        np.testing.assert_allclose(found, wanted[place, : len(found), :-1], atol=1e-5)


def test_signals_as_arrays(signal_classifier, imported, tmp_path):
    classifier, samples = signal_classifier("graded")
    X, script = np.full((9, 3, 60), np.nan), imported(classifier)
    for place, padded in enumerate(X):
        padded[:, : samples.lengths[place]] = samples.sample(place)
    np.savez(tmp_path / "x.npz", X=X)
    found = script["classify"](script["read"](tmp_path / "x.npz")[0])
    assert [label for label, _ in found] == classifier.decide(X).label.tolist()
    with pytest.raises(ValueError, match=r"shape \(60, 3\)"):
        script["code"](X[0].T)
    long_table(samples).drop(index=5).to_csv(tmp_path / "long.csv", index=False)
    with pytest.raises(ValueError, match="steady rate"):
        script["read"](tmp_path / "long.csv")
