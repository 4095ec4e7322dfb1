"""`karyoflow run` and `karyoflow demo`."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from karyoflow.cli.parameters import FOLDER, with_options
from karyoflow.errors import KaryoflowError
from karyoflow.options import Options
from karyoflow.steps import STEPS

if TYPE_CHECKING:
    from karyoflow.runner.child import Child


def run_and_tell(input: Path, outdir: Path, options: Options, child: Child) -> None:
    from karyoflow import runner

    outcome = runner.run(input, outdir, options, child)
    for result in outcome.results.values():
        click.echo(f"Result: {result}")
    if outcome.report:
        click.echo(f"Report: {outcome.report}")
    for name, summary in outcome.summaries.items():
        if name not in outcome.failures:
            click.echo(summary)
    if outcome.failures:
        failures = [f"Sample {name} failed: {message}" for name, message in outcome.failures.items()]
        raise KaryoflowError("\n".join([*failures, "A rerun into the same folder reuses what finished."]))


@click.command()
@click.option(
    "--input",
    type=click.Path(exists=True, path_type=Path),
    required=True,
    help="A samplesheet, a folder of per-cell BAM/CRAM, a barcoded BAM/CRAM, or a count matrix.",
)
@click.option("--outdir", type=FOLDER, required=True, help="Folder for the results.")
@with_options(*STEPS, accept_all=True)
def run(input: Path, outdir: Path, options: Options) -> None:
    """Go from alignments or counts to clones and a report.

    Steps that finished in OUTDIR before are reused, unless their inputs, options or code changed.
    """
    from karyoflow.runner.child import Child

    run_and_tell(input, outdir, options, Child())


@click.command()
@click.option("--outdir", type=FOLDER, default="demo", show_default=True, help="Folder for everything.")
@click.option("--input-only", is_flag=True, help="Write OUTDIR/input and stop.")
@with_options("denoise")
def demo(outdir: Path, input_only: bool, options: Options) -> None:
    """Simulate a small tumour's reads and run everything on them."""
    from karyoflow.environment import limit_threads
    from karyoflow.progress import log
    from karyoflow.runner.child import Child
    from karyoflow.runner.schedule import load_ahead, steps_for_child
    from karyoflow.simulate.demo import write_demo

    limit_threads(options)
    with closing(Child()) as child:
        load_ahead(child, steps_for_child(options, samples=1, is_offered=not input_only))
        log.info("Simulating reads in %s", outdir / "input")
        simulated = write_demo(outdir / "input", options.seed, options.cpus)
        if not input_only:
            options = replace(options, fasta=simulated.fasta, genes=simulated.genes, snps=simulated.snps)
            run_and_tell(simulated.sheet, outdir, options, child)
