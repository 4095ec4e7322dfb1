"""The optimiser of both networks.

`torch.optim.Adam` imports PyTorch's compiler, which takes longer than the training of a small sample. Its
function does not, and only leaves the moments to the caller.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    """All of its state is in tensors that never move, so a step can be part of a CUDA graph."""

    def __init__(self, weights: Iterable[Tensor], rate: float, betas: tuple[float, float] = (0.9, 0.999)):
        self.weights, self.betas = list(weights), betas
        self.rate = self.weights[0].new_tensor(rate)
        self.means = [torch.zeros_like(weights) for weights in self.weights]
        self.squares = [torch.zeros_like(weights) for weights in self.weights]
        self.steps = [weights.new_zeros(()) for weights in self.weights]

    @property
    def state(self) -> list[Tensor]:
        """Every tensor that a step changes."""
        return [*(weights.data for weights in self.weights), *self.means, *self.squares, *self.steps]

    def restore(self, state: Sequence[Tensor]) -> None:
        for tensor, saved in zip(self.state, state, strict=True):
            tensor.copy_(saved)

    def gradients(self, loss: Tensor) -> Sequence[Tensor]:
        """Of each of `weights`; zero where the loss does not use them."""
        return torch.autograd.grad(loss, self.weights, materialize_grads=True)

    def descend(self, loss: Tensor) -> None:
        self.step(self.gradients(loss))

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor]) -> None:
        # The fused kernel takes a gradient to have the memory layout of its weights.
        laid_out = [torch.empty_like(w).copy_(g) for w, g in zip(self.weights, gradients, strict=True)]
        adam(
            self.weights, laid_out, self.means, self.squares, [], self.steps,
            lr=self.rate, beta1=self.betas[0], beta2=self.betas[1], eps=1e-8, weight_decay=0,
            fused=True, amsgrad=False, maximize=False,
        )  # fmt: skip
