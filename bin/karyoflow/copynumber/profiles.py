"""Integer profiles of groups of cells, from their pooled raw counts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoflow.copynumber.artefacts import repeat_artefacts
from karyoflow.copynumber.ploidy import DIPLOID, Scale, find_scale
from karyoflow.copynumber.runs import long_runs
from karyoflow.copynumber.states import Relative, call_states
from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import FOCAL_BP, Segments
from karyoflow.model.bias import BiasPrior, bias_within, shrunken_ratio
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.model.thresholds import LEVEL_SD, SIGNIFICANT
from karyoflow.segment import normal
from karyoflow.segment.breakpoints import segment_groups

ARTEFACT_VARIANCE = 100  # An artefact may have any height.


def leaves_state(counts: Sums, states: np.ndarray | int, bias_variance: np.ndarray | float = 0) -> np.ndarray:
    """Whether the level of quasi-Poisson `counts`, expected per copy, is clearly not that of `states`."""
    variance = rate(counts.ratio) / (counts.expected + TINY) + bias_variance * counts.ratio**2
    return np.abs(counts.ratio - states) > SIGNIFICANT * (2 * LEVEL_SD + np.sqrt(variance))


@dataclass(frozen=True)
class Profiles:
    """Clones on shared segments."""

    segments: Segments
    states: np.ndarray  # (clones, segments)
    scales: list[Scale]
    evidence: Sums  # (clones, segments): quasi-Poisson counts, and those expected of one copy
    bias_variance: np.ndarray  # (clones, segments): what the other clones leave unknown of each one's bias
    bias: np.ndarray  # (bins,)
    artefacts: np.ndarray  # (bins,) to be masked; their excess is part of `bias`
    prior: BiasPrior
    donor: normal.Donor

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def normal(self) -> np.ndarray:
        return self.donor.normal_states(self.segments.grid)[self.segments.starts]

    @property
    def ploidy(self) -> np.ndarray:
        return self.segments.autosomal_mean(self.states)

    @cached_property
    def euploid(self) -> np.ndarray:
        """Whether each clone is a multiple of the normal genome, but for focal events."""
        multiple = np.maximum(np.rint(self.ploidy / 2), 1)[:, None]
        differs = self.states != self.normal * multiple
        return np.array([self.segments.stretches_bp(row).max() <= FOCAL_BP for row in differs], bool)

    def simplified(self) -> Self:
        """Without the breakpoints at which no clone changes state, nor begins or ends a mixture."""
        is_mixed = leaves_state(self.evidence, self.states, self.bias_variance)
        needed = self.segments.runs(np.vstack([self.states, is_mixed]))
        return replace(
            self,
            segments=Segments(self.segments.grid, self.segments.starts[needed]),
            states=self.states[:, needed],
            evidence=self.evidence.merge(needed),
            bias_variance=self.segments.variance_of_mean(self.bias_variance, needed),
        )

    def divided(self, starts: np.ndarray) -> Self:
        """With further breakpoints at the bins `starts`. The pieces of a segment share its evidence."""
        pieces = self.segments.cut_at(starts)
        segment = self.segments.at(pieces.starts)
        parts = self.segments.lengths[segment] / pieces.lengths
        return replace(
            self,
            segments=pieces,
            states=self.states[:, segment],
            evidence=self.evidence[:, segment].discounted(parts),
            bias_variance=self.bias_variance[:, segment] * parts,
        )

    def only(self, clones: np.ndarray) -> Self:
        return replace(
            self,
            states=self.states[clones],
            scales=[self.scales[clone] for clone in clones],
            evidence=self.evidence[clones],
            bias_variance=self.bias_variance[clones],
        )


def measured_bias(counts: Sums, states: np.ndarray, per_copy: np.ndarray, own_variance: np.ndarray) -> Sums:
    """What groups say together about each segment's bias, given their states and the ratio of one copy."""
    counts = counts.expecting(per_copy[:, None] * states).discounted(np.where(states > 0, 1, np.inf))
    return counts.discounted(1 + own_variance * counts.expected).total()


