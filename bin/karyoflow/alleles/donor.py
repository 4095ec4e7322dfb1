"""Whether the sites that a VCF calls heterozygous are so in the cells, or are another person's."""

import numpy as np

from karyoflow.alleles.votes import discordance

# Of the sites that are heterozygous in one person, about 0.4 are so in another. LOH leaves next to none.
OWN_DENSITY, LOH_DENSITY = 0.8, 0.15
SITES_PER_REGION, MAX_REGIONS = 400, 50  # So many sites with two reads give a density to within 0.05.
MIN_REGIONS = 10  # Fewer are so long that each may mix stretches with LOH and without.
MIN_DENSITY = 0.01  # Errors and paralogues alone make so many of a population's sites look heterozygous.
MIN_ALT_FREQUENCY = 0.1  # At the donor's heterozygous sites, half of the reads are ALT, even under LOH.

ANOTHER_DONOR = (
    "The SNPs are another donor's, so alleles are not called: all along the genome, many sites that the VCF "
    "calls heterozygous are homozygous in these cells. Give this donor's genotypes, or a population's sites "
    "without any."
)
NO_HETEROZYGOSITY = (
    "Next to none of the SNPs is heterozygous in these cells, so alleles are not called. Either the sites "
    "are of another build, or the whole genome is homozygous, which the donor's own genotypes would show."
)


def regional_densities(pooled: np.ndarray) -> np.ndarray:
    """The share of heterozygous sites in regions of the genome, from (sites, 2). Imbalance lowers it."""
    paired = pooled[pooled[:, 0] + pooled[:, 1] > 1]
    n_regions = min(len(paired) // SITES_PER_REGION, MAX_REGIONS)
    regions = np.array_split(paired, n_regions) if n_regions else []
    return np.array([2 * discordance(region, np.ones(len(region))) for region in regions])


def genotype_problem(clones: np.ndarray, alt_frequency: float) -> str:
    """Why the genotypes cannot be the donor's, or empty. `clones` has the pooled votes, (clones, sites, 2).

    Another person's leave no region heterozygous throughout, in any clone or in all cells together, and not
    for LOH.
    """
    if alt_frequency < MIN_ALT_FREQUENCY:
        return NO_HETEROZYGOSITY
    pools = [*clones, clones.sum(axis=0)]
    measured = [densities for densities in map(regional_densities, pools) if len(densities)]
    is_foreign = [
        densities.max() < OWN_DENSITY and np.median(densities) > LOH_DENSITY for densities in measured
    ]
    is_resolved = max(map(len, measured), default=0) >= MIN_REGIONS
    return ANOTHER_DONOR if is_resolved and all(is_foreign) else ""
