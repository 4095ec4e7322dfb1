"""Any input as the rows of a samplesheet."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.matrices.header import is_anndata, matrix_header
from karyoflow.inputs.sheets.layout import grouped
from karyoflow.inputs.sheets.samplesheet import CONTROL, Row, read_sheet, sheet_header
from karyoflow.reads.bam.alignments import is_alignment

FILE_SUFFIXES = re.compile(r"(\.(bam|cram|h5ad|csv|tsv|txt|bed|gz|bgz|bz2|xz|zst))+$", re.IGNORECASE)


def sample_name(place: str) -> str:
    """A sample's name from its file's or folder's."""
    stem = FILE_SUFFIXES.sub("", posixpath.basename(place))
    return re.sub(r"[^\w .+-]", "_", stem).lstrip(" .+-")[:100].rstrip() or "sample"


def folder_files(folder: Path) -> list[str]:
    """Every file under `folder`, relative to it. Plates are often linked into one folder."""
    found, visited = [], set()
    for parent, children, names in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())
        children[:] = sorted(child for child in children if Path(parent, child).resolve() not in visited)
        found += [Path(parent, name).relative_to(folder).as_posix() for name in names]
    return found


def folder_rows(folder: str, files: Iterable[str]) -> tuple[list[Row], list[str]]:
    """A row for each alignment file that is not hidden. A subfolder is a library."""
    chosen = [file for file in files if is_alignment(file) and "/." not in f"/{file}"]
    if not chosen:
        raise InputError(f"{folder}: holds no .bam or .cram file. Give a folder that does, or a single file.")
    rows = [
        Row("", sample_name(folder), f"{folder}/{file}", library=posixpath.dirname(file)) for file in chosen
    ]
    problems = [
        f"{row.path!r}: has a control character. Rename it." for row in rows if CONTROL.search(row.path)
    ]
    for same in grouped(rows, lambda row: posixpath.splitext(row.path)[0]).values():
        if len(same) > 1:
            problems.append(f"{same[0].path}: is there as both BAM and CRAM. Move one out of the folder.")
    return rows, problems


def file_rows(path: Path, place: str) -> tuple[list[Row], list[str]]:
    """The rows of a samplesheet, or the one row of any other file."""
    if place.lower().endswith((".xlsx", ".xls", ".ods")):
        raise InputError(f"{place}: is a spreadsheet. Save it as 'CSV UTF-8' and give that file.")
    if not is_alignment(place) and not is_anndata(path):
        if header := sheet_header(path):
            return read_sheet(path, header, place)
        matrix_header(path)
    return [Row("", sample_name(place), place)], []
