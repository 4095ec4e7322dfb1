"""What stands between a site's true alleles and its reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from karyoflow.alleles.donor import OWN_DENSITY

# The share of a window's listed sites that is heterozygous is one of these. It varies much along a genome.
DENSITIES = np.r_[0, expit(np.linspace(-4.6, 4, 15))]
# These are per base, from a trio's phase to a poor panel's. The last means that the reads follow no phase.
SWITCH_RATES = np.geomspace(1e-8, 10**-4.5, 8)

ARTEFACT_SHARE = 0.02  # Paralogues make so many of the sites that look heterozygous, and do so in LOH too.
THINNEST = 0.25  # A window with less of the usual density has only such sites.
# A donor's runs of homozygosity look like LOH at a population's sites. At least this share of the windows is
# granted to them, so that LOH in all cells needs some length.
HOMOZYGOUS_WINDOWS = 0.3
MISCALLED_WINDOWS = 0.02  # In the donor's own genotypes, such a run has only the sites that were miscalled.
MIN_ERROR, MAX_ERROR = 0.001, 0.05  # Bases of quality 20 lie between these, with any foreign reads.
NEGLIGIBLE = 0.01  # A density with less weight is not worth the time.
EM_ROUNDS = 50
RAREST = 0.01  # No genotype is taken to be rarer.


@dataclass(frozen=True)
class AlleleNoise:
    is_genotyped: bool  # The sites are the donor's heterozygous ones, and not a population's.
    has_dropout: bool
    alt_frequency: float  # the share of ALT among the donor's alleles at the sites
    weights: np.ndarray  # of the `DENSITIES`
    error: float = 0.005  # the chance that a read shows the other allele
    alt_share: float = 0.5  # of the reads of a balanced site, under reference bias
    switch_rate: float = 1e-6

    @classmethod
    def unmeasured(cls, is_genotyped: bool, has_dropout: bool, pooled: np.ndarray) -> Self:
        """Before any fit, from the `pooled` votes of all cells, (sites, 2)."""
        # Few of a donor's genotypes are wrong. Lower densities would only take the place of imbalance.
        of_genotypes = np.where(DENSITIES > OWN_DENSITY, 1 / (1 - DENSITIES) ** 2, 0)
        weights = of_genotypes / of_genotypes.sum() if is_genotyped else softmax(-DENSITIES)
        return cls(is_genotyped, has_dropout, (pooled[:, 1].sum() + 1) / (pooled.sum() + 2), weights)

    def kind_priors(self, densities: np.ndarray) -> np.ndarray:
        """The chance of each kind of site, (densities, kinds). The two heterozygous kinds have their sum.

        ALT is as common at any density, so that a run of homozygosity reads just as LOH does.
        """
        homozygous = np.clip(
            np.array([1 - self.alt_frequency, self.alt_frequency]) - densities[:, None] / 2, RAREST, None
        )
        homozygous *= (1 - densities[:, None]) / homozygous.sum(1, keepdims=True)
        real = np.c_[homozygous, densities, densities] * (1 - self.artefact_share)
        return np.c_[real, np.full(len(densities), self.artefact_share)]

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
        return float(self.weights @ DENSITIES**2 / self.mean_density)

    @property
    def artefact_share(self) -> float:
        return ARTEFACT_SHARE * max(self.usual_density, DENSITIES[1])

    def density_prior(self) -> tuple[np.ndarray, np.ndarray]:
        """The densities that a window may have, and their probabilities. The first is 0."""
        weights = self.weights * (THINNEST * self.usual_density < DENSITIES)
        homozygous = MISCALLED_WINDOWS if self.is_genotyped else max(1 - weights.sum(), HOMOZYGOUS_WINDOWS)
        kept = weights >= NEGLIGIBLE * weights.max()
        others = (1 - homozygous) * weights[kept] / weights[kept].sum()
        return np.r_[0, DENSITIES[kept]], np.r_[homozygous, others]


def fit_weights(log_likelihood: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The weights of the densities, by expectation-maximisation from (windows, densities)."""
    likelihood, weights = softmax(log_likelihood, axis=1), start
    for _ in range(EM_ROUNDS):
        weights = weights * ((1 / (likelihood @ weights)) @ likelihood) / len(likelihood)
    return (len(likelihood) * weights + start) / (len(likelihood) + 1)  # The start counts as one window.
