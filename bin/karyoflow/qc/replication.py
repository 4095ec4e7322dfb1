"""Cells in S phase, whose early-replicating regions are already doubled.

Such cells resemble each other, since all copy the same regions first, and those regions are rich in GC and
pale under Giemsa. Failed libraries resemble nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from karyoflow.genome.bands import cytobands
from karyoflow.genome.bins import Bins
from karyoflow.model import noise
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.thresholds import MIN_BATCH_CELLS, MIN_CELLS, SIGNIFICANT
from karyoflow.store.chunks import cell_blocks

MIN_SCORE = 4  # Chance takes one cell in 30,000 this many standard errors out.
MIN_AMPLITUDE = 0.06  # Cells in G1 follow the timing too, through their chromatin, but by less.
MIN_CORRELATION = 0.25  # Timing explains at least this much of a replicating cell's unevenness.
LAG = 3  # Windows this far apart seldom share a replication domain, and nearly always a copy number.


class Timing(NamedTuple):
    correlation: np.ndarray  # (cells,) of each cell's ups and downs with the timing, counting noise apart
    follows: np.ndarray  # (cells,) whether it follows the timing beyond chance and beyond G1


def expected_timing(bins: Bins, starts: np.ndarray) -> np.ndarray:
    """How early each window should replicate, by its GC content or else its band. 0 if neither is known."""
    early = np.nan_to_num(bins.gc)
    if not early.any():
        for contig, rows in bins.rows.items():
            if bands := cytobands(bins.assembly).get(bins.chromosome(contig)):
                early[rows] = -bands.darkness[bands.at(bins.start[rows])]
    return np.add.reduceat(early, starts) / bins.lengths(starts)


def steps(windows: Sums, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's scores from the windows `pairs` to those `LAG` further, their gain, and their spread.

    A step of 1 in log level moves a score by its gain. Both are in units of the spread, (cells, 1).
    """
    left, right = windows[:, pairs], windows[:, pairs + LAG]
    scores = noise.contrasts(right, left)
    spread = np.sqrt(np.maximum(noise.typical_square(scores), 1)).astype(np.float32)[:, None]
    scores = np.nan_to_num(scores / spread).clip(-SIGNIFICANT, SIGNIFICANT)  # Larger ones are breakpoints.
    both = Sums(left.observed + right.observed, left.expected + right.expected)
    gain = np.sqrt(both.ratio * left.expected * right.expected / (both.expected + TINY)) / spread
    return scores, gain, spread


def replication_timing(
    windows: Sums, bins: Bins, starts: np.ndarray, judged: np.ndarray, rough: np.ndarray
) -> Timing:
    """Learn the timing from cells that seem to follow it or are `rough`, and test each against the others.

    `windows` is (cells, windows). The usual spread is that of the `judged` cells.
    """
    contig = bins.contig[starts]
    pairs = np.flatnonzero(contig[LAG:] == contig[:-LAG])
    blocks = cell_blocks(len(windows))
    scores, gain, spread = map(
        np.concatenate, zip(*(steps(windows[rows], pairs) for rows in blocks), strict=True)
    )

    def amplitudes(template_of: Callable[[slice], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The log step that goes with a typical step of a template, and its standard score among cells."""
        amplitude, information = np.empty((2, len(scores)))
        for rows in blocks:
            template = template_of(rows)
            typical_step = np.sqrt(np.mean(template**2, axis=-1, keepdims=True) + TINY**2)
            predicted = gain[rows] * template / typical_step
            information[rows] = (predicted**2).sum(1) + TINY
            amplitude[rows] = (scores[rows] * predicted).sum(1) / information[rows]
        amplitude -= np.median(amplitude[judged & ~rough] if (judged & ~rough).any() else 0)
        usual = (
            np.median(amplitude[judged] ** 2) / noise.CHI2_MEDIAN if judged.sum() >= MIN_BATCH_CELLS else 0
        )
        # Each window is in two pairs, which may double the variance of a sum over them.
        return amplitude, amplitude / np.sqrt(np.maximum(usual, 2 / information))

    if not len(pairs):
        return Timing(np.zeros(len(windows)), np.zeros(len(windows), bool))
    early = expected_timing(bins, starts)
    from_prior = amplitudes(lambda _: early[pairs + LAG] - early[pairs])
    teachers = judged & (rough | (from_prior[1] > SIGNIFICANT))
    teachers &= teachers.sum() >= MIN_CELLS  # Fewer would teach their clone its own breakpoints.
    taught = scores[teachers].sum(0)
    from_others = amplitudes(lambda rows: taught - scores[rows] * teachers[rows, None])

    amplitude, score = np.where(from_others[1] > from_prior[1], from_others, from_prior)
    beyond_counting = (spread[:, 0] ** 2 - 1).clip(0) / (np.mean((gain * spread) ** 2, axis=1) + TINY)
    correlation = amplitude / np.sqrt(np.maximum(beyond_counting, np.maximum(amplitude, MIN_AMPLITUDE) ** 2))
    follows = (score > MIN_SCORE) & (amplitude > MIN_AMPLITUDE) & (correlation > MIN_CORRELATION)
    return Timing(correlation.clip(-1, 1), follows)
