import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.text import Text

import spikefront as sf
from spikefront import plots
from spikefront.plots.activity import potential_of
from spikefront.plots.chart import Axis

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")


@pytest.fixture
def ax():
    return plots.new_figure().add_subplot()


def texts(ax):
    ax.figure.draw_without_rendering()
    return [text.get_text() for text in ax.findobj(Text)]


def lines(ax):
    return {line.get_label().split(":")[0]: line.get_xydata().tolist() for line in ax.lines}


def front_of(**more):
    table = pd.DataFrame({"connections": [1, 2, 3, 10], "train_error": [0.5, 0.3, 0.1, 0.05]})
    history = pd.DataFrame({"generation": [0, 1, 0], "fit": [0.4, 0.2, 0.3], "run": [0, 0, 1]})
    return sf.Front([None] * 4, table.assign(**more), ("train_error", "connections"), 999, history)


def test_front_shows_both_errors_the_knee_and_the_choice(ax):
    assert plots.plot_front(front_of(test_error=[0.6, 0.0, 0.2, 0.3]), ax) is ax
    assert lines(ax) == {
        "training": [[1, 0.5], [2, 0.3], [3, 0.1], [10, 0.05]],
        "test": [[1, 0.6], [2, 0.0], [3, 0.2], [10, 0.3]],
        "knee": [[3, 0.1]],
        "chosen": [[10, 0.05]],
    }


def test_front_without_test_rows(ax):
    assert "test" not in lines(plots.plot_front(front_of(), ax))


def test_progress_has_a_line_for_each_run(ax):
    assert list(lines(plots.plot_progress(front_of(), ax)).values()) == [
        [[0, 0.4], [1, 0.4], [1, 0.2]],
        [[0, 0.3]],
    ]


def test_tolerance_has_a_panel_for_each_perturbation(ax):
    points = [("none", 0, 0.1), ("bits", 8, 0.1), ("bits", 4, 0.3), ("mismatch", 0.05, 0.2)]
    plots.plot_tolerance(pd.DataFrame(points, columns=["perturbation", "level", "error"]), ax)
    bits, mismatch = ax.figure.axes
    assert [line.get_ydata().tolist() for line in bits.lines] == [[0.1, 0.1], [0.1, 0.3]]
    assert {"8", "4"} < set(texts(bits))
    assert {"5%", "as stored"} < set(texts(mismatch))


def test_level_progress_stays_clear_of_the_edge(ax):
    history = pd.DataFrame({"generation": [0, 1], "fit": [0.2, 0.1999]})
    limits = plots.plot_progress(replace(front_of(), history=history), ax).get_ylim()
    assert limits == pytest.approx((0, 0.21))


@pytest.mark.parametrize("size", [5, 25, 250])
def test_every_weight_and_delay_is_legible(random_classifier, tmp_path, size):
    data = sf.load_dataset("digits" if size > 25 else "wine")
    classifier, drawn = random_classifier(data.X_test[:60], data.y_test[:60], size), []
    plots.write(tmp_path / "a.svg", lambda ax: drawn.append(plots.plot_network(classifier, ax)))
    labels = [text for text in drawn[0].texts if "·" in text.get_text()]
    assert len(labels) == size
    assert sum(text.get_text().count("·") for text in labels) == classifier.network.n_terminals
    assert min(text.get_fontsize() for text in labels) >= 6
    boxes = [text.get_window_extent() for text in labels]
    assert all(box.count_overlaps(boxes[:place]) == 0 for place, box in enumerate(boxes))


@pytest.mark.parametrize("one_output", [False, True])
def test_names_are_drawn_as_written(awkward_table, random_classifier, one_output):
    X, y = awkward_table
    classifier = random_classifier(X, y, 26, one_output=one_output)
    classifier = classifier.replace(classes=("$\\frac$", "_hidden", "a\nb"))
    labels = y.map(dict(zip(sorted(set(y)), classifier.classes, strict=True)))
    for plot, *arguments in (
        (plots.plot_network,),
        (plots.plot_confusion, X, labels),
        (plots.plot_spikes, X.iloc[0]),
        (plots.plot_potentials, X.iloc[:1]),
    ):
        shown = " ".join(texts(plot(classifier, *arguments, ax=plots.new_figure().add_subplot())))
        assert all(name in shown for name in ("$\\frac$", "_hidden", "a b"))
    matrix = plots.plot_network(classifier, plots.new_figure().add_subplot(), style="matrix")
    assert any("$\\frac$" in text or text.startswith("cost $x^$") for text in texts(matrix))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.floats(-1e4, 1e4), st.floats(1e-2, 1e5))
def test_a_small_panel_has_two_ticks_or_more(low, span):
    assert len({text for _, text in Axis("", low, low + span).ticks(most=4)}) >= 2


