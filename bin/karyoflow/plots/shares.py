"""The clones' shares of groups of cells, such as time points, as stacked bars."""

from collections.abc import Sequence

import numpy as np

from karyoflow.plots.style import DPI, WIDTH, Canvas, add_legend, clone_colours, styled
from karyoflow.readout.groups import clone_shares
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import clone_tree

BAR_WIDTH = 0.6  # of the distance between two bars
GROUP_INCHES, PANEL_INCHES, CHARACTER_INCHES = 0.9, 3.0, 0.07
LEGEND_ROWS = 16


@styled
def share_figure(sample: Sample, by: Sequence[str]) -> Canvas:
    """Related clones are neighbours, and a pale band follows each from one group to the next."""
    table, colours = clone_shares(sample, by), clone_colours(sample)
    groups = table[table["clone"] == sample.clones[0]]
    labels = [f"{row.value or 'none'}\n({row.cells:,})" for row in groups.itertuples()]
    clones = clone_tree(sample).leaves() + [""] * (table["clone"] == "").any().item()
    key = {clone or "No clone": colours[clone] for clone in reversed(clones)}

    across, longest = (
        min(GROUP_INCHES * len(labels), WIDTH),
        CHARACTER_INCHES * groups["value"].str.len().max(),
    )
    is_upright = longest > across / len(labels) or across < GROUP_INCHES * len(labels) / 2
    columns = -(-len(key) // LEGEND_ROWS)
    left, right = 0.7, 0.2 + columns * (0.5 + CHARACTER_INCHES * max(map(len, key)))
    below = 0.7 + is_upright * (longest + 0.2)
    width, height = left + across + right, below + PANEL_INCHES + 0.1
    figure = Canvas((width, height), dpi=DPI)
    ax = figure.add_axes((left / width, below / height, across / width, PANEL_INCHES / height))

    places, bottom = np.arange(len(labels)), np.zeros(len(labels))
    sides = np.add.outer(places, [-BAR_WIDTH / 2, BAR_WIDTH / 2]).ravel()
    for clone in clones:
        top = bottom + 100 * table["share"][table["clone"] == clone].to_numpy()
        ax.fill_between(sides, bottom.repeat(2), top.repeat(2), color=colours[clone], alpha=0.3, linewidth=0)
        ax.bar(places, top - bottom, BAR_WIDTH, bottom, color=colours[clone])
        bottom = top
    ax.set_xticks(places, [label.replace("\n", " ") for label in labels] if is_upright else labels)
    ax.tick_params(axis="x", length=0, labelrotation=90 * is_upright)
    ax.set(xlim=(-0.5, len(labels) - 0.5), ylim=(0, 100), xlabel=f"{', '.join(by)} (cells)")
    ax.set_ylabel("Share of the cells (%)")
    placement = {"loc": "upper left", "bbox_to_anchor": (1, 1), "bbox_transform": ax.transAxes}
    add_legend(figure, key, ncols=columns, fontsize=8, **placement)
    return figure
