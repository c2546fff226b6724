from pathlib import Path

import numpy as np
import pandas as pd
import pytest

QUICK = "--generations 1 --population 4 --no-augment --folds 2 --repeats 1 --jobs 1 --no-baselines"


@pytest.fixture
def compare(spikefront, monkeypatch):
    monkeypatch.setattr("spikefront.plots.write", lambda *_: None)
    return lambda line: spikefront("compare", *f"{QUICK} --out out {line}".split())


def test_every_combination_runs_and_the_finished_folder_prints_again(compare):
    Path("rough.toml").write_text("weight_bits = 3\nweight_mismatch = 0.1\n")
    line = "iris --neuron srm_alpha --neuron lif --hardware none --hardware rough.toml"
    done = compare(line)
    rows = pd.read_csv("out/summary.csv")
    names = ["srm_alpha, no limits", "srm_alpha, rough", "lif, no limits", "lif, rough"]
    assert rows["method"].tolist() == names
    assert rows["ideal_error"].notna().tolist() == [False, True, False, True]
    assert "2 folds of 150 samples" in done.out
    assert "8/8" in done.err
    assert compare(line).out == done.out
    assert "another comparison, which differs in: methods" in compare("iris").err


def test_groups_stay_whole_and_test_rows_stay_out(compare):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"cage": np.arange(80) // 5, "x": rng.normal(size=80)})
    table["label"] = np.where(table["x"] > 0, "a", "b")
    table[:60].to_csv("train.csv", index=False)
    table[60:].to_csv("test.csv", index=False)
    out = " ".join(compare("train.csv --group cage --test test.csv").out.split())
    assert "60 samples in 12 groups" in out
    assert "on 20 other samples" in out
    (row,) = pd.read_csv("out/summary.csv").to_dict("records")
    assert row["test_error_low"] <= row["test_error"] < 0.3 < row["test_error_high"]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("--neuron lif --neuron lif", "--neuron lif is given twice"),
        ("--neuron lif --neuron liff", "Did you mean 'lif'"),
        ("--hidden 3", "--hidden needs --method jin2007"),
        ("--folds 200", "too few for 200 folds"),
    ],
)
def test_mistakes_are_named_before_any_work(compare, line, told):
    done = compare(f"iris {line}")
    assert (done.status, told in done.err, Path("out").exists()) == (1, True, False)
