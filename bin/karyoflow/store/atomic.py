"""Outputs that appear whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Yield an empty hidden folder beside an output, and remove it afterwards.

    The name is the same on every attempt, so a rerun clears what a killed run left behind.
    """
    scratch = path.with_name(f".{path.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write a file at, and move it to `path` if the block succeeds."""
    with scratch_beside(path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)
