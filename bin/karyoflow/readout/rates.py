"""Rates of chromosome and arm errors in groups of cells."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from karyoflow.readout.arms import chromosome_arms
from karyoflow.readout.groups import groups_by
from karyoflow.readout.instability import (
    ARM,
    CHROMOSOME,
    FRACTION_ALTERED,
    KINDS,
    REFERENCES,
    cell_instability,
    error_column,
)
from karyoflow.readout.intervals import rate_interval, share_interval
from karyoflow.readout.sample import Sample

ANY = "any"  # This kind counts the errors of both others.


def error_rates(sample: Sample, by: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each of `groups_by`, reference and kind of error. What could not be seen is missing."""
    cells, scored = cell_instability(sample), chromosome_arms(sample).query("is_scored")["chr"]
    places = {CHROMOSOME: scored.nunique(), ARM: scored.duplicated(keep=False).sum(), ANY: len(scored)}
    errors: dict[tuple[str, str], np.ndarray] = {}
    for against in REFERENCES:
        by_kind = cells[[error_column(kind, against) for kind in KINDS]].set_axis(KINDS, axis=1)
        errors |= {(against, kind): by_kind[kind].to_numpy() for kind in KINDS}
        errors[against, ANY] = by_kind.sum(axis=1).to_numpy()
    rows = []
    for group in groups_by(sample, by):
        about = {
            "column": group.column,
            "value": group.value,
            "cells": len(group.cells),
            "left_out": group.left_out,
            FRACTION_ALTERED: cells[FRACTION_ALTERED].iloc[group.cells].mean(),
        }
        for (against, kind), counts in errors.items():
            figures = _rates(counts[group.cells] if places[kind] else counts[:0])
            rows.append(about | {"against": against, "kind": kind, "scored": places[kind]} | figures)
    return pd.DataFrame(rows).astype({"errors": "Int64", "affected": "Int64"})


def _rates(counts: np.ndarray) -> dict[str, float]:
    """From each cell's number of errors."""
    cells, with_any = len(counts), int(np.count_nonzero(counts))
    errors, affected = (counts.sum(), with_any) if cells else (np.nan, np.nan)
    rate_low, rate_high = rate_interval(counts)
    share_low, share_high = share_interval(with_any, cells)
    return {
        **{"errors": errors, "rate": errors / max(cells, 1), "rate_low": rate_low, "rate_high": rate_high},
        **{"affected": affected, "share": affected / max(cells, 1)},
        **{"share_low": share_low, "share_high": share_high},
    }
