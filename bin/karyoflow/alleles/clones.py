"""The haplotypes of the clones on one contig, each called from the phase that deeper ones give."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from karyoflow.alleles.genotypes import Genotypes
from karyoflow.alleles.paths import (
    FROM_NORMAL,
    FROM_SISTER,
    N_OPTIONS,
    Path,
    Prior,
    best_path,
    bounded_costs,
    normal_haplotypes,
    offered_copies,
    shares_of,
)
from karyoflow.alleles.votes import capped

BRIDGED_WINDOWS = 5  # A call reaches over fewer windows that have no SNP.


class Lineage(NamedTuple):
    """Clones of one descent, the deepest first."""

    clones: list[int]
    relatives: list[int]  # for each clone after the first, the earlier one that it resembles most
    doubled: bool
    is_euploid: bool


@dataclass
class ContigClones:
    genotypes: Genotypes
    reads: list[np.ndarray]  # of each clone, (sites, 2)
    totals: np.ndarray  # (clones, windows)
    normal: np.ndarray  # (windows,)

    def __post_init__(self) -> None:
        self.shares = np.full(self.totals.shape, np.nan)  # of A, as each clone has been added to `genotypes`
        self.copies_a = self.totals.astype(np.int16)
        self.is_called, self.is_oriented = np.ones((2, *self.totals.shape), bool)
        self.costs = np.zeros((*self.totals.shape, N_OPTIONS), np.float32)

    @property
    def is_imbalanced(self) -> np.ndarray:
        """Whether any clone that has been placed is out of balance in each window."""
        return (np.abs(self.shares - 0.5) > 0).any(axis=0)

    def place(self, clone: int, shares: np.ndarray | float) -> None:
        """Let a clone's reads speak of the sites at these `shares` of A. NaN silences them."""
        self.genotypes.add(self.reads[clone], self.shares[clone], sign=-1)
        self.shares[clone] = shares
        self.genotypes.add(self.reads[clone], self.shares[clone])

    def path(
        self, reads: np.ndarray, totals: np.ndarray, base: np.ndarray, prior: Prior
    ) -> tuple[Path, np.ndarray]:
        shares = shares_of(offered_copies(totals), totals[:, None])
        costs = bounded_costs(self.genotypes.weigh(reads, shares), shares)
        return best_path(costs, totals, base, np.arange(len(totals)) == 0, prior), costs

    def trunk_reads(self, lineage: Lineage) -> np.ndarray:
        """Those of the lineage's clones, wherever they have the total of its first."""
        agrees = self.totals == self.totals[lineage.clones[0]]
        pooled = np.zeros((len(self.genotypes.sites), 2), np.uint16)
        for clone in lineage.clones:
            pooled += self.reads[clone] * self.genotypes.spread(agrees[clone])[:, None]
        return capped(pooled)

    def call_lineage(self, lineage: Lineage) -> None:
        """First all its cells together, which finds what no clone could alone, and then clone by clone."""
        totals = self.totals[lineage.clones[0]]
        for clone in lineage.clones:
            self.place(clone, np.nan)
        normal = normal_haplotypes(self.normal, lineage.doubled)
        trunk, costs = self.path(self.trunk_reads(lineage), totals, normal, FROM_NORMAL)
        self.keep(lineage.clones[0], trunk, costs)
        if not lineage.relatives:
            self.place(lineage.clones[0], shares_of(trunk.copies_a, totals))
            return
        for clone, relative in zip(lineage.clones, [lineage.clones[0], *lineage.relatives], strict=True):
            self.call_clone(clone, relative, normal)

    def call_clone(self, clone: int, relative: int, normal: np.ndarray) -> None:
        """Where the relative has no call, the clone's own reads must show what it has."""
        totals, opens_contig = self.totals[clone], np.arange(len(self.normal)) == 0
        base = np.array([self.copies_a[relative], self.totals[relative] - self.copies_a[relative]])
        path, costs = self.path(self.reads[clone], totals, base, FROM_SISTER)
        alone = best_path(costs, totals, normal, opens_contig, FROM_NORMAL)
        inherited = Path(base[0], self.is_called[relative], self.is_oriented[relative])
        self.keep(clone, path.trusting(inherited, alone), costs)
        self.place(clone, shares_of(path.copies_a, totals))

    def keep(self, clone: int, path: Path, costs: np.ndarray) -> None:
        """The first clone that is out of balance in a window needs no evidence of which haplotype is A."""
        self.copies_a[clone], self.is_called[clone], self.costs[clone] = path.copies_a, path.is_called, costs
        is_balanced = 2 * path.copies_a == self.totals[clone]
        self.is_oriented[clone] = path.is_oriented | is_balanced | ~self.is_imbalanced

    def align_names(self) -> None:
        """Exchange A and B in all clones beyond each place where that saves changes of copy number.

        Stretches that lie apart are named one by one, and only a clone that spans them shows how they join.
        """
        a, b = self.copies_a, self.totals - self.copies_a
        as_named, exchanged = (
            (np.abs(first[:, 1:] - a[:, :-1]) + np.abs(second[:, 1:] - b[:, :-1])).sum(0)
            for first, second in ((a, b), (b, a))
        )
        is_exchanged = np.r_[0, (exchanged < as_named).cumsum()] % 2 == 1
        if not is_exchanged.any():
            return
        self.copies_a = np.where(is_exchanged, b, a).astype(a.dtype)
        mirrored = (self.totals.clip(max=N_OPTIONS - 1)[..., None] - np.arange(N_OPTIONS)) % N_OPTIONS
        self.costs[:, is_exchanged] = np.take_along_axis(self.costs, mirrored, axis=2)[:, is_exchanged]
        for clone, shares in enumerate(self.shares):
            self.place(clone, np.where(is_exchanged, 1 - shares, shares))

    def call(self, lineages: list[Lineage]) -> None:
        """Euploid clones go first, to show the heterozygous sites, and last, to use the others' phase."""
        if (self.normal < 2).all():  # A single X or Y is haplotype A, and needs no reads.
            return
        euploid = [lineage for lineage in lineages if lineage.is_euploid]
        others = [lineage for lineage in lineages if not lineage.is_euploid]
        for lineage in euploid + others + (euploid if others else []):
            self.call_lineage(lineage)
        self.align_names()
        self.is_called &= maximum_filter1d(np.diff(self.genotypes.edges), BRIDGED_WINDOWS) > 0
