"""Outputs that appear whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write a file at, and move it to `path` if the block succeeds.

    The name is the same on every attempt, so a rerun clears what a killed run left behind.
    """
    scratch = path.with_name(f".{path.name}.partial")
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        draft = scratch / path.name
        draft.unlink(missing_ok=True)
        yield draft
        draft.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
