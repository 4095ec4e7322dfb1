"""Every parameter of a run, with its only default. The command line and Nextflow both read these."""

import os
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any, get_args

from karyoflow.steps import STAGES


def option(default: Any, help: str, stages: str = "", **limits: Any) -> Any:
    """Declare a parameter.

    `stages` names the steps that read it, so that a change repeats only those and what follows them.
    `limits` are `choices`, `minimum` and `maximum`.
    """
    return field(default=default, metadata={"help": help, "stages": tuple(stages.split()), **limits})


def value_type(parameter: Field) -> Any:
    """`int` for a parameter declared as `int` or as `int | None`."""
    return (*get_args(parameter.type), parameter.type)[0]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The parameters of a run, apart from its input and output folder."""

    fasta: Path | None = option(None, "Genome, for GC content. May be gzipped.", "bins assemble")
    gc: Path | None = option(
        None, "GC track (wig, bedGraph or bigWig), in place of --fasta.", "bins assemble"
    )
    mappability: Path | None = option(None, "Mappability track (bigWig, wig or bedGraph).", "bins assemble")
    blacklist: Path | None = option(None, "Regions to mask (BED).", "bins assemble")
    genes: Path | None = option(None, "Genes to annotate (GTF or BED).", "bins export")
    bin_size: int = option(20_000, "Bin size in bases. A matrix keeps its own bins.", "bins", minimum=1_000)
    contigs: str | None = option(
        None, "Contigs to bin, comma-separated. Default: the chromosomes.", "bins assemble"
    )
    bins: Path | None = option(None, "bins.npz of an earlier run, in place of the genome and tracks.", "bins")

    barcodes: Path | None = option(None, "The cells of a barcoded BAM. Default: found.", "plan assemble")
    barcode_tag: str = option("CB", "The tag that names a read's cell, or 'none'.", "plan count")
    min_mapq: int = option(20, "Least mapping quality of a counted read.", "count", minimum=0, maximum=255)
    deduplicate: str = option(
        "auto", "Deduplicate files that mark no duplicates.", "count", choices=("auto", "off")
    )
    batch_size: int = option(100, "Cells counted in one task.", "plan", minimum=1, maximum=500)
    regions: int = option(8, "Tasks that share a barcoded BAM.", "plan", minimum=1, maximum=100)

    sctca_preset: str = option(
        "default",
        "scTCA's size and schedule. The paper's needs a GPU.",
        "denoise",
        choices=("default", "paper"),
    )
    sctca_variant: str = option(
        "full",
        "scTCA without its Transformer, without its convolutions, or with MSE.",
        "denoise",
        choices=("full", "wot", "woc", "mse"),
    )
    clones: int | None = option(None, "Number of clones. Default: found.", "cluster call", minimum=1)

    export_bin_size: int = option(
        500_000, "Bin size of the HMMcopy-style table; 1 keeps the run's bins.", "export", minimum=1
    )

    until: str = option("report", "Stop after this stage and write the result so far.", choices=STAGES)
    device: str = option(
        "auto", "Where the networks run.", "denoise cluster", choices=("auto", "cpu", "cuda")
    )
    threads: int | None = option(None, "CPUs to use. Default: all that the process may use.", minimum=1)
    seed: int = option(0, "Seed of every random choice.", "denoise cluster call", minimum=0)

    @property
    def cpus(self) -> int:
        """The number of CPUs to keep busy."""
        allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.threads or allowed or 1

    def reaches(self, stage: str) -> bool:
        """Whether the run goes as far as `stage`."""
        return STAGES.index(stage) <= STAGES.index(self.until)

    def read_by(self, stage: str) -> dict[str, Any]:
        """The parameters that can change what `stage` writes."""
        return {f.name: getattr(self, f.name) for f in fields(self) if stage in f.metadata["stages"]}
