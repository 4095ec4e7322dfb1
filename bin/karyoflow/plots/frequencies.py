"""Gains above the axis and losses below it, along the genome of a cohort."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from karyoflow.plots.axis import chromosome_labels
from karyoflow.plots.style import DPI, FAINT, INK, MUTED, STATE_COLOURS, WIDTH, Canvas, fill_steps, styled
from karyoflow.readout.evidence import count_of

# Each has its sign on the axis, a pale colour for the samples and a dark one for the cells.
KINDS = {"gain": (1, STATE_COLOURS[3], STATE_COLOURS[5]), "loss": (-1, STATE_COLOURS[1], STATE_COLOURS[0])}
MARKS = (104, 110)  # Changes in all cells of a sample are marked between these heights, beyond 100%.
PANEL_INCHES, ABOVE, BELOW, KEY_INCHES, LEFT, RIGHT = 2.6, 0.3, 0.45, 0.3, 0.65, 0.15


@styled
def frequency_figure(frequencies: pd.DataFrame) -> Canvas:
    """A panel for each genome of the table of frequencies."""
    genomes, row_inches = frequencies.groupby("genome", sort=False), ABOVE + PANEL_INCHES + BELOW
    height = row_inches * len(genomes) + KEY_INCHES
    figure = Canvas((WIDTH, height), dpi=DPI)
    for place, (genome, table) in enumerate(genomes):
        bottom = height - (place + 1) * row_inches + BELOW
        ax = figure.add_axes(
            (LEFT / WIDTH, bottom / height, 1 - (LEFT + RIGHT) / WIDTH, PANEL_INCHES / height)
        )
        _draw_genome(ax, table)
        ax.set_title(f"{count_of(table['samples'].max(), 'sample')}, {genome} genome")
    key = {
        "Samples with a gain in any clone": KINDS["gain"][1],
        "Cells with a gain": KINDS["gain"][2],
        "Samples with a loss in any clone": KINDS["loss"][1],
        "Cells with a loss": KINDS["loss"][2],
        "In all cells of a sample": INK,
    }
    patches = [Patch(color=colour, label=label) for label, colour in key.items()]
    figure.legend(handles=patches, loc="lower center", ncols=len(key), fontsize=8, handlelength=1)
    return figure


def _draw_genome(ax: Axes, table: pd.DataFrame) -> None:
    chromosomes = table.groupby("chr", sort=False)
    lengths, samples = chromosomes["end"].max(), chromosomes["samples"].max()
    offsets = lengths.cumsum() - lengths
    # Where most samples are masked, as beside a centromere, the few others would make a spike.
    table = table[table["samples"] > chromosomes["samples"].transform("max") / 2]
    edges = (table[["start", "end"]] - [1, 0]).add(table["chr"].map(offsets), axis=0).to_numpy().ravel()

    def fill(top: pd.Series, bottom: float, colour: str) -> None:
        """The steps between two windows have no width, unless there is a gap."""
        heights = np.column_stack([top, np.full(len(top), bottom)]).ravel()[:-1]
        if len(heights):
            fill_steps(ax, heights, edges, colour, baseline=bottom, snap=False)

    for kind, (sign, pale, dark) in KINDS.items():
        fill(100 * sign * table[f"{kind}_samples"] / table["samples"], 0, pale)
        fill(100 * sign * table[f"{kind}_share"], 0, dark)
        fill(sign * (MARKS[0] + np.ptp(MARKS) * (table[f"{kind}_in_all_cells"] > 0)), sign * MARKS[0], INK)
    for name, count in samples[samples < samples.max()].items():
        centre = offsets[name] + lengths[name] / 2
        ax.text(
            centre, -MARKS[0], f" n = {count}", rotation=90, ha="center", va="bottom", size=6.5, color=INK
        )
    ax.vlines(offsets[1:], -MARKS[1], MARKS[1], color=MUTED, linewidth=0.4)
    ax.axhline(0, color=INK, linewidth=0.5)
    labels, ticks = chromosome_labels(list(lengths.index), lengths.to_numpy()), range(-100, 101, 50)
    ax.set_xticks(list(labels), list(labels.values()))
    ax.set_yticks(ticks, [f"{abs(tick)}%" for tick in ticks])
    ax.set(xlim=(0, lengths.sum()), ylim=(-MARKS[1], MARKS[1]), axisbelow=True)
    ax.set_ylabel("Lost                    Gained")
    ax.tick_params(axis="x", length=0)
    ax.spines["bottom"].set_visible(False)
    ax.grid(axis="y", color=FAINT, linewidth=0.5)
