"""What the networks add to the clones, trained and untrained: the ARI of candidates before and after `call`.

    karyoflow simulate --scenario sparse -o SIM
    karyoflow run --input SIM/samplesheet.csv --outdir OUT --until assemble
    python benchmarks/candidates.py OUT/counts/counts.h5ad SIM/truth.npz

Ward is told the true number of clones. The figures are over the good cells that passed QC.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from karyoflow.copynumber.calling import group_cells
from karyoflow.device import choose_device
from karyoflow.model.loading import load_coverage, load_dispersions, passing_cells
from karyoflow.options import Options
from karyoflow.scdasfk.settings import Settings
from karyoflow.scdasfk.training import cluster_cells
from karyoflow.sctca.denoising import denoise_counts
from karyoflow.sctca.settings import PRESETS
from karyoflow.simulate.accuracy import found_clones
from karyoflow.simulate.evaluate import in_order_of
from karyoflow.simulate.files import read_truth
from karyoflow.simulate.truth import GOOD
from karyoflow.store.parts import Parts

WINDOW_BP, COMPONENTS = 2_000_000, 15


def main(path: str, truth_file: str) -> None:
    with Parts(path) as sample:
        cells, truth = passing_cells(sample), in_order_of(sample, read_truth(truth_file), path)
        coverage, noise = load_coverage(sample, cells), load_dispersions(sample, cells)
    clone, good, grid, device = (
        truth.clone[cells],
        truth.kind[cells] == GOOD,
        coverage.grid,
        choose_device("auto"),
    )

    windows = coverage.by_window(grid.windows(grid.bins_in(WINDOW_BP)))
    pca = PCA(COMPONENTS, random_state=0).fit_transform(np.sqrt(windows.ratio))
    trained, untrained = (
        denoise_counts(replace(coverage, counts=coverage.counts.copy()), noise, settings, 0, device).embedding
        for settings in (PRESETS["default"], replace(PRESETS["default"], steps=0))
    )
    candidates = {
        "none": np.zeros(len(clone), int),
        "PCA + Ward": fcluster(ward(pca), len(set(clone)), "maxclust"),
        "scTCA + Ward": fcluster(ward(trained), len(set(clone)), "maxclust"),
        "both untrained": cluster_cells(untrained, settings=Settings(rounds=0), device=device).labels,
        "scTCA + scDASFK": cluster_cells(trained, device=device).labels,
    }

    rows, nobody = {}, np.zeros(len(clone), bool)
    for name, labels in candidates.items():
        grouping = group_cells(
            coverage, noise, None, labels, nobody, nobody, np.full(len(clone), np.nan), Options()
        )
        called = pd.Series(grouping.members[good])
        rows[name] = {
            "before": adjusted_rand_score(clone[good], labels[good]),
            "after": adjusted_rand_score(clone[good], called),
            "clones found": len(found_clones(called.where(called >= 0), clone[good])),
        }
    print(path, pd.DataFrame(rows).T.round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
