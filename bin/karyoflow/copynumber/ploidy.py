"""The scale that turns a relative profile into whole copies."""

from dataclasses import dataclass

import numpy as np
from scipy.special import beta, softmax

from karyoflow.copynumber.runs import Runs
from karyoflow.model.coverage import weighted_median
from karyoflow.model.thresholds import LEVEL_SD

MAX_PLOIDY = 8
SCALES = np.exp(np.arange(0, np.log(MAX_PLOIDY), LEVEL_SD / 2))  # These are copies at the mean level.
STATES = np.arange(2 * MAX_PLOIDY)  # Higher ones lie too close together to say anything of the scale.

USUAL_PLOIDY, PLOIDY_SPREAD = 2.3, 0.35  # Under this log-normal prior, tumours lie between 1.2 and 4.6.
SAME_PLOIDY = 0.12  # A FACS ploidy is that of a sorted fraction, and has this relative error.
DOUBLE_STEP = 0.2  # In a diploid genome, each further copy that an event changes makes it this much rarer.
HAPLOID_COST = 3.0  # These are the log odds against a genome whose commonest state is one copy.
KINSHIP_GAIN = 4.0  # These are the log odds for a scale at which the genome agrees with another clone's.
TAIL_FREEDOM = 4  # The error of a run's level has a Student distribution.
MIXED_SHARES = np.geomspace(0.005, 0.5, 6)  # Such shares of the runs may lie between whole copies.


@dataclass(frozen=True)
class Scale:
    copies: float  # at the profile's mean level
    confidence: float  # against other scales, but for an exact double
    is_given: bool = False


DIPLOID = Scale(2.0, confidence=1.0)


def ploidy_prior(ploidy: np.ndarray) -> np.ndarray:
    """Its log, up to a constant."""
    return -0.5 * (np.log(ploidy / USUAL_PLOIDY) / PLOIDY_SPREAD) ** 2


def contradicts(given: np.ndarray | float, ploidy: np.ndarray) -> np.ndarray:
    """Whether a `given` ploidy rules out the other. NaN rules out none."""
    return np.abs(np.log(given / ploidy)) > 2 * SAME_PLOIDY


def state_prior(states: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The probability of each of (scales, runs), which falls with its distance from the `usual` state.

    A finer ladder fits any level better, and pays for that here.
    """
    distance = np.abs(STATES - usual) / np.maximum(usual / 2, 1)
    odds = DOUBLE_STEP**distance * (distance > 0)
    altered = (np.sum(states != usual, axis=1, keepdims=True) + 0.5) / (states.shape[1] + 1)
    prior = np.where(distance > 0, altered * odds / odds.sum(1, keepdims=True), 1 - altered)
    return np.take_along_axis(prior, states, axis=1)


def student_density(error: np.ndarray, variance: np.ndarray) -> np.ndarray:
    spread = TAIL_FREEDOM * variance
    return (
        (1 + error**2 / spread) ** (-(TAIL_FREEDOM + 1) / 2) / np.sqrt(spread) / beta(0.5, TAIL_FREEDOM / 2)
    )


def scale_scores(runs: Runs) -> np.ndarray:
    """The log-likelihood of each of `SCALES`.

    Most runs lie on whole copies. A fitted share lies anywhere between, and the smaller it is the likelier.
    """
    states = np.rint(SCALES[:, None] * runs.level).astype(int).clip(0, STATES[-1])
    usual = weighted_median(states, runs.lengths)[:, None]
    on_whole_copy = state_prior(states, usual) * student_density(
        runs.level - states / SCALES[:, None], runs.variance
    )
    by_share = [
        np.log((1 - share) * on_whole_copy + share / (1 + runs.level)).sum(1) - np.log(share)
        for share in MIXED_SHARES
    ]
    kinship = ((states[:, None] == runs.relatives) @ runs.lengths).max(1, initial=0) / runs.lengths.sum()
    return np.max(by_share, axis=0) + KINSHIP_GAIN * kinship - HAPLOID_COST * (usual[:, 0] < 2)


def find_scale(runs: Runs, given: float) -> Scale:
    """The best scale for one clone. `given` is a known ploidy or NaN."""
    score = scale_scores(runs)
    if np.isnan(given):
        score += ploidy_prior(SCALES)
    else:
        given = np.clip(given, SCALES[0], SCALES[-1])
        score -= np.where(
            contradicts(given, SCALES), np.inf, 0.5 * (np.log(SCALES / given) / SAME_PLOIDY) ** 2
        )
    best = SCALES[score.argmax()]
    confidence = softmax(score)[np.abs(np.log(SCALES / best)) < SAME_PLOIDY].sum()
    return Scale(float(best), float(confidence), is_given=not np.isnan(given))
