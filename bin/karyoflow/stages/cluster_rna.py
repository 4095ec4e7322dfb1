"""scDASFK on single-cell RNA-seq: from an expression matrix to cell types."""

from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow import __version__
from karyoflow.device import choose_device
from karyoflow.errors import InputError
from karyoflow.inputs.matrices.expression import read_expression
from karyoflow.model.loading import scatter
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.scdasfk.expression import EXPRESSION, looks_logged, principal_components, variable_genes
from karyoflow.scdasfk.training import cluster_cells
from karyoflow.store.atomic import atomic
from karyoflow.store.names import clone_names
from karyoflow.store.outdir import refuse_replacing
from karyoflow.threads import single_threaded_libraries


@single_threaded_libraries()
def cluster_rna(matrix: Path, out: Path, options: Options) -> None:
    """Write `matrix` to `out` as AnnData, with labels in `obs["clone"]`. An empty cell gets none."""
    refuse_replacing([matrix], [out])
    device = choose_device(options.device)
    sample = read_expression(matrix)
    filled = np.asarray(sample.X.sum(axis=1)) > 0
    if not filled.any():
        raise InputError(f"{matrix}: every value is 0. Expected counts, RPKM or TPM.")
    if looks_logged(sample.X):
        log.warning("%s looks log-transformed and will be logged again. Give counts, RPKM or TPM.", matrix)

    components = principal_components(variable_genes(sample.X[filled]))
    found = cluster_cells(components, options.clones, settings=EXPRESSION, seed=options.seed, device=device)
    names = clone_names(found.labels.max() + 1)
    log.info("%d cells in %d clusters", filled.sum(), len(names))

    sample.obs["clone"] = pd.Categorical.from_codes(scatter(found.labels, filled, -1), pd.Index(names))
    sample.obs["clone_confidence"] = scatter(found.confidence, filled)
    sample.obsm["X_pca"] = scatter(components, filled)
    sample.obsm["X_scdasfk"] = scatter(found.embedding, filled)
    sample.uns["karyoflow"] = {
        "version": __version__,
        "parameters": {"assay": "rna", "clones": options.clones or "", "seed": options.seed},
        "device": str(device),
    }
    with atomic(out) as draft:
        sample.write_h5ad(draft, compression="gzip", compression_opts=1)
