"""What a sample's allele calls add to its result."""

from collections.abc import Iterator

import numpy as np

from karyoflow.alleles.imbalance import PhasedReads
from karyoflow.alleles.model import AlleleModel
from karyoflow.copynumber.calling import Calls
from karyoflow.genome.segments import Segments
from karyoflow.store.chunks import cell_blocks

MIN_CALLED_SHARE = 0.5  # With less, LOH is more likely missed than found.


def loh_fraction(segments: Segments, states: np.ndarray, copies_a: np.ndarray) -> np.ndarray:
    """Of the autosomes' bins with an allele call, along the last axis. NaN if there are none."""
    is_called = copies_a >= 0
    has_loh = is_called & (states > 0) & ((copies_a == 0) | (copies_a == states))
    called = segments.autosomal_mean(is_called)
    return segments.autosomal_mean(has_loh) / np.where(called > 0, called, np.nan)


def cell_loh_fractions(calls: Calls) -> np.ndarray:
    fractions = np.full(len(calls.clone), np.nan)
    for cell, profile in calls.cells.items():
        assert profile.haplotype_a is not None
        segments = Segments(calls.evidence.grid, profile.starts)
        fractions[cell] = loh_fraction(segments, profile.states, profile.haplotype_a)
    return fractions


def about_alleles(calls: Calls, model: AlleleModel, replicating: np.ndarray) -> dict[str, object]:
    """`uns["alleles"]`."""
    sites, noise, grid, warnings = model.votes.sites, model.noise, calls.evidence.grid, []
    called = [
        Segments(grid, profile.starts).autosomal_mean(profile.haplotype_a >= 0)
        for cell, profile in calls.cells.items()
        if profile.haplotype_a is not None and not replicating[cell]
    ]
    called_share = float(np.mean(called)) if called else 0.0
    if model.problem:
        warnings.append(model.problem)
    elif called_share < MIN_CALLED_SHARE:
        warnings.append(
            f"Too few reads cover the SNPs to call alleles in {1 - called_share:.0%} of the genome."
        )
    genotyped = "phased" if 2 * sites.is_phased.sum() > len(sites) else "unphased"
    heterozygous = calls.clones.alleles.reads.phasing.heterozygous if calls.clones.alleles else None
    return {
        "source": genotyped if noise.is_genotyped else "population",
        "sites": len(sites),
        "heterozygous_sites": 0 if heterozygous is None else round(heterozygous.sum(dtype=float)),
        "error_rate": noise.error,
        "alt_share": noise.alt_share,
        "called_share": called_share,
        "warnings": warnings,
    }


def read_layer(reads: PhasedReads, sign: int, deep: np.ndarray, readable: np.ndarray) -> Iterator[np.ndarray]:
    """Each cell's reads of haplotype A (`sign` 1) or B (-1) in every bin, a block of cells at a time."""
    row_of, bin_of_site = deep.cumsum() - 1, np.flatnonzero(readable)[reads.votes.sites.bin].astype(np.int32)
    for rows in cell_blocks(len(deep)):
        block = np.zeros((rows.stop - rows.start, len(readable)), np.uint16)
        for row in np.flatnonzero(deep[rows]):
            reads.count_into(block[row], row_of[rows][row], sign, bin_of_site)
        yield block
