import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from karyoflow.sctca.layers import TransformerBlock, biased_attention
from karyoflow.sctca.network import PublishedNetwork
from karyoflow.sctca.settings import SctcaSettings, named_settings

contig_sizes = st.lists(st.integers(1, 40), min_size=2, max_size=4)


@given(contig_sizes, st.integers(2, 9))
def test_no_convolution_or_window_blends_two_chromosomes(sizes, tau):
    contig = np.repeat(np.arange(len(sizes)), sizes)
    network = PublishedNetwork(contig, 1.0, SctcaSettings(tau=tau))
    for block in network.modules():
        if isinstance(block, TransformerBlock):
            block.stepwise_attention = torch.zeros_like  # the one part that is meant to span the genome
    values = torch.rand(1, 1, len(contig), requires_grad=True)
    encoded = network.layers(network.stem(network.with_gaps(values)))
    decoded = network.without_gaps(network.decoder[3:](encoded))
    (influence,) = torch.autograd.grad(decoded[..., contig == 1].sum(), values)
    assert list(influence.flatten() != 0) == list(contig == 1)


def test_stepwise_attention_joins_positions_a_window_apart():
    x = torch.rand(1, 5, 4, 8, requires_grad=True)
    (influence,) = torch.autograd.grad(TransformerBlock.stepwise_attention(x)[0, 2, 1].sum(), x)
    assert influence.any(-1)[0].tolist() == [[False, True, False, False]] * 5


def test_the_attention_that_is_written_out_is_pytorchs():
    shapes = [(3, 4, 5, 2)] * 3 + [(1, 4, 5, 5)]
    inputs = [(10 * torch.randn(shape, dtype=torch.float64)).requires_grad_() for shape in shapes]
    ours, theirs = biased_attention(*inputs), torch.nn.functional.scaled_dot_product_attention(*inputs)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(x.square().sum(), inputs) for x in (ours, theirs)))


def test_the_paper_preset_has_the_published_sizes():
    network = PublishedNetwork(np.zeros(11_992, int), 4.0, named_settings("paper", "full"))
    encoded = network.layers(network.stem(torch.zeros(1, 1, 12_000)))
    assert encoded.shape == (1, 32, 1500)
    assert [layer.distant.width for layer in network.layers] == [12, 6]
    assert network.to_latent.out_features == 5


def test_the_tobit_loss_is_the_censored_normal_and_passes_gradient_through_zeros():
    network = PublishedNetwork(np.zeros(2, int), 1.0, SctcaSettings(loss="tobit"))
    mean = torch.tensor([[2.0], [2.0]], requires_grad=True)
    loss = network.loss(mean, torch.tensor(1.5), torch.tensor([[3.0], [0.0]]), torch.ones(2, 1))
    censored = [-norm.logpdf(3, 2, 1.5) - np.log(2 * np.pi) / 2, -norm.logcdf(0, 2, 1.5)]
    assert loss.tolist() == pytest.approx(censored, rel=1e-4)
    assert torch.autograd.grad(loss[1], mean)[0][1] > 0
