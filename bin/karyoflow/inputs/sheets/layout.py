"""From a sheet's rows to samples, cells and batches. Only names decide, so no file has to be at hand."""

import hashlib
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from karyoflow.inputs.sheets.samplesheet import Row
from karyoflow.options import Options
from karyoflow.reads.bam.alignments import is_alignment
from karyoflow.reads.bam.index import index_candidates
from karyoflow.store.plan import NO_TAG, Batch, Kind, PlannedSample, Source

BATCH_FILES = 500  # staged by one task, however many lanes a cell has

Key = TypeVar("Key", bound=Hashable)
Lanes = tuple[Kind, list[Row]]  # the rows of one source


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def find_sources(rows: list[Row], options: Options, *, per_cell: bool) -> list[Lanes]:
    """Group one sample's rows. `per_cell` says that a file is a cell even if it is alone in its library."""
    sources: list[Lanes] = [("matrix", [row]) for row in rows if not is_alignment(row.path)]
    for files in grouped((row for row in rows if is_alignment(row.path)), lambda row: row.library).values():
        cells = grouped(files, lambda row: row.cell)
        unnamed = cells.pop("", [])
        sources += [("cell", lanes) for lanes in cells.values()]
        is_alone = len(files) == 1 and not per_cell and options.barcode_tag != NO_TAG
        if unnamed and (is_alone or options.barcodes or any(row.barcodes for row in unnamed)):
            sources.append(("barcoded", unnamed))
        else:
            sources += [("cell", [row]) for row in unnamed]
    return [(kind, sorted(lanes, key=lambda row: row.path)) for kind, lanes in sources]


def conflicts(rows: list[Row], sources: list[Lanes]) -> list[str]:
    """What is contradictory in one sample's rows."""
    problems = [
        f"{again.where}{again.path} is listed twice for this sample and would count twice. Remove one row."
        for same in grouped(rows, lambda row: row.path).values()
        for again in same[1:]
    ]
    for kind, lanes in sources:
        for row in lanes:
            if kind == "matrix" and (row.cell or row.barcodes):
                problems.append(
                    f"{row.where}{row.path} is not named .bam or .cram, so it is read as a count matrix, "
                    "which names its own cells. Correct the path, or leave cell and barcodes empty."
                )
            elif row.cell and row.barcodes:
                problems.append(f"{row.where}has both a cell and barcodes. Keep the one that is meant.")
        for column in ("ploidy", "barcodes"):
            if len(values := {getattr(row, column) for row in lanes} - {None, ""}) > 1:
                problems.append(
                    f"{lanes[-1].where}its lanes differ in {column} ({', '.join(sorted(map(str, values)))}). "
                    "Make them equal or, if they are not lanes, give them different libraries."
                )
    matrices = [lanes[0] for kind, lanes in sources if kind == "matrix"]
    if 0 < len(matrices) < len(sources):
        problems.append(
            f"{matrices[0].where}{matrices[0].path} is not named .bam or .cram, but the sample's other files "
            "are. A sample is either alignments or count matrices: correct the path, or split the sample."
        )
    return problems


def cell_names(first_lanes: Sequence[Row]) -> list[str]:
    """Each cell's name as given or as its file's. Equal names gain their library, or else their folders."""

    def choices(row: Row) -> list[str]:
        *folders, stem = posixpath.splitext(row.path)[0].split("/")
        name = row.cell or stem
        prefixes = [row.library] * bool(row.library) + [
            "_".join(folders[-n:]) for n in range(1, len(folders))
        ]
        return [name, *(f"{prefix}_{name}" for prefix in prefixes), row.path]

    remaining = [choices(row) for row in first_lanes]
    while True:
        times = Counter(names[0] for names in remaining)
        clashing = [names for names in remaining if times[names[0]] > 1 and len(names) > 1]
        if not clashing:
            return [names[0] for names in remaining]
        for names in clashing:
            del names[0]


def describe(name: str, sources: list[Lanes], options: Options) -> tuple[PlannedSample, list[Batch]]:
    """A sample and its batches, in an order that the rows' order does not change."""
    names = iter(cell_names([lanes[0] for kind, lanes in sources if kind == "cell"]))
    named = [(kind, next(names) if kind == "cell" else "", lanes) for kind, lanes in sources]
    named.sort(key=lambda source: (source[0], source[2][0].library, source[1], source[2][0].path))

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
    return Source(
        kind=kind,
        library=lanes[0].library,
        cell=cell,
        file=None if file is None else files.index(file),
        ploidy=next((row.ploidy for row in lanes if row.ploidy), None),
        columns={
            name: ",".join(sorted({row.columns[name] for row in lanes} - {""})) for name in lanes[0].columns
        },
    )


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
