"""Which bins say nothing about copy number, and why. Only repeats are masked later, by the caller."""

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from karyoflow.genome.bins import GAP_BP, Bins
from karyoflow.genome.segments import FOCAL_BP
from karyoflow.model.coverage import TINY, sum_by_label, weighted_median
from karyoflow.model.expectation import annotated_weight
from karyoflow.model.thresholds import NO_DNA

BLACKLISTED_BASES = 2_000  # An artefact this long can outweigh the true reads of a bin.
BLACKLISTED_SHARE = 0.02  # Large bins dilute an artefact, and a genome at 1 Mb must keep most of them.
LEAST_AMBIGUOUS = 3  # Fewer reads of low MAPQ can outnumber a bin's good ones by chance.
MIN_MAPPABILITY = 0.75  # This is a share of the median, since tracks are made for different read lengths.
GC_BELOW, GC_ABOVE = 0.15, 0.25  # Further from the median lie gaps and satellites, where no curve holds.
MIN_WIDTH = 0.1  # A smaller share of a usual bin is the stub at the end of a contig.
FEW_CELLS = 0.03  # A contig that a larger share of the cells has is sequenced.
TELLING_FRAGMENTS = 30  # This many must be expected before their absence means anything.


def mask_bins(bins: Bins, counts: np.ndarray, placements: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's reason to be masked, or "", and its share of the fragments, which is 0 if it has a reason.

    `counts` is (cells, bins). `placements`, (bins, 2), has the reads of good and of low MAPQ, if known.
    """
    masks = annotation_masks(bins)
    if placements is not None:
        unique, ambiguous = placements.T
        # Stray reads of low MAPQ fall everywhere, deletions included.
        least = max(LEAST_AMBIGUOUS, NO_DNA * np.median(unique + ambiguous))
        masks["ambiguous reads"] = (ambiguous > unique) & (ambiguous >= least)
    weight = annotated_weight(bins)
    weight[np.any(list(masks.values()), axis=0)] = 0

    if weight.any():
        holes = coverage_masks(bins, counts, weight, placements)
        uncovered = np.any(list(holes.values()), axis=0)
        if weight[~uncovered].any():  # Otherwise the sample is empty, which its cells' QC will say.
            masks |= holes
            weight[uncovered] = 0
    return np.select(list(masks.values()), list(masks), ""), weight


def annotation_masks(bins: Bins) -> dict[str, np.ndarray]:
    """By reason, the bins that the genome, the tracks and the blacklist rule out."""
    masks = {}
    if (bins.gc > 0).any():
        offset = bins.gc - np.median(bins.gc[bins.gc > 0])
        masks["no sequence"] = np.isnan(bins.gc)
        masks["extreme GC"] = (offset <= -GC_BELOW) | (offset >= GC_ABOVE)
    too_many_listed = np.clip(BLACKLISTED_BASES, BLACKLISTED_SHARE * bins.width, bins.width / 2)
    masks["blacklist"] = bins.blacklisted >= too_many_listed
    if (bins.mappability > 0).any():
        usual = np.median(bins.mappability[bins.mappability > 0])
        masks["low mappability"] = ~(bins.mappability >= MIN_MAPPABILITY * usual)
    masks["short bin"] = bins.relative_width < MIN_WIDTH
    return masks


def contig_levels(bins: Bins, counts: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Each contig's depth against the usual one, in the few cells that have most of it.

    So a Y that the tumour has lost is still seen in the normal cells.
    """
    fragments = sum_by_label(counts, np.where(weight > 0, bins.contig, -1), len(bins.names))
    totals = fragments.sum(1)
    density = fragments[totals >= np.median(totals)] / np.bincount(bins.contig, weight).clip(MIN_WIDTH)
    usual = weighted_median(density, fragments.sum(0))[:, None]
    return np.quantile(density / (usual + TINY), 1 - FEW_CELLS, axis=0)


def coverage_masks(
    bins: Bins, counts: np.ndarray, weight: np.ndarray, placements: np.ndarray | None
) -> dict[str, np.ndarray]:
    """By reason, the bins that no cell covers and that cannot be trusted to be deleted.

    A hole is left to be called as a homozygous deletion only where reads would have mapped: the
    mappability track says so, or the reads' MAPQ was seen and the hole lies away from any gap. A long
    hole must also be known to have sequence, by its GC content or by stray reads.
    """
    usable = weight > 0
    empty_contig = (contig_levels(bins, counts, weight) < NO_DNA)[bins.contig]
    sequenced = usable & ~empty_contig
    if not np.isnan(bins.mappability).all() or not sequenced.any():
        return {"empty contig": empty_contig}

    density = counts.sum(0, dtype=float) / np.where(usable, weight, np.inf)
    on_contig = pd.Series(density).where(sequenced).groupby(bins.contig).transform("mean").to_numpy()
    usual = max(np.median(density[sequenced]), density[sequenced].mean() / 2)
    span = int(np.ceil(TELLING_FRAGMENTS / usual)) | 1
    hole = maximum_filter1d(uniform_filter1d(density, span) < NO_DNA * np.fmin(usual, on_contig), span)
    hole |= ~usable
    if placements is not None:
        hole &= ~is_deletion(bins, hole, usable, placements.sum(1) > 0)
    return {"empty contig": empty_contig, "no reads": hole}


def is_deletion(bins: Bins, hole: np.ndarray, usable: np.ndarray, has_reads: np.ndarray) -> np.ndarray:
    """Whether each bin's run of `hole` can be taken for lost DNA rather than for a gap in the assembly."""
    runs = bins.runs(hole)
    lengths = bins.lengths(runs)
    near_gap = maximum_filter1d(~usable | bins.opens_contig, 2 * bins.bins_in(GAP_BP) + 1)
    has_sequence = np.add.reduceat(has_reads | (bins.gc > 0), runs) > lengths / 2
    plausible = has_sequence | (lengths * bins.bin_bp <= FOCAL_BP)
    return bins.spread(plausible & ~np.logical_or.reduceat(near_gap, runs), runs)
