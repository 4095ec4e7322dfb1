"""How well each clone's haplotypes explain each cell's reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.alleles.imbalance import PhasedReads, imbalance_of
from karyoflow.alleles.model import AlleleModel, Totals
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import Sums
from karyoflow.segment.costs import PRIVATE_COST

STRETCH_BP = 2_000_000  # A cell has some tens of reads at heterozygous sites over this length.


@dataclass(frozen=True)
class CloneAlleles:
    """The clones' haplotypes, and every cell's imbalance under the phase that they give."""

    reads: PhasedReads
    haplotypes: Haplotypes
    stretches: Segments  # within which no clone's haplotypes change
    cells: Sums  # (cells, stretches)
    dispersions: np.ndarray  # (cells,)

    @classmethod
    def fit(cls, model: AlleleModel, totals: Totals) -> Self:
        haplotypes, phasing = model.fit(totals)
        reads, windows = PhasedReads(model.votes, haplotypes, phasing, totals.labels), haplotypes.windows
        grid = windows.grid
        first = np.unique(windows.at(grid.windows(grid.bins_in(STRETCH_BP), within=haplotypes.changes)))
        stretches = Segments(grid, windows.starts[first])
        return cls(reads, haplotypes, stretches, *reads.of_all_cells(first, model.threads))

    def only(self, clones: np.ndarray) -> Self:
        return replace(self, haplotypes=self.haplotypes.only(clones))

    def redrawn(self, cells: np.ndarray, rng: np.random.Generator) -> Self:
        """Some of the cells, as if their reads were drawn again. That doubles the variance."""
        chosen = self.cells[cells].merge(self.runs)
        runs = Segments(self.stretches.grid, self.stretches.starts[self.runs])
        observed = rng.normal(chosen.observed, np.sqrt(chosen.expected))
        return replace(self, stretches=runs, cells=Sums(observed, chosen.expected).discounted(2))

    @cached_property
    def singles(self) -> np.ndarray:
        """The copies in the normal genome and then in each clone: (clones + 1, 2, stretches)."""
        copies = np.concatenate([self.haplotypes.normal[None], self.haplotypes.copies])
        return copies[..., self.haplotypes.windows.at(self.stretches.starts)]

    @cached_property
    def runs(self) -> np.ndarray:
        """The stretches at which any of the `singles` changes."""
        return self.stretches.runs(self.singles.reshape(-1, len(self.stretches)))

    def by_contig(self, copies: np.ndarray) -> np.ndarray:
        """The log-likelihood of (genomes, 2, stretches): (contigs, cells, genomes)."""
        imbalance = imbalance_of(copies[:, 0], copies.sum(1)).T.astype(np.float32)
        contigs = np.split(np.arange(len(self.stretches)), np.flatnonzero(self.stretches.opens_contig)[1:])
        observed, expected = self.cells.observed, self.cells.expected
        return np.array(
            [observed[:, c] @ imbalance[c] - expected[:, c] @ imbalance[c] ** 2 / 2 for c in contigs]
        )

    def scores(self, copies: np.ndarray | None = None) -> np.ndarray:
        """The log-likelihood of (cells, genomes), by default of the clones, against each contig's best clone.

        No contig counts for more than a private event, which could explain it.
        """
        of_singles = self.by_contig(self.singles)
        fits = of_singles[..., 1:] if copies is None else self.by_contig(copies)
        return (fits - of_singles.max(2, keepdims=True)).clip(-PRIVATE_COST, PRIVATE_COST).sum(0)

    def excess_deviance(self, copies: np.ndarray) -> np.ndarray:
        """Of (cells, genomes), beyond what counting noise gives."""
        runs = self.cells.merge(self.runs)
        saturated = (runs.observed**2 - runs.expected) / (runs.expected + 1)
        return saturated.sum(1, keepdims=True) - 2 * self.by_contig(copies).sum(0)
