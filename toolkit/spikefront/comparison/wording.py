"""A comparison as text and as LaTeX."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from spikefront.intervals import ALPHA
from spikefront.words import one_line

if TYPE_CHECKING:
    from spikefront.comparison.summary import Comparison

NOISE = "within the noise"

_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def cells(found: Comparison) -> pd.DataFrame:
    """Return the summary as a reader sees it, without the columns that would be empty."""
    rows = found.summary

    def column(name: str, form: str, factor: float = 1, ends: bool = False) -> list[str]:
        parts = rows.reindex(columns=[name, f"{name}_low", f"{name}_high"]).to_numpy(float) * factor
        pattern = f"{form} ({form} to {form})" if ends else form
        return ["" if pd.isna(own[0]) else pattern.format(*own) for own in parts]

    table = pd.DataFrame(
        {
            "method": list(map(one_line, rows["method"])),
            "error, %": column("error", "{:.1f}", 100, ends=True),
            "difference": column("difference", "{:+z.1f}", 100, ends=True),
            "ideal chip, %": column("ideal_error", "{:.1f}", 100),
            "test error, %": column("test_error", "{:.1f}", 100, ends=True),
            found.size: column(found.size, "{:,.1f}"),
            "spikes": column("spikes", "{:,.1f}"),
            "hypervolume": column("hypervolume", "{:.2f}", ends=True),
        }
    )
    return table.loc[:, (table != "").any()]


def sentences(found: Comparison) -> Iterator[str]:
    """Yield what the table shows, and then how it was measured."""
    design, rows, pairs = found.design, found.summary, found.differences
    first = rows["method"][0]
    for _, pair in pairs[pairs["against"] == first].iterrows():
        if pair["measure"] == "error" or pair["verdict"] != NOISE:
            yield _verdict(pair)
    for name in rows["method"][rows["error_high"] >= design.guess_error]:
        yield f"{one_line(name)} is not clearly better than always naming the commonest class."
    grouped = "" if design.groups is None else f" in {design.n_groups:,} groups, each kept whole"
    notes = [
        f"Means over {len(design.folds)} folds of {len(design.tested):,} samples{grouped}, with "
        "95% intervals that allow for the overlap of the folds.",
        f"The commonest class alone has {design.guess_error:.1%} error.",
    ]
    if len(found.fronts):
        size = found.reference[0]
        notes.append(f"Hypervolumes reach to that error and {size:,.1f} {found.size}.")
    if "ideal_error" in rows:
        notes.append("Where chips differ, the error is on new ones that no search has seen.")
    if design.final:
        notes.append(f"The test error is of one fit, on {len(design.final.test):,} other samples.")
    yield " ".join(notes)


def text(found: Comparison) -> str:
    """Return the table and the sentences, for a terminal."""
    table = cells(found)
    width = max(map(len, ["method", *table["method"]]))
    table = table.assign(method=table["method"].str.ljust(width))
    lines = table.rename(columns={"method": "method".ljust(width)}).to_string(index=False)
    *verdicts, notes = sentences(found)
    parts = [map(str.rstrip, lines.splitlines()), verdicts, textwrap.wrap(notes, 100)]
    return "\n\n".join(filter(None, map("\n".join, parts)))


def latex(found: Comparison) -> str:
    """Return a ``tabular`` in which names are set as they are written."""
    table = cells(found)
    header = [name.translate(_ESCAPES) for name in table.columns]
    body = table.replace("-", "$-$", regex=True)
    # In braces, since after a line's end LaTeX would read [ or * as an argument.
    body["method"] = [f"{{{name.translate(_ESCAPES)}}}" for name in table["method"]]
    note = []
    if (noise := found.summary["verdict"] == NOISE).any():
        body.loc[noise, "difference"] += r"$^\dagger$"
        note = [rf"\multicolumn{{{len(header)}}}{{l}}{{$^\dagger$ {NOISE}}} \\"]
    head, *rows = (" & ".join(row) + r" \\" for row in [header, *body.to_numpy()])
    *_, how = sentences(found)
    lines = [
        *(f"% {line}" for line in textwrap.wrap(f"{how} Needs the package booktabs.", 98)),
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        *(r"\toprule", head, r"\midrule", *rows, r"\bottomrule", *note),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _verdict(pair: Any) -> str:
    names = f"{one_line(pair['method'])} against {one_line(pair['against'])}"
    if pair["verdict"] == NOISE:
        many = " of so many comparisons" if pair["p"] < ALPHA else ""
        return f"{names}: the difference in error is {NOISE}{many}."
    amount = abs(pair["difference"])
    by = f"{100 * amount:.1f} points" if pair["measure"] == "error" else f"{amount:.2f}"
    return (
        f"{names}: the {pair['measure']} is {pair['verdict']} by {by} (p = {pair['p_holm']:.2g})."
    )
