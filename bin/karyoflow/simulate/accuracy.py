"""Calls against the truth: copy number, focal events, clones and their tree."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from karyoflow.genome.bins import changes
from karyoflow.genome.segments import FOCAL_BP
from karyoflow.simulate.truth import Truth

PLOIDY_TOLERANCE = 0.1
MIN_JACCARD = 0.7  # A called clone that overlaps a true one this well has found it.


class Focal(NamedTuple):
    first: int  # bin
    last: int  # one past the final bin
    sign: int

    def matches(self, other: Focal) -> bool:
        overlap = min(self.last, other.last) - max(self.first, other.first)
        return self.sign == other.sign and 2 * overlap >= max(
            self.last - self.first, other.last - other.first
        )


def focal_events(states: np.ndarray, opens_contig: np.ndarray, end: np.ndarray) -> list[Focal]:
    """One cell's short peaks and troughs."""
    starts = changes(states, opens_contig)
    steps = np.sign(np.diff(states[starts])) * ~opens_contig[starts[1:]]
    first, last = starts[1:-1], starts[2:]
    is_focal = (steps[:-1] * steps[1:] < 0) & (end[last - 1] - end[first] < FOCAL_BP)
    return list(map(Focal, first[is_focal], last[is_focal], steps[:-1][is_focal], strict=True))


def has_right_ploidy(called: np.ndarray, true: np.ndarray) -> np.ndarray:
    """For each row of two arrays of (cells, bins)."""
    return np.abs(called.mean(1) / true.mean(1) - 1) < PLOIDY_TOLERANCE


def state_figures(called: np.ndarray, truth: Truth) -> dict[str, float]:
    """`called` has the shape of `truth.state`."""
    opens_contig = np.r_[True, truth.chrom[1:] != truth.chrom[:-1]]
    n_true = n_called = n_matched = 0
    for pair in zip(truth.state, called, strict=True):
        true, ours = (focal_events(states, opens_contig, truth.end) for states in pair)
        n_true, n_called = n_true + len(true), n_called + len(ours)
        n_matched += sum(any(map(event.matches, true)) for event in ours)
    return {
        "states_right": np.mean(called == truth.state),
        "ploidies_right": has_right_ploidy(called, truth.state).mean(),
        "focal_f1": 2 * n_matched / (n_true + n_called) if n_true else np.nan,
        "false_focal_per_cell": (n_called - n_matched) / len(called),
    }


def found_clones(called: pd.Series, true: np.ndarray) -> dict[int, str]:
    """The called clone that stands for each true one, if any does."""
    shared = pd.crosstab(true, called.to_numpy())
    either = np.bincount(true)[shared.index, None] + shared.sum().to_numpy() - shared
    return {clone: row.idxmax() for clone, row in (shared / either).iterrows() if row.max() >= MIN_JACCARD}


def triplets_right(found: dict[int, str], parent: np.ndarray, tree: pd.DataFrame) -> float:
    """Of three tumour clones of which two are the closer relatives, how often the tree names those two."""

    def ancestors(node: object, parents: dict) -> set:
        return {node, *ancestors(parents[node], parents)} if node in parents else set()

    def relatives(lineages: list[set]) -> int | None:
        depths = [len(a & b) for a, b in combinations(lineages, 2)]
        return depths.index(max(depths)) if len(set(depths)) > 1 else None

    true_parents, our_parents = dict(enumerate(parent)), dict(zip(tree["node"], tree["parent"], strict=True))
    pairs = [(ancestors(k, true_parents), ancestors(name, our_parents)) for k, name in found.items() if k]
    verdicts = [
        [relatives(list(side)) for side in zip(*three, strict=True)] for three in combinations(pairs, 3)
    ]
    resolved = [true == ours for true, ours in verdicts if true is not None]
    return float(np.mean(resolved)) if resolved else np.nan
