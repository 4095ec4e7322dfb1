"""The clone tree, beside the bands of a heatmap."""

from matplotlib.axes import Axes

from karyoflow.plots.rows import Rows
from karyoflow.plots.style import INK, STATE_COLOURS
from karyoflow.readout.tree import Clade

MIN_LABELLED_BRANCH = 0.11  # A smaller share of the tree's depth has no room for a number.


def draw_tree(ax: Axes, root: Clade, rows: Rows) -> None:
    """Leaves line up with their bands. Numbers count a branch's events, and a diamond marks a doubling."""
    bands = {group.name: centre for group, centre in zip(rows.groups, rows.centres, strict=True)}
    branches: list[tuple[Clade, float, float, float]] = []  # the node it leads to, left, right, y

    def place(node: Clade) -> tuple[float, float]:
        tips = [(child, *place(child)) for child in node.children if bands.keys() & child.leaves()]
        if not tips:
            return 0, bands.get(node.name, 0)
        _, xs, ys = zip(*tips, strict=True)
        ax.plot([min(xs) - 1] * 2, [min(ys), max(ys)], color=INK, linewidth=0.8)
        branches.extend((child, min(xs) - 1, x, y) for child, x, y in tips)
        return min(xs) - 1, (min(ys) + max(ys)) / 2

    root_x, root_y = place(root)
    for node, left, right, y in branches:
        middle, above = ((left + right) / 2, y), (0, 4.5 if node.doubled else 2.5)
        ax.plot([left, right], [y, y], color=INK, linewidth=0.8)
        if right - left > MIN_LABELLED_BRANCH * -root_x:
            ax.annotate(str(node.events), middle, above, textcoords="offset points", ha="center", size=6.5)
        if node.doubled:
            ax.plot(*middle, "D", color=STATE_COLOURS[6], markersize=3.5)
    ax.plot(root_x, root_y, "o", color=INK, markerfacecolor="white", markersize=5, clip_on=False)
