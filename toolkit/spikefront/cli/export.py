"""``spikefront export``."""

import sys
from argparse import Namespace

from spikefront import files
from spikefront.cli.console import note
from spikefront.cli.output import writing
from spikefront.cli.predict import network_file
from spikefront.errors import SpikefrontError
from spikefront.export import to_brian2, to_c
from spikefront.loading import load


def export(args: Namespace) -> None:
    """Write a network as source code."""
    source = network_file(args.network)
    text = {"brian2": to_brian2, "c": to_c}[args.to](load(source))
    if args.out is None:
        sys.stdout.write(text)
        return
    if args.out.exists() and args.out.samefile(source):
        raise SpikefrontError(f"{args.out} is the network itself. Choose another --out.")
    with writing(args.out, "export", args.force):
        files.write_text(args.out, text)
    note(f"Wrote {args.out}.")
