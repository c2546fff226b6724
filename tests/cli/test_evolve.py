import json
import re
import signal
import time
import warnings
from pathlib import Path

import pandas as pd
import pytest

from spikefront.cli.options import build_parser
from spikefront.data import BUILT_IN, load_dataset
from spikefront.evolution import OBJECTIVES, PRESETS, Search
from spikefront.runs import read_front


def settings(folder):
    return json.loads(Path(folder, "settings.json").read_text())


def test_a_run_prints_its_front_and_fills_its_folder(finished):
    folder, done = finished
    assert done.status == 0
    assert "Read cancer: 699 rows" in done.err
    assert "12/12" in done.err
    rows = pd.read_csv(folder / "front.csv")
    for row, line in zip(rows.itertuples(), done.out.splitlines()[1:], strict=False):
        assert line.split()[0] == str(row.connections)
        assert f"{row.train_error:.1%}" in line
        assert ("chosen" in line) == row.chosen
    for name in "front.png", "network.png":
        assert (folder / name).read_bytes().startswith(b"\x89PNG")
    assert "--population 8" in (folder / "report.html").read_text()
    assert {"spikefront", "brian2", "numpy", "deap"} <= set(settings(folder)["versions"])


@pytest.mark.usefixtures("no_pictures")
def test_table_options_reach_the_summary_and_predict(spikefront):
    rows = [f"c{i // 4},{['NA', 'EU'][i % 2]},{'陽陰'[i % 2]}\n" for i in range(48)]
    Path("t.csv").write_text("".join(["cage,region,y\n", *rows]), encoding="shift_jis")
    table = "t.csv", "--encoding", "shift_jis"
    done = spikefront("evolve", *table, "--group", "cage", "--generations", 2, "--jobs", 1)
    told = r"0.0% on test rows \(95% interval 0.0% to [4-9]\d.\d%\).\nRows that share 'cage'"
    assert re.search(told, done.out)
    assert "3 of 12 groups are held out" in done.out
    done = spikefront("predict", "runs/t", *table)
    assert ([line[0] for line in done.out.splitlines()[1:]], done.err) == (list("陽陰" * 24), "")


def test_the_same_command_does_not_evolve_again(spikefront, tiny, finished, monkeypatch):
    folder, first = finished
    monkeypatch.delattr(Search, "step")
    again = spikefront(*tiny, "--runs", 2, "--out", folder)
    assert (again.status, again.out) == (0, first.out)
    assert "already holds this run" in again.err


@pytest.mark.usefixtures("no_pictures")
def test_options_reach_the_method(spikefront, tiny):
    done = spikefront(
        *tiny,
        *("--objectives", "rmse,delays", "--max-connections", 9, "--multiple-terminals"),
        *("--class-weight", "Malignant=3", "--input-ms", 5, "--target-ms", "9,15"),
        *("--drop", "mitoses", "--drop", 1, "--seed", 4),
    )
    assert done.status == 0
    method, front = settings("runs/cancer")["method"], read_front("runs/cancer")
    assert method["class_weight"] == {"malignant": 3}
    assert (method["multiple_terminals"], method["input_ms"]) == (True, 5)
    assert (method["objectives"], front.size) == (["rmse", "delays"], "delays_ms")
    assert front.table["connections"].max() <= 9
    assert front.chosen.readout.target_ms == (9, 15)
    assert len(front.chosen.coding.columns) == 7


@pytest.mark.usefixtures("no_pictures")
def test_the_default_search_takes_a_users_file_and_keeps_its_labels_text(spikefront):
    rows = [f"{x};{x % 3},5;{'=low()' if x < 20 else '-1'}" for x in range(39, -1, -1)]
    Path("my table.csv").write_text("\n".join(["age;=dose;outcome", *rows]))
    done = spikefront("evolve", "my table.csv", "--generations", 1, "--population", 3)
    assert done.status == 0
    assert settings("runs/my-table")["command"].startswith("spikefront evolve 'my table.csv'")
    lines = spikefront("predict", "runs/my-table", "my table.csv").out.splitlines()
    assert len(lines) == 41
    assert {line.split(",")[0] for line in lines[1:]} == {"'=low()", "-1"}


