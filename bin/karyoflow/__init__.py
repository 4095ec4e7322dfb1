"""Tumour clones and copy number at 20 kb from single-cell DNA sequencing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from karyoflow.errors import InputError, KaryoflowError
from karyoflow.options import Options

if TYPE_CHECKING:
    from karyoflow.api import (
        analyse,
        arm_table,
        clone_shares,
        driver_table,
        error_rates,
        event_table,
        frequency_table,
        gene_table,
        plot,
        read_result,
        run,
        segment_table,
        split,
    )

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "KaryoflowError",
    "Options",
    "analyse",
    "arm_table",
    "clone_shares",
    "driver_table",
    "error_rates",
    "event_table",
    "frequency_table",
    "gene_table",
    "plot",
    "read_result",
    "run",
    "segment_table",
    "split",
]


def __getattr__(name: str) -> Any:
    """Load the API when it is first used, so that the command line starts at once."""
    if name in __all__:
        return getattr(import_module("karyoflow.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
