"""The ``spikefront`` command. Each subcommand is a module, imported only when it runs."""

import shlex
import sys
from collections.abc import Sequence

from spikefront.cli.console import run_plainly
from spikefront.cli.options import build_parser, named_function

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, given without the program's name, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)

    def command() -> None:
        args = build_parser().parse_args(words or ["--help"])
        args.command_line = shlex.join(["spikefront", *words])
        named_function(args.runs_with)(args)

    return run_plainly(command)
