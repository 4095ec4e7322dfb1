"""Cells x genome heatmaps."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from karyoflow.plots.annotations import Annotation, draw_legends, legend_inches
from karyoflow.plots.axis import LABEL_WIDTH, GenomeAxis
from karyoflow.plots.colouring import allele_colours, draw_key, widened
from karyoflow.plots.rows import MARGIN_LETTERS, Rows, cell_groups, shortened
from karyoflow.plots.style import (
    DPI,
    INK,
    MUTED,
    STATE_COLOURS,
    WIDTH,
    Canvas,
    Margins,
    as_bytes,
    clone_colours,
    copy_colours,
    fill_steps,
    styled,
)
from karyoflow.plots.tree import draw_tree
from karyoflow.readout.evidence import is_amplified, read_balance, read_counts, read_denoised
from karyoflow.readout.focal import band_label, gene_label, strongest_focal
from karyoflow.readout.regions import Region
from karyoflow.readout.sample import Sample
from karyoflow.readout.windows import Windows

COLUMNS = 1200  # A heatmap is this many pixels wide.
MAX_NAME = 19  # More letters of a curated name would crowd the heatmap.
LETTER_INCHES = 0.072  # This is the mean width of one.
WINDOW_FRAGMENTS = 150  # Counting noise is then 8%, which keeps neighbouring copy numbers apart.
RIGHT, STRIP_INCHES = 9.9, 0.17  # The heatmap ends here, and each annotation takes this much.


def measuring_grid(sample: Sample, axis: GenomeAxis) -> Windows:
    """Windows as fine as the depth of a typical cell allows."""
    share = len(sample.var.iloc[axis.span]) / len(sample.var)
    return axis.grid(np.clip(sample.typical("fragments") * share / WINDOW_FRAGMENTS, COLUMNS / 10, COLUMNS))


def allele_heatmap(sample: Sample, axis: GenomeAxis, annotate: Sequence[str] = ()) -> Canvas:
    """Which haplotype each cell has more of, or alone."""
    sample.require_alleles()
    grid = axis.grid(COLUMNS)
    return genome_heatmap(sample, axis, grid, read_balance(sample, grid), annotate, alleles=True)


@styled
def genome_heatmap(
    sample: Sample,
    axis: GenomeAxis,
    grid: Windows,
    values: np.ndarray,
    annotate: Sequence[str] = (),
    alleles: bool = False,
) -> Canvas:
    """Integer calls or measured copy number, (cells, windows), beside the tree and each cell's quality.

    `annotate` names columns of the cell table, and the first sorts each band.
    """
    called = values.dtype.kind == "i"
    libraries = ["library"] if sample.obs["library"].nunique() > 1 else []
    strips = [Annotation.of(sample, column) for column in dict.fromkeys([*annotate, *libraries])]
    groups = [
        group
        for group in cell_groups(sample)
        if not called or group.name in sample.clones or (values[group.cells] >= 0).any()
    ]
    height = max(np.clip(len(sample.obs) * 0.06, 2.2, 5.2), 0.25 * len(groups))
    rows = Rows(groups, values, round(height * DPI), strips[0].rank if annotate else None)
    names = LETTER_INCHES * max(min(max(map(len, sample.clones), default=0), MAX_NAME) - 2, 0)
    left, legends = 2.35 + names if called else 1.55, legend_inches(strips)
    above = max([0.45, *(0.15 + 0.06 * len(strip.name) for strip in strips)])
    size = np.array([WIDTH + STRIP_INCHES * max(len(strips) - 1, 0), legends + 0.9 + height + above])
    figure = Canvas(tuple(size), dpi=DPI)

    def column(left: float, width: float) -> Axes:
        ax = figure.add_axes(tuple(np.array([left, legends + 0.9, width, height]) / np.tile(size, 2)))
        ax.set(xticks=[], yticks=[], ylim=(len(rows.cells), 0))
        ax.spines[:].set_visible(False)
        return ax

    if called:
        draw_tree(column(0.08, left - names - 0.95), sample, rows)
    _draw_groups(column(left - 0.15, 0.11), sample, rows)
    heatmap, pixels = column(left, RIGHT - left), rows.pixels(values, axis, grid, COLUMNS)
    if called and not alleles:
        pixels = _with_wider_marks(pixels, sample, axis, rows)
        _mark_focal_events(heatmap, sample, axis)
        caveat = "Narrow amplifications and homozygous deletions are drawn wider."
        figure.text(RIGHT / size[0], (legends + 0.21) / size[1], caveat, ha="right", size=7, color=MUTED)
    rows.paint(heatmap, allele_colours(pixels) if alleles else copy_colours(pixels), axis)
    axis.decorate(heatmap, INK)
    heatmap.set_xlabel(heatmap.get_xlabel() or "Chromosome")
    _draw_metric(column(RIGHT + 0.07, 0.36), sample, rows, "fragments", "Depth")
    _draw_metric(column(RIGHT + 0.5, 0.36), sample, rows, "mapd", "MAPD")
    for place, strip in enumerate(strips):
        ax = column(RIGHT + 0.92 + place * STRIP_INCHES, 0.11)
        rows.show(ax, as_bytes(strip.colours)[rows.cells, None])
        ax.set_title(strip.name, fontsize=7, pad=3, rotation=90, loc="center")
    draw_key(figure, left - names, legends + 0.17, alleles)
    draw_legends(figure, strips, left)
    return figure


def _with_wider_marks(pixels: np.ndarray, sample: Sample, axis: GenomeAxis, rows: Rows) -> np.ndarray:
    """Calls in which every amplification and homozygous deletion is wide enough to see."""
    contig = np.searchsorted(list(axis.offsets.values()), axis.centres(COLUMNS))
    return widened(pixels, (pixels == 0) | is_amplified(pixels, sample.ploidy[rows.cells]), contig)


def _mark_focal_events(ax: Axes, sample: Sample, axis: GenomeAxis) -> None:
    """Above the heatmap, each by its gene, band or number, unless a stronger one's label is in the way."""
    taken: list[tuple[float, float]] = []
    for focal in (focal for focal in strongest_focal(sample) if focal.clone):
        x = axis.offsets[focal.place.chr] + (focal.place.start + focal.place.end) / 2
        colour = STATE_COLOURS[6 if focal.event["change"] > 0 else 0]
        write = partial(ax.annotate, xy=(x, 0), textcoords="offset points", ha="center", color=colour, size=7)
        write("▼", xytext=(0, 2))
        label = gene_label(sample, focal.event) or band_label(sample, focal.event) or focal.event["event"]
        reach = len(label) * LABEL_WIDTH * axis.length / 2
        if all(abs(x - other) > reach + other_reach for other, other_reach in taken):
            write(label, xytext=(0, 10))
            taken.append((x, reach))


