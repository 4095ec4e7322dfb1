"""The report, read as a user would in a browser."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pypdfium2
import pytest
from playwright.sync_api import expect

from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.report.build import OFFLINE
from karyoflow.report.outline import CHAPTERS, SECTIONS
from karyoflow.stages.report import report
from reports import EARLY, FAILURES, ODD, rows_of, section

CENSUS = "68 of 70 cells passed QC and form {} clones. Left out: replicating (1), too few fragments (1)."


@pytest.fixture(scope="module")
def page(open_report, outdir):
    return open_report(outdir)


def targets(scope):
    """The file and the view of each link, by its text."""
    links = scope.locator("a[data-view][href]").evaluate_all(
        "links => links.map(a => [a.textContent, a.href])"
    )
    places = {text: urlsplit(address) for text, address in links}
    return {text: (Path(unquote(url.path)), dict(parse_qsl(url.fragment))) for text, url in places.items()}


def explorer(outdir, sample):
    path = outdir / sample / f"{sample}.explorer.html"
    assert path.is_file()
    return path


def test_multiqc_uses_no_network(outdir):
    assert (outdir / "watched").exists()
    assert not (outdir / "network").exists()


def test_every_section_is_there_in_order(page):
    expect(page.locator(".js-plotly-plot")).to_have_count(2, timeout=60_000)
    assert page.locator("h2:visible").all_inner_texts()[: len(CHAPTERS)] == [
        title for title, _ in CHAPTERS.values()
    ]
    titles = [title.split(" ", 1)[1] for title in page.locator("h3[id^=karyoflow]").all_inner_texts()]
    unfilled = ("complexity", "curation")  # No planted sample has anything for these.
    assert titles == [heading.title for key, heading in SECTIONS.items() if key not in unfilled]
    assert page.evaluate(
        "[...document.querySelectorAll('.kf-figure img')].every(image => image.naturalWidth)"
    )


def test_every_sample_has_a_verdict_and_names_stay_text(page):
    samples = section(page, "samples").locator("tbody").all()
    shown = [
        (*sample.locator("td").all_inner_texts()[:2], sample.locator("p").first.inner_text())
        for sample in samples
    ]
    assert shown == [
        (ODD, "pass", CENSUS.format(3)),
        ("many", "pass", CENSUS.format(25)),
        (EARLY, "fail", FAILURES[EARLY]),
        ("lost", "fail", FAILURES["lost"]),
    ]
    assert [row["Library"] for row in rows_of(section(page, "libraries", ODD))] == ["<i>plate 1", "@plate 2"]
    assert page.locator("img[src=x]").count() == 0


@pytest.mark.parametrize(
    ("key", "sample", "reason"),
    [("events", EARLY, FAILURES[EARLY]), ("libraries", "many", "one library"), ("alleles", "many", "--snps")],
)
def test_a_sample_with_nothing_to_show_says_why(page, key, sample, reason):
    expect(section(page, key, sample)).to_contain_text(reason)


def test_the_samples_with_calls_form_a_cohort(page, outdir):
    drivers = {row["Gene"].strip(): row for row in rows_of(section(page, "drivers"))}
    assert (drivers["ONCO"][ODD], drivers["ONCO"]["many"]) == ("amp \N{MULTIPLICATION SIGN}40 50%", "?")
    rates = rows_of(section(page, "cohort_rates").locator("details").first)
    assert [row["Sample"] for row in rates] == [ODD, "many"]
    assert f"{ODD}\tONCO\t\tamplification\t40\tB,C\t0.5\tFalse" in (outdir / "cohort.drivers.tsv").read_text()


def test_all_sections_follow_the_chosen_sample(page):
    section(page, "quality", EARLY)
    expect(section(page, "closeups").locator("img:visible")).to_have_count(0)
    section(page, "samples").get_by_role("button", name="many").click()
    assert len(rows_of(section(page, "clones").locator(".kf-pane:visible"))) == 25
    section(page, "limits").get_by_label("Previous sample").click()
    expect(section(page, "clones").locator("select")).to_have_value(ODD)


def test_alleles_show_in_the_clones_the_events_and_the_methods(page):
    # Of 331 autosomal bins with an allele call, B has LOH in 40 and C in 30.
    assert [row["LOH"] for row in rows_of(section(page, "clones", ODD))] == ["0.0%", "12.1%", "9.1%"]
    events = {row["Event"]: row for row in rows_of(section(page, "events", ODD))}
    expected = {"Finding": "focal chr1:2.4-3.0 Mb LOH", "End": "3,000,000", "Copies": "2", "Minor": "0"}
    assert {heading: events["E5"][heading] for heading in expected} == expected
    assert events["E6"]["Finding"].endswith("loss with LOH")
    expect(section(page, "alleles", ODD)).to_contain_text(
        "cover 4,000 of them, of which 3,900 are heterozygous"
    )
    expect(section(page, "alleles", ODD).get_by_role("img")).to_be_visible()
    expect(section(page, "methods", ODD)).to_contain_text("Switch errors were corrected")
    expect(section(page, "methods", "many")).to_contain_text("alleles are not resolved")


@pytest.mark.parametrize(
    ("sample", "query", "expected"),
    [
        (ODD, "gain", "E1 E2 E7 E8"),
        (ODD, "Loss", "E3 E6"),
        (ODD, "amp", "E1"),
        (ODD, "LOH", "E5 E6"),
        (ODD, "onc, chr2 gain", "E1 E2"),
        (ODD, "chr1 focal gain C", "E1 E8"),
        (ODD, "chr1:500,001-700,000", "E1"),
        (ODD, "1:3,050,000", "E3"),
        (ODD, "chr1:2.9M-3.05M", "E3 E5"),
        (ODD, "chr1:3.3-3.5 Mb", "E6"),
        (ODD, "3,000,001", "E3"),
        (ODD, "chr1\t2,400,001\t3,000,000", "E5"),
        (ODD, "chr", ""),
        (ODD, "A, B", ""),
        ("many", "B, H", "E2"),
        ("many", "all but A", "E1"),
        ("many", "H loss", "E2 E3"),
        ("many", "E1", "E1"),
        ("many", "X", "E1 E71 E72 E73"),
        ("many", "chrX", "E4"),
        ("many", "2p", "E2 E3"),
        ("many", "1p36.32", "E1"),
    ],
)
def test_search(page, sample, query, expected):
    events = section(page, "events", sample)
    events.get_by_role("searchbox").fill(query)
    found, tally = {row["Event"] for row in rows_of(events)}, events.locator("output").inner_text()
    events.get_by_role("searchbox").clear()
    assert (found, int(tally.split()[0])) == (set(expected.split()), len(found))


def test_a_long_table_is_sorted_and_unfolded(page):
    events = section(page, "events", "many")
    assert len(rows_of(events)) == 15
    events.get_by_role("button", name="Size").click()
    assert [row["Size"] for row in rows_of(events)[:5]] == ["2 Mb", "1.7 Mb", "1 Mb", "1 Mb", "100 kb"]
    events.get_by_role("button", name="Event").click()
    events.get_by_role("button", name="Show all").click()
    assert [row["Event"] for row in rows_of(events)] == [f"E{number + 1}" for number in range(76)]
    events.get_by_role("button", name="Show fewer").click()


def test_links_lead_to_the_view_in_the_samples_own_explorer(page, outdir):
    files = {path for path, _ in targets(section(page, "samples")).values()}
    assert files == {explorer(outdir, sample) for sample in (ODD, "many", EARLY)}
    odd, events = explorer(outdir, ODD), targets(section(page, "events", ODD))
    assert (events["E3"], events["ONCO"]) == ((odd, {"event": "E3"}), (odd, {"gene": "ONCO"}))
    assert targets(section(page, "clones", "many"))["Y"] == (explorer(outdir, "many"), {"clone": "Y"})
    assert page.locator("a[data-view]:not([href])").count() == 0


def followed(link):
    """The explorer that a click on a link opens."""
    with link.page.context.expect_page() as opened:
        link.click()
    return opened.value


@pytest.mark.parametrize(("key", "name"), [("events", "E3"), ("events", "ONCO"), ("clones", "B")])
def test_a_link_opens_its_card_in_the_explorer(page, key, name):
    with followed(section(page, key, ODD).get_by_role("link", name=name, exact=True)) as opened:
        expect(opened.get_by_role("heading", level=1)).to_have_text(ODD)
        expect(opened.get_by_role("heading", level=2).first).to_contain_text(name)


def test_in_a_narrow_window_the_reasons_are_in_view_and_figures_enlarge(page):
    wide = page.viewport_size
    page.set_viewport_size({"width": 640, "height": 800})
    boxes = [reason.bounding_box() for reason in section(page, "samples").locator("td p").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 640
    section(page, "heatmap", ODD).get_by_role("img").click()
    assert page.get_by_role("dialog").get_by_role("img").bounding_box()["width"] > 1500
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.set_viewport_size(wide)


def test_paper_has_every_sample_row_heading_and_column(page):
    section(page, "events", ODD)
    unfolded = page.locator("details[open]").count()
    pages = [
        sheet.get_textpage().get_text_bounded() for sheet in pypdfium2.PdfDocument(page.pdf(format="A4"))
    ]
    words = " ".join(pages).split()
    assert page.locator("details[open]").count() == unfolded  # The folds close again.
    assert "--min-mapq" in words
    assert {f"E{number + 1}" for number in range(76)} <= set(words)
    assert words.count("Deleted") >= 2
    with_events = [text for text in pages if "100 kb +1" in text]
    assert len(with_events) > 1
    assert all("Start End Size" in text and "Confidence" in text for text in with_events)
    assert (
        "Failed: too few fragments" in pages[0]
    )  # This is the legend of a plot that is wider on the screen.


def test_results_of_other_runs_link_only_to_explorers_that_exist(
    open_report, outdir, planted_result, tmp_path
):
    shutil.copytree(planted_result.result.parent, tmp_path / "run #1")
    shutil.copy(outdir / EARLY / f"{EARLY}.h5ad", tmp_path / "alone.h5ad")
    out = tmp_path / "reports" / "both"
    report([tmp_path / "run #1" / "planted.h5ad", tmp_path / "alone.h5ad"], out, Options(threads=1), {})
    page = open_report(out)
    links, planted = targets(page), tmp_path / "run #1" / "planted.explorer.html"
    assert {path for path, _ in links.values()} == {planted}
    assert links["E1"] == (planted, {"event": "E1"})
    assert targets(section(page, "heatmap", EARLY)) == {}
    expect(section(page, "samples")).to_contain_text("No explorer lies beside this result")
    expect(section(page, "clones", EARLY)).to_contain_text("ends with the stage assemble")


def test_a_facility_folds_runs_into_its_own_report_and_links_those_it_locates(open_report, outdir, tmp_path):
    other = tmp_path / "other"
    report([outdir / EARLY / f"{EARLY}.h5ad"], other, Options(), {"second run": "No read has a barcode."})
    (tmp_path / "own_mqc.json").write_text(json.dumps({"plot_type": "html", "data": "Facility's own"}))
    (tmp_path / "run1").symlink_to(outdir)
    location = (outdir / "multiqc_sections" / "karyoflow_links.css").read_text()
    (tmp_path / "links.css").write_text(location.replace('outdir: "."', 'outdir: "run1/"'))
    sources = [outdir / "multiqc_sections", other / "multiqc_sections", tmp_path / "own_mqc.json"]
    command = [sys.executable, "-m", "multiqc", *sources, *OFFLINE, "--no-data-dir", "-m", "custom_content"]
    subprocess.run([*command, "--custom-css-file", "links.css"], cwd=tmp_path, check=True)

    page = open_report(tmp_path)
    for expected in ("Facility's own", "form 3 clones", "No read has a barcode.", "General Statistics"):
        expect(page.locator(".mainpage")).to_contain_text(expected)
    assert page.locator("img[src=x]").count() == 0
    linked = {path for path, _ in targets(page).values()}
    assert linked == {explorer(tmp_path / "run1", sample) for sample in (ODD, "many", EARLY)}
    events = section(page, "events", "many")
    events.get_by_role("searchbox").fill("deletion")
    assert [row["In"] for row in rows_of(events)] == ["B, H"]
    opened = followed(events.get_by_role("link", name="E2", exact=True))
    expect(opened.get_by_role("heading", level=2).first).to_contain_text("E2: 2p25.3 deletion")


def test_only_results_are_reported(planted_result, tmp_path):
    with pytest.raises(InputError, match="nothing to report"):
        report([], tmp_path, Options(), {})
    with pytest.raises(InputError, match=r"assemble\.h5 is no result"):
        report(planted_result.parts[:1], tmp_path, Options(), {})
