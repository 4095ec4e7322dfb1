"""Cell quality: distributions with their thresholds, GC curves and plate maps."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from natsort import natsorted

from karyoflow.model.expectation import GC_GRID
from karyoflow.plots.style import (
    DPI,
    FAINT,
    FATE_COLOURS,
    INK,
    WIDTH,
    Canvas,
    Margins,
    add_depth_key,
    add_legend,
    fill_steps,
    short_number,
    styled,
)
from karyoflow.readout.sample import CONTROL, FAILED, PASSED, Sample

METRICS = {
    "fragments": "Depth (fragments)",
    "mapd": "Noise (MAPD)",
    "roughness": "Noise beyond counting",
    "s_phase_score": "Replication score",
    "doublet_score": "Doublet score",
}
BARS = 40
MAX_CURVES = 300  # More only darken the picture.
PLATES = ((8, 12), (16, 24), (32, 48))  # These are the rows and columns of 96, 384 and 1,536 wells.


@styled
def quality_figure(sample: Sample) -> Canvas:
    thresholds = sample.uns["qc_thresholds"]
    metrics = [name for name in METRICS | thresholds if np.isfinite(sample.obs.get(name, [])).any()]
    has_gc = sample.var["gc"].notna().any()
    panels = len(metrics) + has_gc
    columns = panels if panels <= 4 else 3
    lines = -(-panels // columns)
    figure = Canvas((WIDTH, 2.1 * lines + 0.3), dpi=DPI)
    margins = Margins(left=0.62, right=0.2, above=0.55, below=0.28, across=0.7, down=0.55)
    axes = figure.grid(lines, columns, margins, panels)
    for ax, name in zip(axes, metrics, strict=False):
        _draw_distribution(ax, sample, name, thresholds.get(name, np.nan))
    if has_gc:
        _draw_gc_curves(axes[-1], sample)
    counts = {fate: (sample.fate == fate).sum() for fate in FATE_COLOURS}
    keys = {f"{fate} ({count:,})": FATE_COLOURS[fate] for fate, count in counts.items() if count}
    add_legend(figure, keys, loc="upper left", borderaxespad=0, ncols=len(keys))
    return figure


def _draw_distribution(ax: Axes, sample: Sample, name: str, threshold: float) -> None:
    """Cells beyond the axis are counted in its first or last bar."""
    values = sample.obs[name].to_numpy(float)
    known = np.isfinite(values)
    marks = np.append(values[known], threshold if np.isfinite(threshold) else [])
    if name == "fragments":
        edges = np.geomspace(max(marks.min(), 1) / 1.2, max(marks.max(), 10) * 1.2, BARS + 1)
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if edges[-1] < 300 * edges[0] else (1,)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        kept = np.append(values[known & (sample.fate == PASSED)], marks[known.sum() :])
        kept = kept if len(kept) > 1 else marks
        low, high = kept.min(), kept.max()
        reach = (high - low) or abs(high) or 1
        low, high = marks.min(initial=low), min(marks.max(initial=high), high + 2 * reach)
        edges = np.linspace(low - reach / 20, high + reach / 20, BARS + 1)
        ax.xaxis.set_major_locator(MaxNLocator(6))
    below = np.zeros(BARS)
    for fate, colour in FATE_COLOURS.items():
        counts = np.histogram(values[known & (sample.fate == fate)].clip(edges[0], edges[-1]), edges)[0]
        if counts.any():
            fill_steps(ax, below + counts, edges, colour, baseline=below)
        below = below + counts
    ax.set(title=METRICS.get(name, name), ylabel="Cells", ylim=(0, 1.08 * max(below.max(), 1)))
    ax.set_xlim(edges[0], edges[-1])
    ax.xaxis.set_major_formatter(short_number)
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    if np.isfinite(threshold):
        ax.axvline(threshold, color=INK, linestyle="--", linewidth=0.9)
        limit = "min" if name == "fragments" else "max"
        ax.set_title(f"{limit} {short_number(threshold)}", loc="right", fontsize=8)


def _draw_gc_curves(ax: Axes, sample: Sample) -> None:
    gc = sample.var["gc"][~sample.var["masked"]].dropna()
    low, high = (gc if len(gc) else sample.var["gc"]).quantile([0.005, 0.995])
    shown = (low - GC_GRID[1] <= GC_GRID) & (high + GC_GRID[1] >= GC_GRID)
    curves = sample.obsm["gc_curve"][:, shown]
    cells = np.flatnonzero((curves.mean(axis=1) > 0) & (sample.obs["fragments"] > 0))
    cells = cells[:: len(cells) // MAX_CURVES + 1]
    relative = curves[cells] / curves[cells].mean(axis=1, keepdims=True)
    lines = [np.column_stack([100 * GC_GRID[shown], curve]) for curve in relative]
    colours = [FATE_COLOURS[fate] for fate in sample.fate[cells]]
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=0.7, alpha=0.4))
    ax.set(title="Relative depth by GC content", xlim=100 * GC_GRID[shown][[0, -1]])
    ax.set_ylim(0, np.clip(1.1 * relative.max(initial=0), 1.5, 3))
    ax.xaxis.set_major_formatter("{x:g}%")


def well_positions(sample: Sample) -> pd.DataFrame:
    """plate, row and column (from 1) of the cells in wells such as `B07` or `R22-C43`, by row number."""
    columns = {name.lower(): name for name in sample.obs}
    wells = [str(well).upper() for well in sample.obs[columns["well"]]] if "well" in columns else []
    plates = sample.obs[columns.get("plate", "library")].astype(str).to_numpy()
    found = {}
    for cell, well in enumerate(wells):
        if match := re.fullmatch(r"\s*R(\d{1,3})[-_ ]?C(\d{1,3})\s*", well):
            found[cell] = (plates[cell], int(match[1]), int(match[2]), False)
        elif match := re.fullmatch(r"\s*(A?)([A-Z])[-_ ]?0*(\d{1,2})\s*", well):
            found[cell] = (plates[cell], 26 * len(match[1]) + ord(match[2]) - ord("@"), int(match[3]), True)
    return pd.DataFrame(list(found.values()), list(found), ["plate", "row", "column", "lettered"])


@styled
def plate_figure(sample: Sample, wells: pd.DataFrame) -> Canvas:
    """Depth by well, one map for each plate. A cross marks a failed cell, and a square a control."""
    plates = natsorted(wells.groupby("plate"), key=lambda plate: plate[0])
    reach = wells["row"].max(), wells["column"].max()
    shape = next((plate for plate in PLATES if reach[0] <= plate[0] and reach[1] <= plate[1]), reach)
    columns = min(len(plates), 3) if len(plates) <= 9 else 5
    width = min(4.2, 10 / columns)
    lines = -(-len(plates) // columns)
    figure = Canvas((columns * width + 1, lines * (width * min(shape[0] / shape[1], 1.5) + 0.3)), dpi=DPI)
    margins = Margins(left=0.3, right=1.05, above=0.27, below=0.23, across=0.35, down=0.5)
    depth = sample.obs["fragments"].to_numpy().clip(min=1)
    usual = max(sample.typical("fragments"), 1)
    scale = LogNorm(usual / 4, usual * 4)
    size = (0.68 * 72 * width / max(shape[1], shape[0] / 1.5)) ** 2
    for ax, (name, plate) in zip(figure.grid(lines, columns, margins, len(plates)), plates, strict=True):
        _draw_plate(ax, shape, bool(plate["lettered"].all()), size)
        dots = ax.scatter(plate["column"], plate["row"], size, depth[plate.index], norm=scale, linewidths=0)
        failed = plate[sample.fate[plate.index] == FAILED]
        ax.scatter(
            failed["column"], failed["row"], size / 3, "white", marker="X", edgecolors=INK, linewidths=0.4
        )
        controls = plate[sample.fate[plate.index] == CONTROL]
        ax.scatter(
            controls["column"],
            controls["row"],
            size * 1.3,
            "none",
            marker="s",
            edgecolors=INK,
            linewidths=0.9,
        )
        ax.set_title(str(name))
    add_depth_key(figure, dots, usual * 2.0 ** np.arange(-2, 3), extend="both")
    return figure


def _draw_plate(ax: Axes, shape: tuple[int, int], lettered: bool, size: float) -> None:
    rows, columns = (np.arange(1, count + 1) for count in shape)
    ax.scatter(*np.meshgrid(columns, rows), size, FAINT, linewidths=0)
    step = int(np.ceil(11 / np.sqrt(size)))  # labels need about 16 points
    letters = ["A" * (row > 26) + chr(ord("A") + (row - 1) % 26) for row in rows.tolist()]
    ax.set_yticks(rows[::step], (letters if lettered else rows)[::step])
    ax.set(xticks=columns[::step], xlim=(0.4, shape[1] + 0.6), ylim=(shape[0] + 0.6, 0.4), aspect="equal")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(True)
