"""The difference between two profiles, told as gains and losses."""

from dataclasses import dataclass

import numpy as np

from karyoflow.genome.segments import Segments
from karyoflow.store.schema import NO_CALL


@dataclass(frozen=True)
class Event:
    first: int  # bin
    last: int  # one past the final bin
    change: int
    copy_number: int
    support: float  # log-likelihood ratio
    haplotype: str = ""  # "A" or "B": the one that changed or, in a copy-neutral event, was lost
    minor_copy_number: int = NO_CALL


def end_costs(segments: Segments, resolution_bp: int) -> np.ndarray:
    """The negative log prior of an event's end at the start of each segment.

    An event is a gain or a loss of either arm or the whole of any contig, or ends at any other place in it.
    """
    n_contigs, n_kinds = segments.opens_contig.sum(), len(["gain", "loss"]) * len(["p", "q", "whole"])
    is_free = ~(segments.opens_contig | segments.grid.follows_gap[segments.starts])
    places = segments.lengths_bp.sum() / n_contigs / resolution_bp
    return np.log(n_kinds * n_contigs) / 2 + is_free * np.log1p(places)


def intervals(
    change: np.ndarray, opens_contig: np.ndarray, lengths: np.ndarray
) -> list[tuple[int, int, int]]:
    """(first segment, last + 1, change) of few events that add up to `change`.

    An event within another is lifted out first, so that the outer one is reported whole.
    """
    found = []
    contigs = np.append(np.flatnonzero(opens_contig), len(change))
    for contig in np.flatnonzero(np.logical_or.reduceat(change, contigs[:-1])):
        low, high = contigs[contig : contig + 2]
        rest = change[low:high].copy()
        while True:
            edges = np.r_[0, np.flatnonzero(np.diff(rest)) + 1, len(rest)]
            values, sizes = rest[edges[:-1]], np.add.reduceat(lengths[low:high], edges[:-1])
            nested = [
                run
                for run in range(1, len(values) - 1)
                if values[run - 1] == values[run + 1]
                and (values[run] or sizes[run] < min(sizes[run - 1], sizes[run + 1]))
            ]
            if not nested:
                break
            run = min(nested, key=lambda run: (values[run] == 0, sizes[run]))
            found.append((low + edges[run], low + edges[run + 1], values[run] - values[run - 1]))
            rest[edges[run] : edges[run + 1]] = values[run - 1]
        found += [(low + edges[run], low + edges[run + 1], values[run]) for run in np.flatnonzero(values)]
    return sorted((int(first), int(last), int(step)) for first, last, step in found)
