"""Cells x genome heatmaps."""

from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba_array

from karyoflow.plots.axis import LABEL_WIDTH, GenomeAxis
from karyoflow.plots.rows import Rows, cell_groups
from karyoflow.plots.style import (
    COPY_KEY,
    DPI,
    INK,
    MUTED,
    STATE_COLOURS,
    WIDTH,
    Canvas,
    add_legend,
    canvas,
    clone_colours,
    copy_colours,
    styled,
)
from karyoflow.plots.tree import draw_tree
from karyoflow.readout.evidence import read_counts, read_denoised
from karyoflow.readout.focal import band_label, gene_label, strongest_focal
from karyoflow.readout.regions import Region
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import clone_tree
from karyoflow.readout.windows import Windows

COLUMNS = 1200  # A heatmap is this many pixels wide.
WINDOW_FRAGMENTS = 150  # Counting noise is then 8%, which keeps neighbouring copy numbers apart.
MAX_LIBRARY_KEYS = 8  # More do not fit in the legend.


def measuring_grid(sample: Sample, axis: GenomeAxis) -> Windows:
    """Windows as fine as the depth of a typical cell allows."""
    share = len(sample.var.iloc[axis.span]) / len(sample.var)
    return axis.grid(np.clip(sample.typical("fragments") * share / WINDOW_FRAGMENTS, COLUMNS / 10, COLUMNS))


@styled
def genome_heatmap(sample: Sample, axis: GenomeAxis, grid: Windows, copies: np.ndarray) -> Canvas:
    """Integer calls or measured copy number, (cells, windows), beside the tree and each cell's quality."""
    called = copies.dtype.kind == "i"
    groups = [group for group in cell_groups(sample) if not called or (copies[group.cells] >= 0).any()]
    height = max(np.clip(len(sample.obs) * 0.06, 2.2, 5.2), 0.25 * len(groups))
    rows = Rows(groups, copies, round(height * DPI))
    figure = Canvas((WIDTH, height + 1.35), dpi=DPI)

    def column(left: float, width: float) -> Axes:
        ax = figure.add_axes((left / WIDTH, 0.9 / (height + 1.35), width / WIDTH, height / (height + 1.35)))
        ax.set(xticks=[], yticks=[], ylim=(len(rows.cells), 0))
        ax.spines[:].set_visible(False)
        return ax

    left = 2.0 if called else 1.55
    if called:
        draw_tree(column(0.08, left - 1.0), clone_tree(sample), rows)
    _draw_groups(column(left - 0.15, 0.11), sample, rows)
    heatmap = column(left, 9.9 - left)
    rows.paint(heatmap, copies, axis, grid, COLUMNS)
    axis.decorate(heatmap, INK)
    heatmap.set_xlabel(heatmap.get_xlabel() or "Chromosome")
    if called:
        _mark_focal_events(heatmap, sample, axis)
    _draw_metric(column(9.97, 0.36), sample, rows, "fragments", "Depth")
    _draw_metric(column(10.4, 0.36), sample, rows, "mapd", "MAPD")
    if sample.obs["library"].nunique() > 1:
        _draw_libraries(figure, column(10.82, 0.11), sample, rows)
    draw_colour_key(figure.add_axes((left / WIDTH, 0.17 / (height + 1.35), 0.27, 0.17 / (height + 1.35))))
    return figure


def draw_colour_key(ax: Axes) -> None:
    colours = copy_colours(np.array(list(COPY_KEY)))
    ax.imshow(colours[None], aspect="auto", interpolation="none")
    for place, (state, colour) in enumerate(zip(COPY_KEY, colours, strict=True)):
        label, ink = f"{state}{'+' * (state == max(COPY_KEY))}", INK if colour.mean() > 140 else "white"
        ax.text(place, 0.05, label, ha="center", va="center", fontsize=7, color=ink)
    ax.set(xticks=[], yticks=[])
    ax.set_ylabel("Copies", rotation=0, ha="right", va="center", fontsize=8)
    ax.spines[:].set_visible(False)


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
    rows.show(ax, to_rgba_array([colours[clone] for clone in sample.clone[rows.cells]])[:, None])
    for group, centre in zip(rows.groups, rows.centres, strict=True):
        label = f"{group.name} ({len(group.cells):,})"
        ax.text(-0.4, centre, label, ha="right", va="center", fontsize=8, color=group.colour, weight="bold")


def _draw_metric(ax: Axes, sample: Sample, rows: Rows, column: str, name: str) -> None:
    """Bars on a scale on which a typical good cell fills 40%."""
    values = np.nan_to_num(sample.obs[column].to_numpy(float)[rows.cells], posinf=0)
    ax.stairs(values, np.arange(len(values) + 1), orientation="horizontal", fill=True, color=MUTED, lw=0)
    ax.set_xlim(0, 2.5 * np.nan_to_num(sample.typical(column)) or 1)
    ax.set_title(name, fontsize=7, pad=3)


def _draw_libraries(figure: Canvas, ax: Axes, sample: Sample, rows: Rows) -> None:
    names, library = np.unique(sample.obs["library"].to_numpy(str), return_inverse=True)
    palette = colormaps["Set2" if len(names) <= MAX_LIBRARY_KEYS else "tab20b"]
    colours = palette(np.arange(len(names)) % palette.N)
    rows.show(ax, colours[library[rows.cells], None])
    ax.set_title("Library", fontsize=7, pad=3, rotation=90, loc="center")
    if len(names) <= MAX_LIBRARY_KEYS:
        keys = {str(name): to_hex(colour) for name, colour in zip(names, colours, strict=True)}
        add_legend(figure, keys, loc="lower right", ncols=4, fontsize=7)


@styled
def raw_beside_denoised(sample: Sample, region: Region) -> Canvas:
    """The same cells in the same order, bin by bin."""
    axis = GenomeAxis(sample, region)
    grid = axis.grid(COLUMNS)
    denoised = read_denoised(sample, grid)
    groups = [group for group in cell_groups(sample) if np.isfinite(denoised[group.cells]).any()]
    height = max(2.7, 0.16 * len(groups))
    rows = Rows(groups, denoised, round(height * DPI))
    figure = canvas(height + 1.2)
    axes = figure.subplot_mosaic("RRDD;K...", height_ratios=[height, 0.16])
    panels = [
        ("R", "Raw counts, corrected for bias", read_counts(sample, grid)[0]),
        ("D", "Denoised", denoised),
    ]
    for key, title, copies in panels:
        rows.paint(axes[key], copies, axis, grid, COLUMNS * 5 // 8)
        axis.decorate(axes[key], INK)
        axes[key].set_title(title)
    rows.name_bands(axes["R"])
    draw_colour_key(axes["K"])
    return figure
