"""The mask, the GC and depth model and the cell QC of one sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.inputs.normals import Normal
from karyoflow.model.bias import MAX_BIAS
from karyoflow.model.coverage import Coverage
from karyoflow.model.expectation import GC_GRID, Expectation
from karyoflow.model.gc import local_curves
from karyoflow.model.loading import scatter
from karyoflow.model.thresholds import AMPLIFIED, MIN_BATCH_CELLS
from karyoflow.qc.cells import judge_cells
from karyoflow.qc.mask import mask_bins
from karyoflow.qc.panel.measuring import describe_panel, measure_panel
from karyoflow.qc.panel.sharing import shared_bias
from karyoflow.store.memory import take_bins
from karyoflow.store.schema import PANEL_ARTEFACT


@dataclass(frozen=True)
class Assessment:
    obs: pd.DataFrame
    var: pd.DataFrame
    obsm: dict[str, np.ndarray]
    varm: dict[str, np.ndarray]
    uns: dict[str, Any]


def assess(
    counts: np.ndarray,
    obs: pd.DataFrame,
    bins: Bins,
    placements: np.ndarray | None = None,
    normals: Sequence[Normal] = (),
) -> Assessment:
    """A sample's tables of cells and bins, with what its `counts`, (cells, bins), and the `normals` show.

    The counts are consumed. `placements`, (bins, 2), has the reads of good and of low MAPQ, if known.
    """
    reason, annotated = mask_bins(bins, counts, placements)
    if not annotated.any():
        raise InputError(f"All {len(bins):,} bins are masked. Check --gc, --mappability and --blacklist.")
    panel = measure_panel(normals, bins, annotated)
    reason = np.where(panel.artefacts, PANEL_ARTEFACT, reason)
    var, readable, batch = bins.table(), (annotated > 0) & ~panel.artefacts, batches(obs)

    flat = Expectation.without_libraries(np.ones((len(obs), len(GC_GRID)), np.float32), bins.gc, annotated)
    flat = replace(flat, weight=flat.weight.repeat(batch.max() + 1, axis=0), library=batch)
    readable_bins = replace(Bins.of(var[readable], {}), assembly=bins.assembly)
    coverage = Coverage(
        take_bins(counts, np.flatnonzero(readable)), flat.subset(bins=readable), readable_bins
    )
    density = coverage.counts.sum(0, dtype=float) / annotated[readable]
    # An amplicon would outvote the rest in a GC curve.
    trusted = density <= AMPLIFIED * MAX_BIAS * (np.median(density) + 1)
    coverage, bias = with_gc_curves(coverage, trusted), np.ones(len(readable_bins))
    if normals:
        bias = shared_bias(panel.bias[readable], coverage.by_group(np.zeros(len(obs), int))[0], readable_bins)
        coverage = with_gc_curves(coverage.reweighted(bias), trusted)
    quality = judge_cells(coverage)

    metrics = quality.metrics.set_axis(obs.index)
    loosest = {"fragments": metrics["min_fragments"].min(), "roughness": metrics["max_roughness"].max()}
    return Assessment(
        obs=obs.assign(qc_batch=batch, **metrics),
        var=var.assign(
            masked=~readable,
            mask_reason=pd.Categorical(reason),
            annotated_weight=annotated.astype(np.float32),
            weight=(annotated * scatter(bias, readable, 0)).astype(np.float32),
            panel_level=panel.level.astype(np.float32),
        ),
        obsm={"gc_curve": coverage.expectation.curve},
        varm={"library_bias": scatter(quality.library_bias.T, readable, 1)},
        uns={"qc_thresholds": loosest, "panel": describe_panel(normals, panel.bias[readable], bias)},
    )


def with_gc_curves(coverage: Coverage, trusted: np.ndarray) -> Coverage:
    """With each cell's curve fitted to the `trusted` bins."""
    curves = local_curves(coverage, trusted)
    return replace(coverage, expectation=replace(coverage.expectation, curve=curves))


def batch_columns(obs: pd.DataFrame) -> list[str]:
    return [name for name in obs if name.casefold() in ("library", "plate")]


def batches(obs: pd.DataFrame) -> np.ndarray:
    """A number for each library and each of its plates. Those too small to judge themselves share one."""
    number = obs.groupby(batch_columns(obs), observed=True, dropna=False).ngroup().to_numpy()
    sizes = np.bincount(number)
    is_small = sizes < MIN_BATCH_CELLS
    shared = is_small.argmax() if sizes[is_small].sum() >= MIN_BATCH_CELLS else sizes.argmax()
    return np.unique(np.where(is_small[number], shared, number), return_inverse=True)[1]
