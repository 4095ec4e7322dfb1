"""Which files and barcodes hold the reads of a result's cells."""

from pathlib import Path

import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.sheets.folder import folder_files
from karyoflow.inputs.sheets.layout import conflicts, describe, find_sources
from karyoflow.inputs.sheets.rows import file_rows, folder_rows
from karyoflow.inputs.sheets.samplesheet import Row, locate
from karyoflow.options import Options
from karyoflow.reads.splitting.splitter import CellFile

SAME_INPUT = "Give as --input the samplesheet, folder or file that the run was given."


def cell_files(input: Path, sample: str, obs: pd.DataFrame, options: Options) -> list[CellFile]:
    """The files of `sample` in a run's `input`. Cells are rows of `obs`; the next row is no cell."""
    rows = sample_rows(input, sample)
    sources = find_sources(rows, options, per_cell=input.is_dir())
    if problems := conflicts(rows, sources):
        raise InputError(*problems)
    planned, batches = describe(sample, sources, options)
    lanes = {
        batch["first_source"] + number: [Path(batch["files"][place]) for place in places]
        for batch in batches
        for number, places in enumerate(batch["lanes"])
    }
    if not lanes:
        raise InputError(f"{input}: has counts and no reads for sample {sample}. {SAME_INPUT}")

    unclaimed = {(library, name): row for row, (name, library) in enumerate(obs["library"].items())}
    files = []
    # Cells with files of their own go first. The other cells of a library are then its barcodes.
    for place in sorted(lanes, key=lambda place: planned["sources"][place]["kind"] != "cell"):
        source = planned["sources"][place]
        library, name = source["library"], source["cell"]
        prefix = f"{library or place + 1}_"  # A name that two libraries share has gained this.
        if source["kind"] == "cell":
            cell = unclaimed.pop(
                (library, prefix + name if (library, name) not in unclaimed else name), len(obs)
            )
            barcodes = {}
        else:
            named = {key[1]: unclaimed.pop(key) for key in list(unclaimed) if key[0] == library}
            cell, barcodes = len(obs), {name.removeprefix(prefix): row for name, row in named.items()} | named
        files += [CellFile(path, cell, barcodes) for path in lanes[place]]
    if unclaimed:
        missing = [name for _, name in unclaimed]
        raise InputError(
            f"{input}: has no file for {len(missing):,} of the cells ({some(missing)}). {SAME_INPUT}"
        )
    return files


def sample_rows(input: Path, sample: str) -> list[Row]:
    """Without a samplesheet, all of the input is the sample's, whatever it was named."""
    place = locate(str(input.absolute()))
    rows, problems = folder_rows(place, folder_files(input)) if input.is_dir() else file_rows(input, place)
    if problems:
        raise InputError(*problems)
    if not (chosen := [row for row in rows if row.sample == sample or not row.where]):
        others = dict.fromkeys(row.sample for row in rows)
        raise InputError(f"{input}: has no sample {sample!r}, only {some(others)}. {SAME_INPUT}")
    return chosen
