"""A front in a folder: ``front.json`` holds all of it, and the other files are made from that."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from spikefront import documents, files, loading  # noqa: F401 (makes every kind known)
from spikefront.classifier.classifier import Classifier, from_version_1
from spikefront.evolution import Front
from spikefront.runs.spreadsheets import write_csv


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    classifiers = list(map(from_version_1, stored["classifiers"]))
    return {**stored, "classifiers": classifiers, "tolerance": {}}


FRONT_FILE = documents.Format("spikefront front", (_from_version_1,))
FRONT_NAME = "front.json"

REPORT_NAME, RULES_NAME = "report.html", "rules.txt"
#: The files that are made from it, and so are out of date once a search goes on.
DERIVED = (
    "front.csv",
    "history.csv",
    "tolerance.csv",
    "tolerance.png",
    "network.json",
    *(f"networks/{'[0-9]' * digits}.json" for digits in (3, 4, 5)),
    "front.png",
    "network.png",
    REPORT_NAME,
    RULES_NAME,
)

#: Writes one file, given its path.
Writer = Callable[[Path], object]


def store_front(folder: Path, front: Front, finished: bool) -> None:
    """Write ``front.json``. `finished` is false for the best front so far."""
    content = {
        "finished": finished,
        "objectives": front.objectives,
        "n_rows": front.n_rows,
        "table": front.table.to_dict("list"),
        "history": front.history.to_dict("list"),
        "tolerance": front.tolerance.to_dict("list"),
        "classifiers": [classifier.to_dict() for classifier in front.classifiers],
    }
    FRONT_FILE.write(folder / FRONT_NAME, content)


def read_front(folder: str | Path) -> Front:
    """Return the front in a run folder, with its classifiers and the history of its search."""
    with FRONT_FILE.reading(Path(folder, FRONT_NAME)) as content:
        return Front(
            list(map(Classifier.of, content["classifiers"])),
            pd.DataFrame(content["table"]),
            tuple(content["objectives"]),
            content["n_rows"],
            pd.DataFrame(content["history"]),
            pd.DataFrame(content["tolerance"]),
        )


def is_finished(folder: Path) -> bool:
    """Whether a folder holds the front of a run that has ended."""
    if not (folder / FRONT_NAME).exists():
        return False
    with FRONT_FILE.reading(folder / FRONT_NAME) as content:
        return bool(content["finished"])


def reopen(folder: Path) -> None:
    """Make the front in a folder, if there is one, the best so far of a run that goes on."""
    if is_finished(folder):
        with FRONT_FILE.reading(folder / FRONT_NAME) as content:
            FRONT_FILE.write(folder / FRONT_NAME, {**content, "finished": False})


def network_names(count: int) -> list[str]:
    """Return the file of each network of a front, from its folder."""
    return [f"networks/{row:03}.json" for row in range(count)]


def listing(front: Front) -> pd.DataFrame:
    """Return the rows of ``front.csv``."""
    table, rows = front.table, front.table.index
    first = table.columns.intersection(["connections", "train_error", "test_error"])
    return table[[*first, *table.columns.drop(first)]].assign(
        chosen=rows == front.choose(), knee=rows == front.knee, file=network_names(len(front))
    )


def writers(front: Front) -> dict[str, Writer]:
    """Return what writes each table and network of a run folder, by the file's name."""
    saves = [classifier.save for classifier in front.classifiers]
    made: dict[str, Writer] = {
        "network.json": front.chosen.save,
        **dict(zip(network_names(len(front)), saves, strict=True)),
        "front.csv": partial(write_csv, table=listing(front)),
        "history.csv": partial(write_csv, table=front.history),
    }
    if len(front.tolerance):
        made["tolerance.csv"] = partial(write_csv, table=front.tolerance)
    if rules := front.chosen.rules:
        made[RULES_NAME] = partial(files.write_text, text=f"{rules}\n")
    return made


def pictures(front: Front) -> dict[str, Writer]:
    """Return what draws each picture of a run folder, by the file's name."""

    def draw(plot: str, subject: object, path: Path) -> None:
        from spikefront import plots  # Matplotlib is slow to import, and often not needed.

        plots.write(path, getattr(plots, plot), subject)

    curves = partial(draw, "plot_tolerance", front.tolerance)
    return {
        "front.png": partial(draw, "plot_front", front),
        "network.png": partial(draw, "plot_network", front.chosen),
    } | ({"tolerance.png": curves} if len(front.tolerance) else {})
