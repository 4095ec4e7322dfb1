"""A result against the truth of a simulation."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from karyoflow.errors import InputError
from karyoflow.simulate import accuracy, calibration
from karyoflow.simulate.denoising import denoising_figures
from karyoflow.simulate.files import read_truth
from karyoflow.simulate.haplotypes import haplotype_figures
from karyoflow.simulate.truth import GOOD, Truth
from karyoflow.store.parts import Parts
from karyoflow.store.upgrades import complete_events

DENOISED_CELLS = 1000  # The silhouette compares every two cells, so a larger sample is thinned.


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, float]  # NaN where one is undefined
    verdicts: pd.DataFrame | None  # of every call that has a confidence


def evaluate(result: Path, truth_file: Path) -> Evaluation:
    truth = read_truth(truth_file)
    with Parts(result) as sample:
        if "karyoflow" not in sample.uns or "chr" not in sample.var:
            raise InputError(f"{result}: expected the SAMPLE.h5ad that `karyoflow run` writes.")
        return compare(sample, in_order_of(sample, truth, f"{result} and {truth_file}"))


def compare(sample: Parts, truth: Truth) -> Evaluation:
    """The figures that `sample` has the data for.

    Layers are scored on the good cells that passed QC and the callable bins that are not masked. Clones are
    scored on all good cells, and those that failed QC or have no clone count as one more group.
    """
    passed, good = sample.obs["qc_pass"].to_numpy(bool), truth.kind == GOOD
    kept, readable = passed & good, truth.callable & ~sample.var["masked"].to_numpy(bool)
    figures = {"cells_kept": passed[good].mean(), "bins_kept": readable[truth.callable].mean()}
    figures |= {
        f"{kind}_caught": 1 - passed[truth.kind == kind].mean() for kind in np.unique(truth.kind[~good])
    }
    scored, verdicts = truth.subset(kept, readable), None

    if "denoised" in sample.layers:
        step = -(-kept.sum() // DENOISED_CELLS)
        cells = kept & ((kept.cumsum() - 1) % step == 0)
        raw, denoised = sample.counts(cells, readable), sample.layers["denoised"].select(cells, readable)
        figures |= denoising_figures(raw, denoised, scored.state[::step], scored.clone[::step])
    if "clone" in sample.obs:
        clone = sample.obs["clone"].astype(object).where(passed)[good]
        labels, found = pd.factorize(clone)[0], accuracy.found_clones(clone, truth.clone[good])
        figures |= {
            "ari": adjusted_rand_score(truth.clone[good], labels),
            "nmi": normalized_mutual_info_score(truth.clone[good], labels),
            "clones_true": len(set(truth.clone[good])),
            "clones_called": clone.nunique(),
            "clones_found": len(found),
        }
        if "tree" in sample.uns:
            figures["triplets_right"] = accuracy.triplets_right(found, truth.parent, sample.uns["tree"])
    if "state" in sample.layers:
        called = sample.layers["state"].select(kept, readable)
        if "haplotype_a" in sample.layers and scored.haplotype_a is not None:
            called_a = sample.layers["haplotype_a"].select(kept, readable)
            figures |= haplotype_figures(called, called_a, scored.state, scored.haplotype_a)
        verdicts = calibration.verdicts(complete_events(sample.uns), sample.obs[kept], called, scored)
        figures |= accuracy.state_figures(called, scored) | calibration.calibration_errors(verdicts)
    return Evaluation({name: float(value) for name, value in figures.items()}, verdicts)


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
    return truth.subset(rows, columns)
