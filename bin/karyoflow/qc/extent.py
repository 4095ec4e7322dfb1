"""Whether enough of the genome is left to stand for all of it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from karyoflow.genome.assemblies import load_assembly
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some

MAX_MASKED = 0.75  # Gaps and repeats take up to half of a human chromosome other than Y.
MIN_GENOME_SHARE = 0.5  # Masks and filters leave more of any assembly.
MIN_MATRIX_BP = 50_000_000  # The genome of any animal that is studied for copy number is larger.


def extent_warnings(bins: Bins, mask_reason: np.ndarray) -> Iterator[str]:
    masked = mask_reason != ""
    # A Y is mostly repeats, and half of all donors have none.
    lost = [
        name
        for name, rows in bins.rows.items()
        if np.average(masked[rows], weights=bins.width[rows]) > MAX_MASKED and not bins.on_y[rows.start]
    ]
    if lost:
        on_lost = np.isin(bins.names, lost)[bins.contig]
        cause = pd.Series(mask_reason[on_lost & masked]).mode()[0]
        yield f"All or most of {some(lost)} is masked ({cause}) and has no calls."

    covered = int((bins.width - bins.missing).sum())
    if bins.assembly:
        share = covered / sum(load_assembly(bins.assembly).lengths.values())
        is_partial, of_what = share < MIN_GENOME_SHARE, f", {share:.1%} of {bins.assembly}"
    else:
        is_partial, of_what = covered < MIN_MATRIX_BP and not bins.contig_lengths.any(), ""
    if is_partial:
        yield f"The bins cover only {covered / 1e6:,.0f} Mb{of_what}, so ploidy and clones speak for no more."
