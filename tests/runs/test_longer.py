"""A run goes on past its end, and workers keep what they have prepared."""

from dataclasses import replace

import pytest

import spikefront as sf
from spikefront.evolution import Search
from spikefront.runs import Run, RunFolder, Searches, Workers, read_front, searches


def finish(run, path):
    with RunFolder(run, path) as folder:
        return folder.evolve(Workers(jobs=1))


@pytest.fixture
def steps(monkeypatch):
    taken, step = [], Search.step
    monkeypatch.setattr(Search, "step", lambda search: taken.append(step(search)))
    return taken


@pytest.mark.parametrize(
    ("short", "n_steps"),
    [
        (sf.Jin2007(population_size=8, generations=3, n_hidden=2), 2),
        (sf.SparseSearch(population_size=3, generations=1, augment=False), 2),
        (sf.FuzzyMethod(population_size=2, generations=0, rules_per_class=1), 3),
    ],
    ids=["preset", "default", "fuzzy"],
)
def test_more_generations_end_as_one_longer_run(
    cancer, short, n_steps, steps, tmp_path, assert_same
):
    longer = Run(cancer, short.replace(generations=short.generations + 2))
    finish(Run(cancer, short), tmp_path / "parts")
    steps.clear()
    finish(longer, tmp_path / "parts")
    assert len(steps) == n_steps
    assert_same(read_front(tmp_path / "parts"), finish(longer, tmp_path / "whole"))
    for name in ("settings.json", "front.csv", "network.json"):
        assert (tmp_path / "parts" / name).read_text() == (tmp_path / "whole" / name).read_text()


def test_a_stalled_run_goes_on_only_with_more_patience(cancer, steps, tmp_path, assert_same):
    method = sf.SparseSearch(population_size=3, generations=30, patience=1, augment=False)
    stalled = finish(Run(cancer, method), tmp_path / "parts")
    steps.clear()
    assert_same(finish(Run(cancer, method.replace(generations=40)), tmp_path / "parts"), stalled)
    assert not steps
    patient = Run(cancer, method.replace(generations=40, patience=3))
    longer = finish(patient, tmp_path / "parts")
    assert len(steps) == len(longer.history) - len(stalled.history) > 0
    assert_same(longer, finish(patient, tmp_path / "whole"))


def test_a_crash_while_going_on_loses_nothing(run, method, tmp_path, monkeypatch, assert_same):
    first, longer = finish(run, tmp_path / "a"), replace(run, method=method.replace(generations=8))
    with monkeypatch.context() as patch:
        patch.delattr(Search, "step")
        with pytest.raises(AttributeError):
            finish(longer, tmp_path / "a")
    assert_same(read_front(tmp_path / "a"), first)
    assert_same(finish(longer, tmp_path / "a"), finish(longer, tmp_path / "b"))


@pytest.mark.usefixtures("short_slices")
def test_a_worker_prepares_the_samples_once(cancer, method, monkeypatch, assert_same):
    X, y, prepared, search = cancer.X_train, cancer.y_train, [], sf.Jin2007.search
    expected = [sf.evolve(X, y, method, seed) for seed in (0, 1)]
    monkeypatch.setattr(sf.Jin2007, "search", lambda *given: prepared.append(1) or search(*given))

    class OneWorker(Workers):
        def in_process(self, _):
            return False

        def as_completed(self, function, tasks, shared):
            yield from enumerate(function(*shared, task) for task in tasks)

    for front, own in zip(Searches(X, y, method, [0, 1]).run(OneWorker(1)), expected, strict=True):
        assert_same(front, own)
    assert len(prepared) == 1
    assert not vars(searches._PREPARED)
