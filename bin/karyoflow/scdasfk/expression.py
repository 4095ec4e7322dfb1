"""Features for scDASFK from single-cell RNA-seq."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from karyoflow.errors import InputError
from karyoflow.scdasfk.settings import Settings

MIN_CELL_SHARE = 0.05  # As in the paper, a gene must be seen in this share of the cells.
VARIABLE_GENES = 3000  # The paper takes as many.
LIBRARY_SIZE = 10_000  # A fixed total makes reads, UMIs, RPKM and TPM equivalent.
MAX_SCORE = 10  # Larger standard scores are clipped, or one cell would make a component.
COMPONENTS = 20  # These tell a dozen cell types apart, and more add noise.
CELLS_PER_COMPONENT = 4  # In a small sample, later components describe single cells.
MAX_LOGGED = 25  # No logarithm of a count is larger, and some gene's RPKM or TPM always is.

# Cell types have real subgroups (embryos, donors, cell cycle) that are not types themselves.
EXPRESSION = Settings(resolution=0.7)


def looks_logged(expression: sparse.csr_array) -> bool:
    return bool(expression.max() < MAX_LOGGED and (expression.data % 1).any())


def variable_genes(expression: sparse.csr_array) -> np.ndarray:
    """Log expression of the most variable genes, (cells, genes), from counts, RPKM or TPM."""
    seen = expression[:, (expression > 0).sum(axis=0) >= MIN_CELL_SHARE * expression.shape[0]]
    totals = seen.sum(axis=1)
    logged = (sparse.diags_array(LIBRARY_SIZE / np.where(totals > 0, totals, 1)) @ seen).log1p()
    variance = logged.power(2).mean(axis=0, dtype=float) - logged.mean(axis=0, dtype=float) ** 2
    chosen = np.sort(np.argsort(-variance, kind="stable")[:VARIABLE_GENES])
    return logged[:, chosen].astype(np.float32).toarray()


def principal_components(genes: np.ndarray) -> np.ndarray:
    """The leading components, (cells, components), of `genes` scaled to unit variance."""
    varying = genes[:, (genes != genes[0]).any(0)]
    if not varying.size:
        raise InputError("No gene varies between the cells. Expected genes in rows and cells in columns.")
    scores = ((varying - varying.mean(0)) / varying.std(0)).clip(-MAX_SCORE, MAX_SCORE)
    components = max(1, min(COMPONENTS, len(scores) // CELLS_PER_COMPONENT, scores.shape[1]))
    solver = "arpack" if components < min(scores.shape) else "full"
    return PCA(components, svd_solver=solver, random_state=0).fit_transform(scores)
