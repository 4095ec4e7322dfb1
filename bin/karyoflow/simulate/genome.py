"""An invented sequence on the chromosomes and bands of the human genome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.signal import lfilter

from karyoflow.errors import InputError
from karyoflow.genome.assemblies import load_assembly
from karyoflow.genome.bands import cytobands
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import bare, some
from karyoflow.simulate.counts import GC_MEAN, GC_SD

ASSEMBLY, BIN_SIZE = "hg38", 20_000
CHROMOSOMES = (*map(str, range(1, 23)), "X")  # The donor is a woman.
CENTROMERE_BP = 3_000_000
ISOCHORE_BP = 300_000


@dataclass(frozen=True)
class Genome:
    bins: Bins  # with a GC content of NaN where there is no sequence
    arms: list[slice]
    centromeres: np.ndarray  # (chromosomes,) the bin in the middle of each

    @classmethod
    def draw(cls, chromosomes: Sequence[str], rng: np.random.Generator) -> Self:
        names = list(dict.fromkeys(map(bare, chromosomes)))
        if unknown := [name for name in names if name not in CHROMOSOMES]:
            raise InputError(f"--chromosomes has {some(unknown)}. Give some of 1 to 22 and X.")
        bins = Bins.tile({f"chr{name}": load_assembly(ASSEMBLY).lengths[name] for name in names}, BIN_SIZE)
        darkness, is_gap = np.empty(len(bins)), np.empty(len(bins), bool)
        arms, centromeres = [], []
        for name, rows in zip(names, bins.rows.values(), strict=True):
            bands, position = cytobands(ASSEMBLY)[name], bins.start[rows]
            centromere = bands.start[np.char.startswith(bands.names, "q")][0]
            darkness[rows] = bands.darkness[bands.at(position)]
            is_gap[rows] = np.abs(position - centromere) < CENTROMERE_BP / 2
            is_gap[rows] |= bands.is_acrocentric & (position < centromere)
            middle = rows.start + int(position.searchsorted(centromere))
            centromeres.append(middle)
            arms += [slice(rows.start, middle)] * (not bands.is_acrocentric) + [slice(middle, rows.stop)]

        # Pale bands are rich in GC.
        score = standardised(
            standardised(-darkness) + wave(bins, ISOCHORE_BP, rng) + wave(bins, BIN_SIZE, rng)
        )
        gc = np.where(is_gap, np.nan, GC_MEAN + GC_SD * score.clip(-2.5, 4))
        mappability = np.where(is_gap, 0, rng.beta(40, 1.5, len(bins)))
        return cls(replace(bins, gc=gc, mappability=mappability), arms, np.array(centromeres))

    def stretch(self, shortest_bp: float, longest_bp: float, rng: np.random.Generator) -> slice:
        """Part of one arm, mostly with sequence. All orders of magnitude of its length are equally likely."""
        while True:
            length = self.bins.bins_in(np.exp(rng.uniform(np.log(shortest_bp), np.log(longest_bp))))
            first = int(rng.integers(len(self.bins)))
            in_one_arm = any(arm.start <= first and first + length <= arm.stop for arm in self.arms)
            if in_one_arm and np.isfinite(self.bins.gc[first : first + length]).mean() > 0.9:
                return slice(first, first + length)


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def wave(bins: Bins, reach_bp: float, rng: np.random.Generator) -> np.ndarray:
    """Noise of variance 1 whose correlation falls by a factor of e over `reach_bp`: an AR(1) process."""
    memory = np.exp(-bins.bin_bp / reach_bp)
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal(len(bins)))
