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
from karyoflow.model.expectation import rate
from karyoflow.model.thresholds import MIN_BATCH_CELLS, MIN_CELLS
from karyoflow.segment.libraries import bias_between


@dataclass(frozen=True)
class Evidence:
    coverage: Coverage
    fine: np.ndarray  # (cells,) dispersion in single bins, which is what counts once cells are pooled
    broad: np.ndarray  # (cells,) dispersion over megabases, against which a cell's own events are judged

    @property
    def grid(self) -> Bins:
        return self.coverage.grid

    def of_cells(self, cells: np.ndarray) -> Self:
        return type(self)(self.coverage.of_cells(cells), self.fine[cells], self.broad[cells])

    def pooled(self, labels: np.ndarray, private: np.ndarray) -> Sums:
        """Each group over each bin. A noisy cell counts for less.

        Each row of `private` has the cell, the first bin and the stop of an event. The cell is left out
        there, unless half of its group has an event anywhere in that stretch.
        """
        private = private[labels[private[:, 0]] >= 0]
        group, first, stop = labels[private[:, 0]], private[:, 1], private[:, 2]
        opened = np.zeros((labels.max() + 1, len(self.grid) + 1), np.int32)
        np.add.at(opened, (group, first), 1)
        np.add.at(opened, (group, stop), -1)
        carriers = opened.cumsum(axis=1, dtype=np.int32)
        most = np.array([carriers[k, a:b].max() for k, a, b in zip(group, first, stop, strict=True)])
        size = np.bincount(labels[labels >= 0])[group]
        is_rare = 2 * most < size
        if np.sum(labels >= 0) < MIN_BATCH_CELLS:
            # No large clone holds the ploidy in place, so the step of one or two cells would set it.
            is_rare |= most < np.minimum(size, MIN_CELLS)
        return self.coverage.by_group(labels, 1 / self.fine, private[is_rare])

    def on_windows(self, profiles: Profiles, span_bp: int) -> tuple[Segments, Sums]:
        """Windows that divide the segments, and each cell over them, free of shared bias.

        Artefacts and rearranged antigen receptors say nothing of a cell's clone, and are left out.
        """
        starts = profiles.segments.windows(span_bp).starts
        window = np.where(profiles.artefacts | in_receptor_loci(self.grid), -1, self.grid.labels(starts))
        cells = self.coverage.reweighted(profiles.bias).by_label(window, len(starts))
        return Segments(self.grid, starts), cells.discount(self.broad[:, None])

    def with_libraries_refitted(self, profiles: Profiles, labels: np.ndarray) -> Self:
        """Each library's bias measured within the clones of `labels`, of which it may hold other shares."""
        expectation, segments = self.coverage.expectation, profiles.segments
        if len(expectation.weight) == 1:
            return self
        common = np.broadcast_to(expectation.weight.mean(0), expectation.weight.shape)
        plain = replace(self.coverage, expectation=replace(expectation, weight=common))
        levels = segments.spread(plain.by_group(labels).merge(segments.starts).ratio)
        pooled = Sums(*np.zeros((2, *common.shape), np.float32))
        present = np.unique(expectation.library[labels >= 0])
        for library in present:
            cells = (expectation.library == library) & (labels >= 0)
            by_clone = plain.of_cells(cells).by_group(labels[cells])
            total = by_clone.expecting(levels[: len(by_clone)]).total()
            pooled.observed[library], pooled.expected[library] = total.observed, total.expected
        weight = expectation.weight.copy()
        weight[present] = common[present] * bias_between(pooled[present], self.grid)
        return replace(self, coverage=replace(plain, expectation=replace(expectation, weight=weight)))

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
