"""Choose a table's features."""

from collections.abc import Collection
from typing import Any, NamedTuple, Self

import pandas as pd

from spikefront.data.cells import is_number
from spikefront.data.columns import StrayWordError, as_numbers, as_text, category_words, is_numeric
from spikefront.data.identifiers import grouping, is_identifier, may_identify, reason_to_leave
from spikefront.data.names import is_made_up
from spikefront.data.table import Table
from spikefront.errors import DataError
from spikefront.records import several
from spikefront.words import listed

_FEWEST_COPIED_ROWS = 20


class Roles(NamedTuple):
    """The columns that options name."""

    label: int | None = None
    keep: frozenset[int] = frozenset()
    drop: frozenset[int] = frozenset()
    group: int | None = None

    @classmethod
    def named(
        cls,
        table: Table,
        target: str | None,
        keep: Collection[str],
        drop: Collection[str],
        group: str | None,
    ) -> Self:
        """Find the columns of the options in a table."""
        label, ties = (None if name is None else table.chosen(name) for name in (target, group))
        kept, dropped = (frozenset(map(table.chosen, several(names))) for names in (keep, drop))
        return cls(label, kept, dropped, ties)

    def check(self, table: Table, label: int) -> None:
        """Refuse two roles for one column."""
        if clash := self.drop & self.keep | {label} & {*self.drop, self.group}:
            raise DataError(f"The options give the column {table.names[min(clash)]!r} two roles.")


def choose_features(
    table: Table, frame: pd.DataFrame, roles: Roles
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Return the features and the identifiers among the columns of `frame`, and notes."""
    _, keep, drop, group = roles
    notes = [f"Left out as asked: {listed(table.names[i] for i in sorted(drop))}."] if drop else []
    features, ids, empty = {}, {}, []
    for i in (positions := list(map(int, frame.columns))):
        name = table.names[i]
        identifies = i == group or (i not in keep and is_identifier(name, frame, i))
        if identifies and group in (None, i):
            ids[name] = as_text(frame[i], category_words(frame[i], table.reading.na))
        if i in drop or (is_made_up(name) and not frame[i].count()):  # as after a stray delimiter
            continue
        table.position(name)  # refuses a name that two columns share
        if identifies and i not in keep:
            notes.append(f"Left out {name!r}: identifiers. Use --keep to keep it.")
        elif not (column := _typed(table, frame[i], i in keep)).count():
            empty.append(name)
        elif i not in keep and (reason := reason_to_leave(table, column, i == positions[0])):
            notes.append(f"Left out {name!r}: {reason}. Use --keep to keep it.")
        else:
            features[name] = column
            if i not in keep and may_identify(name, column):
                notes.append(f"Kept {name!r}. If it holds identifiers, use --group or --drop.")
    if empty:
        notes.append(f"Left out for having no values: {listed(empty)}.")
    if not features:
        raise DataError(" ".join([f"{table.name} has no features beside its label.", *notes]))
    return pd.DataFrame(features, copy=False), pd.DataFrame(grouping(ids), frame.index), notes


def copies_of_label(X: pd.DataFrame, y: pd.Series[Any]) -> list[str]:
    """Return a note on features that have one value for each class, as a class's number has."""
    classes = pd.factorize(y)[0]
    # Values are numbered as they appear, so a copy has the same numbers. Its start shows most.
    copies = [
        name
        for name, column in X.items()
        if len(y) >= _FEWEST_COPIED_ROWS
        and all((pd.factorize(column.iloc[:n])[0] == classes[:n]).all() for n in (100, len(y)))
    ]
    advice = "If it restates the label, leave it out with --drop."
    return [f"Kept {name!r}, which has one value for each class. {advice}" for name in copies]


def _typed(table: Table, column: pd.Series[Any], is_kept: bool) -> pd.Series[Any]:
    if is_numeric(column):
        try:
            return as_numbers(table, column, " Or use --keep to read categories, or --drop.")
        except StrayWordError:
            if not is_kept:
                raise
    text = as_text(column, category_words(column, table.reading.na))
    # Were its only words held out, the training rows of a plain column would pass for numbers.
    return text.astype("category" if any(map(is_number, text.dropna().unique())) else object)
