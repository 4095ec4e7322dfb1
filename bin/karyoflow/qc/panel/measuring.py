"""What the normals show together in each of a sample's bins: a level, a bias, or an artefact."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.genes import has_driver
from karyoflow.inputs.normals import Normal
from karyoflow.model.bias import MAX_BIAS
from karyoflow.model.coverage import Sums
from karyoflow.model.loading import scatter
from karyoflow.qc.panel.pooling import pool_normal
from karyoflow.qc.panel.steps import Steps, some_bins
from karyoflow.segment.libraries import smoothed_ratio

MAX_GERMLINE_COPIES = 4  # A duplication on both homologues gives this many, and few variants give more.


@dataclass(frozen=True)
class Panel:
    """Each array is (bins,)."""

    level: np.ndarray  # relative to normal; NaN where no normal measures it
    bias: np.ndarray  # 1 where no normal measures it
    artefacts: np.ndarray  # to be masked


def measure_panel(normals: Sequence[Normal], bins: Bins, weight: np.ndarray) -> Panel:
    """On a sample's `bins`, whose annotated `weight` is 0 where they are masked.

    Each normal is segmented alone, so that one donor's variant is neither diluted nor taken for bias.
    """
    if not normals:
        return Panel(np.full(len(bins), np.nan), np.ones(len(bins)), np.zeros(len(bins), bool))
    observed, if_normal, if_levelled = np.zeros((3, len(bins)))
    levels, repeats = np.full((len(normals), len(bins)), np.nan), np.zeros(len(bins), bool)
    for number, normal in enumerate(normals):
        pooled = pool_normal(normal, bins, weight)
        measured = pooled.counts.expected > 0
        if not pooled.counts.observed.any():
            raise InputError(f"{normal.label}: has no calls in any bin that the input covers. Leave it out.")
        steps = Steps.find(pooled.counts[measured], some_bins(bins, measured))
        observed[measured] += steps.counts.observed
        if_normal[measured] += steps.counts.expected
        if_levelled[measured] += steps.levelled.expected
        levels[number, measured] = steps.level
        repeats |= pooled.repeats

    artefacts = (repeats | beyond_germline(levels)) & (weight > 0)
    return Panel(
        level=panel_level(Sums(observed, if_normal), levels),
        bias=pooled_bias(Sums(observed, if_levelled), bins),
        artefacts=without_drivers(artefacts, bins),
    )


def describe_panel(normals: Sequence[Normal], bias: np.ndarray, shared: np.ndarray) -> dict[str, object]:
    """`uns["panel"]`, given the panel's `bias` and the part of it that went into the weights."""
    return {
        "files": [normal.path.name for normal in normals],
        "samples": [normal.sample for normal in normals],
        "cells": [int(normal.cells.sum()) for normal in normals],
        "bias_sd": float(np.log(bias).std()),
        "shared_bias_sd": float(np.log(shared).std()),
    }


def panel_level(counts: Sums, levels: np.ndarray) -> np.ndarray:
    """The level of the pool or, where any normal has another copy number, of the one that departs most."""
    departures = np.nan_to_num(levels - 1)
    furthest = 1 + np.take_along_axis(departures, np.abs(departures).argmax(0)[None], 0)[0]
    has_variant = np.rint(2 * furthest) != 2
    return np.where(counts.expected > 0, np.where(has_variant, furthest, counts.ratio), np.nan)


def pooled_bias(levelled: Sums, bins: Bins) -> np.ndarray:
    """The small ups and downs of the pool, which may also show steps that no normal does alone."""
    measured = levelled.expected > 0
    steps = Steps.find(levelled[measured], some_bins(bins, measured))
    bias = smoothed_ratio(steps.levelled, steps.prior, steps.segments)
    return scatter(bias.clip(1 / MAX_BIAS, MAX_BIAS), measured, 1)


def beyond_germline(levels: np.ndarray) -> np.ndarray:
    """Whether most of the normals that measure a bin, (normals, bins), are too far off for a variant."""
    copies, majority = np.rint(2 * levels), np.isfinite(levels).sum(0) / 2
    piled_up, empty = (copies > MAX_GERMLINE_COPIES).sum(0), (copies == 0).sum(0)
    # One donor alone may lack both copies.
    return (piled_up > majority) | ((empty > majority) & (empty > 1))


def without_drivers(artefacts: np.ndarray, bins: Bins) -> np.ndarray:
    """Spare each run with a cancer gene: a euploid cell may be of a tumour that has only focal drivers."""
    runs = bins.runs(artefacts)
    return artefacts & ~bins.spread(has_driver(bins, runs), runs)
