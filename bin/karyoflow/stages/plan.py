"""plan: check the input and divide it into samples and counting tasks."""

import json
import logging
import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from unicodedata import normalize

from karyoflow.counting.layout import conflicts, describe, find_sources, grouped
from karyoflow.errors import InputError
from karyoflow.io.alignments import is_alignment, read_header
from karyoflow.io.atomic import atomic
from karyoflow.io.matrix_header import is_anndata, matrix_header
from karyoflow.io.plan import NO_TAG, Plan
from karyoflow.io.sheet import CONTROL, FIND_BARCODES, Row, locate, read_barcodes, read_sheet, sheet_header
from karyoflow.limits import check_size
from karyoflow.options import Options
from karyoflow.stages.bins import genome_bins

FILE_SUFFIXES = re.compile(r"(\.(bam|cram|h5ad|csv|tsv|txt|bed|gz|bgz|bz2|xz|zst))+$", re.IGNORECASE)
SHOWN_PROBLEMS = 200  # more would push the first off any screen

log = logging.getLogger("karyoflow")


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
        problems += conflicts(members, sources) + attempt("", check_size, f"Sample {name}", len(sources), 1)
        sample, batches = describe(name, sources, options)
        planned["samples"].append(sample)
        planned["batches"] += batches
    problems += name_clashes(rows) + option_problems(planned, options)

    missing = (
        {path for row in rows for path in row_files(row) if not Path(path).is_file()} if is_local else absent
    )
    problems += [not_a_file(row, path) for row in rows for path in row_files(row) if path in missing]
    damaged: dict[str, str] = {}
    if is_local:
        present = [row for row in rows if not any(path in missing for path in row_files(row))]
        damaged, other = check_files(present, options)
        problems += other
    doomed = {row.sample for row in rows if row.path in damaged}
    if problems or len(doomed) == len(planned["samples"]):
        raise InputError(*shortened(problems + list(damaged.values())))
    for problem in damaged.values():
        log.warning("%s Its sample will fail.", problem)

    readable = (row.path for row in rows if is_alignment(row.path) and row.path not in damaged)
    planned["header"] = min(readable, default=min(filter(is_alignment, damaged), default=None))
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


def row_files(row: Row) -> list[str]:
    return [row.path] if row.barcodes in ("", FIND_BARCODES) else [row.path, row.barcodes]


def not_a_file(row: Row, path: str) -> str:
    if "://" in path:
        return f"{row.where}{path} was not found. Check the address; only Nextflow can fetch one."
    if Path(path).is_dir():
        return f"{row.where}{path} is a folder. Give each of its files a row, or give it as --input."
    return f"{row.where}{path} does not exist. Correct the path; in a sheet it starts at the sheet's folder."


def name_clashes(rows: list[Row]) -> list[str]:
    """Samples whose folders would be one on macOS or Windows, and which are most likely one sample."""
    return [
        f"{other.where}the samples {same[0].sample!r} and {other.sample!r} are all but the same. "
        "Spell them alike, or rename one."
        for same in grouped(rows, lambda row: normalize("NFKC", row.sample).casefold().rstrip(".")).values()
        for other in [row for row in same if row.sample != same[0].sample][:1]
    ]


def option_problems(planned: Plan, options: Options) -> list[str]:
    is_barcoded = any(batch["region"] for batch in planned["batches"])
    problems = []
    if planned["batches"] and not (options.fasta or options.gc or options.bins):
        problems.append("Reads need GC content. Give the genome with --fasta, or a track with --gc.")
    if options.barcodes and not is_barcoded:
        problems.append("--barcodes is given, but the input has no barcoded BAM or CRAM. Leave it out.")
    if not re.fullmatch("[A-Za-z][A-Za-z0-9]", options.barcode_tag) and (
        is_barcoded or options.barcode_tag != NO_TAG
    ):
        problems.append(f"--barcode-tag is {options.barcode_tag!r}. Give a tag of two letters, such as CB.")
    return problems


def check_files(rows: list[Row], options: Options) -> tuple[dict[str, str], list[str]]:
    """The damaged files with their faults, which fail one sample each, and the problems that stop the run."""
    damaged, problems = {}, []
    lists = {path: row.where for row in rows for path in row_files(row)[1:]}
    for path, where in (lists | ({str(options.barcodes): ""} if options.barcodes else {})).items():
        problems += attempt(where, read_barcodes, Path(path))
    bins, agreed = None, None
    for row in sorted(rows, key=lambda row: row.path):
        try:
            if not is_alignment(row.path):
                _ = is_anndata(Path(row.path)) or matrix_header(Path(row.path))
                continue
            contigs = read_header(Path(row.path)).contigs
        except InputError as error:
            damaged[row.path] = f"{row.where}{error}"
            continue
        if contigs is agreed:
            continue
        try:
            bins = bins or genome_bins(contigs, row.path, options)
            bins.spellings(contigs, row.path)
            agreed = contigs
        except InputError as error:
            problems.append(f"{row.where}{error}")
    return damaged, problems


def attempt(where: str, check: Callable[..., object], *arguments: object) -> list[str]:
    """The problems that a check raises."""
    try:
        check(*arguments)
    except InputError as error:
        return [where + problem for problem in error.problems]
    return []


def shortened(problems: list[str]) -> list[str]:
    rest = len(problems) - SHOWN_PROBLEMS
    return problems[:SHOWN_PROBLEMS] + [f"And {rest:,} more problems."] * (rest > 0)
