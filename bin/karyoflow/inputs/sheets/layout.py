"""From a sheet's rows to samples, cells and batches. No file has to be at hand for that."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.file_names import distinct_names, names_from_path
from karyoflow.inputs.sheets.lanes import (
    doubts,
    meaning,
    names_well,
    plate_of,
    split_by_origin,
    warn_of_lookalikes,
)
from karyoflow.inputs.sheets.samplesheet import Row, grouped
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.reads.bam.alignments import is_alignment
from karyoflow.reads.bam.index import index_candidates
from karyoflow.store.plan import NO_TAG, Batch, Kind, PlannedSample, Source
from karyoflow.store.reading import file_identity

BATCH_FILES = 500  # staged by one task, however many lanes a cell has
MAX_BARCODED_LIBRARIES = 12  # A sample has a few droplet runs. Dozens of libraries of one file are cells.

Lanes = tuple[Kind, list[Row]]  # the rows of one source


def find_sources(rows: list[Row], options: Options, *, per_cell: bool) -> list[Lanes]:
    """Group one sample's rows. `per_cell` says that a file is a cell even if it is alone in its library."""
    may_be_barcoded = not per_cell and options.barcode_tag != NO_TAG
    is_barcoded = options.barcodes or (may_be_barcoded and seem_barcoded(rows, options.barcode_tag))
    rows = with_libraries(rows)
    sources: list[Lanes] = [("matrix", [row]) for row in rows if not is_alignment(row.path)]
    for files in libraries(rows):
        cells = grouped(files, lambda row: row.cell)
        unnamed = cells.pop("", [])
        sources += [("cell", lanes) for same_name in cells.values() for lanes in split_by_origin(same_name)]
        if unnamed and (is_barcoded or any(row.barcodes for row in unnamed)):
            for lanes in split_by_origin(unnamed):
                sources.append(("barcoded", [replace(row, library=full_library(row)) for row in lanes]))
        else:
            warn_of_lookalikes(unnamed)
            sources += [("cell", [row]) for row in unnamed]
    return [(kind, sorted(lanes, key=lambda row: row.path)) for kind, lanes in sources]


def libraries(rows: list[Row]) -> list[list[Row]]:
    return list(grouped((row for row in rows if is_alignment(row.path)), lambda row: row.library).values())


def full_library(row: Row) -> str:
    return "_".join(filter(None, (row.library, row.origin)))


def with_libraries(rows: list[Row]) -> list[Row]:
    """The rows, with their plates as libraries if they name none."""
    cells = [row for row in rows if not row.control]
    if any(row.library for row in cells) or not all(map(plate_of, cells)):
        return rows
    plates = grouped(rows, lambda row: meaning(plate_of(row)))
    spellings = {
        plate: min((row.control, plate_of(row)) for row in members)[1] for plate, members in plates.items()
    }
    return [replace(row, library=row.library or spellings[meaning(plate_of(row))]) for row in rows]


def seem_barcoded(rows: list[Row], tag: str) -> bool:
    """Whether files that are alone in their libraries hold many cells. Beside per-cell files they do not."""
    unlisted = [files for files in libraries(rows) if not any(row.barcodes for row in files)]
    are_alone = all(len(files) == 1 and not files[0].cell and not names_well(files[0]) for files in unlisted)
    if not are_alone or len(unlisted) > MAX_BARCODED_LIBRARIES:
        return False
    if len(unlisted) > 1 and all(is_untagged(Path(row.path), tag) for (row,) in unlisted):
        log.warning(
            "Sample %s: its files have no tag %s, so each is one cell. If not, give --barcode-tag.",
            rows[0].sample,
            tag,
        )
        return False
    return True


def is_untagged(path: Path, tag: str) -> bool:
    """Whether a file is at hand and starts with reads that have no barcode."""
    with suppress(InputError, OSError):
        if path.is_file():
            from karyoflow.reads.probe import probe_barcodes  # Other inputs do not wait for numba to load.

            return not probe_barcodes(path, tag).barcodes
    return False


def control_of(lanes: list[Row]) -> str:
    """One row that marks a control is enough."""
    return max(row.control for row in lanes)


def repeated_files(rows: list[Row]) -> list[str]:
    """Files that a sample reaches twice, by one path or through a link."""
    problems = []
    for first, *others in grouped(rows, lambda row: file_identity(row.path)).values():
        for again in others:
            if again.path == first.path:
                fault = "is listed twice for this sample and would count twice. Remove one row."
            else:
                fault = f"is the same file as {first.path} and would count twice. Remove one, or the link."
            problems.append(f"{again.where}{again.path} {fault}")
    return problems


