"""One run's report of samples at several stages, and a browser to read it in."""

import os
import shutil
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import karyoflow
from karyoflow.options import Options
from karyoflow.stages.export import export
from karyoflow.stages.report import report
from planted_result import plant
from reports import EARLY, FAILURES, ODD

QUIET_BROWSER = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
NO_NETWORK = """
import pathlib, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        pathlib.Path(__file__).with_name("network").write_text(repr(arguments))
        raise OSError("no network")
sys.addaudithook(refuse)
pathlib.Path(__file__).with_name("watched").touch()
"""


def with_25_clones(result):
    """The planted cells on hg38, in the clones A to Y. Each clone but A has three small gains of its own."""
    names, good = list(ascii_uppercase[:25]), result.obs["qc_pass"].to_numpy()
    result.obs["clone"] = pd.Categorical(np.where(good, np.resize(names, len(good)), None))
    result.obs["library"] = "only"
    result.varm["clone_state"] = result.varm["clone_state"][:, [0] * len(names)]
    sizes = result.obs["clone"].value_counts()
    shared = [
        ("chr1", 2_300_001, 4_000_000, "amplification", 7, 9, ",".join(names[1:])),
        ("chr2", 1, 1_000_000, "deletion", -2, 0, "B,H"),
        ("chr2", 2_000_001, 3_000_000, "loss", -1, 1, "B,H,Y"),
        ("chrX", 1, 2_000_000, "gain", 1, 2, "C"),
    ]
    own = [
        ("chr1", start, start + 99_999, "gain", 1, 3, name)
        for name in names[1:]
        for start in (1, 200_001, 400_001)
    ]
    events = pd.DataFrame(
        shared + own, columns=["chr", "start", "end", "kind", "change", "copy_number", "clones"]
    )
    result.uns |= {
        "sample": "many",
        "input": {"genome": "hg38"},
        "clones": result.uns["clones"]
        .iloc[[1] * len(names)]
        .assign(clone=names, cells=sizes[names].to_numpy())
        .reset_index(drop=True),
        "tree": pd.DataFrame(
            {
                "node": ["normal", *names],
                "parent": ["", *["normal"] * len(names)],
                "events": 3,
                "doubled": False,
            }
        ),
        "events": events.assign(
            event=[f"E{row + 1}" for row in events.index],
            focal=False,
            branch="",
            cell="",
            cells=3,
            confidence=1.0,
        ),
    }
    del result.uns["genes"]
    return result


@pytest.fixture(scope="session")
def outdir(planted_result, tmp_path_factory):
    """The report, beside a folder for each sample."""
    folder, parts = tmp_path_factory.mktemp("report"), tmp_path_factory.mktemp("parts")
    odd, early = plant(parts / "odd", ODD, alleles=True), plant(parts / "early", EARLY)
    with_25_clones(karyoflow.read_result(planted_result.result)).write_h5ad(parts / "many.h5ad")
    export(odd.parts, folder / ODD, Options(genes=odd.genes))
    export(early.parts[:1], folder / EARLY, Options())
    export([parts / "many.h5ad"], folder / "many", Options())
    (folder / "sitecustomize.py").write_text(NO_NETWORK)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        report(sorted(folder.glob("*/*.h5ad")), folder, Options(threads=1), FAILURES, published=True)
    return folder


@pytest.fixture(scope="module")
def open_report():
    """Opens a folder's report. A console error, or a request for anything but the page, fails the tests."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    problems = []

    def open_page(folder):
        address = (folder / "multiqc_report.html").as_uri()
        page, own = browser.new_page(offline=True), (address, "data:", "blob:")
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.goto(address)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        yield open_page
    assert problems == []
