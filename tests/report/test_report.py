"""One report of samples at several stages, read as a user would in a browser."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.report.build import OFFLINE
from karyoflow.report.outline import CHAPTERS, SECTIONS
from karyoflow.stages.export import export
from karyoflow.stages.report import report
from planted_result import ODD_NAMES, plant

EARLY = "z <img src=x onerror=console.error(2)>.bam"  # MultiQC would trim the suffix
FAILURES = {"lost": "<b>x.bam</b> is truncated."}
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


@pytest.fixture(scope="module")
def outdir(planted_result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    early = plant(folder, EARLY)
    export(early.parts[:1], early.result.parent, Options())
    (folder / "sitecustomize.py").write_text(NO_NETWORK)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        report([early.result, planted_result.result], folder, Options(threads=1), FAILURES)
    return folder


@pytest.fixture(scope="module")
def page(outdir):
    """The open report, with its `problems`: console errors, and requests for anything but itself."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    address = (outdir / "multiqc_report.html").as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER).new_page(offline=True)
        page.problems = []
        own = (address, "data:", "blob:")
        page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(error))
        page.on("request", lambda request: request.url.startswith(own) or page.problems.append(request.url))
        page.goto(address)
        yield page


def section(page, key):
    return page.locator(f"#mqc-section-wrapper-karyoflow-{key}")


def test_multiqc_uses_no_network(outdir):
    assert (outdir / "watched").exists()
    assert not (outdir / "network").exists()


def test_every_section_is_there_in_order_with_no_error_and_no_request(page):
    expect(page.locator(".js-plotly-plot")).to_have_count(2, timeout=60_000)
    assert page.locator("h2:visible").all_inner_texts()[:4] == [title for title, _ in CHAPTERS.values()]
    titles = [title.split(" ", 1)[1] for title in page.locator("h3[id^=karyoflow]").all_inner_texts()]
    assert titles == [heading.title for heading in SECTIONS.values()]
    assert page.evaluate("[...document.querySelectorAll('.kf-figure')].every(image => image.naturalWidth)")
    assert page.problems == []


def test_every_sample_has_a_verdict_and_names_stay_text(page):
    rows = [row.split("\t") for row in section(page, "samples").locator("tbody tr").all_inner_texts()]
    assert [(row[0], row[1], row[-1].strip()) for row in rows] == [
        ("planted", "pass", "68 of 70 cells passed QC and form 3 clones."),
        (EARLY, "pass", "68 of 70 cells passed QC and await calling."),
        ("lost", "fail", FAILURES["lost"]),
    ]
    expect(section(page, "events")).to_contain_text(ODD_NAMES[1])
    expect(section(page, "libraries")).to_contain_text("<i>plate 1")
    assert page.locator("img[src=x]").count() == 0


def test_tables_are_searched_and_sorted(page):
    genes, events = section(page, "genes"), section(page, "events")
    genes.get_by_role("searchbox").fill("onc, chrX")
    expect(genes.locator("td:first-child")).to_have_text(["ONCO", "XLINKED"])
    events.get_by_role("searchbox").fill("chr1 focal")
    events.get_by_role("button", name="Size").click()
    expect(events.locator("td:first-child")).to_have_text(["E4", "E1", "E3"])


def test_all_sections_follow_the_chosen_sample(page):
    section(page, "quality").locator("select").select_option(EARLY)
    expect(section(page, "heatmap").locator("img")).to_be_hidden()
    section(page, "samples").get_by_role("button", name="planted").click()
    expect(section(page, "heatmap").locator("img")).to_be_visible()
    assert page.problems == []


def test_a_facility_can_fold_two_runs_into_its_own_report(outdir, tmp_path):
    other = tmp_path / "other"
    report([], other, Options(), {"second run": "No read has a barcode."})
    (tmp_path / "own_mqc.json").write_text(json.dumps({"plot_type": "html", "data": "Facility's own"}))
    sources = [outdir / "multiqc_sections", other / "multiqc_sections", tmp_path / "own_mqc.json"]
    command = [sys.executable, "-m", "multiqc", *sources, *OFFLINE, "--no-data-dir", "-m", "custom_content"]
    subprocess.run(command, cwd=tmp_path, check=True)
    text = (tmp_path / "multiqc_report.html").read_text(encoding="utf-8")
    for expected in ("Facility's own", "form 3 clones", "No read has a barcode.", "General Statistics"):
        assert expected in text
    assert "<img src=x" not in text


def test_only_results_are_reported(planted_result, tmp_path):
    with pytest.raises(InputError, match="nothing to report"):
        report([], tmp_path, Options(), {})
    with pytest.raises(InputError, match=r"assemble\.h5 is no result"):
        report(planted_result.parts[:1], tmp_path, Options(), {})
