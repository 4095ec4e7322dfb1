"""The loops over sites.

A site is of one of five kinds: REF/REF, ALT/ALT, REF on haplotype A, ALT on haplotype A, or an artefact that
shows both alleles in every cell. `alt_chances` hold the chance of an ALT read under each.
"""

import numpy as np
from numba import njit

from karyoflow.alleles.votes import MAX_DEPTH

KINDS = HOM_REF, HOM_ALT, REF_FIRST, ALT_FIRST, ARTEFACT = range(5)
N_KINDS = len(KINDS)
FLOOR = 1e-6  # No site is more certain than this, so a product over `RESCALING` of them cannot underflow.
RESCALING = 32
CERTAIN = 127  # A read's certainty and information are stored in so many steps.

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@kernel
def add_reads(
    log_likelihood: np.ndarray,
    reads: np.ndarray,
    edges: np.ndarray,
    alt_chances: np.ndarray,
    signs: np.ndarray,
) -> None:
    """Add `reads` to (sites, kinds) or take them out, by each window's sign. The best is 0."""
    for window in np.flatnonzero(signs):
        of_ref = np.log1p(-alt_chances[window]) * signs[window]
        of_alt = np.log(alt_chances[window]) * signs[window]
        for site in range(edges[window], edges[window + 1]):
            best = np.float32(-1e30)
            for kind in range(N_KINDS):
                log_likelihood[site, kind] += reads[site, 0] * of_ref[kind] + reads[site, 1] * of_alt[kind]
                best = max(best, log_likelihood[site, kind])
            for kind in range(N_KINDS):
                log_likelihood[site, kind] -= best


@kernel
def window_likelihoods(
    others: np.ndarray,
    reads: np.ndarray,
    edges: np.ndarray,
    alt_chances: np.ndarray,
    n_options: np.ndarray,
    priors: np.ndarray,
    ref_on_a: np.ndarray,
    switches: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
) -> np.ndarray:
    """The log-likelihood of (windows, options, densities), summed over the sites' kinds and the switches.

    `others` is what the other groups say of each site, (sites, kinds), and `before` and `after` of its
    switch. `alt_chances` is (windows, options, kinds), and `priors` is (densities, kinds).
    """
    result = np.full((*alt_chances.shape[:2], len(priors)), -np.inf)
    powers = np.ones((alt_chances.shape[1], 2, MAX_DEPTH + 2, N_KINDS))
    straight, switched, logs = np.empty((3, *result.shape[1:]))
    for window in range(len(result)):
        first, stop, options = edges[window], edges[window + 1], n_options[window]
        if first == stop:
            result[window, :options] = 0
            continue
        for count in range(max(reads[first:stop].ravel())):
            for option in range(options):
                for kind in range(N_KINDS):
                    # Each read's chance is doubled, so that a balanced site's likelihood stays near 1.
                    alt = alt_chances[window, option, kind]
                    powers[option, 0, count + 1, kind] = powers[option, 0, count, kind] * 2 * (1 - alt)
                    powers[option, 1, count + 1, kind] = powers[option, 1, count, kind] * 2 * alt
        straight[:], switched[:], logs[:] = before[first], 1 - before[first], 0
        for site in range(first, stop):
            of_ref, of_alt = powers[:, 0, reads[site, 0]], powers[:, 1, reads[site, 1]]
            hom_ref = others[site, HOM_REF] * of_ref[0, HOM_REF] * of_alt[0, HOM_REF]
            hom_alt = others[site, HOM_ALT] * of_ref[0, HOM_ALT] * of_alt[0, HOM_ALT]
            artefact = (
                priors[0, ARTEFACT] * others[site, ARTEFACT] * of_ref[0, ARTEFACT] * of_alt[0, ARTEFACT]
            )
            scale = 1 / (hom_ref + hom_alt + artefact + others[site, REF_FIRST] + others[site, ALT_FIRST])
            switch = switches[site] if site > first else 0.0
            for option in range(options):
                ref_first = others[site, REF_FIRST] * of_ref[option, REF_FIRST] * of_alt[option, REF_FIRST]
                alt_first = others[site, ALT_FIRST] * of_ref[option, ALT_FIRST] * of_alt[option, ALT_FIRST]
                if_straight = (alt_first + ref_on_a[site] * (ref_first - alt_first)) * scale
                if_switched = (ref_first + alt_first) * scale - if_straight
                for level in range(len(priors)):
                    unphased = priors[level, HOM_REF] * hom_ref + priors[level, HOM_ALT] * hom_alt
                    unphased = (unphased + artefact) * scale + FLOOR
                    flow = switch * (switched[option, level] - straight[option, level])
                    straight[option, level] += flow
                    switched[option, level] -= flow
                    straight[option, level] *= unphased + priors[level, REF_FIRST] * if_straight
                    switched[option, level] *= unphased + priors[level, REF_FIRST] * if_switched
            if (site - first) % RESCALING == RESCALING - 1:
                rescale(straight[:options], switched[:options], logs[:options])
        for option in range(options):
            for level in range(len(priors)):
                ending = after[stop - 1] * straight[option, level]
                ending += (1 - after[stop - 1]) * switched[option, level]
                result[window, option, level] = logs[option, level] + np.log(ending)
    return result


