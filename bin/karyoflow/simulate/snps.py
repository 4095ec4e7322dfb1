"""A donor's SNPs, what a VCF says of them, and which allele each read shows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from karyoflow.genome.bins import Bins
from karyoflow.simulate.scenarios import Scenario
from karyoflow.store.alleles import AlleleCounts, Genotype

SITE_SPACING_BP = 600  # A human population has about five million common SNPs.
MIN_FREQUENCY = 0.05  # A rarer allele is not listed as common.
FALSE_HETEROZYGOUS = 0.003  # This share of a donor's homozygous sites is miscalled as heterozygous.
FRAGMENT_BASES = 75  # This many of a fragment's bases are read well enough to count.
AMPLICON_BP = 25_000  # An allele drops out over this length at a time.
MISMAPPED_COPIES = 0.0075  # Each haplotype gets reads from elsewhere, as if it had this many more copies.


@dataclass(frozen=True)
class Donor:
    """The sites that a VCF lists, and the donor's true alleles at them."""

    bins: Bins
    sites: pd.DataFrame  # as in `AlleleCounts`
    has_alt: np.ndarray  # (2, sites) whether haplotypes A and B have the ALT allele

    @classmethod
    def draw(cls, bins: Bins, genotypes: str, switch_bp: float, rng: np.random.Generator) -> Self:
        """A population's sites in Hardy-Weinberg equilibrium, or those called heterozygous among them."""
        per_bin = rng.poisson(bins.width * np.isfinite(bins.gc) / SITE_SPACING_BP)
        home = np.arange(len(bins)).repeat(per_bin)
        places = np.unique(home * bins.size + rng.integers(bins.width[home]))
        home, offset = np.divmod(places, bins.size)
        # Most ALT alleles are rare: their frequency has a density of 1 / frequency.
        frequency = np.exp(rng.uniform(np.log(MIN_FREQUENCY), np.log(1 - MIN_FREQUENCY), len(home)))
        has_alt = rng.random((2, len(home))) < frequency
        is_listed = (has_alt[0] != has_alt[1]) | (rng.random(len(home)) < FALSE_HETEROZYGOUS)

        is_switched = rng.poisson(SITE_SPACING_BP / switch_bp, len(home)).cumsum() % 2 == 1
        genotype = {
            "phased": np.where(has_alt[0] != is_switched, Genotype.ALT_FIRST, Genotype.REF_FIRST),
            "unphased": np.full(len(home), Genotype.HETEROZYGOUS),
            "population": np.full(len(home), Genotype.UNKNOWN),
        }[genotypes]
        sites = pd.DataFrame(
            {
                "chr": pd.Categorical.from_codes(bins.contig[home], bins.names.tolist()),
                "position": bins.start[home] + offset,
                "bin": home,
                "genotype": genotype.astype(np.uint8),
                "phase_set": np.zeros(len(home), np.int32),
            }
        )
        return cls(bins, sites, has_alt).only(is_listed | (genotypes == "population"))

    def only(self, chosen: np.ndarray) -> Self:
        return replace(self, sites=self.sites[chosen].reset_index(drop=True), has_alt=self.has_alt[:, chosen])

    @cached_property
    def first_site(self) -> np.ndarray:
        """Of each bin, and then the number of sites, (bins + 1,)."""
        return self.sites["bin"].to_numpy().searchsorted(np.arange(len(self.bins) + 1))

    def sequence(
        self, karyotype: np.ndarray, fragments: np.ndarray, scenario: Scenario, rng: np.random.Generator
    ) -> sparse.csr_array:
        """One cell's row of `AlleleCounts.counts`, from its DNA, (2, bins), and its counts, (bins,)."""
        per_bin = np.diff(self.first_site)
        covering = rng.binomial(fragments, np.minimum(per_bin * FRAGMENT_BASES / self.bins.width, 1))
        home = np.arange(len(self.bins)).repeat(covering)
        site = self.first_site[home] + rng.integers(per_bin[home])

        # Where an allele drops out, all reads of the amplicon copy one molecule, and so share one draw.
        along_genome = home * self.bins.size + self.sites["position"].to_numpy()[site] - self.bins.start[home]
        amplicon = (along_genome + rng.integers(AMPLICON_BP)) // AMPLICON_BP
        chance, molecule = rng.random((2, amplicon.max(initial=0) + 1))[:, amplicon]
        draw = np.where(chance < scenario.dropout, molecule, rng.random(len(site)))
        a, b = karyotype[:, home] + MISMAPPED_COPIES
        haplotype = (draw >= a / (a + b)).astype(int)

        is_alt = self.has_alt[haplotype, site] != (rng.random(len(site)) < scenario.error_rate)
        is_mapped = rng.random(len(site)) >= scenario.reference_bias * is_alt
        columns, reads = np.unique((2 * site + is_alt)[is_mapped], return_counts=True)
        capped = np.minimum(reads, np.iinfo(np.uint8).max).astype(np.uint8)
        return sparse.csr_array((capped, columns, [0, len(columns)]), (1, 2 * len(self.sites)))


def gather(donor: Donor, rows: list[sparse.csr_array]) -> tuple[Donor, AlleleCounts]:
    """The donor and the cells' counts at the sites that any read covers."""
    counts = sparse.vstack(rows, format="csr")
    is_covered = np.bincount(counts.indices // 2, minlength=len(donor.sites)) > 0
    covered = donor.only(is_covered)
    return covered, AlleleCounts(covered.sites, counts[:, is_covered.repeat(2)].sorted_indices())
