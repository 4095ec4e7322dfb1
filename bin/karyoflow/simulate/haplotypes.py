"""Allele calls against the truth."""

import numpy as np

NORMAL_COPIES = 2  # The simulated donor is a woman, so every bin has two haplotypes.


def share(hits: np.ndarray, among: np.ndarray) -> float:
    return float(hits[among].mean()) if among.any() else np.nan


def haplotype_figures(
    state: np.ndarray, haplotype_a: np.ndarray, true_state: np.ndarray, true_a: np.ndarray
) -> dict[str, float]:
    """All four are (cells, bins). An entry without a call counts as wrong, and as no LOH.

    Which haplotype is called A is arbitrary, so each bin is scored the way round that suits its cells.
    """
    is_called, has_total = haplotype_a >= 0, state == true_state
    true_b = true_state - true_a
    as_given, swapped = (has_total & (haplotype_a == copies) for copies in (true_a, true_b))
    minor, true_minor = np.minimum(haplotype_a, state - haplotype_a), np.minimum(true_a, true_b)
    loh, true_loh = (minor == 0) & (state > 0), (true_minor == 0) & (true_state > 0)
    either = loh.sum() + true_loh.sum()
    return {
        "alleles_called": is_called.mean(),
        "haplotypes_right": np.maximum(as_given.mean(axis=0), swapped.mean(axis=0)).mean(),
        "minor_right": np.mean(minor == true_minor),
        "loh_f1": 2 * (loh & true_loh).sum() / either if either else np.nan,
        "neutral_loh_found": share(loh, true_loh & (true_state == NORMAL_COPIES)),
        "false_loh": share(loh, ~true_loh),
    }
