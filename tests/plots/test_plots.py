from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.colors import to_hex

import karyoflow
from karyoflow.cli import main
from karyoflow.plots.annotations import Annotation
from karyoflow.plots.quality import well_positions
from karyoflow.plots.rows import MIN_BAND_PIXELS, Group, Rows
from karyoflow.plots.style import ALLELE_COLOURS, STATE_COLOURS
from karyoflow.plots.tree import drawn_length
from karyoflow.readout.alleles import Balance
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import Clade
from planted_result import ODD_NAMES


def plot(planted, *arguments):
    return CliRunner().invoke(main, ["plot", str(planted.result), *map(str, arguments)])


@pytest.mark.parametrize(
    ("arguments", "name", "signature"),
    [
        ([], "all.png", b"\x89PNG"),
        (["--region", "1:2.01M-2.05M"], "masked.PDF", b"%PDF"),
        (["--clone", "B", "--cell", ODD_NAMES[4], "--cell", "cell69"], "profiles.svg", b"<?xml"),
    ],
)
def test_the_suffix_chooses_the_format(planted_result, tmp_path, arguments, name, signature):
    assert plot(planted_result, *arguments, "-o", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(signature)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--clone", "Z"], 1, "It has A, B, C"),
        (["--cell", "cell_9"], 1, "Similar names: cell9"),
        (["--alleles"], 1, "Run it with --snps"),
        (["--annotate", "plate"], 1, "It has library, well"),
        (["--annotate", "well", "--gene", "ONCO"], 1, "is for the heatmap"),
        (["-o", "picture.doc"], 2, ".png, .pdf, .svg"),
    ],
)
def test_a_bad_request_is_explained(planted_result, tmp_path, arguments, code, message):
    outcome = plot(planted_result, "-o", tmp_path / "x.png", *arguments)
    assert (outcome.exit_code, message in outcome.output) == (code, True)
    assert not list(tmp_path.iterdir())


def colour_picker(figure):
    """A function from a share of the heatmap's height and a position on its axis to the colour there."""
    heatmap = max(
        (image for ax in figure.axes for image in ax.images), key=lambda image: image.get_array().size
    )
    pixels, (left, right, *_) = heatmap.get_array(), heatmap.get_extent()

    def colour(depth, position):
        column = int((position - left) / (right - left) * pixels.shape[1])
        return to_hex(pixels[int(depth * len(pixels)), column] / 255)

    return colour


def test_the_heatmap_puts_each_call_at_its_place(planted_result):
    colour = colour_picker(karyoflow.plot(planted_result.result))
    positions = [600_000, 2_050_000, 3_050_000, 4_100_000, 7_100_000]  # chr2 starts at 4 Mb, chrX at 7.01
    in_clone_c = [STATE_COLOURS[40], "#ffffff", STATE_COLOURS[0], STATE_COLOURS[3], STATE_COLOURS[1]]
    assert [colour(0.9, position) for position in positions] == in_clone_c
    assert colour(0.25, 600_000) == STATE_COLOURS[2]


def test_one_bin_of_an_amplicon_or_a_deletion_is_seen_on_a_long_genome(planted_result):
    result = karyoflow.read_result(planted_result.result, layers=["state"])
    result.var.loc[result.var["chr"] == "chrX", ["start", "end"]] += 3_000_000_000  # A column is then 2.5 Mb.
    colour = colour_picker(karyoflow.plot(result))
    assert colour(0.6, 600_000) == colour(0.6, 3_000_000) == STATE_COLOURS[40]
    assert colour(0.9, 3_000_000) == STATE_COLOURS[0]
    assert colour(0.9, 6_000_000) == STATE_COLOURS[3]  # This is the next chromosome.


def test_the_allele_heatmap_tells_loh_and_mirrored_gains_apart(planted_alleles):
    colour = colour_picker(karyoflow.plot(planted_alleles.result, alleles=True))
    positions = [100_000, 2_700_000, 3_050_000, 3_400_000, 3_800_000]
    in_b = [Balance.BALANCED, Balance.ONLY_A, Balance.BALANCED, Balance.ONLY_B, Balance.MORE_A]
    in_c = [Balance.BALANCED, Balance.ONLY_A, Balance.NEITHER, Balance.BALANCED, Balance.MORE_B]
    for depth, expected in ((0.6, in_b), (0.9, in_c)):
        assert [colour(depth, at) for at in positions] == [ALLELE_COLOURS[value] for value in expected]
    assert colour(0.6, 1_800_000) == colour(0.6, 8_000_000) == "#ffffff"


