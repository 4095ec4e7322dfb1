"""What the stages after `assemble` read from a sample's parts."""

import numpy as np

from karyoflow.errors import InputError, KaryoflowError
from karyoflow.genome.bins import Bins
from karyoflow.model.coverage import Coverage
from karyoflow.model.dispersion import Dispersions
from karyoflow.model.expectation import Expectation, gc_strata
from karyoflow.store.parts import Parts
from karyoflow.store.schema import CONTROL_REASONS, TOO_FEW


def passing_cells(sample: Parts) -> np.ndarray:
    """Whether each cell passed QC. It is an error if none did."""
    obs = sample.obs
    if not obs["qc_pass"].any():
        obs = obs[~obs["qc_reason"].isin(CONTROL_REASONS.values())].astype({"qc_reason": str})
        reasons = ", ".join(f"{n:,} with {reason}" for reason, n in obs["qc_reason"].value_counts().items())
        median, needed = obs["fragments"].median(), sample.uns["qc_thresholds"]["fragments"]
        raise KaryoflowError(
            f"No cell of {len(obs):,} passes QC: {reasons}. "
            f"The median cell has {median:,.0f} fragments and {needed:,.0f} are needed."
        )
    return obs["qc_pass"].to_numpy(bool)


def deep_cells(sample: Parts) -> np.ndarray:
    """Whether each cell has enough fragments to be compared with others, whatever else is wrong with it."""
    return ~sample.obs["qc_reason"].isin([TOO_FEW, *CONTROL_REASONS.values()]).to_numpy(bool)


def load_coverage(sample: Parts, cells: np.ndarray, threads: int = 1) -> Coverage:
    """The counts of the chosen cells on the bins that are not masked."""
    if "library_bias" not in sample.varm:
        raise InputError(
            f"{sample.uns['sample']} was assembled by an earlier release, which stored no noise model. "
            "Give its result file to `karyoflow run --input`."
        )
    var, readable = sample.var, ~sample.var["masked"].to_numpy(bool)
    weight = var["weight"].to_numpy(np.float32) * sample.varm["library_bias"].T
    strata, library = gc_strata(var["gc"].to_numpy()), sample.obs["qc_batch"].to_numpy()
    expectation = Expectation(sample.obsm["gc_curve"], strata, weight, library).subset(cells, readable)
    return Coverage(sample.counts(cells, readable, threads), expectation, Bins.of(var[readable], sample.uns))


def load_dispersions(sample: Parts, cells: np.ndarray) -> Dispersions:
    fine, broad = sample.obs[["dispersion", "broad_dispersion"]].to_numpy(np.float32)[cells].T
    return Dispersions(np.maximum(fine, 1), broad)


def scatter(values: np.ndarray, chosen: np.ndarray, missing: float = np.nan) -> np.ndarray:
    """The rows of `values` put back where `chosen` is true, with `missing` elsewhere."""
    full = np.full((len(chosen), *values.shape[1:]), missing, values.dtype)
    full[chosen] = values
    return full
