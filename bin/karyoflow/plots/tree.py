"""The clone tree, beside the bands of a heatmap."""

from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from karyoflow.plots.rows import Rows
from karyoflow.plots.style import INK, MUTED, STATE_COLOURS
from karyoflow.readout.evidence import count_of
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import Clade, clone_tree

MIN_LABELLED_BRANCH = 0.08  # A smaller share of the tree's depth has no room for a number.


class Branch(NamedTuple):
    node: Clade  # the one that it leads to
    left: float
    right: float
    y: float


def draw_tree(ax: Axes, sample: Sample, rows: Rows) -> None:
    """Branches are as long as their number of events, and a diamond marks a doubling."""
    bands = {group.name: centre for group, centre in zip(rows.groups, rows.centres, strict=True)}
    branches: list[Branch] = []
    root, aneuploid = clone_tree(sample), below_trunk(sample)

    def place(node: Clade, x: float) -> float:
        """Lay out the branches below a node at `x`, and return its y."""
        children = [child for child in node.children if bands.keys() & child.leaves()]
        if not children:
            return bands.get(node.name, 0)
        ends = [x + drawn_length(child, aneuploid) for child in children]
        ys = list(map(place, children, ends, strict=True))
        branches.extend(map(Branch, children, [x] * len(ys), ends, ys, strict=True))
        ax.plot([x, x], [min(ys), max(ys)], color=INK, linewidth=0.8, clip_on=False)
        return (min(ys) + max(ys)) / 2

    root_y = place(root, 0)
    depth = max([1, *(branch.right for branch in branches)])
    for branch in branches:
        _draw_branch(ax, branch, depth)
    ax.plot(0, root_y, "o", color=INK, markerfacecolor="white", markersize=5, clip_on=False)
    ax.set_xlim(-0.02 * depth, 1.02 * depth)
    _draw_scale(ax, depth)


def below_trunk(sample: Sample) -> set[str]:
    """The aneuploid clones or, if there is none, all."""
    clones = sample.uns["clones"]
    return set(clones["clone"][~clones["is_euploid"]]) or set(sample.clones)


def drawn_length(node: Clade, aneuploid: set[str]) -> float:
    """A branch's events, unless it is on the trunk and so long that it would crowd out the subclones."""

    def is_trunk(clade: Clade) -> bool:
        return bool(clade.children) and aneuploid <= set(clade.leaves())

    def crown(clade: Clade) -> int:
        return max(
            (crown(child) + child.events * (not is_trunk(child)) for child in clade.children), default=0
        )

    return crown(node) / 2 if is_trunk(node) and node.events > 2 * crown(node) > 0 else node.events


def _draw_branch(ax: Axes, branch: Branch, depth: float) -> None:
    node, left, right, y = branch
    write = partial(ax.annotate, textcoords="offset points", ha="center", size=6.5)
    ax.plot([left, right], [y, y], color=INK, linewidth=0.8)
    if not node.children:
        ax.plot([right, depth], [y, y], ":", color=MUTED, linewidth=0.6)
    if is_shortened := right - left < node.events:
        gap = {"facecolor": "white", "linewidth": 0, "pad": 0}
        write("//", (left + (right - left) / (2 + 2 * node.doubled), y), (0, 0), va="center", bbox=gap)
    if is_shortened or right - left > MIN_LABELLED_BRANCH * depth:
        write(str(node.events), ((left + right) / 2, y), (0, 5 if node.doubled or is_shortened else 2.5))
    if node.doubled:
        ax.plot((left + right) / 2, y, "D", color=STATE_COLOURS[6], markersize=3.5)


def _draw_scale(ax: Axes, depth: float) -> None:
    events = round(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]).tick_values(0, depth)[1]) or 1
    ax.set_xticks([0, events], ["", ""])
    ax.spines["bottom"].set(visible=True, bounds=(0, events), position=("outward", 6), color=INK)
    ax.tick_params(axis="x", length=2, width=0.6)
    ax.set_xlabel(count_of(events, "event"), loc="left", size=7, labelpad=0)
