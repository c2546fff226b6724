"""The page. It holds every network as markup, and its script shows the selected one."""

import base64
import hashlib
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from spikefront import __version__, files
from spikefront.classifier.tolerance import in_words
from spikefront.data import Dataset
from spikefront.evolution import Front
from spikefront.plots import layout, memberships, style
from spikefront.plots.front import front_chart, progress_chart, title
from spikefront.plots.tolerance import tolerance_charts
from spikefront.report.behaviour import Behaviour

_SCRIPTS = ("activity", "page")
#: The measures that are shown beside the objectives, if the front has them.
_MEASURES = ("rules", "connections", "train_error", "test_error", "features")


def write_report(path: str | Path, front: Front, dataset: Dataset, command: str) -> None:
    """Write the report of a run, atomically.

    Parameters
    ----------
    path
        The HTML file.
    front
        The classifiers. Test errors are shown if it has been `Front.scored`.
    dataset
        Their training and test rows. The page holds none of them.
    command
        What repeats the run.
    """
    chosen, behaviour, history = front.choose(), Behaviour(front, dataset), front.history
    shown = [name for name in _MEASURES if name in front.table]
    columns = dict.fromkeys([*front.objectives[1:], *shown, front.objectives[0]])
    table = pd.DataFrame({title(name): _formatted(front.table[name]) for name in columns})
    networks = []
    for place, classifier in enumerate(front.classifiers):
        plan = layout.lay_out(classifier.network)
        # In reading order, which the arrow keys follow.
        neurons = sorted(plan.places, key=plan.places.__getitem__)
        networks.append(
            {
                "classifier": classifier,
                "marks": ["chosen"] * (place == chosen) + ["knee"] * (place == front.knee),
                "measures": table.iloc[place].to_dict(),
                "plan": plan,
                "neurons": neurons,
                "confusions": behaviour.confusions(classifier, whole=place == chosen),
                "samples": list(behaviour.samples(classifier, neurons)),
            }
        )
    searched = [name for name in ("fit", "front_size") if name in history]
    page = _render(
        front=front,
        dataset=dataset,
        command=command,
        networks=networks,
        sampled=[front.chosen.classes[label] for label in behaviour.typical],
        errors=front_chart(front),
        tolerance=tolerance_charts(front.tolerance) if len(front.tolerance) else [],
        progress=[progress_chart(front, name) for name in searched if history["generation"].any()],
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
    templates.globals |= {"layout": layout, "memberships": memberships, "style": style, "zip": zip}
    templates.filters |= {"in_words": in_words, "numbers": _numbers, "short": style.short}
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


def _numbers(*coordinates: Any) -> str:
    """Return points as SVG lists them, from all x and all y or from a table of both."""
    return " ".join(f"{value:.4g}" for value in np.column_stack(coordinates).ravel().tolist())
