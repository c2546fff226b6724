"""A setting is declared once, and no interface ignores it."""

import json

import numpy as np
import pytest
from sklearn.datasets import load_iris

import spikefront as sf
from spikefront.cli import main
from spikefront.cli.options import build_parser

X, Y = load_iris(return_X_y=True)
TWO = X[50:], Y[50:]
SMALL = {"generations": 1, "population_size": 6}
PRESET = {"preset": "jin2007", **SMALL}


@pytest.mark.parametrize(
    ("method", "estimator", "command"),
    [
        (sf.SparseSearch, sf.ParetoSpikingClassifier, "evolve"),
        (sf.Jin2007, sf.ParetoSpikingClassifier, "evolve"),
        (sf.FuzzyMethod, sf.FuzzySpikingClassifier, "fuzzy"),
    ],
)
def test_each_field_is_a_parameter_and_an_option(method, estimator, command, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args([command, "--help"])
    shown = "".join(capsys.readouterr().out.split())
    for name in method.model_fields.keys() - {"name"}:
        meaning = method.model_fields[name].description
        assert name in estimator().get_params()
        assert meaning in estimator.__doc__
        assert "".join(meaning.split()) in shown


def test_options_of_each_form_reach_the_stored_run(tmp_path):
    options = "--no-augment --patience 3 --coding latency,mirror --dt-ms 0.05 --generations 0"
    assert main(["evolve", "iris", *options.split(), "--out", str(tmp_path / "a")]) == 0
    stored = json.loads((tmp_path / "a/settings.json").read_text())["method"]
    expected = {"augment": False, "patience": 3, "coding": ["latency", "mirror"], "dt_ms": 0.05}
    assert stored.items() >= expected.items()
    args = build_parser().parse_args(["fuzzy", "iris", "--design", "inhibitory=false,rule_hz=99"])
    assert sf.FuzzyMethod(design=args.design).design.rule_hz == 99


def test_the_preset_obeys_augment_and_refuses_what_it_lacks():
    sizes = [len(sf.Jin2007(augment=on).start(*TWO).task.labels) for on in (False, True)]
    assert sizes == [100, 2500]
    assert "search_error" in sf.ParetoSpikingClassifier(**PRESET, augment=True).fit(*TWO).front_
    for settings, name in ({**PRESET, "patience": 2}, "patience"), ({"n_hidden": 2}, "n_hidden"):
        with pytest.raises(sf.SpikefrontError, match=f"no setting {name}"):
            sf.ParetoSpikingClassifier(**settings).fit(*TWO)


@pytest.mark.parametrize(
    "model",
    [
        sf.ParetoSpikingClassifier(**SMALL, augment=False),
        sf.ParetoSpikingClassifier(**PRESET),
        sf.FuzzySpikingClassifier(),
    ],
    ids=["sparse", "preset", "fuzzy"],
)
def test_every_kind_scores_as_its_front_and_refuses_foreign_labels(model):
    model.fit(*TWO)
    for row, error in model.front_["train_error"].items():
        assert 1 - model.select(row).score(*TWO) == pytest.approx(error)
    assert (model.front_["train_loss"] >= 0).all()
    with pytest.raises(sf.SpikefrontError, match="none of the classes"):
        model.score(TWO[0], ["a"] * 100)
    network = model.network_
    model.classifier_ = model.classifier_.replace(
        network=network.replace(weight=0 * network.weight)
    )
    assert model.score(*TWO) == (0 if model.classifier_.silence_is_error else 0.5)


@pytest.mark.parametrize(
    "model",
    [sf.ParetoSpikingClassifier(generations=2), sf.FuzzySpikingClassifier()],
    ids=["sparse", "fuzzy"],
)
def test_heavier_rows_win_where_labels_disagree(model):
    rows, right = np.vstack([X[::2]] * 2), Y[::2]
    labels = np.append(right, (right + 1) % 3)
    for weights, expected in ([9.5, 0.1], right), ([0.1, 9.5], (right + 1) % 3):
        model.fit(rows, labels, sample_weight=np.repeat(weights, 75))
        assert model.score(X[::2], expected) > 0.85
    for wrong in ([1.0], [-1.0] * 150, [np.nan] * 150, [0] * 150):
        with pytest.raises(sf.SpikefrontError, match="weight"):
            model.fit(rows, labels, sample_weight=wrong)
