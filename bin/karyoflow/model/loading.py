"""What the stages after `assemble` read from a sample's parts."""

import numpy as np

from karyoflow.errors import KaryoflowError
from karyoflow.genome.bins import Bins
from karyoflow.model.coverage import Coverage
from karyoflow.model.expectation import Expectation
from karyoflow.store.parts import Parts


def passing_cells(sample: Parts) -> np.ndarray:
    """Whether each cell passed QC. It is an error if none did."""
    obs = sample.obs
    if not obs["qc_pass"].any():
        reasons = ", ".join(f"{n:,} with {reason}" for reason, n in obs["qc_reason"].value_counts().items())
        median, needed = obs["fragments"].median(), sample.uns["qc_thresholds"]["fragments"]
        raise KaryoflowError(
            f"No cell of {len(obs):,} passes QC: {reasons}. "
            f"The median cell has {median:,.0f} fragments and {needed:,.0f} are needed."
        )
    return obs["qc_pass"].to_numpy(bool)


def deep_cells(sample: Parts) -> np.ndarray:
    """Whether each cell has enough fragments to be compared with others, whatever else is wrong with it."""
    return sample.obs["fragments"].to_numpy() >= sample.uns["qc_thresholds"]["fragments"]


def load_coverage(sample: Parts, cells: np.ndarray) -> Coverage:
    """The counts of the chosen cells on the bins that are not masked."""
    readable = ~sample.var["masked"].to_numpy(bool)
    expectation = Expectation.stored(sample.var, sample.obsm).subset(cells, readable)
    return Coverage(sample.counts(cells, readable), expectation, Bins.of(sample.var[readable], sample.uns))


def scatter(values: np.ndarray, chosen: np.ndarray, missing: float = np.nan) -> np.ndarray:
    """The rows of `values` put back where `chosen` is true, with `missing` elsewhere."""
    full = np.full((len(chosen), *values.shape[1:]), missing, values.dtype)
    full[chosen] = values
    return full