@kernel
def rescale(straight: np.ndarray, switched: np.ndarray, logs: np.ndarray) -> None:
    """Move the factors that are about to leave the range of a float into their `logs`."""
    for option in range(len(logs)):
        for level in range(logs.shape[1]):
            total = straight[option, level] + switched[option, level]
            if not 1e-50 < total < 1e50:
                straight[option, level] /= total
                switched[option, level] /= total
                logs[option, level] += np.log(total)


@kernel
def read_certainties(
    posterior: np.ndarray, edges: np.ndarray, alt_chances: np.ndarray, lost: np.ndarray, result: np.ndarray
) -> None:
    """Fill in the certainty and the information of a read of each allele: (sites, 2 alleles, 2).

    The certainty is 1 if the read must be of haplotype A, -1 if of B, and 0 if of either. The information is
    its mean square at that site. The read is in the `posterior` of (sites, kinds) with its group's
    `alt_chances`, (windows, kinds), and is taken out, so that it does not vouch for itself. `lost` has those
    chances where only A is left.
    """
    from_a, from_b = lost, lost.copy()
    from_b[REF_FIRST], from_b[ALT_FIRST] = lost[ALT_FIRST], lost[REF_FIRST]
    lean, balanced = (from_a - from_b) / 2, (from_a + from_b) / 2
    for window in range(len(edges) - 1):
        for allele in range(2):
            without = 1 / (alt_chances[window] if allele else 1 - alt_chances[window])
            for site in range(edges[window], edges[window + 1]):
                total, alt, to_alt = 0.0, 0.0, 0.0
                for kind in range(N_KINDS):
                    weight = posterior[site, kind] * without[kind]
                    total += weight
                    alt += weight * balanced[kind]
                    to_alt += weight * lean[kind]
                of_ref, of_alt = -to_alt / (total - alt), to_alt / alt
                information = np.rint(CERTAIN * -of_ref * of_alt)
                result[site, allele, 0] = np.rint(CERTAIN * (of_alt if allele else of_ref)) * (
                    information > 0
                )
                result[site, allele, 1] = information


@kernel
def emissions(likelihood: np.ndarray, prior: np.ndarray, ref_on_a: np.ndarray) -> np.ndarray:
    """The likelihood of each site if it is not switched, and if it is: (2, sites), from (sites, kinds)."""
    result = np.empty((2, len(likelihood)))
    for site in range(len(likelihood)):
        unphased = FLOOR
        for kind in (HOM_REF, HOM_ALT, ARTEFACT):
            unphased += prior[kind] * likelihood[site, kind]
        ref_first, alt_first = (
            prior[REF_FIRST] * likelihood[site, REF_FIRST],
            prior[ALT_FIRST] * likelihood[site, ALT_FIRST],
        )
        leaning = ref_on_a[site] * (ref_first - alt_first)
        result[0, site], result[1, site] = unphased + alt_first + leaning, unphased + ref_first - leaning
    return result
