import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

import spikefront as sf
from spikefront.comparison import contenders
from spikefront.comparison.baselines import baseline_table

X, y = load_iris(return_X_y=True, as_frame=True)
compare = partial(sf.compare, folds=3, repeats=1, baselines=False, progress=False)
SHORT = sf.SparseSearch(generations=2, population_size=6, augment=False)
NEAREST = {"nearest": KNeighborsClassifier(1)}
NOTHING = {"nothing": DummyClassifier()}
AWKWARD = "[=50% $x_1$ & \\input{a}\n<b>"


@pytest.fixture(scope="module")
def found():
    noisy = SHORT.replace(hardware=sf.Hardware(weight_mismatch=0.3))
    methods = {"short": SHORT, "noisy": noisy, AWKWARD: DummyClassifier()}
    twin = sf.ParetoSpikingClassifier(generations=2, population_size=6, augment=False)
    return compare(X, y, methods | {"twin": twin, "linear": LogisticRegression(max_iter=1000)})


@pytest.fixture
def no_picture(monkeypatch):
    monkeypatch.setattr("spikefront.plots.write", lambda *_: None)


def test_errors_are_those_of_separate_fits_on_the_same_folds(found):
    errors = found.folds.pivot(index="fold", columns="method", values="error")
    scores = cross_val_score(LogisticRegression(max_iter=1000), X, y, cv=found.design.folds)
    assert errors["linear"].tolist() == pytest.approx(1 - scores)
    train, test = found.design.folds[2]
    rows = X.iloc[test], y[test]
    plain = sf.evolve(X.iloc[train], y[train], SHORT, seed=2).chosen
    assert errors["short"][2] == errors["twin"][2] == plain.measure(*rows)["error"]
    noisy = SHORT.replace(hardware={"weight_mismatch": 0.3})
    chosen = sf.evolve(X.iloc[train], y[train], noisy, seed=2).chosen
    curve = chosen.tolerance(*rows, seed=2).set_index("perturbation")["error"]
    assert errors["noisy"][2] == curve["hardware"] > curve["none"]


def test_a_learning_rule_is_trained_on_the_folds_that_are_given(tmp_path, no_picture):
    rule, sides = sf.SpikeProp(updates=3), [np.arange(150)[start::2] for start in (0, 1)]
    found = compare(X, y, {"rule": rule}, folds=[sides, sides[::-1]], by_row=True, out=tmp_path)
    own = rule.fit(X[1::2], y[1::2], seed=1)
    assert found.folds["error"][1] == own.measure(X[::2], y[::2])["error"]
    assert found.summary["connections"][0] == own.network.n_connections
    with pytest.raises(sf.SpikefrontError, match="test on samples that it trains on"):
        compare(X, y, {"rule": rule}, folds=[sides, (sides[0], sides[0])], by_row=True)


def test_it_says_what_is_noise_and_what_is_not(found):
    rows = found.summary.set_index("method")
    assert rows["verdict"][["twin", AWKWARD]].tolist() == ["within the noise", "higher"]
    assert rows["connections"]["linear"] == 12
    assert rows["ideal_error"].notna().tolist() == [False, True, False, False, False]
    assert "twin against short: the difference in error is within the noise." in str(found)
    assert "<b> is not clearly better than always naming the commonest class" in str(found)


def test_a_hypervolume_is_that_of_the_networks_that_training_picks(found):
    size, error = found.reference
    assert (size, error) == pytest.approx((1.1 * found.fronts["limit"].max(), 2 / 3))
    volumes = found.folds.set_index(["method", "fold"])["hypervolume"]
    falling = 0
    for key, steps in found.fronts.groupby(["method", "fold"]):
        best = sf.hypervolume(steps[["limit", "error"]], (size, error)) / (size * error)
        if steps["error"].is_monotonic_decreasing:
            falling += 1
            assert volumes[key] == pytest.approx(best)
        assert volumes[key] <= best + 1e-12
    assert 0 < falling < 9


def test_names_stay_text_in_every_file(found, tmp_path):
    found.save(tmp_path)
    name = r"{[=50\% \$x\_1\$ \& \textbackslash{}input\{a\} \textless{}b\textgreater{}} &"
    assert name in (tmp_path / "table.tex").read_text()
    assert pd.read_csv(tmp_path / "summary.csv")["method"][2] == AWKWARD
    assert (tmp_path / "fronts.png").stat().st_size > 10_000


def test_a_notebook_shows_a_small_table_and_a_picture(found):
    card = found._repr_html_()
    assert card.count("<table") == card.count("<img") == 1
    assert card.count(") †") == (found.summary["verdict"] == "within the noise").sum()
    assert "&lt;b&gt;" in card
    assert "<b>" not in card


