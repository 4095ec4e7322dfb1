"""One run's report of samples at several stages, and a browser to read it in."""

import os

import pytest

import karyoflow
from karyoflow.options import Options
from karyoflow.stages.export import export
from karyoflow.stages.report import report
from many_clones import with_25_clones
from planted_result import plant
from reports import EARLY, FAILURES, ODD

NO_NETWORK = """
import pathlib, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        pathlib.Path(__file__).with_name("network").write_text(repr(arguments))
        raise OSError("no network")
sys.addaudithook(refuse)
pathlib.Path(__file__).with_name("watched").touch()
"""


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
def open_report(open_page):
    return lambda folder: open_page(folder / "multiqc_report.html")