def test_confusion_agrees_with_the_error(awkward_table, random_classifier, ax):
    X, y = awkward_table
    classifier = random_classifier(X, y, 5, one_output=True)
    classifier = classifier.replace(duration_ms=8)
    y = y.mask(y.index < 7, "new")
    plots.plot_confusion(classifier, X, y, ax)
    cells = {tuple(text.get_position()): int(text.get_text()) for text in ax.texts}
    measures = classifier.measure(X, y)
    assert sum(cells.values()) == 150
    assert sum(cells.get((i, i), 0) for i in range(3)) == round(150 * (1 - measures["error"]))
    assert sum(n for (x, _), n in cells.items() if x == 3) == round(150 * measures["silent"]) > 0
    assert sum(n for (_, row), n in cells.items() if row == 3) == 7


def test_spikes_are_those_of_the_prediction(awkward_table, random_classifier, ax):
    X, y = awkward_table
    classifier = random_classifier(X, y, 24)
    plots.plot_spikes(classifier, X.iloc[5], ax)
    inputs = classifier.coding.apply(X[5:6])
    outputs = classifier.simulator().first_spikes([classifier.network], inputs)[0, 0]
    drawn = [[*events.get_positions(), np.nan][0] for events in ax.collections]
    assert np.isfinite(outputs).any()
    np.testing.assert_allclose(drawn[-3:], outputs)
    np.testing.assert_allclose(drawn[: inputs.size], inputs[0], atol=0.0501)
    with pytest.raises(sf.SpikefrontError, match="one row"):
        plots.plot_spikes(classifier, X, ax)


def test_response_is_the_alpha_function(ax):
    plots.plot_response(sf.Simulator("srm_alpha"), ax)
    time, potential = ax.lines[4].get_data()
    np.testing.assert_allclose(potential, 9.9 * time / 11 * np.exp(1 - time / 11), rtol=1e-5)
    assert [len(line.get_xdata()) for line in ax.lines[1:8:2]] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("neuron", "title", "threshold"),
    [("srm_alpha", "v", 10), ("lif", "v (mV)", -50), ("adex", "v (mV)", -40.4)],
)
def test_thresholds_come_from_the_equations(neuron, title, threshold):
    potential = potential_of(sf.Neuron.load(neuron))
    assert (potential.title, potential.threshold) == (title, pytest.approx(threshold))


def test_a_moving_threshold_is_not_drawn():
    equations = "dv/dt = -v/ms : 1\ndh/dt = (1 - h)/ms : 1"
    potential = potential_of(sf.Neuron(equations=equations, on_input="v += w", threshold="h < v"))
    assert (potential.variable, potential.threshold) == ("v", None)


def test_a_failed_save_leaves_the_old_file(ax, tmp_path):
    plots.save(ax.figure, path := tmp_path / "plot.png")
    before = path.read_bytes()
    ax.set_title("$\\frac$")
    with pytest.raises(ValueError, match="frac"):
        plots.save(ax.figure, path)
    with pytest.raises(sf.SpikefrontError, match="picture format"):
        plots.save(ax.figure, tmp_path / "plot.txt")
    assert before.startswith(b"\x89PNG")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_pyplot_is_used_only_without_an_ax(tmp_path):
    program = """
import sys, matplotlib, pandas as pd, spikefront as sf
from spikefront import plots
table = pd.DataFrame({"connections": [1, 2], "train_error": [0.5, 0.1]})
front, settings = sf.Front([0, 0], table, ("train_error", "connections"), 9), matplotlib.rcParams
before = settings.copy()
plots.write("front.png", plots.plot_front, front)
assert "matplotlib.pyplot" not in sys.modules
assert all(settings[key] == before[key] for key in settings if key != "backend")
matplotlib.use("agg")
assert plots.plot_front(front) is sys.modules["matplotlib.pyplot"].gca()
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert (tmp_path / "front.png").exists()


def test_a_fuzzy_classifier_shows_its_spike_trains(awkward_table, awkward_fuzzy_front, ax):
    classifier, row = awkward_fuzzy_front.chosen, awkward_table[0][:1]
    counts = classifier.wired().spike_trains(classifier.coding.apply(row)).counts[0].tolist()
    plots.plot_spikes(classifier, row, ax)
    assert [len(events.get_positions()) for events in ax.collections[-len(counts) :]] == counts
    dots = plots.plot_potentials(classifier, row, plots.new_figure().add_subplot()).lines[1::2]
    assert [len(line.get_xdata()) for line in dots] == counts[-3:]
    assert max(counts[-3:]) > 1
    assert "r1" in texts(plots.plot_network(classifier, plots.new_figure().add_subplot()))


@pytest.mark.parametrize(
    ("plot", "words"),
    [
        (plots.plot_memberships, "no rules"),
        (plots.plot_tolerance, "classifier.tolerance"),
        (plots.plot_front, "Give a front"),
        (plots.plot_progress, "Give a front"),
    ],
)
def test_a_plot_of_the_wrong_thing_says_what_to_give(awkward_table, random_classifier, plot, words):
    with pytest.raises(sf.SpikefrontError, match=words):
        plot(random_classifier(*awkward_table))
