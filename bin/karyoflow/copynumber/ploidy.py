"""The scale that turns a relative profile into whole copies."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

SCALES = np.exp(np.arange(np.log(1.3), np.log(8), 0.004))  # copies at the profile's mean level
USUAL_PLOIDY, PLOIDY_SPREAD = 2.3, 0.45  # log-normal prior: tumours lie between 1.6 and 5
MOSTLY_HAPLOID_COST = 4.0  # log odds against a genome whose commonest state is one copy
STATE_COST = 1.5  # for each copy number in use, or a fine enough ladder would fit any noise
KINSHIP_GAIN = 4.0  # for a scale at which the whole genome agrees with a clone already called
GIVEN_TOLERANCE = 0.12  # of a FACS ploidy, which is that of a sorted fraction
LEVEL_SD = 0.025  # what remains of GC and amplification bias in a long segment
MAX_STATE = 12  # higher states lie too close together to say anything about the scale
SAME_PLOIDY = 0.15
SILENT_DOUBLING = 0.05  # the chance that a genome doubled and has had no broad event since
MAX_UNDOUBLED = 2.7  # twice this is rare enough to be discounted


@dataclass(frozen=True)
class Scale:
    copies: float  # at level 1
    confidence: float
    ambiguous: bool  # twice the copies, all even, would fit as well and be a plausible ploidy


def off_ladder_chance(length_bp: np.ndarray) -> np.ndarray:
    """The chance that a segment sits between whole copies: short ones are often artefacts or mixtures."""
    return 0.003 + 0.2 * np.exp(-length_bp / 10e6)


def fit_scale(
    level: np.ndarray, variance: np.ndarray, length_bp: np.ndarray, given: float, kin: np.ndarray
) -> Scale:
    """The best scale for segments of relative `level` (mean 1), each measured with `variance`.

    The levels are modelled as a mixture whose means are the rungs of a ladder and whose weights are
    fitted, so a few odd states among many even ones are enough to show a doubled genome.
    `given` is a known ploidy or NaN; `kin` holds other clones' states on these segments, (clones, segments).
    """
    states = np.rint(SCALES[:, None] * level).astype(int).clip(0, MAX_STATE)
    occupancy = (states[..., None] == np.arange(MAX_STATE + 1)).astype(np.float32)
    frequency = np.take_along_axis(occupancy.mean(1), states, axis=1)
    variance = variance + (LEVEL_SD * np.maximum(level, 0.5)) ** 2
    on_rung = np.exp(-0.5 * (level - states / SCALES[:, None]) ** 2 / variance) / np.sqrt(
        2 * np.pi * variance
    )
    stray = off_ladder_chance(length_bp)
    fitted, unfitted = (1 - stray) * frequency * on_rung, stray / (1 + level)
    score = np.log(fitted + unfitted).sum(1)

    score -= STATE_COST * (occupancy * (fitted > unfitted)[..., None]).any(1).sum(1)
    score -= MOSTLY_HAPLOID_COST * ((length_bp @ occupancy).argmax(1) == 1)
    if len(kin):
        agreement = (states[:, None] == kin) @ length_bp / length_bp.sum()
        score += KINSHIP_GAIN * agreement.max(1)
    if np.isnan(given):
        score -= 0.5 * (np.log(SCALES / USUAL_PLOIDY) / PLOIDY_SPREAD) ** 2
    else:
        distance = np.abs(np.log(SCALES / given))
        score = np.where(distance <= max(2 * GIVEN_TOLERANCE, distance.min()), score, -np.inf)
        score -= 0.5 * (distance / GIVEN_TOLERANCE) ** 2

    best = SCALES[score.argmax()]
    confidence = softmax(score)[np.abs(np.log(SCALES / best)) < SAME_PLOIDY].sum()
    ambiguous = bool(np.isnan(given) and best < MAX_UNDOUBLED)
    return Scale(float(best), float(min(confidence, 1 - SILENT_DOUBLING * ambiguous)), ambiguous)