def test_fuzzy_writes_a_run_that_predicts(spikefront):
    options = ["--generations", 1, "--population", 4, "--rules-per-class", 1, "--neuron", "lif"]
    done = spikefront("fuzzy", "cancer", *options, "--drop", "mitoses")
    assert done.status == 0
    assert "IF " in done.out
    front = read_front("runs/cancer")
    assert front.table["rules"].max() <= 2
    assert Path("runs/cancer/rules.txt").read_text() == f"{front.chosen.rules}\n"
    assert Path("runs/cancer/report.html").exists()
    lines = spikefront("predict", "runs/cancer", "cancer").out.splitlines()[526:]
    expected = front.chosen.predict(load_dataset("cancer").X_test)
    assert [line.split(",")[0] for line in lines] == expected.tolist()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere.csv", "no such file"),
        ("cancer --target klass", "Did you mean 'class'"),
        ("cancer --neuron lfi", "neither a file nor a built-in model"),
        ("cancer --objectives eror", "--objectives: unknown objective 'eror'"),
        ("cancer --multiple-terminals", "--multiple-terminals needs --preset jin2007"),
        ("cancer --population 999999999", "--population: "),
        ("cancer --preset jin2007 --input-ms nan", "--input-ms: "),
        ("cancer --class-weight benign", "pairs such as"),
        ("cancer --class-weight benin=2", "Did you mean 'benign'"),
        ("cancer --class-weight benign=-1", "must not be negative"),
        ("cancer --class-weight benign=nan", "give a finite weight"),
        ("cancer --runs 99999999", "the limit is"),
        ("cancer --out file/run", "Not a directory"),
    ],
)
def test_bad_input_ends_in_one_line_and_leaves_no_run(spikefront, words, message):
    Path("file").touch()
    done = spikefront("evolve", *words.split())
    assert (done.status, done.out) == (1, "")
    assert done.err.splitlines()[-1].startswith("error: ")
    assert message in done.err.splitlines()[-1]
    assert not list(Path().glob("runs/*"))


def test_a_wrong_fuzzy_setting_is_named_as_its_option(spikefront):
    assert (
        "error: --rules-per-class: " in spikefront("fuzzy", "cancer", "--rules-per-class", 999).err
    )


@pytest.mark.parametrize("words", ["--jobs 0", "--seed -1", "--runs x", "--target-ms 1"])
def test_a_bad_number_is_a_usage_error(spikefront, words):
    done = spikefront("evolve", "cancer", *words.split())
    assert done.status == 2
    assert f"argument {words.split()[0]}: give" in done.err


def test_a_warning_is_one_plain_line(spikefront, monkeypatch):
    def warn(args):
        for _ in range(2):
            warnings.warn("two\n lines", RuntimeWarning, stacklevel=1)

    monkeypatch.setattr("spikefront.cli.evolve.evolve", warn)
    assert spikefront("evolve", "cancer") == (0, "", "warning: two lines\n")


def test_ctrl_c_in_a_finalizer_is_not_lost(spikefront, monkeypatch):
    class Pressed:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    def work(args):
        Pressed()
        for _ in range(2000):
            time.sleep(0.01)

    monkeypatch.setattr("spikefront.cli.evolve.evolve", work)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert spikefront("evolve", "cancer") == (130, "", "Interrupted.\n")
    finally:
        signal.signal(signal.SIGINT, before)


def test_help_lists_what_it_may_not_import(spikefront):
    words = spikefront("evolve", "--help").out.replace(",", " ").split()
    assert {*BUILT_IN, *OBJECTIVES} <= set(words)
    for preset in filter(None, PRESETS):
        assert build_parser().parse_args(["evolve", "x", "--preset", preset]).preset == preset
