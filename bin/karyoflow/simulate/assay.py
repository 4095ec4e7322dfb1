"""What library preparation and sequencing add to a cell's DNA: bias, waves and pile-ups."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from karyoflow.simulate.counts import GC_MEAN, GC_SD, draw_counts
from karyoflow.simulate.genome import Genome, standardised, wave
from karyoflow.simulate.scenarios import Scenario

# Each pair is a standard deviation of log yield and the reach of its correlation in bases.
SHARED_WAVES = (0.04, 800_000)
CELL_WAVES = (0.03, 500_000)
DEGRADED_WAVES = (1.0, 600_000)
LIBRARY_WAVE_BP, REPLICON_BP, AMPLICON_BP = 700_000, 600_000, 70_000
BIN_BIAS = 0.055  # This is the scale of a Laplace distribution.
CHROMATIN_SD = 0.03  # Cells differ by this much in how their yield follows replication timing.
BIN_NOISE = (0.2, 0.45)
REPEAT_BP, REPEAT_FOLD = 4_000_000, (2.5, 15)  # Collapsed repeats lie this near to each centromere.
PILE_UP_SHARE, PILE_UP_FOLD = 0.05, 100  # This share of the cells has one bin that was over-amplified.


@dataclass(frozen=True)
class Assay:
    genome: Genome
    rng: np.random.Generator
    bias: np.ndarray  # (libraries, bins)
    repeats: np.ndarray  # (bins,)
    timing: np.ndarray  # (bins,) standard scores, higher where replication is earlier
    amplification: float

    @classmethod
    def draw(cls, genome: Genome, scenario: Scenario, rng: np.random.Generator) -> Self:
        bins = genome.bins
        log_bias = rng.laplace(0, BIN_BIAS, len(bins)) + SHARED_WAVES[0] * wave(bins, SHARED_WAVES[1], rng)
        fold, reach = np.ones(len(bins)), bins.bins_in(REPEAT_BP)
        for centromere in genome.centromeres.repeat(2):
            first = centromere + rng.integers(-reach, reach)
            fold[first : first + rng.geometric(0.3)] = rng.uniform(*REPEAT_FOLD)
        own = np.array([library.waves * wave(bins, LIBRARY_WAVE_BP, rng) for library in scenario.libraries])

        replicon = np.hanning(2 * bins.bins_in(REPLICON_BP))
        rich_in_gc = standardised(np.convolve(np.nan_to_num(bins.gc - GC_MEAN) / GC_SD, replicon, "same"))
        timing = standardised(rich_in_gc + wave(bins, REPLICON_BP, rng))
        bias = bins.mappability * fold * np.exp(log_bias + own)
        return cls(genome, rng, bias, fold > 1, timing, scenario.amplification)

    def replicating(self, dna: np.ndarray) -> np.ndarray:
        """`dna` at a random time of S phase."""
        onset = self.timing + 0.5 * wave(self.genome.bins, REPLICON_BP / 3, self.rng)
        return dna * (1 + (onset > self.rng.uniform(-1, 1)))

    def degraded(self, dna: np.ndarray) -> np.ndarray:
        height = DEGRADED_WAVES[0] + self.amplification
        return dna * np.exp(height * wave(self.genome.bins, DEGRADED_WAVES[1], self.rng))

    def sequence(self, dna: np.ndarray, library: int, depth: float) -> np.ndarray:
        """One cell's counts, (bins,), with a mean of `depth`."""
        bins, rng = self.genome.bins, self.rng
        log_yield = rng.normal(0, CHROMATIN_SD) * self.timing
        log_yield += rng.gamma(4, CELL_WAVES[0] / 4) * wave(bins, CELL_WAVES[1], rng)
        if self.amplification:
            log_yield += rng.gamma(40, self.amplification / 40) * wave(bins, AMPLICON_BP, rng)
        yields = (dna + 0.015) * self.bias[library] * np.exp(log_yield)  # A few reads are mismapped.
        if rng.random() < PILE_UP_SHARE:
            yields[rng.integers(len(bins))] *= PILE_UP_FOLD
        return draw_counts(yields[None], bins, depth, rng, rng.uniform(*BIN_NOISE))[0]
