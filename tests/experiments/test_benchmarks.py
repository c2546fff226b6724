import json
import pickle
from importlib import import_module

import numpy as np
import pandas as pd
import pytest


def test_fits_are_kept_and_only_what_is_outdated_is_made_again(run_script, tmp_path):
    def run(*more):
        methods = "--methods", "tree", "boosted", "neat"
        run_script("benchmark_accuracy", "--quick", "--out", tmp_path, *methods, *more)
        return pd.read_csv(tmp_path / "runs.csv").set_index("method")

    def edit(method, **changes):
        path = tmp_path / "quick-fits" / f"iris-0-{method}.json"
        path.parent.mkdir(exist_ok=True)
        fit = {"error": 0.5, "size": 5, "front": [[0, 0.5]], "given": {}, "seconds": 1}
        path.write_text(json.dumps(fit | changes))

    edit("neat", seconds=1e-6)
    edit("boosted")
    edit("tree", given={"most": 999})
    size = run().loc["default search", "size"]
    edit("ours", given={"neuron": "srm_alpha"})
    runs = run("--redo", "ours")

    assert runs.loc["default search", "size"] == size
    assert runs.loc[["neat-python", "boosted trees"], "error"].tolist() == [0.5, 0.5]
    assert runs.loc["decision tree", "error"] < 0.2
    assert runs.loc["decision tree", "size"] <= size
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert claims["holds"][claims["claim"].str.contains("10 times")].tolist() == [False]


def test_recorded_jobs_can_be_sent_to_the_process_of_brian2():
    script = import_module("benchmark_fuzzy")
    jobs = [script.spelled_out(job) for job, _ in script.Work("iris", quick=True).calls()]
    assert len({script.stage_of(job) for job in jobs}) > 1
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(jobs))[-1].inputs, jobs[-1].inputs)


def test_added_memory_is_that_of_the_work_alone():
    added_mb = import_module("common.machine").added_mb
    np.ones(20_000_000)  # An earlier, higher peak does not count.
    assert added_mb(lambda: np.ones(5_000_000)) == pytest.approx(40, abs=4)
    assert added_mb(lambda: None) < 2


@pytest.mark.parametrize(("single_ms", "precision"), [(1.0, "single"), (1.1, "double")])
def test_single_precision_counts_only_if_it_keeps_the_spikes(single_ms, precision):
    script = import_module("benchmark_simulator")

    def call(run, *_):
        single = run.__self__.precision == "single"
        return (np.array([single_ms]), 0.001) if single else (np.array([1.0]), 0.002)

    case = script.Case("srm_alpha", "sparse", quick=True)
    row, _ = script.time_brian2(case, {"numpy": call}, repeats=1)
    assert (row["precision"], row["brian2_ms"]) == (
        precision,
        {"single": 1, "double": 2}[precision],
    )
