"""The page: its text, and the data from which the browser draws the selected network."""

import base64
import hashlib
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from spikefront import __version__, files
from spikefront.data import Dataset
from spikefront.evolution import Front
from spikefront.plots import layout
from spikefront.plots.front import is_wide, runs_of, title
from spikefront.plots.names import weight_words
from spikefront.report.behaviour import Behaviour
from spikefront.report.diagram import diagram
from spikefront.report.rules import rule_base

_SCRIPTS = ("drawing", "front", "diagram", "behaviour", "rules", "page")
#: The measures that are shown beside the objectives, if the front has them.
_MEASURES = ("rules", "connections", "train_error", "test_error", "features")
_MOST_GENERATIONS = 400


def write_report(path: str | Path, front: Front, dataset: Dataset, command: str) -> None:
    """Write the report of a run, atomically.

    Parameters
    ----------
    path
        The HTML file.
    front
        The classifiers. Test errors are shown if it has been `Front.scored`.
    dataset
        Their training and test rows. The page holds the spikes of one row of each class.
    command
        What repeats the run.
    """
    chosen, knee, behaviour = front.choose(), front.knee, Behaviour(front, dataset)
    shown = [name for name in _MEASURES if name in front.table]
    columns = list(dict.fromkeys([*front.objectives[1:], *shown, front.objectives[0]]))
    heads = [title(name) for name in columns]
    rows = list(zip(*(_formatted(front.table[name]) for name in columns), strict=True))
    networks = []
    for row, (classifier, cells) in enumerate(zip(front.classifiers, rows, strict=True)):
        marks = " (chosen)" * (row == chosen) + " (knee)" * (row == knee)
        drawn, neurons = diagram(classifier)
        networks.append(
            {
                "title": f"Network {row}{marks} · {heads[0]}: {cells[0]}",
                "measures": list(zip(heads, cells, strict=True)),
                "diagram": drawn,
                "rules": rule_base(classifier),
                "confusion": behaviour.confusions(classifier, whole=row == chosen),
                "samples": behaviour.samples(classifier, neurons),
            }
        )
    data = {
        "chosen": chosen,
        "knee": knee,
        "classes": [str(label) for label in front.chosen.classes],
        "sampled": behaviour.sampled,
        "weight": weight_words(front.chosen),
        "targets": front.chosen.marks_ms,
        "radius": layout.RADIUS,
        "front": _front(front),
        "progress": _progress(front),
        "networks": networks,
    }
    page = _render(
        data=data,
        front=front,
        dataset=dataset,
        command=command,
        table={"heads": heads, "rows": rows},
        models=front.chosen.models,
    )
    # A file name that is not UTF-8 reaches Python with surrogates, which UTF-8 cannot hold.
    files.write_text(Path(path), page.encode(errors="replace").decode())


def _render(**values: Any) -> str:
    folder = resources.files("spikefront.report") / "templates"
    parts = [(folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS]
    script = "\n".join(['"use strict";', *parts])
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("spikefront.report"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates.get_template("report.html.j2").render(
        script=script,
        # The page's security policy lets this script run and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
        **values,
    )


def _formatted(column: "pd.Series[Any]") -> list[str]:
    is_error = column.name in ("train_error", "test_error")
    form = "{:.1%}" if is_error else "{:,}" if column.dtype.kind in "iu" else "{:.4g}"
    return [form.format(value) for value in column]


def _front(front: Front) -> dict[str, Any]:
    table, size = front.table, front.table[front.size]
    return {
        "title": title(front.size),
        "size": size.tolist(),
        "log": is_wide(size),
        "whole": size.dtype.kind in "iu",
        "train": table["train_error"].tolist(),
        "test": table["test_error"].tolist() if "test_error" in table else None,
    }


def _progress(front: Front) -> list[dict[str, Any]]:
    titles = {"fit": f"lowest {title(front.objectives[0])}", "front_size": "networks on the front"}
    history, panels = front.history, []
    for column in [name for name in titles if name in history and history["generation"].any()]:
        lines = []
        for run in runs_of(front):
            kept = np.linspace(0, len(run) - 1, min(len(run), _MOST_GENERATIONS)).astype(int)
            values = run[["generation", column]].to_numpy(float)[kept].round(6)
            lines.append(values[np.isfinite(values[:, 1])].tolist())
        panels.append(
            {
                "title": titles[column],
                "share": column == "fit" and front.objectives[0] == "train_error",
                "whole": column == "front_size",
                "last": int(history["generation"].max()),
                "runs": lines,
            }
        )
    return panels
