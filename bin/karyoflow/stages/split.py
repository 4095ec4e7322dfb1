"""split: a sorted, indexed BAM file for each clone of a result, and files for all other reads."""

from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.exports.clone_files import NO_CELL, UNASSIGNED, CloneFiles
from karyoflow.genome.contigs import some
from karyoflow.inputs.cell_files import SAME_INPUT, cell_files
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.readout.sample import PASSED, REPLICATING, Sample
from karyoflow.reads.splitting.splitter import Splitter
from karyoflow.store.atomic import scratch_beside
from karyoflow.store.parts import Parts


def split(result: Path, input: Path, outdir: Path, options: Options) -> pd.DataFrame:
    """Divide the reads of a run's `input`. Return the `file`, `clone`, `cells` and `reads` of each BAM."""
    with Parts(result) as stored:
        sample = Sample(stored)
    sample.require_calls()
    if "reads_total" not in sample.obs:
        raise InputError(f"{result}: was made from a count matrix, so it has no reads to split.")
    if input.is_dir() and outdir.resolve().is_relative_to(input.resolve()):
        raise InputError(
            f"{outdir} lies in {input}, where its files would pass for cells. Write somewhere else."
        )
    run = sample.uns["karyoflow"]["parameters"]
    layout = Options(barcode_tag=run["barcode_tag"], barcodes=run["barcodes"] or None)
    files = cell_files(input, sample.name, sample.obs, layout)
    outputs = CloneFiles(outdir, sample.name, sample.clones)
    outputs.check([result, input, *(file.path for file in files), *filter(None, [options.fasta])])

    cells = grouped_cells(sample)
    with scratch_beside(outputs.table) as scratch:
        splitter = Splitter(files, cells, layout.barcode_tag, options.fasta, scratch.absolute(), options.cpus)
        splitter.split([*sample.clones, UNASSIGNED, NO_CELL])
        compare_with_run(sample, splitter.written[:-1], input)
        table = pd.DataFrame({"file": outputs.names, "clone": [*sample.clones, "", ""]})
        table["cells"] = np.bincount(cells["group"][:-1], minlength=len(table))
        table["reads"] = np.bincount(cells["group"], splitter.written).astype(np.int64)
        table = table[(table["clone"] != "") | (table["reads"] > 0)]
        drafts = {
            name + suffix: splitter.draft(group, suffix)
            for group, name in table["file"].items()
            for suffix in ("", splitter.index_suffix)
        }
        outputs.publish(table, drafts, scratch)
    if sample.uns["input"]["deduplicated_cells"]:
        log.warning(
            "The input does not mark all its duplicates. Mark them, by library, before calling variants."
        )
    return table.reset_index(drop=True)


def grouped_cells(sample: Sample) -> pd.DataFrame:
    """The cells as `Splitter` takes them, and a last row for the reads of no cell.

    The groups are the clones, then the other cells, then no cell.
    """
    n_clones, about = len(sample.clones), sample.uns["input"]
    clone = pd.Index(sample.clones).get_indexer(sample.clone)
    is_member = (clone >= 0) & np.isin(sample.fate, [PASSED, REPLICATING])
    return pd.DataFrame(
        {
            "name": [*sample.obs.index, NO_CELL],
            "group": [*np.where(is_member, clone, n_clones), n_clones + 1],
            "reads": [
                *sample.obs["reads_total"],
                about["reads_without_barcode"] + about["reads_in_other_barcodes"],
            ],
        }
    )


def compare_with_run(sample: Sample, written: np.ndarray, input: Path) -> None:
    """Other numbers of reads may be meant, as after more sequencing. A cell without any is not."""
    counted, names = sample.obs["reads_total"].to_numpy(), sample.obs.index
    if len(lost := names[(written == 0) & (counted > 0)]):
        raise InputError(f"{input}: has no read of {len(lost):,} of the cells ({some(lost)}). {SAME_INPUT}")
    if len(changed := names[written != counted]):
        log.warning(
            "%s cells (%s) have other numbers of reads in %s than the run saw. Are they the same cells?",
            f"{len(changed):,}", some(changed), input,
        )  # fmt: skip
