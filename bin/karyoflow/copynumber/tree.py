"""The clones' tree, rooted at the normal genome, with the events on its branches."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from scipy.special import expit

from karyoflow.copynumber.events import Event, intervals
from karyoflow.copynumber.normal import weighted_median
from karyoflow.copynumber.profiles import Profiles
from karyoflow.copynumber.states import BREAKPOINT_COST, log_likelihood

DOUBLED_PLOIDY = 2.9  # tumours above this have nearly all doubled their genome


@dataclass(eq=False)
class Node:
    states: np.ndarray  # (segments,)
    doubled: bool  # at or above this node
    clones: list[int]  # at or below it
    children: list["Node"] = field(default_factory=list)

    def in_frame_of(self, other: "Node") -> np.ndarray:
        """These states as they would be with the other node's doubling, or lack of it."""
        return self.states * 2.0 ** (other.doubled - self.doubled)

    def branches(self) -> Iterator[tuple["Node", "Node"]]:
        """Every (parent, child) below this node, parents first."""
        for child in self.children:
            yield self, child
            yield from child.branches()


def shared_steps(a: Node, b: Node, profiles: Profiles) -> int:
    """The breakpoints of the same sign, and the doubling, that two nodes have and the normal genome lacks."""
    signs = []
    for node in (a, b):
        change = node.states - profiles.normal * (1 + node.doubled)
        signs.append(np.sign(np.where(profiles.segments.opens_contig, change, np.diff(change, prepend=0))))
    return int(((signs[0] == signs[1]) & (signs[0] != 0)).sum()) + (a.doubled and b.doubled)


def place_between(node: Node, parent: Node) -> None:
    """Give an ancestor the median of its neighbours' states, which needs the fewest changes."""
    above = parent.in_frame_of(node)
    median = np.median([above, *(child.in_frame_of(node) for child in node.children)], axis=0)
    whole = np.where(median > above, np.floor(median), np.ceil(median))
    lost_for_good = (whole == 0) & np.any([child.states > 0 for child in node.children], axis=0)
    node.states = np.where(lost_for_good, np.minimum(above, 1), whole).astype(int)


def build_tree(profiles: Profiles) -> Node:
    """Join the clones that share most, then infer their ancestors. The root is the normal genome."""
    root = Node(profiles.normal, False, list(range(len(profiles))))
    nodes = [
        Node(states, bool(ploidy > DOUBLED_PLOIDY), [k])
        for k, (states, ploidy) in enumerate(zip(profiles.states, profiles.ploidy, strict=True))
    ]
    while len(nodes) > 1:
        a, b = max(combinations(nodes, 2), key=lambda pair: shared_steps(*pair, profiles))
        ancestor = Node(a.states, a.doubled and b.doubled, sorted(a.clones + b.clones), [a, b])
        place_between(ancestor, root)
        nodes = [node for node in nodes if node not in (a, b)] + [ancestor]
    root.children = nodes
    for _ in range(3):
        for parent, node in root.branches():
            if node.children:
                place_between(node, parent)
    collapse(root)
    return root


def collapse(parent: Node) -> None:
    """Remove the ancestors below `parent` that nothing separates from the node above them."""
    children = []
    for node in parent.children:
        collapse(node)
        same = node.doubled == parent.doubled and (node.states == parent.states).all()
        children += node.children if same and node.children else [node]
    parent.children = children


def branch_events(parent: Node, node: Node, profiles: Profiles) -> list[Event]:
    """What changed on a branch, after any doubling, with the confidence that the clones below lend it."""
    change = node.states - parent.in_frame_of(node).astype(int)
    runs = profiles.segments.runs(node.states)
    deepest = np.repeat(np.minimum.reduceat(change, runs), np.diff(runs, append=len(change)))
    change = np.where((node.states == 0) & (change < 0), deepest, change)  # one deletion, whatever it took
    edges = np.r_[profiles.segments.starts, len(profiles.segments.grid)]
    events = []
    for first, last, step in intervals(change, profiles.segments.opens_contig, profiles.segments.lengths):
        below = np.s_[node.clones, first:last]
        counts, states, variance = (
            profiles.evidence[below],
            profiles.states[below],
            profiles.bias_variance[below],
        )
        odds = log_likelihood(counts, states, variance) - log_likelihood(counts, states - step, variance)
        copy_number = int(weighted_median(node.states[first:last], profiles.segments.lengths[first:last]))
        events.append(
            Event(
                edges[first], edges[last], step, copy_number, float(expit(odds.sum() - 2 * BREAKPOINT_COST))
            )
        )
    return events
