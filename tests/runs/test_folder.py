import errno
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import spikefront as sf
from spikefront import files
from spikefront.errors import DataError, FormatError, LimitError, SpikefrontError
from spikefront.evolution import Search
from spikefront.runs import Run, RunFolder, Searches, Workers, read_front


def finish(run, path=None):
    with RunFolder(run, path) as folder:
        return folder.evolve(Workers(jobs=1))


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def interrupt(run, path, monkeypatch, steps):
    """Press Ctrl-C after so many generations; return the front so far."""
    step, left = Search.step, iter(range(steps))

    def counted(search):
        if next(left, None) is None:
            raise KeyboardInterrupt
        step(search)

    with monkeypatch.context() as patch, RunFolder(run, path) as folder:
        patch.setattr(Search, "step", counted)
        with pytest.raises(KeyboardInterrupt):
            folder.evolve(Workers(jobs=1))
        return folder.store_so_far()


def test_a_folder_holds_the_front_of_the_api(run, cancer, method, tmp_path, assert_same):
    expected = sf.evolve(cancer.X_train, cancer.y_train, method)
    expected = expected.scored(cancer.X_test, cancer.y_test)
    assert_same(finish(run, tmp_path), expected)
    assert_same(read_front(tmp_path), expected)
    rows = pd.read_csv(tmp_path / "front.csv")
    assert list(rows.columns[:3]) == ["connections", "train_error", "test_error"]
    for row in rows.itertuples():
        network = sf.load(tmp_path / row.file)
        assert network.sizes()["connections"] == row.connections
        assert network.measure(cancer.X_test, cancer.y_test)["error"] == pytest.approx(
            row.test_error
        )
    (chosen,) = rows["file"][rows["chosen"]]
    assert (tmp_path / chosen).read_bytes() == (tmp_path / "network.json").read_bytes()


def test_a_finished_run_is_read_and_its_lost_files_are_made_again(run, tmp_path, monkeypatch):
    finish(run, tmp_path)
    before = contents(tmp_path)
    (tmp_path / "front.csv").unlink()
    shutil.rmtree(tmp_path / "networks")
    (tmp_path / ".draft-00000000-front.json").write_text("{")
    monkeypatch.delattr(Search, "step")
    finish(replace(run, command="written another way"), tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("steps", [1, 10])
@pytest.mark.usefixtures("short_slices")
def test_ctrl_c_leaves_a_front_and_the_run_goes_on(run, tmp_path, monkeypatch, steps):
    run = replace(run, n_runs=2)
    so_far = interrupt(run, tmp_path / "broken", monkeypatch, steps)
    assert len(so_far.history) == steps
    assert len(pd.read_csv(tmp_path / "broken" / "front.csv")) == len(so_far)
    # It goes on from where it was: the 14 generations of both searches are bred once each.
    assert len(interrupt(run, tmp_path / "broken", monkeypatch, 13 - steps).history) == 13
    finish(run, tmp_path / "broken")
    finish(run, tmp_path / "whole")
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


@pytest.mark.parametrize("name", ["settings.json", "seed-0.json", "front.json", "front.csv"])
def test_a_run_goes_on_after_a_full_disk(run, tmp_path, monkeypatch, name):
    write = files.write_text

    def full(path, text):
        if path.name == name:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, text)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write_text", full)
        with pytest.raises(OSError, match="No space"):
            finish(run, tmp_path / "broken")
    finish(run, tmp_path / "broken")
    finish(run, tmp_path / "whole")
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


@pytest.mark.usefixtures("short_slices")
def test_the_default_search_goes_on_exactly(tmp_path, monkeypatch, assert_same):
    run = Run(sf.load_dataset("cancer"), sf.SparseSearch(population_size=3, generations=3))
    interrupt(run, tmp_path / "broken", monkeypatch, 2)
    assert_same(finish(run, tmp_path / "broken"), finish(run, tmp_path / "whole"))


