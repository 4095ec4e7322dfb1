"""The fragments that each cell should yield in each bin if its genome were flat."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from karyoflow.genome.bins import Bins

GC_GRID = np.linspace(0, 1, 201)  # In steps of 0.5%, rounding a bin's GC moves its expectation under 1%.
BACKGROUND = 0.06  # Mismapped reads give this many copies' worth where there is no DNA.


def gc_strata(gc: np.ndarray) -> np.ndarray:
    """Each bin's nearest point of `GC_GRID`. Bins of unknown GC share the first."""
    return np.rint(np.nan_to_num(gc) * (len(GC_GRID) - 1)).astype(np.uint8)


def annotated_weight(bins: Bins) -> np.ndarray:
    """Each bin's share of the fragments by its width and mappability."""
    return bins.relative_width * (np.nan_to_num(bins.mappability) if (bins.mappability > 0).any() else 1)


@dataclass(frozen=True)
class Expectation:
    """expected[cell, bin] = curve[cell, stratum[bin]] * weight[library[cell], bin].

    Counts over expected counts estimate copy number over the cell's ploidy.
    """

    curve: np.ndarray  # (cells, len(GC_GRID)) float32: the cell's depth and GC response
    stratum: np.ndarray  # (bins,) uint8
    weight: np.ndarray  # (libraries, bins) float32: width, mappability and bias; 0 if masked
    library: np.ndarray  # (cells,) row of `weight`

    @classmethod
    def without_libraries(cls, curve: np.ndarray, gc: np.ndarray, weight: np.ndarray) -> Self:
        """With one `weight`, (bins,), for all cells."""
        return cls(curve, gc_strata(gc), weight[None].astype(np.float32), np.zeros(len(curve), int))

    @property
    def knows_gc(self) -> bool:
        return bool(self.stratum.any())

    def subset(self, cells: np.ndarray | slice = slice(None), bins: np.ndarray | slice = slice(None)) -> Self:
        return type(self)(self.curve[cells], self.stratum[bins], self.weight[:, bins], self.library[cells])

    def reweighted(self, bias: np.ndarray) -> Self:
        """Times a bias of each bin, (bins,), or of each library and bin."""
        return replace(self, weight=(self.weight * bias).astype(np.float32))

    def libraries(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each library's cells, as a mask, and its weights."""
        return [(self.library == library, self.weight[library]) for library in np.unique(self.library)]

    def at(self, cells: np.ndarray, bins: np.ndarray) -> np.ndarray:
        """The expected counts of single entries."""
        return self.curve[cells, self.stratum[bins]] * self.weight[self.library[cells], bins]

    def dense(self, cells: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Expected counts, (cells, bins)."""
        return self.curve[cells].take(self.stratum, axis=1) * self.weight[self.library[cells]]


def rate(copies: np.ndarray) -> np.ndarray:
    """What `copies` yield, in units of one copy."""
    return np.maximum(copies, BACKGROUND, dtype=np.float32)
