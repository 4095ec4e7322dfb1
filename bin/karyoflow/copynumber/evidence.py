"""A sample's counts, discounted by each cell's noise so that Poisson likelihoods hold."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from karyoflow.copynumber.bias import WAVE_MARGIN
from karyoflow.copynumber.paths import rate
from karyoflow.copynumber.profiles import Profiles
from karyoflow.copynumber.segments import Segments
from karyoflow.qc import gc, noise
from karyoflow.qc.cells import without_shared_bias
from karyoflow.qc.coverage import TINY, Coverage, Sums
from karyoflow.qc.grid import Grid

WAVE_BP = 4_000_000  # a cell's own waves are as strong at this scale as at any
MAX_WITNESSES = 40
MIN_WINDOWS = 100  # enough to measure them


@dataclass(frozen=True)
class Evidence:
    coverage: Coverage
    fine: np.ndarray  # (cells,) dispersion in single bins, which is what counts once cells are pooled
    broad: np.ndarray  # (cells,) dispersion over megabases, against which a cell's own events are judged

    @classmethod
    def measure(cls, coverage: Coverage, reference: np.ndarray) -> Self:
        """`reference` marks the cells that show the sample's shared bias."""
        grid, unbiased = coverage.grid, without_shared_bias(coverage, reference)
        fine = np.maximum(noise.bin_dispersion(unbiased), 1)
        starts = grid.windows(max(1, min(grid.bins_in(WAVE_BP), len(grid) // MIN_WINDOWS)))
        broad = noise.window_dispersion(unbiased.by_window(starts), grid.opens_contig[starts])
        return cls(
            coverage,
            fine.astype(np.float32),
            (fine + WAVE_MARGIN * (broad - fine).clip(0)).astype(np.float32),
        )

    @property
    def grid(self) -> Grid:
        return self.coverage.grid

    def pooled(self, labels: np.ndarray) -> Sums:
        """Each group over each bin. A noisy cell counts for less."""
        return self.coverage.by_group(labels, 1 / self.fine)

    def witnesses(self, labels: np.ndarray) -> list[Coverage]:
        """Some cells of each group, spread evenly over it."""
        groups = (np.flatnonzero(labels == group) for group in range(labels.max() + 1))
        return [self.coverage.of_cells(cells[:: len(cells) // MAX_WITNESSES + 1]) for cells in groups]

    def on_windows(self, profiles: Profiles, span_bp: int) -> tuple[Segments, Sums]:
        """Windows that divide the segments, and each cell over them, free of shared bias."""
        starts = self.grid.windows(self.grid.bins_in(span_bp), within=profiles.segments.starts)
        cells = self.coverage.reweighted(profiles.bias).by_window(starts)
        return Segments(self.grid, starts), cells.discounted(self.broad[:, None])

    def with_gc_refitted(self, profiles: Profiles, clone: np.ndarray, trusted: np.ndarray) -> Self:
        """GC curves fitted over the `trusted` segments, where each cell's `clone` gives its copy number."""
        coverage = self.coverage
        segment = np.where(trusted, np.arange(len(trusted)), -1)[self.grid.labels(profiles.segments.starts)]
        exposure = rate(profiles.states) / profiles.ploidy[:, None] @ coverage.exposure(segment, len(trusted))
        curves = gc.fit_curves(gc.observed_by_stratum(coverage, segment >= 0), exposure[clone] + TINY)
        expectation = replace(coverage.expectation, curve=curves.astype(np.float32))
        return replace(self, coverage=replace(coverage, expectation=expectation))
