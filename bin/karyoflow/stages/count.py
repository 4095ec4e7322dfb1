"""count: fragments per bin, and the fate of every read, for a batch of cells or a region of a library."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from karyoflow.options import Options
from karyoflow.reads.alleles import SiteIndex
from karyoflow.reads.bam.index import find_indexes
from karyoflow.reads.barcoded import count_region
from karyoflow.reads.per_cell import CellCounter
from karyoflow.store.bins import read_bins
from karyoflow.store.counts import TaskSummary, write_counts
from karyoflow.store.plan import Batch, local_files
from karyoflow.store.sites import read_sites


def count(
    batch: Batch,
    bins: Path,
    out: Path,
    options: Options,
    *,
    sites: Path | None = None,
    staged: Sequence[Path] | None = None,
    indexes: Sequence[Path] = (),
) -> None:
    """Count one batch of the plan, and with `sites` its alleles too.

    `staged` and `indexes` are copies of its files, if it cannot see them.
    """
    genome, files = read_bins(bins), local_files(batch, staged)
    index = SiteIndex(read_sites(sites, genome), genome) if sites else None
    digest = index.sites.digest if index else ""
    summary = TaskSummary(
        batch["id"], genome.digest, batch["first_source"], tag=options.barcode_tag, sites=digest
    )
    with write_counts(out) as writer, TemporaryDirectory(dir=writer.folder) as scratch:
        if batch["region"] is None:
            cells = [[files[place] for place in lanes] for lanes in batch["lanes"]]
            CellCounter(genome, options, Path(scratch), index).count_cells(cells, writer, summary)
        else:
            found = find_indexes(batch["files"], None if staged is None else indexes)
            lanes = dict(zip(files, found, strict=True))
            count_region(lanes, batch["region"], genome, options, Path(scratch), writer, summary, index)
