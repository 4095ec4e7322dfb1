"""What a heatmap's colours stand for: copy number, or the balance of the haplotypes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from karyoflow.plots.raster import fill_axes
from karyoflow.plots.style import ALLELE_COLOURS, COPY_KEY, INK, as_bytes, copy_colours
from karyoflow.readout.alleles import BALANCE_NAMES, Balance

MIN_MARK_PIXELS = 5  # A narrower mark is lost among the lines between chromosomes.


def allele_colours(balance: np.ndarray) -> np.ndarray:
    """RGB bytes, (..., 3), for values of `Balance`. White where there is no call."""
    return as_bytes([*(ALLELE_COLOURS[value] for value in Balance), "white"]).take(balance, axis=0)


def widened(pixels: np.ndarray, is_marked: np.ndarray, contig: np.ndarray) -> np.ndarray:
    """Calls, (rows, pixels), in which each short marked run spreads over its unmarked neighbours.

    `contig` has a number for each column of pixels, and no run spreads beyond its own.
    """
    shown, columns = pixels.copy(), len(contig)
    row, edge = np.nonzero(np.diff(is_marked, prepend=False, append=False))
    is_short = edge[1::2] - edge[::2] < MIN_MARK_PIXELS
    row, first, last = row[::2][is_short], edge[::2][is_short], edge[1::2][is_short] - 1
    for distance in range(MIN_MARK_PIXELS // 2, 0, -1):  # The nearest run is drawn last.
        for source, step in ((first, -distance), (last, distance)):
            target = (source + step).clip(0, columns - 1)
            spreads = ~is_marked[row, target] & (contig[source] == contig[target])
            shown[row[spreads], target[spreads]] = pixels[row[spreads], source[spreads]]
    return shown


def draw_key(figure: Figure, left: float, bottom: float, alleles: bool) -> None:
    """The key of either colouring, at a place in inches."""
    width, height = figure.get_size_inches()
    ax = figure.add_axes((left / width, bottom / height, (4.9 if alleles else 3) / width, 0.16 / height))
    if alleles:
        _fill_key(
            ax, "Alleles", [*BALANCE_NAMES.values(), "No call"], allele_colours(np.array([*Balance, -1]))
        )
    else:
        labels = [f"{copies}{'+' * (copies == max(COPY_KEY))}" for copies in COPY_KEY]
        _fill_key(ax, "Copies", labels, copy_colours(np.array(list(COPY_KEY))))


def _fill_key(ax: Axes, name: str, labels: list[str], colours: np.ndarray) -> None:
    fill_axes(ax, colours[None], (-0.5, len(colours) - 0.5, 0.5, -0.5))
    for place, (label, colour) in enumerate(zip(labels, colours, strict=True)):
        ink = INK if colour.mean() > 140 else "white"
        ax.text(place, 0.05, label, ha="center", va="center", fontsize=7, color=ink)
    ax.set(xticks=[], yticks=[])
    ax.set_ylabel(name, rotation=0, ha="right", va="center", fontsize=8)
    ax.spines[:].set_visible(True)
