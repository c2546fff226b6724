import numpy as np
import pandas as pd
import pytest

import spikefront as sf
from spikefront import plots
from spikefront.data import Dataset
from spikefront.report import write_report
from spikefront.signals.classifier import MostEvidence, SignalClassifier
from spikefront.signals.encoders import BIAS, EventCoding


def drawn(plot, *arguments):
    ax = plot(*arguments, ax=plots.new_figure().add_subplot())
    ax.figure.draw_without_rendering()
    return ax


def test_the_panels_are_the_signal_the_spikes_and_the_evidence(gesture_front):
    front, X, _ = gesture_front
    classifier = front.chosen
    signal, raster, evidence = drawn(plots.plot_activity, classifier, X.sample(3)).figure.axes
    for line, readings in zip(signal.lines, X.sample(3), strict=True):
        assert np.corrcoef(line.get_ydata(), readings)[0, 1] == pytest.approx(-1)  # y runs down
    ((_, traces),) = classifier.traces(X[3])
    hidden = [one.get_positions() for one in raster.collections[-classifier.network.n_hidden :]]
    assert hidden == [own[~np.isnan(own)].tolist() for own in traces.spikes_ms]
    assert evidence.get_legend().texts[0].get_text() == classifier.predict(X[3])[0]
    costs = np.sort(classifier.costs(X[3])[:, 0])
    leads = (costs.mean() - costs) * classifier.readout.temperature * len(traces.time_ms)
    np.testing.assert_allclose([line.get_ydata()[-1] for line in evidence.lines], leads, atol=1e-4)


def test_the_other_plots_draw_a_signal_network(gesture_front):
    front, X, y = gesture_front
    assert drawn(plots.plot_potentials, front.chosen, X[0]).get_legend().texts[0].get_text() == "h1"
    assert len(drawn(plots.plot_spikes, front.chosen, X[0]).collections) > 1
    cells = drawn(plots.plot_confusion, front.chosen, X, y).texts
    assert sum(int(text.get_text()) for text in cells) == len(y)
    assert "terminals" in front.chosen._repr_html_()
    with pytest.raises(sf.SpikefrontError, match="Give one sample"):
        drawn(plots.plot_activity, front.chosen, X)


def test_events_and_a_network_with_no_hidden_neuron(tmp_path):
    """Each output counts the events of one channel."""
    inputs = [(0, "events"), (1, "events"), BIAS]
    classifier = SignalClassifier(
        classes=("A", "B"),
        coding=EventCoding(channels=("a", "b"), inputs=inputs, step_ms=2, n_steps=20, tail=0),
        duration_ms=20,
        dt_ms=1,
        neuron="lif",
        network=sf.Network(3, 0, 2, [0, 1], [3, 4], [1.0, 1.0], [0.0, 0.0]),
        readout=MostEvidence(priority=(0, 1), temperature=1),
    )
    times = np.random.default_rng(0).uniform(0, 40, 120)
    X = sf.Events(np.arange(20).repeat(6), ["a"] * 60 + ["b"] * 60, times)
    y = pd.Series(["A"] * 10 + ["B"] * 10)
    raster, evidence = drawn(plots.plot_activity, classifier, X[0]).figure.axes
    assert raster.collections[0].get_positions() == sorted(times[:6] // 2)
    assert [line.get_ydata()[-1] for line in evidence.lines] == [3, -3]

    front = sf.Front(
        [classifier], pd.DataFrame([classifier.sizes()]), ("train_error", "terminals"), 20
    )
    for n, verdicts in ((20, 2), (4, 0)):
        dataset = Dataset("events", X[:n], X[:0], y[:n], y[:0], ())
        write_report(tmp_path / "report.html", front.scored(X, y, "train"), dataset, "")
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert page.count("most evidence, 6 more than") == verdicts
    assert "No class has enough samples" in page
