"""The layers of scDASFK."""

import torch
from torch import Tensor, nn

DROPOUT = 0.1
HEADS = 2


def identity_layer(inputs: int, outputs: int, isometric: bool) -> nn.Sequential:
    """A linear layer that starts as the identity, and a LeakyReLU.

    If `isometric`, the leak is learned and starts at 1, so that negative features pass unharmed.
    """
    linear = nn.Linear(inputs, outputs)
    nn.init.eye_(linear.weight)
    nn.init.zeros_(linear.bias)
    return nn.Sequential(linear, nn.PReLU(outputs, init=1.0) if isometric else nn.LeakyReLU())


class UniformNoise(nn.Module):
    """In training, adds uniform noise of range 1: on [0, 1), or around zero if `centred`."""

    def __init__(self, centred: bool) -> None:
        super().__init__()
        self.lowest = -0.5 if centred else 0.0

    def forward(self, values: Tensor) -> Tensor:
        return values + self.lowest + torch.rand_like(values) if self.training else values


class ViewAttention(nn.Module):
    """Self-attention among the views of each cell, (cells, views, width), with a residual and LayerNorm.

    If `isometric`, the norm comes before the attention and the layer starts as the identity.
    """

    def __init__(self, width: int, isometric: bool) -> None:
        super().__init__()
        self.isometric = isometric
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        if isometric:
            nn.init.zeros_(self.mix.weight)
            nn.init.zeros_(self.mix.bias)

    def forward(self, views: Tensor) -> Tensor:
        if self.isometric:
            return views + self.attend(self.norm(views))
        return self.norm(views + self.attend(views))

    def attend(self, views: Tensor) -> Tensor:
        # Written out, because fused attention is neither faster on three tokens nor deterministic on CUDA.
        query, key, value = self.project(views).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = torch.softmax(query @ key.mT / key.shape[-1] ** 0.5, dim=-1)
        return self.mix((weights @ value).transpose(1, 2).flatten(2))
