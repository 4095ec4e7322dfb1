"""The clones' tree, rooted at the normal genome, with the events on its branches."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from karyoflow.copynumber.characters import TIE_BREAK, characters
from karyoflow.copynumber.doubling import doubled_clones
from karyoflow.copynumber.events import end_costs
from karyoflow.copynumber.parsimony import joined, parsimonious_joins
from karyoflow.copynumber.profiles import Profiles
from karyoflow.genome.segments import Segments
from karyoflow.model.thresholds import ROUNDS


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


def place_by_segment(root: Node) -> None:
    """Give the ancestors the states that change the fewest copies in each segment, and as late as can be."""
    ranges: dict[Node, np.ndarray] = {}
    for _, node in reversed(list(root.branches())):
        below = [ranges[child] / (1 + child.doubled - node.doubled) for child in node.children]
        ranges[node] = joined(*below) if below else np.array([node.states, node.states])
    for parent, node in root.branches():
        node.states = np.rint(parent.in_frame_of(node).clip(*ranges[node])).astype(int)


def place_between(node: Node, parent: Node, segments: Segments) -> None:
    """Give an ancestor the states that leave the likeliest breakpoints on the branches around it."""
    opens_contig, ends = segments.opens_contig, end_costs(segments, segments.grid.bin_bp)
    around = np.array([other.in_frame_of(node) for other in (parent, *node.children)])
    median = np.median(around, axis=0)
    offered = np.rint(np.vstack([around, median - 1, median, median + 1])).clip(0).T  # (segments, options)
    change = offered[:, :, None] - around.T[:, None]  # (segments, options, neighbours)
    cost = TIE_BREAK * (np.abs(change).sum(2) + TIE_BREAK * np.abs(change[..., 0]))  # The latest change wins.
    cost[(offered == 0) & (around[1:].max(0) > 0)[:, None]] = np.inf  # What is lost stays lost.
    cost += (change != 0).sum(2) * (opens_contig.astype(int) + np.roll(opens_contig, -1))[:, None]
    steps = (change[1:, :, None] != change[:-1, None]).sum(3) * (~opens_contig * ends / ends[0])[
        1:, None, None
    ]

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
    """The most parsimonious tree that is found, with its ancestors' states. The root is the normal genome."""
    root = Node(profiles.normal, False, list(range(len(profiles))))
    nodes = leaves(profiles)
    for pair in parsimonious_joins(*characters(profiles)):
        a, b = (nodes[place] for place in pair)
        ancestor = Node(a.states, a.doubled and b.doubled, sorted(a.clones + b.clones), [a, b])
        nodes.append(ancestor)
    root.children = nodes[-1:]
    place_by_segment(root)
    for _ in range(ROUNDS):
        for parent, node in root.branches():
            if node.children:
                place_between(node, parent, profiles.segments)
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
