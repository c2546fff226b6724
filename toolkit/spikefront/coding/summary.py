"""What a column held in training, and whether new rows are anything like it."""

from collections.abc import Collection, Sequence

import numpy as np
import pydantic
from numpy.typing import NDArray

from spikefront.records import Record

#: Rows that are all unknown are reported if ordinary ones would be so with less than this chance.
_CHANCE = 1e-4
#: "Far" in widths of the training range, for a few rows and for `_MANY_ROWS` or more.
_FAR_FOR_FEW, _FAR_FOR_MANY = 100, 5
_MANY_ROWS = 10
#: Values are also far if they are this many times nearer to 0 than the training range is.
_SHRUNK = 10


class ColumnSummary(Record):
    """One training column in outline."""

    #: Of a text column: the categories that have inputs, or had them before pruning.
    categories: tuple[str, ...] = ()
    #: Those of them with so few rows that they could be names.
    rare: tuple[str, ...] = ()
    #: Of a column of numbers: the least and the greatest, rounded.
    ends: tuple[float, float] | None = None
    #: The share of rows to expect with a missing value, or with no common category.
    unknown_share: float = pydantic.Field(ge=0, le=1)

    def keeping(self, read: Collection[str | None]) -> ColumnSummary:
        """Return this summary without the rare categories that no input reads."""
        if not self.rare:
            return self
        gone = set(self.rare).difference(read)
        return self.replace(
            categories=[one for one in self.categories if one not in gone],
            rare=[one for one in self.rare if one not in gone],
        )

    def about_categories(self, found: Sequence[str | None], n_rows: int) -> str | None:
        """Say what is wrong with rows that hold only these categories, if anything."""
        if not set(found).isdisjoint(self.categories) or not self._is_surprise(n_rows):
            return None
        if not (texts := [text for text in found if text is not None]):
            return self._about_no_values(n_rows)
        return f"holds none of the categories that the network knows, but {texts[0]!r:.40}"

    def about_numbers(self, values: NDArray[np.float64]) -> str | None:
        """Say what is wrong with rows that hold these numbers, if anything."""
        known = values[~np.isnan(values)]
        if not len(known) or self.ends is None:
            return self._about_no_values(len(values))
        low, high = self.ends
        if low <= 0 <= high:  # A change of unit leaves zeros as they are.
            known = known[known != 0]
        many = len(known) >= _MANY_ROWS
        reach = (high - low) * (_FAR_FOR_MANY if many else _FAR_FOR_FEW)
        far = (known < low - reach) | (known > high + reach)
        if many:
            far |= abs(known) < max(low, -high) / _SHRUNK
        if 2 * far.sum() <= len(known):
            return None
        return (
            f"holds values such as {known[far][0]:.6g}, far from the training range of "
            f"{low:.12g} to {high:.12g}"
        )

    def _about_no_values(self, n_rows: int) -> str | None:
        return "has no values" if n_rows >= _MANY_ROWS and self._is_surprise(n_rows) else None

    def _is_surprise(self, n_rows: int) -> bool:
        return n_rows > 1 and self.unknown_share**n_rows < _CHANCE
