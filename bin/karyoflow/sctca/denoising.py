"""From a sample's counts to denoised profiles, an embedding, and the evidence that they predict."""

from dataclasses import dataclass

import numpy as np
import torch

from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY, Coverage, Sums
from karyoflow.model.dispersion import Dispersions
from karyoflow.sctca.holdout import Holdout
from karyoflow.sctca.network import Network, PublishedNetwork
from karyoflow.sctca.prototypes import PrototypeNetwork
from karyoflow.sctca.settings import SctcaSettings
from karyoflow.sctca.training import Checkpoint, SctcaTrainer, Tokens
from karyoflow.sctca.warm_start import components, find_structure, warm_start
from karyoflow.segment.costs import PRIVATE_COST
from karyoflow.segment.depth import depth_scale
from karyoflow.segment.paths import Choices

MIN_TOKEN_FRAGMENTS = 20  # Tokens with fewer fragments in a typical cell only cost time.
OWN_FACTORS = np.array([1, 0.05, 0.25, 0.5, 0.67, 0.78, 1.22, 1.35, 1.5, 2, 3, 5, 10, 30])
EMBEDDING = 16


@dataclass(frozen=True)
class Denoised:
    tokens: Segments
    level: np.ndarray  # (cells, tokens), with a mean of 1 over each cell's bins
    embedding: np.ndarray  # (cells, EMBEDDING)
    steps: int
    heldout_deviance: dict[str, float]


@dataclass(frozen=True)
class Problem:
    """A sample made ready for one network."""

    network: Network
    data: Tokens
    tokens: Segments
    bias: np.ndarray  # (bins,)
    depth: np.ndarray  # (cells,) the factor on each cell's expectation in `data`


def prepare(
    coverage: Coverage, noise: Dispersions, holdout: Holdout, settings: SctcaSettings, seed: int
) -> Problem:
    grid, dispersion = coverage.grid, noise.fine
    segments, bias = Segments(grid, np.flatnonzero(grid.opens_contig)), np.ones(len(grid))
    if settings.prototypes:
        segments, bias = find_structure(coverage, noise.broad, settings.prototypes, seed)
    per_bin = float(np.median(coverage.counts[:64].mean(1))) + TINY
    width = (
        max(len(grid) // settings.tokens, settings.folds, round(MIN_TOKEN_FRAGMENTS / per_bin))
        if settings.tokens
        else 1
    )
    tokens = Segments(grid, grid.windows(width, within=segments.starts))

    token = grid.labels(tokens.starts)
    fold = np.arange(len(grid)) % settings.folds
    sums = coverage.reweighted(bias).by_label(fold * len(tokens) + token, settings.folds * len(tokens))
    depth = sums.total(axis=1).ratio[:, None]
    sums = sums.expecting(depth).discounted(dispersion[:, None] if settings.prototypes else 1)
    visible = Sums(*(x.reshape(len(x), settings.folds, -1) for x in (sums.observed, sums.expected)))
    hidden = holdout.by_token(token, bias, (len(coverage), len(tokens))).expecting(depth)

    torch.manual_seed(seed)
    contig, unit = grid.contig[tokens.starts], float(visible.observed.sum(1).mean()) + TINY
    if not settings.prototypes:
        return Problem(
            PublishedNetwork(contig, unit, settings),
            Tokens(visible, hidden, np.zeros(len(coverage), int)),
            tokens,
            bias,
            depth[:, 0],
        )
    start = warm_start(
        visible.total(axis=1), segments.at(tokens.starts), settings.prototypes, settings.latent, seed
    )
    return Problem(
        PrototypeNetwork(contig, unit, settings, start),
        Tokens(visible, hidden, start.groups),
        tokens,
        bias,
        depth[:, 0],
    )


def own_events(level: np.ndarray, cells: Sums, tokens: Segments) -> np.ndarray:
    """Factors on `level`, (cells, tokens), that are 1 unless a cell's quasi-Poisson counts clearly depart."""
    choices, base = Choices.of(OWN_FACTORS, PRIVATE_COST * (OWN_FACTORS != 1)), np.zeros(len(tokens), int)
    cells = cells.expecting(level)
    cells = cells.expecting(depth_scale(cells)[:, None])
    factors = np.ones_like(level)
    for index in range(len(cells)):
        path, _ = choices.best_path(cells[index], base, tokens.opens_contig)
        runs = tokens.runs(path)
        measured = np.where(path[runs] == 0, 1, cells[index].merge(runs).ratio)
        factors[index] = np.repeat(measured, np.diff(runs, append=len(path)))
    return factors


def embed(level: np.ndarray, typical: Sums, seed: int) -> np.ndarray:
    """Principal components of decoded profiles, in standard errors of a `typical` cell, (tokens,)."""
    scores = 2 * np.sqrt(level * typical.expected / np.maximum(typical.ratio, 1))
    scores -= scores.mean(0)
    return (scores @ components(scores, EMBEDDING, seed)).astype(np.float32)


def denoise_counts(
    coverage: Coverage,
    noise: Dispersions,
    settings: SctcaSettings,
    seed: int,
    device: torch.device,
    checkpoint: Checkpoint | None = None,
    threads: int = 1,
) -> Denoised:
    """Denoise every cell of `coverage`, whose counts are consumed."""
    holdout, coverage = Holdout.hide(coverage, np.random.default_rng(seed))
    problem = prepare(coverage, noise, holdout, settings, seed)
    trainer = SctcaTrainer(problem.network, problem.data, seed, device, threads)
    steps = trainer.train(checkpoint)

    level, tokens, cells = trainer.predict(), problem.tokens, problem.data.visible.total(axis=1)
    embedding = embed(level, cells.total().discounted(len(cells)), seed)
    if settings.own_events:
        # Gates would blur the edges of these events, so they are left only what remains.
        counts = cells.discounted((noise.broad / noise.fine)[:, None])
        level = trainer.predict_given(own_events(trainer.profiles(), counts, tokens), level)

    token = tokens.at(holdout.bins)
    scale = cells.expecting(level).total(axis=1).ratio * problem.depth
    predicted = level[holdout.cells, token] * scale[holdout.cells] * problem.bias[holdout.bins]
    level /= np.average(level, axis=1, weights=tokens.lengths, keepdims=True).astype(np.float32)
    return Denoised(tokens, level, embedding, steps, holdout.compare(coverage, predicted))
