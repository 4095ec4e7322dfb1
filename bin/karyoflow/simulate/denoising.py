"""A denoised matrix against the truth, by the figures of the scTCA paper."""

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import silhouette_score

RANKED_ENTRIES = 2_000_000  # A sample this large gives Spearman's correlation to three decimals.


def denoising_figures(
    raw: np.ndarray, denoised: np.ndarray, state: np.ndarray, clone: np.ndarray
) -> dict[str, float]:
    """The scTCA paper's four figures and the mean error in copies. All but `clone` are (cells, bins)."""
    (raw, raw_cv), (denoised, denoised_cv) = calibrate(raw, state), calibrate(denoised, state)
    entries = np.random.default_rng(0).choice(state.size, min(state.size, RANKED_ENTRIES), replace=False)
    zeros = entries[raw.flat[entries] == 0]

    def correlation(values: np.ndarray, at: np.ndarray) -> float:
        pair = values.flat[at], state.flat[at]
        return spearmanr(*pair).statistic if all(len(np.unique(side)) > 1 for side in pair) else np.nan

    def silhouette(values: np.ndarray) -> float:
        return (
            silhouette_score(values, clone, metric="cosine") if 1 < len(set(clone)) < len(clone) else np.nan
        )

    return {
        "spearman_zeros": correlation(denoised, zeros),
        "delta_spearman": correlation(denoised, entries) - correlation(raw, entries),
        "delta_silhouette": silhouette(denoised) - silhouette(raw),
        "delta_cv": raw_cv - denoised_cv,
        "denoised_mae": np.abs(denoised - state).mean(dtype=float),
    }


def calibrate(values: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, float]:
    """`values` in copies, and their mean coefficient of variation within one state of one cell.

    A cell is scaled so that it is right, on average, over the bins of its commonest true state.
    """
    copies = np.empty(values.shape, np.float32)
    variations = []
    for cell, (levels, states) in enumerate(zip(values, state, strict=True)):
        bins = np.bincount(states)
        means = np.bincount(states, levels) / bins.clip(1)
        deviations = np.sqrt(np.bincount(states, (levels - means[states]) ** 2) / bins.clip(1))
        present = (means > 0) & (np.arange(len(means)) > 0)
        variations.append(deviations[present] / means[present])
        copies[cell] = levels * (bins.argmax() / means[bins.argmax()])
    return copies, float(np.concatenate(variations).mean())
