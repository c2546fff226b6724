"""The commands that take a saved network."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import spikefront as sf
from spikefront.data import read_features
from spikefront.export import to_brian2, to_c


def test_predict_prints_a_row_for_each_row(spikefront, finished):
    classifier = sf.load(finished[0] / "network.json")
    table = read_features("cancer", classifier.coding.columns).iloc[:, ::-1].assign(extra="x")
    table.iloc[3, :-1] = np.nan
    table.to_csv("new.csv", index=False)
    done = spikefront("predict", finished[0] / "network.json", "new.csv")
    assert (done.status, done.err) == (
        0,
        "warning: new.csv, line 5 has no value in any column that the network reads "
        "(1 such row in all), so its prediction rests on none.\n",
    )
    printed = pd.read_csv(io.StringIO(done.out))
    assert list(printed) == ["prediction", "decided_by"]
    assert printed["prediction"].tolist() == classifier.predict(table).tolist()
    assert (printed["decided_by"] == "silence").tolist() == classifier.decide(table).silent.tolist()


def test_predict_names_what_is_wrong(spikefront, finished):
    Path("other.csv").write_text("a,b\n1,2\n")
    for network, data, message in [
        (finished[0], "other.csv", "clump_thickness"),
        ("none.json", "cancer", "Cannot read none.json"),
        (finished[0] / "settings.json", "cancer", "not a spikefront network file"),
    ]:
        done = spikefront("predict", network, data)
        assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
        assert message in done.err


@pytest.mark.parametrize(("to", "write"), [("c", to_c), ("brian2", to_brian2)])
def test_export_writes_a_file_or_standard_output(spikefront, finished, to, write):
    network = finished[0] / "network.json"
    assert spikefront("export", network, "--to", to, "--out", "new/file").status == 0
    assert Path("new/file").read_text() == write(sf.load(network))
    assert spikefront("export", network, "--to", to).out == Path("new/file").read_text()


def test_integer_export_says_how_well_it_agrees(spikefront, finished):
    done = spikefront("export", finished[0], "--to", "c", "--integer", "--name", "iris")
    assert "int iris_predict(const int32_t row[IRIS_PREDICT_N_COLUMNS]);" in done.out
    assert re.search(r"class for (99|100)\.\d+% of 20,000 .* \d+ bytes of flash", done.err)
    done = spikefront("export", finished[0], "--to", "brian2", "--integer")
    assert (done.status, done.out, "are for --to c" in done.err) == (1, "", True)


def test_export_does_not_overwrite_its_network(spikefront, finished):
    Path("n.json").write_bytes(stored := (finished[0] / "network.json").read_bytes())
    done = spikefront("export", "n.json", "--to", "c", "--out", "n.json")
    assert "is the network itself" in done.err
    assert Path("n.json").read_bytes() == stored


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "/* mine */\n", "A file, exported by spikefront 1"])
def test_export_replaces_a_users_file_only_by_force(spikefront, finished, text):
    Path("mine").write_text(text)
    command = "export", finished[0], "--to", "c", "--out", "mine"
    done = spikefront(*command)
    assert (done.status, Path("mine").read_text()) == (1, text)
    assert "--force" in done.err
    assert spikefront(*command, "--force").status == spikefront(*command).status == 0
    assert "int predict(" in Path("mine").read_text()
    assert "not a regular file" in spikefront(*command[:-1], ".", "--force").err


@pytest.mark.parametrize(
    "start",
    [
        "",
        "/* A spiking classifier with 7 connections, exported by spikefront 0.1.0.\n",
        '"""A spiking classifier for Brian2, exported by spikefront 0.1.0.\n',
    ],
)
def test_export_replaces_an_empty_file_or_an_export_from_elsewhere(spikefront, finished, start):
    Path("old").write_text(start)
    assert spikefront("export", finished[0], "--to", "c", "--out", "old").status == 0
