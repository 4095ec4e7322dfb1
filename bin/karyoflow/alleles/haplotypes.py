"""The haplotypes of a sample's clones, or of one cell, over the whole genome."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from karyoflow.alleles.paths import offered_copies
from karyoflow.genome.segments import Segments
from karyoflow.store.schema import NO_CALL


@dataclass(frozen=True)
class Haplotypes:
    windows: Segments
    normal: np.ndarray  # (2, windows)
    totals: np.ndarray  # (clones, windows)
    copies_a: np.ndarray  # (clones, windows) the likeliest, with or without a call
    is_called: np.ndarray  # (clones, windows) as in `Path`
    is_oriented: np.ndarray
    costs: np.ndarray  # (clones, windows, options) of the offered copies

    def only(self, clones: np.ndarray) -> Self:
        by_clone = self.totals, self.copies_a, self.is_called, self.is_oriented, self.costs
        return type(self)(self.windows, self.normal, *(values[clones] for values in by_clone))

    @cached_property
    def copies(self) -> np.ndarray:
        """Of A and B: (clones, 2, windows)."""
        return np.stack([self.copies_a, self.totals - self.copies_a], axis=1)

    @property
    def called_a(self) -> np.ndarray:
        """(clones, windows), -1 where there is no call."""
        return np.where(self.is_called & self.is_oriented, self.copies_a, NO_CALL)

    @cached_property
    def changes(self) -> np.ndarray:
        """The bins at which any clone's haplotypes change."""
        return self.windows.starts[self.windows.runs(np.vstack([self.totals, self.copies_a]))]

    def on(self, segments: Segments) -> np.ndarray:
        """The `copies` on segments that begin at all of the `changes`."""
        return self.copies[..., self.windows.at(segments.starts)]

    def within(self, first: int, stop: int) -> slice:
        """The windows in a range of bins."""
        return slice(*np.searchsorted(self.windows.starts, [first, stop]))

    def support(self, windows: slice, shift: int) -> float:
        """The log-likelihood ratio of these haplotypes on some `windows`, to `shift` fewer copies of A."""
        totals, copies_a = self.totals[:, windows].ravel(), self.copies_a[:, windows].ravel()
        costs, offered = self.costs[:, windows].reshape(len(totals), -1), offered_copies(totals)
        called, other = (
            np.where(offered < 0, np.inf, np.abs(offered - a[:, None])).argmin(1)
            for a in (copies_a, copies_a - shift)
        )
        return float((costs[np.arange(len(totals)), other] - costs[np.arange(len(totals)), called]).sum())


def neutral_shift(change: np.ndarray) -> np.ndarray:
    """The copies that A gained at the expense of B, in a `change` of (2, ...). Negative if B gained."""
    return np.sign(change[0]) * np.abs(change).min(0) * (change.prod(0) < 0)
