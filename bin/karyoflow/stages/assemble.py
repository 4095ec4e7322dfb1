"""assemble: a sample's cells x bins matrix, with each cell's GC and depth model and its QC."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.counting.fates import FATES
from karyoflow.counting.merge import merge_regions
from karyoflow.errors import InputError
from karyoflow.io.annotation import annotate
from karyoflow.io.bins import Bins, read_bins
from karyoflow.io.chunks import cell_blocks
from karyoflow.io.counts import Counts
from karyoflow.io.matrix import read_matrix
from karyoflow.io.parts import write_part
from karyoflow.io.plan import Sample, local_files
from karyoflow.io.sheet import read_barcodes
from karyoflow.limits import check_size
from karyoflow.options import Options
from karyoflow.qc.assess import assess

LEAST_AMBIGUOUS = 3  # reads of low MAPQ in a bin; fewer can outnumber the good ones by chance

# A sheet's column of one of these names would be overwritten, so it becomes sheet_NAME.
RESULT_COLUMNS = {
    *(
        "cell_id",
        "_index",
        "given_ploidy",
        "fragments",
        "mapd",
        "dispersion",
        "roughness",
        "qc_pass",
        "qc_reason",
    ),
    *("is_s_phase", "is_doublet", "is_euploid", "s_phase_score", "doublet_score", "private_events"),
    *("candidate", "clone", "clone_confidence", "ploidy_confidence", "reads_total"),
    *(f"reads_{fate}" for fate in FATES),
}

log = logging.getLogger("karyoflow")


@dataclass
class Cells:
    """A sample's cells as they are gathered."""

    names: list[str] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)  # each cell's place in the sample's sources
    counts: list[np.ndarray] = field(default_factory=list)  # blocks of (cells, bins)
    tallies: list[np.ndarray] = field(default_factory=list)  # blocks of (cells, fates); none for matrices
    totals: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def assemble(
    sample: Sample,
    bins: Path | None,
    counts: Sequence[Path],
    out: Path,
    options: Options,
    *,
    staged: Sequence[Path] | None = None,
) -> None:
    """Write the first part of `sample`, from the `counts` of its batches or from its matrices."""
    files = local_files(sample, staged)
    if bins is not None and sample["batches"]:
        cells, genome = gather_reads(
            sample, read_bins(bins), [Counts(path) for path in counts], files, options
        )
    else:
        cells, genome = gather_matrices(sample, files, options)
    matrix = stack(cells.counts)
    totals = ("deduplicated_cells", "barcodes_seen", "reads_without_barcode", "reads_in_other_barcodes")
    kind = "reads" if sample["batches"] else "matrix"
    about = {"kind": kind, "notes": cells.notes, **{name: cells.totals[name] for name in totals}}
    for note in cells.notes:
        log.info("%s", note)

    assessed = assess(matrix, cell_table(sample, cells), bin_table(genome), options.cpus)
    with write_part(out, options.cpus) as part:
        part.add(obs=assessed.obs, var=assessed.var, obsm=assessed.obsm)
        part.add(uns=assessed.uns | {"sample": sample["name"], "input": about})
        part.add_matrix("X", matrix.shape, matrix.dtype, (matrix[rows] for rows in cell_blocks(len(matrix))))


def gather_reads(
    sample: Sample, bins: Bins, tasks: list[Counts], files: list[Path], options: Options
) -> tuple[Cells, Bins]:
    """The cells of every batch, and the bins with those masked in which most reads fail MAPQ."""
    by_batch = {task.summary.batch: task for task in tasks if task.summary.bins == bins.digest}
    if len(tasks) != len(by_batch) or by_batch.keys() != set(sample["batches"]):
        raise InputError(
            f"Sample {sample['name']}: expected the counts of its {len(sample['batches'])} batches, each "
            f"once and on these bins. Got {len(by_batch.keys() & sample['batches'])} in {len(tasks)} files."
        )
    by_source: dict[int, list[Counts]] = {}
    for batch in sample["batches"]:
        by_source.setdefault(by_batch[batch].summary.first_source, []).append(by_batch[batch])

    cells = Cells()
    for first, group in by_source.items():
        source = sample["sources"][first]
        if source["kind"] == "cell":
            add_batch(cells, sample, group[0])
        else:
            listed = options.barcodes if source["file"] is None else files[source["file"]]
            name = ", library ".join(filter(None, (f"Sample {sample['name']}", source["library"])))
            add_library(cells, name, group, listed, len(bins))
        check_size(f"Sample {sample['name']}", len(cells.names), len(bins))
    if deduplicated := cells.totals["deduplicated_cells"]:
        cells.notes.append(f"{deduplicated:,} cells came with no duplicate marks and were deduplicated.")
    unique, ambiguous = sum((task["placements"] for task in tasks), np.zeros((len(bins), 2))).T
    return cells, replace(bins, masked=bins.masked | ((ambiguous > unique) & (ambiguous >= LEAST_AMBIGUOUS)))


