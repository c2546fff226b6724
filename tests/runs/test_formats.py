"""Files of each format version, as they were written. A later release must still read them.

If a format gets a new version, add a sample beside these.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import spikefront as sf
from spikefront.errors import FormatError
from spikefront.evolution import Search
from spikefront.runs import Run, RunFolder, Workers, read_front

#: A run that was interrupted after its third generation.
SAMPLE = Path(__file__).parent / "samples" / "version_1"
#: A made-up table with gaps and text, its networks with their predictions, and two killed runs.
PLOTS = SAMPLE.with_name("version_1_plots")
#: Networks for that table, of which one is noisy and for a chip, and a run of two generations.
SECOND = SAMPLE.with_name("version_2")
FILES = ["settings.json", "checkpoints/seed-0.json", "front.json", "network.json"]

pytestmark = pytest.mark.filterwarnings("ignore:.* was begun with")


def use(folder, cancer):
    sf.load(folder / "network.json")
    method = sf.Jin2007(population_size=4, generations=4, n_hidden=1)
    with RunFolder(Run(cancer, method), folder) as opened:
        return opened.evolve(Workers(jobs=1))


def test_stored_networks_have_the_errors_that_were_stored_with_them(cancer):
    front = read_front(SAMPLE)
    assert front.chosen.to_dict() == sf.load(SAMPLE / "network.json").to_dict()
    errors = [one.measure(cancer.X_test, cancer.y_test)["error"] for one in front.classifiers]
    assert errors == front.table["test_error"].tolist()


def test_the_stored_run_goes_on(cancer, tmp_path):
    front = use(shutil.copytree(SAMPLE, tmp_path / "run"), cancer)
    assert front.history["generation"].tolist() == [0, 1, 2, 3, 4]
    assert front.history[:3].equals(read_front(SAMPLE).history)


@pytest.mark.parametrize("name", ["evolved", "preset", "fuzzy"])
@pytest.mark.parametrize("folder", [PLOTS, SECOND], ids=["1", "2"])
def test_each_kind_of_network_predicts_what_it_did(folder, name, tmp_path):
    rows, then = pd.read_csv(PLOTS / "plots.csv"), pd.read_csv(folder / "predictions.csv")
    sf.load(folder / f"{name}.json").save(tmp_path / "again.json")
    for path in (folder / f"{name}.json", tmp_path / "again.json"):
        classifier = sf.load(path)
        assert classifier.predict(rows).tolist() == then[name].tolist()
        wet = classifier.predict_proba(rows)[:, 1]
        np.testing.assert_allclose(wet, then[f"{name}_wet"], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("evolved", sf.SparseSearch(population_size=4, generations=5)),
        ("fuzzy", sf.FuzzyMethod(population_size=4, generations=4)),
    ],
)
def test_a_killed_run_goes_on_from_its_networks(name, method, tmp_path, monkeypatch):
    folder = shutil.copytree(PLOTS / f"killed_{name}", tmp_path / "run")
    then = json.loads((folder / "checkpoints/seed-0.json").read_text())["state"]["history"]
    run = Run(sf.load_dataset(PLOTS / "plots.csv"), method)
    monkeypatch.delattr(Search, "initial")
    with RunFolder(run, folder) as opened:
        front = opened.evolve(Workers(jobs=1))
    assert front.history["fit"][:3].tolist() == [row["fit"] for row in then]
    assert front.history["generation"].tolist() == list(range(method.generations + 1))
    assert front.table["train_error"].min() < 0.25
    with pytest.raises(sf.SpikefrontError, match="differs in: generations"):
        RunFolder(Run(run.dataset, method.replace(generations=2)), folder)


def test_a_run_of_version_2_is_lengthened(tmp_path, monkeypatch):
    folder, then = shutil.copytree(SECOND / "run", tmp_path / "run"), read_front(SECOND / "run")
    method = sf.SparseSearch(population_size=4, generations=3, max_connections=8, augment=False)
    monkeypatch.delattr(Search, "initial")
    with RunFolder(Run(sf.load_dataset(PLOTS / "plots.csv"), method), folder) as opened:
        history = opened.evolve(Workers(jobs=1)).history
    assert len(history) == 4
    assert history[:3].equals(then.history)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut off"),
        (lambda text: json.dumps({**json.loads(text), "version": 99}), "newer spikefront"),
        (lambda text: json.dumps({**json.loads(text), "seed": 7}), "edited"),
    ],
    ids=["cut", "newer", "edited"],
)
def test_a_damaged_file_is_named(cancer, tmp_path, name, damage, message):
    folder = shutil.copytree(SAMPLE, tmp_path / "run")
    (folder / name).write_text(damage((folder / name).read_text()))
    with pytest.raises(FormatError, match=rf"{name}.*{message}"):
        use(folder, cancer)
