"""Run every jin2007_*.py script, each into a folder of its own, and gather their claims.

Runs that several scripts need are evolved once. The check on cancer1 runs if --tables is given.
"""

import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path

import pandas as pd
from common.jin2007 import Study, study_options

import spikefront as sf


def main(study: Study) -> None:
    sf.Neuron.load(study.args.neuron)  # A wrong model is reported once, not by every script.
    scripts = sorted(Path(__file__).parent.glob("jin2007_*.py"))
    names = [script.stem.removeprefix("jin2007_") for script in scripts]
    names = [name for name in names if name != "all" and (name != "cancer1" or study.args.tables)]
    claims, failed = {}, []
    for place, name in enumerate(names, start=1):
        print(f"\n[{place}/{len(names)}] {name}", flush=True)
        args = vars(study.args) | {"out": study.out / name, "store": study.store}
        with Study(Namespace(**args)) as part:
            try:
                import_module(f"jin2007_{name}").main(part)
            except sf.SpikefrontError as error:  # One missing table need not stop the rest.
                print(f"error: {error}", file=sys.stderr)
                failed.append(name)
            else:
                claims[name] = pd.read_csv(part.out / "claims.csv", dtype={"measured": str})
    if claims:
        table = pd.concat(own.assign(claim=f"{n}: " + own["claim"]) for n, own in claims.items())
        study.table("claims", table)
        print(f"\n{table['holds'].sum()} of {len(table)} claims hold: {study.out / 'claims.csv'}")
    if failed:
        raise sf.SpikefrontError(f"These did not run: {', '.join(failed)}.")


if __name__ == "__main__":
    parser = study_options(__doc__)
    parser.add_argument("--tables", type=Path, help="the folder of cancer1-train.csv and its test")
    with Study(parser.parse_args()) as study:
        main(study)
