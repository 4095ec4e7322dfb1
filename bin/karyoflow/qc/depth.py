"""How many fragments a cell needs, judged within its library."""

import numpy as np

MIN_DEPTH_SHARE = 0.1  # The good cells of one library span about tenfold.
MIN_FRAGMENTS_PER_MB = 3  # With fewer, not even the loss of a chromosome arm is certain.
MIN_FRAGMENTS = 100  # No genome is so small that fewer could tell anything.
# Wells of ambient DNA form a group of their own, whose deepest member has less than this share of a cell.
AMBIENT_SHARE = 0.25
GAP = 1.5  # Neighbours in the ranking of a library's depths differ by less, unless they are of two kinds.


def depth_threshold(fragments: np.ndarray, genome_bp: float) -> float:
    """The fewest fragments that a cell may have. Empty wells do not lower it, however many there are."""
    ranked = np.sort(fragments).clip(1)
    share_of_reads = np.minimum(ranked, np.quantile(ranked, 0.98, method="lower"))  # A bulk well has no say.
    holds_median_read = ranked[share_of_reads.cumsum().searchsorted(share_of_reads.sum() / 2)]
    typical = np.median(ranked[ranked >= AMBIENT_SHARE * holds_median_read])
    threshold = max(MIN_DEPTH_SHARE * typical, MIN_FRAGMENTS_PER_MB * genome_bp / 1e6, MIN_FRAGMENTS)

    below, above = ranked[:-1], ranked[1:]
    is_ambient = (below < AMBIENT_SHARE * typical) & (above > GAP * below)
    is_ambient &= np.arange(1, len(ranked)) > 2 * np.sqrt(len(ranked))  # A few stragglers are no group.
    return float(np.sqrt(below[is_ambient] * above[is_ambient].astype(float)).max(initial=threshold))
