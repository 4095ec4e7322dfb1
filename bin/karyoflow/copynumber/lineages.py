"""The clones as the model of alleles takes them: their totals, and who descends from whom."""

import numpy as np

from karyoflow.alleles.clones import Lineage
from karyoflow.alleles.model import Totals
from karyoflow.copynumber.doubling import doubled_clones, lineages
from karyoflow.copynumber.profiles import Profiles


def totals_of(profiles: Profiles, labels: np.ndarray) -> Totals:
    """`labels` give the cells whose reads are pooled for each clone."""
    by_depth = np.argsort(-profiles.evidence.observed.sum(1), kind="stable")
    distance = (profiles.states[:, None] != profiles.states) @ profiles.segments.lengths
    lineage, doubled, found = lineages(profiles)[by_depth], doubled_clones(profiles), []
    for label in dict.fromkeys(lineage):
        first, *_ = clones = by_depth[lineage == label].tolist()
        relatives = [
            clones[distance[clone, clones[:rank]].argmin()] for rank, clone in enumerate(clones) if rank
        ]
        found.append(Lineage(clones, relatives, doubled[first], profiles.euploid[clones].all()))
    return Totals(profiles.segments, profiles.states, profiles.normal, labels, found)
