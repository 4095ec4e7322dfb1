"""assemble: a sample's cells x bins matrix, with each cell's GC and depth model and its QC."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from karyoflow.inputs.alleles.gather import allele_reads, gap_warnings, gather_cellsnp, gather_counted
from karyoflow.inputs.gather import cell_table, gather_matrices, gather_reads
from karyoflow.inputs.normals import open_normals
from karyoflow.options import Options
from karyoflow.progress import kept_warnings, log
from karyoflow.qc.controls import assess_with_controls, control_warnings
from karyoflow.qc.extent import extent_warnings
from karyoflow.store.atomic import scratch_beside
from karyoflow.store.bins import read_bins
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.counts import Counts
from karyoflow.store.memory import stack
from karyoflow.store.parts import write_part
from karyoflow.store.plan import PlannedSample, local_files
from karyoflow.threads import single_threaded_libraries


@single_threaded_libraries()
def assemble(
    sample: PlannedSample,
    bins: Path | None,
    counts: Sequence[Path],
    out: Path,
    options: Options,
    *,
    sites: Path | None = None,
    staged: Sequence[Path] | None = None,
    copies: Mapping[str, Path] | None = None,
) -> None:
    """Write the first part of `sample`, from the `counts` of its batches or from its matrices."""
    files = local_files(sample, staged)
    with kept_warnings() as logged, scratch_beside(out) as scratch:
        if bins is not None and sample["batches"]:
            tasks = [Counts(path) for path in counts]
            cells, genome = gather_reads(sample, read_bins(bins), tasks, files, options)
            alleles = gather_counted(sample, cells, genome, sites, scratch, options)
        else:
            cells, genome = gather_matrices(sample, files, scratch, options)
            alleles = gather_cellsnp(sample, cells, genome, copies, scratch, options)
    matrix = stack(cells.counts)
    totals = ("deduplicated_cells", "barcodes_seen", "reads_without_barcode", "reads_in_other_barcodes")
    kind = "reads" if sample["batches"] else "matrix"
    for note in [*cells.notes, f"The assembly is {genome.assembly or 'not known'}."]:
        log.info("%s", note)

    obs, normals = cell_table(sample, cells), open_normals(options.normals or ())
    about: dict[str, object] = {"kind": kind, "genome": genome.assembly, "sex_contigs": genome.sex_contigs}
    about |= {"notes": cells.notes, **{name: cells.totals[name] for name in totals}}
    with write_part(out, options.cpus) as part:
        # The counts are written first, because QC consumes them.
        part.add_matrix("X", matrix.shape, matrix.dtype, (matrix[rows] for rows in cell_blocks(len(matrix))))
        assessed = assess_with_controls(matrix, obs, genome, cells.placements, normals)
        warnings = [*cells.warnings, *extent_warnings(genome, assessed.var["mask_reason"].to_numpy(str))]
        warnings += control_warnings(matrix, assessed.obs, assessed.var)
        if alleles:
            assessed.obs["allele_reads"] = allele_reads(alleles)
            warnings += gap_warnings(alleles, genome, assessed.var["masked"].to_numpy())
        for warning in warnings:
            log.warning("%s: %s", sample["name"], warning)
        warnings += dict.fromkeys([*sample.get("warnings", []), *logged])

        part.add(obs=assessed.obs, var=assessed.var, obsm=assessed.obsm, varm=assessed.varm)
        part.add(uns=assessed.uns | {"sample": sample["name"], "input": about | {"warnings": warnings}})
        if alleles:
            part.add_allele_counts(alleles)
