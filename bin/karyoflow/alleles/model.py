"""A sample's allele reads with their noise, from which any set of clones gets its haplotypes."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from karyoflow.alleles import measuring
from karyoflow.alleles.clones import ContigClones, Lineage
from karyoflow.alleles.donor import MIN_DENSITY, NO_HETEROZYGOSITY, genotype_problem
from karyoflow.alleles.genotypes import Genotypes
from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.alleles.noise import DENSITIES, AlleleNoise, fit_weights
from karyoflow.alleles.paths import normal_haplotypes
from karyoflow.alleles.phasing import Phasing, phase_reads, site_posterior
from karyoflow.alleles.votes import Votes, capped
from karyoflow.genome.segments import Segments
from karyoflow.model.thresholds import ROUNDS
from karyoflow.store.alleles import Genotype

PHASE_WINDOW_BP = 200_000  # This holds about a hundred heterozygous sites, and seldom a switch error.
SETTLED = 0.02  # The density of heterozygous sites may still move by this share.


class Totals(NamedTuple):
    """The clones, as far as they are known without alleles."""

    segments: Segments
    states: np.ndarray  # (clones, segments)
    normal: np.ndarray  # (segments,)
    labels: np.ndarray  # (cells,) the clone whose pool each cell enters, or -1
    lineages: list[Lineage]

    @property
    def windows(self) -> Segments:
        """Short windows that divide the segments."""
        return self.segments.windows(PHASE_WINDOW_BP)


@dataclass(frozen=True)
class AlleleModel:
    votes: Votes
    noise: AlleleNoise
    threads: int
    problem: str = ""  # why the SNPs cannot be used

    @classmethod
    def measure(cls, votes: Votes, totals: Totals, threads: int) -> Self:
        """Check that the sites are the donor's, and measure the noise."""
        members = [np.flatnonzero(totals.labels == clone) for clone in range(len(totals.states))]
        with ThreadPoolExecutor(threads) as pool:
            clones = np.array(
                list(pool.map(partial(votes.pooled, sites=slice(0, len(votes.sites))), members))
            )
        pooled = clones.sum(axis=0, dtype=np.uint16)
        is_genotyped = bool(2 * np.sum(votes.sites.genotype != Genotype.UNKNOWN) > len(votes.sites))
        start = AlleleNoise.unmeasured(is_genotyped, votes.shows_dropout(pooled), pooled)
        model = cls(votes, start, threads)
        if is_genotyped:
            problem = genotype_problem(clones, start.alt_frequency)
        else:
            model = model.with_densities(totals)
            problem = NO_HETEROZYGOSITY if model.noise.mean_density < MIN_DENSITY else ""
        return replace(model, problem=problem) if problem else model.refitted(totals, start.weights)

    def with_densities(self, totals: Totals) -> Self:
        """With the densities of heterozygous sites as they seem if all cells are taken for balanced."""

        def as_balanced(contig: ContigClones) -> np.ndarray:
            for clone in range(len(contig.reads)):
                contig.place(clone, 0.5)
            by_density = contig.genotypes.density_likelihoods(contig.genotypes.belief(), DENSITIES)
            return by_density[np.diff(contig.genotypes.edges) > 0]

        windows = np.vstack([np.zeros(len(DENSITIES)), *self.on_paired_contigs(totals, as_balanced)])
        return replace(self, noise=replace(self.noise, weights=fit_weights(windows, self.noise.weights)))

    def refitted(self, totals: Totals, start: np.ndarray) -> Self:
        """Call the clones and measure the noise by turns. The densities' weights are fitted from `start`."""

        def as_called(contig: ContigClones) -> measuring.Tally:
            contig.call(totals.lineages)
            return measuring.tally(contig)

        model = self
        for _ in range(ROUNDS):
            before, tallies = model.noise, model.on_paired_contigs(totals, as_called)
            model = replace(model, noise=measuring.measured(before, tallies, start)) if tallies else model
            if abs(model.noise.usual_density - before.usual_density) < SETTLED * before.usual_density:
                break
        return model

    def contigs(self, totals: Totals) -> Iterator[Callable[[], ContigClones]]:
        """For each contig, a function that pools its reads."""
        windows = totals.windows
        segment, edges = totals.segments.at(windows.starts), self.votes.sites.edges(windows.starts)

        def pool(first: int, stop: int) -> ContigClones:
            sites, here = slice(edges[first], edges[stop]), segment[first:stop]
            genotypes = Genotypes(self.votes.sites[sites], edges[first : stop + 1] - edges[first], self.noise)
            reads = [
                capped(self.votes.pooled(np.flatnonzero(totals.labels == k), sites))
                for k in range(len(totals.states))
            ]
            return ContigClones(genotypes, reads, totals.states[:, here], totals.normal[here])

        for first, stop in pairwise([*np.flatnonzero(windows.opens_contig), len(windows)]):
            yield partial(pool, first, stop)

    def on_contigs[Result](self, totals: Totals, task: Callable[[ContigClones], Result]) -> list[Result]:
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(lambda contig: task(contig()), self.contigs(totals)))

    def on_paired_contigs[Result](
        self, totals: Totals, task: Callable[[ContigClones], Result]
    ) -> list[Result]:
        """On the contigs that have sites, and two copies in the normal genome."""
        results = self.on_contigs(
            totals,
            lambda contig: task(contig) if contig.normal[0] > 1 and len(contig.genotypes.sites) else None,
        )
        return [result for result in results if result is not None]

    def fit(self, totals: Totals) -> tuple[Haplotypes, Phasing]:
        def fit_contig(contig: ContigClones) -> tuple[np.ndarray, ...]:
            contig.call(totals.lineages)
            phasing = phase_reads(contig, *site_posterior(contig, contig.genotypes.belief()))
            return (
                contig.totals,
                contig.copies_a,
                contig.is_called,
                contig.is_oriented,
                contig.costs,
                *phasing,
            )

        *by_clone, certainties, unswitched, heterozygous = zip(
            *self.on_contigs(totals, fit_contig), strict=True
        )
        windows = totals.windows
        normal = normal_haplotypes(totals.normal[totals.segments.at(windows.starts)])
        haplotypes = Haplotypes(windows, normal, *(np.concatenate(parts, axis=1) for parts in by_clone))
        return haplotypes, Phasing(
            np.concatenate(certainties, axis=1), *map(np.concatenate, (unswitched, heterozygous))
        )
