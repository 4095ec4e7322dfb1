"""Whether a clone has twice the copies that its own levels suggest, as after a late doubling of the genome.

All its states are then even. What gives it away is that its cells differ from each other by half copies.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from karyoflow.copynumber.amplicons import amplified
from karyoflow.copynumber.assignment import Clones, windowed_cells
from karyoflow.copynumber.doubling import lineages
from karyoflow.copynumber.event_rates import EventRates
from karyoflow.copynumber.events import Event
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.ploidy import DOUBLE_STEP, ploidy_prior
from karyoflow.copynumber.profiles import Profiles
from karyoflow.copynumber.tree import Node
from karyoflow.genome.segments import FOCAL_BP
from karyoflow.model.coverage import Sums
from karyoflow.model.expectation import rate
from karyoflow.model.thresholds import BROAD_BP, SIGNIFICANT
from karyoflow.segment.costs import PRIVATE_COST
from karyoflow.segment.depth import depth_scale

TETRAPLOID_SHARE = 0.05  # Few tissues have more among their euploid cells.
BESIDE_RELATIVE = 2  # So few standard errors show a doubling that a relative is known to have had.


class Votes(NamedTuple):
    """How many cells of each clone depart from the others mostly by so much of a copy."""

    quarter: np.ndarray  # Only waves do that, and they reach half a copy less often.
    half: np.ndarray
    whole: np.ndarray


def departure_sizes(cells: Sums, cell: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """How far each `cell` lies from the median one over the windows `first:stop`, in copies."""
    running = (np.pad(x.cumsum(1, dtype=float), ((0, 0), (1, 0))) for x in (cells.observed, cells.expected))
    observed, expected = running
    sizes = np.empty(len(cell))
    for event, (row, a, b) in enumerate(zip(cell, first, stop, strict=True)):
        levels = Sums(observed[:, b] - observed[:, a], expected[:, b] - expected[:, a]).ratio
        sizes[event] = abs(levels[row] - np.median(levels))
    return sizes


def count_votes(evidence: Evidence, clones: Clones, labels: np.ndarray) -> Votes:
    return votes_against(evidence, clones.profiles, clones.levels, clones.variable, labels)


def votes_against(
    evidence: Evidence, profiles: Profiles, levels: np.ndarray, variable: np.ndarray, labels: np.ndarray
) -> Votes:
    """From the clear, broad departures of the cells that `labels` put in each clone. See `Clones`."""
    votes = np.zeros((len(Votes._fields), len(profiles)), int)
    windows, counts = evidence.on_windows(profiles, BROAD_BP)
    for clone in np.unique(labels[labels >= 0]):
        cells = windowed_cells(counts[labels == clone], windows, profiles, variable, EventRates.unknown())
        events = cells.fit(2 * profiles.states[clone], 2 * levels[clone]).events
        events = events.where((events.support > PRIVATE_COST) & (events.stop - events.first > 1))
        depth = depth_scale(cells.counts.expecting(rate(levels[clone])[cells.segment]))
        sizes = departure_sizes(
            cells.counts.expecting(depth[:, None]), events.cell, events.first, events.stop
        )
        quarters, ballots = np.rint(4 * sizes), np.zeros((len(depth), len(votes)), int)
        np.add.at(ballots, events.cell, np.c_[quarters == 1, quarters == 2, quarters > 2])
        votes[:, clone] = np.bincount(ballots[ballots.any(axis=1)].argmax(1), minlength=len(votes))
    return Votes(*votes)


def outnumber(these: np.ndarray, those: np.ndarray, standard_errors: float = SIGNIFICANT) -> np.ndarray:
    return these - those > standard_errors * np.sqrt(these + those)


def doubled_unseen(evidence: Evidence, clones: Clones, labels: np.ndarray) -> np.ndarray:
    """Whether each clone's lineage shows by its half copies that it has doubled.

    A clone whose cells differ by whole copies rules that out. Beside it, half copies may be doublets.
    """
    votes, lineage = count_votes(evidence, clones, labels), lineages(clones.profiles)
    halves, others = (np.bincount(lineage, cells) for cells in (votes.half, votes.quarter + votes.whole))
    objections = np.bincount(lineage, outnumber(votes.whole, votes.half))
    return (outnumber(halves, others) & (objections == 0))[lineage] & ~clones.profiles.euploid


def doubled_like_a_relative(evidence: Evidence, profiles: Profiles, labels: np.ndarray) -> np.ndarray:
    """Whether each group was fitted at half its ploidy, as the founder of a doubled lineage may be.

    The profile of an ancestor from before the doubling looks the same, but its cells have no half copies.
    """
    distance, states = profiles.segments.autosomal_mean, profiles.states
    to_relative = distance(np.abs(2 * states[:, None] - states)).min(axis=1)
    is_suspect = (to_relative < distance(np.abs(states - profiles.normal))) & ~profiles.euploid
    if not is_suspect.any():
        return is_suspect
    suspects = np.where(np.append(is_suspect, False)[labels], labels, -1)
    votes = votes_against(evidence, profiles, states, np.any(amplified(profiles), axis=0), suspects)
    return outnumber(votes.half, votes.quarter + votes.whole, BESIDE_RELATIVE)


def half_copy_runs(clones: Clones) -> np.ndarray:
    """How many broad stretches of each clone its cells put nearer to a half than a whole copy."""
    segments = clones.profiles.segments
    is_half = (np.rint(2 * clones.levels) % 2 == 1) & (clones.levels < 2 * clones.profiles.ploidy[:, None])
    return np.array([np.sum(segments.stretches_bp(row) > FOCAL_BP) for row in is_half])


def hidden_doubling(clones: Clones, votes: Votes, on_branch: dict[Node, list[Event]]) -> np.ndarray:
    """The chance for each clone.

    A doubling leaves no trace if it came after every one-copy event on the way to the clone, and if each such
    event of its cells really changed two copies. Half copies in two places leave the question open.
    """
    profiles = clones.profiles
    inherited = np.zeros(len(profiles))
    for node, events in on_branch.items():
        inherited[node.clones] += sum(abs(event.change) == 1 for event in events)
    log_odds = ploidy_prior(2 * profiles.ploidy) - ploidy_prior(profiles.ploidy) - np.log1p(inherited)
    halves_beyond_waves = (votes.half - votes.quarter).clip(0)
    chance = expit(log_odds + (votes.whole - halves_beyond_waves) * np.log(DOUBLE_STEP))
    chance = np.where(half_copy_runs(clones) >= 2, 0.5, chance.clip(max=0.5))
    chance = np.where(profiles.euploid, TETRAPLOID_SHARE, chance)
    return np.where([scale.is_given for scale in profiles.scales], 0, chance)
