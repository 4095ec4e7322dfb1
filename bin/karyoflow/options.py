"""Every parameter of a run, with its only default. The command line and Nextflow both read these."""

import os
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any, get_args

STAGES = ("bins", "count", "assemble", "denoise", "cluster", "call", "report")
STEPS = ("plan", *STAGES[:-1], "export", "report")  # every run is planned and exported, wherever it stops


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

    fasta: Path | None = option(None, "Genome, for GC content and CRAM. May be bgzipped.", "bins count")
    gc: Path | None = option(None, "GC track (wig, bedGraph or bigWig), in place of --fasta.", "bins")
    mappability: Path | None = option(None, "Mappability track (bigWig, wig or bedGraph).", "bins")
    blacklist: Path | None = option(None, "Regions to mask (BED).", "bins")
    genes: Path | None = option(None, "Genes to annotate (GTF or BED).", "bins export")
    bin_size: int = option(20_000, "Bin size in bases. A matrix keeps its own bins.", "bins", minimum=1_000)

    barcodes: Path | None = option(None, "The cells of a barcoded BAM. Default: found from the data.", "plan")

    clones: int | None = option(None, "Number of clones. Default: found.", "cluster call", minimum=1)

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
