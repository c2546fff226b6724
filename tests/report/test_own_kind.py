"""The plots and the report work for the manual's classifier with its own encoder and readout."""

import contextlib
import re
from pathlib import Path

import numpy as np
import pytest

import spikefront as sf
from spikefront import plots
from spikefront.report import write_report


@pytest.fixture(scope="module")
def bursts(tmp_path_factory):
    manual = (Path(__file__).parents[2] / "docs" / "extending.md").read_text(encoding="utf-8")
    code = re.findall(r"```python\n(.*?)```", manual.split("## A kind of classifier")[1], re.DOTALL)
    names = {"__name__": __name__, "np": np, "sf": sf, "data": sf.load_dataset("iris")}
    with contextlib.chdir(tmp_path_factory.mktemp("bursts")):
        exec("\n".join(code), names)
    return names["front"], names["data"]


def test_each_plot_draws_it(bursts):
    front, data = bursts
    classifier, row = front.chosen, data.X_test.iloc[0]

    def drawn(plot, *arguments):
        ax = plot(*arguments, ax=plots.new_figure().add_subplot())
        ax.figure.draw_without_rendering()
        return ax

    raster = drawn(plots.plot_spikes, classifier, row).collections
    assert [len(events.get_positions()) for events in raster[:4]] == np.ceil(row).tolist()
    assert len(drawn(plots.plot_potentials, classifier, row).get_legend().texts) == 4
    assert "burst 3" in [text.get_text() for text in drawn(plots.plot_network, classifier).texts]
    cells = drawn(plots.plot_confusion, classifier, data.X_test, data.y_test).texts
    assert sum(int(text.get_text()) for text in cells) == len(data.y_test)
    assert drawn(plots.plot_front, front).get_xlabel() == "search spikes"
    assert drawn(plots.plot_progress, front).get_ylabel() == "lowest search loss"


def test_the_report_shows_it(bursts, tmp_path):
    front, data = bursts
    write_report(tmp_path / "report.html", front, data, "")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "burst 3" in page
    assert page.count("A made-up row that is typical") == 3 * len(front)


def test_no_kind_is_asked_for():
    for part in ("plots", "report"):
        for path in (Path(sf.__file__).parent / part).rglob("*.*[y2]"):
            asked = r"isinstance\([^)]*(Coding|Classifier|Readout|Signals|Events)"
            asked += r"|\b(Coding|Readout)\.of|hasattr"
            assert not re.search(asked, path.read_text(encoding="utf-8")), path
