"""The commands and their options. Nothing heavy is imported here, so ``--help`` is instant."""

import argparse
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import spikefront

_DATA = (
    "a table, signals or events, as CSV, Excel, ARFF, Parquet, .ts or .npz; or one of: cancer, "
    "diabetes, digits, gestures, iris, wine"
)
_READING = "encoding header decimal quote form sample time channel time_axis".split()  # noqa: SIM905


class _Command(ArgumentParser):
    """A command that may add the settings of its methods, slow to import, once it is chosen."""

    #: The module and the function that add them.
    settings: str | None = None

    def parse_known_args(self, *given: Any, **named: Any) -> Any:
        if self.settings:
            named_function(self.settings)(self)
        return super().parse_known_args(*given, **named)


def named_function(name: str) -> Callable[[Any], None]:
    """Import a function of this package by its ``module:function``."""
    module, function = name.split(":")
    found: Callable[[Any], None] = getattr(import_module(f"spikefront.cli.{module}"), function)
    return found


def _whole(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) < 2**63):
            raise ArgumentTypeError(f"give a whole number from {least}, not {text!r}")
        return int(text)

    return read


def build_parser() -> ArgumentParser:
    """Return the parser. ``runs_with`` names the module and function of the chosen command."""
    parser = ArgumentParser(
        prog="spikefront",
        description="Find the smallest spiking networks that classify a table, signals or events.",
        epilog="Try: spikefront evolve iris",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {spikefront.__version__}")
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", required=True, parser_class=_Command
    )

    def command(name: str, runs_with: str, summary: str, **options: Any) -> _Command:
        sentence = f"{summary[0].upper()}{summary[1:]}."
        own = commands.add_parser(name, help=summary, description=sentence, **options)
        own.set_defaults(runs_with=runs_with)
        return own

    for name, summary in (
        ("evolve", "evolve a front of networks"),
        ("fuzzy", "find fuzzy spiking rule bases"),
    ):
        search = command(name, f"evolve:{name}", summary, usage="%(prog)s DATA [options]")
        search.settings = f"evolve:{name}_settings"
        _data_options(search, test="test rows (default: hold out a quarter of each class)")
        _run_options(search)

    compare = command(
        "compare",
        "compare:compare",
        "cross-validate neurons, hardware or methods beside ordinary classifiers",
        usage="%(prog)s DATA [--neuron A --neuron B ...] [options] --out DIR",
    )
    compare.settings = "compare:compare_settings"
    _data_options(compare, test="rows that stay out of the folds, for one more test")
    _comparison_options(compare)

    predict = command("predict", "predict:predict", "print the class of each sample, as CSV")
    _network_argument(predict)
    _file_options(predict)

    export = command("export", "export:export", "write a network for Brian2, C, PyNN or NIR")
    _network_argument(export)
    export.add_argument(
        "--to", choices=["brian2", "c", "pynn", "nir"], required=True, help="the kind of file"
    )
    export.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    export.add_argument("--integer", action="store_true", help="C with no floating point")
    export.add_argument("--name", metavar="PREFIX", help="begin every symbol of the C file so")
    _force_option(export, "export")

    models = command("models", "models:list_models", "list the built-in models, or check a file")
    check = models.add_subparsers(title="commands", metavar="[check FILE]").add_parser(
        "check",
        prog="spikefront models check",
        help="measure a model, plot its response and compare both backends on it",
    )
    check.set_defaults(runs_with="check:check")
    check.add_argument("file", metavar="FILE", help="a model file, or a built-in name")
    check.add_argument(
        "--out", type=Path, metavar="PICTURE", help="the plot (default: NAME-response.png)"
    )
    _force_option(check, "plot")
    return parser


def _force_option(parser: ArgumentParser, kind: str) -> None:
    text = f"replace a file even if it is not an earlier {kind}"
    parser.add_argument("--force", action="store_true", help=text)


def _network_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "network", type=Path, metavar="NETWORK_JSON", help="a saved network, or a run folder"
    )


def reading(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options that say how a file is written, as keywords of `load_dataset`."""
    return {name: getattr(args, name) for name in _READING}


def _file_options(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=_DATA)
    add = parser.add_argument_group("file (by default, worked out from its content)").add_argument
    add("--encoding", metavar="NAME", help="as in shift_jis or cp1250")
    add("--header", type=_whole(0), metavar="LINE", help="the line of column names; 0 for none")
    add("--decimal", choices=["point", "comma"], help="the decimal mark")
    add("--quote", choices=["double", "single", "none"], help="the marks around a cell")
    add = parser.add_argument_group(
        "signals (by default, found by the columns' names)"
    ).add_argument
    add(
        "--form",
        choices=["table", "wide", "long", "events"],
        help="what a row is: a sample's features, a series, one time of a sample, or an event",
    )
    add("--sample", metavar="COLUMN", action="append", help="names each row's sample; repeatable")
    add("--time", metavar="COLUMN", help="the time of each reading or event")
    add("--channel", metavar="COLUMN", action="append", help="names each row's channel; repeatable")
    add("--time-axis", type=int, choices=[1, 2], help="of an array X, counted from 0 (default: 2)")


def _data_options(parser: ArgumentParser, test: str) -> None:
    _file_options(parser)
    add = parser.add_argument_group("labels and test samples").add_argument
    add("--target", metavar="COLUMN", help="the label column (default: the last)")
    add("--test", metavar="FILE", help=test)
    for option, meaning in (
        ("--keep", "use a column that would be left out"),
        ("--drop", "leave out a column"),
    ):
        add(option, metavar="COLUMN", action="append", default=[], help=f"{meaning}; repeatable")
    add("--group", metavar="COLUMN", help="keep rows that share its value on one side of the split")
    add("--by-row", action="store_true", help="split rows with no regard to groups and copies")
    add("--label-case", choices=["keep", "merge"], help="whether labels a and A are two classes")
    add("--na", choices=["category", "missing"], help="what NA and null mean among words")


def _run_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("run").add_argument
    add("--runs", type=_whole(1), default=1, metavar="N", help="merge N searches (default: 1)")
    _work_options(add)
    add("--out", type=Path, metavar="DIR", help="the run folder (default: runs/DATA)")


def _comparison_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("comparison").add_argument
    add("--folds", type=_whole(2), default=5, metavar="N", help="in each repeat (default: 5)")
    add("--repeats", type=_whole(1), default=3, metavar="N", help="with new folds (default: 3)")
    add("--no-baselines", action="store_true", help="leave out the ordinary classifiers")
    _work_options(add)
    add("--out", type=Path, metavar="DIR", required=True, help="the folder for the results")


def _work_options(add: Callable[..., Any]) -> None:
    add("--seed", type=_whole(0), default=0, metavar="N", help="of split and search (default: 0)")
    add("--jobs", type=_whole(1), metavar="N", help="cores to use (default: all)")
    add("--scheduler", metavar="ADDRESS", help="run the searches on this Dask cluster")
