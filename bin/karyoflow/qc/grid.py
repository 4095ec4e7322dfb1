"""The bins that can be read, and ways of grouping them into windows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

FOCAL_BP = 3_000_000  # the field's usual bound between focal and broad events


def changes(values: np.ndarray, opens_contig: np.ndarray) -> np.ndarray:
    """The places along the last axis where a contig begins or any of `values` changes."""
    differs = np.atleast_2d(values[..., 1:] != values[..., :-1]).any(axis=0)
    return np.flatnonzero(opens_contig | np.r_[True, differs])


@dataclass(frozen=True)
class Grid:
    """Bins in genome order. A partition of them is given as the first bin of each part: its `starts`."""

    names: np.ndarray  # (contigs,)
    contig: np.ndarray  # (bins,) index into `names`
    start: np.ndarray  # (bins,) 1-based
    end: np.ndarray  # (bins,)

    @classmethod
    def of(cls, var: pd.DataFrame) -> Self:
        contig, names = pd.factorize(var["chr"].astype(str))
        return cls(np.asarray(names, str), contig, var["start"].to_numpy(), var["end"].to_numpy())

    def __len__(self) -> int:
        return len(self.contig)

    @cached_property
    def bin_bp(self) -> int:
        return int(np.median(self.end - self.start)) + 1

    @cached_property
    def opens_contig(self) -> np.ndarray:
        """Whether each bin is the first of its contig."""
        return np.diff(self.contig, prepend=-1) != 0

    def on(self, *chromosomes: str) -> np.ndarray:
        """Whether each bin lies on one of `chromosomes`, named without a prefix."""
        named = [name.upper().removeprefix("CHR") in chromosomes for name in self.names]
        return np.array(named)[self.contig]

    @cached_property
    def autosomal(self) -> np.ndarray:
        """Whether each bin is off the sex chromosomes. All are, in a genome that has nothing else."""
        autosomal = ~self.on("X", "Y")
        return autosomal if autosomal.any() else ~autosomal

    def bins_in(self, span_bp: float) -> int:
        """The number of bins, at least one, that covers about `span_bp`."""
        return max(1, round(span_bp / self.bin_bp))

    def lengths(self, starts: np.ndarray) -> np.ndarray:
        """The number of bins in each part."""
        return np.diff(starts, append=len(self))

    def windows(self, width: int, within: np.ndarray | None = None) -> np.ndarray:
        """Starts of near-equal windows of about `width` bins that cross no contig, nor part of `within`."""
        starts = np.flatnonzero(self.opens_contig) if within is None else within
        lengths = self.lengths(starts)
        pieces = np.maximum(1, np.rint(lengths / width).astype(int))
        part = np.repeat(np.arange(len(starts)), pieces)
        rank = np.arange(len(part)) - np.searchsorted(part, part)
        return starts[part] + rank * lengths[part] // pieces[part]

    def runs(self, values: np.ndarray) -> np.ndarray:
        """Starts of the stretches of a contig over which `values`, (..., bins), stay the same."""
        return changes(values, self.opens_contig)

    def spread(self, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """(..., parts) to (..., bins)."""
        return np.repeat(values, self.lengths(starts), axis=-1)

    def labels(self, starts: np.ndarray) -> np.ndarray:
        """The part that each bin lies in."""
        return self.spread(np.arange(len(starts)), starts)
