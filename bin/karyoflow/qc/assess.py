"""The mask, the GC and depth model and the cell QC of one sample."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from karyoflow.errors import InputError
from karyoflow.qc.cells import judge_cells
from karyoflow.qc.coverage import Coverage
from karyoflow.qc.expectation import GC_GRID, Expectation, gc_strata
from karyoflow.qc.gc import local_curves
from karyoflow.qc.grid import Grid
from karyoflow.qc.mask import bin_weights, uncovered

AMPLIFIED = 3  # times the usual depth; such bins would outvote the rest in a GC curve


@dataclass(frozen=True)
class Assessment:
    obs: pd.DataFrame
    var: pd.DataFrame
    obsm: dict[str, np.ndarray]
    uns: dict[str, Any]


def assess(counts: np.ndarray, obs: pd.DataFrame, var: pd.DataFrame, threads: int = 1) -> Assessment:
    """Extend a sample's cell and bin tables with what its `counts`, (cells, bins), show."""
    weight = bin_weights(var)
    if not weight.any():
        raise InputError(f"All {len(var):,} bins are masked. Check --gc, --mappability and --blacklist.")
    holes = uncovered(counts, var, weight, mapq_seen="reads_low_mapq" in obs)
    if weight[~holes].any():  # or the sample is empty, which its cells' QC will say
        weight[holes] = 0
    readable = weight > 0

    gc = var["gc"].to_numpy(float)[readable]
    flat = Expectation(
        np.ones((len(obs), len(GC_GRID)), np.float32), gc_strata(gc), weight[readable].astype("f")
    )
    coverage = Coverage(counts.compress(readable, axis=1), flat, Grid.of(var[readable]))
    density = coverage.counts.sum(0, dtype=float) / flat.weight
    with threadpool_limits(threads):
        curves = local_curves(coverage, trusted=density <= AMPLIFIED * max(np.median(density), 5))
        quality = judge_cells(replace(coverage, expectation=replace(flat, curve=curves)), gc)

    return Assessment(
        obs=obs.assign(**quality.metrics.set_axis(obs.index)),
        var=var.assign(masked=~readable, weight=weight.astype(np.float32)),
        obsm={"gc_curve": curves},
        uns={"qc_thresholds": quality.thresholds},
    )
