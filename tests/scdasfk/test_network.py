import pytest
import torch

from karyoflow.scdasfk import fuzzy
from karyoflow.scdasfk.layers import ViewAttention
from karyoflow.scdasfk.network import ClusteringNetwork, DenoisingNetwork
from karyoflow.scdasfk.settings import Settings

VIEWS = 3


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_weight_is_the_slope_of_the_loss():
    distance = torch.logspace(-3, 2, 20, dtype=torch.float64, requires_grad=True)
    (slope,) = torch.autograd.grad(fuzzy.adaptive_loss(distance).sum(), distance)
    torch.testing.assert_close(slope, fuzzy.adaptive_weight(distance) * distance)


def test_an_outlier_barely_moves_a_centre():
    embedding = torch.randn(100, 5)
    embedding[0, 0] = 200
    centres, membership = fuzzy.update(embedding, torch.ones(100, 1))
    assert abs(centres[0, 0]) < 0.5 < embedding[:, 0].mean()
    assert (membership == 1).all()


def test_attention_equals_pytorchs_own_over_the_views():
    ours, theirs = ViewAttention(8, isometric=False), torch.nn.MultiheadAttention(8, 2, batch_first=True)
    theirs.in_proj_weight, theirs.in_proj_bias, theirs.out_proj = (
        ours.project.weight,
        ours.project.bias,
        ours.mix,
    )
    views = torch.randn(5, VIEWS, 8)
    torch.testing.assert_close(ours.attend(views), theirs(views, views, views)[0])


def test_the_untrained_networks_keep_signed_features():
    settings, features = Settings(width=8), torch.randn(5, 8)
    embedding = ClusteringNetwork(settings).eval()(DenoisingNetwork(8, settings)(features))
    torch.testing.assert_close(embedding, VIEWS * features)
