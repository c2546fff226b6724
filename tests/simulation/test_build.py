"""The cache of compiled kernels, and machines without a compiler."""

import shlex
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import spikefront as sf
from spikefront import files
from spikefront.simulation import build

SOURCE = 'extern "C" int answer() { return 42; }'


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIKEFRONT_CACHE", str(tmp_path / "my cache"))
    return files.cache_folder()


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """A compiler that notes each build, and dies with half a library while ``crash`` exists."""
    log, compiler = tmp_path / "builds", tmp_path / "my c++"
    compiler.write_text(f"""#!/bin/sh
for last; do :; done
case "$*" in *-shared*)
    echo >> '{log}'
    if [ -e '{tmp_path}/crash' ]; then echo half > "$last"; kill -9 $$; fi
esac
exec {shutil.which("c++")} "$@"
""")
    compiler.chmod(0o700)
    monkeypatch.setenv("CXX", shlex.quote(str(compiler)))
    return lambda: len(log.read_text())


def test_a_source_is_built_once(cache, builds):
    assert [build.load_library(SOURCE).answer() for _ in range(3)] == [42] * 3
    assert builds() == 1
    assert build.load_library(SOURCE.replace("42", "43")).answer() == 43


def test_concurrent_builds_leave_one_whole_library(cache):
    with ThreadPoolExecutor(4) as pool:
        assert [one.answer() for one in pool.map(build.load_library, [SOURCE] * 4)] == [42] * 4
    assert [path.suffix for path in cache.iterdir()] == [".so"]


def test_an_interrupted_build_leaves_nothing(cache, builds, tmp_path):
    (tmp_path / "crash").touch()
    with pytest.raises(build.CannotCompile):
        build.load_library(SOURCE)
    assert not list(cache.iterdir())
    (tmp_path / "crash").unlink()
    assert build.load_library(SOURCE).answer() == 42


def test_a_damaged_library_is_rebuilt_and_never_loaded(cache, builds, tmp_path, monkeypatch):
    build.load_library(SOURCE)
    (whole,) = cache.iterdir()
    (tmp_path / whole.name).write_bytes(whole.read_bytes()[:5000])
    monkeypatch.setenv("SPIKEFRONT_CACHE", str(tmp_path))
    assert build.load_library(SOURCE).answer() == 42
    assert builds() == 2


def test_a_cache_that_cannot_be_made_does_not_stop_a_build(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SPIKEFRONT_CACHE", str(tmp_path / "file" / "cache"))
    assert build.load_library(SOURCE).answer() == 42


@pytest.mark.parametrize(
    ("compiler", "duration_ms"), [("no-such-c++", 4.1), ("false", 4.2), (" ", 4.3)]
)
def test_brian2_stands_in_for_a_missing_compiler_and_says_so_once(
    monkeypatch, compiler, duration_ms
):
    monkeypatch.setenv("CXX", compiler)
    net = sf.Network(1, 0, 1, [0], [1], [20.0], [1.0])
    with pytest.warns(RuntimeWarning, match="Using stock Brian2.*Install g"):
        assert not sf.Simulator("srm_alpha", duration_ms).is_compiled
    with warnings.catch_warnings(action="error"):
        spikes = sf.Simulator("srm_alpha", duration_ms).first_spikes([net], [[0.0]])
    assert spikes.item() == pytest.approx(3.6)
