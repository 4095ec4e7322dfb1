"""What linear algebra can say before training: groups of like cells, their breakpoints and shared bias."""

from dataclasses import dataclass

import numpy as np
import torch

from karyoflow.genome.segments import Segments
from karyoflow.model.bias import BiasPrior, bias_within, shrunken_ratio
from karyoflow.model.coverage import TINY, Coverage, Sums, membership, weighted_median
from karyoflow.segment import normal
from karyoflow.segment.breakpoints import segment_groups
from karyoflow.segment.grouping import separated_groups, split_groups

FIRST_WINDOWS, MIN_WINDOW_FRAGMENTS = 3000, 20  # These size the windows before any breakpoint is known.
MAX_SCORE = 8.0  # Larger standard scores are clipped, or an amplicon would fill every component.
SPARE_COMPONENTS = 10  # A randomised SVD gets its last components wrong.
MIN_GROUP = 3  # Fewer cells have private events, not a profile.


@dataclass(frozen=True)
class WarmStart:
    groups: np.ndarray  # (cells,)
    mean_level: np.ndarray  # (tokens,)
    projection: np.ndarray  # (tokens, latent): from standard scores
    centres: np.ndarray  # (groups, latent)
    levels: np.ndarray  # (groups, segments)
    segment: np.ndarray  # (tokens,)


def anscombe(counts: np.ndarray) -> np.ndarray:
    """Anscombe's transform, after which Poisson counts have a variance near 1."""
    return 2 * np.sqrt(counts + 3 / 8)


def standard_scores(cells: Sums) -> np.ndarray:
    """Quasi-Poisson (cells, windows) against the mean cell, scaled as if all had the mean depth."""
    usual = cells.expected * cells.total().ratio
    depth = usual.sum(1, keepdims=True) + TINY
    return (anscombe(cells.observed) - anscombe(usual)) * np.sqrt(depth.mean() / depth)


def components(scores: np.ndarray, rank: int, seed: int) -> np.ndarray:
    """The leading right singular vectors, (windows, rank), with zeros for those that do not exist."""
    sought = min(rank + SPARE_COMPONENTS, *scores.shape)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        vectors = torch.svd_lowrank(torch.from_numpy(scores), sought, niter=4)[2][:, :rank].numpy()
    return np.pad(vectors, ((0, 0), (0, rank - vectors.shape[1])))


def group_cells(cells: Sums, at_most: int, seed: int) -> np.ndarray:
    """Groups 0, 1, ... of like cells."""
    if len(cells) < 2 * MIN_GROUP:
        return np.zeros(len(cells), int)
    scores = standard_scores(cells)
    scores = scores.clip(-MAX_SCORE, MAX_SCORE) if scores.shape[1] > FIRST_WINDOWS / 2 else scores
    places = scores @ components(scores, at_most, seed)
    groups = separated_groups(places, at_most, MIN_GROUP)
    centres = np.array([places[groups == group].mean(0) for group in range(groups.max() + 1)])
    nearest = ((centres**2).sum(1) - 2 * places @ centres.T).argmin(1)
    return np.unique(nearest, return_inverse=True)[1]


def broad_bias(counts: Sums, segments: Segments, prior: BiasPrior) -> np.ndarray:
    """Each segment's shared bias, as the flat groups of (groups, segments) show it. 1 if there are none."""
    flat = normal.flat_groups(counts, segments, prior)
    if not flat.any():
        return np.ones(len(segments))
    copies = normal.find_donor(counts, segments, flat).normal_states(segments.grid)[segments.starts]
    counts = normal.centred(counts[flat], segments).expecting(copies / 2)
    level, expected = weighted_median(counts.ratio.T, counts.expected.T), counts.expected.sum(0)
    variance = prior.variance(segments.lengths)
    plausible = (level - 1) ** 2 < 16 * (variance + 1 / (expected + TINY))
    return np.where(plausible, shrunken_ratio(Sums(level * expected, expected), variance), 1)


def find_structure(
    coverage: Coverage, dispersion: np.ndarray, at_most: int, seed: int
) -> tuple[Segments, np.ndarray]:
    """The segments that groups of like cells share, and each bin's shared bias.

    Cells are grouped on a coarse grid, and again on the segments that this gives, where focal events count.
    """
    grid = coverage.grid
    width = max(
        len(grid) // FIRST_WINDOWS, int(np.ceil(MIN_WINDOW_FRAGMENTS / (coverage.counts[:64].mean() + TINY)))
    )
    starts = grid.windows(width)
    for _ in range(2):
        groups = group_cells(coverage.by_window(starts).discount(dispersion[:, None]), at_most, seed)
        pooled = coverage.by_group(groups, 1 / dispersion)
        pooled, prior, _, segments = segment_groups(pooled, grid, coverage.expectation.knows_gc)
        starts = segments.starts
    broad = broad_bias(pooled.merge(segments.starts), segments, prior)
    return segments, bias_within(pooled, segments, prior) * segments.spread(broad)


def warm_start(tokens: Sums, segment: np.ndarray, prototypes: int, latent: int, seed: int) -> WarmStart:
    """From quasi-Poisson counts, (cells, tokens), and the segment of each token."""
    segments = tokens.merge(np.flatnonzero(np.diff(segment, prepend=-1)))
    groups = group_cells(segments, prototypes, seed)
    steady = segments.discounted(np.maximum(segments.total().ratio, 1))
    groups = split_groups(steady, groups, np.ones(segment[-1] + 1, bool), MIN_GROUP)
    adder = membership(groups, groups.max() + 1)
    pooled = Sums(adder @ segments.observed, adder @ segments.expected)
    levels = (pooled.observed + segments.total().ratio + 0.01) / (pooled.expected + 1)

    scores = standard_scores(tokens)
    mean_scores = adder @ scores / adder.sum(1)[:, None]
    projection = components(adder @ scores / np.sqrt(adder.sum(1))[:, None], latent, seed)
    return WarmStart(groups, tokens.total().ratio, projection, mean_scores @ projection, levels, segment)