@pytest.mark.parametrize(("who", "tolerance"), [({"clone": "B"}, 0.03), ({"cell": "cell40"}, 0.1)])
def test_profiles_have_allele_fractions(planted_alleles, who, tolerance):
    figure = karyoflow.plot(planted_alleles.result, region="chr2", **who)
    (fractions,) = (ax for ax in figure.axes if ax.get_ylabel() == "Share of A")
    assert fractions.lines[0].get_ydata().mean() == pytest.approx(2 / 3, abs=tolerance)
    (call,) = fractions.collections[0].get_segments()
    assert call.ravel() == pytest.approx([0, 2 / 3, 3_010_000, 2 / 3])


def test_branches_are_as_long_as_their_events(planted_alleles):
    lines = [
        line for line in karyoflow.plot(planted_alleles.result).axes[0].lines if line.get_linestyle() == "-"
    ]
    branches = [tuple(line.get_xdata()) for line in lines if np.ptp(line.get_xdata())]
    assert sorted(branches) == [(0, 3), (3, 5), (3, 6)]


def test_only_a_long_trunk_is_shortened():
    subclones = [Clade("B", 90, False), Clade("C", 4, False)]
    trunks = [Clade("node1", events, False, subclones) for events in (180, 300)]
    assert [drawn_length(trunk, {"B", "C"}) for trunk in trunks] == [180, 45]
    assert drawn_length(trunks[1], {"B", "C", "D"}) == 300


def test_the_title_is_the_samples_name_or_the_users_text(planted_result):
    figures = [karyoflow.plot(planted_result.result, clone="A", title=title) for title in (None, "$x^$", "")]
    assert [figure.get_suptitle() for figure in figures] == ["planted", "$x^$", ""]
    assert figures[1].encode("png")


def test_an_annotation_sorts_each_clone_and_has_a_key(planted_result):
    result = karyoflow.read_result(planted_result.result, layers=["state"])
    result.obs["site"] = pd.Categorical(np.resize(["_liver 10", "_liver 2", ""], len(result)))
    figure = karyoflow.plot(result, annotate="site")
    (strip,) = (ax for ax in figure.axes if ax.get_title("center") == "site")
    key = figure.legends[0]
    assert [text.get_text() for text in key.texts] == ["_liver 2", "_liver 10"]
    runs = [colour for colour, _ in groupby(map(to_hex, strip.images[0].get_array()[:, 0] / 255))]
    assert runs[:9] == 3 * [*(dot.get_color() for dot in key.legend_handles), "#ffffff"]


def test_a_sheets_numbers_get_a_gradient(planted_result):
    result = karyoflow.read_result(planted_result.result, layers=[])
    result.obs["dose"] = ["", *map(str, range(69))]
    dose = Annotation.of(Sample(result), "dose")
    assert list(dose.key) == ["0.0", "17.0", "34.0", "51.0", "68.0"]
    assert list(map(to_hex, dose.colours[[0, 1, -1]])) == ["#ffffff", dose.key["0.0"], dose.key["68.0"]]


def test_a_gene_is_shown_with_the_pooled_counts(planted_result):
    figure = karyoflow.plot(planted_result.result, gene="ONCO", clone="B")
    genes, profile = figure.axes[:2]
    assert [text.get_text() for text in genes.texts] == ["ONCO"]
    position, copies = profile.lines[0].get_data()
    amplified = (position > 500_000) & (position < 700_000)
    assert copies[amplified].mean() == pytest.approx(40, rel=0.03)
    assert copies[~amplified].mean() == pytest.approx(2, rel=0.05)


def test_ten_thousand_cells_shrink_to_the_pixels_and_a_rare_clone_stays_visible():
    groups = [Group("A", "red", np.arange(9_997)), Group("B", "blue", np.arange(9_997, 10_000))]
    rows = Rows(groups, np.zeros((10_000, 5)), 500)
    assert len(rows.cells) == 500
    assert set(rows.cells[-MIN_BAND_PIXELS:]) == {9_997, 9_998, 9_999}


def test_wells_as_people_write_them(planted_result):
    result = karyoflow.read_result(planted_result.result, layers=[])[:6].copy()
    result.obs["well"] = pd.Categorical(["A1", "p24", "AF-048", "R22-C43", "unknown", None])
    wells = well_positions(Sample(result))
    assert wells[["row", "column"]].to_numpy().tolist() == [[1, 1], [16, 24], [32, 48], [22, 43]]
