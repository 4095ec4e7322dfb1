"""Which files of an output folder karyoflow wrote. Those alone may be replaced, and never an input."""

from collections.abc import Collection, Iterable
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.store.outputs import (
    CELLS,
    COHORT_FILES,
    COHORT_SECTION,
    FIRST_SECTION,
    REPORT,
    RESULT,
    SAMPLE_FILES,
    SECTION_FILES,
    SECTIONS,
)


def sample_outputs(folder: Path, sample: str) -> list[Path]:
    """A sample's outputs in a folder. They are known by the result and the table of cells lying together."""
    paths = {kind: folder / f"{sample}.{kind}" for kind in SAMPLE_FILES}
    is_ours = paths[RESULT].is_file() and paths[CELLS].is_file()
    return [path for path in paths.values() if is_ours and path.is_file()]


def report_outputs(outdir: Path) -> list[Path]:
    """The report, its tables and its sections. Without the sections, the others are someone else's."""
    if not (outdir / SECTIONS / FIRST_SECTION).is_file():
        return []
    sections = [path for pattern in SECTION_FILES for path in sorted((outdir / SECTIONS).glob(pattern))]
    tables = [
        outdir / name for name in COHORT_FILES.values() if outdir / SECTIONS / COHORT_SECTION in sections
    ]
    return [path for path in (outdir / REPORT, *tables, *sections) if path.is_file()]


def refuse_replacing(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Stop if an output is one of the inputs, under any name."""
    existing = {path.resolve() for path in outputs if path.is_file()}
    if existing and (lost := {path.resolve(): path for path in inputs if path.resolve() in existing}):
        raise InputError(
            *(
                f"{path} is an input, and an output would take its place. Write somewhere else."
                for path in lost.values()
            )
        )


def refuse_foreign(outputs: Iterable[Path], ours: Collection[Path]) -> None:
    """Stop if anything but an earlier output lies where an output, or its folder, would go."""
    taken = [path for path in outputs if (path.exists() and path not in ours) or path.parent.is_file()]
    if in_the_way := dict.fromkeys(path if path.exists() else path.parent for path in taken):
        raise InputError(
            *(
                f"{path} is not a whole output of karyoflow, and would be overwritten. "
                "Move it, or write somewhere else."
                for path in in_the_way
            )
        )
