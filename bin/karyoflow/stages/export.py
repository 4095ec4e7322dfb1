"""export: a sample's result file, with its tables and exports beside it."""

from collections.abc import Sequence
from pathlib import Path

from karyoflow.explorer.page import write_explorer
from karyoflow.exports.folder import export_cells, export_clones
from karyoflow.exports.text import write_table
from karyoflow.inputs.annotation.placing import genes_on
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.readout.instability import measure_instability
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import cell_table
from karyoflow.readout.verdict import NO_GENES, summary_line
from karyoflow.store.outdir import refuse_foreign, refuse_replacing, sample_outputs
from karyoflow.store.outputs import CELLS, EXPLORER, RESULT, SAMPLE_FILES
from karyoflow.store.parts import Parts
from karyoflow.store.result import write_result
from karyoflow.threads import single_threaded_libraries


@single_threaded_libraries()
def export(parts: Sequence[Path], folder: Path, options: Options, summary_to: Path | None = None) -> None:
    """Write `folder/SAMPLE.h5ad`, the table of cells, the explorer and, given calls, every other export."""
    with Parts(*parts) as stored:
        sample = Sample(stored)
        if options.genes:
            stored.uns["genes"] = genes_on(sample.bins, options.genes)
            if sample.genes.empty:
                log.warning("%s: %s", sample.name, NO_GENES)
        paths = {kind: folder / f"{sample.name}.{kind}" for kind in SAMPLE_FILES}
        refuse_replacing(parts, paths.values())
        refuse_foreign(paths.values(), ours=sample_outputs(folder, sample.name))
        # An earlier run's files must not pass for this result's.
        for kind in paths.keys() - {RESULT, CELLS}:
            paths[kind].unlink(missing_ok=True)
        if sample.has_calls:
            instability = measure_instability(sample)
            stored.obs[list(instability.cells)] = instability.cells
        write_result(stored, paths[RESULT], options)
        write_table(cell_table(sample), paths[CELLS])
        if sample.has_calls:
            write_table(instability.arms.reset_index(names="cell_id"), paths["arms.tsv"])
            export_clones(sample, paths)
            export_cells(sample, paths, options)
        write_explorer(sample, paths[EXPLORER], options.cpus)
        if summary_to:
            summary_to.write_text(summary_line(sample) + "\n", encoding="utf-8")
