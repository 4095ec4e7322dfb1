"""The binary tree on which ordered characters change least: Wagner parsimony, by pruning and regrafting.

The search hangs the tree from its first leaf, so that the root can move as any other leaf does.
"""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

Range = np.ndarray  # (2, characters) the least and the greatest of the best values


def joined(a: Range, b: Range) -> Range:
    """The overlap of two ranges, or the gap between them."""
    low, high = np.maximum(a[0], b[0]), np.minimum(a[1], b[1])
    return np.array([np.minimum(low, high), np.maximum(low, high)])


@dataclass
class Topology:
    values: np.ndarray  # (leaves, 2, characters) their ranges
    weights: np.ndarray  # (characters,)
    children: dict[int, list[int]] = field(default_factory=lambda: {0: [1]})

    def branches(self, top: int = 0) -> list[tuple[int, int]]:
        """Every (parent, child) below `top`, parents first."""
        found = [(top, child) for child in self.children.get(top, [])]
        for _, node in found:
            found += [(node, child) for child in self.children.get(node, [])]
        return found

    def ranges_below(self, top: int) -> dict[int, Range]:
        """For `top` and each node below it, as its own descendants would have it."""
        below: dict[int, Range] = {}
        for node in reversed([top, *(child for _, child in self.branches(top))]):
            if node < len(self.values):
                below[node] = self.values[node]
            else:
                below[node] = joined(*(below[child] for child in self.children[node]))
        return below

    def grafting_costs(self, subtree: int) -> dict[tuple[int, int], float]:
        """How much longer the tree becomes with a detached `subtree` on each branch."""
        below, (low, high) = self.ranges_below(0), self.ranges_below(subtree)[subtree]
        above, costs = {0: below[0]}, {}
        for parent, node in self.branches():
            sisters = [below[other] for other in self.children[parent] if other != node]
            above[node] = joined(above[parent], *sisters) if sisters else above[parent]
            least, greatest = joined(above[node], below[node])
            costs[parent, node] = float(np.maximum(low - greatest, least - high).clip(0) @ self.weights)
        return costs

    def graft(self, subtree: int, branch: tuple[int, int], fork: int) -> None:
        parent, node = branch
        self.children[parent][self.children[parent].index(node)] = fork
        self.children[fork] = [node, subtree]

    def regraft(self, subtree: int) -> bool:
        """Move `subtree` to where the tree is shortest. Whether that is anywhere new."""
        parents = {node: parent for parent, node in self.branches()}
        if not (fork := parents[subtree]):
            return False
        (sister,) = set(self.children.pop(fork)) - {subtree}
        siblings = self.children[parents[fork]]
        siblings[siblings.index(fork)] = sister
        costs, home = self.grafting_costs(subtree), (parents[fork], sister)
        best = min(costs, key=lambda branch: (costs[branch], branch != home))
        self.graft(subtree, best, fork)
        return best != home


def parsimonious_joins(values: np.ndarray, weights: np.ndarray) -> list[list[int]]:
    """The pairs that are joined in turn, in the tree whose root is the last row of `values`.

    The other rows are numbered from 0, and each join takes the next number.
    """
    varies = (values != values[0]).any(axis=(0, 1))
    tree, root = Topology(values[..., varies], weights[varies]), len(values) - 1
    for leaf in range(2, len(values)):
        costs = tree.grafting_costs(leaf)
        tree.graft(leaf, min(costs, key=costs.__getitem__), fork=root + leaf - 1)
    while sum(tree.regraft(node) for node in range(1, 2 * root)):
        pass

    neighbours, joins = defaultdict(list), []
    for parent, node in tree.branches():
        neighbours[parent].append(node)
        neighbours[node].append(parent)

    def number(node: int, towards_root: int) -> int:
        if node < root:
            return node
        joins.append([number(child, node) for child in neighbours[node] if child != towards_root])
        return root + len(joins) - 1

    number(neighbours[root][0], root)
    return joins
