"""The plan of a run, as the schedulers pass it around in JSON.

Files are named by their origin, an absolute path or a URL. Everything else refers to a file by its place in
`files`, so that a task can be handed copies under any names.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

NO_TAG = "none"  # With this as the barcode tag, every file is one cell.

Kind = Literal["cell", "barcoded", "matrix"]


class Source(TypedDict):
    """What yields cells: the lanes of one cell, the lanes of one barcoded library, or one matrix."""

    kind: Kind
    library: str
    cell: str  # its name, if the source is one cell
    file: int | None  # the matrix or the list of barcodes, in the sample's `files`
    ploidy: float | None
    columns: dict[str, str]  # the sheet's other columns
    alleles: NotRequired[str]  # cellsnp-lite's folder, beside a matrix
    control: NotRequired[str]  # negative or bulk, if it yields control wells


class Batch(TypedDict):
    """One counting task: some cells, or one region of a barcoded library."""

    id: str
    sample: str
    files: list[str]
    indexes: list[str]  # where indexes may be
    lanes: list[list[int]]  # for each source, its places in `files`
    first_source: int  # of the sample; the batch's other sources follow it
    region: list[int] | None  # which region, and of how many
    needs_reference: NotRequired[bool]  # it reads bases from CRAM


class PlannedSample(TypedDict):
    """The cells that are analysed together."""

    id: str
    name: str
    files: list[str]
    batches: list[str]
    sources: list[Source]
    snps: NotRequired[str]  # the VCF that the sheet names
    allele_files: NotRequired[list[str]]  # where that and the files of cellsnp-lite may be, for matrices
    warnings: NotRequired[list[str]]  # from reading the sheet or folder


class CuratedCell(TypedDict, total=False):
    """What the table of `--curated` says of a cell. That may be no more than what was called."""

    exclude: bool
    clone: str  # empty for no clone
    follows: bool  # It was set aside when the table was written, and goes where its automatic clone goes.
    ploidy: float
    automatic_clone: str  # in the run that wrote the table


CuratedCells = dict[str, CuratedCell]  # by the cell's name


class Plan(TypedDict):
    header: str | None  # the alignments whose header defines the bins
    batches: list[Batch]
    samples: list[PlannedSample]
    code: dict[str, str]  # by step, a digest of the code that it uses
    curation: NotRequired[dict[str, CuratedCells]]  # by the id of each sample that `--curated` names


def local_files(description: Batch | PlannedSample, staged: Sequence[Path] | None) -> list[Path]:
    """Where this task finds the description's files."""
    if staged is None:
        return [Path(origin) for origin in description["files"]]
    return [path for _, path in zip(description["files"], staged, strict=True)]
