"""Candidate clones checked against raw counts: pooled, called, reassigned, merged and split in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

import numpy as np

from karyoflow.alleles.model import AlleleModel, Totals
from karyoflow.alleles.ploidy import ploidy_multiples
from karyoflow.alleles.scores import CloneAlleles
from karyoflow.alleles.splitting import split_by_agreement, split_by_imbalance
from karyoflow.alleles.votes import Votes
from karyoflow.copynumber.amplicons import amplicon_dispersion, amplified
from karyoflow.copynumber.assignment import Clones, assign
from karyoflow.copynumber.branches import without_weak_events
from karyoflow.copynumber.dissent import dissenting_spans
from karyoflow.copynumber.event_rates import EventRates
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.hidden_doubling import doubled_like_a_relative, doubled_unseen
from karyoflow.copynumber.lineages import totals_of
from karyoflow.copynumber.profiles import Profiles, fit_profiles
from karyoflow.copynumber.recurrence import split_by_events
from karyoflow.model.thresholds import MIN_CELLS, ROUNDS
from karyoflow.progress import log
from karyoflow.segment.costs import PRIVATE_COST
from karyoflow.segment.grouping import renumbered, split_groups

SPLITTING_BP = 300_000  # No shorter stretch is scanned for an event that divides a clone.
SETTLED = 0.01  # This share of the cells may still move.
MAX_SPLITS = 16  # This bounds the rounds of a search that does not come to rest.


def split_by_candidates(labels: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """`labels`, with a new one for the cells of each candidate in each clone, but for its largest."""
    split = labels.copy()
    for clone in range(labels.max() + 1):
        names, sizes = np.unique(candidates[labels == clone], return_counts=True)
        for rank in np.argsort(-sizes, kind="stable")[1 : np.sum(sizes >= MIN_CELLS)]:
            split[(labels == clone) & (candidates == names[rank])] = split.max() + 1
    return split


def without_strays(labels: np.ndarray, belongs: np.ndarray) -> np.ndarray:
    """`labels` with -1 for the cells that were near no clone, unless they are most of their group."""
    stray_share = np.bincount(labels + 1, ~belongs) / np.bincount(labels + 1).clip(1)
    return np.where(belongs | (stray_share[labels + 1] >= 0.5), labels, -1)


@dataclass
class Search:
    evidence: Evidence
    pooled: np.ndarray  # (cells,) those that may enter a pseudobulk
    given_ploidy: np.ndarray  # (cells,) from the sheet or from half copies, or NaN
    wanted: int | None  # clones
    threads: int
    rates: EventRates = field(default_factory=EventRates.unknown)
    alleles: AlleleModel | None = None  # They join in once the totals have given what they can.

    def run(self, candidates: np.ndarray, votes: Votes | None) -> Clones:
        """The clones that the counts support. `candidates` holds the networks' group for each cell."""
        sorted_fraction = np.unique(np.rint(np.nan_to_num(self.given_ploidy)), return_inverse=True)[1]
        clones = self.divide(self.settle(np.where(self.pooled, sorted_fraction, -1), None))
        self.refit_bias(clones)
        clones = self.try_candidates(self.with_late_doublings(clones), candidates)
        if votes:
            self.alleles = AlleleModel.measure(votes, self.totals(clones), self.threads)
        model = self.usable_alleles
        return self.with_alleles(clones, model) if model else self.finish(clones)

    @property
    def usable_alleles(self) -> AlleleModel | None:
        return self.alleles if self.alleles and not self.alleles.problem else None

    def finish(self, clones: Clones) -> Clones:
        return self.settle(self.members(clones, strict=True), clones, strict=True)

    def with_alleles(self, clones: Clones, model: AlleleModel) -> Clones:
        """Divide the clones by their haplotypes, and change the ploidy of those whose alleles demand it."""
        # No cell moves yet. Those of a clone that is still a mixture would crowd into its neighbours.
        unmoved = replace(clones, alleles=CloneAlleles.fit(model, self.totals(clones)))
        clones = self.divide(unmoved, [self.split_by_alleles])
        clones = self.rescaled(clones, ploidy_multiples(model, self.totals(clones)))
        return self.finish(clones) if clones is unmoved else clones

    def totals(self, clones: Clones) -> Totals:
        return totals_of(clones.profiles, self.members(clones, strict=True))

    def with_late_doublings(self, clones: Clones) -> Clones:
        """Search again, at twice the ploidy, where the cells differ by half copies."""
        doubled = doubled_unseen(self.evidence, clones, self.members(clones, strict=True))
        return self.rescaled(clones, 1 + doubled)

    def rescaled(self, clones: Clones, multiples: np.ndarray) -> Clones:
        """Search again with each clone's ploidy multiplied, unless the sheet gives it."""
        if (multiples == 1).all():
            return clones
        inferred = np.where(multiples != 1, multiples * clones.profiles.ploidy, np.nan)[clones.best]
        self.given_ploidy = np.where(np.isnan(self.given_ploidy), inferred, self.given_ploidy)
        return self.divide(self.settle(self.members(clones), clones))

    def try_candidates(self, clones: Clones, candidates: np.ndarray) -> Clones:
        """Nothing changes unless they add a clone, so that the networks' random seed seldom matters."""
        rates = self.rates
        proposed = self.try_split(clones, split_by_candidates(self.members(clones), candidates))
        if len(proposed) <= len(clones):
            self.rates = rates
            return clones
        clones = self.divide(proposed)
        self.refit_bias(clones)
        return clones

    def try_split(self, clones: Clones, labels: np.ndarray) -> Clones:
        """Settle from `labels`, if they have any group that `clones` lack."""
        if labels.max() < len(clones):
            return clones
        # Events that are about to become a clone's must not make private events look common.
        self.measure_rates(clones, among=labels < len(clones))
        return self.settle(labels, clones)

    def divide(self, clones: Clones, splitters: Sequence[Callable[[Clones], np.ndarray]] = ()) -> Clones:
        """Split the clones in each way by turns, by default on their totals, until none adds one."""
        splitters, failures = splitters or (self.split_by_scan, self.split_by_events), 0
        for split in islice(cycle(splitters), MAX_SPLITS):
            before, clones = len(clones), self.try_split(clones, split(clones))
            failures = 0 if len(clones) > before else failures + 1
            if failures == len(splitters):
                break
        return clones

    def settle(self, labels: np.ndarray, clones: Clones | None, strict: bool = False) -> Clones:
        """Call, assign and merge until the cells stay where they are. `clones` is the fit so far."""
        strict |= self.alleles is not None  # Any round with alleles may be the last.
        for _ in range(ROUNDS):
            before = renumbered(labels)
            core = without_strays(before, clones.belongs) if clones else before
            profiles = self.profile(core, clones)
            clones = self.reassign(without_weak_events(profiles) if strict else profiles, core)
            labels = self.members(clones, strict)
            self.measure_rates(clones, among=self.pooled)
            log.debug(
                "Clones of %s cells became %s", np.bincount(before + 1)[1:], np.bincount(labels + 1)[1:]
            )
            if len(clones) == before.max() + 1 and np.mean(labels != before) <= SETTLED:
                break
        assert clones is not None
        return clones

    def reassign(self, profiles: Profiles, labels: np.ndarray, placed: np.ndarray | None = None) -> Clones:
        """Call the haplotypes of the groups in `labels`, and `assign` every cell."""
        model = self.usable_alleles
        alleles = CloneAlleles.fit(model, totals_of(profiles, labels)) if model else None
        ploidy, rates = self.given_ploidy, self.rates
        return assign(
            self.evidence, profiles, alleles, labels, ploidy, rates, self.wanted, self.threads, placed
        )

    def measure_rates(self, clones: Clones, among: np.ndarray) -> None:
        labels = np.where(among, self.members(clones, strict=True), -1)
        if (labels >= 0).any():
            events = clones.events.where(labels[clones.events.cell] >= 0)
            self.rates = EventRates.measure(events, clones.places, labels)

    def profile(self, labels: np.ndarray, clones: Clones | None) -> Profiles:
        """Of the groups in `labels`, without their cells' clear private events against `clones`."""
        if clones:
            private = clones.event_spans[clones.events.support > PRIVATE_COST]
        else:
            private = dissenting_spans(self.evidence, labels)
        ploidy = self.given_ploidy
        known = [ploidy[(labels == k) & (ploidy > 0)] for k in range(labels.max() + 1)]
        given = np.array([np.median(values) if len(values) else np.nan for values in known])
        evidence = self.evidence
        pooled, knows_gc = evidence.pooled(labels, private), evidence.coverage.expectation.knows_gc
        profiles = fit_profiles(pooled, evidence.grid, knows_gc, given)
        if (is_halved := doubled_like_a_relative(evidence, profiles, labels) & np.isnan(given)).any():
            return fit_profiles(
                pooled, evidence.grid, knows_gc, np.where(is_halved, 2 * profiles.ploidy, given)
            )
        return profiles

    def members(self, clones: Clones, strict: bool = False) -> np.ndarray:
        """The clone whose pseudobulk each cell enters, or -1. `strict` leaves out cells near to none."""
        chosen = self.pooled & ~clones.doublet & (clones.belongs | (not strict))
        return np.where(chosen if chosen.any() else self.pooled, clones.best, -1)

    def split_by_events(self, clones: Clones) -> np.ndarray:
        """For events that show in single cells."""
        return split_by_events(clones.events, self.rates.costs(clones.places), self.members(clones))

    def split_by_scan(self, clones: Clones) -> np.ndarray:
        """For events that show only in many cells together."""
        profiles = clones.profiles
        windows, cells = self.evidence.on_windows(profiles, SPLITTING_BP)
        cells.discount(amplicon_dispersion(profiles, clones.variable)[profiles.segments.at(windows.starts)])
        return split_groups(cells, self.members(clones), windows.opens_contig, MIN_CELLS, self.threads)

    def split_by_alleles(self, clones: Clones) -> np.ndarray:
        """In both ways at once, since a mixture that one of them leaves would not survive a reassignment."""
        assert clones.alleles
        labels = self.members(clones, strict=True)
        for split in (split_by_imbalance, split_by_agreement):
            labels = split(clones.alleles, labels, clones.event_spans, self.threads)
        return labels

    def refit_bias(self, clones: Clones) -> None:
        """Measure GC and library bias again, now that copy number is known."""
        ordinary = amplified(clones.profiles).sum(axis=0) == 0
        self.evidence = self.evidence.with_gc_refitted(clones.profiles, clones.best, ordinary)
        members = self.members(clones, strict=True)
        self.evidence = self.evidence.with_libraries_refitted(clones.profiles, members)
