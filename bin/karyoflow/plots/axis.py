"""The horizontal axis of a genome or a region, in bases, so that gaps between bins keep their width."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from karyoflow.errors import InputError
from karyoflow.genome.contigs import short_name
from karyoflow.readout.names import band_names
from karyoflow.readout.regions import Region, whole_chromosome
from karyoflow.readout.sample import Sample
from karyoflow.readout.windows import Windows

VISIBLE = 1 / 500  # A smaller share of the axis is hard to see.
LABEL_WIDTH = 0.0092  # One character of a chromosome's name takes this share of the axis.


class GenomeAxis:
    """All chromosomes end to end, or one region."""

    def __init__(self, sample: Sample, region: Region | None = None) -> None:
        if region is None and len(sample.chromosomes) == 1:
            region = whole_chromosome(sample, sample.chromosomes[0])
        self.region, self.sample = region, sample
        if region is None:
            self.lengths = sample.var.groupby("chr", observed=True, sort=False)["end"].max()
            self.offsets = dict(self.lengths.cumsum() - self.lengths)
            self.span, self.limits = slice(None), (0, int(self.lengths.sum()))
        else:
            inside = np.flatnonzero(region.overlaps(sample.var))
            if not len(inside):
                raise InputError(f"{sample.name} has no bin in {region}. Choose a wider --region.")
            self.offsets = {region.chr: 0}
            self.span, self.limits = slice(inside[0], inside[-1] + 1), (region.start - 1, region.end)
        self.length = self.limits[1] - self.limits[0]
        self.bin_size = sample.bin_size

    @cached_property
    def bins(self) -> Windows:
        return Windows(self.sample, span=self.span)

    def grid(self, windows: float) -> Windows:
        """At most about that many windows, each a whole number of bins."""
        bins = int(np.ceil(self.length / max(windows, 1) / self.bin_size))
        return Windows(self.sample, bins * self.bin_size, self.span) if bins > 1 else self.bins

    def edges(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Where each row of a table with `chr`, `start` and `end` begins and ends on the axis."""
        offset = table["chr"].map(self.offsets).to_numpy(float)
        return offset + table["start"].to_numpy() - 1, offset + table["end"].to_numpy()

    def runs(self, values: np.ndarray) -> np.ndarray:
        """The value, left and right edge of each run of one value, (3, runs), from the span's (bins,).

        Runs break at visible gaps, and negative ones are left out.
        """
        values, (left, right) = values[self.bins.usable], self.edges(self.bins.table)
        opens = (np.diff(values, prepend=-2) != 0) | (left - np.roll(right, 1) > VISIBLE * self.length)
        runs = np.array([values[opens], left[opens], right[np.roll(opens, -1)]])
        return runs[:, runs[0] >= 0]

    def centres(self, pixels: int) -> np.ndarray:
        """The position under each pixel."""
        return self.limits[0] + (np.arange(pixels) + 0.5) * self.length / pixels

    def columns(self, grid: Windows, pixels: int) -> np.ndarray:
        """The window under each pixel; -1 in a gap."""
        left, right = self.edges(grid.table)
        centres = self.centres(pixels)
        window = left.searchsorted(centres, "right") - 1
        return np.where(centres < np.append(right, np.inf)[window], window, -1)

    def decorate(self, ax: Axes, colour: str, *, labels: bool = True) -> None:
        """Set the limits, rule off the chromosomes in `colour`, and name them or the positions."""
        ax.set_xlim(*self.limits)
        if self.region is None:
            borders = list(self.offsets.values())[1:]
            ax.vlines(borders, 0, 1, transform=ax.get_xaxis_transform(), color=colour, linewidth=0.5)
            ax.tick_params(axis="x", length=0)
        if not labels:
            ax.set_xticks([])
        elif self.region is None:
            names = chromosome_labels(list(map(self._label, self.lengths.index)), self.lengths.to_numpy())
            ax.set_xticks(list(names), list(names.values()))
        else:
            (band,) = band_names(self.sample, pd.DataFrame([self.region]))
            ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
            ax.xaxis.set_major_formatter(lambda position, _: f"{position / 1e6:.9g}")
            ax.set_xlabel(f"{self.region.chr} (Mb)" + (f", {band}" if band else ""))

    def _label(self, contig: str) -> str:
        """An accession or a numbered X is shown as its chromosome."""
        bins = self.sample.bins
        return bins.chromosome(contig) if bins.assembly else short_name(contig)


def chromosome_labels(names: Sequence[str], lengths: np.ndarray) -> dict[float, str]:
    """Position to name, end to end. A name that would collide moves to a second line, or is left out."""
    labels, taken = {}, {"": -np.inf, "\n": -np.inf}
    for name, centre in zip(names, lengths.cumsum() - lengths / 2, strict=True):
        reach = (len(name) + 0.3) * LABEL_WIDTH * lengths.sum() / 2
        if free := [line for line, end in taken.items() if centre - reach >= end]:
            labels[centre], taken[free[0]] = free[0] + name, centre + reach
    return labels