def add_batch(cells: Cells, sample: Sample, task: Counts) -> None:
    first, deduplicated = task.summary.first_source, task.summary.deduplicated
    places = range(first, first + len(deduplicated))
    cells.names += [sample["sources"][place]["cell"] for place in places]
    cells.sources += places
    cells.counts.append(task["counts"])
    cells.tallies.append(task["tallies"])
    cells.totals["deduplicated_cells"] += sum(deduplicated)


def add_library(cells: Cells, name: str, regions: list[Counts], listed: Path | None, n_bins: int) -> None:
    library = merge_regions(name, regions, read_barcodes(listed) if listed else None, n_bins)
    cells.names += library.cells
    cells.sources += [regions[0].summary.first_source] * len(library.cells)
    cells.counts.append(library.counts)
    cells.tallies.append(library.tallies)
    cells.notes.append(library.note)
    cells.totals.update(
        deduplicated_cells=len(library.cells) * library.is_deduplicated,
        barcodes_seen=library.n_barcodes,
        reads_without_barcode=library.reads_without_barcode,
        reads_in_other_barcodes=library.reads_in_other_barcodes,
    )


def gather_matrices(sample: Sample, files: list[Path], options: Options) -> tuple[Cells, Bins]:
    cells, bins = Cells(), None
    for place, path in enumerate(files):  # a matrix sample has one file for each source
        matrix = read_matrix(path, options.contigs)
        bins = bins or matrix.bins
        if matrix.bins.digest != bins.digest:
            raise InputError(
                f"{path}: its bins differ from those of {files[0]}. Make it a sample of its own."
            )
        cells.names += matrix.cells
        cells.sources += [place] * len(matrix.cells)
        cells.counts.append(matrix.counts)
        check_size(f"Sample {sample['name']}", len(cells.names), len(bins))
    assert bins is not None
    bins = annotate(bins, options)
    if np.isnan(bins.gc).all():
        cells.notes.append("The matrix has no GC content, so GC bias is not corrected. Give --fasta or --gc.")
    return cells, bins


def stack(blocks: list[np.ndarray]) -> np.ndarray:
    """Join blocks of cells, emptying `blocks` on the way so that the counts are in memory only once."""
    dtype = np.result_type(np.uint16, *{block.dtype for block in blocks})
    if len(blocks) == 1:
        return blocks.pop().astype(dtype, copy=False)
    matrix, row = np.empty((sum(map(len, blocks)), blocks[0].shape[1]), dtype), 0
    while blocks:
        block = blocks.pop(0)
        matrix[row : row + len(block)] = block
        row += len(block)
    return matrix


def cell_table(sample: Sample, cells: Cells) -> pd.DataFrame:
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
    for column in sorted(sources[0]["columns"]):
        name = f"sheet_{column}" if column in RESULT_COLUMNS else column.replace("/", "_")  # HDF5's separator
        obs[name] = [source["columns"][column] for source in sources]
    if cells.tallies:
        tallies = np.concatenate(cells.tallies).astype(np.int64)
        obs["reads_total"] = tallies.sum(axis=1)
        obs[[f"reads_{fate}" for fate in FATES]] = tallies
    return obs


def bin_table(bins: Bins) -> pd.DataFrame:
    names, start = bins.names.tolist(), bins.start + 1
    spans = zip(bins.contig.tolist(), start.tolist(), bins.end.tolist(), strict=True)
    columns = {"chr": pd.Categorical.from_codes(bins.contig, names), "start": start, "end": bins.end}
    columns |= {"gc": bins.gc, "map": bins.mappability, "masked": bins.masked}
    return pd.DataFrame(columns, index=[f"{names[contig]}:{first}-{last}" for contig, first, last in spans])
