"""A tumour's history. A karyotype holds the copies of the two haplotypes in each bin: (2, bins)."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.segments import FOCAL_BP
from karyoflow.simulate.genome import Genome
from karyoflow.simulate.scenarios import Scenario

BROAD_BP = (4_000_000, 60_000_000)
SHORTEST_FOCAL_BP = 200_000
SHORTEST_BRANCH_FOCAL_BP = 600_000  # A shorter event could not tell which cells belong to its clone.
AMPLICON_COPIES = (5, 40)
ATTEMPTS = 100


class NoHeterozygousArm(Exception):
    """Earlier events left no place for one that needs both haplotypes."""


@dataclass(frozen=True)
class Evolution:
    """Each method changes a karyotype in place."""

    genome: Genome
    rng: np.random.Generator

    def shift(self, karyotype: np.ndarray, spans: list[slice]) -> None:
        """Gain or lose a copy of one of `spans`. A cell that lost the last copy would die."""
        for _ in range(ATTEMPTS):
            span, haplotype = spans[self.rng.integers(len(spans))], self.rng.integers(2)
            is_present = karyotype[haplotype, span] > 0
            step = self.rng.choice([-1, 1]) * is_present
            if is_present.mean() > 0.5 and (karyotype[:, span].sum(0) + step)[is_present].all():
                karyotype[haplotype, span] += step
                return

    def missegregate(self, karyotype: np.ndarray) -> None:
        self.shift(karyotype, [*self.genome.bins.rows.values(), *self.genome.arms])

    def broad_event(self, karyotype: np.ndarray) -> None:
        """A missegregation, an event within an arm, or one that runs to the end of its chromosome."""
        bins, span = self.genome.bins, self.genome.stretch(*BROAD_BP, self.rng)
        contig = bins.contig[span.start]
        whole = bins.rows[bins.names[contig]]
        is_on_short_arm = span.start < self.genome.centromeres[contig]
        terminal = slice(whole.start, span.stop) if is_on_short_arm else slice(span.start, whole.stop)
        if self.rng.random() < 0.5:
            self.missegregate(karyotype)
        else:
            self.shift(karyotype, [span, terminal])

    def focal_event(self, karyotype: np.ndarray, shortest_bp: int) -> None:
        """A change of one copy, a homozygous deletion, or an amplicon whose middle is highest."""
        span, kind = self.genome.stretch(shortest_bp, FOCAL_BP, self.rng), self.rng.random()
        if kind < 0.6:
            self.shift(karyotype, [span])
        elif kind < 0.75:
            karyotype[:, span] = 0
        else:
            amplicon = karyotype[karyotype[:, span].sum(1).argmax(), span]
            amplicon *= self.rng.integers(*AMPLICON_COPIES) // amplicon.max(initial=1) + 1
            shoulder = len(amplicon) // 3 * self.rng.integers(2)
            amplicon[:shoulder] -= amplicon[:shoulder] // 2

    def heterozygous_arm(self, karyotype: np.ndarray) -> slice:
        """An arm of which both haplotypes are mostly left."""
        arms = [arm for arm in self.genome.arms if karyotype[:, arm].all(axis=0).mean() > 0.5]
        if not arms:
            raise NoHeterozygousArm
        return arms[self.rng.integers(len(arms))]

    def neutral_loh(self, karyotype: np.ndarray) -> None:
        """One haplotype of an arm takes the place of the other."""
        arm, lost = karyotype[:, self.heterozygous_arm(karyotype)], self.rng.integers(2)
        replaced = arm[lost] * (arm[1 - lost] > 0)
        arm[1 - lost] += replaced
        arm[lost] -= replaced

    def mirrored_sisters(self, parent: np.ndarray) -> list[np.ndarray]:
        """Two descendants with the same total copy number."""
        arm, sisters = self.heterozygous_arm(parent), [parent.copy(), parent.copy()]
        for haplotype, sister in enumerate(sisters):
            sister[haplotype, arm] += parent[:, arm].all(axis=0)
        return sisters

    def branch(
        self, parent: np.ndarray, events: tuple[int, int], shortest_bp: int, doubles: bool
    ) -> np.ndarray:
        """A descendant of `parent`. Its events come in a random order."""
        karyotype = parent.copy()
        for kind in self.rng.permutation(
            ["broad"] * events[0] + ["focal"] * events[1] + ["doubling"] * doubles
        ):
            if kind == "broad":
                self.broad_event(karyotype)
            elif kind == "focal":
                self.focal_event(karyotype, shortest_bp)
            else:
                karyotype *= 2
        return karyotype

    def clones(self, scenario: Scenario) -> tuple[list[np.ndarray], np.ndarray]:
        """The karyotypes of the normal cells and of every clone, and the parent of each."""
        if scenario.haplotype_clones >= max(scenario.clones, 1):
            raise InputError(f"This scenario needs at least {scenario.haplotype_clones + 1} --clones.")
        for _ in range(ATTEMPTS):
            with suppress(NoHeterozygousArm):
                return self.history(scenario)
        raise InputError("The genome is too small for this scenario's LOH. Give more --chromosomes.")

    def history(self, scenario: Scenario) -> tuple[list[np.ndarray], np.ndarray]:
        """One attempt at `clones`."""
        karyotypes, parents = [np.ones((2, len(self.genome.bins)), np.int16)], [-1]
        if scenario.clones:
            founder, chromosomes = karyotypes[0].copy(), list(self.genome.bins.rows.values())
            for lost in self.rng.permutation(len(chromosomes))[1 : scenario.lost_chromosomes + 1]:
                founder[self.rng.integers(2), chromosomes[lost]] = 0
            for _ in range(scenario.trunk_loh):
                self.neutral_loh(founder)
            karyotypes.append(
                self.branch(founder, scenario.trunk_events, SHORTEST_FOCAL_BP, scenario.doubled)
            )
            parents.append(0)
        while len(karyotypes) <= scenario.clones - scenario.haplotype_clones:
            parent = int(self.rng.integers(1, len(karyotypes)))
            child = self.branch(karyotypes[parent], scenario.branch_events, SHORTEST_BRANCH_FOCAL_BP, False)
            if all((child.sum(0) != other.sum(0)).any() for other in karyotypes):
                karyotypes.append(child)
                parents.append(parent)
        for _ in range(scenario.mirrored_pairs):
            parents += [int(self.rng.integers(1, len(karyotypes)))] * 2
            karyotypes += self.mirrored_sisters(karyotypes[parents[-1]])
        for _ in range(scenario.loh_clones):
            parents.append(int(self.rng.integers(1, len(karyotypes))))
            karyotypes.append(karyotypes[parents[-1]].copy())
            self.neutral_loh(karyotypes[-1])
        return karyotypes, np.array(parents)
