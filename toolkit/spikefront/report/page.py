"""The page. It holds every network as markup, and its script shows the selected one."""

import base64
import hashlib
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from spikefront import __version__, files
from spikefront.classifier.tolerance import in_words
from spikefront.data import Dataset
from spikefront.evolution import Front
from spikefront.plots import layout, memberships, style
from spikefront.plots.front import front_chart, marks, overview, progress_chart
from spikefront.plots.names import longest, shortened
from spikefront.plots.tolerance import tolerance_charts
from spikefront.report.behaviour import Behaviour
from spikefront.runs.results import network_names

_SCRIPTS = ("activity", "pointing", "page")
#: The room on a printed page for a diagram, and for the names on one side of it, in pixels.
_PRINTED_HEIGHT, _PRINTED_NAMES = 800, 170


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
    behaviour, history = Behaviour(front, dataset), front.history
    table = overview(front)
    networks: list[dict[str, Any]] = []
    each = front.classifiers, marks(front), network_names(len(front)), table.to_dict("records")
    for classifier, own_marks, file, measures in zip(*each, strict=True):
        plan, is_chosen = layout.lay_out(classifier.network), len(networks) == front.choose()
        # In reading order, which the arrow keys follow.
        neurons = sorted(plan.places, key=plan.places.__getitem__)
        networks.append(
            {
                "classifier": classifier,
                "title": " ".join([f"Network {len(networks)}", *(f"({m})" for m in own_marks)]),
                "marks": own_marks,
                "file": file,
                "measures": measures,
                "plan": plan,
                "neurons": neurons,
                "effects": behaviour.trials.effects(classifier, is_chosen),
                "confusions": behaviour.confusions(classifier, whole=is_chosen),
                "samples": list(behaviour.samples(classifier, neurons)),
            }
        )
    searched = [name for name in ("fit", "front_size") if name in history]
    page = _render(
        noun=front.chosen.coding.SAMPLE,
        front=front,
        dataset=dataset,
        command=command,
        networks=networks,
        chosen=front.choose(),
        guessing=behaviour.guessing,
        sampled=[front.chosen.classes[label] for label in behaviour.typical],
        errors=front_chart(front),
        tolerance=tolerance_charts(front.tolerance) if len(front.tolerance) else [],
        progress=[progress_chart(front, name) for name in searched if history["generation"].any()],
    )
    # A file name that is not UTF-8 reaches Python with surrogates, which UTF-8 cannot hold.
    files.write_text(Path(path), page.encode(errors="replace").decode())


def _render(noun: str, **values: Any) -> str:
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
    templates.globals["noun"] = noun
    templates.filters |= {
        "class_colour": style.class_colour,
        "in_words": in_words,
        "longest": longest,
        "numbers": _numbers,
        "printed_size": _printed_size,
        "shortened": shortened,
    }
    return templates.get_template("report.html.j2").render(
        script=script,
        # The page's security policy lets this script run and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
        **values,
    )


def _printed_size(captions: list[str], neurons: list[int]) -> float:
    """Return the largest font, in pixels, in which a column of wrapped names fits a page."""
    sizes, names = np.geomspace(11, 0.5, 40), [captions[neuron] for neuron in neurons]
    lines = np.ceil(style.LETTER * 1.15 * sizes * longest(names) / _PRINTED_NAMES)
    return float(sizes[np.argmax(1.15 * sizes * lines * len(names) <= _PRINTED_HEIGHT)].round(1))


def _numbers(*coordinates: Any) -> str:
    """Return points as SVG lists them, from all x and all y or from a table of both."""
    return " ".join(f"{value:.4g}" for value in np.column_stack(coordinates).ravel().tolist())
