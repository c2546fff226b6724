import pandas as pd
import pytest


def test_quick_run_writes_numbers_and_claims(script, run_script, tmp_path):
    out = tmp_path / "out"
    run_script(script, "--quick", "--out", out)

    claims = pd.read_csv(out / "claims.csv", keep_default_na=False)
    assert list(claims) == ["claim", "published", "measured", "holds"]
    assert claims["holds"].dtype == bool
    assert claims["claim"].is_unique
    assert (claims["measured"] != "").all()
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
