"""A simulated sample, and the part of it that a result is scored against."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.store.alleles import AlleleCounts

GOOD, REPLICATING, DOUBLET, FAILED = "good", "s_phase", "doublet", "failed"


class Truth(NamedTuple):
    """The arrays of a truth file."""

    cell: np.ndarray  # (cells,) names
    clone: np.ndarray  # (cells,)
    chrom: np.ndarray  # (bins,)
    end: np.ndarray  # (bins,)
    state: np.ndarray  # (cells, bins) copy number
    kind: np.ndarray  # (cells,)
    parent: np.ndarray  # (clones,) -1 for the normal genome
    callable: np.ndarray  # (bins,) neither a gap nor a collapsed repeat
    haplotype_a: np.ndarray | None = None  # (cells, bins) copies, if alleles were simulated

    def subset(self, cells: np.ndarray, bins: np.ndarray) -> Truth:
        columns = np.arange(len(self.end))[bins]
        return Truth(
            self.cell[cells],
            self.clone[cells],
            self.chrom[bins],
            self.end[bins],
            self.state[cells].take(columns, axis=1),
            self.kind[cells],
            self.parent,
            self.callable[bins],
            None if self.haplotype_a is None else self.haplotype_a[cells].take(columns, axis=1),
        )


@dataclass(frozen=True)
class Simulation:
    bins: Bins
    clone: np.ndarray  # (cells,); 0 is the normal population
    copies: np.ndarray  # (cells, bins)
    counts: np.ndarray  # (cells, bins)
    kind: np.ndarray  # (cells,)
    library: np.ndarray  # (cells,)
    parent: np.ndarray  # (clones,)
    callable: np.ndarray  # (bins,)
    haplotype_a: np.ndarray | None = None  # (cells, bins) copies; this and the rest need genotypes
    alleles: AlleleCounts | None = None
    has_alt: np.ndarray | None = None  # (2, sites) whether haplotypes A and B have the ALT allele

    @property
    def cells(self) -> list[str]:
        n_cells = len(self.clone)
        return [f"cell_{number:0{len(str(n_cells))}}" for number in range(1, n_cells + 1)]

    @property
    def truth(self) -> Truth:
        chrom, cells = self.bins.names[self.bins.contig], np.array(self.cells)
        return Truth(
            cells,
            self.clone,
            chrom,
            self.bins.end,
            self.copies,
            self.kind,
            self.parent,
            self.callable,
            self.haplotype_a,
        )
