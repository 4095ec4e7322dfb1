"""The search box, and the tables with their filters."""

import pandas as pd
import pypdfium2
import pytest
from playwright.sync_api import expect

import karyoflow
from many_clones import with_25_clones
from planted_result import read

E1 = {"at": "chr1:500001-700000"}


@pytest.fixture(scope="module")
def many(explore, planted_result):
    return explore(with_25_clones(karyoflow.read_result(planted_result.result)))


@pytest.mark.parametrize(
    ("text", "view"),
    [
        ("onco", {"gene": "ONCO"}),
        ("=GENE<b>", {"gene": "=GENE<b>"}),
        ("e3", {"event": "E3"}),
        ("chr1:2.4-3.0 Mb LOH", {"event": "E5"}),
        ("B", {"clone": "B"}),
        ("B, C", {"clone": "B", "versus": "C"}),
        ("cell12", {"cell": "cell12"}),
        ("chr1:500001-700000", E1),
        ("chr1:500,001\N{EN DASH}700,000", E1),
        ("1\t500001\t700000", E1),
        ("chr1,500001,700000", E1),
        ("B\tchr1\t500001\t700000\t10\t40", E1),
        ("cell40,chr1,500001,700000,12,40", E1),
        ("chr1:0.5-0.9 Mb", {"at": "chr1:500000-900000"}),
        ("X", {"at": "chrX:1-2000000"}),
        ("3,000,001", {"table": "events", "find": "3,000,001"}),
        ("gain", {"table": "events", "find": "gain"}),
    ],
)
def test_the_search_box(explorer, text, view):
    explorer.search(text)
    assert explorer.view == view


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chr7:1-2", "no chromosome chr7"),
        ("1q21", "no cytobands"),
        ("TP53", "--genes"),
        ("1:9-3", "ends before"),
    ],
)
def test_a_search_in_vain_says_why(explorer, text, message):
    explorer.search(text)
    expect(explorer.page.get_by_role("listbox")).to_contain_text(message)


def test_a_band_is_found(many):
    many.search("1p36.33")
    assert many.view == {"at": "chr1:1-2300000"}
    assert "p36.33" in many.labels()


def found(explorer, table, text):
    explorer.show(table=table)
    explorer.page.get_by_label("Find").fill(text)
    explorer.settle()
    return " ".join(next(iter(row.values())) for row in explorer.rows())


@pytest.mark.parametrize(
    ("table", "text", "expected"),
    [
        ("events", "gain", "E1 E2 E7 E8"),
        ("events", "Loss", "E3 E4 E6"),
        ("events", "amp", "E1"),
        ("events", "loss with LOH", "E4 E6"),
        ("events", "onc, chr2 gain", "E1 E2"),
        ("events", "chr1 focal gain C", "E1 E8"),
        ("events", "chr1:500,001-700,000", "E1"),
        ("events", "500,001-700,000", "E1"),
        ("events", "1:3,050,000", "E3"),
        ("events", "2,000,001", "E9"),
        ("events", "A, B", ""),
        ("genes", "ONCO, CUT", "ONCO CUT"),
        ("genes", "C deletion", "CUT"),
        ("genes", "B deletion", ""),
        ("genes", "A loss", ""),
        ("cells", "too few", "cell69"),
        ("cells", "cell6", "cell6"),
    ],
)
def test_finding_rows(explorer, table, text, expected):
    assert found(explorer, table, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("B, H", "E2"), ("all but A", "E1"), ("H loss", "E2 E3"), ("E1", "E1"), ("chrX", "E4"), ("2p", "E2 E3")],
)
def test_finding_events_of_25_clones(many, text, expected):
    assert found(many, "events", text) == expected


def test_25_clones_each_have_a_name_and_a_profile(many):
    labels = many.show().labels()
    for clone in "ABCDEFGHIJKLMNOPQRSTUVWXY":
        assert {clone, f"Clone {clone}"} <= set(labels)
    many.search("E4")
    many.choose("Profiles", "two")
    assert [label for label in many.labels() if label.startswith("Clone ")] == ["Clone C", "Clone A"]


def test_filters_combine_and_the_saved_table_has_their_rows(explorer, planted_alleles):
    explorer.page.get_by_role("link", name="Cells", exact=True).click()
    explorer.choose("library", "@plate 2")
    explorer.page.get_by_label("fragments min").fill("4,000")
    explorer.page.get_by_role("button", name="Sort by fragments").click()
    explorer.page.reload()
    saved = explorer.save("Save TSV")
    cells = read(planted_alleles, "cells.tsv").query('library == "\'@plate 2" and fragments >= 4000')
    cells = cells.sort_values("fragments", ascending=False, kind="stable")
    assert 10 < len(cells) < 35
    assert [row["fragments"] for row in explorer.rows()] == [f"{count:,}" for count in cells["fragments"]]
    assert saved.suggested_filename == "planted.cells.filtered.tsv"
    columns = ["cell_id", "library", "'+note", "fragments", "qc_pass", "clone"]
    table = pd.read_csv(saved.path(), sep="\t", keep_default_na=False)
    assert table[columns].to_numpy().tolist() == cells[columns].to_numpy().tolist()


@pytest.mark.parametrize("table", ["cells", "clones", "events", "genes"])
def test_a_saved_table_equals_the_runs(explorer, planted_alleles, table):
    saved = pd.read_csv(explorer.show(table=table).save("Save TSV").path(), sep="\t")
    written = pd.read_csv(planted_alleles.result.with_suffix(f".{table}.tsv"), sep="\t")
    pd.testing.assert_frame_equal(saved[written.columns], written, check_dtype=False)


def test_the_filter_for_gains_keeps_amplifications_and_events_have_their_end(explorer):
    explorer.show(table="events").choose("kind", "gain")
    assert [(row["event"], row["end"]) for row in explorer.rows()][:2] == [
        ("E1", "700,000"),
        ("E2", "3,010,000"),
    ]


def test_paper_has_every_row_under_its_headings(many):
    many.show(table="events")
    sheets = pypdfium2.PdfDocument(many.page.pdf())
    pages = ["".join(sheet.get_textpage().get_text_bounded().split()) for sheet in sheets]
    assert all(f"E{number + 1}" in "".join(pages) for number in range(76))
    assert len(pages) > 1
    assert all("startendsize" in text and "inallcells" in text for text in pages)
