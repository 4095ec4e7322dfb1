"""A result against the truth of a simulation, by the figures of the scTCA and scDASFK papers."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score, silhouette_score

from karyoflow.errors import InputError
from karyoflow.simulate.files import Truth, read_truth
from karyoflow.store.parts import Parts

RANKED_ENTRIES = 2_000_000  # A sample this large gives Spearman's correlation to three decimals.


def evaluate(result: Path, truth_file: Path) -> dict[str, float]:
    """The figures that `result` has the data for; NaN where one is undefined.

    Denoising is scored on the cells that passed QC and the bins that are not masked. Clones are scored on
    all cells, and those that failed QC or have no clone count as one more group.
    """
    truth = read_truth(truth_file)
    with Parts(result) as sample:
        if "karyoflow" not in sample.uns or "chr" not in sample.var:
            raise InputError(f"{result}: expected the SAMPLE.h5ad that `karyoflow run` writes.")
        truth = in_order_of(sample, truth, f"{result} and {truth_file}")
        passed, readable = sample.obs["qc_pass"].to_numpy(bool), ~sample.var["masked"].to_numpy(bool)
        figures = {"cells_kept": passed.mean(), "bins_kept": readable.mean()}
        if "denoised" in sample.layers:
            scored = np.ix_(passed, readable)
            raw, denoised = sample.counts(passed, readable), sample.layers["denoised"][:][scored]
            figures |= denoising_figures(raw, denoised, truth.state[scored], truth.clone[passed])
        if "clone" in sample.obs:
            called = np.where(passed, pd.factorize(sample.obs["clone"])[0], -1)
            figures["ari"] = adjusted_rand_score(truth.clone, called)
            figures["nmi"] = normalized_mutual_info_score(truth.clone, called)
    return {name: float(value) for name, value in figures.items()}


def in_order_of(sample: Parts, truth: Truth, files: str) -> Truth:
    """`truth` for the cells and bins of `sample`."""
    rows = pd.Index(truth.cell).get_indexer(sample.obs.index)
    bins = pd.MultiIndex.from_arrays([sample.var["chr"].astype(str), sample.var["end"]])
    columns = pd.MultiIndex.from_arrays([truth.chrom, truth.end]).get_indexer(bins)
    if (rows < 0).any() or (columns < 0).any():
        raise InputError(
            f"{files} are not of one sample: {(rows < 0).sum():,} cells and {(columns < 0).sum():,} bins "
            "have no truth. Give the truth that was written beside the run's input."
        )
    state = truth.state[np.ix_(rows, columns)]
    return Truth(truth.cell[rows], truth.clone[rows], truth.chrom[columns], truth.end[columns], state)


def denoising_figures(
    raw: np.ndarray, denoised: np.ndarray, state: np.ndarray, clone: np.ndarray
) -> dict[str, float]:
    """The scTCA paper's four figures and the mean error in copies. All but `clone` are (cells, bins)."""
    (raw, raw_cv), (denoised, denoised_cv) = calibrate(raw, state), calibrate(denoised, state)
    entries = np.random.default_rng(0).choice(state.size, min(state.size, RANKED_ENTRIES), replace=False)
    zeros = entries[raw.flat[entries] == 0]

    def correlation(values: np.ndarray, at: np.ndarray) -> float:
        return spearmanr(values.flat[at], state.flat[at]).statistic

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
