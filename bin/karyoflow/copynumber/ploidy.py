"""The scale that turns a relative profile into whole copies."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY, Coverage, Sums, weighted_median
from karyoflow.segment.paths import fit_levels

SCALES = np.exp(np.arange(np.log(1.0), np.log(8), 0.004))  # copies at the profile's mean level
MAX_STATE = 12  # higher states lie too close together to say anything about the scale
RUN_PENALTY = 8.0  # log-likelihood per step when a clone's own runs are sought
MIN_RUN_BINS, MIN_RUN_BP = 4, 2_000_000  # shorter runs straddle breakpoints, or are waves

USUAL_PLOIDY, PLOIDY_SPREAD = 2.3, 0.35  # log-normal prior: tumours lie between 1.6 and 5
GIVEN_SPREAD = 0.12  # of a FACS ploidy, which is that of a sorted fraction
MOSTLY_HAPLOID_COST = 3.0  # log odds against a genome whose commonest state is one copy
DOUBLE_STEP_COST = 1.6  # One event in five changes two copies at once.
MAX_EVEN_COST = 8.0  # Even states are never less likely than a haploid genome that has just doubled.
STATE_COST = 1.0  # for each copy number in use, or a fine enough ladder would fit any noise
RUN_COST = 0.18  # per uneven run and log of the scale, since some fall on a finer ladder by chance
LONE_RUN_COST = 0.6  # one cell has no others to show that it is a mixture, or damaged
KINSHIP_GAIN = 4.0  # for a scale at which the whole genome agrees with a clone already called

LEVEL_SD = 0.02  # what remains of GC and amplification bias in a long run
TAIL_FREEDOM = 4  # of the Student distribution of that remainder
BETWEEN_RUNGS = (0.005, 0.5)  # the share of runs that only some of a group's cells have, at least and most
SAME_PLOIDY = 0.15
SILENT_DOUBLING = 0.05  # the chance that a genome doubled and has had no broad event since
MAX_UNDOUBLED = 2.7  # tumours above this have nearly all doubled, and twice this is rare


@dataclass(frozen=True)
class Scale:
    copies: float  # at the profile's mean level
    confidence: float
    ambiguous: bool  # twice the copies, all even, would fit as well and be a plausible ploidy


DIPLOID = Scale(2.0, 1 - SILENT_DOUBLING, ambiguous=True)


def ladder_scores(level: np.ndarray, variance: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The log-likelihood of each of `SCALES`, given the runs' nearest `states`, (scales, runs).

    The levels are a mixture whose means are the rungs of a ladder and whose weights are fitted, so a few
    odd states among many even ones show a doubled genome. A fitted share of the runs lies anywhere between
    rungs: where many do, those that happen to lie half way count for little.
    """
    occupancy = states[..., None] == np.arange(MAX_STATE + 1)
    frequency = np.take_along_axis(occupancy.mean(1), states, axis=1)
    squares = (level - states / SCALES[:, None]) ** 2 / variance
    on_rung = 0.375 / np.sqrt(variance) * (1 + squares / TAIL_FREEDOM) ** (-(TAIL_FREEDOM + 1) / 2)
    shares = np.geomspace(*BETWEEN_RUNGS, 6)[:, None, None]
    scores = np.log((1 - shares) * frequency * on_rung + shares / (1 + level)).sum(-1).max(0)
    in_use = (occupancy & (squares < 9)[..., None]).any(1).sum(1)
    return scores - STATE_COST * in_use


def disagreement(cells: Sums) -> np.ndarray:
    """The variance of each run's level between cells, (cells, runs), beyond counting and a few odd cells."""
    cells = cells.expecting(
        np.median(cells.ratio / (cells.total().ratio + TINY), axis=1, keepdims=True) + TINY
    )
    lower, upper = np.quantile(cells.ratio, [0.1, 0.9], axis=0)
    counting = ((cells.total().ratio + 0.1) / (cells.expected + TINY)).mean(0)
    return (((upper - lower) / 2.56) ** 2 - (2 + 4 / np.sqrt(len(cells))) * counting).clip(0)


def find_scale(
    counts: Sums,
    bias_variance: np.ndarray,
    cells: Coverage,
    segments: Segments,
    given: float,
    kin: np.ndarray,
) -> Scale:
    """The best scale for one clone's quasi-Poisson `counts` on `segments`.

    Some of its `cells` show which runs are mixtures: these lie between rungs at any scale.
    `given` is a known ploidy or NaN, and `kin` holds the states of other tumour clones, (clones, segments).
    """
    counts = counts.expecting(segments.autosomal_mean(counts.ratio) + TINY)
    steady = counts.discounted(np.maximum(counts.ratio, 1) * (1 + bias_variance * counts.expected))
    first = segments.runs(fit_levels(steady, segments.opens_contig, RUN_PENALTY))
    lengths = np.add.reduceat(segments.lengths, first)
    long = lengths >= min(max(MIN_RUN_BINS, segments.grid.bins_in(MIN_RUN_BP)), lengths.max())
    runs, lengths = counts.merge(first)[long], lengths[long]
    relative_variance = segments.variance_of_mean(bias_variance, first)[long] + LEVEL_SD**2
    variance = (runs.ratio + 0.1) / (runs.expected + TINY) + relative_variance * np.maximum(
        runs.ratio, 0.5
    ) ** 2

    each = cells.by_window(segments.starts[first])[:, long]
    variance += disagreement(each) / (each.total().ratio + 0.1) ** 2 * (runs.ratio + 0.1) ** 2

    states = np.rint(SCALES[:, None] * runs.ratio).astype(int).clip(0, MAX_STATE)
    score = ladder_scores(runs.ratio, variance, states)
    off_level = np.sum(np.abs(runs.ratio / weighted_median(runs.ratio, lengths) - 1) > 3 * LEVEL_SD)
    score -= (RUN_COST if len(cells) > 1 else LONE_RUN_COST) * off_level * np.log(SCALES)
    score -= MOSTLY_HAPLOID_COST * ((states <= 1) @ lengths > lengths.sum() / 2)
    if len(kin):
        kin = np.rint(np.add.reduceat(kin * segments.lengths, first, axis=1)[:, long] / lengths)
        score += KINSHIP_GAIN * ((states[:, None] == kin) @ lengths).max(1) / lengths.sum()
    if np.isnan(given):
        usual_state = weighted_median(states, lengths)[:, None]
        has_single_step = (np.abs(states - usual_state) == 1).any(axis=1)
        score -= ~has_single_step * min(DOUBLE_STEP_COST * off_level, MAX_EVEN_COST)
        score -= 0.5 * (np.log(SCALES / USUAL_PLOIDY) / PLOIDY_SPREAD) ** 2
    else:
        distance = np.abs(np.log(SCALES / given))
        score -= np.where(
            distance <= max(2 * GIVEN_SPREAD, distance.min()), 0.5 * (distance / GIVEN_SPREAD) ** 2, np.inf
        )

    best = SCALES[score.argmax()]
    confidence = softmax(score)[np.abs(np.log(SCALES / best)) < SAME_PLOIDY].sum()
    ambiguous = bool(np.isnan(given) and best < MAX_UNDOUBLED)
    return Scale(float(best), float(min(confidence, 1 - SILENT_DOUBLING * ambiguous)), ambiguous)
