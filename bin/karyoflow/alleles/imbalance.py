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

PHASED_SITE = 0.64  # At a site of this information, a read is of its haplotype nine times in ten.


@njit(cache=True, nogil=True)
def _sum_certainties(alleles: np.ndarray, certainties: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Over the windows between the sites `edges`: (2, windows)."""
    running = np.zeros((2, len(alleles) + 1), np.int64)
    certainty, information = running[0], running[1]
    for vote, allele in enumerate(alleles):
        certainty[vote + 1] = certainty[vote] + certainties[np.uint32(allele), 0]
        information[vote + 1] = information[vote] + certainties[np.uint32(allele), 1]
    sums, stop = np.empty((2, len(edges) - 1), np.float32), 0
    for window in range(len(edges) - 1):
        first = stop
        while stop < len(alleles) and alleles[stop] < 2 * edges[window + 1]:
            stop += 1
        sums[0, window] = (certainty[stop] - certainty[first]) / CERTAIN
        sums[1, window] = (information[stop] - information[first]) / CERTAIN
    return sums


@njit(cache=True, nogil=True)
def _count_phased(
    alleles: np.ndarray, certainties: np.ndarray, sign: int, bins: np.ndarray, counts: np.ndarray
) -> None:
    for allele in alleles.view(np.uint32):
        is_counted = (sign * certainties[allele, 0] > 0) & (certainties[allele, 1] >= PHASED_SITE * CERTAIN)
        counts[bins[allele >> 1]] += is_counted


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
    def is_heterozygous(self) -> np.ndarray:
        return self.phasing.heterozygous > 0.5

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

        # The cells of a clone read the same certainties, which then stay in the cache.
        by_clone = np.argsort(self.labels)
        with ThreadPoolExecutor(threads) as pool:
            columns = zip(*pool.map(of_cell, by_clone), strict=True)
        observed, expected, dispersions = (np.array(column)[by_clone.argsort()] for column in columns)
        return Sums(observed, expected).discounted(dispersions[:, None].astype(np.float32)), dispersions

    def count_into(self, counts: np.ndarray, cell: int, sign: int, bin_of_site: np.ndarray) -> None:
        """Count by bin a cell's reads of haplotype A (`sign` 1) or B (-1), at sites of known phase."""
        _count_phased(self.votes.of_cell(cell), self.certainties(cell), sign, bin_of_site, counts)
