"""Where the networks run."""

import torch

from karyoflow.errors import KaryoflowError


def choose_device(name: str) -> torch.device:
    """The device for `--device`. With `auto` it is the GPU if there is one."""
    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise KaryoflowError(
            f"--device cuda was given, but PyTorch {torch.__version__} finds no GPU. "
            "Check the driver and CUDA_VISIBLE_DEVICES, or use --device auto."
        )
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
