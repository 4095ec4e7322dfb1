"""A sample's counts, discounted by each cell's noise so that Poisson likelihoods hold."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from karyoflow.copynumber.profiles import Profiles
from karyoflow.genome.bins import Bins
from karyoflow.genome.receptors import in_receptor_loci
from karyoflow.genome.segments import Segments
from karyoflow.model import gc
from karyoflow.model.coverage import TINY, Coverage, Sums
from karyoflow.segment.paths import rate

MAX_WITNESSES = 40


@dataclass(frozen=True)
class Evidence:
    coverage: Coverage
    fine: np.ndarray  # (cells,) dispersion in single bins, which is what counts once cells are pooled
    broad: np.ndarray  # (cells,) dispersion over megabases, against which a cell's own events are judged

    @property
    def grid(self) -> Bins:
        return self.coverage.grid

    def pooled(self, labels: np.ndarray) -> Sums:
        """Each group over each bin. A noisy cell counts for less."""
        return self.coverage.by_group(labels, 1 / self.fine)

    def witnesses(self, labels: np.ndarray) -> list[Coverage]:
        """Some cells of each group, spread evenly over it."""
        groups = (np.flatnonzero(labels == group) for group in range(labels.max() + 1))
        return [self.coverage.of_cells(cells[:: len(cells) // MAX_WITNESSES + 1]) for cells in groups]

    def on_windows(self, profiles: Profiles, span_bp: int) -> tuple[Segments, Sums]:
        """Windows that divide the segments, and each cell over them, free of shared bias.

        Artefacts and rearranged antigen receptors say nothing of a cell's clone, and are left out.
        """
        borders = np.union1d(profiles.segments.starts, np.flatnonzero(self.grid.follows_gap))
        starts = self.grid.windows(self.grid.bins_in(span_bp), within=borders)
        window = np.where(profiles.artefacts | in_receptor_loci(self.grid), -1, self.grid.labels(starts))
        cells = self.coverage.reweighted(profiles.bias).by_label(window, len(starts))
        return Segments(self.grid, starts), cells.discounted(self.broad[:, None])

    def with_gc_refitted(self, profiles: Profiles, clone: np.ndarray, trusted: np.ndarray) -> Self:
        """GC curves fitted over the `trusted` segments, where each cell's `clone` gives its copy number."""
        coverage = self.coverage
        segment = np.where(trusted, np.arange(len(trusted)), -1)[self.grid.labels(profiles.segments.starts)]
        relative = rate(profiles.states) / profiles.ploidy[:, None]
        exposure = np.empty(coverage.expectation.curve.shape)
        for cells, weight in coverage.expectation.libraries():
            exposure[cells] = (relative @ coverage.exposure(segment, len(trusted), weight))[clone[cells]]
        curves = gc.fit_curves(gc.observed_by_stratum(coverage, segment >= 0), exposure + TINY)
        expectation = replace(coverage.expectation, curve=curves.astype(np.float32))
        return replace(self, coverage=replace(coverage, expectation=expectation))
