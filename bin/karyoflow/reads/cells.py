"""Which barcodes are cells."""

import numpy as np

FNV_OFFSET, FNV_PRIME = 0xCBF29CE484222325, 0x100000001B3

CELL_SHARE = 0.1  # of the median cell's fragments; empty droplets hold a hundredth or less
FEW_BARCODES = 10  # so few at the top may be clumps of nuclei above the real cells
CLUMP_RATIO = 100  # if what lies below is no further down than this,
LEAST_FRAGMENTS = 100  # and has enough fragments to be cells
FILTERED_SHARE = 0.9  # where this many barcodes are cells, the others are poor cells and not droplets


def barcode_hash(barcode: str) -> int:
    """FNV-1a, by which `Barcodes` knows a barcode."""
    code = FNV_OFFSET
    for byte in barcode.encode():
        code = (code ^ byte) * FNV_PRIME % 2**64
    return code


def find_cells(fragments: np.ndarray) -> np.ndarray:
    """A mask of the barcodes whose fragments set them apart from empty droplets."""
    ranked = np.sort(fragments[fragments > 0])
    if not len(ranked):
        return np.zeros(len(fragments), bool)
    cells = top_tier(ranked)
    while len(cells) < min(FEW_BARCODES, len(ranked)):
        below = top_tier(ranked[: -len(cells)])
        if np.median(below) < max(LEAST_FRAGMENTS, np.median(cells) / CLUMP_RATIO):
            break
        cells = ranked[-len(cells) - len(below) :]
    is_filtered = len(cells) >= FILTERED_SHARE * len(fragments)
    return fragments >= (0 if is_filtered else cells[0])


def top_tier(ranked: np.ndarray) -> np.ndarray:
    """The fewest last values of an ascending array that include all above CELL_SHARE of their median."""
    tier = ranked[-1:]
    while len(wider := ranked[np.searchsorted(ranked, CELL_SHARE * np.median(tier)) :]) > len(tier):
        tier = wider
    return tier
