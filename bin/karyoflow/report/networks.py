"""What the two networks made of one sample."""

import numpy as np
from markupsafe import Markup

from karyoflow.plots.embedding import embedding_figure, projections
from karyoflow.plots.heatmap import raw_beside_denoised
from karyoflow.plots.style import FATE_COLOURS, MUTED
from karyoflow.readout.regions import Region, whole_chromosome
from karyoflow.readout.sample import PASSED, Sample
from karyoflow.readout.windows import Windows
from karyoflow.report.html import bar, folded, join, note, paragraph, picture, table

PREDICTORS = {"sctca": "scTCA", "running_mean": "Running mean of the cell", "all_cells": "Mean of all cells"}
SHOWCASE_BINS = 700  # With about one bin to a pixel, drawing does not smooth the raw panel.
OVERLAP = "Each point is a cell. Clones that differ by a few focal events may overlap."


def networks(sample: Sample, grid: Windows, copies: np.ndarray) -> Markup:
    """The denoiser's test, above two folded figures. `copies` are each cell's, (cells, windows of `grid`)."""
    if sample.ran("denoise"):
        figure = raw_beside_denoised(sample, _most_varied(sample, grid, copies))
        title = "Raw counts beside denoised ones"
        shown = _heldout_table(sample) + folded(title, picture(figure, title))
    else:
        shown = note(sample.uns["denoise"]["skipped"])
    if points := projections(sample):
        title = "The cells as the networks see them"
        shown += folded(title, paragraph(OVERLAP) + picture(embedding_figure(sample, points), title))
    return shown


def _heldout_table(sample: Sample) -> Markup:
    errors = {name: sample.uns["denoise"]["heldout_deviance"][key] for key, name in PREDICTORS.items()}
    rows = [
        {
            "Method": name,
            "Error on hidden counts": join(
                [bar([("", error / max(errors.values()), colour)]), f"{error:.4g}"], " "
            ),
        }
        for (name, error), colour in zip(errors.items(), [FATE_COLOURS[PASSED], MUTED, MUTED], strict=True)
    ]
    own, *others = errors.values()
    if own <= min(others):
        return table(rows) + paragraph("scTCA predicted the hidden counts best.")
    return table(rows) + paragraph("scTCA did not beat a simple method here. The calls rest on raw counts.")


def _most_varied(sample: Sample, grid: Windows, copies: np.ndarray) -> Region:
    """The stretch with the most structure, from the good cells' copy numbers on `grid`.

    Structure is the covariance of neighbouring windows, to which counting noise adds nothing.
    """
    relative = np.where(copies >= 0, copies / sample.ploidy[:, None], 1)[sample.fate == PASSED].clip(0, 2)
    length = SHOWCASE_BINS * sample.bin_size

    def structure(windows: np.ndarray) -> float:
        centred = relative[:, windows] - relative[:, windows].mean(axis=1, keepdims=True)
        return (centred[:, 1:] * centred[:, :-1]).sum() if len(windows) > 1 else -np.inf

    tiles = grid.table.groupby(["chr", grid.table["start"] // length], observed=True).indices
    chromosome, tile = max(tiles, key=lambda key: structure(tiles[key]))
    whole = whole_chromosome(sample, chromosome)
    start = max(min(tile * length, whole.end - length) + 1, whole.start)
    return Region(chromosome, start, min(start + length - 1, whole.end))
