"""Candidate clones checked against raw counts: pooled, called, reassigned, merged and split in turn."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoflow.copynumber import doublets
from karyoflow.copynumber.amplicons import amplified, variable_amplicons
from karyoflow.copynumber.bias import BiasPrior
from karyoflow.copynumber.departures import fit_cells
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.merging import mixture, supported_clones
from karyoflow.copynumber.profiles import Profiles, fit_profiles
from karyoflow.copynumber.splitting import propose_split
from karyoflow.progress import log

MIN_CLONE_CELLS, MIN_CLONE_SHARE = 3, 0.005  # fewer cells keep what they share as private events
SCORING_BP, SPLITTING_BP = 1_000_000, 300_000  # windows within the segments
MAX_DEPARTURE = 0.25  # a cell that differs from every clone over more of its genome belongs to none
PLOIDY_MISMATCH, MISMATCH_COST = 1.35, 100.0  # keeps a cell out of a clone that contradicts its given ploidy
SETTLED = 0.01  # the share of the cells that may still move
MAX_ROUNDS = 6


@dataclass(frozen=True)
class Clones:
    """Profiles, and how each cell stands to them."""

    profiles: Profiles
    variable: np.ndarray  # (segments,) amplicons that differ from cell to cell
    posterior: np.ndarray  # (cells, clones)
    fits: np.ndarray  # (cells,) whether the likeliest clone explains most of the cell's genome
    doublet_score: np.ndarray
    doublet_ploidy: np.ndarray

    @cached_property
    def best(self) -> np.ndarray:
        return self.posterior.argmax(1)

    @property
    def doublet(self) -> np.ndarray:
        return self.doublet_score > doublets.MIN_DOUBLET_SCORE


def renumbered(labels: np.ndarray) -> np.ndarray:
    """Labels 0, 1, ... by falling size. -1 stays."""
    sizes = np.bincount(labels[labels >= 0])
    return np.r_[np.argsort(np.argsort(-sizes, kind="stable")), -1][labels]


@dataclass(frozen=True)
class Search:
    evidence: Evidence
    shaping: np.ndarray  # (cells,) those that passed QC
    given_ploidy: np.ndarray  # (cells,) or NaN
    wanted: int | None
    threads: int

    @property
    def min_cells(self) -> int:
        return max(MIN_CLONE_CELLS, int(MIN_CLONE_SHARE * self.shaping.sum()))

    def profile(self, labels: np.ndarray) -> Profiles:
        known = [self.given_ploidy[(labels == k) & (self.given_ploidy > 0)] for k in range(labels.max() + 1)]
        given = np.array([np.median(values) if len(values) else np.nan for values in known])
        pooled, grid = self.evidence.pooled(labels), self.evidence.grid
        return fit_profiles(pooled, grid, BiasPrior.measure(pooled.total(), grid), given)

    def assign(self, profiles: Profiles, labels: np.ndarray) -> Clones:
        """Score every cell against every clone, and drop the clones that the scores do not support."""
        windows, cells = self.evidence.on_windows(profiles, SCORING_BP)
        segment, opens_contig = profiles.at(windows), profiles.grid.opens_contig[windows]
        variable = variable_amplicons(cells, labels, profiles, windows)
        cells = cells.discounted(amplicon_dispersion(profiles, variable)[segment])

        single = np.flatnonzero(~doublets.summed_clones(profiles, np.bincount(labels[labels >= 0])))
        profiles = profiles.only(single)
        with ThreadPoolExecutor(self.threads) as pool:
            fits = list(
                pool.map(lambda states: fit_cells(cells, states, opens_contig), profiles.states[:, segment])
            )
        scores = np.array([fit.score for fit in fits]).T
        mismatch = np.abs(np.log(self.given_ploidy[:, None] / profiles.ploidy)) > np.log(PLOIDY_MISMATCH)
        preference = scores - MISMATCH_COST * mismatch

        voters = (labels >= 0) & np.isin(labels, single)
        kept = supported_clones(preference[voters], profiles, variable, self.min_cells, self.wanted)
        profiles = profiles.only(kept)
        posterior = mixture(preference[:, kept])[0]
        best = posterior.argmax(1)
        departed = np.array([fit.departed for fit in fits])[kept[best], np.arange(len(best))]

        partners = np.vstack([profiles.normal, profiles.states])[:, segment]
        odds, pair = doublets.doublet_fits(cells, partners, scores[:, kept].max(1), opens_contig)
        pair_ploidy = doublets.pair_sums(np.r_[2, profiles.ploidy])[pair]
        return Clones(profiles, variable, posterior, departed < MAX_DEPARTURE, odds, pair_ploidy)

    def members(self, clones: Clones) -> np.ndarray:
        """The clone of each cell that may shape one, and -1 for the others."""
        singlets = self.shaping & ~clones.doublet
        return np.where(singlets if singlets.any() else self.shaping, clones.best, -1)

    def settle(self, labels: np.ndarray) -> Clones:
        """Call, assign and merge until the cells stay where they are."""
        for _ in range(MAX_ROUNDS):
            labels = renumbered(labels)
            clones = self.assign(self.profile(labels), labels)
            before, labels = labels, self.members(clones)
            log.debug("%s cells -> %s", np.bincount(before + 1), np.bincount(labels + 1))
            if len(clones.profiles) == before.max() + 1 and np.mean(labels != before) <= SETTLED:
                break
        return clones

    def split(self, clones: Clones) -> np.ndarray:
        """Labels in which every clone that some event seems to divide is divided."""
        profiles, labels = clones.profiles, self.members(clones)
        windows, cells = self.evidence.on_windows(profiles, SPLITTING_BP)
        cells = cells.discounted(amplicon_dispersion(profiles, clones.variable)[profiles.at(windows)])
        opens_contig = profiles.grid.opens_contig[windows]
        divisible = [
            rows for k in range(len(profiles)) if len(rows := np.flatnonzero(labels == k)) > self.min_cells
        ]
        with ThreadPoolExecutor(self.threads) as pool:
            proposals = pool.map(
                lambda rows: propose_split(cells[rows], opens_contig, self.min_cells), divisible
            )
            for rows, groups in zip(divisible, proposals, strict=True):
                labels[rows] = np.where(groups > 0, labels.max() + groups, labels[rows])
        return labels

    def with_gc_refitted(self, clones: Clones) -> Self:
        ordinary = ~amplified(clones.profiles).any(axis=0)
        return replace(self, evidence=self.evidence.with_gc_refitted(clones.profiles, clones.best, ordinary))


def amplicon_dispersion(profiles: Profiles, variable: np.ndarray) -> np.ndarray:
    """How much less than usual a fragment says in each segment. It says nothing in a variable amplicon."""
    height = np.maximum((profiles.states / profiles.ploidy[:, None]).max(0), 1)
    return np.where(variable, np.inf, height).astype(np.float32)


def find_clones(search: Search, candidates: np.ndarray) -> tuple[Clones, Search]:
    """The clones that the counts support, starting from `candidates` (-1 for cells that failed QC)."""
    by_ploidy = np.unique(np.rint(np.nan_to_num(search.given_ploidy)), return_inverse=True)[1]
    clones = search.settle(np.where(candidates >= 0, candidates * (by_ploidy.max() + 1) + by_ploidy, -1))
    search = search.with_gc_refitted(clones)
    for _ in range(MAX_ROUNDS):
        labels = search.split(clones)
        if labels.max() < len(clones.profiles):
            break
        before, clones = len(clones.profiles), search.settle(labels)
        if len(clones.profiles) <= before:
            break
    search = search.with_gc_refitted(clones)
    labels = search.members(clones)
    fitting = np.where(clones.fits, labels, -1)
    return search.settle(fitting if fitting.max() >= 0 else labels), search
