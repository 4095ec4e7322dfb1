"""The clones' tree, rooted at the normal genome, with the events on its branches."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numba import njit

from karyoflow.alleles.paths import normal_haplotypes
from karyoflow.copynumber.broad_haplotypes import BroadHaplotypes
from karyoflow.copynumber.characters import TIE_BREAK, characters
from karyoflow.copynumber.doubling import doubled_clones
from karyoflow.copynumber.events import end_costs
from karyoflow.copynumber.parsimony import joined, parsimonious_joins
from karyoflow.copynumber.profiles import Profiles
from karyoflow.genome.segments import Segments
from karyoflow.model.thresholds import ROUNDS


@dataclass(eq=False)
class Node:
    copies: np.ndarray  # (1, segments) in total, or (2, segments) by haplotype
    doubled: bool  # at or above this node
    clones: list[int]  # at or below it
    children: list[Node] = field(default_factory=list)

    @property
    def states(self) -> np.ndarray:
        return self.copies.sum(0)

    def in_frame_of(self, other: Node) -> np.ndarray:
        """These copies as they would be with the other node's doubling, or lack of it."""
        return self.copies * 2.0 ** (other.doubled - self.doubled)

    def branches(self) -> Iterator[tuple[Node, Node]]:
        """Every (parent, child) below this node, parents first."""
        for child in self.children:
            yield self, child
            yield from child.branches()


def place_by_segment(root: Node) -> None:
    """Give the ancestors the states that change the fewest copies in each segment, and as late as can be."""
    ranges: dict[Node, np.ndarray] = {}
    for _, node in reversed(list(root.branches())):
        below = [ranges[child] / (1 + child.doubled - node.doubled) for child in node.children]
        ranges[node] = joined(*below) if below else np.array([node.copies, node.copies])
    for parent, node in root.branches():
        node.copies = np.rint(parent.in_frame_of(node).clip(*ranges[node])).astype(int)


def likeliest_between(around: np.ndarray, is_inherited: np.ndarray, segments: Segments) -> np.ndarray:
    """The copies of an ancestor that leave the likeliest breakpoints on the branches to its neighbours.

    `around` has those of its parent and then its children. `is_inherited` marks what any descendant has.
    """
    opens_contig, ends = segments.opens_contig, end_costs(segments, segments.grid.bin_bp)
    median = np.median(around, axis=0)
    offered = np.rint(np.vstack([around, median - 1, median, median + 1])).clip(0).T  # (segments, options)
    change = offered[:, :, None] - around.T[:, None]  # (segments, options, neighbours)
    cost = TIE_BREAK * (np.abs(change).sum(2) + TIE_BREAK * np.abs(change[..., 0]))  # The latest change wins.
    cost[(offered == 0) & is_inherited[:, None]] = np.inf  # What is lost stays lost.
    cost += (change != 0).sum(2) * (opens_contig.astype(int) + np.roll(opens_contig, -1))[:, None]
    steps = (change[1:, :, None] != change[:-1, None]).sum(3) * (~opens_contig * ends / ends[0])[
        1:, None, None
    ]

    return offered[np.arange(len(offered)), _cheapest_path(cost, steps)].astype(int)


@njit(cache=True)
def _cheapest_path(cost: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The Viterbi path through `cost`, (segments, options), with `steps`, (segments - 1, to, from)."""
    total, came_from = cost.copy(), np.zeros(cost.shape, np.int64)
    for segment in range(1, len(cost)):
        for option in range(cost.shape[1]):
            arrivals = total[segment - 1] + steps[segment - 1, option]
            came_from[segment, option] = best = arrivals.argmin()
            total[segment, option] += arrivals[best]
    path = np.full(len(cost), total[-1].argmin())
    for segment in range(len(cost) - 1, 0, -1):
        path[segment - 1] = came_from[segment, path[segment]]
    return path


def build_tree(profiles: Profiles, haplotypes: BroadHaplotypes | None) -> Node:
    """The most parsimonious tree that is found, with its ancestors' copies. The root is the normal genome."""
    copies, normal = profiles.states[:, None], profiles.normal[None]
    if haplotypes:
        copies = np.hstack([copies, haplotypes.copies[..., haplotypes.source]])
        normal = np.vstack([normal, normal_haplotypes(profiles.normal)])
    root = placed_tree(profiles, copies, normal)
    if haplotypes:
        root.copies = root.copies[1:]
        for _, node in root.branches():
            node.copies = (
                haplotypes.of_ancestor(node.copies, node.clones)
                if node.children
                else haplotypes.copies[node.clones[0]]
            )
    collapse(root)
    return root


def placed_tree(profiles: Profiles, copies: np.ndarray, normal: np.ndarray) -> Node:
    """The binary tree of (clones, layers, segments), in whose ancestors each layer is placed on its own."""
    root, doubled = Node(normal, False, list(range(len(profiles)))), doubled_clones(profiles).tolist()
    nodes = [Node(copies[clone], doubled[clone], [clone]) for clone in root.clones]
    layers = np.concatenate([copies, normal[None]]).swapaxes(0, 1)
    ranges, weights = zip(*(characters(profiles, layer) for layer in layers), strict=True)
    for pair in parsimonious_joins(np.dstack(ranges), np.concatenate(weights)):
        a, b = (nodes[place] for place in pair)
        nodes.append(Node(a.copies, a.doubled and b.doubled, sorted(a.clones + b.clones), [a, b]))
    root.children = nodes[-1:]
    place_by_segment(root)
    ancestors = [(parent, node) for parent, node in root.branches() if node.children]
    for parent, node in ancestors * ROUNDS:
        around = np.stack([other.in_frame_of(node) for other in (parent, *node.children)], axis=1)
        by_layer = zip(around, copies[node.clones].max(axis=0) > 0, strict=True)
        node.copies = np.array([likeliest_between(*layer, profiles.segments) for layer in by_layer])
    return root


def collapse(parent: Node) -> None:
    """Remove the ancestors below `parent` that nothing separates from the node above them."""
    children = []
    for node in parent.children:
        collapse(node)
        same = node.doubled == parent.doubled and np.array_equal(node.copies, parent.copies)
        children += node.children if same and node.children else [node]
    parent.children = children
