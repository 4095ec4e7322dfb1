"""Which cell each row of a heatmap's pixels shows."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import leaves_list, linkage

from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.raster import fill_axes
from karyoflow.plots.style import FATE_COLOURS, INK, MUTED, clone_colours
from karyoflow.readout.sample import CONTROL, DOUBLET, EXCLUDED, FAILED, PASSED, REPLICATING, Sample
from karyoflow.readout.tree import clone_tree
from karyoflow.readout.windows import Windows

# No clone has any of these colours.
SET_ASIDE = {REPLICATING: "#444444", DOUBLET: MUTED} | {
    fate: FATE_COLOURS[fate] for fate in (EXCLUDED, FAILED, CONTROL)
}
MIN_BAND_PIXELS = 22  # A band as high as a line of text is seen and can be named.
MARGIN_LETTERS = 9  # So many fit beside a close-up, in small type.
ORDERING_COLUMNS = 300  # This many bring similar cells together.
ORDERING_CAP = 8  # Copies are capped, or an amplicon would decide the order alone.


@dataclass(frozen=True)
class Group:
    name: str
    colour: str
    cells: np.ndarray  # row numbers in the sample, deepest first


def cell_groups(sample: Sample) -> list[Group]:
    """The clones in the order of the tree, then the cells that shape none, by the reason."""
    colours = clone_colours(sample)
    clones = clone_tree(sample).leaves() if sample.has_calls else []
    groups = [Group(clone, colours[clone], np.flatnonzero(sample.members(clone))) for clone in clones]
    rest = ("No clone", MUTED) if sample.has_calls else (PASSED, FATE_COLOURS[PASSED])
    others = [Group(*rest, np.flatnonzero(sample.members("")))]
    others += [Group(fate, ink, np.flatnonzero(sample.fate == fate)) for fate, ink in SET_ASIDE.items()]
    # Groups are known by their names, and curation may have called a clone "Doublet".
    groups += [replace(one, name=f"{one.name} (QC)") if one.name in clones else one for one in others]
    depth = sample.obs["fragments"].to_numpy(float)
    return [
        replace(group, cells=group.cells[np.argsort(-depth[group.cells])])
        for group in groups
        if len(group.cells)
    ]


class Rows:
    """Groups of cells as bands, in which similar cells are neighbours.

    With a `rank` for every cell, a band is sorted by that first. A band with more cells than pixels shows
    evenly spaced ones, and a band too thin to see is stretched.
    """

    def __init__(
        self, groups: list[Group], values: np.ndarray, pixels: int, rank: np.ndarray | None = None
    ) -> None:
        self.groups = groups
        sizes = np.array([len(group.cells) for group in groups])
        floor = min(MIN_BAND_PIXELS, pixels / len(groups))
        spare = np.maximum(sizes / sizes.sum() * pixels - floor, 1e-9)
        heights = floor + spare / spare.sum() * (pixels - floor * len(groups))
        self.borders = np.append(0, heights.cumsum()).round().astype(int)
        self.centres = (self.borders[1:] + self.borders[:-1]) / 2
        bands = zip(groups, np.diff(self.borders), strict=True)
        cells = [_band(group, values, height) for group, height in bands]
        if rank is not None:
            cells = [band[rank[band].argsort(kind="stable")] for band in cells]
        self.cells = np.concatenate(cells)

    def pixels(self, values: np.ndarray, axis: GenomeAxis, grid: Windows, width: int) -> np.ndarray:
        """(cells, windows) to (rows, `width`), with -1 in the gaps between windows."""
        return np.column_stack([values[self.cells], np.full(len(self.cells), -1)])[
            :, axis.columns(grid, width)
        ]

    def paint(self, ax: Axes, colours: np.ndarray, axis: GenomeAxis) -> None:
        """Draw the colours of `pixels`, and rule off the bands."""
        self.show(ax, colours, axis.limits)
        ax.hlines(self.borders[1:-1], *axis.limits, color=INK, linewidth=0.5)
        ax.spines[:].set_visible(True)

    def show(self, ax: Axes, colours: np.ndarray, limits: tuple[int, int] = (0, 1)) -> None:
        """Draw RGB bytes with one row for each of `cells`."""
        fill_axes(ax, colours, (*limits, len(self.cells), 0))
        ax.set_yticks([])

    def name_bands(self, ax: Axes) -> None:
        names = [
            one.name if one.name in SET_ASIDE else shortened(one.name, MARGIN_LETTERS) for one in self.groups
        ]
        ax.set_yticks(self.centres, names, fontweight="bold")
        ax.tick_params(axis="y", length=0)
        for label, group in zip(ax.get_yticklabels(), self.groups, strict=True):
            label.set_color(group.colour)
            if len(group.name) > len(DOUBLET):
                label.set_fontsize(6.5)


def shortened(name: str, length: int) -> str:
    """With an ellipsis in the middle if need be, since curated names may differ only at either end."""
    half = (length - 1) // 2
    return name if len(name) <= length else f"{name[:half]}\N{HORIZONTAL ELLIPSIS}{name[-half:]}"


def _band(group: Group, values: np.ndarray, pixels: int) -> np.ndarray:
    cells = _spread(group.cells, min(len(group.cells), pixels))
    if group.name != FAILED and len(cells) > 2 and values.shape[1]:
        columns = _spread(np.arange(values.shape[1]), min(values.shape[1], ORDERING_COLUMNS))
        features = np.nan_to_num(values[np.ix_(cells, columns)]).clip(0, ORDERING_CAP)
        cells = cells[leaves_list(linkage(features, "ward"))]
    return _spread(cells, pixels)


def _spread(items: np.ndarray, count: int) -> np.ndarray:
    """`count` evenly spaced picks, with repeats if there are fewer items."""
    return items[((np.arange(count) + 0.5) * len(items) / max(count, 1)).astype(int)]
