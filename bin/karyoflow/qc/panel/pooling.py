"""The raw counts of one normal's euploid cells, pooled on a sample's bins."""

from dataclasses import dataclass

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.inputs.normals import Normal, is_filled, join_bins, sum_into
from karyoflow.model.coverage import Coverage, Sums
from karyoflow.model.expectation import Expectation
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.parts import Parts
from karyoflow.store.reading import reading
from karyoflow.store.schema import PANEL_ARTEFACT, REPEAT


@dataclass(frozen=True)
class PooledNormal:
    counts: Sums  # (bins,) quasi-Poisson counts, and those of the donor's normal genome; 0 if not measured
    repeats: np.ndarray  # (bins,) whether the normal's own run masked most of the bin as an artefact


def pool_normal(normal: Normal, bins: Bins, weight: np.ndarray) -> PooledNormal:
    """On a sample's `bins`, whose annotated `weight` is 0 where they are masked.

    The expectation takes its mappability from the sample, because the panel has to supply whatever the
    sample's weights lack, whichever tracks the normal was run with.
    """
    host, var = join_bins(normal, bins), normal.var

    def joined(values: np.ndarray) -> np.ndarray:
        return sum_into(host, values, len(bins))

    own, normal_copies = pool_cells(normal), var["normal_state"].to_numpy()
    is_called = ~var["masked"].to_numpy(bool) & (normal_copies > 0)
    is_measured = is_filled(host, normal.bins, bins) & (joined(is_called) > 0) & (weight > 0)
    mappability = np.divide(weight, bins.relative_width, out=np.zeros(len(bins)), where=weight > 0)
    expected = joined(own.expected * normal_copies / 2) * mappability
    counts = Sums(joined(own.observed) * is_measured, expected * is_measured)

    is_repeat = np.isin(var.get("mask_reason", ""), [REPEAT, PANEL_ARTEFACT])  # Release 0.1.0 has no reasons.
    return PooledNormal(counts, joined(is_repeat * normal.bins.width) > bins.width / 2)


def pool_cells(normal: Normal) -> Sums:
    """The quasi-Poisson counts of the euploid cells, and those that depth, GC and width predict: (bins,)."""
    bins, cells = normal.bins, normal.cells
    weights = 1 / np.fmax(normal.obs["dispersion"].to_numpy(np.float32), 1)
    observed, expected = np.zeros((2, len(bins)))
    with reading(normal.path), Parts(normal.path) as stored:
        flat = Expectation.without_libraries(stored.obsm["gc_curve"], bins.gc, bins.relative_width)
        for rows in cell_blocks(len(cells)):
            if cells[rows].any():
                block = Coverage(stored.X[rows], flat.subset(rows), bins)
                pooled = block.by_group(np.where(cells[rows], 0, -1), weights[rows])[0]
                observed += pooled.observed
                expected += pooled.expected
    return Sums(observed, expected)
