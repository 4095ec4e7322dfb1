"""A whole sample of one scenario: its cells, good and bad, and their counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from karyoflow.errors import InputError
from karyoflow.simulate.assay import Assay
from karyoflow.simulate.evolution import Evolution
from karyoflow.simulate.genome import BIN_SIZE, CHROMOSOMES, Genome
from karyoflow.simulate.scenarios import Scenario
from karyoflow.simulate.snps import Donor, gather
from karyoflow.simulate.truth import DOUBLET, FAILED, GOOD, REPLICATING, Simulation

GENOME_BP = 3_031_000_000
KIND_SHARES = {GOOD: 0.86, REPLICATING: 0.07, DOUBLET: 0.03, FAILED: 0.04}
MIN_CLONE_CELLS = 5
DEPTH_SD = 0.4  # of a cell's log depth
EMPTY_WELL = 0.005  # of a cell's depth
CIRCLE_BP, CIRCLE_COPIES = (500_000, 2_000_000), 30
DISTINCT_SHARE = 0.1  # Two nuclei that differ over less of the genome cannot be told from one.


def draw_cells(scenario: Scenario, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's clone, of which 0 is normal, and its kind. Every tumour clone has a few good cells."""
    founders = np.arange(1, scenario.clones + 1).repeat(MIN_CLONE_CELLS)
    others = scenario.cells - len(founders)
    if others < 0:
        raise InputError(
            f"{scenario.clones} clones need {len(founders)} cells. Raise --cells or lower --clones."
        )
    clone = np.zeros(others, int)
    if scenario.clones:
        shares = rng.dirichlet(np.full(scenario.clones, 0.6))
        clone = (1 + rng.choice(scenario.clones, others, p=shares)) * (
            rng.random(others) >= scenario.normal_share
        )
    kind = rng.choice(list(KIND_SHARES), others, p=list(KIND_SHARES.values()))
    order = rng.permutation(scenario.cells)
    return np.r_[founders, clone][order], np.r_[[GOOD] * len(founders), kind][order].astype(str)


def simulate_tumour(scenario: Scenario, seed: int, chromosomes: Sequence[str] = CHROMOSOMES) -> Simulation:
    rng = np.random.default_rng(seed)
    genome = Genome.draw(chromosomes, rng)
    evolution, assay = Evolution(genome, rng), Assay.draw(genome, scenario, rng)
    clone, kind = draw_cells(scenario, rng)
    karyotypes, parent = evolution.clones(scenario)
    circles = [genome.stretch(*CIRCLE_BP, rng) for _ in range(scenario.circles)]
    library = rng.integers(len(scenario.libraries), size=scenario.cells)

    copies, counts = (np.empty((scenario.cells, len(genome.bins)), dtype) for dtype in (np.int16, np.int32))
    haplotype_a, partners = np.empty_like(copies), {}
    for cell, label in enumerate(clone):
        karyotype = karyotypes[label].copy()
        for _ in range(rng.poisson(scenario.private_events * (label > 0))):
            evolution.broad_event(karyotype)
        instability = scenario.missegregations * scenario.libraries[library[cell]].missegregations
        for _ in range(rng.poisson(instability)):
            evolution.missegregate(karyotype)
        for circle in circles if label else []:
            karyotype[0, circle] += 4 + rng.negative_binomial(2, 2 / (2 + CIRCLE_COPIES))
        dna = copies[cell] = karyotype.sum(0)
        haplotype_a[cell] = karyotype[0]

        depth = scenario.fragments * BIN_SIZE / GENOME_BP * scenario.libraries[library[cell]].depth
        if kind[cell] == REPLICATING:
            dna = assay.replicating(dna)
        elif kind[cell] == DOUBLET:
            partner = karyotypes[rng.choice(clone)]
            if np.mean(partner.sum(0) != karyotypes[label].sum(0)) > DISTINCT_SHARE:
                dna, depth, partners[cell] = dna + partner.sum(0), 2 * depth, partner
            else:
                kind[cell] = GOOD
        elif kind[cell] == FAILED:
            dna, depth = (assay.degraded(dna), depth) if rng.random() < 0.5 else (dna, EMPTY_WELL * depth)
        counts[cell] = assay.sequence(dna, library[cell], depth * rng.lognormal(0, DEPTH_SD))

    is_scored = np.isfinite(genome.bins.gc) & ~assay.repeats
    sample = Simulation(genome.bins, clone, copies, counts, kind, library, parent, is_scored)
    if not scenario.genotypes:
        return sample

    # Alleles are drawn last, so that the counts of a seed do not depend on them.
    donor, rows = Donor.draw(genome.bins, scenario.genotypes, scenario.switch_bp, rng), []
    for cell, a in enumerate(haplotype_a):
        karyotype = np.stack([a, copies[cell] - a]) + partners.get(cell, 0)
        karyotype[:, assay.repeats] = 1  # The copies of a collapsed repeat bring both alleles.
        rows.append(donor.sequence(karyotype, counts[cell], scenario, rng))
    donor, alleles = gather(donor, rows)
    return replace(sample, haplotype_a=haplotype_a, alleles=alleles, has_alt=donor.has_alt)
