"""The denoising and the clustering network of scDASFK, each with its loss."""

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss, normalize

from karyoflow.scdasfk.fuzzy import adaptive_weight
from karyoflow.scdasfk.layers import DROPOUT, UniformNoise, ViewAttention, identity_layer
from karyoflow.scdasfk.settings import Settings


def cosines(rows: Tensor) -> Tensor:
    """The cosine between every two cells of a batch, (cells, cells)."""
    directions = normalize(rows, dim=1)
    return directions @ directions.T


class DenoisingNetwork(nn.Module):
    """An autoencoder that sees each batch clean and with noise."""

    def __init__(self, n_features: int, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        width, isometric = settings.width, settings.isometric
        self.corrupt = nn.Sequential(UniformNoise(isometric), nn.Dropout(DROPOUT))
        self.encoder = nn.Sequential(
            identity_layer(n_features, width, isometric), identity_layer(width, width, isometric)
        )
        self.decoder = identity_layer(width, n_features, isometric)

    def forward(self, features: Tensor) -> Tensor:
        return self.encoder(features)

    def loss(self, features: Tensor, membership: Tensor) -> Tensor:
        """For a batch of `features`, (cells, features), and its `membership`, (cells, clusters)."""
        noisy = self.encoder(self.corrupt(features))
        similarity = cosines(self.encoder(features))
        loss = mse_loss(self.decoder(noisy), features)
        if self.settings.comparative:
            loss = loss + mse_loss(cosines(noisy), similarity)
        if self.settings.feedback:
            loss = loss + mse_loss(cosines(membership), similarity)
        return loss


class ClusteringNetwork(nn.Module):
    """Makes three views of a cell's latent vector, lets them attend to each other, and adds them up."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        width, isometric = settings.width, settings.isometric
        self.second_view = nn.Sequential(UniformNoise(isometric), identity_layer(width, width, isometric))
        self.third_view = nn.Sequential(identity_layer(width, width, isometric), nn.Dropout(DROPOUT))
        self.attention = ViewAttention(width, isometric) if settings.attention else nn.Identity()

    def forward(self, latent: Tensor) -> Tensor:
        second = self.second_view(latent)
        return self.attention(torch.stack([latent, second, self.third_view(second)], dim=1)).sum(1)

    def loss(self, latent: Tensor, membership: Tensor, centres: Tensor) -> Tensor:
        """The fuzzy k-means loss of a batch, with memberships, weights and centres held fixed."""
        squares = (self(latent)[:, None] - centres).square().sum(2)
        return (adaptive_weight(squares.detach().sqrt()) * membership * squares).sum(1).mean()
