import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.colors import to_hex

import karyoflow
from karyoflow.cli import main
from karyoflow.plots.quality import well_positions
from karyoflow.plots.rows import MIN_BAND_PIXELS, Group, Rows
from karyoflow.plots.style import STATE_COLOURS
from karyoflow.readout.sample import Sample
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
        (["-o", "picture.doc"], 2, ".png, .pdf, .svg"),
    ],
)
def test_a_bad_request_is_explained(planted_result, tmp_path, arguments, code, message):
    outcome = plot(planted_result, "-o", tmp_path / "x.png", *arguments)
    assert (outcome.exit_code, message in outcome.output) == (code, True)
    assert not list(tmp_path.iterdir())


def test_the_heatmap_puts_each_call_at_its_place(planted_result):
    images = [image for ax in karyoflow.plot(planted_result.result).axes for image in ax.images]
    heatmap = max(images, key=lambda image: image.get_array().size)
    pixels, length = heatmap.get_array(), heatmap.get_extent()[1]

    def colour(depth, position):
        return to_hex(pixels[int(depth * len(pixels)), int(position / length * pixels.shape[1])] / 255)

    positions = [600_000, 2_050_000, 3_050_000, 4_100_000, 7_100_000]  # chr2 starts at 4 Mb, chrX at 7.01
    in_clone_c = [STATE_COLOURS[40], "#ffffff", STATE_COLOURS[0], STATE_COLOURS[3], STATE_COLOURS[1]]
    assert [colour(0.9, position) for position in positions] == in_clone_c
    assert colour(0.25, 600_000) == STATE_COLOURS[2]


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
