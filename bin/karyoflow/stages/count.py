"""count: fragments per bin, and the fate of every read, for a batch of cells or a region of a library."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from karyoflow.options import Options
from karyoflow.reads.bam.index import find_indexes
from karyoflow.reads.barcoded import count_region
from karyoflow.reads.per_cell import CellCounter
from karyoflow.store.bins import read_bins
from karyoflow.store.counts import TaskSummary, write_counts
from karyoflow.store.plan import Batch, local_files


def count(
    batch: Batch,
    bins: Path,
    out: Path,
    options: Options,
    *,
    staged: Sequence[Path] | None = None,
    indexes: Sequence[Path] = (),
) -> None:
    """Count one batch of the plan. `staged` and `indexes` are copies of its files, if it cannot see them."""
    genome, files = read_bins(bins), local_files(batch, staged)
    summary = TaskSummary(batch["id"], genome.digest, batch["first_source"], tag=options.barcode_tag)
    with write_counts(out) as writer, TemporaryDirectory(dir=writer.folder) as scratch:
        if batch["region"] is None:
            cells = [[files[place] for place in lanes] for lanes in batch["lanes"]]
            counter = CellCounter(genome, options, Path(scratch))
            writer.add_summary(replace(summary, deduplicated=counter.count_cells(cells, writer)))
        else:
            found = find_indexes(batch["files"], None if staged is None else indexes)
            lanes = dict(zip(files, found, strict=True))
            count_region(lanes, batch["region"], genome, options, Path(scratch), writer, summary)
