"""export: a sample's result file, with its tables and exports beside it."""

from collections.abc import Sequence
from pathlib import Path

from karyoflow.exports.folder import export_cells, export_clones
from karyoflow.exports.text import write_table
from karyoflow.inputs.annotation.placing import genes_on
from karyoflow.options import Options
from karyoflow.readout.sample import Sample
from karyoflow.store.outputs import CELLS, RESULT, SAMPLE_FILES
from karyoflow.store.parts import Parts
from karyoflow.store.result import write_result


def export(parts: Sequence[Path], folder: Path, options: Options) -> None:
    """Write `folder/SAMPLE.h5ad`, the table of cells and, if the parts hold calls, every other export."""
    with Parts(*parts) as stored:
        sample = Sample(stored)
        if options.genes:
            stored.uns["genes"] = genes_on(sample.chromosomes, options.genes)
        paths = {kind: folder / f"{sample.name}.{kind}" for kind in SAMPLE_FILES}
        for kind in paths.keys() - {RESULT}:  # An earlier run's tables must not pass for this result's.
            paths[kind].unlink(missing_ok=True)
        write_result(stored, paths[RESULT], options)
        write_table(sample.obs.reset_index(names="cell_id"), paths[CELLS])
        if sample.has_calls:
            export_clones(sample, paths)
            export_cells(sample, paths, options)
