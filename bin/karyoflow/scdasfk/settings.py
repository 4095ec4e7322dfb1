"""Sizes, schedule and ablations of scDASFK."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults suit a few dozen features per cell, such as principal components."""

    feedback: bool = True  # False is the paper's variant AF
    attention: bool = True  # False is SA
    comparative: bool = True  # False is CL

    # When the number of clusters is not given: the least distance between two centres, as a share of the
    # radius of all cells. At 0, every group that a gap sets apart is a cluster.
    resolution: float = 0.0

    # Rescale and rotate the features, and start from a network that preserves their distances.
    isometric: bool = True
    width: int = 64  # of the latent space; even, for the two heads
    rounds: int = 10
    epoch_cells: int | None = 256  # an epoch visits no more cells than this
    batch_cells: int = 128
    rate: float = 3e-4


PAPER = Settings(isometric=False, width=1000, rounds=50, epoch_cells=None, rate=1e-4)
