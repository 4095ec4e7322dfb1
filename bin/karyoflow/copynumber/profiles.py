"""Integer profiles of groups of cells, from their pooled raw counts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from karyoflow.copynumber import normal
from karyoflow.copynumber.bias import BiasPrior, bin_bias, shrunken_ratio
from karyoflow.copynumber.breakpoints import CONTRAST_SD, find_breakpoints
from karyoflow.copynumber.paths import fit_levels, rate
from karyoflow.copynumber.ploidy import Scale, fit_scale
from karyoflow.copynumber.states import call_states
from karyoflow.qc.coverage import TINY, Sums
from karyoflow.qc.grid import Grid

RUN_PENALTY = 15.0  # per step when a clone's own long runs are sought for its ploidy


@dataclass(frozen=True)
class Profiles:
    """Clones on shared segments."""

    grid: Grid
    starts: np.ndarray  # (segments,)
    states: np.ndarray  # (clones, segments)
    scales: list[Scale]
    evidence: Sums  # (clones, segments): Poisson-like counts, and those expected of one copy
    bias_variance: np.ndarray  # (clones, segments): what the other clones leave unknown of the shared bias
    bias: np.ndarray  # (bins,)
    prior: BiasPrior
    sex: str

    def __len__(self) -> int:
        return len(self.states)

    @property
    def lengths(self) -> np.ndarray:
        return self.grid.lengths(self.starts)

    @property
    def opens_contig(self) -> np.ndarray:
        return self.grid.opens_contig[self.starts]

    @property
    def normal(self) -> np.ndarray:
        return normal.normal_states(self.sex, self.grid)[self.starts]

    @property
    def ploidy(self) -> np.ndarray:
        return np.average(self.states, axis=1, weights=self.lengths * self.grid.autosomal[self.starts])

    def at(self, bins: np.ndarray) -> np.ndarray:
        """The segment that holds each of `bins`."""
        return np.searchsorted(self.starts, bins, side="right") - 1

    def only(self, clones: np.ndarray) -> Self:
        return replace(
            self,
            states=self.states[clones],
            scales=[self.scales[clone] for clone in clones],
            evidence=self.evidence[clones],
            bias_variance=self.bias_variance[clones],
        )


def own_scale(
    segments: Sums,
    bias_variance: np.ndarray,
    lengths_bp: np.ndarray,
    opens_contig: np.ndarray,
    autosomal: np.ndarray,
    given: float,
    kin: np.ndarray,
) -> tuple[Scale, float]:
    """A clone's scale, and the ratio of observed to expected at which it applies."""
    mean = np.average(segments.ratio, weights=lengths_bp * autosomal) + TINY
    segments = segments.expecting(mean)
    steady = segments.discounted(np.maximum(segments.ratio, 1) * (1 + bias_variance * segments.expected))
    levels = fit_levels(steady, opens_contig, RUN_PENALTY)
    first = np.flatnonzero(opens_contig | (np.diff(levels, prepend=0) != 0))
    runs, run_bp = segments.merge(first), np.add.reduceat(lengths_bp, first)
    shared = np.add.reduceat(bias_variance * lengths_bp**2, first) / run_bp**2
    variance = (runs.ratio + 0.1) / (runs.expected + TINY) + shared * runs.ratio**2
    run_kin = np.rint(np.add.reduceat(kin * lengths_bp, first, axis=1) / run_bp)
    return fit_scale(runs.ratio, variance, run_bp, given, run_kin), mean


