"""Amplicons whose copy number varies from cell to cell, as extrachromosomal DNA does."""

import numpy as np

from karyoflow.copynumber.profiles import Profiles
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.model.noise import CHI2_MEDIAN, VARIANCE_ERROR
from karyoflow.model.thresholds import AMPLIFIED, BROAD_BP, MIN_BATCH_CELLS, SIGNIFICANT
from karyoflow.segment.depth import depth_scale

MIN_VARIATION = 0.15  # Inherited copies vary by less between the cells of a clone, counting noise apart.


def amplified(profiles: Profiles) -> np.ndarray:
    """Whether each clone has an amplification in each segment."""
    return profiles.states > AMPLIFIED * np.maximum(profiles.ploidy, 2)[:, None]


def variable_amplicons(
    cells: Sums, labels: np.ndarray, profiles: Profiles, segment: np.ndarray
) -> np.ndarray:
    """Whether each segment is such an amplicon. `cells` is quasi-Poisson, on windows of each `segment`."""
    first = np.flatnonzero(np.diff(segment, prepend=-1))
    candidates = amplified(profiles) & (profiles.segments.lengths_bp < BROAD_BP)
    variable = np.zeros(len(first), bool)
    for clone in np.flatnonzero(candidates.any(axis=1)):
        members = cells[labels == clone]
        scale = depth_scale(members.expecting(rate(profiles.states[clone, segment])))
        members = members.merge(first).expecting(scale[:, None])
        for index in np.flatnonzero(candidates[clone]):
            here = members[:, index]
            carriers = here[here.ratio > AMPLIFIED * profiles.ploidy[clone]]
            if len(carriers) >= MIN_BATCH_CELLS:
                median = np.median(carriers.ratio)
                variance = np.median(np.log(carriers.ratio / median) ** 2) / CHI2_MEDIAN
                counting = np.median(median / profiles.ploidy[clone] / (carriers.observed + TINY))
                margin = 1 + SIGNIFICANT * VARIANCE_ERROR / np.sqrt(len(carriers))
                variable[index] |= variance > MIN_VARIATION**2 + margin * counting
    return variable


def amplicon_dispersion(profiles: Profiles, variable: np.ndarray) -> np.ndarray:
    """How much less than usual a fragment says in each segment. It says nothing in a variable amplicon."""
    height = np.maximum((profiles.states / profiles.ploidy[:, None]).max(0), 1)
    return np.where(variable, np.inf, height).astype(np.float32)
