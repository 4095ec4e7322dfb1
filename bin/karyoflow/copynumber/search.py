"""Candidate clones checked against raw counts: pooled, called, reassigned, merged and split in turn."""

from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np

from karyoflow.copynumber.amplicons import amplicon_dispersion, amplified
from karyoflow.copynumber.assignment import Clones, assign
from karyoflow.copynumber.departures import EventRates
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.merging import MIN_CLONE_CELLS
from karyoflow.copynumber.profiles import Profiles, fit_profiles
from karyoflow.copynumber.recurrence import split_by_events
from karyoflow.progress import log
from karyoflow.segment.grouping import renumbered, split_groups

SPLITTING_BP = 300_000  # No shorter stretch is scanned for an event that divides a clone.
SETTLED = 0.01  # This share of the cells may still move.
MAX_SETTLING, MAX_SPLITS = 4, 16  # These bound the rounds of a search that does not come to rest.


@dataclass
class Search:
    evidence: Evidence
    pooled: np.ndarray  # (cells,) those that may enter a pseudobulk
    given_ploidy: np.ndarray  # (cells,) or NaN
    wanted: int | None  # clones
    threads: int
    rates: EventRates = field(default_factory=EventRates.unknown)

    def run(self, candidates: np.ndarray) -> Clones:
        """The clones that the counts support, starting from `candidates`."""
        sorted_fraction = np.rint(np.nan_to_num(self.given_ploidy))
        groups = np.unique([candidates, sorted_fraction], axis=1, return_inverse=True)[1].ravel()
        clones = self.settle(np.where(self.pooled, groups, -1))
        self.refit_gc(clones)

        splitters, failures = (self.split_by_events, self.split_by_scan), 0
        for split in islice(cycle(splitters), MAX_SPLITS):
            before, labels = len(clones), split(clones)
            if labels.max() >= before:
                # Events that are about to become a clone's must not make private events look common.
                self.measure_rates(clones, among=labels < before)
                clones = self.settle(labels)
            failures = 0 if len(clones) > before else failures + 1
            if failures == len(splitters):
                break
        self.refit_gc(clones)
        return self.settle(self.members(clones, strict=True), strict=True)

    def settle(self, labels: np.ndarray, strict: bool = False) -> Clones:
        """Call, assign and merge until the cells stay where they are."""
        for _ in range(MAX_SETTLING):
            before = renumbered(labels)
            profiles = self.profile(before)
            clones = assign(
                self.evidence, profiles, before, self.given_ploidy, self.rates, self.wanted, self.threads
            )
            labels = self.members(clones, strict)
            self.measure_rates(clones, among=self.pooled)
            log.debug(
                "Clones of %s cells became %s", np.bincount(before + 1)[1:], np.bincount(labels + 1)[1:]
            )
            if len(clones) == before.max() + 1 and np.mean(labels != before) <= SETTLED:
                break
        return clones

    def measure_rates(self, clones: Clones, among: np.ndarray) -> None:
        labels = np.where(among, self.members(clones, strict=True), -1)
        if (labels >= 0).any():
            events = clones.events.where(labels[clones.events.cell] >= 0)
            self.rates = EventRates.measure(events, clones.places, labels)

    def profile(self, labels: np.ndarray) -> Profiles:
        ploidy = self.given_ploidy
        known = [ploidy[(labels == k) & (ploidy > 0)] for k in range(labels.max() + 1)]
        given = np.array([np.median(values) if len(values) else np.nan for values in known])
        return fit_profiles(self.evidence.pooled(labels), self.evidence.witnesses(labels), given)

    def members(self, clones: Clones, strict: bool = False) -> np.ndarray:
        """The clone whose pseudobulk each cell enters, or -1. `strict` leaves out cells near to none."""
        chosen = self.pooled & ~clones.doublet & (clones.belongs | (not strict))
        return np.where(chosen if chosen.any() else self.pooled, clones.best, -1)

    def split_by_events(self, clones: Clones) -> np.ndarray:
        """For events that show in single cells."""
        return split_by_events(
            clones.events, self.rates.costs(clones.places), self.members(clones), MIN_CLONE_CELLS
        )

    def split_by_scan(self, clones: Clones) -> np.ndarray:
        """For events that show only in many cells together."""
        profiles = clones.profiles
        windows, cells = self.evidence.on_windows(profiles, SPLITTING_BP)
        cells = cells.discounted(
            amplicon_dispersion(profiles, clones.variable)[profiles.segments.at(windows.starts)]
        )
        return split_groups(cells, self.members(clones), windows.opens_contig, MIN_CLONE_CELLS, self.threads)

    def refit_gc(self, clones: Clones) -> None:
        ordinary = amplified(clones.profiles).sum(axis=0) == 0
        self.evidence = self.evidence.with_gc_refitted(clones.profiles, clones.best, ordinary)
