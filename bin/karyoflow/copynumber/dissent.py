"""Where a cell departs from the few others of its group, before any profile is known.

One cell's lost chromosome is a step of a third of a copy in the pseudobulk of three. Left in, such steps
would be read as whole copies of a triploid genome, in an embryo above all.
"""

import numpy as np

from karyoflow.copynumber.evidence import Evidence
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import NO_SPANS
from karyoflow.model.thresholds import MIN_BATCH_CELLS
from karyoflow.segment.normal import FLAT_WITHIN, centred

DISSENT_BP = 5_000_000  # The shortest arms hold three such windows.


def dissenting_spans(evidence: Evidence, labels: np.ndarray) -> np.ndarray:
    """Rows of cell, first bin and stop. A larger group has none, since it drowns one cell's events."""
    spans, grid = [NO_SPANS], evidence.grid
    windows = Segments(grid, np.flatnonzero(grid.opens_contig)).windows(DISSENT_BP)
    edges = np.append(windows.starts, len(grid))
    sizes = np.bincount(labels[labels >= 0])
    for group in np.flatnonzero((sizes > 1) & (sizes < MIN_BATCH_CELLS)):
        cells = np.flatnonzero(labels == group)
        counts = evidence.coverage.of_cells(cells).by_label(grid.labels(windows.starts), len(windows))
        levels = centred(counts, windows).ratio
        middle = (np.quantile(levels, 0.5, axis=0, method=side) for side in ("lower", "higher"))
        # Between two middle cells, the one nearer to its usual level stands for the group.
        consensus = np.clip(1, *middle)
        row, window = np.nonzero(np.abs(levels - consensus) > FLAT_WITHIN * np.maximum(consensus, 1))
        spans.append(np.column_stack([cells[row], edges[window], edges[window + 1]]))
    return np.vstack(spans)
