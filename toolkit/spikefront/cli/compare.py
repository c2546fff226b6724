"""``spikefront compare``."""

from argparse import ArgumentParser, Namespace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from spikefront import comparison
from spikefront.cli.console import note
from spikefront.cli.evolve import read_dataset
from spikefront.cli.settings import add_settings, build_method, check_samples, given_settings
from spikefront.comparison.summary import FILES
from spikefront.data import Dataset
from spikefront.errors import SpikefrontError
from spikefront.evolution import PRESETS, Method
from spikefront.fuzzy import FuzzyMethod
from spikefront.methods import DEFAULTS, default_method
from spikefront.samples import joined

_NAMED: dict[str, type[Method]] = {
    **{name: kind for name, kind in PRESETS.items() if name},
    "fuzzy": FuzzyMethod,
}
_NO_HARDWARE = "none"
_GO_ON = "The same command goes on from the fits that are done."


def compare_settings(parser: ArgumentParser) -> None:
    """Add the options of `compare`."""
    parser.epilog = (
        "Each --method is run with each --neuron on each --hardware, and set against the first. "
        f"--hardware {_NO_HARDWARE} stands for no limits."
    )
    parser.add_argument(
        "--method", choices=["default", *_NAMED], action="append", help="repeatable"
    )
    titled = DEFAULTS | {f"--method {name}": kind for name, kind in _NAMED.items()}
    add_settings(parser, titled, repeatable=("neuron", "hardware"))


def compare(args: Namespace) -> None:
    """Cross-validate each combination of the methods, neurons and hardware that were named."""
    data = read_dataset(args, hold_out=False)
    methods = _methods(args, data)
    note(*data.notes, f"Writing to {args.out}.")
    grouped = data.groups_train is not None and not args.by_row
    try:
        found = comparison.compare(
            joined(data.X_train, data.X_test),
            pd.concat([data.y_train, data.y_test]),
            methods,
            folds=args.folds,
            repeats=args.repeats,
            groups=pd.concat([data.groups_train, data.groups_test]) if grouped else None,
            by_row=not grouped,
            test=np.repeat([False, True], [len(data.y_train), len(data.y_test)]),
            baselines=not args.no_baselines,
            seed=args.seed,
            out=args.out,
            jobs=args.jobs,
            scheduler=args.scheduler,
        )
    except KeyboardInterrupt:
        note(_GO_ON)
        raise
    except OSError as error:
        error.add_note(_GO_ON)
        raise
    print(f"{found}\n\nIn {args.out}: {', '.join(FILES)}")


def _methods(args: Namespace, data: Dataset) -> dict[str, Method]:
    """Return each combination, under a name made of what tells it from the others."""
    kinds = args.method or ["default"]
    classes = {kind: _NAMED.get(kind, default_method(data.X_train)) for kind in kinds}
    for kind in classes.values():
        check_samples(args, kind, data)
    given = given_settings(args, *classes.values())
    lists = {"method": kinds, **{key: given.pop(key, [None]) for key in ("neuron", "hardware")}}
    for key, values in lists.items():
        if len(set(values)) < len(values):
            raise SpikefrontError(f"--{key} {max(values, key=values.count)} is given twice.")
    varied = [key for key, values in lists.items() if len(values) > 1]
    shown = varied or [key for key in ("neuron", "hardware") if lists[key][0]] or ["method"]
    methods = {}
    for values in product(*lists.values()):
        own = dict(zip(lists, values, strict=True))
        name = ", ".join(_short(own[key], lists[key], key) for key in shown)
        own["hardware"] = None if own["hardware"] == _NO_HARDWARE else own["hardware"]
        chosen = {key: value for key, value in own.items() if value is not None}
        methods[name] = build_method(classes[own["method"]], given | chosen, data)
    return methods


def _short(value: str, among: list[str], key: str) -> str:
    words = {("method", "default"): "default search", ("hardware", _NO_HARDWARE): "no limits"}
    stem = Path(value).stem
    is_unique = [Path(other).stem for other in among].count(stem) == 1
    return words.get((key, value), stem if is_unique else value)
