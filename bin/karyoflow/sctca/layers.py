"""The blocks of scTCA. Tensors are (cells, channels, positions), and a `contig` gives each position's.

Contigs are laid out with gaps between them, marked -1. Every convolution zeroes the gaps again and every
window attends within a contig, so neither blends two chromosomes.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 2


class Convolution(nn.Module):
    """A convolution, or a transposed one, whose output has the positions of `contig`."""

    inside: Tensor

    def __init__(self, layer: nn.Module, contig: Tensor) -> None:
        super().__init__()
        self.layer = layer
        self.register_buffer("inside", contig >= 0, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.layer(x) * self.inside


def convolution(inputs: int, outputs: int, kernel: int, contig: Tensor, stride: int = 1) -> Convolution:
    return Convolution(nn.Conv1d(inputs, outputs, kernel, stride, padding=kernel // 2), contig[::stride])


def upsampling(inputs: int, outputs: int, contig: Tensor) -> Convolution:
    """Doubles the positions, to those of `contig`."""
    return Convolution(nn.ConvTranspose1d(inputs, outputs, 4, stride=2, padding=1), contig)


class ResidualBlock(nn.Sequential):
    def __init__(self, channels: int, contig: Tensor) -> None:
        first, second = (convolution(channels, channels, 3, contig) for _ in range(2))
        super().__init__(first, nn.LeakyReLU(), second, nn.LeakyReLU())

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def biased_attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    """Attention within (cells, heads, positions, channels), with `bias` added to the scores."""
    if query.is_cuda:
        return functional.scaled_dot_product_attention(query, key, value, bias)
    # On a CPU, PyTorch's softmax is slow on rows as short as a window. Written out, this takes half the time.
    scores = (query / math.sqrt(query.shape[-1])) @ key.mT + bias
    odds = (scores - scores.detach().amax(-1, keepdim=True)).exp()
    return odds @ value / odds.sum(-1, keepdim=True)


class TransformerBlock(nn.Module):
    """Stepwise attention across the genome, then a Transformer within each window."""

    apart: Tensor

    def __init__(self, channels: int, contig: Tensor, tau: int) -> None:
        super().__init__()
        self.width = math.ceil(len(contig) / tau)
        self.padding = -len(contig) % self.width
        windows = functional.pad(contig, (0, self.padding), value=-1).view(-1, self.width)
        apart = torch.where(windows[:, None, :, None] == windows[:, None, None, :], 0.0, -1e4)
        self.register_buffer("apart", apart, persistent=False)  # (windows, 1, width, width)
        self.position_bias = nn.Parameter(torch.zeros(HEADS, 2 * self.width - 1))
        self.query_key_value = nn.Sequential(nn.LayerNorm(channels), nn.Linear(channels, 3 * channels))
        self.output = nn.Linear(channels, channels)
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels),
            nn.Linear(channels, 4 * channels),
            nn.GELU(),
            nn.Linear(4 * channels, channels),
        )

    def forward(self, x: Tensor) -> Tensor:
        cells, channels, positions = x.shape
        x = functional.pad(x, (0, self.padding)).view(cells, channels, -1, self.width)
        x = x.permute(0, 2, 3, 1).contiguous()  # (cells, windows, width, channels)
        x = x + self.stepwise_attention(x)
        x = x + self.window_attention(x)
        x = x + self.mlp(x)
        return x.flatten(1, 2)[:, :positions].transpose(1, 2)

    @staticmethod
    def stepwise_attention(x: Tensor) -> Tensor:
        """Among the positions that have the same place in their windows, without weights."""
        steps = x.transpose(1, 2)
        return functional.scaled_dot_product_attention(steps, steps, steps).transpose(1, 2)

    def window_attention(self, x: Tensor) -> Tensor:
        cells, windows, width, _ = x.shape
        projected = self.query_key_value(x).view(cells, windows, width, 3, HEADS, -1)
        query, key, value = projected.permute(3, 0, 1, 4, 2, 5).flatten(2, 3)
        bias = self.position_bias.unfold(1, width, 1).flip(1) + self.apart
        attended = biased_attention(query, key, value, bias.flatten(0, 1)[None].to(query.dtype))
        return self.output(attended.unflatten(1, (windows, HEADS)).transpose(2, 3).flatten(3))


class EncoderLayer(nn.Module):
    """Half the channels through convolutions and half through attention; then half of everything."""

    def __init__(self, channels: int, contig: Tensor, tau: int, transformer: bool, convolve: bool) -> None:
        super().__init__()
        half = channels // 2
        self.split = convolution(channels, channels, 1, contig)
        self.local = ResidualBlock(half, contig) if convolve else nn.Identity()
        self.distant = TransformerBlock(half, contig, tau) if transformer else nn.Identity()
        self.fuse = convolution(channels, channels, 1, contig)
        self.halve = convolution(channels, half, 3, contig, stride=2)

    def forward(self, x: Tensor) -> Tensor:
        local, distant = self.split(x).chunk(2, dim=1)
        return self.halve(x + self.fuse(torch.cat([self.local(local), self.distant(distant)], dim=1)))
