"""The scripts use the package as any user may, and hide nothing that a rival says."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parents[2] / "experiments").rglob("*.py"))
BANNED = {"mock", "unittest", "warnings", "pytest"}


def is_public(package, name):
    module = import_module(package)
    is_part = name in {
        path.parent.name for path in Path(module.__file__).parent.glob("*/__init__.py")
    }
    return hasattr(module, "__path__") and (name in module.__all__ or is_part)


def imports(nodes):
    """Yield the dotted path of each import, and the name that it gets."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name, alias.asname or alias.name) for alias in node.names)


def faults(source):
    nodes = list(ast.walk(ast.parse(source)))
    paths = {name: path for path, name in imports(nodes)}
    for path in paths.values():
        ours = path.startswith("spikefront.")
        if BANNED & set(path.split(".")) or (ours and not is_public(*path.rsplit(".", 1))):
            yield path
    # Brian2 is set up by assigning to its preferences.
    foreign = {name for name, path in paths.items() if path != "brian2"}
    for node in nodes:
        if isinstance(node, ast.Attribute) and not node.attr.endswith("__"):
            owner = ast.unparse(node.value)
            # A named tuple's two are public.
            hidden = node.attr.startswith("_") and node.attr not in ("_replace", "_fields")
            patched = isinstance(node.ctx, ast.Store) and owner.split(".")[0] in foreign
            package = paths.get(owner) in ("spikefront", "spikefront.plots")
            unlisted = package and not is_public(paths[owner], node.attr)
            if (hidden and owner != "self") or patched or unlisted:
                yield ast.unparse(node)
        sets = isinstance(node, ast.Call) and ast.unparse(node.func) == "setattr"
        if sets and ast.unparse(node.args[0]).split(".")[0] in foreign:
            yield ast.unparse(node)


def test_experiments_use_public_names_patch_nothing_and_silence_no_warning():
    found = {path.name: list(faults(path.read_text(encoding="utf-8"))) for path in SOURCES}
    assert len(found) > 20
    assert {name: own for name, own in found.items() if own} == {}


@pytest.mark.parametrize(
    "source",
    [
        "from spikefront.files import cache_folder",
        "import spikefront.files",
        "from spikefront.simulation import stock",
        "import spikefront as sf; sf.files",
        "model._using(0)",
        "import spikefront as sf; sf.Simulator.run_trains = None",
        "import spikefront as sf; setattr(sf.Simulator, 'run_trains', None)",
        "from unittest import mock",
        "import warnings",
    ],
)
def test_each_kind_of_fault_is_found(source):
    assert list(faults(source))
