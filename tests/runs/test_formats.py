"""Files that release 0.1.0 wrote, for a run that was interrupted after its third generation.

A later release must still read them. If a format gets a new version, add a sample beside these.
"""

import json
import shutil
from pathlib import Path

import pytest

import spikefront as sf
from spikefront.errors import FormatError
from spikefront.runs import Run, RunFolder, Workers, read_front

SAMPLE = Path(__file__).parent / "samples" / "version_1"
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
