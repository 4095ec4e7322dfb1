import fcntl
import logging
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings

from karyoflow.sctca.settings import PRESETS
from karyoflow.simulate.demo import write_demo
from runs import karyoflow

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

QUIET_BROWSER = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]

# A worker takes whole files. These take the longest, so one that came last would leave the others idle.
# While one worker runs the demo and compiles the kernels for all, the next runs stubs, which need neither.
SLOW_FILES = [
    "cli/test_demo.py",
    "nextflow/test_configuration.py",
    "nextflow/test_scheduling.py",
    "nextflow/test_results.py",
    "nextflow/test_outdir.py",
    "nextflow/test_alleles.py",
    "nextflow/test_normals.py",
    "copynumber/test_real_samples.py",
    "test_docs.py",
    "runner/test_recovery.py",
]


def pytest_collection_modifyitems(items):
    places = {Path(__file__).parent / name: place for place, name in enumerate(SLOW_FILES)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets."""
    folder = os.environ.get("KARYOFLOW_TEST_DATA")
    if not folder:
        pytest.skip("KARYOFLOW_TEST_DATA is not set")
    return Path(folder).resolve()


def exported(folder, alleles):
    from karyoflow.options import Options
    from karyoflow.stages.export import export
    from planted_result import plant

    planted = plant(folder, alleles=alleles)
    export(planted.parts, planted.result.parent, Options(genes=planted.genes))
    return planted


@pytest.fixture(scope="session")
def planted_result(tmp_path_factory):
    """A small sample with known calls: its parts, and their exports in the folder of `.result`."""
    return exported(tmp_path_factory.mktemp("planted"), alleles=False)


@pytest.fixture(scope="session")
def planted_alleles(tmp_path_factory):
    """The same cells with haplotypes, and with the events of `ALLELE_EVENTS` as well."""
    return exported(tmp_path_factory.mktemp("planted_alleles"), alleles=True)


@pytest.fixture(scope="module")
def open_page():
    """Opens a file in Chromium. A console error, or a request for anything but a page, fails the tests."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    problems = []

    def watch(request):
        is_page = request.is_navigation_request() and request.url.startswith("file:")
        if not is_page and not request.url.startswith(("data:", "blob:")):
            problems.append(request.url)

    def open_file(path, **settings):
        context = browser.new_context(offline=True, **settings)
        context.on("console", lambda message: message.type == "error" and problems.append(message.text))
        context.on("weberror", lambda failure: problems.append(failure.error))
        context.on("request", watch)
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        yield open_file
    assert problems == []


@pytest.fixture
def brief_training(monkeypatch):
    """scTCA takes a few steps, for a test that runs the whole pipeline but is about something else."""
    monkeypatch.setitem(PRESETS, "default", replace(PRESETS["default"], steps=5))


@pytest.fixture(autouse=True)
def plain_logging():
    """Undo the command line's log settings, so that `caplog` works in later tests."""
    yield
    log = logging.getLogger("karyoflow")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.NOTSET)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's input and its truth."""
    return write_demo(tmp_path_factory.mktemp("demo_input"))


def shared_run(tmp_path_factory, name, *command):
    """The output folder of a command. Of several workers, the first to ask runs it for all."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    outdir, finished = shared / name, shared / f"{name}.finished"
    with (shared / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(outdir, ignore_errors=True)
            assert f"Report: {outdir / 'multiqc_report.html'}" in karyoflow(*command, "--outdir", outdir)
            finished.touch()
    return outdir


@pytest.fixture(scope="session")
def demo_outdir(tmp_path_factory):
    """What `karyoflow demo` leaves."""
    return shared_run(tmp_path_factory, "demo", "demo")


@pytest.fixture(scope="session")
def t10_outdir(real_data, tmp_path_factory):
    """What a run on the breast tumour T10 leaves. The sample's name is `counts`."""
    matrix = real_data / "scdna" / "navin_t10_500kb" / "counts.tsv.gz"
    return shared_run(tmp_path_factory, "t10", "run", "--input", matrix)