def _draw_groups(ax: Axes, sample: Sample, rows: Rows) -> None:
    """Each band's name and size, and each cell's clone: replicating cells have one too."""
    colours = clone_colours(sample)
    clone = pd.Index(colours).get_indexer(sample.clone[rows.cells])
    rows.show(ax, as_bytes(list(colours.values()))[clone, None])
    for group, centre in zip(rows.groups, rows.centres, strict=True):
        label = f"{shortened(group.name, MAX_NAME)} ({len(group.cells):,})"
        ax.text(-0.4, centre, label, ha="right", va="center", fontsize=8, color=group.colour, weight="bold")


def _draw_metric(ax: Axes, sample: Sample, rows: Rows, column: str, name: str) -> None:
    """Bars on a scale on which a typical good cell fills 40%."""
    values = np.nan_to_num(sample.obs[column].to_numpy(float)[rows.cells], posinf=0)
    fill_steps(ax, values, np.arange(len(values) + 1), MUTED, orientation="horizontal")
    ax.set_xlim(0, 2.5 * np.nan_to_num(sample.typical(column)) or 1)
    ax.set_title(name, fontsize=7, pad=3)


@styled
def raw_beside_denoised(sample: Sample, region: Region) -> Canvas:
    """The same cells in the same order, bin by bin."""
    axis = GenomeAxis(sample, region)
    grid = axis.grid(COLUMNS)
    denoised = read_denoised(sample, grid)
    groups = [group for group in cell_groups(sample) if np.isfinite(denoised[group.cells]).any()]
    height = max(2.7, 0.16 * len(groups))
    rows = Rows(groups, denoised, round(height * DPI))
    left = 0.25 + LETTER_INCHES * min(max(len(group.name) for group in groups), MARGIN_LETTERS)
    figure = Canvas((WIDTH, height + 1.1), dpi=DPI)
    axes = figure.grid(1, 2, Margins(left, right=0.15, above=0.28, below=0.82, across=0.25))
    panels = [
        ("Raw counts, corrected for bias", read_counts(sample, grid)[0]),
        ("Denoised", denoised),
    ]
    for ax, (title, copies) in zip(axes, panels, strict=True):
        rows.paint(ax, copy_colours(rows.pixels(copies, axis, grid, COLUMNS * 5 // 8)), axis)
        axis.decorate(ax, INK)
        ax.set_title(title)
    rows.name_bands(axes[0])
    draw_key(figure, max(left, 0.55), 0.1, alleles=False)
    return figure
