"""Every random choice and learning rate of a training, drawn in advance so that it can stop and resume."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from karyoflow.sctca.settings import SctcaSettings

FOLD_PATTERNS = 512
WARM_UP = 0.1  # The learning rate rises over this share of the steps.


class Schedule(NamedTuple):
    cells: Tensor  # (steps, batch)
    patterns: Tensor  # (steps, batch): rows of `targets`
    targets: Tensor  # (FOLD_PATTERNS, folds, tokens): the fold of each token that is to be predicted
    rates: Tensor  # (steps,)


def draw_schedule(
    groups: np.ndarray, tokens: int, settings: SctcaSettings, seed: int, device: torch.device
) -> Schedule:
    """Whole epochs at a constant rate, or a set number of steps that favour the cells of small `groups`."""
    rng = np.random.default_rng(seed)
    if settings.epochs:
        order = np.concatenate([rng.permutation(len(groups)) for _ in range(settings.epochs)])
        cells = np.resize(order, (math.ceil(len(order) / settings.batch), settings.batch))
        rates = np.full(len(cells), settings.rate)
    else:
        odds = np.bincount(groups)[groups] ** -0.5
        cells = rng.choice(len(groups), (settings.steps, settings.batch), p=odds / odds.sum())
        progress = (np.arange(settings.steps) + 0.5) / max(settings.steps, 1)
        rates = settings.rate * np.minimum(progress / WARM_UP, 1) * np.cos(np.pi / 2 * progress) ** 2
    patterns = rng.integers(FOLD_PATTERNS, size=cells.shape)
    targets = (
        rng.integers(settings.folds, size=(FOLD_PATTERNS, 1, tokens)) == np.arange(settings.folds)[:, None]
    )
    return Schedule(*(torch.tensor(x, device=device) for x in (cells, patterns, targets, rates.astype("f"))))
