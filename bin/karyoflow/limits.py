"""The largest sample that a run accepts. Beyond these, it stops at once rather than after hours."""

from karyoflow.errors import InputError

MAX_CELLS = 100_000  # This is ten times a large droplet run.
MAX_ENTRIES = 10**10  # 64,000 human cells at 20 kb, whose counts alone take 20 GB


def check_size(source: object, n_cells: int, n_bins: int) -> None:
    if n_cells > MAX_CELLS or n_cells * n_bins > MAX_ENTRIES:
        raise InputError(
            f"{source}: {n_cells:,} cells are too many. A sample may have {MAX_CELLS:,} cells and "
            f"{MAX_ENTRIES:,} cells x bins. List only real cells, split the sample, or use larger bins."
        )
