"""What the clones' reads say together of the genotype and phase of the sites of one contig."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from karyoflow.alleles import kernels, phase
from karyoflow.alleles.kernels import ALT_FIRST, N_KINDS, REF_FIRST
from karyoflow.alleles.noise import AlleleNoise
from karyoflow.alleles.votes import Sites

# At each kind of site, the share of ALT copies is the first of these plus A's share of the second.
ALT_WITHOUT_A, ALT_OF_A = np.array([[0, 1, 1, 0, 0.5], [0, 0, -1, 1, 0]])


def alt_chances(share_a: np.ndarray | float, noise: AlleleNoise) -> np.ndarray:
    """The chance of an ALT read at each kind of site, where A has this share of the copies: (..., kinds)."""
    return noise.alt_chance(ALT_WITHOUT_A + np.multiply.outer(share_a, ALT_OF_A))


class Belief(NamedTuple):
    """What the reads that have been added say of each site."""

    likelihood: np.ndarray  # (sites, kinds)
    before: np.ndarray  # (sites,) the chance that it is not switched, given the sites before it
    after: np.ndarray


class Genotypes:
    """The groups of cells are added and taken out one by one, each with the share of A in its copies."""

    def __init__(self, sites: Sites, edges: np.ndarray, noise: AlleleNoise) -> None:
        self.sites, self.edges, self.noise = sites, edges, noise
        self.ref_on_a = phase.REF_ON_A[sites.genotype]
        self.switches = phase.switch_chances(sites, noise.switch_rate)
        self.log_likelihood = np.zeros((len(sites), N_KINDS), np.float32)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From windows to sites."""
        return np.repeat(values, np.diff(self.edges), axis=0)

    def add(self, reads: np.ndarray, share_a: np.ndarray, sign: int = 1) -> None:
        """The windows in which `share_a` is NaN are left out."""
        if (is_known := ~np.isnan(share_a)).any():
            chances = alt_chances(np.where(is_known, share_a, 0), self.noise)
            kernels.add_reads(self.log_likelihood, reads, self.edges, chances, sign * is_known)

    def emission(self, likelihood: np.ndarray) -> np.ndarray:
        """The likelihood of each site if it is not switched, and if it is: (2, sites)."""
        (prior,) = self.noise.kind_priors(np.array([self.noise.usual_density]))
        return kernels.emissions(likelihood, prior, self.ref_on_a)

    def belief(self) -> Belief:
        likelihood = np.exp(self.log_likelihood)
        if not self.sites.is_phased.any():
            return Belief(likelihood, *np.full((2, len(self.sites)), 0.5))
        return Belief(likelihood, *phase.from_both_sides(self.emission(likelihood), self.switches))

    def by_density(
        self, belief: Belief, reads: np.ndarray, shares: np.ndarray, densities: np.ndarray
    ) -> np.ndarray:
        """The log-likelihood of (windows, options, densities). Spare `shares` of A are NaN."""
        # Dropout takes neighbouring sites together, which would pass for imbalance in a few cells.
        switches = np.full(len(self.sites), 0.5) if self.noise.has_dropout else self.switches
        return kernels.window_likelihoods(
            belief.likelihood,
            reads,
            self.edges,
            alt_chances(np.nan_to_num(shares), self.noise),
            np.isfinite(shares).sum(1),
            self.noise.kind_priors(densities),
            self.ref_on_a,
            switches,
            belief.before,
            belief.after,
        )

    def weigh(self, reads: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """The log-likelihood of the `shares`, (windows, options), in a group that has not been added."""
        densities, weights = self.noise.density_prior()
        return logsumexp(self.by_density(self.belief(), reads, shares, densities), axis=2, b=weights)

    def density_likelihoods(self, belief: Belief, densities: np.ndarray) -> np.ndarray:
        """The log-likelihood of (windows, densities)."""
        no_reads, any_share = np.zeros((len(self.sites), 2), np.uint8), np.zeros((len(self.edges) - 1, 1))
        return self.by_density(belief, no_reads, any_share, densities)[:, 0]

    def posterior(self, belief: Belief, straight: np.ndarray) -> np.ndarray:
        """Of (sites, kinds), given the chance from its neighbours that each site is not switched."""
        densities, weights = self.noise.density_prior()
        by_window = softmax(self.density_likelihoods(belief, densities) + np.log(weights), axis=1)
        priors = (by_window @ self.noise.kind_priors(densities)).astype(np.float32)
        joint = belief.likelihood * self.spread(priors.clip(kernels.FLOOR))
        ref_on_a = 1 - self.ref_on_a + straight * (2 * self.ref_on_a - 1)
        joint[:, REF_FIRST] *= ref_on_a
        joint[:, ALT_FIRST] *= 1 - ref_on_a
        return joint / (joint @ np.ones(N_KINDS, np.float32))[:, None]
