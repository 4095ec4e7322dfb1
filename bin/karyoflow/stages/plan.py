"""plan: check the input and divide it into samples and counting tasks."""

import json
import os
import posixpath
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from karyoflow.counting.layout import conflicts, describe, find_sources, grouped
from karyoflow.errors import InputError
from karyoflow.io.alignments import is_alignment
from karyoflow.io.atomic import atomic
from karyoflow.io.matrix_header import is_anndata, matrix_header
from karyoflow.io.plan import Plan
from karyoflow.io.sheet import CONTROL, Row, locate, read_sheet, sheet_header
from karyoflow.options import Options
from karyoflow.stages.validation import Validation

FILE_SUFFIXES = re.compile(r"(\.(bam|cram|h5ad|csv|tsv|txt|bed|gz|bgz|bz2|xz|zst))+$", re.IGNORECASE)


def plan(
    input: Path,
    out: Path,
    options: Options,
    *,
    origin: str | None = None,
    listing: Path | None = None,
    absent: Collection[str] = (),
) -> Plan:
    """Write and return the plan, or raise all problems of the input at once.

    A task that sees only a copy of `input` gives its `origin`, and for a folder the `listing` of its files.
    The files that the input names are then not opened, and those in `absent` are reported as missing.
    """
    is_local = origin is None
    place = locate(str(input.absolute()) if origin is None else origin)
    is_folder = listing is not None or (is_local and input.is_dir())
    if is_folder:
        files = listing.read_text(encoding="utf-8").splitlines() if listing else folder_files(input)
        rows, problems = folder_rows(place, files)
    else:
        rows, problems = file_rows(input, place)

    planned = Plan(header=None, batches=[], samples=[])
    for name, members in sorted(grouped(rows, lambda row: row.sample).items()):
        sources = find_sources(members, options, per_cell=is_folder)
        problems += conflicts(members, sources)
        sample, batches = describe(name, sources, options)
        planned["samples"].append(sample)
        planned["batches"] += batches

    validation = Validation(rows, planned, options, problems)
    validation.check_names()
    validation.check_options()
    if is_local:
        validation.check_files()
    else:
        validation.report_missing(absent)
    validation.conclude()

    alignments = [row.path for row in rows if is_alignment(row.path)]
    planned["header"] = min(alignments, key=lambda path: (path in validation.damaged, path), default=None)
    with atomic(out) as draft:
        draft.write_text(json.dumps(planned, sort_keys=True), encoding="utf-8")
    return planned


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