def shared_with_others(
    states: np.ndarray, normal_states: np.ndarray, own: Sums, others: Sums, opens_contig: np.ndarray
) -> np.ndarray:
    """The segments of a flat clone's events that the other cells show too: germline, or artefacts."""
    shared = np.zeros(len(states), bool)
    first = np.flatnonzero(opens_contig | (np.diff(states, prepend=-1) != 0))
    contig = opens_contig.cumsum()
    contrast = np.log((others.ratio + 0.02) / (own.ratio + 0.02))
    for start, end in zip(first, [*first[1:], len(states)], strict=True):
        flanks = [s for s in (start - 1, end) if 0 <= s < len(states) and contig[s] == contig[start]]
        if flanks and states[start] != normal_states[start]:
            inside = np.average(contrast[start:end], weights=own.expected[start:end] + TINY)
            step = abs(np.log(rate(states[start]) / rate(normal_states[start])))
            shared[start:end] = np.abs(inside - contrast[flanks]).min() < step / 2
    return shared


def fit_profiles(pooled: Sums, grid: Grid, prior: BiasPrior, given_ploidy: np.ndarray) -> Profiles:
    """Segment and call groups of cells from their Poisson-like counts, (groups, bins).

    A flat group goes first and then the others by depth. Each is called against the bias that those before
    it have measured, as a departure from whichever of them it resembles most.
    """
    pooled = pooled.expecting(pooled.total(axis=1).ratio[:, None])
    starts = find_breakpoints(pooled, grid, prior)
    segments, lengths = pooled.merge(starts), grid.lengths(starts)
    opens_contig, autosomal = grid.opens_contig[starts], grid.autosomal[starts]
    sex = normal.donor_sex(segments, starts, grid)
    normal_states = normal.normal_states(sex, grid)[starts]

    order = list(np.argsort(-segments.observed.sum(1), kind="stable"))
    uneven = normal.unevenness(segments, starts, grid)
    reference = min(order, key=lambda k: uneven[k]) if uneven.min() < normal.MAX_UNEVEN_SHARE else None
    order.sort(key=lambda k: k != reference)

    states = np.zeros(segments.observed.shape, int)
    per_copy, variances = np.zeros(len(order)), np.zeros(states.shape)
    scales = {}
    prior_variance = prior.variance(lengths)
    for rank, clone in enumerate(order):
        called = order[:rank]
        known = segments[called].expecting(per_copy[called, None] * rate(states[called])).total()
        bias = shrunken_ratio(known, prior_variance)
        variances[clone] = 1 / (1 / prior_variance + known.observed) + CONTRAST_SD**2 * np.minimum(
            1, prior.wave_bins / lengths
        )
        own = segments[clone].expecting(bias)
        kin = states[[k for k in called if k != reference]]
        scales[clone], mean = own_scale(
            own,
            variances[clone],
            lengths * float(grid.bin_bp),
            opens_contig,
            autosomal,
            given_ploidy[clone],
            kin,
        )
        per_copy[clone] = mean / scales[clone].copies

        relatives = np.array([normal_states, 2 * normal_states, *states[called], *(2 * states[called])])
        base = relatives[(np.abs(relatives - own.ratio / per_copy[clone]).clip(max=2) @ lengths).argmin()]
        own = own.discounted(np.maximum(own.ratio / mean, 1))
        for _ in range(2):
            states[clone] = call_states(own.expecting(per_copy[clone]), variances[clone], base, opens_contig)
            per_copy[clone] = own.expecting(rate(states[clone])).total().ratio
        if clone == reference and len(order) > 1:
            shared = shared_with_others(
                states[clone], base, segments[clone], segments[order[1:]].total(), opens_contig
            )
            states[clone, shared] = base[shared]
            prior_variance = np.where(shared, 1, prior_variance)

    evidence = pooled.expecting(per_copy[:, None].astype(np.float32))
    bias = bin_bias(evidence.expecting(grid.spread(rate(states), starts)), prior)
    needed = np.flatnonzero(opens_contig | np.diff(states, prepend=-1).any(axis=0))
    starts, states = starts[needed], states[:, needed]
    variances = np.add.reduceat(variances * lengths**2, needed, axis=1) / grid.lengths(starts) ** 2
    evidence = evidence.expecting(bias).merge(starts)
    return Profiles(
        grid, starts, states, [scales[k] for k in range(len(order))], evidence, variances, bias, prior, sex
    )
