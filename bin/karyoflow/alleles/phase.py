"""A VCF's phase as a Markov chain: at each site its first haplotype is A, or has been switched to B."""

import numpy as np
from numba import njit

from karyoflow.alleles.votes import Sites

MISPHASED = 0.02  # So many phased sites are wrong on their own, beside any switch.
# This is the chance that haplotype A has REF where the phase is not switched, by `Genotype`.
REF_ON_A = np.array([0.5, 0.5, 1 - MISPHASED, MISPHASED])


def switch_chances(sites: Sites, rate: float) -> np.ndarray:
    """The chance of a switch before each site of one contig. A new phase set starts afresh."""
    phased, chances = np.flatnonzero(sites.is_phased), np.zeros(len(sites))
    after_distance = -np.expm1(-2 * rate * np.abs(np.diff(sites.position[phased]))) / 2
    chances[phased[1:]] = np.where(np.diff(sites.phase_set[phased]) == 0, after_distance, 0.5)
    return chances


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def filtered(emission: np.ndarray, switches: np.ndarray) -> tuple[np.ndarray, float]:
    """The chance that each site is not switched, given those before it, and the log-likelihood of all.

    `emission` is the likelihood of each site if it is not switched and if it is: (2, sites).
    """
    chances, straight, log_likelihood, product = np.empty(len(switches)), 0.5, 0.0, 1.0
    for site in range(len(switches)):
        straight += switches[site] * (1 - 2 * straight)
        chances[site] = straight
        total = straight * emission[0, site] + (1 - straight) * emission[1, site]
        straight *= emission[0, site] / total
        product *= total
        if product < 1e-200:
            log_likelihood, product = log_likelihood + np.log(product), 1.0
    return chances, log_likelihood + np.log(product)


def from_both_sides(emission: np.ndarray, switches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chance that each site is not switched, given those before it, and given those after it."""
    backwards = np.ascontiguousarray(emission[:, ::-1]), np.roll(switches[::-1], 1)
    return filtered(emission, switches)[0], filtered(*backwards)[0][::-1].copy()


def combined(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Two independent chances as one."""
    both = before * after
    return both / (both + (1 - before) * (1 - after))
