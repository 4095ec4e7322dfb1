from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import adjusted_rand_score, silhouette_score

from karyoflow.errors import KaryoflowError
from karyoflow.scdasfk.settings import PAPER, Settings
from karyoflow.scdasfk.training import ScdasfkTrainer, cluster_cells

BRIEF = Settings(rounds=2)
CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))


def clones(sizes, dimensions=20):
    """Normal cells far from a founder, and subclones close to it."""
    rng = np.random.default_rng(0)
    centres = 12 * np.eye(len(sizes), dimensions)
    centres[0, 0] = 100
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return centres[truth] + rng.standard_normal((len(truth), dimensions)), truth


@pytest.mark.parametrize("device", ["cpu", CUDA])
@pytest.mark.parametrize("dimensions", [10, 99])
def test_finds_a_clone_of_one_percent_and_numbers_by_size(dimensions, device):
    features, truth = clones([500, 300, 190, 10], dimensions)
    found = cluster_cells(features, device=device)
    assert np.array_equal(found.labels, truth)
    assert found.confidence.min() > 0.9


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_the_seed_alone_decides(device):
    features, _ = clones([40, 30, 20])
    first = cluster_cells(features, settings=BRIEF, device=device)
    state = torch.manual_seed(99).get_state()
    again, other = (cluster_cells(features, settings=BRIEF, seed=seed, device=device) for seed in (0, 1))
    assert np.array_equal(first.embedding, again.embedding)
    assert not np.allclose(first.embedding, other.embedding)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_unit_of_the_features_does_not_matter(scale):
    features, truth = clones([40, 30, 20])
    assert np.array_equal(cluster_cells(scale * (features + 50), settings=BRIEF).labels, truth)


def test_training_draws_touching_clusters_apart_and_leaves_the_cells_between_them_unsure():
    truth = np.repeat([0, 1, 2], 150)
    features = 3.5 * np.eye(3, 20)[truth] + np.random.default_rng(0).standard_normal((len(truth), 20))
    untrained, trained = (cluster_cells(features, 3, settings=s) for s in (Settings(rounds=0), Settings()))
    assert silhouette_score(trained.embedding, truth) > silhouette_score(untrained.embedding, truth) + 0.01

    second, nearest = np.sort(features[:, :3], axis=1)[:, 1:].T
    is_between = nearest - second < 0.5
    assert trained.confidence[is_between].mean() < 0.9 < trained.confidence[~is_between].mean()


@pytest.mark.parametrize("part", ["feedback", "attention", "comparative"])
def test_each_ablation_changes_the_model_and_still_clusters(part):
    features, truth = clones([40, 30, 20])
    ablated = cluster_cells(features, settings=replace(BRIEF, **{part: False}))
    assert np.array_equal(ablated.labels, truth)
    assert not np.array_equal(ablated.embedding, cluster_cells(features, settings=BRIEF).embedding)


def test_the_published_form_clusters_positive_features():
    features, truth = clones([40, 30, 20], 40)
    found = cluster_cells(np.abs(features), 3, settings=replace(PAPER, width=32, rounds=2))
    assert adjusted_rand_score(truth, found.labels) == 1


def test_every_weight_is_trained():
    features, truth = clones([40, 30], 64)
    trainer = ScdasfkTrainer(torch.tensor(features, dtype=torch.float32), truth, BRIEF)
    weights = [*trainer.denoiser.parameters(), *trainer.clusterer.parameters()]
    before = [weight.clone() for weight in weights]
    trainer.train_round()
    assert not any(map(torch.equal, before, weights, strict=True))


@pytest.mark.parametrize(("cells", "clusters"), [(1, None), (2, None), (30, None), (30, 3)])
def test_identical_cells_are_one_cluster(cells, clusters):
    found = cluster_cells(np.ones((cells, 4)), clusters)
    assert not found.labels.any()
    assert (found.confidence == 1).all()
    assert np.isfinite(found.embedding).all()


def test_clusters_without_any_spread_stay_apart():
    truth = np.repeat([0, 1, 2], [30, 20, 10])
    assert np.array_equal(cluster_cells(np.eye(3)[truth]).labels, truth)


def test_more_clusters_than_cells_are_refused():
    with pytest.raises(KaryoflowError, match="3 cells cannot form 4 clusters"):
        cluster_cells(np.eye(3), 4)
