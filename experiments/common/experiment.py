"""The options and the output folder of an experiment script."""

import argparse
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any, NamedTuple, Self

import pandas as pd
from matplotlib.figure import Figure

import spikefront as sf


class Claim(NamedTuple):
    """A row of ``claims.csv``. `claim` states the rule, and `measured` comes from this run."""

    claim: str
    published: str
    measured: str
    holds: bool


def positive(text: str) -> int:
    """Read a whole number from 1, for argparse."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"it must be 1 or more, not {text}")
    return int(text)


def options(
    doc: str | None, neuron: str | None = "srm_alpha", jobs: bool = True
) -> argparse.ArgumentParser:
    """Return the options of every script; `neuron` is the default of ``--neuron``."""
    parser = argparse.ArgumentParser(
        description=doc, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    out = Path("results", Path(sys.argv[0]).stem)
    parser.add_argument("--out", type=Path, default=out, help="output folder (%(default)s)")
    parser.add_argument("--force", action="store_true", help="even if --out holds your own files")
    parser.add_argument("--quick", action="store_true", help="a tiny run, which proves no claim")
    if jobs:
        parser.add_argument("--jobs", type=positive, default=1, help="processes (%(default)s)")
    if neuron:
        parser.add_argument("--neuron", default=neuron, help="a name or a model file (%(default)s)")
    return parser


def formatted(table: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """Return those of `columns` that the table has as text, each with its heading and format."""
    return pd.DataFrame(
        {
            heading: table[name].map(style.format, na_action="ignore")
            for name, (heading, style) in columns.items()
            if name in table
        }
    )


class Experiment:
    """A script's options and its output. In a ``with`` block, bad input ends with one line."""

    def __init__(self, args: argparse.Namespace):
        self.args = args
        self.out: Path = args.out
        self.quick: bool = args.quick

    def __enter__(self) -> Self:
        try:
            self.out.mkdir(parents=True, exist_ok=True)
            self._claim_folder()
        except OSError as error:
            sys.exit(f"error: cannot make the folder {self.out}: {error.strerror}")
        # A run that fails must not leave the verdicts of an earlier one.
        (self.out / "claims.csv").unlink(missing_ok=True)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if isinstance(error, sf.SpikefrontError):
            sys.exit(f"error: {error}")

    def _claim_folder(self) -> None:
        """Refuse a folder whose tables or pictures no experiment wrote: they could be replaced."""
        mark, claims = self.out / ".spikefront-experiment", self.out / "claims.csv"
        header = ",".join(Claim._fields).encode()
        is_own = mark.exists() or (claims.is_file() and claims.read_bytes().startswith(header))
        others = sorted(one.name for one in self.out.iterdir() if one.suffix in (".csv", ".png"))
        if is_own or not others:
            mark.touch()
        elif not self.args.force:
            sys.exit(
                f"error: {self.out} holds other files, such as {others[0]}. Choose another --out, "
                "or add --force."
            )

    def table(self, name: str, table: pd.DataFrame, show: bool = False) -> None:
        """Write ``NAME.csv``, without the index."""
        table.to_csv(self.out / f"{name}.csv", index=False)
        if show:
            print(table.to_string(index=False, float_format="{:.4g}".format), end="\n\n")

    def markdown(self, name: str, table: pd.DataFrame) -> None:
        """Write ``NAME.md`` and print it: a table of the manual, whose cells are ready as text."""
        cells = table.astype(object).fillna("").to_numpy().tolist()
        rows: list[list[Any]] = [list(table), ["---"] * table.shape[1], *cells]
        text = "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)
        (self.out / f"{name}.md").write_text(text, encoding="utf-8")
        print(text)

    def figure(self, name: str, figure: Figure) -> None:
        """Write ``NAME.png``."""
        figure.savefig(self.out / f"{name}.png", dpi=40 if self.quick else 110)

    def claims(self, claims: Iterable[Claim]) -> None:
        """Write ``claims.csv`` and print the verdicts. A claim that fails is not an error."""
        table = pd.DataFrame(list(claims), columns=list(Claim._fields)).astype({"holds": bool})
        self.table("claims", table)
        for claim, published, measured, holds in table.itertuples(index=False):
            print(f"{'HOLDS' if holds else 'FAILS'}  {claim}")
            print(f"       published: {published}\n       measured:  {measured}")
        if self.quick:
            print("This was a quick run: its verdicts say nothing about the claims.")
        print(f"Wrote {self.out}")
