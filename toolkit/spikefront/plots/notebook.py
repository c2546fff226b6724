"""What a notebook shows for a result: a line of text, a small table and a picture."""

import base64
import html
from collections.abc import Callable
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from spikefront.classifier import Classifier
from spikefront.evolution import Front
from spikefront.plots.front import marks, overview, plot_front, title
from spikefront.plots.memberships import plot_memberships
from spikefront.plots.names import shortened
from spikefront.plots.network import plot_network
from spikefront.plots.style import number, png
from spikefront.words import counted

_MOST_NETWORKS = 10
_MOST_CLASSES = 8
#: A network with more connections is drawn without their labels.
_MOST_LABELLED = 10


def card(heading: str, table: pd.DataFrame, plot: Callable[..., Axes]) -> str:
    """Return HTML with `table` and the picture of ``plot(ax=...)``. All text stays text."""
    picture, heading = base64.b64encode(png(plot)).decode(), html.escape(heading)
    # The classes keep MathJax from reading a name with dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{heading}</strong></p>'
        '<div style="display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start">'
        f"{table.to_html(border=0, header=table.shape[1] > 1)}"
        f'<img alt="{heading}" style="max-width:min(100%,36em);max-height:32em" '
        f'src="data:image/png;base64,{picture}"></div></div>'
    )


def classifier_card(classifier: Classifier) -> str:
    """Return a classifier's sizes, beside its network or the memberships of its rules."""
    classes = shortened(classifier.classes, 24)
    facts = {
        "classes": ", ".join(classes[:_MOST_CLASSES] + ["…"] * (len(classes) > _MOST_CLASSES)),
        "neuron": classifier.neuron.name,
        **{title(name): number(size, 5) for name, size in classifier.sizes().items()},
        **({"hardware": str(classifier.hardware)} if classifier.hardware else {}),
    }
    few = classifier.network.n_connections <= _MOST_LABELLED
    network = partial(plot_network, style="graph" if few else "outline")
    plot = plot_memberships if classifier.rules else network
    return card(type(classifier).__name__, pd.Series(facts).to_frame(), partial(plot, classifier))


def front_card(front: Front, chosen: int | None = None, name: str = "Front") -> str:
    """Return some networks of a front, with the knee and the one `chosen`, beside its plot."""
    table = overview(front)
    table[""] = [", ".join(own) for own in marks(front, chosen)]
    regular = table.index % -(-len(table) // _MOST_NETWORKS) == 0
    shown = table[regular | table[""].astype(bool) | (table.index == table.index[-1])]
    heading = f"{name}: {counted(len(table), 'network')}"
    heading += f", of which {len(shown)} are listed" * (len(shown) < len(table))
    return card(heading, shown, partial(plot_front, front, chosen=chosen))
