"""What the figure and the cards show is what the result file holds."""

from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from exploring import number_in, place_in
from karyoflow.plots.style import ALLELE_COLOURS, STATE_COLOURS
from karyoflow.readout.alleles import Balance
from planted_result import BIN, ODD_NAMES, PER_COPY, within

IN_A, IN_B, IN_C, IN_FAILED = 0.2, 0.6, 0.85, 0.99  # These are shares of the heatmap's height.


def test_hovering_names_the_cell_the_bin_and_its_values(explorer, result):
    explorer.show(at="chr1:2,200,001-4,000,000")
    seen = set()
    for across, down in np.random.default_rng(0).uniform(0.01, 0.94, (25, 2)):
        cell, standing, place, *values = explorer.hover(*explorer.point(across, down))
        entry = result[cell, within(result.var, *place_in(place))]
        copies, of_a = entry.layers["state"].item(), entry.layers["haplotype_a"].item()
        assert abs(entry.var["start"].item() - (2_200_000 + across * 1_800_000)) < 1.2 * BIN
        assert standing.startswith(f"Clone {entry.obs['clone'].item()}")
        assert number_in(values, "Call") == copies
        assert number_in(values, "Counts") == pytest.approx(entry.X.item() / PER_COPY, abs=0.13)
        assert values[2].endswith(f"{of_a} A + {copies - of_a} B")
        seen.add(copies)
    assert len(seen) >= 3


def test_a_cells_allele_reads_are_pooled_within_an_event(explorer, result):
    explorer.show(at="chr1:2,200,001-3,200,000", show="fractions")
    cell, *lines = explorer.hover(*explorer.point(0.205, IN_B))
    place = place_in(lines[-1])
    reads = result[cell, within(result.var, *place)].layers["reads_a"]
    assert (place[1], reads.size > 1) == (2_400_001, True)  # The LOH starts here.
    assert f"Haplotype A: {reads.sum()} of {reads.sum()} reads" in lines


def test_a_masked_bin_says_so(explorer):
    explorer.show(at="chr1:1,900,001-2,200,000")
    lines = explorer.hover(*explorer.point(0.5, IN_A))
    assert lines[2].startswith("Masked")
    assert place_in(lines[3]) == ("chr1", 2_000_001, 2_100_000)


@pytest.mark.parametrize(
    ("show", "down", "expected"),
    [
        ("calls", IN_A, [STATE_COLOURS[2]] * 4),
        ("calls", IN_C, [STATE_COLOURS[copies] for copies in (40, 2, 0, 3)]),
        (
            "alleles",
            IN_B,
            [ALLELE_COLOURS[Balance[name]] for name in ("MORE_A", "ONLY_A", "BALANCED", "MORE_A")],
        ),
        (
            "alleles",
            IN_C,
            [ALLELE_COLOURS[Balance[name]] for name in ("MORE_A", "ONLY_A", "NEITHER", "MORE_B")],
        ),
        ("calls", IN_FAILED, ["#ffffff"] * 4),
    ],
)
def test_the_heatmap_has_each_call_at_its_place(explorer, show, down, expected):
    explorer.search("chr1")
    explorer.choose("Show", show)
    row = explorer.colours(down)
    assert [row[int(len(row) * megabases / 4)] for megabases in (0.6, 2.7, 3.05, 3.8)] == expected


def test_an_event_shows_each_clones_pooled_counts_and_the_sister_first(explorer, result):
    explorer.search("E6")
    profiles = [label for label in explorer.labels() if label.startswith("Clone ") or "sister" in label]
    assert profiles == ["Clone B", "Clone C", "sister clone", "Clone A"]
    bins = within(result.var, "chr1", 3_300_001, 3_500_000)
    for row in explorer.rows(explorer.card("E6")):
        clone = result[(result.obs["clone"] == row["Clone"][0]) & result.obs["qc_pass"], bins]
        reads_a, reads_b = (clone.layers[name].sum() for name in ("reads_a", "reads_b"))
        assert int(row["Call"]) == clone.layers["state"][0, 0]
        assert float(row["Counts"]) == pytest.approx(clone.X.mean() / PER_COPY, abs=0.015)
        assert float(row["Share of A"]) == pytest.approx(reads_a / (reads_a + reads_b), abs=0.005)


def test_a_clones_profile_has_single_bins(explorer, result):
    explorer.search("ONCO")
    name = explorer.figure.get_by_text("Clone B").bounding_box()
    clone, place, *values = explorer.hover(explorer.point(0.5, 0)[0], name["y"] + 20)
    pooled = result[
        (result.obs["clone"] == "B") & result.obs["qc_pass"], within(result.var, *place_in(place))
    ]
    assert (clone, pooled.n_vars, number_in(values, "Call")) == ("Clone B", 1, 40)
    assert number_in(values, "Counts") == pytest.approx(pooled.X.mean() / PER_COPY, rel=0.005)


def test_a_copy_neutral_event_opens_on_the_alleles(explorer):
    explorer.search("E5")
    expect(explorer.page.get_by_label("Show", exact=True)).to_have_value("alleles")


