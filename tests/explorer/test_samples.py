"""Samples at the edges of what a run can give."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from exploring import Explorer, number_in, place_in
from karyoflow.explorer import resolution
from karyoflow.options import Options
from karyoflow.plots.style import STATE_COLOURS
from karyoflow.readout.sample import Sample
from karyoflow.stages.export import export
from planted_result import ODD_NAMES, PER_COPY, plant, within
from reports import EARLY
from runs import karyoflow

FORMAT_1 = Path(__file__).parents[1] / "data" / "format1" / "demo.h5ad"


def test_a_sample_that_failed_before_its_calls_shows_its_counts_and_says_why(open_page, tmp_path):
    export(plant(tmp_path, EARLY).parts[:1], tmp_path, Options())
    explorer = Explorer(open_page(tmp_path / f"{EARLY}.explorer.html"))
    expect(explorer.page.get_by_role("heading", level=1)).to_have_text(EARLY)
    expect(explorer.card("Sample of 70 cells")).to_contain_text("stopped or failed before")
    assert explorer.hover(*explorer.point(0.1, 0.5))[3].startswith("Counts: ")
    expect(explorer.show(table="events").page.locator("#table")).to_contain_text("stopped or failed before")


@pytest.mark.filterwarnings("error")
def test_a_plate_of_empty_wells(explore, result):
    del result.uns["clones"], result.varm["clone_haplotype_a"], result.obs["clone"], result.obs["ploidy"]
    result.X[:], result.obsm["gc_curve"][:] = 0, 0
    result.obs = result.obs.assign(
        fragments=0, qc_pass=False, is_s_phase=False, qc_reason="too few fragments"
    )
    explorer = explore(result)
    expect(explorer.card("Sample")).to_contain_text("No cell passed QC: too few fragments (70).")
    explorer.page.mouse.click(*explorer.point(0.1, 0.5))
    expect(explorer.card("Cell ")).to_contain_text("too few fragments")


def test_a_narrow_amplicon_is_seen_on_a_long_genome(explore, result):
    result.var.loc[result.var["chr"] == "chr1", ["start", "end"]] += 1_000_000_000
    result.uns["events"].loc[result.uns["events"]["chr"] == "chr1", ["start", "end"]] += 1_000_000_000
    result.var.loc[result.var_names[0], "start"] = 1  # A pixel is then over 1 Mb, and the amplicon is 200 kb.
    result.uns["events"] = result.uns["events"].query("kind != 'deletion'")
    explorer = explore(result)
    assert explorer.colours(0.6).count(STATE_COLOURS[40]) == 3


def test_a_call_off_the_profiles_scale_is_written_out(explore, result):
    result.varm["clone_state"][400, 0] = 987
    assert explore(result).labels().count("987") == 1


@pytest.fixture
def little_room(monkeypatch, result):
    """Each cell may have 140 windows, for 446 bins."""
    for limit in ("USUAL_ENTRIES", "MAX_ENTRIES"):
        monkeypatch.setattr(resolution, limit, 140 * result.n_obs)


def test_windows_keep_to_their_budget_and_to_single_bins_in_an_amplicon(little_room, result):
    windows = resolution.count_windows(Sample(result))
    assert len(windows.table) <= 140
    assert windows.size[within(windows.table, "chr1", 500_001, 700_000)].tolist() == [1] * 10


def test_coarse_counts_are_right_and_the_page_says_that_they_are_coarse(little_room, explore, result):
    explorer = explore(result).show(at="chrX:500,001-1,500,000", show="counts")
    assert "coarser away from events" in " ".join(explorer.labels())
    cell, *lines = explorer.hover(*explorer.point(0.5, 0.2))
    counts = result[cell, within(result.var, *place_in(lines[-1]))].X
    assert counts.size > 1
    assert number_in(lines, "Counts") == pytest.approx(np.mean(counts) / PER_COPY, abs=0.1)

    explorer.show(event="E4")
    name = explorer.figure.get_by_text("<img").bounding_box()
    cell, place, *lines = explorer.hover(explorer.point(0.5, 0)[0], name["y"] + 20)
    own_bin = result[ODD_NAMES[1], within(result.var, *place_in(place))].X.item()
    assert number_in(lines, "Counts") == pytest.approx(own_bin / PER_COPY, abs=0.1)
    assert not any(line.startswith("Counts are those of") for line in lines)


def test_in_a_narrow_dark_window_the_figure_and_the_card_are_in_view(explore, result):
    explorer = explore(result, viewport={"width": 640, "height": 800}, color_scheme="dark").show(
        cell="cell69"
    )
    expect(explorer.card("Cell cell69").get_by_text("Set aside")).to_be_in_viewport(ratio=1)
    expect(explorer.page.locator("html")).to_have_css("background-color", "rgb(22, 25, 31)")
    for view in ({}, {"clone": "B", "versus": "C"}, {"table": "cells"}):
        assert explorer.show(**view).page.evaluate("document.documentElement.scrollWidth") <= 640


def test_a_result_of_format_1(open_page, tmp_path):
    karyoflow("explore", FORMAT_1, "--out", tmp_path / "demo.html")
    explorer = Explorer(open_page(tmp_path / "demo.html"))
    expect(explorer.card("Sample of 72 cells")).to_contain_text("4, which hold 69 cells")
    explorer.search("ONCO1")
    rows = explorer.rows(explorer.card("ONCO1"))
    assert sorted(row["Call"] for row in rows) == ["12", "12", "12", "2"]
    assert sorted(float(row["Counts"]) for row in rows) == pytest.approx([2, 12, 12, 12], abs=0.4)
    for view in ({"event": "E1"}, {"cell": "cell_A02"}, {"clone": "A", "versus": "B"}):
        explorer.show(**view).card(next(iter(view.values())))
