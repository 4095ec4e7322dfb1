"""A sample's cells, gathered from its counting tasks or its matrices."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some
from karyoflow.inputs.annotation.bins import annotate
from karyoflow.inputs.binning import identify_matrix, identify_reads
from karyoflow.inputs.coarsening import coarse_bins, coarse_counts, coarse_starts
from karyoflow.inputs.matrices.matrix import read_matrix
from karyoflow.inputs.sheets.barcodes import read_barcodes
from karyoflow.limits import check_size
from karyoflow.options import Options
from karyoflow.reads.complexity import complexity_columns
from karyoflow.reads.fates import FATES
from karyoflow.reads.merge import drop_duplicates, merge_regions
from karyoflow.store.counts import Counts
from karyoflow.store.memory import take_bins
from karyoflow.store.plan import PlannedSample
from karyoflow.store.schema import sheet_column

MAX_DISCARDED = 0.5  # Empty droplets hold a smaller share of the reads, even in a poor run.


class PlacedTask(NamedTuple):
    counts: Counts
    rows: np.ndarray  # the sample's row for each of the task's cells or barcodes, or -1
    drops_duplicates: bool


@dataclass
class GatheredCells:
    """A sample's cells as they are gathered."""

    names: list[str] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)  # each cell's place in the sample's sources
    controls: list[str] = field(default_factory=list)  # negative, bulk, or empty for a cell
    counts: list[np.ndarray] = field(default_factory=list)  # blocks of (cells, bins)
    tallies: list[np.ndarray] = field(default_factory=list)  # blocks of (cells, fates); none for matrices
    copies: list[np.ndarray] = field(default_factory=list)  # blocks of (cells, `COPY_TALLIES`), likewise
    deduplicated: list[bool] = field(default_factory=list)  # by cell, likewise
    placements: np.ndarray | None = None  # (bins, 2): reads of good and of low MAPQ; none for matrices
    tasks: list[PlacedTask] = field(default_factory=list)  # none for matrices, nor for controls
    totals: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # These reach the verdict.


def gather_reads(
    sample: PlannedSample, bins: Bins, tasks: list[Counts], files: list[Path], options: Options
) -> tuple[GatheredCells, Bins]:
    """The cells of every batch."""
    by_batch = {task.summary.batch: task for task in tasks if task.summary.bins == bins.digest}
    if len(tasks) != len(by_batch) or by_batch.keys() != set(sample["batches"]):
        raise InputError(
            f"Sample {sample['name']}: expected the counts of its {len(sample['batches'])} batches, each "
            f"once and on these bins. Got {len(by_batch.keys() & sample['batches'])} in {len(tasks)} files."
        )
    by_source: dict[int, list[Counts]] = {}
    for batch in sample["batches"]:
        by_source.setdefault(by_batch[batch].summary.first_source, []).append(by_batch[batch])

    cells = GatheredCells()
    for first, group in by_source.items():
        source = sample["sources"][first]
        n_warnings = len(cells.warnings)
        if source["kind"] == "cell":
            add_batch(cells, sample, group[0])
        else:
            listed = options.barcodes if source["file"] is None else files[source["file"]]
            name = ", library ".join(filter(None, (f"Sample {sample['name']}", source["library"])))
            add_library(cells, name, group, listed, len(bins))
        if "control" in source:  # That most reads of an empty library are in no cell is no fault.
            del cells.warnings[n_warnings:], cells.tasks[-len(group) :]
        check_size(f"Sample {sample['name']}", len(cells.names), len(bins))
    cells.controls = [sample["sources"][place].get("control", "") for place in cells.sources]
    if deduplicated := sum(cells.deduplicated):
        cells.totals["deduplicated_cells"] = deduplicated
        cells.notes.append(f"{deduplicated:,} cells came with no duplicate marks and were deduplicated.")
    cells.placements = sum((task.counts["placements"] for task in cells.tasks), np.zeros((len(bins), 2)))
    return cells, identify_reads(bins, f"sample {sample['name']}", options)


def add_batch(cells: GatheredCells, sample: PlannedSample, task: Counts) -> None:
    first, deduplicated = task.summary.first_source, task.summary.deduplicated
    places = range(first, first + len(deduplicated))
    cells.tasks.append(PlacedTask(task, len(cells.names) + np.arange(len(places)), drops_duplicates=True))
    cells.names += [sample["sources"][place]["cell"] for place in places]
    cells.sources += places
    cells.counts.append(task["counts"])
    cells.tallies.append(task["tallies"])
    cells.copies.append(task["copies"])
    cells.deduplicated += deduplicated


