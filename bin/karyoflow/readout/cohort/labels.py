"""Names that tell a cohort's samples apart."""

from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path

from karyoflow.store.outputs import RESULT


def distinct_labels(names: Sequence[str], results: Sequence[Path]) -> list[str]:
    """The samples' names. Several runs of one sample gain the part of their paths that tells them apart."""
    labels = []
    for name, result in zip(names, results, strict=True):
        runs = [path.resolve() for other, path in zip(names, results, strict=True) if other == name]
        place = result.resolve().relative_to(commonpath(runs)).as_posix()
        place = place.removesuffix(f"/{name}.{RESULT}").removesuffix(f"/{name}")
        labels.append(f"{name} ({place})" if len(runs) > 1 else name)
    return labels
