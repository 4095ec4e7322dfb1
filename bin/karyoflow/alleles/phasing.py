"""Which haplotype each read comes from, once the clones of a contig have been called."""

from typing import NamedTuple

import numpy as np

from karyoflow.alleles import kernels, phase
from karyoflow.alleles.clones import ContigClones
from karyoflow.alleles.genotypes import Belief, alt_chances
from karyoflow.alleles.kernels import ALT_FIRST, REF_FIRST

RESOLVED = 0.5  # With less certainty of the switches in a window, the clones have not corrected its phase.


class Phasing(NamedTuple):
    certainties: np.ndarray  # (clones + 1, sites, 2, 2) of `read_certainties`; the last is for no clone
    # Where no clone is out of balance, a window keeps the VCF's phase, which may be switched as a whole.
    # This is then the chance that it holds no switch, and otherwise 0: (windows,).
    unswitched: np.ndarray
    heterozygous: np.ndarray  # (sites,) float16, the chance


def by_window(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Sums of (sites,) over windows, which may be empty."""
    return np.diff(np.r_[0, values.cumsum()][edges])


def site_posterior(contig: ContigClones, belief: Belief) -> tuple[np.ndarray, np.ndarray]:
    """The posterior of (sites, kinds), and `Phasing.unswitched`."""
    genotypes, edges = contig.genotypes, contig.genotypes.edges
    straight, is_phased = phase.combined(belief.before, belief.after), genotypes.sites.is_phased
    certainty = by_window(np.abs(2 * straight - 1) * is_phased, edges)
    is_unresolved = certainty < RESOLVED * by_window(is_phased, edges)
    unswitched = is_unresolved * np.exp(by_window(np.log1p(-genotypes.switches), edges))
    # Unphased sites and short phase sets are better served by any imbalance.
    unswitched[contig.is_imbalanced & (unswitched < RESOLVED)] = 0
    return genotypes.posterior(belief, np.where(genotypes.spread(unswitched > 0), 1, straight)), unswitched


def phase_reads(contig: ContigClones, posterior: np.ndarray, unswitched: np.ndarray) -> Phasing:
    noise, edges = contig.genotypes.noise, contig.genotypes.edges
    shares = np.nan_to_num(contig.shares, nan=0.5)
    of_no_clone = np.full((len(edges) - 1, kernels.N_KINDS), 0.5)
    certainties = np.zeros((len(shares) + 1, len(posterior), 2, 2), np.int8)
    if contig.normal[0] < 2:
        return Phasing(certainties, unswitched, np.zeros(len(posterior), np.float16))
    for chances, result in zip((*alt_chances(shares, noise), of_no_clone), certainties, strict=True):
        kernels.read_certainties(posterior, edges, chances, alt_chances(1, noise), result)
    return Phasing(
        certainties, unswitched, (posterior[:, REF_FIRST] + posterior[:, ALT_FIRST]).astype(np.float16)
    )
