from dataclasses import replace

import numpy as np
import pytest
import torch

from karyoflow.sctca import settings as presets
from karyoflow.sctca import training
from karyoflow.sctca.checkpoint import CheckpointFile
from karyoflow.sctca.denoising import denoise_counts
from karyoflow.sctca.holdout import Holdout
from karyoflow.sctca.settings import VARIANTS, SctcaSettings, named_settings
from tumours import TRUNK, Tumour

QUICK = SctcaSettings(tokens=64, steps=30, batch=16)
FOCAL, RARE, PRIVATE = ("3", 10, 10.3, 4), ("6", 15, 30, 3), ("5", 10, 25, 1)


@pytest.fixture(
    params=[
        "cpu",
        pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
    ]
)
def device(request):
    return torch.device(request.param)


@pytest.fixture(scope="module")
def tumour():
    tumour = (
        Tumour().add("normal", 20).add("trunk", 50, [*TRUNK, FOCAL]).add("rare", 4, [*TRUNK, FOCAL, RARE])
    )
    return tumour.add("private", 1, [*TRUNK, FOCAL, PRIVATE])


@pytest.fixture(scope="module")
def coverage(tumour, tmp_path_factory):
    """Makes a fresh copy, since denoising blanks the hidden entries."""
    original, noise = tumour.coverage(tmp_path_factory.mktemp("coverage"))
    return lambda: (original.of_cells(np.arange(len(original))), noise)


@pytest.fixture(autouse=True)
def frequent_checks(monkeypatch):
    monkeypatch.setattr(training, "STEPS_PER_CHECK", 10)


def test_noise_goes_and_focal_rare_and_private_events_stay(tumour, coverage, device):
    result, truth = denoise_counts(*coverage(), QUICK, 0, device), np.array(tumour.copies)
    copies = result.tokens.spread(result.level) * truth.mean(1, keepdims=True)
    assert np.abs(copies - truth).mean() < 0.04
    for cells, event in ((slice(20, None), FOCAL), (slice(70, 74), RARE), (74, PRIVATE)):
        assert copies[cells, tumour.region(*event[:3])].mean() == pytest.approx(event[3], abs=0.2)
    deviance = result.heldout_deviance
    assert deviance["sctca"] < min(deviance["running_mean"], deviance["all_cells"])


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_learns_to_predict_a_heterogeneous_tumour_better_than_its_warm_start(
    variant, tmp_path, device
):
    tumour = Tumour()
    for _ in range(60):
        starts = tumour.rng.integers(0, 25, 6)
        tumour.add(
            "cell",
            1,
            [(c, s, s + 4, tumour.rng.choice([3, 5])) for c, s in zip("123456", starts, strict=True)],
            base=4,
        )
    untrained, trained = (
        denoise_counts(
            *tumour.coverage(tmp_path), replace(QUICK, steps=steps, rate=0.02, **VARIANTS[variant]), 0, device
        )
        for steps in (0, 60)
    )
    assert trained.heldout_deviance["sctca"] < untrained.heldout_deviance["sctca"] - 0.002


def test_hidden_entries_reach_no_model(coverage, device):
    tampered = coverage()
    holdout, _ = Holdout.hide(coverage()[0], np.random.default_rng(0))
    tampered[0].counts[holdout.cells, holdout.bins] += 50
    fixed = replace(QUICK, epochs=1)
    plain, other = (denoise_counts(*counts, fixed, 0, device) for counts in (coverage(), tampered))
    np.testing.assert_array_equal(plain.level, other.level)
    assert other.heldout_deviance["sctca"] > 10 * plain.heldout_deviance["sctca"]


def test_the_seed_decides_the_result(coverage, device):
    first, again, other = (denoise_counts(*coverage(), QUICK, seed, device).level for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


class Interrupted(CheckpointFile):
    def save(self, state):
        super().save(state)
        raise KeyboardInterrupt


def test_an_interrupted_training_resumes_to_the_same_result(coverage, device, tmp_path):
    settings, path = replace(QUICK, epochs=6), tmp_path / "checkpoint"
    for steps in (10, 20):
        with pytest.raises(KeyboardInterrupt):
            denoise_counts(*coverage(), settings, 0, device, Interrupted(path))
        assert CheckpointFile(path).load()["step"] == steps
    resumed = denoise_counts(*coverage(), settings, 0, device, CheckpointFile(path))
    np.testing.assert_array_equal(resumed.level, denoise_counts(*coverage(), settings, 0, device).level)

    with pytest.raises(KeyboardInterrupt):
        denoise_counts(*coverage(), settings, 1, device, Interrupted(path))
    assert CheckpointFile(path).load()["step"] == 10  # another seed's checkpoint was not taken up


def test_batches_that_do_not_fit_are_split_without_changing_the_step(coverage, monkeypatch):
    settings, cpu = replace(QUICK, epochs=1), torch.device("cpu")
    whole = denoise_counts(*coverage(), settings, 0, cpu)
    monkeypatch.setattr(training, "SHARD_BYTES", 1e6)
    np.testing.assert_allclose(denoise_counts(*coverage(), settings, 0, cpu).level, whole.level, rtol=1e-3)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_of_the_published_network_learns(variant, device, tmp_path):
    tumour = (
        Tumour(chromosomes="124", bin_size=500_000)
        .add("normal", 16, depth=9)
        .add("trunk", 16, TRUNK, depth=9)
    )
    settings = replace(named_settings("paper", variant), channels=16, epochs=150, rate=5e-3, batch=32)

    def correlation(settings):
        result = denoise_counts(*tumour.coverage(tmp_path), settings, 0, device)
        return np.corrcoef(result.tokens.spread(result.level).ravel(), np.ravel(tumour.copies))[0, 1]

    assert correlation(replace(settings, epochs=None, steps=0)) < 0.3
    assert correlation(settings) > 0.6


def test_a_diverged_training_yields_no_output_and_does_not_harm_the_calls(tumour, tmp_path, monkeypatch):
    monkeypatch.setitem(presets.PRESETS, "default", replace(QUICK, rate=1e4))
    result = tumour.through_all_stages(tmp_path)
    assert "diverged" in result.uns["denoise"]["skipped"]
    assert "denoised" not in result.layers
    assert list(result.uns["clones"]["cells"]) == [51, 20, 4]


def test_too_few_cells_skip_the_networks_and_are_still_called(tmp_path):
    tumour = Tumour().add("normal", 4).add("trunk", 6, TRUNK).add("empty", 1, depth=0)
    result = tumour.through_all_stages(tmp_path)
    assert "10 passed" in result.uns["denoise"]["skipped"]
    assert result.layers["denoised"][:10].mean(1) == pytest.approx(1, abs=1e-3)
    assert np.isnan(result.layers["denoised"][10]).all()
    assert tumour.accuracy(result) > 0.995
