"""A front in words, for the terminal."""

import shlex
from pathlib import Path

from spikefront.classifier.tolerance import in_words
from spikefront.data import Dataset
from spikefront.evolution import Front, Method
from spikefront.runs.results import REPORT_NAME, RULES_NAME, listing
from spikefront.samples import noun
from spikefront.words import counted

_MOST_ROWS = 40
_MOST_RULE_LINES = 60


def describe(front: Front, folder: Path, data: Dataset) -> str:
    """Return the front as a table, the chosen network's errors, and where its files are."""
    rows = listing(front)
    errors = [name for name in ("train_error", "test_error") if name in rows]
    sizes = rows.columns.intersection(["connections", "rules", "features"])
    table = rows[
        list(dict.fromkeys([*front.objectives[1:], *sizes, front.objectives[0], *errors, "file"]))
    ].copy()
    table[errors] = rows[errors].map("{:.1%}".format)
    table[""] = [
        ", ".join(mark for mark in ("chosen", "knee") if row[mark]) for _, row in rows.iterrows()
    ]
    regular = table.index % -(-len(table) // _MOST_ROWS) == 0
    shown = table[regular | rows["chosen"] | rows["knee"]]
    lines = shown.to_string(index=False, float_format="{:.4g}".format).splitlines()
    if len(shown) < len(table):
        lines.append(f"({len(shown)} of {len(table)} networks; front.csv has all)")
    chosen = rows.iloc[front.choose()]
    size = "terminal" if "terminals" in front.objectives else "connection"
    tested = _tested(chosen["test_error"], data) if "test_error" in rows else ""
    return "\n".join(
        [
            *map(str.rstrip, lines),
            "",
            *_rules(front, folder),
            f"Chosen on training {noun(data.X_train)}s alone: {counted(chosen[f'{size}s'], size)}, "
            f"{chosen['train_error']:.1%} error in training{tested}.",
            *filter(None, [data.held_out]),
            *_on_chips(front, data),
            f"Report:  {folder / REPORT_NAME}",
            f"Predict: spikefront predict {shlex.quote(str(folder / 'network.json'))} DATA",
        ]
    )


def early_end(front: Front, method: Method) -> list[str]:
    """Say so if more generations would change nothing."""
    if (last := front.history["generation"].max()) >= method.generations:
        return []
    return [
        f"The search ended at generation {last} of {method.generations}, because its front stood "
        "still. With a larger --patience it goes on."
    ]


def _tested(error: float, data: Dataset) -> str:
    low, high = data.test_interval(error)
    return f", {error:.1%} on test {noun(data.X_test)}s (95% interval {low:.1%} to {high:.1%})"


def _on_chips(front: Front, data: Dataset) -> list[str]:
    lines = [f"Hardware: {hardware}."] if (hardware := front.chosen.hardware) else []
    rows = "test" if "test_error" in front.table else "training"
    if len(front.tolerance):
        lines.append(f"Tolerance, on {rows} {noun(data.X_train)}s: {in_words(front.tolerance)}.")
    return lines


def _rules(front: Front, folder: Path) -> list[str]:
    if not (chosen := front.chosen).rules:
        return []
    lines = str(chosen.rules).splitlines()
    if len(lines) > _MOST_RULE_LINES:
        lines = [f"The {len(chosen.rules)} rules are in {folder / RULES_NAME}."]
    return [*lines, ""]
