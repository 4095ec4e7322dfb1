"""Which clones earn their place: those that explain their cells better than private events could."""

import numpy as np
from scipy.spatial.distance import squareform

from karyoflow.alleles.haplotypes import neutral_shift
from karyoflow.alleles.scores import CloneAlleles
from karyoflow.copynumber.events import end_costs
from karyoflow.copynumber.profiles import Profiles
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY
from karyoflow.model.thresholds import MIN_CELLS, ROUNDS, WINDOW_BP
from karyoflow.segment.breakpoints import min_event_bins
from karyoflow.segment.costs import CLONE_COST, STEP_COST

MIN_CHANGE = 0.65  # Levels that differ by less of a copy differ by a wave.
MAX_CELL_EVIDENCE = 600.0  # A much larger log-likelihood ratio would underflow.


def fit_shares(likelihood: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, float]:
    """The clones' shares by expectation-maximisation from (cells, clones), and the log-likelihood."""
    for _ in range(ROUNDS):
        shares = shares * ((1 / (likelihood @ shares)) @ likelihood) / len(likelihood) + TINY
    return shares, float(np.log(likelihood @ shares).sum())


def relative_likelihood(scores: np.ndarray) -> np.ndarray:
    return np.exp((scores - scores.max(1, keepdims=True)).clip(-MAX_CELL_EVIDENCE))


def posterior(scores: np.ndarray) -> np.ndarray:
    """Of (cells, clones), under fitted shares of the clones."""
    likelihood = relative_likelihood(scores)
    joint = likelihood * fit_shares(likelihood, np.ones(scores.shape[1]))[0]
    return joint / joint.sum(1, keepdims=True)


def likelihood_gains(scores: np.ndarray) -> np.ndarray:
    """How much the mixture's log-likelihood would fall without each clone."""
    likelihood = relative_likelihood(scores)
    shares, with_all = fit_shares(likelihood, np.ones(scores.shape[1]))
    without = (fit_shares(np.delete(likelihood, k, 1), np.delete(shares, k))[1] for k in range(len(shares)))
    return with_all - np.fromiter(without, float)


def event_costs(change: np.ndarray, segments: Segments, rate: float) -> np.ndarray:
    """The cost of the events in each row of `change`, (rows, segments). A bin or two makes none."""
    ends = end_costs(segments, WINDOW_BP) - np.log(rate) / 2  # One cell places an end no better.
    row, first = np.nonzero(segments.opens_contig | (change != np.roll(change, 1, axis=1)))
    following = np.roll(first, -1)  # After the last run of a row, this is the first segment again.
    stop = np.where(following > first, segments.starts[following], len(segments.grid))
    is_event = (stop - segments.starts[first] >= min_event_bins(segments.grid)) & (change[row, first] != 0)
    return np.bincount(row, (ends[first] + ends[following]) * is_event, len(change)).astype(float)


def difference_costs(
    profiles: Profiles,
    levels: np.ndarray,
    variable: np.ndarray,
    alleles: CloneAlleles | None,
    rate: float = 1,
) -> np.ndarray:
    """The cost of the events between every two clones, (clones, clones), if one expects `rate` events.

    Variable amplicons do not count. A doubling of the genome is one event, although it changes every segment.
    """

    def costs_between(lower: np.ndarray, higher: np.ndarray, multiple: int) -> np.ndarray:
        is_clear = ~variable & (np.abs(multiple * levels[lower] - levels[higher]) > MIN_CHANGE)
        change = multiple * profiles.states[lower] - profiles.states[higher]
        costs = event_costs(change * is_clear, profiles.segments, rate)
        if alleles:
            copies = alleles.singles[1:].swapaxes(0, 1)
            shift = neutral_shift(multiple * copies[:, lower] - copies[:, higher])
            costs += event_costs(shift, alleles.stretches, rate)
        return costs

    ploidy, (a, b) = profiles.ploidy, np.triu_indices(len(profiles), 1)
    lower, higher = np.where(ploidy[a] <= ploidy[b], [a, b], [b, a])
    costs, may_double = costs_between(lower, higher, 1), ploidy[higher] > np.sqrt(2) * ploidy[lower]
    doubled = 2 * STEP_COST + costs_between(lower[may_double], higher[may_double], 2)
    costs[may_double] = np.minimum(costs[may_double], doubled)
    return squareform(costs)


def through_relatives(scores: np.ndarray, private_costs: np.ndarray) -> np.ndarray:
    """`scores`, given that a cell of any clone may have come to resemble another by private events."""
    return np.array([(scores - costs).max(1) for costs in private_costs]).T


def links(costs: np.ndarray) -> np.ndarray:
    """Whether each clone is the only one on the way between some two others. It adds no event to the tree."""
    via = costs[:, :, None] + costs[:, None, :]  # (clone, from, to)
    is_between = np.isclose(via, costs) & (costs[:, :, None] > 0) & (costs[:, None, :] > 0)
    return (is_between & (is_between.sum(axis=0) == 1)).any(axis=(1, 2))


def supported_clones(scores: np.ndarray, costs: np.ndarray, wanted: int | None) -> np.ndarray:
    """The clones that remain of (cells, clones) when the unsupported are removed, the smallest first.

    A clone pays for the events that it adds to the tree. It also pays for those that part it from its
    nearest, or the `CLONE_COST` if that is more, since the likest cells of any clone share some by chance.
    Given the number `wanted`, removal stops there, unless clones are empty or alike.
    """
    kept = np.arange(len(costs))
    while len(kept) > 1:
        sizes = np.bincount(posterior(scores[:, kept]).argmax(1), minlength=len(kept))
        between = costs[np.ix_(kept, kept)]
        nearest = np.sort(between)[:, 1].clip(max=MAX_CELL_EVIDENCE)
        if (is_void := (sizes == 0) | (nearest == 0)).any():
            kept = np.delete(kept, np.where(is_void, sizes, np.inf).argmin())
            continue
        price = nearest * ~links(between) + np.maximum(nearest, CLONE_COST)
        surplus = likelihood_gains(scores[:, kept]) - price
        is_weak = (surplus < 0) | (sizes < MIN_CELLS)
        if len(kept) <= (wanted or 0) or not (wanted or is_weak.any()):
            break
        kept = np.delete(
            kept, np.where(is_weak, sizes, np.inf).argmin() if is_weak.any() else surplus.argmin()
        )
    return kept
