"""Adaptive fuzzy k-means. Its loss is quadratic near a centre and linear beyond, so outliers pull little."""

import torch
from torch import Tensor

SIGMA = 0.01  # The loss turns linear at this distance, the paper's best.


def distances(embedding: Tensor, centres: Tensor) -> Tensor:
    """Euclidean distance of each cell to each centre, (cells, clusters)."""
    return torch.cdist(embedding, centres, compute_mode="donot_use_mm_for_euclid_dist")


def adaptive_loss(distance: Tensor) -> Tensor:
    return (1 + SIGMA) * distance**2 / (distance + SIGMA)


def adaptive_weight(distance: Tensor) -> Tensor:
    """The weight under which squared distances have the gradient of `adaptive_loss`, up to a factor of 2."""
    return (1 + SIGMA) * (distance + 2 * SIGMA) / (distance + SIGMA) ** 2


def weighted_centres(embedding: Tensor, weights: Tensor) -> Tensor:
    """The mean of the cells under each column of `weights`, (cells, clusters)."""
    return weights.T @ embedding / weights.sum(0).clamp_min(torch.finfo(weights.dtype).tiny)[:, None]


def update(embedding: Tensor, membership: Tensor) -> tuple[Tensor, Tensor]:
    """New centres, (clusters, width), and memberships, (cells, clusters).

    The step starts from the old memberships, not the old centres, because the embedding has moved since.
    """
    distance = distances(embedding, weighted_centres(embedding, membership))
    centres = weighted_centres(embedding, adaptive_weight(distance) * membership)
    return centres, torch.softmax(-adaptive_loss(distances(embedding, centres)), dim=1)
