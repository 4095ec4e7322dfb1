"""A GPU that cannot be used. PyTorch's own errors are played back, so that any machine can run these."""

import warnings

import pytest
import torch

from karyoflow import device
from karyoflow.device import choose_device
from karyoflow.errors import MachineError
from runs import karyoflow

OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12020)."
NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"
OLD_GPU = "Tesla V100 with CUDA capability sm_70 is not compatible\nwith the current PyTorch installation."


@pytest.fixture(autouse=True)
def gpu(monkeypatch, tmp_path):
    """A function that gives the machine a GPU, which fails with `error` after the warning `remark`."""
    for variable in device.ALLOCATION_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(device, "DEVICE_FILES", tmp_path)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)

    def install(error=None, remark=None):
        def ones(size, device):
            if remark:
                warnings.warn(remark, stacklevel=1)
            if error:
                raise RuntimeError(f"{error}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
            return torch.full([size], 1.0)

        (tmp_path / "nvidia0").touch()
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
        monkeypatch.setattr(torch, "ones", ones)

    return install


def test_a_gpu_that_works_is_taken_unless_the_cpu_is_asked_for(gpu):
    gpu()
    assert [choose_device(name).type for name in ("auto", "cuda", "cpu")] == ["cuda", "cuda", "cpu"]


@pytest.mark.parametrize(
    ("error", "remark", "reason"),
    [(OLD_DRIVER, None, "too old"), (NO_KERNEL, OLD_GPU, "sm_70 is not compatible with .* no kernel image")],
)
@pytest.mark.parametrize("demand", ["--device", *device.ALLOCATION_VARIABLES])
def test_a_gpu_that_the_job_holds_has_to_work(gpu, monkeypatch, error, remark, reason, demand):
    gpu(error, remark)
    if demand != "--device":
        monkeypatch.setenv(demand, "0")
    with pytest.raises(MachineError, match=f"{demand}.*{reason}.*--device cpu"):
        choose_device("cuda" if demand == "--device" else "auto")
    assert choose_device("cpu").type == "cpu"


def test_a_build_without_cuda_is_named_as_the_reason():
    with pytest.raises(MachineError, match="built without CUDA"):
        choose_device("cuda")


def test_another_gpu_that_does_not_work_is_passed_over_with_its_reason(gpu, caplog):
    assert choose_device("auto").type == "cpu"
    assert not caplog.text
    gpu(OLD_DRIVER)
    assert choose_device("auto").type == "cpu"
    assert "too old" in caplog.text


@pytest.mark.parametrize("hidden", ["", "-1", "NoDevFiles"])
def test_a_hidden_gpu_is_passed_over_in_silence(gpu, monkeypatch, caplog, hidden):
    gpu("No CUDA GPUs are available")
    monkeypatch.setenv("SLURM_JOB_GPUS", "0")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", hidden)
    assert choose_device("auto").type == "cpu"
    assert not caplog.text


def test_a_scheduler_is_not_told_that_the_data_is_at_fault(planted_result, tmp_path):
    step = ["denoise", planted_result.parts[0], "--out", tmp_path / "denoise.h5", "--device", "cuda"]
    assert "built without CUDA" in karyoflow(*step, status=1)
    assert "built without CUDA" in karyoflow("--failure-to", tmp_path / "failure.txt", *step, status=69)
    assert not (tmp_path / "failure.txt").exists()
