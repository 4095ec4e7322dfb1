"""Training of scDASFK: from features to clusters."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from karyoflow.adam import Adam
from karyoflow.errors import KaryoflowError
from karyoflow.progress import track
from karyoflow.scdasfk import fuzzy
from karyoflow.scdasfk.network import ClusteringNetwork, DenoisingNetwork
from karyoflow.scdasfk.settings import Settings
from karyoflow.scdasfk.start import radius, starting_labels
from karyoflow.segment.grouping import renumbered

CLUSTERING_EPOCHS = 4
CLUSTER_RADIUS = 20.0  # With less, memberships are so soft that the centres of neighbours drift together.
TIGHTEST_CLUSTER = 1e-3  # Identical cells would give no scale, so this share of all cells' radius does.
BLOCK_CELLS = 4096  # This many are embedded at once.


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray  # (cells,); 0 is the largest cluster, and none is empty
    confidence: np.ndarray  # (cells,), the membership in that cluster
    embedding: np.ndarray  # (cells, width)


def cluster_cells(
    features: np.ndarray,
    clusters: int | None = None,
    *,
    settings: Settings | None = None,
    seed: int = 0,
    device: str | torch.device = "cpu",
) -> Clustering:
    """Cluster the rows of `features`, (cells, features), which must be finite.

    The number of `clusters` is found unless it is given. Cells that are all alike can fill fewer.
    """
    settings = settings or Settings()
    if clusters is not None and clusters > len(features):
        raise KaryoflowError(f"{len(features)} cells cannot form {clusters} clusters. Lower --clones.")
    rng = np.random.default_rng(seed)
    features = np.asarray(features, np.float64)
    labels = starting_labels(features, clusters, settings.resolution, rng)
    if settings.isometric:
        settings = replace(settings, width=max(settings.width, features.shape[1] + features.shape[1] % 2))
        features = standardise(features, labels, settings.width, rng)

    device = torch.device(device)
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        trainer = ScdasfkTrainer(
            torch.as_tensor(features, dtype=torch.float32, device=device), labels, settings
        )
        rounds = settings.rounds if labels.any() else 0  # one cluster leaves nothing to learn
        for _ in track(range(rounds), "Clustering", rounds):
            trainer.train_round()
    return trainer.result()


def standardise(features: np.ndarray, labels: np.ndarray, width: int, rng: np.random.Generator) -> np.ndarray:
    """Centre the features, scale clusters to `CLUSTER_RADIUS`, and rotate them into `width` dimensions.

    The noise and the softmax have fixed scales. The rotation spreads each feature over all inputs, so that
    dropout never removes a leading component whole.
    """
    centres = np.stack([features[labels == label].mean(0) for label in range(labels.max() + 1)])
    spread = max(radius(features - centres[labels]), TIGHTEST_CLUSTER * radius(features)) or 1.0
    rotation = np.linalg.qr(rng.standard_normal((width, features.shape[1]))).Q
    return (features - features.mean(0)) @ rotation.T * (CLUSTER_RADIUS / spread)


class ScdasfkTrainer:
    """Trains the two networks in turn, and keeps centres and memberships in step with them."""

    def __init__(self, features: Tensor, labels: np.ndarray, settings: Settings) -> None:
        self.features = features
        self.settings = settings
        self.epoch_cells = min(len(features), settings.epoch_cells or len(features))
        self.denoiser = DenoisingNetwork(features.shape[1], settings).to(features.device)
        self.clusterer = ClusteringNetwork(settings).to(features.device)
        self.denoiser_optimiser = Adam(self.denoiser.parameters(), settings.rate)
        self.clusterer_optimiser = Adam(self.clusterer.parameters(), settings.rate)
        self.membership = torch.nn.functional.one_hot(torch.as_tensor(labels).long()).to(features)
        self.update_latent()

    def train_round(self) -> None:
        denoising_epochs = 6 if self.epoch_cells < 1000 else 3 if self.epoch_cells < 10_000 else 1
        for _ in range(denoising_epochs):
            for batch in self.batches():
                loss = self.denoiser.loss(self.features[batch], self.membership[batch])
                self.denoiser_optimiser.descend(loss)
        self.update_latent()
        for _ in range(CLUSTERING_EPOCHS):
            for batch in self.batches():
                loss = self.clusterer.loss(self.latent[batch], self.membership[batch], self.centres)
                self.clusterer_optimiser.descend(loss)
            self.update_clusters()

    def batches(self) -> tuple[Tensor, ...]:
        order = torch.randperm(len(self.features), device=self.features.device)
        return order[: self.epoch_cells].split(self.settings.batch_cells)

    @torch.no_grad()
    def update_latent(self) -> None:
        self.latent = self.denoiser(self.features)
        self.update_clusters()

    @torch.no_grad()
    def update_clusters(self) -> None:
        self.clusterer.eval()
        self.embedding = torch.cat([self.clusterer(block) for block in self.latent.split(BLOCK_CELLS)])
        self.clusterer.train()
        self.centres, self.membership = fuzzy.update(self.embedding, self.membership)

    def result(self) -> Clustering:
        confidence, nearest = (values.cpu().numpy() for values in self.membership.max(1))
        return Clustering(renumbered(nearest), confidence, self.embedding.cpu().numpy())
