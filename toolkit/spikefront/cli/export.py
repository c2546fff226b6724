"""``spikefront export``."""

import sys
from argparse import Namespace

from spikefront import files
from spikefront.classifier import Classifier
from spikefront.cli.console import note
from spikefront.cli.output import writing
from spikefront.cli.predict import network_file
from spikefront.errors import SpikefrontError
from spikefront.export import to_brian2, to_c, to_integer_c, to_pynn
from spikefront.export.graph import nir_file
from spikefront.loading import load


def export(args: Namespace) -> None:
    """Write a network for another tool."""
    if args.to != "c" and (args.integer or args.name is not None):
        raise SpikefrontError(f"--integer and --name are for --to c, not for --to {args.to}.")
    source = network_file(args.network)
    if args.out is None and args.to == "nir":
        raise SpikefrontError("A NIR graph is no text. Name its file with --out.")
    if args.out is None:
        sys.stdout.write(_text(args, load(source)))
        return
    if args.out.exists() and args.out.samefile(source):
        raise SpikefrontError(f"{args.out} is the network itself. Choose another --out.")
    classifier = load(source)
    data = nir_file(classifier) if args.to == "nir" else _text(args, classifier).encode()
    with writing(args.out, "export", args.force), files.replacing(args.out) as draft:
        draft.write_bytes(data)
    note(f"Wrote {args.out}.")


def _text(args: Namespace, classifier: Classifier) -> str:
    if args.integer:
        file = to_integer_c(classifier, args.name)
        note(str(file))
        return file.source
    if args.to == "c":
        return to_c(classifier, args.name)
    return {"brian2": to_brian2, "pynn": to_pynn}[args.to](classifier)
