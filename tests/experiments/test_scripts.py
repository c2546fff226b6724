import pandas as pd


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
