"""The NSGA-II loop on toy problems, and fronts."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spikefront.errors import SpikefrontError
from spikefront.evolution import Front, Nsga2, hypervolume, knee, non_dominated


class Distances:
    """A whole number that should be near each of some points. Multiples of 7 are unusable."""

    encode = decode = staticmethod(int)

    def __init__(self, *points):
        self.points = points

    def initial(self, size, rng):
        return rng.integers(20, 40, size).tolist()

    def vary(self, parents, rng):
        return (parents + rng.integers(-3, 4, len(parents))).tolist()

    def evaluate(self, genomes):
        x = np.array(genomes)[:, None]
        return np.where(x % 7 == 0, np.nan, np.abs(x - self.points))


def run(loop, generations):
    for _ in range(generations):
        loop.step()
    return loop


def genomes(individuals):
    return [one.genome for one in individuals]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(1, 4), st.integers(0, 25), st.integers(0, 10**6))
def test_non_dominated_follows_the_definition(n_objectives, n_points, seed):
    values, odds = [0, 1, 2, 3, np.nan], [0.24] * 4 + [0.04]
    points = np.random.default_rng(seed).choice(values, (n_points, n_objectives), p=odds)
    beaten = [((points <= row).all(1) & (points < row).any(1)).any() for row in points]
    assert non_dominated(points).tolist() == [
        not lost and not np.isnan(row).any() for lost, row in zip(beaten, points, strict=True)
    ]


@pytest.mark.parametrize("size", [1, 2, 3, 5, 13])
@pytest.mark.parametrize("points", [(5,), (5, 9), (5, 6, 9)])
def test_any_size_reaches_the_true_front_without_clones_or_nan(size, points):
    loop = run(Nsga2(Distances(*points), size, seed=0), 80)
    true = {x for x in range(points[0], points[-1] + 1) if x != 7}
    assert len(set(genomes(loop.population))) == size
    assert all(one.usable for one in loop.population)
    assert set(genomes(loop.front())) <= true
    assert len(loop.front()) == min(size, len(true))


def test_crowding_keeps_both_ends_of_the_front():
    front = genomes(run(Nsga2(Distances(1, 60), 4, seed=0), 150).front())
    assert (min(front), max(front)) == (1, 60)


def test_clones_fill_the_population_if_they_are_kept():
    loop = run(Nsga2(Distances(5, 6), 8, seed=0, keep_clones=True), 50)
    assert set(genomes(loop.population)) == {5, 6}


def test_a_child_wins_the_tie_against_its_parent():
    problem = Distances(0, 0)
    problem.initial, problem.vary = lambda *_: [3], lambda *_: [-3]
    assert genomes(run(Nsga2(problem, 1, seed=0), 2).population) == [-3]


@pytest.mark.parametrize("survival", ["truncation", "tournament"])
def test_a_population_without_a_usable_genome_goes_on(survival):
    problem = Distances(5, 9)
    problem.initial = lambda size, rng: [14] * size
    loop = run(Nsga2(problem, 6, seed=0, survival=survival), 1)
    assert (loop.front(), len(loop.population)) == ([], 6)
    assert run(loop, 5).front()


@pytest.mark.parametrize("survival", ["truncation", "tournament"])
@pytest.mark.parametrize("stop", [0, 1, 4])
def test_a_restored_run_goes_on_exactly(survival, stop):
    whole, first, second = (Nsga2(Distances(5, 9, 30), 7, 3, survival=survival) for _ in range(3))
    before = random.getstate()
    second.restore(json.loads(json.dumps(run(first, stop).state(), allow_nan=False)))
    assert run(second, 8 - stop).state() == run(whole, 8).state()
    assert random.getstate() == before


def front_of(connections, errors):
    table = pd.DataFrame({"connections": connections, "train_error": errors})
    table["test_error"] = table["train_error"].to_numpy()[::-1]
    return Front(connections, table, ("train_error", "connections"), n_rows=100)


def test_the_choice_is_the_smallest_within_one_standard_error_and_ignores_test_rows():
    front = front_of([1, 3, 5, 9], [0.4, 0.14, 0.125, 0.1])
    assert (front.chosen, front.knee) == (5, 1)
    assert (front.choose(max_connections=4), front.choose(max_error=0.1)) == (1, 3)
    for limit, words in (
        ({"max_connections": 0}, "least is 1"),
        ({"max_test_error": 1}, "Unknown"),
    ):
        with pytest.raises(SpikefrontError, match=words):
            front.choose(**limit)


def test_merged_fronts_keep_what_no_run_beats():
    merged = Front.merged([front_of([1, 4], [0.4, 0.2]), front_of([1, 3, 6], [0.4, 0.2, 0.1])])
    assert merged.classifiers == merged.table["connections"].tolist() == [1, 3, 6]
    assert merged.table["run"].tolist() == [0, 1, 1]


@pytest.mark.filterwarnings("error")
def test_knee_and_hypervolume():
    assert (knee([5], [0.1]), knee([9, 2, 3, 1], [0.1, 0.15, 0.6, 0.5])) == (0, 1)
    assert hypervolume([[1, 3], [2, 1], [3, 3], [9, 0]], (4, 4)) == 7
