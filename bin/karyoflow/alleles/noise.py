"""What stands between a site's true alleles and its reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from karyoflow.alleles.votes import discordance

# The share of a window's listed sites that is heterozygous is one of these. It varies much along a genome.
DENSITIES = np.r_[0, expit(np.linspace(-4.6, 4, 15))]
# These are per base, from a trio's phase to a poor panel's. The last means that the reads follow no phase.
SWITCH_RATES = np.geomspace(1e-8, 10**-4.5, 8)

ARTEFACT_SHARE = 0.02  # Paralogues make so many of the sites that look heterozygous, and do so in LOH too.
THINNEST = 0.25  # A window with less of the usual density has only such sites.
# A donor's runs of homozygosity look like LOH. They leave no sites in the donor's own genotypes, but do in a
# population's. These shares of the windows are granted to them, so that LOH in all cells needs some length.
HOMOZYGOUS_WINDOWS = {True: 0.02, False: 0.3}
MIN_ERROR, MAX_ERROR = 0.001, 0.05  # Bases of quality 20 lie between these, with any foreign reads.
NEGLIGIBLE = 0.01  # A density with less weight is not worth the time.
EM_ROUNDS = 50
FEW_SITES = 0.05  # A smaller share of the sites cannot be measured.
# Of the sites that are heterozygous in one person, about 0.4 are so in another, and up to 0.7 in a sibling.
OWN_DENSITY = 0.8


@dataclass(frozen=True)
class AlleleNoise:
    is_genotyped: bool  # The sites are the donor's heterozygous ones, and not a population's.
    has_dropout: bool
    homozygous_alt: float  # the share of the homozygous sites that are ALT
    weights: np.ndarray  # of the `DENSITIES`
    error: float = 0.005  # the chance that a read shows the other allele
    alt_share: float = 0.5  # of the reads of a balanced site, under reference bias
    switch_rate: float = 1e-6

    @classmethod
    def unmeasured(cls, is_genotyped: bool, has_dropout: bool, pooled: np.ndarray) -> Self:
        """Before any fit, from the `pooled` votes of all cells, (sites, 2)."""
        weights = softmax(10 * DENSITIES if is_genotyped else -DENSITIES)
        # Half of the reads of a heterozygous site are ALT, and half of their pairs disagree.
        alt, heterozygous = pooled[:, 1].sum() / max(pooled.sum(), 1), 2 * discordance(pooled, pooled.sum(1))
        homozygous_alt = (alt - heterozygous / 2 + FEW_SITES / 2) / (max(1 - heterozygous, 0) + FEW_SITES)
        return cls(
            is_genotyped, has_dropout, float(np.clip(homozygous_alt, FEW_SITES, 1 - FEW_SITES)), weights
        )

    def alt_chance(self, alt_copies: np.ndarray | float) -> np.ndarray:
        """The chance that a read shows ALT, where this share of the copies has it."""
        shown = self.error + (1 - 2 * self.error) * np.asarray(alt_copies)
        return shown * self.alt_share / (shown * self.alt_share + (1 - shown) * (1 - self.alt_share))

    @property
    def mean_density(self) -> float:
        return float(self.weights @ DENSITIES)

    @property
    def usual_density(self) -> float:
        """That of the window in which a heterozygous site lies, on average. LOH does not lower it."""
        return float(self.weights @ DENSITIES**2 / (self.mean_density + np.finfo(float).tiny))

    @property
    def is_foreign(self) -> bool:
        """Whether the genotypes are not those of the cells' donor."""
        return self.is_genotyped and self.usual_density < OWN_DENSITY

    @property
    def artefact_share(self) -> float:
        return ARTEFACT_SHARE * max(self.usual_density, DENSITIES[1])

    def density_prior(self) -> tuple[np.ndarray, np.ndarray]:
        """The densities that a window may have, and their probabilities. The first is 0."""
        weights = self.weights * (THINNEST * self.usual_density < DENSITIES)
        homozygous = max(1 - weights.sum(), HOMOZYGOUS_WINDOWS[self.is_genotyped])
        kept = weights >= NEGLIGIBLE * weights.max()
        others = (1 - homozygous) * weights[kept] / weights[kept].sum()
        return np.r_[0, DENSITIES[kept]], np.r_[homozygous, others]


def fit_weights(log_likelihood: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights of the densities, by expectation-maximisation from (windows, densities)."""
    likelihood = softmax(log_likelihood, axis=1)
    for _ in range(EM_ROUNDS):
        weights = weights * ((1 / (likelihood @ weights)) @ likelihood) / len(likelihood)
    return weights