def call_clone(
    counts: Sums, variance: np.ndarray, relatives: list[Relative], scale: Scale, segments: Segments
) -> tuple[np.ndarray, np.ndarray, float]:
    """A clone's states, the nearest of `relatives` that they depart from, and the ratio of one copy."""
    mean = segments.autosomal_mean(counts.ratio)
    per_copy = mean / scale.copies
    doubled, levels = [Relative(2 * one.states, 2 * one.states) for one in relatives], counts.ratio / per_copy
    base = min(
        relatives + doubled, key=lambda one: np.abs(one.states - levels).clip(max=2) @ segments.lengths
    )
    counts = counts.discounted(np.maximum(counts.ratio / mean, 1))
    for _ in range(2):
        states = call_states(counts.expecting(per_copy), variance, base, segments)
        per_copy = counts.expecting(rate(states)).total().ratio
    return states, base.states, per_copy


def fit_profiles(pooled: Sums, grid: Bins, gc_corrected: bool, given_ploidy: np.ndarray) -> Profiles:
    """Segment and call groups from their quasi-Poisson counts, (groups, bins).

    A flat group goes first and then the others by depth. Each is called against the bias that those before
    it have measured, as a departure from whichever of them it resembles most.
    """
    pooled, prior, own_bias, segments = segment_groups(pooled, grid, gc_corrected)
    counts, lengths = pooled.merge(segments.starts), segments.lengths
    flat = normal.flat_groups(counts, segments, prior)
    reference, donor = normal.deepest(counts, flat), normal.find_donor(counts, segments, flat)
    normal_states = donor.normal_states(grid)[segments.starts]
    order = sorted(range(len(pooled)), key=lambda k: (k != reference, -counts.observed[k].sum()))

    states, variances = np.zeros((len(order), len(segments)), int), np.zeros((len(order), len(segments)))
    per_copy, scales, unknown = np.zeros(len(order)), {}, prior.variance(lengths)
    artefacts = np.zeros(len(segments), bool)
    own_variance = np.array([bias.variance(lengths) for bias in own_bias])
    # A tumour clone's level is further off where only some of its cells have an event.
    unreliable = own_variance + np.where(flat, 0, (SIGNIFICANT * LEVEL_SD) ** 2)[:, None]
    relatives = [Relative(normal_states, normal_states)]
    for rank, clone in enumerate(order):
        called = order[:rank]
        known = measured_bias(counts[called], states[called], per_copy[called], unreliable[called])
        own = counts[clone].expecting(shrunken_ratio(known, unknown))
        variances[clone] = 1 / (1 / unknown + known.observed) + own_variance[clone]
        tumour_states = states[[k for k in called if not flat[k]]]
        if flat[clone] and np.isnan(given_ploidy[clone]):
            scales[clone] = DIPLOID
        else:
            runs = long_runs(own, variances[clone], segments, tumour_states)
            scales[clone] = find_scale(runs, given_ploidy[clone])
        states[clone], base, per_copy[clone] = call_clone(
            own, variances[clone], relatives, scales[clone], segments
        )
        if clone == reference:
            artefacts = repeat_artefacts(
                states[clone], base, counts[clone], counts[order[1:]].total(), segments
            )
            unknown = np.where(artefacts, ARTEFACT_VARIANCE, unknown)
            states[clone, artefacts] = base[artefacts]
        relatives.append(Relative(states[clone], own.ratio / per_copy[clone]))

    evidence = pooled.expecting(per_copy[:, None].astype(np.float32))
    broad = shrunken_ratio(measured_bias(counts, states, per_copy, unreliable), unknown)
    bias = bias_within(pooled, segments, prior) * segments.spread(broad)
    evidence = evidence.expecting(bias).merge(segments.starts)
    ordered_scales = [scales[clone] for clone in range(len(order))]
    return Profiles(
        segments, states, ordered_scales, evidence, variances, bias, segments.spread(artefacts), prior, donor
    ).simplified()
