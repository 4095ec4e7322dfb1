"""`karyoflow split`."""

from pathlib import Path

import click

from karyoflow.cli.parameters import FILE, FOLDER


@click.command()
@click.argument("result", type=FILE)
@click.option(
    "--input",
    type=click.Path(exists=True, path_type=Path),
    required=True,
    help="The samplesheet, folder or barcoded file that the run was given.",
)
@click.option("-o", "--outdir", type=FOLDER, required=True, help="Folder for the BAM files.")
@click.option("--fasta", type=FILE, help="The genome that CRAM files were written with.")
@click.option("--threads", type=click.IntRange(1), help="CPUs to use. Default: all that the process may use.")
def split(result: Path, input: Path, outdir: Path, fasta: Path | None, threads: int | None) -> None:
    """Write one indexed BAM for each clone of a RESULT (SAMPLE.h5ad), for SNV and SV callers.

    Every read is written once. Those of cells in no clone, and those of no cell, get files of their own.
    """
    from karyoflow.options import Options
    from karyoflow.stages.split import split

    for file in split(result, input, outdir, Options(fasta=fasta, threads=threads)).itertuples():
        click.echo(f"{outdir / file.file}: {file.reads:,} reads of {file.cells:,} cells")
