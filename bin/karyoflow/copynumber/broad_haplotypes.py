"""The clones' haplotypes as far as they have a say in the tree.

A focal segment has few SNPs, and is often a germline variant or a repeat. Its haplotypes would break one
event into several, so its history is read from the totals.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.copynumber.profiles import Profiles
from karyoflow.genome.segments import FOCAL_BP, Segments


@dataclass(frozen=True)
class BroadHaplotypes:
    copies: np.ndarray  # (clones, 2, segments) as they were called
    source: np.ndarray  # (segments,) the broad segment that stands for each, which may be itself

    @classmethod
    def of(cls, haplotypes: Haplotypes, profiles: Profiles, segments: Segments) -> Self:
        """On `segments` that divide those of `profiles` at every change of the `haplotypes`."""
        undivided = profiles.segments.at(segments.starts)
        states, contig = profiles.states[:, undivided], segments.opens_contig.cumsum()
        is_broad = profiles.segments.lengths_bp[undivided] > FOCAL_BP
        source = np.arange(len(segments))
        for focal in np.flatnonzero(~is_broad):
            broad = np.flatnonzero(is_broad & (contig == contig[focal]))
            flanks = np.r_[broad[broad < focal][-1:], broad[broad > focal][:1]]
            if len(flanks):  # It takes the one from which all clones differ most alike.
                source[focal] = flanks[(states[:, flanks] - states[:, [focal]]).var(axis=0).argmin()]
        return cls(haplotypes.on(segments).astype(int), source)

    @property
    def is_broad(self) -> np.ndarray:
        return self.source == np.arange(len(self.source))

    def of_ancestor(self, placed: np.ndarray, clones: list[int]) -> np.ndarray:
        """The copies of A and B in the ancestor of `clones`, from its total, A and B as each was `placed`.

        A focal segment moves as far from its placed total as the haplotypes move its source. It is divided
        as in the descendant that is most like the ancestor there.
        """
        (total, a, b), below = placed, self.copies[clones]
        totals_below = below.sum(axis=1)
        total = np.maximum(total + (a + b - total)[self.source], totals_below.any(axis=0))
        shares = below[:, 0] / totals_below.clip(1)
        unlike_source = np.abs(shares - a / (a + b).clip(1))[:, self.source]
        likest = np.lexsort((np.abs(totals_below - total), unlike_source), axis=0)[0]
        share_a = shares[likest, np.arange(len(total))]
        a = np.where(self.is_broad, a, np.rint(total * share_a)).astype(int)
        return np.array([a, total - a])
