"""Which clones have doubled their genome: the history with fewer events, shared within a lineage."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from karyoflow.copynumber.profiles import Profiles

DOUBLING_COST = 4  # This is in breakpoints, and so as much as two other events.


def step_sizes(change: np.ndarray, opens_contig: np.ndarray) -> np.ndarray:
    """Of every step in (clones, segments), with those at both ends of each contig."""
    apart = np.insert(change, np.flatnonzero(opens_contig), 0, axis=1)
    return np.abs(np.diff(apart, append=0))


def breakpoints_saved(profiles: Profiles) -> np.ndarray:
    """How many fewer breakpoints each clone needs if it doubled.

    A step of two copies then takes one event, before the doubling. No step counts for more than two events,
    since an amplicon grows by many copies at once.
    """
    opens_contig = profiles.segments.opens_contig
    undoubled = step_sizes(profiles.states - profiles.normal, opens_contig)
    doubled = np.ceil(step_sizes(profiles.states - 2 * profiles.normal, opens_contig) / 2)
    return undoubled.clip(max=2).sum(1) - doubled.clip(max=2).sum(1) - DOUBLING_COST


def lineages(profiles: Profiles) -> np.ndarray:
    """A label for each clone. It joins those that are nearer to each other than either is to normal cells."""
    distance = profiles.segments.autosomal_mean
    from_normal = distance(np.abs(profiles.states - profiles.normal))
    between = distance(np.abs(profiles.states[:, None] - profiles.states))
    return connected_components(between < np.minimum.outer(from_normal, from_normal))[1]


def doubled_clones(profiles: Profiles) -> np.ndarray:
    lineage = lineages(profiles)
    return (np.bincount(lineage, breakpoints_saved(profiles)) > 0)[lineage]
