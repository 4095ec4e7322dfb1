"""The mask, the GC and depth model and the cell QC of one sample."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.model.coverage import Coverage
from karyoflow.model.expectation import GC_GRID, Expectation
from karyoflow.model.gc import local_curves
from karyoflow.model.loading import scatter
from karyoflow.qc.cells import judge_cells
from karyoflow.qc.mask import mask_bins

AMPLIFIED = 3  # Bins with this multiple of the usual depth would outvote the rest in a GC curve.
MIN_BATCH_CELLS = 10  # Fewer cells have no usual depth or noise, and their bias is their own.


@dataclass(frozen=True)
class Assessment:
    obs: pd.DataFrame
    var: pd.DataFrame
    obsm: dict[str, np.ndarray]
    varm: dict[str, np.ndarray]
    uns: dict[str, Any]


def assess(
    counts: np.ndarray, obs: pd.DataFrame, bins: Bins, placements: np.ndarray | None = None
) -> Assessment:
    """A sample's tables of cells and bins, with what its `counts`, (cells, bins), show.

    `placements`, (bins, 2), has the reads of good and of low MAPQ, if they were seen.
    """
    reason, weight = mask_bins(bins, counts, placements)
    if not weight.any():
        raise InputError(f"All {len(bins):,} bins are masked. Check --gc, --mappability and --blacklist.")
    var, readable, batch = bins.table(), weight > 0, batches(obs)

    flat = Expectation.without_libraries(np.ones((len(obs), len(GC_GRID)), np.float32), bins.gc, weight)
    flat = replace(flat, weight=flat.weight.repeat(batch.max() + 1, axis=0), library=batch)
    readable_bins = replace(Bins.of(var[readable], {}), assembly=bins.assembly)
    coverage = Coverage(counts.compress(readable, axis=1), flat.subset(bins=readable), readable_bins)
    density = coverage.counts.sum(0, dtype=float) / weight[readable]
    curves = local_curves(coverage, trusted=density <= AMPLIFIED * max(np.median(density), 5))
    quality = judge_cells(replace(coverage, expectation=replace(coverage.expectation, curve=curves)))

    metrics, weight = quality.metrics.set_axis(obs.index), weight.astype(np.float32)
    loosest = {"fragments": metrics["min_fragments"].min(), "roughness": metrics["max_roughness"].max()}
    return Assessment(
        obs=obs.assign(qc_batch=batch, **metrics),
        var=var.assign(
            masked=~readable, mask_reason=pd.Categorical(reason), annotated_weight=weight, weight=weight
        ),
        obsm={"gc_curve": curves},
        varm={"library_bias": scatter(quality.library_bias.T, readable, 1)},
        uns={"qc_thresholds": loosest},
    )


def batches(obs: pd.DataFrame) -> np.ndarray:
    """A number for each library and each of its plates. Those too small to judge themselves share one."""
    columns = [name for name in obs if name.casefold() in ("library", "plate")]
    number = obs.groupby(columns, observed=True, dropna=False).ngroup().to_numpy()
    sizes = np.bincount(number)
    is_small = sizes < MIN_BATCH_CELLS
    shared = is_small.argmax() if sizes[is_small].sum() >= MIN_BATCH_CELLS else sizes.argmax()
    return np.unique(np.where(is_small[number], shared, number), return_inverse=True)[1]
