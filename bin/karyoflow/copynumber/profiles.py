"""Integer profiles of groups of cells, from their pooled raw counts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoflow.copynumber.artefacts import repeat_artefacts
from karyoflow.copynumber.ploidy import DIPLOID, Scale, find_scale
from karyoflow.copynumber.states import call_states
from karyoflow.genome.segments import Segments
from karyoflow.model.bias import BiasPrior, bias_within, shrunken_ratio
from karyoflow.model.coverage import TINY, Coverage, Sums
from karyoflow.segment import normal
from karyoflow.segment.breakpoints import segment_groups
from karyoflow.segment.paths import rate

ARTEFACT_VARIANCE = 100  # An artefact may have any height.
MIN_MIXTURE = 0.1  # copies
MIXTURE_SD = 0.06  # a tumour clone's level is off by this much where only some of its cells have an event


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
    sex: str

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def normal(self) -> np.ndarray:
        return normal.normal_states(self.sex, self.segments.grid)[self.segments.starts]

    @property
    def ploidy(self) -> np.ndarray:
        return self.segments.autosomal_mean(self.states)

    @property
    def levels(self) -> np.ndarray:
        """The states, or what was measured where that is clearly not a whole number: a mixture of cells."""
        measured = self.evidence.ratio
        variance = rate(measured) / (self.evidence.expected + TINY) + self.bias_variance * measured**2
        return np.where(
            np.abs(measured - self.states) > MIN_MIXTURE + 3 * np.sqrt(variance), measured, self.states
        )

    def simplified(self) -> Self:
        """Without the breakpoints at which no clone changes state, nor begins or ends a mixture."""
        needed = self.segments.runs(np.vstack([self.states, self.levels != self.states]))
        return replace(
            self,
            segments=Segments(self.segments.grid, self.segments.starts[needed]),
            states=self.states[:, needed],
            evidence=self.evidence.merge(needed),
            bias_variance=self.segments.variance_of_mean(self.bias_variance, needed),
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
    counts: Sums, variance: np.ndarray, relatives: np.ndarray, scale: Scale, segments: Segments
) -> tuple[np.ndarray, np.ndarray, float]:
    """A clone's states, the nearest of `relatives` that they depart from, and the ratio of one copy."""
    mean = segments.autosomal_mean(counts.ratio)
    per_copy = mean / scale.copies
    relatives = np.vstack([relatives, 2 * relatives])
    base = relatives[(np.abs(relatives - counts.ratio / per_copy).clip(max=2) @ segments.lengths).argmin()]
    counts = counts.discounted(np.maximum(counts.ratio / mean, 1))
    for _ in range(2):
        states = call_states(counts.expecting(per_copy), variance, base, segments)
        per_copy = counts.expecting(rate(states)).total().ratio
    return states, base, per_copy


def fit_profiles(pooled: Sums, witnesses: list[Coverage], given_ploidy: np.ndarray) -> Profiles:
    """Segment and call groups from their quasi-Poisson counts, (groups, bins), and a few cells of each.

    A flat group goes first and then the others by depth. Each is called against the bias that those before
    it have measured, as a departure from whichever of them it resembles most.
    """
    grid = witnesses[0].grid
    pooled, prior, own_bias, segments = segment_groups(pooled, grid, witnesses[0].expectation.knows_gc)
    counts, lengths = pooled.merge(segments.starts), segments.lengths
    uneven = normal.unevenness(counts, segments, prior)
    flat, reference = uneven < normal.MAX_UNEVEN_SHARE, normal.flattest(counts, uneven)
    sex = normal.donor_sex(counts, segments, flat)
    normal_states = normal.normal_states(sex, grid)[segments.starts]
    order = sorted(range(len(pooled)), key=lambda k: (k != reference, -counts.observed[k].sum()))

    states, variances = np.zeros((len(order), len(segments)), int), np.zeros((len(order), len(segments)))
    per_copy, scales, unknown = np.zeros(len(order)), {}, prior.variance(lengths)
    artefacts = np.zeros(len(segments), bool)
    own_variance = np.array([bias.variance(lengths) for bias in own_bias])
    unreliable = own_variance + np.where(flat, 0, MIXTURE_SD**2)[:, None]
    for rank, clone in enumerate(order):
        called = order[:rank]
        known = measured_bias(counts[called], states[called], per_copy[called], unreliable[called])
        own = counts[clone].expecting(shrunken_ratio(known, unknown))
        variances[clone] = 1 / (1 / unknown + known.observed) + own_variance[clone]
        kin = states[[k for k in called if not flat[k]]]
        if flat[clone] and np.isnan(given_ploidy[clone]):
            scales[clone] = DIPLOID
        else:
            scales[clone] = find_scale(
                own, variances[clone], witnesses[clone], segments, given_ploidy[clone], kin
            )
        relatives = np.vstack([normal_states, states[called]])
        states[clone], base, per_copy[clone] = call_clone(
            own, variances[clone], relatives, scales[clone], segments
        )
        if clone == reference:
            artefacts = repeat_artefacts(
                states[clone], base, counts[clone], counts[order[1:]].total(), segments
            )
            unknown = np.where(artefacts, ARTEFACT_VARIANCE, unknown)
            states[clone, artefacts] = base[artefacts]

    evidence = pooled.expecting(per_copy[:, None].astype(np.float32))
    broad = shrunken_ratio(measured_bias(counts, states, per_copy, unreliable), unknown)
    bias = bias_within(pooled, segments, prior) * segments.spread(broad)
    evidence = evidence.expecting(bias).merge(segments.starts)
    ordered_scales = [scales[clone] for clone in range(len(order))]
    return Profiles(
        segments, states, ordered_scales, evidence, variances, bias, segments.spread(artefacts), prior, sex
    ).simplified()
