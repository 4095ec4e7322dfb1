"""Small samples with planted haplotypes, and the reads at their donor's SNPs."""

from dataclasses import replace

import numpy as np

from karyoflow.simulate.scenarios import SCENARIOS
from karyoflow.simulate.snps import Donor, gather
from tumours import MB, Tumour


class Haplotyped(Tumour):
    """Events are (chromosome, start Mb, end Mb, copies of A, copies of B)."""

    def __init__(self, genotypes, seed=0, chromosomes="1234", dropout=0.0):
        super().__init__(seed, chromosomes, 30 * MB, bin_size=100_000)
        self.donor = Donor.draw(self.bins, genotypes, MB, self.rng)
        self.scenario, self.karyotypes = replace(SCENARIOS["alleles"], dropout=dropout), []

    def add(self, name, cells, events=(), base=(1, 1), depth=40.0, **options):
        totals = [(*place, a + b) for *place, a, b in events]
        super().add(name, cells, totals, sum(base), depth, roughness=0.1, **options)
        copies_a = self.profile([event[:4] for event in events], base[0])
        self.karyotypes += [np.array([copies_a, self.copies[-1] - copies_a])] * cells
        return self

    def assemble(self, folder):
        cells = zip(self.karyotypes, self.counts, strict=True)
        rows = [
            self.donor.sequence(karyotype, counts, self.scenario, self.rng) for karyotype, counts in cells
        ]
        self.alleles = gather(self.donor, rows)[1]
        return super().assemble(folder)

    def haplotype_accuracy(self, result):
        """The share of the entries that are right, with A and B named in each bin as suits its cells."""
        called = result.layers["haplotype_a"][:, None] == np.array(self.karyotypes)
        return called[result.obs["qc_pass"]][..., ~result.var["masked"]].mean(0).max(0).mean()
