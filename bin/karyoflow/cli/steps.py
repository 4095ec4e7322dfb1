"""One command for each step of a run. Nextflow's processes call these."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from karyoflow.cli.parameters import FILE, FOLDER, NAME, OUT, with_options
from karyoflow.errors import InputError
from karyoflow.options import Options

out_file = click.option("-o", "--out", type=OUT, required=True, help="File to write.")
out_folder = click.option("-o", "--out", type=FOLDER, required=True, help="Folder to write in.")
earlier_parts = click.argument("parts", type=FILE, nargs=-1, required=True)
staged_files = click.option(
    "--staged", type=FILE, multiple=True, help="For schedulers: a copy of each file in the plan, in order."
)
sites_file = click.option("--sites", type=FILE, help="The output of `snps`, if the sample has SNPs.")


@contextmanager
def planned(
    plan: Path, kind: str, id: str, staged: Sequence[Path], copies: Sequence[tuple[str, Path]] = ()
) -> Iterator[Any]:
    """Yield the batch or sample with this id. Errors then name the user's files, not their staged copies."""
    found = {entry["id"]: entry for entry in json.loads(plan.read_bytes())[kind]}
    if id not in found:
        raise click.UsageError(f"{id} is not among the {kind} of {plan}: {', '.join(found)}.")
    try:
        yield found[id]
    except InputError as error:
        message = str(error)
        for origin, copy in [*zip(found[id]["files"], staged, strict=False), *copies]:
            message = message.replace(str(copy), origin)
        raise InputError(message) from error


@click.command()
@click.argument("input", type=NAME)
@out_file
@click.option("--origin", help="For schedulers: the path or URL from which INPUT was copied.")
@click.option("--listing", type=FILE, help="For schedulers: the files under a folder INPUT, one a line.")
@click.option("--absent", type=FILE, help="For schedulers: the planned files that do not exist, one a line.")
@click.option(
    "--copy",
    type=(str, FILE),
    multiple=True,
    help="For schedulers: a planned list of barcodes or barcoded file, and a copy of it to check.",
)
@with_options("plan", accept_all=True)
def plan(
    input: Path,
    out: Path,
    origin: str | None,
    listing: Path | None,
    absent: Path | None,
    copy: tuple[tuple[str, Path], ...],
    options: Options,
) -> None:
    """Check the input and list its samples and batches as JSON."""
    from karyoflow.stages.plan import plan

    missing = absent.read_text(encoding="utf-8").splitlines() if absent else []
    plan(input, out, options, origin=origin, listing=listing, absent=missing, copies=dict(copy))


@click.command()
@click.argument("alignments", type=FILE)
@click.option(
    "--spare", type=FILE, help="For schedulers: a file whose header serves if ALIGNMENTS is damaged."
)
@out_file
@with_options("bins")
def bins(alignments: Path, spare: Path | None, out: Path, options: Options) -> None:
    """Bin the genome of a BAM or CRAM, with GC, mappability and mask."""
    from karyoflow.reads.bam.alignments import read_header
    from karyoflow.stages.bins import bins

    if spare:
        try:
            read_header(alignments)
        except InputError:  # counting will report it, and fail only its sample
            alignments = spare
    bins(alignments, out, options)


@click.command()
@click.argument("vcf", type=FILE)
@click.argument("bins_file", metavar="BINS", type=FILE)
@out_file
@with_options("snps")
def snps(vcf: Path, bins_file: Path, out: Path, options: Options) -> None:
    """Place the SNPs of a VCF or BCF on the bins, as --sites for count and assemble."""
    from karyoflow.stages.snps import snps

    snps(vcf, bins_file, out, options)


@click.command()
@click.argument("plan", type=FILE)
@click.argument("batch")
@click.argument("bins_file", metavar="BINS", type=FILE)
@out_file
@sites_file
@click.option("--fasta", type=FILE, help="The genome of CRAM files, which only --sites needs.")
@staged_files
@click.option("--index", type=FILE, multiple=True, help="For schedulers: a copy of a file's index.")
@with_options("count")
def count(
    plan: Path,
    batch: str,
    bins_file: Path,
    out: Path,
    sites: Path | None,
    fasta: Path | None,
    staged: tuple[Path, ...],
    index: tuple[Path, ...],
    options: Options,
) -> None:
    """Count the fragments of one batch of the plan."""
    from karyoflow.stages.count import count

    options = replace(options, fasta=fasta)
    with planned(plan, "batches", batch, staged) as description:
        count(description, bins_file, out, options, sites=sites, staged=staged or None, indexes=index)


