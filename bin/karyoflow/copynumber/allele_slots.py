"""What a sample's allele calls add to its result."""

from typing import Any

import numpy as np

from karyoflow.alleles.model import AlleleModel
from karyoflow.copynumber.calling import Calls
from karyoflow.genome.segments import Segments
from karyoflow.model.haplotypes import has_loh
from karyoflow.model.loading import scatter
from karyoflow.progress import log
from karyoflow.store.schema import NO_CALL

MIN_CALLED_SHARE = 0.5  # With less, LOH is more likely missed than found.


def loh_fraction(segments: Segments, states: np.ndarray, copies_a: np.ndarray) -> np.ndarray:
    """Of the autosomes' bins with an allele call, along the last axis. NaN if there are none."""
    called = segments.autosomal_mean(copies_a >= 0)
    return segments.autosomal_mean(has_loh(states, copies_a, 2)) / np.where(called > 0, called, np.nan)


def cell_loh_fractions(calls: Calls) -> np.ndarray:
    fractions = np.full(len(calls.clone), np.nan)
    for cell, profile in calls.cells.items():
        assert profile.haplotype_a is not None
        segments = Segments(calls.evidence.grid, profile.starts)
        fractions[cell] = loh_fraction(segments, profile.states, profile.haplotype_a)
    return fractions


def about_alleles(calls: Calls, model: AlleleModel, replicating: np.ndarray) -> dict[str, Any]:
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


def add_allele_slots(
    slots: dict[str, Any], calls: Calls, replicating: np.ndarray, deep: np.ndarray, readable: np.ndarray
) -> None:
    """Add to the `obs`, `varm` and `uns` of `slots`, if the sample has SNPs."""
    if calls.allele_model:
        about = slots["uns"]["alleles"] = about_alleles(calls, calls.allele_model, replicating)
        for warning in about["warnings"]:
            log.warning("%s", warning)
    if calls.clones.alleles:
        clones = calls.clones.alleles.haplotypes
        copies_a = np.where(calls.clones.profiles.artefacts, NO_CALL, clones.windows.spread(clones.called_a))
        slots["varm"]["clone_haplotype_a"] = scatter(copies_a.astype(np.int16).T, readable, NO_CALL)
        slots["obs"]["loh_fraction"] = scatter(cell_loh_fractions(calls), deep)
        slots["uns"]["clones"]["loh_fraction"] = loh_fraction(clones.windows, clones.totals, clones.called_a)
