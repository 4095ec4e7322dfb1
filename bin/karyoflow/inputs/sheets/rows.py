"""Any input as the rows of a samplesheet."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.file_names import file_stem
from karyoflow.inputs.matrices.header import is_anndata, matrix_header
from karyoflow.inputs.sheets.fastq import ALIGN_FIRST, is_about_fastq, is_fastq_name
from karyoflow.inputs.sheets.samplesheet import Row, grouped, read_sheet, sheet_header
from karyoflow.inputs.text import CONTROL
from karyoflow.progress import log
from karyoflow.reads.bam.alignments import is_alignment


def sample_name(place: str) -> str:
    """A sample's name from its file's or folder's."""
    return re.sub(r"[^\w .+-]", "_", file_stem(place)).lstrip(" .+-")[:100].rstrip() or "sample"


def folder_rows(folder: str, files: Sequence[str]) -> tuple[list[Row], list[str]]:
    """A row for each alignment file that is not hidden. A subfolder is a library."""
    chosen = [file for file in files if is_alignment(file) and "/." not in f"/{file}"]
    if not chosen:
        remedy = (
            ALIGN_FIRST if any(map(is_fastq_name, files)) else "Give a folder that does, or a single file."
        )
        raise InputError(f"{folder}: holds no .bam or .cram file. {remedy}")
    rows = [
        Row("", sample_name(folder), f"{folder}/{file}", library=posixpath.dirname(file)) for file in chosen
    ]
    problems = [
        f"{row.path!r}: has a control character. Rename it." for row in rows if CONTROL.search(row.path)
    ]
    for same in grouped(rows, lambda row: posixpath.splitext(row.path)[0]).values():
        if len(same) > 1:
            problems.append(f"{same[0].path}: is there as both BAM and CRAM. Move one out of the folder.")
    counted = {posixpath.splitext(file)[0] for file in chosen}
    if left := [
        file for file in files if file.lower().endswith(".sam") and file[: -len(".sam")] not in counted
    ]:
        log.warning(
            "%s: SAM files are not counted (%s). `samtools view -b` converts them.", folder, some(left)
        )
    return rows, problems


def file_rows(path: Path, place: str) -> tuple[list[Row], list[str]]:
    """The rows of a samplesheet, or the one row of any other file."""
    if is_fastq_name(place):
        raise InputError(f"{place}: {ALIGN_FIRST}")
    if not is_alignment(place) and not is_anndata(path):
        if header := sheet_header(path):
            return read_sheet(path, header, place)
        try:
            matrix_header(path)
        except InputError as error:
            if is_about_fastq(path):
                raise InputError(f"{place}: {ALIGN_FIRST}") from error
            raise
    return [Row("", sample_name(place), place)], []
