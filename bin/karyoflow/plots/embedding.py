"""The cells as the two networks see them."""

from textwrap import shorten

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.patheffects import withStroke

from karyoflow.plots.rows import cell_groups
from karyoflow.plots.style import DPI, Canvas, Margins, add_depth_key, add_legend, styled
from karyoflow.readout.sample import CONTROL, FAILED, Sample

EMBEDDINGS = {"denoise": ("scTCA", "X_sctca"), "cluster": ("scDASFK", "X_scdasfk")}
LEGEND_LINE_INCHES = 0.2
LABEL_DISTANCE = 0.08  # Labels closer than this share of the axes would overlap.


def projections(sample: Sample) -> dict[str, np.ndarray]:
    """Each network's embedding on its first two principal components, (cells, 2); NaN for absent cells."""
    found = {}
    for stage in filter(sample.ran, EMBEDDINGS):
        network, key = EMBEDDINGS[stage]
        embedding = sample.obsm[key]
        placed = np.isfinite(embedding).all(axis=1)
        if placed.sum() > 2 and embedding.shape[1] > 1 and np.ptp(embedding[placed]) > 0:
            centred = embedding - embedding[placed].mean(axis=0)
            found[network] = centred @ np.linalg.svd(centred[placed], full_matrices=False)[2][:2].T
    return found


@styled
def embedding_figure(sample: Sample, points: dict[str, np.ndarray]) -> Canvas:
    """Each projection by clone, and the first again by depth, which should not shape it."""
    size = np.clip(4000 / len(sample.obs), 6, 26)
    groups = [group for group in cell_groups(sample) if sample.fate[group.cells[0]] not in (FAILED, CONTROL)]
    width, key = 3.4 * (len(points) + 1) + 0.8, {group.name: group.colour for group in groups}
    columns = _legend_columns(list(key), width)
    below = 0.35 + LEGEND_LINE_INCHES * -(-len(key) // columns)
    figure = Canvas((width, 3.1 + below), dpi=DPI)
    margins = Margins(left=0.3, right=1.05, above=0.28, below=below, across=0.35)
    *axes, by_depth = figure.grid(1, len(points) + 1, margins)
    for ax, (network, position) in zip(axes, points.items(), strict=True):
        for group in sorted(groups, key=lambda group: -len(group.cells)):
            marker = "o" if sample.obs["qc_pass"].iloc[group.cells[0]] else "x"
            x, y = position[group.cells].T
            ax.scatter(x, y, size, group.colour, marker=marker, alpha=0.8, linewidths=0.7)
        _name_clones(ax, sample, position)
        _label(ax, f"{network}, by clone" if sample.has_calls else network)
    network, position = next(iter(points.items()))
    placed = np.isfinite(position[:, 0])
    depth = sample.obs["fragments"].to_numpy()[placed].clip(min=1)
    x, y = position[placed].T
    dots = by_depth.scatter(x, y, size, depth, norm=LogNorm(), linewidths=0)
    _label(by_depth, f"{network}, by depth")
    add_depth_key(figure, dots, np.geomspace(depth.min(), depth.max(), 4))
    add_legend(figure, key, loc="lower left", ncols=columns, borderaxespad=0)
    return figure


def _legend_columns(names: list[str], width: float) -> int:
    """As many as fit into `width` inches, if the longest names head them."""
    entries = sorted((0.42 + 0.075 * len(name) for name in names), reverse=True)
    return max(int(np.searchsorted(np.cumsum(entries), width)), 1)


def _name_clones(ax: Axes, sample: Sample, position: np.ndarray) -> None:
    """A label at each clone's centre. Clones that lie on top of each other share one."""
    centres = pd.DataFrame(position).groupby(sample.clone).median().drop("", errors="ignore").dropna()
    near = LABEL_DISTANCE * (np.nanmax(position, axis=0) - np.nanmin(position, axis=0))
    halo = [withStroke(linewidth=2.5, foreground="white")]
    while len(centres):
        centre = centres.iloc[0]
        together = ((centres - centre).abs() <= near).all(axis=1)
        label = shorten(" ".join(centres.index[together]), 12, placeholder="…")
        ax.annotate(label, tuple(centre), (0, 7), textcoords="offset points", ha="center", path_effects=halo)
        centres = centres[~together]


def _label(ax: Axes, title: str) -> None:
    ax.margins(0.1)
    ax.set(title=title, xlabel="Component 1", ylabel="Component 2", xticks=[], yticks=[])
