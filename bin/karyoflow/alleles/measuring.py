"""The noise of a sample's alleles, measured from called clones by one step of expectation-maximisation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from karyoflow.alleles import phase
from karyoflow.alleles.clones import ContigClones
from karyoflow.alleles.genotypes import ALT_OF_A, ALT_WITHOUT_A
from karyoflow.alleles.kernels import ALT_FIRST, HOM_ALT, HOM_REF, REF_FIRST
from karyoflow.alleles.noise import DENSITIES, MAX_ERROR, MIN_ERROR, SWITCH_RATES, AlleleNoise, fit_weights
from karyoflow.alleles.phasing import site_posterior
from karyoflow.model.coverage import weighted_median

PRIOR_READS = 1000  # The starting values count for so many reads.


class Tally(NamedTuple):
    """What one contig says of the noise."""

    densities: np.ndarray  # (windows, densities) log-likelihoods
    switch_rates: np.ndarray  # (rates,) log-likelihoods
    errors: np.ndarray  # (clones, 2) the right and the wrong reads, where each has one allele
    alleles: np.ndarray  # the REF and the ALT reads of heterozygous sites
    kinds: np.ndarray  # the number of sites of each kind


def tally(contig: ContigClones) -> Tally:
    genotypes = contig.genotypes
    belief = genotypes.belief()
    posterior, emission = site_posterior(contig, belief)[0], genotypes.emission(belief.likelihood)
    errors, alleles = [], np.zeros(2)
    for reads, shares in zip(contig.reads, contig.shares, strict=True):
        only_a, only_b = genotypes.spread(shares == 1), genotypes.spread(shares == 0)
        ref_first, alt_first = posterior[:, REF_FIRST], posterior[:, ALT_FIRST]
        only_ref = posterior[:, HOM_REF] + only_a * ref_first + only_b * alt_first
        only_alt = posterior[:, HOM_ALT] + only_a * alt_first + only_b * ref_first
        errors.append(only_ref @ reads + (only_alt @ reads)[::-1])
        alleles += ((ref_first + alt_first) * ~(only_a | only_b)) @ reads
    rates = [
        phase.filtered(emission, phase.switch_chances(genotypes.sites, rate))[1] for rate in SWITCH_RATES
    ]
    densities = genotypes.density_likelihoods(belief, DENSITIES)[np.diff(genotypes.edges) > 0]
    return Tally(densities, np.array(rates), np.array(errors), alleles, np.ones(len(posterior)) @ posterior)


def measured(noise: AlleleNoise, tallies: list[Tally], start: np.ndarray) -> AlleleNoise:
    """`noise` with every part measured again. The weights of the densities are fitted from `start`."""
    densities, rates_by_contig, errors, alleles, kinds = zip(*tallies, strict=True)
    ref, alt = np.sum(alleles, axis=0)
    # Reads follow no phase where a clone is a mixture, which says nothing of the VCF.
    rates = sum(own for own in rates_by_contig if own.argmax() < len(SWITCH_RATES) - 1)
    sites, alt_copies = np.sum(kinds, axis=0), ALT_WITHOUT_A + ALT_OF_A / 2
    # The median passes over a clone whose cells lost opposite haplotypes and are yet to be told apart.
    right, wrong = np.concatenate(errors).T
    error = weighted_median(
        (wrong + PRIOR_READS * noise.error) / (right + wrong + PRIOR_READS), right + wrong
    )
    return replace(
        noise,
        alt_frequency=float(
            (sites @ alt_copies + PRIOR_READS * noise.alt_frequency) / (sites.sum() + PRIOR_READS)
        ),
        weights=fit_weights(np.concatenate(densities), start),
        error=float(np.clip(error, MIN_ERROR, MAX_ERROR)),
        alt_share=float((alt + PRIOR_READS / 2) / (ref + alt + PRIOR_READS)),
        switch_rate=float(SWITCH_RATES[np.argmax(rates - np.abs(np.log(SWITCH_RATES / noise.switch_rate)))]),
    )
