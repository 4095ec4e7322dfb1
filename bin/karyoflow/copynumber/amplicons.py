"""Amplicons whose copy number varies from cell to cell, as extrachromosomal DNA does."""

import numpy as np

from karyoflow.copynumber.profiles import Profiles
from karyoflow.model.coverage import TINY, Sums
from karyoflow.segment.departures import depth_scale
from karyoflow.segment.paths import rate

AMPLIFIED = 2  # more than this many times the ploidy
MAX_AMPLICON_BP = 10_000_000
MIN_VARIATION = 0.15  # between the cells of a clone, beyond counting noise; inherited copies vary by less
MIN_CARRIERS = 5


def amplified(profiles: Profiles) -> np.ndarray:
    """Whether each clone has an amplification in each segment."""
    return profiles.states > AMPLIFIED * np.maximum(profiles.ploidy, 2)[:, None]


def variable_amplicons(
    cells: Sums, labels: np.ndarray, profiles: Profiles, segment: np.ndarray
) -> np.ndarray:
    """Whether each segment is such an amplicon. `cells` is quasi-Poisson, on windows of each `segment`."""
    first = np.flatnonzero(np.diff(segment, prepend=-1))
    candidates = amplified(profiles) & (profiles.segments.lengths_bp < MAX_AMPLICON_BP)
    variable = np.zeros(len(first), bool)
    for clone in np.flatnonzero(candidates.any(axis=1)):
        members = cells[labels == clone]
        scale = depth_scale(members.expecting(rate(profiles.states[clone, segment])))
        members = members.merge(first).expecting(scale[:, None])
        for index in np.flatnonzero(candidates[clone]):
            here = members[:, index]
            carriers = here[here.ratio > AMPLIFIED * profiles.ploidy[clone]]
            if len(carriers) >= MIN_CARRIERS:
                lower, median, upper = np.quantile(carriers.ratio, [0.16, 0.5, 0.84])
                counting = np.median(median / profiles.ploidy[clone] / (carriers.observed + TINY))
                margin = 1 + 6 / np.sqrt(len(carriers))
                variable[index] |= ((upper - lower) / 2 / median) ** 2 > MIN_VARIATION**2 + margin * counting
    return variable


def amplicon_dispersion(profiles: Profiles, variable: np.ndarray) -> np.ndarray:
    """How much less than usual a fragment says in each segment. It says nothing in a variable amplicon."""
    height = np.maximum((profiles.states / profiles.ploidy[:, None]).max(0), 1)
    return np.where(variable, np.inf, height).astype(np.float32)