def test_a_click_opens_a_failed_cell_with_its_reason_and_its_profile(explorer):
    explorer.page.mouse.click(*explorer.point(0.5, IN_FAILED))
    card = explorer.card("Cell cell69")
    expect(card).to_contain_text("Set aside: too few fragments")
    assert list(explorer.rows(card)[0].values())[:3] == ["Fragments", "0", "≥\N{NO-BREAK SPACE}400"]
    assert {"cell69", "too few fragments"} <= set(explorer.labels())


def test_the_arrow_keys_go_from_cell_to_cell_and_enlarged_rows_are_named(explorer):
    explorer.search("cell40")
    for key in "]]]":
        explorer.page.keyboard.press(key)
    explorer.settle()
    named = [label for label in explorer.labels() if label.startswith("cell")][
        :-1
    ]  # The last is the profile's.
    assert len(named) == 9
    explorer.page.keyboard.press("ArrowDown")
    explorer.card(f"Cell {named[named.index('cell40') + 1]}")


def test_dragging_zooms_and_then_pans_and_zooming_ends_at_single_bins(explorer):
    def place():
        return place_in(explorer.card("In view").inner_text())[1:]

    explorer.drag(explorer.point(1 / 9.01, IN_A), explorer.point(2 / 9.01, IN_A))
    assert place() == pytest.approx((1e6, 2e6), abs=BIN)
    explorer.drag(explorer.point(0.75, IN_A), explorer.point(0.25, IN_A))
    assert place() == pytest.approx((1.5e6, 2.5e6), abs=BIN)
    explorer.page.keyboard.down("Control")
    explorer.page.mouse.wheel(0, -3000)
    explorer.page.keyboard.up("Control")
    expect(explorer.card("In view")).to_contain_text("(200 kb)")
    assert place() == pytest.approx((1.7e6, 1.9e6), abs=BIN)


def test_rows_are_grouped_and_coloured_by_any_column(explorer, result):
    explorer.choose("Group by", "library")
    explorer.choose("Colour by", "fragments")
    cells = [explorer.hover(*explorer.point(0.5, down))[0] for down in (0.1, 0.4, 0.6, 0.9)]
    libraries = result.obs["library"][cells].tolist()
    assert libraries[0] == libraries[1] != libraries[2] == libraries[3]
    assert set(libraries) <= set(explorer.labels())
    assert "grouped by library" in " ".join(explorer.labels())
    left, y = explorer.point(0, 0.1)
    assert explorer.hover(left - 6, y) == [cells[0], f"fragments: {result.obs['fragments'][cells[0]]:,}"]


def test_two_clones_side_by_side(explorer):
    explorer.search("clone B")
    explorer.page.get_by_role("link", name="Compare with its sister C").click()
    explorer.card("B against C")

    def listed(title, column):
        return {row[column] for row in explorer.rows(explorer.page.get_by_role("region", name=title))}

    assert listed("Events in B and not in C", "event") == {"E6", "E7"}
    assert listed("Events in C and not in B", "event") == {"E3", "E8", "E9"}
    assert listed("Genes whose copies differ", "gene") == {"CUT"}
    assert [explorer.hover(*explorer.point(0.5, down))[1] for down in (0.02, 0.98)] == ["Clone B", "Clone C"]


def test_the_address_survives_a_reload_and_back_undoes_a_step(explorer):
    explorer.search(ODD_NAMES[4])
    explorer.choose("Show", "counts")
    before = explorer.figure.inner_html()
    explorer.page.get_by_role("button", name="Zoom in").click()
    after = explorer.figure.inner_html()
    explorer.page.reload()
    assert explorer.figure.inner_html() == after != before
    explorer.page.go_back()
    explorer.settle()
    assert explorer.figure.inner_html() == before


@pytest.mark.parametrize(
    "view", [{"event": "E99"}, {"cell": "<b>x"}, {"at": "chr9:1-2"}, {"at": "chr1:9M-10M"}]
)
def test_an_address_that_names_nothing_says_so(explorer, view):
    explorer.show(**view, show="nonsense", rows="900-2", group="constructor", colour="__proto__")
    expect(explorer.page.get_by_role("alert")).to_contain_text(next(iter(view.values())).split(":")[0])
    expect(explorer.heatmap).to_be_visible()


@pytest.mark.parametrize("name", ODD_NAMES)
def test_names_stay_text(explorer, name):
    explorer.search(name)
    assert explorer.card("Cell").get_by_role("heading", level=2).text_content() == f"Cell {name}"
    assert explorer.page.locator("img, i, b").count() == 0


def test_a_view_is_saved_with_the_samples_name_and_light_on_a_dark_page(explorer):
    explorer.show(event="E1", theme="dark")
    svg, png = explorer.save("Save SVG"), explorer.save("Save PNG")
    assert svg.suggested_filename.startswith("planted_E1")
    texts = [text.text for text in ElementTree.parse(svg.path()).iterfind(".//{*}text")]
    assert texts[0].startswith("planted: E1")
    assert {"ONCO", "Clone B", "<i>plate 1"} <= set(texts)
    picture = Image.open(BytesIO(png.path().read_bytes())).convert("RGB")
    shares = {f"#{bytes(colour).hex()}": count for count, colour in picture.getcolors(1 << 24)}
    assert picture.width == 3000
    assert max(shares, key=shares.get) == "#ffffff"
    assert shares[STATE_COLOURS[40]] > 100_000
