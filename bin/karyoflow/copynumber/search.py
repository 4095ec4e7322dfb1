"""Candidate clones checked against raw counts: pooled, called, reassigned, merged and split in turn."""

from dataclasses import dataclass

import numpy as np

from karyoflow.copynumber.amplicons import amplicon_dispersion, amplified
from karyoflow.copynumber.assignment import Clones, assign
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.merging import Limits
from karyoflow.copynumber.profiles import Profiles, fit_profiles
from karyoflow.progress import log
from karyoflow.segment.grouping import renumbered, split_groups

SPLITTING_BP = 300_000  # the shortest stretch searched for an event that divides a clone
SETTLED = 0.01  # the share of the cells that may still move
MAX_ROUNDS = 6


@dataclass
class Search:
    evidence: Evidence
    shaping: np.ndarray  # (cells,) those that may shape the clones
    given_ploidy: np.ndarray  # (cells,) or NaN
    limits: Limits
    threads: int

    def run(self, candidates: np.ndarray) -> Clones:
        """The clones that the counts support, starting from `candidates`."""
        by_ploidy = np.unique(np.rint(np.nan_to_num(self.given_ploidy)), return_inverse=True)[1]
        clones = self.settle(np.where(self.shaping, candidates * (by_ploidy.max() + 1) + by_ploidy, -1))
        self.refit_gc(clones)
        for _ in range(MAX_ROUNDS):
            labels = self.split(clones)
            if labels.max() < len(clones):
                break
            before, clones = len(clones), self.settle(labels)
            if len(clones) <= before:
                break
        self.refit_gc(clones)
        return self.settle(self.members(clones, strict=True), strict=True)

    def settle(self, labels: np.ndarray, strict: bool = False) -> Clones:
        """Call, assign and merge until the cells stay where they are."""
        for _ in range(MAX_ROUNDS):
            before = renumbered(labels)
            clones = assign(
                self.evidence, self.profile(before), before, self.given_ploidy, self.limits, self.threads
            )
            labels = self.members(clones, strict)
            log.debug(
                "Clones of %s cells became %s", np.bincount(before + 1)[1:], np.bincount(labels + 1)[1:]
            )
            if len(clones) == before.max() + 1 and np.mean(labels != before) <= SETTLED:
                break
        return clones

    def profile(self, labels: np.ndarray) -> Profiles:
        known = [self.given_ploidy[(labels == k) & (self.given_ploidy > 0)] for k in range(labels.max() + 1)]
        given = np.array([np.median(values) if len(values) else np.nan for values in known])
        return fit_profiles(self.evidence.pooled(labels), self.evidence.witnesses(labels), given)

    def members(self, clones: Clones, strict: bool = False) -> np.ndarray:
        """The clone of each cell that may shape one, else -1. `strict` leaves out cells near to none."""
        chosen = self.shaping & ~clones.doublet & (clones.belongs | (not strict))
        return np.where(chosen if chosen.any() else self.shaping, clones.best, -1)

    def split(self, clones: Clones) -> np.ndarray:
        profiles = clones.profiles
        windows, cells = self.evidence.on_windows(profiles, SPLITTING_BP)
        cells = cells.discounted(
            amplicon_dispersion(profiles, clones.variable)[profiles.segments.at(windows.starts)]
        )
        return split_groups(
            cells, self.members(clones), windows.opens_contig, self.limits.min_cells, self.threads
        )

    def refit_gc(self, clones: Clones) -> None:
        ordinary = amplified(clones.profiles).sum(axis=0) == 0
        self.evidence = self.evidence.with_gc_refitted(clones.profiles, clones.best, ordinary)
