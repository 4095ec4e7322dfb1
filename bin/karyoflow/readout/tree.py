"""The clone tree as nested nodes."""

from collections.abc import Collection
from dataclasses import dataclass, field

from karyoflow.readout.sample import Sample


@dataclass
class Clade:
    name: str
    events: int  # on the branch that leads here
    doubled: bool
    children: list[Clade] = field(default_factory=list)

    def leaves(self) -> list[str]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self.name]

    def depths(self) -> dict[str, int]:
        """The number of events from this node down to each leaf."""
        below = {
            leaf: child.events + depth for child in self.children for leaf, depth in child.depths().items()
        }
        return below or {self.name: 0}


def clone_tree(sample: Sample) -> Clade:
    """The root, which is the normal genome. Among siblings, small clades and few events come first."""
    table = sample.uns["tree"]
    nodes = {row.node: Clade(row.node, int(row.events), bool(row.doubled)) for row in table.itertuples()}
    for row in table.iloc[1:].itertuples():
        nodes[row.parent].children.append(nodes[row.node])
    for node in nodes.values():
        node.children.sort(key=lambda child: (len(child.leaves()), child.events))
    return nodes[table["node"].iloc[0]]


def nearest_without(sample: Sample, clone: str, carriers: Collection[str]) -> str:
    """The closest relative of `clone` that is none of `carriers`, or an empty name.

    It is in the smallest clade around `clone` that has one. Of several there, it is the fewest events away,
    and then the largest.
    """
    clade, nearest = clone_tree(sample), ""
    while clade.children:
        depths = clade.depths()
        others = [other for other in sample.clones if other in depths and other not in {clone, *carriers}]
        nearest = min(others, key=depths.__getitem__, default=nearest)
        clade = next(child for child in clade.children if clone in child.leaves())
    return nearest
