"""What each network adds to the clones: the ARI of five kinds of candidates, before and after `call`.

    karyoflow run --input MATRIX --outdir OUT --until denoise
    python benchmarks/candidates.py OUT/SAMPLE/SAMPLE.h5ad TRUTH.npz

Ward is told the true number of clones. Cells that `call` finds to be doublets are left out of every figure.
"""

import sys
import time

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from karyoflow.copynumber.calling import call_sample
from karyoflow.model.loading import load_coverage, load_dispersions, passing_cells
from karyoflow.scdasfk.training import cluster_cells
from karyoflow.simulate.files import read_truth
from karyoflow.store.parts import Parts

WINDOW_BP, COMPONENTS = 2_000_000, 15


def main(path: str, truth_file: str) -> None:
    with Parts(path) as sample:
        cells = passing_cells(sample)
        coverage, sctca = load_coverage(sample, cells), sample.obsm["X_sctca"][cells]
        noise = load_dispersions(sample, cells)
    clone, grid = read_truth(truth_file).clone[cells], coverage.grid
    windows = coverage.by_window(grid.windows(grid.bins_in(WINDOW_BP)))
    pca = PCA(COMPONENTS, random_state=0).fit_transform(np.sqrt(windows.ratio))

    candidates = {"none": np.zeros(len(clone), int)}
    for name, features in (("PCA", pca), ("scTCA", sctca)):
        candidates[f"{name} + Ward"] = fcluster(ward(features), len(set(clone)), "maxclust")
        candidates[f"{name} + scDASFK"] = cluster_cells(features).labels

    rows, nobody = {}, np.zeros(len(clone), bool)
    for name, labels in candidates.items():
        began = time.process_time()
        calls = call_sample(coverage, noise, labels, nobody, nobody, np.full(len(clone), np.nan))
        single = ~calls.doublet
        rows[name] = {
            "before": adjusted_rand_score(clone[single], labels[single]),
            "after": adjusted_rand_score(clone[single], calls.clone[single]),
            "seconds": time.process_time() - began,
        }
    print(path, pd.DataFrame(rows).T.round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
