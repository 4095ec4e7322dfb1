"""The default network: the latent mixes piecewise-constant profiles, and gates let a cell leave them."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from karyoflow.sctca.layers import upsampling
from karyoflow.sctca.network import TINY, Network, mixed_precision
from karyoflow.sctca.settings import SctcaSettings
from karyoflow.sctca.warm_start import WarmStart

# Tokens to each side, within its segment, over which a cell may follow its own counts.
REACHES = (2, 1_000_000)
CLOSED = 4.0  # A cell starts with these log odds of staying with its profile, where its counts agree.
OPENING = 3.0  # At the start, this opens a gate half way where the counts are off by 3.5 standard errors.
OPENING_PACE = 5.0  # The few weights that open the gates are well determined, so they learn faster.
LEVEL_PACE = 0.1  # A prototype starts from all of its cells, and a batch has few.
LATENT_PACE = 0.02  # The projection is nearly right, so the encoder corrects it gently.


def root_scores(observed: Tensor, expected: Tensor) -> Tensor:
    """Standard scores of Poisson counts, by Anscombe's transform."""
    return 2 * ((observed + 0.375).sqrt() - (expected + 0.375).sqrt())


def softened(scores: Tensor) -> Tensor:
    """asinh(scores / 2), which is linear in noise and logarithmic in amplicons. PyTorch's own is slow."""
    half = scores.abs() / 2
    return (half + (half.square() + 1).sqrt()).log().copysign(scores)


class PrototypeNetwork(Network):
    """Starts as the warm start's projection and groups, with gates that open where the counts depart."""

    mean_level: Tensor
    projection: Tensor
    in_segment: Tensor
    bounds: Tensor

    def __init__(self, contig: np.ndarray, unit: float, settings: SctcaSettings, start: WarmStart) -> None:
        super().__init__(contig, 2 + len(REACHES), unit, settings)
        token, segment, reach = np.arange(len(contig)), start.segment, np.array(REACHES)[:, None]
        low = np.maximum(token - reach, np.searchsorted(segment, segment))
        high = np.minimum(token + reach + 1, np.searchsorted(segment, segment, "right"))
        self.register_buffer("bounds", torch.tensor(np.array([low, high])))
        self.register_buffer("in_segment", functional.one_hot(torch.tensor(segment)).T.float())
        self.register_buffer("mean_level", torch.tensor(start.mean_level).float())
        self.register_buffer("projection", torch.tensor(start.projection).float())

        self.centres = nn.Parameter(torch.tensor(start.centres).float())
        self.log_shares = nn.Parameter(torch.tensor(np.bincount(start.groups)).log())
        self.log_levels = nn.Parameter(torch.tensor(start.levels).float().log() / LEVEL_PACE)
        self.log_spread = nn.Parameter(torch.full((len(contig),), unit).log() / 2)
        channels = settings.channels
        self.widen = nn.Sequential(
            upsampling(channels // 4, channels // 2, self.contig[::4]),
            nn.LeakyReLU(),
            upsampling(channels // 2, channels, self.contig[::2]),
        )
        self.gates = nn.Sequential(nn.LeakyReLU(), upsampling(channels, len(REACHES), self.contig))
        self.opening = nn.Conv1d(1 + len(REACHES), len(REACHES), 1)
        for weights in (*self.to_latent.parameters(), *self.opening.parameters()):
            nn.init.zeros_(weights)

    def profile(self, latent: Tensor, depth: Tensor) -> Tensor:
        """The mixture of prototypes at `latent`: sharper for a cell of greater relative `depth`."""
        distance = (latent[:, None] - self.centres).square().sum(2)
        shares = (self.log_shares - 0.5 * depth * distance).softmax(1)
        return shares @ (LEVEL_PACE * self.log_levels).exp() @ self.in_segment

    def nearby(self, values: Tensor) -> Tensor:
        """Sums of (cells, tokens) within each reach: (cells, reaches, tokens)."""
        low, high = functional.pad(values.cumsum(1), (1, 0))[:, self.bounds].unbind(1)
        return (high - low).clamp(min=0)

    def projected(self, observed: Tensor, expected: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The cells' scores against the mean cell, the projection of those, and their relative depth."""
        usual = expected * self.mean_level
        depth = usual.mean(1, keepdim=True) / self.unit + TINY
        scores = root_scores(observed, usual)
        return scores, scores * depth.rsqrt() @ self.projection, depth

    def without_gates(self, observed: Tensor, expected: Tensor) -> tuple[Tensor, Tensor]:
        _, latent, depth = self.projected(observed, expected)
        return self.profile(latent, depth), self.log_spread.exp()

    def forward(self, observed: Tensor, expected: Tensor) -> tuple[Tensor, Tensor]:
        scores, latent, depth = self.projected(observed, expected)
        with torch.no_grad():
            fitted = expected * self.profile(latent, depth)
            nearby = self.nearby(observed)
            around = root_scores(nearby, self.nearby(fitted))
            inputs = torch.cat([scores[:, None], root_scores(observed, fitted)[:, None], around], dim=1)
            inputs = softened(inputs)
            own = (nearby + 0.5) / (self.nearby(expected) + TINY + 0.5)

        with mixed_precision(inputs):
            fine = self.stem(self.with_gaps(inputs))
            coarse = self.layers(fine)
            correction, gates = self.to_latent(coarse.flatten(1)), self.gates(fine + self.widen(coarse))
        level = self.profile(latent + LATENT_PACE * correction.float(), depth)
        if self.settings.own_events:
            misfits = inputs[:, 1:].abs()  # of the token, and within each reach
            opened = (
                self.without_gaps(gates) + OPENING * misfits[:, 1:] + OPENING_PACE * self.opening(misfits)
            )
            shares = functional.pad(opened, (0, 0, 1, 0), value=CLOSED).softmax(1)
            level = (shares * torch.cat([level[:, None], own], dim=1)).sum(1)
        return level, self.log_spread.exp()
