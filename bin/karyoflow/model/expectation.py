"""The fragments that each cell should yield in each bin if its genome were flat."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

GC_GRID = np.linspace(0, 1, 201)  # in steps of 0.5%, rounding a bin's GC moves its expectation under 1%


def gc_strata(gc: np.ndarray) -> np.ndarray:
    """Each bin's nearest point of `GC_GRID`. Bins of unknown GC share the first."""
    return np.rint(np.nan_to_num(gc) * (len(GC_GRID) - 1)).astype(np.uint8)


@dataclass(frozen=True)
class Expectation:
    """expected[cell, bin] = curve[cell, stratum[bin]] * weight[bin].

    Counts over expected counts estimate copy number over the cell's ploidy.
    """

    curve: np.ndarray  # (cells, len(GC_GRID)) float32: the cell's depth and GC response
    stratum: np.ndarray  # (bins,) uint8
    weight: np.ndarray  # (bins,) float32: width, mappability and the bias that cells share; 0 if masked

    @classmethod
    def stored(cls, var: pd.DataFrame, obsm: dict[str, np.ndarray]) -> Self:
        """The expectation that a part or a result holds."""
        return cls(obsm["gc_curve"], gc_strata(var["gc"].to_numpy()), var["weight"].to_numpy(np.float32))

    @property
    def knows_gc(self) -> bool:
        return bool(self.stratum.any())

    def subset(self, cells: np.ndarray | slice = slice(None), bins: np.ndarray | slice = slice(None)) -> Self:
        return type(self)(self.curve[cells], self.stratum[bins], self.weight[bins])

    def dense(self, cells: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Expected counts, (cells, bins)."""
        return self.curve[cells].take(self.stratum, axis=1) * self.weight
