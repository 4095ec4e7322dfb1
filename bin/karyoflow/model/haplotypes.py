"""What follows from the total copies and those of haplotype A."""

import numpy as np

from karyoflow.store.schema import NO_CALL


def haplotype_b(state: np.ndarray, haplotype_a: np.ndarray) -> np.ndarray:
    """Copies of haplotype B; -1 where there is no allele call."""
    return np.where(haplotype_a >= 0, state - haplotype_a, NO_CALL)


def minor_copies(state: np.ndarray, haplotype_a: np.ndarray) -> np.ndarray:
    """Copies of the rarer haplotype; -1 where there is no allele call."""
    return np.minimum(haplotype_a, haplotype_b(state, haplotype_a))


def has_loh(state: np.ndarray, haplotype_a: np.ndarray, normal_state: np.ndarray | int) -> np.ndarray:
    """Where one haplotype is left of a normal genome's two. A homozygous deletion leaves none."""
    return (minor_copies(state, haplotype_a) == 0) & (state > 0) & (normal_state == 2)
