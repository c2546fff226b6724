import io

import numpy as np
import pandas as pd
import pytest

import spikefront as sf
from spikefront.runs import Run, RunFolder, Workers, read_front
from spikefront.signals import method
from spikefront.signals.recipe import Recipe

pytestmark = pytest.mark.usefixtures("no_pictures")

QUICK = "--max-terminals 60 --effort 0.1 --jobs 1 --generations".split()  # noqa: SIM905
X, Y = sf.make_gestures(80)


@pytest.fixture(autouse=True)
def _no_race(monkeypatch):
    monkeypatch.setattr(method, "race", lambda *_: Recipe(frames=32))


def readings():
    sample, time = np.divmod(np.arange(80 * 60), 60)
    x, y = X.transpose(1, 0, 2).reshape(2, -1)
    return pd.DataFrame({"sample": sample + 100, "time": time, "x": x, "y": y, "class": Y[sample]})


def events():
    sample, channel, time = np.nonzero(np.hstack([X > 0.6, X < -0.6]))
    rows = {"sample": sample + 100, "channel": channel, "time_ms": time, "class": Y[sample]}
    return pd.DataFrame(rows)


@pytest.mark.parametrize("rows", [readings, events])
def test_a_file_is_searched_continued_and_predicted(spikefront, rows):
    rows().to_csv("moves.csv", index=False)
    rows().drop(columns="class").iloc[::-1, ::-1].to_csv("new.csv", index=False)
    assert "terminals, " in spikefront("evolve", "moves.csv", *QUICK, 1).out
    assert "Going on" in spikefront("evolve", "moves.csv", *QUICK, 2).err
    data = sf.load_dataset("moves.csv")
    search = sf.SignalSearch(max_terminals=60, effort=0.1, generations=2)
    chosen = sf.evolve(data.X_train, data.y_train, search).chosen
    assert read_front("runs/moves").chosen.to_dict() == chosen.to_dict()
    told = pd.read_csv(io.StringIO(spikefront("predict", "runs/moves", "new.csv").out))[::-1]
    assert told["sample"].tolist() == list(range(100, 180))
    every = sf.load_dataset("moves.csv", hold_out=False).X_train
    assert told["prediction"].tolist() == chosen.predict(every).tolist()
    assert (told["prediction"] == Y).mean() > 0.5


def test_a_run_knows_its_signals_in_any_file(tmp_path):
    search = sf.SignalSearch(max_terminals=60, effort=0.02, generations=0)
    for name, samples in (("a", X), ("b", X), ("c", X + (np.arange(60) == 59))):
        np.savez(name, X=samples, y=Y)
    with RunFolder(Run(sf.load_dataset("a.npz"), search), "run") as folder:
        folder.evolve(Workers(1))
    with RunFolder(Run(sf.load_dataset("b.npz"), search), "run") as folder:
        assert folder.finished
    with pytest.raises(sf.SpikefrontError, match="differs in: data"):
        RunFolder(Run(sf.load_dataset("c.npz"), search), "run")


def test_signals_are_compared(spikefront, monkeypatch):
    monkeypatch.setattr("spikefront.plots.write", lambda *_: None)
    np.savez("a", X=X, y=Y)
    options = "--folds 2 --repeats 1 --no-baselines --out out".split()  # noqa: SIM905
    assert "terminals" in spikefront("compare", "a.npz", *QUICK, 0, *options).out
    (row,) = pd.read_csv("out/summary.csv").itertuples()
    assert row.terminals <= 60
    assert row.error < 0.5


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (
            "evolve gestures --preset jin2007",
            "--preset jin2007 takes a table, but was given signals",
        ),
        ("fuzzy gestures", "spikefront fuzzy takes a table"),
        ("compare gestures --method fuzzy --out out", "--method fuzzy takes a table"),
        ("evolve iris --max-terminals 9", "--max-terminals needs the search for signals"),
    ],
)
def test_a_method_for_other_samples_is_refused(spikefront, words, told, tmp_path):
    done = spikefront(*words.split())
    assert (done.status, told in done.err, list(tmp_path.iterdir())) == (1, True, [])
