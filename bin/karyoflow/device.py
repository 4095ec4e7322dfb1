"""Where the networks run."""

import logging
import os
import warnings
from pathlib import Path

import torch

from karyoflow.errors import MachineError

# Slurm and other schedulers name the GPUs of a job in these variables.
ALLOCATION_VARIABLES = ("CUDA_VISIBLE_DEVICES", "SLURM_STEP_GPUS", "SLURM_JOB_GPUS")
NO_GPU = ("", "-1", "none", "nodevfiles")
DEVICE_FILES = Path("/dev")

log = logging.getLogger("karyoflow")


def choose_device(name: str) -> torch.device:
    """The device for `--device`. With `auto` it is the GPU if there is one that works.

    A GPU that was asked for, or allocated to this job, has to work. Any other is only a bonus.
    """
    if name == "cpu":
        return torch.device("cpu")
    fault = gpu_fault()
    if fault is None:
        return torch.device("cuda")
    demand = "--device is cuda" if name == "cuda" else allocation()
    if demand:
        raise MachineError(f"{demand}, but {fault} To train on the CPU instead, give --device cpu.")
    if "CUDA_VISIBLE_DEVICES" not in os.environ and any(DEVICE_FILES.glob("nvidia[0-9]*")):
        log.warning("Training on the CPU. This machine has a GPU, but %s", fault)
    return torch.device("cpu")


def allocation() -> str | None:
    """What shows that this job holds a GPU. The first variable that is set decides."""
    for variable in ALLOCATION_VARIABLES:
        if (value := os.environ.get(variable)) is not None:
            return None if value.strip().lower() in NO_GPU else f"This job holds a GPU ({variable}={value})"
    return None


def gpu_fault() -> str | None:
    """Why PyTorch cannot compute on a GPU, as the end of a sentence, or None if it can."""
    build = f"PyTorch {torch.__version__}"
    if not torch.backends.cuda.is_built():
        return f"{build} was built without CUDA. Install a build with CUDA, or use the -cuda image."
    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always")
        try:
            # `cuda.is_available()` is true also for a GPU that this build has no kernels for.
            torch.ones(2, device="cuda").sum().item()
        except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
            reasons = [str(remark.message) for remark in remarks] + [str(error).partition("\n")[0]]
        else:
            return None
    reason = " ".join(" ".join(reasons).split()).rstrip(".")
    return (
        f"{build} with CUDA {torch.version.cuda} cannot use one: {reason}. "
        "CUDA 13 needs driver 580 or newer, and a GPU newer than the V100. "
        "Older ones need a build of PyTorch for CUDA 12.6."
    )
