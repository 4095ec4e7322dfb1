"""The published autoencoder, whose encoder the default shares, and the losses of both.

A network takes observed and expected fragments, (cells, tokens), and returns each token's level and the
spread of its count.
"""

from contextlib import AbstractContextManager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from karyoflow.sctca.layers import EncoderLayer, ResidualBlock, convolution, upsampling
from karyoflow.sctca.settings import SctcaSettings

STRIDE = 8  # The stem and two layers shorten by this factor, so contigs start at its multiples.
TINY = 1e-6


def lay_out(contig: np.ndarray) -> tuple[Tensor, Tensor]:
    """Each token's position, and each position's contig or -1."""
    _, first, sizes = np.unique(contig, return_index=True, return_counts=True)
    room = (sizes + STRIDE - 1) // STRIDE * STRIDE + STRIDE
    position = np.arange(len(contig)) + np.repeat(room.cumsum() - room - first, sizes)
    laid_out = np.full(room.sum(), -1)
    laid_out[position] = contig
    return torch.from_numpy(position), torch.from_numpy(laid_out)


def mixed_precision(x: Tensor) -> AbstractContextManager:
    """bfloat16 where `x` is on a GPU that has it."""
    enabled = x.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(x.device.type, torch.bfloat16, enabled, cache_enabled=False)


class Network(nn.Module):
    """The hybrid encoder and the loss. A subclass adds a decoder."""

    position: Tensor
    token_at: Tensor

    def __init__(self, contig: np.ndarray, inputs: int, unit: float, settings: SctcaSettings) -> None:
        """`unit` is the count of a token at level 1, in which the Tobit and MSE losses are measured."""
        super().__init__()
        self.unit, self.settings = unit, settings
        position, self.contig = lay_out(contig)
        token_at = torch.full_like(self.contig, len(contig))
        token_at[position] = torch.arange(len(contig))
        self.register_buffer("position", position, persistent=False)
        self.register_buffer("token_at", token_at, persistent=False)

        channels, branches = settings.channels, (settings.tau, settings.transformer, settings.convolution)
        self.stem = nn.Sequential(convolution(inputs, channels, 7, self.contig, stride=2), nn.LeakyReLU())
        self.layers = nn.Sequential(
            EncoderLayer(channels, self.contig[::2], *branches),
            EncoderLayer(channels // 2, self.contig[::4], *branches),
        )
        self.to_latent = nn.Linear(channels // 4 * len(self.contig) // STRIDE, settings.latent)

    def with_gaps(self, values: Tensor) -> Tensor:
        """(cells, channels, tokens) to (cells, channels, positions)."""
        return functional.pad(values, (0, 1)).index_select(2, self.token_at)

    def without_gaps(self, values: Tensor) -> Tensor:
        return values.float().index_select(2, self.position)

    def without_gates(self, observed: Tensor, expected: Tensor) -> tuple[Tensor, Tensor]:
        """As `forward`, with no cell let follow its own counts."""
        return self(observed, expected)

    def loss(self, level: Tensor, spread: Tensor, observed: Tensor, expected: Tensor) -> Tensor:
        """Of each cell. A token in which nothing is expected does not count."""
        count, mean = self.unit * observed / (expected + TINY), self.unit * level
        if self.settings.loss == "poisson":
            terms = level * expected - observed * level.log()
        elif self.settings.loss == "mse":
            terms = (count - mean) ** 2
        else:
            seen = 0.5 * ((count - mean) / spread) ** 2 + spread.log()
            terms = torch.where(count > 0, seen, -torch.special.log_ndtr(-mean / spread))
        return (terms * (expected > TINY)).mean(1)


class PublishedNetwork(Network):
    """Convolutions decode the latent."""

    def __init__(self, contig: np.ndarray, unit: float, settings: SctcaSettings) -> None:
        super().__init__(contig, 1, unit, settings)
        channels = settings.channels // 4
        self.decoder = nn.Sequential(
            nn.Linear(settings.latent, self.to_latent.in_features),
            nn.LeakyReLU(),
            nn.Unflatten(1, (channels, -1)),
            ResidualBlock(channels, self.contig[::8]),
            upsampling(channels, 2 * channels, self.contig[::4]),
            ResidualBlock(2 * channels, self.contig[::4]),
            upsampling(2 * channels, 4 * channels, self.contig[::2]),
            upsampling(4 * channels, 2, self.contig),
        )

    def forward(self, observed: Tensor, expected: Tensor) -> tuple[Tensor, Tensor]:
        counts = self.with_gaps((self.unit * observed / (expected + TINY))[:, None])
        with mixed_precision(counts):
            decoded = self.decoder(self.to_latent(self.layers(self.stem(counts)).flatten(1)))
        mean, spread = self.without_gaps(decoded).exp().unbind(1)
        return mean / self.unit, spread