@click.command()
@click.argument("plan", type=FILE)
@click.argument("sample")
@click.argument("bins_file", metavar="[BINS]", type=FILE, required=False)
@click.argument("counts", type=FILE, nargs=-1)
@out_file
@sites_file
@staged_files
@click.option(
    "--copy",
    type=(str, FILE),
    multiple=True,
    help="For schedulers: a planned file of alleles or SNPs, and its copy.",
)
@click.option(
    "--shape-to",
    type=OUT,
    help="For schedulers: a file for the numbers of cells, bins, allele counts and SNPs.",
)
@with_options("assemble")
def assemble(
    plan: Path,
    sample: str,
    bins_file: Path | None,
    counts: tuple[Path, ...],
    out: Path,
    sites: Path | None,
    staged: tuple[Path, ...],
    copy: tuple[tuple[str, Path], ...],
    shape_to: Path | None,
    options: Options,
) -> None:
    """Build one sample's matrix and judge its cells."""
    from karyoflow.stages.assemble import assemble
    from karyoflow.store.parts import Parts

    with planned(plan, "samples", sample, staged, copy) as description:
        copies = dict(copy) if staged else None
        assemble(
            description, bins_file, counts, out, options, sites=sites, staged=staged or None, copies=copies
        )
    if shape_to:
        with Parts(out) as assembled:
            shape_to.write_text("{} {} {} {}\n".format(*assembled.X.shape, *assembled.allele_sizes()))


@click.command()
@earlier_parts
@out_file
@with_options("denoise")
def denoise(parts: tuple[Path, ...], out: Path, options: Options) -> None:
    """Denoise and embed the cells with scTCA.

    PARTS are the outputs of a sample's earlier steps, in order, or a result written with --until.
    """
    from karyoflow.stages.denoise import denoise

    denoise(parts, out, options)


@click.command()
@earlier_parts
@out_file
@click.option("--assay", type=click.Choice(["dna", "rna"]), default="dna", show_default=True)
@with_options("cluster")
def cluster(parts: tuple[Path, ...], out: Path, assay: str, options: Options) -> None:
    """Propose clones with scDASFK.

    With --assay rna, give one expression matrix with genes in rows in place of PARTS. OUT is then an .h5ad.
    """
    if assay == "dna":
        from karyoflow.stages.cluster import cluster

        cluster(parts, out, options)
    elif len(parts) == 1:
        from karyoflow.stages.cluster_rna import cluster_rna

        cluster_rna(parts[0], out, options)
    else:
        raise click.UsageError(f"--assay rna takes one matrix, not {len(parts)}.")


@click.command()
@earlier_parts
@out_file
@click.option(
    "--curated", type=FILE, help="An edited copy of cells.tsv. Rows of other samples are passed over."
)
@click.option("--curated-rows", type=FILE, help="For schedulers: the sample's curation in the plan, as JSON.")
@with_options("call")
def call(
    parts: tuple[Path, ...], out: Path, curated: Path | None, curated_rows: Path | None, options: Options
) -> None:
    """Call clones, ploidy, copy number and events from the raw counts."""
    from karyoflow.stages.call import call

    rows = json.loads(curated_rows.read_bytes()) if curated_rows else None
    call(parts, out, replace(options, curated=curated), rows=rows)


@click.command()
@earlier_parts
@out_folder
@click.option("--summary-to", type=OUT, help="For schedulers: a file for the verdict, cells and clones.")
@with_options("export", accept_all=True)
def export(parts: tuple[Path, ...], out: Path, summary_to: Path | None, options: Options) -> None:
    """Write a sample's result file and tables."""
    from karyoflow.stages.export import export

    export(parts, out, options, summary_to)


@click.command()
@click.argument("results", type=FILE, nargs=-1)
@out_folder
@click.option("--failures", type=FILE, help="JSON that maps each failed sample to its message.")
@click.option(
    "--published", is_flag=True, help="For schedulers: each sample's folder will be beside the report."
)
@with_options("report")
def report(
    results: tuple[Path, ...], out: Path, failures: Path | None, published: bool, options: Options
) -> None:
    """Write the MultiQC report of one or more result files."""
    from karyoflow.stages.report import report

    report(results, out, options, json.loads(failures.read_bytes()) if failures else {}, published=published)