def test_baselines_read_each_span_of_signals_and_events():
    rng, late = np.random.default_rng(0), np.arange(40) % 2
    series = [rng.normal(size=(2, length)) for length in rng.integers(12, 20, 40)]
    table = baseline_table(sf.Signals(series))
    first = series[3][0]
    whole = [first.mean(), first.std(), np.abs(np.diff(first)).mean()]
    assert table.iloc[3, 0:6:2].tolist() == pytest.approx(whole)
    assert table.iloc[3, 6] == pytest.approx(first[: (len(first) + 1) // 2].mean())
    # Each class has as many events, on the same channel.
    time_ms = (rng.uniform(0, 5, (40, 6)) + 5 * late[:, None]).ravel()
    events = sf.Events(np.arange(240) // 6, np.zeros(240), time_ms)
    found = compare(events, late, NOTHING, baselines=True, folds=2)
    assert found.summary["error"].tolist() == [0.5, 0, 0, 0]
    with pytest.raises(sf.SpikefrontError, match="'a' takes a table, but was given signals"):
        compare(series, late, {"a": SHORT})


def test_copies_and_groups_do_not_leak():
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(size=(80, 4)).repeat(4, axis=0), rng.integers(2, size=80).repeat(4)
    near, groups = rows + rng.normal(0, 0.01, rows.shape), np.arange(320) // 4

    def error(X, **options):
        return compare(X, labels, NEAREST, **options).summary["error"][0]

    assert max(error(rows, by_row=True), error(near)) < 0.1
    assert min(error(rows), error(near, groups=groups)) > 0.35


def test_baselines_converge_on_gaps_and_categories():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"soil": rng.choice(["clay", "sand", None], 60), "x": rng.normal(size=60)})
    table["x"] = table["x"].mask(rng.random(60) < 0.2)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        found = compare(table, table["soil"] == "clay", NOTHING, baselines=True, by_row=True)
    assert found.baselines == ("logistic regression", "MLP", "boosted trees")
    assert found.summary["error"][1:].max() < 0.1 < found.summary["error"][0]


def test_it_goes_on_after_ctrl_c_with_the_same_results_and_warnings(
    tmp_path, monkeypatch, no_picture
):
    methods, fit, calls = {"brief": MLPClassifier(max_iter=2)}, contenders.Ordinary.fit, []

    def stopping(self, data, fold, seed):
        calls.append(seed)
        with monkeypatch.context() as patch:
            if len(calls) == 3:  # within the MLP's loop, which catches it
                patch.setattr(MLPClassifier, "_backprop", interrupt)
            return fit(self, data, fold, seed)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(contenders.Ordinary, "fit", stopping)
    with pytest.raises(KeyboardInterrupt):
        compare(X, y, methods, out=tmp_path)
    results = []
    for out in (tmp_path, tmp_path, None):
        with pytest.warns(RuntimeWarning, match="brief: .*Maximum iterations"):
            results.append(compare(X, y, methods, out=out).folds["error"].tolist())
    assert calls == [0, 1, 2, 2, 0, 1, 2]
    assert results[0] == results[1] == results[2]


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path, no_picture):
    compare(X, y, NEAREST, out=tmp_path)
    before = (tmp_path / "summary.csv").read_bytes()
    for differing, arguments, options in (
        ("data", (X * 2, y, NEAREST), {}),
        ("methods", (X, y, {"nearest": KNeighborsClassifier(2)}), {}),
        ("folds", (X, y, NEAREST), {"folds": 4}),
    ):
        with pytest.raises(sf.SpikefrontError, match=f"comparison, which differs in: {differing}"):
            compare(*arguments, out=tmp_path, **options)
    with pytest.raises(sf.SpikefrontError, match="holds other files"):
        compare(X, y, NEAREST, out=tmp_path / "fits")
    assert (tmp_path / "summary.csv").read_bytes() == before


def test_worker_processes_give_the_same(found):
    apart = compare(X, y, {"short": SHORT}, jobs=2)
    assert apart.folds["error"].tolist() == found.folds["error"][:3].tolist()


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"methods": [SHORT]}, "Give each method a name"),
        ({"methods": {"a": "lif"}}, "'a' must be a method"),
        ({"methods": {"two": sf.Jin2007()}}, "two: .*classes"),
        ({"groups": [1, 2]}, "one value for each of 150"),
        ({"test": [3, 4]}, "True or False"),
        ({"methods": {"a": SHORT.replace(objectives=[lambda _: 1])}}, "cannot store"),
    ],
)
def test_bad_arguments_are_named_and_leave_no_folder(options, told, tmp_path):
    with pytest.raises(sf.SpikefrontError, match=told):
        compare(X, y, out=tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()
