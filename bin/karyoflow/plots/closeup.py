"""A region with its genes, the pooled evidence for its calls, and every cell's raw counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.colouring import allele_colours, draw_key
from karyoflow.plots.heatmap import COLUMNS
from karyoflow.plots.profiles import draw_profiles, row_scale
from karyoflow.plots.rows import Rows, cell_groups
from karyoflow.plots.style import DPI, FAINT, INK, MUTED, WIDTH, Canvas, copy_colours, styled
from karyoflow.readout.evidence import read_balance, read_cell, read_counts
from karyoflow.readout.regions import Region
from karyoflow.readout.sample import PASSED, Sample

GENE_LANES = 4
CHARACTER_INCHES = 0.072
LEFT, RIGHT = 0.65, 0.2  # The margins are in inches.
HIGHLIGHT = "#fff3c4"


class PlacedGene(NamedTuple):
    lane: int
    name: str
    left: float
    right: float
    label_at: float
    in_focus: bool


@styled
def closeup(
    sample: Sample,
    region: Region,
    clones: Sequence[str],
    cells: Sequence[str] = (),
    focus: Region | None = None,
    width: float = WIDTH,
    alleles: bool = False,
) -> Canvas:
    """Profiles of `cells` and `clones` above a heatmap of the cells that passed QC. `focus` is shaded.

    The heatmap has the raw counts or, with `alleles`, the allele calls.
    """
    axis = GenomeAxis(sample, region)
    grid = axis.grid(COLUMNS * width / WIDTH / 2)
    measured, pooled = read_counts(sample, grid)
    profiles = [read_cell(sample, cell, axis.span) for cell in cells] + [pooled[clone] for clone in clones]
    genes = _gene_lanes(sample, axis, region, focus, width)
    groups = cell_groups(sample)
    groups = [group for group in groups if group.name in (*sample.clones, PASSED)] or groups

    lanes = max((gene.lane + 1 for gene in genes), default=0)
    heights = [0.22 * lanes + 0.01, *[0.85 * row_scale(sample)] * len(profiles), max(1.6, 0.16 * len(groups))]
    gap, below = 0.26, 0.8
    height = sum(heights) + gap * (len(heights) - 1) + below + 0.05
    figure = Canvas((width, height), dpi=DPI)
    margins = {"left": LEFT / width, "right": 1 - RIGHT / width, "bottom": below / height}
    spacing = {"top": 1 - 0.05 / height, "hspace": gap / np.mean(heights), "height_ratios": heights}
    layout = figure.add_gridspec(len(heights), 1, **margins | spacing)
    gene_place, *places, heatmap_place = (layout[row] for row in range(len(heights)))

    omitted = region.overlaps(sample.genes).sum() - len(genes)
    _draw_genes(figure.add_subplot(gene_place), axis, genes, lanes, omitted)
    for axes in draw_profiles(places, sample, axis, profiles):
        for ax in axes:
            axis.decorate(ax, FAINT, labels=False)
        if focus:
            axes[0].axvspan(focus.start - 1, focus.end, color=HIGHLIGHT, zorder=0)

    values = read_balance(sample, grid) if alleles else measured
    heatmap, rows = figure.add_subplot(heatmap_place), Rows(groups, values, round(heights[-1] * DPI))
    pixels = rows.pixels(values, axis, grid, round((width - LEFT - RIGHT) * DPI))
    rows.paint(heatmap, allele_colours(pixels) if alleles else copy_colours(pixels), axis)
    rows.name_bands(heatmap)
    axis.decorate(heatmap, INK)
    heatmap.set_title(f"{'Allele calls' if alleles else 'Raw counts'} of single cells", fontsize=9, pad=3)
    draw_key(figure, LEFT, 0.1, alleles)
    return figure


def _gene_lanes(
    sample: Sample, axis: GenomeAxis, region: Region, focus: Region | None, width: float
) -> list[PlacedGene]:
    """As many genes as fit without touching: those in focus first, nearest to it in length."""
    genes = sample.genes[region.overlaps(sample.genes)]
    left, right = np.clip(axis.edges(genes), *axis.limits)
    target = focus or region
    in_focus = target.overlaps(genes)
    taken: list[list[tuple[float, float]]] = [[] for _ in range(GENE_LANES)]
    placed = []
    for row in np.lexsort([np.abs(right - left - (target.end - target.start + 1)), ~in_focus]):
        name = genes["gene"].iloc[row]
        reach = (len(name) + 1) * CHARACTER_INCHES / (width - LEFT - RIGHT) * axis.length / 2
        centre = np.clip((left[row] + right[row]) / 2, axis.limits[0] + reach, axis.limits[1] - reach)
        start, end = min(left[row], centre - reach), max(right[row], centre + reach)
        for lane, stretches in enumerate(taken):
            if all(end < first or start > last for first, last in stretches):
                stretches.append((start, end))
                placed.append(PlacedGene(lane, name, left[row], right[row], centre, in_focus[row]))
                break
    return placed


def _draw_genes(ax: Axes, axis: GenomeAxis, genes: list[PlacedGene], lanes: int, omitted: int) -> None:
    for lane, name, left, right, centre, in_focus in genes:
        colour = INK if in_focus else MUTED
        ax.plot([left, right], [lane + 0.15] * 2, color=colour, linewidth=2, snap=False)
        ax.text(centre, lane + 0.27, name, ha="center", va="bottom", size=7, style="italic", color=colour)
    if omitted:
        ax.text(
            1, 0, f"{omitted:,} more genes", ha="right", va="top", size=7, color=MUTED, transform=ax.transAxes
        )
    ax.set(xlim=axis.limits, ylim=(0, max(lanes, 1)))
    ax.set_axis_off()
