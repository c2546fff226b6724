import pandas as pd
import pytest

#: Verdicts that a quick run can decide, by words of their claims.
DECIDED = {
    "benchmark_accuracy": {"neat-python had at least 10 times": True},
    "benchmark_cores": {"fronts are the same": True},
    "benchmark_export": {"the toolkit's class": True, "fits an Uno": True},
    "benchmark_fuzzy": {"the same spike counts and weights": True},
    "benchmark_run": {"the same objectives": True},
    "benchmark_simulator": {"spikes on Brian2's step": True},
    "fuzzy_ablation": {"Without learning": True, "those set by class": True},
    "fuzzy_synapses": {"at its best rate": True, "peaks within": True, "is its negation": True},
    "fuzzy_xor": {
        "Each hidden neuron answers": True,
        "learns and stops, with inhibition": True,
        "There are negative updates": True,
        "There are no negative updates": False,
        "only with the rescue term": True,
        "modified rule with our margin reaches": True,
        "modified rule without our margin": False,
    },
}


def test_quick_run_writes_numbers_and_claims(script, run_script, tmp_path):
    out = tmp_path / "out"
    run_script(script, "--quick", "--out", out)

    claims = pd.read_csv(out / "claims.csv", keep_default_na=False)
    assert list(claims) == ["claim", "published", "measured", "holds"]
    assert claims["holds"].dtype == bool
    assert claims["claim"].is_unique
    assert (claims["measured"] != "").all()
    for words, holds in DECIDED.get(script, {}).items():
        assert set(claims["holds"][claims["claim"].str.contains(words, regex=False)]) == {holds}
    assert len(list(out.rglob("*.csv"))) > 1
    assert list(tmp_path.iterdir()) == [out]


def test_a_folder_with_the_users_tables_is_used_only_by_force(run_script, tmp_path):
    (mine := tmp_path / "claims.csv").write_text("policy,amount")
    with pytest.raises(SystemExit, match=r"such as claims\.csv.*--force"):
        run_script("learning_stdp", "--quick", "--out", tmp_path)
    assert mine.read_text() == "policy,amount"
    run_script("learning_stdp", "--quick", "--out", tmp_path, "--force")
    run_script("learning_stdp", "--quick", "--out", tmp_path)
    assert "holds" in pd.read_csv(mine)
