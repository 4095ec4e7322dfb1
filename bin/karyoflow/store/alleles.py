"""Each cell's reads of the two alleles of SNPs, as `assemble` stores them and `call` reads them."""

from dataclasses import dataclass
from enum import IntEnum

import pandas as pd
from scipy import sparse

COUNTS, SITES = "allele_counts", "snps"  # These are their names in `obsm` and in `uns`.


class Genotype(IntEnum):
    """What the VCF says of the donor at a site."""

    UNKNOWN = 0  # a population's site
    HETEROZYGOUS = 1  # 0/1
    REF_FIRST = 2  # 0|1
    ALT_FIRST = 3  # 1|0


@dataclass(frozen=True)
class AlleleCounts:
    """The sites are in the order of the bins, and each lies in one.

    `sites` has `chr` (as the bins spell it), `position` (1-based), `bin` (its row in `var`), `genotype`, and
    `phase_set` (the VCF's PS, or 0). Site s has its REF reads in column 2s of `counts`, and ALT in 2s + 1.
    """

    sites: pd.DataFrame
    counts: sparse.csr_array  # (cells, 2 * sites) uint8, with sorted indices
