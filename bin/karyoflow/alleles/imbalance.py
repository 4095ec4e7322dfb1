"""Each cell's allelic imbalance: the share of haplotype A less that of B, from -1 to 1.

A read's certainty c is 1 if it must come from A and -1 if from B. At an imbalance d, the sum of c over a
window has the mean d * I and a variance of about I, where I is the reads' Fisher information. The two are
kept as the `observed` and the `expected` of `Sums`, whose ratio is then the imbalance.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.alleles.kernels import CERTAIN
from karyoflow.alleles.phasing import Phasing
from karyoflow.alleles.votes import Votes
from karyoflow.model.coverage import TINY, Sums

PHASED_READ = 0.8  # A read of this certainty is of its haplotype nine times in ten.


@njit(cache=True, nogil=True)
def _sum_certainties(alleles: np.ndarray, certainties: np.ndarray, edges: np.ndarray) -> np.ndarray:
    sums, vote = np.empty((2, len(edges) - 1), np.float32), 0
    for window in range(len(edges) - 1):
        certainty, information = 0, 0
        while vote < len(alleles) and alleles[vote] < 2 * edges[window + 1]:
            certainty += certainties[alleles[vote], 0]
            information += certainties[alleles[vote], 1]
            vote += 1
        sums[0, window], sums[1, window] = certainty / CERTAIN, information / CERTAIN
    return sums


@njit(cache=True, nogil=True)
def _count_phased(
    alleles: np.ndarray, certainties: np.ndarray, sign: int, bins: np.ndarray, counts: np.ndarray
) -> None:
    for allele in alleles:
        counts[bins[allele >> 1]] += sign * certainties[allele, 0] >= PHASED_READ * CERTAIN


def imbalance_of(copies_a: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return (2 * copies_a - totals) / np.maximum(totals, 1)


def dispersion(sums: Sums, is_mixed: np.ndarray) -> float:
    """How much more neighbouring windows differ than counting explains, as by allelic dropout.

    Only windows that `is_mixed` marks as having both haplotypes can show it.
    """
    left, right = sums[:-1], sums[1:]
    differences = left.observed * right.expected - right.observed * left.expected
    together = (left.expected + right.expected) + TINY
    weight = is_mixed[:-1] * is_mixed[1:] / together**2
    by_counting = weight @ (left.expected * right.expected * together)
    return max(float(weight @ differences**2 / (by_counting + TINY)), 1)


@dataclass(frozen=True)
class PhasedReads:
    """The reads of all cells, phased by the groups that `labels` made."""

    votes: Votes
    haplotypes: Haplotypes
    phasing: Phasing
    labels: np.ndarray

    @cached_property
    def edges(self) -> np.ndarray:
        return self.votes.sites.edges(self.haplotypes.windows.starts)

    @cached_property
    def is_mixed(self) -> np.ndarray:
        """Whether most clones have both haplotypes in each window."""
        return (self.haplotypes.copies.min(axis=1) > 0).mean(axis=0) > 0.5

    def certainties(self, cell: int) -> np.ndarray:
        return self.phasing.certainties[self.labels[cell]].reshape(-1, 2)

    def of_all_cells(self, first_windows: np.ndarray, threads: int) -> tuple[Sums, np.ndarray]:
        """The sums over runs of windows, (cells, runs), divided by each cell's dispersion, and that.

        Windows whose phase may be switched as a whole are left out.
        """
        discount = np.where(self.phasing.unswitched > 0, np.inf, 1).astype(np.float32)

        def of_cell(cell: int) -> tuple[np.ndarray, np.ndarray, float]:
            sums = Sums(*_sum_certainties(self.votes.of_cell(cell), self.certainties(cell), self.edges))
            runs = sums.discounted(discount).merge(first_windows)
            return runs.observed, runs.expected, dispersion(sums, self.is_mixed)

        with ThreadPoolExecutor(threads) as pool:
            observed, expected, dispersions = map(
                np.array, zip(*pool.map(of_cell, range(len(self.votes))), strict=True)
            )
        return Sums(observed, expected).discounted(dispersions[:, None].astype(np.float32)), dispersions

    def count_into(self, counts: np.ndarray, cell: int, sign: int, bin_of_site: np.ndarray) -> None:
        """Count by bin a cell's reads that are of haplotype A (`sign` 1) or B (-1) beyond much doubt."""
        _count_phased(self.votes.of_cell(cell), self.certainties(cell), sign, bin_of_site, counts)
