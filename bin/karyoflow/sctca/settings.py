"""The sizes and schedule of scTCA: its default, the published one, and the paper's variants of either."""

from dataclasses import dataclass, replace
from typing import Any, Literal


@dataclass(frozen=True)
class SctcaSettings:
    # The input. With `tokens`, bins are pooled into about that many stretches that cross no breakpoint.
    tokens: int | None = 512
    folds: int = 4  # of interleaved bins; one is hidden from the encoder and predicted. 1 hides nothing

    # The encoder.
    channels: int = 16
    tau: int = 32  # positions that attend to each other in the stepwise attention
    latent: int = 32
    transformer: bool = True
    convolution: bool = True

    # The decoder: a mixture of this many piecewise-constant profiles, or with None the published one.
    prototypes: int | None = 32
    own_events: bool = True
    loss: Literal["poisson", "tobit", "mse"] = "poisson"

    # Training. With `epochs` the schedule is fixed: a constant rate, uniform batches and the last weights.
    steps: int = 60
    epochs: int | None = None
    batch: int = 16
    rate: float = 1e-2


PRESETS = {
    "default": SctcaSettings(),
    "paper": SctcaSettings(
        tokens=None, folds=1, channels=128, tau=500, latent=5, prototypes=None, own_events=False,
        loss="tobit", epochs=200, batch=32, rate=1e-4,
    ),
}  # fmt: skip

VARIANTS: dict[str, dict[str, Any]] = {
    "full": {},
    "wot": {"transformer": False},
    "woc": {"convolution": False},
    "mse": {"loss": "mse"},
}


def named_settings(preset: str, variant: str) -> SctcaSettings:
    return replace(PRESETS[preset], **VARIANTS[variant])
