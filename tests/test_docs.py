"""The `karyoflow` commands and the Python in the manual run as they are shown."""

import re
import shlex
import shutil
import sys
from glob import glob
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest

from runs import karyoflow

pytestmark = pytest.mark.usefixtures("brief_training")

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
DEMO = ["demo", "--outdir", "demo"]  # The fixture `demo_outdir` has run this command.


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "bash")).replace("\\\n", " ").splitlines()
    shown = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("karyoflow ")]
    return [command for command in shown if command != DEMO]


@pytest.fixture(scope="module")
def desk(demo_outdir, planted_result, tmp_path_factory):
    """A folder with the demo, and with something under each name that stands for a reader's own file."""
    folder = tmp_path_factory.mktemp("desk")
    shutil.copytree(demo_outdir, folder / "demo")
    (folder / "cells").symlink_to(demo_outdir / "input" / "cells")
    (folder / "genome.fa").symlink_to(demo_outdir / "input" / "genome.fa")
    shutil.copytree(demo_outdir / "demo", folder / "run1" / "demo")
    shutil.copytree(planted_result.result.parent, folder / "run2" / "planted")
    rng = np.random.default_rng(0)
    expression = rng.poisson(rng.gamma(1, 5, (200, 8)).repeat(10, axis=1))
    pd.DataFrame(expression).add_prefix("cell").to_csv(folder / "genes.tsv.gz", sep="\t")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_commands(page, desk, monkeypatch):
    monkeypatch.chdir(desk)
    for command in commands(page):
        arguments = [path for word in command for path in (sorted(glob(word)) or [word])]  # noqa: PTH207
        karyoflow(*arguments)
        for flag in {"-o", "--out", "--outdir"}.intersection(arguments):
            assert Path(arguments[arguments.index(flag) + 1]).exists(), command


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python(page, desk, monkeypatch):
    monkeypatch.chdir(desk)
    # scgenome imports UMAP, which compiles for most of a minute, and which no example uses.
    monkeypatch.setitem(sys.modules, "umap", ModuleType("umap"))
    names = {}
    exec("".join(blocks(page, "python")), names)
    assert names["again"].uns["clones"]["cells"].tolist() == names["result"].uns["clones"]["cells"].tolist()
    assert not names["outcome"].failures


@pytest.mark.parametrize("page", PAGES)
def test_no_command_hides_in_a_block_without_a_language(page):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)
    assert not [text for language, text in fenced if not language and re.search("(?m)^karyoflow ", text)]