def test_another_run_is_never_overwritten(run, cancer, method, tmp_path):
    finish(run, tmp_path)
    before = contents(tmp_path)
    edited = cancer.X_test.copy()
    edited.iloc[-1, -1] += 1
    for difference, changes in {
        "seed": {"seed": 1},
        "runs": {"n_runs": 2},
        "data": {"dataset": replace(cancer, X_test=edited)},
        "generations": {"method": method.replace(generations=5)},
        "neuron": {"method": method.replace(neuron="lif")},
        "method": {"method": sf.SparseSearch()},
    }.items():
        with pytest.raises(
            SpikefrontError, match=rf"another run, which differs in: {difference}\."
        ):
            RunFolder(replace(run, **changes), tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["front.csv", "settings.json", "notes.txt"])
def test_other_files_are_left_alone(run, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(SpikefrontError, match=name):
        RunFolder(run, tmp_path)
    with pytest.raises(SpikefrontError, match="is a file"):
        RunFolder(run, tmp_path / name)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_folder_in_use_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with RunFolder(run) as first:
        for path in first.path, None:
            with pytest.raises(SpikefrontError, match="in use by another process"):
                RunFolder(run, path)
        with RunFolder(replace(run, seed=1)) as second:
            assert second.path.name == "cancer-2"


def test_each_run_finds_its_own_default_folder(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    finish(run)
    finish(other := replace(run, seed=1))
    shutil.rmtree("runs/cancer")
    with RunFolder(other) as folder:
        assert (folder.path.as_posix(), folder.finished) == ("runs/cancer-2", True)


def test_a_run_that_cannot_start_leaves_nothing(run, cancer, tmp_path):
    three = cancer.y_train.where(cancer.y_train.index > 9, "third")
    for path in tmp_path / "new", tmp_path:  # A folder that was there stays.
        with pytest.raises(DataError, match="two classes"):
            finish(replace(run, dataset=replace(cancer, y_train=three)), path)
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("short_slices")
def test_a_checkpoint_of_another_run_is_refused(run, tmp_path, monkeypatch, method):
    other = replace(run, method=method.replace(n_hidden=3))
    interrupt(run, tmp_path / "a", monkeypatch, 1)
    interrupt(other, tmp_path / "b", monkeypatch, 1)
    shutil.copytree(tmp_path / "b/checkpoints", tmp_path / "a/checkpoints", dirs_exist_ok=True)
    with pytest.raises(FormatError, match=r"belongs to another run\. Delete it"):
        finish(run, tmp_path / "a")


def test_a_cut_off_front_is_made_again_beside_the_users_own_networks(run, tmp_path):
    finish(run, tmp_path)
    (tmp_path / "networks/000-pruned.json").write_text("mine")
    before = contents(tmp_path)
    (tmp_path / "front.json").write_text("{")
    with pytest.raises(FormatError, match=r"cut off.* Delete it to search again"):
        finish(run, tmp_path)
    (tmp_path / "front.json").unlink()
    finish(run, tmp_path)
    assert contents(tmp_path) == before


def test_other_versions_are_pointed_out(run, tmp_path):
    old = replace(run)
    old.settings["versions"]["deap"] = "0.1"
    finish(old, tmp_path)
    with pytest.warns(RuntimeWarning, match="begun with deap 0.1"):
        finish(run, tmp_path)


def test_settings_that_cannot_be_stored_or_run_are_refused(run, method, tmp_path):
    with pytest.raises(SpikefrontError, match="Python functions"):
        RunFolder(replace(run, method=method.replace(objectives=[len])), tmp_path / "run")
    assert not list(tmp_path.iterdir())
    with pytest.raises(LimitError):
        replace(run, n_runs=10**9)


def test_searches_need_no_folder(cancer, method, assert_same):
    X, y = cancer.X_train, cancer.y_train
    fronts = Searches(X, y, method, seeds=[5, 2]).run(Workers(jobs=1))
    for front, seed in zip(fronts, [5, 2], strict=True):
        assert_same(front, sf.evolve(X, y, method, seed))


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_just_works(run, tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, "no locks")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    monkeypatch.chdir(tmp_path)
    RunFolder(run)  # never closed, as after a kill
    finish(run)
    with RunFolder(replace(run, seed=5)) as other:
        assert sorted(Path("runs").iterdir()) == [Path("runs/cancer"), other.path]
    assert len(read_front("runs/cancer"))
