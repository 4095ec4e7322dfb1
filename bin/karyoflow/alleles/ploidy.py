"""Shares of the haplotypes that a clone's totals cannot make, as one to three in what seemed two copies."""

import numpy as np

from karyoflow.alleles.clones import ContigClones
from karyoflow.alleles.model import AlleleModel, Totals
from karyoflow.alleles.paths import (
    DISTINCT_SHARE,
    FROM_NORMAL,
    MAX_EVIDENCE,
    normal_haplotypes,
    offered_copies,
    shares_of,
)
from karyoflow.model.thresholds import BROAD_BP
from karyoflow.segment.costs import PRIVATE_COST

MULTIPLES = np.array([1.5, 2])
MAX_COPIES = 3  # With more, the shares lie too close together.
MIN_CONTIGS = 2  # One may hold a subclone that has not been found.
MIN_GAIN = 1.0  # With less log-likelihood for each cell, such a subclone's cells could not be told apart.
WHOLE_SHARE = 0.9  # So much of the genome must have whole copies at the new scale.


def contig_gains(contig: ContigClones, clone: int, multiples: np.ndarray, min_windows: int) -> np.ndarray:
    """How much better each of the `multiples` explains a broad stretch of a clone, or 0."""
    totals, normal = contig.totals[clone], normal_haplotypes(contig.normal)
    contig.place(clone, np.nan)
    called, gains = shares_of(contig.copies_a[clone], totals), np.zeros(len(multiples))
    for index, multiple in enumerate(multiples):
        scaled = np.rint(multiple * totals).astype(int)
        path, _ = contig.path(contig.reads[clone], scaled, normal, FROM_NORMAL)
        shares = shares_of(path.copies_a, scaled)
        possible = shares_of(offered_copies(totals), totals[:, None])
        is_new = (np.nanmin(np.abs(possible - shares[:, None]), axis=1) > DISTINCT_SHARE) & (
            totals <= MAX_COPIES
        )
        is_new &= (totals > 0) & (scaled == multiple * totals)
        if is_new.sum() >= min_windows:
            gain = np.diff(contig.genotypes.weigh(contig.reads[clone], np.c_[called, shares]))[is_new]
            gains[index] = gain.clip(-MAX_EVIDENCE, None).sum() * (np.median(gain) > 0)
    contig.place(clone, called)
    return gains


def ploidy_multiples(model: AlleleModel, totals: Totals) -> np.ndarray:
    """For each clone, the factor on its copies that the deepest clone of its lineage asks for."""
    windows = totals.windows
    min_windows = BROAD_BP / np.median(windows.lengths_bp)

    deepest = [lineage.clones[0] for lineage in totals.lineages]
    is_whole = totals.segments.autosomal_mean(MULTIPLES[:, None] * totals.states[deepest, None] % 1 == 0)
    tried = [MULTIPLES[shares > WHOLE_SHARE] for shares in is_whole]

    def by_lineage(contig: ContigClones) -> list[np.ndarray]:
        contig.call(
            [lineage._replace(clones=lineage.clones[:1], relatives=[]) for lineage in totals.lineages]
        )
        return [contig_gains(contig, *each, min_windows) for each in zip(deepest, tried, strict=True)]

    only_deepest = totals._replace(labels=np.where(np.isin(totals.labels, deepest), totals.labels, -1))
    by_contig, multiples = model.on_paired_contigs(only_deepest, by_lineage), np.ones(len(totals.states))
    for rank, lineage in enumerate(totals.lineages):
        gains = np.reshape([contig[rank] for contig in by_contig], (len(by_contig), len(tried[rank])))
        needed = max(MIN_GAIN * np.sum(totals.labels == deepest[rank]), 2 * PRIVATE_COST)
        if (is_shown := np.sum(gains > needed, axis=0) >= MIN_CONTIGS).any():
            multiples[lineage.clones] = tried[rank][np.argmax(gains.sum(0) * is_shown)]
    return multiples
