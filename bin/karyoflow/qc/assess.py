"""The mask, the GC and depth model and the cell QC of one sample."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.model.coverage import Coverage
from karyoflow.model.expectation import GC_GRID, Expectation, gc_strata
from karyoflow.model.gc import local_curves
from karyoflow.qc.cells import judge_cells
from karyoflow.qc.mask import mask_bins

AMPLIFIED = 3  # times the usual depth; such bins would outvote the rest in a GC curve


@dataclass(frozen=True)
class Assessment:
    obs: pd.DataFrame
    var: pd.DataFrame
    obsm: dict[str, np.ndarray]
    uns: dict[str, Any]


def assess(
    counts: np.ndarray, obs: pd.DataFrame, bins: Bins, placements: np.ndarray | None = None, threads: int = 1
) -> Assessment:
    """A sample's tables of cells and bins, with what its `counts`, (cells, bins), show.

    `placements`, (bins, 2), has the reads of good and of low MAPQ, if they were seen.
    """
    reason, weight = mask_bins(bins, counts, placements)
    if not weight.any():
        raise InputError(f"All {len(bins):,} bins are masked. Check --gc, --mappability and --blacklist.")
    var = bins.table()
    readable = weight > 0

    gc = bins.gc[readable]
    flat = Expectation(
        np.ones((len(obs), len(GC_GRID)), np.float32), gc_strata(gc), weight[readable].astype("f")
    )
    coverage = Coverage(counts.compress(readable, axis=1), flat, Bins.of(var[readable], {}))
    density = coverage.counts.sum(0, dtype=float) / flat.weight
    with threadpool_limits(threads):
        curves = local_curves(coverage, trusted=density <= AMPLIFIED * max(np.median(density), 5))
        quality = judge_cells(replace(coverage, expectation=replace(flat, curve=curves)), gc)

    return Assessment(
        obs=obs.assign(**quality.metrics.set_axis(obs.index)),
        var=var.assign(
            masked=~readable, mask_reason=pd.Categorical(reason), weight=weight.astype(np.float32)
        ),
        obsm={"gc_curve": curves},
        uns={"qc_thresholds": quality.thresholds},
    )
