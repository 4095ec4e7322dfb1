"""Control wells. They are measured against the sample's cells, and have no say in anything."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some
from karyoflow.inputs.normals import Normal
from karyoflow.model.coverage import Coverage, sum_by_label
from karyoflow.model.expectation import GC_GRID, Expectation
from karyoflow.model.gc import local_curves
from karyoflow.model.loading import scatter
from karyoflow.qc.assess import Assessment, assess, batch_columns
from karyoflow.store.schema import CONTROL_REASONS, NEGATIVE, TOO_FEW

# A genome has reads in most of so many parts, and a contaminating amplicon or plasmid in few.
GENOME_PARTS = 16


def assess_with_controls(
    counts: np.ndarray,
    obs: pd.DataFrame,
    bins: Bins,
    placements: np.ndarray | None,
    normals: Sequence[Normal],
) -> Assessment:
    """As `assess`, which sees and consumes only the cells' counts. `placements` must be theirs alone too."""
    is_cell = (obs["control"] == "").to_numpy()
    # The plan puts controls last, so that the cells' counts need no copy.
    own = counts[: is_cell.sum()] if is_cell[: is_cell.sum()].all() else counts[is_cell]
    assessed = assess(own, obs[is_cell], bins, placements, normals)
    if is_cell.all():
        return assessed

    readable, cells = ~assessed.var["masked"].to_numpy(bool), assessed.obs
    wells, batch = counts[~is_cell].compress(readable, axis=1), batches_of(obs[~is_cell], cells)
    limits = cells.groupby("qc_batch")[["min_fragments", "max_roughness"]].first().loc[batch]
    controls = obs[~is_cell].assign(
        qc_batch=batch,
        fragments=wells.sum(1, dtype=np.int64),
        **{name: values.to_numpy() for name, values in limits.items()},
        **dict.fromkeys(["qc_pass", "is_s_phase", "is_doublet"], False),
        qc_reason=obs["control"][~is_cell].map(CONTROL_REASONS),
    )
    curves = scatter(assessed.obsm["gc_curve"], is_cell)
    curves[~is_cell] = gc_curves(wells, assessed.var, bins)
    return replace(assessed, obs=pd.concat([cells, controls]).loc[obs.index], obsm={"gc_curve": curves})


def batches_of(controls: pd.DataFrame, cells: pd.DataFrame) -> np.ndarray:
    """Each control's `qc_batch`: that of the cells of its library and plate, or else the largest."""
    columns, largest = batch_columns(cells), cells["qc_batch"].mode()[0]
    batch = dict(zip(cells[columns].itertuples(index=False, name=None), cells["qc_batch"], strict=True))
    return np.array([batch.get(key, largest) for key in controls[columns].itertuples(index=False, name=None)])


def gc_curves(wells: np.ndarray, var: pd.DataFrame, bins: Bins) -> np.ndarray:
    """They scale the counts, (controls, unmasked bins), for the plots."""
    readable, level = ~var["masked"].to_numpy(bool), np.ones((len(wells), len(GC_GRID)), np.float32)
    flat = Expectation.without_libraries(level, bins.gc, var["weight"].to_numpy()).subset(bins=readable)
    return local_curves(Coverage(wells, flat, Bins.of(var[readable], {})), np.ones(readable.sum(), bool))


def control_warnings(counts: np.ndarray, obs: pd.DataFrame, var: pd.DataFrame) -> Iterator[str]:
    """A negative well holds a genome if its depth across the genome would pass for a cell's on its plate."""
    is_negative = (obs["control"] == NEGATIVE).to_numpy()
    if not is_negative.any():
        return
    weight, cells = var["weight"].to_numpy(float), obs[obs["control"] == ""]
    part = np.where(weight > 0, (weight.cumsum() - weight) / weight.sum() * GENOME_PARTS, -1).astype(int)
    by_part = sum_by_label(counts[is_negative], part, GENOME_PARTS)[:, np.unique(part[part >= 0])]
    spread = np.median(by_part, axis=1) * by_part.shape[1]

    # Where no cell is deep enough, a well that is as deep as they are is still no empty one.
    is_deep = cells["qc_reason"] != TOO_FEW
    usual = max(cells["fragments"][is_deep | ~is_deep.any()].median(), 1)
    wells = obs[is_negative]
    if len(filled := wells[spread >= wells["min_fragments"].clip(upper=usual)]):
        yield (
            f"{len(filled):,} of {len(wells):,} negative controls {'hold' if len(filled) > 1 else 'holds'} a "
            f"genome, with up to {filled['fragments'].max() / usual:.0%} of a usual cell's fragments: "
            f"{some(filled.index)}. Check for contamination, and the plate's layout."
        )
