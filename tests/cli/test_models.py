import re
from pathlib import Path

import pytest

from spikefront.equations import built_in_models
from spikefront.simulation.stock import StockFirstSpikes

ALPHA = built_in_models()["srm_alpha"].read_text()


def test_models_are_listed_with_their_kind(spikefront):
    rows = [line.split()[:2] for line in spikefront("models").out.splitlines()]
    assert {row[0] for row in rows if row} >= set(built_in_models())
    assert ["lif", "neuron"] in rows
    assert ["stdp", "synapse"] in rows


def test_a_neuron_is_measured_plotted_and_compared(spikefront):
    Path("mine.toml").write_text(ALPHA)
    done = spikefront("models", "check", "mine.toml")
    assert (done.status, done.err) == (0, "")
    # The alpha kernel peaks at its weight, so the firing weight is the threshold.
    assert re.search(r"firing weight: 10,", done.out)
    assert re.search(r"search: +inputs within [\d.]+ ms.*\ncost: +about [\d.]+ times", done.out)
    assert int(re.search(r"of ([\d,]+) spikes", done.out)[1].replace(",", "")) > 5000
    assert Path("mine-response.png").read_bytes().startswith(b"\x89PNG")


def test_backends_that_disagree_fail_the_check(spikefront, monkeypatch):
    stock = StockFirstSpikes.first_steps
    monkeypatch.setattr(StockFirstSpikes, "first_steps", lambda *arguments: stock(*arguments) + 1)
    monkeypatch.setattr("spikefront.plots.write", lambda *_: None)
    done = spikefront("models", "check", "srm_alpha")
    assert done.status == 1
    assert "agree on fewer than 99.9%" in done.err


def test_a_synapse_is_compared(spikefront):
    done = spikefront("models", "check", "stdp")
    assert done.status == 0
    assert int(re.search(r"of ([\d,]+) spikes", done.out)[1].replace(",", "")) > 100


@pytest.mark.parametrize(
    ("text", "message"),
    [(ALPHA.replace("threshold", "treshold"), "Did you mean 'threshold'"), ("[", "not valid TOML")],
)
def test_a_wrong_model_is_named_in_one_line(spikefront, text, message):
    Path("mine.toml").write_text(text)
    done = spikefront("models", "check", "mine.toml")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert done.err.startswith("error: mine.toml")
    assert message in done.err


def test_a_plot_replaces_only_an_earlier_one(spikefront, monkeypatch):
    monkeypatch.setattr("spikefront.cli.agreement.of_neuron", lambda _: (1, 1, ""))
    monkeypatch.setattr("spikefront.plots.write", lambda path, *_: path.write_text("a plot"))
    (mine := Path("srm_alpha-response.png")).write_text("mine")
    for _ in range(2):
        assert spikefront("models", "check", "srm_alpha").status == 0
    assert {path.name for path in Path().iterdir()} == {mine.name, "srm_alpha-response-2.png"}
    assert "--force" in spikefront("models", "check", "srm_alpha", "--out", mine).err
    assert mine.read_text() == "mine"
    spikefront("models", "check", "srm_alpha", "--force")
    assert mine.read_text() == "a plot"
