"""Shares of the haplotypes that a clone's totals cannot make, as one to three in what seemed two copies."""

import numpy as np

from karyoflow.alleles.clones import ContigClones, Lineage
from karyoflow.alleles.model import AlleleModel, Totals
from karyoflow.alleles.paths import (
    DISTINCT_SHARE,
    FROM_NORMAL,
    normal_haplotypes,
    offered_copies,
    shares_of,
)
from karyoflow.model.thresholds import BROAD_BP

MULTIPLES = (1.5, 2)
MAX_COPIES = 3  # With more, the shares lie too close together.
MIN_CONTIGS = 2  # One may hold a subclone that has not been found.
MIN_GAIN = 2.0  # With less log-likelihood in a window, such a subclone's cells could not be told apart.
WHOLE_SHARE = 0.9  # So much of the genome must have whole copies at the new scale.


def contig_gains(contig: ContigClones, clone: int, min_windows: int) -> np.ndarray:
    """How much better each of the `MULTIPLES` explains a broad stretch of a clone, or 0."""
    totals, normal = contig.totals[clone], normal_haplotypes(contig.normal)
    contig.place(clone, np.nan)
    called, gains = shares_of(contig.copies_a[clone], totals), np.zeros(len(MULTIPLES))
    for index, multiple in enumerate(MULTIPLES):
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
            gains[index] = gain.sum() * (np.median(gain) > MIN_GAIN)
    contig.place(clone, called)
    return gains


def ploidy_multiples(model: AlleleModel, totals: Totals) -> np.ndarray:
    """For each clone, the factor on its copies that the deepest clone of its lineage asks for."""
    windows = totals.windows
    min_windows = BROAD_BP / np.median(windows.lengths_bp)

    def by_lineage(contig: ContigClones) -> list[np.ndarray]:
        contig.call([Lineage(one.clones[:1], [], one.doubled, one.is_euploid) for one in totals.lineages])
        return [contig_gains(contig, lineage.clones[0], min_windows) for lineage in totals.lineages]

    gains = np.reshape(
        model.on_paired_contigs(totals, by_lineage), (-1, len(totals.lineages), len(MULTIPLES))
    )
    multiples = np.ones(len(totals.states))
    for lineage, by_contig in zip(totals.lineages, gains.swapaxes(0, 1), strict=True):
        is_whole = np.outer(MULTIPLES, totals.states[lineage.clones[0]]) % 1 == 0
        is_shown = (np.sum(by_contig > 0, axis=0) >= MIN_CONTIGS) & (
            totals.segments.autosomal_mean(is_whole) > WHOLE_SHARE
        )
        if is_shown.any():
            multiples[lineage.clones] = MULTIPLES[np.argmax(by_contig.sum(0) * is_shown)]
    return multiples