def conflicts(rows: list[Row], sources: list[Lanes]) -> list[str]:
    """What is contradictory in one sample's rows."""
    problems = repeated_files(rows)
    for kind, lanes in sources:
        for row in lanes:
            if kind == "matrix" and (row.cell or row.barcodes):
                problems.append(
                    f"{row.where}{row.path} is not named .bam or .cram, so it is read as a count matrix, "
                    "which names its own cells. Correct the path, or leave cell and barcodes empty."
                )
            elif row.cell and row.barcodes:
                problems.append(f"{row.where}has both a cell and barcodes. Keep the one that is meant.")
        problems += doubts(lanes)
        for column in ("ploidy", "barcodes", "control"):
            if len(values := {getattr(row, column) for row in lanes} - {None, ""}) > 1:
                problems.append(
                    f"{lanes[-1].where}its lanes differ in {column} ({', '.join(sorted(map(str, values)))}). "
                    "Make them equal or, if they are not lanes, give them different libraries."
                )
    if all(control_of(lanes) for _, lanes in sources):
        problems.append(
            f"{rows[0].where}sample {rows[0].sample} has only control wells. They are judged against cells, "
            "so give them the sample of their plate."
        )
    matrices = [lanes[0] for kind, lanes in sources if kind == "matrix"]
    if 0 < len(matrices) < len(sources):
        problems.append(
            f"{matrices[0].where}{matrices[0].path} is not named .bam or .cram, but the sample's other files "
            "are. A sample is either alignments or count matrices: correct the path, or split the sample."
        )
    return problems


def cell_names(first_lanes: Sequence[Row]) -> list[str]:
    """Each cell's name as given or as its file's. Equal names gain their library, origin or folders."""

    def choices(row: Row) -> list[str]:
        name, *with_folders = names_from_path(row.path, row.cell)
        prefixes = [row.library, full_library(row)]
        return [name, *(f"{prefix}_{name}" for prefix in prefixes if prefix), *with_folders]

    return distinct_names([choices(row) for row in first_lanes])


def describe(name: str, sources: list[Lanes], options: Options) -> tuple[PlannedSample, list[Batch]]:
    """A sample and its batches, in an order that the rows' order does not change.

    Controls come last and in batches of their own, so the cells are counted as they would be without them.
    """
    names = iter(cell_names([lanes[0] for kind, lanes in sources if kind == "cell"]))
    named = [(kind, next(names) if kind == "cell" else "", lanes) for kind, lanes in sources]
    named.sort(key=lambda source: (source[0], source[2][0].library, source[1], source[2][0].path))
    named.sort(key=lambda source: bool(control_of(source[2])))

    sample = PlannedSample(id=safe_id(name), name=name, files=[], batches=[], sources=[])
    batches: list[Batch] = []
    for place, (kind, cell, lanes) in enumerate(named):
        sample["sources"].append(as_source(kind, cell, lanes, sample["files"]))
        paths = [row.path for row in lanes]
        if kind == "barcoded":
            for region in range(options.regions):
                batch = new_batch(sample, place, [region, options.regions], batches)
                add_lanes(batch, paths)
                batch["indexes"] = [index for path in paths for index in index_candidates(path)]
        elif kind == "cell":
            last = batches[-1] if batches and batches[-1]["region"] is None else None
            if control_of(lanes) and last and "control" not in sample["sources"][last["first_source"]]:
                last = None
            if not last or len(last["lanes"]) == options.batch_size or len(last["files"]) >= BATCH_FILES:
                last = new_batch(sample, place, None, batches)
            add_lanes(last, paths)
    return sample, batches


def as_source(kind: Kind, cell: str, lanes: list[Row], files: list[str]) -> Source:
    """Describe a source, adding the file that `assemble` needs for it to `files`."""
    lists = [path for row in lanes for path in row.files[1:]]
    file = lanes[0].path if kind == "matrix" else min(lists, default=None)
    if file is not None and file not in files:
        files.append(file)
    source = Source(
        kind=kind,
        library=lanes[0].library,
        cell=cell,
        file=None if file is None else files.index(file),
        ploidy=next((row.ploidy for row in lanes if row.ploidy), None),
        columns={
            name: ",".join(sorted({row.columns[name] for row in lanes} - {""})) for name in lanes[0].columns
        },
    )
    if lanes[0].alleles:
        source["alleles"] = lanes[0].alleles
    if control := control_of(lanes):
        source["control"] = control
    return source


def new_batch(
    sample: PlannedSample, first_source: int, region: list[int] | None, batches: list[Batch]
) -> Batch:
    batch = Batch(
        id=f"{sample['id']}-{len(batches) + 1:04}",
        sample=sample["name"],
        files=[],
        indexes=[],
        lanes=[],
        first_source=first_source,
        region=region,
    )
    batches.append(batch)
    sample["batches"].append(batch["id"])
    return batch


def add_lanes(batch: Batch, paths: list[str]) -> None:
    batch["lanes"].append(list(range(len(batch["files"]), len(batch["files"]) + len(paths))))
    batch["files"] += paths


def safe_id(name: str) -> str:
    """A name that any scheduler accepts, and that no other sample has."""
    plain = re.sub("[^A-Za-z0-9_]", "_", name)
    return name if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
