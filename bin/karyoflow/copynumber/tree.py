"""The clones' tree, rooted at the normal genome, with the events on its branches."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from scipy.special import expit

from karyoflow.copynumber.doubling import doubled_clones
from karyoflow.copynumber.events import Event, intervals
from karyoflow.copynumber.profiles import Profiles
from karyoflow.copynumber.states import BREAKPOINT_COST, state_misfit
from karyoflow.model.coverage import weighted_median

TIE_BREAK = 0.01  # of a breakpoint per copy changed: among equals, the fewest copies, and the latest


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


def place_between(node: Node, parent: Node, opens_contig: np.ndarray) -> None:
    """Give an ancestor the states that leave the fewest breakpoints on the branches around it."""
    around = np.array([other.in_frame_of(node) for other in (parent, *node.children)])
    median = np.median(around, axis=0)
    offered = np.rint(np.vstack([around, median - 1, median, median + 1])).clip(0).T  # (segments, options)
    change = offered[:, :, None] - around.T[:, None]  # (segments, options, neighbours)
    cost = TIE_BREAK * (np.abs(change).sum(2) + np.abs(change[..., 0]) / 4)
    cost += (offered == 0) * (around[1:].max(0) > 0)[:, None] * len(around) ** 2  # what is lost stays lost
    cost += (change != 0).sum(2) * (opens_contig.astype(int) + np.roll(opens_contig, -1))[:, None]
    steps = (change[1:, :, None] != change[:-1, None]).sum(3) * ~opens_contig[1:, None, None]

    total, came_from = cost[0], []
    for own_cost, step_cost in zip(cost[1:], steps, strict=True):
        came_from.append((total + step_cost).argmin(1))
        total = (total + step_cost).min(1) + own_cost
    path = [total.argmin()]
    for previous in reversed(came_from):
        path.append(previous[path[-1]])
    node.states = offered[np.arange(len(offered)), path[::-1]].astype(int)


def leaves(profiles: Profiles) -> list[Node]:
    doubled = doubled_clones(profiles).tolist()
    return [Node(states, doubled[clone], [clone]) for clone, states in enumerate(profiles.states)]


def build_tree(profiles: Profiles) -> Node:
    """Join the clones that share most, then infer their ancestors. The root is the normal genome."""
    root = Node(profiles.normal, False, list(range(len(profiles))))
    nodes = leaves(profiles)
    while len(nodes) > 1:
        a, b = max(combinations(nodes, 2), key=lambda pair: shared_steps(pair[0], pair[1], profiles))
        ancestor = Node(a.states, a.doubled and b.doubled, sorted(a.clones + b.clones), [a, b])
        place_between(ancestor, root, profiles.segments.opens_contig)
        nodes = [node for node in nodes if node not in (a, b)] + [ancestor]
    root.children = nodes
    for _ in range(3):
        for parent, node in root.branches():
            if node.children:
                place_between(node, parent, profiles.segments.opens_contig)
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
    found = intervals(change, profiles.segments.opens_contig, profiles.segments.lengths)
    for first, last, step in found:
        below = np.s_[node.clones, first:last]
        counts, states, variance = (
            profiles.evidence[below],
            profiles.states[below],
            profiles.bias_variance[below],
        )
        lengths = profiles.segments.lengths[first:last]
        odds = state_misfit(counts, (states - step).clip(0), variance, lengths) - state_misfit(
            counts, states, variance, lengths
        )
        after = node.states.copy()
        for inner_first, inner_last, inner_step in found:
            if first <= inner_first and inner_last <= last and inner_last - inner_first < last - first:
                after[inner_first:inner_last] -= inner_step
        copy_number = max(int(weighted_median(after[first:last], lengths)), 0)
        events.append(
            Event(
                edges[first], edges[last], step, copy_number, float(expit(odds.sum() - 2 * BREAKPOINT_COST))
            )
        )
    return events
