"""Draw the README's picture: a table, a signal and a chip, each with the default search."""

from dataclasses import replace
from pathlib import Path

import spikefront as sf
from spikefront import plots
from spikefront.plots.tolerance import tolerance_charts

CHIP = sf.Hardware(weight_bits=4, weight_mismatch=0.1)


def searched(name, method):
    data = sf.load_dataset(name)
    return sf.evolve(data.X_train, data.y_train, method).scored(data.X_test, data.y_test), data


def table(figure):
    front, _ = searched("wine", sf.SparseSearch())
    top, bottom = figure.subplots(2)
    plots.plot_front(front, top).set_title("wine: the best network of each size", size=11)
    plots.plot_network(front.classifiers[front.knee], bottom, style="outline")
    bottom.set_title("the network at the knee", size=11)


def signal(figure):
    front, data = searched("gestures", sf.SignalSearch(max_terminals=120))
    top, row = figure.add_subplot(), front.table.iloc[front.choose()]
    evidence = plots.plot_activity(front.chosen, data.X_test[:1], top)
    evidence.legend(loc="upper left", frameon=False, fontsize=9, labelspacing=0.1, borderpad=0)
    words = f"{row.terminals:.0f} terminals, {row.test_error:.0%} test error"
    top.set_title(f"gestures: {words}", size=11)


def chip(figure):
    curves = []
    for name, hardware, colour in (
        ("default search", None, plots.ORANGE),
        ("for the chip", CHIP, plots.BLUE),
    ):
        front, data = searched("digits", sf.SparseSearch(hardware=hardware))
        charts = tolerance_charts(front.chosen.tolerance(data.X_test, data.y_test))
        label = f"{name} ({front.chosen.network.n_connections} connections)"
        curves.append([(one, replace(one.series[-1], name=label, colour=colour)) for one in charts])
    for ax, (chart, usual), (_, aware) in zip(figure.subplots(2), *curves, strict=False):
        highest = max(*usual.y, *aware.y)
        error = replace(chart.y, title="test error", low=0, high=min(1, 1.25 * highest))
        replace(chart, y=error, series=[usual, aware]).draw(ax, loc="upper left", fontsize=9.5)
    figure.axes[0].set_title("digits, for 4 bits and 10% mismatch", size=11)
    figure.axes[0].get_legend().remove()


whole = plots.new_figure(figsize=(12.5, 6))
parts = {"Tables": table, "Signals and spike trains": signal, "Chips": chip}
for part, (title, draw) in zip(whole.subfigures(1, 3, wspace=0.04), parts.items(), strict=True):
    part.suptitle(title, size=15, weight="bold")
    draw(part)
plots.save(whole, Path(__file__).with_suffix(".png"))
