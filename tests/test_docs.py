"""The examples in the manual run as written, each page in an empty folder."""

import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from spikefront.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("**/*.md"))]
BLOCK = re.compile(r"^```(python|console|toml|c)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.stem
)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            if "to_nir" in text:
                pytest.importorskip("nir")
            exec(compile(text, str(page), "exec"), namespace)
        elif language in ("toml", "c"):
            if name := re.match(r"(?:#|/\*) (\S+\.(toml|c))\b", text):
                Path(name[1]).write_text(text, "utf-8")
        elif "tutorial" in page.stem:  # Other pages' commands name files of the reader's own.
            for line in re.findall(r"^\$ spikefront (.*)", text, re.MULTILINE):
                assert main(shlex.split(line, comments=True)) == 0, line
    plt.close("all")
    assert namespace.keys() > {"__name__", "__builtins__"}
