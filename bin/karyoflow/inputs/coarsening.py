"""A matrix's bins, joined into larger ones."""

from dataclasses import replace

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.inputs.annotation.bins import gc_where_known
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.counts import smallest

ODD_SHARE = 0.1  # Equal bins may be cut short where a contig or a stretch between gaps ends.


def coarse_starts(bins: Bins, size: int, source: object) -> np.ndarray:
    """The first of the bins that make up each bin of `size` bases.

    The larger bins lie on round coordinates, or as far off them as the matrix's own bins do.
    """
    is_uniform = np.mean(bins.width[~np.roll(bins.opens_contig, -1)] != bins.bin_bp) <= ODD_SHARE
    if not is_uniform or size % bins.bin_bp:
        own = f"{bins.bin_bp:,} bases" if is_uniform else "unequal sizes"
        raise InputError(
            f"--bin-size is {size:,}, and {source} has bins of {own}, which do not divide it. "
            "Give a multiple of its bin size, or leave the option out to keep its bins."
        )
    offset = (bins.start - 1) % bins.bin_bp
    return bins.runs(np.array([(bins.start - 1 - offset) // size, offset]))


def coarse_bins(bins: Bins, starts: np.ndarray) -> Bins:
    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.nan_to_num(values), starts)

    start, end = bins.start[starts], np.maximum.reduceat(bins.end, starts)
    counted = total(bins.width)
    has_mappability = total(~np.isnan(bins.mappability) * bins.width) > 0
    return replace(
        bins,
        contig=bins.contig[starts],
        start=start,
        end=end,
        gc=gc_where_known(total(bins.gc * bins.width), total(~np.isnan(bins.gc) * bins.width), counted),
        mappability=np.where(has_mappability, total(bins.mappability * bins.width) / counted, np.nan),
        blacklisted=total(bins.blacklisted),
        missing=end - start + 1 - counted,
    )


def coarse_counts(counts: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """(cells, bins) to (cells, larger bins)."""
    blocks = (
        np.add.reduceat(counts[rows], starts, axis=1, dtype=np.int64) for rows in cell_blocks(len(counts))
    )
    return np.concatenate([smallest(block) for block in blocks])