def add_library(
    cells: GatheredCells, name: str, regions: list[Counts], listed: Path | None, n_bins: int
) -> None:
    library = merge_regions(name, regions, read_barcodes(listed) if listed else None, n_bins)
    for region, rows, drops in zip(regions, library.rows, drop_duplicates(regions), strict=True):
        cells.tasks.append(PlacedTask(region, np.where(rows < 0, -1, len(cells.names) + rows), drops))
    cells.names += library.cells
    cells.sources += [regions[0].summary.first_source] * len(library.cells)
    cells.counts.append(library.counts)
    cells.tallies.append(library.tallies)
    cells.copies.append(library.copies)
    cells.deduplicated += [library.is_deduplicated] * len(library.cells)
    cells.notes.append(library.note)
    barcoded_reads = library.reads_in_other_barcodes + library.tallies.sum()
    if (discarded := library.reads_in_other_barcodes / barcoded_reads) > MAX_DISCARDED:
        cells.warnings.append(
            f"{name}: {discarded:.0%} of the barcoded reads are in barcodes that are not among its "
            f"{len(library.cells):,} cells. Check the list of barcodes."
        )
    cells.totals.update(
        barcodes_seen=library.n_barcodes,
        reads_without_barcode=library.reads_without_barcode,
        reads_in_other_barcodes=library.reads_in_other_barcodes,
    )


def gather_matrices(
    sample: PlannedSample, files: list[Path], scratch: Path, options: Options
) -> tuple[GatheredCells, Bins]:
    cells, given, pooled = GatheredCells(), None, []
    for place, path in enumerate(files):  # A matrix sample has one file for each source.
        matrix = read_matrix(path, scratch)
        given = given or matrix.bins
        if matrix.bins.digest != given.digest:
            raise InputError(
                f"{path}: its bins differ from those of {files[0]}. Make it a sample of its own."
            )
        cells.names += matrix.cells
        cells.sources += [place] * len(matrix.cells)
        controls = [sample["sources"][place].get("control") or own for own in matrix.controls]
        cells.controls += controls
        cells.counts.append(matrix.counts)
        pooled.append(
            matrix.counts.sum(0, np.int64) - matrix.counts[np.array(controls) != ""].sum(0, np.int64)
        )
        check_size(f"Sample {sample['name']}", len(cells.names), len(given))
    assert given is not None
    if all(cells.controls):
        raise InputError(
            f"Sample {sample['name']} has only control wells. Analyse them with their plate's cells."
        )
    bins, kept = identify_matrix(given, np.sum(pooled, axis=0), files[0], options)
    cells.counts = [take_bins(block, kept) for block in cells.counts]
    if (others := [name for name in given.rows if name not in bins.rows]) and not options.contigs:
        cells.notes.append(f"Contigs that are no chromosomes were left out: {some(others)}.")

    bins = annotate(bins, options)
    if options.bin_size and options.bin_size != bins.bin_bp:
        starts = coarse_starts(bins, options.bin_size, files[0])
        bins, cells.counts = (
            coarse_bins(bins, starts),
            [coarse_counts(block, starts) for block in cells.counts],
        )
    if np.isnan(bins.gc).all():
        cells.notes.append("The matrix has no GC content, so GC bias is not corrected. Give --fasta or --gc.")
    return cells, bins


def cell_table(sample: PlannedSample, cells: GatheredCells) -> pd.DataFrame:
    """What the input says about each cell. A name that two libraries share gains its library's."""
    sources = [sample["sources"][place] for place in cells.sources]
    times = Counter(cells.names)
    names = [
        f"{source['library'] or place + 1}_{name}" if times[name] > 1 else name
        for name, source, place in zip(cells.names, sources, cells.sources, strict=True)
    ]
    obs = pd.DataFrame(index=pd.Index(names, name="cell_id"))
    if not obs.index.is_unique:
        repeated = obs.index[obs.index.duplicated()][0]
        raise InputError(
            f"Sample {sample['name']}: two cells are named {repeated!r}. Use different libraries."
        )
    obs["library"] = [source["library"] for source in sources]
    obs["given_ploidy"] = [source["ploidy"] or np.nan for source in sources]
    obs["control"] = cells.controls
    for column in sorted(sources[0]["columns"]):
        obs[sheet_column(column)] = [source["columns"][column] for source in sources]
    if cells.tallies:
        tallies = np.concatenate(cells.tallies).astype(np.int64)
        obs["reads_total"] = tallies.sum(axis=1)
        obs[[f"reads_{fate}" for fate in FATES]] = tallies
        has_marks = (obs["reads_duplicate"].to_numpy() > 0) & ~np.array(cells.deduplicated)
        obs = obs.assign(**complexity_columns(np.concatenate(cells.copies), has_marks))
    return obs
