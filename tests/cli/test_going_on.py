import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("no_pictures")

QUICK = "evolve iris --population 4 --no-augment --jobs 1".split()  # noqa: SIM905


def test_more_generations_go_on_in_the_same_folder_until_the_search_stalls(spikefront, tmp_path):
    assert "stood still" not in spikefront(*QUICK, "--patience", 2, "--generations", 1).err
    done = spikefront(*QUICK, "--patience", 2, "--generations", 50)
    last = pd.read_csv("runs/iris/history.csv")["generation"].max()
    assert "Going on from the checkpoints in runs" in done.err
    assert f"ended at generation {last} of 50, because its front stood still" in done.err
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["iris"]


def test_a_start_that_may_know_the_test_rows_is_pointed_out(spikefront):
    spikefront(*QUICK, "--generations", 2)
    same, other = (
        spikefront(*QUICK, "--generations", 0, "--start-from", start, "--seed", seed)
        for start, seed in (("runs/iris", 0), ("runs/iris/network.json", 1))
    )
    assert (same.status, "too low" in same.out) == (0, False)
    assert (other.status, "the test error is too low" in other.out) == (0, True)
    first, second = (pd.read_csv(f"runs/{name}/front.csv") for name in ("iris", "iris-2"))
    assert second["search_loss"].min() <= first["search_loss"].min()
    assert "--start-from: Cannot read nowhere" in spikefront(*QUICK, "--start-from", "nowhere").err
