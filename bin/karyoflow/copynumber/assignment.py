"""Every cell scored against every clone, and the clones that those scores support."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoflow.copynumber import doublets
from karyoflow.copynumber.amplicons import amplicon_dispersion, variable_amplicons
from karyoflow.copynumber.departures import WindowedCells
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.merging import Limits, mixture, supported_clones
from karyoflow.copynumber.profiles import Profiles

SCORING_BP = 1_000_000  # windows within the segments; a private event is placed to within one
PLOIDY_MISMATCH = 1.35  # between a cell's given ploidy and a clone's
DECISIVE = 1000.0  # log-likelihood that outweighs any number of private events


@dataclass(frozen=True)
class Clones:
    """Profiles, and how each cell stands to them."""

    profiles: Profiles
    variable: np.ndarray  # (segments,) amplicons that differ from cell to cell
    posterior: np.ndarray  # (cells, clones)
    belongs: np.ndarray  # (cells,) whether the likeliest clone is near enough
    departed: np.ndarray  # (cells,) the share of the genome that differs from it
    doublet_score: np.ndarray
    doublet_ploidy: np.ndarray

    def __len__(self) -> int:
        return len(self.profiles)

    @cached_property
    def best(self) -> np.ndarray:
        return self.posterior.argmax(1)

    def by_size(self, cells: np.ndarray) -> Self:
        """With the clones in order of how many of `cells` they hold, and then of ploidy."""
        sizes = np.bincount(self.best[cells], minlength=len(self))
        order = np.lexsort((self.profiles.ploidy, -sizes))
        return replace(self, profiles=self.profiles.only(order), posterior=self.posterior[:, order])

    @property
    def doublet(self) -> np.ndarray:
        return self.doublet_score > doublets.MIN_DOUBLET_SCORE


def assign(
    evidence: Evidence,
    profiles: Profiles,
    labels: np.ndarray,
    given_ploidy: np.ndarray,
    limits: Limits,
    threads: int,
) -> Clones:
    """Reassign the cells whose `labels` made `profiles`, and place those labelled -1 too."""
    windows, counts = evidence.on_windows(profiles, SCORING_BP)
    segment = profiles.segments.at(windows.starts)
    variable = variable_amplicons(counts, labels, profiles, segment)
    cells = WindowedCells(
        counts.discounted(amplicon_dispersion(profiles, variable)[segment]), segment, windows.opens_contig
    )

    single = np.flatnonzero(~doublets.summed_clones(profiles, np.bincount(labels[labels >= 0])))
    profiles = profiles.only(single)
    with ThreadPoolExecutor(threads) as pool:
        fits = list(pool.map(cells.fit, profiles.states, profiles.levels))
    scores, belongs, departed = (
        np.array([getattr(fit, name) for fit in fits]).T for name in ("score", "belongs", "departed")
    )

    # A cell that is near no clone stays in its group, which may be a mixture that is yet to be split.
    stays = (labels[:, None] == single) & ~belongs.any(axis=1, keepdims=True)
    contradicts = np.abs(np.log(given_ploidy[:, None] / profiles.ploidy)) > np.log(PLOIDY_MISMATCH)
    preference = scores + DECISIVE * stays - DECISIVE * contradicts
    voters = np.isin(labels, single)
    kept = supported_clones(preference[voters], departed[voters], profiles, variable, limits)
    profiles, posterior = profiles.only(kept), mixture(preference[:, kept])[0]
    chosen = np.arange(len(labels)), kept[posterior.argmax(1)]

    odds, pair_ploidy = doublets.doublet_fits(cells, profiles, scores[:, kept].max(1))
    return Clones(profiles, variable, posterior, belongs[chosen], departed[chosen], odds, pair_ploidy)
