"""``spikefront evolve`` and ``spikefront fuzzy``: from a data file to a run folder."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from spikefront.cli import summary
from spikefront.cli.console import note
from spikefront.cli.options import reading
from spikefront.cli.settings import add_settings, build_method, check_samples, given_settings
from spikefront.data import Dataset, load_dataset
from spikefront.evolution import PRESETS, Front, Method
from spikefront.fuzzy import FuzzyMethod
from spikefront.methods import DEFAULTS, default_method
from spikefront.runs import Run, RunFolder, Workers
from spikefront.runs.results import REPORT_NAME, pictures
from spikefront.runs.run import has_split
from spikefront.samples import noun

_GO_ON = "The same command goes on from the last checkpoint."


def evolve_settings(parser: ArgumentParser) -> None:
    """Add the options of `evolve`."""
    presets = [name for name in PRESETS if name]
    parser.add_argument("--preset", choices=presets, help="a paper's method, for two classes")
    add_settings(parser, DEFAULTS | {f"--preset {name}": PRESETS[name] for name in presets})


def evolve(args: Namespace) -> None:
    """Search with a preset, or else as suits the samples."""
    data = read_dataset(args)
    _search(data, PRESETS[args.preset] if args.preset else default_method(data.X_train), args)


def fuzzy_settings(parser: ArgumentParser) -> None:
    """Add the options of `fuzzy`."""
    add_settings(parser, {"spikefront fuzzy": FuzzyMethod})


def fuzzy(args: Namespace) -> None:
    """Search for fuzzy rule bases."""
    _search(read_dataset(args), FuzzyMethod, args)


def read_dataset(args: Namespace, hold_out: bool = True) -> Dataset:
    """Read the data as the options say."""
    return load_dataset(
        args.data,
        args.target,
        args.test,
        args.seed,
        args.keep,
        args.drop,
        group=args.group,
        by_row=args.by_row,
        hold_out=hold_out,
        label_case=args.label_case,
        na=args.na,
        **reading(args),
    )


def _search(dataset: Dataset, kind: type[Method], args: Namespace) -> None:
    check_samples(args, kind, dataset)
    method = build_method(kind, given_settings(args, kind), dataset)
    if start := getattr(args, "start_from", None):
        dataset = _doubting_tests(dataset, Path(start).expanduser())
    note(*dataset.notes)
    run = Run(dataset, method, args.seed, args.runs, args.command_line)
    with RunFolder(run, args.out) as folder:
        try:
            front = _finish(folder, args)
            _illustrate(folder, front)
        except KeyboardInterrupt:
            _stop(folder)
            raise
        except OSError as error:
            error.add_note(_GO_ON)
            raise
    if stalled := summary.early_end(front, method):
        note(*stalled)
    print(summary.describe(front, folder.path, dataset))


def _doubting_tests(dataset: Dataset, start: Path) -> Dataset:
    """Remark that given networks may know the test samples, unless their run had the same split."""
    folders = (start, start.parent, start.parent.parent)
    if not len(dataset.y_test) or any(has_split(folder, dataset) for folder in folders):
        return dataset
    remark = (
        f"If the networks of {start} were trained on any of these test {noun(dataset.X_test)}s, as "
        "with another --seed, the test error is too low."
    )
    held_out = f"{dataset.held_out} {remark}".strip()
    return replace(dataset, notes=(*dataset.notes, remark), held_out=held_out)


def _finish(folder: RunFolder, args: Namespace) -> Front:
    if folder.finished:
        note(f"{folder.path} already holds this run, finished.")
        return folder.evolve()
    note(
        f"Going on from the checkpoints in {folder.path}."
        if folder.begun
        else f"Writing to {folder.path}."
    )
    if args.scheduler:
        note(f"Connecting to {args.scheduler}.")
    with Workers(args.jobs, args.scheduler) as workers:
        return folder.evolve(workers, progress=True)


def _stop(folder: RunFolder) -> None:
    if (front := folder.store_so_far()) is not None:
        note(f"{folder.path} holds the best front so far. {_GO_ON}")
        note("Drawing its plots and report; press Ctrl-C again to skip them.")
        _illustrate(folder, front)


def _illustrate(folder: RunFolder, front: Front) -> None:
    def report(path: Path) -> None:
        from spikefront.report import write_report  # Slow to import; a finished folder has one.

        write_report(path, front, folder.run.dataset, folder.run.command)

    folder.write_missing({**pictures(front), REPORT_NAME: report})
